//! Reading and writing reports as JSON.

use std::path::{Path, PathBuf};

use serde::de::{DeserializeOwned, IgnoredAny};
use serde::{Deserialize, Serialize};

use crate::{AccuracyReport, CoverReport, Report, SCHEMA, read_text};

/// The largest report that is read. One check takes about 400 bytes.
pub const MAX_REPORT_BYTES: u64 = 1 << 30;

/// Why a file could not be read as a report.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ReadError {
    /// The file is missing or unreadable.
    #[error("cannot read {0}: {1}")]
    Io(PathBuf, std::io::Error),
    /// It is larger than 1 GiB.
    #[error("{0} is larger than the limit of 1 GiB for a report")]
    TooLarge(PathBuf),
    /// It is something else.
    #[error("{0} is not a report that this command reads: {1}")]
    Malformed(PathBuf, serde_json::Error),
    /// A later release of floatproof wrote it.
    #[error("{0} has schema {1}, but this floatproof reads schema {SCHEMA}; install a newer one")]
    Schema(PathBuf, u32),
}

/// A report as JSON text.
pub fn to_json(report: &impl Serialize) -> String {
    serde_json::to_string_pretty(report).expect("reports have only string keys") + "\n"
}

impl Report {
    /// The JSON form.
    pub fn to_json(&self) -> String {
        to_json(self)
    }

    /// Reads the JSON form.
    ///
    /// # Errors
    ///
    /// If the file cannot be read, or is no report of `check` in a schema that this release knows.
    pub fn read(path: &Path) -> Result<Report, ReadError> {
        parse(path, &read_versioned(path)?.1)
    }
}

/// The JSON report of any command.
#[derive(Debug)]
pub enum Saved {
    /// That of `check` or `merge`.
    Check(Report),
    /// That of `cover`.
    Cover(CoverReport),
    /// That of `accuracy`.
    Accuracy(AccuracyReport),
}

impl Saved {
    /// Reads a report, and tells by its fields which command wrote it.
    pub fn read(path: &Path) -> Result<Saved, ReadError> {
        match read_versioned(path)? {
            (Outline { objectives: Some(_), .. }, text) => parse(path, &text).map(Saved::Cover),
            (Outline { results: Some(_), .. }, text) => parse(path, &text).map(Saved::Accuracy),
            (_, text) => parse(path, &text).map(Saved::Check),
        }
    }
}

/// What says how to read the rest of a report.
#[derive(Deserialize)]
struct Outline {
    schema: u32,
    objectives: Option<IgnoredAny>,
    results: Option<IgnoredAny>,
}

/// The text of a report whose schema this release knows.
fn read_versioned(path: &Path) -> Result<(Outline, String), ReadError> {
    let text = read_text(path, MAX_REPORT_BYTES).map_err(|error| match error.kind() {
        std::io::ErrorKind::FileTooLarge => ReadError::TooLarge(path.into()),
        _ => ReadError::Io(path.into(), error),
    })?;
    match parse(path, &text)? {
        outline @ Outline { schema: SCHEMA, .. } => Ok((outline, text)),
        Outline { schema, .. } => Err(ReadError::Schema(path.into(), schema)),
    }
}

fn parse<T: DeserializeOwned>(path: &Path, text: &str) -> Result<T, ReadError> {
    serde_json::from_str(text).map_err(|error| ReadError::Malformed(path.into(), error))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::samples::*;
    use crate::{Kind, OpenReason, Verdict};

    #[test]
    fn a_report_reads_back_as_it_was_written() {
        let mut overflow = check(2, Kind::Overflow, raises(false));
        if let Verdict::Raises(finding) = &mut overflow.verdict {
            finding.avoidable = Some(None);
        }
        let written = report(vec![
            check(1, Kind::Invalid, raises(true)),
            overflow,
            check(3, Kind::Invalid, SAFE),
            check(4, Kind::Invalid, Verdict::Bounded { loop_bound: 8 }),
            check(5, Kind::Invalid, Verdict::Unknown(OpenReason::Budget.into())),
            conditional(6, &["gain"]),
        ]);
        let json = to_json(&written);
        assert_eq!(json.matches("\"avoidable\": null").count(), 1);
        assert_eq!(serde_json::from_str::<Report>(&json).unwrap(), written);
    }
}
