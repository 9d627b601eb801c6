//! Finds the variables that the assertions define, and the sums that others make needless, so that they can be replaced.

use floatproof_float::{BinaryOp, Format};
use rustc_hash::FxHashMap;

use crate::problem::Problem;
use crate::term::{Class, Op, Relation, Term, TermMap, Terms};

/// What to put in a variable's place. The assertions stay, so each replacement only has to keep some solution, if there is one.
#[derive(Clone, Copy)]
pub(super) enum Definition {
    Truth(bool),
    Term(Term),
    Negated(Term),
    /// The term's value, but for a zero, which may have either sign.
    UpToSignOfZero(Term),
    /// The encoding of a new float variable: the bits are only ever read as that float.
    Encoding(Format),
}

impl Definition {
    pub fn term(self) -> Option<Term> {
        match self {
            Definition::Term(term)
            | Definition::Negated(term)
            | Definition::UpToSignOfZero(term) => Some(term),
            Definition::Truth(_) | Definition::Encoding(_) => None,
        }
    }
}

/// At most one definition for each term. They may form cycles.
pub(super) fn find(problem: &Problem) -> FxHashMap<Term, Definition> {
    let terms = &problem.terms;
    let mut found = FxHashMap::default();
    let mut sign_matters = None;
    for &assertion in &problem.assertions {
        let args = terms.args(assertion);
        let undefined = |term: Term| terms.is_variable(term) && !found.contains_key(&term);
        let sides = || {
            [(args[1], args[0]), (args[0], args[1])].into_iter().find(|&(side, _)| undefined(side))
        };
        found.extend(match terms.op(assertion) {
            Op::Variable(_) => Some((assertion, Definition::Truth(true))),
            Op::Not if terms.is_variable(args[0]) => Some((args[0], Definition::Truth(false))),
            Op::Same => sides().map(|(variable, term)| (variable, Definition::Term(term))),
            Op::Compare(Relation::Equal) => sides().map(|(variable, term)| {
                let matters = sign_matters
                    .get_or_insert_with(|| signs_of_zero_that_matter(problem))[variable];
                (
                    variable,
                    if matters { Definition::UpToSignOfZero(term) } else { Definition::Term(term) },
                )
            }),
            _ => None,
        });
    }
    for &variable in &problem.variables {
        if let &[reader] = problem.users(variable)
            && terms.op(reader) == Op::FromBits
        {
            found.insert(variable, Definition::Encoding(terms.format(reader)));
        }
    }
    for term in terms.all() {
        if let Some(definition) = equal_but_for_zero(terms, term)
            && !sign_matters.get_or_insert_with(|| signs_of_zero_that_matter(problem))[term]
        {
            found.insert(term, definition);
        }
    }
    found
}

/// An earlier term that has the value of this one, but perhaps for the sign of a zero:
/// `a` for `a + 0`, and `−(b − a)` for `a − b`.
fn equal_but_for_zero(terms: &Terms, term: Term) -> Option<Definition> {
    match (terms.op(term), terms.args(term)) {
        (Op::Arithmetic(BinaryOp::Add), &[_, a, b]) => {
            terms.constant_float(b)?.is_zero().then_some(Definition::Term(a))
        }
        (op @ Op::Arithmetic(BinaryOp::Sub), &[mode, a, b]) if terms.rounds_symmetrically(mode) => {
            let mirrored = terms.find(op, terms.sort(term), &[mode, b, a])?;
            (mirrored < term).then_some(Definition::Negated(mirrored))
        }
        _ => None,
    }
}

/// For each term, whether flipping the sign of its zero could change anything but the signs of other such zeros.
fn signs_of_zero_that_matter(problem: &Problem) -> TermMap<bool> {
    let terms = &problem.terms;
    let mut matters = TermMap::new(terms, |_| false);
    for term in terms.all().rev() {
        let op = terms.op(term);
        for (position, &arg) in terms.args(term).iter().enumerate() {
            matters[arg] |= match op {
                Op::Is(Class::Negative | Class::Positive) | Op::Same | Op::ToBits | Op::Math(_) => {
                    true
                }
                Op::Arithmetic(BinaryOp::Div) if position == 2 => true,
                Op::Compare(_) | Op::Is(_) | Op::Abs | Op::ToInt { .. } => false,
                _ => matters[term],
            };
        }
    }
    matters
}
