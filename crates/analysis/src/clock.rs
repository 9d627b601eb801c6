//! Turns a deadline and the caller's request to stop into flags that engines can poll.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

use crate::Settings;

const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// The share of the time that is kept for confirming the last witnesses, and its upper limit.
const RESERVE: f64 = 0.04;
const LONGEST_RESERVE: Duration = Duration::from_secs(3);

/// The two moments at which an analysis winds down.
#[derive(Default)]
pub(crate) struct Clock {
    /// Set when the engines must return what they have.
    pub engines_stop: Arc<AtomicBool>,
    /// Set when everything else must, too.
    pub all_stop: AtomicBool,
}

impl Clock {
    /// Runs `work` while another thread keeps the flags up to date.
    pub fn during<T>(settings: &Settings, work: impl FnOnce(&Clock) -> T) -> T {
        let clock = Clock::default();
        let reserve = settings.deadline.map_or(Duration::ZERO, |deadline| {
            deadline.saturating_duration_since(Instant::now()).mul_f64(RESERVE).min(LONGEST_RESERVE)
        });
        let tick = || {
            for (flag, ahead) in
                [(&*clock.engines_stop, reserve), (&clock.all_stop, Duration::ZERO)]
            {
                if settings.stop.load(Ordering::Relaxed)
                    || settings.deadline.is_some_and(|deadline| Instant::now() + ahead >= deadline)
                {
                    flag.store(true, Ordering::Relaxed);
                }
            }
        };
        tick();
        std::thread::scope(|scope| {
            let (_working, ended) = channel::<()>();
            scope.spawn(move || {
                while ended.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    tick();
                }
            });
            work(&clock)
        })
    }

    pub fn engines_must_stop(&self) -> bool {
        self.engines_stop.load(Ordering::Relaxed)
    }

    pub fn all_must_stop(&self) -> bool {
        self.all_stop.load(Ordering::Relaxed)
    }
}
