//! Statements, branches, dead code and boundaries.

use floatproof_cover::{Criterion, Objective, Request, TestEnding, Verdict};
use floatproof_program::Datum;

use crate::{Subject, arguments};

const GUARDED: &str = "
    int f(double x, double y, int k) {
        if (x > 10) {
            if (k > 3) {
                if (y < 0 && x < 5) return 99;
            }
            return 1;
        }
        return 0;
        k++;
    }";

#[test]
fn dead_code_names_only_the_conditions_that_conflict() {
    let mut subject = Subject::new(GUARDED);
    let coverage = subject.cover(Criterion::Statement);
    assert_eq!(subject.sorted(&coverage).1, ["return 99", "k++;"]);
    let conflicts = coverage.verdicts.values().filter_map(|verdict| match verdict {
        Verdict::Infeasible(all) => Some(all.iter().map(|&it| subject.outcome(it)).collect()),
        _ => None,
    });
    assert_eq!(conflicts.collect::<Vec<Vec<_>>>(), [vec!["x > 10", "x < 5"], vec![]]);
}

#[test]
fn no_test_of_the_suite_is_needless() {
    let mut subject = Subject::new(GUARDED);
    let coverage = subject.cover(Criterion::Branch);
    assert_eq!(subject.sorted(&coverage).1, ["x < 5"]);
    assert_eq!(coverage.tests.len(), 4);
    for (objective, verdict) in &coverage.verdicts {
        if let (&Objective::Branch(probe, truth), Verdict::Covered(tests)) = (objective, verdict) {
            assert!(coverage.tests[tests[0]].passes.contains(&(probe, truth)));
        }
    }
}

#[test]
fn rounding_decides_what_is_feasible() {
    let mut subject = Subject::new(
        "int absorbed(float x) { return x > 0 && x + 1e12f == 1e12f; }
         int lost(float x) { return x < 10000 && x + 1e12f > 1e12f; }",
    );
    let coverage = subject.cover(Criterion::Branch);
    assert_eq!(subject.sorted(&coverage).1, ["x + 1e12f > 1e12f"]);
}

#[test]
fn an_exception_does_not_end_a_run() {
    let mut subject = Subject::new("int f(double x) { double q = x / x; return q != q ? 1 : 0; }");
    let coverage = subject.cover(Criterion::Branch);
    assert_eq!(subject.sorted(&coverage).0, ["!q != q", "q != q"]);
}

#[test]
fn state_is_built_up_by_earlier_calls() {
    let mut subject = Subject::new("static int n; int f(void) { return ++n == 3 ? 7 : n; }");
    let coverage = subject.cover(Criterion::Branch);
    assert_eq!(subject.sorted(&coverage).0.len(), 2);
    assert_eq!(coverage.tests.iter().map(|test| test.input.calls.len()).collect::<Vec<_>>(), [3]);
}

#[test]
fn code_that_only_setup_runs_is_not_dead() {
    let mut subject = Subject::new(
        "static int total;
         static void add(int first) { if (first) total = 5; else total++; }
         __attribute__((constructor)) static void start(void) { add(1); }
         int f(void) { add(0); return total; }",
    );
    let coverage = subject.cover(Criterion::Branch);
    assert_eq!(subject.sorted(&coverage).0, ["!first", "first"]);
}

#[test]
fn a_test_that_aborts_covers_only_what_no_other_can() {
    let mut subject = Subject::new(
        "#include <stdlib.h>
         int f(int a, int b) { if (a) b /= 2; if (b > 5) abort(); return b; }",
    );
    let coverage = subject.cover(Criterion::Branch);
    let exiting = coverage.tests.iter().filter(|test| test.ending == TestEnding::Exits);
    assert_eq!(exiting.count(), 1);
}

#[test]
fn a_function_without_conditions_still_gets_a_test() {
    let coverage = Subject::new("double f(double x) { return x + 1; }").cover(Criterion::Branch);
    assert_eq!((coverage.verdicts.len(), coverage.tests.len()), (0, 1));
}

#[test]
fn boundaries_are_adjacent_floats() {
    let mut subject = Subject::new(
        "int f(float x, int k) {
            if (k > 2 || x <= 0) return 0;
            if (x * x > 2) return x == 7 ? 2 : 3;
            return x < -1 ? 4 : 5;
        }",
    );
    let coverage = subject.cover(Request { boundary: true, ..Criterion::Branch.into() });
    let x = |test: usize| match arguments(&coverage, test)[0] {
        Datum::Float(value) => value.to_f64() as f32,
        other => panic!("{other:?}"),
    };
    let pairs = coverage.verdicts.iter().filter_map(|row| match row {
        (&Objective::Boundary(probe), Verdict::Covered(tests)) => {
            Some((subject.text(probe), x(tests[0]), x(tests[1])))
        }
        (Objective::Boundary(_), open) => panic!("{open:?}"),
        _ => None,
    });
    let root = std::f32::consts::SQRT_2;
    let expected = [
        ("x <= 0", 0.0, 0f32.next_up()),
        ("x * x > 2", root.next_up(), root),
        ("x == 7", 7.0, 7f32.next_up()),
    ];
    assert_eq!(pairs.collect::<Vec<_>>(), expected);
}
