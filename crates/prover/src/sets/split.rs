//! Where to cut a set of numbers in two for a case split.
//!
//! Any cut is sound. These fall on the round numbers at which code tends to change its
//! behaviour, and are densest near 1.

use floatproof_float::Float;
use floatproof_range::{FloatSet, IntSet, Piece};

use crate::sets::set::Set;

impl Set {
    /// Two non-empty sets that together hold every member.
    pub(crate) fn halves(&self) -> Option<[Set; 2]> {
        let halves: [Set; 2] = match self {
            Set::Float(set) => float_halves(set)?.map(Set::Float),
            Set::Int(set) => int_halves(set)?.map(Set::Int),
            Set::Pointer(_) => return None,
        };
        halves.iter().all(|half| !half.is_empty() && half != self).then_some(halves)
    }

    /// How much there is to gain from splitting: roughly the logarithm of the relative width.
    pub(crate) fn breadth(&self) -> f64 {
        match self {
            Set::Float(set) => {
                (set.count() as f64).log2() + 53.0 - f64::from(set.format().precision())
            }
            Set::Int(set) => set.signed_bounds().map_or(0.0, |(low, high)| {
                let (low, high) = (low as f64, high as f64);
                let relative = (high - low) / low.abs().min(high.abs()).max(1.0);
                if low == high { 0.0 } else { 53.0 + (1.0 + relative).log2().log2() }
            }),
            Set::Pointer(_) => 0.0,
        }
    }

    /// One member, from the middle.
    pub(crate) fn sample(&self) -> Set {
        let mut set = self.clone();
        for side in [1, 0, 1].into_iter().cycle() {
            let Some(halves) = set.halves() else { break };
            set = halves[side].clone();
        }
        set
    }
}

/// A box, cut in two along its broadest side.
pub(crate) fn halves_of_box(sides: &[Set]) -> Option<[Vec<Set>; 2]> {
    let candidates = sides
        .iter()
        .enumerate()
        .filter_map(|(index, set)| Some((set.breadth(), index, set.halves()?)));
    let (_, index, halves) = candidates.max_by(|a, b| a.0.total_cmp(&b.0))?;
    Some(halves.map(|half| {
        let mut sides = sides.to_vec();
        sides[index] = half;
        sides
    }))
}

fn float_halves(set: &FloatSet) -> Option<[FloatSet; 2]> {
    let groups: [&[Piece]; 3] = [
        &[Piece::Nan, Piece::NegativeInfinity, Piece::PositiveInfinity],
        &[Piece::NegativeZero, Piece::PositiveZero],
        &[Piece::Negative],
    ];
    for group in groups {
        let halves = [set.only(group), set.without(group)];
        if halves.iter().all(|half| !half.is_empty()) {
            return Some(halves);
        }
    }
    let Some((low, high)) = set.nonzero_magnitudes().filter(|(low, high)| low != high) else {
        return set.bisect().map(<[FloatSet; 2]>::from);
    };
    let format = set.format();
    let one = Float::one(format).bits() as i128;
    let cut = one
        + round_cut(
            low.bits() as i128 - one,
            high.bits() as i128 - one,
            1 << format.fraction_bits(),
        );
    let cut = Float::from_bits(format, cut as u128);
    Some(
        [FloatSet::between(low, cut.pred()), FloatSet::between(cut, high)]
            .map(|part| set.meet(&part.symmetric())),
    )
}

fn int_halves(set: &IntSet) -> Option<[IntSet; 2]> {
    let (low, high) = set.signed_bounds().filter(|(low, high)| low < high && set.width() <= 64)?;
    let cut = round_cut(low, high, 1);
    Some(
        [(low, cut - 1), (cut, high)]
            .map(|(low, high)| set.meet(&IntSet::signed(set.width(), low, high))),
    )
}

/// A number above `low` and at most `high`: zero, else a power of two times `unit` near their
/// geometric mean, else the roundest one in the middle half.
fn round_cut(low: i128, high: i128, unit: i128) -> i128 {
    if low < 0 && high >= 0 {
        return 0;
    }
    if low < 0 {
        return (-round_cut(-high, -low, unit)).max(low + 1);
    }
    let (least, greatest) = (low.max(unit).ilog2(), high.ilog2());
    if greatest > least + 1 {
        return 1 << least.midpoint(greatest);
    }
    let margin = (high - low) / 4;
    let (low, high) = (low + margin, high - margin);
    let differing = (low ^ high).ilog2();
    high >> differing << differing
}

#[cfg(test)]
mod tests {
    use floatproof_float::Format;

    use super::*;

    fn leaves(set: &Set) -> usize {
        set.halves().map_or(1, |halves| halves.iter().map(leaves).sum())
    }

    #[test]
    fn splitting_to_the_end_gives_each_member_once() {
        let floats = FloatSet::full(Format::new(4, 4).unwrap());
        assert_eq!(leaves(&floats.into()), floats.members().count());
        assert_eq!(leaves(&IntSet::full(8).into()), 256);
    }
}
