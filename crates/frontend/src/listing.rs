//! The compiler's output, and how it relates to the program: what a native run is built from.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use floatproof_environment::{Contraction, Fusions, Mark};
use floatproof_program::{FunctionId, GlobalId, IdVec, ProbeId, UnitId};
use rustc_hash::FxHashMap;

use crate::compile::Directive;
use crate::llvm::Module;
use crate::probes::UnitProbes;
use crate::{Language, ProbeNote, Warning};

/// A compiled source file.
#[derive(Debug)]
pub struct Unit {
    /// How it was compiled.
    pub recipe: Recipe,
    /// The compiler's output.
    pub module: Module,
    pub(crate) probes: UnitProbes,
    pub(crate) facts: BuildFacts,
}

/// What is true of a unit in the user's build, and its module does not show.
#[derive(Debug, Default)]
pub(crate) struct BuildFacts {
    pub contraction: Contraction,
    /// What lets the compiler change results, in words for the user.
    pub unsafe_math: Vec<String>,
    /// Whether its language, its compiler or its source lets objects of different types overlap.
    pub any_types_alias: bool,
    /// Whether libgcc's routines for Arm may compute its sums of doubles.
    pub has_soft_doubles: bool,
    pub parallel: Vec<Directive>,
    /// The flags with which clang reads the same text again.
    pub overlay_flags: Vec<OsString>,
    pub warnings: Vec<Warning>,
}

impl Unit {
    pub(crate) fn new(recipe: Recipe, module: Module) -> Self {
        Self { recipe, module, probes: UnitProbes::default(), facts: BuildFacts::default() }
    }

    /// Whether another has the same code and the same arithmetic.
    pub(crate) fn means_the_same_as(&self, other: &Unit) -> bool {
        let [own, others] = [self, other].map(|Unit { module, facts, .. }| {
            let code: Vec<&str> = module.items.iter().map(|it| module.item_text(it)).collect();
            (code, facts.contraction, &facts.unsafe_math, &facts.parallel)
        });
        own == others
    }

    /// Whether floatproof supplies it, so that it has no file.
    pub fn is_built_in(&self) -> bool {
        self.recipe.path.as_os_str().is_empty()
    }
}

/// How one file is compiled.
#[derive(Clone, Debug)]
pub struct Recipe {
    /// Its absolute path, which may be a link.
    pub path: PathBuf,
    /// Its language.
    pub language: Language,
    /// The folder that its flags are relative to.
    pub directory: PathBuf,
    /// The compiler of the user's build; empty if there is no database.
    pub compiler: String,
    /// The build's flags in its compiler's spelling, without the input.
    pub flags: Vec<String>,
    /// The flags that the user adds, in GCC's spelling.
    pub added_flags: Vec<String>,
    /// What Cargo says of it, if it is the root of a package's crate.
    pub cargo: Option<Arc<CargoCrate>>,
    /// If it is a header that the user has named: those patterns for entries that name instances.
    pub header_entries: Option<Vec<String>>,
}

/// What a crate of a Cargo package needs besides its flags.
#[derive(Debug)]
pub struct CargoCrate {
    /// The variables that its macros may read.
    pub(crate) environment: Vec<(String, String)>,
    /// The files and folders of it that the user has named, if any.
    pub(crate) named: Vec<PathBuf>,
    /// The folders of the dependencies that come from a registry or from Git.
    pub(crate) foreign_folders: Vec<PathBuf>,
    /// The LLVM text of the other crates of its build.
    pub(crate) other_modules: Vec<PathBuf>,
}

impl Recipe {
    /// That of a file without a command.
    pub(crate) fn plain(path: PathBuf, language: Language, directory: PathBuf) -> Self {
        let (compiler, flags, added_flags) = Default::default();
        Self {
            path,
            language,
            directory,
            compiler,
            flags,
            added_flags,
            cargo: None,
            header_entries: None,
        }
    }

    /// Whether the functions of one of its files may be entries. A crate's root stands for all.
    pub(crate) fn has_entries_in(&self, file: &Path) -> bool {
        let named = self.cargo.as_ref().map_or(&[][..], |it| &it.named);
        let holds = |it: &PathBuf| {
            *it == self.path
                || file.starts_with(it)
                || file.canonicalize().ok() == it.canonicalize().ok()
        };
        named.is_empty() || named.iter().any(holds)
    }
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
