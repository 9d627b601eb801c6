//! The macros that the build's compiler predefines otherwise than the clang that stands in for it.
//!
//! The system's headers must see clang's, or they would use what it cannot compile. So the macros get
//! another name in the user's files alone, with `$` for the first letter, and that is defined as in
//! the build.

use std::cell::LazyCell;

use floatproof_float::Format;

use super::compiler::{Family, Installed};
use super::tokens::tokens;
use crate::{Language, Recipe};

/// The version of a GCC that is not installed, and has none in its name.
const USUAL_GCC: u32 = 13;
const VERSIONS: &str = "__GNUC__ __GNUG__ __GNUC_MINOR__ __GNUC_PATCHLEVEL__";
const OF_CLANG: &str = "__clang__ __clang_major__ __clang_minor__ __clang_patchlevel__ __llvm__";
const OF_OPTIMISATION: &str = "__OPTIMIZE__ __OPTIMIZE_SIZE__ __NO_INLINE__";
const OF_FUSION: &str = "FP_FAST_FMA FP_FAST_FMAF __FP_FAST_FMA __FP_FAST_FMAF";
const OF_VENDORS: [(&str, Family, u32); 6] = [
    ("__INTEL_LLVM_COMPILER", Family::Intel, 20240000),
    ("__NVCOMPILER", Family::Nvidia, 1),
    ("__ARMCC_VERSION", Family::ArmClang, 6190000),
    ("__TI_COMPILER_VERSION__", Family::TexasInstruments, 20002007),
    ("__IAR_SYSTEMS_ICC__", Family::Iar, 9),
    ("__ICCARM__", Family::Iar, 1),
];

/// What a macro is in the build.
enum Definition {
    AsInClang,
    Undefined,
    Value(String),
}

/// Renames the macros in one of the user's files, and adds their definitions. Returns the first
/// that it renames.
pub(super) fn rename(
    recipe: &Recipe,
    text: &mut [u8],
    definitions: &mut String,
    widest_fused: &dyn Fn() -> Option<Format>,
    give_up: &dyn Fn() -> bool,
) -> Option<&'static str> {
    let source = text.to_vec();
    let (searched, tokens) =
        (String::from_utf8_lossy(&source), LazyCell::new(|| tokens(&source, Language::Cpp)));
    let lists = [VERSIONS, OF_CLANG, OF_OPTIMISATION, OF_FUSION];
    let names = lists.iter().flat_map(|it| it.split(' ')).chain(OF_VENDORS.map(|row| row.0));
    let mut first = None;
    for name in names.filter(|name| searched.contains(name)) {
        // Both compilers define their version, so only its value can tell them apart.
        let is_only_tested = |at: usize| {
            let before = tokens[..at].iter().rev().find(|it| !it.is("("));
            VERSIONS.contains(name) && before.is_some_and(|it| it.is("defined ifdef ifndef"))
        };
        let uses = (0..tokens.len()).filter(|&at| tokens[at].is(name) && !is_only_tested(at));
        let uses: Vec<usize> = uses.map(|at| tokens[at].start).collect();
        if uses.is_empty() {
            continue;
        }
        *definitions += &match definition(recipe, name, widest_fused, give_up) {
            Definition::AsInClang => continue,
            Definition::Undefined => format!("#undef ${}\n", &name[1..]),
            Definition::Value(value) => format!("#define ${} {value}\n", &name[1..]),
        };
        uses.into_iter().for_each(|start| text[start] = b'$');
        first = first.or(Some(name));
    }
    first
}

fn definition(
    recipe: &Recipe,
    name: &str,
    widest_fused: &dyn Fn() -> Option<Format>,
    give_up: &dyn Fn() -> bool,
) -> Definition {
    let compiler = recipe.known_compiler();
    let one_if = |holds| if holds { Definition::Value("1".into()) } else { Definition::AsInClang };
    if let Some((_, family, version)) = OF_VENDORS.iter().find(|row| row.0 == name) {
        let is_its = *family == compiler.family;
        return if is_its { Definition::Value(version.to_string()) } else { Definition::AsInClang };
    }
    if OF_OPTIMISATION.split(' ').any(|it| it == name) {
        return match (name, recipe.last_value("-O").as_deref()) {
            (_, None | Some("0")) => Definition::AsInClang,
            ("__OPTIMIZE_SIZE__", level) => one_if(matches!(level, Some("s" | "z"))),
            ("__NO_INLINE__", _) if recipe.has_flag("-fno-inline") => Definition::AsInClang,
            ("__NO_INLINE__", _) => Definition::Undefined,
            _ => one_if(true),
        };
    }
    let installed = match compiler.family {
        Family::Gcc | Family::Unspecified => {
            Installed::ask(&recipe.compiler, Language::C, &[], give_up)
        }
        Family::TexasInstruments | Family::Iar | Family::Nvidia | Family::Microsoft
            if OF_CLANG.contains(name) =>
        {
            return Definition::Undefined;
        }
        _ => return Definition::AsInClang,
    };
    let says_gcc = installed.value("__GNUC__").is_some();
    if installed.value("__clang__").is_some() || !says_gcc && compiler.family != Family::Gcc {
        return Definition::AsInClang;
    }
    let version = |name, default: u32| {
        Definition::Value(installed.value(name).map_or(default.to_string(), Into::into))
    };
    match name {
        "__GNUG__" if recipe.language == Language::C => Definition::AsInClang,
        "__GNUC__" | "__GNUG__" => version("__GNUC__", compiler.version.unwrap_or(USUAL_GCC)),
        "__GNUC_MINOR__" | "__GNUC_PATCHLEVEL__" => version(name, 1),
        _ if name.ends_with("FMAF") => one_if(widest_fused().is_some()),
        _ if name.ends_with("FMA") => {
            one_if(widest_fused().is_some_and(|it| it != Format::BINARY32))
        }
        _ => Definition::Undefined,
    }
}
