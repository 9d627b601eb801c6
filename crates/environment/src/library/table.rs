//! Which model stands in for a call of each library function.

use super::classify::class;
use super::complex::is_complex;
use super::math::is_math;
use super::rounding::is_setter;
use super::spelling::{begins, is_listed, plain_name, rust_item};
use super::written::written;

#[derive(Clone, Copy)]
pub(super) enum Model {
    Math,
    Complex,
    Exit,
    Unwind,
    FailedAssertion,
    /// Changes nothing that the program can read; the result is any value with only these bits.
    Harmless(u64),
    /// The same, with a result from one number to another.
    Within(i32, i32),
    /// The same in runs. Proofs allow for any result.
    Usually(i32, i32),
    /// The same, and gives the number of characters that it prints.
    Print,
    /// Lets other threads run, if there are any. Otherwise it succeeds, and changes nothing.
    Synchronise,
    /// Has its first argument called at exit, with the second if there is one.
    AtExit,
    /// Lets its second argument be called at any time.
    Signal,
    /// Whether the summary of a body stands in for its exact part.
    IsSummary,
    /// Any value that an input could have.
    Any,
    /// Rules out the runs in which its argument is false.
    Assume,
    /// Marks a construct that gives unknown values and has no other effect.
    Opaque,
    /// Does nothing, and returns zero.
    Ignored,
    Allocate,
    AllocateZeroed,
    AllocateAligned,
    New,
    NewZeroed,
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

/// What the names of the functions begin with that mark an opaque construct. Its description follows.
pub const OPAQUE: &str = "floatproof_opaque_";
pub(super) const ANY: u64 = u64::MAX;
const NOT_NEGATIVE: u64 = i32::MAX as u64;

pub(super) fn model(symbol: &str) -> Option<Model> {
    if let Some(model) = rust_item(symbol).and_then(rust_model) {
        return Some(model);
    }
    let name = plain_name(symbol);
    Some(match name {
        "floatproof_is_summary" => Model::IsSummary,
        "floatproof_assume" => Model::Assume,
        _ if name.starts_with(OPAQUE) => Model::Opaque,
        "floatproof_allocate" => Model::New,
        _ if name.starts_with("floatproof_any_") => Model::Any,
        "abort" | "exit" | "_exit" | "_Exit" | "quick_exit" | "__stack_chk_fail" => Model::Exit,
        "__cxa_throw" | "__cxa_rethrow" => Model::Unwind,
        "__cxa_pure_virtual" | "_ZSt9terminatev" => Model::Exit,
        "__assert_fail" | "__assert_func" | "__assert_rtn" | "__assert" | "__aeabi_assert" => {
            Model::FailedAssertion
        }
        "printf" | "fprintf" | "vprintf" | "vfprintf" | "dprintf" | "puts" | "fputs" => {
            Model::Print
        }
        // Those with a result have a body too, for the calls that use it.
        "putchar" | "putc" | "fputc" | "fwrite" | "perror" | "syslog" | "srand" | "srandom" => {
            Model::Harmless(ANY)
        }
        "getchar" | "getc" | "fgetc" => Model::Within(-1, 255),
        "fflush" | "fclose" | "usleep" => Model::Within(-1, 0),
        "feof" | "ferror" => Model::Usually(0, 1),
        "sleep" => Model::Usually(0, 0),
        "clock" => Model::Usually(0, i32::MAX),
        "fetestexcept" => Model::Harmless(ANY),
        "rand" | "random" | "lrand48" => Model::Harmless(NOT_NEGATIVE),
        "pthread_mutex_lock"
        | "pthread_mutex_unlock"
        | "pthread_cond_signal"
        | "pthread_cond_broadcast" => Model::Synchronise,
        "atexit" | "at_quick_exit" | "__cxa_atexit" | "__cxa_thread_atexit" => Model::AtExit,
        "signal" | "__sysv_signal" => Model::Signal,
        "feclearexcept"
        | "feraiseexcept"
        | "feholdexcept"
        | "fegetenv"
        | "__cxa_guard_abort"
        | "_ZNSt8ios_base4InitC1Ev" => Model::Ignored,
        "malloc" => Model::Allocate,
        "calloc" => Model::AllocateZeroed,
        "aligned_alloc" | "memalign" => Model::AllocateAligned,
        "_ZnwmSt11align_val_t" | "_ZnamSt11align_val_t" => Model::New,
        "_ZnwmRKSt9nothrow_t" | "_ZnamRKSt9nothrow_t" => Model::Allocate,
        "_Znwm" | "_Znam" | "_Znwj" | "_Znaj" | "__cxa_allocate_exception" => Model::New,
        "realloc" => Model::Reallocate,
        "free" => Model::Free,
        _ if name.starts_with("_ZdlPv") || name.starts_with("_ZdaPv") => Model::Free,
        "memcpy" | "memmove" => Model::Copy,
        "memset" => Model::Fill,
        "abs" | "labs" | "llabs" | "imaxabs" => Model::Absolute,
        "__errno_location" | "__errno" | "__error" => Model::Errno,
        "isnan" | "isnanf" | "__isnan" | "__isnanf" | "__isnand" | "__isnanl" => {
            Model::Class(class::NAN)
        }
        "finite" | "finitef" | "__finite" | "__finitef" | "__finitel" => {
            Model::Class(class::FINITE)
        }
        "nan" | "nanf" | "nanl" => Model::Nan,
        "fegetround" => Model::GetRounding,
        "fesetround" => Model::SetRounding,
        "fesetenv" | "feupdateenv" => Model::RestoreMode,
        _ if is_setter(name) => Model::SetMode,
        "longjmp" | "_longjmp" | "siglongjmp" => Model::Unsupported,
        _ if parses_floats(name) => Model::Unsupported,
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
        fmaximum_num fminimum_num fmaximum_mag fminimum_mag fmaximum_mag_num fminimum_mag_num \
        canonicalize getpayload setpayload setpayloadsig sincospi gamma_r gammaf_r infinity nan \
        __powisf2 __powidf2 __powixf2 __powitf2 __mulxc3 __multc3 __mulhc3 __divxc3 __divtc3 __divhc3";
    let is_other = |base: &str| is_listed(OTHERS, base);
    let is_finite_variant =
        name.strip_prefix("__").and_then(|it| it.strip_suffix("_finite")).is_some_and(is_math);
    let bases =
        |suffixes: &'static [&str]| suffixes.iter().filter_map(|suffix| name.strip_suffix(suffix));
    is_finite_variant
        || is_narrowing(name)
        || bases(&["", "f", "l"]).any(is_other)
        || bases(&["f16", "f32", "f64", "f32x", "f64x", "f128", "q"])
            .any(|base| is_math(base) || is_complex(base) || is_other(base))
}

/// Whether a function can give infinities and NaN, which a stub would not. Most have a body, and
/// this is for the calls that it does not fit.
fn parses_floats(name: &str) -> bool {
    const NAMES: &str = "atof atoff strtod strtof strtold strtof32 strtof64 strtof128 wcstod wcstof \
        wcstold scanf fscanf sscanf vscanf vfscanf vsscanf wscanf fwscanf swscanf";
    is_listed(NAMES, name)
        || name.starts_with("_ZSt10from_charsPKcS0_R")
        || name.contains("4core3num7dec2flt") && rust_item(name) == Some("from_str")
}

fn rust_model(item: &str) -> Option<Model> {
    let fails = ["_fail", "_failed", "_panic"].iter().any(|end| item.ends_with(end));
    Some(match item {
        // Running out of memory ends the run, so no check depends on it.
        "__rust_alloc" => Model::New,
        "__rust_alloc_zeroed" => Model::NewZeroed,
        "__rust_dealloc" => Model::Free,
        _ if item.starts_with("__rust_no_alloc_shim") => Model::Ignored,
        "handle_alloc_error" | "handle_error" | "capacity_overflow" => Model::Unwind,
        _ if fails || item.starts_with("panic_") => Model::Unwind,
        _ => return None,
    })
}

/// Whether it is one of C23's operations that round to a narrower type, such as `fdiv`, `dmull` or
/// `f32addf64`.
fn is_narrowing(name: &str) -> bool {
    let is_sized = |ty| matches!(ty, "f16" | "f32" | "f32x" | "f64" | "f64x" | "f128");
    let operations = ["add", "sub", "mul", "div", "sqrt", "fma"];
    operations.into_iter().filter_map(|operation| name.split_once(operation)).any(|types| {
        matches!(types, ("f", "" | "l") | ("d", "l")) || is_sized(types.0) && is_sized(types.1)
    })
}

/// Whether a function is one by which Rust's library panics, or C++'s throws.
fn is_panic(name: &str) -> bool {
    name.starts_with("_ZSt") && name.contains("__throw_") || name.contains("4core9panicking")
}

/// The model of a function of flang's library that `fortran.c` does not define. Those for input,
/// text and the system are stubs; all others may compute, or change arrays through descriptors.
fn fortran_model(name: &str) -> Option<Model> {
    let begins = |list: &str| begins(list, name);
    Some(match name {
        _ if begins("ioOutput ioEndIoStatement") => Model::Harmless(ANY),
        _ if begins("ioBeginExternal") && name.ends_with("Output")
            || begins("ProgramStart ProgramEnd") =>
        {
            Model::Ignored
        }
        _ if begins("ioInputNamelist ioInputDerivedType") => Model::Unsupported,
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
    has_model(name) || written(name, None).is_some() || name.starts_with("__cxa_guard_")
}

/// Whether instructions can stand in for a call of a function.
pub fn has_model(name: &str) -> bool {
    model(name).is_some()
}

/// Whether a modelled function changes nothing that the program may read.
pub(super) fn changes_nothing(name: &str) -> bool {
    use Model::{Free, Harmless, Ignored, Usually, Within};
    matches!(model(name), Some(Harmless(_) | Within(..) | Usually(..) | Ignored | Free))
}

/// Whether a modelled function computes with floats, or changes how that is done.
pub fn acts_on_floats(name: &str) -> bool {
    let sets_mode = name == "fesetround" || is_setter(name);
    is_math(name) || is_complex(name) || is_other_arithmetic(name) || sets_mode
}

/// Whether a stub would miss something that a function without a written body does.
pub fn is_more_than_stub(name: &str) -> bool {
    acts_on_floats(name)
        || matches!(model(name), Some(Model::Unsupported)) && written(name, None).is_none()
}

/// The construct that a nondeterministic value with this name marks, in words for a report.
pub fn opaque_construct(name: &str) -> Option<String> {
    Some(name.strip_prefix(OPAQUE)?.replace('_', " "))
}

/// Whether a function may return a second time, as `setjmp` does.
pub fn returns_twice(name: &str) -> bool {
    let name = name.trim_start_matches('_');
    matches!(name, "setjmp" | "sigsetjmp" | "getcontext" | "vfork" | "llvm.eh.sjlj.setjmp")
}

/// Whether a function only prints the variable arguments in the `va_list` that it is given.
pub fn prints_argument_list(name: &str) -> bool {
    let name = plain_name(name);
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
