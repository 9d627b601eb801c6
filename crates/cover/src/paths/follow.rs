//! Deciding one path or prefix.

use floatproof_analysis::{OpenReason, Settings};
use floatproof_frontend::Project;
use floatproof_program::{Input, Rules};
use floatproof_solver::Options;
use floatproof_symbolic::{Explorer, Followed, Obstacle};

use super::letters::{spelling, with_route};
use crate::lab::Lab;
use crate::time::{limits, must_stop};
use crate::{Path, Reason, Request, Test, Verdict};

/// A test, and the letters of its last call.
pub(super) struct Spelt {
    pub test: Test,
    pub letters: Vec<bool>,
}

impl Spelt {
    pub fn run(project: &Project, lab: &Lab<'_>, input: Input) -> Option<Self> {
        let trial = lab.run(input)?;
        let letters = trial.trace[trial.last_call..].iter().flat_map(|&it| spelling(project, it));
        Some(Self { test: trial.test, letters: letters.collect() })
    }
}

pub(super) enum Attempt {
    Met(Spelt),
    Unmet(Verdict),
}

pub(super) struct Follower<'p> {
    project: &'p Project,
    settings: &'p Settings,
    explorer: Explorer<'p>,
    options: Options,
}

impl<'p> Follower<'p> {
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
        lab: &Lab<'_>,
        path: &Path,
        hint: Option<&Input>,
        steps: Option<u64>,
    ) -> Attempt {
        let (letters, limits) = (&path.letters.0, limits(self.settings, steps));
        let followed = with_route(self.project, letters, |route| {
            self.explorer.follow(path.entry, route, &self.options, &limits, hint)
        });
        let open = |reason| Attempt::Unmet(Verdict::Unknown(Reason::Open(reason)));
        match followed {
            Followed::Feasible(input) => match Spelt::run(self.project, lab, input) {
                Some(run) if run.letters.starts_with(letters) => Attempt::Met(run),
                _ => open(OpenReason::Unconfirmed),
            },
            Followed::Infeasible => Attempt::Unmet(Verdict::Infeasible(Vec::new())),
            Followed::Unknown(Obstacle::Budget) => open(OpenReason::Budget),
            Followed::Unknown(Obstacle::Unmodelled) => {
                Attempt::Unmet(Verdict::Unknown(Reason::Unmodelled))
            }
            Followed::Unknown(Obstacle::Unconfirmed) => {
                Attempt::Unmet(Verdict::Unknown(Reason::NoWitness))
            }
        }
    }
}
