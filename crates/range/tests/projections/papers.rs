//! The examples of filtering by maximum ULP, with the exact hulls of their solutions.

use floatproof_float::{BinaryOp, Float, Format, Rounding};
use floatproof_range::FloatSet;
use floatproof_range::backward::{self, Narrowed, Options};

fn between(lo: f64, hi: f64) -> FloatSet {
    FloatSet::from_f64_bounds(Format::BINARY32, lo, hi)
}

fn narrow(op: BinaryOp, result: FloatSet, max_ulp: bool) -> Narrowed {
    let any = FloatSet::full(Format::BINARY32);
    backward::binary(
        op,
        &any,
        &any,
        &result,
        Rounding::NearestEven,
        Options { max_ulp, ..Options::default() },
    )
}

#[test]
fn a_sum_between_one_and_two_bounds_its_terms() {
    let narrowed = narrow(BinaryOp::Add, between(1.0, 2.0), true);
    let expected = between(-33_554_430.0, 33_554_432.0);
    assert_eq!(narrowed, Narrowed { left: expected, right: expected, max_ulp_pruned: true });
    let unfiltered = narrow(BinaryOp::Add, between(1.0, 2.0), false);
    assert!(!unfiltered.max_ulp_pruned && unfiltered.left.contains(Float::from_f32(1e30)));
}

#[test]
fn a_small_product_bounds_its_factors() {
    let narrowed = narrow(BinaryOp::Mul, between(2f64.powi(-50), 2f64.powi(-30)), true);
    assert_eq!(narrowed.left.f64_bounds(), Some((-2f64.powi(119), 2f64.powi(119))));
}

#[test]
fn an_absorbed_addend_is_bounded_by_half_an_ulp() {
    let (any, one) = (FloatSet::full(Format::BINARY32), between(1.0, 1.0));
    let narrowed = backward::binary(
        BinaryOp::Add,
        &any,
        &one,
        &one,
        Rounding::NearestEven,
        Options::default(),
    );
    assert_eq!(narrowed.left, between(-2f64.powi(-25), 2f64.powi(-24)));
}

#[test]
fn no_ulp_of_a_format_with_few_exponents_is_too_large() {
    let format = Format::new(5, 123).unwrap();
    let (any, one) = (FloatSet::finite(format), FloatSet::singleton(Float::one(format)));
    let narrowed = backward::binary(
        BinaryOp::Sub,
        &any,
        &any,
        &one,
        Rounding::NearestEven,
        Options::default(),
    );
    assert_eq!(narrowed.left.max(), Some(Float::max_finite(format)));
}
