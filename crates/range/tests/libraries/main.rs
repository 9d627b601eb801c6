//! The enclosures of glibc and musl against those libraries, in every mode.

mod measure;
mod operands;
mod probe;

use floatproof_float::{Format, MathLibrary};
use measure::assert_enclosed;
use probe::Build;

const FORMATS: &[Format] = if cfg!(target_arch = "x86_64") {
    &[Format::BINARY32, Format::BINARY64, Format::X87]
} else {
    &[Format::BINARY32, Format::BINARY64]
};

#[test]
fn glibc_keeps_its_bounds() {
    assert_enclosed(&Build {
        library: MathLibrary::Glibc,
        compiler: "gcc",
        emulator: None,
        formats: FORMATS,
        has_modes: true,
        lacks: "",
    });
}

/// Its `fmal` is not modelled.
#[test]
fn musl_keeps_its_bounds() {
    assert_enclosed(&Build {
        library: MathLibrary::Musl,
        compiler: "musl-gcc -static",
        emulator: None,
        formats: FORMATS,
        has_modes: true,
        lacks: "fmal roundeven roundevenf roundevenl j0l j1l jnl y0l y1l ynl",
    });
}
