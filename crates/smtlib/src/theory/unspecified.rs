//! The results that the standard leaves open. Each is some function of the operands, the same at every use.
//!
//! Each use of a conversion to an integer gets a variable of its own for a result out of range.
//! That only allows too much, so "unsatisfiable" is final. Tying every pair of uses together would
//! take quadratic space, so a pair is tied only once a model has made it disagree.

use floatproof_float::Format;
use floatproof_solver::{Model, Sort, Term, Value};
use rustc_hash::FxHashMap;

use super::Theory;

/// A result that depends on nothing but the format of the operands.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Choice {
    /// Whether `fp.min` or `fp.max` of opposite zeros is its first operand.
    Tie { is_min: bool, first_is_negative: bool },
    /// What `fp.to_ieee_bv` makes of NaN.
    NanBits,
}

/// A conversion to an integer applied to terms, or to values.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Conversion<T> {
    pub signed: bool,
    pub width: u32,
    pub mode: T,
    pub operand: T,
}

#[derive(Clone, Copy)]
struct Use {
    conversion: Conversion<Term>,
    result: Term,
    /// The variable for a result out of range.
    open: Term,
}

#[derive(Default)]
pub(super) struct Unspecified {
    choices: FxHashMap<(Choice, Format), Term>,
    results: FxHashMap<Conversion<Term>, Term>,
    /// By their variables.
    uses: FxHashMap<Term, Use>,
}

impl Theory {
    pub(super) fn choice(&mut self, choice: Choice, format: Format) -> Term {
        let sort = if choice == Choice::NanBits { Sort::Bits(format.width()) } else { Sort::Bool };
        let entry = self.unspecified.choices.entry((choice, format));
        *entry.or_insert_with(|| self.terms.variable("choice", sort))
    }

    pub(super) fn convert_to_integer(&mut self, conversion: Conversion<Term>) -> Term {
        let Conversion { signed, width, mode, operand } = conversion;
        *self.unspecified.results.entry(conversion).or_insert_with(|| {
            let open = self.terms.variable("out of range", Sort::Bits(width));
            let result = self.terms.float_to_int(mode, operand, signed, open);
            self.unspecified.uses.insert(open, Use { conversion, result, open });
            result
        })
    }

    /// Builds terms that no assertion will use, and forgets their open results.
    pub fn in_scratch<T>(&mut self, build: impl FnOnce(&mut Theory) -> T) -> T {
        let kept = std::mem::take(&mut self.unspecified);
        let built = build(self);
        self.unspecified = kept;
        built
    }

    /// Facts that the model breaks by giving equal operands different results.
    pub fn broken_ties(&mut self, model: &Model) -> Vec<Term> {
        let (mut firsts, mut ties) = (FxHashMap::default(), Vec::new());
        for (later, operands, result) in self.evaluate_uses(&self.uses_in(model), model) {
            let (first, first_result) = *firsts.entry(operands).or_insert((later, result));
            if result != first_result {
                let terms = &mut self.terms;
                let cases = [
                    terms.distinct(first.conversion.mode, later.conversion.mode),
                    terms.distinct(first.conversion.operand, later.conversion.operand),
                    terms.equal(first.result, later.result),
                ];
                ties.push(terms.or(&cases));
            }
        }
        ties
    }

    /// The values of any terms in a model that breaks no tie. A conversion that the assertions did
    /// not reach agrees with those that they did, and is otherwise zero out of range.
    pub fn values(&self, terms: &[Term], model: &Model) -> Vec<Value> {
        let unlisted =
            self.terms.variables(terms).into_iter().filter(|&it| model.get(it).is_none());
        let unreached = self.uses_of(unlisted);
        if unreached.is_empty() {
            return self.evaluate(terms, model);
        }
        let reached = self.evaluate_uses(&self.uses_in(model), model);
        let known: FxHashMap<_, _> =
            reached.into_iter().map(|(_, operands, result)| (operands, result)).collect();
        let mut model = model.clone();
        for later in unreached {
            let (_, operands, _) = self.evaluate_uses(&[later], &model)[0];
            model.extend(known.get(&operands).map(|&result| (later.open, result)));
        }
        self.evaluate(terms, &model)
    }

    fn evaluate(&self, terms: &[Term], model: &Model) -> Vec<Value> {
        self.terms.evaluate_all(terms, model).expect("scripts cannot call the math library")
    }

    /// The uses that a check has reached: its model lists their variables.
    fn uses_in(&self, model: &Model) -> Vec<Use> {
        self.uses_of(model.iter().map(|(variable, _)| variable))
    }

    /// Oldest first, so that each depends only on earlier ones.
    fn uses_of(&self, variables: impl Iterator<Item = Term>) -> Vec<Use> {
        let mut uses: Vec<Use> =
            variables.filter_map(|it| self.unspecified.uses.get(&it).copied()).collect();
        uses.sort_unstable_by_key(|it| it.open);
        uses
    }

    /// Each use, with the values of its operands and of its result.
    fn evaluate_uses(&self, uses: &[Use], model: &Model) -> Vec<(Use, Conversion<Value>, Value)> {
        let parts = |it: &Use| [it.conversion.mode, it.conversion.operand, it.result];
        let values = self.evaluate(&uses.iter().flat_map(parts).collect::<Vec<_>>(), model);
        let evaluated = |(&it, &[mode, operand, result]): (&Use, &[Value; 3])| {
            let Conversion { signed, width, .. } = it.conversion;
            (it, Conversion { signed, width, mode, operand }, result)
        };
        uses.iter().zip(values.as_chunks().0).map(evaluated).collect()
    }
}
