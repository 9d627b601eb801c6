//! The math libraries whose behaviour is known, and the modes that they run in.

use std::fmt;

use crate::{MathFunction, Rounding};

/// An implementation of C's math library.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum MathLibrary {
    /// The GNU C library, which is also the host's.
    #[default]
    Glibc,
    /// musl.
    Musl,
    /// newlib, which GCC's bare-metal toolchains come with.
    Newlib,
    /// Any other. It is taken to do only what one of the known ones may do.
    Unknown,
}

impl MathLibrary {
    /// The one that a build links, by its target's triple and its compiler's command.
    pub fn of(triple: &str, compiler: &str, flags: &[String]) -> Self {
        let compiler = compiler.rsplit(['/', '\\']).next().unwrap_or_default();
        // GCC's specs files choose the C library.
        let specs = flags.iter().filter(|flag| flag.ends_with(".specs")).map(String::as_str);
        let names = specs.chain([triple, compiler]);
        let mentions = |word| names.clone().any(|name| name.contains(word));
        let is_bare = ["-none-eabi", "-elf"].iter().any(|word| compiler.contains(word));
        let is_gcc = ["-gcc", "-g++", "-gfortran"].iter().any(|word| compiler.contains(word));
        if ["picolibc", "uclibc", "android", "zephyr", "avr"].into_iter().any(mentions) {
            Self::Unknown
        } else if mentions("musl") {
            Self::Musl
        } else if mentions("newlib") || is_bare && is_gcc {
            Self::Newlib
        } else if triple.contains("-linux-gnu") || triple.ends_with("-linux") {
            Self::Glibc
        } else {
            Self::Unknown
        }
    }

    /// Whether it may behave as the known library `other` does.
    pub fn may_be(self, other: Self) -> bool {
        self == other || self == Self::Unknown
    }
}

impl fmt::Display for MathLibrary {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Glibc => "glibc",
            Self::Musl => "musl",
            Self::Newlib => "newlib",
            Self::Unknown => "unknown",
        })
    }
}

/// What the result of a math function depends on besides its operands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct MathMode {
    /// The library that computes it.
    pub library: MathLibrary,
    /// The rounding direction.
    pub rounding: Rounding,
    /// Whether the processor reads subnormal operands as zero, and flushes tiny results.
    pub flush_to_zero: bool,
}

impl MathMode {
    /// Whether a function may or may not flush its operands and its result. One that is an
    /// instruction, or plain arithmetic, flushes as any other operation does.
    pub fn may_skip_flush(self, function: MathFunction) -> bool {
        self.flush_to_zero
            && match function {
                MathFunction::Sqrt => self.library.may_be(MathLibrary::Newlib),
                MathFunction::Fma => self.library.may_be(MathLibrary::Musl),
                _ => !function.is_on_sign(),
            }
    }
}

impl From<Rounding> for MathMode {
    /// The host's library, with gradual underflow.
    fn from(rounding: Rounding) -> Self {
        Self { rounding, ..Self::default() }
    }
}

#[cfg(test)]
mod tests {
    use super::MathLibrary::{self, Glibc, Musl, Newlib, Unknown};

    #[test]
    fn a_build_names_its_library() {
        for (triple, command, library) in [
            ("x86_64-pc-linux-gnu", "", Glibc),
            ("x86_64-redhat-linux", "/home/musl/bin/cc", Glibc),
            ("armv7-unknown-linux-gnueabihf", "arm-none-linux-gnueabihf-gcc", Glibc),
            ("x86_64-pc-linux-gnu", "/usr/bin/musl-gcc", Musl),
            ("x86_64-pc-linux-gnu", "gcc -specs /usr/lib/musl-gcc.specs", Musl),
            ("aarch64-unknown-linux-musl", "clang", Musl),
            ("thumbv7em-none-unknown-eabihf", "arm-none-eabi-gcc --specs=nano.specs", Newlib),
            ("riscv32-unknown-unknown-elf", "C:\\bin\\riscv32-unknown-elf-g++.exe", Newlib),
            ("thumbv7em-none-unknown-eabihf", "arm-none-eabi-gcc --specs=picolibc.specs", Unknown),
            ("thumbv7em-none-unknown-eabihf", "clang", Unknown),
            ("aarch64-unknown-linux-android", "clang", Unknown),
            ("avr", "avr-gcc", Unknown),
        ] {
            let words: Vec<String> = command.split(' ').map(Into::into).collect();
            assert_eq!(MathLibrary::of(triple, &words[0], &words[1..]), library, "{command}");
        }
    }
}
