//! Shorthands for constants.

use floatproof_float::Float;
use floatproof_program::{Constant, Type};

/// The integer constant with the low bits of `value`.
pub(crate) fn integer(width: u8, value: i128) -> Constant {
    Constant::Int { width, bits: value as u128 & (u128::MAX >> (128 - width)) }
}

/// The constant whose bits are all zero.
pub(crate) fn zero(ty: Type) -> Constant {
    match ty {
        Type::Int(width) => integer(width, 0),
        Type::Float(format) => Constant::Float(Float::zero(format, false)),
        Type::Pointer => Constant::Null,
    }
}
