//! Names and positions as a person would write them.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use floatproof_program::{FileId, Position};

use crate::compile::resolved;
use crate::llvm::{Item, Node, unescape};
use crate::lower::Linker;
use crate::{Language, Unit, UnitId};

/// Scopes that nest deeper than this are taken to form a loop.
const MAX_SCOPES: usize = 64;

/// The name of a function or a variable, from its debug information or else from its symbol.
pub(crate) fn readable_name(unit: &Unit, item: &Item, debug: Option<Node<'_>>) -> String {
    match debug.filter(|node| !node.name().is_empty()) {
        Some(node) if unit.recipe.language == Language::C => node.name(),
        // Rust's debug information has no names for `impl` blocks.
        Some(node) => Some(qualified_name(node))
            .filter(|name| !name.contains("{impl#"))
            .unwrap_or_else(|| demangled(&item.name)),
        None => demangled(&item.name),
    }
}

/// A name with the namespaces, modules and classes around it.
pub(crate) fn qualified_name(node: Node<'_>) -> String {
    let scopes = std::iter::successors(node.link("scope"), |scope| scope.link("scope"));
    let named = scopes
        .take(MAX_SCOPES)
        .take_while(|scope| matches!(scope.class, "DINamespace" | "DICompositeType" | "DIModule"));
    let mut parts: Vec<String> = [node].into_iter().chain(named).map(|part| part.name()).collect();
    parts.retain(|part| !part.is_empty());
    parts.reverse();
    parts.join("::")
}

pub(crate) fn demangled(symbol: &str) -> String {
    let bytes = unescape(symbol);
    let symbol = String::from_utf8_lossy(bytes.strip_prefix(b"\x01").unwrap_or(&bytes));
    if !symbol.starts_with("_Z") && !symbol.starts_with("_R") {
        return symbol.into_owned();
    }
    if let Ok(name) = rustc_demangle::try_demangle(&symbol) {
        return format!("{name:#}");
    }
    let options = cpp_demangle::DemangleOptions::new().no_params().no_return_type();
    let name = cpp_demangle::Symbol::new(symbol.as_bytes()).ok();
    name.and_then(|name| name.demangle(&options).ok()).unwrap_or_else(|| symbol.to_string())
}

/// The path of the file that a node of debug information describes.
pub(crate) fn file_path(unit: &Unit, file: Node<'_>) -> PathBuf {
    let mut path = unit.recipe.directory.clone();
    path.extend(
        ["directory", "filename"].map(|key| OsStr::from_bytes(&file.bytes(key)).to_owned()),
    );
    path
}

impl Linker<'_> {
    /// The place that a location, a subprogram or a variable gives.
    pub fn position(&mut self, unit: UnitId, node: Node<'_>) -> Option<Position> {
        let line = node.number("line").filter(|&line| line > 0)?;
        let scope = if node.class == "DILocation" { node.link("scope")? } else { node };
        let file = match self.files.get(&(unit, scope.id)) {
            Some(&file) => file,
            None => {
                let file = self.file(unit, scope.link("file")?);
                *self.files.entry((unit, scope.id)).or_insert(file)
            }
        };
        Some(Position { file, line, column: node.number("column").unwrap_or(0) })
    }

    fn file(&mut self, unit: UnitId, node: Node<'_>) -> FileId {
        if let Some(&file) = self.files.get(&(unit, node.id)) {
            return file;
        }
        let file = self.file_at(&file_path(self.units[unit], node));
        *self.files.entry((unit, node.id)).or_insert(file)
    }

    pub fn file_at(&mut self, path: &Path) -> FileId {
        let files = &mut self.program.files;
        *self.file_ids.entry(resolved(path)).or_insert_with_key(|path| files.push(path.clone()))
    }
}
