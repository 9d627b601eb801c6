//! The paths that wait to be explored. The side of a branch that has been taken least often goes
//! first.

use std::rc::Rc;

use floatproof_program::{BlockId, FunctionId};
use floatproof_solver::Model;
use rustc_hash::FxHashMap;

use crate::state::State;

/// Above this many bytes the newest path goes first, which keeps their number down.
const CROWDED: usize = 16 << 20;
/// Above this many, paths are given up.
const FULL: usize = 64 << 20;

/// An instruction that forks, and one of its sides.
type BranchSide = (Option<(FunctionId, BlockId, usize)>, Option<bool>);

pub(super) struct PendingPath<'p> {
    pub state: State<'p>,
    /// A model of most of its conditions.
    pub model: Rc<Model>,
    pub unchecked_forks: u32,
    side: Option<bool>,
}

impl<'p> PendingPath<'p> {
    pub fn new(state: State<'p>, model: Rc<Model>, unchecked_forks: u32) -> Self {
        Self { state, model, unchecked_forks, side: None }
    }

    pub fn taking(self, side: bool) -> Self {
        Self { side: Some(side), ..self }
    }
}

#[derive(Default)]
pub(super) struct Frontier<'p> {
    /// Each with the index of its [`BranchSide`].
    paths: Vec<(usize, Box<PendingPath<'p>>)>,
    branch_sides: FxHashMap<BranchSide, usize>,
    visits: Vec<u32>,
    bytes: usize,
}

impl<'p> Frontier<'p> {
    pub fn len(&self) -> usize {
        self.paths.len()
    }

    pub fn is_full(&self) -> bool {
        self.bytes > FULL
    }

    pub fn paths(&self) -> impl Iterator<Item = &PendingPath<'p>> {
        self.paths.iter().map(|(_, path)| &**path)
    }

    fn branch_side(&mut self, state: &State, side: Option<bool>) -> usize {
        let location = state.frames.last().map(|frame| (frame.function, frame.block, frame.next));
        *self.branch_sides.entry((location.filter(|_| side.is_some()), side)).or_insert_with(|| {
            self.visits.push(0);
            self.visits.len() - 1
        })
    }

    /// Notes that a path has taken a side without waiting.
    pub fn visit(&mut self, state: &State, side: bool) {
        let branch_side = self.branch_side(state, Some(side));
        self.visits[branch_side] += 1;
    }

    pub fn push(&mut self, path: PendingPath<'p>) {
        self.bytes += path.state.size_in_bytes();
        let branch_side = self.branch_side(&path.state, path.side);
        self.paths.push((branch_side, Box::new(path)));
    }

    pub fn pop(&mut self) -> Option<PendingPath<'p>> {
        let rank = |&index: &usize| {
            let (branch_side, path) = &self.paths[index];
            (path.state.widened, if self.bytes > CROWDED { 0 } else { self.visits[*branch_side] })
        };
        let (branch_side, path) = self.paths.remove((0..self.paths.len()).rev().min_by_key(rank)?);
        self.visits[branch_side] += 1;
        self.bytes -= path.state.size_in_bytes();
        Some(*path)
    }
}
