//! From the verdicts of the engines, and from tests, to a verdict on each objective.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use floatproof_analysis::{self as analysis, InternalError, OpenReason, Outcome, Settings};
use floatproof_frontend::Project;
use floatproof_program::{Condition, Goal, Input, ProbeId, ProbeRole, Rules};
use rayon::prelude::*;

use crate::decisions::{Decisions, links};
use crate::probes::{note, outcomes};
use crate::runner::TestRunner;
use crate::suite::{Fact, Suite};
use crate::time::must_stop;
use crate::vectors::VectorGoals;
use crate::{Coverage, Criterion, Objective, Reason, Verdict, boundary, conflict};

/// From how many tests a boundary is looked for.
const BOUNDARY_STARTS: usize = 8;

/// The tests and verdicts so far.
pub(crate) struct Ledger<'a> {
    pub project: &'a Project,
    pub rules: &'a Rules,
    pub settings: &'a Settings,
    pub runner: TestRunner<'a>,
    pub outcome: Outcome<Goal>,
    pub suite: Suite,
    /// The objectives that no test meets.
    pub open: BTreeMap<Objective, Verdict>,
}

impl Ledger<'_> {
    /// Makes tests of what the engines found.
    pub fn run_witnesses(&mut self, decisions: &Decisions) {
        let program = &self.project.program;
        let mut seen = HashSet::new();
        let found = self.outcome.verdicts.values().filter_map(|verdict| match verdict {
            analysis::Verdict::Raises(finding) => Some(&finding.input),
            _ => None,
        });
        let inputs: Vec<Input> = found.filter(|&input| seen.insert(input)).cloned().collect();
        let test_runs = inputs.into_par_iter().filter_map(|input| {
            let test_run = self.runner.run(input)?;
            let traces = [&self.runner.setup_trace, &test_run.trace];
            Some((
                test_run.test,
                traces.map(|trace| decisions.evaluations(program, trace)).concat(),
            ))
        });
        for (test, facts) in test_runs.collect::<Vec<_>>() {
            self.suite.add(test, facts);
        }
    }

    /// The verdict on a goal that no test meets.
    pub fn unmet(&self, goal: Goal) -> Verdict {
        match self.outcome.verdicts.get(&goal) {
            None => Verdict::Unknown(Reason::Unmapped),
            Some(analysis::Verdict::Safe { .. }) => Verdict::Infeasible(Vec::new()),
            Some(&analysis::Verdict::Bounded(bound)) => Verdict::Bounded(bound),
            Some(analysis::Verdict::Unknown(OpenReason::Conditional)) => {
                Verdict::Unknown(Reason::Conditional(self.outcome.safe_if[&goal].clone()))
            }
            Some(analysis::Verdict::Unknown(reason)) => {
                Verdict::Unknown(Reason::Open(reason.clone()))
            }
            Some(analysis::Verdict::Raises(_)) => {
                Verdict::Unknown(Reason::Open(OpenReason::Unconfirmed))
            }
        }
    }

    fn is_infeasible(&self, (probe, truth): (ProbeId, bool)) -> bool {
        matches!(self.unmet(Goal::Pass(probe, truth)), Verdict::Infeasible(_))
            && self.suite.showing(Fact::Passes(probe, truth)).is_empty()
    }

    /// The fewest conditions under which a probe is known to have only one truth value.
    fn constant_if(&self, probe: ProbeId) -> Option<BTreeSet<Condition>> {
        let is_missed = |&truth: &bool| self.suite.showing(Fact::Passes(probe, truth)).is_empty();
        let missed = [true, false].into_iter().filter(is_missed);
        let proofs =
            missed.filter_map(|truth| self.unmet(Goal::Pass(probe, truth)).infeasible_if());
        proofs.min_by_key(BTreeSet::len)
    }

    /// Gives a verdict to each objective of a criterion other than paths.
    pub fn judge(
        &mut self,
        probes: &[ProbeId],
        criterion: &Criterion,
        decisions: &Decisions,
        goals: &VectorGoals,
    ) {
        let program = &self.project.program;
        for &probe in probes {
            let is_statement = program.probes[probe].role == ProbeRole::Statement;
            if is_statement != (*criterion == Criterion::Statement) {
                continue;
            }
            if *criterion == Criterion::Mcdc
                && let Some((first, _)) = links(program, probe)
            {
                self.judge_independence(probe, first, decisions, goals);
                continue;
            }
            for &truth in outcomes(program, probe) {
                let objective = if is_statement {
                    Objective::Statement(probe)
                } else {
                    Objective::Branch(probe, truth)
                };
                if !self.suite.claim(objective.clone(), vec![vec![Fact::Passes(probe, truth)]]) {
                    self.open.insert(objective, self.unmet(Goal::Pass(probe, truth)));
                }
            }
        }
    }

    fn judge_independence(
        &mut self,
        probe: ProbeId,
        first: ProbeId,
        decisions: &Decisions,
        goals: &VectorGoals,
    ) {
        let (objective, decision) = (Objective::Independence(probe), &decisions.0[&first]);
        let pairs = decision.pairs(probe);
        let alternatives =
            pairs.iter().map(|pair| pair.map(|index| Fact::Evaluates(first, index)).to_vec());
        if self.suite.claim(objective.clone(), alternatives.collect()) {
            return;
        }
        // A pair is infeasible if either vector is, and the condition only if every pair is.
        let certainty = |verdict: &Verdict| match verdict {
            Verdict::Infeasible(_) => 3,
            Verdict::Unknown(Reason::Conditional(_)) => 2,
            Verdict::Bounded(_) => 1,
            _ => 0,
        };
        let of_pairs = pairs.iter().filter_map(|pair| {
            let unmet = pair
                .iter()
                .filter(|&&it| self.suite.showing(Fact::Evaluates(first, it)).is_empty());
            unmet.map(|&index| self.unmet(goals[&(first, index)])).max_by_key(certainty)
        });
        let of_pairs: Vec<Verdict> = of_pairs.collect();
        let proofs: Option<Vec<_>> = of_pairs.iter().map(Verdict::infeasible_if).collect();
        let by_pairs = proofs.filter(|_| !decision.vectors.is_empty());
        let by_pairs = by_pairs.map(|proofs| proofs.into_iter().flatten().collect());
        let proof = self.constant_if(probe).into_iter().chain(by_pairs).min_by_key(BTreeSet::len);
        let is_lost = decision.vectors.iter().flatten().any(|it| note(self.project, it.0).lost);
        let verdict = if is_lost || note(self.project, probe).lost {
            Verdict::Unknown(Reason::Unmapped)
        } else if let Some(conditions) = proof {
            Verdict::proved_under(conditions)
        } else {
            let least_certain = of_pairs.into_iter().min_by_key(certainty);
            least_certain.unwrap_or(Verdict::Unknown(Reason::TooManyVectors))
        };
        self.open.insert(objective, verdict);
    }

    /// Adds a pair of tests at the boundary of each comparison. One that no test reaches, or that
    /// cannot flip, gets no objective.
    pub fn add_boundaries(&mut self, probes: &[ProbeId]) {
        let comparisons = boundary::comparisons(&self.project.program);
        let candidates = probes.par_iter().filter(|probe| comparisons.contains(probe));
        let flips = candidates.filter_map(|&probe| {
            let sides = [true, false].map(|truth| self.suite.showing(Fact::Passes(probe, truth)));
            let starts: BTreeSet<usize> = sides
                .iter()
                .flat_map(|side| side.iter().take(BOUNDARY_STARTS / 2))
                .copied()
                .collect();
            let mut starts: Vec<&Input> =
                starts.iter().map(|&it| &self.suite.tests[it].input).collect();
            starts.sort_by_key(|input| !input.is_ordinary());
            if starts.is_empty() || [true, false].iter().any(|&it| self.is_infeasible((probe, it)))
            {
                return None;
            }
            let mut starts = starts.into_iter().take_while(|_| !must_stop(self.settings));
            let pair = starts.find_map(|start| boundary::flip(&self.runner, probe, start));
            Some((probe, pair.map(|pair| pair.map(|test_run| test_run.test))))
        });
        for (probe, pair) in flips.collect::<Vec<_>>() {
            let objective = Objective::Boundary(probe);
            match pair {
                Some(pair) => {
                    let alternative = pair.map(|test| Fact::Is(self.suite.add(test, []))).to_vec();
                    self.suite.claim(objective, vec![alternative]);
                }
                None => {
                    let reason =
                        self.constant_if(probe).map_or(Reason::NoFlip, Reason::Conditional);
                    self.open.insert(objective, Verdict::Unknown(reason));
                }
            }
        }
    }

    /// Explains what is infeasible, and keeps the tests that are needed.
    pub fn finish(mut self, probes: &[ProbeId]) -> Coverage {
        let program = &self.project.program;
        let mut open = std::mem::take(&mut self.open);
        if self.rules.needs_strict(program) {
            open.values_mut().for_each(require_strict);
        }
        open.par_iter_mut().for_each(|(objective, verdict)| {
            let outcome = match *objective {
                Objective::Statement(probe) => Some((probe, true)),
                Objective::Branch(probe, truth) => Some((probe, truth)),
                Objective::Independence(probe) => {
                    [(probe, true), (probe, false)].into_iter().find(|&it| self.is_infeasible(it))
                }
                Objective::Boundary(_) | Objective::Path(_) => None,
            };
            if let (Verdict::Infeasible(conflict), Some(outcome)) = (verdict, outcome) {
                let stop = || must_stop(self.settings);
                *conflict = conflict::explain(program, self.rules, outcome, &stop);
            }
        });
        let mut internal_errors = std::mem::take(&mut self.outcome.internal_errors);
        for (&goal, verdict) in &self.outcome.verdicts {
            if let (Goal::Pass(probe, truth), analysis::Verdict::Safe { .. }) = (goal, verdict)
                && !self.runner.setup_trace.contains(&(probe, truth))
                && !self.suite.showing(Fact::Passes(probe, truth)).is_empty()
            {
                internal_errors.push(InternalError::RefutedProof(goal));
            }
        }
        let (tests, mut verdicts) = self.suite.minimise();
        verdicts.extend(open);
        let passed: BTreeSet<_> = tests.iter().flat_map(|test| &test.passes).collect();
        let statements =
            probes.iter().filter(|&&it| program.probes[it].role == ProbeRole::Statement);
        Coverage {
            verdicts,
            statements: statements.map(|&it| (it, passed.contains(&(it, true)))).collect(),
            tests,
            impossible: BTreeMap::new(),
            entries: self.outcome.entries,
            no_native_run: self.runner.native.err(),
            internal_errors,
        }
    }
}

/// Paths are solved as the source spells them, so their proofs too hold only for a strict build.
fn require_strict(verdict: &mut Verdict) {
    if let Some(mut conditions) = verdict.infeasible_if() {
        conditions.insert(Condition::Strict);
        *verdict = Verdict::proved_under(conditions);
    }
}
