//! From source files to programs, through LLVM text.
//!
//! [`load`] compiles the sources in child processes, links what the entries can reach, and lowers
//! it to a [`floatproof_program::Program`]. [`floatproof_environment`] models the library and closes
//! the program.
//!
//! | Module | Its step |
//! |---|---|
//! | `compile` | chooses files and flags, and runs each compiler as a [`process`] with limits |
//! | [`llvm`] | reads the text that they write |
//! | `rewrite` | spells out intrinsics, assembly and variable arguments in plain instructions |
//! | `probes` | for coverage, turns clang's counters into probes |
//! | `entries`, `visibility`, `roots` | choose the entries and the setup functions |
//! | `related`, `records` | find the constructors and methods of what the entries take |
//! | `lower` | links and lowers, with `names`, `spelling` and `debug_info` |
//!
//! The [`Project`] also keeps the compilers' text as a [`Listing`], from which native runs are built.
//!
//! ```
//! let project = floatproof_frontend::from_c("double half(double x) { return x / 2; }");
//! assert_eq!(project.program.sites.len(), 1);
//! ```
//!
//! Internal to floatproof: this interface may change in any release.

mod compile;
mod debug_info;
mod entries;
mod error;
mod listing;
pub mod llvm;
mod load;
mod lower;
mod modes;
mod names;
mod probes;
pub mod process;
mod project;
mod records;
mod related;
mod request;
mod rewrite;
mod roots;
mod spelling;
mod visibility;

pub use compile::{Language, MACRO_PREFIX, Store, cargo_flag_length, digest};
pub use error::{Error, Warning};
pub use listing::{CargoCrate, Links, Listing, Recipe, Symbol, Unit};
pub use load::{from_c, from_c_with, load};
pub use probes::ProbeNote;
pub use project::Project;
pub use request::{Options, Request, SymbolicMacro};
