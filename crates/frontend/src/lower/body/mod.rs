//! Lowering one function.

mod aggregates;
mod assembly;
mod calls;
mod control;
mod function;
mod instructions;
mod intrinsics;
mod lowering;
mod modes;
mod orders;
mod powers;
mod sites;
mod unsupported;

pub(super) use function::lower_body;
use lowering::Lowering;
