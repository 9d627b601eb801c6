//! The report of `floatproof cover`.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{
    Condition, Confirmed, EntryStatus, Header, Open, Place, Witness, conditional_remarks, counted,
};

/// Tests, and the verdicts on all objectives of one criterion.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CoverReport {
    /// The run.
    #[serde(flatten)]
    pub header: Header,
    /// What is to be covered.
    pub criterion: Criterion,
    /// In source order; paths are in the order of their letters.
    pub objectives: Vec<Objective>,
    /// The suite. Objectives refer to tests by index.
    pub tests: Vec<Test>,
    /// The lines that the suite runs, whatever the criterion.
    pub files: Vec<FileLines>,
}

/// The lines of one file that have code.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct FileLines {
    /// Its name.
    pub file: String,
    /// Those on which some test runs some code.
    pub run: Vec<u32>,
    /// The others.
    pub missed: Vec<u32>,
}

impl CoverReport {
    /// Whether each objective is covered or infeasible, and none can be missing from the list.
    pub fn is_complete(&self) -> bool {
        let total = Tally::of(&self.objectives);
        total.open == 0
            && self.header.stopped.is_none()
            && self.header.entries.iter().all(|entry| entry.status == EntryStatus::Analysed)
    }

    /// The number of objectives, in words.
    pub fn total(&self) -> String {
        let boundaries = self.objectives.iter().filter(|it| it.kind == Criterion::Boundary).count();
        let main =
            counted(self.objectives.len() - boundaries, &format!("{} objective", self.criterion));
        if boundaries == 0 { main } else { format!("{main} and {boundaries} at boundaries") }
    }

    /// The objectives of each function, in the order of their first appearance.
    pub fn by_function(&self) -> Vec<(&str, Vec<&Objective>)> {
        let mut groups: Vec<(&str, Vec<&Objective>)> = Vec::new();
        let mut indices = std::collections::HashMap::new();
        for objective in &self.objectives {
            let key = (&objective.place.file, &objective.function);
            let index = *indices.entry(key).or_insert_with(|| {
                groups.push((&objective.function, Vec::new()));
                groups.len() - 1
            });
            groups[index].1.push(objective);
        }
        groups
    }
}

/// What an objective asks of a test.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Criterion {
    /// Run a statement.
    Statement,
    /// Give a condition one truth value, or choose one label of a `switch`.
    Branch,
    /// Show with two tests that one condition alone changes its decision.
    Mcdc,
    /// Follow a sequence of truth values.
    Path,
    /// Stand on the two adjacent floats at which a comparison flips.
    Boundary,
}

impl fmt::Display for Criterion {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

/// One thing to cover, and the answer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Objective {
    /// Stays the same when lines move or the code is checked out elsewhere.
    pub id: String,
    /// The start of the statement or condition; for a path, the function.
    #[serde(flatten)]
    pub place: Place,
    /// The function that holds it.
    pub function: String,
    /// What it asks.
    pub kind: Criterion,
    /// The same in words, such as ``` `x > 0` is true ```.
    pub description: String,
    /// The truth value that a branch objective asks for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub outcome: Option<bool>,
    /// For MC/DC, evaluations of the decision that no run has. Every pair of tests needs one.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub impossible: Vec<Vec<SourceCondition>>,
    /// A `T` or `F` for each condition that a path evaluates.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub path: Option<String>,
    /// Whether a path goes on to the end of the entry. A prefix stands for all its extensions.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub complete: Option<bool>,
    /// The answer.
    #[serde(flatten)]
    pub verdict: Coverage,
    /// If it is open, conditions that make it infeasible once all of them are accepted.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub infeasible_if: Vec<Condition>,
}

impl Objective {
    /// Its conditions, or else what stands behind its verdict.
    pub(crate) fn evidence(&self) -> Vec<String> {
        let evidence = self.verdict.evidence();
        if !self.infeasible_if.is_empty() {
            conditional_remarks("it is infeasible", &self.infeasible_if)
        } else if evidence.is_empty() && !self.impossible.is_empty() {
            let outcome = |it: &SourceCondition| format!("`{}` is {}", it.text, it.outcome);
            let lines = self.impossible.iter().map(|conditions| {
                format!("\n  {}", conditions.iter().map(outcome).collect::<Vec<_>>().join(" and "))
            });
            let lead = match self.impossible.len() {
                1 => "its pair of tests needs this, which no run has",
                _ => "its pair of tests needs one of these, which no run has",
            };
            vec![format!("{lead}:{}", lines.collect::<String>())]
        } else {
            evidence
        }
    }

    /// What is missing of one that is not covered, in words.
    pub(crate) fn lack(&self) -> String {
        let is_proved = matches!(self.verdict, Coverage::Infeasible { .. });
        let lead = if is_proved { "no input" } else { "no test was found" };
        format!("{lead} for which {}", self.description)
    }
}

/// The answer to one objective.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "verdict", rename_all = "kebab-case")]
pub enum Coverage {
    /// Tests meet it.
    Covered {
        /// One test, or the pair for MC/DC and for a boundary.
        tests: Vec<usize>,
    },
    /// No run meets it.
    Infeasible {
        /// Conditions that cannot all hold, if a few are to blame.
        #[serde(default, skip_serializing_if = "Vec::is_empty")]
        conflict: Vec<SourceCondition>,
    },
    /// No run meets it within a bound.
    Bounded {
        /// The most turns of each loop that were considered.
        loop_bound: u32,
    },
    /// Neither a test nor a proof was found.
    Unknown(Open),
}

impl Coverage {
    /// The name of the verdict.
    pub fn name(&self) -> &'static str {
        match self {
            Coverage::Covered { .. } => "covered",
            Coverage::Infeasible { .. } => "infeasible",
            Coverage::Bounded { .. } => "bounded",
            Coverage::Unknown(_) => "unknown",
        }
    }

    /// What stands behind the verdict, one sentence each.
    pub fn evidence(&self) -> Vec<String> {
        match self {
            Coverage::Covered { tests } => {
                let numbers: Vec<String> = tests.iter().map(usize::to_string).collect();
                vec![format!("test {}", numbers.join(" against test "))]
            }
            Coverage::Infeasible { conflict } if conflict.is_empty() => Vec::new(),
            Coverage::Infeasible { conflict } => {
                let conditions = conflict.iter().map(|condition| format!("\n  {condition}"));
                let lead =
                    if conflict.len() == 1 { "this cannot hold" } else { "these cannot all hold" };
                vec![format!("{lead}:{}", conditions.collect::<String>())]
            }
            Coverage::Bounded { loop_bound } => {
                vec![format!("not within {loop_bound} turns of each loop; raise --loop-bound")]
            }
            Coverage::Unknown(open) => vec![open.help.clone()],
        }
    }
}

/// A source condition with a truth value.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceCondition {
    /// Where it starts.
    #[serde(flatten)]
    pub place: Place,
    /// How the source spells it.
    pub text: String,
    /// The truth value.
    pub outcome: bool,
}

impl fmt::Display for SourceCondition {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "`{}` is {} at {}", self.text, self.outcome, self.place)
    }
}

/// One test of the suite.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Test {
    /// Its inputs.
    #[serde(flatten)]
    pub input: Witness,
    /// What ran it and saw it meet its objectives.
    pub confirmed: Confirmed,
    /// What it does after that.
    pub ending: TestEnding,
}

/// How a test ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum TestEnding {
    /// It returns.
    Returns,
    /// It returns, but rests on something that the language leaves undefined.
    Unpredictable,
    /// It calls `exit` or `abort`, or fails an assertion.
    Exits,
    /// It crashes, runs very long or comes to code that is not modelled.
    Breaks,
}

impl TestEnding {
    /// What is unusual about it.
    pub fn remark(self) -> Option<&'static str> {
        match self {
            TestEnding::Returns => None,
            TestEnding::Unpredictable => Some("rests on undefined behaviour"),
            TestEnding::Exits => Some("ends the program"),
            TestEnding::Breaks => Some("does not return"),
        }
    }
}

/// How many objectives have which answer.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    /// Those that tests meet.
    pub covered: usize,
    /// Those that no run meets.
    pub infeasible: usize,
    /// Those that are `bounded` or `unknown`.
    pub open: usize,
}

impl Tally {
    /// Counts some objectives.
    pub fn of<'a>(objectives: impl IntoIterator<Item = &'a Objective>) -> Tally {
        let mut tally = Tally::default();
        for objective in objectives {
            match objective.verdict {
                Coverage::Covered { .. } => tally.covered += 1,
                Coverage::Infeasible { .. } => tally.infeasible += 1,
                Coverage::Bounded { .. } | Coverage::Unknown(_) => tally.open += 1,
            }
        }
        tally
    }
}
