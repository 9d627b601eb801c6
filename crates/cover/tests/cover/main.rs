//! Coverage of small C programs whose answers are known.

mod branches;
mod mcdc;
mod paths;
mod probes;

use floatproof_analysis::Settings;
use floatproof_cover::{Coverage, Objective, PathError, Request, Verdict, cover};
use floatproof_frontend::{Options, Project, from_c_with};
use floatproof_program::{Datum, Kinds, ProbeId, Rules};

/// A program with probes, and how it is to be covered.
struct Subject {
    project: Project,
    rules: Rules,
    settings: Settings,
}

impl Subject {
    fn new(source: &str) -> Self {
        let project = from_c_with(source, Options { probes: true, ..Options::default() });
        project.program.verify().unwrap();
        let rules = Rules { kinds: Kinds::NONE, ..project.rules() };
        Self { project, rules, settings: Settings::default() }
    }

    fn try_cover(&mut self, request: impl Into<Request>) -> Result<Coverage, PathError> {
        cover(&mut self.project, &self.rules, &request.into(), &self.settings, &|_| {})
    }

    fn cover(&mut self, request: impl Into<Request>) -> Coverage {
        let coverage = self.try_cover(request).unwrap();
        assert!(coverage.internal_errors.is_empty(), "{:?}", coverage.internal_errors);
        assert_eq!(coverage.no_native_run, None);
        coverage
    }

    fn text(&self, probe: ProbeId) -> &str {
        &self.project.listing.links.probe_notes[probe].text
    }

    /// A condition, after `!` if it is false.
    fn outcome(&self, (probe, truth): (ProbeId, bool)) -> String {
        format!("{}{}", if truth { "" } else { "!" }, self.text(probe))
    }

    fn name(&self, objective: &Objective) -> String {
        match *objective {
            Objective::Statement(probe)
            | Objective::Independence(probe)
            | Objective::Boundary(probe) => self.text(probe).to_owned(),
            Objective::Branch(probe, truth) => self.outcome((probe, truth)),
            Objective::Path(ref path) => {
                format!("{}{}", path.letters, if path.complete { "" } else { "..." })
            }
        }
    }

    /// The names of the covered objectives and of the infeasible ones. None may be open.
    fn sorted(&self, coverage: &Coverage) -> (Vec<String>, Vec<String>) {
        let (mut covered, mut infeasible) = (Vec::new(), Vec::new());
        for (objective, verdict) in &coverage.verdicts {
            match verdict {
                Verdict::Covered(_) => covered.push(self.name(objective)),
                Verdict::Infeasible(_) => infeasible.push(self.name(objective)),
                open => panic!("{} is {open:?}", self.name(objective)),
            }
        }
        (covered, infeasible)
    }
}

/// The arguments of the last call of a test.
fn arguments(coverage: &Coverage, test: usize) -> &[Datum] {
    &coverage.tests[test].input.calls.last().unwrap().arguments
}
