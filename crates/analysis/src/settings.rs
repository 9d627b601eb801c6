//! What a caller can choose about an analysis, and how it hears of its progress.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use floatproof_program::{Check, FunctionId, Goal, Input};

/// How much work to do, and on what.
#[derive(Clone, Debug)]
pub struct Settings {
    /// When to have finished. Without one, effort is counted in steps and the outcome is the same
    /// for any number of `jobs`.
    pub deadline: Option<Instant>,
    /// The budget of steps and the patience of the engines, as a multiple of the default.
    pub effort: f64,
    /// The number of threads.
    pub jobs: usize,
    /// Seeds every random choice.
    pub seed: u64,
    /// How often a symbolic path may go round a loop.
    pub loop_bound: u32,
    /// Whether a witness must be confirmed natively. If not, the program need not be the compiled one.
    pub native: bool,
    /// Flags for the linker of the native run.
    pub link: Vec<String>,
    /// The entries to work on, if not all. The others count only for the state that they leave.
    pub subset: Option<Vec<FunctionId>>,
    /// Witnesses from an earlier analysis. Each is run again before it is believed.
    pub known_witnesses: Vec<(Check, Input)>,
    /// The engines that may run.
    pub engines: Engines,
    /// Set it to end early with a true, partial outcome.
    pub stop: Arc<AtomicBool>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            deadline: None,
            effort: 1.0,
            jobs: 1,
            seed: 0,
            loop_bound: 8,
            native: true,
            link: Vec::new(),
            subset: None,
            known_witnesses: Vec::new(),
            engines: Engines::default(),
            stop: Arc::default(),
        }
    }
}

impl Settings {
    /// The moment at which this part of the time that is left will have passed.
    pub fn after_part(&self, part: f64) -> Option<Instant> {
        let now = Instant::now();
        self.deadline.map(|end| now + end.saturating_duration_since(now).mul_f64(part))
    }
}

/// Switches for measuring what each engine adds, and for testing one alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Engines {
    /// Whether the proofs of the first pass count. It always runs, since the other engines need
    /// its roots and its invariant of static memory.
    pub first_pass: bool,
    /// Guided search on compiled code.
    pub search: bool,
    /// Range analysis with case splits and unrolling.
    pub deep_ranges: bool,
    /// Symbolic paths with the solver.
    pub symbolic: bool,
    /// Candidates from real roots of path conditions.
    pub real_roots: bool,
}

impl Default for Engines {
    fn default() -> Self {
        Self { first_pass: true, search: true, deep_ranges: true, symbolic: true, real_roots: true }
    }
}

/// How far an analysis has come.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// All checks.
    pub checks: usize,
    /// Those with a witness.
    pub raising: usize,
    /// Those that are proved.
    pub safe: usize,
    /// The sites that have a check.
    pub sites: usize,
    /// Those that have one with neither a witness nor a proof.
    pub open_sites: usize,
    /// The engine that has just had a round, by the name that `--without` knows, or `first-pass` for
    /// the first pass.
    pub after: Option<&'static str>,
    /// The goals that have a witness which any caller might give.
    pub found: Vec<Goal>,
}
