//! Whether a path can meet a goal: asked at once with few steps, and again later with more.

use std::rc::Rc;

use floatproof_program::Goal;
use floatproof_solver::Model;

use super::{Campaign, Hunt};
use crate::machine::{Condition, Mode};
use crate::oracle::Verdict;
use crate::state::State;
use crate::valuation::Valuation;
use crate::views::Ladder;
use crate::witness;

/// The solver's steps for a new query.
const FIRST_STEPS: u64 = 20_000;
/// Each try has this many times the steps of the last.
const GROWTH: u64 = 5;
/// How many queries may wait: in all, and for a goal that is open anyway.
const MOST_DEFERRED: usize = 2_000;
const MOST_HOPES: usize = 3;
/// About how many bytes their paths may take.
const MOST_DEFERRED_BYTES: usize = 64 << 20;
/// A goal with this many waiting queries is hard.
const HARD: usize = 2;
/// A goal is given up after this many models that the interpreter did not bear out.
const MOST_MISSES: u32 = 8;

pub(super) struct Query<'p> {
    pub goal: usize,
    pub state: State<'p>,
    /// Its rough part gives way to the necessary one once it has a model that misses the goal, and
    /// that to the sufficient one.
    condition: Condition,
    /// The parts of it that may still be impossible on their own.
    views: Vec<Ladder>,
    hint: Rc<Model>,
    steps: u64,
}

impl<'e> Hunt<'e> {
    /// Asks about the current path.
    pub(super) fn ask(&mut self, campaign: &mut Campaign<'e>, goal: Goal, condition: Condition) {
        let Ok(goal) = campaign.goals.binary_search(&goal) else { return };
        let is_wanted = self.of_interest(campaign, self.machine.state.general).contains(goal);
        if !is_wanted || !self.machine.allows(condition.necessary) {
            return;
        }
        let (state, hint) = (self.machine.state.clone(), self.valuation.model.clone());
        campaign.meter.spent += state.weight() as u64 / 32;
        // A goal that has been hard on other paths must not hold up the rest.
        let waits = self.waiting(goal) >= HARD && self.has_room_for(goal, &state);
        let steps = if waits { FIRST_STEPS / GROWTH } else { FIRST_STEPS };
        let mut query = Query { goal, state, condition, views: Vec::new(), hint, steps };
        let verdict = if waits { Verdict::Undecided } else { self.solve(campaign, &mut query) };
        if let (Verdict::Undecided, Mode::Proof, false) =
            (&verdict, self.machine.mode, self.open.contains(goal))
        {
            let mut implied = vec![condition.rough, condition.necessary];
            implied.dedup();
            query.views = self.views.of(&mut self.machine, &implied, &mut campaign.meter.spent);
        }
        if waits || !self.is_refuted_in_part(campaign, &mut query) {
            self.conclude(campaign, query, verdict);
        }
    }

    fn is_refuted_in_part(&mut self, campaign: &mut Campaign, query: &mut Query) -> bool {
        let terms = &self.machine.terms;
        for ladder in &mut query.views {
            while let Some(view) = ladder.last() {
                match self.oracle.refute(terms, view, query.steps, &mut campaign.meter) {
                    Verdict::Impossible => return true,
                    Verdict::Undecided => break,
                    Verdict::Possible(_) | Verdict::Undecidable => ladder.pop(),
                };
            }
        }
        false
    }

    /// Spends about `steps` on the waiting queries, on the goals first that have had the fewest.
    pub(super) fn retry(&mut self, campaign: &mut Campaign<'e>, steps: u64) {
        let until = campaign.meter.spent.saturating_add(steps);
        loop {
            let wanted = [false, true].map(|general| self.of_interest(campaign, general));
            self.deferred.retain(|it| wanted[usize::from(it.state.general)].contains(it.goal));
            campaign.meter.spent += self.deferred.len() as u64;
            let rank = |query: &Query| (self.efforts[query.goal], query.steps);
            let next = (0..self.deferred.len()).min_by_key(|&index| rank(&self.deferred[index]));
            let has_time = campaign.meter.spent < until && !campaign.meter.is_over();
            let Some(next) = next.filter(|_| has_time) else { return };
            let mut query = self.deferred.remove(next);
            query.steps = query.steps.saturating_mul(GROWTH);
            let (goal, before) = (query.goal, campaign.meter.spent);
            if self.open.contains(query.goal) || !self.is_refuted_in_part(campaign, &mut query) {
                let verdict = self.solve(campaign, &mut query);
                self.conclude(campaign, query, verdict);
            }
            self.efforts[goal] += campaign.meter.spent - before;
        }
    }

    /// Solves for the rough condition. If that is hard, the necessary one may yet be easy.
    fn solve(&mut self, campaign: &mut Campaign, query: &mut Query) -> Verdict {
        let Condition { rough, necessary, .. } = query.condition;
        let mut own = Valuation::new(query.hint.clone());
        let known = if Rc::ptr_eq(&query.hint, &self.valuation.model) {
            &mut self.valuation
        } else {
            &mut own
        };
        let mut attempt = |last, steps| {
            let conditions = [&query.state.conditions[..], &[last]].concat();
            self.oracle.solve(&self.machine.terms, &conditions, known, steps, &mut campaign.meter)
        };
        match attempt(rough, query.steps) {
            Verdict::Undecided if rough != necessary => {
                match attempt(necessary, query.steps / GROWTH) {
                    Verdict::Undecidable => Verdict::Undecided,
                    verdict => verdict,
                }
            }
            verdict => verdict,
        }
    }

    fn conclude(&mut self, campaign: &mut Campaign<'e>, mut query: Query<'e>, verdict: Verdict) {
        let (goal, general) = (query.goal, query.state.general);
        let has_model = matches!(verdict, Verdict::Possible(_));
        match verdict {
            Verdict::Impossible => return,
            Verdict::Undecided if self.has_room_for(goal, &query.state) => {
                return self.deferred.push(query);
            }
            Verdict::Possible(model) if !general => self.try_model(campaign, &query.state, model),
            _ => {}
        }
        let Condition { rough, necessary, sufficient } = query.condition;
        if campaign.met.contains(goal) {
            return;
        } else if rough != necessary {
            query.condition.rough = necessary;
        } else {
            self.leave_open(&[goal].into_iter().collect(), general);
            self.misses[goal] += u32::from(has_model && !general);
            if self.misses[goal] >= MOST_MISSES {
                return self.wanted.remove(goal);
            } else if !has_model || general || necessary == sufficient {
                return;
            }
            query.condition = Condition::exactly(sufficient);
        }
        let verdict = self.solve(campaign, &mut query);
        self.conclude(campaign, query, verdict);
    }

    fn waiting(&self, goal: usize) -> usize {
        self.deferred.iter().filter(|query| query.goal == goal).count()
    }

    fn has_room_for(&self, goal: usize, state: &State) -> bool {
        self.deferred.len() < MOST_DEFERRED.min(MOST_DEFERRED_BYTES / state.weight())
            && (!self.open.contains(goal) || self.waiting(goal) < MOST_HOPES)
    }

    /// Runs a model's input, and keeps it for every goal that it meets.
    fn try_model(&mut self, campaign: &mut Campaign, state: &State, model: Rc<Model>) {
        let Some((input, run)) = witness::replay(&self.machine, state, model, &mut campaign.meter)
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
                // Only unseen code calls any other function, so that is no witness.
                if self.machine.rules.entries.contains(&campaign.entry) {
                    campaign.witnesses.push((goal, input.clone()));
                }
            }
        }
    }
}
