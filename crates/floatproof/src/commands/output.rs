//! Where reports and progress go.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, ensure};
use clap::{Args, ValueEnum};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

use crate::load::Loaded;

#[derive(Args)]
pub struct Output {
    /// The form of the report [default: by the extension of --output, else text]
    #[arg(long, value_enum, help_heading = "Report")]
    format: Option<Format>,
    /// Write the report to a file, not to standard output
    #[arg(short = 'o', long = "output", value_name = "FILE", help_heading = "Report")]
    file: Option<PathBuf>,
}

#[derive(ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
pub enum Format {
    /// For a terminal
    Text,
    /// Every verdict, for scripts, --baseline, merge and replay
    Json,
    /// SARIF 2.1.0, for code review
    Sarif,
    /// One self-contained page
    Html,
}

impl Output {
    pub fn format(&self) -> Format {
        let extension = self.file().and_then(|file| file.extension()?.to_str());
        let implied = extension.and_then(|extension| Format::from_str(extension, true).ok());
        self.format.or(implied).unwrap_or(Format::Text)
    }

    /// The file, unless the report goes to standard output.
    pub fn file(&self) -> Option<&Path> {
        self.file.as_deref().filter(|file| file.as_os_str() != "-")
    }

    /// Refuses a file that cannot be written, before the work is done.
    pub fn prepare(&self) -> anyhow::Result<()> {
        let Some(file) = self.file() else { return Ok(()) };
        let name = file.display();
        ensure!(
            floatproof_frontend::Language::of(file).is_none(),
            "{name} is named like a source file; give the report another name"
        );
        ensure_writable(file)
    }

    /// Writes the report. Only a terminal gets its colours.
    pub fn write(&self, report: &str) -> anyhow::Result<()> {
        match (self.file(), self.format()) {
            (Some(file), Format::Text) => {
                write_file(file, &anstream::adapter::strip_str(report).to_string())
            }
            (Some(file), _) => write_file(file, report),
            (None, Format::Text) => print(report),
            (None, _) => to_reader(io::stdout().lock().write_all(report.as_bytes())),
        }
    }
}

/// Refuses a path at which no file can be.
pub fn ensure_writable(file: &Path) -> anyhow::Result<()> {
    let name = file.display();
    ensure!(!file.is_dir(), "cannot write {name}: it is a folder");
    ensure!(folder_of(file).is_dir(), "cannot write {name}: its folder does not exist");
    Ok(())
}

/// Refuses to overwrite the code under test.
pub fn ensure_no_source(loaded: &Loaded, file: &Path) -> anyhow::Result<()> {
    let Ok(target) = file.canonicalize() else { return Ok(()) };
    let units = loaded.project.listing.units.iter().map(|unit| &unit.recipe.path);
    let mut sources = units.chain(loaded.project.program.files.iter());
    ensure!(
        !sources.any(|source| source.canonicalize().is_ok_and(|source| source == target)),
        "{} is part of the code under test; write to another file",
        file.display()
    );
    Ok(())
}

/// Prints styled text.
pub fn print(text: &str) -> anyhow::Result<()> {
    to_reader(anstream::stdout().lock().write_all(text.as_bytes()))
}

/// A reader that closes its pipe, as `head` does, has what it wanted.
fn to_reader(result: io::Result<()>) -> anyhow::Result<()> {
    match result {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result.context("cannot write to standard output"),
    }
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Replaces a file at once, so that no reader sees half of it and a failure leaves the old one.
pub fn write_file(path: &Path, text: &str) -> anyhow::Result<()> {
    let replace = || -> io::Result<()> {
        let old = fs::metadata(path).ok();
        if old.as_ref().is_some_and(|old| !old.is_file()) {
            // A device or a pipe, such as /dev/stdout.
            return fs::write(path, text);
        }
        let target = path.canonicalize().unwrap_or_else(|_| path.into());
        let permissions = old.map_or(Permissions::from_mode(0o666), |old| old.permissions());
        let mut new =
            tempfile::Builder::new().permissions(permissions).tempfile_in(folder_of(&target))?;
        new.write_all(text.as_bytes())?;
        new.persist(target).map(drop).map_err(|error| error.error)
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}

/// A bar on standard error, if that is a terminal. It vanishes when it is dropped.
pub fn progress_bar() -> ProgressBar {
    let style = ProgressStyle::with_template("{spinner} {elapsed:>3} [{bar:30}] {wide_msg}");
    let style = style.expect("the template is valid").progress_chars("=> ");
    let bar = ProgressBar::new(1).with_style(style).with_finish(ProgressFinish::AndClear);
    bar.set_message("compiling");
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(120));
    }
    bar
}
