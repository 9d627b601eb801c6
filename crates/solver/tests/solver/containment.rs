//! Every value that a term takes in some solution lies in the range that the solver deduces for it.

use floatproof_float::{BinaryOp, Float, Rounding};
use floatproof_solver::{Solver, Statistics, Term};
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::generate::{Family, Generator, seeds};

/// Loose constraints, which leave many solutions: signs, bounds, and an order among the variables.
fn constrain(generator: &mut Generator, floats: &[Term]) -> Vec<Term> {
    let Generator { terms, random, variables, windows, .. } = generator;
    let mut assertions = windows.clone();
    for &(variable, ref values) in variables.iter().filter(|entry| floats.contains(&entry.0)) {
        let format = terms.sort(variable).format().unwrap();
        let [zero, most] =
            [Float::zero(format, false), Float::max_finite(format)].map(|end| terms.float(end));
        let (any, magnitude) =
            (terms.constant(*values.choose(random).unwrap()), terms.abs(variable));
        let alike: Vec<Term> = floats
            .iter()
            .copied()
            .filter(|&term| terms.sort(term) == terms.sort(variable))
            .collect();
        let other = alike[random.random_range(0..alike.len().min(3))];
        let candidates = [
            terms.less_equal(zero, variable),
            terms.less(variable, zero),
            terms.less(any, variable),
            terms.less_equal(magnitude, any),
            terms.less_equal(magnitude, most),
            terms.less_equal(magnitude, other),
            terms.less_equal(variable, other),
            terms.less_equal(other, variable),
            terms.less(other, variable),
        ];
        let count = if windows.is_empty() { 2 } else { random.random_range(0..2) };
        assertions.extend(candidates.choose_multiple(random, count));
    }
    assertions
}

/// The pool, and the comparisons, differences and quotients of some of its pairs.
fn observe(generator: &mut Generator, floats: &[Term]) -> Vec<Term> {
    let Generator { terms, random, pool, .. } = generator;
    let (mut observed, mode) = (pool.clone(), terms.rounding(Rounding::TowardPositive));
    for pair in floats.windows(2) {
        for (a, b) in [(pair[0], pair[1]), (pair[1], *floats.choose(random).unwrap())] {
            if terms.sort(a) == terms.sort(b) {
                let op = *[BinaryOp::Sub, BinaryOp::Div].choose(random).unwrap();
                let comparison =
                    if random.random() { terms.less_equal(a, b) } else { terms.equal(a, b) };
                observed.extend([terms.less(a, b), comparison, terms.arithmetic(op, mode, a, b)]);
            }
        }
    }
    observed
}

fn contain(family: Family, count: u64) -> Statistics {
    let mut solver = Solver::default();
    for seed in seeds(count) {
        let mut generator = Generator::new(family, seed);
        let mut floats = generator.pool.clone();
        floats.retain(|&term| generator.terms.sort(term).format().is_some());
        let (assertions, observed) =
            (constrain(&mut generator, &floats), observe(&mut generator, &floats));
        let terms = &generator.terms;
        let ranges = solver.ranges(terms, &assertions, &observed);
        for solution in generator.assignments().filter(|model| terms.satisfies(&assertions, model))
        {
            let values = terms.evaluate_all(&observed, &solution).unwrap();
            for (position, value) in values.into_iter().enumerate() {
                assert!(
                    ranges.as_ref().is_some_and(|ranges| ranges[position].contains(value)),
                    "{family:?} {seed}: the last term is {value} in {solution:?}\n{}",
                    terms.to_smtlib(&[&assertions[..], &[observed[position]]].concat())
                );
            }
        }
    }
    solver.statistics
}

#[test]
fn every_operation_on_tiny_formats() {
    assert!(contain(Family::Mixed, 300).indirect > 300);
}

#[test]
fn arithmetic_on_small_formats() {
    assert!(contain(Family::Arithmetic, 200).indirect > 200);
}

#[test]
fn arithmetic_on_windows_of_the_standard_formats() {
    assert!(contain(Family::Windows, 600).expansions > 25);
}

#[test]
fn parallel_operations_on_tiny_formats() {
    assert!(contain(Family::Twins, 1000).monotone > 500);
}

#[test]
fn every_operation_on_windows_of_extreme_formats() {
    assert!(contain(Family::Extreme, 200).indirect > 200);
}
