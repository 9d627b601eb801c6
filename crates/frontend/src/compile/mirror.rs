//! A view of the file system in which some files have another text, for compilers without overlays.

use std::collections::{BTreeMap, BTreeSet};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::{fs, io};

/// A folder that stands for the root. The folders above the changed files are real, and all else in
/// them is a link to the original.
pub(super) struct Mirror(tempfile::TempDir);

impl Mirror {
    /// `changed` holds absolute paths without `..`.
    pub fn new(scratch: &Path, changed: &BTreeMap<&Path, Vec<u8>>) -> io::Result<Self> {
        let mirror = Self(tempfile::tempdir_in(scratch)?);
        let folders: BTreeSet<&Path> =
            changed.keys().flat_map(|it| it.ancestors().skip(1)).collect();
        for &folder in &folders {
            fs::create_dir_all(mirror.path(folder))?;
            // A folder that cannot be listed still leads to the changed files.
            for original in folder.read_dir().into_iter().flatten().flatten().map(|it| it.path()) {
                if !folders.contains(&*original) && !changed.contains_key(&*original) {
                    symlink(&original, mirror.path(&original))?;
                }
            }
        }
        changed.iter().try_for_each(|(path, text)| fs::write(mirror.path(path), text))?;
        Ok(mirror)
    }

    pub fn root(&self) -> &Path {
        self.0.path()
    }

    /// Where an absolute path lies in it.
    pub fn path(&self, original: &Path) -> PathBuf {
        self.root().join(original.strip_prefix("/").unwrap_or(original))
    }
}
