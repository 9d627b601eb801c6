//! On generated programs, no proof is contradicted by running all inputs, and every value of every
//! run lies in its range at each precision.

use floatproof_float::Rounding;
use floatproof_frontend::{Options, from_c_with};
use floatproof_program::interpreter::Interpreter;
use floatproof_program::{FunctionId, Kinds, Program, Rules, SiteId};
use floatproof_prover::{Precision, Prover};
use floatproof_testkit::{bytes, calling_functions, functions, goals_of, inputs_of, met, seeds};

use crate::open_after;

fn assert_contained(
    prover: &Prover,
    program: &Program,
    interpreter: &Interpreter,
    entry: FunctionId,
    text: &str,
) {
    let precisions = [Precision::COARSE, Precision::FIRST_PASS, Precision::INDUCTIVE]
        .into_iter()
        .chain(Precision::DEEP);
    let all: Vec<_> =
        precisions.filter_map(|precision| prover.ranges(entry, precision, &|| false)).collect();
    assert!(all.len() >= 2, "the analysis does not end:\n{text}");
    let (values, mut earlier) = (bytes(), Vec::new());
    for (_, mut input) in inputs_of(entry, &values).step_by(5) {
        // The call before it leaves other values in the statics.
        input.calls.extend(std::mem::replace(&mut earlier, input.calls.clone()));
        interpreter.observe(&input, &mut |function, value, scalar| {
            for (level, ranges) in all.iter().enumerate() {
                let set = ranges.values.get(&(function, value));
                let name = &program.functions[function].name;
                assert!(set.is_some_and(|set| set.admits(scalar)), "{value:?} of {name} is {scalar:?}, outside {set:?} at level {level}, on {input:?}:\n{text}");
            }
        });
    }
}

fn agree(family: u64, adjust: impl Fn(&mut Rules)) {
    let (mut proved, mut impossible) = (0, 0);
    for seed in seeds() {
        let text = functions(seed << 8 | family, 12, "signed char");
        let project =
            from_c_with(&text, Options { probes: true, integer_sites: true, ..Options::default() });
        let (program, mut rules) = (&project.program, project.rules());
        adjust(&mut rules);
        let (prover, interpreter) =
            (Prover::first_pass(program, &rules, &|| false), Interpreter::new(program, &rules));
        for &entry in &rules.entries {
            assert_contained(&prover, program, &interpreter, entry, &text);
            let alone = Rules { entries: vec![entry], ..rules.clone() };
            let (open, met) =
                (open_after(program, &alone, 20_000), met(&interpreter, entry, &bytes()));
            let name = &program.functions[entry].name;
            for goal in goals_of(program, &rules, entry) {
                assert!(
                    open.contains(&goal) || !met.contains_key(&goal),
                    "{goal:?} in {name} is wrongly proved:\n{text}"
                );
                impossible += usize::from(!met.contains_key(&goal));
                proved += usize::from(!open.contains(&goal));
            }
        }
    }
    assert!(10 * proved >= 8 * impossible, "only {proved} of {impossible} were proved");
}

#[test]
fn with_the_default_kinds() {
    agree(16, |_| {});
}

#[test]
fn with_all_kinds() {
    agree(17, |rules| rules.kinds = Kinds::ALL);
}

#[test]
fn when_no_exception_ends_a_run() {
    agree(18, |rules| {
        rules.kinds = Kinds::ALL;
        rules.suppressed = (0..10_000).map(|site| (SiteId(site), Kinds::ALL)).collect();
    });
}

#[test]
fn in_directed_rounding() {
    for (family, rounding) in
        (19..).zip([Rounding::TowardZero, Rounding::TowardNegative, Rounding::TowardPositive])
    {
        agree(family, |rules| (rules.kinds, rules.rounding) = (Kinds::ALL, rounding));
    }
}

#[test]
fn when_flushing_to_zero() {
    agree(22, |rules| (rules.kinds, rules.flush_to_zero) = (Kinds::ALL, true));
}

#[test]
fn across_calls_that_share_memory() {
    for seed in seeds() {
        let text = calling_functions(seed, 4);
        let project = from_c_with(&text, Options::default());
        // No exception ends a run, so that runs get far.
        let (program, rules) = (&project.program, Rules { kinds: Kinds::NONE, ..project.rules() });
        let (prover, interpreter) =
            (Prover::first_pass(program, &rules, &|| false), Interpreter::new(program, &rules));
        for &entry in &rules.entries {
            assert_contained(&prover, program, &interpreter, entry, &text);
        }
    }
}
