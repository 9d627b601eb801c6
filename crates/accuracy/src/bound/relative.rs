//! A bound on the error in ulps, over one box of inputs.
//!
//! An absolute bound says little of a box that holds results of many magnitudes. So each error is
//! also bounded as a part of the exact value, plus an absolute term for underflow.

use floatproof_float::{Format, MathFunction as F, Rounding};
use floatproof_range::Interval;

use super::enclose::{Encloser, Enclosure};
use super::graph::{Operator, Rounder};
use super::intervals::{add_up, div_up, hull, mul_up, quotient};
use super::tape::{Source, Tape};
use crate::binade::{TINY, all_digits, power_of_two, ulp_exponent};
use crate::calculus::derivatives;

/// The error is at most `part` of the exact magnitude, plus so many `units`.
#[derive(Clone, Copy, Debug, Default)]
struct Relative {
    part: f64,
    units: f64,
}

/// Bounds errors in the ulps of one format.
pub struct UlpBounder {
    format: Format,
    /// The unit is the least positive float that both the format and `f64` have.
    unit_exponent: i32,
    relatives: Vec<Relative>,
}

impl UlpBounder {
    pub fn new(format: Format) -> Self {
        Self {
            format,
            unit_exponent: format.subnormal_exponent().max(-1074),
            relatives: Vec::new(),
        }
    }

    /// Bounds the output's error, after `encloser` has bounded it by `absolute`.
    pub fn bound(&mut self, tape: &Tape, encloser: &Encloser, absolute: f64) -> f64 {
        let enclosures = &encloser.enclosures;
        self.relatives.clear();
        let mut inherited = Relative::default();
        for (entry, it) in tape.entries.iter().zip(enclosures).take(tape.output + 1) {
            let unknown = Relative { part: f64::INFINITY, units: 0.0 };
            inherited = match entry.source {
                _ if it.inherited == 0.0 => Relative::default(),
                Source::Operation(operator, operands) if entry.has == [true; 2] => {
                    let relatives = operands.map(|at| self.relatives[at]);
                    let found =
                        self.inherit(operator, it, operands.map(|at| &enclosures[at]), relatives);
                    found.unwrap_or(unknown)
                }
                _ => unknown,
            };
            inherited = self.best(inherited, it.inherited, it.exact);
            let rounded = self.round(inherited, it, entry.rounder);
            self.relatives.push(self.best(rounded, it.error, it.exact));
        }
        let output = &enclosures[tape.output];
        let whole = self.ulps(self.relatives[tape.output], absolute, output.exact);
        let before = self.ulps(inherited, output.inherited, output.exact);
        if tape.entries[tape.output].rounder != Rounder::Correct(self.format)
            || before >= all_digits(self.format) / 2.0
        {
            return whole;
        }
        // The last rounding costs more only in the next binade, whose first float is then nearer
        // than the exact value is.
        let last = match encloser.mode {
            Rounding::NearestEven | Rounding::NearestAway => before.clamp(0.5, 1.0),
            _ if before == 0.0 => 1.0,
            _ => 2.0,
        };
        whole.min(add_up(before, last))
    }

    fn ulps(&self, relative: Relative, absolute: f64, exact: Interval) -> f64 {
        let least = ulp_exponent(exact.mignitude(), self.format);
        let in_ulps = |size| div_up(size, power_of_two(least));
        let size = in_ulps(exact.magnitude()).min(all_digits(self.format));
        let units = mul_up(relative.units, power_of_two(self.unit_exponent - least).max(TINY));
        add_up(mul_up(relative.part, size), units).min(in_ulps(absolute))
    }

    /// At least so many units over a magnitude.
    fn units_over(&self, units: f64, magnitude: f64) -> f64 {
        mul_up(units, div_up(power_of_two(self.unit_exponent), magnitude))
    }

    /// The best form of what is known of an error.
    fn best(&self, mut known: Relative, absolute: f64, exact: Interval) -> Relative {
        if absolute == 0.0 {
            return Relative::default();
        }
        if known.units > 0.0 {
            let part = self.units_over(known.units, exact.mignitude());
            if part <= known.part / 1024.0 || known.units == f64::INFINITY {
                known = Relative { part: add_up(known.part, part), units: 0.0 };
            }
        }
        match div_up(absolute, exact.mignitude()) {
            part if part < known.part => Relative { part, units: 0.0 },
            _ if known.part == f64::INFINITY => {
                Relative { part: 0.0, units: div_up(absolute, power_of_two(self.unit_exponent)) }
            }
            _ => known,
        }
    }

    fn round(&self, before: Relative, it: &Enclosure, rounder: Rounder) -> Relative {
        let Some(format) = rounder.format() else { return before };
        let subnormal = power_of_two(format.subnormal_exponent() - self.unit_exponent).max(TINY);
        let grown = |size| add_up(size, mul_up(size, it.rounded.relative));
        Relative {
            part: add_up(grown(before.part), it.rounded.relative),
            units: add_up(grown(before.units), mul_up(it.rounded.subnormals, subnormal)),
        }
    }

    /// What the errors of two operands come to.
    fn inherit(
        &self,
        operator: Operator,
        result: &Enclosure,
        [a, b]: [&Enclosure; 2],
        [of_a, of_b]: [Relative; 2],
    ) -> Option<Relative> {
        let one_less = |part: f64| (part < 1.0).then(|| (1.0 - part).next_down());
        Some(match operator {
            Operator::Identity | Operator::Negate | Operator::Function(F::Fabs) => of_a,
            // Both ends of a relative error rise with the value, so they keep any order.
            Operator::Function(F::Fmin | F::Fmax) => {
                let part = of_a.part.max(of_b.part);
                one_less(part).map(|_| Relative { part, units: of_a.units.max(of_b.units) })?
            }
            Operator::Mul => {
                let of_units =
                    mul_up(mul_up(of_b.units, a.exact.magnitude()), add_up(1.0, of_a.part));
                Relative {
                    part: add_up(add_up(of_a.part, of_b.part), mul_up(of_a.part, of_b.part)),
                    units: add_up(mul_up(of_a.units, b.computed.magnitude()), of_units),
                }
            }
            Operator::Div => {
                let of_divisor =
                    add_up(of_b.part, self.units_over(of_b.units, b.exact.mignitude()));
                Relative {
                    part: div_up(add_up(of_a.part, of_divisor), one_less(of_divisor)?),
                    units: div_up(of_a.units, b.computed.mignitude()),
                }
            }
            Operator::Add => {
                // a / (a + b) is 1 / (1 + b / a).
                let weighted = |part, own: Interval, other| {
                    mul_up(part, div_up(1.0, (Interval::ONE + quotient(other, own)).mignitude()))
                };
                let mut part = add_up(
                    weighted(of_a.part, a.exact, b.exact),
                    weighted(of_b.part, b.exact, a.exact),
                );
                let both = hull(a.exact, b.exact);
                if both.low >= 0.0 || both.high <= 0.0 {
                    part = part.min(of_a.part.max(of_b.part));
                }
                Relative { part, units: add_up(of_a.units, of_b.units) }
            }
            // 1 - √(1 - r) is at most r / (2 - r).
            Operator::Function(F::Sqrt) if of_a.units == 0.0 => {
                let sum = (1.0 + one_less(of_a.part)?).next_down();
                Relative { part: div_up(of_a.part, sum), units: 0.0 }
            }
            // It is homogeneous, and rises with the magnitude of each operand.
            Operator::Function(F::Hypot) => {
                Relative { part: of_a.part.max(of_b.part), units: add_up(of_a.units, of_b.units) }
            }
            Operator::Function(function) if !result.is_cut => {
                let [s, t] = result.slopes.map(Interval::magnitude);
                let over_result =
                    |it: &Enclosure| div_up(it.exact.magnitude(), result.exact.mignitude());
                let first = over_result(a).min(over_value(function, a.exact));
                let of_first = mul_up(mul_up(s, first), of_a.part);
                Relative {
                    part: add_up(of_first, mul_up(mul_up(t, over_result(b)), of_b.part)),
                    units: add_up(mul_up(s, of_a.units), mul_up(t, of_b.units)),
                }
            }
            _ => return None,
        })
    }
}

/// At least `|x / f(x)|`. A function through the origin is `x` times one of its slopes from there.
fn over_value(function: F, x: Interval) -> f64 {
    use F::{Asin, Asinh, Atan, Atanh, Erf, Expm1, Log1p, Sin, Sinh, Tanh};
    let from_origin = hull(x, Interval::ZERO);
    let is_through_origin =
        matches!(function, Sin | Asin | Atan | Sinh | Tanh | Asinh | Atanh | Expm1 | Log1p | Erf)
            || function == F::Tan && x.magnitude() < 1.5;
    let slopes =
        is_through_origin.then(|| derivatives(function, from_origin, from_origin)).flatten();
    slopes.map_or(f64::INFINITY, |[slope, _]| div_up(1.0, slope.mignitude()))
}
