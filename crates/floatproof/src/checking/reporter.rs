//! From the outcome of an analysis to a report.

use floatproof_analysis::{self as analysis, InternalError, Outcome};
use floatproof_program::{Check, FunctionId, Program};
use floatproof_report::{self as report, Header, OpenReason, Report, Verdict};
use rayon::prelude::*;

use super::report_kind;
use crate::budget::Budget;
use crate::describe::{Narrator, check_id, operation_name};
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

    /// The name that reports give a check.
    pub fn id(&self, check: Check) -> String {
        check_id(self.loaded.site_ids[check.site], check.kind)
    }

    /// The checks that these functions reach in the call graph.
    pub fn checks_of(&self, roots: Vec<FunctionId>) -> impl Iterator<Item = Check> {
        self.program.reach(roots).sites(self.program).into_iter().flat_map(|site| {
            self.loaded
                .rules
                .checked(self.program, site)
                .iter()
                .map(move |kind| Check { site, kind })
        })
    }

    /// A hash of what gives verdicts their meaning, other than the code.
    fn rules_digest(&self) -> u128 {
        let Loaded { rules, .. } = self.loaded;
        let arithmetic = (rules.non_finite, rules.rounding, rules.flush_to_zero);
        let target = &self.program.target.triple;
        digest((env!("CARGO_PKG_VERSION"), target, rules.kinds, arithmetic, rules.setup.len()))
    }

    /// A hash of all that the outcome for some code depends on.
    pub fn method_digest(&self) -> u128 {
        digest((self.rules_digest(), self.budget.digest(), &self.loaded.code.link))
    }

    /// A hash of the rules and the code, which is the same in any checkout.
    pub fn fingerprint(&self) -> u128 {
        let rules = &self.loaded.rules;
        let roots = rules.setup.iter().chain(&rules.entries).copied();
        digest((self.rules_digest(), rules.entries.len(), self.digests.of_everything(roots)))
    }

    /// The report on the entries that were worked on.
    pub fn report(&self, entries: &[FunctionId], outcome: &Outcome) -> anyhow::Result<Report> {
        self.loaded.ensure_consistent(&outcome.entries)?;
        let checks = analysis::on_threads(self.budget.jobs(), || {
            let verdicts = outcome.verdicts.par_iter();
            verdicts
                .map(|(&check, verdict)| self.check(check, self.verdict(check, verdict)))
                .collect()
        });
        let mut report = Report { header: self.header(entries, outcome), checks, pictures: vec![] };
        report.sort();
        Ok(report)
    }

    fn header(&self, entries: &[FunctionId], outcome: &Outcome) -> Header {
        let rules = &self.loaded.rules;
        let mut header = self.loaded.header();
        header.options["kinds"] = rules.kinds.iter().map(|kind| kind.name()).collect();
        header.fingerprint = format!("{:032x}", self.fingerprint());
        header.stopped = self.budget.stopped();
        header.partial = header.stopped.is_some();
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
        let what = match error {
            InternalError::RefutedProof(check) => format!(
                "an input raises {} at {} although it was proved not to, so trust no proof here",
                check.kind.name(),
                self.loaded.place(self.program.sites[check.site].position)
            ),
            InternalError::EngineFailed(entry, message) => {
                format!("an engine failed on {}: {message}", self.loaded.quoted(*entry))
            }
        };
        format!("internal error, please report it: {what}")
    }

    /// A check as reports give it.
    pub fn check(&self, check: Check, verdict: Verdict) -> report::Check {
        let site = &self.program.sites[check.site];
        report::Check {
            id: self.id(check),
            place: self.loaded.place(site.position),
            ordinal: site.ordinal,
            function: site.function.clone(),
            operation: operation_name(site),
            kind: report_kind(check.kind),
            verdict,
            in_shard: None,
            suppressed: self.loaded.suppressions.get(&check).cloned(),
            baseline: None,
        }
    }

    /// A verdict as reports give it.
    pub fn verdict(&self, check: Check, verdict: &analysis::Verdict) -> Verdict {
        match verdict {
            analysis::Verdict::Raises(found) => {
                match self.narrator.finding(check, &found.input, found.confirmed) {
                    Some(mut finding) => {
                        if !self.budget.is_overdrawn() {
                            self.narrator.classify(&mut finding, &found.input);
                        }
                        Verdict::Raises(Box::new(finding))
                    }
                    None => Verdict::Unknown(OpenReason::Unconfirmed.into()),
                }
            }
            &analysis::Verdict::Safe { unreachable } => Verdict::Safe { unreachable },
            &analysis::Verdict::Bounded(loop_bound) => Verdict::Bounded { loop_bound },
            analysis::Verdict::Unknown(reason) => Verdict::Unknown(self.loaded.open(reason)),
        }
    }
}
