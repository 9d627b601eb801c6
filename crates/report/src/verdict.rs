//! The answer to one check.

use serde::{Deserialize, Serialize};

use crate::Finding;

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

    /// The verdict for two sets of entries together, given one for each.
    pub(crate) fn join(self, other: Verdict) -> Verdict {
        use Verdict::{Bounded, Raises, Safe, Unknown};
        match (self, other) {
            (Raises(a), Raises(b)) => Raises(if b.rank() < a.rank() { b } else { a }),
            (Raises(finding), _) | (_, Raises(finding)) => Raises(finding),
            (Unknown(a), Unknown(b)) => Unknown(if b.reason < a.reason { b } else { a }),
            (Unknown(open), _) | (_, Unknown(open)) => Unknown(open),
            (Bounded { loop_bound: a }, Bounded { loop_bound: b }) => {
                Bounded { loop_bound: a.min(b) }
            }
            (Bounded { loop_bound }, _) | (_, Bounded { loop_bound }) => Bounded { loop_bound },
            (Safe { unreachable: a }, Safe { unreachable: b }) => Safe { unreachable: a && b },
        }
    }
}

/// Why a question is still open, and what would help.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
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
#[non_exhaustive]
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
    /// It is proved only under conditions that are not accepted.
    Conditional,
}

impl Open {
    /// A cause with words of its own. `Open::from` gives the usual ones.
    pub fn new(reason: OpenReason, help: String) -> Self {
        Self { reason, help }
    }
}

impl From<OpenReason> for Open {
    fn from(reason: OpenReason) -> Self {
        let help = match reason {
            OpenReason::Unsupported => "it depends on code that is not modelled",
            OpenReason::Unconfirmed => {
                "an input was found, but the compiled code did not confirm it; a function from \
                 --link may not do what the input needs of it, or the compiler flags may differ"
            }
            OpenReason::Stopped => {
                "the run ended before it got there; allow more --time or --memory"
            }
            OpenReason::Budget => {
                "neither an input nor a proof was found; allow more --time, or narrow the inputs \
                 with --assume"
            }
            OpenReason::OtherShards => "other shards reach it too; see `floatproof merge`",
            OpenReason::Conditional => "it is proved only under conditions that are not accepted",
        };
        Open { reason, help: help.into() }
    }
}
