//! Asks the solver, about no more than it must.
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
/// More values for the other variables seldom help a search for roots.
const MOST_ROOT_STEPS: u64 = 500_000;
/// The steps that it takes to put a term into its group.
const STEPS_PER_TERM: u64 = 5;

#[derive(Clone, Debug)]
pub(crate) enum Verdict {
    Possible(Rc<Model>),
    Impossible,
    /// More steps might help.
    Undecided,
    /// They would not.
    Undecidable,
}

/// What answers the queries.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Method {
    Solver,
    /// Real roots, which only ever give models.
    Roots,
}

pub(crate) struct Oracle {
    method: Method,
    solver: Solver,
    /// Each answer, with the steps that were allowed for it.
    answers: FxHashMap<Box<[Term]>, (Verdict, u64)>,
    kept: usize,
}

impl Oracle {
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
    ) -> Verdict {
        let mut broken = conditions.to_vec();
        broken.retain(|&condition| !known.holds(terms, condition));
        meter.spent += known.take_steps() + 2 * conditions.len() as u64;
        let mut model = known.model.clone();
        if broken.is_empty() {
            return Verdict::Possible(model);
        }
        let mut groups = Groups::of(terms, conditions);
        meter.spent += STEPS_PER_TERM * groups.parents.len() as u64;
        let mut solved = Vec::new();
        for &condition in broken.iter().rev() {
            let leader = groups.leader(condition);
            if solved.contains(&leader) {
                continue;
            }
            solved.push(leader);
            let mut group = conditions.to_vec();
            group.retain(|&member| groups.leader(member) == leader);
            meter.spent += 2 * conditions.len() as u64;
            match self.check(terms, &group, &known.model, steps, meter) {
                Verdict::Possible(part) => Rc::make_mut(&mut model).extend(part.iter()),
                other => return other,
            }
        }
        Verdict::Possible(model)
    }

    /// Solves conditions of which only a refutation would be of use.
    pub fn refute(
        &mut self,
        terms: &Terms,
        conditions: &[Term],
        steps: u64,
        meter: &mut Meter,
    ) -> Verdict {
        let mut reached = terms.reachable(conditions).into_iter();
        let has_bits = reached.any(|term| matches!(terms.sort(term), Sort::Bits(_)));
        let engines = [Engine::Labelling, Engine::BitBlasting][..1 + usize::from(has_bits)].into();
        let all = std::mem::replace(&mut self.solver.options.engines, engines);
        let verdict = self.check(terms, conditions, &Model::default(), steps, meter);
        self.solver.options.engines = all;
        verdict
    }

    /// Solves conditions as they are, unless the answer is known.
    fn check(
        &mut self,
        terms: &Terms,
        conditions: &[Term],
        hint: &Model,
        steps: u64,
        meter: &mut Meter,
    ) -> Verdict {
        match self.answers.get(conditions) {
            Some(&(Verdict::Undecided, allowed)) if allowed < steps => {}
            Some((verdict, _)) => return verdict.clone(),
            None if self.kept > MOST_KEPT => (self.answers, self.kept) = Default::default(),
            None => {}
        }
        let verdict = match self.method {
            Method::Solver => self.ask_solver(terms, conditions, hint, steps, meter),
            Method::Roots => {
                let allowed = steps.min(meter.left());
                let (model, spent) =
                    roots::search(&mut self.solver, terms, conditions, hint, allowed);
                meter.spent += spent;
                match model {
                    Some(model) => Verdict::Possible(Rc::new(model)),
                    None if spent < allowed || steps >= MOST_ROOT_STEPS => Verdict::Undecidable,
                    None => Verdict::Undecided,
                }
            }
        };
        if let Verdict::Possible(model) = &verdict {
            self.kept += 8 * model.iter().count();
        }
        self.kept += 16 + conditions.len();
        self.answers.insert(conditions.into(), (verdict.clone(), steps));
        verdict
    }

    fn ask_solver(
        &mut self,
        terms: &Terms,
        conditions: &[Term],
        hint: &Model,
        steps: u64,
        meter: &mut Meter,
    ) -> Verdict {
        let before = self.solver.statistics.steps;
        let answer = self.solver.check_from(terms, conditions, &meter.grant(steps), hint);
        meter.spent += self.solver.statistics.steps - before;
        match answer {
            Answer::Sat(model) => Verdict::Possible(Rc::new(model)),
            Answer::Unsat => Verdict::Impossible,
            Answer::Unknown(Reason::Steps | Reason::Deadline | Reason::Stopped) => {
                Verdict::Undecided
            }
            Answer::Unknown(_) => Verdict::Undecidable,
        }
    }
}

/// Terms, joined with their operands other than constants.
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
                    let leader = groups.leader(operand);
                    groups.parents.insert(leader.max(joined), leader.min(joined));
                    joined = leader.min(joined);
                }
            }
        }
        groups
    }

    fn leader(&mut self, mut term: Term) -> Term {
        while self.parents[&term] != term {
            let grandparent = self.parents[&self.parents[&term]];
            self.parents.insert(term, grandparent);
            term = grandparent;
        }
        term
    }
}
