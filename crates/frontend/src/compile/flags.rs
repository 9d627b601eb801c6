//! Turning the flags of the user's build into flags for a faithful translation.

use std::path::Path;

use super::compiler::{Compiler, Family};
use super::known_flags::{HARMLESS_PAIRS, OTHER_PAIRS, PATH_PAIRS, is_dropped, matches, opposite};
use super::paths::without_dots;
use super::vendors::in_gcc_spelling;
use crate::{Error, Language, Recipe};

/// How compilers say that they do not know a flag.
const REFUSALS: &str = "unknown unsupported invalid optimization the";
/// The endings of the other inputs that one command may name.
const INPUTS: &str = "o obj a so lib s S asm ld";

impl Recipe {
    /// What the name of its compiler says. An unknown one is refused by [`Self::check`].
    pub(crate) fn known_compiler(&self) -> Compiler {
        Compiler::named(&self.compiler).unwrap_or(Compiler::UNSPECIFIED)
    }

    /// Refuses a compiler that is not known, and a flag that is not known to its family.
    pub(super) fn check(&self) -> Result<(), Error> {
        let compiler = Compiler::named(&self.compiler).ok_or_else(|| Error::UnknownCompiler {
            path: self.path.clone(),
            compiler: self.compiler.clone(),
        })?;
        let spelled = in_gcc_spelling(compiler.family, &self.flags);
        spelled.map(drop).map_err(|flag| Error::UnknownFlag { path: self.path.clone(), flag })
    }

    /// All of the build's flags and then the user's, in GCC's spelling.
    pub(super) fn all_flags(&self) -> Vec<String> {
        let spelled = in_gcc_spelling(self.known_compiler().family, &self.flags);
        let mut all = Vec::new();
        for word in spelled.iter().flatten().chain(&self.added_flags) {
            match word.strip_prefix("-Wp,") {
                // There, `-MD` takes the name of its file.
                Some(list) if list.starts_with("-M") => {}
                Some(list) => all.extend(list.split(',').map(Into::into)),
                None => all.extend((word != "-Xpreprocessor").then(|| word.clone())),
            }
        }
        all
    }

    /// Whether a flag such as `-fopenmp` is given, and not taken back.
    pub(super) fn has_flag(&self, flag: &str) -> bool {
        let negation = opposite(flag);
        let is_it = |word: &str| word.split('=').next() == Some(flag);
        let last =
            self.all_flags().into_iter().rfind(|it| is_it(it) || Some(it) == negation.as_ref());
        last.is_some_and(|it| is_it(&it))
    }

    /// What follows `start` in the last flag that begins so.
    pub(super) fn last_value(&self, start: &str) -> Option<String> {
        self.all_flags().iter().rev().find_map(|it| it.strip_prefix(start)).map(Into::into)
    }

    /// The flags that say what the source means: macros, headers, dialect and target.
    pub fn meaningful_flags(&self) -> Vec<String> {
        let all = self.all_flags();
        if self.language == Language::Rust {
            return all.into_iter().filter(|flag| flag != "-O").collect();
        }
        let mut kept = Vec::new();
        let mut words = all.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if matches(HARMLESS_PAIRS, word) {
                words.next();
            } else if matches(OTHER_PAIRS, word) {
                kept.extend([word].into_iter().chain(words.next()).map(Into::into));
            } else if matches(PATH_PAIRS, word) {
                kept.push(word.to_owned());
                kept.extend(words.next().map(|path| self.usable(path)));
            } else if let Some(folder) = word.strip_prefix("-I") {
                kept.push(format!("-I{}", self.usable(folder)));
            } else if word == "-Xclang" {
                // CMake passes precompiled headers this way; the header itself is enough.
                match words.next() {
                    Some("-include-pch") => drop(words.nth(1)),
                    Some(value) if value.starts_with('-') && is_dropped(value) => {}
                    value => kept.extend(value.into_iter().flat_map(|v| [word, v]).map(Into::into)),
                }
            } else if !is_dropped(word) && !is_input(word) && !self.is_of_no_use_to_flang(word) {
                kept.push(word.to_owned());
            }
        }
        if self.language.is_clangs() {
            let version =
                if self.known_compiler().family == Family::Clang { 201811 } else { 201511 };
            let extensions = [("-fopenmp", "_OPENMP", version), ("-fopenacc", "_OPENACC", 201711)];
            let used = extensions.iter().filter(|row| self.has_flag(row.0));
            kept.splice(..0, used.map(|(_, name, version)| format!("-D{name}={version}")));
        }
        kept
    }

    /// A standard only rejects programs, and the instruction set only matters to `arithmetic`.
    fn is_of_no_use_to_flang(&self, word: &str) -> bool {
        let instruction_sets = "-march=* -mcpu=* -mavx* -msse* -mssse3 -mfma* -mno-avx* -mno-fma* \
            -mf16c -mbmi* -mpopcnt -m64";
        self.language == Language::Fortran
            && (matches(
                "-std=* -pthread -fvisibility* -fstrict-aliasing -fno-strict-aliasing",
                word,
            ) || matches("-fmath-errno -fno-math-errno -fexceptions -fwrapv", word)
                || matches(instruction_sets, word))
    }

    /// A path that leads to the same place if the build's folder has not been made.
    fn usable(&self, path: &str) -> String {
        let is_from_windows = path.contains('\\') && !self.directory.join(path).exists();
        let path = if is_from_windows { path.replace('\\', "/") } else { path.to_owned() };
        match self.directory.is_dir() {
            true => path,
            false => without_dots(&self.directory.join(path)).to_string_lossy().into_owned(),
        }
    }

    /// The language that the last `-x` among the flags names, if it is C or C++.
    pub(super) fn language_by_flag(&self) -> Option<Language> {
        let (all, mut language) = (self.all_flags(), None);
        let mut words = all.iter().map(String::as_str);
        while let Some(word) = words.next() {
            match if word == "-x" { words.next() } else { word.strip_prefix("-x") } {
                Some("c" | "c-header") => language = Some(Language::C),
                Some("c++" | "c++-header") => language = Some(Language::Cpp),
                _ => {}
            }
        }
        language
    }

    /// The flag that the compiler's driver says it does not know or does not obey, if any.
    pub(super) fn refused_flag(&self, diagnostics: &str) -> Option<String> {
        // What Clang ignores, it ignores in the user's build too.
        let is_foreign = self.known_compiler().family != Family::Clang;
        let complaints = diagnostics.lines().filter_map(|line| {
            let warning = || line.split_once("warning: ").filter(|_| is_foreign);
            let (place, message) = line.split_once("error: ").or_else(warning)?;
            (place.matches(':').count() <= 1).then_some(message)
        });
        let complaints: Vec<&str> = complaints.collect();
        self.meaningful_flags().into_iter().filter(|it| it.starts_with('-')).find(|flag| {
            let (name, value) = flag.split_once('=').unwrap_or((flag, flag));
            let names = [format!("'{flag}'"), format!("'{name}='"), format!("CPU '{value}'")];
            complaints.iter().any(|message| {
                let first_word = message.split(' ').next().unwrap_or_default();
                // An unused `-f` flag is one for another language, but a `-m` flag may set sizes.
                let is_unused = message.starts_with("argument unused") && flag.starts_with("-m");
                (is_unused || matches(REFUSALS, first_word))
                    && names.iter().any(|name| message.contains(name))
            })
        })
    }
}

fn is_input(word: &str) -> bool {
    let path = Path::new(word);
    let is_object =
        path.extension().and_then(|it| it.to_str()).is_some_and(|it| matches(INPUTS, it));
    !word.starts_with('-') && (is_object || Language::of(path).is_some())
}
