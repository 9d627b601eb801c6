//! Limits on a check, and the meter that enforces them.

use std::num::NonZeroU64;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

use crate::answer::Reason;
use crate::memory::MemoryWatch;
use crate::statistics::Statistics;

/// How many steps pass between two polls of the clock.
const CLOCK_PERIOD: u64 = 20_000;
/// About the most that a pass over a problem, or a new worker, allocates for one term.
const BYTES_PER_TERM: u64 = 640;
/// Fewer terms than this take too little memory to be worth checking for.
const FEW_TERMS: usize = 1000;

/// When a check gives up. The default is never.
#[derive(Clone, Debug, Default)]
pub struct Limits {
    /// A bound on the work of each thread; a step takes 10 to 20 ns.
    /// With one thread and no other limit, the same query always gets the same answer.
    pub steps: Option<u64>,
    /// A bound on wall time.
    pub deadline: Option<Instant>,
    /// A bound on the resident memory of the process, in bytes.
    pub memory: Option<NonZeroU64>,
    /// A flag that another thread can set to end the check.
    pub stop: Option<Arc<AtomicBool>>,
}

impl Limits {
    /// A bound on steps alone.
    pub fn steps(steps: u64) -> Limits {
        Limits { steps: Some(steps), ..Limits::default() }
    }
}

/// The events that end a check from outside a thread.
#[derive(Clone)]
pub(crate) struct Interrupt {
    limits: Limits,
    memory: MemoryWatch,
    /// Set when some thread has the answer.
    finished: Arc<AtomicBool>,
}

impl Interrupt {
    pub fn reason(&mut self) -> Option<Reason> {
        if self.limits.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            return Some(Reason::Deadline);
        } else if self.memory.is_low() {
            return Some(Reason::Memory);
        }
        self.limits
            .stop
            .iter()
            .chain([&self.finished])
            .any(|flag| flag.load(Ordering::Relaxed))
            .then_some(Reason::Stopped)
    }

    pub fn finish(&self) {
        self.finished.store(true, Ordering::Relaxed);
    }
}

/// Counts one thread's work, and says when the running engine must pause.
pub(crate) struct Meter {
    pub statistics: Statistics,
    pub interrupt: Interrupt,
    pause_at: u64,
    poll_at: u64,
    interrupted: Option<Reason>,
}

impl Meter {
    pub fn new(limits: &Limits) -> Meter {
        let memory = MemoryWatch::new(limits.memory);
        Meter::with_interrupt(Interrupt {
            limits: limits.clone(),
            memory,
            finished: Arc::default(),
        })
    }

    pub fn with_interrupt(interrupt: Interrupt) -> Meter {
        Meter {
            statistics: Statistics::default(),
            interrupt,
            pause_at: u64::MAX,
            poll_at: 0,
            interrupted: None,
        }
    }

    pub fn spend(&mut self, steps: u64) {
        self.statistics.steps += steps;
    }

    pub fn spent(&self) -> u64 {
        self.statistics.steps
    }

    /// Asks for the memory of a pass over so many terms, which takes it all at once.
    pub fn reserve(&self, terms: usize) -> Result<(), Reason> {
        let has_room =
            terms < FEW_TERMS || self.interrupt.memory.has_room_for(terms as u64 * BYTES_PER_TERM);
        if has_room { Ok(()) } else { Err(Reason::Memory) }
    }

    pub fn start_turn(&mut self, steps: u64) {
        self.pause_at = self.spent().saturating_add(steps);
    }

    /// The steps left in this turn.
    pub fn remaining(&self) -> u64 {
        self.pause_at
            .min(self.interrupt.limits.steps.unwrap_or(u64::MAX))
            .saturating_sub(self.spent())
    }

    pub fn must_pause(&mut self) -> bool {
        self.spent() >= self.pause_at || self.limit_reached().is_some()
    }

    pub fn limit_reached(&mut self) -> Option<Reason> {
        if self.spent() >= self.poll_at {
            self.poll_at = self.spent() + CLOCK_PERIOD;
            self.poll();
        }
        let is_spent = self.interrupt.limits.steps.is_some_and(|steps| self.spent() >= steps);
        self.interrupted.or(is_spent.then_some(Reason::Steps))
    }

    pub fn poll(&mut self) {
        self.interrupted = self.interrupted.or_else(|| self.interrupt.reason());
    }
}
