//! `floatproof replay`

use std::process::Command;

use crate::sandbox::{INVERSE, Sandbox, assert_has};

#[test]
fn an_input_raises_until_the_code_is_repaired() {
    let sandbox = Sandbox::with(&[("f.c", INVERSE)]);
    sandbox.run("check f.c -o report.json");
    let id = sandbox.report("f.c").findings()[0].0.id.clone();
    let replay = |source: String| {
        sandbox.write("f.c", source);
        let ran = sandbox.run(&format!("replay report.json {}", &id[..4]));
        (ran.status, ran.output)
    };
    for (from, to, status, expected) in [
        ("", "", 1, "confirmed by running the compiled code"),
        ("1.0 / n", "2.0 / n", 1, "2 / 0 is inf"),
        ("1.0 / n", "0.0 / n", 1, "0 / 0 is NaN"),
        ("1.0 / n", "n ? 1.0 / n : 0", 0, "is no longer raised: the call returns"),
        ("inverse", "reciprocal", 3, "there is no function `inverse`"),
    ] {
        let (found, output) = replay(INVERSE.replacen(from, to, 1));
        assert_has(&output, expected);
        assert_eq!(found, status, "{output}");
    }
    assert_has(&sandbox.refusal("replay report.json zz"), &format!("the report has {id}"));
    assert_has(&sandbox.refusal("replay f.c"), "is not a report");
}

#[test]
fn every_sort_of_input_is_replayed() {
    let sandbox = Sandbox::with(&[("control.c", include_str!("../fixtures/control.c"))]);
    sandbox.run("check control.c --kinds divide-by-zero -o report.json");
    let ran = sandbox.run("replay report.json");
    assert_has(&ran.output, "6 inputs: 6 still raising, 0 no longer\n");
    assert_eq!((ran.status, ran.errors.as_str()), (1, ""));
}

/// The fixture is as release 0.1 wrote it, and must never be edited.
#[test]
fn a_report_of_schema_1_still_serves_for_replay_and_as_a_baseline() {
    let sandbox = Sandbox::with(&[
        ("state.c", include_str!("../fixtures/state.c")),
        ("report.json", include_str!("../fixtures/schema-1.json")),
    ]);
    assert_has(&sandbox.run("replay report.json").output, "4 inputs: 4 still raising");
    let ran = sandbox.run("check state.c --baseline report.json --require-proof");
    assert_has(&ran.output, "4 known from the baseline");
    assert_eq!(ran.status, 0);
}

#[test]
fn a_reproducer_fails_until_the_code_is_repaired() {
    let source = include_str!("../fixtures/state.c");
    let sandbox = Sandbox::with(&[("state.c", source)]);
    sandbox.run("check state.c -o report.json");
    assert_has(&sandbox.refusal("replay report.json --emit-c fault.c"), "give an id");
    let report = sandbox.report("state.c");
    let (check, _) =
        report.findings().into_iter().find(|(it, _)| it.function == "pointee").unwrap();
    let emit = |file| format!("replay report.json {} --emit-c {file}", check.id);
    assert_has(&sandbox.refusal(&emit("state.c")), "part of the code under test");
    assert_eq!(sandbox.run(&emit("fault.c")).status, 0);
    let passes = || {
        let run =
            |line| Command::new("sh").args(["-c", line]).current_dir(sandbox.path("")).output();
        assert!(run("cc fault.c -lm -o fault").unwrap().status.success());
        run("./fault").unwrap().status.success()
    };
    assert!(!passes());
    sandbox.write("state.c", source.replace("count - 7", "count - 7.5"));
    assert!(passes());
}

#[test]
fn a_witness_lists_the_undefined_bits_that_it_reads() {
    let sandbox =
        Sandbox::with(&[("f.c", "double f(int n) { int unset; return 1.0 / (unset & n); }")]);
    sandbox.run("check f.c -o report.json");
    assert_has(&sandbox.read("report.json"), r#""name": "(undefined bits)""#);
    assert_has(&sandbox.run("replay report.json").output, "1 still raising");
}
