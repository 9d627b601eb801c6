//! The state of writing the test of one assumption.

use std::collections::BTreeSet;

use floatproof_program::{Builder, Constant, GlobalId, Program, Signedness, ValueId};
use rustc_hash::FxHashMap;

use super::scope::Scope;

/// A scalar, and whether C reads it as signed.
#[derive(Clone, Copy)]
pub(super) struct Number {
    pub value: ValueId,
    pub signedness: Signedness,
}

/// What an assumption depends on.
#[derive(Default)]
pub(super) struct Uses {
    pub variables: bool,
    pub globals: BTreeSet<GlobalId>,
    /// The addresses that it reads; `None` for one that is not constant.
    pub reads: Vec<Option<Constant>>,
}

pub(super) struct Checker<'c> {
    pub code: &'c mut Builder,
    pub program: &'c Program,
    pub scope: &'c Scope<'c>,
    /// The values of the scope's scalars.
    pub scalars: &'c [ValueId],
    /// What a volatile read has just given; it stands for the memory that is read.
    pub just_read: Option<ValueId>,
    /// The narrower number that each exact conversion started from.
    pub widened: FxHashMap<ValueId, Number>,
    pub uses: Uses,
}
