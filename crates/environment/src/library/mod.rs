//! The functions of libc, libm and the languages' run-time libraries.
//!
//! A function is modelled in one of three ways. The first is the one to try first.
//!
//! | Way | Where | For |
//! |---|---|---|
//! | a body in C | `written`, `scan` and `linked`, with the folder `c` | whatever C can say |
//! | instructions in place of the call | `table` names the model, and `calls` writes it | primitives, and operations with a site |
//! | a confined stub with a contract | `known` | a function whose result comes from outside |
//!
//! Any other function without a body is a plain stub, and `bytes` says where one gives any bits. `spelling` tells the variants of a name, and
//! `host` how native runs and C programs relate to the host's own library.

mod bytes;
mod calls;
mod classify;
mod complex;
mod complex_functions;
mod expansion;
mod host;
mod known;
mod linked;
mod math;
mod print;
mod rounding;
mod scan;
mod soft_float;
mod spelling;
mod table;
mod written;

pub(crate) use bytes::{allow_for_bytes, fill_buffer};
pub use classify::class;
pub use expansion::{Call, Expansion, Linking, Uses};
pub use host::{
    host_symbol, is_of_libstdcxx, is_system_function, is_system_variable, may_run_imitation,
    replaced_result,
};
pub(crate) use known::{KnownStubs, Writes, contracts, is_beyond_witnesses, may_invent_writes};
pub use linked::{STRING_INSTANCES, Source, is_of_string, source_of};
pub use print::format_argument;
pub use rounding::saves_or_restores_mode;
pub use table::{
    OPAQUE, acts_on_floats, has_model, is_modelled, is_more_than_stub, opaque_construct,
    prints_argument_list, returns_twice, unsupported_use,
};
pub use written::{Written, written, written_text};
