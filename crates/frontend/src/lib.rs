//! From source files to programs, through LLVM text.
//!
//! [`load`] compiles the sources in child processes, links what the entries can reach, and lowers
//! it to a [`floatproof_program::Program`].
//!
//! | Module | Its step |
//! |---|---|
//! | `compile` | chooses files and flags, and runs each compiler as a [`process`] with limits |
//! | [`llvm`] | reads the text that they write |
//! | `probes` | for coverage, turns clang's counters into probes |
//! | `entries` | chooses the entries and the setup functions |
//! | `lower` | links, lowers, models the library, and adds the user's assumptions |
//! | `tidy` | puts each body into SSA form |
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
mod constants;
mod entries;
mod error;
mod listing;
pub mod llvm;
mod load;
mod lower;
mod probes;
pub mod process;
mod processor;
mod project;
mod request;
mod tidy;

pub use compile::{Language, MACRO_PREFIX};
pub use entries::name_matches;
pub use error::{Error, Warning, most_similar};
pub use listing::{Fusion, Links, Listing, Mark, Recipe, Symbol, Unit, UnitId};
pub use load::{from_c, from_c_with, load};
pub use lower::is_modelled;
pub use probes::ProbeNote;
pub use project::{Project, UnusedAssumption};
pub use request::{Assumption, Options, Request, Subject, SymbolicMacro};
