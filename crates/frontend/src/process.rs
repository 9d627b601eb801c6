//! Running a compiler or a linker, with limits on its time, its memory and its output.

use std::fs::File;
use std::io::{self, Read, Seek, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command};
use std::time::{Duration, Instant};

const MAX_SECONDS: u64 = 600;
const MAX_MEMORY_BYTES: u64 = 4 << 30;
const MAX_OUTPUT_BYTES: u64 = 1 << 30;
const MAX_DIAGNOSTIC_BYTES: u64 = 1 << 20;
const POLL: Duration = Duration::from_millis(1);

/// What a tool that ended by itself left.
#[derive(Debug)]
pub struct Finished {
    /// Whether its exit status is zero.
    pub success: bool,
    /// Its standard output.
    pub output: Vec<u8>,
    /// Its standard error.
    pub diagnostics: String,
}

/// A tool at work. Dropping it ends the tool, and whatever that has started.
#[derive(Debug)]
pub struct Job {
    process: Child,
    started: Instant,
    output: File,
    errors: File,
}

impl Job {
    /// Starts a command on this standard input.
    pub fn start(command: &mut Command, input: &[u8]) -> io::Result<Self> {
        // Files without a name need no thread to serve them, and vanish however we end.
        let (mut source, output, errors) =
            (tempfile::tempfile()?, tempfile::tempfile()?, tempfile::tempfile()?);
        source.write_all(input)?;
        source.rewind()?;
        command.stdin(source).stdout(output.try_clone()?).stderr(errors.try_clone()?);
        confine(command);
        Ok(Self { process: command.spawn()?, started: Instant::now(), output, errors })
    }

    /// Waits for the tool; `None` if `give_up` holds first. Passing a limit is an error.
    pub fn finish(mut self, give_up: impl Fn() -> bool) -> io::Result<Option<Finished>> {
        let status = loop {
            match self.process.try_wait()? {
                _ if give_up() => return Ok(None),
                Some(status) => break status,
                None if self.started.elapsed().as_secs() >= MAX_SECONDS => {
                    return Err(past_limit(&format!("{MAX_SECONDS} s")));
                }
                None => std::thread::sleep(POLL),
            }
        };
        let diagnostics = contents(&mut self.errors, MAX_DIAGNOSTIC_BYTES)?;
        let diagnostics = String::from_utf8_lossy(&diagnostics).trim_end().to_owned();
        if self.output.metadata()?.len() >= MAX_OUTPUT_BYTES {
            return Err(past_limit(&format!("{} GiB of output", MAX_OUTPUT_BYTES >> 30)));
        }
        if !status.success() && diagnostics.lines().any(is_out_of_memory) {
            return Err(past_limit(&format!("{} GiB of memory", MAX_MEMORY_BYTES >> 30)));
        }
        // A driver survives the compiler that it has started, and passes the signal's name on.
        let by_driver =
            diagnostics.lines().find_map(|it| it.split_once("unable to execute command: "));
        if let Some(signal) = status.signal() {
            return Err(io::Error::other(format!(
                "it was ended by signal {signal}{}",
                hint(signal)
            )));
        } else if let Some((_, cause)) = by_driver.filter(|_| !status.success()) {
            return Err(io::Error::other(format!("it could not run to its end: {cause}")));
        }
        let output = contents(&mut self.output, MAX_OUTPUT_BYTES)?;
        Ok(Some(Finished { success: status.success(), output, diagnostics }))
    }
}

impl Drop for Job {
    #[allow(unsafe_code)]
    fn drop(&mut self) {
        if let Ok(None) = self.process.try_wait() {
            // SAFETY: `killpg` touches no memory. The child leads its group and has not been
            // waited for, so the number is still its own.
            unsafe { libc::killpg(self.process.id() as libc::pid_t, libc::SIGKILL) };
            _ = self.process.wait();
        }
    }
}

/// Whether a line is the one by which LLVM or rustc says that it got no more memory.
fn is_out_of_memory(line: &str) -> bool {
    ["LLVM ERROR: out of memory", "memory allocation of "].iter().any(|it| line.starts_with(it))
}

fn hint(signal: i32) -> &'static str {
    match signal {
        libc::SIGKILL => ", which the system sends when it runs out of memory",
        libc::SIGSEGV | libc::SIGABRT | libc::SIGILL | libc::SIGBUS => ": it has crashed",
        _ => "",
    }
}

fn past_limit(limit: &str) -> io::Error {
    io::Error::other(format!("it passed the limit of {limit}"))
}

fn contents(file: &mut File, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    file.rewind()?;
    file.take(max_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Gives a command its limits and a process group, and has it end if we are killed.
#[allow(unsafe_code)]
fn confine(command: &mut Command) {
    let limits = [
        (libc::RLIMIT_DATA, MAX_MEMORY_BYTES),
        (libc::RLIMIT_FSIZE, MAX_OUTPUT_BYTES),
        (libc::RLIMIT_CORE, 0),
    ];
    let prepare = move || {
        for (resource, most) in limits {
            let mut limit = libc::rlimit { rlim_cur: 0, rlim_max: 0 };
            // SAFETY: both calls touch only `limit`.
            unsafe {
                if libc::getrlimit(resource, &mut limit) == 0 {
                    limit.rlim_cur = limit.rlim_cur.min(most as libc::rlim_t);
                    libc::setrlimit(resource, &limit);
                }
            }
        }
        #[cfg(target_os = "linux")]
        // SAFETY: this request takes a number, and touches no memory.
        unsafe {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
        }
        Ok(())
    };
    // SAFETY: between `fork` and `exec`, `prepare` only makes system calls. It neither allocates
    // nor takes a lock.
    unsafe { command.process_group(0).pre_exec(prepare) };
}
