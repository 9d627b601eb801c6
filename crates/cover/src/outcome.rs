//! What covering found, in terms of the program's ids.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_analysis::{Confirmation, EntryOutcome, InternalError, OpenReason};
use floatproof_program::{Condition, FunctionId, Goal, Input, ProbeId};

use crate::Letters;

/// A suite of tests, and a verdict on each objective.
#[derive(Clone, Debug, Default)]
pub struct Coverage {
    /// One verdict for each objective.
    pub verdicts: BTreeMap<Objective, Verdict>,
    /// No test can be left out without losing an objective, or the only run of an entry.
    pub tests: Vec<Test>,
    /// For a condition of MC/DC, evaluations of its decision that no run has. Every pair needs one.
    pub impossible: BTreeMap<ProbeId, Vec<Vec<(ProbeId, bool)>>>,
    /// Whether the tests run each run of statements, whatever the criterion.
    pub statements: BTreeMap<ProbeId, bool>,
    /// What is known of each entry that was worked on.
    pub entries: BTreeMap<FunctionId, EntryOutcome<Goal>>,
    /// Why tests were confirmed by the interpreter only, if they were.
    pub no_native_run: Option<String>,
    /// Faults of floatproof itself. They must be shown to the user.
    pub internal_errors: Vec<InternalError<Goal>>,
}

/// One thing to cover.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Objective {
    /// Run these statements.
    Statement(ProbeId),
    /// Give a condition this truth value, or choose a label of a switch.
    Branch(ProbeId, bool),
    /// Show that a condition alone changes its decision.
    Independence(ProbeId),
    /// Flip a comparison by moving one input to the adjacent float.
    Boundary(ProbeId),
    /// Follow a path.
    Path(Path),
}

/// A path of one call of an entry.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Path {
    /// The entry.
    pub entry: FunctionId,
    /// The truth of each condition on it.
    pub letters: Letters,
    /// Whether no condition follows. Otherwise it is a prefix, and stands for all its extensions.
    pub complete: bool,
    /// The probe and the outcome that its last letter stands for.
    pub last: Option<(ProbeId, bool)>,
}

/// The answer to one objective.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Verdict {
    /// The tests with these indices meet it: one, or a pair with the true side first.
    Covered(Vec<usize>),
    /// No run meets it. The conditions, if any are given, cannot all have these truth values.
    Infeasible(Vec<(ProbeId, bool)>),
    /// No run meets it that stays within this many iterations of each loop.
    Bounded(u32),
    /// Neither a test nor a proof was found.
    Unknown(Reason),
}

impl Verdict {
    /// The conditions under which no run meets the objective, if any are known; none for one that
    /// is infeasible.
    pub fn infeasible_if(&self) -> Option<BTreeSet<Condition>> {
        match self {
            Verdict::Infeasible(_) => Some(BTreeSet::new()),
            Verdict::Unknown(Reason::Conditional(conditions)) => Some(conditions.clone()),
            _ => None,
        }
    }

    /// The verdict of a proof that needs these conditions.
    pub(crate) fn proved_under(conditions: BTreeSet<Condition>) -> Self {
        if conditions.is_empty() {
            Verdict::Infeasible(Vec::new())
        } else {
            Verdict::Unknown(Reason::Conditional(conditions))
        }
    }
}

/// Why an objective is open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Reason {
    /// The engines worked on it, and left it open.
    Open(OpenReason),
    /// It is infeasible only under these conditions, which are not accepted.
    Conditional(BTreeSet<Condition>),
    /// The path passes code that is not modelled.
    Unmodelled,
    /// The path is not ruled out, but no run was found to follow it.
    NoWitness,
    /// The budget ran out before this prefix and its extensions were looked at.
    Unexplored,
    /// The compiler's coverage mapping could not be matched to its code.
    Unmapped,
    /// Its decision can be evaluated in too many ways to try them all.
    TooManyVectors,
    /// Moving one input of a test at a time did not flip the comparison.
    NoFlip,
}

/// One test of the suite.
#[derive(Clone, Debug)]
pub struct Test {
    /// Its inputs.
    pub input: Input,
    /// What ran it.
    pub confirmed: Confirmation,
    /// How it ends.
    pub ending: TestEnding,
    /// The probes that it passes.
    pub passes: BTreeSet<(ProbeId, bool)>,
}

/// How a test ends, the most useful first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TestEnding {
    /// It returns, with the same results in the interpreter as natively.
    Returns,
    /// It returns, but what it does rests on uninitialised memory or on an undefined result.
    Unpredictable,
    /// It calls `exit` or `abort`, or fails an assertion.
    Exits,
    /// After meeting its objectives it crashes, runs very long or comes to unmodelled code.
    Breaks,
}

/// How far covering has come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Progress {
    /// The goals or paths that are decided.
    pub decided: usize,
    /// Those that are known of.
    pub total: usize,
}
