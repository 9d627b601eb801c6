//! Why an assumption cannot be tested.

use crate::most_similar;

/// Why an assumption cannot be tested.
pub(super) enum Fault {
    /// It is wrong wherever it stands.
    Malformed(String),
    /// It has no meaning here.
    Misfit(Misfit),
}

/// Why an assumption has no meaning in one place.
#[derive(Clone)]
pub(super) struct Misfit {
    pub reason: String,
    /// A name that may be meant.
    pub similar: Option<String>,
}

impl Misfit {
    /// A name that is not among those that exist.
    pub fn unknown_name<'n>(
        reason: String,
        name: &str,
        names: impl Iterator<Item = &'n str>,
    ) -> Self {
        Self { reason, similar: most_similar(name, names).map(str::to_owned) }
    }
}

impl Fault {
    pub fn misfit(reason: impl Into<String>) -> Self {
        Self::Misfit(Misfit { reason: reason.into(), similar: None })
    }
}
