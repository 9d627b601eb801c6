//! A linked program: its functions, globals and source tables.

use std::path::PathBuf;

use crate::{
    Body, Constant, FileId, FunctionId, GlobalId, IdVec, Probe, ProbeId, Site, SiteId, SourceType,
    SourceTypeId, Type,
};

/// Everything that the entries can reach, linked across files.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The machine that the code was compiled for. It is always little-endian.
    pub target: Target,
    /// Functions with and without a body.
    pub functions: IdVec<FunctionId, Function>,
    /// Variables and constants with static storage.
    pub globals: IdVec<GlobalId, Global>,
    /// Copies of one source operation, as from a header that many files include, share a site.
    pub sites: IdVec<SiteId, Site>,
    /// Empty unless the program was built for coverage.
    pub probes: IdVec<ProbeId, Probe>,
    /// Absolute paths of the source files.
    pub files: IdVec<FileId, PathBuf>,
    /// Types as the source declares them, for naming and shaping inputs.
    pub source_types: IdVec<SourceTypeId, SourceType>,
}

/// What the semantics need to know of the target machine.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// The compiler's name for it.
    pub triple: String,
    /// The size of a pointer in memory.
    pub pointer_bytes: u8,
}

impl Default for Target {
    fn default() -> Self {
        Self { triple: String::new(), pointer_bytes: 8 }
    }
}

/// The lowest address without an object that a run may use. Those below it are null plus the offset
/// of a field, but a processor with 16-bit pointers has its devices there.
pub fn first_device_address(pointer_bytes: u8) -> u32 {
    if pointer_bytes <= 2 { 1 } else { 256 }
}

/// A place in the source, as the compiler's debug information gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    /// The file.
    pub file: FileId,
    /// Counted from 1.
    pub line: u32,
    /// In bytes, counted from 1; 0 if not known.
    pub column: u32,
}

/// A function. Without a body it is a *stub*: it may return any finite value, write through its
/// pointer arguments and to external globals, and call any function whose address it can see.
#[derive(Clone, Debug)]
pub struct Function {
    /// The name as a person would write it.
    pub name: String,
    /// The name in the compiler's output.
    pub symbol: String,
    /// Whether other files can call it.
    pub external: bool,
    /// Where it is defined.
    pub position: Option<Position>,
    /// The scalars that a call passes. Extra arguments of a variadic call are dropped.
    pub parameters: Vec<Type>,
    /// The scalars that it returns.
    pub results: Vec<Type>,
    /// Its parameters as the source declares them, in order.
    pub source_parameters: Vec<SourceParameter>,
    /// Its result as the source declares it.
    pub source_result: Option<SourceTypeId>,
    /// Its code.
    pub body: Option<Body>,
}

/// One parameter of the source, and the scalars that the calling convention makes of it.
#[derive(Clone, Debug)]
pub struct SourceParameter {
    /// Its name.
    pub name: String,
    /// Its declared type.
    pub source_type: SourceTypeId,
    /// How it is passed.
    pub passing: Passing,
}

/// How a source parameter reaches the function. A pointer in [`Function::parameters`] that no
/// source parameter names points to room for the result.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Passing {
    /// In scalars: the index of each in [`Function::parameters`], and its byte offset in the value.
    Direct(Vec<(usize, u64)>),
    /// By the address of the value, which is never null; the index of that pointer.
    Indirect(usize),
}

/// A variable or constant with static storage.
#[derive(Clone, Debug)]
pub struct Global {
    /// The name as a person would write it.
    pub name: String,
    /// The name in the compiler's output.
    pub symbol: String,
    /// Its size in bytes; `None` for an array that is declared without a length.
    pub size: Option<u64>,
    /// Whether other files can name it.
    pub external: bool,
    /// Whether it is read-only.
    pub constant: bool,
    /// Its initial scalars by rising byte offset; other bytes are zero. `None` if it is only declared.
    pub initial: Option<Vec<(u64, Constant)>>,
    /// Its declared type.
    pub source_type: Option<SourceTypeId>,
    /// Where it is defined.
    pub position: Option<Position>,
}

impl Global {
    /// The bytes that a run gives it: its size, or plenty if that is not known.
    pub fn room(&self) -> u64 {
        self.size.unwrap_or(1 << 24)
    }
}
