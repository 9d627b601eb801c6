//! The state of writing the test of one assumption.

use std::collections::BTreeSet;

use floatproof_program::{BlockId, Builder, Constant, GlobalId, Program, Signedness, ValueId};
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

impl Uses {
    /// The one address that it reads, if it depends on nothing else.
    pub fn sole_address(&self) -> Option<Constant> {
        let first = (*self.reads.first()?)?;
        (!self.variables && self.reads.iter().all(|&it| it == Some(first))).then_some(first)
    }
}

pub(super) struct Checker<'c> {
    pub code: &'c mut Builder,
    pub program: &'c Program,
    pub scope: &'c Scope<'c>,
    /// The values of the scope's scalars.
    pub scalars: &'c [ValueId],
    /// What a volatile read has just given; it stands for the memory that is read.
    pub just_read: Option<ValueId>,
    /// Where runs go that would read through a null pointer, unless they are no runs at all.
    pub on_null: Option<BlockId>,
    /// The narrower number that each exact conversion started from.
    pub widened: FxHashMap<ValueId, Number>,
    pub uses: Uses,
}
