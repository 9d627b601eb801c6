//! A first pass that has no time to find the invariant of static memory.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Instant;

use floatproof_program::{Goal, Kind};
use floatproof_prover::Prover;

const SOURCE: &str = "static double gain = 2;
    double half(double x) { return x / 2; }
    double by_gain(void) { return 1 / gain; }
    double cleared(double *p) { return *p * 0; }
    void reset(void) { gain = 0; }
    void spoil(double *p) { *p = __builtin_inf(); }";

fn is_open(
    prover: &Prover,
    project: &floatproof_frontend::Project,
    name: &str,
    kind: Kind,
) -> bool {
    let goals = prover.open_goals(project.function(name).unwrap());
    goals.iter().any(|goal| matches!(goal, Goal::Raise(check) if check.kind == kind))
}

#[test]
fn what_needs_no_invariant_is_still_proved() {
    let project = floatproof_frontend::from_c(SOURCE);
    let rules = project.rules();
    let prover = Prover::first_pass_by(&project.program, &rules, Some(Instant::now()), &|| false);
    assert!(prover.roots().values().all(|facts| facts.failure.is_none()));
    assert!(!is_open(&prover, &project, "half", Kind::Overflow));
    assert!(is_open(&prover, &project, "by_gain", Kind::DivideByZero));
    assert!(is_open(&prover, &project, "cleared", Kind::Invalid));
}

#[test]
fn nothing_false_is_proved_wherever_it_is_stopped() {
    let project = floatproof_frontend::from_c(SOURCE);
    let rules = project.rules();
    for last in 0..40 {
        let polls = AtomicUsize::new(0);
        let stop = || polls.fetch_add(1, Ordering::Relaxed) >= last;
        let prover = Prover::first_pass(&project.program, &rules, &stop);
        assert!(is_open(&prover, &project, "by_gain", Kind::DivideByZero), "at poll {last}");
        assert!(is_open(&prover, &project, "cleared", Kind::Invalid), "at poll {last}");
    }
}

#[test]
fn a_root_that_is_given_up_keeps_what_holds_for_any_caller() {
    let project = floatproof_frontend::from_c(
        "static double share(double x, unsigned n) { return x / (n + 1.0); }
        double spread(double x, unsigned n) { return share(x, n) * 2; }",
    );
    let rules = project.rules();
    let outcomes = (0..20).map(|last| {
        let polls = AtomicUsize::new(0);
        let stop = || polls.fetch_add(1, Ordering::Relaxed) >= last;
        let prover = Prover::first_pass_by(&project.program, &rules, Some(Instant::now()), &stop);
        assert!(is_open(&prover, &project, "spread", Kind::Overflow), "at poll {last}");
        let is_given_up = prover.roots().values().any(|facts| facts.failure.is_some());
        (is_given_up, is_open(&prover, &project, "spread", Kind::DivideByZero))
    });
    assert!(Vec::from_iter(outcomes).contains(&(true, false)));
}
