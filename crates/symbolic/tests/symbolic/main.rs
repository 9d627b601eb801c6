//! Symbolic execution, tested on C programs against the interpreter.

mod enumeration;

mod inputs;
mod needles;
mod routes;

use floatproof_frontend::{Project, from_c};
use floatproof_program::interpreter::Interpreter;
use floatproof_program::{Check, Goal, Kind, Rules};
use floatproof_symbolic::{Budget, Exploration, Explorer};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Verdict {
    Raises,
    Safe,
    Bounded,
    Unknown,
}

fn budget(steps: u64) -> Budget {
    Budget { steps, loop_bound: 4, seed: 0, stop: Default::default(), deadline: None }
}

/// C text with an entry `f`, and its checks of one kind on the line that is marked `// here`.
struct Case {
    project: Project,
    rules: Rules,
    goals: Vec<Goal>,
}

impl Case {
    fn new(text: &str, kind: Kind) -> Case {
        let text = format!("#include <math.h>\n#include <stdlib.h>\n#include <string.h>\n{text}");
        let line = 1 + text.lines().position(|line| line.contains("// here")).unwrap() as u32;
        let project = from_c(&text);
        let mut rules = project.rules();
        rules.kinds |= kind.into();
        let sites = project.program.sites.enumerated();
        let goals: Vec<Goal> = sites
            .filter(|(_, site)| site.position.line == line && site.kinds.contains(kind))
            .map(|(site, _)| Goal::Raise(Check { site, kind }))
            .collect();
        assert_eq!(goals.len(), 1, "the marked line has one such check");
        Case { project, rules, goals }
    }

    fn explore(&self, budget: &Budget) -> Exploration {
        let explorer = Explorer::new(&self.project.program, &self.rules, &|| false);
        explorer.explore(self.project.function("f").unwrap(), &self.goals, budget)
    }

    fn judge(&self, found: &Exploration) -> Verdict {
        if let Some((goal, input)) = found.witnesses.first() {
            assert!(Interpreter::new(&self.project.program, &self.rules).run(input).meets(*goal));
            Verdict::Raises
        } else if !found.refuted.is_empty() {
            Verdict::Safe
        } else if !found.bounded.is_empty() {
            Verdict::Bounded
        } else {
            Verdict::Unknown
        }
    }
}

fn verdict(text: &str, kind: Kind) -> Verdict {
    let case = Case::new(text, kind);
    case.judge(&case.explore(&budget(30_000_000)))
}
