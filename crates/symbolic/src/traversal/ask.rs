//! Whether a path can meet a goal: asked at once with few steps, and again later with more.

use std::rc::Rc;

use floatproof_program::Goal;
use floatproof_solver::Model;

use super::Traversal;
use super::query::Query;
use crate::campaign::Campaign;
use crate::executor::Mode;
use crate::raises::Condition;
use crate::solving::Satisfiability;
use crate::state::State;
use crate::valuation::Valuation;
use crate::witness;

/// The solver's steps for a new query.
const FIRST_STEPS: u64 = 20_000;
/// Each try has this many times the steps of the last.
const GROWTH: u64 = 5;
/// How many queries may wait: in all, and for a goal that is open anyway.
const MOST_DEFERRED: usize = 2_000;
const MOST_DEFERRED_IF_OPEN: usize = 3;
/// About how many bytes their paths may take.
const MOST_DEFERRED_BYTES: usize = 64 << 20;
/// A goal with this many waiting queries is hard.
const HARD: usize = 2;
/// A goal is given up after this many spurious models.
const MOST_SPURIOUS: u32 = 8;

impl<'e> Traversal<'e> {
    /// Asks about the current path.
    pub(super) fn ask(&mut self, campaign: &mut Campaign<'e>, goal: Goal, condition: Condition) {
        let Ok(goal) = campaign.goals.binary_search(&goal) else { return };
        let is_wanted = self.of_interest(campaign, self.executor.state.widened).contains(goal);
        if !is_wanted || !self.executor.allows(condition.necessary) {
            return;
        }
        let (state, hint) = (self.executor.state.clone(), self.valuation.model.clone());
        campaign.meter.spent += state.size_in_bytes() as u64 / 32;
        // A goal that has been hard on other paths must not hold up the rest.
        let waits = self.waiting(goal) >= HARD && self.has_room_for(goal, &state);
        let steps = if waits { FIRST_STEPS / GROWTH } else { FIRST_STEPS };
        let mut query = Query { goal, state, condition, abstractions: Vec::new(), hint, steps };
        let answer =
            if waits { Satisfiability::OutOfSteps } else { self.solve(campaign, &mut query) };
        if let (Satisfiability::OutOfSteps, Mode::Proof, false) =
            (&answer, self.executor.mode, self.open.contains(goal))
        {
            let mut implied = vec![condition.relaxed, condition.necessary];
            implied.dedup();
            query.abstractions =
                self.abstractions.of(&mut self.executor, &implied, &mut campaign.meter.spent);
        }
        if waits || !self.is_refuted_by_abstraction(campaign, &mut query) {
            self.conclude(campaign, query, answer);
        }
    }

    fn is_refuted_by_abstraction(&mut self, campaign: &mut Campaign, query: &mut Query) -> bool {
        let terms = &self.executor.terms;
        for refinements in &mut query.abstractions {
            while let Some(abstraction) = refinements.last() {
                match self.solver.refute(terms, abstraction, query.steps, &mut campaign.meter) {
                    Satisfiability::Unsat => return true,
                    Satisfiability::OutOfSteps => break,
                    Satisfiability::Sat(_) | Satisfiability::Unknown => refinements.pop(),
                };
            }
        }
        false
    }

    /// Spends about `steps` on the waiting queries, on the goals first that have had the fewest.
    pub(super) fn retry(&mut self, campaign: &mut Campaign<'e>, steps: u64) {
        let until = campaign.meter.spent.saturating_add(steps);
        loop {
            let wanted = [false, true].map(|widened| self.of_interest(campaign, widened));
            self.deferred.retain(|it| wanted[usize::from(it.state.widened)].contains(it.goal));
            campaign.meter.spent += self.deferred.len() as u64;
            let rank = |query: &Query| (self.efforts[query.goal], query.steps);
            let next = (0..self.deferred.len()).min_by_key(|&index| rank(&self.deferred[index]));
            let has_time = campaign.meter.spent < until && !campaign.meter.is_over();
            let Some(next) = next.filter(|_| has_time) else { return };
            let mut query = self.deferred.remove(next);
            query.steps = query.steps.saturating_mul(GROWTH);
            let (goal, before) = (query.goal, campaign.meter.spent);
            if self.open.contains(query.goal)
                || !self.is_refuted_by_abstraction(campaign, &mut query)
            {
                let answer = self.solve(campaign, &mut query);
                self.conclude(campaign, query, answer);
            }
            self.efforts[goal] += campaign.meter.spent - before;
        }
    }

    /// Solves for the relaxed condition. If that is hard, the necessary one may yet be easy.
    fn solve(&mut self, campaign: &mut Campaign, query: &mut Query) -> Satisfiability {
        let Condition { relaxed, necessary, .. } = query.condition;
        let mut own = Valuation::new(query.hint.clone());
        let known = if Rc::ptr_eq(&query.hint, &self.valuation.model) {
            &mut self.valuation
        } else {
            &mut own
        };
        let mut attempt = |last, steps| {
            let conditions = [&query.state.conditions[..], &[last]].concat();
            self.solver.solve(&self.executor.terms, &conditions, known, steps, &mut campaign.meter)
        };
        match attempt(relaxed, query.steps) {
            Satisfiability::OutOfSteps if relaxed != necessary => {
                match attempt(necessary, query.steps / GROWTH) {
                    Satisfiability::Unknown => Satisfiability::OutOfSteps,
                    answer => answer,
                }
            }
            answer => answer,
        }
    }

    fn conclude(
        &mut self,
        campaign: &mut Campaign<'e>,
        mut query: Query<'e>,
        answer: Satisfiability,
    ) {
        let (goal, widened) = (query.goal, query.state.widened);
        let has_model = matches!(answer, Satisfiability::Sat(_));
        match answer {
            Satisfiability::Unsat => return,
            Satisfiability::OutOfSteps if self.has_room_for(goal, &query.state) => {
                return self.deferred.push(query);
            }
            Satisfiability::Sat(model) if !widened => self.try_model(campaign, &query.state, model),
            _ => {}
        }
        let Condition { relaxed, necessary, sufficient } = query.condition;
        if campaign.met.contains(goal) {
            return;
        } else if relaxed != necessary {
            query.condition.relaxed = necessary;
        } else {
            self.leave_open(&[goal].into_iter().collect(), widened);
            self.spurious[goal] += u32::from(has_model && !widened);
            if self.spurious[goal] >= MOST_SPURIOUS {
                return self.wanted.remove(goal);
            } else if !has_model || widened || necessary == sufficient {
                return;
            }
            query.condition = Condition::exactly(sufficient);
        }
        let answer = self.solve(campaign, &mut query);
        self.conclude(campaign, query, answer);
    }

    fn waiting(&self, goal: usize) -> usize {
        self.deferred.iter().filter(|query| query.goal == goal).count()
    }

    fn has_room_for(&self, goal: usize, state: &State) -> bool {
        self.deferred.len() < MOST_DEFERRED.min(MOST_DEFERRED_BYTES / state.size_in_bytes())
            && (!self.open.contains(goal) || self.waiting(goal) < MOST_DEFERRED_IF_OPEN)
    }

    /// Runs a model's input, and keeps it for every goal that it meets.
    fn try_model(&mut self, campaign: &mut Campaign, state: &State, model: Rc<Model>) {
        let Some((input, run)) = witness::replay(&self.executor, state, model, &mut campaign.meter)
        else {
            return;
        };
        let raised = run.raised.iter().map(|raised| Goal::Raise(raised.check));
        for goal in raised.chain(run.probes.iter().map(|&(probe, truth)| Goal::Pass(probe, truth)))
        {
            if let Ok(index) = campaign.goals.binary_search(&goal)
                && !campaign.met.contains(index)
            {
                campaign.met.insert(index);
                // A function that is no entry is called only by code outside the program, so its
                // input is no witness.
                if self.executor.rules.entries.contains(&campaign.entry) {
                    campaign.witnesses.push((goal, input.clone()));
                }
            }
        }
    }
}
