//! Changed copies of files, which clang reads in their place.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::paths::resolved;

/// The changes to one unit's files. Edits keep each operator's line and column.
#[derive(Clone, Default)]
pub(super) struct Overlay {
    /// By the file's real path: its name as the compiler spells it, and its new text.
    files: BTreeMap<PathBuf, (PathBuf, Vec<u8>)>,
    /// Directives that come before all files.
    pub definitions: String,
}

impl Overlay {
    /// The text of a file as the compiler will see it. What is no regular file has none.
    pub fn read(&self, path: &Path) -> io::Result<Vec<u8>> {
        match self.files.get(&resolved(path)) {
            Some((_, text)) => Ok(text.clone()),
            None if path.is_file() => fs::read(path),
            None => Ok(Vec::new()),
        }
    }

    pub fn replace(&mut self, path: &Path, text: Vec<u8>) {
        self.files.insert(resolved(path), (path.to_owned(), text));
    }

    /// Writes the copies to a folder, and gives the flags that put them in place.
    pub fn flags(&self, scratch: &Path) -> io::Result<Vec<OsString>> {
        let written = |text: &[u8]| {
            let (_, copy) = tempfile::NamedTempFile::new_in(scratch)?.keep()?;
            fs::write(&copy, text).map(|()| copy)
        };
        let mut flags = Vec::new();
        if !self.definitions.is_empty() {
            let header = written(self.definitions.as_bytes())?;
            flags.extend(["-fdollars-in-identifiers".into(), "-imacros".into(), header.into()]);
        }
        for (path, text) in self.files.values() {
            let pair = [path.as_os_str(), written(text)?.as_os_str()].join(OsStr::new(";"));
            flags.extend(["-Xclang".into(), "-remap-file".into(), "-Xclang".into(), pair]);
        }
        Ok(flags)
    }
}

/// The files that the first rule of a makefile depends on, as compilers write it.
pub(super) fn dependencies(rule: &[u8], directory: &Path) -> Vec<PathBuf> {
    let (mut words, mut word) = (Vec::new(), Vec::new());
    let mut bytes = rule.iter().copied().chain([b'\n']).peekable();
    while let Some(byte) = bytes.next() {
        let escaped = match byte {
            b'\\' => bytes.next_if(|it| matches!(it, b' ' | b'#' | b'\n')),
            b'$' => bytes.next_if_eq(&b'$'),
            _ => None,
        };
        match (byte, escaped) {
            (b' ' | b'\n', _) | (_, Some(b'\n')) => words.push(std::mem::take(&mut word)),
            _ => word.push(escaped.unwrap_or(byte)),
        }
        if byte == b'\n' {
            break;
        }
    }
    let names = words.into_iter().skip_while(|it| !it.ends_with(b":")).skip(1);
    names.filter(|it| !it.is_empty()).map(|it| directory.join(OsString::from_vec(it))).collect()
}
