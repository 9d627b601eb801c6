//! The values of a run.

use std::ops::{BitOr, BitOrAssign};

use floatproof_float::Float;

use crate::{Constant, Datum, FunctionId, GlobalId, InputObjectId, Signedness, Type};

/// A value of some [`Type`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// An integer.
    Int {
        /// Its number of bits.
        width: u8,
        /// Its bits, zero-extended.
        bits: u128,
    },
    /// A floating-point number.
    Float(Float),
    /// An address.
    Pointer(Pointer),
}

/// An address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Pointer {
    /// What it points into.
    pub base: Base,
    /// Bytes from the start of that.
    pub offset: i64,
}

/// What a pointer points into.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Base {
    /// No object: the offset is the address, of null or of a device.
    Null,
    /// A global.
    Global(GlobalId),
    /// An object of the input.
    Input(InputObjectId),
    /// A local, numbered in the order of creation.
    Local(u64),
    /// An allocated object, numbered in the order of creation.
    Heap(u64),
    /// A function of the program.
    Function(FunctionId),
    /// A function that the program does not hold.
    UnknownFunction,
}

impl Pointer {
    /// The null pointer.
    pub const NULL: Pointer = Pointer::to(Base::Null);

    /// The start of `base`.
    pub const fn to(base: Base) -> Pointer {
        Pointer { base, offset: 0 }
    }

    /// The address this many bytes further on.
    pub fn plus(self, bytes: i64) -> Pointer {
        Pointer { offset: self.offset.wrapping_add(bytes), ..self }
    }
}

impl Scalar {
    /// The integer in the low `width` bits of `bits`.
    pub fn int(width: u8, bits: u128) -> Scalar {
        Scalar::Int { width, bits: bits & (u128::MAX >> (128 - u32::from(width))) }
    }

    /// The value whose bits are all zero.
    pub fn zero(ty: Type) -> Scalar {
        Scalar::from_bits(ty, 0)
    }

    /// The value that these bits of memory hold. A pointer becomes a bare address.
    pub fn from_bits(ty: Type, bits: u128) -> Scalar {
        match ty {
            Type::Int(width) => Scalar::int(width, bits),
            Type::Float(format) => Scalar::Float(Float::from_memory(format, bits)),
            Type::Pointer => Scalar::Pointer(Pointer::NULL.plus(bits as i64)),
        }
    }

    /// The bits that hold a number in memory; of a pointer, its offset.
    pub fn bits(self) -> u128 {
        match self {
            Scalar::Int { bits, .. } => bits,
            Scalar::Float(value) => value.to_memory(),
            Scalar::Pointer(pointer) => u128::from(pointer.offset as u64),
        }
    }

    /// [`Scalar::bits`] as a number; an unsigned one of 128 bits wraps.
    pub fn extended(self, signedness: Signedness) -> i128 {
        match (self, signedness) {
            (Scalar::Int { width, bits }, Signedness::Signed) => {
                let unused = 128 - u32::from(width);
                ((bits << unused) as i128) >> unused
            }
            _ => self.bits() as i128,
        }
    }

    /// Its type.
    pub fn ty(self) -> Type {
        match self {
            Scalar::Int { width, .. } => Type::Int(width),
            Scalar::Float(value) => Type::Float(value.format()),
            Scalar::Pointer(_) => Type::Pointer,
        }
    }

    /// The float, if it is one.
    pub fn float(self) -> Option<Float> {
        if let Scalar::Float(value) = self { Some(value) } else { None }
    }

    /// The pointer, or else the bare address that its bits make.
    pub fn pointer(self) -> Pointer {
        match self {
            Scalar::Pointer(pointer) => pointer,
            _ => Pointer::NULL.plus(self.bits() as i64),
        }
    }
}

impl From<bool> for Scalar {
    fn from(truth: bool) -> Scalar {
        Scalar::int(1, truth.into())
    }
}

impl From<Datum> for Scalar {
    fn from(datum: Datum) -> Scalar {
        match datum {
            Datum::Int { width, bits } => Scalar::int(width, bits),
            Datum::Float(value) => Scalar::Float(value),
            Datum::Null => Scalar::Pointer(Pointer::NULL),
            Datum::Object(id) => Scalar::Pointer(Pointer::to(Base::Input(id))),
            Datum::Within(id, bytes) => {
                Scalar::Pointer(Pointer::to(Base::Input(id)).plus(bytes.into()))
            }
            Datum::UnknownFunction => Scalar::Pointer(Pointer::to(Base::UnknownFunction)),
        }
    }
}

impl From<Constant> for Scalar {
    fn from(constant: Constant) -> Scalar {
        match constant {
            Constant::Int { width, bits } => Scalar::int(width, bits),
            Constant::Float(value) => Scalar::Float(value),
            Constant::Null => Scalar::Pointer(Pointer::NULL),
            Constant::Global(id, offset) => {
                Scalar::Pointer(Pointer { base: Base::Global(id), offset })
            }
            Constant::Function(id) => Scalar::Pointer(Pointer::to(Base::Function(id))),
            Constant::Undefined(ty) => Scalar::zero(ty),
        }
    }
}

/// What a value, or the path of a run, depends on besides the arguments and their memory.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Taint(u8);

impl Taint {
    /// Nothing.
    pub const NONE: Taint = Taint(0);
    /// Bits that the semantics leave open, as from an uninitialised or out-of-bounds read.
    pub const UNDEFINED: Taint = Taint(1);
    /// What a stub returned or wrote.
    pub const STUB: Taint = Taint(2);
    /// A global that is an input.
    pub const GLOBAL: Taint = Taint(4);
    /// A volatile read, or another nondeterministic value.
    pub const NONDET: Taint = Taint(8);
    /// The bad value that is being followed.
    pub(super) const BAD: Taint = Taint(16);

    /// Whether all of `other` is here.
    pub fn contains(self, other: Taint) -> bool {
        self.0 & other.0 == other.0
    }

    /// These less those of `other`.
    pub fn without(self, other: Taint) -> Taint {
        Taint(self.0 & !other.0)
    }
}

impl BitOr for Taint {
    type Output = Taint;
    fn bitor(self, other: Taint) -> Taint {
        Taint(self.0 | other.0)
    }
}

impl BitOrAssign for Taint {
    fn bitor_assign(&mut self, other: Taint) {
        self.0 |= other.0;
    }
}

/// A value and what it depends on.
pub(super) type Tainted = (Scalar, Taint);
