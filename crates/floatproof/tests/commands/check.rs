//! `floatproof check`: its options, its verdicts and its exit status.

use std::collections::BTreeSet;
use std::process::Command;

use floatproof::report::{Confirmed, EntryStatus, Standing, Stopped};

use crate::sandbox::{INVERSE, NONE, Ran, Sandbox, assert_has, unproved};

const SQUARE: &str = "double square(double x) { return x * x; }\n";

#[test]
fn the_first_screen_shows_the_fault_its_input_and_the_proofs() {
    let sandbox = Sandbox::with(&[("f.c", INVERSE)]);
    let ran = sandbox.run("check f.c");
    let id = &sandbox.report("f.c").findings()[0].0.id.clone();
    let expected = format!(
        r#"error[divide-by-zero]: 1 / 0 is inf
 --> f.c:1:36
  |
1 | double inverse(int n) {{ return 1.0 / n; }}
  |                                    ^ divisor is zero
  |
  = input: inverse(n = 0)
  = the infinity reaches the return value
  = precondition: `n` must not be 0
  = confirmed by running the compiled code (id {id})

2 operations: 1 fails on ordinary input, 1 proved safe
"safe" holds unless an earlier exception comes first: a run ends at its first one
assuming finite inputs, round to nearest, no fused multiply-add (--assumptions)
"#
    );
    assert_eq!((ran.status, ran.output, ran.errors), (1, expected, String::new()));
}

#[test]
fn the_exit_status_follows_the_policy() {
    let sandbox = Sandbox::with(&[("f.c", INVERSE), ("square.c", SQUARE)]);
    let status = |arguments: &str| sandbox.run(&format!("check {arguments}")).status;
    assert_eq!(status("f.c --function half --require-proof"), 0);
    assert_eq!(status("f.c --fail-on ordinary"), 1);
    assert_eq!(status("square.c"), 1);
    assert_eq!(status("square.c --fail-on ordinary"), 0);
    assert_eq!(status("square.c --fail-on ordinary --require-proof"), 3);
}

#[test]
fn extreme_findings_take_one_line_without_all() {
    let sandbox = Sandbox::with(&[("f.c", SQUARE)]);
    let short = sandbox.run("check f.c").output;
    assert!(short.starts_with("1 operation: 1 fails only on extreme input (--all)\n"), "{short}");
    assert_has(&sandbox.run("check f.c --all").output, "warning[overflow]: ");
}

#[test]
fn options_change_the_inputs_and_the_arithmetic() {
    let sandbox = Sandbox::with(&[
        ("same.c", "double same(double x) { return x - x; }"),
        ("square.c", SQUARE),
        ("step.c", "double step(double x) { return x + 1; }"),
        ("gap.c", "double gap(double x, double y) { return x > y && y > 0 ? 1 / (x - y) : 0; }"),
    ]);
    let open = |arguments| unproved(&sandbox.report(arguments));
    assert_eq!(open("same.c"), NONE);
    assert_eq!(open("same.c --non-finite"), ["1 invalid raises"]);
    assert_eq!(open("square.c --assume 'x >= -1e150 && x <= 1e150'"), NONE);
    assert_eq!(open("step.c"), NONE);
    assert_eq!(open("step.c --rounding up"), ["1 overflow raises"]);
    assert_eq!(open("gap.c --kinds divide-by-zero"), NONE);
    assert_eq!(open("gap.c --kinds divide-by-zero --flush-to-zero"), ["1 divide-by-zero raises"]);
}

#[test]
fn every_kind_is_put_into_words() {
    let source = "#include <assert.h>\n#include <math.h>\n\
        float a(int n) { return n == 2 ? acosf(n) : 0; }\n\
        double b(int n) { return n == 0 ? log(n) : 0; }\n\
        float c(double x) { return x == 1e300 ? x : 0; }\n\
        int d(float x) { return x == 0x1p31 ? x : 0; }\n\
        int e(int n) { return n == 2147483647 ? n + 1 : 0; }\n\
        void f(int n) { assert(n != 7); }\n\
        double g(double x) { return x == 1e-200 ? x * x : 0; }\n\
        double h(double x) { return x == 0x1p-1022 ? x / 2 : 0; }\n";
    let report = Sandbox::with(&[("f.c", source)]).report("f.c --kinds all");
    let findings = report.checks.iter().filter_map(|check| Some((check.kind, check.finding()?)));
    let lines: Vec<String> =
        findings.map(|(kind, it)| format!("{kind}: {}: {}", it.message, it.cause)).collect();
    let expected = [
        "invalid: acosf(2) is NaN: argument is above 1",
        "divide-by-zero: log(0) is -inf: argument is zero",
        "overflow: (float)1e300 overflows: result is too large for float",
        "conversion: 2147483648 does not fit int32_t: value is out of range",
        "integer: 2147483647 + 1 overflows: result does not fit a 32-bit integer",
        "assert: an assertion fails: condition is false",
        "underflow: 1e-200 * 1e-200 underflows to 0: \
         result is too small for double to keep its precision",
        "subnormal: 2.2250738585072014e-308 / 2 is the subnormal 1.1125369292536007e-308: \
         result is below the least normal double",
    ];
    assert_eq!(lines, expected);
}

#[test]
fn setup_turns_a_global_from_an_input_into_state() {
    let source =
        "int scale;\nvoid init(void) { scale = 4; }\ndouble f(void) { return 1.0 / scale; }";
    let sandbox = Sandbox::with(&[("f.c", source)]);
    assert_eq!(unproved(&sandbox.report("f.c --function f")), ["3 divide-by-zero raises"]);
    let report = sandbox.report("f.c --function f --setup init --without search");
    assert_eq!(report.summary().count(Standing::Conditional), 1);
    assert_eq!(unproved(&sandbox.report("f.c --function f --setup init --trust owned")), NONE);
}

#[test]
fn findings_that_rest_on_a_stub_or_a_global_say_so_and_come_later() {
    let source = "int sensor(void);\nint gain;\n\
        double a(void) { return 1.0 / sensor(); }\n\
        double b(void) { return 1.0 / gain; }\n\
        double c(int n) { return 1.0 / n; }\n";
    let report = Sandbox::with(&[("f.c", source)]).report("f.c");
    let order: Vec<_> = report
        .findings()
        .iter()
        .map(|(check, it)| (check.place.line, it.rests_on.concat()))
        .collect();
    let expected = [(5, ""), (3, "the stub `sensor`"), (4, "the global `gain`")];
    assert_eq!(order, expected.map(|(line, text)| (line, text.to_owned())));
    assert!(report.header.assumptions.iter().any(|text| text.starts_with("`sensor` has no body")));
}

#[test]
fn a_witness_of_hundreds_of_calls_is_short() {
    let source = "double tick(void) { static int left = 300; return 1.0 / --left; }";
    let report = Sandbox::with(&[("f.c", source)]).report("f.c");
    let witness = &report.findings()[0].1.witness;
    assert_eq!(witness.calls.iter().map(|call| call.repeat).collect::<Vec<_>>(), [299]);
    assert!(witness.text.contains("300") && witness.text.len() < 40, "{}", witness.text);
}

#[test]
fn the_report_is_the_same_at_any_number_of_jobs() {
    let sandbox = Sandbox::with_example("collision.c");
    let report =
        |jobs| sandbox.run(&format!("check collision.c --format json --no-cache -j{jobs}"));
    let first = report(1);
    assert!(!first.report().findings().is_empty());
    assert_eq!(first.output, report(3).output);
}

#[test]
fn ids_survive_moved_lines_comments_and_another_folder() {
    let twice = "float twice(short a) {\n  float b = a / 3.0f / 3.0f;\n  return b / 3.0f;\n}\n";
    let moved = format!("// new\n\n{}{INVERSE}", twice.replace(";\n  ", "; /* new */\n\n\t"));
    let ids = |name: &str, text: &str| -> BTreeSet<String> {
        let report = Sandbox::with(&[(name, text)]).report(name);
        let ids: BTreeSet<String> = report.checks.iter().map(|check| check.id.clone()).collect();
        assert_eq!(ids.len(), report.checks.len());
        ids
    };
    assert_eq!(ids("f.c", &format!("{INVERSE}{twice}")), ids("src/f.c", &moved));
}

#[test]
fn code_that_crashes_aborts_or_never_ends_is_still_checked() {
    let source = "#include <stdlib.h>\n\
        static int down(int n) { return down(n + 1) + 1; }\n\
        double f(int n) {\n\
          if (n == 1) *(volatile int *)0 = 1;\n\
          if (n == 2) abort();\n\
          if (n == 3) for (;;) {}\n\
          if (n == 4) return down(n);\n\
          return 1.0 / (n - 5);\n\
        }\n";
    let report = Sandbox::with(&[("f.c", source)]).report("f.c");
    assert_eq!(unproved(&report), ["8 divide-by-zero raises"]);
    assert_eq!(report.findings()[0].1.confirmed, Confirmed::Native);
}

#[test]
fn the_code_under_test_touches_no_file() {
    let sandbox = Sandbox::with(&[("keep", "")]);
    let source = format!(
        "#include <stdio.h>\ndouble f(int n) {{ remove({:?}); return 1.0 / n; }}",
        sandbox.path("keep")
    );
    sandbox.write("f.c", source);
    assert_eq!(sandbox.report("f.c").findings()[0].1.confirmed, Confirmed::Native);
    assert!(sandbox.path("keep").exists());
}

#[test]
fn an_unsupported_construct_is_named_and_the_rest_is_analysed() {
    let source = "double odd(double x) {\n  __asm__(\"nop\" : \"+m\"(x));\n  return 1 / x;\n}\n\
                  double half(double x) { return x / 2; }\n";
    let sandbox = Sandbox::with(&[("f.c", source)]);
    let ran = sandbox.run("check f.c");
    assert_eq!(ran.status, 3, "{ran:?}");
    assert_has(&ran.output, "odd could not be fully analysed: inline assembly at f.c:2:3");
    let report = sandbox.report("f.c");
    assert_eq!(report.header.entries[0].status, EntryStatus::Analysed);
    assert!(report.checks.iter().all(|check| check.verdict.is_safe() == (check.place.line == 5)));
}

#[test]
fn a_limit_on_memory_gives_a_partial_report() {
    let ran = Sandbox::with(&[("f.c", SQUARE)]).run("check f.c --memory 1M --format json");
    assert_eq!((ran.status, ran.report().header.stopped), (3, Some(Stopped::Memory)));
    assert_has(&unproved(&ran.report()).concat(), "1 overflow unknown");
}

#[test]
fn many_jobs_fit_a_limit_on_address_space() {
    let sandbox = Sandbox::with(&[("f.c", INVERSE)]);
    let script = r#"ulimit -v 1500000 && exec "$0" check f.c --jobs 64 --no-cache --format json"#;
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_floatproof")]).current_dir(sandbox.path(""));
    assert_eq!(unproved(&Ran::of(&mut shell).report()), ["1 divide-by-zero raises"]);
}

/// Runs `check`, which gets Ctrl-C when it starts a compiler with this flag.
fn interrupted_at(sandbox: &Sandbox, flag: &str) -> Ran {
    let clang = floatproof_frontend::Language::C.compiler().unwrap();
    let script = format!("case \"$*\" in *{flag}*) kill -INT $PPID;; esac; exec {clang:?} \"$@\"");
    // A shell writes it, since a file that this process has open for writing cannot be run.
    let write = r#"printf '#!/bin/sh\n%s\n' "$0" > wrapper && chmod +x wrapper"#;
    Ran::of(Command::new("sh").args(["-c", write, &script]).current_dir(sandbox.path("")));
    let mut command = sandbox.command("check f.c --format json");
    let ran = Ran::of(command.env("FLOATPROOF_CLANG", sandbox.path("wrapper")));
    assert_eq!(sandbox.temporary().read_dir().unwrap().count(), 0);
    ran
}

#[test]
fn an_interrupt_gives_a_partial_report_and_leaves_nothing_behind() {
    let sandbox = Sandbox::with(&[("f.c", SQUARE)]);
    let compiling = interrupted_at(&sandbox, "-emit-llvm");
    let empty = compiling.report();
    assert_eq!((compiling.status, empty.header.partial, empty.checks.len()), (3, true, 0));
    assert_eq!(empty.header.warnings, ["interrupted while compiling"]);

    let confirming = interrupted_at(&sandbox, "-DROUNDING");
    assert_ne!(confirming.status, 0);
    assert_eq!(confirming.report().header.stopped, Some(Stopped::Interrupt));
    assert_has(&unproved(&confirming.report()).concat(), "1 overflow");
    assert_eq!(sandbox.report("f.c").header.stopped, None);
}

#[test]
fn a_witness_passes_an_integer_division_by_zero_only_if_it_must() {
    let text = "double must(int n, double x) { if (n) return 0; int q = 7 / n; return 1 / x; }
        double may(int n, double x) { int q = 7 / n; return 1 / x; }";
    let report = Sandbox::with(&[("a.c", text)]).report("a.c --kinds divide-by-zero");
    let mut rows: Vec<_> = (report.checks.iter())
        .map(|check| match &check.verdict {
            floatproof::report::Verdict::Raises(finding) => {
                (check.place.line, finding.witness.memory.len())
            }
            other => panic!("{other:?}"),
        })
        .collect();
    rows.sort_unstable();
    assert_eq!(rows, [(1, 1), (2, 0)]);
}
