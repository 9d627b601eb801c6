//! Reads the verdicts off the ledger.

use std::collections::{BTreeMap, BTreeSet};

use fixedbitset::FixedBitSet;
use floatproof_program::{Check, FunctionId, Goal, Kind, Rules};
use floatproof_prover::{Failure, Prover, RootFacts};

use crate::ledger::{GoalState, Ledger};
use crate::{
    EntryOutcome, InternalError, OpenReason, Outcome, Settings, StaticUsers, Unsupported, Verdict,
    loss,
};

pub(crate) fn outcome(
    ledger: Ledger,
    prover: &Prover,
    rules: &Rules,
    settings: &Settings,
    no_native_run: Option<String>,
) -> Outcome<Goal> {
    let Ledger { states, roots, callee_entries, errors: mut internal_errors, .. } = ledger;
    let mut entries: BTreeMap<FunctionId, EntryOutcome<Goal>> = BTreeMap::new();
    for &root in &roots {
        let facts = &prover.roots()[&root];
        if let Some(Failure::Panic(message)) = &facts.failure {
            internal_errors.push(InternalError::EngineFailed(root, message.clone()));
        }
        if rules.entries.contains(&root)
            && facts.failure != Some(Failure::Stopped)
            && settings.subset.as_ref().is_none_or(|subset| subset.contains(&root))
        {
            let unsupported = unsupported(facts).collect();
            entries.insert(
                root,
                EntryOutcome {
                    unproved: BTreeSet::new(),
                    unsupported,
                    contradictory: facts.contradictory,
                },
            );
        }
    }
    let (goals, mut open) = (Vec::from_iter(states.keys().copied()), BTreeMap::new());
    for (index, state) in states.values().enumerate() {
        for &root in &state.open_roots {
            open.entry(root).or_insert_with(FixedBitSet::new).grow_and_insert(index);
        }
    }
    // A callback may run during any entry.
    let others = roots.iter().filter(|root| !rules.entries.contains(root));
    let others: BTreeSet<&FunctionId> =
        others.flat_map(|root| callee_entries[root].iter().chain([root])).collect();
    for (id, entry) in &mut entries {
        let involved = callee_entries[id].iter().chain([id]).chain(others.iter().copied());
        let mut unproved = FixedBitSet::new();
        involved.filter_map(|root| open.get(root)).for_each(|own| unproved.union_with(own));
        entry.unproved = unproved.ones().map(|index| goals[index]).collect();
    }
    let first_roots: BTreeMap<Goal, FunctionId> =
        states.iter().filter_map(|(&goal, it)| Some((goal, *it.open_roots.first()?))).collect();
    let mut verdicts = states
        .into_iter()
        .map(|(goal, state)| (goal, verdict(goal, state, prover, settings.loop_bound)))
        .collect();
    name_losses(&mut verdicts, &first_roots, prover, settings);
    Outcome {
        verdicts,
        safe_if: BTreeMap::new(),
        entries,
        statics: statics(prover, rules),
        no_native_run,
        internal_errors,
    }
}

/// Says of the checks that the budget left open what their first open root lost.
fn name_losses(
    verdicts: &mut BTreeMap<Goal, Verdict>,
    first_roots: &BTreeMap<Goal, FunctionId>,
    prover: &Prover,
    settings: &Settings,
) {
    let mut open: BTreeMap<FunctionId, Vec<Check>> = BTreeMap::new();
    for (goal, verdict) in verdicts.iter() {
        if let (&Goal::Raise(check), Verdict::Unknown(OpenReason::Budget)) = (goal, verdict) {
            open.entry(first_roots[goal]).or_default().push(check);
        }
    }
    for (check, loss) in loss::find(prover, open, settings) {
        verdicts.insert(Goal::Raise(check), Verdict::Unknown(OpenReason::Lost(loss)));
    }
}

fn statics(prover: &Prover, rules: &Rules) -> StaticUsers {
    let roots = |test: &dyn Fn(&FunctionId, &RootFacts) -> bool| {
        prover.roots().iter().filter(|(id, facts)| test(id, facts)).map(|(&id, _)| id).collect()
    };
    StaticUsers {
        readers: roots(&|_, facts| facts.reads_statics()),
        writers: roots(&|_, facts| facts.writes_statics),
        other_roots: roots(&|id, _| !rules.entries.contains(id)),
        calls_stub: prover.calls_stub(),
    }
}

fn verdict(goal: Goal, state: GoalState, prover: &Prover, loop_bound: u32) -> Verdict {
    let GoalState { finding, open_roots, bounded_roots, rejections, .. } = state;
    let mut facts = open_roots.iter().map(|root| &prover.roots()[root]);
    if let Some(finding) = finding {
        Verdict::Raises(Box::new(finding))
    } else if rejections > 0 {
        Verdict::Unknown(OpenReason::Unconfirmed)
    } else if open_roots.is_empty() {
        // The site of a contract is reached only where that is broken.
        let is_unreached = |it: Check| it.kind != Kind::Contract && !prover.may_reach(it.site);
        Verdict::Safe { unreachable: matches!(goal, Goal::Raise(check) if is_unreached(check)) }
    } else if let Some(construct) = facts.clone().flat_map(unsupported).next()
        // Where a root without any leaves the goal open too, modelling it would not help.
        && facts.clone().all(|it| !it.unsupported.is_empty())
    {
        Verdict::Unknown(OpenReason::Unsupported(construct))
    } else if open_roots.iter().all(|root| bounded_roots.contains(root)) {
        Verdict::Bounded(loop_bound)
    } else if facts.any(|facts| facts.failure == Some(Failure::Stopped)) {
        Verdict::Unknown(OpenReason::Stopped)
    } else {
        Verdict::Unknown(OpenReason::Budget)
    }
}

fn unsupported(facts: &RootFacts) -> impl Iterator<Item = Unsupported> {
    facts.unsupported.iter().map(|(position, construct)| Unsupported {
        position: *position,
        construct: construct.to_string(),
    })
}
