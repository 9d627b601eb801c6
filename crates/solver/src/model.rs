//! Models: values for variables.

use rustc_hash::FxHashMap;

use crate::term::Term;
use crate::value::Value;

/// Values for variables. One that is not listed is false, zero, or rounding to nearest-even.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Model(FxHashMap<Term, Value>);

impl Model {
    /// The value listed for a variable.
    pub fn get(&self, variable: Term) -> Option<Value> {
        self.0.get(&variable).copied()
    }

    /// Gives a variable a value, which must have its sort.
    pub fn set(&mut self, variable: Term, value: Value) {
        self.0.insert(variable, value);
    }

    /// The listed variables and their values, in no particular order.
    pub fn iter(&self) -> impl Iterator<Item = (Term, Value)> {
        self.0.iter().map(|(&variable, &value)| (variable, value))
    }
}

impl Extend<(Term, Value)> for Model {
    fn extend<I: IntoIterator<Item = (Term, Value)>>(&mut self, values: I) {
        self.0.extend(values);
    }
}

impl FromIterator<(Term, Value)> for Model {
    fn from_iter<I: IntoIterator<Item = (Term, Value)>>(values: I) -> Model {
        Model(values.into_iter().collect())
    }
}
