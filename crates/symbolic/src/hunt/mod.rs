//! One pass over the paths of an entry, in search of some goals.
//!
//! A goal is refuted once every path has ended or can no longer come to it, and each query for it
//! was impossible. Whatever else happens to a path or a query leaves the goals ahead of it open.

mod frontier;
mod query;

use std::rc::Rc;

use floatproof_program::{Check, FunctionId, Goal, Input};
use floatproof_solver::{Assumptions, Limits, Options, Term};

use self::frontier::{Frontier, Lead};
use self::query::Query;
use crate::budget::{Budget, Meter};
use crate::explorer::Explorer;
use crate::machine::{Bounds, Condition, Event, Machine, Mode, Step};
use crate::oracle::{Method, Oracle, Verdict};
use crate::reach::{GoalSet, Reach};
use crate::state::State;
use crate::valuation::Valuation;
use crate::views::Views;

/// The projections that follow from each condition of a path.
pub(crate) const PROPAGATION: usize = 96;
/// The solver's steps for whether a path is feasible. Going on without knowing is sound.
const FEASIBILITY_STEPS: u64 = 15_000;

/// What the hunts of one exploration share.
pub(crate) struct Campaign<'e> {
    explorer: &'e Explorer<'e>,
    entry: FunctionId,
    options: Options,
    method: Method,
    /// In rising order.
    pub goals: Vec<Goal>,
    pub reach: Reach<'e>,
    /// The goals that the interpreter has met.
    pub met: GoalSet,
    pub witnesses: Vec<(Goal, Input)>,
    pub meter: Meter,
}

impl<'e> Campaign<'e> {
    pub fn new(
        explorer: &'e Explorer<'e>,
        entry: FunctionId,
        goals: &[Goal],
        method: Method,
        it: &Budget,
    ) -> Self {
        let mut goals = goals.to_vec();
        goals.sort_unstable();
        goals.dedup();
        let stop = Some(it.stop.clone());
        Self {
            explorer,
            entry,
            options: Options { seed: it.seed, ..Options::default() },
            method,
            reach: Reach::new(&explorer.statics, entry, &goals),
            goals,
            met: GoalSet::default(),
            witnesses: Vec::new(),
            meter: Meter::new(Limits {
                steps: Some(it.steps),
                deadline: it.deadline,
                stop,
                memory: None,
            }),
        }
    }
}

pub(crate) struct Hunt<'e> {
    machine: Machine<'e>,
    oracle: Oracle,
    views: Views,
    frontier: Frontier<'e>,
    /// The goals that it was started for, and those that it still looks for.
    given: GoalSet,
    wanted: GoalSet,
    /// The goals that it cannot refute within its bounds, and beyond them.
    open: GoalSet,
    beyond: GoalSet,
    /// For each goal, how many models the interpreter did not bear out.
    misses: Vec<u32>,
    /// For each goal, the steps that its queries have taken when they were tried again.
    efforts: Vec<u64>,
    /// The queries that need more steps.
    deferred: Vec<Query<'e>>,
    /// The model of the current path, as far as there is one.
    valuation: Valuation,
    /// How many more forks the current path takes before the solver is asked about it again.
    respite: u32,
}

impl<'e> Hunt<'e> {
    pub fn new(campaign: &Campaign<'e>, mode: Mode, bounds: Bounds, goals: GoalSet) -> Self {
        let ranges = Assumptions::new(&campaign.options, PROPAGATION);
        let machine = Machine::new(campaign.explorer, campaign.entry, mode, bounds, ranges);
        let mut frontier = Frontier::default();
        frontier.push(Lead::new(machine.state.clone(), Rc::default(), 0));
        Self {
            machine,
            oracle: Oracle::new(campaign.method, campaign.options.clone()),
            views: Views::default(),
            frontier,
            given: goals.clone(),
            wanted: goals,
            open: GoalSet::default(),
            beyond: GoalSet::default(),
            misses: vec![0; campaign.goals.len()],
            efforts: vec![0; campaign.goals.len()],
            deferred: Vec::new(),
            valuation: Valuation::new(Rc::default()),
            respite: 0,
        }
    }

    /// Takes about `steps` on paths, and as many on queries. False if nothing is left to do.
    pub fn work(&mut self, campaign: &mut Campaign<'e>, steps: u64) -> bool {
        let until = campaign.meter.spent.saturating_add(steps);
        while campaign.meter.spent < until && !campaign.meter.is_over() {
            let Some(lead) = self.frontier.pop() else { break };
            campaign.meter.spent += 10 + self.frontier.len() as u64;
            self.pursue(campaign, lead, until);
        }
        self.retry(campaign, steps);
        self.frontier.len() > 0 || !self.deferred.is_empty()
    }

    pub fn has_seen_all_paths(&self) -> bool {
        self.frontier.leads().all(|lead| lead.state.general)
    }

    /// The goals that it still wants, and that its bounds may have kept it from.
    pub fn beyond_bound(&self) -> GoalSet {
        self.beyond.without(&self.given.without(&self.wanted))
    }

    /// Whether it has had models that runs from the start of the program might not have had.
    pub fn was_misled(&self) -> bool {
        self.machine.widened && self.misses.iter().any(|&misses| misses > 0)
    }

    /// The goals that no run meets, and those that none meets within the bounds.
    pub fn refuted(&self, campaign: &mut Campaign) -> (GoalSet, GoalSet) {
        let mut left = [self.open.clone(), self.beyond.clone()];
        for lead in self.frontier.leads() {
            left[usize::from(lead.state.general)].add(&self.ahead(campaign, &lead.state));
        }
        for query in &self.deferred {
            left[usize::from(query.state.general)].insert(query.goal);
        }
        let bounded = self.given.without(&left[0]).without(&campaign.met);
        (bounded.without(&left[1]), bounded)
    }

    /// The goals that a path may still come to.
    fn ahead(&self, campaign: &mut Campaign, state: &State) -> GoalSet {
        if state.frames.is_empty() || state.inputs.calls.len() < self.machine.bounds.calls {
            return campaign.reach.all.clone();
        }
        campaign.reach.from(state)
    }

    /// The goals that there is something to learn about on a path.
    fn of_interest(&self, campaign: &Campaign, general: bool) -> GoalSet {
        let wanted = self.wanted.without(&campaign.met);
        if general { wanted.without(&self.open).without(&self.beyond) } else { wanted }
    }

    fn is_promising(&self, campaign: &mut Campaign, state: &State) -> bool {
        self.of_interest(campaign, state.general).intersects(&self.ahead(campaign, state))
    }

    fn leave_open(&mut self, goals: &GoalSet, general: bool) {
        if general {
            self.beyond.add(goals)
        } else {
            self.open.add(goals)
        };
    }

    /// Follows a path to its end, or until the turn is over.
    fn pursue(&mut self, campaign: &mut Campaign<'e>, lead: Lead<'e>, until: u64) {
        if !self.is_promising(campaign, &lead.state) {
            return;
        }
        (self.valuation, self.respite) = (Valuation::new(lead.model), lead.respite);
        let mut step = if self.machine.resume(lead.state) { Ok(()) } else { Err(Event::End) };
        loop {
            let (machine, reach) = (&mut self.machine, &mut campaign.reach);
            campaign.meter.spent += machine.take_steps()
                + self.valuation.take_steps()
                + std::mem::take(&mut reach.steps);
            if step.is_err() {
                return;
            }
            let mut pauses = campaign.meter.spent >= until || campaign.meter.is_over();
            if !pauses {
                let event = self.machine.run();
                pauses = matches!(event, Event::Pause) && self.frontier.len() > 0;
                step = self.handle(campaign, event);
            }
            if pauses {
                campaign.meter.spent += self.machine.take_steps();
                let (state, model) = (self.machine.state.clone(), self.valuation.model.clone());
                return self.frontier.push(Lead::new(state, model, self.respite));
            }
        }
    }

    /// An error ends the path.
    fn handle(&mut self, campaign: &mut Campaign<'e>, event: Event) -> Step {
        let general = self.machine.state.general;
        match event {
            Event::Fork(condition) => self.fork(campaign, condition),
            Event::Probe(probe, holds) => {
                for truth in [false, true] {
                    let condition = self.machine.literal(holds, truth);
                    self.ask(campaign, Goal::Pass(probe, truth), Condition::exactly(condition));
                }
                Ok(())
            }
            Event::Site(site, raises) => {
                for &(kind, condition) in &raises.conditions {
                    self.ask(campaign, Goal::Raise(Check { site, kind }), condition);
                }
                self.machine.survive(site, &raises)
            }
            Event::Stub => {
                self.leave_open(&campaign.reach.through_stubs, general);
                Ok(())
            }
            Event::Pause if self.is_promising(campaign, &self.machine.state) => Ok(()),
            Event::Pause | Event::End => Err(Event::End),
            Event::Cut => {
                self.check_path(campaign)?;
                let ahead = self.ahead(campaign, &self.machine.state);
                self.leave_open(&ahead, true);
                Err(event)
            }
            Event::Stuck => {
                self.check_path(campaign)?;
                self.leave_open(&campaign.reach.all, general);
                Err(event)
            }
        }
    }

    /// Goes on with the side that the model takes, and leaves the other for later.
    fn fork(&mut self, campaign: &mut Campaign<'e>, condition: Term) -> Step {
        if !self.is_promising(campaign, &self.machine.state) {
            return Err(Event::End);
        }
        match self.respite.checked_sub(1) {
            Some(rest) => self.respite = rest,
            None => self.check_path(campaign)?,
        }
        let truth = self.valuation.holds(&self.machine.terms, condition);
        let [own, other] = [truth, !truth].map(|truth| self.machine.literal(condition, truth));
        if !self.machine.allows(other) {
            return self.machine.record(own);
        } else if !self.machine.allows(own) {
            return self.machine.record(other);
        }
        self.machine.state.forks += 1;
        let mut state = self.machine.state.clone();
        state.conditions.push(other);
        self.frontier.visit(&state, truth);
        if self.frontier.is_full() {
            let ahead = self.ahead(campaign, &state);
            self.leave_open(&ahead, state.general);
        } else {
            let lead = Lead::new(state, self.valuation.model.clone(), self.respite);
            self.frontier.push(lead.taking(!truth));
        }
        self.machine.record(own)
    }

    /// Ends the current path if the solver soon refutes it, and keeps a model if it finds one.
    fn check_path(&mut self, campaign: &mut Campaign) -> Step {
        let (terms, conditions) = (&self.machine.terms, &self.machine.state.conditions);
        let meter = &mut campaign.meter;
        match self.oracle.solve(terms, conditions, &mut self.valuation, FEASIBILITY_STEPS, meter) {
            Verdict::Impossible => return Err(Event::End),
            Verdict::Possible(model) if Rc::ptr_eq(&model, &self.valuation.model) => {}
            Verdict::Possible(model) => self.valuation = Valuation::new(model),
            Verdict::Undecided | Verdict::Undecidable => {
                self.respite = self.machine.state.forks / 2
            }
        }
        Ok(())
    }
}
