//! The pool of threads that the engines run in.

use std::cell::Cell;

use rayon::{ThreadPool, ThreadPoolBuildError, ThreadPoolBuilder};

/// The range analysis recurses with the calls of the program. Untouched stack costs no memory.
const STACK_BYTES: u64 = 256 << 20;
/// It does cost address space. Where that is limited, each thread is given this much of it, which
/// must also hold its allocator's reserve, and a sixteenth of that as its stack.
const LEAST_ROOM_PER_THREAD: u64 = 512 << 20;

thread_local! {
    static IS_OURS: Cell<bool> = const { Cell::new(false) };
}

/// Starts `jobs` threads with stacks that are deep enough for the engines; fewer, with smaller
/// stacks, if the process has a limit on its address space.
pub fn start_threads(
    jobs: usize,
    address_space: Option<u64>,
) -> Result<ThreadPool, ThreadPoolBuildError> {
    let room = address_space.unwrap_or(u64::MAX);
    let threads = (jobs as u64).min(room / LEAST_ROOM_PER_THREAD).max(1);
    ThreadPoolBuilder::new()
        .num_threads(threads as usize)
        .stack_size(STACK_BYTES.min(room / threads / 16) as usize)
        .start_handler(|_| IS_OURS.set(true))
        .build()
}

/// Runs `work` in the pool of [`start_threads`] that the caller is in, or else in a new one.
pub fn on_threads<T: Send>(jobs: usize, work: impl FnOnce() -> T + Send) -> T {
    if IS_OURS.get() {
        return work();
    }
    start_threads(jobs, None).expect("the system can start threads").install(work)
}
