//! What the user says of a program's surroundings.

use floatproof_program::ConditionClass;

use crate::NamedObject;

/// The choices that closing a program depends on.
#[derive(Clone, Copy, Debug, Default)]
pub struct Configuration<'c> {
    /// Whether what is ensured, and what the code could break of the assumptions, gets sites.
    pub contract_sites: bool,
    /// What the user promises about inputs.
    pub assumptions: &'c [Assumption],
    /// The conditions that the user accepts.
    pub acceptances: &'c [Acceptance],
    /// The constructors and methods that the user names.
    pub objects: &'c [NamedObject],
    /// Patterns for the stubs that the user declares to write nothing.
    pub pure_stubs: &'c [String],
    /// Whether objects come from their constructors, rather than being plain data.
    pub drives_objects: bool,
}

/// Some conditions that the user accepts. Names of functions and globals are patterns.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Acceptance {
    /// All of a class.
    Class(ConditionClass),
    /// That a parameter of these functions is separate.
    Separate {
        /// The functions.
        function: String,
        /// The parameter's name.
        parameter: String,
    },
    /// That what these globals point to is separate.
    SeparateGlobal(String),
    /// That only the checked code writes these globals.
    Owned(String),
    /// That these stubs keep to their arguments; `None` for all functions that are only known by
    /// a pointer.
    Stub(Option<String>),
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
    /// It is checked, not assumed: at the return of the entries that match a pattern, or of
    /// each entry where its names have a meaning.
    Returns(Option<String>),
}
