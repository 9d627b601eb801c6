//! What a proof needs of callers, stubs or the build, beyond what is taken for granted.

use std::fmt;

use serde::{Deserialize, Serialize};

/// A restriction on callers, stubs or the build. A proof counts only once the user accepts it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Condition {
    /// What `--trust` calls it.
    pub class: ConditionClass,
    /// The condition in words, which can follow "safe if".
    pub text: String,
    /// What accepts it in `floatproof.toml`: the header of a table, and one line under it.
    pub accept: String,
}

impl Condition {
    /// A condition with its words and its TOML.
    pub fn new(class: ConditionClass, text: String, accept: String) -> Self {
        Self { class, text, accept }
    }
}

/// The classes of conditions, which can be accepted as a whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum ConditionClass {
    /// Pointers do not overlap each other or a global.
    Separate,
    /// Only the checked code writes a global.
    Owned,
    /// A stub writes nothing but its arguments, keeps no pointer and calls nothing back.
    Stubs,
    /// The code is built without `-ffast-math` or its parts.
    Strict,
}

impl ConditionClass {
    /// Every class.
    pub const ALL: &[Self] = &[Self::Separate, Self::Owned, Self::Stubs, Self::Strict];

    /// The name that options and reports give it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Separate => "separate",
            Self::Owned => "owned",
            Self::Stubs => "stubs",
            Self::Strict => "strict",
        }
    }

    /// What accepting the whole class says, in words.
    pub fn meaning(self) -> &'static str {
        match self {
            Self::Separate => "the pointers in an input do not overlap each other or a global",
            Self::Owned => "only the checked code writes the globals that it defines",
            Self::Stubs => {
                "stubs write only through their arguments, keep no pointer and call nothing back"
            }
            Self::Strict => "the code is built without -ffast-math or its parts",
        }
    }
}

impl fmt::Display for ConditionClass {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(self.name())
    }
}

/// The words that can follow "safe if" for all of these together.
pub(crate) fn all_of<'a>(conditions: impl IntoIterator<Item = &'a Condition>) -> String {
    let texts: Vec<&str> = conditions.into_iter().map(|it| it.text.as_str()).collect();
    texts.join("; and if ")
}

/// How to accept a condition, with its second line of TOML under the first.
pub(crate) fn accept_with(condition: &Condition) -> String {
    const LEAD: &str = "accept with: ";
    let indent = format!("\n{}", " ".repeat(LEAD.len()));
    format!("{LEAD}{}", condition.accept.replace('\n', &indent))
}

/// Sentences on a proof that needs these conditions: what it would show, and how to accept each.
/// There are none without a condition.
pub fn conditional_remarks(claim: &str, conditions: &[Condition]) -> Vec<String> {
    let lead = (!conditions.is_empty()).then(|| format!("{claim} if {}", all_of(conditions)));
    lead.into_iter().chain(conditions.iter().map(accept_with)).collect()
}
