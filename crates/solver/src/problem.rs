//! What the engines work on: a store that holds one query's terms and nothing else.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::limits::Meter;
use crate::term::{Op, Operands, Term, TermMap, Terms};

pub(crate) struct Problem {
    pub terms: Terms,
    pub assertions: Vec<Term>,
    /// In the order of the source.
    pub variables: Vec<Term>,
    users: TermMap<Operands>,
}

impl Problem {
    /// Copies what the assertions and the `extra` terms reach. Also gives the copy of each term.
    pub fn extract(
        source: &Terms,
        assertions: &[Term],
        extra: &[Term],
    ) -> (Problem, FxHashMap<Term, Term>) {
        let reached = source.reachable(&[assertions, extra].concat());
        let mut terms = Terms::with_capacity(reached.len());
        let mut copies = FxHashMap::with_capacity_and_hasher(reached.len(), Default::default());
        for term in reached {
            let node = source.node(term);
            let copy = if source.is_variable(term) {
                terms.variable("", node.sort)
            } else {
                terms.apply(
                    node.op,
                    node.sort,
                    &node.args.iter().map(|arg| copies[arg]).collect::<Operands>(),
                )
            };
            copies.insert(term, copy);
        }
        let mut users = TermMap::new(&terms, |_| Operands::new());
        for user in terms.all() {
            for &arg in terms.args(user) {
                if users[arg].last() != Some(&user) {
                    users[arg].push(user);
                }
            }
        }
        let assertions = assertions.iter().map(|assertion| copies[assertion]).collect();
        let variables = terms.all().filter(|&term| terms.is_variable(term)).collect();
        (Problem { terms, assertions, variables, users }, copies)
    }

    /// The terms that have `term` as an operand.
    pub fn users(&self, term: Term) -> &[Term] {
        &self.users[term]
    }
}

/// The assertions with conjunctions taken apart, in order, without repeats and without `true`.
pub(crate) fn conjuncts(terms: &mut Terms, assertions: &[Term]) -> Vec<Term> {
    let (mut seen, mut found) = (FxHashSet::from_iter([terms.boolean(true)]), Vec::new());
    let mut stack: Vec<Term> = assertions.iter().rev().copied().collect();
    while let Some(term) = stack.pop() {
        match terms.op(term) {
            _ if !seen.insert(term) => {}
            Op::And => stack.extend(terms.args(term).iter().rev()),
            _ => found.push(term),
        }
    }
    found
}

/// Remembers the variables under some terms.
#[derive(Default)]
pub(crate) struct Supports(FxHashMap<Term, Rc<[Term]>>);

impl Supports {
    pub fn of(&mut self, terms: &Terms, term: Term, meter: &mut Meter) -> Rc<[Term]> {
        let find = || {
            let reached = terms.reachable(&[term]);
            meter.spend(3 * reached.len() as u64);
            reached.into_iter().filter(|&term| terms.is_variable(term)).collect()
        };
        self.0.entry(term).or_insert_with(find).clone()
    }
}
