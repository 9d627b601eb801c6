//! Why a configuration cannot be applied.

/// Why a configuration cannot be applied.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// A pattern is malformed.
    #[error("`{pattern}` is not a valid pattern: {reason}")]
    Pattern {
        /// The pattern.
        pattern: String,
        /// What is wrong.
        reason: &'static str,
    },
    /// A function that the user names for a type does not fit it.
    #[error(
        "[objects.{ty}]: no function called `{name}` {what} one{}",
        similar.as_ref().map_or(String::new(), |it| format!("; did you mean `{it}`?"))
    )]
    Object {
        /// The type.
        ty: String,
        /// The function.
        name: String,
        /// What it would have to do.
        what: &'static str,
        /// The name that may be meant.
        similar: Option<String>,
    },
    /// The call of a setup function cannot be made.
    #[error("cannot call the setup function `{call}`: {reason}")]
    Setup {
        /// The call as the user has written it.
        call: String,
        /// What is wrong.
        reason: String,
    },
    /// An assumption is no C expression.
    #[error("cannot read the assumption `{expression}`: {reason}")]
    Assumption {
        /// Its beginning.
        expression: String,
        /// What is wrong.
        reason: String,
    },
}
