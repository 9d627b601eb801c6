//! The fuzzing loop: undirected mutation, and local search on one objective after another.

mod drift;
mod explore;
mod feedback;
mod generator;
mod local_search;
mod mutate;
mod queue;
mod reachability;
mod sampler;
mod scale;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use floatproof_environment::forgeries;
use floatproof_program::{Datum, FunctionId, Goal};
use rustc_hash::{FxHashMap, FxHashSet};

pub use drift::Drift;
use feedback::{Feedback, Novelty};
pub use generator::{FillMode, Generator};
pub use queue::Queue;
use queue::{TestCase, UNREACHED};
use reachability::Reachability;
pub use sampler::{Mutation, Sample, Sampler};
pub use scale::{Scale, nearest};

use crate::compiled::Compiled;
use crate::convert::to_input;
use crate::genome::{Gene, Locus};
use crate::goals::{Hit, Interest};
use crate::jit::fuel_of;
use crate::run::{Ending, Executor, MOST_FUEL, Outcome, Trial};

/// The fuel of most runs.
pub const USUAL_FUEL: u64 = 8_000;
/// A run that uses more fuel than this makes a poor witness.
const LONG_RUN_FUEL: u64 = 100_000;
/// What a step of the interpreter costs, in fuel.
pub const INTERPRETER_COST: u64 = 40;
/// The fuel for undirected fuzzing before the first local search.
const FIRST_EXPLORATION: u64 = 300_000;
/// The corpora of all entries together hold about so many genes.
const MOST_GENES: usize = 2_000_000;
const MOST_HINTS: usize = 64;

/// How often a goal has been met while it was wanted.
#[derive(Default)]
struct HitCounts {
    good: u32,
    /// By runs that are long, or that do not end well.
    poor: u32,
}

impl HitCounts {
    /// Whether to report one more hit. A poor witness is slow to confirm and to read, so the first
    /// few are skipped. Reports of a goal that stays wanted back off exponentially.
    fn admits(&mut self, is_poor: bool) -> bool {
        let (count, least) = if is_poor { (&mut self.poor, 8) } else { (&mut self.good, 1) };
        *count = count.saturating_add(1);
        *count >= least && count.is_power_of_two()
    }
}

/// The state of one entry's fuzzer that its two queues share.
pub struct FuzzerState {
    entry: FunctionId,
    /// Whether earlier calls can make a difference.
    sequence: bool,
    shares: FxHashMap<FunctionId, f32>,
    /// The fuel of most runs, which must last for the longest function without its loops.
    usual_fuel: u64,
    generator: Generator,
    hints: Vec<Vec<(usize, Datum, Datum)>>,
    /// For each goal and each queue.
    hit_counts: FxHashMap<(Goal, bool), HitCounts>,
    met: FxHashSet<(Goal, bool)>,
    /// The goals that this slice has reported with an input that is forged or not defined.
    met_undefined: FxHashSet<Goal>,
}

impl FuzzerState {
    pub fn new(compiled: &Compiled<'_>, entry: FunctionId, seed: u64) -> Self {
        let state_writers = compiled.call_graph.state_writers[entry].clone();
        let seed = Locus::owner((seed, &compiled.runtime.code.program.functions[entry].symbol));
        let (shares, functions) =
            (compiled.call_graph.shares(entry), &compiled.runtime.code.program.functions);
        let lengths = shares.keys().map(|&id| functions[id].body.blocks.iter().map(fuel_of).sum());
        Self {
            entry,
            usual_fuel: (2 * lengths.max().unwrap_or(0_usize) as u64).max(USUAL_FUEL),
            sequence: !state_writers.is_empty(),
            generator: Generator::new(seed, compiled.runtime.code.rules.non_finite, state_writers),
            shares,
            hints: Vec::new(),
            hit_counts: FxHashMap::default(),
            met: FxHashSet::default(),
            met_undefined: FxHashSet::default(),
        }
    }

    /// Whether earlier calls can make a difference.
    pub fn has_state(&self) -> bool {
        self.sequence
    }

    pub fn start_slice(&mut self) {
        self.met = FxHashSet::default();
        self.met_undefined.clear();
    }

    pub fn add_hint(&mut self, bounds: Vec<(usize, Datum, Datum)>) {
        if self.hints.len() == MOST_HINTS {
            self.hints.remove(0);
        }
        self.hints.push(bounds);
    }
}

/// One slice of fuzzing on one queue.
pub struct Fuzzer<'a> {
    feedback: Feedback<'a>,
    executor: &'a mut Executor,
    entry: FunctionId,
    sequence: bool,
    usual_fuel: u64,
    hints: &'a [Vec<(usize, Datum, Datum)>],
    hit_counts: &'a mut FxHashMap<(Goal, bool), HitCounts>,
    met_undefined: &'a mut FxHashSet<Goal>,
    reachability: Reachability,
    stop: &'a AtomicBool,
    /// The queue's cost at which the slice ends.
    end: u64,
    hits: Vec<Hit>,
}

impl<'a> Fuzzer<'a> {
    pub fn new(
        compiled: &'a Compiled<'a>,
        executor: &'a mut Executor,
        state: &'a mut FuzzerState,
        queue: &'a mut Queue,
        interest: &'a dyn Fn(Goal) -> Interest,
        stop: &'a AtomicBool,
    ) -> Self {
        executor.instrumentation().clear();
        state.generator.ordinary = queue.ordinary;
        let mut reachability = std::mem::take(&mut queue.reachability);
        reachability.forget_open();
        let (generator, met) = (&mut state.generator, &mut state.met);
        Self {
            feedback: Feedback {
                compiled,
                queue,
                generator,
                interest,
                met,
                shares: &state.shares,
                focus: None,
                novelty: Novelty::default(),
            },
            executor,
            entry: state.entry,
            sequence: state.sequence,
            usual_fuel: state.usual_fuel,
            hints: &state.hints,
            hit_counts: &mut state.hit_counts,
            met_undefined: &mut state.met_undefined,
            reachability,
            stop,
            end: 0,
            hits: Vec::new(),
        }
    }

    /// Searches for about `budget`, and returns what that has cost.
    pub fn fuzz(mut self, budget: u64, hits: &mut Vec<Hit>) -> u64 {
        let start = self.feedback.queue.spent;
        self.end = start.saturating_add(budget);
        self.try_seeds();
        let mut known_hits = 0;
        while !self.is_over() {
            if std::mem::replace(&mut known_hits, self.hits.len()) != self.hits.len() {
                self.reachability.forget_open();
            }
            if !self.reachability.in_call(&self.feedback, self.entry) {
                self.feedback.queue.is_idle = true;
                break;
            }
            let queue = &mut *self.feedback.queue;
            queue.spent += 20 * std::mem::take(&mut self.reachability.work);
            // A third of the effort goes into undirected fuzzing.
            let has_explored = queue.explored > FIRST_EXPLORATION + queue.spent / 3;
            match has_explored.then(|| queue.next_objective()).flatten() {
                Some(objective) => self.attempt(objective),
                None => self.explore(),
            }
        }
        hits.append(&mut self.hits);
        self.feedback.queue.reachability = self.reachability;
        self.feedback.queue.spent - start
    }

    fn is_over(&self) -> bool {
        self.feedback.queue.spent >= self.end || self.is_stopped()
    }

    fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    fn generator(&mut self) -> &mut Generator {
        self.feedback.generator
    }

    /// The fuel for a variant of an input that has used `parent`. Long runs are rare, so that
    /// endless loops cost little and long ones still reach their end.
    fn fuel(&mut self, parent: u64) -> u64 {
        let mut fuel = self.usual_fuel;
        while fuel < MOST_FUEL && self.generator().one_in(10) {
            fuel *= 4;
        }
        fuel.max(2 * parent).min(MOST_FUEL).min(self.usual_fuel + self.feedback.queue.spent / 4)
    }

    /// Makes a run, records what was new, and returns its distance from the objective in focus.
    fn run(&mut self, genes: &[Gene], fuel: u64) -> (u64, Outcome) {
        let trial = Trial { entry: self.entry, sequence: self.sequence, genes, fuel };
        self.feedback.novelty.distance = UNREACHED;
        let runtime = &self.feedback.compiled.runtime;
        let outcome = self.executor.run(runtime, trial, &mut self.feedback, None);
        let Feedback { queue, novelty, .. } = &mut self.feedback;
        queue.spent += outcome.cost;
        // An input that reads more has got further through a loop that checks its elements.
        let length = self.executor.used().len();
        let class = 1 << length.min(16 + length.max(1).ilog2() as usize);
        novelty.is_novel |= queue.lengths & class == 0;
        queue.lengths |= class;
        if novelty.is_novel || !novelty.nearer.is_empty() || !novelty.events.is_empty() {
            self.learn(trial, outcome);
        }
        (self.feedback.novelty.distance, outcome)
    }

    fn learn(&mut self, trial: Trial<'_>, outcome: Outcome) {
        let test_case =
            Arc::new(TestCase { genes: self.executor.used().into(), fuel: outcome.fuel });
        let most_genes =
            MOST_GENES / 2 / self.feedback.compiled.runtime.code.rules.entries.len().max(1);
        let Feedback { queue, novelty, .. } = &mut self.feedback;
        novelty.nearer.drain(..).for_each(|objective| queue.set_nearest(objective, &test_case));
        let known = self.hits.len();
        self.report(Trial { genes: &test_case.genes, ..trial }, outcome);
        if std::mem::take(&mut self.feedback.novelty.is_novel) || self.hits.len() > known {
            let index = self.generator().below(queue::MOST_TEST_CASES);
            self.feedback.queue.add_test_case(test_case, index, most_genes);
        }
    }

    /// Turns the wanted events of a run into hits, if the interpreter agrees.
    fn report(&mut self, trial: Trial<'_>, outcome: Outcome) {
        let (compiled, ordinary) = (self.feedback.compiled, self.feedback.queue.ordinary);
        let mut replayed = None;
        while let Some((id, event)) = self.feedback.novelty.events.pop() {
            let Some(goal) = self.feedback.points().all[id].goal(event) else { continue };
            if !self.feedback.is_met(goal) {
                if !counts(goal, outcome.ending) {
                    continue;
                }
                // Such hits must not hide a better one, neither by their number nor by coming first.
                let is_forged = self.feedback.has_witness(goal) && {
                    let input = to_input(&compiled.runtime, self.executor, trial, &[]);
                    self.feedback.queue.spent += outcome.cost;
                    !forgeries(compiled.runtime.code.program, &input).is_empty()
                };
                let hit_counts = self.hit_counts.entry((goal, ordinary)).or_default();
                let is_poor = is_forged
                    || outcome.fuel > LONG_RUN_FUEL.max(self.usual_fuel)
                    || matches!(outcome.ending, Ending::Exhausted | Ending::Failed);
                if !hit_counts.admits(is_poor) {
                    continue;
                }
                let (input, run) = replayed.get_or_insert_with(|| {
                    let input = to_input(&compiled.runtime, self.executor, trial, &[]);
                    let run = compiled.replay(&input, outcome.fuel);
                    self.feedback.queue.spent += outcome.cost + INTERPRETER_COST * run.steps;
                    (input, run)
                });
                let Some(hit) = Hit::of(goal, input, run, compiled.runtime.code.rules) else {
                    continue;
                };
                if hit.undefined || is_forged {
                    self.hits.extend(self.met_undefined.insert(goal).then_some(hit));
                    continue;
                }
                self.feedback.met.extend([(goal, false), (goal, hit.ordinary), (goal, ordinary)]);
                self.hits.push(hit);
            }
            let instrumentation = self.executor.instrumentation();
            if let Some(index) = instrumentation.tag(id) {
                self.feedback.queue.profiles[index as usize].wanted &= !(1 << event);
                self.feedback.set_windows(id, &instrumentation);
            }
        }
    }
}

/// Whether a run that has met a goal still counts with this ending. A test case for a probe has to
/// terminate.
pub fn counts(goal: Goal, ending: Ending) -> bool {
    match goal {
        Goal::Raise(_) => ending != Ending::BrokenAssumption,
        Goal::Pass(..) => matches!(ending, Ending::Finished | Ending::Exception),
    }
}
