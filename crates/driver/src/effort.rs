//! The options that limit a run. Their comments are the text of `--help`.

use std::num::{NonZeroU64, NonZeroUsize};
use std::time::Duration;

use clap::{Args, ValueEnum};

use crate::values::{bytes, jobs, seconds};

/// How much work to do. More can decide a check, but never reverses a verdict.
#[derive(Args, Clone, Debug, Default)]
#[non_exhaustive]
pub struct Effort {
    /// The wall budget of the whole run; without it effort is counted in steps, and every run
    /// gives the same report
    #[arg(long, value_name = "SECONDS", value_parser = seconds, help_heading = "Effort")]
    pub time: Option<Duration>,
    /// Threads [default: all cores]
    #[arg(short, long, value_name = "N", value_parser = jobs, help_heading = "Effort")]
    pub jobs: Option<NonZeroUsize>,
    /// End with a partial report rather than use more memory than this, as in 500M or 4G
    /// [default: what the system allows]
    #[arg(long, value_name = "SIZE", value_parser = bytes, help_heading = "Effort")]
    pub memory: Option<NonZeroU64>,
    /// The seed of all random choices
    #[arg(long, value_name = "N", default_value_t = 0, help_heading = "Effort")]
    pub seed: u64,
    /// How often a symbolic path may go round a loop [default: 8]
    #[arg(long, value_name = "K", help_heading = "Effort")]
    pub loop_bound: Option<u32>,
    /// Ignore and write no stored results
    #[arg(long, help_heading = "Effort")]
    pub no_cache: bool,
    /// Switch engines off, to measure what they add
    #[arg(long, value_enum, value_name = "ENGINES", value_delimiter = ',')]
    #[arg(hide_short_help = true, help_heading = "Effort")]
    pub without: Vec<Engine>,
}

/// An engine that can be switched off. The plain range analysis always runs.
#[derive(ValueEnum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Engine {
    /// Guided search on compiled code
    Search,
    /// Range analysis with case splits and unrolling
    DeepRanges,
    /// Symbolic paths with the solver
    Symbolic,
    /// Candidates from the real roots of path conditions
    Roots,
}
