//! Intervals and affine forms against directed rounding in a wider format.

use floatproof_float::BinaryOp::{self, Add, Div, Mul, Sub};
use floatproof_float::{Float, Format, Rounding};
use floatproof_range::{AffineForm, Interval};
use rand::Rng;

use crate::sample::Sampler;

const OUTWARD: [Rounding; 2] = [Rounding::TowardNegative, Rounding::TowardPositive];

fn wide(value: f64) -> Float {
    Float::from_f64(value).convert(Format::BINARY128, Rounding::NearestEven).0
}

fn outward(op: BinaryOp, a: Float, b: Float) -> [Float; 2] {
    OUTWARD.map(|mode| op.value(a, b, mode))
}

/// Whether `interval` holds a real number, given its two roundings.
fn holds(interval: Interval, [low, high]: [Float; 2]) -> bool {
    let at_most = |a: Float, b| a.compare(b).is_some_and(|order| order.is_le());
    at_most(wide(interval.low), low) && at_most(high, wide(interval.high))
}

#[test]
fn intervals_hold_the_exact_results_of_hard_cases() {
    let magnitudes = [0.0, 5e-324, 1e-200, 0.1, 1.0, 1f64.next_up(), 3.0, 1e200, f64::MAX];
    let values: Vec<f64> = magnitudes.into_iter().flat_map(|it| [it, -it]).collect();
    let unbounded = [f64::NEG_INFINITY, f64::INFINITY];
    let mut members = Vec::new();
    for &value in &values {
        for &other in values.iter().chain(&unbounded) {
            members.push((Interval::new(value.min(other), value.max(other)), wide(value)));
        }
    }
    for &(a, x) in &members {
        assert!(holds(a.power(2), outward(Mul, x, x)), "{a:?}");
        assert!(holds(a.reciprocal(), outward(Div, wide(1.0), x)), "{a:?}");
        for &(b, y) in &members {
            for (op, result) in [(Add, a + b), (Sub, a - b), (Mul, a * b)] {
                assert!(holds(result, outward(op, x, y)), "{op:?} of {a:?} and {b:?}");
            }
        }
    }
}

#[test]
fn exact_operations_keep_a_point() {
    assert_eq!(Interval::ONE - Interval::ONE, Interval::ZERO);
    assert_eq!(-Interval::ONE * Interval::point(0.1), Interval::point(-0.1));
}

/// The form at one value of each symbol. These are 0 or ±1, so the products are exact.
fn at(form: &AffineForm, symbols: [f64; 2]) -> [Float; 2] {
    let terms = form.coefficients.iter().map(|&(symbol, weight)| wide(weight * symbols[symbol]));
    [(OUTWARD[0], -form.error), (OUTWARD[1], form.error)].map(|(mode, error)| {
        terms.clone().chain([wide(error)]).fold(wide(form.centre), |a, b| Add.value(a, b, mode))
    })
}

#[test]
fn affine_forms_enclose_the_exact_results() {
    let mut sampler = Sampler::new(1);
    for _ in 0..5_000 {
        let symbols = [(); 2].map(|()| sampler.pick(&[-1.0, 0.0, 1.0]));
        let [a, b] = [(); 2].map(|()| {
            let scale = sampler.pick(&[1e-30, 1.0, 1e30]);
            let mut number = |size: f64| scale * sampler.0.random_range(-size..size);
            let (centre, first, second) = (number(8.0), number(1.0), number(1.0));
            let coefficients = [(0, first), (1, second)].into_iter().collect();
            AffineForm { centre, coefficients, error: 0.0 }
        });
        // The wide format holds these sums exactly.
        let ([x, _], [y, _]) = (at(&a, symbols), at(&b, symbols));
        let range = a.range();
        assert!(holds(range, [x, x]));
        let cases = [
            (Some(a.combine(1.0, &b, -1.0)), outward(Sub, x, y)),
            (Some(a.times(&b)), outward(Mul, x, y)),
            (Some(a.squared()), outward(Mul, x, x)),
            (Some(a.abs(range)), [x.abs(); 2]),
            (a.reciprocal(range), outward(Div, wide(1.0), x)),
            (a.sqrt(range), OUTWARD.map(|mode| x.sqrt(mode).0)),
        ];
        for (case, (form, [low, high])) in cases.into_iter().enumerate() {
            let Some([least, greatest]) = form.map(|form| at(&form, symbols)) else { continue };
            let in_order = |(a, b): (Float, Float)| a.compare(b).is_some_and(|it| it.is_le());
            assert!([(least, low), (high, greatest)].into_iter().all(in_order), "{case}: {a:?}");
        }
    }
}
