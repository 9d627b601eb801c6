//! The control flow as a nondeterministic automaton that reads letters, and ignores data.
//!
//! This tells whether a path fits, whether it is complete, and whether it is within the loop bound.
//! It decides nothing about feasibility. Branches that are no source conditions go both ways.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_frontend::Project;
use floatproof_program::{
    BlockId, Body, Callee, FunctionId, IdVec, Op, ProbeId, ProbeRole, Terminator, ValueId,
};

use super::letters::letters_of;
use super::loops::Loops;
use crate::conflict::constant_truth;
use crate::decisions::links;
use crate::probes::{fired_in, note};
use crate::{Letters, Path};

/// Recursion that evaluates no condition would never come to a letter.
const MAX_CALLS_WITHOUT_LETTER: usize = 64;

/// A call in progress.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Frame {
    function: FunctionId,
    block: BlockId,
    next: usize,
    /// The truth values that the latest letters have fixed.
    known: Vec<(ValueId, bool)>,
    /// The iterations of each loop around the block, by its header.
    iterations: BTreeMap<BlockId, u32>,
    /// Whether the latest decision has further conditions to evaluate.
    undecided: bool,
}

/// One state of the automaton.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct State {
    frames: Vec<Frame>,
    /// How many letters of its current probe have been read.
    letters_read: usize,
    beyond_bound: bool,
}

/// The states that the automaton can be in after some letters.
#[derive(Clone)]
pub(super) struct StateSet {
    /// Each stands at a probe that needs another letter.
    waiting: Vec<State>,
    can_end: bool,
    /// The probe and the outcome that the last letter stands for.
    pub last: Option<(ProbeId, bool)>,
}

impl StateSet {
    /// Whether the entry ends here. A letter that contradicts a constant leaves no state, but is no
    /// end.
    pub fn is_end(&self) -> bool {
        self.waiting.is_empty() && self.can_end
    }

    pub fn goes_on(&self) -> bool {
        !self.waiting.is_empty()
    }

    /// Whether the next letter would come after more iterations of a loop than the bound allows.
    pub fn is_beyond_bound(&self) -> bool {
        self.goes_on() && self.waiting.iter().all(|state| state.beyond_bound)
    }

    pub fn path(&self, entry: FunctionId, letters: Vec<bool>) -> Path {
        Path { entry, letters: Letters(letters), complete: self.is_end(), last: self.last }
    }
}

pub(super) struct Automaton<'p> {
    project: &'p Project,
    bound: u32,
    /// The loops of each function whose calls can read letters; `None` for the others.
    loops_if_reading: IdVec<FunctionId, Option<Loops<'p>>>,
    address_taken: Vec<FunctionId>,
}

impl<'p> Automaton<'p> {
    pub fn new(project: &'p Project, bound: u32) -> Self {
        let program = &project.program;
        let has_conditions = |&id: &FunctionId| {
            let mut probes = fired_in(&program.functions[id].body);
            probes.any(|probe| program.probes[probe].role != ProbeRole::Statement)
        };
        let direct: BTreeSet<FunctionId> = program.functions.ids().filter(has_conditions).collect();
        let loops_if_reading = program.functions.enumerated().map(|(id, function)| {
            let body = &function.body;
            let is_indirect = |op: &Op| matches!(op, Op::Call(Callee::Indirect { .. }, _));
            let reached = program.reach([id]).functions;
            let bodies = reached.iter().map(|&id| &program.functions[id].body);
            let may_read = !reached.is_disjoint(&direct)
                || bodies.flat_map(Body::instructions).any(|step| is_indirect(&step.op));
            may_read.then(|| Loops::of(body))
        });
        let address_taken =
            program.reach(program.functions.ids()).address_taken.into_iter().collect();
        Self { project, bound, loops_if_reading: loops_if_reading.collect(), address_taken }
    }

    pub fn start(&self, entry: FunctionId) -> StateSet {
        let outside = State { frames: Vec::new(), letters_read: 0, beyond_bound: false };
        self.closure(vec![self.call(outside, entry)], None)
    }

    pub fn step(&self, states: &StateSet, letter: bool) -> StateSet {
        let mut last = None;
        let moved = states.waiting.iter().filter_map(|state| {
            let mut state = state.clone();
            let frame = state.frames.last_mut()?;
            let body = self.loops_if_reading[frame.function].as_ref()?.body;
            let Op::Probe(probe, value) = body.blocks[frame.block].instructions[frame.next].op
            else {
                return None;
            };
            let labels = &note(self.project, probe).labels;
            last = Some((labels.get(state.letters_read).copied().unwrap_or(probe), letter));
            let truth =
                value.map_or(Some(true), |value| constant_truth(body, value)).unwrap_or(letter);
            let mut rest = letters_of(self.project, (probe, truth)).skip(state.letters_read);
            rest.next().filter(|&wanted| wanted == letter)?;
            state.letters_read += 1;
            if rest.next().is_none() {
                frame.known.extend(value.map(|value| (value, truth)));
                let next =
                    links(&self.project.program, probe).and_then(|it| it.1[usize::from(truth)]);
                (frame.undecided, frame.next, state.letters_read) =
                    (next.is_some(), frame.next + 1, 0);
            }
            Some(state)
        });
        let moved = moved.collect();
        self.closure(moved, last)
    }

    fn call(&self, mut state: State, function: FunctionId) -> State {
        if self.loops_if_reading[function].is_some() {
            if self.bound < u32::MAX {
                let depth = state.frames.iter().filter(|frame| frame.function == function).count();
                state.beyond_bound |= depth > self.bound as usize;
            }
            let (known, iterations) = Default::default();
            state.frames.push(Frame {
                function,
                block: Body::ENTRY,
                next: 0,
                known,
                iterations,
                undecided: false,
            });
        }
        state
    }

    /// The ε-closure: runs each state on until it needs a letter, or ends.
    fn closure(&self, mut pending: Vec<State>, last: Option<(ProbeId, bool)>) -> StateSet {
        let depth = pending.iter().map(|state| state.frames.len()).max().unwrap_or(0);
        let mut states = StateSet { waiting: Vec::new(), can_end: false, last };
        // The key leaves out the counts of iterations, so that a loop that reads no letter is
        // visited once.
        let mut seen = BTreeSet::new();
        while let Some(mut state) = pending.pop() {
            let key =
                state.frames.iter().map(|it| (it.function, it.block, it.next, it.known.clone()));
            if state.frames.len() > depth + MAX_CALLS_WITHOUT_LETTER
                || !seen.insert(key.collect::<Vec<_>>())
            {
                continue;
            }
            let Some(frame) = state.frames.last_mut() else {
                states.can_end = true;
                continue;
            };
            let Some(loops) = &self.loops_if_reading[frame.function] else { continue };
            let block = &loops.body.blocks[frame.block];
            let matters = |op: &Op| match *op {
                Op::Probe(probe, _) => letters_of(self.project, (probe, true)).next().is_some(),
                Op::Call(Callee::Direct(callee), _) => self.loops_if_reading[callee].is_some(),
                _ => matches!(op, Op::Call(..)),
            };
            frame.next +=
                block.instructions[frame.next..].iter().take_while(|it| !matters(&it.op)).count();
            match (block.instructions.get(frame.next).map(|step| &step.op), &block.terminator) {
                (Some(&Op::Call(callee, _)), _) => {
                    frame.next += 1;
                    if let Callee::Direct(callee) = callee {
                        pending.push(self.call(state, callee));
                    } else {
                        pending.extend(
                            self.address_taken.iter().map(|&it| self.call(state.clone(), it)),
                        );
                        pending.push(state);
                    }
                }
                (Some(_), _) => states.waiting.push(state),
                (None, Terminator::Stop(_)) => states.can_end = true,
                (None, Terminator::Return(_)) => {
                    state.frames.pop();
                    pending.push(state);
                }
                (None, _) => self.leave_block(&state, loops, &mut pending),
            }
        }
        states
    }

    fn leave_block(&self, state: &State, loops: &Loops, pending: &mut Vec<State>) {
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
            next.iterations.retain(|&header, _| loops.contains(header, edge.target));
            if loops.is_back_edge(frame.block, edge.target) {
                *next.iterations.entry(edge.target).or_default() += 1;
            }
            // A loop that has reached the bound may still be left, but not go round again.
            let exceeds_bound = loops.around(edge.target).iter().any(|&header| {
                let iterations = next.iterations.get(&header).copied().unwrap_or(0);
                let stays = loops.can_leave(header, frame.block) && !frame.undecided;
                let finished =
                    iterations + u32::from(loops.starts_over(header, frame.block, edge.target));
                iterations > self.bound || finished >= self.bound && stays
            });
            let frames = callers.iter().cloned().chain([next]).collect();
            pending.push(State {
                frames,
                letters_read: 0,
                beyond_bound: state.beyond_bound || exceeds_bound,
            });
        }
    }
}
