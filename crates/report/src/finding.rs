//! An input that raises an exception, and what came of it.

use serde::{Deserialize, Deserializer, Serialize};

use crate::{Witness, listed};

/// An input that raises an exception, and what came of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Finding {
    /// What ran the witness and saw the exception.
    pub confirmed: Confirmed,
    /// Whether each floating input is zero or between 1e-9 and 1e9 in magnitude.
    pub ordinary: bool,
    /// Whether the bad value reaches a result.
    pub escapes: bool,
    /// For overflow and underflow: whether the entry's true result is in the normal range, or
    /// `Some(None)` if that is not known.
    #[serde(default, deserialize_with = "present", skip_serializing_if = "Option::is_none")]
    pub avoidable: Option<Option<bool>>,
    /// The operation with its operands and its result, such as `acosf(1.0000001) is NaN`.
    #[serde(default)]
    pub message: String,
    /// What is wrong with the operands, such as `argument is above 1`.
    #[serde(default)]
    pub cause: String,
    /// Further facts, one sentence each.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub notes: Vec<String>,
    /// The stubs and globals whose values the witness chooses. The real ones may never be so.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub rests_on: Vec<String>,
    /// What the witness does that no ordinary caller would, such as setting a field directly.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub forged: Vec<String>,
    /// The input.
    pub witness: Witness,
}

impl Finding {
    /// A finding of which nothing is known but its input and what confirmed it.
    pub fn new(witness: Witness, confirmed: Confirmed) -> Self {
        Self {
            confirmed,
            ordinary: false,
            escapes: false,
            avoidable: None,
            message: String::new(),
            cause: String::new(),
            notes: Vec::new(),
            rests_on: Vec::new(),
            forged: Vec::new(),
            witness,
        }
    }

    /// Orders findings: the least is the most worth reading.
    pub(crate) fn rank(&self) -> impl Ord + use<> {
        (!self.ordinary, !self.rests_on.is_empty(), !self.escapes)
    }

    /// The sentences that follow the input in every format.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = self.notes.clone();
        if !self.rests_on.is_empty() {
            remarks.push(format!(
                "rests on {}; if that cannot happen, say so in floatproof.toml",
                listed(&self.rests_on)
            ));
        }
        remarks.push(self.confirmed.describe().into());
        remarks
    }
}

/// Keeps a `null` apart from a missing field.
fn present<'de, D: Deserializer<'de>>(input: D) -> Result<Option<Option<bool>>, D::Error> {
    Option::deserialize(input).map(Some)
}

/// What ran an input and saw its effect.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Confirmed {
    /// Code that the compiler built for this machine.
    Native,
    /// The interpreter.
    Interpreter,
}

impl Confirmed {
    /// The same in words.
    pub fn describe(self) -> &'static str {
        match self {
            Confirmed::Native => "confirmed by running the compiled code",
            Confirmed::Interpreter => "confirmed by the interpreter only",
        }
    }
}
