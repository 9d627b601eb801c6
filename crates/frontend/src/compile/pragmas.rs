//! The pragmas and attributes that change how a build computes, and that clang's output does not show.

use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use floatproof_environment::FusionScope;

use super::arithmetic::{is_unsafe, scope_of};
use super::compiler::Family;
use super::macros::quoted_path;
use super::paths::resolved;
use super::tokens::{Kind, Token, tokens};
use crate::Language;

/// The words of OpenMP's directives under which threads compute what one thread would, unless they race.
const SERIAL_WORDS: &str = "parallel for do simd end schedule collapse shared default num_threads \
    if nowait barrier declare aligned simdlen safelen proc_bind";

/// What those of one unit say.
#[derive(Default)]
pub(super) struct Pragmas {
    /// Those that let results change, in words for the user.
    pub unsafe_math: Vec<String>,
    /// The widest scope that one gives to fusion.
    pub fusion: FusionScope,
    /// Whether one lets objects of different types overlap.
    pub any_types_alias: bool,
    /// The flags that stand for GCC's `#pragma GCC target`.
    pub target_flags: Vec<String>,
    pub parallel: Vec<Directive>,
}

/// A directive of OpenMP or OpenACC.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Directive {
    pub path: PathBuf,
    pub line: u32,
    /// Whether its threads compute what one would, unless each has variables of its own.
    pub is_serial: bool,
    /// Whether it gives each thread such a variable.
    pub is_thread_private: bool,
}

impl Directive {
    /// `words` follow its `space`, which is `omp` or `acc`. `sharing` is the word that shares a loop.
    fn new(
        path: PathBuf,
        line: u32,
        (space, words): (&Token<'_>, &[Token<'_>]),
        sharing: &str,
    ) -> Self {
        let has = |word| words.iter().any(|it| it.is(word));
        // Without that word, each thread runs all of the block.
        let is_repeated = has("parallel") && !has(sharing);
        let is_serial = !space.is("acc") && !is_repeated && is_serial(words);
        Self { path, line, is_serial, is_thread_private: has("threadprivate") }
    }
}

/// Whether a file of C or C++ may have any. It is much cheaper than preprocessing.
pub(super) fn may_have_any(text: &[u8]) -> bool {
    let text = String::from_utf8_lossy(text);
    let in_pragmas =
        ["omp ", "acc ", "target", "contract", "CONTRACT", "float_control", "optimize"];
    ["optimize(", "optimize (", "__optimize__", "may_alias"].iter().any(|it| text.contains(it))
        || text.contains("ragma") && in_pragmas.iter().any(|it| text.contains(it))
}

/// Whether a directive's threads compute what one thread would. `words` follow `omp`.
fn is_serial(words: &[Token<'_>]) -> bool {
    let mut depth = 0;
    words.iter().all(|word| {
        depth += i32::from(word.is("(")) - i32::from(word.is(")"));
        !word.is("private firstprivate")
            && (depth > 0 || word.kind != Kind::Word || word.is(SERIAL_WORDS))
    })
}

impl Pragmas {
    /// Reads the preprocessor's output. `threads` has `omp` and `acc` if the build obeys them.
    pub fn of_c(preprocessed: &[u8], directory: &Path, threads: &str) -> Self {
        let (mut found, mut file, mut number) = (Self::default(), Vec::new(), 0);
        let mut is_in_system = false;
        for line in preprocessed.split(|&byte| byte == b'\n') {
            number += 1;
            let words = tokens(line, Language::Cpp);
            match &words[..] {
                [mark, first, ..] if mark.is("#") && first.kind == Kind::Number => {
                    is_in_system = line.ends_with(b" 3") || line.ends_with(b" 3 4");
                    let next = String::from_utf8_lossy(first.text).parse::<u32>();
                    (file, number) = (quoted_path(line), next.unwrap_or(1).saturating_sub(1));
                }
                [mark, pragma, space, rest @ ..]
                    if mark.is("#") && pragma.is("pragma") && space.is(threads) =>
                {
                    let path = resolved(&directory.join(OsStr::from_bytes(&file)));
                    found.parallel.push(Directive::new(path, number, (space, rest), "for"));
                }
                [mark, pragma, rest @ ..] if mark.is("#") && pragma.is("pragma") => {
                    found.pragma(rest)
                }
                _ => {
                    found.any_types_alias |=
                        !is_in_system && words.iter().any(|it| it.is("may_alias __may_alias__"));
                    for at in (0..words.len()).filter(|&at| words[at].is("optimize __optimize__")) {
                        let list = words[at..].split(|it| it.is(")")).next().unwrap_or_default();
                        found.optimise(list, "the attribute");
                    }
                }
            }
        }
        found
    }

    fn pragma(&mut self, words: &[Token<'_>]) {
        let has = |list| words.iter().any(|it| it.is(list));
        if has("GCC") && has("optimize") {
            self.optimise(words, "the pragma");
        } else if has("GCC") && has("target") {
            let flags = options(words).map(|it| format!("-m{it}"));
            self.target_flags
                .extend(flags.filter(|it| !it.starts_with("-mno-") && !it.starts_with("-m+")));
        } else if has("FP_CONTRACT fp_contract contract") && !has("OFF off") {
            let scope = if has("fast") { FusionScope::Optimiser } else { FusionScope::Expression };
            self.fusion = self.fusion.max(scope);
        } else if has("float_control") && has("precise") && has("off") {
            self.unsafe_math.push("the pragma float_control(precise, off)".to_owned());
        }
    }

    fn optimise(&mut self, words: &[Token<'_>], what: &str) {
        for option in options(words) {
            let flag = match option.as_bytes() {
                [b'-', ..] => option.clone(),
                [b'O', ..] => format!("-{option}"),
                _ => format!("-f{option}"),
            };
            self.fusion = self.fusion.max(scope_of(&flag, Family::Gcc).unwrap_or_default());
            self.any_types_alias |= flag == "-fno-strict-aliasing";
            if is_unsafe(&flag) || flag == "-fsingle-precision-constant" {
                self.unsafe_math.push(format!("{what} optimize(\"{option}\")"));
            }
        }
    }

    /// Reads the directives of a Fortran file.
    pub fn of_fortran(path: &Path, text: &[u8], threads: &str) -> Self {
        let text = text.to_ascii_lowercase();
        let directives =
            (1..).zip(text.split(|&byte| byte == b'\n')).filter_map(|(number, line)| {
                let words = tokens(after_sentinel(line)?, Language::C);
                let words = words.split_first().filter(|it| it.0.is(threads))?;
                Some(Directive::new(resolved(path), number, words, "do"))
            });
        Self { parallel: directives.collect(), ..Self::default() }
    }
}

/// What follows `!$`, or its like in fixed form, at the start of a line of Fortran.
fn after_sentinel(line: &[u8]) -> Option<&[u8]> {
    match (line, line.trim_ascii_start()) {
        ([b'c' | b'C' | b'*', b'$', rest @ ..], _) | (_, [b'!', b'$', rest @ ..]) => Some(rest),
        _ => None,
    }
}

/// Whether a Fortran file has code that is only compiled with OpenMP.
pub(super) fn has_conditional_lines(text: &[u8]) -> bool {
    let mut lines = text.split(|&byte| byte == b'\n');
    lines.any(|line| after_sentinel(line).is_some_and(|rest| rest.starts_with(b" ")))
        || String::from_utf8_lossy(text).contains("_OPENMP")
}

/// The options in the strings among some words.
fn options(words: &[Token<'_>]) -> impl Iterator<Item = String> {
    let strings = words.iter().filter(|it| it.kind == Kind::Text);
    let parts = strings.flat_map(|it| it.text.split(|byte| b"\", ".contains(byte)));
    parts.filter(|it| !it.is_empty()).map(|it| String::from_utf8_lossy(it).into_owned())
}
