//! Random values that are likely to matter.

use floatproof_float::{Float, Format, Rounding};
use floatproof_range::FloatSet;
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::propagate::Domain;
use crate::value::mask;
use crate::worker::Random;

/// A way of drawing floats.
#[derive(Clone, Copy)]
pub(super) enum Style {
    /// Uniform over the range as real numbers, or over a modest part of an unbounded one.
    Uniform,
    /// Within a few binades of one.
    Moderate,
    /// Uniform over the floats, so over the exponents.
    Anywhere,
    /// An end of a piece of the range: zeros, infinities and NaN too.
    Edge,
}

impl Style {
    pub fn random(random: &mut Random) -> Style {
        [Style::Uniform, Style::Uniform, Style::Moderate, Style::Anywhere, Style::Edge]
            [random.random_range(0..5)]
    }
}

pub(crate) fn from_f64(format: Format, value: f64) -> Float {
    Float::from_f64(value).convert(format, Rounding::NearestEven).0
}

/// A number of at most `width` bits, whose length is uniform.
pub(super) fn any_length(random: &mut Random, width: u32) -> u128 {
    random.random::<u128>() & mask(random.random_range(0..=width))
}

/// The float `steps` places after `value`, stopping at the infinities.
pub(super) fn stepped(value: Float, steps: i128) -> Float {
    let last = value.format().infinity_bits() as i128;
    Float::from_ordinal(value.format(), value.ordinal().saturating_add(steps).clamp(!last, last))
}

/// A member of a domain that is not empty.
pub(super) fn sample(domain: &Domain, style: Style, random: &mut Random) -> u128 {
    domain.nearest(match domain {
        Domain::Few(few) => *few.members().collect::<Vec<_>>().choose(random).unwrap_or(&0),
        Domain::Float(set) => sample_float(set, style, random).bits(),
        Domain::Bits(set) => {
            let (low, high) =
                set.ranges().take(random.random_range(1..=2)).last().unwrap_or_default();
            let bits = match style {
                Style::Uniform => any_length(random, set.width()),
                Style::Moderate => random.random_range(-4..=16i128) as u128 & mask(set.width()),
                Style::Anywhere => random.random_range(low..=high),
                Style::Edge => {
                    if random.random() {
                        low
                    } else {
                        high
                    }
                }
            };
            bits & !set.known_zeros() | set.known_ones()
        }
    })
}

fn sample_float(set: &FloatSet, style: Style, random: &mut Random) -> Float {
    let format = set.format();
    let candidate = match (style, set.f64_bounds()) {
        (Style::Uniform, Some((low, high))) => {
            let reach = 2f64.powi(random.random_range(0..8));
            let (low, high) = if high - low < 1e30 {
                (low, high)
            } else {
                (low.max(high.min(0.0) - reach), high.min(low.max(0.0) + reach))
            };
            Some(from_f64(format, low + (high - low) * random.random::<f64>()))
        }
        (Style::Moderate, _) => Some(
            from_f64(format, random.random_range(-8.0..8.0f64).exp2()).with_sign(random.random()),
        ),
        (Style::Edge, _) => {
            let piece = set.pieces().nth(random.random_range(0..set.pieces().count()));
            piece
                .and_then(|piece| set.piece(piece))
                .map(|(low, high)| if random.random() { low } else { high })
        }
        _ => None,
    };
    let member =
        candidate.into_iter().flat_map(|value| [value, -value]).find(|&value| set.contains(value));
    member.or_else(|| set.nth(random.random_range(0..set.count()))).unwrap_or(Float::nan(format))
}
