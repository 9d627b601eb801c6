//! Constraint independence and a cache of answers in front of the solver, as in KLEE (Cadar, Dunbar
//! and Engler, OSDI 2008).
//!
//! Conditions that share no variable are independent: the whole has a model exactly if each group
//! has one. So only the groups that a known model breaks are solved, and their answers are kept
//! for the other paths that have the same group.

use std::rc::Rc;

use floatproof_solver::{Answer, Engine, Model, Options, Reason, Solver, Sort, Term, Terms};
use rustc_hash::FxHashMap;

use crate::budget::Meter;
use crate::roots;
use crate::valuation::Valuation;

/// The conditions that the kept answers may have in all.
const MOST_KEPT: usize = 1 << 20;
/// The most steps for a search for roots. Trying further values of the other variables seldom
/// helps.
const MOST_ROOT_STEPS: u64 = 500_000;
/// The steps that it takes to put a term into its group.
const STEPS_PER_TERM: u64 = 5;

#[derive(Clone, Debug)]
pub(crate) enum Satisfiability {
    Sat(Rc<Model>),
    Unsat,
    /// More steps might help.
    OutOfSteps,
    /// More steps would not help.
    Unknown,
}

/// What answers the queries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// The solver of floating-point formulas.
    Solver,
    /// Real roots, which only ever give models.
    Roots,
}

pub(crate) struct CachingSolver {
    method: Method,
    solver: Solver,
    /// Each answer, with the steps that were allowed for it.
    answers: FxHashMap<Box<[Term]>, (Satisfiability, u64)>,
    kept: usize,
}

impl CachingSolver {
    pub fn new(method: Method, options: Options) -> Self {
        Self { method, solver: Solver::new(options), answers: FxHashMap::default(), kept: 0 }
    }

    /// Whether all conditions can hold. The group of the last one comes first, and each group may
    /// take `steps`. A model differs from `known` only where it must.
    pub fn solve(
        &mut self,
        terms: &Terms,
        conditions: &[Term],
        known: &mut Valuation,
        steps: u64,
        meter: &mut Meter,
    ) -> Satisfiability {
        let mut broken = conditions.to_vec();
        broken.retain(|&condition| !known.holds(terms, condition));
        meter.spent += known.take_steps() + 2 * conditions.len() as u64;
        let mut model = known.model.clone();
        if broken.is_empty() {
            return Satisfiability::Sat(model);
        }
        let mut groups = Groups::of(terms, conditions);
        meter.spent += STEPS_PER_TERM * groups.parents.len() as u64;
        let mut solved = Vec::new();
        for &condition in broken.iter().rev() {
            let representative = groups.representative(condition);
            if solved.contains(&representative) {
                continue;
            }
            solved.push(representative);
            let mut group = conditions.to_vec();
            group.retain(|&member| groups.representative(member) == representative);
            meter.spent += 2 * conditions.len() as u64;
            match self.check(terms, &group, &known.model, steps, meter) {
                Satisfiability::Sat(part) => Rc::make_mut(&mut model).extend(part.iter()),
                other => return other,
            }
        }
        Satisfiability::Sat(model)
    }

    /// Solves conditions of which only a refutation would be of use.
    pub fn refute(
        &mut self,
        terms: &Terms,
        conditions: &[Term],
        steps: u64,
        meter: &mut Meter,
    ) -> Satisfiability {
        let mut reached = terms.reachable(conditions).into_iter();
        let has_bits = reached.any(|term| matches!(terms.sort(term), Sort::Bits(_)));
        let engines = [Engine::Labelling, Engine::BitBlasting][..1 + usize::from(has_bits)].into();
        let all = std::mem::replace(&mut self.solver.options.engines, engines);
        let answer = self.check(terms, conditions, &Model::default(), steps, meter);
        self.solver.options.engines = all;
        answer
    }

    /// Solves conditions as they are, unless the answer is known.
    fn check(
        &mut self,
        terms: &Terms,
        conditions: &[Term],
        hint: &Model,
        steps: u64,
        meter: &mut Meter,
    ) -> Satisfiability {
        match self.answers.get(conditions) {
            Some(&(Satisfiability::OutOfSteps, allowed)) if allowed < steps => {}
            Some((answer, _)) => return answer.clone(),
            None if self.kept > MOST_KEPT => (self.answers, self.kept) = Default::default(),
            None => {}
        }
        let answer = match self.method {
            Method::Solver => self.ask_solver(terms, conditions, hint, steps, meter),
            Method::Roots => {
                let allowed = steps.min(meter.left());
                let (model, spent) =
                    roots::search(&mut self.solver, terms, conditions, hint, allowed);
                meter.spent += spent;
                match model {
                    Some(model) => Satisfiability::Sat(Rc::new(model)),
                    None if spent < allowed || steps >= MOST_ROOT_STEPS => Satisfiability::Unknown,
                    None => Satisfiability::OutOfSteps,
                }
            }
        };
        if let Satisfiability::Sat(model) = &answer {
            self.kept += 8 * model.iter().count();
        }
        self.kept += 16 + conditions.len();
        self.answers.insert(conditions.into(), (answer.clone(), steps));
        answer
    }

    fn ask_solver(
        &mut self,
        terms: &Terms,
        conditions: &[Term],
        hint: &Model,
        steps: u64,
        meter: &mut Meter,
    ) -> Satisfiability {
        let before = self.solver.statistics.steps;
        let reply = self.solver.check_from(terms, conditions, &meter.grant(steps), hint);
        meter.spent += self.solver.statistics.steps - before;
        match reply {
            Answer::Sat(model) => Satisfiability::Sat(Rc::new(model)),
            Answer::Unsat => Satisfiability::Unsat,
            Answer::Unknown(Reason::Steps | Reason::Deadline | Reason::Stopped) => {
                Satisfiability::OutOfSteps
            }
            Answer::Unknown(_) => Satisfiability::Unknown,
        }
    }
}

/// A union-find structure that joins each term with its operands other than constants.
struct Groups {
    parents: FxHashMap<Term, Term>,
}

impl Groups {
    fn of(terms: &Terms, conditions: &[Term]) -> Self {
        let mut groups = Groups { parents: FxHashMap::default() };
        for term in terms.reachable(conditions) {
            groups.parents.insert(term, term);
            let mut joined = term;
            for &operand in terms.operands(term) {
                if terms.as_constant(operand).is_none() {
                    let representative = groups.representative(operand);
                    groups.parents.insert(representative.max(joined), representative.min(joined));
                    joined = representative.min(joined);
                }
            }
        }
        groups
    }

    fn representative(&mut self, mut term: Term) -> Term {
        while self.parents[&term] != term {
            let grandparent = self.parents[&self.parents[&term]];
            self.parents.insert(term, grandparent);
            term = grandparent;
        }
        term
    }
}
