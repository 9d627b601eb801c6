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
    /// An assumption is no C expression.
    #[error("cannot read the assumption `{expression}`: {reason}")]
    Assumption {
        /// Its beginning.
        expression: String,
        /// What is wrong.
        reason: String,
    },
}
