//! The enclosures of newlib against its builds for Cortex-M, run by qemu.
//!
//! Its packages are large, so it runs only by name: see `docs/math-libraries.md`.

mod measure;
mod operands;
mod probe;

use floatproof_float::{Format, MathLibrary};
use measure::assert_enclosed;
use probe::Build;

/// `long` has 32 bits, so a call of `lrint` or `lround` becomes a rounding and a conversion.
const CORTEX_M7: Build = Build {
    library: MathLibrary::Newlib,
    compiler: "arm-none-eabi-gcc -nostartfiles -mthumb -mcpu=cortex-m7 -mfloat-abi=hard",
    emulator: Some("qemu-arm"),
    formats: &[Format::BINARY32, Format::BINARY64],
    has_modes: true,
    lacks: "roundeven roundevenf nexttoward nexttowardf lrint lrintf lround lroundf",
};

#[test]
fn with_a_double_precision_unit() {
    assert_enclosed(&CORTEX_M7);
}

#[test]
fn with_a_single_precision_unit() {
    assert_enclosed(&Build {
        compiler: "arm-none-eabi-gcc -nostartfiles -mthumb -mcpu=cortex-m4 -mfloat-abi=hard",
        formats: &[Format::BINARY32],
        // `fmaf` computes in software doubles, which have no rounding directions.
        lacks: "roundevenf nexttowardf lrintf lroundf fmaf",
        ..CORTEX_M7
    });
}

#[test]
fn with_software_floats() {
    assert_enclosed(&Build {
        compiler: "arm-none-eabi-gcc -nostartfiles -mthumb -mcpu=cortex-m3",
        has_modes: false,
        // These end in a sum, which libgcc rounds wrongly for some doubles.
        lacks: "roundeven roundevenf nexttoward nexttowardf lrint lrintf lround lroundf fdim fma",
        ..CORTEX_M7
    });
}
