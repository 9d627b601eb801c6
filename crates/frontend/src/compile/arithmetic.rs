//! What a build lets its compiler do to floating-point code.

use floatproof_environment::{Contraction, FusionScope};
use floatproof_float::Format;
use floatproof_program::Processor;

use super::compiler::Family;
use super::known_flags::{FAST_MATH, OTHER_UNSAFE_MATH, matches, opposite};
use crate::llvm::Module;
use crate::{Language, Recipe};

/// The flags of LLVM's instructions that let results change.
const UNSAFE_INSTRUCTION_FLAGS: &str = "fast reassoc nnan ninf nsz arcp afn";

/// Whether any function of a module may use a feature of the processor. It is all one to an
/// optimiser that inlines the others into it.
fn has_feature(module: &Module, patterns: &str) -> bool {
    let lists = module.text().split("\"target-features\"=\"").skip(1);
    let mut features = lists.flat_map(|rest| rest.split('"').next().unwrap_or_default().split(','));
    features.any(|it| it.strip_prefix('+').is_some_and(|name| matches(patterns, name)))
}

/// The widest format that the processor of a module has a fused multiply-add for.
pub(super) fn widest_fused(module: &Module) -> Option<Format> {
    let has = |patterns| has_feature(module, patterns);
    let (single, double) = match Processor::of(&module.triple) {
        Processor::X86_32 | Processor::X86_64 => (false, has("fma fma4 avx512f")),
        Processor::Arm32 => {
            let fuses = has("vfp4* fp-armv8*") && !has("soft-float");
            (fuses, fuses && has("fp64"))
        }
        Processor::Arm64 => (true, true),
        Processor::RiscV => (has("f zfinx"), has("d zdinx")),
        Processor::Other if matches("avr* msp430* wasm*", &module.triple) => (false, false),
        // POWER has one for every format, and a processor that is not known may have.
        Processor::Other => return Some(Format::BINARY128),
    };
    double.then_some(Format::BINARY64).or(single.then_some(Format::BINARY32))
}

/// Whether a module is for a 32-bit Arm that computes doubles in software.
pub(super) fn has_soft_doubles(module: &Module) -> bool {
    Processor::of(&module.triple) == Processor::Arm32
        && (has_feature(module, "soft-float") || !has_feature(module, "fp64"))
}

/// The first flag of an instruction that lets its result change. A pragma or an intrinsic sets it.
pub(super) fn unsafe_instruction_flag(module: &Module) -> Option<&str> {
    module.text().lines().filter(|line| line.starts_with("  %")).find_map(|line| {
        let mut words = line.split_once(" = ")?.1.split(' ');
        let is_arithmetic = matches("call fadd fsub fmul fdiv", words.next()?);
        // Rust's `min` and `max` may give either zero, as `fmin` may.
        let is_extremum = line.contains("num.f");
        words
            .next()
            .filter(|it| is_arithmetic && !is_extremum && matches(UNSAFE_INSTRUCTION_FLAGS, it))
    })
}

/// Whether a flag, or an option in a pragma or an attribute, lets results change.
pub(super) fn is_unsafe(flag: &str) -> bool {
    flag != "-mrecip=none"
        && (flag == "-Ofast" || matches(FAST_MATH, flag) || matches(OTHER_UNSAFE_MATH, flag))
}

/// The scope that a flag gives to fusion.
pub(super) fn scope_of(flag: &str, family: Family) -> Option<FusionScope> {
    let has_own_rules =
        !matches!(family, Family::Unspecified | Family::Gcc | Family::Clang | Family::ArmClang);
    Some(match flag {
        "-ffp-contract=off" | "-mno-fused-madd" | "-ffp-model=strict" => FusionScope::Nowhere,
        "-ffp-contract=on" | "-ffp-model=precise" if !has_own_rules => FusionScope::Expression,
        _ if matches("-ffp-contract=* -mfused-madd", flag) => FusionScope::Optimiser,
        _ => return None,
    })
}

impl Recipe {
    /// Where its compiler may fuse, if the processor can. The level of optimisation plays no part:
    /// a database is often that of a debug build.
    fn fusion_scope(&self) -> FusionScope {
        let (family, flags) = (self.known_compiler().family, self.all_flags());
        let is_iso =
            self.last_value("-std=").map_or(self.has_flag("-ansi"), |it| !it.starts_with("gnu"));
        let default = match (self.language, family) {
            (Language::Rust, _) => return FusionScope::Nowhere,
            (Language::C | Language::Cpp, Family::Clang) => FusionScope::Expression,
            (Language::C, Family::Gcc) if is_iso => FusionScope::Nowhere,
            (Language::C, Family::Unspecified) if is_iso => FusionScope::Expression,
            _ => FusionScope::Optimiser,
        };
        let is_fast = flags.iter().any(|it| {
            matches("-ffast-math -Ofast -funsafe-math-optimizations -ffp-model=fast*", it)
        });
        let stated = flags.iter().rev().find_map(|flag| scope_of(flag, family));
        stated.unwrap_or(if is_fast { FusionScope::Optimiser } else { default })
    }

    /// Whether its functions may be inlined into other files.
    pub(super) fn optimises_across_files(&self) -> bool {
        let has_own_flag =
            self.flags.iter().any(|it| matches("-ipo* -fast -GL /GL -Mipa* --mfc", it));
        has_own_flag || self.has_flag("-flto")
    }

    /// How it may be fused. `processor` is any module that was compiled with its flags.
    pub(super) fn contraction(&self, processor: &Module, by_pragma: FusionScope) -> Contraction {
        // These select their instructions by other flags, or for the machine that they run on.
        let may_be_any_x86 = matches!(self.known_compiler().family, Family::Intel | Family::Nvidia)
            || self.last_value("-march=").is_some_and(|it| it == "native");
        let widest = widest_fused(processor).or(may_be_any_x86.then_some(Format::BINARY64));
        Contraction::new(self.fusion_scope().max(by_pragma), widest)
    }

    /// What in its command lets the compiler change results, in words for the user.
    pub(super) fn unsafe_math(&self, processor: &Module) -> Vec<String> {
        let (family, flags) = (self.known_compiler().family, self.all_flags());
        let fast_by_default =
            [Family::Intel, Family::Nvidia, Family::ArmClang, Family::TexasInstruments];
        let mut by_default = fast_by_default.contains(&family);
        let mut causes: Vec<String> = Vec::new();
        for (index, flag) in flags.iter().enumerate() {
            let is_for_llvm = index > 0 && flags[index - 1] == "-mllvm";
            if flag.starts_with("-O") {
                causes.retain(|it| it != "-Ofast");
            } else if matches("-fno-fast-math -ffp-model=precise -ffp-model=strict", flag) {
                causes.retain(|it| !matches(FAST_MATH, it));
                by_default = false;
            }
            causes.retain(|it| opposite(it).as_ref() != Some(flag));
            if is_unsafe(flag)
                || is_for_llvm && ["fp-", "math", "fma"].iter().any(|it| flag.contains(it))
            {
                causes.push(flag.clone());
            }
        }
        let name = self.compiler.rsplit(['/', '\\']).next().unwrap_or_default();
        causes.extend(by_default.then(|| format!("the default arithmetic of {name}")));
        causes
            .extend(self.uses_the_x87(processor).then(|| "the x87's excess precision".to_owned()));
        causes
    }

    /// Whether `float` or `double` is computed in the x87's wider registers.
    fn uses_the_x87(&self, processor: &Module) -> bool {
        let (kind, unit) = (Processor::of(&processor.triple), self.last_value("-mfpmath="));
        let prefers_sse = kind == Processor::X86_64
            || self.language == Language::Rust
            || !matches!(self.known_compiler().family, Family::Gcc | Family::Unspecified);
        let has_sse2 = match self.language {
            Language::Rust => !processor.triple.starts_with("i586"),
            // Clang takes a 32-bit x86 to have SSE2, and GCC must be told.
            _ => {
                let is_told = self
                    .all_flags()
                    .iter()
                    .any(|it| matches("-march=* -msse2 -msse3 -mssse3 -msse4* -mavx*", it));
                (prefers_sse || is_told)
                    && !processor.text().contains("-sse2,")
                    && (kind == Processor::X86_64 || has_feature(processor, "sse2"))
            }
        };
        kind.is_x86() && !(has_sse2 && unit.map_or(prefers_sse, |it| it == "sse"))
    }
}
