//! What ends a run early: the clock, a signal, or the limit on memory.

use std::num::{NonZeroU64, NonZeroUsize};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Context;
use floatproof_analysis::{Engines, Settings, start_threads};
use floatproof_cache::{Cache, digest};
use floatproof_load::{CompileLimits, Loaded};
use floatproof_report::Stopped;
use floatproof_solver::{MemoryWatch, address_space_limit, system_memory};
use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

use crate::effort::{Effort, Engine};

/// What it takes to describe a site, and to rerun its findings in arbitrary precision, on average.
const REPORT_TIME_PER_SITE: Duration = Duration::from_micros(50);
const CLASSIFYING_TIME_PER_SITE: Duration = Duration::from_micros(800);
/// For this part of the time past the deadline, compilers still run and findings are still rerun in
/// arbitrary precision. A report that is a little late is worth more than none.
const GRACE: f64 = 0.05;

/// The limits of a run that has begun.
pub struct Budget {
    effort: Effort,
    deadline: Option<Instant>,
    /// Set by a signal alone. It ends the compilers too.
    interrupted: Arc<AtomicBool>,
    /// Set by a signal or by the watch on memory.
    stop: Arc<AtomicBool>,
    out_of_memory: Arc<AtomicBool>,
    /// `None` unless it may be used.
    cache: Option<Arc<Cache>>,
}

impl Budget {
    /// Runs a command within the limits of `effort`. A signal ends it with a partial report.
    pub fn run_command<T: Send>(
        effort: &Effort,
        work: impl FnOnce(&Budget) -> anyhow::Result<T> + Send,
    ) -> anyhow::Result<T> {
        Self::run(effort, |budget| {
            for signal in [SIGINT, SIGTERM, SIGHUP] {
                for flag in [&budget.stop, &budget.interrupted] {
                    signal_hook::flag::register(signal, flag.clone())
                        .context("cannot handle signals")?;
                }
            }
            work(budget)
        })
    }

    /// Starts the clock and the threads, and runs `work` in them. Signals are left to the caller.
    pub fn run<T: Send>(
        effort: &Effort,
        work: impl FnOnce(&Budget) -> anyhow::Result<T> + Send,
    ) -> anyhow::Result<T> {
        let budget = Self::start(effort);
        let threads = start_threads(budget.jobs(), address_space_limit());
        let threads = threads.context("cannot start threads; ask for fewer with --jobs")?;
        threads.install(|| work(&budget))
    }

    fn start(effort: &Effort) -> Self {
        let budget = Self {
            effort: effort.clone(),
            deadline: effort.time.and_then(|time| Instant::now().checked_add(time)),
            interrupted: Arc::default(),
            stop: Arc::default(),
            out_of_memory: Arc::default(),
            cache: (!effort.no_cache).then(Cache::open).flatten().map(Arc::new),
        };
        if let Some(limit) = effort.memory.or_else(system_memory) {
            budget.watch_memory(limit);
        }
        budget
    }

    /// The limits for the compilers.
    pub fn compile_limits(&self) -> CompileLimits {
        let store = self.cache.clone().map(|cache| cache as _);
        CompileLimits { stop: self.interrupted.clone(), deadline: self.end_of_grace(), store }
    }

    /// The number of threads.
    fn jobs(&self) -> usize {
        self.effort.jobs.or(thread::available_parallelism().ok()).map_or(1, NonZeroUsize::get)
    }

    /// The settings for the engines. Their deadline leaves time to write the report.
    pub fn settings(&self, loaded: &Loaded) -> Settings {
        let time = self.effort.time.unwrap_or_default();
        let sites = u32::try_from(loaded.project.program.sites.len()).unwrap_or(u32::MAX);
        let classifying = (CLASSIFYING_TIME_PER_SITE * sites).min(time / 50);
        let reserve = (time / 100 + REPORT_TIME_PER_SITE * sites + classifying).min(time / 4);
        let on = |engine| !self.effort.without.contains(&engine);
        let defaults = Settings::default();
        Settings {
            deadline: self.deadline.map(|deadline| deadline - reserve),
            jobs: self.jobs(),
            seed: self.effort.seed,
            loop_bound: self.effort.loop_bound.unwrap_or(defaults.loop_bound),
            link: loaded.code.link.clone(),
            engines: Engines {
                search: on(Engine::Search),
                deep_ranges: on(Engine::DeepRanges),
                symbolic: on(Engine::Symbolic),
                real_roots: on(Engine::Roots),
                ..Engines::default()
            },
            stop: self.stop.clone(),
            ..defaults
        }
    }

    /// The wall budget of the whole run.
    pub(crate) fn time(&self) -> Option<Duration> {
        self.effort.time
    }

    /// The cache, if it may and can be used.
    pub(crate) fn cache(&self) -> Option<&Cache> {
        self.cache.as_deref()
    }

    /// A hash of the options that can change an outcome.
    pub(crate) fn digest(&self) -> u128 {
        let Effort { time, seed, loop_bound, without, jobs: _, memory: _, no_cache: _ } =
            &self.effort;
        digest((time.map(|time| (time, self.jobs())), seed, loop_bound, without))
    }

    /// What has ended the run early, other than the clock.
    pub fn stopped(&self) -> Option<Stopped> {
        let out_of_memory = self.out_of_memory.load(Ordering::SeqCst);
        let cause = if out_of_memory { Stopped::Memory } else { Stopped::Interrupt };
        self.stop.load(Ordering::SeqCst).then_some(cause)
    }

    /// Whether work that the report can do without should be left out.
    pub fn is_spent(&self) -> bool {
        self.stopped().is_some() || self.deadline.is_some_and(|end| Instant::now() >= end)
    }

    /// The same for work that can only start once the analysis has used up the time.
    pub fn is_past_grace_period(&self) -> bool {
        self.stopped().is_some() || self.end_of_grace().is_some_and(|end| Instant::now() >= end)
    }

    fn end_of_grace(&self) -> Option<Instant> {
        self.deadline?.checked_add(self.effort.time?.mul_f64(GRACE))
    }

    /// Stops the engines a little below the limit, since they take a moment to notice.
    fn watch_memory(&self, limit: NonZeroU64) {
        let (stop, out_of_memory) = (Arc::downgrade(&self.stop), self.out_of_memory.clone());
        thread::spawn(move || {
            let mut memory = MemoryWatch::new(Some(limit));
            while let Some(stop) = stop.upgrade() {
                if memory.is_low() {
                    out_of_memory.store(true, Ordering::SeqCst);
                    stop.store(true, Ordering::SeqCst);
                    return;
                }
                thread::sleep(Duration::from_millis(20));
            }
        });
    }
}
