//! Constraint propagation: each term is a three-address constraint on the domains of its result and its operands.
//!
//! The projections follow Botella, Gotlieb and Michel, "Symbolic execution of floating-point
//! computations" (2006).
//!
//! The queue is served in sweeps, direct projections in source order and then indirect ones
//! against it, so that one change crosses a chain of any length in linear time.

mod assumptions;
mod cause;
mod cycles;
mod domain;
mod monotone;
mod project;

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use floatproof_range::FloatSet;

pub use self::assumptions::Assumptions;
pub(crate) use self::cause::Cause;
pub(crate) use self::domain::{Domain, Domains, around};
use self::project::Projection;
use crate::limits::Meter;
use crate::options::Options;
use crate::problem::Problem;
use crate::term::{Op, Term, TermMap};

/// Stopping short of the fixpoint is sound, so propagation that still crawls after this many sweeps is cut off.
const ROOT_SWEEPS: u32 = 64;

/// A contradiction, which holds wherever the decisions in its cause are made.
pub(crate) type Conflict = Cause;

#[derive(Clone, Copy, Default)]
struct Queued {
    direct: bool,
    indirect: bool,
}

#[derive(Clone)]
pub(crate) struct Propagator<'a> {
    pub problem: &'a Problem,
    options: &'a Options,
    pub domains: Domains,
    pub causes: TermMap<Cause>,
    /// Earlier domains, to be restored on backtracking.
    trail: Vec<(Term, Domain, Cause)>,
    queued: TermMap<Queued>,
    direct: BinaryHeap<Reverse<Term>>,
    indirect: BinaryHeap<Term>,
}

impl<'a> Propagator<'a> {
    /// The domains that the assertions alone imply.
    pub fn at_root(
        problem: &'a Problem,
        options: &'a Options,
        meter: &mut Meter,
    ) -> Result<Propagator<'a>, Conflict> {
        let terms = &problem.terms;
        let mut propagator = Propagator {
            problem,
            options,
            domains: TermMap::new(terms, |term| Domain::initial(terms, term)),
            causes: TermMap::new(terms, |_| Cause::NONE),
            trail: Vec::new(),
            queued: TermMap::new(terms, |_| Queued::default()),
            direct: BinaryHeap::new(),
            indirect: BinaryHeap::new(),
        };
        propagator.wake_all();
        problem
            .assertions
            .iter()
            .try_for_each(|&assertion| propagator.restrict(assertion, &true.into(), Cause::NONE))?;
        for _ in 0..ROOT_SWEEPS {
            propagator.propagate(1, meter)?;
            propagator.trail.clear();
        }
        propagator.refute_cycles(meter)?;
        propagator.trail = Vec::new();
        Ok(propagator)
    }

    /// A point to which [`Propagator::backtrack`] can return.
    pub fn mark(&self) -> usize {
        self.trail.len()
    }

    pub fn backtrack(&mut self, mark: usize) {
        for (term, domain, cause) in self.trail.drain(mark..).rev() {
            (self.domains[term], self.causes[term]) = (domain, cause);
        }
        for term in self.direct.drain().map(|entry| entry.0).chain(self.indirect.drain()) {
            self.queued[term] = Queued::default();
        }
    }

    /// The terms narrowed since `mark`, some perhaps more than once.
    pub fn narrowed_since(&self, mark: usize) -> impl Iterator<Item = Term> {
        self.trail[mark..].iter().map(|entry| entry.0)
    }

    /// Keeps only the values of `term` that are `allowed`, and queues the constraints on it.
    pub fn restrict(&mut self, term: Term, allowed: &Domain, cause: Cause) -> Result<(), Conflict> {
        if self.store(term, self.domains[term].meet(allowed), cause)? {
            self.wake(term);
        }
        Ok(())
    }

    pub fn wake_all(&mut self) {
        let terms = &self.problem.terms;
        terms
            .all()
            .filter(|&term| !terms.args(term).is_empty())
            .for_each(|term| self.queue_direct(term));
    }

    /// Serves the queue until it is empty, for at most `sweeps` sweeps in each direction.
    pub fn propagate(&mut self, sweeps: u32, meter: &mut Meter) -> Result<(), Conflict> {
        for _ in 0..sweeps {
            if self.direct.is_empty() && self.indirect.is_empty() || meter.limit_reached().is_some()
            {
                break;
            }
            while let Some(Reverse(term)) = self.direct.pop() {
                self.queued[term].direct = false;
                self.project_directly(term, meter)?;
            }
            while let Some(term) = self.indirect.pop() {
                self.queued[term].indirect = false;
                self.project_indirectly(term, meter)?;
            }
        }
        Ok(())
    }

    fn project_directly(&mut self, term: Term, meter: &mut Meter) -> Result<(), Conflict> {
        meter.statistics.direct += 1;
        meter.spend(self.cost(term));
        let image = Projection::new(&self.problem.terms, &self.domains, term).direct();
        let narrowed = self.domains[term].meet(&image);
        // If every result is allowed, the indirect projection has nothing to remove.
        if narrowed != image {
            self.queue_indirect(term);
        }
        if narrowed != self.domains[term] {
            self.store(term, narrowed, self.cause_of_operands(term))?;
            self.wake_users(term);
        }
        Ok(())
    }

    fn project_indirectly(&mut self, term: Term, meter: &mut Meter) -> Result<(), Conflict> {
        meter.statistics.indirect += 1;
        meter.spend(2 * self.cost(term));
        let mut max_ulp_pruned = false;
        let narrowings = Projection::new(&self.problem.terms, &self.domains, term)
            .indirect(self.options.max_ulp, &mut max_ulp_pruned);
        meter.statistics.max_ulp_prunings += u64::from(max_ulp_pruned);
        let cause = self.causes[term] | self.cause_of_operands(term);
        for (operand, allowed) in &narrowings {
            let before = self.domains[*operand];
            if !self.store(*operand, before.meet(allowed), cause)? {
                continue;
            }
            if is_significant(&before, &self.domains[*operand], self.options.epsilon) {
                self.wake(*operand);
            } else {
                meter.statistics.below_epsilon += 1;
            }
        }
        Ok(())
    }

    /// The steps that a direct projection takes.
    fn cost(&self, term: Term) -> u64 {
        match self.problem.terms.op(term) {
            Op::Math(_) | Op::Fma | Op::Remainder => 100,
            Op::And => 3 + self.problem.terms.args(term).len() as u64 / 2,
            Op::Not | Op::Neg => 3,
            _ => 9,
        }
    }

    /// The cause of all the domains that a projection of `term` reads, its own aside.
    fn cause_of_operands(&self, term: Term) -> Cause {
        let terms = &self.problem.terms;
        let compared = if terms.op(term) == Op::Ite {
            Projection::new(terms, &self.domains, term).guard()
        } else {
            None
        };
        terms
            .args(term)
            .iter()
            .chain(compared.map_or(&[][..], |guard| guard.1))
            .fold(Cause::NONE, |cause, &arg| cause | self.causes[arg])
    }

    /// Says whether the domain changed.
    fn store(&mut self, term: Term, domain: Domain, cause: Cause) -> Result<bool, Conflict> {
        let cause = cause | self.causes[term];
        if domain.is_empty() {
            return Err(cause);
        }
        let changed = domain != self.domains[term];
        if changed {
            self.trail.push((term, self.domains[term], self.causes[term]));
            (self.domains[term], self.causes[term]) = (domain, cause);
        }
        Ok(changed)
    }

    fn wake(&mut self, term: Term) {
        if !self.problem.terms.args(term).is_empty() {
            self.queue_indirect(term);
        }
        self.wake_users(term);
    }

    fn wake_users(&mut self, term: Term) {
        self.problem.users(term).iter().for_each(|&user| self.queue_direct(user));
    }

    fn queue_direct(&mut self, term: Term) {
        if !std::mem::replace(&mut self.queued[term].direct, true) {
            self.direct.push(Reverse(term));
        }
    }

    fn queue_indirect(&mut self, term: Term) {
        if !std::mem::replace(&mut self.queued[term].indirect, true) {
            self.indirect.push(term);
        }
    }
}

/// Whether a narrowing removed a piece, or more than the fraction `epsilon` of the values or of the interval's length.
/// Smaller ones wake nothing, or else `x < y ≤ x` would go on removing one float at a time.
fn is_significant(before: &Domain, after: &Domain, epsilon: f64) -> bool {
    let shrank = |before: f64, after: f64| after < before * (1.0 - epsilon);
    if let (Domain::Float(before), Domain::Float(after)) = (before, after) {
        let length = |set: &FloatSet| set.f64_bounds().map_or(0.0, |(low, high)| high - low);
        if !before.pieces().eq(after.pieces()) || shrank(length(before), length(after)) {
            return true;
        }
    }
    epsilon == 0.0
        || after.as_singleton().is_some()
        || shrank(before.count() as f64, after.count() as f64)
}
