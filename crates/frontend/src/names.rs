//! Names and paths as a person would write them.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::llvm::{Item, Node, unescape};
use crate::{Language, Unit};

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

/// The types of the parameters that a symbol of C++ names, such as `void*`.
pub(crate) fn parameter_types(symbol: &str) -> Vec<String> {
    let name =
        cpp_demangle::Symbol::new(symbol.as_bytes()).ok().filter(|_| symbol.starts_with("_Z"));
    let text = name.and_then(|it| it.demangle(&Default::default()).ok()).unwrap_or_default();
    let (mut types, mut depth, mut end) = (Vec::new(), 0, 0);
    // The list is the last thing in round brackets.
    for (at, letter) in text[..text.rfind(')').map_or(0, |it| it + 1)].char_indices().rev() {
        match (letter, depth) {
            (')', 0) => (depth, end) = (1, at),
            (')' | '>', _) => depth += 1,
            (',' | '(', 1) => {
                types.insert(0, text[at + 1..std::mem::replace(&mut end, at)].trim().to_owned());
                if letter == '(' {
                    break;
                }
            }
            ('(' | '<', _) => depth -= 1,
            _ => {}
        }
    }
    types
}

/// The path of the file that a node of debug information describes.
pub(crate) fn file_path(unit: &Unit, file: Node<'_>) -> PathBuf {
    path_in(&unit.recipe.directory, file)
}

/// The same, for a compiler that ran in this folder.
pub(crate) fn path_in(directory: &Path, file: Node<'_>) -> PathBuf {
    let mut path = directory.to_owned();
    path.extend(
        ["directory", "filename"].map(|key| OsStr::from_bytes(&file.bytes(key)).to_owned()),
    );
    path
}
