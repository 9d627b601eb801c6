//! When a first pass stops looking for the invariant of static memory.

use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};
use std::time::Instant;

use floatproof_program::Program;

use crate::calls::budget::Cancel;

/// The speed of a round is judged once so many roots are done, and this part of its time is gone.
const FEWEST_ROOTS: u32 = 32;
const LEAST_PART: f64 = 0.15;

/// Without a deadline, a first pass may take so many steps, and so many for each instruction.
const FREE_STEPS: u64 = 50_000_000;
const STEPS_PER_INSTRUCTION: u64 = 200;
/// A round that takes less than this part of them is made all the same, as the end may be near.
const SMALL_ROUND_DIVISOR: u64 = 20;

/// The limits on the time of a first pass.
pub(crate) struct Pace<'a> {
    /// Ends all of it.
    pub stop: Cancel<'a>,
    settle_by: Option<Instant>,
    is_hopeless: AtomicBool,
}

impl<'a> Pace<'a> {
    pub fn new(settle_by: Option<Instant>, stop: Cancel<'a>) -> Self {
        Self { stop, settle_by, is_hopeless: AtomicBool::new(false) }
    }

    /// Whether to give up the roots that are not done. Once it holds, it always does.
    pub fn must_settle(&self) -> bool {
        (self.stop)()
            || self.is_hopeless.load(Ordering::Relaxed)
            || self.settle_by.is_some_and(|end| Instant::now() >= end)
    }

    /// Hears of the steps so far, and of those that the roots of the next round took the last time.
    pub fn foresee(&self, program: &Program, spent: u64, next: u64) {
        let size = program.functions.iter().flat_map(|it| it.body.instructions()).count() as u64;
        let most = FREE_STEPS + STEPS_PER_INSTRUCTION * size;
        if self.settle_by.is_none() && spent + next > most && next > most / SMALL_ROUND_DIVISOR {
            self.is_hopeless.store(true, Ordering::Relaxed);
        }
    }

    /// Begins a round of so many roots, and gives what to call at the end of each. Most of a round
    /// that does not end is lost, so it is given up as soon as that shows. Small roots come first, so
    /// the estimate errs on the side of going on.
    pub fn round(&self, roots: usize) -> impl Fn() + Sync {
        let (start, done) = (Instant::now(), AtomicU32::new(0));
        move || {
            let Some(end) = self.settle_by else { return };
            let done = done.fetch_add(1, Ordering::Relaxed) + 1;
            let part = start.elapsed().div_duration_f64(end.saturating_duration_since(start));
            if done >= FEWEST_ROOTS && part >= LEAST_PART && part * roots as f64 > f64::from(done) {
                self.is_hopeless.store(true, Ordering::Relaxed);
            }
        }
    }
}
