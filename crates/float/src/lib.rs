//! Floating-point formats and exact operations with their flags.
//!
//! Every operation returns what IEEE 754 prescribes, with tininess detected after rounding as on
//! x86. An operation whose result is NaN returns [`Float::nan`]: payloads do not propagate.
//!
//! Internal to floatproof: this interface may change in any release.

mod arithmetic;
mod convert;
mod decimal;
mod flags;
mod format;
mod hardware;
mod hex;
mod host;
mod math;
mod math_exact;
mod round;
mod value;

pub use arithmetic::BinaryOp;
pub use decimal::ParseFloatError;
pub use flags::Flags;
pub use format::Format;
pub use math::{MathFunction, MathType, MathValue, Signature};
pub use round::Rounding;
pub use value::{Class, Float};
