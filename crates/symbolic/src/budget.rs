//! Limits on an exploration, and the meter that enforces them.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use floatproof_solver::Limits;

/// What one exploration may use.
#[derive(Clone, Debug)]
pub struct Budget {
    /// A bound on its work; a step takes about 10 ns. With no other limit, the same exploration
    /// always has the same result.
    pub steps: u64,
    /// The iterations of each loop that a `bounded` result speaks for.
    pub loop_bound: u32,
    /// Seeds every random choice.
    pub seed: u64,
    /// Set it to end early with a true, partial result.
    pub stop: Arc<AtomicBool>,
    /// When to have ended.
    pub deadline: Option<Instant>,
}

pub(crate) struct Meter {
    pub spent: u64,
    limits: Limits,
}

impl Meter {
    pub fn new(limits: Limits) -> Self {
        Self { spent: 0, limits }
    }

    pub fn left(&self) -> u64 {
        self.limits.steps.unwrap_or(u64::MAX).saturating_sub(self.spent)
    }

    pub fn is_over(&self) -> bool {
        self.left() == 0
            || self.limits.stop.as_ref().is_some_and(|stop| stop.load(Ordering::Relaxed))
            || self.limits.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }

    /// The limits for a query that may take `steps`.
    pub fn grant(&self, steps: u64) -> Limits {
        Limits { steps: Some(steps.min(self.left())), ..self.limits.clone() }
    }
}
