//! A few operations in depth: their operands' ranges, their verdicts, and inputs that are safe.

mod extent;
mod safe_box;

use std::collections::{BTreeMap, BTreeSet};

use floatproof_frontend::Project;
use floatproof_program::{Check, FunctionId, Goal, Position, Program, Rules, SiteId};
use floatproof_prover::{Cancel, Precision, Prover, Ranges, Set, guarded};
use rayon::prelude::*;

use crate::clock::Clock;
use crate::decide::check_with;
use crate::{Outcome, Settings, Verdict, on_threads};

/// The part of the time that goes into verdicts; the rest is kept for safe inputs.
const VERDICT_PART: f64 = 0.6;
/// Safe inputs are sought for this many entries of each check.
const MOST_ENTRIES: usize = 3;

/// What is known of some sites.
#[derive(Clone, Debug)]
pub struct Explanation {
    /// The verdicts on their checks.
    pub outcome: Outcome,
    /// The ranges of each site's operands, in the source's order, over all runs from all entries.
    /// Like the safe inputs, they follow the source's arithmetic, and so need a strict build.
    /// A site that no run reaches is left out; `None` if the analysis did not end.
    pub operands: Option<BTreeMap<SiteId, Vec<String>>>,
    /// For sites that took more than the first pass to prove, the invariants that bear on them.
    pub invariants: BTreeMap<SiteId, Vec<Invariant>>,
    /// For checks that are not safe, inputs on which they are.
    pub safe_inputs: BTreeMap<Check, Vec<SafeInputs>>,
}

/// Constraints in the names of the source.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Invariant {
    /// The loop at whose head they hold; `None` if they hold whenever an entry is called.
    pub at_loop: Option<Position>,
    /// There is at least one.
    pub constraints: Vec<String>,
}

/// Calls of one entry that are proved not to raise a check.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SafeInputs {
    /// The entry.
    pub entry: FunctionId,
    /// A C expression on its parameters that holds for just those calls.
    pub condition: String,
}

/// Decides the checks at `sites`, and says what can be said of them.
pub fn explain(
    project: &Project,
    rules: &Rules,
    sites: &BTreeSet<SiteId>,
    settings: &Settings,
) -> Explanation {
    let program = &project.program;
    on_threads(settings.jobs, || {
        Clock::during(settings, |clock| {
            let stop = &|| clock.all_must_stop();
            let mut prover = Prover::first_pass(program, rules, stop);
            let mut operands =
                ranges(&prover, sites, Precision::DEEP[0], stop).map(|it| operands_in(&it, sites));
            let open =
                BTreeSet::from_iter(prover.roots().keys().flat_map(|&it| prover.open_goals(it)));
            let sooner =
                Settings { deadline: settings.after_part(VERDICT_PART), ..settings.clone() };
            let outcome = check_with(&mut prover, project, rules, sites, &sooner);
            let proved_later = outcome.verdicts.iter().filter(|(check, verdict)| {
                matches!(verdict, Verdict::Safe { .. }) && open.contains(&Goal::Raise(**check))
            });
            let later: BTreeSet<SiteId> = proved_later.map(|(check, _)| check.site).collect();
            let tighter = (!later.is_empty())
                .then(|| ranges(&prover, &later, Precision::INDUCTIVE, stop))
                .flatten();
            if let Some((all, tighter)) = operands.as_mut().zip(tighter.as_ref()) {
                all.extend(operands_in(tighter, &later));
            }
            let of_site = |site| (site, invariants(&prover, program, tighter.as_ref(), site));
            let invariants = later.into_iter().map(of_site).collect();

            let tasks: Vec<(Check, FunctionId)> = (outcome.verdicts.iter())
                .flat_map(|(&check, verdict)| {
                    entries_to_narrow(&outcome, check, verdict)
                        .into_iter()
                        .map(move |entry| (check, entry))
                })
                .collect();
            let find = |&(check, entry): &(Check, FunctionId)| {
                let condition = guarded(|| {
                    safe_box::find(
                        &prover,
                        program,
                        rules.non_finite,
                        entry,
                        Goal::Raise(check),
                        stop,
                    )
                })
                .ok()??;
                Some((check, SafeInputs { entry, condition }))
            };
            let mut safe_inputs: BTreeMap<Check, Vec<SafeInputs>> = BTreeMap::new();
            for (check, inputs) in tasks.par_iter().filter_map(find).collect::<Vec<_>>() {
                safe_inputs.entry(check).or_default().push(inputs);
            }
            Explanation { outcome, operands, invariants, safe_inputs }
        })
    })
}

fn ranges(
    prover: &Prover,
    sites: &BTreeSet<SiteId>,
    precision: Precision,
    stop: Cancel,
) -> Option<Ranges> {
    guarded(|| prover.ranges_at(sites, precision, stop)).ok()?
}

/// Those of static memory that have ruled out a check at a site, and those of its function's loops.
fn invariants(
    prover: &Prover,
    program: &Program,
    ranges: Option<&Ranges>,
    site: SiteId,
) -> Vec<Invariant> {
    let constraints = prover.static_invariants(site).map(String::from).collect();
    let loops = ranges.iter().flat_map(|it| &it.loops).filter_map(|(&(function, _), own)| {
        let position = own
            .position
            .filter(|_| program.functions[function].body.sites().any(|it| it == site))?;
        Some(Invariant { at_loop: Some(position), constraints: own.bounds().collect() })
    });
    let all = [Invariant { at_loop: None, constraints }].into_iter().chain(loops);
    all.filter(|it| !it.constraints.is_empty()).collect()
}

fn operands_in(ranges: &Ranges, sites: &BTreeSet<SiteId>) -> BTreeMap<SiteId, Vec<String>> {
    let text = |set: &Set| match set {
        Set::Float(set) => set.to_string(),
        Set::Int(set) => set.to_string(),
        Set::Pointer(_) => "an address".to_owned(),
    };
    let own = ranges.operands.iter().filter(|(site, _)| sites.contains(site));
    own.map(|(&site, sets)| (site, sets.iter().map(text).collect())).collect()
}

/// The entry of the witness, then the others that the check is not proved for.
fn entries_to_narrow(outcome: &Outcome, check: Check, verdict: &Verdict) -> Vec<FunctionId> {
    let witnessed = match verdict {
        Verdict::Raises(finding) => finding.input.calls.last().map(|call| call.function),
        _ => None,
    };
    // A witness may end in a function that is no entry, which `--function` would make one.
    let witnessed = witnessed.filter(|id| outcome.entries.contains_key(id));
    let open = outcome
        .entries
        .iter()
        .filter(|(_, entry)| entry.unproved.contains(&check))
        .map(|(&id, _)| id);
    witnessed
        .into_iter()
        .chain(open.filter(|&id| Some(id) != witnessed))
        .take(MOST_ENTRIES)
        .collect()
}
