//! Loop invariants, as they are printed.

use floatproof_prover::{Precision, Prover};

/// The invariant of each loop in the runs of the one entry, with the loop's line.
fn invariants(text: &str) -> Vec<(u32, String)> {
    let project = floatproof_frontend::from_c(text);
    let rules = project.rules();
    let prover = Prover::first_pass(&project.program, &rules, &|| false);
    let ranges = prover.ranges(rules.entries[0], Precision::DEEP[0], &|| false).unwrap();
    ranges.loops.values().map(|it| (it.position.unwrap().line, it.to_string())).collect()
}

#[track_caller]
fn assert_says(invariant: &str, constraints: &[&str]) {
    for constraint in constraints {
        assert!(
            invariant.lines().any(|line| line == *constraint),
            "no `{constraint}` in\n{invariant}"
        );
    }
}

#[test]
fn ranges_and_order_hold_from_the_first_iteration_on() {
    let found = invariants(
        "double spread(const double *x) {
            double low = x[0], high = low;
            for (int i = 1; i < 100000; i++) {
                if (x[i] < low) low = x[i];
                if (x[i] > high) high = x[i];
            }
            return high / 4 - low / 4;
        }",
    );
    let [(3, invariant)] = &found[..] else { panic!("{found:?}") };
    assert_says(invariant, &["i in [1, 100000]"]);
    assert!(
        invariant.lines().any(|line| ["low <= high", "high >= low"].contains(&line)),
        "{invariant}"
    );
}

#[test]
fn memory_is_named_as_it_is_declared() {
    let found = invariants(
        "struct filter { int calls; float state[2]; };
        static int mode;
        void run(struct filter *f, int n) {
            mode = 2;
            f->state[1] = 0;
            while (n-- > 0) f->state[1] = f->state[1] < 0.5f ? 1 : 0;
        }",
    );
    let [(6, invariant)] = &found[..] else { panic!("{found:?}") };
    assert_says(invariant, &["mode is 2", "f->state[1] in 0 or 1"]);
}

#[test]
fn a_callee_has_a_case_for_each_call() {
    let found = invariants(
        "static int count(int n) { int i = 0; while (i < n) i++; return i; }
        int both(void) { return count(3) + count(5); }",
    );
    let [(1, invariant)] = &found[..] else { panic!("{found:?}") };
    assert_eq!(invariant, "n is 3\ni in [0, 3]\nor\nn is 5\ni in [0, 5]");
}
