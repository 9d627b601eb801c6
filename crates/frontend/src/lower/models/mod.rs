//! What stands in for code that has no body: the library, LLVM's intrinsics and some assembly.

mod assembly;
mod complex;
mod intrinsics;
pub(super) mod library;
pub(super) mod math;
mod powers;
mod rounding;
