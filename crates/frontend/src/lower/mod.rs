//! From LLVM's modules to one program.

mod aggregates;
mod builder;
mod calls;
mod complex;
mod control;
mod debug_types;
mod function;
mod globals;
mod instructions;
mod intrinsics;
mod library;
mod linker;
mod math;
mod names;
mod parameters;
mod probes;
mod sites;

pub(crate) use globals::{integer, zero};
pub(crate) use library::is_modelled;
pub(crate) use linker::Linker;
pub(crate) use names::readable_name;

/// The scalars of one LLVM value.
type Scalars = smallvec::SmallVec<[floatproof_program::ValueId; 2]>;
