//! Sets of values, and the ways to split and to widen them.

pub mod offsets;
pub mod pointer;
pub mod set;
pub mod split;
pub mod widen;
