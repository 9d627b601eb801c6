//! Sets of addresses.

use floatproof_environment::Regions;
use floatproof_program::{FunctionId, GlobalId, SourceTypeId};
use smallvec::{SmallVec, smallvec};

use crate::sets::offsets::Offsets;

/// Chains of input pointers are told apart to this depth.
const DEEPEST: u8 = Regions::LEVELS;

/// One block of memory, or a class of blocks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum ObjectId {
    /// A local. The key is unique among the calls in progress.
    Slot {
        key: u32,
        size: u64,
        source_type: Option<SourceTypeId>,
    },
    /// What one instruction allocates.
    Heap {
        key: u32,
        zeroed: bool,
    },
    Global(GlobalId),
    /// What a pointer parameter of the analysed function points into; offset 0 is that pointer.
    Argument(u32),
    /// All input memory at some number of pointers from an origin.
    Behind(Origin, u8),
    /// No memory, but a mark beside [`Self::Behind`] on a pointer that is declared to lead to
    /// integers: a float that is read through it is any bits.
    Integers,
    /// No memory, but what a run depends on if it calls an unknown function: the infinities and NaN
    /// that roots return.
    Results,
}

/// Where input pointers are first found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Origin {
    Argument(u32),
    Global(GlobalId),
    /// A stub returned or wrote them.
    Stub,
    /// A callback wrote them. The numbers behind them are any bits.
    Callback,
}

impl ObjectId {
    /// Whether it means the same memory in every function.
    pub fn is_static(self) -> bool {
        matches!(
            self,
            Self::Global(_)
                | Self::Integers
                | Self::Results
                | Self::Behind(Origin::Global(_) | Origin::Stub | Origin::Callback, _)
        )
    }

    /// What the input pointers in this object point to.
    pub fn behind(self) -> Self {
        match self {
            Self::Argument(index) => Self::Behind(Origin::Argument(index), 0),
            Self::Global(id) => Self::Behind(Origin::Global(id), 0),
            Self::Behind(origin, depth) => Self::Behind(origin, DEEPEST.min(depth + 1)),
            Self::Slot { .. } | Self::Heap { .. } | Self::Integers | Self::Results => {
                Self::Behind(Origin::Stub, 0)
            }
        }
    }
}

/// What an address can refer to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) enum Target {
    Null,
    /// Memory that holds no object of the program: reads give any bits, and writes change nothing.
    Device,
    /// Anything at all.
    Top,
    Function(FunctionId),
    Object(ObjectId),
}

/// A set of addresses: for each target, in rising order, the offsets into it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Pointers(SmallVec<[(Target, Offsets); 2]>);

impl Pointers {
    pub(crate) fn to(target: Target) -> Self {
        Self(smallvec![(target, Offsets::ZERO)])
    }

    pub(crate) fn or_null(self) -> Self {
        self.join(&Self::to(Target::Null))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (Target, Offsets)> {
        self.0.iter().copied()
    }

    pub(crate) fn objects(&self) -> impl Iterator<Item = (ObjectId, Offsets)> {
        self.iter().filter_map(|(target, offsets)| match target {
            Target::Object(id) => Some((id, offsets)),
            _ => None,
        })
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn offsets_into(&self, wanted: Target) -> Option<Offsets> {
        self.iter().find_map(|(target, offsets)| (target == wanted).then_some(offsets))
    }

    pub(crate) fn has(&self, target: Target) -> bool {
        self.offsets_into(target).is_some()
    }

    /// The one object that every address but null lies in.
    pub(crate) fn sole_object(&self) -> Option<(ObjectId, Offsets)> {
        match self.0[usize::from(self.has(Target::Null))..] {
            [(Target::Object(id), offsets)] => Some((id, offsets)),
            _ => None,
        }
    }

    pub(crate) fn is_null(&self) -> bool {
        *self == Self::to(Target::Null)
    }

    pub(crate) fn may_be_null(&self) -> bool {
        [Target::Null, Target::Device, Target::Top].into_iter().any(|target| self.has(target))
    }

    pub(crate) fn without_null(&self) -> Self {
        Self(self.iter().filter(|&(target, _)| target != Target::Null).collect())
    }

    /// The addresses `by` bytes further on. Moving null is undefined; it stays a pointer that no
    /// run survives using.
    pub(crate) fn moved(&self, by: Offsets) -> Self {
        let moved = self.iter().map(|(target, offsets)| match target {
            Target::Object(_) => (target, offsets.plus(by)),
            _ => (target, Offsets::ZERO),
        });
        moved.collect()
    }

    pub(crate) fn join(&self, other: &Self) -> Self {
        self.iter().chain(other.iter()).collect()
    }

    pub(crate) fn widen(&self, other: &Self) -> Self {
        let widened = other.iter().map(|(target, offsets)| {
            (target, self.offsets_into(target).map_or(offsets, |old| old.widen(offsets)))
        });
        self.iter().chain(widened).collect()
    }

    /// A superset of the common addresses that is a subset of `self`.
    pub(crate) fn meet(&self, other: &Self) -> Self {
        let vague = |set: &Self| set.has(Target::Top) || set.has(Target::Device);
        if vague(self) || vague(other) {
            return self.clone();
        }
        let common = self.iter().filter_map(|(target, offsets)| {
            let bounds = other.offsets_into(target)?;
            Some((target, offsets.within(bounds.low, bounds.high)?))
        });
        Self(common.collect())
    }

    pub(crate) fn includes(&self, other: &Self) -> bool {
        other.iter().all(|(target, offsets)| {
            self.offsets_into(target).is_some_and(|own| own.includes(offsets))
        })
    }
}

impl FromIterator<(Target, Offsets)> for Pointers {
    fn from_iter<Items: IntoIterator<Item = (Target, Offsets)>>(items: Items) -> Self {
        let mut set = Self::default();
        for (target, offsets) in items {
            match set.0.binary_search_by_key(&target, |&(known, _)| known) {
                Ok(index) => set.0[index].1 = set.0[index].1.join(offsets),
                Err(index) => set.0.insert(index, (target, offsets)),
            }
        }
        set
    }
}
