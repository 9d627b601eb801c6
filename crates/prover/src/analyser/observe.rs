//! The steps that one call makes in static memory, for the search for an invariant of it.
//!
//! A state of the statics is *observed* wherever another call may see it: at a return, a throw, and a
//! stub that may call back. A call starts from an observed state, and goes on from one after a stub.
//!
//! A loop that carries the statics along, as over a block of samples, is *cut*: the state at its head
//! counts as observed too, with locals in place of the statics that they stand in for. Any choice of
//! those is sound, since each way to the head is checked as a step.

use std::collections::BTreeSet;

use super::induction::Trial;
use super::{Analyser, Frame};
use crate::calls::budget::Halt;
use crate::calls::job::Job;
use crate::domains::queries::Queries;
use crate::flow::layout::Loop;
use crate::graph::{Definition, Graph, NodeId};
use crate::induction::hypothesis::{Hypothesis, Observed, Observer};
use crate::induction::step::Step;
use crate::sets::pointer::ObjectId;
use crate::sets::set::Set;
use crate::states::location::Location;
use crate::states::object::{Cell, Content};
use crate::states::state::State;
use crate::summary::Context;

/// A loop of at most this many iterations is unrolled, even if it carries statics.
const LONGEST_UNCUT: u32 = 9;

impl Job<'_> {
    /// Analyses a root, and adds its nodes to `graph`.
    pub fn observe(
        &mut self,
        context: &Context,
        graph: &mut Graph,
        hypothesis: Hypothesis,
    ) -> Result<Observed, Halt> {
        self.budget.begin(self.precision.run_steps);
        let (most_states, spare) = (self.precision.entry_states, self.graph());
        let (mut analyser, mut state) =
            Analyser::new(self, context, std::mem::replace(graph, spare));
        let (observed, states) = Default::default();
        analyser.statics =
            Some(Observer { hypothesis, observed, states, initial: None, has_missed: false });
        let has_start = analyser.assume_observed(&mut state).is_some();
        let (frame, parameters) =
            (analyser.frame(context.function, 0, most_states), analyser.parameters.clone());
        if has_start {
            analyser
                .run(frame, state, &parameters)?
                .iter()
                .try_for_each(|it| analyser.observe(it))?;
        }
        analyser.charge()?;
        *graph = analyser.graph;
        let observer = analyser.statics.filter(|it| !it.has_missed).ok_or(Halt::Budget)?;
        Ok(Observed { alarms: analyser.alarms.into_keys().collect(), ..observer.observed })
    }
}

impl<'a> Analyser<'_, 'a> {
    /// Gives the statics new leaves that stand for any observed state, or for the initial one.
    /// `None` if there is no such state, or nothing is being observed.
    pub(super) fn assume_observed(&mut self, state: &mut State) -> Option<()> {
        let Hypothesis { cells, known, guess, proved, initial, .. } =
            self.statics.as_ref()?.hypothesis.clone();
        let bounds = proved.as_ref().map_or(&guess, |it| &it.bounds);
        let later = || bounds.sets.iter().zip(&known).map(|(a, b)| a.meet(b)).collect();
        let sets: Vec<Set> = initial.clone().unwrap_or_else(later);
        (!sets.iter().any(Set::is_empty)).then_some(())?;
        let (first, mut nodes) = (self.graph.next_node(), Vec::new());
        for (cell, set) in cells.into_iter().zip(sets) {
            let Location::Cell(id, offset, ty) = cell else {
                unreachable!("statics lie in memory")
            };
            // A leaf even for a single number, to tell which variable a value has come from.
            let node = self.graph.add(Definition::Leaf);
            state.env.ranges.put(&mut self.graph, node, set);
            self.note_scalar(id, offset, ty);
            let (size, content) = (self.size(ty), Content::Scalar(ty, node));
            state.memory.object_mut(id).overwrite(Cell { offset, size, content, written: false });
            nodes.push(node);
        }
        self.graph.steps += nodes.len() as u64;
        self.graph.mark_as_state(&nodes);
        let observer = self.statics.as_mut()?;
        if initial.is_some() {
            observer.initial = Some(nodes);
            return Some(());
        }
        match proved {
            Some(invariant) => invariant.note(&mut self.graph, &nodes, first),
            None => guess.note_norms(&mut self.graph, &nodes, first),
        }
        observer.states.push(nodes.into());
        Some(())
    }

    pub(super) fn is_observed(&self, id: ObjectId) -> bool {
        let mut cells = self.statics.iter().flat_map(|it| &it.hypothesis.cells);
        cells.any(|cell| matches!(*cell, Location::Cell(own, ..) if own == id))
    }

    /// Gives up the observation, since code that is not followed may let other calls run.
    pub(super) fn miss_observation(&mut self) {
        self.statics.iter_mut().for_each(|observer| observer.has_missed = true);
    }

    /// Notes that other calls may see the statics as they are in `state`.
    pub(super) fn observe(&mut self, state: &State) -> Result<(), Halt> {
        let Some(observer) = self.statics.as_ref().filter(|_| !self.seeking_invariant) else {
            return Ok(());
        };
        let (cells, mut state) = (observer.hypothesis.cells.clone(), state.clone());
        let after = self.nodes_at(&mut state, &cells)?;
        if self.statics.as_ref().is_some_and(|it| it.initial.as_ref() != Some(&after)) {
            self.add_step(state, after);
        }
        Ok(())
    }

    fn add_step(&mut self, State { env, .. }: State, after: Vec<NodeId>) {
        let Some(observer) = &mut self.statics else { return };
        let is_known = |&node: &NodeId| env.range(&self.graph, node).is_some();
        let before = observer.states.iter().rfind(|nodes| nodes.iter().all(is_known)).cloned();
        if before.as_deref() != Some(&after) {
            observer.observed.steps.push(Step { env, before, after });
        }
    }

    /// For each static, the location that carries it from one iteration of a loop to the next, if
    /// one does. `None` if the loop is not to be cut.
    pub(super) fn carriers(&self, trial: &Trial) -> Option<Vec<Option<Location>>> {
        let hypothesis = &self.statics.as_ref()?.hypothesis;
        let [first, second, third] = &trial.heads[..] else { return None };
        let is_short = trial.length.is_some_and(|it| it <= LONGEST_UNCUT);
        let start =
            first.first().filter(|_| hypothesis.may_cut && !is_short && !self.seeking_invariant)?;
        let changes = |at: Location, earlier: &[State], later: &[State]| {
            later.iter().any(|new| earlier.iter().all(|old| old.node_at(at) != new.node_at(at)))
        };
        let mut taken = BTreeSet::new();
        let carriers = hypothesis.cells.iter().map(|&cell| {
            let node = start.node_at(cell)?;
            let holders = start
                .locations()
                .filter(|&(at, own)| own == node && !hypothesis.cells.contains(&at));
            let mut holders = holders.map(|(at, _)| at).chain([cell]);
            holders.find(|&at| {
                changes(at, first, second) && changes(at, second, third) && taken.insert(at)
            })
        });
        let carriers: Vec<Option<Location>> = carriers.collect();
        let mut floats =
            carriers.iter().zip(&hypothesis.known).filter(|(_, it)| matches!(it, Set::Float(_)));
        floats.any(|(it, _)| it.is_some()).then_some(carriers)
    }

    /// Runs a loop at whose head the guess is assumed, and checked.
    pub(super) fn cut_loop(
        &mut self,
        frame: &mut Frame<'a>,
        cycle: &'a Loop,
        carriers: &[Option<Location>],
    ) -> Result<(), Halt> {
        let Some(observer) = &mut self.statics else { unreachable!("only statics are carried") };
        observer.observed.has_cut = true;
        let Hypothesis { cells, guess, .. } = observer.hypothesis.clone();
        let locations =
            Vec::from_iter(carriers.iter().zip(cells).map(|(it, cell)| it.unwrap_or(cell)));
        let mut entering = frame.pending[cycle.head].take();
        for state in &mut entering {
            let after = self.nodes_at(state, &locations)?;
            self.add_step(state.clone(), after);
        }
        let start = entering.into_iter().reduce(|a, b| a.join(b, &mut self.graph));
        let Some(start) = start.filter(|_| !guess.is_empty()) else { return Ok(()) };
        let first = self.graph.next_node();
        let assumed = Vec::from_iter(locations.iter().copied().zip(guess.sets.iter().cloned()));
        let Some(mut head) = self.widened(frame, cycle, start, &assumed)? else { return Ok(()) };
        let nodes = self.nodes_at(&mut head, &locations)?;
        self.graph.mark_as_state(&nodes);
        guess.note_norms(&mut self.graph, &nodes, first);
        let has_own_leaf = nodes.iter().any(|&it| it >= first && self.graph.are_leaves(&[it]));
        if let Some(observer) = self.statics.as_mut().filter(|_| has_own_leaf) {
            observer.states.push(nodes.into());
        }
        for mut state in self.iterate_from(frame, cycle, head)? {
            let after = self.nodes_at(&mut state, &locations)?;
            self.add_step(state, after);
        }
        Ok(())
    }
}
