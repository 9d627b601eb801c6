//! The servers that run inputs.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Read as _, Write};
use std::os::fd::{AsRawFd, OwnedFd};
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use floatproof_frontend::Project;
use floatproof_program::{FunctionId, Goal, Input, Rules};

use crate::wire::{Signatures, encode_read};
use crate::{BuildError, Ending, Read, Run, module, toolchain};

/// A server limits each run itself; this is for one that hangs before it serves.
const PATIENCE: Duration = Duration::from_secs(60);

/// Compiled code that is ready to run inputs, from any number of threads.
pub struct Runner {
    /// The executable. It has no name any more, so no way of ending leaves it behind.
    executable: File,
    signatures: Signatures,
    idle: Mutex<Vec<Server>>,
}

impl Runner {
    /// Compiles and links a project. `link` holds extra flags for the linker; a function without
    /// a body that they supply runs in place of its stub.
    pub fn build(
        project: &Project,
        rules: &Rules,
        link: &[String],
        stop: &AtomicBool,
    ) -> Result<Runner, BuildError> {
        Self::build_for(&project.program.functions.ids().collect(), project, rules, link, stop)
    }

    /// The same for inputs that call only some functions.
    pub fn build_for(
        callable: &BTreeSet<FunctionId>,
        project: &Project,
        rules: &Rules,
        link: &[String],
        stop: &AtomicBool,
    ) -> Result<Runner, BuildError> {
        if !Self::is_for_this_machine(project) {
            return Err(BuildError::OtherTarget(project.program.target.triple.clone()));
        }
        let code = module::write(callable, project, rules, !link.is_empty());
        let runner = Runner {
            executable: toolchain::build(&code, rules, link, stop)?,
            signatures: Signatures::new(&project.program, rules),
            idle: Mutex::default(),
        };
        // A library that cannot be loaded shows here, rather than at each run.
        if !project.program.callers.setup.is_endless(&rules.setup) {
            runner.run(&Input::default())?;
        }
        Ok(runner)
    }

    /// Whether this machine can run a project's code. If so, a build that fails may succeed later.
    pub fn is_for_this_machine(project: &Project) -> bool {
        let target = &project.program.target;
        cfg!(target_os = "linux")
            && target.triple.starts_with(std::env::consts::ARCH)
            && target.triple.contains("-linux")
            && usize::from(target.pointer_bytes) == size_of::<usize>()
    }

    /// Runs setup and then an input, in a process of its own. The user's assumptions are not
    /// tested; that is the interpreter's job.
    pub fn run(&self, input: &Input) -> io::Result<Run> {
        self.run_until(input, usize::MAX)
    }

    /// The same, but the run ends as [`Ending::OverLimit`] rather than pass more probes than this.
    pub fn run_until(&self, input: &Input, max_probes: usize) -> io::Result<Run> {
        self.ask(input, max_probes, None, None)
    }

    /// The same, but the run ends as [`Ending::Met`] at `goal`. What follows an underflow or a
    /// branch may take long, and says nothing of the goal.
    pub fn run_to(&self, input: &Input, goal: Goal) -> io::Result<Run> {
        self.ask(input, usize::MAX, Some(goal), None)
    }

    /// Runs an input to its end, and gives the bits that it leaves somewhere in memory.
    pub fn run_and_read(&self, input: &Input, read: Read<'_>) -> io::Result<Option<u128>> {
        Ok(self.ask(input, usize::MAX, None, Some(read))?.read)
    }

    fn ask(
        &self,
        input: &Input,
        max_probes: usize,
        goal: Option<Goal>,
        read: Option<Read<'_>>,
    ) -> io::Result<Run> {
        let request = [self.signatures.encode(input, max_probes, goal), encode_read(read)].concat();
        let idle = self.idle().pop();
        let mut server = idle.map_or_else(|| Server::start(&self.executable), Ok)?;
        let reply = server.exchange(&request).map_err(|cause| {
            io::Error::new(cause.kind(), format!("the compiled program does not answer: {cause}"))
        })?;
        self.idle().push(server);
        Ok(self.signatures.decode(input, &reply).unwrap_or(Run {
            raised: Vec::new(),
            probes: Vec::new(),
            results: Vec::new(),
            read: None,
            ending: Ending::Crashed,
        }))
    }

    fn idle(&self) -> MutexGuard<'_, Vec<Server>> {
        self.idle.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// A process that forks for each request. It ends by itself when its socket is closed.
struct Server {
    process: Child,
    socket: UnixStream,
}

impl Server {
    fn start(executable: &File) -> io::Result<Self> {
        // The folder is removed at once, after which nothing can be created in it.
        let folder = tempfile::tempdir()?;
        let (socket, theirs) = UnixStream::pair()?;
        socket.set_read_timeout(Some(PATIENCE))?;
        let process = Command::new(format!("/proc/self/fd/{}", executable.as_raw_fd()))
            .arg0("floatproof-native")
            .current_dir(folder.path())
            .env("LD_BIND_NOW", "1")
            .stdin(OwnedFd::from(theirs))
            .stdout(Stdio::null())
            .stderr(Stdio::null())
            // Ctrl-C must not reach it: a partial report still confirms its findings.
            .process_group(0)
            .spawn()?;
        Ok(Self { process, socket })
    }

    fn exchange(&mut self, request: &[u64]) -> io::Result<Vec<u64>> {
        let words = [request.len() as u64].into_iter().chain(request.iter().copied());
        self.socket.write_all(&words.flat_map(u64::to_ne_bytes).collect::<Vec<u8>>())?;
        let mut length = [0; 8];
        self.socket.read_exact(&mut length)?;
        let mut bytes = vec![0; u64::from_ne_bytes(length) as usize * 8];
        self.socket.read_exact(&mut bytes)?;
        Ok(bytes.as_chunks().0.iter().copied().map(u64::from_ne_bytes).collect())
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Either fails only if the process is gone already.
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
