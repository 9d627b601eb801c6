//! The types of scalars, and constants.

use floatproof_float::{Float, Format};

use crate::{FunctionId, GlobalId};

/// The type of a value. Aggregates and vectors are split into these.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Type {
    /// An integer of 1 to 128 bits, without a sign of its own.
    Int(u8),
    /// A floating-point number.
    Float(Format),
    /// An address: an object and a byte offset in it, a function, or null.
    Pointer,
}

impl Type {
    /// The type of a truth value.
    pub const BOOL: Type = Type::Int(1);

    /// The number of bytes that a load or a store of this type touches.
    pub fn bytes(self, pointer_bytes: u8) -> u64 {
        match self {
            Type::Int(bits) => u64::from(bits).div_ceil(8),
            Type::Float(Format::X87) => 10,
            Type::Float(format) => u64::from(format.width()).div_ceil(8),
            Type::Pointer => u64::from(pointer_bytes),
        }
    }

    /// The bytes that it takes in an array, which is also its alignment.
    pub fn stride(self, pointer_bytes: u8) -> u64 {
        self.bytes(pointer_bytes).next_power_of_two()
    }

    /// Where each of these scalars lies in a struct of them.
    pub fn offsets(types: &[Type], pointer_bytes: u8) -> impl Iterator<Item = u64> {
        types.iter().scan(0_u64, move |end, ty| {
            let size = ty.stride(pointer_bytes);
            *end = end.next_multiple_of(size) + size;
            Some(*end - size)
        })
    }
}

/// A value that is known before the program runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant {
    /// An integer.
    Int {
        /// Its number of bits.
        width: u8,
        /// Its bits, zero-extended.
        bits: u128,
    },
    /// A floating-point number.
    Float(Float),
    /// The null pointer.
    Null,
    /// The address of a global, plus a byte offset.
    Global(GlobalId, i64),
    /// The address of a function.
    Function(FunctionId),
    /// Any bits: what a local holds before it is written.
    Undefined(Type),
}

impl Constant {
    /// The integer with the low bits of `value`.
    pub fn int(width: u8, value: i128) -> Constant {
        Constant::Int { width, bits: value as u128 & (u128::MAX >> (128 - width)) }
    }

    /// The constant whose bits are all zero.
    pub fn zero(ty: Type) -> Constant {
        match ty {
            Type::Int(width) => Constant::int(width, 0),
            Type::Float(format) => Constant::Float(Float::zero(format, false)),
            Type::Pointer => Constant::Null,
        }
    }

    /// Its type.
    pub fn ty(self) -> Type {
        match self {
            Constant::Int { width, .. } => Type::Int(width),
            Constant::Float(value) => Type::Float(value.format()),
            Constant::Null | Constant::Global(..) | Constant::Function(_) => Type::Pointer,
            Constant::Undefined(ty) => ty,
        }
    }
}
