//! Search on small C programs.

mod inputs;
mod limits;
mod needles;

use std::cell::RefCell;
use std::collections::BTreeMap;

use floatproof_frontend::{Options, Project, from_c_with};
use floatproof_program::interpreter::{Interpreter, Scalar};
use floatproof_program::{Goal, Input, Kind, Rules};
use floatproof_search::{Compiled, Interest, Searcher};

/// C code with an entry `f`, and a comment `// here` on the line to look at.
struct Case {
    project: Project,
    rules: Rules,
    line: u32,
}

impl Case {
    fn new(text: &str) -> Self {
        Self::with(text, Options::default())
    }

    fn with(text: &str, options: Options) -> Self {
        let text = format!("#include <math.h>\n#include <stdint.h>\n#include <stdlib.h>\n{text}");
        let line = text.lines().position(|line| line.contains("// here")).map_or(0, |it| it + 1);
        let project = from_c_with(&text, options);
        Self { rules: project.rules(), project, line: line as u32 }
    }

    /// The simplified witnesses that a search on `f` finds for the goals that are `wanted`.
    fn witnesses(&self, steps: u64, wanted: impl Fn(Goal) -> bool) -> BTreeMap<Goal, Input> {
        let compiled = Compiled::new(&self.project.program, &self.rules).unwrap();
        let interpreter = Interpreter::new(&self.project.program, &self.rules);
        let mut searcher = Searcher::new(&compiled, self.project.function("f").unwrap(), 0);
        let found = RefCell::new(BTreeMap::<Goal, Input>::new());
        let interest = |goal| match found.borrow().get(&goal) {
            Some(input) if input.is_ordinary() => Interest::Done,
            Some(_) => Interest::Extreme,
            None if wanted(goal) => Interest::Open,
            None => Interest::Done,
        };
        for _ in 0..steps.div_ceil(100_000) {
            for hit in searcher.search(&interest, 100_000, &false.into()).hits {
                let shrunk = compiled.shrink(hit.goal, &hit.input);
                assert!(interpreter.run(&hit.input).meets(hit.goal));
                assert!(interpreter.run(&shrunk).meets(hit.goal));
                assert!(shrunk.is_ordinary() || !hit.ordinary);
                if !hit.undefined {
                    found.borrow_mut().insert(hit.goal, shrunk);
                }
            }
        }
        found.into_inner()
    }

    /// A witness of `kind` on the marked line.
    fn find(&self, kind: Kind) -> Option<Input> {
        let sites = &self.project.program.sites;
        let wanted = |goal| matches!(goal, Goal::Raise(it) if it.kind == kind && sites[it.site].position.line == self.line);
        self.witnesses(20_000_000, wanted).into_values().next()
    }

    /// The numbers of a witness of `kind` on the marked line.
    fn numbers(&self, kind: Kind) -> String {
        let input = self.find(kind).expect("a witness");
        let numbers = input.data().filter_map(|datum| match Scalar::from(datum) {
            Scalar::Float(value) => Some(value.to_string()),
            Scalar::Pointer(_) => None,
            number => Some(number.extended(floatproof_program::Signedness::Signed).to_string()),
        });
        numbers.collect::<Vec<_>>().join(" ")
    }
}
