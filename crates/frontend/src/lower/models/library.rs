//! Models of the common C library, and of the languages' run-time support.

use floatproof_float::Float;
use floatproof_program::Signedness::Unsigned;
use floatproof_program::{
    Constant, DrawReason, IntOp, IntPredicate, Op, Operation, Program, Stop, Type, ValueId,
};
use smallvec::smallvec;

use super::complex::is_complex;
use super::intrinsics::class;
use super::math::{is_math, is_other_arithmetic};
use super::rounding::is_setter;
use crate::lower::Scalars;
use crate::lower::body::Lowering;
use crate::lower::body::calls::Flat;
use crate::{Assumption, Mark, Subject};

#[derive(Clone, Copy)]
enum Model {
    Math,
    Complex,
    Exit,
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
    GuardAcquire,
    GuardRelease,
    /// It computes or jumps in a way that is not modelled, and that a stub would not cover.
    Unsupported,
}

/// The name of the variable that stands for `errno`.
pub(crate) const ERRNO: &str = "errno";

const ANY: u64 = u64::MAX;
const NOT_NEGATIVE: u64 = i32::MAX as u64;

fn model(name: &str) -> Option<Model> {
    Some(match name {
        "abort" | "exit" | "_exit" | "_Exit" | "quick_exit" | "__stack_chk_fail" => Model::Exit,
        "__cxa_throw" | "__cxa_rethrow" | "__cxa_pure_virtual" | "_ZSt9terminatev" => Model::Exit,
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
        "strlen" | "strnlen" => Model::Harmless(ANY >> 1),
        "feclearexcept"
        | "feraiseexcept"
        | "feholdexcept"
        | "fegetenv"
        | "fesetenv"
        | "feupdateenv"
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
        "__cxa_guard_acquire" => Model::GuardAcquire,
        "__cxa_guard_release" => Model::GuardRelease,
        "longjmp" | "_longjmp" | "siglongjmp" | "__longjmp_chk" => Model::Unsupported,
        _ if returns_twice(name) || is_setter(name) => Model::Unsupported,
        _ if is_math(name) => Model::Math,
        _ if is_complex(name) => Model::Complex,
        _ if is_other_arithmetic(name) || name == "floatproof_unsupported" => Model::Unsupported,
        _ if is_panic(name) => Model::Exit,
        _ => return fortran_model(name.strip_prefix("_FortranA")?),
    })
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

/// What the standards promise of the results of those stubs of a program that are the C library's.
pub(crate) fn library_contracts(program: &Program) -> Vec<Assumption> {
    let stubs = program.functions.iter().filter(|function| function.body.is_none());
    let contracts = stubs.filter_map(|stub| {
        let expression = match stub.symbol.as_str() {
            "drand48" | "erand48" => "result == 0 || result >= 0x1p-48 && result < 1",
            "fread" => "result <= argument3",
            _ => return None,
        };
        let subject = Subject::Stub(stub.symbol.clone());
        Some(Assumption { subject, expression: expression.to_owned() })
    });
    contracts.collect()
}

/// Whether a function of this name needs no body and is no stub.
pub fn is_modelled(name: &str) -> bool {
    name.starts_with("llvm.") || model(name).is_some()
}

/// Whether a modelled function computes with floats, or changes how that is done.
pub(crate) fn acts_on_floats(name: &str) -> bool {
    let sets_environment = name == "fesetround" || is_setter(name) && !name.starts_with("llvm.");
    is_math(name) || is_complex(name) || is_other_arithmetic(name) || sets_environment
}

/// Whether a function may return a second time, as `setjmp` does.
pub(crate) fn returns_twice(name: &str) -> bool {
    let name = name.trim_start_matches('_');
    matches!(name, "setjmp" | "sigsetjmp" | "getcontext" | "vfork" | "llvm.eh.sjlj.setjmp")
}

impl Lowering<'_, '_> {
    /// A call of a function for which [`is_modelled`] holds.
    pub fn library(&mut self, name: &str, call: &Flat<'_>) -> Option<Scalars> {
        match model(name)? {
            Model::Exit => Some(self.end_run(Stop::Exit)),
            Model::FailedAssertion => {
                let site = self.site(Operation::Assert, Type::BOOL, true);
                Some(self.end_run(Stop::Assertion(site)))
            }
            Model::Harmless(mask) if call.uses.any() => self.draw(name, mask, call.results),
            Model::Harmless(_) | Model::Ignored => Some(self.skip(0, call.results)),
            Model::GetRounding => Some(self.skip(self.rounding_code()?, call.results)),
            Model::SetRounding => {
                self.set_rounding(*call.arguments.first()?)?;
                Some(self.skip(0, call.results))
            }
            Model::Unsupported => None,
            model => {
                self.mark(Mark::Library);
                self.runnable(model, name, call)
            }
        }
    }

    /// The models whose real function a native run can call.
    fn runnable(&mut self, model: Model, name: &str, call: &Flat<'_>) -> Option<Scalars> {
        let value = match (model, call.arguments, call.results) {
            (Model::Math, ..) => return self.math_call(name, call),
            (Model::Complex, ..) => return self.complex_call(name, call),
            (Model::Allocate, &[size], _) | (Model::AllocateAligned, &[_, size], _) => {
                self.heap_object(size, false, true)
            }
            (Model::New, &[size], _) => self.heap_object(size, false, false),
            (Model::AllocateZeroed, &[count, each], _) => {
                let size = self.code.arithmetic(IntOp::Mul, count, each);
                self.heap_object(size, true, true)
            }
            (Model::Reallocate, &[old, size], _) => self.reallocate(old, size),
            (Model::Free, &[object, ..], _) => return Some(self.code.effect(Op::Free(object))),
            (Model::Copy, &[target, source, length], _) => {
                self.code.effect(Op::Copy { target, source, length });
                target
            }
            (Model::Fill, &[target, byte, length], _) => {
                let byte = self.code.resize(byte, 8, Unsigned)?;
                self.code.effect(Op::Fill { target, byte, length });
                target
            }
            (Model::Absolute, &[value], _) => self.code.absolute(value),
            // A read through a copy of the address would miss what the library has set meanwhile.
            (Model::Errno, ..) if !call.uses.as_value => {
                let errno = Constant::Global(self.linker.made_up_variable(ERRNO, 32), 0);
                self.code.constant(errno)
            }
            (Model::Class(mask), &[value], &[Type::Int(width)]) => {
                let member = self.is_in_class(value, mask)?;
                self.code.resize(member, width, Unsigned)?
            }
            (Model::Nan, _, &[Type::Float(format)]) => self.code.float(Float::nan(format)),
            (Model::GuardAcquire, &[guard], &[Type::Int(width)]) => {
                let (state, unset) = (self.code.load(guard, Type::Int(8)), self.code.int(8, 0));
                let first = self.code.compare(IntPredicate::Equal, state, unset);
                self.code.resize(first, width, Unsigned)?
            }
            (Model::GuardRelease, &[guard], _) => {
                let set = self.code.int(8, 1);
                return Some(self.code.store(guard, set));
            }
            _ => return None,
        };
        Some(smallvec![value])
    }

    pub fn end_run(&mut self, reason: Stop) -> Scalars {
        self.mark(Mark::Stop(reason));
        self.code.stop(reason)
    }

    fn skip(&mut self, result: u64, types: &[Type]) -> Scalars {
        self.mark(Mark::Skip(result));
        match *types {
            [Type::Int(width)] => smallvec![self.code.int(width, result.into())],
            _ => self.zeros(types),
        }
    }

    fn draw(&mut self, name: &str, mask: u64, types: &[Type]) -> Option<Scalars> {
        let &[ty @ Type::Int(width @ ..=64)] = types else { return None };
        let mask = if mask == ANY { mask } else { mask & ANY >> (64 - width) >> 1 };
        self.mark(Mark::Draw(mask));
        let drawn = self.code.emit(Op::Draw(DrawReason::Library(name.into())), ty);
        if mask == ANY {
            return Some(smallvec![drawn]);
        }
        let mask = self.code.int(width, mask.into());
        Some(smallvec![self.code.arithmetic(IntOp::And, drawn, mask)])
    }

    fn heap_object(&mut self, size: ValueId, zeroed: bool, fallible: bool) -> ValueId {
        self.code.emit(Op::Allocate { size, zeroed, fallible }, Type::Pointer)
    }

    /// Bytes past the old end read as any bits, which is what the new object holds there.
    fn reallocate(&mut self, old: ValueId, size: ValueId) -> ValueId {
        let target = self.heap_object(size, false, true);
        let (null, done) = (self.code.constant(Constant::Null), self.code.new_block());
        for pointer in [old, target] {
            let missing = self.code.compare(IntPredicate::Equal, pointer, null);
            let (skipped, present) = self.code.fork(missing);
            self.code.block = skipped;
            self.code.jump(done, &[]);
            self.code.block = present;
        }
        self.code.effect(Op::Copy { target, source: old, length: size });
        self.code.jump(done, &[]);
        self.code.block = done;
        target
    }
}
