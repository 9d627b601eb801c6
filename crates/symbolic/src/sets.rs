//! Conditions that hold for every member of a set.

use floatproof_float::{Float, Rounding};
use floatproof_range::{FloatSet, IntSet};
use floatproof_solver::{BitOp, Class, Term, Terms};

pub(crate) fn among_floats(terms: &mut Terms, x: Term, set: &FloatSet) -> Term {
    let Some((low, high)) = set.bounds() else { return terms.is(Class::Nan, x) };
    // Each of these is false for every member. NaN is less than nothing.
    let mut excluded = Vec::new();
    if !set.has_nan() {
        excluded.push(terms.is(Class::Nan, x));
    }
    if low != Float::infinity(set.format(), true) {
        let low = terms.float(low);
        excluded.push(terms.less(x, low));
    }
    if high != Float::infinity(set.format(), false) {
        let high = terms.float(high);
        excluded.push(terms.less(high, x));
    }
    let spans_zero = low.is_negative() && !high.is_negative() || set.has_zero();
    if let Some((least, greatest)) = set.nonzero_magnitudes() {
        let (zero, magnitude) = (terms.is(Class::Zero, x), terms.abs(x));
        if spans_zero && !set.has_zero() {
            excluded.push(zero);
        }
        if spans_zero && least != Float::min_subnormal(set.format()) {
            let least = terms.float(least);
            let both = [terms.not(zero), terms.less(magnitude, least)];
            excluded.push(terms.and(&both));
        }
        if set.is_integral() && least != greatest {
            let mode = terms.rounding(Rounding::TowardZero);
            let whole = terms.round_to_integral(mode, x);
            excluded.push(terms.distinct(whole, x));
        }
    }
    let any = terms.or(&excluded);
    terms.not(any)
}

pub(crate) fn among_integers(terms: &mut Terms, n: Term, set: &IntSet) -> Term {
    let (width, mut facts) = (set.width(), Vec::new());
    let full = IntSet::full(width);
    let signed = |set: &IntSet| set.signed_bounds().map(|(low, high)| (low as u128, high as u128));
    for (signed, own, widest) in
        [(false, set.unsigned_bounds(), full.unsigned_bounds()), (true, signed(set), signed(&full))]
    {
        let Some(((low, high), (least, greatest))) = own.zip(widest) else { continue };
        if low != least {
            let low = terms.bits(width, low);
            facts.push(terms.bits_less_equal(low, n, signed));
        }
        if high != greatest {
            let high = terms.bits(width, high);
            facts.push(terms.bits_less_equal(n, high, signed));
        }
    }
    if let zeros @ 1.. = set.trailing_zeros().min(width - 1) {
        let (mask, zero) = (terms.bits(width, (1 << zeros) - 1), terms.bits(width, 0));
        let low_bits = terms.bit_op(BitOp::And, n, mask);
        facts.push(terms.equal(low_bits, zero));
    }
    terms.and(&facts)
}
