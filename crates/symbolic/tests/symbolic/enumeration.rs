//! Every verdict on a generated program agrees with running all its inputs.
//!
//! `FLOATPROOF_TEST_SCALE=100 cargo test --release -p floatproof-symbolic enumeration` goes on
//! for longer.

use floatproof_float::{Float, Format, Rounding};
use floatproof_frontend::{Options, from_c_with};
use floatproof_program::interpreter::Interpreter;
use floatproof_program::{Datum, Goal, Kinds, Rules};
use floatproof_symbolic::{Budget, Explorer};
use floatproof_testkit::{bytes, functions, goals_of, met, seeds};

use crate::budget;

const LOOP_BOUND: u8 = 2;

/// Returns how many goals were decided, and how many there were.
fn agree(text: &str, inputs: &[Datum], adjust: impl Fn(&mut Rules)) -> (usize, usize) {
    let options = Options { probes: true, integer_sites: true, ..Options::default() };
    let project = from_c_with(text, options);
    let (program, mut rules) = (&project.program, project.rules());
    adjust(&mut rules);
    let (explorer, interpreter) =
        (Explorer::new(program, &rules, &|| false), Interpreter::new(program, &rules));
    let budget = Budget { loop_bound: LOOP_BOUND.into(), ..budget(3_000_000) };
    let (mut decided, mut all) = (0, 0);
    for &entry in &rules.entries {
        let (goals, met) = (goals_of(program, &rules, entry), met(&interpreter, entry, inputs));
        let found = explorer.explore(entry, &goals, &budget);
        let place = |goal: &Goal| {
            let line = match *goal {
                Goal::Raise(check) => program.sites[check.site].position,
                Goal::Pass(probe, _) => program.probes[probe].start,
            };
            let (name, source) =
                (&program.functions[entry].name, text.lines().nth(line.line as usize - 1));
            format!("{goal:?} in {name} at {line:?}, {source:?}, with {rules:?}:\n{text}")
        };
        for goal in &found.refuted {
            assert!(!met.contains_key(goal), "wrongly refuted {}", place(goal));
        }
        for goal in &found.bounded {
            let within = met.get(goal).is_some_and(|&turns| turns <= LOOP_BOUND);
            assert!(!within, "wrongly bounded {}", place(goal));
        }
        let roots = explorer.try_roots(entry, &goals, &Budget { steps: 300_000, ..budget.clone() });
        assert!(roots.refuted.is_empty() && roots.bounded.is_empty());
        for (goal, input) in found.witnesses.iter().chain(&roots.witnesses) {
            assert!(interpreter.run(input).meets(*goal), "false witness of {}", place(goal));
            assert!(met.contains_key(goal), "witness outside the inputs for {}", place(goal));
        }
        decided += found.witnesses.len() + found.refuted.len();
        all += goals.len();
    }
    (decided, all)
}

fn on_bytes(family: u64, adjust: impl Fn(&mut Rules)) {
    let bytes = bytes();
    for seed in seeds() {
        let (decided, all) =
            agree(&functions(seed << 8 | family, 20, "signed char"), &bytes, &adjust);
        assert!(100 * decided >= 80 * all, "only {decided} of {all} goals were decided");
    }
}

#[test]
fn with_the_default_kinds() {
    on_bytes(0, |_| {});
}

#[test]
fn with_all_kinds() {
    on_bytes(1, |rules| rules.kinds = Kinds::ALL);
}

#[test]
fn when_no_exception_ends_a_run() {
    on_bytes(2, |rules| {
        rules.kinds = Kinds::ALL;
        let sites = (0..10_000).map(floatproof_program::SiteId);
        rules.suppressed = sites.map(|site| (site, Kinds::ALL)).collect();
    });
}

#[test]
fn in_directed_rounding() {
    let modes = [Rounding::TowardZero, Rounding::TowardNegative, Rounding::TowardPositive];
    for (family, rounding) in (3..).zip(modes) {
        on_bytes(family, |rules| (rules.kinds, rules.rounding) = (Kinds::ALL, rounding));
    }
}

#[test]
fn when_flushing_to_zero() {
    on_bytes(6, |rules| (rules.kinds, rules.flush_to_zero) = (Kinds::ALL, true));
}

#[test]
fn on_every_finite_half() {
    let halves = (0..1 << 16).map(|bits| Float::from_bits(Format::BINARY16, bits));
    let halves: Vec<Datum> = halves.filter(|it| it.is_finite()).map(Datum::Float).collect();
    for seed in seeds() {
        let text = functions(seed << 8 | 7, 2, "_Float16");
        let (decided, all) = agree(&text, &halves, |rules| rules.kinds = Kinds::ALL);
        assert!(2 * decided >= all, "only {decided} of {all} goals were decided");
    }
}
