//! Writing files without harm to what is there.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use floatproof_load::Loaded;

/// Refuses a path at which no file can be.
pub fn ensure_writable(file: &Path) -> anyhow::Result<()> {
    let name = file.display();
    ensure!(!file.is_dir(), "cannot write {name}: it is a folder");
    ensure!(folder_of(file).is_dir(), "cannot write {name}: its folder does not exist");
    if !is_device(file) {
        let trial = tempfile::tempfile_in(folder_of(&real_path(file)));
        trial.map_err(|error| anyhow!("cannot write {name}: {}", error.kind()))?;
    }
    Ok(())
}

/// Refuses to overwrite the code under test.
pub fn ensure_no_source(loaded: &Loaded, file: &Path) -> anyhow::Result<()> {
    let Ok(target) = file.canonicalize() else { return Ok(()) };
    let units = loaded.project.listing.units.iter().map(|unit| &unit.recipe.path);
    let mut sources = units.chain(loaded.project.program.files.iter());
    ensure!(
        !sources.any(|source| source.canonicalize().is_ok_and(|source| source == target)),
        "{} is part of the code under test; write to another file",
        file.display()
    );
    Ok(())
}

/// Whether it is a device or a pipe, such as /dev/stdout, which cannot be replaced.
fn is_device(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|it| !it.is_file())
}

/// What a link leads to.
fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.into())
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Replaces a file at once, so that no reader sees half of it and a failure leaves the old one.
pub fn write_file(path: &Path, text: &str) -> anyhow::Result<()> {
    let replace = || -> io::Result<()> {
        if is_device(path) {
            return fs::write(path, text);
        }
        let (old, target) = (fs::metadata(path), real_path(path));
        let permissions = old.map_or(Permissions::from_mode(0o666), |old| old.permissions());
        let mut new =
            tempfile::Builder::new().permissions(permissions).tempfile_in(folder_of(&target))?;
        new.write_all(text.as_bytes())?;
        new.persist(target).map(drop).map_err(|error| error.error)
    };
    replace().with_context(|| format!("cannot write {}", path.display()))
}
