//! The paths that wait their turn. The side of a branch that has been taken least often goes first.

use std::rc::Rc;

use floatproof_program::{BlockId, FunctionId};
use floatproof_solver::Model;
use rustc_hash::FxHashMap;

use crate::state::State;

/// Above this many bytes the newest path goes first, which keeps their number down.
const CROWDED: usize = 16 << 20;
/// Above this many, paths are given up.
const FULL: usize = 64 << 20;

/// Where a path stands, and the side that it takes there.
type Spot = (Option<(FunctionId, BlockId, usize)>, Option<bool>);

pub(super) struct Lead<'p> {
    pub state: State<'p>,
    /// A model of most of its conditions.
    pub model: Rc<Model>,
    pub respite: u32,
    side: Option<bool>,
}

impl<'p> Lead<'p> {
    pub fn new(state: State<'p>, model: Rc<Model>, respite: u32) -> Self {
        Self { state, model, respite, side: None }
    }

    pub fn taking(self, side: bool) -> Self {
        Self { side: Some(side), ..self }
    }
}

#[derive(Default)]
pub(super) struct Frontier<'p> {
    /// Each with the index of its spot.
    leads: Vec<(usize, Box<Lead<'p>>)>,
    spots: FxHashMap<Spot, usize>,
    visits: Vec<u32>,
    bytes: usize,
}

impl<'p> Frontier<'p> {
    pub fn len(&self) -> usize {
        self.leads.len()
    }

    pub fn is_full(&self) -> bool {
        self.bytes > FULL
    }

    pub fn leads(&self) -> impl Iterator<Item = &Lead<'p>> {
        self.leads.iter().map(|(_, lead)| &**lead)
    }

    fn spot(&mut self, state: &State, side: Option<bool>) -> usize {
        let place = state.frames.last().map(|frame| (frame.function, frame.block, frame.next));
        *self.spots.entry((place.filter(|_| side.is_some()), side)).or_insert_with(|| {
            self.visits.push(0);
            self.visits.len() - 1
        })
    }

    /// Notes that a path has taken a side without waiting.
    pub fn visit(&mut self, state: &State, side: bool) {
        let spot = self.spot(state, Some(side));
        self.visits[spot] += 1;
    }

    pub fn push(&mut self, lead: Lead<'p>) {
        self.bytes += lead.state.weight();
        let spot = self.spot(&lead.state, lead.side);
        self.leads.push((spot, Box::new(lead)));
    }

    pub fn pop(&mut self) -> Option<Lead<'p>> {
        let rank = |&index: &usize| {
            let (spot, lead) = &self.leads[index];
            (lead.state.general, if self.bytes > CROWDED { 0 } else { self.visits[*spot] })
        };
        let (spot, lead) = self.leads.remove((0..self.leads.len()).rev().min_by_key(rank)?);
        self.visits[spot] += 1;
        self.bytes -= lead.state.weight();
        Some(*lead)
    }
}
