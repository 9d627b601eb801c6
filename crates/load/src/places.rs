//! Files and positions as reports name them.

use std::path::{Path, PathBuf};

use floatproof_program::{FileId, IdVec, Position, Program};
use floatproof_report::Place;

/// The name of each of a program's files.
pub(crate) struct FileNames(IdVec<FileId, String>);

impl FileNames {
    pub fn new(program: &Program) -> Self {
        Self(program.files.map(|path| name_from_here(path)))
    }

    pub fn place(&self, Position { file, line, column }: Position) -> Place {
        Place { file: self.0[file].clone(), line, column }
    }
}

/// A path relative to the current folder, if it lies there.
pub fn name_from_here(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_else(|_| PathBuf::from("."));
    let real = path.canonicalize().unwrap_or_else(|_| path.into());
    let inside = path.strip_prefix(&here).or_else(|_| real.strip_prefix(&here));
    inside.unwrap_or(path).display().to_string()
}
