//! The rules that rest on a theorem or on side conditions, against bit-blasting of the query as it is.

use floatproof_float::BinaryOp::{self, Div, Sub};
use floatproof_float::{Float, Format, Rounding};
use floatproof_solver::{Answer, Engine, Limits, Options, Solver, Sort, Term, Terms};

/// Whether the claim always holds, and whether that took no engine.
fn prove(terms: &mut Terms, claim: Term) -> (bool, bool) {
    let plain =
        Options { simplify: false, engines: vec![Engine::BitBlasting], ..Options::default() };
    let (mut solver, fails) = (Solver::default(), [terms.not(claim)]);
    let [answer, expected] = [&mut solver, &mut Solver::new(plain)]
        .map(|solver| solver.check(terms, &fails, &Limits::default()));
    assert_eq!(answer.to_string(), expected.to_string(), "{}", terms.to_smtlib(&fails));
    (answer == Answer::Unsat, solver.statistics.propagation_answers == 1)
}

fn operands(format: Format) -> (Terms, [Term; 2]) {
    let mut terms = Terms::new();
    let operands = ["a", "b"].map(|name| terms.variable(name, Sort::Float(format)));
    (terms, operands)
}

/// Whether each of + − × ÷ √ gives the same when done in `wide` and rounded back.
fn rounds_once(wide: Format, outer: Option<Rounding>, constant: Option<f64>) -> [(bool, bool); 5] {
    let narrow = Format::new(3, 4).unwrap();
    let (mut terms, [a, b]) = operands(narrow);
    let mode = terms.variable("mode", Sort::Rounding);
    let [x, mut y] = [a, b].map(|operand| terms.convert(mode, operand, wide));
    if let Some(value) = constant {
        y = terms.float(Float::from_f64(value).convert(wide, Rounding::NearestEven).0);
    }
    let nearest = terms.rounding(Rounding::NearestEven);
    let (b, outer) =
        (terms.convert(nearest, y, narrow), outer.map_or(mode, |it| terms.rounding(it)));
    std::array::from_fn(|index| {
        let [direct, widened] = [(a, b), (x, y)].map(|(a, b)| match BinaryOp::ALL.get(index) {
            Some(&op) => terms.arithmetic(op, mode, a, b),
            None => terms.sqrt(mode, a),
        });
        let back = terms.convert(outer, widened, narrow);
        let claim = terms.equal(direct, back);
        prove(&mut terms, claim)
    })
}

#[test]
fn a_second_rounding_is_idle_only_from_a_roomy_format() {
    let (roomy, proved) = (Format::new(5, 10).unwrap(), [(true, true); 5]);
    assert_eq!(rounds_once(roomy, None, None), proved);
    assert_eq!(rounds_once(roomy, None, Some(1.375)), proved);
    for cramped in [(5, 6), (3, 10)].map(|(e, p)| Format::new(e, p).unwrap()) {
        assert!(rounds_once(cramped, None, None).iter().all(|&(_, at_once)| !at_once));
    }
    assert!(!rounds_once(roomy, None, Some(1.3))[0].0);
    assert!(!rounds_once(roomy, Some(Rounding::TowardZero), None)[0].0);
}

#[test]
fn a_mirrored_difference_is_the_negation_but_for_zero_and_direction() {
    for rounding in Rounding::ALL {
        let (mut terms, [a, b]) = operands(Format::new(3, 4).unwrap());
        let (mode, one) =
            (terms.rounding(rounding), terms.float(Float::one(Format::new(3, 4).unwrap())));
        let [forth, back] = [(a, b), (b, a)].map(|(x, y)| terms.arithmetic(Sub, mode, x, y));
        let negated = terms.neg(back);
        let [x, y] = [forth, back].map(|difference| terms.abs(difference));
        let [p, q] = [forth, negated].map(|divisor| terms.arithmetic(Div, mode, one, divisor));
        let (magnitudes, reciprocals) = (terms.equal(x, y), terms.equal(p, q));
        let symmetric = !matches!(rounding, Rounding::TowardPositive | Rounding::TowardNegative);
        assert_eq!(prove(&mut terms, magnitudes), (symmetric, symmetric));
        assert!(!prove(&mut terms, reciprocals).0);
    }
}
