//! What depends on the target's processor, and is not in LLVM's data layout.

use floatproof_float::{Format, Rounding};

use crate::Signedness;

/// A family of processors.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Processor {
    /// 32-bit x86.
    X86_32,
    /// x86-64.
    X86_64,
    /// 32-bit Arm, Thumb included.
    Arm32,
    /// AArch64.
    Arm64,
    /// RISC-V of any width.
    RiscV,
    /// Any other.
    Other,
}

impl Processor {
    /// The one that a target triple begins with.
    pub fn of(triple: &str) -> Self {
        match triple.split('-').next().unwrap_or_default() {
            "i386" | "i486" | "i586" | "i686" => Self::X86_32,
            name if name.starts_with("x86_64") => Self::X86_64,
            name if name.starts_with("aarch64") || name.starts_with("arm64") => Self::Arm64,
            name if name.starts_with("arm") || name.starts_with("thumb") => Self::Arm32,
            name if name.starts_with("riscv") => Self::RiscV,
            _ => Self::Other,
        }
    }

    /// Whether it is an x86 of either width.
    pub fn is_x86(self) -> bool {
        matches!(self, Self::X86_32 | Self::X86_64)
    }

    /// The format of `long double`, on Linux and on bare metal.
    pub fn long_double(self) -> Format {
        match self {
            Self::X86_32 | Self::X86_64 => Format::X87,
            Self::Arm64 | Self::RiscV => Format::BINARY128,
            Self::Arm32 | Self::Other => Format::BINARY64,
        }
    }

    /// The sign of a plain `char`, on Linux and on bare metal.
    pub fn plain_char(self) -> Signedness {
        match self {
            Self::Arm32 | Self::Arm64 | Self::RiscV => Signedness::Unsigned,
            Self::X86_32 | Self::X86_64 | Self::Other => Signedness::Signed,
        }
    }

    /// The value of `FE_TONEAREST` or its like; `None` if it is not known.
    pub fn rounding_code(self, rounding: Rounding) -> Option<u64> {
        let [down, up, to_zero] = match self {
            Self::X86_32 | Self::X86_64 => [0x400, 0x800, 0xc00],
            Self::Arm32 | Self::Arm64 => [2 << 22, 1 << 22, 3 << 22],
            Self::RiscV => [2, 3, 1],
            Self::Other => return None,
        };
        match rounding {
            Rounding::NearestEven => Some(0),
            Rounding::TowardNegative => Some(down),
            Rounding::TowardPositive => Some(up),
            Rounding::TowardZero => Some(to_zero),
            Rounding::NearestAway => None,
        }
    }
}
