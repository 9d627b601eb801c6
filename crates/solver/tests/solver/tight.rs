//! Facts about binary64 that splitting and bit-blasting take very long to prove, and that must be quick.

use floatproof_float::BinaryOp::{self, Add, Div, Mul, Sub};
use floatproof_float::{Float, Format, Rounding};
use floatproof_solver::{Answer, Limits, Solver, Sort, Term, Terms};

/// Variables `a ≤ b ≤ c` between two bounds.
struct Ordered {
    terms: Terms,
    assertions: Vec<Term>,
}

impl Ordered {
    fn new(low: f64, high: f64) -> (Ordered, [Term; 3]) {
        let mut terms = Terms::new();
        let [a, b, c] =
            ["a", "b", "c"].map(|name| terms.variable(name, Sort::Float(Format::BINARY64)));
        let [low, high] = [low, high].map(|end| terms.float(Float::from_f64(end)));
        let assertions = [low, a, b, c, high]
            .windows(2)
            .map(|pair| terms.less_equal(pair[0], pair[1]))
            .collect();
        (Ordered { terms, assertions }, [a, b, c])
    }

    fn number(&mut self, value: f64) -> Term {
        self.terms.float(Float::from_f64(value))
    }

    fn apply(&mut self, a: Term, op: BinaryOp, b: Term) -> Term {
        let mode = self.terms.rounding(Rounding::NearestEven);
        self.terms.arithmetic(op, mode, a, b)
    }

    fn can_exceed(&mut self, value: Term, bound: Term) -> bool {
        let assertions = [&self.assertions[..], &[self.terms.less(bound, value)]].concat();
        match Solver::default().check(&self.terms, &assertions, &Limits::steps(1_000_000)) {
            Answer::Unknown(reason) => panic!("{reason}"),
            answer => answer != Answer::Unsat,
        }
    }
}

#[test]
fn a_position_in_an_interval_is_at_most_one() {
    let (mut query, [a, b, c]) = Ordered::new(-1e9, 1e9);
    let (part, whole, one) = (query.apply(b, Sub, a), query.apply(c, Sub, a), query.number(1.0));
    let position = query.apply(part, Div, whole);
    assert!(!query.can_exceed(position, one));
}

#[test]
fn a_mean_strays_only_by_overflow() {
    for (high, strays) in [(1e300, false), (f64::MAX, true)] {
        let (mut query, [a, b, _]) = Ordered::new(-high, high);
        let (sum, two) = (query.apply(a, Add, b), query.number(2.0));
        let mean = query.apply(sum, Div, two);
        assert_eq!((query.can_exceed(mean, b), query.can_exceed(a, mean)), (strays, strays));
    }
}

#[test]
fn a_cosine_exceeds_one_only_by_underflow() {
    for (low, exceeds) in [(1e-100, false), (1e-200, true)] {
        let (mut query, [a, b, _]) = Ordered::new(low, 1e100);
        let (aa, bb, one) = (query.apply(a, Mul, a), query.apply(b, Mul, b), query.number(1.0));
        let (sum, mode) = (query.apply(aa, Add, bb), query.terms.rounding(Rounding::NearestEven));
        let norm = query.terms.sqrt(mode, sum);
        let cosine = query.apply(b, Div, norm);
        assert_eq!(query.can_exceed(cosine, one), exceeds);
    }
}

#[test]
fn regrouping_a_product_changes_only_its_last_bits() {
    let (mut query, [a, b, c]) = Ordered::new(-1000.0, 1000.0);
    let (ab, bc) = (query.apply(a, Mul, b), query.apply(b, Mul, c));
    let (left, right) = (query.apply(ab, Mul, c), query.apply(a, Mul, bc));
    let difference = query.apply(left, Sub, right);
    let [large, small] = [1e-6, 1e-8].map(|bound| query.number(bound));
    assert_eq!(
        (query.can_exceed(difference, large), query.can_exceed(difference, small)),
        (false, true)
    );
}

#[test]
fn adding_zero_matters_only_to_the_sign_of_zero() {
    let (mut query, [a, b, _]) = Ordered::new(-1.0, 1.0);
    let (product, zero, one) = (query.apply(a, Mul, b), query.number(0.0), query.number(1.0));
    let sum = query.apply(zero, Add, product);
    assert!(!query.can_exceed(sum, product));
    let [of_sum, of_product] = [sum, product].map(|divisor| query.apply(one, Div, divisor));
    assert!(query.can_exceed(of_sum, of_product));
}

#[test]
fn the_quotient_of_different_numbers_is_not_one() {
    let (mut query, [a, b, _]) = Ordered::new(0.0, 1e300);
    query.assertions.push(query.terms.less(a, b));
    let (small, large) = (query.apply(a, Div, b), query.apply(b, Div, a));
    let (below, above) = (query.number(1f64.next_down()), query.number(1f64.next_up()));
    let size = query.terms.abs(large);
    assert!(!query.can_exceed(small, below) && !query.can_exceed(above, size));
}

#[test]
fn a_fractional_part_lies_between_zero_and_about_one() {
    let (mut query, [a, ..]) = Ordered::new(-1e9, 1e9);
    let down = query.terms.rounding(Rounding::TowardNegative);
    let floor = query.terms.round_to_integral(down, a);
    let (fraction, zero, most) =
        (query.apply(a, Sub, floor), query.number(0.0), query.number(1.001));
    assert!(!query.can_exceed(zero, fraction) && !query.can_exceed(fraction, most));
}
