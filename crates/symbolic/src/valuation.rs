//! The values of terms in one model, each computed once.

use std::rc::Rc;

use floatproof_solver::{Model, Term, Terms, Value};
use rustc_hash::FxHashMap;

/// The steps that it takes to compute one term.
const STEPS_PER_TERM: u64 = 6;

pub(crate) struct Valuation {
    pub model: Rc<Model>,
    /// `None` where a math function is missing on this machine.
    values: FxHashMap<Term, Option<Value>>,
    paid: usize,
}

impl Valuation {
    pub fn new(model: Rc<Model>) -> Self {
        Self { model, values: FxHashMap::default(), paid: 0 }
    }

    pub fn value(&mut self, terms: &Terms, wanted: Term) -> Option<Value> {
        let mut pending = vec![wanted];
        while let Some(&term) = pending.last() {
            let (waiting, operands) = (pending.len(), terms.operands(term));
            pending.extend(operands.iter().filter(|operand| !self.values.contains_key(operand)));
            if pending.len() > waiting {
                continue;
            }
            pending.pop();
            let value = if terms.name(term).is_some() {
                self.model.get(term).or(Some(Value::from_bits(terms.sort(term), 0)))
            } else if operands.iter().all(|operand| self.values[operand].is_some()) {
                terms.value_from(term, |operand| self.values[&operand].expect("it has a value"))
            } else {
                None
            };
            self.values.insert(term, value);
        }
        self.values[&wanted]
    }

    pub fn holds(&mut self, terms: &Terms, condition: Term) -> bool {
        self.value(terms, condition) == Some(Value::Bool(true))
    }

    /// The steps taken since the last time that they were asked for.
    pub fn take_steps(&mut self) -> u64 {
        (self.values.len() - std::mem::replace(&mut self.paid, self.values.len())) as u64
            * STEPS_PER_TERM
    }
}
