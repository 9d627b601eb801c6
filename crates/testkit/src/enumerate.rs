//! What a generated function can do, found by running all its inputs.

use std::collections::BTreeMap;

use floatproof_program::interpreter::Interpreter;
use floatproof_program::{Call, Datum, FunctionId, Goal, Input, Op, Program, Rules};

use crate::MAX_ITERATIONS;

/// The seeds to test with: one, or as many as `FLOATPROOF_TEST_SCALE` says, from
/// `FLOATPROOF_TEST_SEED` on.
pub fn seeds() -> std::ops::Range<u64> {
    let number = |name| std::env::var(name).ok().map(|it| it.parse().expect("a number"));
    let first = number("FLOATPROOF_TEST_SEED").unwrap_or(0);
    first..first + number("FLOATPROOF_TEST_SCALE").unwrap_or(1)
}

/// Every value of a `signed char`.
pub fn bytes() -> Vec<Datum> {
    (0..256).map(|bits| Datum::Int { width: 8, bits }).collect()
}

/// The checks that `entry` reaches, and the outcomes of its own conditions.
pub fn goals_of(program: &Program, rules: &Rules, entry: FunctionId) -> Vec<Goal> {
    let sites = program.reach([entry]).sites(program);
    let mut goals: Vec<Goal> = rules.checks_at(program, sites).map(Goal::Raise).collect();
    for step in program.functions[entry].body.instructions() {
        if let Op::Probe(probe, Some(_)) = step.op {
            goals.extend([false, true].map(|truth| Goal::Pass(probe, truth)));
        }
    }
    goals
}

/// Each call of `function` with one of `values` and a bound on its iterations, the least bound
/// first.
pub fn inputs_of(function: FunctionId, values: &[Datum]) -> impl Iterator<Item = (u8, Input)> {
    let pairs = (0..=MAX_ITERATIONS)
        .flat_map(|iterations| values.iter().map(move |&value| (iterations, value)));
    pairs.map(move |(iterations, value)| {
        let arguments = vec![value, Datum::Int { width: 8, bits: iterations.into() }];
        (iterations, Input { calls: vec![Call { function, arguments }], ..Input::default() })
    })
}

/// The goals that some run meets, each with the least bound on iterations that it needs.
pub fn met(
    interpreter: &Interpreter,
    function: FunctionId,
    values: &[Datum],
) -> BTreeMap<Goal, u8> {
    let mut met = BTreeMap::new();
    for (iterations, input) in inputs_of(function, values) {
        let run = interpreter.run(&input);
        let raised = run.raised.iter().map(|raised| Goal::Raise(raised.check));
        for goal in raised.chain(run.probes.iter().map(|&(probe, it)| Goal::Pass(probe, it))) {
            met.entry(goal).or_insert(iterations);
        }
    }
    met
}
