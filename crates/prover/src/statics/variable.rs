//! The numbers in static memory that an invariant can relate.

use floatproof_program::{GlobalId, Type};

use crate::sets::set::Set;

/// A number at a fixed place that only the program writes.
#[derive(Clone, Debug)]
pub(crate) struct Variable {
    pub global: GlobalId,
    pub offset: i64,
    pub ty: Type,
    /// What it holds after setup.
    pub initial: Set,
    /// What it holds between any two calls.
    pub known: Set,
}
