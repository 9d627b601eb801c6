//! Telling a unit's own files from the system's headers and the sources of dependencies.
//!
//! What a library computes counts as part of the user's line that calls it.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::paths::resolved;
use crate::Recipe;
use crate::llvm::Module;
use crate::names::path_in;

/// Where package managers put headers, which builds often name with a plain `-I`.
const INSTALLED: [&str; 8] = [
    "/usr/include/",
    "/usr/local/include/",
    "/opt/homebrew/",
    "/_deps/",
    "/vcpkg_installed/",
    "/.conan/",
    "/.conan2/",
    "/.pio/libdeps/",
];

fn mark(module: &mut Module, recipe: &Recipe, is_foreign: impl Fn(&Path) -> bool) {
    let files = module.files().filter(|&it| is_foreign(&resolved(&path_in(&recipe.directory, it))));
    let foreign = files.map(|it| it.id).collect();
    module.set_library_files(foreign);
}

/// For C and C++. `listed` are the files that clang has read, but for the system's headers.
pub(super) fn mark_headers(module: &mut Module, recipe: &Recipe, listed: &BTreeSet<PathBuf>) {
    let source = resolved(&recipe.path);
    let is_installed = |path: &Path| {
        let [path, source] = [path, &source].map(Path::to_string_lossy);
        INSTALLED.iter().any(|part| path.contains(part) && !source.contains(part))
    };
    // Generated code names the file that it was made from, which clang has not read.
    let directives = std::cell::LazyCell::new(|| {
        let texts = listed.iter().filter(|it| it.is_file()).filter_map(|it| fs::read(it).ok());
        String::from_iter(texts.map(|text| line_directives(&String::from_utf8_lossy(&text))))
    });
    let is_named = |path: &Path| {
        path.file_name().is_none_or(|name| directives.contains(&*name.to_string_lossy()))
    };
    mark(module, recipe, |path| {
        is_installed(path) || path != source && !listed.contains(path) && !is_named(path)
    });
}

fn line_directives(text: &str) -> String {
    let directives = text.lines().filter_map(|line| line.trim_start().strip_prefix('#'));
    let is_of_line =
        |it: &&str| it.starts_with("line") || it.starts_with(|first: char| first.is_ascii_digit());
    directives.map(str::trim_start).filter(is_of_line).collect()
}

/// For Rust.
pub(super) fn mark_dependencies(module: &mut Module, recipe: &Recipe) {
    if let Some(cargo) = &recipe.cargo {
        mark(module, recipe, |path| cargo.foreign_folders.iter().any(|it| path.starts_with(it)));
    }
}

/// For a second translation of the same files.
pub(super) fn mark_like(module: &mut Module, recipe: &Recipe, first: &Module) {
    let foreign = first.files().filter(|it| it.is_library_file());
    let foreign = BTreeSet::from_iter(foreign.map(|it| resolved(&path_in(&recipe.directory, it))));
    mark(module, recipe, |path| foreign.contains(path));
}
