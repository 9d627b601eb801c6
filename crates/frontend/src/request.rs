//! What to load, and how.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use floatproof_environment::{Acceptance, Assumption, NamedObject};
use floatproof_float::Rounding;

use crate::Store;

/// The code to load.
#[derive(Clone, Debug, Default)]
pub struct Request {
    /// The files whose functions are entries. If there are none, all files of the database.
    pub sources: Vec<PathBuf>,
    /// A `compile_commands.json`, or its folder. If neither this nor `flags` is given, one is
    /// looked for in `.` and `build/`.
    pub database: Option<PathBuf>,
    /// Compiler flags; they follow those of the database.
    pub flags: Vec<String>,
    /// The name of a compiler to take the database's for.
    pub compiler: Option<String>,
    /// Patterns for the database's flags that the user knows to be harmless.
    pub ignored_flags: Vec<String>,
    /// Patterns for the names of the entries. If there are none, all external functions.
    pub functions: Vec<String>,
    /// The functions that run once, first, each with its arguments if it takes any.
    pub setup: Vec<String>,
    /// What to put into the program.
    pub options: Options,
    /// Set it to give up, with [`crate::Error::Stopped`].
    pub stop: Arc<AtomicBool>,
    /// The end of the user's time. Compilers are ended then, with [`crate::Error::OutOfTime`].
    pub deadline: Option<Instant>,
    /// Where the compilers' output is kept for later loads.
    pub store: Option<Arc<dyn Store>>,
}

/// Choices that change the program.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Whether signed arithmetic and integer division are sites.
    pub integer_sites: bool,
    /// Whether what is ensured, and what the code could break of the assumptions, has sites.
    pub contract_sites: bool,
    /// Whether statements and conditions get probes.
    pub probes: bool,
    /// Whether a product may be fused into a sum, whatever the build says.
    pub fma: bool,
    /// The mode that `fegetround` reports.
    pub rounding: Rounding,
    /// What the user promises about inputs.
    pub assumptions: Vec<Assumption>,
    /// The conditions that the user accepts.
    pub acceptances: Vec<Acceptance>,
    /// The constructors and methods that the user names.
    pub objects: Vec<NamedObject>,
    /// Patterns for the stubs that write nothing.
    pub pure_stubs: Vec<String>,
    /// The macros that become inputs.
    pub symbolic_macros: Vec<SymbolicMacro>,
}

/// A macro that stands for any value of a type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SymbolicMacro {
    /// Its name.
    pub name: String,
    /// An arithmetic type of C.
    pub c_type: String,
}
