//! The operands of a fused multiply-add.

use floatproof_float::{Flags, Rounding};

use super::Kept;
use crate::FloatSet;
use crate::forward::FmaBox;

/// Narrows the operands of `result = x * y + z`.
pub fn fma(
    x: &FloatSet,
    y: &FloatSet,
    z: &FloatSet,
    result: &FloatSet,
    rounding: Rounding,
    forbidden: Flags,
) -> [FloatSet; 3] {
    let mut kept = [Kept::NOTHING; 3];
    let mut keep = |part: FmaBox| {
        (0..3).for_each(|index| kept[index].add(part.pieces[index], part.magnitudes[index]))
    };
    let of_finite_operands =
        if forbidden.contains(Flags::OVERFLOW) { result.finite_part() } else { *result };
    for part in FmaBox::all([x, y, z], rounding) {
        if part.is_finite() {
            of_finite_operands
                .runs()
                .filter_map(|(lo, hi)| contract(part, lo.ordinal(), hi.ordinal()))
                .for_each(&mut keep);
        } else {
            let (value, flags) = part.apply(part.corner(true));
            if result.contains(value) && !flags.intersects(forbidden) {
                keep(part);
            }
        }
    }
    [kept[0].of(x), kept[1].of(y), kept[2].of(z)]
}

/// One round on each operand, toward results whose ordinals run from `lo` to `hi`.
fn contract(mut part: FmaBox, lo: i128, hi: i128) -> Option<FmaBox> {
    for index in 0..3 {
        let at = |greatest, magnitude| {
            let mut corner = part.corner(greatest);
            corner[index] = magnitude;
            part.value(corner).ordinal()
        };
        let (reaches, fits) =
            (|magnitude| at(true, magnitude) >= lo, |magnitude| at(false, magnitude) <= hi);
        let span = part.magnitudes[index];
        let span = if part.rises(index) {
            span.suffix(|| span.lo, reaches).prefix(|| span.hi, fits)
        } else {
            span.prefix(|| span.hi, reaches).suffix(|| span.lo, fits)
        };
        if span.is_empty() {
            return None;
        }
        part.magnitudes[index] = span;
    }
    Some(part)
}
