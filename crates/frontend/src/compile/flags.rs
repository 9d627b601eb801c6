//! Turning the flags of the user's build into flags for a faithful translation.

use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

use floatproof_program::Processor;

use super::language::locate;
use crate::llvm::Module;
use crate::process::Job;
use crate::{Language, Recipe, Warning};

/// Flags that are dropped with the word after them.
const DROPPED_PAIRS: &str = "-o -MF -MT -MQ -MJ -x -Xlinker -Xassembler --param -mllvm -J \
    -module-dir -include-pch -L -l -T -u -z -specs --specs -dumpdir -dumpbase \
    --serialize-diagnostics --emit --out-dir --crate-type";
const DROPPED_WORDS: &str = "-c -S -E -v -w -- -pipe -pg -p -shared -static -fsyntax-only";
/// Flags for output, optimisation, instrumentation and diagnostics, by their beginnings.
const DROPPED_PREFIXES: &str = "-O -o -g -M -W -J -L -l -x -pedantic -save-temps --save-temps \
    -specs= --specs= --param= --coverage -flto -fsanitize -fprofile -fcoverage -ftest-coverage \
    -fopenmp -fopenacc -fstack- -fplugin -fpass-plugin -finstrument -fdiagnostics -fcolor- \
    -fdebug- -ffile-prefix-map -ffile-compilation-dir -fmacro-prefix-map -ffp-contract -ffp-model \
    -ffp-exception -frounding-math -ftrapping-math -fno-trapping-math -ftrapv \
    -ftime- -fdump- -fcf-protection -ftrivial-auto-var-init -fmodules \
    -fmodule-mapper -fdeps- -fno-standalone-debug -fwhole-program -fcheck -fbounds-check";
/// Flags under which the user's compiler may compute something else than the source says.
const UNSAFE_MATH: &str = "-ffast-math -Ofast -funsafe-math-optimizations -ffinite-math-only \
    -fassociative-math -freciprocal-math -fno-signed-zeros -fno-honor-nans -fno-honor-infinities \
    -fapprox-func -ffp-model=fast -ffp-model=aggressive -fcx-limited-range -mfpmath=387 -mdaz-ftz \
    -mrecip -fcx-fortran-rules -fdenormal-fp-math=preserve-sign -fdenormal-fp-math=positive-zero \
    -freal-4-real-8 -freal-4-real-10 -freal-4-real-16 -freal-8-real-4 -freal-8-real-10 -freal-8-real-16";
/// The beginnings of flags that give a target fused multiply-add.
const FUSING_FLAGS: &str = "-mfma -march=native -march=haswell -march=broadwell -march=skylake \
    -march=cascadelake -march=icelake -march=alderlake -march=sapphirerapids -march=znver \
    -march=core-avx2 -march=x86-64-v3 -march=x86-64-v4 -mavx512 -mfpu=fpv4 -mfpu=fpv5 -mfpu=vfpv4 \
    -mfpu=neon-vfpv4 -mfpu=fp-armv8 -mfpu=neon-fp-armv8";
const FUSING_TARGETS: &str = "aarch64 arm64 riscv powerpc loongarch";

fn listed(list: &str, word: &str) -> bool {
    list.split(' ').any(|member| member == word)
}

fn begins_as(list: &str, word: &str) -> bool {
    list.split(' ').any(|prefix| word.starts_with(prefix))
}

impl Recipe {
    /// The user's flags that say what the source means: macros, headers, dialect and target.
    pub fn meaningful_flags(&self) -> Vec<String> {
        if self.language == Language::Rust {
            return self.flags.iter().filter(|flag| *flag != "-O").cloned().collect();
        }
        let mut kept = Vec::new();
        let mut words = self.flags.iter().map(String::as_str);
        while let Some(word) = words.next() {
            if listed(DROPPED_PAIRS, word) {
                words.next();
            } else if word == "-Xclang" {
                // CMake passes precompiled headers this way; the header itself is enough.
                match words.next() {
                    Some("-include-pch") => drop(words.nth(1)),
                    value => kept.extend(value.into_iter().flat_map(|v| [word, v]).map(Into::into)),
                }
            } else if let Some(list) = word.strip_prefix("-Wp,") {
                kept.extend(list.split(',').filter(|f| begins_as("-D -U -I", f)).map(Into::into));
            } else if word == "-fsingle-precision-constant" {
                kept.extend(["-Xclang".into(), "-cl-single-precision-constant".into()]);
            } else if !(listed(DROPPED_WORDS, word)
                || listed(UNSAFE_MATH, word)
                || begins_as(DROPPED_PREFIXES, word))
            {
                kept.push(word.to_owned());
            }
        }
        kept
    }

    /// Takes the language from the last `-x` among the flags, if that names C or C++.
    pub(super) fn obey_language_flag(&mut self) {
        let mut words = self.flags.iter().map(String::as_str);
        while let Some(word) = words.next().filter(|_| self.language.is_clangs()) {
            match if word == "-x" { words.next() } else { word.strip_prefix("-x") } {
                Some("c" | "c-header") => self.language = Language::C,
                Some("c++" | "c++-header") => self.language = Language::Cpp,
                _ => {}
            }
        }
    }

    /// The flags that make clang stand in for a cross compiler such as `arm-none-eabi-gcc`.
    pub(super) fn target_flags(&self, give_up: impl Fn() -> bool) -> Vec<String> {
        let Some(triple) = self.cross_triple() else { return Vec::new() };
        let mut flags = vec![format!("--target={triple}")];
        // GCC makes enums as small as it can on bare-metal Arm; clang does not.
        if triple.starts_with("arm") && triple.ends_with("none-eabi") {
            flags.push("-fshort-enums".to_owned());
        }
        let folders = system_headers(&self.compiler, self.language, give_up);
        flags.extend(folders.into_iter().flat_map(|folder| ["-idirafter".to_owned(), folder]));
        flags
    }

    fn cross_triple(&self) -> Option<&str> {
        let name = self.compiler.rsplit(['/', '\\']).next()?;
        let tools = ["-gcc", "-g++", "-clang", "-cc", "-c++"];
        let triple = tools.iter().find_map(|tool| Some(name.split_once(tool)?.0))?;
        let is_host = triple.starts_with(std::env::consts::ARCH) && triple.contains("linux");
        (!is_host && (triple.contains('-') || triple == "avr")).then_some(triple)
    }

    /// What in the user's build voids a proof, given what it was translated to.
    pub(super) fn warnings(&self, module: &Module, fma: bool) -> Vec<Warning> {
        let triple = module.triple.as_str();
        let flags = || self.flags.iter().map(String::as_str);
        let in_force = flags().rev().take_while(|&flag| flag != "-fno-fast-math");
        let unsafe_math = in_force.filter(|flag| listed(UNSAFE_MATH, flag));
        let mut warnings: Vec<_> = unsafe_math.map(|f| Warning::UnsafeMath(f.into())).collect();
        // 32-bit x86 computes in the x87's wider registers unless it is told otherwise.
        if Processor::of(triple) == Processor::X86_32 && flags().all(|flag| flag != "-mfpmath=sse")
        {
            warnings.push(Warning::UnsafeMath("the x87's excess precision".to_owned()));
        }
        let contraction = flags().rev().find_map(|flag| flag.strip_prefix("-ffp-contract="));
        // `#pragma STDC FP_CONTRACT ON` overrides the flag.
        let by_pragma = || module.items.iter().any(|item| item.name.contains(".fmuladd."));
        if !fma && (contraction != Some("off") || by_pragma()) && self.language != Language::Rust {
            let cause = flags().find(|flag| begins_as(FUSING_FLAGS, flag));
            let cause = cause.or(begins_as(FUSING_TARGETS, triple).then_some(triple));
            warnings.extend(cause.map(|cause| Warning::Contraction(cause.to_owned())));
        }
        warnings
    }
}

/// The folders that an installed cross compiler searches for its library's headers.
fn system_headers(compiler: &str, language: Language, give_up: impl Fn() -> bool) -> Vec<String> {
    type Answer = (String, Language, Vec<String>);
    static ANSWERS: Mutex<Vec<Answer>> = Mutex::new(Vec::new());
    let mut answers = ANSWERS.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    if let Some(known) = answers.iter().find(|row| row.0 == compiler && row.1 == language) {
        return known.2.clone();
    }
    let Some(folders) = ask_for_headers(compiler, language, give_up) else { return Vec::new() };
    answers.push((compiler.to_owned(), language, folders.clone()));
    folders
}

fn ask_for_headers(
    compiler: &str,
    language: Language,
    give_up: impl Fn() -> bool,
) -> Option<Vec<String>> {
    let path = Path::new(compiler);
    let program = locate(path).or_else(|| locate(Path::new(path.file_name()?)))?;
    let dialect = if language == Language::Cpp { "-xc++" } else { "-xc" };
    let mut command = Command::new(program);
    command.args([dialect, "-E", "-v", "-"]).env("LC_ALL", "C");
    let said = Job::start(&mut command, b"").ok()?.finish(give_up).ok()??;
    let (_, list) = said.diagnostics.split_once("<...> search starts here:\n")?;
    Some(list.lines().map_while(|line| line.strip_prefix(' ')).map(Into::into).collect())
}
