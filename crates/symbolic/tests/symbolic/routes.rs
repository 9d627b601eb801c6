//! Chosen paths.

use floatproof_frontend::{Options, Project, from_c_with};
use floatproof_program::{Kinds, ProbeRole, Rules};
use floatproof_solver::Limits;
use floatproof_symbolic::{Explorer, Feasibility, Obstacle, Route};

const BISECTION: &str = include_str!("../../../../examples/bisection.c");

struct Paths {
    project: Project,
    rules: Rules,
}

impl Paths {
    fn of(text: &str) -> Paths {
        let project = from_c_with(text, Options { probes: true, ..Options::default() });
        let rules = Rules { kinds: Kinds::NONE, non_finite: true, ..project.rules() };
        Paths { project, rules }
    }

    /// Gives `ask` the route with these outcomes of conditions.
    fn along<T>(&self, letters: &str, ask: impl Fn(&Explorer, &Route) -> T) -> T {
        let program = &self.project.program;
        let step = |at: usize, probe, truth| match program.probes[probe].role {
            ProbeRole::Condition { .. } => {
                (truth == (letters.as_bytes()[at] == b'T')).then_some(at + 1)
            }
            _ => Some(at),
        };
        ask(
            &Explorer::new(program, &self.rules, &|| false),
            &Route { length: letters.len(), step: &step },
        )
    }

    /// Whether a run takes the path; `None` if that is not known.
    fn is_feasible(&self, letters: &str) -> Option<bool> {
        let (entry, limits) = (self.rules.entries[0], Limits::steps(1_000_000_000));
        match self.along(letters, |it, route| {
            it.solve_route(entry, route, &Default::default(), &limits, None)
        }) {
            Feasibility::Feasible(_) => Some(true),
            Feasibility::Infeasible => Some(false),
            Feasibility::Unknown(_) => None,
        }
    }
}

/// The outcomes of the loop's test and of the branch, for these iterations of the bisection.
fn iterations(branches: &str) -> String {
    branches.chars().map(|branch| if branch == 'T' { "TT" } else { "TF" }).collect()
}

#[test]
fn the_papers_bisection_has_few_paths() {
    let paths = Paths::of(&format!("#define SAME_SIGN_ABOVE -1.0f\n{BISECTION}"));
    for impossible in ["EETEE", "ETEEE", "TEETE", "ETTETE"] {
        assert_eq!(paths.is_feasible(&iterations(impossible)), Some(false), "{impossible}");
    }
    for possible in ["EEEEEE", "ETTTTT", "TETE"] {
        assert_eq!(paths.is_feasible(&iterations(possible)), Some(true), "{possible}");
    }
    assert_eq!(paths.is_feasible(&(iterations("E") + "F")), Some(true));
    assert_eq!(paths.is_feasible(&(iterations("TE") + "F")), Some(false));
}

#[test]
fn a_true_bisection_takes_any_branches() {
    assert_eq!(Paths::of(BISECTION).is_feasible(&(iterations("TEETETTTEETE") + "F")), Some(true));
}

#[test]
fn a_route_covers_the_branches_without_a_probe() {
    let paths = Paths::of(
        "int f(int mode) {
            int level = 0;
            switch (mode) { case 4: level = 2; break; case 9: level = 7; }
            if (level > 5) return level == 2 ? 1 : 2;
            return 0;
        }",
    );
    assert_eq!([paths.is_feasible("TF"), paths.is_feasible("TT")], [Some(true), Some(false)]);
    assert_eq!([paths.is_feasible(""), paths.is_feasible("FT")], [Some(true), Some(false)]);
}

#[test]
fn a_path_that_needs_earlier_calls_is_not_infeasible() {
    let paths = Paths::of("int f(void) { static int calls; if (calls++ > 3) return 1; return 0; }");
    assert_eq!([paths.is_feasible("F"), paths.is_feasible("T")], [Some(true), None]);
}

#[test]
fn a_path_condition_keeps_every_condition() {
    let paths =
        Paths::of("int f(float x) { if (x > 2) if (x > 1) if (x < 0) return 1; return 0; }");
    let entry = paths.rules.entries[0];
    let write = |limits| paths.along("TTT", |it, route| it.path_condition(entry, route, &limits));
    let script = write(Limits::default()).unwrap();
    assert_eq!(script.matches("fp.lt").count(), 3, "{script}");
    assert_eq!(write(Limits::steps(0)), Err(Obstacle::Budget));
}
