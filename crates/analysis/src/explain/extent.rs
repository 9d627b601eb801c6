//! Ranges of one parameter whose ends read well, as sets and as C.

use floatproof_float::{Float, Format, Rounding};
use floatproof_program::Signedness;
use floatproof_prover::Set;
use floatproof_range::{FloatSet, IntSet};

/// An index into a [`Ladder`]. Rung 0 is zero, and rung 1 the least magnitude above it.
pub(super) type Rung = u128;

/// The magnitudes at which a range may end.
#[derive(Clone, Debug)]
pub(super) enum Ladder {
    /// Each rung is its own number.
    Integers { width: u32, signedness: Signedness },
    /// Between the least and the greatest magnitude, the decimals of one digit.
    Floats { format: Format, decimals: Vec<f64> },
}

/// The values whose magnitude is at least `least`, and at most the bound for their sign.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Extent {
    pub least: Rung,
    /// For the positive values, then the negative; `None` if there is none of that sign.
    pub greatest: [Option<Rung>; 2],
}

impl Ladder {
    pub fn of_floats(format: Format) -> Self {
        let (least, greatest) =
            (Float::min_normal(format).to_f64(), Float::max_finite(format).to_f64());
        let all = (-308..=308).flat_map(|exponent| {
            (1..=9).filter_map(move |digit| format!("{digit}e{exponent}").parse().ok())
        });
        Self::Floats {
            format,
            decimals: all.filter(|&value: &f64| least < value && value < greatest).collect(),
        }
    }

    /// The highest rung for a sign; `None` if no value has that sign.
    pub fn top(&self, negative: bool) -> Option<Rung> {
        match *self {
            Self::Floats { ref decimals, .. } => Some(decimals.len() as Rung + 2),
            Self::Integers { width, signedness: Signedness::Signed } => {
                Some((1 << (width - 1)) - Rung::from(!negative))
            }
            Self::Integers { width, .. } => (!negative).then(|| (1 << width) - 1),
        }
    }

    /// The extent of one value near `value`.
    pub fn point(&self, value: f64) -> Extent {
        let negative = value < 0.0 && self.top(true).is_some();
        let rung = match self {
            _ if value == 0.0 => 0,
            Self::Integers { .. } => value.abs().ceil() as Rung,
            Self::Floats { decimals, .. } => {
                decimals.partition_point(|&own| own < value.abs()) as Rung + 2
            }
        };
        let rung = rung.min(self.top(negative).unwrap_or(0));
        Extent { least: rung, greatest: [(!negative).then_some(rung), negative.then_some(rung)] }
    }

    /// A set that holds every value for which [`Ladder::conditions`] are true.
    pub fn set(&self, extent: Extent) -> Set {
        let sides = [false, true]
            .into_iter()
            .zip(extent.greatest)
            .filter_map(|(negative, greatest)| Some((negative, greatest?)));
        match *self {
            Self::Integers { width, .. } => {
                let side = |(negative, greatest): (bool, Rung)| match negative {
                    true => IntSet::signed(width, -(greatest as i128), -(extent.least as i128)),
                    false => IntSet::unsigned(width, extent.least, greatest),
                };
                sides.map(side).fold(IntSet::empty(width), |all, side| all.join(&side)).into()
            }
            Self::Floats { format, ref decimals } => {
                let magnitude = |rung: Rung, rounding| match rung {
                    0 => Float::zero(format, false),
                    1 => Float::min_subnormal(format),
                    _ => decimals
                        .get(rung as usize - 2)
                        .map_or(Float::max_finite(format), |&value| {
                            Float::from_f64(value).convert(format, rounding).0
                        }),
                };
                let side = |(negative, greatest)| {
                    let set = FloatSet::between(
                        magnitude(extent.least, Rounding::TowardZero),
                        magnitude(greatest, Rounding::TowardPositive),
                    );
                    // A comparison does not tell the zeros apart.
                    let zeros =
                        set.meet(&FloatSet::singleton(Float::zero(format, false))).symmetric();
                    zeros.join(&if negative { set.negated() } else { set })
                };
                sides.map(side).fold(FloatSet::empty(format), |all, side| all.join(&side)).into()
            }
        }
    }

    /// C expressions that all hold just where the finite value of `name` lies in `extent`.
    pub fn conditions(&self, extent: Extent, name: &str) -> Vec<String> {
        let is_float = matches!(self, Self::Floats { .. });
        let magnitude = if is_float { format!("fabs({name})") } else { String::new() };
        let bound = |negative: bool| {
            extent.greatest[usize::from(negative)].filter(|&rung| Some(rung) != self.top(negative))
        };
        let literal = |rung, negative| self.literal(rung, negative);
        let mut conditions = Vec::new();
        conditions.extend(match (extent.greatest, extent.least) {
            ([Some(_), Some(_)], 0) => None,
            ([Some(_), Some(_)], 1) => Some(format!("{name} != 0")),
            ([Some(_), Some(_)], least) if self.fits_fabs() => {
                Some(format!("{magnitude} >= {}", literal(least, false)))
            }
            ([Some(_), Some(_)], least) => Some(format!(
                "({name} <= {} || {name} >= {})",
                literal(least, true),
                literal(least, false)
            )),
            ([_, None], 0) if self.top(true).is_none() => None,
            ([_, None], 1) => Some(format!("{name} > 0")),
            ([_, None], least) => Some(format!("{name} >= {}", literal(least, false))),
            (_, 1) => Some(format!("{name} < 0")),
            (_, least) => Some(format!("{name} <= {}", literal(least, true))),
        });
        match (bound(false), bound(true)) {
            (Some(above), Some(below)) if above == below && self.fits_fabs() => {
                conditions.push(format!("{magnitude} <= {}", literal(above, false)));
            }
            (above, below) => {
                conditions.extend(below.map(|rung| format!("{name} >= {}", literal(rung, true))));
                conditions.extend(above.map(|rung| format!("{name} <= {}", literal(rung, false))));
            }
        }
        conditions
    }

    /// Whether `fabs` takes the values without rounding them.
    fn fits_fabs(&self) -> bool {
        matches!(self, Self::Floats { format, .. } if Format::BINARY64.includes(*format))
    }

    fn literal(&self, rung: Rung, negative: bool) -> String {
        let sign = if negative && rung > 0 { "-" } else { "" };
        match self {
            Self::Floats { decimals, .. } if rung > 0 => {
                match decimals.get((rung as usize).wrapping_sub(2)) {
                    Some(value) if (1e-3..1e6).contains(value) => format!("{sign}{value}"),
                    Some(value) => format!("{sign}{value:e}"),
                    // As an upper bound, the least magnitude above zero is as good as zero.
                    None => "0".to_owned(),
                }
            }
            _ => format!("{sign}{rung}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn extents_read_as_c() {
        let ladder = Ladder::of_floats(Format::BINARY64);
        let (rung, top) = (|value| ladder.point(value).least, ladder.top(false));
        let text =
            |least, greatest| ladder.conditions(Extent { least, greatest }, "x").join(" && ");
        assert_eq!(
            text(rung(1e-154), [Some(rung(1e154)); 2]),
            "fabs(x) >= 1e-154 && fabs(x) <= 1e154"
        );
        assert_eq!(text(1, [top, top]), "x != 0");
        assert_eq!(text(0, [top, None]), "x >= 0");
        assert_eq!(text(0, [Some(rung(700.0)), top]), "x <= 700");
        assert_eq!(text(rung(0.5), [None, Some(rung(2.0))]), "x <= -0.5 && x >= -2");
    }

    #[test]
    fn a_range_from_zero_holds_both_zeros() {
        let ladder = Ladder::of_floats(Format::BINARY64);
        let Set::Float(set) = ladder.set(Extent { least: 0, greatest: [ladder.top(false), None] })
        else {
            panic!()
        };
        assert!(set.contains(Float::from_f64(-0.0)) && !set.contains(Float::from_f64(-5e-324)));
    }
}
