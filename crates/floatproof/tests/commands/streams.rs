//! Standard output and error, as a shell sets them up.

use std::fs::File;
use std::io::Write;

use crate::sandbox::{INVERSE, Ran, Sandbox, assert_has};

#[test]
fn an_error_stream_that_cannot_be_written_changes_no_status() {
    let script = "(assert (forall ((p Bool)) p)) (check-sat)";
    let sandbox = Sandbox::with(&[("f.c", INVERSE), ("a.smt2", script)]);
    for (arguments, status) in [
        ("check missing.c", 2),
        ("check f.c --trace -o f.json", 1),
        ("solve a.smt2 --stats", 0),
        ("init f.c", 0),
    ] {
        let full = File::options().write(true).open("/dev/full").unwrap();
        assert_eq!(Ran::of(sandbox.command(arguments).stderr(full)).status, status, "{arguments}");
    }
}

#[test]
fn a_report_to_a_stream_keeps_what_others_write_there() {
    let sandbox = Sandbox::with(&[("f.c", INVERSE)]);
    for (stream, appends) in [("/dev/stdout", true), ("/dev/stdout", false), ("/dev/fd/1", true)] {
        sandbox.write("log", "");
        let mut log =
            File::options().write(true).append(appends).open(sandbox.path("log")).unwrap();
        log.write_all(b"before\n").unwrap();
        Ran::of(
            sandbox.command(&format!("check f.c -o {stream}")).stdout(log.try_clone().unwrap()),
        );
        log.write_all(b"after\n").unwrap();
        let text = sandbox.read("log");
        assert!(text.starts_with("before\nerror[") && text.ends_with("\nafter\n"), "{text}");
    }
}

#[test]
fn control_characters_in_names_and_sources_do_not_reach_a_terminal() {
    const CLEAR: &str = "\x1b[2J\u{9b}2J";
    let source = format!("/* {CLEAR} */ {INVERSE} int dead(int n) {{ return n > 1 && n < 0; }}");
    let [good, bad] = ["good", "bad"].map(|name| format!("{name}{CLEAR}.c"));
    let sandbox = Sandbox::with(&[(&good, &source), (&bad, "double broken(")]);
    sandbox.run(&format!("check '{good}' -o saved.json"));
    for arguments in [
        format!("check '{good}'"),
        format!("check '{bad}'"),
        format!("check --format '{good}'"),
        format!("cover '{good}'"),
        format!("explain '{good}:1'"),
        format!("init --print '{good}'"),
        "replay saved.json".into(),
        "report saved.json --format html".into(),
    ] {
        let ran =
            Ran::of(sandbox.command(&arguments).env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1"));
        let shown = ran.output + &ran.errors;
        assert_has(&shown, "2J");
        assert!(
            !shown.contains("\x1b[2J") && !shown.contains('\u{9b}'),
            "{arguments:?}: {shown:?}"
        );
    }
}
