//! What the user says of a program's surroundings.

/// The choices that closing a program depends on.
#[derive(Clone, Copy, Debug, Default)]
pub struct Configuration<'c> {
    /// What the user promises about inputs.
    pub assumptions: &'c [Assumption],
    /// Whether a product may be fused into a sum.
    pub fma: bool,
}

/// A condition that every run meets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Assumption {
    /// Where it holds.
    pub subject: Subject,
    /// A C expression.
    pub expression: String,
}

/// Where an assumption holds.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Subject {
    /// At the start of the entries that match a pattern, on their parameters and on globals.
    /// Without a pattern, at each entry where all its names have a meaning.
    Entries(Option<String>),
    /// At the return of this stub, whose result is called `result`.
    Stub(String),
}
