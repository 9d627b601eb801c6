//! What can be wrong with a command.

use std::fmt;

/// A place in the input, counted from 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Position {
    pub line: u64,
    pub column: u64,
}

impl fmt::Display for Position {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "line {} column {}", self.line, self.column)
    }
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Error {
    /// The command breaks the rules of the language.
    #[error("{0}: {1}")]
    Invalid(Position, String),
    /// The command may be right, but it uses something that the solver lacks.
    #[error("{0}: {1} is not supported")]
    Unsupported(Position, String),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Position {
    pub fn invalid<T>(self, message: impl Into<String>) -> Result<T> {
        Err(Error::Invalid(self, message.into()))
    }

    pub fn unsupported<T>(self, what: impl Into<String>) -> Result<T> {
        Err(Error::Unsupported(self, what.into()))
    }
}
