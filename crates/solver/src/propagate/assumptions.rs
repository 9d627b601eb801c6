//! Propagation along a path: conditions are added and taken back one at a time while the store grows.
//!
//! A term gets a domain when it is first asked for, so the rest of the store costs nothing.

use std::collections::BTreeSet;

use floatproof_range::{FloatSet, IntSet};

use super::domain::{Domain, Domains};
use super::is_significant;
use super::project::Projection;
use crate::options::Options;
use crate::term::{Op, Operands, Term, TermMap, Terms};

/// The steps of a direct projection, and of one of the math library. An indirect one takes twice as many.
const STEPS: u64 = 12;
const MATH_STEPS: u64 = 100;

enum Change {
    Activated(Term),
    Narrowed(Term, Domain),
}

/// A stack of conditions, and for each term a set that holds its value wherever they are all true.
///
/// Every call must be given the same store.
pub struct Assumptions {
    /// The work so far, in the unit of [`crate::Limits::steps`].
    pub steps: u64,
    max_ulp: bool,
    epsilon: f64,
    effort: usize,
    domains: Domains,
    /// For each term that has a domain, the terms with a domain that use it.
    users: TermMap<Option<Operands>>,
    trail: Vec<Change>,
    /// Each condition, with the length of the trail before it.
    stack: Vec<(Term, usize)>,
    direct: BTreeSet<Term>,
    indirect: BTreeSet<Term>,
}

impl Assumptions {
    /// No conditions yet. Each one will be followed through at most `effort` projections, which
    /// keeps the cost of a path linear in its length.
    pub fn new(options: &Options, effort: usize) -> Assumptions {
        let none = Terms::new();
        Assumptions {
            steps: 0,
            max_ulp: options.max_ulp,
            epsilon: options.epsilon,
            effort,
            domains: TermMap::new(&none, |_| None.into()),
            users: TermMap::new(&none, |_| None),
            trail: Vec::new(),
            stack: Vec::new(),
            direct: BTreeSet::new(),
            indirect: BTreeSet::new(),
        }
    }

    /// The conditions, oldest first.
    pub fn conditions(&self) -> impl ExactSizeIterator<Item = Term> {
        self.stack.iter().map(|&(condition, _)| condition)
    }

    /// Adds a condition. If that shows a contradiction, it is left out and the result is false.
    pub fn push(&mut self, terms: &Terms, condition: Term) -> bool {
        self.activate(terms, condition);
        self.stack.push((condition, self.trail.len()));
        let consistent = self.enforce(terms, condition).is_some();
        self.direct.clear();
        self.indirect.clear();
        if !consistent {
            self.truncate(terms, self.stack.len() - 1);
        }
        consistent
    }

    /// Keeps only the first `count` conditions.
    pub fn truncate(&mut self, terms: &Terms, count: usize) {
        let Some(&(_, mark)) = self.stack.get(count) else { return };
        self.stack.truncate(count);
        self.steps += (self.trail.len() - mark) as u64;
        for change in self.trail.drain(mark..).rev() {
            match change {
                Change::Narrowed(term, before) => self.domains[term] = before,
                Change::Activated(term) => {
                    self.users[term] = None;
                    for &arg in terms.args(term) {
                        self.users[arg].as_mut().map(Operands::pop);
                    }
                }
            }
        }
    }

    /// The value of a Boolean, if it is known.
    pub fn truth(&mut self, terms: &Terms, term: Term) -> Option<bool> {
        self.activate(terms, term).truth()
    }

    /// The values of a float.
    pub fn floats(&mut self, terms: &Terms, term: Term) -> FloatSet {
        *self.activate(terms, term).floats()
    }

    /// The values of a bit-vector.
    pub fn integers(&mut self, terms: &Terms, term: Term) -> IntSet {
        *self.activate(terms, term).integers()
    }

    fn activate(&mut self, terms: &Terms, root: Term) -> &Domain {
        self.domains.grow(terms, || None.into());
        self.users.grow(terms, || None);
        let mut pending = Operands::from_slice(&[root]);
        while let Some(&term) = pending.last() {
            let waiting = pending.len();
            pending.extend(terms.args(term).iter().copied().filter(|&a| self.users[a].is_none()));
            if pending.len() > waiting {
                continue;
            }
            pending.pop();
            if self.users[term].is_none() {
                self.start(terms, term);
            }
        }
        &self.domains[root]
    }

    /// Gives a domain to a term whose operands have theirs.
    fn start(&mut self, terms: &Terms, term: Term) {
        self.domains[term] = Domain::initial(terms, term);
        if !terms.args(term).is_empty() {
            // Projections are never given an empty set; a larger one is always sound.
            let image = self.image(terms, term).meet(&self.domains[term]);
            if !image.is_empty() {
                self.domains[term] = image;
            }
        }
        self.users[term] = Some(Operands::new());
        for &arg in terms.args(term) {
            self.users[arg].iter_mut().for_each(|users| users.push(term));
        }
        self.trail.push(Change::Activated(term));
    }

    fn image(&mut self, terms: &Terms, term: Term) -> Domain {
        self.steps += cost(terms, term);
        Projection::new(terms, &self.domains, term).direct()
    }

    /// `None` on a contradiction.
    fn enforce(&mut self, terms: &Terms, condition: Term) -> Option<()> {
        self.narrow(terms, condition, &true.into(), true)?;
        // Whatever the effort, a condition and its negation are known together.
        if terms.op(condition) == Op::Not {
            self.narrow(terms, terms.args(condition)[0], &false.into(), true)?;
        }
        let mut backward = true;
        for _ in 0..self.effort {
            // Each direction runs until its queue is empty.
            backward = if backward { !self.indirect.is_empty() } else { self.direct.is_empty() };
            let next = if backward { self.indirect.pop_last() } else { self.direct.pop_first() };
            let Some(term) = next else { break };
            if backward {
                self.steps += 2 * cost(terms, term);
                let projection = Projection::new(terms, &self.domains, term);
                for (operand, allowed) in projection.indirect(self.max_ulp, &mut false) {
                    self.narrow(terms, operand, &allowed, true)?;
                }
            } else {
                let image = self.image(terms, term);
                self.narrow(terms, term, &image, false)?;
                if self.domains[term] != image {
                    self.indirect.insert(term);
                }
            }
        }
        Some(())
    }

    fn narrow(&mut self, terms: &Terms, term: Term, to: &Domain, backward: bool) -> Option<()> {
        let (before, after) = (self.domains[term], self.domains[term].meet(to));
        if after.is_empty() {
            return None;
        } else if after != before {
            self.trail.push(Change::Narrowed(term, before));
            self.domains[term] = after;
            if !backward || is_significant(&before, &after, self.epsilon) {
                // The newest users are the likeliest to matter.
                self.direct.extend(self.users[term].iter().flatten().rev().take(self.effort));
                if backward && !terms.args(term).is_empty() {
                    self.indirect.insert(term);
                }
            }
        }
        Some(())
    }
}

fn cost(terms: &Terms, term: Term) -> u64 {
    if matches!(terms.op(term), Op::Math(_) | Op::Fma | Op::Remainder) { MATH_STEPS } else { STEPS }
}
