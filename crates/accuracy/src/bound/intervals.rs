//! Interval operations that round outward only when they must, and keep signs.
//!
//! A rounding error doubles at each power of two, and a relative error needs the sign of a sum. So
//! an end that is exact has to stay where it is, which the operators of [`Interval`] do not promise.

use floatproof_range::Interval;

/// Above this magnitude, the residual of a product, a quotient or a root does not underflow.
const LEAST_WITH_RESIDUAL: f64 = 1e-280;

/// At least the sum of two magnitudes.
pub fn add_up(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 { a + b } else { (a + b).next_up() }
}

/// At least the product. Zero times infinity is zero, since infinity stands for some real number.
pub fn mul_up(a: f64, b: f64) -> f64 {
    if a == 0.0 || b == 0.0 {
        return 0.0;
    }
    let product = a * b;
    let is_known = (LEAST_WITH_RESIDUAL..=f64::MAX).contains(&product.abs());
    raised(product, is_known && a.mul_add(b, -product) <= 0.0, (a < 0.0) != (b < 0.0))
}

/// At least the quotient by a divisor that is not negative. Zero over zero is zero.
pub fn div_up(a: f64, b: f64) -> f64 {
    if a == 0.0 {
        return 0.0;
    } else if a.is_infinite() && b.is_infinite() {
        return a.max(0.0);
    }
    let quotient = a / b.abs();
    let is_known = quotient.is_normal() && a.abs() >= LEAST_WITH_RESIDUAL;
    raised(quotient, is_known && quotient.mul_add(b, -a) >= 0.0, a < 0.0)
}

fn raised(rounded: f64, is_above: bool, is_negative: bool) -> f64 {
    match (is_above, is_negative) {
        (true, _) => rounded,
        (_, true) => rounded.next_up().min(0.0),
        _ => rounded.next_up(),
    }
}

fn mul_down(a: f64, b: f64) -> f64 {
    -mul_up(-a, b)
}

pub fn hull(a: Interval, b: Interval) -> Interval {
    Interval::new(a.low.min(b.low), a.high.max(b.high))
}

pub fn is_point(a: Interval) -> bool {
    a.low == a.high
}

/// The numbers up to a magnitude.
pub fn within(magnitude: f64) -> Interval {
    Interval::new(-magnitude, magnitude)
}

pub fn absolute(a: Interval) -> Interval {
    Interval::new(a.mignitude(), a.magnitude())
}

fn is_negative(a: Interval) -> bool {
    a.low < 0.0 && a.high <= 0.0
}

pub fn product(a: Interval, b: Interval) -> Interval {
    if is_negative(a) {
        -product(-a, b)
    } else if is_negative(b) {
        -product(a, -b)
    } else if a.low >= 0.0 && b.low >= 0.0 {
        Interval::new(mul_down(a.low, b.low), mul_up(a.high, b.high))
    } else {
        let low = mul_down(a.low, b.high).min(mul_down(a.high, b.low));
        Interval::new(low, mul_up(a.high, b.high).max(mul_up(a.low, b.low)))
    }
}

pub fn square(a: Interval) -> Interval {
    product(absolute(a), absolute(a))
}

/// Holds the quotients by the members of `b` that are not zero.
pub fn quotient(a: Interval, b: Interval) -> Interval {
    if is_negative(b) {
        return -quotient(a, -b);
    } else if b.low < 0.0 {
        return if a == Interval::ZERO { a } else { Interval::WHOLE };
    }
    let greatest = |end: f64| div_up(end, if end > 0.0 { b.low } else { b.high });
    // Where `b` is only zero there is no quotient, and any interval will do.
    let (low, high) = (-greatest(-a.low), greatest(a.high));
    Interval::new(low.min(f64::MAX), high.max(f64::MIN))
}

/// Holds the roots of the members that are not negative.
pub fn root(a: Interval) -> Interval {
    let end = |value: f64, outward: fn(f64) -> f64| {
        let (value, root) = (value.max(0.0), value.max(0.0).sqrt());
        let is_exact = value >= LEAST_WITH_RESIDUAL && root.mul_add(root, -value) == 0.0;
        if is_exact || value == 0.0 { root } else { outward(root) }
    };
    Interval::new(end(a.low, f64::next_down), end(a.high, f64::next_up))
}
