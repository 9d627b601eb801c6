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

/// Whether the test that is written for the one finding of a check passes, built as its comment says.
fn emitted_test_passes(file: (&str, &str), options: &str, emit: &str) -> bool {
    let sandbox = Sandbox::with(&[file, ("tests/keep", ""), ("other/keep", "")]);
    assert_eq!(sandbox.run(&format!("check {} -o report.json {options}", file.0)).status, 1);
    let ran = sandbox.run(&format!("replay report.json --emit-{emit} other/../tests/a.out.{emit}"));
    assert_eq!(ran.status, 0, "{ran:?}");
    let text = sandbox.read(&format!("tests/a.out.{emit}"));
    let run =
        |line| Command::new("sh").args(["-c", line]).current_dir(sandbox.path("tests")).output();
    let built = run(text.lines().nth(1).unwrap().trim_start_matches(" *")).unwrap();
    assert!(built.status.success(), "{built:?}\n{text}");
    run("./a.out").unwrap().status.success()
}

#[test]
fn a_test_fails_whatever_the_kind_and_the_arithmetic() {
    let unsigned = "double f(char c) { return c > 127 ? 1.0 / (c - 200) : 0; }";
    assert!(!emitted_test_passes(("f.c", unsigned), "-- -funsigned-char", "c"));
    for (source, options) in [
        ("int f(int n) { return n + 1; }", "--kinds integer"),
        ("signed char f(float x) { return x > 0 && x < 999 ? (signed char)x : 0; }", ""),
        ("float f(float x) { return x > 0 ? x / 2 : 0; }", "--kinds subnormal"),
        (
            "float f(float x) { return x > 1e-37f ? 1 / (x / 64) : 0; }",
            "--kinds divide-by-zero --flush-to-zero",
        ),
    ] {
        assert!(!emitted_test_passes(("f.cpp", source), options, "cpp"), "{source}");
    }
}

#[test]
fn no_output_replaces_an_input() {
    let sandbox = Sandbox::with(&[("f.c", INVERSE), ("floatproof.toml", "version = 1\n")]);
    sandbox.run("check f.c --shard 1/1 -o report.json");
    let report = sandbox.read("report.json");
    for command in [
        "replay report.json --emit-c report.json",
        "merge report.json -o report.json",
        "check f.c -o floatproof.toml",
    ] {
        sandbox.refusal(command);
    }
    assert_eq!(
        [sandbox.read("report.json"), sandbox.read("floatproof.toml")],
        [report, "version = 1\n".into()]
    );
}
