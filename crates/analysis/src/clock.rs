//! Turns a deadline and the caller's request to stop into flags that engines can poll.

use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::Settings;

const POLL_INTERVAL: Duration = Duration::from_millis(10);
/// The share of a stage that is kept for confirming the last witnesses, and its upper limit.
const RESERVE: f64 = 0.04;
const LONGEST_RESERVE: Duration = Duration::from_secs(3);
/// After this part of the time the native build is given up, so that the interpreter can still confirm.
const BUILD_PART: f64 = 0.92;

/// The moments at which an analysis winds down. It has one stage, unless it begins others.
pub(crate) struct Clock {
    /// Set when the engines of this stage must return what they have.
    pub engines_stop: Arc<AtomicBool>,
    /// Set when the rest of this stage must, too.
    all_stop: AtomicBool,
    /// Set when the native build must be given up, whatever the stage.
    pub build_stop: AtomicBool,
    build_end: Option<Instant>,
    deadline: Option<Instant>,
    asked_to_stop: Arc<AtomicBool>,
    /// The nanoseconds that are set aside for after the analysis. The clock is ahead by so much.
    set_aside: AtomicU64,
    /// When the first two flags are due.
    stage_ends: Mutex<[Option<Instant>; 2]>,
}

impl Clock {
    /// Runs `work` while another thread keeps the flags up to date.
    pub fn during<T>(settings: &Settings, work: impl FnOnce(&Clock) -> T) -> T {
        let (engines_stop, all_stop, build_stop, set_aside, stage_ends) = Default::default();
        let build_end = settings.after_part(BUILD_PART);
        let (deadline, asked_to_stop) = (settings.deadline, settings.stop.clone());
        let clock = &Clock {
            engines_stop,
            all_stop,
            build_stop,
            build_end,
            deadline,
            asked_to_stop,
            set_aside,
            stage_ends,
        };
        clock.begin_stage(1.0);
        std::thread::scope(|scope| {
            let (_working, ended) = channel::<()>();
            scope.spawn(move || {
                while ended.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    clock.tick(None);
                }
            });
            work(clock)
        })
    }

    /// Begins a stage that may take this part of the time that is left. No work of the last one may
    /// be in progress, since it would see its flags cleared.
    pub fn begin_stage(&self, part: f64) {
        let (now, length) = (self.now(), self.time_left().map(|left| left.mul_f64(part)));
        let reserve = |length: Duration| length.mul_f64(RESERVE).min(LONGEST_RESERVE);
        self.tick(Some([length.map(|it| now + (it - reserve(it))), length.map(|it| now + it)]));
    }

    fn tick(&self, new_ends: Option<[Option<Instant>; 2]>) {
        let mut ends = self.stage_ends.lock().unwrap_or_else(PoisonError::into_inner);
        *ends = new_ends.unwrap_or(*ends);
        let (now, is_asked) = (self.now(), self.asked_to_stop.load(Ordering::Relaxed));
        let flags = [&*self.engines_stop, &self.all_stop, &self.build_stop];
        for (flag, end) in flags.into_iter().zip([ends[0], ends[1], self.build_end]) {
            flag.store(is_asked || end.is_some_and(|end| now >= end), Ordering::Relaxed);
        }
    }

    /// Ends everything sooner, since the report will take so much longer.
    pub fn set_aside(&self, time: Duration) {
        self.set_aside.fetch_add(time.as_nanos() as u64, Ordering::Relaxed);
    }

    fn now(&self) -> Instant {
        Instant::now() + Duration::from_nanos(self.set_aside.load(Ordering::Relaxed))
    }

    /// For this stage and all later ones; `None` without a deadline.
    pub fn time_left(&self) -> Option<Duration> {
        self.deadline.map(|end| end.saturating_duration_since(self.now()))
    }

    pub fn engines_must_stop(&self) -> bool {
        self.engines_stop.load(Ordering::Relaxed)
    }

    pub fn all_must_stop(&self) -> bool {
        self.all_stop.load(Ordering::Relaxed)
    }
}
