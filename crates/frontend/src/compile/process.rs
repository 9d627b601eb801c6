//! Running a compiler, with limits on its time and its output.

use std::io::{self, Read, Seek, Write};
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::thread;
use std::time::Duration;

const MAX_SECONDS: u64 = 600;
const MAX_OUTPUT_BYTES: u64 = 1 << 30;
const MAX_DIAGNOSTIC_BYTES: u64 = 1 << 20;

/// What a child process that ended by itself left.
#[derive(Debug)]
pub(super) struct ChildOutput {
    /// Whether its exit status is zero.
    pub success: bool,
    /// Its standard output.
    pub output: Vec<u8>,
    /// Its standard error.
    pub diagnostics: String,
}

/// Runs a command on this standard input. It is killed if it passes a limit.
pub(super) fn run_to_end(command: &mut Command, input: &[u8]) -> io::Result<ChildOutput> {
    // Files without a name need no thread to serve them, and vanish however we end.
    let (mut source, mut errors) = (tempfile::tempfile()?, tempfile::tempfile()?);
    source.write_all(input)?;
    source.rewind()?;
    let mut child =
        command.stdin(source).stdout(Stdio::piped()).stderr(errors.try_clone()?).spawn()?;
    let (sender, receiver) = mpsc::channel();
    if let Some(pipe) = child.stdout.take() {
        thread::spawn(move || {
            let mut output = Vec::new();
            sender.send(pipe.take(MAX_OUTPUT_BYTES).read_to_end(&mut output).map(|_| output)).ok()
        });
    }
    let output = match receiver.recv_timeout(Duration::from_secs(MAX_SECONDS)) {
        Ok(Ok(output)) if output.len() as u64 == MAX_OUTPUT_BYTES => {
            Err(io::Error::other("it wrote more than the limit of 1 GiB; split the file"))
        }
        Ok(output) => output,
        Err(_) => Err(io::Error::other(format!("it ran for more than {MAX_SECONDS} s"))),
    };
    if output.is_err() {
        child.kill()?;
    }
    let success = child.wait()?.success();
    let mut diagnostics = Vec::new();
    errors.rewind()?;
    errors.take(MAX_DIAGNOSTIC_BYTES).read_to_end(&mut diagnostics)?;
    let diagnostics = String::from_utf8_lossy(&diagnostics).trim_end().to_owned();
    Ok(ChildOutput { success, output: output?, diagnostics })
}
