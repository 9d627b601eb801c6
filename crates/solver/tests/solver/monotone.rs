//! Each rule of monotonicity, under every combination of side conditions, on every value of small formats.

use floatproof_float::BinaryOp::{Add, Div, Mul, Sub};
use floatproof_float::{Float, Format, Rounding};
use floatproof_solver::{Model, Options, Solver, Sort, Term, Terms, Value};
use rustc_hash::FxHashSet;

use crate::generate::all_values;

/// Comparisons and quotients of the terms that the rules are about.
fn claims(terms: &mut Terms, mode: Term, [a, b, c]: [Term; 3], two: Term) -> Vec<Term> {
    let mut pairs = vec![(a, b), (terms.abs(a), terms.abs(b)), (terms.neg(a), terms.neg(b))];
    pairs.push((terms.sqrt(mode, a), terms.sqrt(mode, b)));
    pairs.push((a, terms.round_to_integral(mode, a)));
    let mut apply = |op, x, y| terms.arithmetic(op, mode, x, y);
    for op in [Add, Sub, Mul, Div] {
        pairs.extend([(apply(op, a, c), apply(op, b, c)), (apply(op, c, a), apply(op, c, b))]);
        pairs.push((apply(op, a, b), apply(op, b, c)));
    }
    let (aa, bb, sum) = (apply(Mul, a, a), apply(Mul, b, b), apply(Add, a, b));
    let (mean, squares) = (apply(Div, sum, two), apply(Add, aa, bb));
    let half = terms.float(
        Float::from_f64(0.5).convert(terms.sort(a).format().unwrap(), Rounding::NearestEven).0,
    );
    let halved = terms.arithmetic(Mul, mode, sum, half);
    pairs.extend([(aa, bb), (a, mean), (a, halved), (halved, b), (a, terms.sqrt(mode, squares))]);
    let observe = |(x, y)| {
        [terms.less(x, y), terms.less(y, x), terms.equal(x, y), terms.arithmetic(Div, mode, x, y)]
    };
    pairs.into_iter().flat_map(observe).collect()
}

/// One of each list is asserted.
fn conditions(
    terms: &mut Terms,
    mode: Term,
    [a, b, c]: [Term; 3],
    format: Format,
) -> [Vec<Term>; 4] {
    let [zero, one, most] =
        [Float::zero(format, false), Float::one(format), Float::max_finite(format)]
            .map(|value| terms.float(value));
    let [magnitude_a, magnitude_b] = [a, b].map(|x| terms.abs(x));
    let [of_a, of_b, of_c] = [a, b, c].map(|x| {
        let (magnitude, square) = (terms.abs(x), terms.arithmetic(Mul, mode, x, x));
        vec![
            terms.less_equal(magnitude, most),
            terms.less_equal(zero, x),
            terms.less(zero, x),
            terms.less(x, zero),
            terms.less_equal(one, x),
            terms.less(zero, square),
        ]
    });
    let (chain, close) = (
        [terms.less(a, b), terms.less_equal(b, c)],
        [terms.less_equal(a, b), terms.less_equal(b, one)],
    );
    let order = vec![
        terms.less_equal(a, b),
        terms.and(&chain),
        terms.and(&close),
        terms.less_equal(magnitude_a, magnitude_b),
    ];
    [of_a, of_b, of_c, order]
}

/// Gives the number of narrowings by monotonicity. The third operand is a variable only if `three` is set.
fn check(format: Format, rounding: Rounding, three: bool) -> u64 {
    let (mut terms, sort) = (Terms::new(), Sort::Float(format));
    let two = terms.float(Float::one(format).add(Float::one(format), rounding).0);
    let [a, b, c] = ["a", "b", "c"].map(|name| terms.variable(name, sort));
    let (operands, mode) = ([a, b, if three { c } else { two }], terms.rounding(rounding));
    let claims = claims(&mut terms, mode, operands, two);
    let lists = conditions(&mut terms, mode, operands, format);
    let (atoms, values) = (lists.concat(), all_values(sort));

    // Each value that a claim takes, with the atoms that are true there.
    let mut seen: FxHashSet<(u32, usize, Value)> = FxHashSet::default();
    for number in 0..values.len().pow(if three { 3 } else { 2 }) {
        let digit = |place| values[number / values.len().pow(place) % values.len()];
        let model: Model = [(a, digit(0)), (b, digit(1)), (c, digit(2))].into_iter().collect();
        let truths = terms.evaluate_all(&atoms, &model).unwrap();
        let truths = truths.iter().rev().fold(0, |truths, value| truths << 1 | value.bits() as u32);
        let results = terms.evaluate_all(&claims, &model).unwrap();
        seen.extend(results.into_iter().enumerate().map(|(claim, value)| (truths, claim, value)));
    }

    let mut solver = Solver::new(Options { relaxation: false, ..Options::default() });
    for mut number in 0..lists.iter().map(Vec::len).product() {
        let (mut assertions, mut wanted, mut offset) = (Vec::new(), 0, 0);
        for list in &lists {
            assertions.push(list[number % list.len()]);
            wanted |= 1 << (offset + number % list.len());
            (number, offset) = (number / list.len(), offset + list.len());
        }
        let ranges = solver.ranges(&terms, &assertions, &claims);
        for &(_, claim, value) in seen.iter().filter(|entry| entry.0 & wanted == wanted) {
            assertions.push(claims[claim]);
            assert!(
                ranges.as_ref().is_some_and(|ranges| ranges[claim].contains(value)),
                "the last term can be {value}\n{}",
                terms.to_smtlib(&assertions)
            );
            assertions.pop();
        }
    }
    solver.statistics.monotone
}

#[test]
fn no_rule_loses_a_value() {
    for (exponent_bits, precision, three) in [(2, 3, true), (3, 4, false)] {
        let format = Format::new(exponent_bits, precision).unwrap();
        for rounding in [Rounding::NearestEven, Rounding::TowardNegative, Rounding::TowardPositive]
        {
            assert!(check(format, rounding, three) > 1000);
        }
    }
}
