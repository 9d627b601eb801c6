//! What an analysis found, in terms of the program's ids.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_program::{Check, Condition, FunctionId, Goal, Input, Position};

use crate::loss::Loss;
use crate::merit::Merit;

/// The verdicts on some goals, which are checks unless `G` says otherwise.
#[derive(Clone, Debug)]
pub struct Outcome<G = Check> {
    /// One verdict for each goal.
    pub verdicts: BTreeMap<G, Verdict>,
    /// For goals that are not safe, conditions that make them so if all are accepted.
    pub safe_if: BTreeMap<G, BTreeSet<Condition>>,
    /// What is known of each entry of the subset, unless the analysis was stopped before it.
    pub entries: BTreeMap<FunctionId, EntryOutcome<G>>,
    /// How the runs of all entries, not just of a subset, bear on each other.
    pub statics: StaticUsers,
    /// Why witnesses were confirmed by the interpreter only, if they were.
    pub no_native_run: Option<String>,
    /// Faults of floatproof itself. They must be shown to the user.
    pub internal_errors: Vec<InternalError<G>>,
}

/// Who uses static memory. A root is an entry, or a function that unseen code may call.
#[derive(Clone, Debug)]
pub struct StaticUsers {
    /// The roots that may read static memory that can change.
    pub readers: BTreeSet<FunctionId>,
    /// The roots that may write it.
    pub writers: BTreeSet<FunctionId>,
    /// The roots that are not entries.
    pub other_roots: BTreeSet<FunctionId>,
    /// Whether any run may call a stub, which may write external globals.
    pub calls_stub: bool,
}

/// What is known of one entry.
#[derive(Clone, Debug)]
pub struct EntryOutcome<G = Check> {
    /// The goals that it reaches in the call graph and is not proved to miss.
    pub unproved: BTreeSet<G>,
    /// The constructs that its runs may reach and that are not modelled.
    pub unsupported: BTreeSet<Unsupported>,
    /// Whether no input meets its assumptions.
    pub contradictory: bool,
}

/// A construct that is not modelled.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Unsupported {
    /// Where it is.
    pub position: Option<Position>,
    /// What it is.
    pub construct: String,
}

/// The answer to one goal. To meet a goal is to raise it, and a goal that no run meets is safe.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// An input raises it.
    Raises(Box<Finding>),
    /// No run raises it.
    Safe {
        /// Whether that is because no run gets there.
        unreachable: bool,
    },
    /// No run raises it that stays within this many iterations of each loop.
    Bounded(u32),
    /// Neither a witness nor a proof was found.
    Unknown(OpenReason),
}

/// A confirmed witness. The interpreter gives its operands, and whether the bad value escapes.
#[derive(Clone, Debug)]
pub struct Finding {
    /// The input, shrunk as far as possible.
    pub input: Input,
    /// What confirmed it.
    pub confirmed: Confirmation,
    /// How convincing it is.
    pub merit: Merit,
}

/// What ran a witness and saw the exception.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Confirmation {
    /// Code that the compiler built for this machine.
    Native,
    /// The interpreter, because the code cannot be built for this machine.
    Interpreter,
}

/// Why a check is still open.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OpenReason {
    /// A run may pass a construct that is not modelled before it gets there.
    Unsupported(Unsupported),
    /// The interpreter raises it, but the natively compiled code did not.
    Unconfirmed,
    /// The analysis was stopped before it had looked at an entry that reaches the check.
    Stopped,
    /// It is proved only under the conditions in [`Outcome::safe_if`].
    Conditional,
    /// The ranges of its operands allow it, and the budget ran out.
    Budget,
    /// The same, and this is where those ranges became too wide.
    Lost(Loss),
}

/// A fault of floatproof itself.
#[derive(Clone, Debug)]
pub enum InternalError<G = Check> {
    /// The interpreter meets a goal that was proved impossible. The proof is withdrawn.
    RefutedProof(G),
    /// An engine failed on this entry, with this message; it proved nothing there.
    EngineFailed(FunctionId, String),
}

impl Outcome<Goal> {
    /// The same in terms of checks, which all its goals must be.
    pub(crate) fn of_checks(self) -> Outcome {
        let check_of = |goal| match goal {
            Goal::Raise(check) => check,
            Goal::Pass(..) => unreachable!("only checks were asked for"),
        };
        let entries = self.entries.into_iter().map(|(id, entry)| {
            let EntryOutcome { unproved, unsupported, contradictory } = entry;
            (
                id,
                EntryOutcome {
                    unproved: unproved.into_iter().map(check_of).collect(),
                    unsupported,
                    contradictory,
                },
            )
        });
        let errors = self.internal_errors.into_iter().map(|error| match error {
            InternalError::RefutedProof(goal) => InternalError::RefutedProof(check_of(goal)),
            InternalError::EngineFailed(entry, message) => {
                InternalError::EngineFailed(entry, message)
            }
        });
        Outcome {
            verdicts: self
                .verdicts
                .into_iter()
                .map(|(goal, verdict)| (check_of(goal), verdict))
                .collect(),
            safe_if: self.safe_if.into_iter().map(|(goal, it)| (check_of(goal), it)).collect(),
            entries: entries.collect(),
            statics: self.statics,
            no_native_run: self.no_native_run,
            internal_errors: errors.collect(),
        }
    }
}

impl Outcome {
    /// Adds the verdict for some more entries. Conditions make a check safe only if they do for all.
    pub fn join(&mut self, check: Check, verdict: Verdict, safe_if: Option<BTreeSet<Condition>>) {
        let none_if_safe = |it: &Verdict| matches!(it, Verdict::Safe { .. }).then(BTreeSet::new);
        let earlier = match self.verdicts.get(&check) {
            Some(known) => self.safe_if.remove(&check).or(none_if_safe(known)),
            None => Some(BTreeSet::new()),
        };
        let both = earlier.zip(safe_if.or(none_if_safe(&verdict))).map(|(a, b)| &a | &b);
        let weight = |verdict: &Verdict| match verdict {
            Verdict::Safe { unreachable } => (u8::from(!unreachable), None),
            Verdict::Bounded(_) => (2, None),
            Verdict::Unknown(OpenReason::Conditional) => (3, None),
            Verdict::Unknown(OpenReason::Budget) => (4, None),
            Verdict::Unknown(OpenReason::Lost(_)) => (5, None),
            Verdict::Unknown(_) => (6, None),
            Verdict::Raises(finding) => (7, Some(finding.merit)),
        };
        if self.verdicts.get(&check).is_none_or(|known| weight(known) < weight(&verdict)) {
            self.verdicts.insert(check, verdict);
        }
        match both {
            Some(conditions) if conditions.is_empty() => {}
            Some(conditions) => drop(self.safe_if.insert(check, conditions)),
            None if matches!(self.verdicts[&check], Verdict::Unknown(OpenReason::Conditional)) => {
                self.verdicts.insert(check, Verdict::Unknown(OpenReason::Budget));
            }
            None => {}
        }
    }

    /// Adds what is known of some more entries.
    pub fn absorb(&mut self, mut other: Outcome) {
        for (check, verdict) in other.verdicts {
            self.join(check, verdict, other.safe_if.remove(&check));
        }
        self.entries.extend(other.entries);
        self.internal_errors.extend(other.internal_errors);
        self.no_native_run = self.no_native_run.take().or(other.no_native_run);
    }
}
