//! Where a library leaves its error bound or C's Annex F. `tests/libraries` finds such places.
//!
//! A defect only adds to what a call may do, and applies to every set that touches its operands.
//! So the outcome of a set still holds that of each member.

use floatproof_float::MathLibrary::{Glibc, Musl, Newlib};
use floatproof_float::{Flags, Float, Format, MathFunction as F, MathMode, Rounding};

use super::{MathOutcome, Value};
use crate::{FloatSet, IntSet, Piece};

const NEAREST: Rounding = Rounding::NearestEven;

/// A call, and what it may do so far.
struct Call<'a> {
    function: F,
    format: Format,
    is_directed: bool,
    /// Its first and last floating-point operands.
    x: &'a FloatSet,
    y: &'a FloatSet,
    outcome: &'a mut MathOutcome,
}

/// Adds the defects of the mode's library to the outcome that the standard and its bounds give.
pub(super) fn add(
    function: F,
    format: Format,
    mode: MathMode,
    operands: &[Value],
    outcome: &mut MathOutcome,
) {
    let mut floats = operands.iter().filter_map(|operand| match operand {
        Value::Float(set) => Some(set),
        Value::Int(_) => None,
    });
    let Some(x) = floats.next().filter(|_| !operands.iter().any(Value::is_empty)) else { return };
    let (y, is_directed) = (floats.next().unwrap_or(x), mode.rounding != NEAREST);
    let mut call = Call { function, format, is_directed, x, y, outcome };
    // The x87 does not flush.
    let flushes = mode.flush_to_zero && format != Format::X87;
    if flushes {
        call.any_library_flushing();
    }
    if mode.library.may_be(Glibc) {
        call.glibc();
    }
    if mode.library.may_be(Musl) {
        call.musl(flushes);
    }
    if mode.library.may_be(Newlib) && format != Format::X87 {
        call.newlib(flushes);
    }
    // C lets a library raise an underflow that is not deserved. Only glibc takes care not to.
    call.raises(mode.library != Glibc && !function.is_exact(), Flags::UNDERFLOW);
}

impl Call<'_> {
    fn glibc(&mut self) {
        let Self { x, y, format, .. } = *self;
        match (self.function, format) {
            (F::Pow, Format::X87) => {
                // It squares the base for small integer exponents, once more than the result needs.
                let limit = format.max_exponent() / 8;
                let is_extreme = x.nonzero_magnitudes().is_some_and(|(least, greatest)| {
                    least.highest_bit() < -limit || greatest.highest_bit() > limit
                });
                let squares = is_extreme && y.nonzero_magnitudes().is_some();
                self.raises(squares, Flags::OVERFLOW | Flags::UNDERFLOW);
                // It rounds the exponent to a 64-bit integer, which 2^63 - 1/2 is just beyond.
                self.raises(y.abs().contains(self.power_of_two(63).pred()), Flags::INVALID);
            }
            // A NaN whose payload is all in the low 32 bits is taken for an infinity.
            (F::Jn | F::Yn, Format::X87) => self.returns(x.has_signalling_nan(), self.zeros()),
            _ => {}
        }
    }

    fn musl(&mut self, flushes: bool) {
        let Self { x, format, is_directed, .. } = *self;
        let (is_x87, top) = (format == Format::X87, format.max_exponent());
        let is_huge = self.reaches(x, top - 16);
        match self.function {
            // It tests the exponent and not the sign.
            F::Acosh => self.does_anything(self.reaches(&x.with_sign(true), 0)),
            F::Acos | F::Asin if is_x87 => self.raises(self.reaches(x, 1), Flags::OVERFLOW),
            F::Atanh if is_directed => self.does_anything(touches(&x.abs(), 1.0, 1.0)),
            F::Ceil | F::Floor if flushes => self.returns(x.has_subnormal(), self.subnormals()),
            F::Exp if is_x87 => {
                self.returns(touches(x, -16500.0, -11350.0), self.tiny().symmetric())
            }
            F::Exp10 | F::Expm1 | F::Log1p | F::Tanh if is_x87 => self.does_anything(is_huge),
            F::Log1p if is_directed => self.raises(is_huge, Flags::OVERFLOW),
            // C leaves the exponent of these open, and it stores none.
            F::FrexpExponent => self.does_anything(!x.is_finite()),
            F::Hypot if is_directed => self.returns(self.are_both_tiny(), self.tiny()),
            F::J1 => self.returns(x.has_infinity(), self.zeros()),
            F::Lgamma if is_directed => self.does_anything(has_pole(x)),
            F::Nextafter | F::Nexttoward if is_x87 => {
                self.returns(self.is_tiny(x), self.tiny().symmetric());
                self.stays_finite();
            }
            // It takes the greatest float for infinity, and drops the sign of a result out of range.
            F::Pow if is_x87 => {
                let is_out = self.outcome.flags.intersects(Flags::OVERFLOW | Flags::UNDERFLOW);
                self.does_anything(
                    is_huge || self.reaches(self.y, top - 16) || is_negative(x) && is_out,
                );
            }
            F::Remainder => self.raises(self.reaches(x, top - 1), Flags::OVERFLOW),
            F::Tan if is_x87 && is_directed => {
                self.returns(self.reaches(x, 0), FloatSet::finite(format))
            }
            F::Yn if is_directed => self.does_anything(true),
            _ => {}
        }
    }

    fn newlib(&mut self, flushes: bool) {
        let Self { x, y, format, is_directed, .. } = *self;
        let is_single = format == Format::BINARY32;
        match self.function {
            // Beyond 2^7 · π/2 the reduced operand has an absolute error.
            F::Sin | F::Cos if is_single => {
                self.returns(touches(&x.abs(), 200.0, f64::MAX), self.within(-1.0, 1.0))
            }
            F::Tan if is_single => {
                self.returns(touches(&x.abs(), 200.0, f64::MAX), FloatSet::finite(format))
            }
            F::Pow => {
                // A huge exponent takes a short cut, which misjudges a base near 1 and drops the sign.
                let is_huge = self.reaches(y, if is_single { 27 } else { 31 });
                let is_near_one = touches(&x.abs(), 0.999_998, 1.000_002);
                self.does_anything(is_huge && (is_near_one || !is_single && is_negative(x)));
                self.returns(y.has_nan() && touches(x, -1.0, -1.0), self.within(1.0, 1.0));
            }
            F::Lgamma | F::Tgamma => {
                // The reflection formula squares the operand.
                self.does_anything(is_single && touches(x, -1e-18, -1e-46));
                // tgamma is exp(lgamma), so it is infinite where the standard has NaN or -∞.
                let is_pole = has_pole(x) || x.has(Piece::NegativeInfinity);
                self.does_anything(self.function == F::Tgamma && is_pole);
            }
            F::J0 | F::J1 | F::Jn | F::Y0 | F::Y1 if is_single => {
                self.raises(self.reaches(x, 60), Flags::OVERFLOW)
            }
            F::Fdim => self.returns(x.has_infinity(), self.only(Piece::PositiveInfinity)),
            F::Fmax | F::Fmin if flushes => {
                let any = x.has_subnormal() || y.has_subnormal();
                self.returns(any && self.are_both_tiny(), x.join(y).meet(&self.tiny().symmetric()))
            }
            // The low parts of the squares are flushed.
            F::Hypot if flushes => {
                let exponent = format.min_exponent() / 2 + format.precision() as i32;
                let small = FloatSet::at_most(self.power_of_two(exponent));
                let are_small = [x, y].iter().all(|it| !it.abs().meet(&small).is_empty());
                let zero = Float::zero(format, true);
                self.returns(are_small, FloatSet::between(zero, self.power_of_two(exponent + 1)));
            }
            F::Hypot if is_directed => {
                self.returns(self.are_both_tiny(), self.tiny().join(&self.zeros()))
            }
            F::Ldexp | F::Scalbn | F::Scalbln => {
                self.does_anything(flushes && x.has_subnormal());
                // It gives up one binade too early.
                let vanishes = is_single && self.outcome.may_be_subnormal();
                self.returns(vanishes, self.zeros());
                self.raises(vanishes, Flags::UNDERFLOW);
            }
            F::Llrint | F::Lrint => self.does_anything(is_directed && touches(x, -1.0, 1.0)),
            F::Llround | F::Lround => self.does_anything(!is_single && self.reaches(x, 52)),
            F::ModfFraction => self.returns(x.has_nan(), self.zeros()),
            F::Nextafter | F::Nexttoward => self.stays_finite(),
            _ => {}
        }
    }

    /// Every library scales a subnormal operand by a product, which gives zero, and goes on with
    /// the bits of that.
    fn any_library_flushing(&mut self) {
        let Self { x, y, .. } = *self;
        let is_subnormal = x.has_subnormal();
        match self.function {
            F::Log | F::Log2 | F::Log10 => self.returns(is_subnormal, self.within(-1100.0, -37.0)),
            F::Lgamma => self.returns(is_subnormal, self.within(87.0, 750.0)),
            F::Y0 => self.returns(is_subnormal, self.within(-480.0, -55.0)),
            F::Cbrt => {
                self.returns(is_subnormal, self.within(-1e-12, 1e-12));
                self.raises(is_subnormal, Flags::DIVIDE_BY_ZERO);
            }
            F::FrexpFraction => self.returns(is_subnormal, self.within(-1.0, 1.0)),
            F::FrexpExponent | F::Tgamma | F::Yn => self.does_anything(is_subnormal),
            F::Pow if is_subnormal => {
                let least = if is_negative(x) { -1.0 } else { 0.0 };
                self.returns(true, self.within(least, 1.0));
                self.raises(true, Flags::UNDERFLOW);
                self.does_anything(is_negative(y));
            }
            F::Atan2 => {
                self.returns(is_subnormal || y.has_subnormal(), self.within(-3.15, 3.15));
                self.raises(y.has_subnormal(), Flags::DIVIDE_BY_ZERO);
                self.raises(is_subnormal, Flags::UNDERFLOW);
                self.does_anything(is_subnormal && y.has_subnormal());
            }
            F::Nextafter | F::Nexttoward => self.returns(self.is_tiny(x), self.tiny().symmetric()),
            F::Remainder => {
                let is_tiny = self.is_tiny(&y.without_zero());
                self.returns(is_tiny, self.tiny().symmetric());
                self.raises(is_tiny, Flags::UNDERFLOW);
            }
            _ => {}
        }
    }

    /// `nextafter` overflows by arithmetic, which a directed rounding keeps finite.
    fn stays_finite(&mut self) {
        let greatest = FloatSet::singleton(Float::max_finite(self.format)).symmetric();
        let stuck = self.x.meet(&greatest);
        self.returns(self.is_directed && !stuck.is_empty(), stuck);
    }
}

/// Effects, which are added if their condition holds.
impl Call<'_> {
    fn raises(&mut self, condition: bool, flags: Flags) {
        self.outcome.flags |= flags.when(condition);
        self.outcome.spurious |= flags.when(condition);
    }

    fn returns(&mut self, condition: bool, results: FloatSet) {
        if !condition {
            return;
        }
        self.outcome.deviates = true;
        for set in [&mut self.outcome.all, &mut self.outcome.clean] {
            *set = match *set {
                Value::Float(set) => Value::Float(set.join(&results)),
                Value::Int(set) => Value::Int(IntSet::full(set.width())),
            }
        }
    }

    fn does_anything(&mut self, condition: bool) {
        self.returns(condition, FloatSet::full(self.format));
        let is_float = matches!(self.outcome.all, Value::Float(_));
        self.raises(condition && is_float, Flags::SEVERE | Flags::UNDERFLOW);
    }
}

/// Sets of operands and results.
impl Call<'_> {
    fn power_of_two(&self, exponent: i32) -> Float {
        Float::from_scaled(self.format, false, 1, exponent.into(), NEAREST).0
    }

    fn within(&self, lo: f64, hi: f64) -> FloatSet {
        FloatSet::from_f64_bounds(self.format, lo, hi)
    }

    fn only(&self, piece: Piece) -> FloatSet {
        FloatSet::of_pieces(self.format, &[piece])
    }

    fn zeros(&self) -> FloatSet {
        self.only(Piece::PositiveZero).symmetric()
    }

    fn subnormals(&self) -> FloatSet {
        let greatest = Float::min_normal(self.format).pred();
        FloatSet::between(Float::min_subnormal(self.format), greatest).symmetric()
    }

    /// From +0 to a little above where the last bit of a value is normal.
    fn tiny(&self) -> FloatSet {
        let exponent = self.format.min_exponent() + self.format.precision() as i32 + 2;
        FloatSet::between(Float::zero(self.format, false), self.power_of_two(exponent))
    }

    /// Whether a member may be in the lower part of [`Self::tiny`], so that twice it is tiny too.
    fn is_tiny(&self, set: &FloatSet) -> bool {
        let exponent = self.format.min_exponent() + self.format.precision() as i32;
        set.has_zero() || set.nonzero_magnitudes().is_some_and(|it| it.0.highest_bit() <= exponent)
    }

    fn are_both_tiny(&self) -> bool {
        self.is_tiny(self.x) && self.is_tiny(self.y)
    }

    /// Whether a finite member is at least `2^exponent` in magnitude.
    fn reaches(&self, set: &FloatSet, exponent: i32) -> bool {
        set.nonzero_magnitudes().is_some_and(|(_, greatest)| greatest.highest_bit() >= exponent)
    }
}

fn touches(set: &FloatSet, lo: f64, hi: f64) -> bool {
    !set.finite_part().meet(&FloatSet::from_f64_bounds(set.format(), lo, hi)).is_empty()
}

/// Whether a finite member is below zero.
fn is_negative(set: &FloatSet) -> bool {
    set.has(Piece::Negative)
}

/// Whether a member is -0 or a negative integer.
fn has_pole(set: &FloatSet) -> bool {
    set.has(Piece::NegativeZero) || !set.only(&[Piece::Negative]).multiples_of(0).is_empty()
}
