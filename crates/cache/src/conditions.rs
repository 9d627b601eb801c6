//! Conditions in a form that outlives the program's ids.

use std::collections::{BTreeSet, HashMap};

use floatproof_program::{Condition, Program};
use serde::{Deserialize, Serialize};

/// A [`Condition`] with symbols in place of ids.
#[derive(PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) enum ConditionKey {
    Separate(String, usize),
    SeparateGlobal(String),
    Owned(String),
    Stub(Option<String>),
    Strict,
}

impl ConditionKey {
    pub fn of(program: &Program, condition: Condition) -> Self {
        let function = |id| program.functions[id].symbol.clone();
        match condition {
            Condition::Separate(id, index) => Self::Separate(function(id), index),
            Condition::SeparateGlobal(id) => {
                Self::SeparateGlobal(program.globals[id].symbol.clone())
            }
            Condition::Owned(id) => Self::Owned(program.globals[id].symbol.clone()),
            Condition::Stub(id) => Self::Stub(id.map(function)),
            Condition::Strict => Self::Strict,
        }
    }
}

/// The conditions of the present program by their keys. Statics of two files may share a symbol.
/// A key then stands for both, which is sound, since a proof still holds under more conditions.
pub(crate) struct ConditionKeys(HashMap<ConditionKey, Vec<Condition>>);

impl ConditionKeys {
    pub fn new(program: &Program) -> Self {
        let of_functions = program.functions.enumerated().flat_map(|(id, function)| {
            let parameters = 0..function.source_parameters.len();
            let stub = function.is_stub().then_some(Condition::Stub(Some(id)));
            parameters.map(move |index| Condition::Separate(id, index)).chain(stub)
        });
        let of_globals = program
            .globals
            .ids()
            .flat_map(|id| [Condition::SeparateGlobal(id), Condition::Owned(id)]);
        let mut by_key: HashMap<_, Vec<_>> = HashMap::new();
        for condition in
            of_functions.chain(of_globals).chain([Condition::Stub(None), Condition::Strict])
        {
            by_key.entry(ConditionKey::of(program, condition)).or_default().push(condition);
        }
        Self(by_key)
    }

    /// `None` if a key names nothing any more.
    pub fn find(&self, keys: &[ConditionKey]) -> Option<BTreeSet<Condition>> {
        let each: Option<Vec<_>> = keys.iter().map(|key| self.0.get(key)).collect();
        Some(each?.into_iter().flatten().copied().collect())
    }
}
