//! Following letters through the control flow, without data.
//!
//! This tells whether a path fits, whether it is complete, and whether it is within the loop bound.
//! It decides nothing about feasibility. Branches that are no source conditions go both ways.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_frontend::Project;
use floatproof_program::{
    BlockId, Body, Callee, FunctionId, IdVec, Op, ProbeId, ProbeRole, Terminator, ValueId,
};

use super::letters::spelling;
use super::loops::Loops;
use crate::conflict::constant_truth;
use crate::decisions::links;
use crate::probes::{fired_in, note};
use crate::{Letters, Path};

/// Recursion that evaluates no condition would never come to a letter.
const MAX_SILENT_CALLS: usize = 64;

/// A call in progress.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Frame {
    function: FunctionId,
    block: BlockId,
    next: usize,
    /// The truth values that the latest letters have fixed.
    known: Vec<(ValueId, bool)>,
    /// How often each loop around the block has gone round, by its first block.
    turns: BTreeMap<BlockId, u32>,
    /// Whether the decision that was last worked on is not settled.
    undecided: bool,
}

/// One way to have come so far.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct State {
    frames: Vec<Frame>,
    /// How many letters of the probe that it stands at are spelt.
    spelt: usize,
    beyond_bound: bool,
}

/// Where some letters lead.
#[derive(Clone)]
pub(super) struct Place {
    /// Each stands at a probe that needs another letter.
    waiting: Vec<State>,
    can_end: bool,
    /// What the last letter says.
    pub last: Option<(ProbeId, bool)>,
}

impl Place {
    /// Whether the entry ends here. A letter that contradicts a constant leads nowhere, not to an end.
    pub fn is_end(&self) -> bool {
        self.waiting.is_empty() && self.can_end
    }

    pub fn goes_on(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Whether the next letter would come after more turns of a loop than the bound allows.
    pub fn is_beyond_bound(&self) -> bool {
        self.goes_on() && self.waiting.iter().all(|state| state.beyond_bound)
    }

    pub fn path(&self, entry: FunctionId, letters: Vec<bool>) -> Path {
        Path { entry, letters: Letters(letters), complete: self.is_end(), last: self.last }
    }
}

pub(super) struct Walker<'p> {
    project: &'p Project,
    bound: u32,
    /// The functions whose calls can spell letters, with their loops.
    speaking: IdVec<FunctionId, Option<Loops<'p>>>,
    address_taken: Vec<FunctionId>,
}

impl<'p> Walker<'p> {
    pub fn new(project: &'p Project, bound: u32) -> Self {
        let program = &project.program;
        let speaks = |&id: &FunctionId| {
            let mut probes = program.functions[id].body.iter().flat_map(fired_in);
            probes.any(|probe| program.probes[probe].role != ProbeRole::Statement)
        };
        let direct: BTreeSet<FunctionId> = program.functions.ids().filter(speaks).collect();
        let speaking = program.functions.enumerated().map(|(id, function)| {
            let body = function.body.as_ref()?;
            let is_indirect = |op: &Op| matches!(op, Op::Call(Callee::Indirect(_), _));
            let reached = program.reach([id]).functions;
            let bodies = reached.iter().flat_map(|&id| &program.functions[id].body);
            let may_speak = !reached.is_disjoint(&direct)
                || bodies.flat_map(Body::instructions).any(|step| is_indirect(&step.op));
            may_speak.then(|| Loops::of(body))
        });
        let address_taken =
            program.reach(program.functions.ids()).address_taken.into_iter().collect();
        Self { project, bound, speaking: speaking.collect(), address_taken }
    }

    pub fn start(&self, entry: FunctionId) -> Place {
        let outside = State { frames: Vec::new(), spelt: 0, beyond_bound: false };
        self.settle(vec![self.call(outside, entry)], None)
    }

    pub fn step(&self, place: &Place, letter: bool) -> Place {
        let mut last = None;
        let moved = place.waiting.iter().filter_map(|state| {
            let mut state = state.clone();
            let frame = state.frames.last_mut()?;
            let body = self.speaking[frame.function].as_ref()?.body;
            let Op::Probe(probe, value) = body.blocks[frame.block].instructions[frame.next].op
            else {
                return None;
            };
            let labels = &note(self.project, probe).labels;
            last = Some((labels.get(state.spelt).copied().unwrap_or(probe), letter));
            let truth =
                value.map_or(Some(true), |value| constant_truth(body, value)).unwrap_or(letter);
            let mut rest = spelling(self.project, (probe, truth)).skip(state.spelt);
            rest.next().filter(|&wanted| wanted == letter)?;
            state.spelt += 1;
            if rest.next().is_none() {
                frame.known.extend(value.map(|value| (value, truth)));
                let next =
                    links(&self.project.program, probe).and_then(|it| it.1[usize::from(truth)]);
                (frame.undecided, frame.next, state.spelt) = (next.is_some(), frame.next + 1, 0);
            }
            Some(state)
        });
        let moved = moved.collect();
        self.settle(moved, last)
    }

    fn call(&self, mut state: State, function: FunctionId) -> State {
        if self.speaking[function].is_some() {
            if self.bound < u32::MAX {
                let depth = state.frames.iter().filter(|frame| frame.function == function).count();
                state.beyond_bound |= depth > self.bound as usize;
            }
            let (known, turns) = Default::default();
            state.frames.push(Frame {
                function,
                block: Body::ENTRY,
                next: 0,
                known,
                turns,
                undecided: false,
            });
        }
        state
    }

    /// Runs each state on until it needs a letter, or ends.
    fn settle(&self, mut open: Vec<State>, last: Option<(ProbeId, bool)>) -> Place {
        let depth = open.iter().map(|state| state.frames.len()).max().unwrap_or(0);
        let mut place = Place { waiting: Vec::new(), can_end: false, last };
        // Without their counts, the turns of a loop that spells nothing are all alike.
        let mut seen = BTreeSet::new();
        while let Some(mut state) = open.pop() {
            let key =
                state.frames.iter().map(|it| (it.function, it.block, it.next, it.known.clone()));
            if state.frames.len() > depth + MAX_SILENT_CALLS
                || !seen.insert(key.collect::<Vec<_>>())
            {
                continue;
            }
            let Some(frame) = state.frames.last_mut() else {
                place.can_end = true;
                continue;
            };
            let Some(loops) = &self.speaking[frame.function] else { continue };
            let block = &loops.body.blocks[frame.block];
            let matters = |op: &Op| match *op {
                Op::Probe(probe, _) => spelling(self.project, (probe, true)).next().is_some(),
                Op::Call(Callee::Direct(callee), _) => self.speaking[callee].is_some(),
                _ => matches!(op, Op::Call(..)),
            };
            frame.next +=
                block.instructions[frame.next..].iter().take_while(|it| !matters(&it.op)).count();
            match (block.instructions.get(frame.next).map(|step| &step.op), &block.terminator) {
                (Some(&Op::Call(callee, _)), _) => {
                    frame.next += 1;
                    if let Callee::Direct(callee) = callee {
                        open.push(self.call(state, callee));
                    } else {
                        open.extend(
                            self.address_taken.iter().map(|&it| self.call(state.clone(), it)),
                        );
                        open.push(state);
                    }
                }
                (Some(_), _) => place.waiting.push(state),
                (None, Terminator::Stop(_)) => place.can_end = true,
                (None, Terminator::Return(_)) => {
                    state.frames.pop();
                    open.push(state);
                }
                (None, _) => self.leave_block(&state, loops, &mut open),
            }
        }
        place
    }

    fn leave_block(&self, state: &State, loops: &Loops, open: &mut Vec<State>) {
        let body = loops.body;
        let Some((frame, callers)) = state.frames.split_last() else { return };
        let terminator = &body.blocks[frame.block].terminator;
        let truth = |value| {
            let known = frame.known.iter().find(|known| known.0 == value);
            constant_truth(body, value).or(known.map(|known| known.1))
        };
        let edges = terminator.edges();
        let open_edges = match *terminator {
            Terminator::Branch { condition, .. } if let Some(truth) = truth(condition) => {
                &edges[usize::from(!truth)..][..1]
            }
            _ => &edges[..],
        };
        for edge in open_edges {
            let mut next = Frame { block: edge.target, next: 0, ..frame.clone() };
            let passed = body.blocks[edge.target].parameters.iter().zip(&edge.arguments);
            let is_truth = |value: ValueId| body.values[value].ty == floatproof_program::Type::BOOL;
            let passed = passed.filter(|(parameter, _)| is_truth(**parameter));
            next.known = passed.filter_map(|(&to, &from)| Some((to, truth(from)?))).collect();
            next.turns.retain(|&head, _| loops.contains(head, edge.target));
            if loops.is_back_edge(frame.block, edge.target) {
                *next.turns.entry(edge.target).or_default() += 1;
            }
            // A loop that has had all its turns may still be left, but not be stayed in.
            let overstays = loops.around(edge.target).iter().any(|&head| {
                let turns = next.turns.get(&head).copied().unwrap_or(0);
                let stays = loops.can_leave(head, frame.block) && !frame.undecided;
                let finished = turns + u32::from(loops.starts_over(head, frame.block, edge.target));
                turns > self.bound || finished >= self.bound && stays
            });
            let frames = callers.iter().cloned().chain([next]).collect();
            open.push(State { frames, spelt: 0, beyond_bound: state.beyond_bound || overstays });
        }
    }
}
