//! From options and `floatproof.toml` to a program and the rules for running it.
//!
//! | Module | What it holds |
//! |---|---|
//! | `loaded` | [`Loaded`]: the compiled program, its rules, suppressions and ids |
//! | `options`, `kinds` | the options that give a verdict its meaning |
//! | `config` | `floatproof.toml`, and suppressions in comments |
//! | `ids`, `places`, `operation` | the names that reports give checks, files and operations |
//! | `conditions` | the conditions of proofs, in words and as the TOML that accepts them |
//! | `draft` | a first `floatproof.toml`, for `floatproof init` |
//!
//! Internal to floatproof: this interface may change in any release, but for [`Code`] and
//! [`Rounding`], which `floatproof` exports.

mod conditions;
mod config;
mod draft;
mod ids;
mod kinds;
mod loaded;
mod operation;
mod options;
mod places;

pub use conditions::{ConditionNames, function_table, key as toml_key};
pub use config::{AcceptedLosses, CONFIG_FILE, Config, Suppressions, UserAssumption};
pub use draft::draft;
pub use ids::{CheckIds, numbered_id};
pub use kinds::{parse_kinds, program_kind, report_kind};
pub use loaded::{CompileLimits, Loaded};
pub use operation::{operation_name, type_name};
pub use options::{Code, Rounding, rounding_name};
pub use places::name_from_here;
