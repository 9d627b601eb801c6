//! Looking for pragmas in the system's headers, which the compiler does not list.
//!
//! Preprocessing every file for them would cost much, so `#include` lines are followed as text,
//! whatever conditions they stand under.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::paths::resolved;
use crate::Recipe;

/// What shows a pragma or an attribute that changes arithmetic, and that clang passes over.
const SIGNS: [&str; 5] =
    ["GCC optimize", "GCC target", "optimize(\"", "optimize (\"", "__optimize__"];

/// Where a command finds system headers, other than those of its compiler.
fn folders(recipe: &Recipe) -> Vec<PathBuf> {
    let flags = recipe.meaningful_flags();
    let values = |name: &'static str| {
        let all = flags.iter().enumerate();
        let flags = &flags;
        all.filter_map(move |(at, flag)| match flag.strip_prefix(name)?.trim_start_matches('=') {
            "" => flags.get(at + 1).map(|it| recipe.directory.join(it)),
            joined => Some(recipe.directory.join(joined)),
        })
    };
    let root = values("--sysroot").next().unwrap_or_else(|| "/".into());
    let usual = ["usr/local/include", "usr/include"].map(|it| root.join(it));
    values("-isystem").chain(values("-idirafter")).chain(usual).collect()
}

fn included_name(line: &str) -> Option<&str> {
    let rest = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?;
    rest.split(['<', '>', '"']).nth(1)
}

/// Whether a system header that the user's files lead to may change how a build computes.
pub(super) fn may_change_arithmetic(recipe: &Recipe, own: &BTreeSet<PathBuf>) -> bool {
    let (folders, mut seen) = (folders(recipe), own.clone());
    let (mut pending, mut tried) = (Vec::from_iter(own.iter().cloned()), BTreeSet::new());
    while let Some(path) = pending.pop() {
        let text = path.is_file().then(|| fs::read(&path).ok()).flatten().unwrap_or_default();
        let (text, is_own) = (String::from_utf8_lossy(&text), own.contains(&path));
        if !is_own && SIGNS.iter().any(|it| text.contains(it)) {
            return true;
        }
        let beside: Option<&Path> = path.parent().filter(|_| !is_own);
        for name in text.lines().filter_map(included_name) {
            let places = beside.into_iter().chain(folders.iter().map(PathBuf::as_path));
            let found = places
                .map(|it| it.join(name))
                .filter(|it| tried.insert(it.clone()) && it.is_file());
            pending.extend(found.map(|it| resolved(&it)).filter(|it| seen.insert(it.clone())));
        }
    }
    false
}
