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
    /// Whether each is even zero or between 1e-3 and 1e3.
    #[serde(default)]
    pub plain: bool,
    /// Whether it is an overflow on an input that is not plain. Almost any product of enough large
    /// numbers has one, so it says little of the algorithm.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub oversized: bool,
    /// Whether the bad value reaches a result.
    pub escapes: bool,
    /// What the bad value has become there, such as `NaN` after an overflow.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub result: Option<String>,
    /// Whether exact arithmetic would have been fine, or `Some(None)` if that is not known.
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
    /// What callers must keep to, if one simple rule on the input is broken.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub precondition: Option<Precondition>,
    /// The input.
    pub witness: Witness,
}

/// The groups of findings, the one most worth reading first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Group {
    /// A real caller gets a bad value where exact arithmetic would have been fine.
    Likely,
    /// Any other finding of a real caller. Mostly the input is outside the function's domain.
    Domain,
    /// The input is forged or extreme.
    Remote,
}

/// A rule on an input. Findings that break the same one have one cause.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Precondition {
    /// The function whose parameters it names; `None` if it names only globals.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub function: Option<String>,
    /// The rule in words, such as ``"`rate` must not be 0"``.
    pub text: String,
}

impl Precondition {
    /// A rule on the parameters of a function, or on globals.
    pub fn new(function: Option<String>, text: String) -> Self {
        Self { function, text }
    }

    /// The rule as a sentence on a witness whose last call is of `entry`.
    pub(crate) fn remark(&self, entry: &str) -> String {
        match self.function.as_deref().filter(|&own| own != entry) {
            Some(function) => format!("precondition of `{function}`: {}", self.text),
            None => format!("precondition: {}", self.text),
        }
    }
}

impl Finding {
    /// A finding of which nothing is known but its input and what confirmed it.
    pub fn new(witness: Witness, confirmed: Confirmed) -> Self {
        Self {
            confirmed,
            ordinary: false,
            plain: false,
            oversized: false,
            escapes: false,
            result: None,
            avoidable: None,
            message: String::new(),
            cause: String::new(),
            notes: Vec::new(),
            rests_on: Vec::new(),
            forged: Vec::new(),
            precondition: None,
            witness,
        }
    }

    /// The group that it belongs to.
    pub fn group(&self) -> Group {
        if !self.ordinary || !self.forged.is_empty() {
            Group::Remote
        } else if self.escapes && self.avoidable == Some(Some(true)) && !self.oversized {
            Group::Likely
        } else {
            Group::Domain
        }
    }

    /// Orders findings: the least is the most worth reading.
    pub(crate) fn rank(&self) -> impl Ord + use<> {
        let remoteness = (!self.forged.is_empty(), !self.ordinary, !self.rests_on.is_empty());
        // A rule that is simple to state is one that callers are likely to know.
        let is_obvious = self.precondition.is_some();
        (self.group(), remoteness, self.oversized, !self.escapes, is_obvious, !self.plain)
    }

    /// The sentences that follow the input in every format.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = self.notes.clone();
        remarks.extend(self.precondition.iter().map(|it| it.remark(&self.witness.function)));
        if !self.forged.is_empty() {
            remarks.push(format!("the input is forged: it {}", self.forged.join(", and ")));
        }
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
