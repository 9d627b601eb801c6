//! Reports as files: JSON, baselines, SARIF; and the help, completions and man pages.

use serde_json::{Value, json};

use crate::sandbox::{INVERSE, Sandbox, assert_has};

#[test]
fn the_json_has_the_documented_fields() {
    let sandbox = Sandbox::with(&[(
        "f.c",
        "double f(double x, int n) { return x == 12 ? x / (n + 3) : 0; }",
    )]);
    let ran = sandbox.run("check f.c --kinds divide-by-zero -o report.json");
    assert_eq!((ran.status, ran.output.as_str()), (1, ""));
    assert_has(&ran.errors, "1 fails on ordinary input");
    let report: Value = serde_json::from_str(&sandbox.read("report.json")).unwrap();
    assert_eq!(report["schema"], 1);
    assert_eq!(report["entries"], json!([{"function": "f", "status": "analysed"}]));
    let expected = json!({
        "file": "f.c", "line": 1, "column": 48, "kind": "divide-by-zero", "verdict": "raises",
        "confirmed": "native", "ordinary": true, "escapes": true,
    });
    let check = &report["checks"][0];
    expected.as_object().unwrap().iter().for_each(|(key, value)| assert_eq!(&check[key], value));
    let inputs = json!([{"name": "x", "value": "0x1.8p+3"}, {"name": "n", "value": "-3"}]);
    assert_eq!(check["witness"]["inputs"], inputs);
}

#[test]
fn an_overflow_says_whether_it_could_be_avoided() {
    for (result, avoidable, note) in [
        ("x * x / x", json!(true), "the result is 1e155, so another way"),
        ("x * x", json!(false), "the result is 1e310, which is itself out of range"),
        ("x * x > 1", json!(true), "the result is 1, so another way"),
        ("(union { double d; long n; }){x * x}.n >> 52", Value::Null, ""),
    ] {
        let sandbox =
            Sandbox::with(&[("f.c", &format!("double f(double x) {{ return {result}; }}"))]);
        let output = sandbox.run("check f.c --kinds overflow --format json").output;
        let report: Value = serde_json::from_str(&output).unwrap();
        assert_eq!(report["checks"][0].get("avoidable"), Some(&avoidable));
        assert_has(&output, note);
    }
}

#[test]
fn a_baseline_lets_only_new_findings_and_lost_proofs_fail() {
    let baseline = Sandbox::with(&[("f.c", INVERSE)]).run("check f.c --format json").output;
    let elsewhere =
        Sandbox::with(&[("known.json", &format!("\u{feff}{}", baseline.replace('\n', "\r\n")))]);
    let check = |source: String, options: &str| {
        elsewhere.write("src/f.c", source);
        elsewhere.run(&format!("check src/f.c --baseline known.json {options}"))
    };
    let moved = check(format!("\n\n{INVERSE}"), "--require-proof");
    assert_eq!(moved.status, 0, "{moved:?}");
    assert_has(&moved.output, "1 known from the baseline");
    let new = check(format!("{INVERSE}double g(int n) {{ return 2.0 / n; }}"), "");
    assert_eq!((new.status, new.output.matches("error[").count()), (1, 1));
    let stricter = "--kinds default,underflow --fail-on ordinary --require-proof";
    let unproved = check(INVERSE.into(), stricter);
    assert_eq!(unproved.status, 3, "{unproved:?}");
}

#[test]
fn a_stored_baseline_matches_a_source_with_a_mark_crlf_and_latin1() {
    let sandbox =
        Sandbox::with(&[("known.json", include_str!("../fixtures/latin1-baseline.json"))]);
    let source = b"\xef\xbb\xbfdouble f(int n) { return 1.0 / n; } /* caf\xe9 */\r\n\
        double g(int n) { return sizeof \"d\xe9j\xe0\" * 1.0 / n; }\r\n";
    sandbox.write("f.c", source);
    let ran = sandbox.run("check f.c --kinds divide-by-zero --baseline known.json");
    assert_eq!(ran.status, 0, "{ran:?}");
    assert_has(&ran.output, "2 known from the baseline");
}

#[test]
fn sarif_has_a_result_for_each_finding() {
    let sandbox = Sandbox::with(&[("my src/f.c", INVERSE)]);
    assert_eq!(sandbox.run("check 'my src/f.c' -o out.sarif").status, 1);
    let log: Value = serde_json::from_str(&sandbox.read("out.sarif")).unwrap();
    assert_eq!(log["version"], "2.1.0");
    let run = &log["runs"][0];
    let [result] = &run["results"].as_array().unwrap()[..] else { panic!("{log}") };
    let rule = &run["tool"]["driver"]["rules"][result["ruleIndex"].as_u64().unwrap() as usize];
    assert_eq!([&result["ruleId"], &rule["id"]], ["divide-by-zero"; 2]);
    assert_eq!(result["level"], "error");
    let location = &result["locations"][0]["physicalLocation"];
    assert_eq!(location["artifactLocation"]["uri"], "my%20src/f.c");
    assert_eq!(location["region"], json!({"startLine": 1, "startColumn": 36, "endColumn": 37}));
}

#[test]
fn sarif_of_cover_has_a_result_for_each_objective_without_a_test() {
    let source = "int f(double x) {\n  return x > 10 && x < 5;\n}";
    let ran = Sandbox::with(&[("f.c", source)]).run("cover f.c --format sarif");
    let log: Value = serde_json::from_str(&ran.output).unwrap();
    let [result] = &log["runs"][0]["results"].as_array().unwrap()[..] else { panic!("{log}") };
    assert_eq!([&result["ruleId"], &result["level"]], ["infeasible", "note"]);
    assert_has(result["message"]["text"].as_str().unwrap(), "no input for which `x < 5` is true");
    assert_eq!(result["locations"][0]["physicalLocation"]["region"]["startLine"], 2);
}

#[test]
fn each_command_has_examples_a_man_page_and_completions() {
    let sandbox = Sandbox::with(&[]);
    assert_eq!(sandbox.run("man pages").status, 0);
    let completions = sandbox.run("completions bash").output;
    for command in ["check", "cover", "explain", "replay", "init", "report", "merge", "solve"] {
        assert_has(&sandbox.run(&format!("{command} --help")).output, "Examples:\n  floatproof");
        assert_has(&sandbox.read(&format!("pages/floatproof-{command}.1")), ".SH SYNOPSIS");
        assert_has(&completions, command);
    }
}
