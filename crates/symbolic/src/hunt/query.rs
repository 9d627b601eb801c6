//! Whether a path can meet a goal: asked at once with few steps, and again later with more.

use std::rc::Rc;

use floatproof_program::Goal;
use floatproof_solver::{Model, Term};

use super::{Campaign, Hunt};
use crate::machine::Mode;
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
/// A goal is given up after this many models that the interpreter did not bear out.
const MOST_MISSES: u32 = 8;

pub(super) struct Query<'p> {
    pub goal: usize,
    /// The path, whose last condition is necessary for the goal.
    pub state: State<'p>,
    /// A condition under which it is likelier to be met.
    sufficient: Term,
    /// The parts of it that may still be impossible on their own.
    views: Vec<Ladder>,
    hint: Rc<Model>,
    steps: u64,
}

impl<'e> Hunt<'e> {
    /// Asks about the current path. Each of `implied` is necessary for the goal and says more than
    /// the one before; the last says all that is known.
    pub(super) fn ask(
        &mut self,
        campaign: &mut Campaign<'e>,
        goal: Goal,
        implied: &[Term],
        sufficient: Term,
    ) {
        let necessary = implied[implied.len() - 1];
        let Ok(goal) = campaign.goals.binary_search(&goal) else { return };
        let general = self.machine.state.general;
        if !self.of_interest(campaign, general).contains(goal) || !self.machine.allows(necessary) {
            return;
        }
        let mut state = self.machine.state.clone();
        state.conditions.push(necessary);
        let (terms, meter) = (&self.machine.terms, &mut campaign.meter);
        meter.spent += state.weight() as u64 / 32;
        let verdict =
            self.oracle.solve(terms, &state.conditions, &mut self.valuation, FIRST_STEPS, meter);
        let (hint, steps) = (self.valuation.model.clone(), FIRST_STEPS);
        let mut query = Query { goal, state, sufficient, views: Vec::new(), hint, steps };
        if let (Verdict::Undecided, Mode::Proof, false) =
            (&verdict, self.machine.mode, self.open.contains(goal))
        {
            query.views = self.views.of(&mut self.machine, implied, &mut meter.spent);
        }
        if !self.is_refuted_in_part(campaign, &mut query) {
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

    /// Spends about `steps` on the waiting queries, on those first that have had the fewest.
    pub(super) fn retry(&mut self, campaign: &mut Campaign<'e>, steps: u64) {
        let until = campaign.meter.spent.saturating_add(steps);
        loop {
            let wanted = [false, true].map(|general| self.of_interest(campaign, general));
            self.deferred.retain(|it| wanted[usize::from(it.state.general)].contains(it.goal));
            campaign.meter.spent += self.deferred.len() as u64;
            let next = (0..self.deferred.len()).min_by_key(|&index| self.deferred[index].steps);
            let has_time = campaign.meter.spent < until && !campaign.meter.is_over();
            let Some(next) = next.filter(|_| has_time) else { return };
            let mut query = self.deferred.remove(next);
            query.steps = query.steps.saturating_mul(GROWTH);
            if self.open.contains(query.goal) || !self.is_refuted_in_part(campaign, &mut query) {
                let verdict = self.solve(campaign, &query);
                self.conclude(campaign, query, verdict);
            }
        }
    }

    fn solve(&mut self, campaign: &mut Campaign, query: &Query) -> Verdict {
        let (terms, known) = (&self.machine.terms, &mut Valuation::new(query.hint.clone()));
        self.oracle.solve(terms, &query.state.conditions, known, query.steps, &mut campaign.meter)
    }

    fn conclude(&mut self, campaign: &mut Campaign<'e>, mut query: Query<'e>, verdict: Verdict) {
        let goal = query.goal;
        match verdict {
            Verdict::Impossible => return,
            Verdict::Undecided if self.has_room_for(goal) => return self.deferred.push(query),
            _ => self.leave_open(&[goal].into_iter().collect(), query.state.general),
        }
        let (Verdict::Possible(model), false) = (verdict, query.state.general) else { return };
        self.try_model(campaign, &query.state, model);
        if campaign.met.contains(goal) {
            return;
        }
        self.misses[goal] += 1;
        if self.misses[goal] >= MOST_MISSES {
            self.wanted.remove(goal);
        } else if query.state.conditions.pop() != Some(query.sufficient) {
            query.state.conditions.push(query.sufficient);
            let verdict = self.solve(campaign, &query);
            self.conclude(campaign, query, verdict);
        }
    }

    fn has_room_for(&self, goal: usize) -> bool {
        let own = self.deferred.iter().filter(|query| query.goal == goal);
        self.deferred.len() < MOST_DEFERRED
            && (!self.open.contains(goal) || own.count() < MOST_HOPES)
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
