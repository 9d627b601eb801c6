//! `floatproof report`: a saved report, shown again.

use crate::sandbox::{INVERSE, Sandbox, assert_has};

const DECISION: &str = "int f(double x) { return x > 10 && x > 5; }";

#[test]
fn a_saved_report_gives_the_output_and_the_status_of_its_command() {
    let sandbox = Sandbox::with(&[("f.c", INVERSE), ("g.c", DECISION)]);
    for (command, formats) in [
        ("check f.c", &["text", "json", "sarif"][..]),
        ("cover g.c --criterion mcdc", &["text", "sarif", "html"]),
    ] {
        sandbox.run(&format!("{command} -o saved.json"));
        for format in formats {
            let [fresh, saved] = [command, "report saved.json"]
                .map(|it| sandbox.run(&format!("{it} --all --format {format}")));
            assert_eq!((saved.status, saved.output), (fresh.status, fresh.output));
        }
    }
    assert_eq!(sandbox.run("report saved.json --lcov g.info").status, 0);
    assert_has(&sandbox.read("g.info"), "SF:g.c");
    assert_has(&sandbox.refusal("report saved.json --require-proof"), "is of `cover`");
}

#[test]
fn a_report_of_an_earlier_release_is_shown_without_its_sources() {
    let sandbox = Sandbox::with(&[("old.json", include_str!("../fixtures/latin1-baseline.json"))]);
    let ran = sandbox.run("report old.json --format html");
    assert_eq!(ran.status, 1, "{ran:?}");
    assert_has(&ran.output, "f.c (the file was not found)");
    assert_eq!(sandbox.run("report old.json --baseline old.json").status, 0);
}

#[test]
fn what_is_no_report_is_refused_and_a_report_is_not_overwritten() {
    let sandbox = Sandbox::with(&[("a.json", "{\"schema\": 1,"), ("b.json", "{\"schema\": 2}")]);
    assert_has(&sandbox.refusal("report a.json"), "at line 1 column 13");
    assert_has(&sandbox.refusal("report b.json"), "has schema 2");
    assert_has(&sandbox.refusal("report b.json --format html -o ./b.json"), "named for two");
}
