//! The error bounds of each math library. `tests/libraries` measures them.

use floatproof_float::{Format, MathFunction as F, MathLibrary};

/// The greatest bound that glibc needs.
pub(super) const ORDINARY: u32 = 32;

/// How many floats a library's result may lie from the correctly rounded one, at nearest-even.
/// The other rounding directions are allowed four times as many.
pub fn error_bound(function: F, format: Format, library: MathLibrary) -> u32 {
    let (musl, newlib) = (library.may_be(MathLibrary::Musl), library.may_be(MathLibrary::Newlib));
    match (function, format) {
        // Their error grows with the result's logarithm.
        (F::Exp10 | F::Expm1 | F::Pow | F::Sinh, Format::X87) if musl => 1 << 17,
        (F::Pow | F::Tgamma, Format::BINARY32) if newlib => 1 << 9,
        (F::Pow | F::Tgamma, Format::BINARY64) if newlib => 1 << 12,
        (F::Erfc, Format::BINARY32) if newlib => 1 << 7,
        _ => glibc_bound(function),
    }
}

pub(super) fn glibc_bound(function: F) -> u32 {
    match function {
        _ if function.is_exact() => 0,
        F::Lgamma | F::Tgamma | F::Erfc | F::J0 | F::J1 | F::Jn | F::Y0 | F::Y1 | F::Yn => ORDINARY,
        F::Acosh | F::Asinh | F::Atanh | F::Cosh | F::Sinh | F::Tan | F::Tanh => 8,
        F::Cbrt | F::Exp10 | F::Expm1 | F::Log10 | F::Log1p => 8,
        _ => 4,
    }
}
