//! Runs pass the source's own conditions, natively as in the interpreter.

use std::sync::atomic::AtomicBool;

use floatproof_native::Runner;
use floatproof_program::interpreter::Interpreter;
use floatproof_program::{Call, Datum, Input, ProbeRole};

use crate::Subject;

/// The conditions and cases that `int f(int a, int b, int c)` passes for each row of arguments.
fn traces(prelude: &str, body: &str, rows: &[[u32; 3]]) -> Vec<String> {
    let subject = Subject::new(&format!("{prelude}\nint f(int a, int b, int c) {{\n{body}\n}}"));
    let Subject { project, rules, .. } = &subject;
    assert!(project.listing.links.probe_notes.iter().all(|note| !note.lost));
    let runner = Runner::build(project, rules, &[], &AtomicBool::new(false)).unwrap();
    let trace = |row: &[u32; 3]| {
        let arguments = row.map(|bits| Datum::Int { width: 32, bits: bits.into() }).to_vec();
        let call = Call { function: project.function("f").unwrap(), arguments };
        let input = Input { calls: vec![call], ..Input::default() };
        let mut probes = Interpreter::new(&project.program, rules).run(&input).probes;
        assert_eq!(probes, runner.run(&input).unwrap().probes);
        probes.retain(|&(probe, _)| project.program.probes[probe].role != ProbeRole::Statement);
        probes.into_iter().map(|it| subject.outcome(it)).collect::<Vec<_>>().join(", ")
    };
    rows.iter().map(trace).collect()
}

#[test]
fn conditions_without_a_branch_of_their_own() {
    let found = traces("", "return (a > 0 && b > 0) + (c ? 1 : 2);", &[[1, 0, 1], [0, 1, 0]]);
    assert_eq!(found, ["a > 0, !b > 0, c", "!a > 0, !c"]);
}

#[test]
fn a_negated_condition_has_its_own_truth() {
    let found = traces("", "if (!a || !(b && c)) return 1; return 0;", &[[0, 0, 0], [1, 1, 0]]);
    assert_eq!(found, ["!a", "!!a, b, !c"]);
}

#[test]
fn a_choice_as_a_condition_comes_after_its_parts() {
    let rows = [[1, 1, 1], [1, 1, 0], [1, 0, 0], [0, 0, 1]];
    let found = traces("", "return (a ? b && c : c) || b;", &rows);
    let whole = "(a ? b && c : c)";
    let expected = [
        format!("a, b, c, {whole}"),
        format!("a, b, !c, !{whole}, b"),
        format!("a, !b, !{whole}, !b"),
        format!("!a, {whole}"),
    ];
    assert_eq!(found, expected);
}

#[test]
fn each_use_of_a_macro_has_its_own_conditions() {
    let prelude = "#define MAX(x, y) (x > y ? x : y)\n#define ONCE(s) do { s; } while (0)";
    let found = traces(prelude, "ONCE(c++); a = MAX(a, b); return MAX(a, c);", &[[2, 1, 3]]);
    assert_eq!(found, ["x > y, !x > y"]);
}

#[test]
fn constants_and_unevaluated_operands_are_no_conditions() {
    let body = "if (1 && a) b += sizeof(c ? 1 : 2); while (1) if (c && 1) return b; else c = 1;";
    assert_eq!(traces("", body, &[[1, 0, 0]]), ["a, !c, c"]);
}

#[test]
fn a_switch_passes_only_the_label_that_it_chooses() {
    let body = "switch (a) { case 1: b++; case 2: break; case 10 ... 999: c++; } return b + c;";
    let found = traces("", body, &[[1, 0, 0], [2, 0, 0], [500, 0, 0], [3, 0, 0]]);
    assert_eq!(found, ["case 1", "case 2", "case 10 ... 999", "default"]);
}

#[test]
fn loops_and_jumps() {
    let body = "for (; a && b; a--) if (c) goto out; do c++; while (c < 2); out: return c;";
    let found = traces("", body, &[[1, 1, 0], [1, 1, 1]]);
    assert_eq!(found, ["a, b, !c, !a, c < 2, !c < 2", "a, b, c"]);
}
