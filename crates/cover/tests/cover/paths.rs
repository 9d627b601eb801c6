//! Paths and prefixes.

use std::collections::BTreeSet;

use floatproof_cover::{Coverage, Criterion, Objective, PathError, Reason, Verdict};

use crate::Subject;

fn paths(source: &str, loop_bound: u32) -> (Vec<String>, Vec<String>) {
    let mut subject = Subject::new(source);
    subject.settings.loop_bound = loop_bound;
    let coverage = subject.cover(Criterion::Paths);
    subject.sorted(&coverage)
}

fn chosen(letters: &str) -> Criterion {
    Criterion::Path(letters.parse().unwrap())
}

const NESTED: &str = "
    static int sign(double x) { return x < 0 ? -1 : 1; }
    int f(double x, double y) {
        if (x > 1 && x < 0) return y > 0 ? sign(y) : 2;
        return sign(x);
    }";

#[test]
fn an_infeasible_prefix_stands_for_its_extensions() {
    let (covered, infeasible) = paths(NESTED, 8);
    assert_eq!(covered, ["FF", "FT", "TFF"]);
    assert_eq!(infeasible, ["TFT", "TT..."]);
}

#[test]
fn a_path_past_the_loop_bound_is_cut_to_a_prefix() {
    let source = "int f(double x, int n) { while (x > 1 && n) x /= 2; return x; }";
    let (covered, infeasible) = paths(source, 1);
    assert_eq!(covered, ["F", "TF", "TTF", "TTTT..."]);
    assert_eq!(infeasible, ["TTTF"]);
}

#[test]
fn a_loop_that_is_tested_at_its_end_has_as_many_turns() {
    for (body, expected) in [
        ("while (k < n) k++;", "F TF TTF TTT..."),
        ("do k++; while (k < n);", "F TF TT..."),
        ("for (;;) if (++k > n) break;", "FF... FT T"),
    ] {
        let (covered, _) = paths(&format!("int f(int n) {{ int k = 0; {body} return k; }}"), 2);
        assert_eq!(covered.join(" "), expected, "{body}");
    }
}

#[test]
fn earlier_calls_prepare_a_path() {
    let source = "static int key, level;
        void set_key(int n) { key = n; }
        void set_level(int n) { level = n; }
        int f(void) { return (key * 7 == 91 ? 1 : 0) + (level * 3 == 57 ? 2 : 0); }";
    let (covered, _) = paths(source, 8);
    assert_eq!(
        covered.into_iter().filter(|it| !it.is_empty()).collect::<Vec<_>>(),
        ["FF", "FT", "TF", "TT"]
    );
}

#[test]
fn a_switch_is_spelt_like_a_chain_of_ifs() {
    let source = "int f(int k) {
        switch (k & 3) { case 0: return 5; case 7: return 6; case 1: return k > 9 ? 1 : 2; }
        return 0;
    }";
    let (covered, infeasible) = paths(source, 8);
    assert_eq!(covered, ["FFF", "FFTF", "FFTT", "T"]);
    assert_eq!(infeasible, ["FT"]);
}

#[test]
fn a_chosen_path_gets_a_test_or_a_proof() {
    let mut subject = Subject::new(NESTED);
    for (letters, covered, infeasible) in
        [("TFF", "TFF", ""), ("T", "T...", ""), ("TT", "", "TT..."), ("TTTF", "", "TTTF")]
    {
        let coverage = subject.cover(chosen(letters));
        let found = subject.sorted(&coverage);
        assert_eq!((found.0.concat(), found.1.concat()), (covered.into(), infeasible.into()));
        assert_eq!(coverage.tests.len(), found.0.len());
    }
}

#[test]
fn a_path_that_is_too_long_says_where_it_departs() {
    let mut subject = Subject::new(NESTED);
    let Err(PathError::Departs { fitting: 2, last: Some(last) }) = subject.try_cover(chosen("FTT"))
    else {
        panic!("it fits");
    };
    assert_eq!(subject.outcome(last), "x < 0");
}

#[test]
fn what_the_budget_leaves_accounts_for_all_paths() {
    let parameters: Vec<String> = (0..20).map(|it| format!("int a{it}")).collect();
    let body: String = (0..20).map(|it| format!("if (a{it}) n++;")).collect();
    let mut subject =
        Subject::new(&format!("int f({}) {{ int n = 0; {body} return n; }}", parameters.join(",")));
    let stop = subject.settings.stop.clone();
    let watch = |progress: floatproof_cover::Progress| {
        if progress.total > 500 {
            stop.store(true, std::sync::atomic::Ordering::Relaxed);
        }
    };
    let Subject { project, rules, settings } = &mut subject;
    let coverage =
        floatproof_cover::cover(project, rules, &Criterion::Paths.into(), settings, &watch)
            .unwrap();
    let extensions = letters(&coverage, |_| true).map(|letters| 1 << (20 - letters.len()));
    assert_eq!(extensions.sum::<u32>(), 1 << 20);
    assert!(letters(&coverage, |it| *it == Verdict::Unknown(Reason::Unexplored)).count() > 100);
}

fn letters(
    coverage: &Coverage,
    is_wanted: impl Fn(&Verdict) -> bool,
) -> impl Iterator<Item = String> {
    coverage.verdicts.iter().filter_map(move |(objective, verdict)| match objective {
        Objective::Path(path) if is_wanted(verdict) => Some(path.letters.to_string()),
        _ => None,
    })
}

/// Of up to six iterations of the example: those after which the loop can exit, and all feasible
/// ones. `T` is an iteration that takes the `then` branch, and `E` one that takes `else`.
fn bisection(threshold: &str) -> (BTreeSet<String>, BTreeSet<String>) {
    let example = include_str!("../../../../examples/bisection.c");
    let mut subject = Subject::new(&format!("#define SAME_SIGN_ABOVE {threshold}\n{example}"));
    (subject.rules.non_finite, subject.settings.loop_bound) = (true, 6);
    let coverage = subject.cover(Criterion::Paths);
    subject.sorted(&coverage);
    let (mut exiting, mut prefixes) = (BTreeSet::new(), BTreeSet::new());
    for path in letters(&coverage, |verdict| matches!(verdict, Verdict::Covered(_))) {
        let turns: String = path.chars().skip(1).step_by(2).collect::<String>().replace('F', "E");
        prefixes.extend((1..=turns.len()).map(|length| turns[..length].to_owned()));
        if path.ends_with('F') && !turns.is_empty() {
            exiting.insert(turns);
        }
    }
    (exiting, prefixes)
}

fn all_turns() -> impl Iterator<Item = String> {
    let spell = |length: u32, bits: u32| {
        (0..length).map(|bit| ["E", "T"][(bits >> bit & 1) as usize]).collect()
    };
    (1..=6).flat_map(move |length| (0..1 << length).map(move |bits| spell(length, bits)))
}

#[test]
fn bisection_as_a_root_finder_can_take_every_path() {
    let all: BTreeSet<String> = all_turns().collect();
    assert_eq!(bisection("0.0f"), (all.clone(), all));
}

#[test]
fn bisection_as_printed_has_seven_paths_and_94_prefixes() {
    let impossible = "EETEE EETTE ETEEE ETETE TEEEE TEETE EETTTE ETETTE ETTEEE ETTETE TEEETE";
    let prefixes: BTreeSet<String> =
        all_turns().filter(|turns| !impossible.split(' ').any(|it| turns.contains(it))).collect();
    let exiting = all_turns().filter(|turns| turns == "E" || !turns.contains('E')).collect();
    assert_eq!(prefixes.len(), 94);
    assert_eq!(bisection("-1.0f"), (exiting, prefixes));
}
