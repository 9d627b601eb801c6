//! Projections of the functions of C's math library.
//!
//! The exactly specified functions are projected exactly, in any format. For the others, the host's
//! value at the ends of each monotone stretch is padded by two error bounds:
//! glibc's for the host's error there, and the analysed library's for its error in between. A real
//! library need not be monotone, but this enclosure is.
//!
//! What depends on the library is in `accuracy` and `defects`.

mod accuracy;
mod backward;
mod binary;
mod defects;
mod enclosure;
mod exact;
mod flushing;
mod gamma;
mod trigonometric;
mod unary;

use floatproof_float::{Flags, Format, MathFunction, MathMode, MathValue};
use smallvec::SmallVec;

pub use accuracy::error_bound;
pub use backward::backward;
use enclosure::Enclosure;
pub use exact::integral_direction;

use crate::{FloatSet, IntSet, Outcome};

/// The set of an operand or result of a math function. Integers are signed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Value {
    /// A set of floats.
    Float(FloatSet),
    /// A set of integers, as wide as the function's signature says.
    Int(IntSet),
}

impl Value {
    /// Whether there is no member.
    pub fn is_empty(&self) -> bool {
        match self {
            Self::Float(set) => set.is_empty(),
            Self::Int(set) => set.is_empty(),
        }
    }

    /// Whether `value` is a member.
    pub fn contains(&self, value: MathValue) -> bool {
        match (self, value) {
            (Self::Float(set), MathValue::Float(value)) => set.contains(value),
            (Self::Int(set), MathValue::Int(value)) => set.contains(value as u128),
            _ => false,
        }
    }

    /// Whether the two may share a member.
    pub fn intersects(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Float(a), Self::Float(b)) => !a.meet(b).is_empty(),
            (Self::Int(a), Self::Int(b)) => !a.meet(b).is_empty(),
            _ => false,
        }
    }
}

/// The possible results and flags of a math function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MathOutcome {
    /// Every result.
    pub all: Value,
    /// The results of the calls that raise none of invalid, divide-by-zero and overflow.
    pub clean: Value,
    /// The flags that may be raised. Inexact is not tracked.
    pub flags: Flags,
    /// Those of them that may come with any result, and not just with the one that they stand for.
    pub spurious: Flags,
    /// Whether a defect of the library may change the result.
    pub deviates: bool,
}

impl MathOutcome {
    const fn new(all: Value, clean: Value, flags: Flags) -> Self {
        Self { all, clean, flags, spurious: Flags::NONE, deviates: false }
    }

    /// The results of the calls that raise none of the severe flags in `fatal`.
    pub fn surviving(&self, fatal: Flags) -> Value {
        match (self.all, self.clean) {
            (Value::Float(all), Value::Float(clean)) => {
                Value::Float(Outcome { all, clean, flags: self.flags }.surviving(fatal))
            }
            _ if fatal.contains(self.flags & Flags::SEVERE) => self.clean,
            _ => self.all,
        }
    }

    /// Whether a result may be subnormal, exact or not.
    pub fn may_be_subnormal(&self) -> bool {
        matches!(self.all, Value::Float(all) if all.has_subnormal())
    }
}

impl From<Outcome> for MathOutcome {
    fn from(outcome: Outcome) -> Self {
        Self::new(Value::Float(outcome.all), Value::Float(outcome.clean), outcome.flags)
    }
}

/// What `function` can return and raise.
///
/// # Panics
/// If the operands do not match the function's signature.
pub fn forward(
    function: MathFunction,
    format: Format,
    mode: MathMode,
    operands: &[Value],
) -> MathOutcome {
    let specified = |operands: &[Value]| match function.is_exact() {
        true => exact::forward(function, mode.rounding, operands),
        false => approximate(function, format, mode, operands),
    };
    let mut outcome = if mode.flush_to_zero && !function.is_on_sign() {
        let read: SmallVec<[Value; 3]> = operands.iter().copied().map(flushing::operand).collect();
        flushing::result(specified(&read))
    } else {
        specified(operands)
    };
    defects::add(function, format, mode, operands, &mut outcome);
    let signalling = operands
        .iter()
        .any(|operand| matches!(operand, Value::Float(set) if set.has_signalling_nan()));
    outcome.flags |= Flags::INVALID.when(signalling && function.can_raise());
    outcome
}

fn approximate(
    function: MathFunction,
    format: Format,
    mode: MathMode,
    operands: &[Value],
) -> MathOutcome {
    use MathFunction as F;
    if operands.iter().any(Value::is_empty) {
        return Outcome::quiet(FloatSet::empty(format)).into();
    } else if !function.is_on_host(format) {
        // The host cannot compute it in this format, so nothing is known.
        let (any, flags) = (Value::Float(FloatSet::full(format)), Flags::SEVERE | Flags::UNDERFLOW);
        return MathOutcome { spurious: flags, ..MathOutcome::new(any, any, flags) };
    }
    let mut enclosure = Enclosure::new(function, format, mode);
    match (function, operands) {
        (F::Pow, [Value::Float(x), Value::Float(y)]) => binary::pow(&mut enclosure, x, y),
        (F::Hypot, [Value::Float(x), Value::Float(y)]) => binary::hypot(&mut enclosure, x, y),
        (F::Atan2, [Value::Float(y), Value::Float(x)]) => binary::atan2(&mut enclosure, y, x),
        (F::Jn | F::Yn, [Value::Int(_), Value::Float(x)]) => binary::bessel(&mut enclosure, x),
        (_, [Value::Float(x)]) => unary::enclose(&mut enclosure, x),
        _ => panic!("the operands of {function} do not match its signature"),
    }
    let outcome = MathOutcome::from(enclosure.finish());
    // The recurrences of these can leave the format on the way to any result.
    let recurring = (Flags::OVERFLOW | Flags::UNDERFLOW).when(matches!(function, F::Jn | F::Yn));
    MathOutcome { spurious: outcome.flags & recurring, ..outcome }
}
