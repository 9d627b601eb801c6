//! The source languages, and where their compilers are.

use std::env;
use std::path::{Path, PathBuf};

use crate::Error;

/// The oldest LLVM whose text is understood.
const OLDEST_VERSION: u32 = 14;

/// A source language.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Language {
    /// C, through clang.
    C,
    /// C++, through clang.
    Cpp,
    /// Fortran, through flang.
    Fortran,
    /// Rust, through rustc.
    Rust,
}

impl Language {
    /// The language that a file's extension stands for.
    pub fn of(path: &Path) -> Option<Self> {
        let extension = path.extension()?.to_str()?;
        Some(match extension.to_ascii_lowercase().as_str() {
            _ if extension == "C" => Self::Cpp,
            "c" | "h" => Self::C,
            "cc" | "cpp" | "cxx" | "c++" | "hh" | "hpp" | "hxx" | "ino" | "pde" => Self::Cpp,
            "f" | "for" | "ftn" | "fpp" | "f77" | "f90" | "f95" | "f03" | "f08" | "f18" => {
                Self::Fortran
            }
            "rs" => Self::Rust,
            _ => return None,
        })
    }

    pub(crate) fn is_clangs(self) -> bool {
        matches!(self, Self::C | Self::Cpp)
    }

    /// The compiler that an environment variable names, or else the newest on the search path.
    pub fn compiler(self) -> Result<PathBuf, Error> {
        let (variable, names, remedy): (_, &[&str], _) = match self {
            Self::C | Self::Cpp => (
                "FLOATPROOF_CLANG",
                &["clang"],
                "install clang 14 or later (`apt install clang`), or set FLOATPROOF_CLANG to it",
            ),
            Self::Fortran => (
                "FLOATPROOF_FLANG",
                &["flang-new", "flang"],
                "install flang 19 or later (`apt install flang-19`), or set FLOATPROOF_FLANG to it",
            ),
            Self::Rust => {
                ("FLOATPROOF_RUSTC", &["rustc"], "install Rust, or set FLOATPROOF_RUSTC to it")
            }
        };
        match env::var_os(variable).filter(|name| !name.is_empty()) {
            Some(name) => locate(Path::new(&name)).ok_or_else(|| Error::NoCompiler {
                compiler: format!("{}, which {variable} names", name.display()),
                remedy,
            }),
            None => newest(names)
                .ok_or_else(|| Error::NoCompiler { compiler: names[0].to_owned(), remedy }),
        }
    }
}

fn search_path() -> Vec<PathBuf> {
    env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect()
}

/// The absolute path of a program that is given by its path or its bare name.
pub(super) fn locate(program: &Path) -> Option<PathBuf> {
    let folders = if program.components().count() > 1 { vec![".".into()] } else { search_path() };
    let found = folders.iter().map(|folder| folder.join(program)).find(|path| path.is_file())?;
    std::path::absolute(found).ok()
}

/// Among `NAME` and `NAME-VERSION`, the highest version. A plain name that links to a versioned
/// file counts as that version, and otherwise as the user's own choice, which wins.
fn newest(names: &[&str]) -> Option<PathBuf> {
    let version_of = |path: &Path| {
        let (name, version) = path.file_name()?.to_str()?.rsplit_once('-')?;
        version.parse::<u32>().ok().filter(|_| names.contains(&name))
    };
    let installed_version = |path: &Path| {
        let real = path.canonicalize().ok()?;
        let mut parts = real.iter().filter_map(|part| part.to_str()?.strip_prefix("llvm-"));
        parts.next().and_then(|version| version.parse().ok())
    };
    let plain = names.iter().filter_map(|name| locate(Path::new(name)));
    let plain = plain.map(|path| (installed_version(&path).unwrap_or(u32::MAX), path));
    let files = search_path().into_iter().filter_map(|folder| folder.read_dir().ok()).flatten();
    let paths = files.filter_map(|file| Some(file.ok()?.path()));
    let versioned = paths.filter_map(|path| Some((version_of(&path)?, path)));
    let usable = plain.chain(versioned).filter(|(version, _)| *version >= OLDEST_VERSION);
    usable.min_by_key(|(version, _)| u32::MAX - version).map(|(_, path)| path)
}
