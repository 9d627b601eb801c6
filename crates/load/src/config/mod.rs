//! `floatproof.toml`, and suppressions in the source.

mod accept;
mod assumptions;
mod callers;
mod comments;
mod file;
mod losses;
mod names;
mod suppress;

pub(crate) use accept::UserAcceptance;
pub use assumptions::UserAssumption;
pub(crate) use file::VERSION;
pub use file::{CONFIG_FILE, Config};
pub use losses::AcceptedLosses;
pub(crate) use names::Unmatched;
pub use suppress::Suppressions;
pub(crate) use suppress::suppressions;
