//! Labelling: depth-first branch and prune over the domains of Booleans and variables.
//!
//! Each conflict knows the decisions that it rests on. The tree jumps back over the others
//! (conflict-directed backjumping: Prosser, 1993), and learns the conflicts that rest on Boolean
//! decisions alone as nogoods.

mod branch;
mod dive;
mod nogoods;
mod prune;

use smallvec::SmallVec;

pub(crate) use self::dive::Diver;
use self::nogoods::Nogoods;
pub(crate) use self::prune::Pruner;
use self::prune::SWEEPS;
use crate::answer::{Answer, Reason};
use crate::limits::Meter;
use crate::problem::Supports;
use crate::propagate::{Cause, Conflict, Domain, Propagator};
use crate::search::Tape;
use crate::term::{Term, TermMap};
use crate::value::Sort;
use crate::worker::{Random, Shared, Worker};

/// Sets that together hold every value left to a term, in the order in which to try them.
type Alternatives = SmallVec<[Domain; 3]>;

/// A decision, and what is left of its alternatives.
struct Frame {
    term: Term,
    /// The next one to try is last.
    remaining: Alternatives,
    mark: usize,
    /// The earlier decisions on which the failures of the cases tried so far rest.
    cause: Cause,
}

pub(crate) struct Tree<'a> {
    shared: &'a Shared<'a>,
    propagator: Propagator<'a>,
    frames: Vec<Frame>,
    /// How many of the frames split each term.
    splits: TermMap<u32>,
    nogoods: Nogoods,
    pruner: Pruner<'a>,
    tape: Tape<'a>,
    supports: Supports,
    random: Random,
    /// Whether the tree covers every assignment, so that what it rules out is ruled out for all.
    exhaustive: bool,
    /// Whether a branch was dropped only because this machine's math library gives no model there.
    depends_on_library: bool,
}

impl Worker for Tree<'_> {
    fn run(&mut self, meter: &mut Meter) -> Option<Answer> {
        while !meter.must_pause() {
            if let Some(answer) = self.visit(meter) {
                return Some(answer);
            }
        }
        None
    }
}

impl<'a> Tree<'a> {
    pub fn new(shared: &'a Shared<'a>, random: Random) -> Tree<'a> {
        let terms = &shared.problem.terms;
        Tree {
            shared,
            propagator: shared.root.clone(),
            frames: Vec::new(),
            splits: TermMap::new(terms, |_| 0),
            nogoods: Nogoods::default(),
            pruner: Pruner::new(terms, shared.options),
            tape: Tape::new(shared.problem),
            supports: Supports::default(),
            random,
            exhaustive: true,
            depends_on_library: false,
        }
    }

    /// Prunes the current branch, and then goes down into it or on to the next.
    fn visit(&mut self, meter: &mut Meter) -> Option<Answer> {
        if let Err(conflict) = self.prune(meter) {
            return self.backjump(conflict, meter);
        }
        if self.exhaustive
            && !self.depends_on_library
            && self.frames.iter().all(|frame| frame.remaining.is_empty())
        {
            meter.spend(self.shared.problem.terms.len() as u64);
            self.shared.publish(self.propagator.domains.clone());
        }
        let Some(violated) = self.probe(meter) else { return Some(Answer::Sat(self.tape.model())) };
        match self.choose(violated, meter) {
            Some((term, mut remaining)) => {
                remaining.reverse();
                self.splits[term] += 1;
                // The cases cover only what earlier decisions left of the term, so their failure rests on those too.
                self.frames.push(Frame {
                    term,
                    remaining,
                    mark: self.propagator.mark(),
                    cause: self.propagator.causes[term],
                });
                self.enter_next_case(meter);
                None
            }
            None => {
                let conflict = self.refute_point(violated, meter);
                self.backjump(conflict, meter)
            }
        }
    }

    fn prune(&mut self, meter: &mut Meter) -> Result<(), Conflict> {
        let mark = self.frames.last().map_or(0, |frame| frame.mark);
        self.propagator.propagate(SWEEPS, meter)?;
        self.nogoods.enforce(&mut self.propagator, mark, meter)?;
        if self.frames.last().is_some_and(|frame| self.is_boolean(frame.term)) {
            self.pruner.expect_cycles();
        }
        self.pruner.run(&mut self.propagator, self.exhaustive, meter)
    }

    /// The conflict at a point where every variable of an assertion is fixed, and evaluation finds it false.
    fn refute_point(&mut self, violated: Term, meter: &mut Meter) -> Conflict {
        let terms = &self.shared.problem.terms;
        let reached = terms.reachable(&[violated]);
        meter.spend(3 * reached.len() as u64);
        if reached.iter().any(|&term| {
            !terms.op(term).is_determined()
                || terms.compute_from(term, |arg| self.tape.bits(arg)).is_none()
                    && !terms.is_variable(term)
        }) {
            self.propagator.wake_all();
            match self.propagator.propagate(SWEEPS, meter) {
                Err(conflict) => return conflict,
                Ok(()) => self.depends_on_library = true,
            }
        }
        reached
            .into_iter()
            .filter(|&term| terms.is_variable(term))
            .fold(Cause::NONE, |cause, variable| cause | self.propagator.causes[variable])
    }

    fn backjump(&mut self, mut conflict: Conflict, meter: &mut Meter) -> Option<Answer> {
        while let Some(level) = self.frames.len().checked_sub(1) {
            if conflict.contains(level) {
                self.learn(conflict, meter);
                let frame = &mut self.frames[level];
                frame.cause |= conflict.before(level);
                if !frame.remaining.is_empty() {
                    self.enter_next_case(meter);
                    return None;
                }
                conflict = frame.cause;
            } else {
                meter.statistics.backjumps += self.frames[level].remaining.len() as u64;
            }
            self.pop_frame();
        }
        Some(if self.depends_on_library {
            Answer::Unknown(Reason::MathLibrary)
        } else {
            Answer::Unsat
        })
    }

    fn pop_frame(&mut self) {
        if let Some(frame) = self.frames.pop() {
            self.splits[frame.term] -= 1;
            self.propagator.backtrack(frame.mark);
        }
    }

    fn enter_next_case(&mut self, meter: &mut Meter) {
        let level = self.frames.len() - 1;
        let frame = &mut self.frames[level];
        let case = frame.remaining.pop().expect("a case is left");
        self.propagator.backtrack(frame.mark);
        self.propagator
            .restrict(frame.term, &case, Cause::level(level))
            .expect("each case holds a value");
        meter.statistics.decisions += 1;
    }

    fn learn(&mut self, conflict: Conflict, meter: &mut Meter) {
        let decided = self
            .frames
            .iter()
            .enumerate()
            .rev()
            .filter(|(level, _)| conflict.contains(*level))
            .map(|(_, frame)| frame.term);
        let literal = |term| {
            self.propagator.domains[term]
                .truth()
                .filter(|_| self.is_boolean(term))
                .map(|truth| (term, truth))
        };
        if let Some(nogood) = decided.map(literal).collect::<Option<Vec<_>>>() {
            meter.statistics.nogoods += u64::from(self.nogoods.add(nogood));
        }
    }

    fn is_boolean(&self, term: Term) -> bool {
        self.shared.problem.terms.sort(term) == Sort::Bool
    }
}
