//! The compiler of the user's build: its family, its target, and what it says of itself.

use std::path::Path;
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};

use super::language::{Language, locate};
use crate::process::Job;

/// Compilers that take the same flags, and have the same defaults.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Family {
    /// `cc`, a wrapper, or no database at all: it may be GCC or Clang.
    Unspecified,
    Gcc,
    /// Clang, flang, and those built on them that keep their defaults.
    Clang,
    ArmClang,
    Intel,
    /// NVIDIA's HPC compilers, once PGI's.
    Nvidia,
    TexasInstruments,
    Iar,
    Microsoft,
}

/// The names of each family's programs, with the target of those that have only one.
const NAMES: [(Family, &str, Option<&str>); 13] = [
    (
        Family::Unspecified,
        "cc c++ c89 c99 f77 f95 rustc mpicc mpicxx mpic++ mpif77 mpif90 mpifort",
        None,
    ),
    (Family::Unspecified, "h5cc h5c++ h5fc h5pcc h5pfc", None),
    (Family::Gcc, "gcc g++ gfortran", None),
    (Family::Clang, "clang clang++ flang flang-new amdclang amdclang++ amdflang", None),
    (Family::Clang, "emcc em++", Some("wasm32-unknown-emscripten")),
    (Family::ArmClang, "armclang tiarmclang", Some("arm-none-eabi")),
    (
        Family::Intel,
        "icx icpx icc icpc ifx ifort mpiicx mpiicpx mpiicc mpiicpc mpiifx mpiifort",
        None,
    ),
    (Family::Nvidia, "nvc nvc++ nvfortran pgcc pgc++ pgfortran pgf90", None),
    (Family::TexasInstruments, "armcl", Some("arm-none-eabi")),
    (Family::TexasInstruments, "cl430", Some("msp430-none-elf")),
    (Family::Iar, "iccarm", Some("arm-none-eabi")),
    (Family::Iar, "iccriscv", Some("riscv32-none-elf")),
    (Family::Microsoft, "cl clang-cl", Some("x86_64-pc-windows-msvc")),
];

/// What the name of a compiler says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Compiler {
    pub family: Family,
    /// Its target, if that is not this machine.
    pub triple: Option<String>,
    /// The major version at the end of the name, as in `gcc-12`.
    pub version: Option<u32>,
}

impl Compiler {
    pub const UNSPECIFIED: Self = Self { family: Family::Unspecified, triple: None, version: None };

    /// `None` for a name that is not known.
    pub fn named(program: &str) -> Option<Self> {
        if program.is_empty() {
            return Some(Self::UNSPECIFIED);
        }
        let file = program.rsplit(['/', '\\']).next()?.to_ascii_lowercase();
        let endings = [".exe", ".bat", ".orig", ".real", "-posix", "-win32"];
        let name = endings.iter().fold(&*file, |name, it| name.strip_suffix(it).unwrap_or(name));
        let unversioned = name.trim_end_matches(|it: char| it.is_ascii_digit() || it == '.');
        let version = name[unversioned.len()..].split('.').next().and_then(|it| it.parse().ok());
        let unversioned = unversioned.trim_end_matches('-').trim_end_matches("-mp");
        // Microsoft's `cl` has no version in its name: `cl2000` is one of TI's.
        let versioned = Self::unversioned(unversioned).filter(|it| it.family != Family::Microsoft);
        Self::unversioned(name).or_else(|| Some(Self { version, ..versioned? }))
    }

    fn unversioned(name: &str) -> Option<Self> {
        let row = |name| NAMES.iter().find(|row| row.1.split(' ').any(|it| it == name));
        if let Some(&(family, _, triple)) = row(name) {
            return Some(Self { family, triple: triple.map(Into::into), version: None });
        }
        let (prefix, tool) = name.rsplit_once('-')?;
        let is_host = prefix.starts_with(std::env::consts::ARCH) && prefix.contains("linux")
            || matches!(prefix, "musl" | "afl");
        let is_triple = prefix.contains('-') || prefix == "avr";
        let family = match row(tool)?.0 {
            // `arm-none-eabi-c++` is another name for `arm-none-eabi-g++`.
            Family::Unspecified if !is_host && !prefix.contains("linux") => Family::Gcc,
            family => family,
        };
        let triple = (!is_host).then(|| prefix.to_owned());
        (is_host || is_triple).then_some(Self { family, triple, version: None })
    }
}

/// What an installed compiler of GCC's or Clang's family says of itself.
#[derive(Default)]
pub(super) struct Installed {
    /// The folders that it searches for its library's headers.
    pub header_folders: Vec<String>,
    definitions: String,
}

impl Installed {
    /// Asks it once for each list of flags. One that is missing says nothing.
    pub fn ask(
        program: &str,
        language: Language,
        flags: &[&str],
        give_up: impl Fn() -> bool,
    ) -> Arc<Self> {
        static ANSWERS: Mutex<Vec<(Vec<String>, Arc<Installed>)>> = Mutex::new(Vec::new());
        let dialect = if language == Language::Cpp { "-xc++" } else { "-xc" };
        let question: Vec<String> =
            [program, dialect].iter().chain(flags).map(|&it| it.into()).collect();
        let mut answers = ANSWERS.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = answers.iter().find(|row| row.0 == question) {
            return known.clone();
        }
        let Some(answer) = Self::run(&question, give_up) else { return Arc::default() };
        answers.push((question, answer.clone()));
        answer
    }

    fn run(question: &[String], give_up: impl Fn() -> bool) -> Option<Arc<Self>> {
        let path = Path::new(&question[0]);
        let program = locate(path).or_else(|| locate(Path::new(path.file_name()?)))?;
        let mut command = Command::new(program);
        command.args(&question[1..]).args(["-E", "-dM", "-v", "-"]).env("LC_ALL", "C");
        let said = Job::start(&mut command, b"").ok()?.finish(give_up).ok()??;
        let (_, list) = said.diagnostics.split_once("<...> search starts here:\n")?;
        let folders = list.lines().map_while(|line| line.strip_prefix(' '));
        Some(Arc::new(Self {
            header_folders: folders.map(Into::into).collect(),
            definitions: String::from_utf8_lossy(&said.output).into_owned(),
        }))
    }

    /// The value of a macro that it predefines.
    pub fn value(&self, name: &str) -> Option<&str> {
        let mut lines = self.definitions.lines();
        lines.find_map(|line| line.strip_prefix("#define ")?.strip_prefix(name)?.strip_prefix(' '))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_give_the_family_and_the_target() {
        for (name, family, triple) in [
            ("/usr/bin/cc", Family::Unspecified, None),
            ("gcc-12", Family::Gcc, None),
            ("flang-new-19", Family::Clang, None),
            ("arm-none-eabi-gcc-12.2.1", Family::Gcc, Some("arm-none-eabi")),
            (r"C:\Tools\avr-g++.exe", Family::Gcc, Some("avr")),
            ("x86_64-w64-mingw32-gcc-posix", Family::Gcc, Some("x86_64-w64-mingw32")),
            ("cl430", Family::TexasInstruments, Some("msp430-none-elf")),
            ("mpif90", Family::Unspecified, None),
        ] {
            let found = Compiler::named(name).unwrap();
            assert_eq!((found.family, found.triple.as_deref()), (family, triple), "{name}");
        }
        for name in ["xc16-gcc", "cl2000", "sdcc", "build.sh"] {
            assert_eq!(Compiler::named(name), None, "{name}");
        }
    }
}
