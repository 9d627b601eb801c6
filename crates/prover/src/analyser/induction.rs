//! Loops by guess and check. Widening gives a first invariant, whose leaves are the variables of
//! the search for a better one.

use std::rc::Rc;

use floatproof_program::Type;

use super::{Analyser, End, Frame};
use crate::calls::budget::Halt;
use crate::flow::layout::Loop;
use crate::graph::NodeId;
use crate::induction::search::{Invariant, Outcome, Search};
use crate::induction::step::Step;
use crate::relations::evaluate::real_numbers;
use crate::sets::offsets::Offsets;
use crate::sets::pointer::{Pointers, Target};
use crate::sets::set::Set;
use crate::states::location::Location;
use crate::states::object::Content;
use crate::states::partition::Partition;
use crate::states::state::State;

const MOST_VARIABLES: usize = 64;
/// A loop is run separately for at most this many states with a witness.
const MOST_WITNESSES: usize = 3;
/// The steps that the search for one invariant may take, besides the analysis of the loop.
const SEARCH_STEPS: u64 = 400_000;
/// Coefficients that depend on a counter often change most in the first iterations. If a loop of
/// at most so many has no bound, that many more are unrolled.
const LONGEST_COUNTED: f64 = 10_000.0;
const EARLY_ITERATIONS: u32 = 31;

/// What unrolling a loop came to.
pub(super) struct Trial {
    /// After how many iterations no run was left, if it came to that.
    pub length: Option<u32>,
    /// The states at the head before each of the first three iterations.
    pub heads: Vec<Vec<State>>,
}

/// An invariant of a loop.
pub(super) struct Induced {
    /// The join of the states that wait at its head.
    pub start: State,
    /// It covers those, and the start of every later iteration.
    pub head: State,
    /// Whether unrolling may give a better one.
    wants_unrolling: bool,
}

impl<'a> Analyser<'_, 'a> {
    /// Unrolls a loop only if that gets to its end, since ranges grow with each iteration.
    pub(super) fn run_loop_by_induction(
        &mut self,
        frame: &mut Frame<'a>,
        cycle: &'a Loop,
    ) -> Result<(), Halt> {
        let has_side_entry =
            cycle.has_block(&|it| it != cycle.head && !frame.pending[it].is_empty());
        if frame.pending[cycle.head].is_empty() && !has_side_entry {
            return Ok(());
        }
        let before = frame.pending.clone();
        let was_seeking = std::mem::replace(&mut self.seeking_invariant, true);
        let trial = self.try_unrolling(frame, cycle)?;
        self.seeking_invariant = was_seeking;
        if was_seeking && trial.length.is_some() {
            return Ok(());
        }
        frame.pending = before;
        if !has_side_entry && let Some(carriers) = self.carriers(&trial) {
            return self.cut_loop(frame, cycle, &carriers);
        }
        if was_seeking || has_side_entry || trial.length.is_some() {
            for _ in 0..trial.length.unwrap_or(1) {
                self.run_iteration(frame, cycle)?;
            }
            return if was_seeking {
                self.close_loop(frame, cycle)
            } else {
                self.run_rest(frame, cycle)
            };
        }
        // A join with the other states would lose a witness.
        let (mut others, mut witnessed) = (Partition::default(), Vec::new());
        for state in frame.pending[cycle.head].take() {
            match self.witness_in(&state).filter(|_| witnessed.len() < MOST_WITNESSES) {
                Some(witness) => witnessed.push((state, witness)),
                None => others.add(state, frame.most_states, &mut self.graph),
            }
        }
        for (state, witness) in witnessed {
            frame.pending[cycle.head].add(state, 1, &mut self.graph);
            self.run_to_witness(frame, cycle, witness)?;
            self.run_rest(frame, cycle)?;
        }
        frame.pending[cycle.head] = others;
        if !self.run_scan(frame, cycle)? {
            // The first iteration is often special.
            self.run_iteration(frame, cycle)?;
            self.run_rest(frame, cycle)?;
        }
        Ok(())
    }

    /// Covers all the iterations that are left.
    fn run_rest(&mut self, frame: &mut Frame<'a>, cycle: &'a Loop) -> Result<(), Halt> {
        let mut induced = self.induce(frame, cycle)?;
        if induced.as_ref().is_some_and(|it| it.wants_unrolling) {
            for _ in 0..EARLY_ITERATIONS {
                self.run_iteration(frame, cycle)?;
            }
            induced = self.induce(frame, cycle)?;
        }
        frame.pending[cycle.head].take();
        induced.map_or(Ok(()), |it| self.iterate_from(frame, cycle, it.head).map(drop))
    }

    fn try_unrolling(&mut self, frame: &mut Frame<'a>, cycle: &'a Loop) -> Result<Trial, Halt> {
        let (precision, start) = (self.job.precision, self.job.budget.steps);
        let (mut heads, mut with_exit) = (Vec::new(), 0);
        for length in 1..=precision.unrolled {
            if length <= 3 && self.statics.is_some() {
                heads.push(frame.pending[cycle.head].iter().cloned().collect());
            }
            let before = frame.departures(cycle);
            self.run_iteration(frame, cycle)?;
            with_exit += u32::from(frame.departures(cycle) != before);
            if frame.pending[cycle.head].is_empty() {
                return Ok(Trial { length: Some(length), heads });
            }
            let is_costly = self.job.budget.steps - start > precision.unrolling_steps;
            if with_exit >= precision.unrolled_with_exit || is_costly && length >= 3 {
                break;
            }
        }
        Ok(Trial { length: None, heads })
    }

    /// Runs one iteration from a state, and returns the states that start the next.
    pub(super) fn iterate_from(
        &mut self,
        frame: &mut Frame<'a>,
        cycle: &'a Loop,
        head: State,
    ) -> Result<Vec<State>, Halt> {
        frame.pending[cycle.head].add(head, 1, &mut self.graph);
        self.run_iteration(frame, cycle)?;
        Ok(frame.pending[cycle.head].take())
    }

    /// Does some work on a loop that raises no alarm and sends no state to its exits.
    pub(super) fn silently<T>(
        &mut self,
        frame: &mut Frame<'a>,
        cycle: &'a Loop,
        work: impl FnOnce(&mut Self, &mut Frame<'a>) -> Result<T, Halt>,
    ) -> Result<T, Halt> {
        let blocks = || cycle.exits.iter().copied().chain([cycle.head]);
        let waiting: Vec<Partition> =
            blocks().map(|it| std::mem::take(&mut frame.pending[it])).collect();
        let was_seeking = std::mem::replace(&mut self.seeking_invariant, true);
        let result = work(self, frame)?;
        self.seeking_invariant = was_seeking;
        blocks().zip(waiting).for_each(|(block, states)| frame.pending[block] = states);
        Ok(result)
    }

    /// The invariant that widening gives, for the runs in which some locations stay within bounds.
    pub(super) fn widened(
        &mut self,
        frame: &mut Frame<'a>,
        cycle: &'a Loop,
        start: State,
        assumed: &[(Location, Set)],
    ) -> Result<Option<State>, Halt> {
        let most_states = frame.most_states;
        frame.most_states = most_states.min(self.job.precision.callee_states);
        let head =
            self.silently(frame, cycle, |it, frame| it.invariant(frame, cycle, start, assumed))?;
        frame.most_states = most_states;
        Ok(self.assuming(head, assumed))
    }

    /// The runs of a state in which some locations lie within bounds, if there are any.
    pub(super) fn assuming(
        &mut self,
        mut state: State,
        bounds: &[(Location, Set)],
    ) -> Option<State> {
        if !bounds.is_empty() {
            let nodes = Vec::from_iter(
                bounds.iter().filter_map(|(at, set)| Some((state.node_at(*at)?, set))),
            );
            let mut propagation = state.env.propagation(&mut self.graph);
            nodes.into_iter().try_for_each(|(node, set)| propagation.narrow(node, set)).ok()?;
            propagation.settle(1).ok()?;
        }
        Some(state)
    }

    /// What some locations hold.
    pub(super) fn nodes_at(
        &mut self,
        state: &mut State,
        locations: &[Location],
    ) -> Result<Vec<NodeId>, Halt> {
        let node = |&location: &Location| match location {
            Location::Value(key) => Ok(state.value(key)),
            Location::Cell(id, offset, ty) => {
                let address = Pointers::to(Target::Object(id)).moved(Offsets::at(offset));
                match self.load_from(state, &address, ty) {
                    Ok(node) => Ok(node),
                    Err(End::Infeasible) => Ok(self.leaf(state, Set::any(ty))),
                    Err(End::Halt(halt)) => Err(halt),
                }
            }
        };
        locations.iter().map(node).collect()
    }

    fn steps(
        &mut self,
        states: Vec<State>,
        locations: &[Location],
        before: Option<&Rc<[NodeId]>>,
    ) -> Result<Vec<Step>, Halt> {
        let step = |mut state: State| {
            let after = self.nodes_at(&mut state, locations)?;
            Ok(Step { env: state.env, before: before.cloned(), after })
        };
        states.into_iter().map(step).collect()
    }

    /// `None` if no run gets to the head.
    pub(super) fn induce(
        &mut self,
        frame: &mut Frame<'a>,
        cycle: &'a Loop,
    ) -> Result<Option<Induced>, Halt> {
        let Some(start) = frame.pending[cycle.head].clone().take_joined(&mut self.graph) else {
            return Ok(None);
        };
        let mut first = self.graph.next_node();
        let Some(head) = self.widened(frame, cycle, start.clone(), &[])? else { return Ok(None) };
        let locations = self.variables(&start, &head, first);
        let Some(invariant) = self.search(frame, cycle, &start, &head, &locations)? else {
            return Ok(Some(Induced { start, head, wants_unrolling: false }));
        };
        let bounds =
            Vec::from_iter(locations.iter().copied().zip(invariant.bounds.sets.iter().cloned()));
        // Widening has left the arrays that the loop fills with the bounds of the first invariant.
        let mut updates = head.memory.objects.iter().flat_map(|(_, it)| &it.weak_updates);
        let head = if updates.any(|it| matches!(it.content, Content::Scalar(Type::Float(_), _))) {
            first = self.graph.next_node();
            self.widened(frame, cycle, start.clone(), &bounds)?
        } else {
            self.assuming(head, &bounds)
        };
        let Some(mut head) = head else { return Ok(None) };
        let nodes = self.nodes_at(&mut head, &locations)?;
        self.graph.mark_as_state(&nodes);
        invariant.note(&mut self.graph, &nodes, first);
        let sets = &invariant.bounds.sets;
        let is_counter = |set: &Set| {
            let range = real_numbers(set);
            let length = range.high - range.low;
            matches!(set, Set::Int(_))
                && (f64::from(EARLY_ITERATIONS)..=LONGEST_COUNTED).contains(&length)
        };
        let wants_unrolling = sets.iter().any(Set::is_vast) && sets.iter().any(is_counter);
        Ok(Some(Induced { start, head, wants_unrolling }))
    }

    /// One location for each number that the loop changes; none if no float is among them.
    fn variables(&self, start: &State, head: &State, first: NodeId) -> Vec<Location> {
        let mut found: Vec<(Location, NodeId)> = Vec::new();
        for (location, node) in head.locations() {
            let exists = match location {
                Location::Value(_) => true,
                Location::Cell(id, ..) => {
                    self.unique_location(start, &Pointers::to(Target::Object(id))).is_some()
                }
            };
            let is_new = node >= first && found.iter().all(|it| it.1 != node);
            if exists
                && is_new
                && self.set(head, node).ty() != Type::Pointer
                && found.len() < MOST_VARIABLES
            {
                found.push((location, node));
            }
        }
        let has_float = found.iter().any(|it| matches!(self.set(head, it.1), Set::Float(_)));
        found.into_iter().filter(|_| has_float).map(|(location, _)| location).collect()
    }

    fn search(
        &mut self,
        frame: &mut Frame<'a>,
        cycle: &'a Loop,
        start: &State,
        head: &State,
        locations: &[Location],
    ) -> Result<Option<Invariant>, Halt> {
        let leaves: Rc<[NodeId]> = locations.iter().filter_map(|&it| head.node_at(it)).collect();
        let Some(&first) = leaves.iter().min() else { return Ok(None) };
        self.graph.mark_as_state(&leaves);
        let ceiling = self.sets(head, &leaves);
        let mut search = Search::new(ceiling.clone(), SEARCH_STEPS);
        for (guess, known) in search.guess.sets.iter_mut().zip(ceiling) {
            if let Set::Int(_) = known {
                *guess = known;
            }
        }
        let waiting = frame.pending[cycle.head].iter().cloned().collect();
        let starts = self.steps(waiting, locations, None)?;
        loop {
            let (mut steps, norms) = (starts.clone(), self.graph.facts.norms.len());
            let guess =
                Vec::from_iter(locations.iter().copied().zip(search.guess.sets.iter().cloned()));
            if let Some(state) = self.assuming(head.clone(), &guess) {
                search.guess.note_norms(&mut self.graph, &leaves, first);
                let next =
                    self.silently(frame, cycle, |it, frame| it.iterate_from(frame, cycle, state))?;
                steps.extend(self.steps(next, locations, Some(&leaves))?);
            }
            let outcome = search.check(&mut self.graph, &steps, &start.env);
            self.graph.facts.norms.truncate(norms);
            self.charge()?;
            match outcome {
                Outcome::Holds(invariant) => return Ok(Some(invariant)),
                Outcome::GivenUp => return Ok(None),
                Outcome::Grown => {}
            }
        }
    }
}
