//! From LLVM's modules to one program.

mod aggregates;
mod assembly;
mod assume;
mod builder;
mod calls;
mod complex;
mod control;
mod debug_types;
mod declared;
mod foreign;
mod function;
mod fusion;
mod globals;
mod instructions;
mod intrinsics;
mod library;
mod linker;
mod math;
mod names;
mod parameters;
mod powers;
mod probes;
mod sites;

pub(crate) use assume::Assumptions;
pub(crate) use debug_types::is_unsigned;
pub(crate) use foreign::is_in_library;
pub(crate) use globals::{integer, zero};
pub use library::is_modelled;
pub(crate) use linker::Linker;
pub(crate) use math::is_math;
pub(crate) use names::{demangled, readable_name};

/// The scalars of one LLVM value.
type Scalars = smallvec::SmallVec<[floatproof_program::ValueId; 2]>;
