//! The operations against their definition on small formats, and against the host's hardware.

mod definition;
mod host;
mod text;

use floatproof_float::{Float, Format};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Seeded values of every class, many with an extreme exponent or a sparse or dense fraction.
fn samples(format: Format, seed: u64) -> impl FnMut() -> Float {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(seed);
    move || {
        let (bias, precision) = (format.max_exponent() as u128, u128::from(format.precision()));
        let field = match rng.random_range(0..5) {
            0 => rng.random_range(0..3),
            1 => 2 * bias + 1 - rng.random_range(0..3),
            2 => rng.random_range(0..=2 * bias),
            3 => bias - rng.random_range(0..2),
            _ => bias + rng.random_range(0..precision + 8) - 4,
        };
        let sparse = rng.random::<u128>().unbounded_shl(rng.random_range(0..=128));
        let fraction = [rng.random(), sparse, !sparse, 0][rng.random_range(0..4)];
        let bits = field << format.fraction_bits() | fraction & ((1 << format.fraction_bits()) - 1);
        Float::from_bits(format, bits).with_sign(rng.random()).canonical()
    }
}
