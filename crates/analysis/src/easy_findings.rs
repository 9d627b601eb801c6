//! A short search before the first pass, for when that may use up the time.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use floatproof_program::{FunctionId, Goal, SiteId};

use crate::context::Context;
use crate::engines::Search;
use crate::ledger::{GoalState, Ledger};
use crate::{Finding, Progress};

/// What the first pass and the native build typically take for each instruction of a program.
const FIRST_PASS_PER_INSTRUCTION: Duration = Duration::from_micros(80);
const BUILD_PER_INSTRUCTION: Duration = Duration::from_micros(15);
/// A first pass that should take less than this part of the time is simply waited for.
const SHORT_PART: f64 = 0.05;
/// The most of the time that this search takes, and its one round as a part of the usual first.
const PART_OF_TIME: f64 = 0.8;
const PART_OF_ROUND: f64 = 0.1;

/// The findings that take next to no search; none unless time is short. Most of their cost is for
/// compiling and confirming, which would otherwise be paid later.
pub(crate) fn find(
    context: &Context,
    goals: &BTreeSet<Goal>,
    progress: &(dyn Fn(Progress) + Sync),
) -> Vec<(Goal, Finding)> {
    if !is_worthwhile(context) {
        return Vec::new();
    }
    context.clock.begin_stage(PART_OF_TIME);
    let mut ledger = before_any_proof(context, goals);
    let search = || {
        let search = Search::new(context, &ledger);
        search.map(|search| search.glance(PART_OF_ROUND, &mut ledger))
    };
    rayon::join(search, || context.runner());
    progress(ledger.progress("search"));
    ledger.states.into_iter().filter_map(|(goal, state)| Some((goal, state.finding?))).collect()
}

fn is_worthwhile(context: &Context) -> bool {
    let settings = context.settings;
    let Some(left) = context.clock.time_left().filter(|_| settings.engines.search) else {
        return false;
    };
    let program = &context.project.program;
    let used = program.reach(context.callable().iter().copied()).functions.into_iter();
    let size = used.flat_map(|id| program.functions[id].body.instructions()).count() as u32;
    FIRST_PASS_PER_INSTRUCTION * size / settings.jobs as u32 > left.mul_f64(SHORT_PART)
        && BUILD_PER_INSTRUCTION * size < left.mul_f64(PART_OF_TIME)
}

/// A ledger in which each check is open at every entry that reaches it in the call graph.
fn before_any_proof(context: &Context, goals: &BTreeSet<Goal>) -> Ledger {
    let program = &context.project.program;
    let entries = context.settings.subset.as_ref().unwrap_or(&context.rules.entries);
    let mut roots: BTreeMap<FunctionId, Vec<FunctionId>> = BTreeMap::new();
    for &entry in entries {
        let reached = program.reach([entry]).functions;
        reached.into_iter().for_each(|function| roots.entry(function).or_default().push(entry));
    }
    let mut holders: BTreeMap<SiteId, Vec<FunctionId>> = BTreeMap::new();
    for (&function, roots) in &roots {
        let sites = program.functions[function].body.sites();
        sites.for_each(|site| holders.entry(site).or_default().extend(roots));
    }
    let states = goals.iter().filter_map(|&goal| {
        let Goal::Raise(check) = goal else { return None };
        let open_roots = holders.get(&check.site)?.clone();
        Some((goal, GoalState { open_roots, ..GoalState::default() }))
    });
    Ledger {
        states: states.collect(),
        roots: entries.clone(),
        callee_entries: entries.iter().map(|&entry| (entry, BTreeSet::new())).collect(),
        ..Ledger::default()
    }
}
