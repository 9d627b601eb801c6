//! What the engines try to reach or to rule out.

use crate::{FunctionId, Kind, Position, ProbeId, SiteId};

/// A site, and a kind that it could raise.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Check {
    /// The operation.
    pub site: SiteId,
    /// The exception.
    pub kind: Kind,
}

/// Something that a run may do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Goal {
    /// Raise this exception.
    Raise(Check),
    /// Pass this probe with this truth value. A statement's probe is always true.
    Pass(ProbeId, bool),
}

/// A piece of source that coverage watches.
#[derive(Clone, Debug)]
pub struct Probe {
    /// The function that holds it.
    pub function: FunctionId,
    /// Its first character.
    pub start: Position,
    /// Just past its last character.
    pub end: Position,
    /// What it is.
    pub role: ProbeRole,
}

/// What a probe watches.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ProbeRole {
    /// A run of statements with one way in.
    Statement,
    /// A condition without `&&` or `||` in it. A decision is the conditions that link to each other.
    Condition {
        /// The first condition of its decision; itself if it is the first.
        decision: ProbeId,
        /// The condition that is evaluated next if this one is false, and if it is true.
        /// `None` where that settles the decision.
        next: [Option<ProbeId>; 2],
    },
    /// One label of a `switch`; it is passed as true when the switch chooses it.
    Case,
}
