//! The compiler's output, and how it relates to the program: what a native run is built from.

use std::path::PathBuf;

use floatproof_program::{FunctionId, GlobalId, IdVec, ProbeId, SiteId, Stop, define_ids};
use rustc_hash::FxHashMap;

use crate::llvm::Module;
use crate::probes::UnitProbes;
use crate::{Language, ProbeNote};

define_ids! {
    /// A compiled source file.
    UnitId;
}

/// A compiled source file.
#[derive(Debug)]
pub struct Unit {
    /// How it was compiled.
    pub recipe: Recipe,
    /// The compiler's output.
    pub module: Module,
    pub(crate) probes: UnitProbes,
}

impl Unit {
    /// Whether floatproof supplies it, so that it has no file.
    pub fn is_built_in(&self) -> bool {
        self.recipe.path.as_os_str().is_empty()
    }
}

/// How one file is compiled.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// Its absolute path.
    pub path: PathBuf,
    /// Its language.
    pub language: Language,
    /// The folder that its flags are relative to.
    pub directory: PathBuf,
    /// The compiler of the user's build; empty if there is no database.
    pub compiler: String,
    /// The user's flags, without input and output.
    pub flags: Vec<String>,
}

/// The compiler's output, and how it relates to the program.
#[derive(Debug, Default)]
pub struct Listing {
    /// The compiled files, the sources first.
    pub units: IdVec<UnitId, Unit>,
    /// What the lowering of the units noted.
    pub links: Links,
}

/// How the units' text relates to the program.
#[derive(Debug, Default)]
pub struct Links {
    /// The unit that defines each function, or that declares it if none does.
    pub function_units: IdVec<FunctionId, UnitId>,
    /// The same for each global; `None` for one that a model made up.
    pub global_units: IdVec<GlobalId, Option<UnitId>>,
    /// What each name that the program uses stands for, in each unit.
    pub symbols: FxHashMap<(UnitId, String), Symbol>,
    /// What is special about the statements of each function, by their offset in its unit.
    pub marks: IdVec<FunctionId, FxHashMap<usize, Vec<Mark>>>,
    /// The products that each sum may take in. A draw decides on each in turn, until one is fused.
    pub fusions: FxHashMap<(FunctionId, SiteId), Vec<Fusion>>,
    /// More about each probe.
    pub probe_notes: IdVec<ProbeId, ProbeNote>,
    /// The functions that lack probes because the compiler's coverage mapping is not understood.
    pub unmapped: Vec<FunctionId>,
}

/// A way to compute a sum as a fused multiply-add.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fusion {
    /// The product, as the same call of the function last computed it.
    pub product: SiteId,
    /// Which operand of the sum it is.
    pub operand: usize,
    /// Whether it counts as negative in the sum.
    pub negated: bool,
}

/// What a global name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// A function.
    Function(FunctionId),
    /// A variable.
    Global(GlobalId),
}

/// What a native run must do at a statement, to agree with the program.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Mark {
    /// Watch it as this site. A statement with several sites has a mark for each, in order.
    Site(SiteId),
    /// Do not run it; it passes this probe, with its second argument as the truth value.
    Probe(ProbeId),
    /// It is a power, and the site before this mark multiplies the two values with these numbers.
    /// The base is number 0, and each product gets the next.
    Factors(usize, usize),
    /// It calls this copy of a library function.
    Copy(FunctionId),
    /// It calls this function without a body.
    Stub(FunctionId),
    /// It calls a function that the program models, and that is safe to run.
    Library,
    /// Do not run it; its result is the next draw, with these bits kept.
    Draw(u64),
    /// Do not run it; its result is this integer, if it has one.
    Skip(u64),
    /// It calls `lgamma`; afterwards, copy the library's `signgam` to this global.
    SignOfGamma(GlobalId),
    /// It reads volatile memory.
    Volatile,
    /// It sets the rounding mode; any other argument than this is not modelled.
    SetRounding(u64),
    /// Before it, the next draw decides whether an exception is caught, which is not modelled.
    MayCatch,
    /// The run ends here.
    Stop(Stop),
    /// It is not modelled, so the run cannot go on.
    Unsupported,
}
