//! The one model of a program's surroundings: its callers, its stubs, its libraries and its build.
//!
//! Every belief about code that floatproof cannot see lives here. Engines hold none. Wherever it
//! can be, a belief is written as code, from the primitives `Havoc`, `Nondet` and `Stop::Assumption`:
//!
//! | Module | What it writes |
//! |---|---|
//! | [`library`] | the functions of libc, libm and the languages' run-time libraries |
//! | `stubs` | a body for each function that has none |
//! | `registered` | the calls of what `signal` and `atexit` are given |
//! | `assume` | the user's assumptions and contracts, as tests |
//! | `well_formed` | the rules of library types for an entry's input, as tests |
//! | `fusion` | the products that a compiler may fuse into sums |
//! | `mode_changes` | what follows a change of the rounding mode |
//! | `roles`, `conditions` | which globals are inputs, and what the user accepts |
//!
//! The front end asks [`library`] about each call while it lowers. Then [`close`] does the rest, and
//! gives a *closed program*, in which every function has a body.
//!
//! What cannot be code is a table that engines read, [`Surroundings`]:
//!
//! | Module | What it tells |
//! |---|---|
//! | `escape` | which globals and functions outside code can get at |
//! | `regions`, `declared` | what input memory holds |
//! | `separation`, `members`, `overlap` | which inputs may overlap, and where a write then lands |
//! | `scalars` | the values that a caller can give to one scalar |
//!
//! Internal to floatproof: this interface may change in any release.

mod additions;
mod assume;
mod close;
mod conditions;
mod configuration;
mod declared;
mod error;
mod escape;
mod forgery;
mod fusion;
pub mod library;
mod mark;
mod members;
mod mode_changes;
mod names;
mod overlap;
mod regions;
mod registered;
mod roles;
mod scalars;
mod separation;
mod starts;
mod stubs;
mod surroundings;
mod well_formed;

pub use additions::Additions;
pub use assume::{Constants, UnusedAssumption, called_functions};
pub use close::{ClosedProgram, OpenProgram, close};
pub use configuration::{Acceptance, Assumption, Configuration, Subject};
pub use error::Error;
pub use escape::{Escapes, numbered_addresses};
pub use forgery::{Forgery, forgeries};
pub use fusion::{Contraction, Contractions, Fusion, FusionScope, Fusions};
pub use mark::Mark;
pub use members::MemberKey;
pub use names::{most_similar, name_matches, pattern, spellings};
pub use overlap::{Access, Landing};
pub use regions::{Region, Regions};
pub use roles::{assign_roles, stub_outputs};
pub use scalars::{InputScalar, Values, parameter_scalars};
pub use separation::Separation;
pub use starts::Starts;
pub use surroundings::{StubWrites, Surroundings};
