//! Floating-point formats and exact operations with their flags.
//!
//! Every operation returns what IEEE 754 prescribes, with tininess detected after rounding as on
//! x86. An operation whose result is NaN returns [`Float::nan`]: payloads do not propagate.
//!
//! - `format`, `value`, `flags`: what a value is, and what an operation can raise.
//! - `round`: the one place where an exact number is rounded. `arithmetic` and `convert` build on it,
//!   and `hardware` holds their fast paths for binary32 and binary64.
//! - `decimal`, `hex`: reading and printing.
//! - `math`: C's math library, computed here where it is exact, and else by the host; and the
//!   libraries that a build may link.
//!
//! Internal to floatproof: this interface may change in any release.

mod arithmetic;
mod convert;
mod decimal;
mod flags;
mod format;
mod hardware;
mod hex;
mod math;
mod round;
mod value;

pub use arithmetic::BinaryOp;
pub use decimal::ParseFloatError;
pub use flags::Flags;
pub use format::Format;
pub use math::{MathFunction, MathLibrary, MathMode, MathType, MathValue, Signature};
pub use round::Rounding;
pub use value::{Class, Float};
