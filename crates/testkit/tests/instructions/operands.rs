//! Operands for a row: values at the edges of their types, and random ones.

use std::collections::HashSet;

use floatproof_float::{Float, Format, Rounding};
use floatproof_program::Type;
use floatproof_program::interpreter::Scalar;
use rand::Rng;
use rand::seq::IndexedRandom;

/// Up to `count` different lists of operands.
pub fn sample(types: &[Type], count: usize, random: &mut impl Rng) -> Vec<Vec<Scalar>> {
    let edges: Vec<_> = types.iter().map(|&ty| edges(ty)).collect();
    let mut seen = HashSet::new();
    let lists = (0..count).map(|_| {
        let mut list: Vec<Scalar> = Vec::new();
        for (&ty, edges) in types.iter().zip(&edges) {
            // Equal and adjacent operands make comparisons flip and differences cancel.
            let earlier = list.last().filter(|it| it.ty() == ty);
            list.push(match (random.random_range(0..8), earlier) {
                (0, Some(&earlier)) => earlier,
                (1, Some(&earlier)) => Scalar::from_bits(ty, earlier.bits() ^ 1),
                (2..=3, _) => any(ty, random),
                _ => *edges.choose(random).expect("each type has edges"),
            });
        }
        list
    });
    lists.filter(|list| seen.insert(list.clone())).collect()
}

fn edges(ty: Type) -> Vec<Scalar> {
    match ty {
        Type::Int(width) => {
            let (top, size) = (1 << (width - 1), u128::from(width));
            // 2^p + 1 is a tie in a format of precision p, and 65520 the least to overflow binary16.
            let ties = [11, 24, 53, 64, 113].map(|precision| (1 << precision) + 1);
            let values = [0, 0, 1, 1, 2, 3, size - 1, size, top, top, top - 1, 65520];
            let values = values.into_iter().chain(ties).flat_map(|it| [it, it.wrapping_neg()]);
            values.map(|bits| Scalar::int(width, bits)).collect()
        }
        Type::Float(format) => {
            float_edges(format).into_iter().flat_map(|it| [it, -it]).map(Scalar::Float).collect()
        }
        Type::Pointer => unreachable!("a row takes numbers"),
    }
}

fn float_edges(format: Format) -> Vec<Float> {
    let fitted = |value: Float| value.convert(format, Rounding::NearestEven).0;
    let (one, least_normal) = (Float::one(format), Float::min_normal(format));
    let (zero, infinity) = (Float::zero(format, false), Float::infinity(format, false));
    let signalling = Float::from_bits(format, format.infinity_bits() | 1);
    let mut edges = vec![zero, zero, zero, infinity, infinity, Float::nan(format), signalling];
    edges.extend([Float::min_subnormal(format), least_normal.pred(), least_normal]);
    edges.extend([least_normal.succ(), one.pred(), one, one, one.succ()]);
    edges.push(Float::max_finite(format));
    edges.extend([0.5, 1.5, 2.0, 2.5].map(|value| fitted(Float::from_f64(value))));
    edges
}

fn any(ty: Type, random: &mut impl Rng) -> Scalar {
    let bits: u128 = random.random();
    let format = match ty {
        Type::Float(format) => format,
        _ if random.random() => return Scalar::from_bits(ty, bits),
        _ => {
            let small = bits as i128 >> random.random_range(112..128);
            return Scalar::from_bits(ty, small as u128);
        }
    };
    let power = |exponent| Float::one(format).scale(exponent, Rounding::NearestEven).0;
    let near = |value: Float, steps: i128| {
        let greatest = Float::max_finite(format).ordinal();
        Float::from_ordinal(format, (value.ordinal() + steps).clamp(0, greatest))
    };
    let magnitude = match random.random_range(0..4) {
        0 => Float::from_bits(format, bits % format.infinity_bits()),
        // The limits of the integer types, and of the narrower formats.
        1 => {
            let limits = [0, 1, 7, 8, 12, 13, 31, 32, 39, 40, 63, 64, 65, 127, 128];
            let formats = [16, -14, -24, -126, -149, 1024, -1022, -1074];
            let exponents = [&limits[..], &formats].concat();
            near(power(exponents[bits as usize % exponents.len()]), random.random_range(-1..=1))
        }
        _ => {
            let fraction = (bits >> (128 - format.fraction_bits())) as i128;
            near(power(random.random_range(-4..12)), fraction)
        }
    };
    Scalar::Float(magnitude.with_sign(random.random()))
}
