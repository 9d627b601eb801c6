//! The report of `floatproof check`.

use std::fmt;

use serde::{Deserialize, Deserializer, Serialize};

use crate::{Earlier, Header, Picture, Place, Witness};

/// The verdicts on all checks that the entries reach.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// The run.
    #[serde(flatten)]
    pub header: Header,
    /// In source order.
    pub checks: Vec<Check>,
    /// Where entries of one or two inputs fail. Only the HTML page shows them.
    #[serde(skip)]
    pub pictures: Vec<Picture>,
}

impl Report {
    /// Every check that raises, the one most worth reading first.
    pub fn findings(&self) -> Vec<(&Check, &Finding)> {
        let mut findings: Vec<_> =
            self.checks.iter().filter_map(|check| Some((check, check.finding()?))).collect();
        findings.sort_by_key(|&(check, finding)| (finding.rank(), check.kind));
        findings
    }

    /// Puts the checks in source order.
    pub fn sort(&mut self) {
        self.checks.sort_by(|a, b| (a.site(), a.kind).cmp(&(b.site(), b.kind)));
    }
}

/// One operation, one way in which it could go wrong, and the answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Check {
    /// Stays the same when lines move or the code is checked out elsewhere.
    pub id: String,
    /// The operator, or the start of the call.
    #[serde(flatten)]
    pub place: Place,
    /// Tells apart the operations at one place, as in a macro.
    #[serde(default)]
    pub ordinal: u32,
    /// The function that the operation is written in.
    #[serde(default)]
    pub function: String,
    /// An operator, a function's name, or a cast.
    #[serde(default)]
    pub operation: String,
    /// The exception.
    pub kind: Kind,
    /// The answer.
    #[serde(flatten)]
    pub verdict: Verdict,
    /// The answer for one shard's entries, if entries of other shards reach the check too.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub in_shard: Option<Verdict>,
    /// Why the user accepts this exception.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub suppressed: Option<String>,
    /// What the baseline said of it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub baseline: Option<Earlier>,
}

impl Check {
    /// The finding, if the check raises.
    pub fn finding(&self) -> Option<&Finding> {
        match &self.verdict {
            Verdict::Raises(finding) => Some(finding),
            _ => None,
        }
    }

    /// What the checks of one operation have in common.
    pub fn site(&self) -> (&Place, u32, &str, &str) {
        (&self.place, self.ordinal, &self.function, &self.operation)
    }
}

/// A way in which an operation goes wrong, the most serious first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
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
}

impl Kind {
    /// Every kind, in order.
    pub const ALL: [Kind; 8] = [
        Kind::Invalid,
        Kind::DivideByZero,
        Kind::Overflow,
        Kind::Conversion,
        Kind::Integer,
        Kind::Assert,
        Kind::Underflow,
        Kind::Subnormal,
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
        }
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

/// The answer to one check.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "verdict", rename_all = "kebab-case")]
pub enum Verdict {
    /// An input raises it.
    Raises(Box<Finding>),
    /// No run raises it.
    Safe {
        /// Whether that is because no run gets there.
        #[serde(default, skip_serializing_if = "std::ops::Not::not")]
        unreachable: bool,
    },
    /// No run raises it within a bound.
    Bounded {
        /// The most turns of each loop that were considered.
        loop_bound: u32,
    },
    /// Neither a witness nor a proof was found.
    Unknown(Open),
}

impl Verdict {
    /// Whether it is a proof.
    pub fn is_safe(&self) -> bool {
        matches!(self, Verdict::Safe { .. })
    }

    /// The answer in a few words.
    pub fn describe(&self) -> String {
        match self {
            Verdict::Raises(finding) => format!("raises: {}", finding.message),
            Verdict::Safe { unreachable: false } => "proved safe".into(),
            Verdict::Safe { unreachable: true } => "safe, because no run reaches it".into(),
            Verdict::Bounded { loop_bound } => format!(
                "bounded: no run raises it within {loop_bound} turns of each loop; \
                 raise --loop-bound to look further"
            ),
            Verdict::Unknown(open) => format!("unknown: {}", open.help),
        }
    }
}

/// Why a question is still open, and what would help.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Open {
    /// The cause.
    pub reason: OpenReason,
    /// The cause and the remedy in words.
    #[serde(default)]
    pub help: String,
}

/// Why a question is still open.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum OpenReason {
    /// A run may pass a construct that is not modelled.
    Unsupported,
    /// The interpreter and the compiled code disagree on a witness.
    Unconfirmed,
    /// The run ended before it got to an entry that reaches this.
    Stopped,
    /// The budget ran out.
    Budget,
    /// Entries of other shards reach it too.
    OtherShards,
}

impl From<OpenReason> for Open {
    fn from(reason: OpenReason) -> Self {
        let help = match reason {
            OpenReason::Unsupported => "it depends on code that is not modelled",
            OpenReason::Unconfirmed => {
                "an input was found, but the compiled code did not confirm it; \
                 check --link and the compiler flags"
            }
            OpenReason::Stopped => {
                "the run ended before it got there; allow more --time or --memory"
            }
            OpenReason::Budget => {
                "neither an input nor a proof was found; allow more --time, or narrow the inputs \
                 with --assume"
            }
            OpenReason::OtherShards => "other shards reach it too; see `floatproof merge`",
        };
        Open { reason, help: help.into() }
    }
}

/// An input that raises an exception, and what came of it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// What ran the witness and saw the exception.
    pub confirmed: Confirmed,
    /// Whether each floating input is zero or between 1e-9 and 1e9 in magnitude.
    pub ordinary: bool,
    /// Whether the bad value reaches a result.
    pub escapes: bool,
    /// For overflow and underflow: whether the entry's true result is in the normal range.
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
    /// The input.
    pub witness: Witness,
}

impl Finding {
    /// Orders findings: the least is the most worth reading.
    pub fn rank(&self) -> impl Ord + use<> {
        (!self.ordinary, !self.rests_on.is_empty(), !self.escapes)
    }

    /// The sentences that follow the input in every format.
    pub fn remarks(&self) -> Vec<String> {
        let mut remarks = self.notes.clone();
        if !self.rests_on.is_empty() {
            remarks.push(format!(
                "rests on {}; if that cannot happen, say so in floatproof.toml",
                crate::listed(&self.rests_on)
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
