//! Labelling: depth-first branch and prune over the domains of Booleans and variables.
//!
//! Each conflict knows the decisions that it rests on. The tree jumps back over the others,
//! and remembers the conflicts that rest on Boolean decisions alone.

mod branch;
mod dive;
mod nogoods;

use smallvec::SmallVec;

pub(crate) use self::dive::Diver;
use self::nogoods::Nogoods;
use crate::limits::Meter;
use crate::portfolio::{Random, Shared, Worker};
use crate::problem::Supports;
use crate::propagate::{Cause, Conflict, Domain, Propagator};
use crate::relax::{Expansion, Relaxation};
use crate::search::Tape;
use crate::solver::{Answer, Reason};
use crate::term::{Term, TermMap};
use crate::value::Sort;

/// Splitting soon does more than further propagation would.
const SWEEPS: u32 = 4;

/// Sets that together hold every value left to a term, in the order in which to try them.
type Cases = SmallVec<[Domain; 3]>;

/// A decision, and what is left of its alternatives.
struct Frame {
    term: Term,
    /// The next one to try is last.
    remaining: Cases,
    mark: usize,
    /// The earlier decisions on which the failures of the cases tried so far rest.
    cause: Cause,
}

/// Runs a costly test less often while it keeps failing to prune.
struct Backoff {
    failures: u32,
    wait: u32,
    /// How many failures lengthen the wait by one.
    patience: u32,
    longest_wait: u32,
}

impl Backoff {
    /// For a test that succeeds ever more often as the boxes shrink.
    const GENTLE: Backoff = Backoff { failures: 0, wait: 0, patience: 32, longest_wait: 8 };
    /// For a test that succeeds early or not at all.
    const STEEP: Backoff = Backoff { failures: 0, wait: 0, patience: 4, longest_wait: 64 };

    fn is_due(&mut self) -> bool {
        self.wait = self.wait.saturating_sub(1);
        self.wait == 0
    }

    fn record(&mut self, pruned: bool) {
        self.failures = if pruned { 0 } else { self.failures.saturating_add(1) };
        self.wait = (self.failures / self.patience).min(self.longest_wait);
    }
}

pub(crate) struct Tree<'a> {
    shared: &'a Shared<'a>,
    propagator: Propagator<'a>,
    frames: Vec<Frame>,
    /// How many of the frames split each term.
    splits: TermMap<u32>,
    nogoods: Nogoods,
    relaxation: Relaxation,
    relaxation_backoff: Backoff,
    cycle_backoff: Backoff,
    monotone_backoff: Backoff,
    /// Built when it is first needed.
    expansion: Option<Expansion>,
    expansion_backoff: Backoff,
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
            relaxation: Relaxation::new(terms),
            relaxation_backoff: Backoff::GENTLE,
            cycle_backoff: Backoff::GENTLE,
            monotone_backoff: Backoff::STEEP,
            expansion: None,
            expansion_backoff: Backoff::STEEP,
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
        self.relaxation.point.clear();
        self.propagator.propagate(SWEEPS, meter)?;
        self.nogoods.enforce(&mut self.propagator, mark, meter)?;
        let after_boolean = self.frames.last().is_some_and(|frame| self.is_boolean(frame.term));
        if after_boolean || self.cycle_backoff.is_due() {
            let result = self.propagator.refute_cycles(meter);
            self.cycle_backoff.record(result.is_err());
            result?;
        }
        if self.exhaustive && self.monotone_backoff.is_due() {
            let result = self.order_operands(meter);
            self.monotone_backoff.record(result.is_err());
            result?;
        }
        if self.exhaustive && self.shared.options.relaxation && self.expansion_backoff.is_due() {
            let terms = &self.shared.problem.terms;
            let result = self
                .expansion
                .get_or_insert_with(|| Expansion::new(terms, meter))
                .run(&mut self.propagator, meter)
                .and_then(|()| self.propagator.propagate(SWEEPS, meter));
            meter.statistics.expansion_refutations += u64::from(result.is_err());
            self.expansion_backoff.record(result.is_err());
            result?;
        }
        if self.shared.options.relaxation && self.relaxation_backoff.is_due() {
            let result = self
                .relaxation
                .run(&mut self.propagator, meter)
                .and_then(|()| self.propagator.propagate(SWEEPS, meter));
            meter.statistics.relaxations += 1;
            meter.statistics.relaxation_refutations += u64::from(result.is_err());
            self.relaxation_backoff.record(result.is_err());
            result?;
        }
        self.propagator.propagate(SWEEPS, meter)
    }

    /// The sign of one difference can order the operands of the next, so this takes a few rounds.
    fn order_operands(&mut self, meter: &mut Meter) -> Result<(), Conflict> {
        for _ in 0..SWEEPS {
            if !self.propagator.order_operands(meter)? {
                break;
            }
            self.propagator.propagate(SWEEPS, meter)?;
        }
        Ok(())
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
