//! Places in the source.

use crate::FileId;

/// A place in the source, as the compiler's debug information gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position {
    /// The file.
    pub file: FileId,
    /// Counted from 1.
    pub line: u32,
    /// In bytes, counted from 1; 0 if not known.
    pub column: u32,
}
