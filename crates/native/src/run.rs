//! What a native run did.

use floatproof_program::{Check, Datum, Goal, InputObjectId, ProbeId, Type};

/// The record of one native run.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Run {
    /// The checks that were raised, in order, each at its first time.
    pub raised: Vec<Check>,
    /// Every probe that was passed, in order.
    pub probes: Vec<(ProbeId, bool)>,
    /// What each call of an entry returned, for those that did; `None` stands for a pointer.
    pub results: Vec<Vec<Option<Datum>>>,
    /// The bits of the [`Read`] that was asked for.
    pub read: Option<u128>,
    /// Why it ended.
    pub ending: Ending,
}

/// A scalar in memory, to be read when the last call has returned.
#[derive(Clone, Copy, Debug)]
pub struct Read<'a> {
    /// The object of the input that it is found from.
    pub object: InputObjectId,
    /// The offset of each pointer on the way, and then its own.
    pub offsets: &'a [i64],
    /// Its type.
    pub ty: Type,
}

impl Run {
    /// Whether it met `goal`.
    pub fn meets(&self, goal: Goal) -> bool {
        match goal {
            Goal::Raise(check) => self.raised.contains(&check),
            Goal::Pass(probe, truth) => self.probes.contains(&(probe, truth)),
        }
    }
}

/// Why a native run ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    /// Every call returned.
    Returned,
    /// An exception ended it.
    Exception,
    /// It called `exit` or `abort`, or failed an assertion.
    Exited,
    /// It came to a construct that is not modelled.
    Unsupported,
    /// It used up its time, or the room for its record.
    OverLimit,
    /// A signal killed it, or it went on past an integer division that traps.
    Crashed,
    /// It met the goal that it was run for.
    Met,
}

impl Ending {
    pub(crate) const ALL: [Ending; 7] = [
        Ending::Returned,
        Ending::Exception,
        Ending::Exited,
        Ending::Unsupported,
        Ending::OverLimit,
        Ending::Crashed,
        Ending::Met,
    ];
}
