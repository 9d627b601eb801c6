//! Where a run leaves numbers for its caller.

use std::collections::BTreeMap;

use floatproof_program::Type;
use floatproof_program::interpreter::{Base, Pointer, Recipient, Run, Scalar};

/// After so many stores to locals, those are forgotten. Most belong to calls that have returned.
const MOST_LOCALS: usize = 1 << 14;

/// A place at which a value leaves the program.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Output {
    /// The scalar with this index in the last call's result.
    Returned(usize),
    /// Memory that outlives the call.
    Memory(Pointer, Type),
    /// Something outside the program, which is given it.
    Given(Recipient),
}

impl Output {
    /// What a run that has returned left there.
    pub(crate) fn read(self, run: &Run) -> Option<Scalar> {
        match self {
            Output::Returned(index) => run.results.last()?.get(index).copied(),
            Output::Memory(address, ty) => run.load(address, ty),
            Output::Given(_) => None,
        }
    }
}

/// The types of the numbers that a run has stored, which memory itself does not keep.
#[derive(Default)]
pub(crate) struct Stores {
    types: BTreeMap<Pointer, Type>,
    locals: usize,
}

impl Stores {
    pub fn store(&mut self, to: Pointer, ty: Type) {
        let is_new = self.types.insert(to, ty).is_none();
        self.locals += usize::from(is_new && matches!(to.base, Base::Local(_)));
        if self.locals > MOST_LOCALS {
            self.types.retain(|it, _| !matches!(it.base, Base::Local(_)) || it.base == to.base);
            self.locals = 0;
        }
    }

    pub fn copy(&mut self, to: Pointer, from: Pointer, length: u64) {
        let source = self.types.range(from..from.plus(length as i64).max(from));
        let moved = source.map(|(address, &ty)| (to.plus(address.offset - from.offset), ty));
        Vec::from_iter(moved).into_iter().for_each(|(address, ty)| self.store(address, ty));
    }

    /// The numbers that outlive a call: those behind its parameters first, and globals last.
    pub fn lasting(&self) -> Vec<(Pointer, Type)> {
        let order = |address: &Pointer| match address.base {
            Base::Input(_) => Some(0),
            Base::Heap(_) => Some(1),
            Base::Global(_) => Some(2),
            _ => None,
        };
        let all = self.types.iter().map(|(&address, &ty)| (address, ty));
        let mut lasting =
            Vec::from_iter(all.filter(|(at, ty)| order(at).is_some() && *ty != Type::Pointer));
        lasting.sort_by_key(|(address, _)| order(address));
        lasting
    }
}
