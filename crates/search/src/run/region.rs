//! Input memory that gets its values when it is first read, and the part of an input that each
//! value is.

use floatproof_program::{FunctionId, GlobalId, InputObjectId, StubTarget};

/// One call of a stub.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StubId {
    pub function: Option<FunctionId>,
    /// How often the run has called this stub before.
    pub nth: u32,
    /// How often it has called any.
    pub record: u32,
}

/// Where a gene lies in an [`floatproof_program::Input`].
#[derive(Clone, Copy, Debug)]
pub enum InputField {
    /// A part of the sequence of calls; its locus tells which.
    Sequence,
    /// A part of an argument of the call with this index.
    Argument {
        call: usize,
        index: usize,
        offset: u32,
    },
    /// A cell of the object whose pointer's gene has the bits `tag`.
    Object {
        tag: u32,
        offset: u64,
        depth: u8,
    },
    /// The length of a vector in such an object, by the offset of its end and the size of an element.
    Length {
        tag: u32,
        offset: u64,
        element_size: u64,
    },
    Global(GlobalId, u64),
    /// Whether the input sets a global, rather than leave it its initial value.
    SetsGlobal(GlobalId),
    Nondet(usize),
    StubResult(StubId, usize),
    /// Whether a stub writes through an argument, or else to globals.
    StubWrites(StubId, Option<usize>),
    StubWrite(StubId, StubTarget, u64),
}

/// Who supplies the bytes of an object.
#[derive(Clone, Copy, Debug)]
pub enum Supplier {
    Object {
        id: InputObjectId,
        tag: u32,
    },
    Global(GlobalId),
    /// The object holds the global's initial value, and the run has yet to choose whether to keep that.
    Initial(GlobalId),
    Stub(StubId, StubTarget),
}

/// The bytes of an object, from some offset on, that get their values when they are first read.
#[derive(Clone, Copy, Debug)]
pub struct LazyRegion {
    pub start: u64,
    /// The call and the owner in the loci of its genes.
    pub call: u16,
    pub owner: u64,
    pub supplier: Supplier,
    /// The number of pointers that lead here.
    pub depth: u8,
}
