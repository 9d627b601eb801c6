//! The kinds of exception, by the names that reports store.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A way in which an operation goes wrong. The exceptions come first, by how serious they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Kind {
    /// A NaN is created.
    Invalid,
    /// An exact infinity comes from finite operands.
    DivideByZero,
    /// The rounded result is too large for its format.
    Overflow,
    /// A float does not fit the integer type that it is converted to.
    Conversion,
    /// A signed integer overflows, or an integer is divided by zero.
    Integer,
    /// An `assert` fails.
    Assert,
    /// The result is tiny and inexact.
    Underflow,
    /// The result is subnormal, exact or not.
    Subnormal,
    /// The code breaks what `--ensure` or an assumption states.
    Contract,
}

impl Kind {
    /// Every kind, in order.
    pub const ALL: &[Kind] = &[
        Kind::Invalid,
        Kind::DivideByZero,
        Kind::Overflow,
        Kind::Conversion,
        Kind::Integer,
        Kind::Assert,
        Kind::Underflow,
        Kind::Subnormal,
        Kind::Contract,
    ];

    /// One sentence on what it means.
    pub fn meaning(self) -> &'static str {
        match self {
            Kind::Invalid => "A floating-point operation creates a NaN.",
            Kind::DivideByZero => "Finite operands give an exact infinity, as in 1/0 or log(0).",
            Kind::Overflow => "A floating-point result is too large for its type.",
            Kind::Conversion => {
                "A floating-point value does not fit the integer type it is cast to."
            }
            Kind::Integer => "A signed integer overflows, or an integer is divided by zero.",
            Kind::Assert => "An assertion fails.",
            Kind::Underflow => "A floating-point result is tiny and loses precision.",
            Kind::Subnormal => "A floating-point result is subnormal.",
            Kind::Contract => "The code breaks what is ensured or assumed of it.",
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}
