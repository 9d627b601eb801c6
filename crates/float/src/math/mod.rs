//! The functions of C's math library.
//!
//! All are pure. One that also writes through a pointer is split into a function for each result:
//!
//! | C | returns | stores |
//! |---|---|---|
//! | `frexp` | `FrexpFraction` | `FrexpExponent` |
//! | `modf` | `ModfFraction` | `Trunc` |
//! | `remquo` | `Remainder` | `RemquoQuotient` |
//! | `lgamma_r` | `Lgamma` | `LgammaSign` |
//! | `sincos` | | `Sin`, `Cos` |

mod exact;
mod host;
mod library;

use std::fmt;

pub use library::{MathLibrary, MathMode};

use crate::{Flags, Float, Format, Rounding};

/// The type of a math function's operand or result.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MathType {
    /// A float of the function's format.
    Float,
    /// C's `int`, of 32 bits.
    Int,
    /// C's `long` or `long long`, of 64 bits.
    Long,
    /// C's `long double`, whatever the function's format.
    LongDouble,
}

/// An operand or result of a math function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum MathValue {
    /// A floating-point value.
    Float(Float),
    /// An integer, sign-extended.
    Int(i64),
}

/// The types that a math function takes and returns.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Signature {
    /// The operands, in C's order.
    pub operands: &'static [MathType],
    /// The result.
    pub result: MathType,
}

impl Signature {
    const UNARY: Self = Self::new(&[MathType::Float], MathType::Float);
    const BINARY: Self = Self::new(&[MathType::Float; 2], MathType::Float);
    const TERNARY: Self = Self::new(&[MathType::Float; 3], MathType::Float);
    const TO_INT: Self = Self::new(&[MathType::Float], MathType::Int);
    const TO_LONG: Self = Self::new(&[MathType::Float], MathType::Long);
    const ORDER: Self = Self::new(&[MathType::Int, MathType::Float], MathType::Float);
    const SCALE: Self = Self::new(&[MathType::Float, MathType::Int], MathType::Float);
    const SCALE_LONG: Self = Self::new(&[MathType::Float, MathType::Long], MathType::Float);
    const TOWARD: Self = Self::new(&[MathType::Float, MathType::LongDouble], MathType::Float);
    const QUOTIENT: Self = Self::new(&[MathType::Float; 2], MathType::Int);

    const fn new(operands: &'static [MathType], result: MathType) -> Self {
        Self { operands, result }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Nature {
    /// Exactly specified, and raises nothing for any operand but a signalling NaN.
    Quiet,
    /// Exactly specified.
    Exact,
    /// Differs between libraries.
    Approximate,
}

macro_rules! math_functions {
    ($($variant:ident $name:literal $signature:ident $nature:ident,)*) => {
        /// A function of C99's real `math.h`, or a common extension.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum MathFunction {
            $(#[doc = concat!("`", $name, "`")] $variant,)*
        }

        impl MathFunction {
            /// Every function, in the order of the variants.
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            const fn row(self) -> (&'static str, Signature, Nature) {
                match self {
                    $(Self::$variant => ($name, Signature::$signature, Nature::$nature),)*
                }
            }
        }
    };
}

math_functions! {
    Acos "acos" UNARY Approximate,
    Acosh "acosh" UNARY Approximate,
    Asin "asin" UNARY Approximate,
    Asinh "asinh" UNARY Approximate,
    Atan "atan" UNARY Approximate,
    Atan2 "atan2" BINARY Approximate,
    Atanh "atanh" UNARY Approximate,
    Cbrt "cbrt" UNARY Approximate,
    Ceil "ceil" UNARY Quiet,
    Copysign "copysign" BINARY Quiet,
    Cos "cos" UNARY Approximate,
    Cosh "cosh" UNARY Approximate,
    Erf "erf" UNARY Approximate,
    Erfc "erfc" UNARY Approximate,
    Exp "exp" UNARY Approximate,
    Exp10 "exp10" UNARY Approximate,
    Exp2 "exp2" UNARY Approximate,
    Expm1 "expm1" UNARY Approximate,
    Fabs "fabs" UNARY Quiet,
    Fdim "fdim" BINARY Exact,
    Floor "floor" UNARY Quiet,
    Fma "fma" TERNARY Exact,
    Fmax "fmax" BINARY Quiet,
    Fmin "fmin" BINARY Quiet,
    Fmod "fmod" BINARY Exact,
    FrexpExponent "frexp.exponent" TO_INT Quiet,
    FrexpFraction "frexp.fraction" UNARY Quiet,
    Hypot "hypot" BINARY Approximate,
    Ilogb "ilogb" TO_INT Exact,
    J0 "j0" UNARY Approximate,
    J1 "j1" UNARY Approximate,
    Jn "jn" ORDER Approximate,
    Ldexp "ldexp" SCALE Exact,
    Lgamma "lgamma" UNARY Approximate,
    LgammaSign "lgamma.sign" TO_INT Quiet,
    Llrint "llrint" TO_LONG Exact,
    Llround "llround" TO_LONG Exact,
    Log "log" UNARY Approximate,
    Log10 "log10" UNARY Approximate,
    Log1p "log1p" UNARY Approximate,
    Log2 "log2" UNARY Approximate,
    Logb "logb" UNARY Exact,
    Lrint "lrint" TO_LONG Exact,
    Lround "lround" TO_LONG Exact,
    ModfFraction "modf.fraction" UNARY Quiet,
    Nearbyint "nearbyint" UNARY Quiet,
    Nextafter "nextafter" BINARY Exact,
    Nexttoward "nexttoward" TOWARD Exact,
    Pow "pow" BINARY Approximate,
    Remainder "remainder" BINARY Exact,
    RemquoQuotient "remquo.quotient" QUOTIENT Quiet,
    Rint "rint" UNARY Quiet,
    Round "round" UNARY Quiet,
    Roundeven "roundeven" UNARY Quiet,
    Scalbln "scalbln" SCALE_LONG Exact,
    Scalbn "scalbn" SCALE Exact,
    Sin "sin" UNARY Approximate,
    Sinh "sinh" UNARY Approximate,
    Sqrt "sqrt" UNARY Exact,
    Tan "tan" UNARY Approximate,
    Tanh "tanh" UNARY Approximate,
    Tgamma "tgamma" UNARY Approximate,
    Trunc "trunc" UNARY Quiet,
    Y0 "y0" UNARY Approximate,
    Y1 "y1" UNARY Approximate,
    Yn "yn" ORDER Approximate,
}

impl MathFunction {
    /// The function and format that a C name stands for; the suffix `l` means [`Format::X87`].
    /// `None` also for the functions that take a pointer.
    pub fn from_name(name: &str) -> Option<(Self, Format)> {
        let find = |base: &str| match base {
            "drem" => Some(Self::Remainder),
            "gamma" => Some(Self::Lgamma),
            "pow10" => Some(Self::Exp10),
            _ => Self::ALL.iter().copied().find(|function| function.name() == base),
        };
        [
            ("", Format::BINARY64),
            ("f", Format::BINARY32),
            ("l", Format::X87),
            ("f128", Format::BINARY128),
        ]
        .into_iter()
        .find_map(|(suffix, format)| Some((find(name.strip_suffix(suffix)?)?, format)))
    }

    /// The C name of the `double` version; a part of a split function is named as `frexp.exponent`.
    pub const fn name(self) -> &'static str {
        self.row().0
    }

    /// The C name of the version for `format`, such as `sinf`.
    pub fn c_name(self, format: Format) -> String {
        let base = self.name().split_once('.').map_or(self.name(), |(base, _)| base);
        match format {
            Format::BINARY64 => base.to_owned(),
            Format::BINARY32 => format!("{base}f"),
            Format::X87 => format!("{base}l"),
            _ => format!("{base}f{}", format.width()),
        }
    }

    /// The types of the operands and the result.
    pub const fn signature(self) -> Signature {
        self.row().1
    }

    /// Whether some operands, signalling NaNs aside, raise a flag other than inexact.
    pub fn can_raise(self) -> bool {
        self.row().2 != Nature::Quiet
    }

    /// Whether it only changes the sign bit, in any mode.
    pub fn is_on_sign(self) -> bool {
        matches!(self, Self::Fabs | Self::Copysign)
    }

    /// Whether the standard fixes the result, so that it is the same in every library.
    pub fn is_exact(self) -> bool {
        self.row().2 != Nature::Approximate
    }

    /// The result and the flags raised. Exact functions are computed here, the others by the
    /// host's library.
    ///
    /// `None` if the host has no such function for this format and rounding direction, or if the
    /// operands do not match the signature.
    pub fn evaluate(
        self,
        format: Format,
        rounding: Rounding,
        operands: &[MathValue],
    ) -> Option<(MathValue, Flags)> {
        if self.is_exact() {
            exact::evaluate(self, rounding, operands)
        } else {
            let (result, flags) = host::observe(rounding, || host::call(self, format, operands))?;
            Some((MathValue::Float(result.canonical()), flags))
        }
    }

    /// The host's result at nearest-even for a function that is not exact. It is faster than
    /// [`Self::evaluate`], because it does not read the flags.
    pub fn approximate(self, format: Format, operands: &[MathValue]) -> Option<Float> {
        host::call(self, format, operands).map(Float::canonical)
    }

    /// Whether the host's library has this function for `format`, and can be called with it.
    pub fn is_on_host(self, format: Format) -> bool {
        host::address(self, format).is_some()
    }

    /// The address of the host's C function for binary32 or binary64, whose type is
    /// [`Self::signature`]. `None` for other formats and for the parts of split functions.
    pub fn host_address(self, format: Format) -> Option<usize> {
        host::address(self, format).filter(|_| {
            matches!(format, Format::BINARY32 | Format::BINARY64) && self != Self::Nexttoward
        })
    }
}

impl fmt::Display for MathFunction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
