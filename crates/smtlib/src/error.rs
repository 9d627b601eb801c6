//! What can be wrong with a command.

use std::fmt;

/// The most characters of a message, which may quote a name of any length.
const MAX_MESSAGE: usize = 300;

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
    /// The command is too large to be read to its end, so nothing after it can be read either.
    #[error("{0}: {1}")]
    TooLarge(Position, String),
    #[error("{0}: the script does not fit in the memory limit")]
    OutOfMemory(Position),
    #[error(transparent)]
    Io(#[from] std::io::Error),
}

impl Error {
    /// Where in the input it is.
    pub fn position(&self) -> Option<Position> {
        match *self {
            Error::Invalid(at, _)
            | Error::Unsupported(at, _)
            | Error::TooLarge(at, _)
            | Error::OutOfMemory(at) => Some(at),
            Error::Io(_) => None,
        }
    }
}

pub(crate) type Result<T> = std::result::Result<T, Error>;

impl Position {
    pub fn invalid<T>(self, message: impl Into<String>) -> Result<T> {
        Err(Error::Invalid(self, one_line(&message.into())))
    }

    pub fn unsupported<T>(self, what: impl Into<String>) -> Result<T> {
        Err(Error::Unsupported(self, one_line(&what.into())))
    }
}

/// The start of a message, without the control characters that it may quote.
fn one_line(message: &str) -> String {
    let mut characters = message.chars().map(|c| if c.is_control() { '?' } else { c });
    let start: String = characters.by_ref().take(MAX_MESSAGE).collect();
    if characters.next().is_some() { start + "..." } else { start }
}
