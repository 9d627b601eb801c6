//! Long runs: faults that take thousands of calls with steady inputs, as drift by rounding does.
//!
//! No distance leads to those, since it is the same for many calls. So the calls are simply made,
//! with inputs of a machine at rest, and only exceptions are watched.

use std::sync::atomic::{AtomicBool, Ordering};

use floatproof_program::{FunctionId, Goal};

use super::generator::{FillMode, Generator};
use super::queue::Queue;
use super::{FuzzerState, INTERPRETER_COST, counts};
use crate::compiled::Compiled;
use crate::fitness::{Observation, widest_windows};
use crate::genome::{Domain, Gene, Locus};
use crate::goals::{Hit, Interest};
use crate::point::PointId;
use crate::points::Points;
use crate::run::{
    EARLIER_CALLS, Ending, Executor, InputField, Instrumentation, NullObserver, Observer, Record,
    Steady, Trial,
};

/// How often the steady calls are made.
const ROUNDS: u32 = 20_000;
/// The fuel of the first run that is as long as it gets, and of the longest.
const FIRST_FUEL: u64 = 1 << 23;
const LONGEST_FUEL: u64 = 1 << 26;
/// That of a run which only tells whether some inputs keep the user's assumptions.
const SHORT_FUEL: u64 = 1 << 14;
/// How many floats of the steady calls are changed at most.
const MOST_CHANGES: usize = 32;
const MANY_ENTRIES: usize = 64;
/// Until so many runs have been made, it has not had its chance.
const FIRST_RUNS: u32 = 12;

/// What an entry has spent on long runs.
#[derive(Default)]
pub struct Drift {
    /// The fuel that it may still spend. A long run leaves a debt.
    balance: i64,
    /// The runs that were long, and all that were started.
    runs: u32,
    tries: u32,
}

/// Notes the open goals that a run meets, and gives it steady inputs.
struct Watcher<'a> {
    points: &'a Points<'a>,
    interest: &'a dyn Fn(Goal) -> Interest,
    generator: &'a mut Generator,
    met: Vec<Goal>,
}

impl Observer for Watcher<'_> {
    fn observe(
        &mut self,
        id: PointId,
        observation: &Observation,
        instrumentation: &mut Instrumentation<'_>,
    ) {
        let point = &self.points.all[id];
        let known = instrumentation.tag(id).map(|it| it as u16);
        let mut wanted = known.unwrap_or_else(|| {
            let open = point.goals().filter(|&(_, goal)| (self.interest)(goal) != Interest::Done);
            open.fold(0, |all, (event, _)| all | 1 << event)
        });
        for (event, goal) in point
            .goals()
            .filter(|(event, _)| (observation.events & wanted) >> event & 1 == 1)
            .collect::<Vec<_>>()
        {
            self.met.push(goal);
            wanted &= !(1 << event);
        }
        if known != Some(wanted) {
            instrumentation.set_tag(id, wanted.into());
            instrumentation.set_windows(id, widest_windows(point, wanted));
        }
    }

    fn generate(&mut self, _: Locus, domain: Domain, field: InputField, earlier: &[Gene]) -> u128 {
        match domain {
            Domain::Float(format) => self.generator.at_rest(format),
            Domain::Count(_) => 0,
            _ => self.generator.generate(domain, field, earlier),
        }
    }

    fn may_forge(&self) -> bool {
        false
    }
}

impl Drift {
    /// The first run of each of many entries would take most of a short search, so those save up for it.
    pub fn among(entries: usize) -> Self {
        let debt = if entries > MANY_ENTRIES { 2 * FIRST_FUEL } else { 0 };
        Self { balance: -(debt as i64), ..Self::default() }
    }

    /// Whether it has made too few runs to tell that they find nothing.
    pub fn is_young(&self) -> bool {
        self.runs < FIRST_RUNS && self.tries < 16 * FIRST_RUNS
    }

    /// Makes long runs for about `budget`, and returns what they have cost. `queue` has inputs that
    /// pass the entry's own tests.
    pub fn search(
        &mut self,
        (compiled, executor): (&Compiled<'_>, &mut Executor),
        (state, queue): (&mut FuzzerState, &Queue),
        (interest, stop): (&dyn Fn(Goal) -> Interest, &AtomicBool),
        budget: u64,
        hits: &mut Vec<Hit>,
    ) -> u64 {
        self.balance = self.balance.saturating_add_unsigned(budget);
        let (before, entry) = (self.balance, state.entry);
        // Those may be forged.
        let earlier_hits = hits.len();
        let mut readers = compiled.runtime.code.rules.entries.clone();
        readers.retain(|&it| it != entry && compiled.call_graph.state_writers[it].contains(&entry));
        while self.balance > 0 && !stop.load(Ordering::Relaxed) {
            let generator = &mut state.generator;
            (generator.ordinary, generator.fill_mode) = (true, FillMode::Small);
            let (mut genes, steady) = candidate(generator, queue, &readers);
            let mut cost = 0;
            bring_to_rest(&mut genes, generator, &mut |genes| {
                let trial = Trial { entry: state.entry, sequence: true, genes, fuel: SHORT_FUEL };
                executor.instrumentation().clear();
                let outcome =
                    executor.run_steadily(&compiled.runtime, trial, None, &mut NullObserver, None);
                cost += outcome.cost;
                outcome.ending != Ending::BrokenAssumption
            });
            let fuel = (FIRST_FUEL << (self.runs / FIRST_RUNS).min(8)).min(LONGEST_FUEL);
            let trial = Trial { entry: state.entry, sequence: true, genes: &genes, fuel };
            let is_new = |goal| {
                if hits[earlier_hits..].iter().any(|it| it.goal == goal) {
                    Interest::Done
                } else {
                    interest(goal)
                }
            };
            let mut watcher = Watcher {
                points: &compiled.runtime.code.points,
                interest: &is_new,
                generator,
                met: Vec::new(),
            };
            executor.instrumentation().clear();
            let outcome = executor.run_steadily(
                &compiled.runtime,
                trial,
                Some(steady.clone()),
                &mut watcher,
                None,
            );
            cost += outcome.cost;
            self.runs += u32::from(outcome.fuel > ROUNDS.into());
            self.tries = self.tries.saturating_add(1);
            let met =
                Vec::from_iter(watcher.met.into_iter().filter(|&it| counts(it, outcome.ending)));
            if !met.is_empty() {
                let (genes, mut record) = (executor.used().to_vec(), Record::default());
                executor.instrumentation().clear();
                let trial = Trial { genes: &genes, ..trial };
                executor.run_steadily(
                    &compiled.runtime,
                    trial,
                    Some(steady),
                    &mut NullObserver,
                    Some(&mut record),
                );
                let run = compiled.replay(&record.input, outcome.fuel);
                cost += outcome.cost + INTERPRETER_COST * run.steps;
                let hit = |goal| Hit::of(goal, &record.input, &run, compiled.runtime.code.rules);
                hits.extend(met.into_iter().filter_map(hit).filter(|it| !it.undefined));
            }
            self.balance = self.balance.saturating_sub_unsigned(cost);
        }
        before.abs_diff(self.balance)
    }
}

/// Some genes to start from, and the calls to repeat: the last, the one before it, or both in turn.
fn candidate(
    generator: &mut Generator,
    queue: &Queue,
    readers: &[FunctionId],
) -> (Vec<Gene>, Steady) {
    if !readers.is_empty() && !queue.corpus.is_empty() && generator.one_in(2) {
        return (with_reader(generator, queue, readers), Steady { calls: 0..=1, rounds: ROUNDS });
    }
    let mut genes = Vec::new();
    if !queue.corpus.is_empty() && generator.one_in(2) {
        genes.extend_from_slice(&queue.corpus[generator.below(queue.corpus.len())].genes);
        let is_repetition = |it: &&mut Gene| {
            matches!(it.domain, Domain::Count(_)) && it.locus != Locus::EARLIER_CALLS
        };
        genes.iter_mut().filter(is_repetition).for_each(|gene| gene.bits = 0);
    } else {
        let bits = generator.pick(&[0, 0, 1, 1, 2]);
        genes.push(Gene { locus: Locus::EARLIER_CALLS, domain: EARLIER_CALLS, bits });
    }
    let has_earlier = genes.iter().any(|it| it.locus == Locus::EARLIER_CALLS && it.bits > 0);
    let calls = match generator.below(if has_earlier { 4 } else { 1 }) {
        0 => 0..=0,
        1 => 1..=1,
        _ => 0..=1,
    };
    (genes, Steady { calls, rounds: ROUNDS })
}

/// Changes floats of the last two calls, each only if the run then still `keeps` its assumptions.
/// Either some get a value of a machine at rest, or all get zero but for one unit.
fn bring_to_rest(
    genes: &mut [Gene],
    generator: &mut Generator,
    keeps: &mut dyn FnMut(&[Gene]) -> bool,
) {
    let floats = genes.iter().enumerate().filter_map(|(at, gene)| match gene.domain {
        Domain::Float(format) if gene.locus.call <= 1 => Some((at, format)),
        _ => None,
    });
    let mut floats = Vec::from_iter(floats.take(MOST_CHANGES));
    let mut change = |at: usize, bits| {
        let old = std::mem::replace(&mut genes[at].bits, bits);
        let is_kept = old == bits || keeps(genes);
        if !is_kept {
            genes[at].bits = old;
        }
        is_kept
    };
    match generator.below(4) {
        0 => {}
        1 => {
            for (at, format) in floats {
                if generator.one_in(2) {
                    change(at, generator.at_rest(format));
                }
            }
        }
        _ => {
            floats.retain(|&(at, _)| change(at, 0));
            while !floats.is_empty() {
                let (at, format) = floats.swap_remove(generator.below(floats.len()));
                if change(at, generator.unit(format)) {
                    break;
                }
            }
        }
    }
}

/// The last call of some input, in turn with an entry that reads what it writes. The search of that
/// entry seldom has earlier calls that keep their assumptions, as all of this corpus does.
fn with_reader(generator: &mut Generator, queue: &Queue, readers: &[FunctionId]) -> Vec<Gene> {
    let own = queue.corpus[generator.below(queue.corpus.len())].genes.iter();
    let is_kept = |it: &&Gene| it.locus.call == 0 && !matches!(it.domain, Domain::Count(_));
    let reader = generator.pick(readers).0.into();
    let added = [
        Gene { locus: Locus::EARLIER_CALLS, domain: EARLIER_CALLS, bits: 1 },
        Gene { locus: Locus::entry(1), domain: Domain::Entry, bits: reader },
    ];
    added.into_iter().chain(own.filter(is_kept).copied()).collect()
}
