//! The report of `check`.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};

use floatproof_analysis::{self as analysis, InternalError, Outcome};
use floatproof_load::{Loaded, operation_name, report_kind};
use floatproof_program::interpreter::Interpreter;
use floatproof_program::{Check, FunctionId, Input, Program};
use floatproof_report::{
    self as report, EntryStatus, Finding, Header, OpenReason, Report, Verdict,
};
use rayon::prelude::*;

use crate::finding::FindingBuilder;
use crate::outcome;

/// Writes the reports of `check` on one program.
pub struct Reporter<'a> {
    loaded: &'a Loaded,
    program: &'a Program,
    findings: FindingBuilder<'a>,
    is_late: &'a (dyn Fn() -> bool + Sync),
}

impl<'a> Reporter<'a> {
    /// Once it `is_late`, findings are no longer [classified](Reporter::classify).
    pub fn new(loaded: &'a Loaded, is_late: &'a (dyn Fn() -> bool + Sync)) -> Self {
        let findings = FindingBuilder::new(loaded);
        Self { loaded, program: &loaded.project.program, findings, is_late }
    }

    /// The interpreter that runs the witnesses.
    pub fn interpreter(&self) -> &Interpreter<'a> {
        &self.findings.interpreter
    }

    /// The report on the entries that were worked on. `header` is called last, so that it can say
    /// whether the run was stopped meanwhile.
    pub fn report(
        &self,
        entries: &[FunctionId],
        outcome: &Outcome,
        header: impl FnOnce() -> Header,
    ) -> anyhow::Result<Report> {
        outcome::ensure_consistent(self.loaded, &outcome.entries)?;
        let names = self.loaded.condition_names();
        let with_conditions = |(&check, verdict)| {
            let mut reported = self.check(check, verdict);
            reported.safe_if =
                outcome.safe_if.get(&check).map(|it| names.of(it)).unwrap_or_default();
            reported
        };
        let mut checks: Vec<_> = outcome.verdicts.par_iter().map(with_conditions).collect();
        self.classify(checks.iter_mut().zip(&outcome.verdicts));
        self.name_entries(&mut checks, entries, outcome);
        Ok(Report::new(self.complete(header(), entries, outcome), checks))
    }

    /// Says of findings whether they are avoidable. That may not fit the time, so those on
    /// ordinary input go first.
    pub fn classify<'c>(
        &self,
        checks: impl Iterator<Item = (&'c mut report::Check, (&'c Check, &'c analysis::Verdict))>,
    ) {
        // Underflows do not end a run, so many findings share an input.
        let mut by_input: HashMap<&Input, Vec<(Check, &mut Finding)>> = HashMap::new();
        for (reported, (&check, verdict)) in checks {
            if let (Verdict::Raises(finding), analysis::Verdict::Raises(found)) =
                (&mut reported.verdict, verdict)
            {
                by_input.entry(&found.input).or_default().push((check, finding));
            }
        }
        let mut groups = Vec::from_iter(by_input);
        groups.sort_by_key(|(_, findings)| {
            (findings[0].1.group(), !findings[0].1.escapes, Reverse(findings.len()))
        });
        let in_time = groups.into_iter().take_while(|_| !(self.is_late)());
        in_time.par_bridge().for_each(|(input, findings)| self.findings.classify(input, findings));
    }

    /// Lists the entries that may raise each finding. A shard does so for open checks too, which
    /// another shard may raise.
    fn name_entries(
        &self,
        checks: &mut [report::Check],
        entries: &[FunctionId],
        outcome: &Outcome,
    ) {
        let is_shard = entries.len() < self.loaded.rules.entries.len();
        let mut wanted: HashMap<Check, &mut report::Check> = (outcome.verdicts.keys().copied())
            .zip(checks)
            .filter(|(_, reported)| is_shard || reported.finding().is_some())
            .collect();
        for (&entry, facts) in &outcome.entries {
            if !facts.unproved.iter().any(|check| wanted.contains_key(check)) {
                continue;
            }
            // What is open at a callback is open at every entry, even one that cannot call it.
            for check in self.loaded.checks_of([entry]).filter(|it| facts.unproved.contains(it)) {
                if let Some(reported) = wanted.get_mut(&check) {
                    reported.reached_from.push(self.program.functions[entry].name.clone());
                }
            }
        }
        for reported in wanted.into_values() {
            reported.reached_from.sort();
            reported.reached_from.dedup();
        }
    }

    fn complete(&self, mut header: Header, entries: &[FunctionId], outcome: &Outcome) -> Header {
        let rules = &self.loaded.rules;
        header.options["kinds"] = rules.kinds.iter().map(|kind| kind.name()).collect();
        header.warnings.extend(
            outcome
                .no_native_run
                .iter()
                .map(|reason| format!("only the interpreter confirmed the findings: {reason}")),
        );
        header
            .warnings
            .extend(outcome.internal_errors.iter().map(|error| self.internal_error(error)));
        // A function and its driver are one entry to the user.
        let mut by_target = BTreeMap::new();
        for &id in entries {
            let entry = outcome::entry(self.loaded, id, outcome.entries.get(&id));
            let target = self.program.callers.drivers.get(&id).map_or(id, |it| it.target);
            if entry.status != EntryStatus::Analysed || !by_target.contains_key(&target) {
                by_target.insert(target, entry);
            }
        }
        header.entries = by_target.into_values().collect();
        header.entries.sort_by(|a, b| a.function.cmp(&b.function));
        header
    }

    fn internal_error(&self, error: &InternalError) -> String {
        outcome::internal_error(self.loaded, error, |check| {
            let place = self.loaded.place(self.program.sites[check.site].position);
            format!("an input raises {} at {place}", check.kind.name())
        })
    }

    /// A check as reports give it, so far without [`Reporter::classify`].
    pub fn check(&self, check: Check, verdict: &analysis::Verdict) -> report::Check {
        let (loaded, site) = (self.loaded, &self.program.sites[check.site]);
        let (place, kind) = (loaded.place(site.position), report_kind(check.kind));
        let mut reported =
            report::Check::new(loaded.ids.of(check), place, kind, self.verdict(check, verdict));
        reported.ordinal = site.ordinal;
        reported.function.clone_from(&site.function);
        reported.operation = operation_name(site);
        reported.suppressed = loaded.suppressions.get(&check).cloned();
        reported
    }

    fn verdict(&self, check: Check, verdict: &analysis::Verdict) -> Verdict {
        match verdict {
            analysis::Verdict::Raises(found) => {
                match self.findings.finding(check, &found.input, found.confirmed) {
                    Some(mut finding) => {
                        // This stands if there is no time to classify it.
                        finding.avoidable = Some(found.merit.near_miss.then_some(true));
                        Verdict::Raises(Box::new(finding))
                    }
                    None => Verdict::Unknown(OpenReason::Unconfirmed.into()),
                }
            }
            &analysis::Verdict::Safe { unreachable } => Verdict::Safe { unreachable },
            &analysis::Verdict::Bounded(loop_bound) => Verdict::Bounded { loop_bound },
            analysis::Verdict::Unknown(reason) => {
                Verdict::Unknown(outcome::open(self.loaded, reason))
            }
        }
    }
}
