//! Writing files without harm to what is there.

use std::fs::{self, File, Permissions};
use std::io::{self, Write};
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, ensure};
use floatproof_load::{CONFIG_FILE, Loaded};

/// Refuses a path at which no file can be.
pub fn ensure_writable(file: &Path) -> anyhow::Result<()> {
    let name = file.display();
    ensure!(!file.is_dir(), "cannot write {name}: it is a folder");
    ensure!(folder_of(file).is_dir(), "cannot write {name}: its folder does not exist");
    if !is_stream(file) {
        let trial = tempfile::tempfile_in(folder_of(&real_path(file)));
        trial.map_err(|error| anyhow!("cannot write {name}: {}", error.kind()))?;
    }
    Ok(())
}

/// Refuses to use one file for two things.
pub fn ensure_distinct<'a>(files: impl Iterator<Item = &'a Path>) -> anyhow::Result<()> {
    let mut seen = Vec::new();
    for file in files.filter(|file| !is_stream(file)) {
        let (name, real) = (file.display(), real_path(file));
        ensure!(
            !seen.contains(&real),
            "{name} is named for two outputs, or for an input too; give each its own"
        );
        seen.push(real);
    }
    Ok(())
}

/// Refuses to overwrite the code under test, its configuration or its database.
pub fn ensure_no_source(loaded: &Loaded, file: &Path) -> anyhow::Result<()> {
    let Ok(target) = file.canonicalize() else { return Ok(()) };
    let units = loaded.project.listing.units.iter().map(|unit| &unit.recipe.path);
    let named = loaded.code.config.iter().chain(&loaded.code.database);
    let mut sources = units.chain(loaded.project.program.files.iter()).chain(named);
    let is_looked_for =
        [CONFIG_FILE, "compile_commands.json"].iter().any(|it| target.ends_with(it));
    ensure!(
        !is_looked_for
            && !sources.any(|source| source.canonicalize().is_ok_and(|source| source == target)),
        "{} is part of the code under test; write to another file",
        file.display()
    );
    Ok(())
}

/// Whether it is a device, a pipe or a file that the shell has opened for us, as /dev/stdout and
/// /dev/fd/3 are. Replacing that would lose what others write to it.
fn is_stream(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|it| !it.is_file())
        || real_path(folder_of(path)) == real_path(Path::new("/dev/fd"))
        || standard_stream(path).is_some()
}

/// Standard output or error, if the path leads to it. Opening it anew would not share its offset.
fn standard_stream(path: &Path) -> Option<File> {
    let target = fs::metadata(path).ok()?;
    let is_target = |stream: &File| {
        stream.metadata().is_ok_and(|it| (it.dev(), it.ino()) == (target.dev(), target.ino()))
    };
    let copy = |stream: BorrowedFd| stream.try_clone_to_owned().ok().map(File::from);
    [copy(io::stdout().as_fd()), copy(io::stderr().as_fd())].into_iter().flatten().find(is_target)
}

/// What a link leads to. A file that is not there yet is placed in its real folder.
pub fn real_path(path: &Path) -> PathBuf {
    let in_folder = || Some(folder_of(path).canonicalize().ok()?.join(path.file_name()?));
    path.canonicalize().ok().or_else(in_folder).unwrap_or_else(|| path.into())
}

fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Replaces a file at once, so that no reader sees half of it and a failure leaves the old one.
/// A stream is added to.
pub fn write_file(path: &Path, text: &str) -> anyhow::Result<()> {
    let replace = || -> io::Result<()> {
        if is_stream(path) {
            let open = || File::options().append(true).open(path);
            return match standard_stream(path).map_or_else(open, Ok)?.write_all(text.as_bytes()) {
                Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
                result => result,
            };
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
