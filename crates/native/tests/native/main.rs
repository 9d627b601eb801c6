//! Native runs, compared with the interpreter's.

#[cfg(target_arch = "x86_64")]
mod assembly;
mod containment;
mod inputs;
mod operations;
mod reproducers;

use std::sync::atomic::AtomicBool;

use floatproof_float::Float;
use floatproof_frontend::{Options, Project, from_c_with};
use floatproof_native::{Run, Runner};
use floatproof_program::interpreter::Interpreter;
use floatproof_program::{Call, Cell, Datum, Input, Kind, Kinds, Rules};

struct Subject {
    project: Project,
    rules: Rules,
    runner: Runner,
}

impl Subject {
    fn new(text: &str) -> Self {
        Self::with(text, &[], |_, _| {})
    }

    fn with(text: &str, link: &[String], adjust: impl FnOnce(&mut Project, &mut Rules)) -> Self {
        Self::of(
            from_c_with(text, Options { integer_sites: true, ..Options::default() }),
            link,
            adjust,
        )
    }

    fn of(
        mut project: Project,
        link: &[String],
        adjust: impl FnOnce(&mut Project, &mut Rules),
    ) -> Self {
        let mut rules = Rules { kinds: Kinds::ALL, ..project.rules() };
        adjust(&mut project, &mut rules);
        let runner = Runner::build(&project, &rules, link, &AtomicBool::new(false))
            .unwrap_or_else(|error| panic!("{error}"));
        Self { project, rules, runner }
    }

    fn input(&self, name: &str, arguments: &[Datum]) -> Input {
        let function = self.project.function(name).expect("the function exists");
        Input { calls: vec![Call { function, arguments: arguments.to_vec() }], ..Input::default() }
    }

    fn run(&self, input: &Input) -> Run {
        self.runner.run(input).expect("the server answers")
    }

    /// The kinds that both the native run and the interpreter raise, which must be the same.
    fn raised(&self, input: &Input) -> Vec<Kind> {
        let (native, model) =
            (self.run(input), Interpreter::new(&self.project.program, &self.rules).run(input));
        let expected: Vec<_> = model.raised.iter().map(|raised| raised.check).collect();
        assert_eq!(native.probes, model.probes);
        assert_eq!(native.raised, expected, "{input:?} ended as {:?}", native.ending);
        expected.iter().map(|check| check.kind).collect()
    }

    fn raised_by(&self, name: &str, arguments: &[Datum]) -> Vec<Kind> {
        self.raised(&self.input(name, arguments))
    }
}

fn double(value: f64) -> Datum {
    Datum::Float(Float::from_f64(value))
}

fn int(value: i32) -> Datum {
    Datum::Int { width: 32, bits: u128::from(value as u32) }
}

fn cell(offset: u64, value: Datum) -> Cell {
    Cell { offset, value }
}
