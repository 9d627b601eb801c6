//! Which decisions a deduction rests on.

use std::ops::{BitOr, BitOrAssign};

/// A set of decision levels. The levels from [`Cause::DEEP`] on share one bit, so it may hold too many, but never too few.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Cause(u128);

impl Cause {
    const DEEP: usize = 127;
    /// The assertions alone.
    pub const NONE: Cause = Cause(0);

    pub fn level(level: usize) -> Cause {
        Cause(1 << level.min(Cause::DEEP))
    }

    pub fn contains(self, level: usize) -> bool {
        self.0 & Cause::level(level).0 != 0
    }

    /// The levels before `level`.
    pub fn before(self, level: usize) -> Cause {
        if level > Cause::DEEP { self } else { Cause(self.0 & ((1 << level) - 1)) }
    }
}

impl BitOr for Cause {
    type Output = Cause;

    fn bitor(self, other: Cause) -> Cause {
        Cause(self.0 | other.0)
    }
}

impl BitOrAssign for Cause {
    fn bitor_assign(&mut self, other: Cause) {
        self.0 |= other.0;
    }
}
