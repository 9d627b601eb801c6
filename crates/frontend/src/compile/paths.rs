//! The spellings of a path.

use std::path::{Component, Path, PathBuf};

/// One spelling for each file: absolute, and without links if it exists.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    let absolute = || std::path::absolute(path).map(|it| without_dots(&it));
    path.canonicalize().or_else(|_| absolute()).unwrap_or_else(|_| path.to_owned())
}

/// One spelling for each source. If it is a link it stays one, since a compiler looks for its
/// headers beside the link.
pub(super) fn located(path: &Path) -> PathBuf {
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) => resolved(&Path::new(".").join(folder)).join(name),
        _ => resolved(path),
    }
}

/// A path without `..`, for one that leads through folders that do not exist.
pub(super) fn without_dots(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for part in path.components() {
        match part {
            Component::ParentDir => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    plain
}

/// The number of folders that two paths start with alike.
pub(super) fn shared_depth(a: &Path, b: &Path) -> usize {
    a.components().zip(b.components()).take_while(|(a, b)| a == b).count()
}
