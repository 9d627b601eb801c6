//! The source files that positions refer to.

use std::path::{Path, PathBuf};

use floatproof_program::{FileId, IdVec, Position, UnitId};
use rustc_hash::FxHashMap;

use super::symbols::Symbols;
use crate::compile::resolved;
use crate::llvm::{Node, NodeId};
use crate::names::file_path;

/// The files that have been named so far.
#[derive(Default)]
pub(crate) struct Files {
    pub paths: IdVec<FileId, PathBuf>,
    by_path: FxHashMap<PathBuf, FileId>,
    /// For each file and each scope of debug information that has been met.
    by_node: FxHashMap<(UnitId, NodeId), FileId>,
}

impl Files {
    /// The position that a location, a subprogram or a variable gives.
    pub fn position(
        &mut self,
        symbols: &Symbols<'_>,
        unit: UnitId,
        node: Node<'_>,
    ) -> Option<Position> {
        let line = node.number("line").filter(|&line| line > 0)?;
        let scope = if node.class == "DILocation" { node.link("scope")? } else { node };
        let file = match self.by_node.get(&(unit, scope.id)) {
            Some(&file) => file,
            None => {
                let file = self.described(symbols, unit, scope.link("file")?);
                *self.by_node.entry((unit, scope.id)).or_insert(file)
            }
        };
        Some(Position { file, line, column: node.number("column").unwrap_or(0) })
    }

    fn described(&mut self, symbols: &Symbols<'_>, unit: UnitId, node: Node<'_>) -> FileId {
        if let Some(&file) = self.by_node.get(&(unit, node.id)) {
            return file;
        }
        let file = self.at(&file_path(symbols.units[unit], node));
        *self.by_node.entry((unit, node.id)).or_insert(file)
    }

    pub fn at(&mut self, path: &Path) -> FileId {
        *self.by_path.entry(resolved(path)).or_insert_with_key(|path| self.paths.push(path.clone()))
    }
}
