//! Sums, differences, products and quotients of sets.
//!
//! Rounding is monotone, so on two finite pieces the extreme results lie at corners.

use floatproof_float::{BinaryOp, Flags, Float, Rounding};

use crate::float_set::grain;
use crate::kernel::Kernel;
use crate::outcome::Gatherer;
use crate::span::Span;
use crate::{FloatSet, Outcome, Piece, special};

/// `x op y` for independent operands.
pub fn binary(op: BinaryOp, x: &FloatSet, y: &FloatSet, rounding: Rounding) -> Outcome {
    if op == BinaryOp::Sub {
        return binary(BinaryOp::Add, x, &y.negated(), rounding);
    }
    let mut results = Gatherer::new(x.format(), rounding);
    let table = special::table(op, rounding);
    for a in x.pieces() {
        for b in y.pieces() {
            let (result, flags) = table[a as usize][b as usize];
            if a.is_span() && b.is_span() {
                finite_pair(op, Operand::new(x, a), Operand::new(y, b), rounding, &mut results);
            } else if result.is_span() {
                let kept = if a.is_span() { x } else { y };
                results.exact(result.is_negative(), kept.span(result.is_negative()), kept.grain());
            } else {
                results.special(result, flags);
            }
        }
    }
    if !x.is_empty() && !y.is_empty() {
        results.signalling(x);
        results.signalling(y);
    }
    results.finish()
}

/// `x op x`, where both operands are the same value.
pub fn diagonal(op: BinaryOp, x: &FloatSet, rounding: Rounding) -> Outcome {
    let format = x.format();
    if op == BinaryOp::Mul {
        // Both extreme corners of a piece times itself lie on the diagonal.
        let magnitudes = x.abs();
        let numbers = magnitudes.without(&[Piece::PositiveInfinity]);
        let infinity = Outcome::quiet(magnitudes.only(&[Piece::PositiveInfinity]));
        return binary(op, &numbers, &numbers, rounding).join(&infinity);
    }
    let two = Float::from_i128(format, 2, rounding).0;
    if op == BinaryOp::Add {
        return binary(BinaryOp::Mul, x, &FloatSet::singleton(two), rounding);
    }
    // On each piece, `x - x` and `x / x` are constant.
    let signalling = Outcome {
        flags: Flags::INVALID.when(x.has_signalling_nan()),
        ..Outcome::quiet(FloatSet::empty(format))
    };
    x.pieces().filter_map(|piece| x.piece(piece)).fold(signalling, |outcome, (end, _)| {
        outcome.join(&Outcome::of(op.apply(end, end, rounding)))
    })
}

/// One finite non-zero piece of an operand.
#[derive(Clone, Copy)]
struct Operand<'a> {
    set: &'a FloatSet,
    negative: bool,
}

impl<'a> Operand<'a> {
    fn new(set: &'a FloatSet, piece: Piece) -> Self {
        Self { set, negative: piece.is_negative() }
    }

    fn span(self) -> Span {
        self.set.span(self.negative)
    }

    fn grain(self) -> i32 {
        self.set.span_grain(self.negative)
    }
}

#[inline]
fn finite_pair(op: BinaryOp, x: Operand, y: Operand, rounding: Rounding, results: &mut Gatherer) {
    let format = x.set.format();
    if op != BinaryOp::Add {
        scale(Kernel::new(op, format, rounding, x.negative != y.negative), x, y, results);
    } else if x.negative == y.negative {
        let sum = Kernel::new(op, format, rounding, x.negative).image(x.span(), y.span());
        results.rounded(x.negative, sum, x.set.grain().min(y.set.grain()));
    } else {
        cancel(x, y, rounding, results);
        cancel(y, x, rounding, results);
        let common = x.span().meet(y.span());
        if !grain::trim(format, common, x.set.grain().max(y.set.grain())).is_empty() {
            results.special(Piece::zero(rounding == Rounding::TowardNegative), Flags::NONE);
        }
    }
}

/// The sums of opposite signs in which `larger` has the greater magnitude. A tiny sum is exact.
#[inline]
fn cancel(larger: Operand, smaller: Operand, rounding: Rounding, results: &mut Gatherer) {
    let (x, y) = (larger.span(), smaller.span());
    if x.hi <= y.lo {
        return;
    }
    let kernel = Kernel::new(BinaryOp::Sub, larger.set.format(), rounding, larger.negative);
    // Where the spans overlap, the closest pair is no closer than the lowest two neighbours there.
    let lowest = x.lo.max(y.lo + 1);
    let span = Span { lo: kernel.eval(lowest, y.hi.min(lowest - 1)), hi: kernel.eval(x.hi, y.lo) };
    results.exact(larger.negative, span, larger.set.grain().min(smaller.set.grain()));
}

/// A product or a quotient.
#[inline]
fn scale(kernel: Kernel, x: Operand, y: Operand, results: &mut Gatherer) {
    let format = kernel.format;
    let span = kernel.image(x.span(), y.span());
    let divisor = y.span().lo;
    let grain = match kernel.op {
        BinaryOp::Mul => x.grain() + y.grain(),
        _ if y.span().is_point()
            && Float::from_bits(format, divisor).highest_bit() == y.grain() =>
        {
            x.grain() - y.grain()
        }
        _ => grain::FINEST,
    };
    // A tiny multiple of the least subnormal is exact, so it does not underflow.
    let min_normal = Float::min_normal(format).bits();
    if span.lo <= min_normal && grain < format.subnormal_exponent() {
        let corner_decides = span.lo == min_normal || x.span().is_point() && y.span().is_point();
        let underflows = !corner_decides
            || kernel.apply(x.span().lo, kernel.extremes(y.span()).0).1.contains(Flags::UNDERFLOW);
        results.flags |= Flags::UNDERFLOW.when(underflows);
    }
    results.rounded(x.negative != y.negative, span, grain);
}
