//! Memory that gets its values when it is first read: lazy initialisation (Khurshid, Păsăreanu and
//! Visser, "Generalized Symbolic Execution for Model Checking and Testing", 2003).

use floatproof_environment::{Region, Separation};
use floatproof_program::{GlobalId, StubTarget};
use floatproof_prover::StaticLocation;
use floatproof_solver::Term;

use crate::value::{RegionId, Value};

/// Bytes that get their values when they are first read.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LazyRegion {
    pub owner: Owner,
    /// Where the prover's invariant describes them, if they are static memory.
    pub place: Option<StaticLocation>,
    /// What the environment says of their memory.
    pub declared: Region,
    /// The parameter's or the global's own memory, if pointers lead here from there.
    pub root: Option<RegionId>,
    /// What keeps them apart from other input memory.
    pub separation: Separation,
    /// The same for what their pointers lead to.
    pub separation_behind: Separation,
}

/// The part of an input that a region is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Owner {
    Global(GlobalId),
    /// The object behind an input pointer.
    Pointee,
    /// What the stub call with this index writes; with the offset of its target in the object.
    Stub {
        call: usize,
        target: Option<(StubTarget, i64)>,
    },
    /// None: no input chooses them.
    Nobody,
}

/// What one read of a region found. Reads of other types or at other offset terms get values of
/// their own, even where they overlap; that only allows more.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    pub region: RegionId,
    pub offset: Term,
    pub value: Value,
    /// Whether it is there at all: a stub need not write.
    pub present: Term,
    /// What is known of the value.
    pub constraint: Term,
}
