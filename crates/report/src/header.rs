//! What every report says about the run that made it.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::listed;

/// The version of the JSON format.
pub const SCHEMA: u32 = 1;

/// The part that all reports share.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Header {
    /// The version of the JSON format.
    pub schema: u32,
    /// The version of floatproof.
    pub version: String,
    /// A hash of the code and of the options that give the verdicts their meaning.
    pub fingerprint: String,
    /// The options that `replay` needs to build the same program again.
    pub options: serde_json::Value,
    /// Whether the run left out some of its work: it was a shard, or it was stopped.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub partial: bool,
    /// The share of the entries that the run worked on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// What ended the run early.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub stopped: Option<Stopped>,
    /// The main assumptions, in a few words.
    pub assuming: String,
    /// Everything that the proofs assume.
    pub assumptions: Vec<String>,
    /// What the user should know before trusting the report.
    pub warnings: Vec<String>,
    /// The functions that runs start from.
    pub entries: Vec<Entry>,
}

impl Header {
    /// What the reader must know before believing the summary.
    pub fn caveats(&self) -> Vec<String> {
        let mut caveats = self.warnings.clone();
        let mut skipped: Vec<(&str, Vec<&str>)> = Vec::new();
        for entry in &self.entries {
            if let EntryStatus::Skipped { reason, .. } = &entry.status {
                match skipped.iter_mut().find(|(other, _)| other == reason) {
                    Some((_, functions)) => functions.push(&entry.function),
                    None => skipped.push((reason, vec![&entry.function])),
                }
            }
        }
        caveats.extend(skipped.iter().map(|(reason, functions)| {
            format!("{} could not be fully analysed: {reason}", listed(functions))
        }));
        caveats.extend(self.stopped.map(|stopped| {
            let cause = match stopped {
                Stopped::Interrupt => "was interrupted",
                Stopped::Memory => "reached its limit on memory",
                Stopped::Time => "reached the limit of --time",
            };
            format!("this report is partial: the run {cause}")
        }));
        caveats.extend(self.shard.map(|shard| {
            format!("this report is partial: it is shard {shard}; join all with `floatproof merge`")
        }));
        caveats
    }
}

/// What ended a run early.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Stopped {
    /// A signal, as from Ctrl-C.
    Interrupt,
    /// The limit of `--memory`, or that of the system.
    Memory,
    /// The end of `--time`, while the code was still compiled. Later, that only leaves checks open.
    Time,
}

/// A function that runs start from.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Entry {
    /// Its name.
    pub function: String,
    /// Whether all of it could be analysed.
    #[serde(flatten)]
    pub status: EntryStatus,
}

impl Entry {
    /// The entry of this name.
    pub fn new(function: String, status: EntryStatus) -> Self {
        Self { function, status }
    }
}

/// Whether all of an entry could be analysed.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "status", rename_all = "kebab-case")]
pub enum EntryStatus {
    /// All that its runs can reach is modelled.
    Analysed,
    /// Some or all of it was not analysed.
    Skipped {
        /// What was in the way, and where.
        reason: String,
        /// Whether the baseline skipped it too.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        known: bool,
    },
}

/// One of several runs that split the entries between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// Which one, counted from 1.
    pub index: u32,
    /// How many there are.
    pub count: u32,
}

impl Shard {
    /// Whether the index is from 1 to the count.
    pub fn exists(self) -> bool {
        (1..=self.count).contains(&self.index)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        text.split_once('/')
            .and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)))
            .map(|(index, count)| Shard { index, count })
            .filter(|shard| shard.exists())
            .ok_or("expected K/N with K from 1 to N, such as 2/8")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}/{}", self.index, self.count)
    }
}

/// A place in the source.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Place {
    /// Relative to the folder that floatproof ran in, if it lies there.
    pub file: String,
    /// Counted from 1.
    pub line: u32,
    /// In bytes, counted from 1; 0 if the compiler gave none.
    pub column: u32,
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.file, self.line)?;
        if self.column == 0 { Ok(()) } else { write!(out, ":{}", self.column) }
    }
}
