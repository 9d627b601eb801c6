//! The functions of libc, libm and the languages' run-time libraries.
//!
//! A function is modelled in one of three ways. The first is the one to try first.
//!
//! | Way | Where | For |
//! |---|---|---|
//! | a body in C | `written`, and the C files beside it | whatever C can say |
//! | instructions in place of the call | `table` names the model, and `calls` writes it | primitives, and operations with a site |
//! | a stub with a contract | `contracts` | a function that may write its arguments, with a known range |
//!
//! Any other function without a body is a plain stub. `host` says how native runs and C programs
//! relate to the host's own library.

mod calls;
mod classify;
mod complex;
mod contracts;
mod expansion;
mod host;
mod math;
mod rounding;
mod table;
mod written;

pub use classify::class;
pub(crate) use contracts::contracts;
pub use expansion::{Call, Expansion, Linking, Uses};
pub use host::{host_symbol, is_system_function, is_system_variable, replaced_result};
pub use rounding::saves_or_restores_mode;
pub use table::{
    acts_on_floats, is_modelled, prints_argument_list, returns_twice, unsupported_use,
};
pub use written::{Source, source_of};
