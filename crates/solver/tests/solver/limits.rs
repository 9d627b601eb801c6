//! Limits, threads, determinism, and how the work grows with the query.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use floatproof_float::{BinaryOp, Float, Format, MathFunction, MathMode, Rounding};
use floatproof_solver::{Answer, BitOp, Limits, Options, Reason, Solver, Sort, Term, Terms};

const DOUBLE: Sort = Sort::Float(Format::BINARY64);

/// Two factors, both above one and of half the width, of `number`.
fn factoring(width: u32, number: u128) -> (Terms, Vec<Term>) {
    let mut terms = Terms::new();
    let [a, b] = [(); 2].map(|()| {
        let factor = terms.variable("factor", Sort::Bits(width / 2));
        terms.resize(factor, width, false)
    });
    let (product, number) = (terms.bit_op(BitOp::Mul, a, b), terms.bits(width, number));
    let assertion = terms.equal(product, number);
    (terms, vec![assertion])
}

#[test]
fn each_limit_gives_its_reason() {
    let (terms, assertions) = factoring(128, (1 << 127) - 1);
    let stop = Some(Arc::new(AtomicBool::new(true)));
    for jobs in [1, 3] {
        for (limits, reason) in [
            (Limits::steps(2_000_000), Reason::Steps),
            (Limits { deadline: Some(Instant::now()), ..Limits::default() }, Reason::Deadline),
            (Limits { stop: stop.clone(), ..Limits::default() }, Reason::Stopped),
            (Limits { memory: 1.try_into().ok(), ..Limits::default() }, Reason::Memory),
        ] {
            let mut solver = Solver::new(Options { jobs, ..Options::default() });
            assert_eq!(solver.check(&terms, &assertions, &limits), Answer::Unknown(reason));
        }
    }
}

#[test]
fn threads_give_the_same_answers() {
    for (number, composite) in [(46_337 * 40_009, true), ((1 << 31) - 1, false)] {
        let (terms, assertions) = factoring(32, number);
        for jobs in [1, 2, 6] {
            let mut solver = Solver::new(Options { jobs, ..Options::default() });
            let answer = solver.check(&terms, &assertions, &Limits::default());
            assert_eq!(answer.to_string(), if composite { "sat" } else { "unsat" });
        }
    }
}

#[test]
fn one_thread_repeats_itself_exactly() {
    let (terms, assertions) = factoring(32, 46_337 * 40_009);
    let [first, second] = [(); 2].map(|()| {
        let mut solver = Solver::default();
        (solver.check(&terms, &assertions, &Limits::default()), solver.statistics)
    });
    assert_eq!(first, second);
}

#[test]
fn an_order_cycle_is_refuted_at_once() {
    let mut terms = Terms::new();
    let [x, y, z] = ["x", "y", "z"].map(|name| terms.variable(name, DOUBLE));
    let assertions = [terms.less(x, y), terms.less_equal(y, z), terms.less_equal(z, x)];
    let mut solver = Solver::default();
    assert_eq!(solver.check(&terms, &assertions, &Limits::steps(2000)), Answer::Unsat);
    assert_eq!(solver.statistics.order_cycles, 1);
}

#[test]
fn a_math_function_is_refuted_only_beyond_its_error_bound() {
    let mut terms = Terms::new();
    let x = terms.variable("x", DOUBLE);
    let sine = terms.math(MathFunction::Sin, Format::BINARY64, MathMode::default(), &[x]);
    let [half, one] = [0.5, 1.0].map(|value| terms.float(Float::from_f64(value)));
    let (possible, impossible) = (terms.less(half, sine), terms.less(one, sine));
    let check = |terms: &Terms, assertions: &[Term]| {
        Solver::default().check(terms, assertions, &Limits::steps(10_000_000))
    };
    assert!(matches!(check(&terms, &[possible]), Answer::Sat(_)));
    assert_eq!(check(&terms, &[impossible]), Answer::Unsat);
    let one_ulp_off = terms.float(Float::from_f64(0.5f64.sin().next_up()));
    let elsewhere = [terms.equal(x, half), terms.equal(sine, one_ulp_off)];
    assert_eq!(check(&terms, &elsewhere), Answer::Unknown(Reason::MathLibrary));
}

/// The steps taken on a filter's path of `turns` turns, which ends above `threshold`.
fn steps_on_a_path(turns: usize, threshold: f64, expected: &str) -> u64 {
    let mut terms = Terms::new();
    let mode = terms.rounding(Rounding::NearestEven);
    let [mut state, half, one, limit, threshold] =
        [0.0, 0.5, 1.0, 0.25, threshold].map(|value| terms.float(Float::from_f64(value)));
    let mut assertions = Vec::new();
    for turn in 0..turns {
        let sample = terms.variable("sample", DOUBLE);
        let (magnitude, decayed) =
            (terms.abs(sample), terms.arithmetic(BinaryOp::Mul, mode, state, half));
        state = terms.arithmetic(BinaryOp::Add, mode, decayed, sample);
        let branch = if (turns - turn).is_multiple_of(3) {
            terms.less(state, limit)
        } else {
            terms.less(limit, state)
        };
        assertions.extend([terms.less_equal(magnitude, one), branch]);
    }
    assertions.push(terms.less(threshold, state));
    let mut solver = Solver::default();
    assert_eq!(solver.check(&terms, &assertions, &Limits::default()).to_string(), expected);
    solver.statistics.steps
}

#[test]
fn work_grows_linearly_with_the_path() {
    for (threshold, expected) in [(1.5, "sat"), (1.6, "unsat")] {
        let [short, long] = [600, 6000].map(|turns| steps_on_a_path(turns, threshold, expected));
        assert!(long < 15 * short, "{short} steps, then {long}");
    }
}

#[test]
fn only_the_low_bits_of_a_remquo_quotient_are_the_same_in_every_library() {
    let mut terms = Terms::new();
    let operands = [9.0, 1.0].map(|value| terms.float(Float::from_f64(value)));
    let quotient =
        terms.math(MathFunction::RemquoQuotient, Format::BINARY64, MathMode::default(), &operands);
    let nine = terms.bits(32, 9);
    let assertion = terms.equal(quotient, nine);
    let answer = Solver::default().check(&terms, &[assertion], &Limits::default());
    assert_eq!(answer, Answer::Unknown(Reason::MathLibrary));
}
