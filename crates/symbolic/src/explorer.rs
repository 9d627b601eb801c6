//! The entry point: what is known of a program, and how an exploration shares out its budget.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use floatproof_program::interpreter::Interpreter;
use floatproof_program::{
    Body, FunctionId, GlobalId, GlobalRole, Goal, IdVec, Input, Program, Rules,
};
use floatproof_prover::{Prover, Statics, Stop};

use crate::budget::Budget;
use crate::hunt::{Campaign, Hunt};
use crate::loops::{self, Loops};
use crate::machine::{Bounds, Mode};
use crate::oracle::Method;

/// The steps of each hunt's first turn. Each round doubles them.
const FIRST_TURN: u64 = 200_000;
/// A goal that only the loop bound leaves open is tried again with this many times the bound.
const DEEPER: u32 = 16;
/// How many other entries a witness may call first. Each multiplies the paths.
const MOST_PARTNERS: usize = 12;

/// Explores the paths of one program's entries.
pub struct Explorer<'p> {
    pub(crate) statics: Statics<'p>,
    loops: IdVec<FunctionId, OnceLock<Loops>>,
    /// For each entry, the statics that it mentions and that calls can change.
    state: IdVec<FunctionId, OnceLock<BTreeSet<GlobalId>>>,
    partners: IdVec<FunctionId, OnceLock<Vec<FunctionId>>>,
    pub(crate) interpreter: Interpreter<'p>,
}

/// What an exploration of one entry found. No goal is in two of these.
#[derive(Clone, Debug, Default)]
pub struct Exploration {
    /// Inputs with which the interpreter meets these goals.
    pub witnesses: Vec<(Goal, Input)>,
    /// No call of the entry meets these, after any earlier calls.
    pub refuted: BTreeSet<Goal>,
    /// None meets these within [`Budget::loop_bound`] turns of each loop and levels of recursion.
    pub bounded: BTreeSet<Goal>,
    /// The steps that it took.
    pub steps: u64,
    /// Whether it ended by itself, so that more steps would change nothing.
    pub complete: bool,
}

impl<'p> Explorer<'p> {
    /// Surveys the program for what its static memory can hold, until `stop` says so.
    pub fn new(program: &'p Program, rules: &'p Rules, stop: Stop<'_>) -> Self {
        Self::with_statics(Prover::survey(program, rules, stop).statics())
    }

    /// The same, with the result of a survey that has been made.
    pub fn with_statics(statics: Statics<'p>) -> Self {
        let functions = &statics.program.functions;
        Self {
            loops: functions.map(|_| OnceLock::new()),
            state: functions.map(|_| OnceLock::new()),
            partners: functions.map(|_| OnceLock::new()),
            interpreter: Interpreter::new(statics.program, statics.rules),
            statics,
        }
    }

    /// Looks for runs of `entry` that meet the goals, and for proofs that there are none.
    ///
    /// Up to three hunts take turns. The first proves within the loop bound. A deeper one starts if
    /// only that bound is in the way, and a concrete one if the first has had models that no run has.
    pub fn explore(&self, entry: FunctionId, goals: &[Goal], budget: &Budget) -> Exploration {
        let mut campaign = Campaign::new(self, entry, goals, Method::Solver, budget);
        let bounds = Bounds { turns: budget.loop_bound, calls: 1 };
        let deep = Bounds { turns: bounds.turns.max(1).saturating_mul(DEEPER), calls: 1 };
        let all = campaign.reach.all.clone();
        let mut first = Hunt::new(&campaign, Mode::Proof, bounds, all);
        let (mut deeper, mut concrete) = (None, None);
        let (mut turn, mut busy) = (FIRST_TURN, true);
        while busy && !campaign.meter.is_over() {
            busy = first.work(&mut campaign, turn);
            if deeper.is_none() && first.has_seen_all_paths() && !first.beyond_bound().is_empty() {
                deeper = Some(Hunt::new(&campaign, Mode::Proof, deep, first.beyond_bound()));
            }
            if concrete.is_none() && [&first].into_iter().chain(&deeper).any(Hunt::was_misled) {
                let calls = bounds.turns.max(1) as usize;
                let refuted = first.refuted(&mut campaign).0;
                let all = campaign.reach.all.without(&refuted);
                concrete = Some(Hunt::new(&campaign, Mode::Witness, Bounds { calls, ..deep }, all));
            }
            for hunt in deeper.iter_mut().chain(&mut concrete) {
                busy |= hunt.work(&mut campaign, turn);
            }
            turn = turn.saturating_mul(2);
        }

        let (mut refuted, bounded) = first.refuted(&mut campaign);
        if let Some(deeper) = deeper {
            refuted.add(&deeper.refuted(&mut campaign).0);
        }
        let Campaign { goals, met, witnesses, meter, .. } = campaign;
        let (refuted, bounded) = (refuted.without(&met), bounded.without(&met).without(&refuted));
        Exploration {
            witnesses,
            refuted: refuted.members().map(|index| goals[index]).collect(),
            bounded: bounded.members().map(|index| goals[index]).collect(),
            steps: meter.spent,
            complete: !busy,
        }
    }

    /// Looks for runs of `entry` that meet the goals among the real roots of path conditions.
    /// This finds witnesses only.
    pub fn try_roots(&self, entry: FunctionId, goals: &[Goal], budget: &Budget) -> Exploration {
        let mut campaign = Campaign::new(self, entry, goals, Method::Roots, budget);
        let (bounds, all) =
            (Bounds { turns: budget.loop_bound, calls: 1 }, campaign.reach.all.clone());
        let mut hunt = Hunt::new(&campaign, Mode::Witness, bounds, all);
        let mut busy = true;
        while busy && !campaign.meter.is_over() {
            busy = hunt.work(&mut campaign, FIRST_TURN);
        }
        let Campaign { witnesses, meter, .. } = campaign;
        Exploration { witnesses, steps: meter.spent, complete: !busy, ..Exploration::default() }
    }

    /// Other entries that may write state of this one. Only witnesses use them, so some may be missing.
    pub(crate) fn partners(&self, entry: FunctionId) -> &[FunctionId] {
        self.partners[entry].get_or_init(|| {
            let own = self.state_of(entry);
            let shares = |&other: &FunctionId| {
                other != entry
                    && self.statics.writers().contains(&other)
                    && !own.is_disjoint(self.state_of(other))
            };
            self.statics.rules.entries.iter().copied().filter(shares).take(MOST_PARTNERS).collect()
        })
    }

    /// Whether earlier calls can change what a call of an entry does.
    pub(crate) fn has_state(&self, entry: FunctionId) -> bool {
        self.statics.writers().contains(&entry) || !self.partners(entry).is_empty()
    }

    fn state_of(&self, entry: FunctionId) -> &BTreeSet<GlobalId> {
        let Statics { program, rules, .. } = self.statics;
        let evolves = |&id: &GlobalId| {
            rules.role(program, id) == GlobalRole::Evolving && self.statics.is_mutable(id)
        };
        self.state[entry]
            .get_or_init(|| program.reach([entry]).globals.into_iter().filter(evolves).collect())
    }

    pub(crate) fn loops(&self, function: FunctionId, body: &Body) -> &Loops {
        self.loops[function].get_or_init(|| loops::find(body))
    }
}
