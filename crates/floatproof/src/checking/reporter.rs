//! From the outcome of an analysis to a report.

use std::cmp::Reverse;
use std::collections::HashMap;

use floatproof_analysis::{self as analysis, InternalError, Outcome};
use floatproof_program::{Check, FunctionId, Input, Program};
use floatproof_report::{self as report, Finding, Header, OpenReason, Report, Verdict};
use rayon::prelude::*;

use super::report_kind;
use crate::budget::Budget;
use crate::describe::{Narrator, operation_name};
use crate::digest::{Digests, digest};
use crate::load::Loaded;

/// Writes the reports on one program.
pub(crate) struct Reporter<'a> {
    pub loaded: &'a Loaded,
    pub narrator: Narrator<'a>,
    pub digests: Digests,
    pub budget: &'a Budget,
    program: &'a Program,
}

impl<'a> Reporter<'a> {
    pub fn new(loaded: &'a Loaded, budget: &'a Budget) -> Self {
        let (narrator, digests) = (Narrator::new(loaded), Digests::new(loaded));
        Self { loaded, narrator, digests, budget, program: &loaded.project.program }
    }

    /// A hash of all that the outcome for some code depends on.
    pub fn method_digest(&self) -> u128 {
        digest((self.digests.rules, self.budget.digest(), &self.loaded.code.link))
    }

    /// The report on the entries that were worked on.
    pub fn report(&self, entries: &[FunctionId], outcome: &Outcome) -> anyhow::Result<Report> {
        self.loaded.ensure_consistent(&outcome.entries)?;
        let verdicts = outcome.verdicts.par_iter();
        let mut checks: Vec<_> = verdicts.map(|(&check, it)| self.check(check, it)).collect();
        self.classify(checks.iter_mut().zip(outcome.verdicts.values()));
        Ok(Report::new(self.header(entries, outcome), checks))
    }

    /// Says of findings whether they are avoidable. That may not fit the time, so those on
    /// ordinary input go first.
    pub fn classify<'c>(
        &self,
        checks: impl Iterator<Item = (&'c mut report::Check, &'c analysis::Verdict)>,
    ) {
        // Underflows do not end a run, so many findings share an input.
        let mut by_input: HashMap<&Input, Vec<&mut Finding>> = HashMap::new();
        for (check, verdict) in checks {
            if let (Verdict::Raises(finding), analysis::Verdict::Raises(found)) =
                (&mut check.verdict, verdict)
                && finding.avoidable.is_some()
            {
                by_input.entry(&found.input).or_default().push(finding);
            }
        }
        let mut groups = Vec::from_iter(by_input);
        groups.sort_by_key(|(_, findings)| (!findings[0].ordinary, Reverse(findings.len())));
        let in_time = groups.into_iter().take_while(|_| !self.budget.is_overdrawn());
        in_time.par_bridge().for_each(|(input, findings)| self.narrator.classify(input, findings));
    }

    fn header(&self, entries: &[FunctionId], outcome: &Outcome) -> Header {
        let rules = &self.loaded.rules;
        let mut header = self.loaded.header(self.budget, &self.digests);
        header.options["kinds"] = rules.kinds.iter().map(|kind| kind.name()).collect();
        header.warnings.extend(
            outcome
                .no_native_run
                .iter()
                .map(|reason| format!("only the interpreter confirmed the findings: {reason}")),
        );
        header.warnings.extend(outcome.internal_errors.iter().map(|error| self.fault(error)));
        header.entries =
            entries.iter().map(|&id| self.loaded.entry(id, outcome.entries.get(&id))).collect();
        header.entries.sort_by(|a, b| a.function.cmp(&b.function));
        header
    }

    fn fault(&self, error: &InternalError) -> String {
        self.loaded.fault(error, |check| {
            let place = self.loaded.place(self.program.sites[check.site].position);
            format!("an input raises {} at {place}", check.kind.name())
        })
    }

    /// A check as reports give it, so far without [`Reporter::classify`].
    pub fn check(&self, check: Check, verdict: &analysis::Verdict) -> report::Check {
        let (loaded, site) = (self.loaded, &self.program.sites[check.site]);
        let (place, kind) = (loaded.place(site.position), report_kind(check.kind));
        let mut reported =
            report::Check::new(loaded.id(check), place, kind, self.verdict(check, verdict));
        reported.ordinal = site.ordinal;
        reported.function.clone_from(&site.function);
        reported.operation = operation_name(site);
        reported.suppressed = loaded.suppressions.get(&check).cloned();
        reported
    }

    fn verdict(&self, check: Check, verdict: &analysis::Verdict) -> Verdict {
        match verdict {
            analysis::Verdict::Raises(found) => {
                match self.narrator.finding(check, &found.input, found.confirmed) {
                    Some(finding) => Verdict::Raises(Box::new(finding)),
                    None => Verdict::Unknown(OpenReason::Unconfirmed.into()),
                }
            }
            &analysis::Verdict::Safe { unreachable } => Verdict::Safe { unreachable },
            &analysis::Verdict::Bounded(loop_bound) => Verdict::Bounded { loop_bound },
            analysis::Verdict::Unknown(reason) => Verdict::Unknown(self.loaded.open(reason)),
        }
    }
}
