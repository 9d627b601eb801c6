//! Which model stands in for a call of each library function.

use super::classify::class;
use super::complex::is_complex;
use super::math::is_math;
use super::rounding::is_setter;
use super::written::is_written;

#[derive(Clone, Copy)]
pub(super) enum Model {
    Math,
    Complex,
    Exit,
    Unwind,
    FailedAssertion,
    /// Changes nothing that the program can read; the result is any value with only these bits.
    Harmless(u64),
    /// Does nothing, and returns zero.
    Ignored,
    Allocate,
    AllocateZeroed,
    AllocateAligned,
    New,
    Reallocate,
    Free,
    Copy,
    Fill,
    Absolute,
    Errno,
    Class(u32),
    Nan,
    GetRounding,
    SetRounding,
    /// Restores a saved state, or sets any other.
    RestoreMode,
    /// Changes the rounding mode or flushing in some other way.
    SetMode,
    /// It computes or jumps in a way that is not modelled, and that a stub would not cover.
    Unsupported,
}

pub(super) const ANY: u64 = u64::MAX;
const NOT_NEGATIVE: u64 = i32::MAX as u64;

pub(super) fn model(name: &str) -> Option<Model> {
    Some(match name {
        "abort" | "exit" | "_exit" | "_Exit" | "quick_exit" | "__stack_chk_fail" => Model::Exit,
        "__cxa_throw" | "__cxa_rethrow" => Model::Unwind,
        "__cxa_pure_virtual" | "_ZSt9terminatev" => Model::Exit,
        "__assert_fail" | "__assert_func" | "__assert_rtn" | "__assert" | "__aeabi_assert" => {
            Model::FailedAssertion
        }
        "printf" | "fprintf" | "vprintf" | "vfprintf" | "dprintf" | "puts" | "fputs"
        | "putchar" | "putc" | "fputc" | "fwrite" | "fflush" | "fclose" | "perror" | "syslog"
        | "feof" | "ferror" | "getchar" | "getc" | "fgetc" | "atoi" | "atol" | "atoll"
        | "strcmp" | "strncmp" | "strcasecmp" | "strncasecmp" | "memcmp" | "bcmp" | "clock"
        | "sleep" | "usleep" | "srand" | "srandom" | "toupper" | "tolower" | "fetestexcept" => {
            Model::Harmless(ANY)
        }
        "pthread_mutex_lock" | "pthread_mutex_unlock" => Model::Harmless(ANY),
        "rand" | "random" | "lrand48" => Model::Harmless(NOT_NEGATIVE),
        "strnlen" => Model::Harmless(ANY >> 1),
        "feclearexcept"
        | "feraiseexcept"
        | "feholdexcept"
        | "fegetenv"
        | "atexit"
        | "__cxa_atexit"
        | "__cxa_guard_abort"
        | "_ZNSt8ios_base4InitC1Ev" => Model::Ignored,
        "malloc" => Model::Allocate,
        "calloc" => Model::AllocateZeroed,
        "aligned_alloc" | "memalign" => Model::AllocateAligned,
        "_Znwm" | "_Znam" | "_Znwj" | "_Znaj" | "__cxa_allocate_exception" => Model::New,
        "realloc" => Model::Reallocate,
        "free" | "_ZdlPv" | "_ZdaPv" | "_ZdlPvm" | "_ZdaPvm" | "_ZdlPvj" | "_ZdaPvj" => Model::Free,
        "memcpy" | "memmove" => Model::Copy,
        "memset" => Model::Fill,
        "abs" | "labs" | "llabs" | "imaxabs" => Model::Absolute,
        "__errno_location" | "__errno" | "__error" => Model::Errno,
        "isnan" | "isnanf" | "__isnan" | "__isnanf" | "__isnanl" => Model::Class(class::NAN),
        "finite" | "finitef" | "__finite" | "__finitef" | "__finitel" => {
            Model::Class(class::FINITE)
        }
        "nan" | "nanf" | "nanl" => Model::Nan,
        "fegetround" => Model::GetRounding,
        "fesetround" => Model::SetRounding,
        "fesetenv" | "feupdateenv" => Model::RestoreMode,
        _ if is_setter(name) => Model::SetMode,
        "longjmp" | "_longjmp" | "siglongjmp" | "__longjmp_chk" => Model::Unsupported,
        _ if returns_twice(name) => Model::Unsupported,
        _ if is_math(name) => Model::Math,
        _ if is_complex(name) => Model::Complex,
        _ if is_other_arithmetic(name) || name == "floatproof_unsupported" => Model::Unsupported,
        _ if is_panic(name) => Model::Unwind,
        _ => return fortran_model(name.strip_prefix("_FortranA")?),
    })
}

/// Whether a library function that is not modelled computes with floats. As a stub it would be
/// taken to raise nothing, and to give only finite results.
fn is_other_arithmetic(name: &str) -> bool {
    const OTHERS: &str = "significand scalb nextup nextdown sinpi cospi tanpi asinpi acospi atanpi \
        exp2m1 exp10m1 log2p1 log10p1 logp1 pown powr rootn rsqrt fmaxmag fminmag fmaximum fminimum \
        atan2pi compoundn llogb fromfp ufromfp fromfpx ufromfpx cproj clog10 \
        __powisf2 __powidf2 __powixf2 __powitf2 __mulxc3 __multc3 __mulhc3 __divxc3 __divtc3 __divhc3";
    let is_listed = |base: &str| OTHERS.split(' ').any(|other| other == base);
    let is_finite_variant =
        name.strip_prefix("__").and_then(|it| it.strip_suffix("_finite")).is_some_and(is_math);
    let bases =
        |suffixes: &'static [&str]| suffixes.iter().filter_map(|suffix| name.strip_suffix(suffix));
    is_finite_variant
        || bases(&["", "f", "l"]).any(is_listed)
        || bases(&["f16", "f32", "f64", "f32x", "f64x", "f128", "q"])
            .any(|base| is_math(base) || is_complex(base) || is_listed(base))
}

/// Whether a function is one by which Rust's library panics, or C++'s throws.
fn is_panic(name: &str) -> bool {
    name.starts_with("_ZSt") && name.contains("__throw_") || name.contains("4core9panicking")
}

/// The model of a function of flang's library that `fortran.c` does not define. Those for input,
/// text and the system are stubs; all others may compute, or change arrays through descriptors.
fn fortran_model(name: &str) -> Option<Model> {
    let begins = |list: &str| list.split(' ').any(|start| name.starts_with(start));
    Some(match name {
        _ if begins("ioOutput ioEndIoStatement") => Model::Harmless(ANY),
        _ if begins("ioBeginExternal") && name.ends_with("Output")
            || begins("ProgramStart ProgramEnd") =>
        {
            Model::Ignored
        }
        _ if begins("Stop Abort Exit ReportFatalUserError Crash") => Model::Exit,
        _ if begins(
            "io Character Index Scan Verify LenTrim CpuTime SystemClock DateAndTime RandomSeed",
        ) =>
        {
            return None;
        }
        _ => Model::Unsupported,
    })
}

/// Whether a function of this name needs no definition in the build, and is no stub.
pub fn is_modelled(name: &str) -> bool {
    model(name).is_some() || is_written(name)
}

/// Whether a modelled function computes with floats, or changes how that is done.
pub fn acts_on_floats(name: &str) -> bool {
    let sets_mode = name == "fesetround" || is_setter(name);
    is_math(name) || is_complex(name) || is_other_arithmetic(name) || sets_mode
}

/// Whether a function may return a second time, as `setjmp` does.
pub fn returns_twice(name: &str) -> bool {
    let name = name.trim_start_matches('_');
    matches!(name, "setjmp" | "sigsetjmp" | "getcontext" | "vfork" | "llvm.eh.sjlj.setjmp")
}

/// Whether a function only prints the variable arguments in the `va_list` that it is given.
pub fn prints_argument_list(name: &str) -> bool {
    name.starts_with('v') && name.ends_with("printf")
}

/// What to call a use of a library function that its model does not cover, if there are better
/// words than its name.
pub fn unsupported_use(name: &str) -> Option<String> {
    match (name, model(name)) {
        ("floatproof_unsupported", _) => Some("this form of an array operation".to_owned()),
        (_, Some(Model::Errno)) => Some("a pointer to `errno`".to_owned()),
        _ => name.strip_prefix("_FortranA").map(|name| format!("`{name}` of flang's library")),
    }
}
