//! Watching the memory of the process.

use std::fs;
use std::num::NonZeroU64;
use std::path::Path;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

/// A look costs some microseconds, and little can be allocated in this time.
const PERIOD: Duration = Duration::from_millis(2);

/// Tells when the process nears a limit on its resident memory, or that of `ulimit` on its address
/// space. It never does without Linux's `/proc`.
#[derive(Clone, Copy, Debug)]
pub struct MemoryWatch {
    limit: Option<NonZeroU64>,
    last_look: Option<Instant>,
}

impl MemoryWatch {
    /// A watch for a limit in bytes. Without one it watches nothing.
    pub fn new(limit: Option<NonZeroU64>) -> MemoryWatch {
        MemoryWatch { limit, last_look: None }
    }

    /// Whether a limit is near. It is cheap enough to be asked often.
    pub fn is_low(&mut self) -> bool {
        if self.limit.is_none() || self.last_look.is_some_and(|last| last.elapsed() < PERIOD) {
            return false;
        }
        let has_room = self.has_room_for(0);
        self.last_look = has_room.then(Instant::now);
        !has_room
    }

    /// Whether so many more bytes would leave an eighth of each limit: work takes a moment to stop.
    pub fn has_room_for(&self, bytes: u64) -> bool {
        let Some(limit) = self.limit else { return true };
        let status = read("/proc/self/status");
        let fits = |name, limit: u64| {
            kibibytes(&status, name).is_none_or(|used| used.saturating_add(bytes) <= limit / 8 * 7)
        };
        fits("VmRSS:", limit.get()) && address_space_limit().is_none_or(|it| fits("VmSize:", it))
    }
}

/// The bytes that `ulimit -v` or `-d` allows. Past them an allocation fails, which aborts.
pub fn address_space_limit() -> Option<u64> {
    static LIMIT: LazyLock<Option<u64>> = LazyLock::new(|| {
        let limits = read("/proc/self/limits");
        ["Max address space", "Max data size"].iter().filter_map(|it| number(&limits, it)).min()
    });
    *LIMIT
}

/// The memory of the machine, or less if a container or a job scheduler says so. Past it the
/// kernel kills the process.
pub fn system_memory() -> Option<NonZeroU64> {
    let files = control_group_files(&read("/proc/self/cgroup"));
    let allowed = files.iter().filter_map(|file| number(&read(file), ""));
    NonZeroU64::new(allowed.chain(kibibytes(&read("/proc/meminfo"), "MemTotal:")).min()?)
}

/// The files that may hold a limit for these groups or the groups above them, in both versions of
/// the kernel's interface.
fn control_group_files(memberships: &str) -> Vec<String> {
    let mut files = Vec::new();
    for line in memberships.lines() {
        let (root, name, group) = match line.splitn(3, ':').collect::<Vec<_>>()[..] {
            [_, "", group] => ("", "memory.max", group),
            [_, "memory", group] => ("/memory", "memory.limit_in_bytes", group),
            _ => continue,
        };
        let file = |group: &Path| format!("/sys/fs/cgroup{root}{}", group.join(name).display());
        files.extend(Path::new(group).ancestors().map(file));
    }
    files
}

fn read(path: &str) -> String {
    fs::read_to_string(path).unwrap_or_default()
}

/// The number after `name` at the start of a line; `None` for a word such as `unlimited`.
fn number(text: &str, name: &str) -> Option<u64> {
    text.lines().find_map(|line| line.strip_prefix(name))?.split_whitespace().next()?.parse().ok()
}

/// The same for a number of KiB, in bytes.
fn kibibytes(text: &str, name: &str) -> Option<u64> {
    number(text, name)?.checked_mul(1024)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_limit_may_stand_in_any_group_above_the_process() {
        let expected = [
            "/sys/fs/cgroup/memory/memory.limit_in_bytes",
            "/sys/fs/cgroup/job/memory.max",
            "/sys/fs/cgroup/memory.max",
        ];
        assert_eq!(control_group_files("4:memory:/\n3:cpu:/other\n0::/job\n"), expected);
    }

    #[test]
    fn a_limit_is_a_number_or_a_word() {
        let limits =
            "Max data size  unlimited  unlimited  bytes\nMax address space  512  1024  bytes";
        assert_eq!(number(limits, "Max data size"), None);
        assert_eq!(number(limits, "Max address space"), Some(512));
        assert_eq!([number("max\n", ""), number("4096\n", "")], [None, Some(4096)]);
    }
}
