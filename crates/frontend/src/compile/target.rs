//! Making clang stand in for a cross compiler such as `arm-none-eabi-gcc`.

use std::path::Path;

use floatproof_program::Processor;

use super::compiler::{Family, Installed};
use crate::{Language, Recipe};

/// Clang has no Xtensa. This target has the same sizes, alignments and sign of `char`, and it fuses
/// `float` alone, as the ESP32 does.
const XTENSA_STAND_IN: &str = "--target=arm-none-eabi -mcpu=cortex-m4 -mfloat-abi=hard \
    -U__arm__ -U__arm -U__thumb__ -U__thumb2__ -U__ARM_ARCH -U__ARM_FP -U__ARM_EABI__ \
    -D__XTENSA__ -D__xtensa__ -D__XTENSA_EL__ -D__XTENSA_WINDOWED_ABI__";
/// The headers that a file is likely to include first, without `.h`.
const STANDARD_HEADERS: &str = "assert complex ctype errno fenv float inttypes limits locale math \
    setjmp signal stddef stdint stdio stdlib string time wchar algorithm array iostream map memory \
    numeric type_traits utility vector windows intrinsics";
/// Where Debian puts newlib's headers, which are the same for all processors.
const NEWLIB: &str = "/usr/include/newlib";

impl Recipe {
    /// The flags that select the target, and give its types as the build's compiler has them.
    pub(super) fn target_flags(&self, give_up: impl Fn() -> bool) -> Vec<String> {
        let compiler = self.known_compiler();
        let named = self.last_value("--target=");
        let Some(triple) = named.as_deref().or(compiler.triple.as_deref()) else {
            return Vec::new();
        };
        let mut flags: Vec<String> = match triple.split_once('-') {
            Some(("xtensa", _)) => XTENSA_STAND_IN.split(' ').map(Into::into).collect(),
            // This one compiler serves both widths.
            Some(("riscv", rest)) => {
                let is_wide = self.last_value("-march=").is_some_and(|it| it.starts_with("rv64"));
                vec![format!("--target=riscv{}-{rest}", if is_wide { 64 } else { 32 })]
            }
            _ => vec![format!("--target={triple}")],
        };
        if !self.language.is_clangs() {
            return flags;
        }
        let has_newlib = ["-none", "-elf", "-zephyr", "-eabi"].iter().any(|it| triple.contains(it))
            && !triple.contains("linux");
        if has_newlib {
            // Clang claims to be GCC 4.2, for which newlib makes a call of `isfinite` and its like.
            flags.push("-fgnuc-version=4.4".to_owned());
        }
        let is_arm = Processor::of(triple) == Processor::Arm32;
        let packs_enums = [Family::Gcc, Family::Iar, Family::TexasInstruments];
        if has_newlib && is_arm && packs_enums.contains(&compiler.family) {
            flags.push("-fshort-enums".to_owned());
        }
        if has_newlib && compiler.family == Family::Gcc && !triple.starts_with("msp430") {
            flags
                .extend((is_arm && !triple.ends_with("hf")).then(|| "-mfloat-abi=soft".to_owned()));
            let has_wide_long = match self.last_value("-mabi=") {
                Some(abi) => abi.starts_with("lp64"),
                None => triple.split('-').next().is_some_and(|it| it.ends_with("64")),
            };
            flags.extend(newlib_integers(has_wide_long));
        }
        if compiler.triple.is_some()
            && matches!(compiler.family, Family::Gcc | Family::Clang | Family::Unspecified)
        {
            // A library such as picolibc brings its headers in with the name of a file of specs.
            let all = self.all_flags();
            let is_specs =
                |it: &&str| it.trim_start_matches('-').starts_with("specs=") && !it.contains('/');
            let specs: Vec<&str> = all.iter().map(String::as_str).filter(is_specs).collect();
            let mut installed = Installed::ask(&self.compiler, self.language, &specs, &give_up);
            if installed.header_folders.is_empty() {
                installed = Installed::ask(&self.compiler, self.language, &[], &give_up);
            }
            flags.extend(integer_constants());
            for folder in &installed.header_folders {
                flags.extend(["-idirafter".to_owned(), folder.clone()]);
            }
            if has_newlib && installed.header_folders.is_empty() && Path::new(NEWLIB).is_dir() {
                flags.extend(["-idirafter", NEWLIB].map(Into::into));
            }
        }
        flags
    }

    /// The header of the standard library that clang says it lacks, if the build's compiler is for
    /// another machine and so brings its own.
    pub(super) fn missing_standard_header(&self, diagnostics: &str) -> Option<String> {
        let name = diagnostics.split_once("' file not found")?.0.rsplit('\'').next()?;
        let bare = name.strip_suffix(".h").or_else(|| name.strip_prefix('c')).unwrap_or(name);
        let is_standard = STANDARD_HEADERS.split(' ').any(|it| it == bare || it == name);
        (is_standard && self.known_compiler().triple.is_some()).then(|| name.to_owned())
    }

    /// A recipe for C text that is compiled for the same processor.
    pub(super) fn for_the_processor(&self) -> Recipe {
        let is_about_it = |flag: &String| {
            flag.starts_with("--target=")
                || flag.starts_with("-m") && !matches!(&**flag, "-mllvm" | "-module-dir")
        };
        let added_flags = self.all_flags().into_iter().filter(is_about_it).collect();
        Recipe { language: Language::C, flags: Vec::new(), added_flags, ..self.clone() }
    }
}

/// Without an operating system, GCC makes `int32_t` a `long` if that has 32 bits, and no fast type
/// narrower than `int`. Clang does neither.
fn newlib_integers(has_wide_long: bool) -> Vec<String> {
    let fast = ["_FAST8", "_FAST16"].map(|name| (name, "int", ""));
    let exact = ["32", "_LEAST32"].map(|name| (name, "long int", "L"));
    let mut flags = Vec::new();
    for (name, ty, suffix) in fast.into_iter().chain(exact.into_iter().filter(|_| !has_wide_long)) {
        for (name, value) in [
            (format!("__INT{name}_TYPE__"), ty.to_owned()),
            (format!("__UINT{name}_TYPE__"), ty.replace("int", "unsigned int")),
            (format!("__INT{name}_MAX__"), format!("0x7fffffff{suffix}")),
            (format!("__UINT{name}_MAX__"), format!("0xffffffffU{suffix}")),
            (format!("__INT{name}_C_SUFFIX__"), suffix.to_owned()),
            (format!("__UINT{name}_C_SUFFIX__"), format!("U{suffix}")),
        ] {
            flags.extend([format!("-U{name}"), format!("-D{name}={value}")]);
        }
    }
    flags
}

/// GCC's `stdint.h` takes `UINT8_C` and its like from the compiler, and clang gives only their suffixes.
fn integer_constants() -> impl Iterator<Item = String> {
    let helpers = ["-D__paste(a,b)=a##b", "-D__suffixed(a,b)=__paste(a,b)"].map(String::from);
    let widths = ["8", "16", "32", "64", "MAX"].into_iter();
    let names = widths.flat_map(|it| [format!("__INT{it}_C"), format!("__UINT{it}_C")]);
    let macros =
        names.flat_map(|it| [format!("-U{it}"), format!("-D{it}(c)=__suffixed(c,{it}_SUFFIX__)")]);
    helpers.into_iter().chain(macros)
}
