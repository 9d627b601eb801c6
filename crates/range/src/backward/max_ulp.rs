//! Filtering by maximum ULP (Marre and Michel; Bagnara, Carlier, Gori and Gotlieb), with subnormals.
//!
//! A non-zero difference is a multiple of its smaller operand's ulp, so operands whose ulp exceeds
//! the lowest set bit of every wanted result cannot give one. The corresponding rules for products
//! and quotients need no code: the ordinary projection already attains their bounds.

use floatproof_float::BinaryOp;

use crate::float_set::grain;
use crate::kernel::Kernel;
use crate::span::Span;

/// The greatest magnitudes of `x` and `y` for which `x - y` can round into `result`, a span of
/// finite non-zero magnitudes. `None` if the rule gives no finite bound.
pub(super) fn limits(kernel: Kernel, result: Span) -> Option<(u128, u128)> {
    let format = kernel.format;
    let roundest = roundest(result, format.fraction_bits());
    // The subtrahend is the greatest value whose ulp is the lowest set bit of `roundest`.
    let field = (grain::lowest_bit(format, roundest) - format.subnormal_exponent() + 1) as u128;
    if field >= format.infinity_bits() >> format.fraction_bits() {
        return None;
    }
    let subtrahend = ((field + 1) << format.fraction_bits()) - 1;
    let minuend = kernel.with(BinaryOp::Add).eval(subtrahend, roundest);
    (minuend < format.infinity_bits()).then_some((minuend, subtrahend))
}

/// The magnitude in `span` whose lowest set bit weighs most.
fn roundest(span: Span, fraction_bits: u32) -> u128 {
    if span.is_point() {
        return span.lo;
    }
    let differing = (span.lo ^ span.hi).ilog2();
    if differing < fraction_bits && span.lo.trailing_zeros() > differing {
        span.lo
    } else {
        let cleared = differing.min(fraction_bits);
        span.hi >> cleared << cleared
    }
}
