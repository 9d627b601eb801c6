//! An input as the fuzzer holds it: the scalars that a run has read, each with its locus.
//!
//! A run generates the genes that it lacks. So arrays, objects and calls are created on first use,
//! and a locus keeps its meaning when other values change.

use std::hash::{BuildHasher, Hash};

use floatproof_environment::Values;
use floatproof_float::{Float, Format};
use floatproof_program::Signedness;
use rustc_hash::FxBuildHasher;

/// One scalar of an input.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Gene {
    pub locus: Locus,
    pub domain: Domain,
    /// A number as it lies in memory.
    pub bits: u128,
}

/// Identifies a gene by what reads it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Locus {
    /// The call that it belongs to, counted back from the last one, or [`Locus::SHARED`].
    pub call: u16,
    pub offset: u32,
    /// What holds it: an argument, an object, a global, the call of a stub.
    pub owner: u64,
}

impl Locus {
    /// The `call` of a locus that all calls share.
    pub const SHARED: u16 = u16::MAX;
    /// The number of calls before the last one, repetitions aside.
    pub const EARLIER_CALLS: Locus = Locus { call: Locus::SHARED, offset: 0, owner: 0 };

    /// The entry of an earlier call.
    pub fn entry(call: u16) -> Locus {
        Locus { call, offset: 0, owner: 1 }
    }

    /// How many more times a call is made.
    pub fn repetitions(call: u16) -> Locus {
        Locus { call, offset: 0, owner: 2 }
    }

    /// The scalar at a byte offset in an argument.
    pub fn argument(call: u16, index: usize, offset: u32) -> Locus {
        Locus { call, offset, owner: 3 + index as u64 }
    }

    pub fn is_argument(self) -> bool {
        (3..1 << 63).contains(&self.owner)
    }

    /// The owner that `identity` hashes to.
    pub fn owner(identity: impl Hash) -> u64 {
        FxBuildHasher.hash_one(identity) | 1 << 63
    }
}

/// The values that a gene can take.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Domain {
    Float(Format),
    Int(u8, Signedness),
    /// Zero for null, and anything else for an object of its own.
    Pointer {
        nullable: bool,
    },
    /// A number of calls or repetitions, from zero to this limit.
    Count(u16),
    /// The id of an entry.
    Entry,
}

impl Domain {
    /// Yes or no.
    pub const FLAG: Domain = Domain::Int(1, Signedness::Unsigned);
}

impl From<Values> for Domain {
    fn from(values: Values) -> Self {
        match values {
            Values::Float(format) => Domain::Float(format),
            Values::Int(width, signedness) => Domain::Int(width, signedness),
            Values::Pointer { nullable } => Domain::Pointer { nullable },
        }
    }
}

impl Gene {
    /// Its value, if it is a float.
    #[inline]
    pub fn float(&self) -> Option<Float> {
        match self.domain {
            Domain::Float(format) => Some(Float::from_memory(format, self.bits)),
            _ => None,
        }
    }
}
