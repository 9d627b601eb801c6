//! One traversal of the paths of an entry, in search of some goals.
//!
//! A goal is refuted once every path has ended or can no longer reach it, and each query for it was
//! unsatisfiable. Whatever else happens to a path or a query leaves the goals ahead of it open.

mod ask;
mod frontier;
mod query;

use std::rc::Rc;

use floatproof_program::{Check, Goal};
use floatproof_solver::{Assumptions, Term};

use self::frontier::{Frontier, PendingPath};
use self::query::Query;
use crate::abstraction::Abstractions;
use crate::campaign::Campaign;
use crate::executor::{Bounds, Event, Executor, Mode, Step};
use crate::raises::Condition;
use crate::reach::GoalSet;
use crate::solving::{CachingSolver, Satisfiability};
use crate::state::State;
use crate::valuation::Valuation;

/// The most projections that propagation makes for each condition of a path.
pub(crate) const PROPAGATION: usize = 96;
/// The solver's steps for whether a path is feasible. Going on without knowing is sound.
const FEASIBILITY_STEPS: u64 = 15_000;

pub(crate) struct Traversal<'e> {
    executor: Executor<'e>,
    solver: CachingSolver,
    abstractions: Abstractions,
    frontier: Frontier<'e>,
    /// The goals that it was started for, and those that it still looks for.
    given: GoalSet,
    wanted: GoalSet,
    /// The goals that it cannot refute within its bounds, and beyond them.
    open: GoalSet,
    beyond: GoalSet,
    /// For each goal, its spurious models: those with which the interpreter did not meet it.
    spurious: Vec<u32>,
    /// For each goal, the steps that its queries have taken when they were tried again.
    efforts: Vec<u64>,
    /// The queries that need more steps.
    deferred: Vec<Query<'e>>,
    /// The model of the current path, as far as there is one.
    valuation: Valuation,
    /// How many more forks the current path takes before the solver is asked about it again.
    unchecked_forks: u32,
}

impl<'e> Traversal<'e> {
    pub fn new(campaign: &Campaign<'e>, mode: Mode, bounds: Bounds, goals: GoalSet) -> Self {
        let ranges = Assumptions::new(&campaign.options, PROPAGATION);
        let executor = Executor::new(campaign.explorer, campaign.entry, mode, bounds, ranges);
        let mut frontier = Frontier::default();
        frontier.push(PendingPath::new(executor.state.clone(), Rc::default(), 0));
        Self {
            executor,
            solver: CachingSolver::new(campaign.method, campaign.options.clone()),
            abstractions: Abstractions::default(),
            frontier,
            given: goals.clone(),
            wanted: goals,
            open: GoalSet::default(),
            beyond: GoalSet::default(),
            spurious: vec![0; campaign.goals.len()],
            efforts: vec![0; campaign.goals.len()],
            deferred: Vec::new(),
            valuation: Valuation::new(Rc::default()),
            unchecked_forks: 0,
        }
    }

    /// Takes about `steps` on paths, and as many on queries. False if nothing is left to do.
    pub fn work(&mut self, campaign: &mut Campaign<'e>, steps: u64) -> bool {
        let until = campaign.meter.spent.saturating_add(steps);
        while campaign.meter.spent < until && !campaign.meter.is_over() {
            let Some(path) = self.frontier.pop() else { break };
            campaign.meter.spent += 10 + self.frontier.len() as u64;
            self.execute_path(campaign, path, until);
        }
        self.retry(campaign, steps);
        self.frontier.len() > 0 || !self.deferred.is_empty()
    }

    pub fn has_seen_all_paths(&self) -> bool {
        self.frontier.paths().all(|path| path.state.widened)
    }

    /// The goals that it still wants, and that its bounds may have kept it from.
    pub fn beyond_bound(&self) -> GoalSet {
        self.beyond.without(&self.given.without(&self.wanted))
    }

    /// Whether it has had spurious models that over-approximation may have caused.
    pub fn has_spurious_models(&self) -> bool {
        self.executor.over_approximates && self.spurious.iter().any(|&spurious| spurious > 0)
    }

    /// The goals that no run meets, and those that none meets within the bounds.
    pub fn refuted(&self, campaign: &mut Campaign) -> (GoalSet, GoalSet) {
        let mut left = [self.open.clone(), self.beyond.clone()];
        for path in self.frontier.paths() {
            left[usize::from(path.state.widened)].add(&self.ahead(campaign, &path.state));
        }
        for query in &self.deferred {
            left[usize::from(query.state.widened)].insert(query.goal);
        }
        let bounded = self.given.without(&left[0]).without(&campaign.met);
        (bounded.without(&left[1]), bounded)
    }

    /// How many queries wait for the goals that would be refuted without them.
    pub fn queries_before_proofs(&self, campaign: &mut Campaign) -> usize {
        let mut near = self.given.without(&self.open).without(&self.beyond).without(&campaign.met);
        for path in self.frontier.paths() {
            near = near.without(&self.ahead(campaign, &path.state));
        }
        self.deferred.iter().filter(|query| near.contains(query.goal)).count()
    }

    /// The goals that a path may still reach.
    fn ahead(&self, campaign: &mut Campaign, state: &State) -> GoalSet {
        if state.frames.is_empty() || state.inputs.calls.len() < self.executor.bounds.calls {
            return campaign.reach.all.clone();
        }
        campaign.reach.from(state)
    }

    /// The goals whose status a path can still change. A widened path gives no witness, so it
    /// matters only to goals that may yet be refuted.
    fn of_interest(&self, campaign: &Campaign, widened: bool) -> GoalSet {
        let wanted = self.wanted.without(&campaign.met);
        if widened { wanted.without(&self.open).without(&self.beyond) } else { wanted }
    }

    fn can_reach_goal(&self, campaign: &mut Campaign, state: &State) -> bool {
        self.of_interest(campaign, state.widened).intersects(&self.ahead(campaign, state))
    }

    fn leave_open(&mut self, goals: &GoalSet, widened: bool) {
        if widened {
            self.beyond.add(goals)
        } else {
            self.open.add(goals)
        };
    }

    /// Executes a path to its end, or until the slice is over.
    fn execute_path(&mut self, campaign: &mut Campaign<'e>, path: PendingPath<'e>, until: u64) {
        if !self.can_reach_goal(campaign, &path.state) {
            return;
        }
        (self.valuation, self.unchecked_forks) = (Valuation::new(path.model), path.unchecked_forks);
        let mut step = if self.executor.resume(path.state) { Ok(()) } else { Err(Event::End) };
        loop {
            let (executor, reach) = (&mut self.executor, &mut campaign.reach);
            campaign.meter.spent += executor.take_steps()
                + self.valuation.take_steps()
                + std::mem::take(&mut reach.steps);
            if step.is_err() {
                return;
            }
            let mut pauses = campaign.meter.spent >= until || campaign.meter.is_over();
            if !pauses {
                let event = self.executor.run();
                pauses = matches!(event, Event::Pause) && self.frontier.len() > 0;
                step = self.handle(campaign, event);
            }
            if pauses {
                campaign.meter.spent += self.executor.take_steps();
                let (state, model) = (self.executor.state.clone(), self.valuation.model.clone());
                return self.frontier.push(PendingPath::new(state, model, self.unchecked_forks));
            }
        }
    }

    /// An error ends the path.
    fn handle(&mut self, campaign: &mut Campaign<'e>, event: Event) -> Step {
        let widened = self.executor.state.widened;
        match event {
            Event::Fork(condition) => self.fork(campaign, condition),
            Event::Probe(probe, holds) => {
                for truth in [false, true] {
                    let condition = self.executor.literal(holds, truth);
                    self.ask(campaign, Goal::Pass(probe, truth), Condition::exactly(condition));
                }
                Ok(())
            }
            Event::Site(site, raises) => {
                for &(kind, condition) in &raises.conditions {
                    self.ask(campaign, Goal::Raise(Check { site, kind }), condition);
                }
                self.executor.survive(site, &raises)
            }
            Event::Havoc => {
                self.leave_open(&campaign.reach.through_stubs, widened);
                Ok(())
            }
            Event::Pause if self.can_reach_goal(campaign, &self.executor.state) => Ok(()),
            Event::Pause | Event::End => Err(Event::End),
            Event::BeyondBounds => {
                self.check_path(campaign)?;
                let ahead = self.ahead(campaign, &self.executor.state);
                self.leave_open(&ahead, true);
                Err(event)
            }
            Event::Unmodelled => {
                self.check_path(campaign)?;
                self.leave_open(&campaign.reach.all, widened);
                Err(event)
            }
        }
    }

    /// Goes on with the side that the model takes, and leaves the other for later.
    fn fork(&mut self, campaign: &mut Campaign<'e>, condition: Term) -> Step {
        if !self.can_reach_goal(campaign, &self.executor.state) {
            return Err(Event::End);
        }
        match self.unchecked_forks.checked_sub(1) {
            Some(rest) => self.unchecked_forks = rest,
            None => self.check_path(campaign)?,
        }
        let truth = self.valuation.holds(&self.executor.terms, condition);
        let [own, other] = [truth, !truth].map(|truth| self.executor.literal(condition, truth));
        if !self.executor.allows(other) {
            return self.executor.record(own);
        } else if !self.executor.allows(own) {
            return self.executor.record(other);
        }
        self.executor.state.forks += 1;
        let mut state = self.executor.state.clone();
        state.conditions.push(other);
        self.frontier.visit(&state, truth);
        if self.frontier.is_full() {
            let ahead = self.ahead(campaign, &state);
            self.leave_open(&ahead, state.widened);
        } else {
            let path = PendingPath::new(state, self.valuation.model.clone(), self.unchecked_forks);
            self.frontier.push(path.taking(!truth));
        }
        self.executor.record(own)
    }

    /// Ends the current path if the solver soon refutes it, and keeps a model if it finds one.
    fn check_path(&mut self, campaign: &mut Campaign) -> Step {
        let (terms, conditions) = (&self.executor.terms, &self.executor.state.conditions);
        let meter = &mut campaign.meter;
        match self.solver.solve(terms, conditions, &mut self.valuation, FEASIBILITY_STEPS, meter) {
            Satisfiability::Unsat => return Err(Event::End),
            Satisfiability::Sat(model) if Rc::ptr_eq(&model, &self.valuation.model) => {}
            Satisfiability::Sat(model) => self.valuation = Valuation::new(model),
            Satisfiability::OutOfSteps | Satisfiability::Unknown => {
                self.unchecked_forks = self.executor.state.forks / 2
            }
        }
        Ok(())
    }
}
