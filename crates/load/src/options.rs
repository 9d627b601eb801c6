//! The options that select the code and its meaning. Their comments are the text of `--help`.

use std::path::PathBuf;

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use floatproof_report::ConditionClass;
use serde::{Deserialize, Serialize};

/// The code, its inputs and its arithmetic: all that gives a verdict its meaning.
#[derive(Args, Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Code {
    /// C, C++, Fortran or Rust files; without any, those of floatproof.toml or of the database
    #[arg(value_name = "SOURCE")]
    pub sources: Vec<PathBuf>,
    /// Compiler flags
    #[arg(last = true, value_name = "FLAGS")]
    pub flags: Vec<String>,
    /// compile_commands.json or its folder; by default it is looked for in . and build/
    #[arg(short = 'p', long, value_name = "PATH", help_heading = "Code")]
    pub database: Option<PathBuf>,
    /// Take the build's compiler for this one, as in arm-none-eabi-gcc or clang
    #[arg(long, value_name = "NAME", help_heading = "Code")]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub compiler: Option<String>,
    /// Leave out the database's flags that match, which must change nothing that the code computes
    #[arg(
        long = "ignore-flag",
        value_name = "GLOB",
        allow_hyphen_values = true,
        help_heading = "Code"
    )]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ignore_flags: Vec<String>,
    /// Start from the functions that match, static ones too, not from all external ones
    #[arg(long = "function", value_name = "GLOB", help_heading = "Code")]
    pub functions: Vec<String>,
    /// Run this function, or a call such as 'init(&filter, 0.5)', once, first
    #[arg(long, value_name = "FUNCTION", help_heading = "Code")]
    pub setup: Vec<String>,
    /// A linker flag for the native run, as in --link=-lblas
    #[arg(long, value_name = "FLAG", allow_hyphen_values = true, help_heading = "Code")]
    pub link: Vec<String>,
    /// The configuration; by default the nearest floatproof.toml in . or above it
    #[arg(long, value_name = "FILE", help_heading = "Code")]
    pub config: Option<PathBuf>,
    /// Read no floatproof.toml
    #[arg(long, conflicts_with = "config", help_heading = "Code")]
    pub no_config: bool,
    /// A C expression on parameters and globals that every input meets
    #[arg(long, value_name = "EXPRESSION", allow_hyphen_values = true, help_heading = "Inputs")]
    pub assume: Vec<String>,
    /// A C expression on `result`, parameters and globals that must hold when an entry returns
    #[arg(long, value_name = "EXPRESSION", allow_hyphen_values = true, help_heading = "Inputs")]
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ensure: Vec<String>,
    /// Let inputs be infinite or NaN too
    #[arg(long, help_heading = "Inputs")]
    pub non_finite: bool,
    /// Treat a configuration macro as an input of this C type
    #[arg(long = "symbolic-macro", value_name = "NAME:TYPE", help_heading = "Inputs")]
    pub symbolic_macros: Vec<String>,
    /// Accept every condition of these classes, so that proofs may rest on them
    #[arg(long, value_name = "LIST", value_delimiter = ',', value_parser = class_parser())]
    #[arg(help_heading = "Inputs")]
    pub trust: Vec<ConditionClass>,
    /// The rounding mode [default: nearest]
    #[arg(long, value_enum, value_name = "MODE", help_heading = "Arithmetic")]
    pub rounding: Option<Rounding>,
    /// Subnormal operands and results are zero, as on many embedded processors
    #[arg(long, help_heading = "Arithmetic")]
    pub flush_to_zero: bool,
    /// Any product may be fused into a sum, even where the build does not show that
    #[arg(long, help_heading = "Arithmetic")]
    pub fma: bool,
}

fn class_parser() -> impl TypedValueParser<Value = ConditionClass> {
    let classes = || ConditionClass::ALL.iter().copied();
    let values = classes().map(|class| PossibleValue::new(class.name()).help(class.meaning()));
    PossibleValuesParser::new(values)
        .try_map(move |name| classes().find(|class| class.name() == name).ok_or("it is no class"))
}

/// A rounding mode of C's `fenv.h`.
#[derive(ValueEnum, Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Rounding {
    /// To nearest, ties to even
    #[default]
    Nearest,
    /// Toward plus infinity
    #[value(alias = "upward")]
    Up,
    /// Toward minus infinity
    #[value(alias = "downward")]
    Down,
    /// Toward zero
    #[value(alias = "toward-zero")]
    Zero,
}

impl From<Rounding> for floatproof_float::Rounding {
    fn from(rounding: Rounding) -> Self {
        match rounding {
            Rounding::Nearest => Self::NearestEven,
            Rounding::Up => Self::TowardPositive,
            Rounding::Down => Self::TowardNegative,
            Rounding::Zero => Self::TowardZero,
        }
    }
}

/// A rounding mode as reports name it among their assumptions.
pub fn rounding_name(rounding: Rounding) -> &'static str {
    match rounding {
        Rounding::Nearest => "round to nearest",
        Rounding::Up => "round up",
        Rounding::Down => "round down",
        Rounding::Zero => "round toward zero",
    }
}
