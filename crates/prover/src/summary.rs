//! What a function is called with, and what it does then.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_program::{BlockId, FunctionId, Goal};
use smallvec::SmallVec;

use crate::sets::pointer::ObjectId;
use crate::sets::set::Set;
use crate::sets::widen::Widening;
use crate::states::object::{Object, Pairing};

/// What a function finds in memory that its context does not describe.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Unseen {
    /// It is an entry, and that memory is input.
    Input,
    /// Reading it ends the analysis; the caller will analyse the call in place.
    Refused,
    /// Any bits.
    Any,
}

/// Some of a call's arguments. The last bit stands for all from there on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct ArgumentMask(u64);

impl ArgumentMask {
    pub const ALL: Self = Self(u64::MAX);

    pub fn contains(self, index: u32) -> bool {
        self.0 >> index.min(63) & 1 == 1
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }
}

impl FromIterator<bool> for ArgumentMask {
    fn from_iter<Members: IntoIterator<Item = bool>>(members: Members) -> Self {
        Self(
            (0..)
                .zip(members)
                .fold(0, |mask, (index, is_in): (u32, _)| mask | u64::from(is_in) << index.min(63)),
        )
    }
}

/// A set of calls of one function. It holds no memory, so many calls share it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Context {
    pub function: FunctionId,
    /// A pointer into writable memory is given as the start of its own [`ObjectId::Argument`].
    pub arguments: Vec<Set>,
    pub unseen: Unseen,
    /// The static objects of which the callers know something else than the global invariant does.
    pub hidden: Vec<ObjectId>,
    /// Whether an argument may lead into one of them. The list leaves out those that the call cannot
    /// get at in another way.
    pub may_be_given_static: bool,
    /// Whether the callers know better of every static object.
    pub all_hidden: bool,
    /// Whether arguments and hidden objects may overlap, so that no write to them is certain.
    pub aliased: bool,
    /// The arguments that lead to memory which outside code may write, as a mask of their indices.
    pub outside: ArgumentMask,
    /// Those that may overlap each other or static memory, since they are input.
    pub overlapping: ArgumentMask,
    /// Whether only what it does is wanted, and no alarm.
    pub effects_only: bool,
    /// Whether its unresolved calls only have their targets listed, and give no alarm.
    pub defers_unresolved: bool,
}

impl Context {
    /// Calls of whose memory the callers know no more than the global invariant does.
    pub fn new(function: FunctionId, arguments: Vec<Set>, unseen: Unseen) -> Self {
        Self {
            function,
            arguments,
            unseen,
            hidden: Vec::new(),
            may_be_given_static: false,
            all_hidden: false,
            aliased: false,
            outside: ArgumentMask::default(),
            overlapping: ArgumentMask::default(),
            effects_only: false,
            defers_unresolved: false,
        }
    }

    /// Whether a summary for this context holds for the other too.
    pub fn includes(&self, other: &Self) -> bool {
        (self.function, self.unseen, self.defers_unresolved)
            == (other.function, other.unseen, other.defers_unresolved)
            && (other.effects_only || !self.effects_only)
            && self.arguments.iter().zip(&other.arguments).all(|(own, other)| own.includes(other))
            && self.may_be_given_static == other.may_be_given_static
            && (self.outside, self.overlapping) == (other.outside, other.overlapping)
            && (self.all_hidden, self.aliased, &self.hidden)
                == (other.all_hidden, other.aliased, &other.hidden)
    }
}

/// Some of the ways in which a function can return.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Exit {
    /// The arguments with which it does.
    pub arguments: Vec<Set>,
    pub results: Vec<Set>,
    /// What it wrote, after any havoc; by rising id.
    pub writes: Vec<(ObjectId, Object<Set>)>,
    /// The objects whose address it turned into a number.
    pub numbered: BTreeSet<ObjectId>,
    /// Whether it wrote through the top pointer.
    pub havocked: bool,
}

struct SetPairing<'a>(Option<Widening<'a>>);

impl Pairing<Set> for SetPairing<'_> {
    fn pair(&mut self, left: &Set, right: &Set) -> Set {
        left.join_or_widen(right, self.0)
    }
    fn left_set(&self, set: &Set) -> Set {
        set.clone()
    }
    fn right_set(&self, set: &Set) -> Set {
        set.clone()
    }
    fn widening(&self) -> Option<Widening<'_>> {
        self.0
    }
}

impl Exit {
    /// An exit that covers both. It equals `self` if that already does.
    pub fn join(&self, other: &Self, widening: Option<Widening>) -> Self {
        let join_or_widen = |a: &[Set], b: &[Set]| {
            a.iter().zip(b).map(|(a, b)| a.join_or_widen(b, widening)).collect()
        };
        let mut sides: BTreeMap<ObjectId, [Object<Set>; 2]> = BTreeMap::new();
        for (side, exit) in [self, other].into_iter().enumerate() {
            for (id, object) in &exit.writes {
                sides.entry(*id).or_default()[side] = object.clone();
            }
        }
        let writes =
            sides.into_iter().map(|(id, [a, b])| (id, a.join(&b, &mut SetPairing(widening))));
        Self {
            arguments: join_or_widen(&self.arguments, &other.arguments),
            results: join_or_widen(&self.results, &other.results),
            writes: writes.collect(),
            numbered: &self.numbered | &other.numbered,
            havocked: self.havocked || other.havocked,
        }
    }
}

/// A goal that could not be ruled out.
#[derive(Clone, Debug, Default)]
pub(crate) struct Alarm {
    /// The arguments with which it may be met; `None` if they were not followed.
    pub arguments: Option<Vec<Set>>,
    /// The blocks of the function in which it may be met, callees included.
    pub blocks: SmallVec<[BlockId; 2]>,
}

/// All that a function can do in some context.
#[derive(Debug, Default)]
pub(crate) struct Summary {
    pub alarms: Vec<(Goal, Alarm)>,
    pub exits: Vec<Exit>,
    /// Whether it may run a havoc that is not confined.
    pub calls_stub: bool,
    /// Whether it may be left by a throw.
    pub unwinds: bool,
}
