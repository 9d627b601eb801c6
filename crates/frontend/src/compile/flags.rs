//! Turning the flags of the user's build into flags for a faithful translation.

use std::path::Path;
use std::process::Command;
use std::sync::Mutex;

use super::language::locate;
use super::run_to_end;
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
    -fapprox-func -ffp-model=fast -ffp-model=aggressive -fcx-limited-range -mfpmath=387 -mdaz-ftz";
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

    /// The flags that make clang stand in for a cross compiler such as `arm-none-eabi-gcc`.
    pub(super) fn target_flags(&self) -> Vec<String> {
        let Some(triple) = self.cross_triple() else { return Vec::new() };
        let mut flags = vec![format!("--target={triple}")];
        // GCC makes enums as small as it can on bare-metal Arm; clang does not.
        if triple.starts_with("arm") && triple.ends_with("none-eabi") {
            flags.push("-fshort-enums".to_owned());
        }
        let folders = system_headers(&self.compiler, self.language);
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

    /// What in the user's build voids a proof, given the target that it is for.
    pub(super) fn warnings(&self, triple: &str, fma: bool) -> Vec<Warning> {
        let flags = || self.flags.iter().map(String::as_str);
        let in_force = flags().rev().take_while(|&flag| flag != "-fno-fast-math");
        let unsafe_math = in_force.filter(|flag| listed(UNSAFE_MATH, flag));
        let mut warnings: Vec<_> = unsafe_math.map(|f| Warning::UnsafeMath(f.into())).collect();
        // 32-bit x86 computes in the x87's wider registers unless it is told otherwise.
        if triple.get(2..5) == Some("86-") && flags().all(|flag| flag != "-mfpmath=sse") {
            warnings.push(Warning::UnsafeMath("the x87's excess precision".to_owned()));
        }
        let contraction = flags().rev().find_map(|flag| flag.strip_prefix("-ffp-contract="));
        if !fma && contraction != Some("off") && self.language != Language::Rust {
            let cause = flags().find(|flag| begins_as(FUSING_FLAGS, flag));
            let cause = cause.or(begins_as(FUSING_TARGETS, triple).then_some(triple));
            warnings.extend(cause.map(|cause| Warning::Contraction(cause.to_owned())));
        }
        warnings
    }
}

/// The folders that an installed cross compiler searches for its library's headers.
fn system_headers(compiler: &str, language: Language) -> Vec<String> {
    type Answer = (String, Language, Vec<String>);
    static ANSWERS: Mutex<Vec<Answer>> = Mutex::new(Vec::new());
    let mut answers = ANSWERS.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
    if let Some(known) = answers.iter().find(|row| row.0 == compiler && row.1 == language) {
        return known.2.clone();
    }
    let folders = ask_for_headers(compiler, language).unwrap_or_default();
    answers.push((compiler.to_owned(), language, folders.clone()));
    folders
}

fn ask_for_headers(compiler: &str, language: Language) -> Option<Vec<String>> {
    let path = Path::new(compiler);
    let program = locate(path).or_else(|| locate(Path::new(path.file_name()?)))?;
    let dialect = if language == Language::Cpp { "-xc++" } else { "-xc" };
    let mut command = Command::new(program);
    let said = run_to_end(command.args([dialect, "-E", "-v", "-"]).env("LC_ALL", "C"), b"").ok()?;
    let (_, list) = said.diagnostics.split_once("<...> search starts here:\n")?;
    Some(list.lines().map_while(|line| line.strip_prefix(' ')).map(Into::into).collect())
}
