//! Where in its inputs a small function fails.

use crate::Kind;

/// The outcomes of runs on a grid of inputs. They are samples, and prove nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    /// The entry.
    pub function: String,
    /// Its first parameter.
    pub across: Axis,
    /// Its second parameter, if it has one.
    pub up: Option<Axis>,
    /// One row for each value of `up`, with one outcome for each value of `across`.
    pub rows: Vec<Vec<Sample>>,
}

/// The values that one parameter takes in a [`Picture`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Axis {
    /// The parameter.
    pub name: String,
    /// Its values in rising order, as decimals.
    pub values: Vec<String>,
}

/// The outcome of one run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Sample {
    /// It raised this; of several kinds, the most serious.
    Raised(Kind),
    /// It ended and raised nothing.
    Clean,
    /// It broke an assumption, or did not end within the limits.
    NoResult,
    /// Its error is of about ten to this power in ulps.
    Error(u8),
    /// Nothing is drawn, as above a bar.
    Blank,
}
