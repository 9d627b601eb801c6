//! Running a witness with other values for its named numbers.

use std::cell::Cell;
use std::collections::BTreeSet;

use floatproof_float::{Float, Format, Rounding};
use floatproof_program::interpreter::{Ending, Interpreter, Limits};
use floatproof_program::{Check, Datum, FunctionId, Kind, Kinds, Program, ValueId};
use floatproof_report::{Assignment, Witness};
use floatproof_witness::{name_input, parse_witness};

/// The steps of the interpreter for all probes of one finding, and what each counts besides its run.
const BUDGET: u64 = 300_000;
const OVERHEAD: u64 = 500;
/// A witness with more numbers than this has no simple rule.
const MOST_VARIABLES: usize = 32;
/// `0 / 0` and `1 / 0` have one cause, and so have `log(-1)` and `log(0)`.
const OF_DOMAINS: Kinds = Kinds::of(&[Kind::Invalid, Kind::DivideByZero]);

/// What a run does at the finding's operation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Outcome {
    Fails,
    Passes,
    /// It does not get there, so it says nothing.
    Elsewhere,
}

/// A number that a witness names.
pub(super) struct Variable {
    pub name: String,
    /// The function whose parameter it is or lies behind.
    pub function: Option<String>,
    /// `None` for an integer.
    pub format: Option<Format>,
    pub is_unsigned: bool,
    /// Its index among all the assignments of the witness.
    index: usize,
}

impl Variable {
    /// The nearest value that it can have.
    pub fn fitted(&self, value: f64) -> f64 {
        match self.format {
            Some(format) => {
                Float::from_f64(value).convert(format, Rounding::NearestEven).0.to_f64()
            }
            None if self.is_unsigned => value.round().max(0.0),
            None => value.round(),
        }
    }

    /// A value for people.
    pub fn text(&self, value: f64) -> String {
        match self.format {
            _ if value == 0.0 => "0".into(),
            Some(format) => {
                Float::from_f64(value).convert(format, Rounding::NearestEven).0.to_string()
            }
            None => format!("{value:.0}"),
        }
    }
}

pub(super) struct Prober<'a> {
    interpreter: Interpreter<'a>,
    check: Check,
    witness: &'a Witness,
    /// The values that the operation defines, in any copy of it.
    results: BTreeSet<(FunctionId, ValueId)>,
    pub variables: Vec<Variable>,
    /// Their values in the witness.
    pub values: Vec<f64>,
    spent: Cell<u64>,
}

impl<'a> Prober<'a> {
    pub fn new(
        interpreter: &'a Interpreter<'a>,
        check: Check,
        witness: &'a Witness,
    ) -> Option<Self> {
        let (program, rules) = (interpreter.program(), interpreter.rules());
        let input = parse_witness(program, rules, witness).ok()?;
        let limits = Limits { steps: BUDGET / 8, ..Limits::default() };
        let interpreter = interpreter.clone().with_limits(limits);
        let run = interpreter.run(&input);
        let function = run.raised(check)?.stack.last()?.function;
        let own = program.functions[function]
            .body
            .instructions()
            .filter(|it| it.site == Some(check.site));
        let results = own.flat_map(|step| &step.results).map(|&value| (function, value)).collect();
        let (variables, values, spent) = (Vec::new(), Vec::new(), Cell::new(run.steps));
        let mut prober = Self { interpreter, check, witness, results, variables, values, spent };
        let all = assignments(witness);
        if all.len() > MOST_VARIABLES {
            return None;
        }
        for (index, &(function, assignment)) in all.iter().enumerate() {
            if let Some((variable, value)) = prober.variable(index, function, assignment) {
                prober.variables.push(variable);
                prober.values.push(value);
            }
        }
        Some(prober)
    }

    /// An assignment as a variable with its value, if it is a number. A witness does not say its
    /// types, but they show in what it reads back as.
    fn variable(&self, index: usize, function: &str, own: &Assignment) -> Option<(Variable, f64)> {
        let (program, rules) = (self.interpreter.program(), self.interpreter.rules());
        let read =
            |text: &str| parse_witness(program, rules, &self.with([(index, text.into())])).ok();
        let (zero, negative) = (read("0")?, read("-1")?);
        let (_, changed) = zero.data().zip(negative.data()).find(|(a, b)| a != b)?;
        let (format, is_unsigned, value) = match changed {
            Datum::Float(like) => {
                let (value, _) =
                    Float::parse(like.format(), &own.value, Rounding::NearestEven).ok()?;
                (Some(like.format()), false, value.to_f64())
            }
            _ => {
                let named = name_input(program, rules, &negative);
                let is_signed = assignments(&named).get(index).is_some_and(|it| it.1.value == "-1");
                (None, !is_signed, own.value.parse::<i32>().ok()?.into())
            }
        };
        let function = is_of_parameter(program, function, &own.name).then(|| function.to_owned());
        Some((Variable { name: own.name.clone(), function, format, is_unsigned, index }, value))
    }

    fn with(&self, changes: impl IntoIterator<Item = (usize, String)>) -> Witness {
        let mut witness = self.witness.clone();
        let earlier =
            witness.calls.iter_mut().flat_map(|it| it.inputs.iter_mut().chain(&mut it.memory));
        let mut all = Vec::from_iter(earlier.chain(&mut witness.inputs).chain(&mut witness.memory));
        changes.into_iter().for_each(|(index, text)| all[index].value = text);
        witness
    }

    /// What the witness does with these values. `None` once the budget is spent.
    pub fn outcome(&self, values: &[f64]) -> Option<Outcome> {
        let (program, rules) = (self.interpreter.program(), self.interpreter.rules());
        let spent = Some(self.spent.get()).filter(|&spent| spent < BUDGET)?;
        let changed = (0..values.len()).filter(|&at| values[at] != self.values[at]);
        let witness = self.with(changed.map(|at| match &self.variables[at] {
            own @ Variable { format: None, .. } => (own.index, own.text(values[at])),
            own => (own.index, Float::from_f64(values[at]).to_hex()),
        }));
        let input = parse_witness(program, rules, &witness).ok()?;
        let mut is_reached = false;
        let run = self.interpreter.observe(&input, &mut |function, value, _| {
            is_reached |= self.results.contains(&(function, value));
        });
        self.spent.set(spent + run.steps + OVERHEAD);
        let Check { site, kind } = self.check;
        let kinds = OF_DOMAINS.when(OF_DOMAINS.contains(kind)) | kind.into();
        Some(if kinds.iter().any(|kind| run.raised(Check { site, kind }).is_some()) {
            Outcome::Fails
        } else if is_reached || self.results.is_empty() && run.ending == Ending::Returned {
            Outcome::Passes
        } else {
            Outcome::Elsewhere
        })
    }
}

/// All assignments of a witness, each with the function of its call.
fn assignments(witness: &Witness) -> Vec<(&str, &Assignment)> {
    let earlier = witness.calls.iter().map(|it| (&it.function, &it.inputs, &it.memory));
    let calls = earlier.chain([(&witness.function, &witness.inputs, &witness.memory)]);
    calls
        .flat_map(|(name, inputs, memory)| {
            inputs.iter().chain(memory).map(|it| (name.as_str(), it))
        })
        .collect()
}

/// Whether an access path starts at a parameter of a function.
fn is_of_parameter(program: &Program, function: &str, path: &str) -> bool {
    let start = path.split(|it: char| !it.is_alphanumeric() && it != '_').next();
    let named = program.functions.iter().filter(|it| it.name == function || it.symbol == function);
    named.flat_map(|it| &it.source_parameters).any(|it| Some(it.name.as_str()) == start)
}
