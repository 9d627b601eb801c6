//! From LLVM's modules to one program.
//!
//! - `link` resolves names across units, and asks for each function and global that is reachable.
//! - `body` lowers one function, statement by statement, with a `builder`.
//! - `models` stands in for the library, LLVM's intrinsics and some assembly.
//! - `types` finds the source's types and parameters, which name and shape the inputs.
//! - `assume`, `fusion` and `environment` then add to the finished bodies.
//!
//! What is not modelled becomes `Op::Unsupported`. It is never left out.

mod assume;
mod body;
mod builder;
mod environment;
mod fusion;
mod link;
mod models;
mod types;

pub(crate) use assume::Assumptions;
pub(crate) use link::Linker;
pub(crate) use link::foreign::is_in_library;
pub(crate) use link::names::{demangled, file_path, readable_name};
pub use models::library::is_modelled;
pub(crate) use models::library::{acts_on_floats, library_contracts};
pub(crate) use types::is_unsigned;

/// The scalars of one LLVM value.
type Scalars = smallvec::SmallVec<[floatproof_program::ValueId; 2]>;
