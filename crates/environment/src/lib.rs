//! The one model of a program's surroundings: its callers, its stubs, its libraries and its build.
//!
//! Every belief about code that floatproof cannot see lives here. Engines hold none. Wherever it
//! can be, a belief is written as code, from the primitives `Havoc`, `Nondet` and `Stop::Assumption`:
//!
//! | Module | What it writes |
//! |---|---|
//! | [`library`] | the functions of libc, libm and the languages' run-time libraries |
//! | `stubs` | a body for each function that has none |
//! | `objects` | the drivers that construct objects and call their methods |
//! | `setup` | the calls of setup functions, and what hardware gives them |
//! | `registered` | the calls of what `signal` and `atexit` are given |
//! | `assume` | the user's assumptions and contracts, as tests |
//! | `well_formed` | the rules of library types for an entry's input, as tests |
//! | `fusion` | the products that a compiler may fuse into sums |
//! | `throws` | the runs of a function that end in a C++ exception, for the cleanups on its way |
//! | `threads` | the start of a thread, which has thread-local variables of its own |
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
//! | `separation`, `members`, `containers`, `overlap` | which inputs may overlap, and where a write then lands |
//! | `forgery` | what a witness does that no ordinary caller would |
//! | `effects` | a guess at which globals each function writes |
//! | `vectors` | which pointers of an input lead into one object |
//! | `scalars` | the values that a caller can give to one scalar |
//!
//! Internal to floatproof: this interface may change in any release.

mod additions;
mod assume;
mod close;
mod conditions;
mod configuration;
mod containers;
mod declared;
mod effects;
mod error;
mod escape;
mod forgery;
mod fusion;
pub mod library;
mod mark;
mod members;
mod misuse;
mod mode_changes;
mod names;
mod objects;
mod overlap;
mod regions;
mod registered;
mod roles;
mod scalars;
mod separation;
mod setup;
mod starts;
mod stubs;
mod surroundings;
mod threads;
mod throws;
mod vectors;
mod well_formed;

pub use additions::{Additions, add_unknown_function};
pub use assume::{Constants, UnusedAssumption, called_functions};
pub use close::{ClosedProgram, OpenProgram, close};
pub use configuration::{Acceptance, Assumption, Configuration, Subject};
pub use effects::written_globals;
pub use error::Error;
pub use escape::{Escapes, numbered_addresses};
pub use forgery::{Forgery, forgeries, is_kept_by_callers, is_possible, is_searched, may_precede};
pub use fusion::{Contraction, Contractions, Fusion, FusionScope, Fusions};
pub use mark::Mark;
pub use members::MemberKey;
pub use names::{is_constructor, is_of_library, most_similar, name_matches, pattern, spellings};
pub use objects::{
    Interface, NamedObject, Payload, Privacy, Record, Scope, Tag, is_named_like_constructor,
};
pub use overlap::{Access, Landing, Written};
pub use regions::{Region, Regions};
pub use roles::{assign_roles, is_whole, open_to_unlinked_code, stub_outputs};
pub use scalars::{InputScalar, Values, parameter_scalars};
pub use separation::Separation;
pub use setup::SetupCall;
pub use starts::{Starts, gcd, modulo};
pub use surroundings::{StubWrites, Surroundings};
pub use threads::OTHER_THREADS;
pub use vectors::{VectorEnd, is_vector, vector_end};
