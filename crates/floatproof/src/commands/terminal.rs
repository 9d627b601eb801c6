//! Standard output, and the messages and the progress bar on standard error.

use std::io::{self, Write};
use std::time::Duration;

use anyhow::Context;
use floatproof_report::printable;
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

/// Prints styled text.
pub fn print(text: &str) -> anyhow::Result<()> {
    to_reader(anstream::stdout().lock().write_all(text.as_bytes()))
}

/// Prints text that is for programs, as it is.
pub fn print_plain(text: impl AsRef<[u8]>) -> anyhow::Result<()> {
    to_reader(io::stdout().lock().write_all(text.as_ref()))
}

/// Prints a line on standard error. It may quote names from anywhere.
pub fn tell(line: impl AsRef<str>) {
    tell_styled(&(printable(line.as_ref()) + "\n"));
}

/// Prints styled text on standard error. If that fails, there is nowhere to say so.
pub fn tell_styled(text: &str) {
    let _ = anstream::stderr().lock().write_all(text.as_bytes());
}

/// A reader that closes its pipe, as `head` does, has what it wanted.
fn to_reader(result: io::Result<()>) -> anyhow::Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

/// A bar on standard error, if that is a terminal. It vanishes when it is dropped.
pub fn progress_bar() -> ProgressBar {
    let style =
        ProgressStyle::with_template("{prefix}{spinner} {elapsed:>3} [{bar:30}] {wide_msg}");
    let style = style.expect("the template is valid").progress_chars("=> ");
    let bar = ProgressBar::new(1).with_style(style).with_finish(ProgressFinish::AndClear);
    bar.set_message("compiling");
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(120));
    }
    bar
}
