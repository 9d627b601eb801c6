//! Compares what each engine says of a harness with the interpreter's runs of it.

use std::collections::BTreeSet;
use std::sync::atomic::AtomicBool;

use floatproof_program::Goal;
use floatproof_program::interpreter::{Ending, Interpreter, Run, Scalar, Taint};
use floatproof_prover::{Precision, Prover};
use floatproof_search::{Compiled, Interest, Searcher};
use floatproof_symbolic::{Budget, Explorer};

use crate::harness::{Case, Form, Harness, Subject};
use crate::known;
use crate::row::Accuracy;

/// The steps of the fuzzer on one case, and of symbolic execution on one harness.
const STEPS: u64 = 2_000_000;

#[derive(Default)]
pub struct Report {
    pub disagreements: Vec<String>,
    /// The goals that fixed operands do not meet, and how many of them the prover ruled out.
    pub unmet: usize,
    pub proved: usize,
}

/// The goals that a run meets.
fn goals_met(run: &Run) -> BTreeSet<Goal> {
    let raised = run.raised.iter().map(|raised| Goal::Raise(raised.check));
    let passed = run.probes.iter().map(|&(probe, truth)| Goal::Pass(probe, truth));
    raised.chain(passed).filter(|_| run.ending != Ending::BrokenAssumption).collect()
}

fn show(value: Scalar) -> String {
    match value {
        Scalar::Float(float) => format!("{float} ({:#x})", value.bits()),
        _ => format!("{:#x}", value.bits()),
    }
}

impl Report {
    pub fn merge(mut self, other: Self) -> Self {
        self.disagreements.extend(other.disagreements);
        Self { unmet: self.unmet + other.unmet, proved: self.proved + other.proved, ..self }
    }

    fn disagree(&mut self, subject: Subject<'_>, harness: &Harness, case: &Case, claim: String) {
        let operands: Vec<_> = case.operands.iter().copied().map(show).collect();
        self.disagreements.push(format!(
            "{subject}, {:?}: on {} the interpreter gives {} and raises {:?}, but {claim}",
            harness.form,
            operands.join(", "),
            case.result.map_or("nothing".to_owned(), show),
            case.raised,
        ));
    }

    /// Compiled code must meet the goals that the interpreter meets. Another result misses the
    /// probe's true side, and so does an exception that wrongly ends the run.
    pub fn compare_jit(&mut self, subject: Subject<'_>, harness: &Harness, cases: &[Case]) {
        let Harness { program, rules, entry, .. } = harness;
        let compiled = Compiled::new(program, rules).expect("this machine has a JIT");
        let interpreter = Interpreter::new(program, rules);
        for (index, case) in cases.iter().enumerate() {
            let input = harness.input(index, case);
            let mut searcher = Searcher::new(&compiled, *entry, 0);
            searcher.add_seed(&input);
            // With no goal open, the fuzzer runs its seed and nothing else.
            let hits = searcher.search(&|_| Interest::Watch, STEPS, &AtomicBool::new(false)).hits;
            assert!(hits.iter().all(|hit| hit.input.calls == input.calls), "{subject}: {hits:?}");
            let found: BTreeSet<Goal> = hits.iter().map(|hit| hit.goal).collect();
            let met = goals_met(&interpreter.run(&input));
            if found != met {
                self.disagree(
                    subject,
                    harness,
                    case,
                    format!("the JIT meets {found:?} of {met:?}"),
                );
            }
        }
    }

    /// No engine may rule out what the interpreter does. On an exact row, symbolic execution must
    /// also rule out all else.
    pub fn compare_proofs(&mut self, subject: Subject<'_>, harness: &Harness, cases: &[Case]) {
        let &Harness { ref program, ref rules, entry, form, .. } = harness;
        let prover = Prover::first_pass(program, rules, &|| false);
        let failure = &prover.roots()[&entry].failure;
        assert!(failure.is_none(), "{subject}: {failure:?}");
        let alarms = prover.open_goals(entry);
        let ranges = prover.ranges(entry, Precision::FIRST_PASS, &|| false).expect("it is small");
        let interpreter = Interpreter::new(program, rules);
        // For each case, the goals that symbolic execution must admit and those that it must refute.
        let mut expected = Vec::new();
        for (index, (case, goals)) in cases.iter().zip(&harness.goals).enumerate() {
            let mut claims = Vec::new();
            let run =
                interpreter.observe(&harness.input(index, case), &mut |function, id, value| {
                    let range = ranges.values.get(&(function, id));
                    if !range.is_some_and(|range| range.admits(value)) {
                        claims.push(format!("the prover's range for {} is {range:?}", show(value)));
                    }
                });
            let possible = match subject.row.accuracy {
                Accuracy::Unmodelled => goals.clone(),
                _ => goals_met(&run),
            };
            claims.extend(
                possible.difference(&alarms).map(|it| format!("the prover rules out {it:?}")),
            );
            claims.into_iter().for_each(|claim| self.disagree(subject, harness, case, claim));
            let unmet = goals - &possible;
            if form == Form::FixedBefore {
                self.unmet += unmet.len();
                self.proved += unmet.difference(&alarms).count();
            }
            let is_exact = subject.row.accuracy == Accuracy::Exact
                && !run.taint.contains(Taint::UNDEFINED)
                && !known::symbolic_over_approximates(subject, case);
            expected.push((possible, if is_exact { unmet } else { BTreeSet::new() }));
        }
        // Intervals would only test the solver.
        if form == Form::Near {
            return;
        }
        let goals = expected.iter().flat_map(|(possible, impossible)| possible | impossible);
        let (stop, deadline) = Default::default();
        let budget = Budget { steps: STEPS, loop_bound: 2, seed: 0, stop, deadline };
        let explorer = Explorer::with_statics(prover.statics());
        let exploration = explorer.explore(entry, &goals.collect::<Vec<_>>(), &budget);
        let refuted = &exploration.refuted | &exploration.bounded;
        for (case, (possible, impossible)) in cases.iter().zip(expected) {
            for goal in possible.intersection(&refuted) {
                self.disagree(
                    subject,
                    harness,
                    case,
                    format!("symbolic execution refutes {goal:?}"),
                );
            }
            for goal in impossible.difference(&exploration.refuted) {
                self.disagree(
                    subject,
                    harness,
                    case,
                    format!("symbolic execution admits {goal:?}"),
                );
            }
        }
    }
}
