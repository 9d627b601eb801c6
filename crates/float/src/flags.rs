//! The IEEE 754 exception flags.

use std::fmt;
use std::ops::{BitAnd, BitOr, BitOrAssign};

/// A set of IEEE 754 exception flags.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Flags(u8);

impl Flags {
    /// No flag.
    pub const NONE: Self = Self(0);
    /// A NaN was created, or a conversion to integer is out of range.
    pub const INVALID: Self = Self(1);
    /// Finite operands have an exact infinite result.
    pub const DIVIDE_BY_ZERO: Self = Self(2);
    /// The rounded result is beyond the greatest finite value.
    pub const OVERFLOW: Self = Self(4);
    /// The result is tiny after rounding, and inexact.
    pub const UNDERFLOW: Self = Self(8);
    /// The result was rounded.
    pub const INEXACT: Self = Self(16);
    /// Invalid, divide-by-zero and overflow: the flags that can end a run.
    pub const SEVERE: Self = Self(7);

    /// The set as a bit mask, with the bits in the order of the constants above.
    pub const fn bits(self) -> u8 {
        self.0
    }

    /// Whether no flag is set.
    pub const fn is_empty(self) -> bool {
        self.0 == 0
    }

    /// Whether every flag of `other` is set.
    pub const fn contains(self, other: Self) -> bool {
        self.0 & other.0 == other.0
    }

    /// Whether some flag of `other` is set.
    pub const fn intersects(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// This set less the flags of `other`.
    pub const fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    /// This set if `condition` holds, else the empty one.
    pub const fn when(self, condition: bool) -> Self {
        if condition { self } else { Self::NONE }
    }
}

impl BitOr for Flags {
    type Output = Self;
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl BitOrAssign for Flags {
    fn bitor_assign(&mut self, other: Self) {
        self.0 |= other.0;
    }
}

impl BitAnd for Flags {
    type Output = Self;
    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl fmt::Debug for Flags {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = ["invalid", "divide-by-zero", "overflow", "underflow", "inexact"];
        let set: Vec<_> = (0..)
            .zip(names)
            .filter(|(bit, _)| self.0 >> bit & 1 == 1)
            .map(|(_, name)| name)
            .collect();
        write!(f, "{{{}}}", set.join(", "))
    }
}
