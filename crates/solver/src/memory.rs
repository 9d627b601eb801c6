//! Watching the memory of the process.

use std::num::NonZeroU64;
use std::time::{Duration, Instant};

/// A look costs some microseconds, and little can be allocated in this time.
const PERIOD: Duration = Duration::from_millis(2);

/// Tells when the process nears a limit on its resident memory. It never does without Linux's `/proc`.
#[derive(Clone, Debug)]
pub struct MemoryWatch {
    limit: NonZeroU64,
    next_look: Instant,
}

impl MemoryWatch {
    /// A watch for a limit in bytes.
    pub fn new(limit: NonZeroU64) -> MemoryWatch {
        MemoryWatch { limit, next_look: Instant::now() }
    }

    /// Whether less than an eighth of the limit is left: work takes a moment to stop.
    pub fn is_low(&mut self) -> bool {
        let (now, limit) = (Instant::now(), self.limit.get());
        if now < self.next_look {
            return false;
        }
        let is_low = resident_bytes().is_some_and(|used| used > limit - limit / 8);
        self.next_look = if is_low { now } else { now + PERIOD };
        is_low
    }
}

fn resident_bytes() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let size = status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?;
    size.trim().strip_suffix(" kB")?.parse::<u64>().ok()?.checked_mul(1024)
}
