//! Bounds and search together, for each entry.

use std::collections::BTreeMap;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use floatproof_analysis::{Settings, on_threads};
use floatproof_frontend::Project;
use floatproof_native::{BuildError, Runner};
use floatproof_program::interpreter::{Interpreter, StackFrame};
use floatproof_program::{FunctionId, Input, Program, Rules, Type};
use floatproof_prover::guarded;
use floatproof_search::Compiled;
use rayon::prelude::*;

use crate::bound::{Bound, Limits, NoBound, Obstacle, Prover};
use crate::output::{is_seen, returned_slots};
use crate::search::{Estimator, Found, Measurement, Measurer, Search};
use crate::subjects::{starts, subjects, target};

/// With a deadline, an entry may take this many times the usual work.
const EFFORT_WITH_TIME: f64 = 16.0;
/// The parts of an entry's time by which its bounds, and then its search, have to end.
const SHARES: [f64; 2] = [0.25, 0.85];
/// The part of a search's time that goes into mutation. The rest is for long sequences of calls.
const CLIMBING: f64 = 0.7;

/// What is asked, besides the settings of any analysis.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    /// The limits to prove.
    pub limits: Limits,
    /// Whether the user accepts the loss at an operation. Another witness is then preferred.
    pub is_suppressed: &'a (dyn Fn(StackFrame) -> bool + Sync),
}

/// What is known of the accuracy of a program.
#[derive(Debug, Default)]
pub struct Outcome {
    /// The [`subjects`] that were started.
    pub entries: BTreeMap<FunctionId, EntryOutcome>,
    /// Why witnesses could not be run natively.
    pub no_native_run: Option<String>,
}

/// What is known of one entry.
#[derive(Debug, Default)]
pub struct EntryOutcome {
    /// By [`crate::Slot::output`].
    pub outputs: BTreeMap<String, OutputOutcome>,
    /// Set if it may store floats that are not among those, with the reason why that is open.
    pub may_have_others: Option<NoBound>,
    /// What went wrong in floatproof itself.
    pub internal_errors: Vec<String>,
}

/// What is known of one output.
#[derive(Clone, Debug)]
pub struct OutputOutcome {
    /// The errors that occur.
    pub found: Found,
    /// What none exceeds.
    pub bound: Result<Bound, NoBound>,
}

struct Context<'a> {
    project: &'a Project,
    rules: &'a Rules,
    settings: &'a Settings,
    request: Request<'a>,
    prover: Prover<'a>,
    interpreter: Interpreter<'a>,
    compiled: Option<Compiled<'a>>,
    native: OnceLock<Result<Runner, BuildError>>,
}

/// Searches each entry for its largest errors, and proves bounds on them. `progress` hears how many
/// entries are done, and of how many.
pub fn analyse(
    project: &Project,
    rules: &Rules,
    settings: &Settings,
    request: Request<'_>,
    progress: &(dyn Fn(usize, usize) + Sync),
) -> Outcome {
    let program = &project.program;
    let entries = settings.subset.clone().unwrap_or_else(|| subjects(program, rules));
    let compile = || guarded(|| Compiled::new(program, rules).ok()).ok().flatten();
    let context = Context {
        project,
        rules,
        settings,
        request,
        prover: Prover::new(program, rules),
        interpreter: Interpreter::new(program, rules),
        compiled: settings.engines.search.then(compile).flatten(),
        native: OnceLock::new(),
    };
    let (started, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
    let work = |&entry: &FunctionId| {
        let left = entries.len() - started.fetch_add(1, Ordering::Relaxed);
        let outcome = (!context.is_past(settings.deadline))
            .then(|| (entry, context.entry(target(program, entry), left)));
        progress(done.fetch_add(1, Ordering::Relaxed) + 1, entries.len());
        outcome
    };
    let entries =
        on_threads(settings.jobs, || entries.iter().par_bridge().filter_map(work).collect());
    let no_native_run =
        context.native.get().and_then(|it| it.as_ref().err()).map(BuildError::to_string);
    Outcome { entries, no_native_run }
}

/// Whether a call of an entry may leave a float with an error behind a parameter.
fn may_store_errors(program: &Program, entry: FunctionId) -> bool {
    let function = &program.functions[entry];
    let has_float = |&id: &FunctionId| {
        program.functions[id].body.values.iter().any(|it| matches!(it.ty, Type::Float(_)))
    };
    let reach = program.reach([entry]);
    (0..function.parameters.len()).any(|index| is_seen(function, index))
        && (reach.functions.iter().any(has_float)
            || reach.globals.iter().any(|&id| !program.globals[id].constant))
}

impl Context<'_> {
    fn is_past(&self, deadline: Option<Instant>) -> bool {
        self.settings.stop.load(Ordering::Relaxed)
            || deadline.is_some_and(|it| Instant::now() >= it)
    }

    fn runner(&self) -> Option<&Runner> {
        let build =
            || Runner::build(self.project, self.rules, &self.settings.link, &self.settings.stop);
        self.settings.native.then(|| self.native.get_or_init(build).as_ref().ok()).flatten()
    }

    fn search(
        &self,
        start: FunctionId,
        peaks: &[Input],
        effort: f64,
        deadline: Option<Instant>,
    ) -> BTreeMap<String, Found> {
        let Some(compiled) = &self.compiled else { return BTreeMap::new() };
        let (program, must_stop) = (&self.project.program, || self.is_past(deadline));
        // Larger code has more to find.
        let sites = program.reach([start]).sites(program).len();
        let effort = effort * (sites as f64 / 40.0).sqrt().clamp(1.0, 4.0);
        let estimator = Estimator::new(&self.interpreter, start);
        let mut search =
            Search::start(compiled, estimator, (start, self.settings.seed), effort, &must_stop);
        let now = Instant::now();
        let for_climbing =
            deadline.map(|it| now + it.saturating_duration_since(now).mul_f64(CLIMBING));
        search.climb(peaks, effort, &|| self.is_past(for_climbing));
        search.lengthen();
        let measurer = Measurer { interpreter: &self.interpreter, runner: self.runner() };
        search.finish(&measurer, self.request.limits, self.request.is_suppressed)
    }

    /// Works on an entry, in its share of the time that is left for so many.
    fn entry(&self, entry: FunctionId, left: usize) -> EntryOutcome {
        let (program, settings, limits) =
            (&self.project.program, self.settings, self.request.limits);
        let (returned, may_store) =
            (returned_slots(program, entry), may_store_errors(program, entry));
        let mut outcome = EntryOutcome::default();
        if returned.is_empty() && !may_store {
            return outcome;
        }
        let share = (settings.jobs as f64 / left as f64).min(1.0);
        let starts = starts(program, entry);
        let for_bounds = settings.after_part(SHARES[0] * share);
        let part = |index: usize| {
            SHARES[0] + (SHARES[1] - SHARES[0]) * (index + 1) as f64 / starts.len() as f64
        };
        let for_searches =
            Vec::from_iter((0..starts.len()).map(|it| settings.after_part(part(it) * share)));
        let effort =
            settings.effort * if settings.deadline.is_some() { EFFORT_WITH_TIME } else { 1.0 };

        let bounds =
            guarded(|| self.prover.bounds(entry, limits, effort, &|| self.is_past(for_bounds)));
        let bounds = bounds.unwrap_or_else(|message| {
            outcome.internal_errors.push(message);
            Err(Obstacle::Internal.into())
        });
        let peaks = bounds.as_ref().map_or(&[][..], |it| &it.peaks);
        let has_nothing = bounds.as_ref().is_ok_and(|it| it.outputs.is_empty());
        let mut found: BTreeMap<String, Found> = BTreeMap::new();
        for (start, deadline) in starts.into_iter().zip(for_searches).filter(|_| !has_nothing) {
            let peaks = if start == entry { peaks } else { &[] };
            match guarded(|| self.search(start, peaks, effort, deadline)) {
                Ok(more) => more
                    .into_iter()
                    .for_each(|(name, it)| found.entry(name).or_default().join(it, limits)),
                Err(message) => outcome.internal_errors.push(message),
            }
        }

        let proved = bounds.iter().flat_map(|it| it.outputs.keys().cloned());
        for name in proved.chain(returned.iter().map(|it| it.output(program, entry))) {
            found.entry(name).or_default();
        }
        for (name, found) in found {
            let mut bound = match &bounds {
                Ok(bounds) => {
                    bounds.outputs.get(&name).cloned().unwrap_or(Err(Obstacle::NoResult.into()))
                }
                Err(reason) => Err(reason.clone()),
            };
            // Contradictory assumptions leave no run, and any bound holds for those.
            if bound.as_ref().is_ok_and(|it| it.absolute == 0.0)
                && !found.is_measured
                && !bounds.iter().any(|it| it.exact.contains(&name))
            {
                bound = Err(Obstacle::NoResult.into());
            } else if bound.as_ref().is_ok_and(|it| found.exceeds(it)) {
                outcome
                    .internal_errors
                    .push(format!("an error of `{name}` exceeds the bound that was proved"));
                bound = Err(Obstacle::Internal.into());
            }
            outcome.outputs.insert(name, OutputOutcome { found, bound });
        }
        outcome.may_have_others = bounds.err().filter(|_| may_store);
        outcome
    }
}

impl Found {
    /// Adds what another search has found. The first one's witnesses are the more convincing.
    fn join(&mut self, later: Found, limits: Limits) {
        let weight =
            |it: &Measurement| (limits.ulps.is_some_and(|limit| it.ulps > limit), it.is_unstable);
        if self.worst.as_ref().map(weight) < later.worst.as_ref().map(weight) {
            self.worst = later.worst;
        }
        let exceeds = |it: &Measurement| limits.absolute.is_some_and(|limit| it.absolute > limit);
        if self.largest.as_ref().map(exceeds) < later.largest.as_ref().map(exceeds) {
            self.largest = later.largest;
        }
        if self.positions.is_empty() {
            self.positions = later.positions;
        }
        self.is_measured |= later.is_measured;
    }

    /// Whether a measurement refutes a bound. Measurements are rounded, and have a few digits only.
    fn exceeds(&self, bound: &Bound) -> bool {
        let is_above = |measured: f64, limit: f64| measured > limit * 1.001;
        let mut all = self.worst.iter().chain(&self.largest);
        all.any(|it| {
            is_above(it.absolute, bound.absolute)
                || bound.ulps.is_some_and(|limit| is_above(it.ulps, limit))
        })
    }
}
