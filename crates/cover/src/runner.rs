//! Runs tests, and records the probes that they pass.

use std::collections::BTreeSet;

use floatproof_analysis::{Confirmation, Settings};
use floatproof_frontend::Project;
use floatproof_native::{self as native, Runner};
use floatproof_program::interpreter::{Ending, Interpreter, Limits, Scalar, Taint};
use floatproof_program::{Call, Datum, Input, ProbeId, Program, Rules};

use crate::padding::padded;
use crate::{Test, TestEnding};

/// The probes that a run passed, in order.
pub(crate) type Trace = Vec<(ProbeId, bool)>;

/// A run that takes more steps, or natively passes more probes, may well be endless.
const STEPS: u64 = 4_000_000;
const MAX_PROBES: usize = 1_000_000;

/// A test, and the order in which it passed the probes.
pub(crate) struct TestRun {
    pub test: Test,
    pub trace: Trace,
    /// Where the last call starts in the trace.
    pub last_call: usize,
}

/// Runs inputs natively, or where that cannot be, in the interpreter.
pub(crate) struct TestRunner<'p> {
    program: &'p Program,
    pub interpreter: Interpreter<'p>,
    /// The native module, or why there is none.
    pub native: Result<Runner, String>,
    /// The probes that setup passes. Every test passes them too.
    pub setup_trace: Trace,
}

impl<'p> TestRunner<'p> {
    pub fn new(project: &'p Project, rules: &'p Rules, settings: &Settings) -> Self {
        let program = &project.program;
        let without_setup = Rules { setup: Vec::new(), ..rules.clone() };
        let calls = rules.setup.iter().map(|&function| Call { function, arguments: Vec::new() });
        let setup = Input { calls: calls.collect(), ..Input::default() };
        let limits = Limits { steps: STEPS, ..Limits::default() };
        Self {
            program,
            interpreter: Interpreter::new(program, rules).with_limits(limits),
            native: Runner::build(project, rules, &settings.link, &settings.stop)
                .map_err(|error| error.to_string()),
            setup_trace: Interpreter::new(program, &without_setup).run(&setup).probes,
        }
    }

    /// `None` for an input that breaks an assumption, or that cannot be run.
    pub fn run(&self, input: Input) -> Option<TestRun> {
        let (input, modelled) = padded(self.program, &self.interpreter, input);
        let mut ending = match modelled.ending {
            Ending::BrokenAssumption => return None,
            Ending::Returned if !modelled.taint.contains(Taint::UNDEFINED) => TestEnding::Returns,
            Ending::Returned => TestEnding::Unpredictable,
            Ending::Exited => TestEnding::Exits,
            _ => TestEnding::Breaks,
        };
        let (mut trace, mut confirmed) = (modelled.probes, Confirmation::Interpreter);
        if let Ok(module) = &self.native {
            let run = module.run_until(&input, MAX_PROBES).ok()?;
            let results = modelled.results.iter().flatten().zip(run.results.iter().flatten());
            let agrees = trace == run.probes && { results }.all(|(a, b)| is_same(*a, *b));
            ending = ending.max(match run.ending {
                native::Ending::Returned if agrees => TestEnding::Returns,
                native::Ending::Returned => TestEnding::Unpredictable,
                native::Ending::Exited => TestEnding::Exits,
                _ => TestEnding::Breaks,
            });
            (trace, confirmed) = (run.probes, Confirmation::Native);
        }
        let last_call = match input.calls.split_last() {
            Some((_, earlier @ [_, ..])) => {
                let earlier = Input { calls: earlier.to_vec(), ..input.clone() };
                let before = self.interpreter.run(&earlier);
                let is_clear =
                    before.ending == Ending::Returned && trace.starts_with(&before.probes);
                if is_clear { before.probes.len() } else { trace.len() }
            }
            _ => 0,
        };
        let mut passes = BTreeSet::new();
        passes.extend(self.setup_trace.iter().chain(&trace).copied());
        Some(TestRun { test: Test { input, confirmed, ending, passes }, trace, last_call })
    }
}

/// Any NaN is as good as another, and addresses are not compared.
fn is_same(modelled: Scalar, native: Option<Datum>) -> bool {
    match (modelled, native) {
        (Scalar::Float(a), Some(Datum::Float(b))) => a == b || a.is_nan() && b.is_nan(),
        (Scalar::Int { bits: a, .. }, Some(Datum::Int { bits: b, .. })) => a == b,
        _ => true,
    }
}
