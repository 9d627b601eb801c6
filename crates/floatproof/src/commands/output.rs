//! The format of a report, and where it goes.

use std::path::{Path, PathBuf};

use anyhow::ensure;
use clap::{Args, ValueEnum};

use super::files::{ensure_writable, write_file};
use super::terminal::{print, print_plain};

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
            (None, _) => print_plain(report),
        }
    }
}
