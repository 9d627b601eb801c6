//! `floatproof.toml`, and suppressions in the source.

mod comments;
mod conditions;
mod file;
mod names;
mod suppress;

pub use conditions::UserAssumption;
pub(crate) use file::VERSION;
pub use file::{CONFIG_FILE, Config};
pub(crate) use names::Unmatched;
pub use suppress::Suppressions;
pub(crate) use suppress::suppressions;
