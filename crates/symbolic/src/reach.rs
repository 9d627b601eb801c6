//! Which goals a path can still reach, going by the flow graph alone.

use std::collections::BTreeSet;

use floatproof_program::{
    BlockId, Body, Callee, FunctionId, Goal, Id, IdVec, Instruction, Op, ProbeId, SiteId, Stop,
    Terminator,
};
use floatproof_prover::Statics;
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::state::State;

/// Some goals of an exploration, by their indices.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct GoalSet(SmallVec<[u64; 2]>);

impl GoalSet {
    pub fn contains(&self, goal: usize) -> bool {
        self.0.get(goal / 64).is_some_and(|word| word >> (goal % 64) & 1 == 1)
    }

    pub fn insert(&mut self, goal: usize) {
        self.0.resize(self.0.len().max(goal / 64 + 1), 0);
        self.0[goal / 64] |= 1 << (goal % 64);
    }

    pub fn remove(&mut self, goal: usize) {
        self.0.get_mut(goal / 64).into_iter().for_each(|word| *word &= !(1 << (goal % 64)));
    }

    /// Adds the members of `other`, and says whether any was new.
    pub fn add(&mut self, other: &Self) -> bool {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        let words = self.0.iter_mut().zip(&other.0);
        words.fold(false, |grew, (own, new)| (std::mem::replace(own, *own | new) != *own) | grew)
    }

    pub fn without(&self, other: &Self) -> Self {
        let others = other.0.iter().chain(std::iter::repeat(&0));
        Self(self.0.iter().zip(others).map(|(own, other)| own & !other).collect())
    }

    pub fn intersects(&self, other: &Self) -> bool {
        self.0.iter().zip(&other.0).any(|(own, other)| own & other != 0)
    }

    pub fn is_empty(&self) -> bool {
        !self.intersects(self)
    }

    pub fn members(&self) -> impl Iterator<Item = usize> {
        (0..64 * self.0.len()).filter(|&goal| self.contains(goal))
    }
}

impl FromIterator<usize> for GoalSet {
    fn from_iter<Goals: IntoIterator<Item = usize>>(goals: Goals) -> Self {
        let mut set = Self(smallvec![]);
        goals.into_iter().for_each(|goal| set.insert(goal));
        set
    }
}

pub(crate) struct Reach {
    pub all: GoalSet,
    /// What the functions that a stub may call can reach.
    pub through_stubs: GoalSet,
    /// What a call through a pointer can reach.
    through_pointers: GoalSet,
    at_sites: FxHashMap<SiteId, GoalSet>,
    at_probes: FxHashMap<ProbeId, GoalSet>,
    /// For each function that has been called, what the start of each block can reach.
    blocks: FxHashMap<FunctionId, IdVec<BlockId, GoalSet>>,
    functions: FxHashMap<FunctionId, GoalSet>,
    pub steps: u64,
}

impl Reach {
    pub fn new(statics: &Statics<'_>, entry: FunctionId, goals: &[Goal]) -> Self {
        let program = statics.program;
        let mut reach = Self {
            all: (0..goals.len()).collect(),
            through_stubs: GoalSet::default(),
            through_pointers: GoalSet::default(),
            at_sites: FxHashMap::default(),
            at_probes: FxHashMap::default(),
            blocks: FxHashMap::default(),
            functions: FxHashMap::default(),
            steps: 0,
        };
        for (index, goal) in goals.iter().enumerate() {
            match *goal {
                Goal::Raise(check) => reach.at_sites.entry(check.site).or_default().insert(index),
                Goal::Pass(probe, _) => reach.at_probes.entry(probe).or_default().insert(index),
            }
        }
        let starts = statics.surroundings().escapes.address_taken.iter().copied().chain([entry]);
        let functions = program.reach(starts).functions;
        let bodies: Vec<(FunctionId, &Body)> =
            (functions.into_iter().rev()).map(|id| (id, &program.functions[id].body)).collect();
        let mut grew = true;
        while std::mem::take(&mut grew) {
            for &(id, body) in &bodies {
                let mut found = GoalSet::default();
                body.blocks.ids().for_each(|block| reach.add_block(&mut found, body, block, 0));
                grew |= reach.functions.entry(id).or_default().add(&found);
            }
            let (callbacks, targets) = (
                reach.of_all(&statics.surroundings().escapes.callbacks),
                reach.of_all(&statics.surroundings().escapes.address_taken),
            );
            grew |= reach.through_stubs.add(&callbacks) | reach.through_pointers.add(&targets);
        }
        reach
    }

    fn of_all(&self, functions: &BTreeSet<FunctionId>) -> GoalSet {
        let mut all = GoalSet::default();
        for found in functions.iter().filter_map(|id| self.functions.get(id)) {
            all.add(found);
        }
        all
    }

    fn of_instruction(&self, instruction: &Instruction) -> Option<&GoalSet> {
        match instruction.op {
            Op::Probe(probe, _) => self.at_probes.get(&probe),
            Op::Call(Callee::Direct(id), _) => self.functions.get(&id),
            Op::Havoc(_) => Some(&self.through_stubs),
            Op::Call(Callee::Indirect { .. }, _) => Some(&self.through_pointers),
            Op::Unsupported(_) => Some(&self.all),
            _ => self.at_sites.get(&instruction.site?),
        }
    }

    /// Adds the goals within a block, from an instruction on.
    fn add_block(&mut self, goals: &mut GoalSet, body: &Body, block: BlockId, first: usize) {
        let block = &body.blocks[block];
        let asserted = match block.terminator {
            Terminator::Stop(Stop::Assertion(site)) => self.at_sites.get(&site),
            _ => None,
        };
        let rest = block.instructions.iter().skip(first);
        for found in rest.filter_map(|step| self.of_instruction(step)).chain(asserted) {
            goals.add(found);
        }
        self.steps += 1 + block.instructions.len() as u64;
    }

    /// What a path can reach before its outermost call returns.
    pub fn from(&mut self, state: &State) -> GoalSet {
        let mut goals = GoalSet::default();
        for frame in &state.frames {
            self.add_block(&mut goals, frame.body, frame.block, frame.next);
            if !self.blocks.contains_key(&frame.function) {
                let found = self.of_blocks(frame.body);
                self.blocks.insert(frame.function, found);
            }
            for edge in frame.body.blocks[frame.block].terminator.edges() {
                goals.add(&self.blocks[&frame.function][edge.target]);
            }
        }
        goals
    }

    fn of_blocks(&mut self, body: &Body) -> IdVec<BlockId, GoalSet> {
        let mut found = body.blocks.map(|_| GoalSet::default());
        let mut predecessors = vec![Vec::new(); body.blocks.len()];
        for (id, block) in body.blocks.enumerated() {
            self.add_block(&mut found[id], body, id, 0);
            block.terminator.edges().iter().for_each(|it| predecessors[it.target.index()].push(id));
        }
        let mut pending: Vec<BlockId> = body.blocks.ids().collect();
        while let Some(block) = pending.pop() {
            let own = found[block].clone();
            pending.extend(predecessors[block.index()].iter().filter(|&&it| found[it].add(&own)));
            self.steps += 3;
        }
        found
    }
}
