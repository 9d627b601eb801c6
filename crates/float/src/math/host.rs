//! Calls into the host's math library, with its flags read around each call.
#![allow(unsafe_code)]

use std::ffi::{CString, c_int};
use std::mem::transmute;
use std::sync::LazyLock;

use crate::{Flags, Float, Format, MathFunction, MathValue, Rounding};

// SAFETY: these are the prototypes of C's `fenv.h`, and any argument is harmless.
unsafe extern "C" {
    safe fn feclearexcept(mask: c_int) -> c_int;
    safe fn fetestexcept(mask: c_int) -> c_int;
    fn fesetround(mode: c_int) -> c_int;
}

/// The target's values of the macros of `fenv.h`.
struct Fenv {
    /// In the order of [`FLAGS`].
    flags: [c_int; 5],
    upward: c_int,
    downward: c_int,
    toward_zero: c_int,
}

#[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
const FENV: Fenv = Fenv {
    flags: [0x01, 0x04, 0x08, 0x10, 0x20],
    upward: 0x800,
    downward: 0x400,
    toward_zero: 0xc00,
};
#[cfg(target_arch = "aarch64")]
const FENV: Fenv = Fenv {
    flags: [0x01, 0x02, 0x04, 0x08, 0x10],
    upward: 0x40_0000,
    downward: 0x80_0000,
    toward_zero: 0xc0_0000,
};

const FLAGS: [Flags; 5] =
    [Flags::INVALID, Flags::DIVIDE_BY_ZERO, Flags::OVERFLOW, Flags::UNDERFLOW, Flags::INEXACT];
const TO_NEAREST: c_int = 0;
const FORMATS: [Format; 3] = [Format::BINARY64, Format::BINARY32, Format::X87];

/// Symbols are looked up at run time, because linking would let Rust's own runtime supply some of
/// them, and let the optimiser move or fold the calls.
static ADDRESSES: LazyLock<Vec<[usize; 3]>> = LazyLock::new(|| {
    // SAFETY: the name is a C string, and the library is one that the process already uses.
    let handle = unsafe { libc::dlopen(c"libm.so.6".as_ptr(), libc::RTLD_NOW) };
    let handle = if handle.is_null() { libc::RTLD_DEFAULT } else { handle };
    let look_up = |function: MathFunction, format| match CString::new(function.c_name(format)) {
        // SAFETY: the handle is valid and is never closed, and the name is a C string.
        Ok(name) if !function.name().contains('.') => unsafe {
            libc::dlsym(handle, name.as_ptr()) as usize
        },
        _ => 0,
    };
    MathFunction::ALL
        .iter()
        .map(|&function| FORMATS.map(|format| look_up(function, format)))
        .collect()
});

/// The address of the host's function, if it has one that [`call`] can reach.
pub(super) fn address(function: MathFunction, format: Format) -> Option<usize> {
    if format == Format::X87 && !cfg!(all(target_arch = "x86_64", unix)) {
        return None;
    }
    let column = FORMATS.iter().position(|&known| known == format)?;
    Some(ADDRESSES[function as usize][column]).filter(|&address| address != 0)
}

/// The operands of an approximate function, in the three shapes that those have.
#[derive(Clone, Copy)]
enum Call<T> {
    Unary(T),
    Binary(T, T),
    Order(c_int, T),
}

impl<T> Call<T> {
    fn map<U>(self, convert: impl Fn(T) -> U) -> Call<U> {
        match self {
            Self::Unary(x) => Call::Unary(convert(x)),
            Self::Binary(x, y) => Call::Binary(convert(x), convert(y)),
            Self::Order(n, x) => Call::Order(n, convert(x)),
        }
    }

    /// # Safety
    /// `address` must be a C function that takes these operands and returns a `T`.
    unsafe fn invoke(self, address: usize) -> T {
        // SAFETY: the caller vouches for the function's type.
        unsafe {
            match self {
                Self::Unary(x) => transmute::<usize, extern "C" fn(T) -> T>(address)(x),
                Self::Binary(x, y) => transmute::<usize, extern "C" fn(T, T) -> T>(address)(x, y),
                Self::Order(n, x) => {
                    transmute::<usize, extern "C" fn(c_int, T) -> T>(address)(n, x)
                }
            }
        }
    }
}

#[cfg(all(target_arch = "x86_64", unix))]
impl Call<u128> {
    /// Rust has no `long double`, so the System V call is spelled out: such operands go on the
    /// stack, 16 bytes each, and the result comes back on the x87 stack.
    ///
    /// # Safety
    /// `address` must be a C function that takes these operands and returns a `long double`.
    unsafe fn invoke_x87(self, address: usize) -> u128 {
        let (order, mut slots) = match self {
            Self::Unary(x) => (0, [x, 0]),
            Self::Binary(x, y) => (0, [x, y]),
            Self::Order(n, x) => (n, [x, 0]),
        };
        // SAFETY: the stack stays aligned and is restored, r12 survives the call and points at 32
        // bytes of ours, the x87 stack is left empty, and the caller vouches for the function.
        unsafe {
            std::arch::asm!(
                "push qword ptr [r12 + 24]",
                "push qword ptr [r12 + 16]",
                "push qword ptr [r12 + 8]",
                "push qword ptr [r12]",
                "call rax",
                "fstp tbyte ptr [r12]",
                "add rsp, 32",
                in("rax") address,
                in("edi") order,
                in("r12") slots.as_mut_ptr(),
                clobber_abi("C"),
            );
        }
        slots[0]
    }
}

/// Calls the host's function in the current floating-point environment.
pub(super) fn call(
    function: MathFunction,
    format: Format,
    operands: &[MathValue],
) -> Option<Float> {
    use crate::MathType as T;
    use MathValue::{Float as Real, Int};
    let call = match (function.signature().operands, operands) {
        _ if function.is_exact() => return None,
        ([T::Float], &[Real(x)]) => Call::Unary(x),
        ([T::Float, T::Float], &[Real(x), Real(y)]) => Call::Binary(x, y),
        ([T::Int, T::Float], &[Int(n), Real(x)]) => Call::Order(n as c_int, x),
        _ => return None,
    };
    let address = address(function, format)?;
    // SAFETY: the address is that of the C function for this format, every approximate function
    // returns that format, and `call` has the shape of its signature.
    unsafe {
        match format {
            Format::BINARY64 => Some(Float::from_f64(call.map(Float::to_f64).invoke(address))),
            Format::BINARY32 => Some(Float::from_f32(call.map(Float::to_f32).invoke(address))),
            #[cfg(all(target_arch = "x86_64", unix))]
            Format::X87 => Some(Float::from_x87(call.map(Float::to_x87).invoke_x87(address))),
            _ => None,
        }
    }
}

/// Runs `call`, which must do no floating-point arithmetic in Rust, under `rounding`.
pub(super) fn observe(
    rounding: Rounding,
    call: impl FnOnce() -> Option<Float>,
) -> Option<(Float, Flags)> {
    let Fenv { flags: masks, upward, downward, toward_zero } = FENV;
    let mode = match rounding {
        Rounding::NearestEven => TO_NEAREST,
        Rounding::NearestAway => return None,
        Rounding::TowardPositive => upward,
        Rounding::TowardNegative => downward,
        Rounding::TowardZero => toward_zero,
    };
    let switch_to = |wanted| {
        if mode != TO_NEAREST {
            // SAFETY: only foreign code computes until the default direction is restored below.
            unsafe { fesetround(wanted) };
        }
    };
    let all = masks.iter().sum();
    switch_to(mode);
    feclearexcept(all);
    let result = call();
    let raised = fetestexcept(all);
    switch_to(TO_NEAREST);
    let flags = masks
        .into_iter()
        .zip(FLAGS)
        .fold(Flags::NONE, |flags, (mask, flag)| flags | flag.when(raised & mask != 0));
    Some((result?, flags))
}
