//! Code that crashes or never ends, and the promises of the interface.

use floatproof_float::Float;
use floatproof_program::{Call, Datum, Goal, Input, Kind};
use floatproof_search::{Compiled, Interest, Searcher};

use crate::Case;

#[test]
fn bad_code_neither_crashes_nor_hangs_the_search() {
    let case = Case::new(
        "#include <string.h>
        static int deep(int n) { volatile char room[4000]; room[n & 7] = 1; return deep(n + 1) + 1; }
        static const double table[2] = {1, 2};
        double f(int mode, long n, double *p, double x) {
            double local[2], (*call)(void) = (double (*)(void))n;
            switch (mode) {
            case 0: for (;;) {}
            case 1: return deep(0);
            case 2: *(double *)n = x; return *(double *)(n * 8);
            case 3: local[n] = x; return p[n] + table[n];
            case 4: for (;;) memset(malloc(n), 1, n);
            case 5: return call();
            case 6: return (INT64_MIN + 0 * n) / n % n + (1 << n);
            case 7: free(p); free(local); ((double *)table)[0] = x; abort();
            case 8: memcpy(local, p, n); return jn(n, x);
            case 9: return 1 / (x - 5); // here
            }
            return 0;
        }",
    );
    let found = case.witnesses(5_000_000, |_| true);
    let sites = &case.project.program.sites;
    assert!(found.keys().any(|goal| matches!(goal, Goal::Raise(it)
        if it.kind == Kind::DivideByZero && sites[it.site].position.line == case.line)));
}

#[test]
fn a_search_depends_on_its_seed_alone() {
    let case = Case::new("double f(double x, double *y) { return log(x * *y - 3) / (x - 9.75); }");
    let compiled = Compiled::new(&case.project.program, &case.rules).unwrap();
    let search = |seed| {
        let mut searcher = Searcher::new(&compiled, case.project.entries[0], seed);
        let found = searcher.search(&|_| Interest::Open, 200_000, &false.into());
        (found.steps, found.hits.into_iter().map(|hit| hit.input).collect::<Vec<_>>())
    };
    let (first, other, again) = (search(1), search(2), search(1));
    assert_eq!(first, again);
    assert_ne!(first, other);
}

#[test]
fn a_watched_goal_is_reported_and_not_pursued() {
    let case = Case::new("double f(double x) { return sqrt(x) + 1; }");
    let compiled = Compiled::new(&case.project.program, &case.rules).unwrap();
    let mut searcher = Searcher::new(&compiled, case.project.entries[0], 0);
    let interest = |goal| match goal {
        Goal::Raise(check) if check.kind == Kind::Invalid => Interest::Watch,
        _ => Interest::Open,
    };
    assert_eq!(searcher.search(&interest, 100_000, &false.into()).hits.len(), 1);
    assert!(searcher.energy() > 0.0);
    assert_eq!(searcher.search(&|_| Interest::Watch, 100_000, &false.into()).steps, 0);
    assert_eq!(searcher.energy(), 0.0);
}

#[test]
fn seeds_and_hints_are_tried_within_the_rules() {
    let case = Case::new(
        "double f(double x, uint64_t n) {
            if (n * 0x9e3779b97f4a7c15u >> 8 == 123456789 * 0x9e3779b97f4a7c15u >> 8) return x / 0.0;
            return x - x;
        }",
    );
    let compiled = Compiled::new(&case.project.program, &case.rules).unwrap();
    let function = case.project.entries[0];
    let number = |bits| Datum::Int { width: 64, bits };
    let seed = |x, n| {
        let arguments = vec![Datum::Float(Float::from_f64(x)), number(n)];
        Input { calls: vec![Call { function, arguments }], ..Input::default() }
    };
    let finds_any = |prepare: &dyn Fn(&mut Searcher<'_>)| {
        let mut searcher = Searcher::new(&compiled, function, 0);
        prepare(&mut searcher);
        !searcher.search(&|_| Interest::Open, 300_000, &false.into()).hits.is_empty()
    };
    assert!(!finds_any(&|searcher| searcher.add_seed(&seed(f64::INFINITY, 0))));
    assert!(finds_any(&|searcher| searcher.add_seed(&seed(1.0, 123_456_789))));
    assert!(finds_any(&|it| it.add_hint(vec![(1, number(123_456_785), number(123_456_795))])));
}

#[test]
fn a_hit_that_rests_on_uninitialised_memory_says_so() {
    let case = Case::new("double f(int n) { double a[4]; a[0] = 1; return 1 / a[n & 3]; }");
    let compiled = Compiled::new(&case.project.program, &case.rules).unwrap();
    let mut searcher = Searcher::new(&compiled, case.project.entries[0], 0);
    let hits = searcher.search(&|_| Interest::Open, 100_000, &false.into()).hits;
    assert_eq!(hits.iter().map(|hit| hit.undefined).collect::<Vec<_>>(), [true]);
}
