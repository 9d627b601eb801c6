//! Bytes without a type of their own, and what a read finds in them.

use floatproof_float::Format;
use floatproof_program::Type;

use crate::sets::offsets::Offsets;
use crate::sets::pointer::ObjectId;
use crate::sets::set::Set;

/// Bytes without a type of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Fill {
    Zero,
    /// Any value that an input could have; pointers in it lead to this object.
    Input(ObjectId),
    /// The same, copied from where no float is declared: as a float it is any bits.
    Bytes(ObjectId),
    /// Input floats of this format, each at a multiple of its size. Any other read gives any bits.
    Floats(Format),
    /// Any bits, but no address of an object.
    Uninitialised,
    /// Any bits, which may be the address of anything.
    Any,
}

/// A read of one type at any of some offsets.
#[derive(Clone, Copy)]
pub(crate) struct Access {
    pub offsets: Offsets,
    pub ty: Type,
    pub size: u64,
    /// Whether inputs include the infinities and NaN.
    pub non_finite: bool,
}

impl Fill {
    /// What a read finds that lies wholly on it.
    pub fn read(self, Access { offsets, ty, non_finite, .. }: Access) -> Set {
        match self {
            _ if ty == Type::Pointer => self.addresses(),
            Fill::Zero => Set::zero(ty),
            Fill::Input(_) => Set::input_number(ty, non_finite),
            Fill::Floats(format)
                if ty == Type::Float(format) && offsets.are_multiples(float_step(format)) =>
            {
                Set::input_number(ty, non_finite)
            }
            Fill::Floats(_) | Fill::Bytes(_) | Fill::Uninitialised | Fill::Any => Set::any(ty),
        }
    }

    /// Whether a float in it may be an infinity or a NaN, though no input is.
    pub fn is_any_bits(self) -> bool {
        matches!(self, Fill::Bytes(_) | Fill::Uninitialised | Fill::Any)
    }

    /// What a read of a pointer finds.
    pub fn addresses(self) -> Set {
        match self {
            Fill::Zero => Set::zero(Type::Pointer),
            Fill::Input(behind) | Fill::Bytes(behind) => Set::input(Type::Pointer, false, behind),
            Fill::Floats(_) | Fill::Uninitialised => Set::undefined(Type::Pointer),
            Fill::Any => Set::any(Type::Pointer),
        }
    }

    /// What it is when `size` bytes of it are taken from, or put at, any of `offsets`.
    pub fn placed(self, offsets: Offsets, size: u64) -> Self {
        match self {
            Fill::Floats(format) => {
                let step = float_step(format);
                let stays_whole = offsets.are_multiples(step) && size.is_multiple_of(step);
                if stays_whole { self } else { Fill::Uninitialised }
            }
            _ => self,
        }
    }
}

/// The distance between the floats of an array.
pub(crate) fn float_step(format: Format) -> u64 {
    Type::Float(format).bytes(0).next_power_of_two()
}
