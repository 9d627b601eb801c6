//! Bad input gives status 2, and a message that says what to do.

use crate::sandbox::{INVERSE, Ran, Sandbox, assert_has};

#[test]
fn each_refusal_names_its_cause() {
    let sandbox = Sandbox::with(&[
        ("f.c", INVERSE),
        ("broken.c", "#include \"absent.h\"\n"),
        ("db/compile_commands.json", "[{\"file\": "),
        ("notes.txt", "words"),
        ("body.inc", INVERSE),
        ("includer.c", "#include \"body.inc\"\n"),
        ("other.json", "{\"name\": 1}"),
        ("future.json", "{\"schema\": 99}"),
    ]);
    for (arguments, expected) in [
        ("check", "name a source file"),
        ("check absent.c", "cannot read absent.c"),
        ("check notes.txt", "cannot tell the language"),
        ("check broken.c", "'absent.h' file not found"),
        ("check broken.c", "give them after `--`"),
        ("check f.c -p db", "not a valid compilation database"),
        ("check f.c --function invers", "did you mean `inverse`?"),
        ("check f.c --setup half", "has parameters"),
        ("check f.c --kinds overflw", "did you mean `overflow`?"),
        ("check f.c --time 0", "positive number of seconds"),
        ("check f.c --jobs 0", "from 1 to 1024"),
        ("check f.c --memory 500", "such as 500M"),
        ("check f.c --shard 3/2", "K from 1 to N"),
        ("check f.c --symbolic-macro GAIN", "as in GAIN:float"),
        ("check f.c --assume 'x >'", "x >"),
        ("check f.c --assume 'speed > 0'", "speed"),
        ("check f.c --assume 'x > 1 && x < 0'", "no input of `half` meets the assumptions"),
        ("check f.c --config absent.toml", "cannot read absent.toml"),
        ("check f.c -o absent/report.json", "its folder does not exist"),
        ("check broken.c -o /proc/report.json", "cannot write /proc/report.json"),
        ("check f.c -o db", "it is a folder"),
        ("check broken.c -o f.c", "named like a source file"),
        ("check includer.c -o body.inc", "part of the code under test"),
        ("check f.c --baseline other.json", "other.json is not a report"),
        ("check f.c --baseline future.json", "schema 99"),
    ] {
        assert_has(&sandbox.refusal(arguments), expected);
    }
    assert_eq!(sandbox.read("f.c"), INVERSE);
}

#[test]
fn a_missing_compiler_says_how_to_get_one() {
    let sandbox = Sandbox::with(&[("f.c", INVERSE)]);
    let ran = Ran::of(sandbox.command("check f.c").env("PATH", "").env_remove("FLOATPROOF_CLANG"));
    assert_eq!(ran.status, 2);
    assert_has(&ran.errors, "apt install clang");
}

#[test]
fn a_failed_run_keeps_the_old_report() {
    let sandbox = Sandbox::with(&[("f.c", "not C"), ("report.json", "old")]);
    sandbox.refusal("check f.c -o report.json");
    assert_eq!(sandbox.read("report.json"), "old");
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), 2);
}

#[test]
fn files_past_the_limits_are_refused() {
    let deep = |open: &str| open.repeat(100_000);
    let sandbox = Sandbox::with(&[
        ("f.c", INVERSE),
        ("deep.toml", &format!("flags = {}", deep("["))),
        ("deep.json", &format!("{{\"schema\": 1, \"options\": {}{}}}", deep("["), deep("]"))),
    ]);
    std::fs::File::create(sandbox.path("huge")).unwrap().set_len(2 << 30).unwrap();
    assert_has(&sandbox.refusal("check f.c --config huge"), "limit of 16 MiB");
    assert_has(&sandbox.refusal("check f.c --baseline huge"), "limit of 1 GiB");
    assert_has(&sandbox.refusal("check f.c --config deep.toml"), "deep.toml:1: ");
    assert_has(&sandbox.refusal("check f.c --baseline deep.json"), "recursion limit");
}
