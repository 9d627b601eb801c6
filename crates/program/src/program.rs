//! A linked program: its functions, globals and source tables.

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use floatproof_float::MathLibrary;

use crate::{
    Body, Callers, Constant, Contract, FileId, FunctionId, GlobalId, IdVec, Position, Probe,
    ProbeId, Processor, Shape, Signedness, Site, SiteId, SourceType, SourceTypeId, Type, UnitId,
};

/// Everything that the entries can reach, linked across files.
#[derive(Clone, Debug, Default)]
pub struct Program {
    /// The machine that the code was compiled for. It is always little-endian.
    pub target: Target,
    /// What its build lets the compiler do.
    pub licence: Licence,
    /// Its functions.
    pub functions: IdVec<FunctionId, Function>,
    /// Variables and constants with static storage.
    pub globals: IdVec<GlobalId, Global>,
    /// Copies of one source operation, as from a header that many files include, share a site.
    pub sites: IdVec<SiteId, Site>,
    /// What the sites of contracts test.
    pub contracts: BTreeMap<SiteId, Contract>,
    /// Empty unless the program was built for coverage.
    pub probes: IdVec<ProbeId, Probe>,
    /// Absolute paths of the source files.
    pub files: IdVec<FileId, PathBuf>,
    /// Types as the source declares them, for naming and shaping inputs.
    pub source_types: IdVec<SourceTypeId, SourceType>,
    /// For the unknown function of each virtual call, the overrides in the program's own tables.
    pub overrides: BTreeMap<FunctionId, BTreeSet<FunctionId>>,
    /// How its callers use it. It is empty until the program is closed.
    pub callers: Callers,
}

impl Program {
    /// The nameless source type of a scalar that no declaration describes.
    pub fn plain_type(&mut self, ty: Type) -> SourceTypeId {
        let shape = match ty {
            Type::BOOL => Shape::Bool,
            Type::Int(_) => Shape::Int(Signedness::Signed),
            Type::Float(format) => Shape::Float(format),
            Type::Pointer => Shape::Pointer { target: None, read_only: false, nullable: true },
        };
        let size = ty.stride(self.target.pointer_bytes);
        let wanted = SourceType { name: String::new(), size, shape };
        let known = self.source_types.enumerated().find(|(_, it)| **it == wanted).map(|it| it.0);
        known.unwrap_or_else(|| self.source_types.push(wanted))
    }

    /// Whether a call through a pointer has the types for a function. It may pass more, and ignore
    /// results. Any other call of that function is undefined.
    pub fn fits_call(&self, id: FunctionId, unknown: FunctionId) -> bool {
        let (own, call) = (&self.functions[id], &self.functions[unknown]);
        call.parameters.starts_with(&own.parameters) && own.results.starts_with(&call.results)
    }

    /// The function that a call through a pointer runs, if the pointer holds `held`. See
    /// [`crate::Callee::Indirect`].
    pub fn indirect_callee(&self, held: FunctionId, unknown: FunctionId) -> FunctionId {
        let (own, call) = (&self.functions[held], &self.functions[unknown]);
        let same_types = own.parameters == call.parameters && own.results == call.results;
        if own.is_generated() && !same_types { unknown } else { held }
    }
}

/// What the flags of any unit let its compiler do, or keep it from doing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Licence {
    /// Whether it may change floating-point results, as with `-ffast-math`.
    pub unsafe_math: bool,
    /// Whether objects of different types may overlap, as with `-fno-strict-aliasing`.
    pub any_types_alias: bool,
}

/// What the semantics need to know of the target machine.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// The compiler's name for it.
    pub triple: String,
    /// The size of a pointer in memory.
    pub pointer_bytes: u8,
    /// The math library that its build links.
    pub math_library: MathLibrary,
}

impl Target {
    /// Its family of processors.
    pub fn processor(&self) -> Processor {
        Processor::of(&self.triple)
    }
}

impl Default for Target {
    fn default() -> Self {
        Self { triple: String::new(), pointer_bytes: 8, math_library: MathLibrary::default() }
    }
}

/// The lowest address without an object that a run may use. Those below it are null plus the offset
/// of a field, but a processor with 16-bit pointers has its devices there.
pub fn first_device_address(pointer_bytes: u8) -> u32 {
    if pointer_bytes <= 2 { 1 } else { 256 }
}

/// A function.
#[derive(Clone, Debug)]
pub struct Function {
    /// The name as a person would write it.
    pub name: String,
    /// The name in the compiler's output.
    pub symbol: String,
    /// Where its body comes from.
    pub definition: Definition,
    /// The unit that defines it, or else one that declares or calls it.
    pub unit: UnitId,
    /// What its language says of the memory behind its parameters.
    pub aliasing: Aliasing,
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
    /// Its code. A generated body is empty until the program is closed.
    pub body: Body,
}

/// Which parameters lead to memory that nothing else can write or see written during a call.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Aliasing {
    /// The pointers with these indices, such as those declared `restrict`.
    Restricted(Vec<usize>),
    /// All whose types hold no cell and no raw pointer.
    Rust,
    /// All: they are dummy arguments.
    Fortran,
}

impl Default for Aliasing {
    fn default() -> Self {
        Aliasing::Restricted(Vec::new())
    }
}

/// Where the body of a function comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Definition {
    /// It is compiled from source.
    Source,
    /// The sources only declare it, so it is generated.
    Stub,
    /// It is generated, and stands for every function of its type that the program does not name.
    Unknown,
    /// It is generated, and calls the program's functions as a caller would.
    Driver,
}

impl Function {
    /// Whether the sources only declare it.
    pub fn is_stub(&self) -> bool {
        self.definition == Definition::Stub
    }

    /// Whether it stands for code outside the program. It then has no site, probe, loop or call.
    pub fn is_generated(&self) -> bool {
        matches!(self.definition, Definition::Stub | Definition::Unknown)
    }

    /// A function without parameters that stands for a caller of one like this.
    pub fn driver(name: String, like: &Function, body: Body) -> Self {
        Self {
            symbol: name.clone(),
            name,
            definition: Definition::Driver,
            unit: like.unit,
            aliasing: Aliasing::default(),
            external: false,
            position: like.position,
            parameters: Vec::new(),
            results: Vec::new(),
            source_parameters: Vec::new(),
            source_result: None,
            body,
        }
    }

    /// Whether it stands for a caller.
    pub fn is_driver(&self) -> bool {
        self.definition == Definition::Driver
    }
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

impl Passing {
    /// The indices in [`Function::parameters`] that it takes.
    pub fn scalars(&self) -> impl Iterator<Item = usize> {
        let (parts, pointer) = match self {
            Passing::Direct(parts) => (&parts[..], None),
            &Passing::Indirect(index) => (&[][..], Some(index)),
        };
        parts.iter().map(|part| part.0).chain(pointer)
    }
}

/// A variable or constant with static storage.
#[derive(Clone, Debug)]
pub struct Global {
    /// The name as a person would write it.
    pub name: String,
    /// The name in the compiler's output.
    pub symbol: String,
    /// The unit that defines it, or else one that declares it; `None` if a model added it.
    pub unit: Option<UnitId>,
    /// Where its value comes from.
    pub role: GlobalRole,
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

/// Where the value of a global comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GlobalRole {
    /// It always holds its initial value.
    Constant,
    /// It starts at its initial value, and keeps what setup and earlier calls wrote.
    Evolving,
    /// It may hold any value when an entry is called. In a run whose input sets no part of it, it
    /// evolves from its initial value if it has one.
    Input,
}

impl Global {
    /// The bytes that a run gives it: its size, or plenty if that is not known.
    pub fn room(&self) -> u64 {
        self.size.unwrap_or(1 << 24)
    }
}
