//! One chosen way through the probes: an input that takes it, or a proof that none does.

use std::collections::VecDeque;
use std::rc::Rc;

use floatproof_program::interpreter::{Limits as RunLimits, Run};
use floatproof_program::{FunctionId, Input, ProbeId};
use floatproof_solver::{Assumptions, Limits, Options, Term};

use crate::budget::Meter;
use crate::executor::{Bounds, Event, Executor, Mode, Step};
use crate::explorer::Explorer;
use crate::solving::{CachingSolver, Method, Satisfiability};
use crate::state::State;
use crate::traversal::PROPAGATION;
use crate::valuation::Valuation;
use crate::witness;

/// The bytes that the paths of one route may take.
const MOST_BYTES: usize = 64 << 20;
/// The solver's first steps for each of several paths; each round has four times as many.
const FIRST_STEPS: u64 = 50_000;
/// The most calls in a witness. Each earlier one multiplies the paths.
const MOST_CALLS: usize = 4;

/// A way through the probes of one call, as an automaton that starts at position 0.
#[derive(Clone, Copy)]
pub struct Route<'a> {
    /// A run has followed the route once it comes to this position, or a later one.
    pub length: usize,
    /// The position after passing a probe with this truth; `None` if that leaves the route.
    pub step: &'a dyn Fn(usize, ProbeId, bool) -> Option<usize>,
}

impl Route<'_> {
    /// Whether a run that passes these probes follows it.
    pub fn admits(&self, probes: &[(ProbeId, bool)]) -> bool {
        let mut position = Some(0);
        for &(probe, truth) in probes {
            match position {
                Some(at) if at < self.length => position = (self.step)(at, probe, truth),
                _ => break,
            }
        }
        position.is_some_and(|at| at >= self.length)
    }
}

/// Whether a run follows a route.
#[derive(Clone, Debug)]
pub enum Feasibility {
    /// With this input, the last call does in the interpreter.
    Feasible(Input),
    /// No call of the entry does, after any earlier calls.
    Infeasible,
    /// Neither is known.
    Unknown(Obstacle),
}

/// What kept a route from being decided.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Obstacle {
    /// The limits were reached.
    #[error("the budget ran out")]
    Budget,
    /// It passes a construct that is not modelled, or is too large.
    #[error("the path passes code that is not modelled")]
    Unmodelled,
    /// It cannot be ruled out, but no run on this machine was found to follow it.
    #[error("it depends on earlier calls, on undefined values or on the math library")]
    Unconfirmed,
}

/// The probes that the last call of an input has passed in its run.
fn of_last_call<'r>(executor: &Executor, input: &Input, run: &'r Run) -> &'r [(ProbeId, bool)] {
    if input.calls.len() < 2 {
        return &run.probes;
    }
    let mut earlier = input.clone();
    earlier.calls.pop();
    let before = executor
        .explorer
        .interpreter
        .run_within(&earlier, RunLimits { steps: run.steps, ..RunLimits::default() });
    run.probes.get(before.probes.len()..).unwrap_or_default()
}

/// The paths that follow a route. Branches without probes can make several.
struct RoutePaths<'e> {
    executor: Executor<'e>,
    arrived: Vec<State<'e>>,
    /// Why some paths may be missing from `arrived`.
    obstacle: Option<Obstacle>,
}

impl Explorer<'_> {
    /// Decides whether a call of `entry` can follow a route. The solver starts from `hint`.
    pub fn solve_route(
        &self,
        entry: FunctionId,
        route: &Route,
        options: &Options,
        limits: &Limits,
        hint: Option<&Input>,
    ) -> Feasibility {
        let meter = &mut Meter::new(limits.clone());
        let mut attempt = |mode, calls| {
            let ranges = Assumptions::new(options, PROPAGATION);
            let mut paths = RoutePaths::new(self, entry, (mode, calls), ranges, route, meter);
            (paths.solve(route, options, hint, meter), paths.executor.over_approximates)
        };
        match attempt(Mode::Proof, 1) {
            (Feasibility::Unknown(obstacle), true) => {
                let needs_state = obstacle == Obstacle::Unconfirmed && self.has_state(entry);
                let most = if needs_state { MOST_CALLS } else { 1 };
                let mut answers = (1..=most).map(|calls| attempt(Mode::Witness, calls).0);
                answers
                    .find(|it| matches!(it, Feasibility::Feasible(_)))
                    .unwrap_or(Feasibility::Unknown(obstacle))
            }
            (followed, _) => followed,
        }
    }

    /// An SMT-LIB script that is satisfiable if a call of `entry` can follow a route.
    pub fn path_condition(
        &self,
        entry: FunctionId,
        route: &Route,
        limits: &Limits,
    ) -> Result<String, Obstacle> {
        // Without propagation the conditions stay as the program states them.
        let ranges = Assumptions::new(&Options::default(), 0);
        let meter = &mut Meter::new(limits.clone());
        let RoutePaths { mut executor, arrived, obstacle } =
            RoutePaths::new(self, entry, (Mode::Proof, 1), ranges, route, meter);
        obstacle.map_or(Ok(()), Err)?;
        let terms = &mut executor.terms;
        let assertions = match &arrived[..] {
            [only] => only.conditions.clone(),
            _ => {
                let each: Vec<Term> = arrived.iter().map(|it| terms.and(&it.conditions)).collect();
                vec![terms.or(&each)]
            }
        };
        Ok(terms.to_smtlib(&assertions))
    }
}

impl<'e> RoutePaths<'e> {
    /// The route is that of the last of so many calls.
    fn new(
        explorer: &'e Explorer<'e>,
        entry: FunctionId,
        (mode, calls): (Mode, usize),
        ranges: Assumptions,
        route: &Route,
        meter: &mut Meter,
    ) -> Self {
        let bounds = Bounds { iterations: u32::MAX, calls };
        let executor = Executor::new(explorer, entry, mode, bounds, ranges);
        let mut waiting = VecDeque::from([(executor.state.clone(), 0)]);
        let mut paths = Self { executor, arrived: Vec::new(), obstacle: None };
        // Half of the steps are kept for solving the paths that have arrived.
        let (until, mut bytes) = (meter.spent.saturating_add(meter.left() / 2), 0);
        while let Some((state, mut position)) = waiting.pop_front() {
            let mut step = if paths.executor.resume(state) { Ok(()) } else { Err(Event::End) };
            while step.is_ok() {
                meter.spent += paths.executor.take_steps();
                if meter.spent > until || meter.is_over() || bytes > MOST_BYTES {
                    paths.obstacle = Some(Obstacle::Budget);
                    return paths;
                }
                let before = waiting.len();
                step = paths.advance(route, &mut position, &mut waiting);
                bytes +=
                    waiting.range(before..).map(|(state, _)| state.size_in_bytes()).sum::<usize>();
            }
        }
        paths
    }

    /// Goes on to the next event. An error ends the path.
    fn advance(
        &mut self,
        route: &Route,
        position: &mut usize,
        waiting: &mut VecDeque<(State<'e>, usize)>,
    ) -> Step {
        let executor = &mut self.executor;
        let event = executor.run();
        let is_preparing =
            executor.bounds.calls > 1 && executor.state.inputs.calls.len() < executor.bounds.calls;
        let (condition, next) = match event {
            Event::Fork(condition) => (condition, [Some(*position); 2]),
            Event::Probe(..) if is_preparing => return Ok(()),
            Event::End if is_preparing => return Err(Event::End),
            Event::Probe(..) | Event::End if route.length == 0 => return self.arrive(),
            Event::Probe(probe, holds) => {
                match [false, true].map(|truth| (route.step)(*position, probe, truth)) {
                    [Some(a), Some(b)] if a == b => (executor.terms.boolean(true), [None, Some(a)]),
                    next => (holds, next),
                }
            }
            Event::Site(site, raises) => return executor.survive(site, &raises),
            Event::Havoc
                if !executor.explorer.statics.surroundings().escapes.callbacks.is_empty() =>
            {
                self.obstacle = Some(Obstacle::Unmodelled);
                return Ok(());
            }
            Event::Havoc | Event::Pause => return Ok(()),
            Event::End => return Err(Event::End),
            event @ (Event::BeyondBounds | Event::Unmodelled) => {
                self.obstacle = Some(Obstacle::Unmodelled);
                return Err(event);
            }
        };
        let sides = [false, true].map(|truth| executor.literal(condition, truth));
        let mut sides = sides.into_iter().zip(next).filter_map(|(side, next)| Some((side, next?)));
        let (first, second) = (sides.next().ok_or(Event::End)?, sides.next());
        if let Some((side, next)) = second.filter(|&(side, _)| executor.allows(side)) {
            let mut state = executor.state.clone();
            state.conditions.push(side);
            match route.length > 0 && next >= route.length {
                true => self.arrived.push(state),
                false => waiting.push_back((state, next)),
            }
        }
        if executor.terms.as_constant(first.0) != Some(floatproof_solver::Value::Bool(true)) {
            executor.record(first.0)?;
        }
        *position = first.1;
        if route.length > 0 && *position >= route.length { self.arrive() } else { Ok(()) }
    }

    fn arrive(&mut self) -> Step {
        self.arrived.push(self.executor.state.clone());
        Err(Event::End)
    }

    fn solve(
        &mut self,
        route: &Route,
        options: &Options,
        hint: Option<&Input>,
        meter: &mut Meter,
    ) -> Feasibility {
        let (mut solver, executor) =
            (CachingSolver::new(Method::Solver, options.clone()), &self.executor);
        let mut steps = FIRST_STEPS;
        while !self.arrived.is_empty() {
            let allowed = if self.arrived.len() == 1 { u64::MAX } else { steps };
            for state in std::mem::take(&mut self.arrived) {
                if meter.is_over() {
                    return Feasibility::Unknown(Obstacle::Budget);
                }
                let start = hint.map(|input| witness::model_of(executor, &state, input));
                let known = &mut Valuation::new(Rc::new(start.unwrap_or_default()));
                match solver.solve(&executor.terms, &state.conditions, known, allowed, meter) {
                    Satisfiability::Unsat => {}
                    Satisfiability::OutOfSteps => self.arrived.push(state),
                    Satisfiability::Sat(ref model)
                        if let Some((input, run)) =
                            witness::replay(executor, &state, model.clone(), meter)
                            && route.admits(of_last_call(executor, &input, &run)) =>
                    {
                        return Feasibility::Feasible(input);
                    }
                    _ => self.obstacle = self.obstacle.or(Some(Obstacle::Unconfirmed)),
                }
            }
            steps = steps.saturating_mul(4);
        }
        self.obstacle.map_or(Feasibility::Infeasible, Feasibility::Unknown)
    }
}
