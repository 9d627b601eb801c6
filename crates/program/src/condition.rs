//! What a proof may need of a program's surroundings beyond what is taken for granted.

use crate::{FunctionId, GlobalId};

/// A restriction on callers, stubs or the build. A proof holds under one only if it is accepted.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Condition {
    /// What a function's parameter leads to, by its index among the source's parameters, overlaps
    /// neither itself, nor a global, nor what other such parameters lead to.
    Separate(FunctionId, usize),
    /// What the pointers in a global lead to overlaps neither itself nor any global's memory.
    SeparateGlobal(GlobalId),
    /// Only the checked code writes this global.
    Owned(GlobalId),
    /// A stub, or every unknown function, writes nothing but its arguments, keeps no pointer and
    /// calls nothing back.
    Stub(Option<FunctionId>),
    /// The code is built without `-ffast-math` or its parts.
    Strict,
}

/// The classes of conditions, which can be accepted as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ConditionClass {
    /// Pointers do not overlap.
    Separate,
    /// Only the checked code writes a global.
    Owned,
    /// Stubs keep to their arguments.
    Stubs,
    /// The build keeps to IEEE 754.
    Strict,
}

impl Condition {
    /// Its class.
    pub fn class(self) -> ConditionClass {
        match self {
            Condition::Separate(..) | Condition::SeparateGlobal(_) => ConditionClass::Separate,
            Condition::Owned(_) => ConditionClass::Owned,
            Condition::Stub(_) => ConditionClass::Stubs,
            Condition::Strict => ConditionClass::Strict,
        }
    }
}
