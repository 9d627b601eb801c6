//! The compiler's output, and how it relates to the program: what a native run is built from.

use std::path::PathBuf;

use floatproof_environment::{Fusions, Mark};
use floatproof_program::{FunctionId, GlobalId, IdVec, ProbeId, UnitId};
use rustc_hash::FxHashMap;

use crate::llvm::Module;
use crate::probes::UnitProbes;
use crate::{Language, ProbeNote};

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
    /// What each name that the program uses stands for, in each unit.
    pub symbols: FxHashMap<(UnitId, String), Symbol>,
    /// What is special about the statements of each function, by their offset in its unit.
    pub marks: FxHashMap<FunctionId, FxHashMap<usize, Vec<Mark>>>,
    /// The ways to fuse each sum.
    pub fusions: Fusions,
    /// More about each probe.
    pub probe_notes: IdVec<ProbeId, ProbeNote>,
    /// The functions that lack probes because the compiler's coverage mapping is not understood.
    pub unmapped: Vec<FunctionId>,
}

/// What a global name stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Symbol {
    /// A function.
    Function(FunctionId),
    /// A variable.
    Global(GlobalId),
}
