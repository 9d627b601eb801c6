//! Analysing only the entries that an edit affects.
//!
//! What is proved of an entry depends on three things, and a stored record is used only if all are
//! the same: the rules and the code that it reaches (the record's key); the functions that it may
//! call through a pointer; and what other code may do to the static memory that it reads. The last
//! two are its *context*. That comes from the range analysis of the present program, so it is known
//! only once the entries that have no record have been analysed.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use floatproof_analysis::{
    Confirmation, EntryOutcome, Finding, Loss, Merit, OpenReason, Outcome, Progress, Settings,
    Verdict,
};
use floatproof_load::Loaded;
use floatproof_program::interpreter::Interpreter;
use floatproof_program::{Check, Condition, FunctionId, Goal, Input};
use floatproof_report::Witness;
use floatproof_witness::{name_input, parse_witness};
use serde::{Deserialize, Serialize};

use crate::conditions::{ConditionKey, ConditionKeys};
use crate::context::Contexts;
use crate::digest::Digests;
use crate::store::Cache;

/// What is stored of one entry. Checks go by their ids; those that it does not list are proved.
#[derive(Serialize, Deserialize)]
struct Record {
    context: u128,
    no_native_run: Option<String>,
    unreachable: Vec<String>,
    unproved: Vec<(String, Unproved)>,
    safe_if: Vec<(String, Vec<ConditionKey>)>,
}

#[derive(Serialize, Deserialize)]
enum Unproved {
    Raises {
        witness: Witness,
        native: bool,
    },
    /// Another entry raised it, so nothing more was tried on this one.
    RaisedElsewhere,
    Bounded(u32),
    Unconfirmed,
    Conditional,
    Open,
    Lost(Loss),
}

/// A record in terms of the present program.
struct Cached {
    entry: FunctionId,
    context: u128,
    no_native_run: Option<String>,
    unreachable: BTreeSet<Check>,
    unproved: Vec<(Check, Verdict)>,
    safe_if: BTreeMap<Check, BTreeSet<Condition>>,
    raised_elsewhere: Vec<Check>,
}

impl Cached {
    fn witnesses(&self) -> impl Iterator<Item = (Check, &Input)> {
        self.unproved.iter().filter_map(|(check, verdict)| match verdict {
            Verdict::Raises(finding) => Some((*check, &finding.input)),
            _ => None,
        })
    }
}

/// An analysis that reads and writes the cache.
pub struct Incremental<'a> {
    /// The code.
    pub loaded: &'a Loaded,
    /// Its hashes.
    pub digests: &'a Digests,
    /// The result of [`method_key`](crate::method_key).
    pub method: u128,
    /// Where the records are.
    pub cache: &'a Cache,
    /// The settings for all entries.
    pub settings: Settings,
    /// The wall budget of the whole run, if it has one.
    pub time: Option<Duration>,
    /// Hears of each round.
    pub progress: &'a (dyn Fn(Progress) + Sync),
}

impl Incremental<'_> {
    /// The outcome for these entries.
    pub fn outcome(&self, entries: &[FunctionId]) -> Outcome {
        let loaded = self.loaded;
        let everything = loaded.checks_of(loaded.project.program.functions.ids());
        let by_id: HashMap<String, Check> = everything.map(|it| (loaded.ids.of(it), it)).collect();
        let interpreter = Interpreter::new(&loaded.project.program, &loaded.rules);
        let keys = ConditionKeys::new(&loaded.project.program);
        let (mut cached, mut changed) = (Vec::new(), Vec::new());
        for &entry in entries {
            match self.lookup(entry, &by_id, &keys, &interpreter) {
                Some(record) => cached.push(record),
                None => changed.push(entry),
            }
        }
        let mut outcome = self.analyse(&changed, entries.len(), &cached);

        let contexts = Contexts::new(self.loaded, self.digests, &outcome.statics);
        let (current, mut stale): (Vec<_>, Vec<_>) =
            cached.into_iter().partition(|record| record.context == contexts.of(record.entry));
        let found = outcome.verdicts.iter().filter(|(_, it)| matches!(it, Verdict::Raises(_)));
        let kept = current.iter().flat_map(Cached::witnesses).map(|(check, _)| check);
        let raised: BTreeSet<Check> = found.map(|(&check, _)| check).chain(kept).collect();
        // A record that relies on another entry's witness is of no use once that witness is gone.
        let (current, orphaned): (Vec<_>, Vec<_>) = current
            .into_iter()
            .partition(|record| record.raised_elsewhere.iter().all(|check| raised.contains(check)));
        stale.extend(orphaned);

        if !stale.is_empty() {
            let again: Vec<FunctionId> = stale.iter().map(|record| record.entry).collect();
            outcome.absorb(self.analyse(&again, entries.len(), stale.iter().chain(&current)));
        }
        current.into_iter().for_each(|record| self.add(&mut outcome, record));
        outcome
    }

    fn key(&self, entry: FunctionId) -> (&'static str, u128, u128) {
        let setup = self.loaded.rules.setup.iter().copied();
        ("entry", self.method, self.digests.of(setup.chain([entry])))
    }

    /// Analyses some of `all` entries, in a proportional part of the time, and stores what it finds.
    fn analyse<'r>(
        &self,
        subset: &[FunctionId],
        all: usize,
        cached: impl IntoIterator<Item = &'r Cached>,
    ) -> Outcome {
        /// The least part of the time, since the first pass always covers all of the code.
        const LEAST: f64 = 0.25;
        let part = LEAST + (1.0 - LEAST) * subset.len() as f64 / all.max(1) as f64;
        let wanted: BTreeSet<Check> = self.loaded.checks_of(subset.iter().copied()).collect();
        let witnesses = cached.into_iter().flat_map(Cached::witnesses);
        let witnesses = witnesses.filter(|(check, _)| wanted.contains(check));
        let end = self.time.and_then(|time| Instant::now().checked_add(time.mul_f64(part)));
        let settings = Settings {
            subset: (subset.len() < self.loaded.rules.entries.len()).then(|| subset.to_vec()),
            known_witnesses: witnesses.map(|(check, input)| (check, input.clone())).collect(),
            deadline: self.settings.deadline.min(end),
            ..self.settings.clone()
        };
        let (project, rules) = (&self.loaded.project, &self.loaded.rules);
        let outcome = floatproof_analysis::check(project, rules, &settings, self.progress);
        if crate::keys::is_repeatable(self.loaded, &outcome)
            && !settings.stop.load(Ordering::SeqCst)
        {
            let contexts = Contexts::new(self.loaded, self.digests, &outcome.statics);
            for &entry in subset {
                if let Some(record) = self.record(entry, contexts.of(entry), &outcome) {
                    self.cache.put(self.key(entry), &record);
                }
            }
        }
        outcome
    }

    /// `None` unless the entry was analysed in full.
    fn record(&self, entry: FunctionId, context: u128, outcome: &Outcome) -> Option<Record> {
        let facts = outcome.entries.get(&entry);
        let facts = facts.filter(|facts| facts.unsupported.is_empty() && !facts.contradictory)?;
        let stored = |&check: &Check| {
            let unproved = match outcome.verdicts.get(&check)? {
                Verdict::Raises(found) if found.input.calls.last()?.function == entry => {
                    let witness =
                        name_input(&self.loaded.project.program, &self.loaded.rules, &found.input);
                    Unproved::Raises { witness, native: found.confirmed == Confirmation::Native }
                }
                Verdict::Raises(_) => Unproved::RaisedElsewhere,
                Verdict::Bounded(bound) => Unproved::Bounded(*bound),
                Verdict::Unknown(OpenReason::Stopped) => return None,
                Verdict::Unknown(OpenReason::Unconfirmed) => Unproved::Unconfirmed,
                Verdict::Unknown(OpenReason::Conditional) => Unproved::Conditional,
                Verdict::Unknown(OpenReason::Lost(loss)) => Unproved::Lost(loss.clone()),
                Verdict::Unknown(_) | Verdict::Safe { .. } => Unproved::Open,
            };
            Some((self.loaded.ids.of(check), unproved))
        };
        let is_unreachable = |check: &Check| {
            matches!(outcome.verdicts.get(check), Some(Verdict::Safe { unreachable: true }))
        };
        let unreachable = self.loaded.checks_of([entry]).filter(is_unreachable);
        let conditions = |check: &Check| {
            let keys = outcome.safe_if.get(check)?.iter();
            let keys = keys.map(|&it| ConditionKey::of(&self.loaded.project.program, it));
            Some((self.loaded.ids.of(*check), keys.collect()))
        };
        Some(Record {
            safe_if: facts.unproved.iter().filter_map(conditions).collect(),
            context,
            no_native_run: outcome.no_native_run.clone(),
            unreachable: unreachable.map(|check| self.loaded.ids.of(check)).collect(),
            unproved: facts.unproved.iter().map(stored).collect::<Option<_>>()?,
        })
    }

    /// The entry's record, if it has one whose witnesses still raise their checks.
    fn lookup(
        &self,
        entry: FunctionId,
        by_id: &HashMap<String, Check>,
        keys: &ConditionKeys,
        interpreter: &Interpreter,
    ) -> Option<Cached> {
        let Record { context, no_native_run, unreachable, unproved: stored, safe_if } =
            self.cache.get(self.key(entry))?;
        let (mut unproved, mut raised_elsewhere) = (Vec::new(), Vec::new());
        for (id, state) in stored {
            let check = *by_id.get(&id)?;
            raised_elsewhere.extend(matches!(state, Unproved::RaisedElsewhere).then_some(check));
            let verdict = match state {
                Unproved::Raises { witness, native } => {
                    let input =
                        parse_witness(&self.loaded.project.program, &self.loaded.rules, &witness)
                            .ok()?;
                    interpreter.run(&input).raised(check)?;
                    let confirmed =
                        if native { Confirmation::Native } else { Confirmation::Interpreter };
                    let merit = Merit::of(interpreter, Goal::Raise(check), &input);
                    Verdict::Raises(Box::new(Finding { input, confirmed, merit }))
                }
                Unproved::Lost(loss) => Verdict::Unknown(OpenReason::Lost(loss)),
                Unproved::Bounded(bound) => Verdict::Bounded(bound),
                Unproved::Unconfirmed => Verdict::Unknown(OpenReason::Unconfirmed),
                Unproved::Conditional => Verdict::Unknown(OpenReason::Conditional),
                Unproved::RaisedElsewhere | Unproved::Open => Verdict::Unknown(OpenReason::Budget),
            };
            unproved.push((check, verdict));
        }
        let unreachable = unreachable.iter().filter_map(|id| by_id.get(id).copied()).collect();
        let safe_if =
            safe_if.iter().map(|(id, stored)| Some((*by_id.get(id)?, keys.find(stored)?)));
        let safe_if = safe_if.collect::<Option<_>>()?;
        Some(Cached {
            entry,
            context,
            no_native_run,
            unreachable,
            unproved,
            safe_if,
            raised_elsewhere,
        })
    }

    fn add(&self, outcome: &mut Outcome, mut record: Cached) {
        let needs_strict = self.loaded.rules.needs_strict(&self.loaded.project.program);
        for check in self.loaded.checks_of([record.entry]) {
            if needs_strict {
                let verdict = Verdict::Unknown(OpenReason::Conditional);
                outcome.join(check, verdict, Some([Condition::Strict].into()));
            } else {
                let unreachable = record.unreachable.contains(&check);
                outcome.join(check, Verdict::Safe { unreachable }, None);
            }
        }
        let unproved = record.unproved.iter().map(|&(check, _)| check).collect();
        let facts = EntryOutcome { unproved, unsupported: BTreeSet::new(), contradictory: false };
        outcome.entries.insert(record.entry, facts);
        outcome.no_native_run = outcome.no_native_run.take().or(record.no_native_run);
        for (check, verdict) in record.unproved {
            outcome.join(check, verdict, record.safe_if.remove(&check));
        }
    }
}
