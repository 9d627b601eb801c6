//! Forward projections of the floating-point operations: from operands to results and flags.
//!
//! An empty operand gives an empty outcome.

mod arithmetic;
mod fma;
mod integer;
mod unary;

pub use arithmetic::{binary, diagonal};
pub(crate) use fma::FmaBox;
pub use fma::fma;
pub(crate) use integer::convertible;
pub use integer::{Conversion, from_bits, from_int, to_bits, to_int};
pub use unary::{convert, copy_sign, max, min, round_to_integral, sqrt};
