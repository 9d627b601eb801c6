//! The assertions from the shallowest to the deepest, and the terms that each is the first to need.
//!
//! On a path condition this is the order of execution. A search that takes the assertions on one
//! at a time evaluates only what lies between a variable and the latest of them.

use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use crate::problem::Problem;
use crate::term::{Term, TermMap};

/// The most terms in all the cached cones.
const CACHED_TERMS: usize = 1 << 23;

pub(super) type Variables = SmallVec<[Term; 4]>;

/// What depends on some variables, in the stages before `horizon`.
pub(super) struct Cone {
    /// By stage, which is an order of evaluation.
    operations: Vec<Term>,
    pub assertions: Vec<Term>,
    horizon: usize,
}

pub(super) struct Stages<'a> {
    problem: &'a Problem,
    /// The assertion of each stage.
    pub assertions: Vec<Term>,
    /// How many stages are in play.
    pub frontier: usize,
    stage: TermMap<usize>,
    positions: TermMap<Option<usize>>,
    /// The terms that are not leaves, by stage.
    operations: Vec<Term>,
    cones: FxHashMap<Variables, Rc<Cone>>,
    cached_terms: usize,
}

impl<'a> Stages<'a> {
    pub fn new(problem: &'a Problem) -> Stages<'a> {
        let terms = &problem.terms;
        let mut depth = TermMap::new(terms, |_| 0u32);
        for term in terms.all() {
            depth[term] = terms.args(term).iter().map(|&arg| depth[arg] + 1).max().unwrap_or(0);
        }
        let mut assertions = problem.assertions.clone();
        assertions.sort_by_key(|&assertion| depth[assertion]);
        let mut stage = TermMap::new(terms, |_| usize::MAX);
        let mut positions = TermMap::new(terms, |_| None);
        for (position, &assertion) in assertions.iter().enumerate().rev() {
            (stage[assertion], positions[assertion]) = (position, Some(position));
        }
        for term in terms.all().rev() {
            terms.args(term).iter().for_each(|&arg| stage[arg] = stage[arg].min(stage[term]));
        }
        let mut operations: Vec<Term> =
            terms.all().filter(|&term| !terms.args(term).is_empty()).collect();
        operations.sort_by_key(|&term| stage[term]);
        let cones = FxHashMap::default();
        Stages {
            problem,
            assertions,
            frontier: 0,
            stage,
            positions,
            operations,
            cones,
            cached_terms: 0,
        }
    }

    /// The stage that brings an assertion into play.
    pub fn position(&self, assertion: Term) -> Option<usize> {
        self.positions[assertion]
    }

    /// Brings the next stage into play, and gives its assertion and the terms to evaluate for it.
    pub fn advance(&mut self) -> Option<(Term, &[Term])> {
        let assertion = *self.assertions.get(self.frontier)?;
        let done = self.in_play(&self.operations).len();
        self.frontier += 1;
        Some((assertion, &self.in_play(&self.operations)[done..]))
    }

    /// The terms to evaluate after a change of the cone's variables.
    pub fn operations<'c>(&self, cone: &'c Cone) -> &'c [Term] {
        self.in_play(&cone.operations)
    }

    fn in_play<'t>(&self, terms: &'t [Term]) -> &'t [Term] {
        if self.frontier == self.assertions.len() {
            return terms;
        }
        &terms[..terms.partition_point(|&term| self.stage[term] < self.frontier)]
    }

    /// A cone that reaches the frontier. The steps taken are added to `work`.
    pub fn cone(&mut self, variables: &[Term], work: &mut u64) -> Rc<Cone> {
        // Looking further ahead each time keeps the cost of all the rebuilding linear.
        let horizon = match self.cones.get(variables) {
            Some(cone) if cone.horizon >= self.frontier => return cone.clone(),
            Some(cone) => self.frontier + cone.operations.len(),
            None => self.frontier + 16,
        };
        let mut seen: FxHashSet<Term> = variables.iter().copied().collect();
        let mut reached = variables.to_vec();
        let mut next = 0;
        while let Some(&term) = reached.get(next) {
            let users = self.problem.users(term).iter().copied();
            reached.extend(users.filter(|&user| self.stage[user] < horizon && seen.insert(user)));
            next += 1;
        }
        reached.sort_unstable_by_key(|&term| (self.stage[term], term));
        *work += 20 + 3 * reached.len() as u64;
        self.cached_terms += 32 + reached.len();
        if self.cached_terms > CACHED_TERMS {
            (self.cones, self.cached_terms) = Default::default();
        }
        let assertions =
            reached.iter().copied().filter(|&term| self.positions[term].is_some()).collect();
        let cone = Rc::new(Cone { operations: reached, assertions, horizon });
        self.cones.insert(variables.into(), cone.clone());
        cone
    }
}
