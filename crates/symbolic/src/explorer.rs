//! The entry point: what is known of a program, and how an exploration shares out its budget.

use std::collections::BTreeSet;
use std::sync::OnceLock;

use floatproof_program::interpreter::Interpreter;
use floatproof_program::{Body, FunctionId, Goal, IdVec, Input, Program, Rules};
use floatproof_prover::{Prover, Statics};

use crate::budget::Budget;
use crate::hunt::{Campaign, Hunt};
use crate::loops::{self, Loops};
use crate::machine::{Bounds, Mode};
use crate::oracle::Method;

/// The steps of each hunt's first turn. Each round doubles them.
const FIRST_TURN: u64 = 200_000;
/// A goal that only the loop bound leaves open is tried again with this many times the bound.
const DEEPER: u32 = 16;

/// Explores the paths of one program's entries.
pub struct Explorer<'p> {
    pub(crate) statics: Statics<'p>,
    loops: IdVec<FunctionId, OnceLock<Loops>>,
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
    /// Surveys the program for what its static memory can hold.
    pub fn new(program: &'p Program, rules: &'p Rules) -> Self {
        Self::with_statics(Prover::survey(program, rules, &|| false).statics())
    }

    /// The same, with the result of a survey that has been made.
    pub fn with_statics(statics: Statics<'p>) -> Self {
        let loops = statics.program.functions.map(|_| OnceLock::new());
        Self { interpreter: Interpreter::new(statics.program, statics.rules), statics, loops }
    }

    /// Looks for runs of `entry` that meet the goals, and for proofs that there are none.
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

    pub(crate) fn loops(&self, function: FunctionId, body: &Body) -> &Loops {
        self.loops[function].get_or_init(|| loops::find(body))
    }
}
