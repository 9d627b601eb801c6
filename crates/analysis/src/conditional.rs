//! Proofs under conditions: which goals would be safe if the surroundings kept to more than they must.
//!
//! The goals that are left are tried once more with every condition accepted. For those that this
//! proves, conditions are then dropped for as long as the proof holds, as in delta debugging
//! (Zeller and Hildebrandt, 2002). Each answer has been proved with just the conditions that it lists.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use floatproof_environment::forgeries;
use floatproof_program::{Condition, FunctionId, Goal, Rules};
use floatproof_prover::{Prover, guarded};

use crate::allowance::Allowance;
use crate::context::Context;
use crate::engines::NANOSECONDS_PER_RANGE_STEP;
use crate::ledger::{GoalState, Ledger};
use crate::{Engines, OpenReason, Outcome, Settings, Verdict, schedule};

/// The part of the time that is kept for proofs under conditions.
pub(crate) const PART_OF_TIME: f64 = 0.03;
/// The budget and the patience for the first attempt, as parts of those of the analysis.
const PART_OF_BUDGET: f64 = 0.06;
const PART_OF_PATIENCE: f64 = 0.5;
/// A first pass of at most so many steps is repeated under conditions before any other engine runs.
const QUICK_STEPS: u64 = 200_000;
/// The budget for dropping conditions, as a multiple of that for the first attempt.
const MINIMISING_FACTOR: u32 = 3;
/// A longer list of conditions is of no use to anyone unless each is known to be needed.
const MOST_DOUBTFUL: usize = 8;
/// What an attempt costs besides the steps of its engines, and more for each function of the program.
const ATTEMPT_COST: Duration = Duration::from_millis(2);
const COST_PER_FUNCTION: Duration = Duration::from_micros(15);

type Conditions = BTreeSet<Condition>;
/// Goals, by the roots at which they must be proved again.
type ByRoots = BTreeMap<Vec<FunctionId>, BTreeSet<Goal>>;

/// The analysis on which the attempts build.
pub(crate) struct Attempts<'a, 'c> {
    pub context: &'a Context<'c>,
    pub prover: &'a Prover<'a>,
    pub ledger: &'a Ledger,
    /// The result of [`open_conditions`].
    pub conditions: &'a Conditions,
}

/// What an attempt has proved.
#[derive(Default)]
struct Proved {
    /// By its first pass alone.
    at_once: BTreeSet<Goal>,
    with_effort: BTreeSet<Goal>,
    /// The budget that the latter took.
    effort: Duration,
    cost: Duration,
}

/// Goals that are proved under the same conditions.
struct Group {
    goals: BTreeSet<Goal>,
    roots: Vec<FunctionId>,
    conditions: Conditions,
    /// Sets of conditions that may not be needed, the next to try at the end.
    doubtful: Vec<Vec<Condition>>,
    effort: Duration,
}

/// The conditions on the surroundings that could be accepted besides those that are.
pub(crate) fn open_conditions(prover: &Prover) -> Conditions {
    let mut open = prover.surroundings().open_conditions();
    open.remove(&Condition::Strict);
    open
}

impl Attempts<'_, '_> {
    /// The open goals that a first pass proves under all conditions; none unless that is quick.
    pub fn quickly_proved(&self) -> BTreeSet<Goal> {
        let candidates = (self.prover.steps() <= QUICK_STEPS).then(|| self.candidates());
        let candidates = candidates.filter(|it| !it.is_empty());
        candidates.map(|it| self.attempt(&it, self.conditions, None).at_once).unwrap_or_default()
    }

    /// The conditions under which goals that are not proved are safe.
    pub fn safe_if(&self, allowance: Allowance) -> BTreeMap<Goal, Conditions> {
        if self.context.clock.engines_must_stop() {
            return BTreeMap::new();
        }
        let (mut candidates, left) = (self.candidates(), self.context.clock.time_left());
        if let Some(left) = left {
            self.keep_affordable(&mut candidates, left * self.context.settings.jobs as u32 / 2);
        }
        if candidates.is_empty() {
            return BTreeMap::new();
        }
        let budget = left.map_or_else(|| allowance.budget.mul_f64(PART_OF_BUDGET), |it| it / 4);
        let allowance = allowance.less_patient(PART_OF_PATIENCE).with_budget(budget);
        let proved = self.attempt(&candidates, self.conditions, Some(allowance));
        let mut groups = VecDeque::new();
        for (goals, effort) in
            [(&proved.at_once, Duration::ZERO), (&proved.with_effort, proved.effort)]
        {
            let parts = candidates.iter().map(|(roots, own)| (roots, own & goals));
            let parts = parts.filter(|(_, goals)| !goals.is_empty());
            groups.extend(parts.map(|(roots, goals)| self.group(roots, goals, effort)));
        }
        self.minimise(groups, allowance, budget * MINIMISING_FACTOR + proved.cost)
    }

    /// The goals that conditions may help.
    fn candidates(&self) -> ByRoots {
        let is_candidate = |state: &GoalState| {
            let may_break_one = state.finding.as_ref().is_none_or(|it| {
                it.input.sets_statics()
                    || !forgeries(&self.context.project.program, &it.input).is_empty()
            });
            may_break_one && state.rejections == 0 && !state.open_roots.is_empty()
        };
        let mut by_open_roots: BTreeMap<&[FunctionId], BTreeSet<Goal>> = BTreeMap::new();
        for (&goal, state) in self.ledger.states.iter().filter(|(_, state)| is_candidate(state)) {
            by_open_roots.entry(&state.open_roots).or_default().insert(goal);
        }
        let (mut relevant, mut candidates) = (BTreeMap::new(), ByRoots::new());
        let mut is_relevant = |&root: &FunctionId| {
            *relevant
                .entry(root)
                .or_insert_with(|| self.prover.may_depend_on(root, self.conditions))
        };
        for (open, goals) in by_open_roots {
            if open.iter().any(&mut is_relevant) {
                candidates.entry(self.involved_roots(open)).or_default().extend(goals);
            }
        }
        candidates
    }

    /// Keeps the cheapest goals whose roots can be analysed in `time`. An attempt that is cut short
    /// proves next to nothing.
    fn keep_affordable(&self, candidates: &mut ByRoots, time: Duration) {
        let own_steps = |root: &FunctionId| self.prover.roots()[root].steps;
        let all: u64 = self.prover.roots().keys().map(own_steps).sum();
        // The rest of the first pass went into shared summaries and repetitions.
        let overhead = self.prover.steps().div_ceil(all.max(1)).max(1);
        let mut left = (time.as_nanos() / u128::from(NANOSECONDS_PER_RANGE_STEP * overhead)) as u64;
        let mut sets = Vec::from_iter(candidates.keys().cloned());
        sets.sort_by_cached_key(|roots| roots.iter().map(own_steps).sum::<u64>());
        let mut chosen = BTreeSet::new();
        for roots in sets {
            let more: u64 = roots.iter().filter(|it| !chosen.contains(*it)).map(own_steps).sum();
            if let Some(rest) = left.checked_sub(more) {
                left = rest;
                chosen.extend(roots);
            } else {
                candidates.remove(&roots);
            }
        }
    }

    /// The roots of some goals decide what conditions are likely to matter.
    fn group(&self, roots: &[FunctionId], goals: BTreeSet<Goal>, effort: Duration) -> Group {
        let named = self.prover.surroundings().named_by(roots, self.conditions);
        let mut classes: BTreeMap<_, Vec<Condition>> = BTreeMap::new();
        named.iter().for_each(|&it| classes.entry(it.class()).or_default().push(it));
        let mut doubtful: Vec<_> = classes.into_values().collect();
        doubtful.push(self.conditions.difference(&named).copied().collect());
        doubtful.retain(|set| !set.is_empty());
        Group {
            goals,
            roots: roots.to_vec(),
            conditions: self.conditions.clone(),
            doubtful,
            effort,
        }
    }

    /// Drops conditions from each group in turn, until none is doubtful or the budget is spent.
    fn minimise(
        &self,
        mut groups: VecDeque<Group>,
        allowance: Allowance,
        mut budget: Duration,
    ) -> BTreeMap<Goal, Conditions> {
        let mut found = BTreeMap::new();
        while let Some(mut group) = groups.pop_front() {
            let may_go_on = !budget.is_zero() && !self.context.clock.engines_must_stop();
            let Some(dropped) = group.doubtful.pop_if(|_| may_go_on) else {
                if group.doubtful.is_empty() || group.conditions.len() <= MOST_DOUBTFUL {
                    found.extend(
                        group.goals.into_iter().map(|goal| (goal, group.conditions.clone())),
                    );
                }
                continue;
            };
            let fewer = &group.conditions - &Conditions::from_iter(dropped.iter().copied());
            // With no condition at all, the engines have failed already.
            let proved = if fewer.is_empty() {
                Proved::default()
            } else {
                let effort =
                    (!group.effort.is_zero()).then(|| allowance.with_budget(group.effort * 2));
                self.attempt(&[(group.roots.clone(), group.goals.clone())].into(), &fewer, effort)
            };
            budget = budget.saturating_sub(proved.cost);
            let goals = &proved.at_once | &proved.with_effort;
            group.goals.retain(|goal| !goals.contains(goal));
            if !goals.is_empty() {
                groups.push_back(Group {
                    goals,
                    conditions: fewer,
                    doubtful: group.doubtful.clone(),
                    roots: group.roots.clone(),
                    ..group
                });
            }
            if !group.goals.is_empty() {
                if dropped.len() > 1 {
                    let (first, second) = dropped.split_at(dropped.len() / 2);
                    group.doubtful.extend([first.to_vec(), second.to_vec()]);
                }
                groups.push_back(group);
            }
        }
        found
    }

    /// The roots at which a goal that is `open` at some must be proved again. A caller of an open
    /// entry may have left its alarms to that entry, which it cannot do once the entry's conditions rule out its call.
    fn involved_roots(&self, open: &[FunctionId]) -> Vec<FunctionId> {
        let open = BTreeSet::from_iter(open.iter().copied());
        let is_involved = |root: &FunctionId| {
            open.contains(root) || !self.ledger.callee_entries[root].is_disjoint(&open)
        };
        self.ledger.roots.iter().copied().filter(is_involved).collect()
    }

    /// Tries to prove goals with some conditions accepted, by a first pass alone unless there is an
    /// `allowance`. An engine that fails proves nothing.
    fn attempt(
        &self,
        goals: &ByRoots,
        conditions: &Conditions,
        allowance: Option<Allowance>,
    ) -> Proved {
        let &Context { project, rules, settings, clock, .. } = self.context;
        let rules = Rules { accepted: &rules.accepted | conditions, ..rules.clone() };
        let open =
            goals.iter().flat_map(|(roots, goals)| goals.iter().map(|&it| (it, roots.clone())));
        let open: BTreeMap<Goal, Vec<FunctionId>> = open.collect();
        let wanted: BTreeSet<FunctionId> = goals.keys().flatten().copied().collect();
        let stop = || clock.engines_must_stop();
        let Ok(mut prover) = guarded(|| self.prover.under(&rules, &wanted, &stop)) else {
            return Proved::default();
        };
        let mut ledger = Ledger::of_roots(&prover, &open, self.ledger);
        let closed = |ledger: &Ledger| -> BTreeSet<Goal> {
            ledger
                .states
                .iter()
                .filter(|(_, it)| it.open_roots.is_empty())
                .map(|(&goal, _)| goal)
                .collect()
        };
        let at_once = closed(&ledger);
        let steps = prover.steps();
        let engines = Engines { search: false, real_roots: false, ..settings.engines };
        let settings = Settings { engines, native: false, ..settings.clone() };
        let context = Context::new(project, &rules, &settings, clock);
        let spent = allowance
            .map(|it| schedule::run(&context, &mut prover, &mut ledger, &|_| it, &|_| {}))
            .unwrap_or_default();
        Proved {
            with_effort: &closed(&ledger) - &at_once,
            at_once,
            effort: spent.usefully,
            cost: ATTEMPT_COST
                + COST_PER_FUNCTION * project.program.functions.len() as u32
                + spent.total
                + Duration::from_nanos(steps * NANOSECONDS_PER_RANGE_STEP),
        }
    }
}

/// Enters conditional proofs. Where the compiler may rewrite arithmetic, every proof needs a strict
/// build, since the engines follow the source.
pub(crate) fn enter(
    outcome: &mut Outcome<Goal>,
    mut safe_if: BTreeMap<Goal, Conditions>,
    needs_strict: bool,
) {
    for (goal, verdict) in &mut outcome.verdicts {
        if needs_strict && (matches!(verdict, Verdict::Safe { .. }) || safe_if.contains_key(goal)) {
            safe_if.entry(*goal).or_default().insert(Condition::Strict);
        }
        if safe_if.contains_key(goal) && !matches!(verdict, Verdict::Raises(_)) {
            *verdict = Verdict::Unknown(OpenReason::Conditional);
        } else if needs_strict && matches!(verdict, Verdict::Bounded(_)) {
            *verdict = Verdict::Unknown(OpenReason::Budget);
        }
    }
    outcome.safe_if = safe_if;
}
