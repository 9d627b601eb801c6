//! Deciding one path or prefix.

use floatproof_analysis::{OpenReason, Settings};
use floatproof_frontend::Project;
use floatproof_program::{Input, Rules};
use floatproof_solver::Options;
use floatproof_symbolic::{Explorer, Feasibility, Obstacle};

use super::letters::{letters_of, with_route};
use crate::runner::TestRunner;
use crate::time::{limits, must_stop};
use crate::{Path, Reason, Request, Test, Verdict};

/// A test, and the letters of its last call.
pub(super) struct PathTest {
    pub test: Test,
    pub letters: Vec<bool>,
}

impl PathTest {
    pub fn run(project: &Project, runner: &TestRunner<'_>, input: Input) -> Option<Self> {
        let test_run = runner.run(input)?;
        let letters =
            test_run.trace[test_run.last_call..].iter().flat_map(|&it| letters_of(project, it));
        Some(Self { test: test_run.test, letters: letters.collect() })
    }
}

pub(super) enum Attempt {
    Met(PathTest),
    Unmet(Verdict),
}

pub(super) struct PathSolver<'p> {
    project: &'p Project,
    settings: &'p Settings,
    explorer: Explorer<'p>,
    options: Options,
}

impl<'p> PathSolver<'p> {
    pub fn new(
        project: &'p Project,
        rules: &'p Rules,
        settings: &'p Settings,
        request: &Request,
    ) -> Self {
        let options =
            Options { max_ulp: request.max_ulp, seed: settings.seed, ..Options::default() };
        Self {
            project,
            settings,
            explorer: Explorer::new(&project.program, rules, &|| must_stop(settings)),
            options,
        }
    }

    /// `hint` follows all of the path but its last letter.
    pub fn attempt(
        &self,
        runner: &TestRunner<'_>,
        path: &Path,
        hint: Option<&Input>,
        steps: Option<u64>,
    ) -> Attempt {
        let (letters, limits) = (&path.letters.0, limits(self.settings, steps));
        let followed = with_route(self.project, letters, |route| {
            self.explorer.solve_route(path.entry, route, &self.options, &limits, hint)
        });
        let open = |reason| Attempt::Unmet(Verdict::Unknown(Reason::Open(reason)));
        match followed {
            Feasibility::Feasible(input) => match PathTest::run(self.project, runner, input) {
                Some(run) if run.letters.starts_with(letters) => Attempt::Met(run),
                _ => open(OpenReason::Unconfirmed),
            },
            Feasibility::Infeasible => Attempt::Unmet(Verdict::Infeasible(Vec::new())),
            Feasibility::Unknown(Obstacle::Budget) => open(OpenReason::Budget),
            Feasibility::Unknown(Obstacle::Unmodelled) => {
                Attempt::Unmet(Verdict::Unknown(Reason::Unmodelled))
            }
            Feasibility::Unknown(Obstacle::Unconfirmed) => {
                Attempt::Unmet(Verdict::Unknown(Reason::NoWitness))
            }
        }
    }
}
