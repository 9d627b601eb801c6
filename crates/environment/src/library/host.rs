//! How native runs and C programs relate to the host's own libraries.

use floatproof_program::{Function, Input, Program};

use super::spelling::is_listed;
use super::table::{Model, model};

/// The function of the host's C library that a native run calls for a modelled one. C++'s own
/// allocation may throw, so it is not used.
pub fn host_symbol(name: &str) -> &str {
    match (name, model(name)) {
        (_, Some(Model::New | Model::Allocate)) => "malloc",
        // It takes the alignment for a size of elements, and so gives more than enough.
        (_, Some(Model::NewZeroed)) => "calloc",
        (_, Some(Model::Free)) => "free",
        ("pow10", _) => "exp10",
        ("pow10f", _) => "exp10f",
        _ => name,
    }
}

/// What a function returns for these nondeterministic bits, if a C program can define it anew
/// without harm. Those that print cannot be replaced, since the program needs them itself.
pub fn replaced_result(name: &str, bits: u128) -> Option<u128> {
    match model(name)? {
        Model::Harmless(mask) if matches!(name, "rand" | "random" | "lrand48") => {
            Some(bits & u128::from(mask))
        }
        Model::Usually(..) if name == "clock" => Some(bits),
        _ => None,
    }
}

/// Whether a native run needs libstdc++ for a function that [`host_symbol`] names.
pub fn is_of_libstdcxx(symbol: &str) -> bool {
    symbol.starts_with("_Z")
}

/// Whether a stub belongs to a language's run-time library, which a C program links for real.
pub fn is_system_function(symbol: &str) -> bool {
    symbol.starts_with("_ZNSt") || symbol.starts_with("_Fortran")
}

/// Whether a variable without a definition is the C library's own, or one of C++'s tables.
pub fn is_system_variable(symbol: &str) -> bool {
    ["_Z", "__", "std"].iter().any(|start| symbol.starts_with(start))
}

/// Whether a native run of an input may compute with a model of ours in place of a library's code.
pub fn may_run_imitation(program: &Program, input: &Input) -> bool {
    let imitates = |function: &Function| {
        let symbol = function.symbol.as_str();
        !function.is_generated()
            && (symbol.starts_with("_FortranA") && !symbol.starts_with("_FortranAio")
                || is_listed("rust_parse_f32 rust_parse_f64 rust_clone_string", symbol)
                || is_listed("strlcpy strlcat", symbol) && !function.external)
    };
    let reach = program.reach(input.calls.iter().map(|call| call.function));
    reach.functions.iter().any(|&id| imitates(&program.functions[id]))
}
