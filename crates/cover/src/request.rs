//! What to cover, and why a request can be refused.

use std::fmt;
use std::str::FromStr;

use floatproof_program::ProbeId;

/// What to cover.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Request {
    /// The objectives.
    pub criterion: Criterion,
    /// Whether to add the adjacent floats at which each comparison flips.
    pub boundary: bool,
    /// Whether the solver filters by maximum ULP on paths.
    pub max_ulp: bool,
}

impl From<Criterion> for Request {
    fn from(criterion: Criterion) -> Self {
        Self { criterion, boundary: false, max_ulp: true }
    }
}

/// A family of objectives.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Criterion {
    /// Each run of statements.
    Statement,
    /// Each outcome of each condition, and each label of each switch.
    Branch,
    /// For each condition, a pair of evaluations of its decision in which it alone changes the
    /// result; and each label of each switch.
    Mcdc,
    /// Each path of each entry, up to the loop bound.
    Paths,
    /// This path or prefix of the only entry.
    Path(Letters),
}

/// The truth of each condition that a path evaluates, written `TTFT`.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Letters(pub Vec<bool>);

impl fmt::Display for Letters {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().try_for_each(|&truth| out.write_str(if truth { "T" } else { "F" }))
    }
}

impl FromStr for Letters {
    type Err = String;

    /// Spaces may group the letters.
    fn from_str(text: &str) -> Result<Self, String> {
        let letters = text.chars().filter(|letter| !letter.is_whitespace()).zip(1..);
        let truths = letters.map(|(letter, number): (_, usize)| match letter {
            'T' | 't' => Ok(true),
            'F' | 'f' => Ok(false),
            _ => Err(format!("letter {number} is {letter:?}; write T or F for each condition")),
        });
        truths.collect::<Result<_, _>>().map(Letters)
    }
}

/// Why a chosen path cannot be worked on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum PathError {
    /// It is not clear whose path it is.
    #[error(
        "a path belongs to one function, but there are {0} entries; choose one with --function"
    )]
    SeveralEntries(usize),
    /// The entry ends before the letters do.
    #[error("the function ends after {fitting} of the path's letters")]
    Departs {
        /// The number of letters that fit.
        fitting: usize,
        /// What the last of those says.
        last: Option<(ProbeId, bool)>,
    },
    /// The path condition cannot be written.
    #[error("the path has no condition in SMT-LIB: {0}")]
    NoCondition(String),
}
