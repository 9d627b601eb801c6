//! Proofs under conditions: which goals would be safe if the surroundings kept to more than they must.
//!
//! The goals that are left are tried once more with every condition accepted. For those that this
//! proves, conditions are then dropped for as long as the proof holds, as in delta debugging
//! (Zeller and Hildebrandt, 2002). Each answer has been proved with just the conditions that it lists.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::time::Duration;

use floatproof_environment::forgeries;
use floatproof_frontend::Project;
use floatproof_program::{Condition, FunctionId, Goal, Rules};
use floatproof_prover::{Prover, guarded};

use crate::clock::Clock;
use crate::context::Context;
use crate::engines::NANOSECONDS_PER_RANGE_STEP;
use crate::ledger::{GoalState, Ledger};
use crate::{Engines, OpenReason, Outcome, Settings, Verdict, schedule};

/// The part of the time, or of the budget, that goes to proofs under conditions.
pub(crate) const SHARE: f64 = 0.06;
/// The budget for dropping conditions, as a multiple of that for the first attempt.
const MINIMISING_FACTOR: u32 = 3;
/// A longer list of conditions is of no use to anyone unless each is known to be needed.
const MOST_DOUBTFUL: usize = 8;
/// What an attempt costs besides the steps of its engines.
const ATTEMPT_COST: Duration = Duration::from_millis(2);

type Conditions = BTreeSet<Condition>;

/// The analysis that has ended, on which the attempts build.
pub(crate) struct Attempts<'a> {
    pub project: &'a Project,
    pub rules: &'a Rules,
    pub settings: &'a Settings,
    pub clock: &'a Clock,
    pub prover: &'a Prover<'a>,
    pub ledger: &'a Ledger,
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

impl Attempts<'_> {
    /// The conditions under which goals that are not proved are safe.
    pub fn safe_if(&self, budget: Duration) -> BTreeMap<Goal, Conditions> {
        let all = open_conditions(self.prover);
        let is_candidate = |state: &GoalState| {
            let may_break_one = state.finding.as_ref().is_none_or(|it| {
                it.input.sets_statics() || !forgeries(&self.project.program, &it.input).is_empty()
            });
            may_break_one && state.rejections == 0 && !state.open_roots.is_empty()
        };
        let candidates = self.ledger.states.iter().filter(|(_, state)| is_candidate(state));
        let mut relevant = BTreeMap::new();
        let goals: BTreeSet<Goal> = candidates
            .filter(|(_, state)| {
                let mut roots = state.open_roots.iter();
                roots.any(|&root| {
                    *relevant.entry(root).or_insert_with(|| self.prover.may_depend_on(root, &all))
                })
            })
            .map(|(&goal, _)| goal)
            .collect();
        if goals.is_empty() {
            return BTreeMap::new();
        }
        let proved = self.attempt(&goals, &all, budget);
        let mut groups = VecDeque::new();
        for (goals, effort) in
            [(proved.at_once, Duration::ZERO), (proved.with_effort, proved.effort)]
        {
            groups.extend(self.groups(goals, &all, effort));
        }
        self.minimise(groups, budget * MINIMISING_FACTOR)
    }

    /// Groups goals by their roots, which decide what conditions are likely to matter.
    fn groups(&self, goals: BTreeSet<Goal>, all: &Conditions, effort: Duration) -> Vec<Group> {
        let mut by_roots: BTreeMap<Vec<FunctionId>, BTreeSet<Goal>> = BTreeMap::new();
        for goal in goals {
            by_roots.entry(self.roots_of(goal)).or_default().insert(goal);
        }
        let group = |(roots, goals): (Vec<FunctionId>, BTreeSet<Goal>)| {
            let named = self.prover.surroundings().named_by(&roots, all);
            let mut classes: BTreeMap<_, Vec<Condition>> = BTreeMap::new();
            named.iter().for_each(|&it| classes.entry(it.class()).or_default().push(it));
            let mut doubtful: Vec<_> = classes.into_values().collect();
            doubtful.push(all.difference(&named).copied().collect());
            doubtful.retain(|set| !set.is_empty());
            Group { goals, conditions: all.clone(), doubtful, effort }
        };
        by_roots.into_iter().map(group).collect()
    }

    /// Drops conditions from each group in turn, until none is doubtful or the budget is spent.
    fn minimise(
        &self,
        mut groups: VecDeque<Group>,
        mut budget: Duration,
    ) -> BTreeMap<Goal, Conditions> {
        let mut found = BTreeMap::new();
        while let Some(mut group) = groups.pop_front() {
            let may_go_on = !budget.is_zero() && !self.clock.engines_must_stop();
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
                self.attempt(&group.goals, &fewer, group.effort * 2)
            };
            budget = budget.saturating_sub(proved.cost);
            let goals = &proved.at_once | &proved.with_effort;
            group.goals.retain(|goal| !goals.contains(goal));
            if !goals.is_empty() {
                groups.push_back(Group {
                    goals,
                    conditions: fewer,
                    doubtful: group.doubtful.clone(),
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

    /// The roots at which a goal must be proved again. A caller of an open entry may have left its
    /// alarms to that entry, which it cannot do once the entry's conditions rule out its call.
    fn roots_of(&self, goal: Goal) -> Vec<FunctionId> {
        let open = &self.ledger.states[&goal].open_roots;
        let is_involved = |root: &FunctionId| {
            let callees = &self.ledger.callee_entries[root];
            open.iter().any(|it| it == root || callees.contains(it))
        };
        self.ledger.roots.iter().copied().filter(is_involved).collect()
    }

    /// Tries to prove goals with some conditions accepted. An engine that fails proves nothing.
    fn attempt(&self, goals: &BTreeSet<Goal>, conditions: &Conditions, budget: Duration) -> Proved {
        let rules = Rules { accepted: &self.rules.accepted | conditions, ..self.rules.clone() };
        let open: BTreeMap<Goal, Vec<FunctionId>> =
            goals.iter().map(|&goal| (goal, self.roots_of(goal))).collect();
        let wanted: BTreeSet<FunctionId> = open.values().flatten().copied().collect();
        let stop = || self.clock.engines_must_stop();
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
        let steps: u64 = prover.roots().values().map(|facts| facts.steps).sum();
        let engines = Engines { search: false, real_roots: false, ..self.settings.engines };
        let settings = Settings { engines, native: false, ..self.settings.clone() };
        let context = Context::new(self.project, &rules, &settings, self.clock);
        let spent = schedule::run(&context, &mut prover, &mut ledger, budget, &|_| {});
        Proved {
            with_effort: &closed(&ledger) - &at_once,
            at_once,
            effort: spent.usefully,
            cost: ATTEMPT_COST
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
