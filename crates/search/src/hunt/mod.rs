//! One slice of search on one track: random mutation, and the pursuit of one aim after another.

mod climb;
mod explore;
mod lookout;
mod mutate;
mod prospects;
mod scale;
mod track;
mod values;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use floatproof_program::interpreter::{self, Marks};
use floatproof_program::{Datum, FunctionId, Goal};
use rustc_hash::{FxHashMap, FxHashSet};

use lookout::{Lookout, News};
use prospects::Prospects;
pub use scale::{Scale, nearest};
pub use track::Track;
use track::{Specimen, UNREACHED};
pub use values::Values;

use crate::genome::{Gene, Place};
use crate::run::{Ending, MOST_FUEL, Machine, Outcome, Trial};
use crate::transcribe::to_input;
use crate::{Compiled, Hit, Interest};

/// The fuel of most runs.
const USUAL_FUEL: u64 = 8_000;
/// The fuel from which a run is long for a witness.
const AWKWARD_FUEL: u64 = 100_000;
/// What a step of the interpreter costs, in fuel.
const INTERPRETER_COST: u64 = 40;
/// The fuel for search without an aim before the first aim is pursued.
const FIRST_EXPLORATION: u64 = 300_000;
const MOST_SPECIMENS: usize = 300;
const MOST_HINTS: usize = 64;

/// How often a goal has been met while it was wanted.
#[derive(Default)]
struct Sightings {
    good: u32,
    /// By runs that are long, or that do not end well.
    awkward: u32,
}

impl Sightings {
    /// Whether to report one more. An awkward witness is slow to confirm and to read, so it waits
    /// for a better one; and a goal that stays wanted is reported ever more rarely.
    fn admits(&mut self, is_awkward: bool) -> bool {
        let (count, least) = if is_awkward { (&mut self.awkward, 8) } else { (&mut self.good, 1) };
        *count = count.saturating_add(1);
        *count >= least && count.is_power_of_two()
    }
}

/// What both tracks of a search share.
pub struct Lore {
    entry: FunctionId,
    /// Whether earlier calls can make a difference.
    sequence: bool,
    shares: FxHashMap<FunctionId, f32>,
    values: Values,
    hints: Vec<Vec<(usize, Datum, Datum)>>,
    /// For each goal and each track.
    sightings: FxHashMap<(Goal, bool), Sightings>,
    settled: FxHashSet<(Goal, bool)>,
    /// The goals that this slice has reported with an input that is not defined.
    doubtful: FxHashSet<Goal>,
}

impl Lore {
    pub fn new(compiled: &Compiled<'_>, entry: FunctionId, seed: u64) -> Self {
        let preparers = compiled.survey.preparers[entry].clone();
        let seed = Place::owner((seed, &compiled.runtime.code.program.functions[entry].symbol));
        Self {
            entry,
            sequence: !preparers.is_empty(),
            values: Values::new(seed, compiled.runtime.code.rules.non_finite, preparers),
            shares: compiled.survey.shares(entry),
            hints: Vec::new(),
            sightings: FxHashMap::default(),
            settled: FxHashSet::default(),
            doubtful: FxHashSet::default(),
        }
    }

    pub fn start_slice(&mut self) {
        self.settled = FxHashSet::default();
        self.doubtful.clear();
    }

    pub fn add_hint(&mut self, bounds: Vec<(usize, Datum, Datum)>) {
        if self.hints.len() == MOST_HINTS {
            self.hints.remove(0);
        }
        self.hints.push(bounds);
    }
}

/// A slice of search in progress.
pub struct Hunt<'a> {
    lookout: Lookout<'a>,
    machine: &'a mut Machine,
    entry: FunctionId,
    sequence: bool,
    hints: &'a [Vec<(usize, Datum, Datum)>],
    sightings: &'a mut FxHashMap<(Goal, bool), Sightings>,
    doubtful: &'a mut FxHashSet<Goal>,
    prospects: Prospects,
    stop: &'a AtomicBool,
    /// The track's cost at which the slice ends.
    end: u64,
    hits: Vec<Hit>,
}

impl<'a> Hunt<'a> {
    pub fn new(
        compiled: &'a Compiled<'a>,
        machine: &'a mut Machine,
        lore: &'a mut Lore,
        track: &'a mut Track,
        interest: &'a dyn Fn(Goal) -> Interest,
        stop: &'a AtomicBool,
    ) -> Self {
        machine.gauges().clear();
        lore.values.ordinary = track.ordinary;
        let (values, settled) = (&mut lore.values, &mut lore.settled);
        Self {
            lookout: Lookout {
                compiled,
                track,
                values,
                interest,
                settled,
                shares: &lore.shares,
                focus: None,
                news: News::default(),
            },
            machine,
            entry: lore.entry,
            sequence: lore.sequence,
            hints: &lore.hints,
            sightings: &mut lore.sightings,
            doubtful: &mut lore.doubtful,
            prospects: Prospects::default(),
            stop,
            end: 0,
            hits: Vec::new(),
        }
    }

    /// Searches for about `budget`, and returns what that has cost.
    pub fn go_on(mut self, budget: u64, hits: &mut Vec<Hit>) -> u64 {
        let start = self.lookout.track.spent;
        self.end = start.saturating_add(budget);
        self.try_seeds();
        let mut known_hits = 0;
        while !self.is_over() {
            if std::mem::replace(&mut known_hits, self.hits.len()) != self.hits.len() {
                self.prospects.forget();
            }
            if !self.prospects.in_call(&self.lookout, self.entry) {
                self.lookout.track.is_idle = true;
                break;
            }
            let track = &mut *self.lookout.track;
            track.spent += 20 * std::mem::take(&mut self.prospects.work);
            // A third of the effort goes into search without an aim.
            let has_explored = track.explored > FIRST_EXPLORATION + track.spent / 3;
            match has_explored.then(|| track.next_aim()).flatten() {
                Some(aim) => self.attempt(aim),
                None => self.explore(),
            }
        }
        hits.append(&mut self.hits);
        self.lookout.track.spent - start
    }

    fn is_over(&self) -> bool {
        self.lookout.track.spent >= self.end || self.is_stopped()
    }

    fn is_stopped(&self) -> bool {
        self.stop.load(Ordering::Relaxed)
    }

    fn values(&mut self) -> &mut Values {
        self.lookout.values
    }

    /// The fuel for a variant of an input that has used `parent`. Long runs are rare, so that
    /// endless loops cost little and long ones still come to their end.
    fn fuel(&mut self, parent: u64) -> u64 {
        let mut fuel = USUAL_FUEL;
        while fuel < MOST_FUEL && self.values().one_in(10) {
            fuel *= 4;
        }
        fuel.max(2 * parent).min(MOST_FUEL).min(USUAL_FUEL + self.lookout.track.spent / 4)
    }

    /// Makes a run, learns from it, and returns its distance from the aim that is being pursued.
    fn run(&mut self, genes: &[Gene], fuel: u64) -> (u64, Outcome) {
        let trial = Trial { entry: self.entry, sequence: self.sequence, genes, fuel };
        self.lookout.news.distance = UNREACHED;
        let runtime = &self.lookout.compiled.runtime;
        let outcome = self.machine.run(runtime, trial, &mut self.lookout, None);
        let Lookout { track, news, .. } = &mut self.lookout;
        track.spent += outcome.cost;
        // An input that reads more has got further through a loop that checks its elements.
        let length = self.machine.used().len();
        let class = 1 << length.min(16 + length.max(1).ilog2() as usize);
        news.is_novel |= track.lengths & class == 0;
        track.lengths |= class;
        if news.is_novel || !news.nearer.is_empty() || !news.events.is_empty() {
            self.learn(trial, outcome);
        }
        (self.lookout.news.distance, outcome)
    }

    fn learn(&mut self, trial: Trial<'_>, outcome: Outcome) {
        let specimen = Arc::new(Specimen { genes: self.machine.used().into(), fuel: outcome.fuel });
        let Lookout { track, news, .. } = &mut self.lookout;
        news.nearer.drain(..).for_each(|aim| track.set_nearest(aim, &specimen));
        let known = self.hits.len();
        self.report(Trial { genes: &specimen.genes, ..trial }, outcome);
        if std::mem::take(&mut self.lookout.news.is_novel) || self.hits.len() > known {
            let place = self.values().below(MOST_SPECIMENS);
            match &mut self.lookout.track.corpus {
                corpus if corpus.len() < MOST_SPECIMENS => corpus.push(specimen),
                corpus => corpus[place] = specimen,
            }
        }
    }

    /// Turns the wanted events of a run into hits, if the interpreter agrees.
    fn report(&mut self, trial: Trial<'_>, outcome: Outcome) {
        let (compiled, ordinary) = (self.lookout.compiled, self.lookout.track.ordinary);
        let mut replayed = None;
        while let Some((id, event)) = self.lookout.news.events.pop() {
            let Some(goal) = self.lookout.points().all[id].goal(event) else { continue };
            if !self.lookout.is_settled(goal) {
                if !counts(goal, outcome.ending) {
                    continue;
                }
                let sightings = self.sightings.entry((goal, ordinary)).or_default();
                let is_awkward = outcome.fuel > AWKWARD_FUEL
                    || matches!(outcome.ending, Ending::Exhausted | Ending::Failed);
                if !sightings.admits(is_awkward) {
                    continue;
                }
                let (input, run) = replayed.get_or_insert_with(|| {
                    let input = to_input(&compiled.runtime, self.machine, trial, &[]);
                    let run = compiled.replay(&input, outcome.fuel);
                    self.lookout.track.spent += outcome.cost + INTERPRETER_COST * run.steps;
                    (input, run)
                });
                let basis =
                    run.basis(goal).filter(|_| run.ending != interpreter::Ending::BrokenAssumption);
                let Some(undefined) = basis.map(|marks| marks.contains(Marks::UNDEFINED)) else {
                    continue;
                };
                let hit =
                    Hit { goal, input: input.clone(), ordinary: input.is_ordinary(), undefined };
                if undefined {
                    self.hits.extend(self.doubtful.insert(goal).then_some(hit));
                    continue;
                }
                self.lookout.settled.extend([
                    (goal, false),
                    (goal, hit.ordinary),
                    (goal, ordinary),
                ]);
                self.hits.push(hit);
            }
            let gauges = self.machine.gauges();
            if let Some(index) = gauges.tag(id) {
                self.lookout.track.gauges[index as usize].wanted &= !(1 << event);
                self.lookout.set_windows(id, &gauges);
            }
        }
    }
}

/// Whether a run that has met a goal and ended so is of use. A test has to come to its end.
pub fn counts(goal: Goal, ending: Ending) -> bool {
    match goal {
        Goal::Raise(_) => ending != Ending::BrokenAssumption,
        Goal::Pass(..) => matches!(ending, Ending::Finished | Ending::Exception),
    }
}
