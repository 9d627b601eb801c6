//! What the list of a page is made of.

use std::fmt;

use crate::{Condition, Place};

/// The colour of a verdict, the most alarming first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Tone {
    Bad,
    Warn,
    Open,
    Muted,
    Good,
}

impl fmt::Display for Tone {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Tone::Bad => "bad",
            Tone::Warn => "warn",
            Tone::Open => "open",
            Tone::Muted => "muted",
            Tone::Good => "good",
        })
    }
}

/// A verdict by which cards are counted and filtered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Category {
    pub tone: Tone,
    pub name: &'static str,
}

/// One of the things that the page's header counts, such as an operation.
pub(super) struct Card<'a> {
    pub category: Category,
    /// The words by which the menu of kinds finds it.
    pub kinds: Vec<String>,
    pub place: &'a Place,
    /// What follows the place, such as ``in `f` ``.
    pub subject: String,
    /// At least one, the most alarming first.
    pub answers: Vec<Answer<'a>>,
}

impl Card<'_> {
    /// What links call it.
    pub fn id(&self) -> &str {
        self.answers[0].id
    }
}

/// One verdict on a card. In its sentences, backticks enclose code.
pub(super) struct Answer<'a> {
    /// The page shows this answer at `#id`.
    pub id: &'a str,
    pub tone: Tone,
    /// The word before the title, such as the kind of exception.
    pub label: String,
    pub title: String,
    pub inputs: Vec<Copyable>,
    pub remarks: Vec<String>,
    /// Lines for `floatproof.toml`.
    pub remedies: Vec<Copyable>,
}

impl Answer<'_> {
    /// Whether it is a proof that takes one line.
    pub fn is_brief(&self) -> bool {
        self.tone == Tone::Good && self.inputs.is_empty() && self.remarks.is_empty()
    }
}

/// Text with a button that copies it.
pub(super) struct Copyable {
    /// What leads up to it; it may be empty.
    pub caption: String,
    pub text: String,
}

impl Copyable {
    pub fn new(caption: impl Into<String>, text: &str) -> Self {
        Self { caption: caption.into(), text: text.into() }
    }

    /// The conditions of a proof, each with the TOML that accepts it.
    pub fn conditions(claim: &str, conditions: &[Condition]) -> Vec<Self> {
        let leads = std::iter::once(claim).chain(std::iter::repeat("and"));
        let accepting = |(lead, condition): (&str, &Condition)| {
            Self::new(format!("{lead} if {}; accept that with", condition.text), &condition.accept)
        };
        leads.zip(conditions).map(accepting).collect()
    }
}

/// The parts of a sentence, and whether each is code. If a backtick has no partner, none is.
pub(super) fn spans(sentence: &str) -> Vec<(bool, &str)> {
    if sentence.matches('`').count() % 2 == 1 {
        return vec![(false, sentence)];
    }
    [false, true].into_iter().cycle().zip(sentence.split('`')).collect()
}
