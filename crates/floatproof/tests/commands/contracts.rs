//! `--ensure`, and assumptions that the code itself can break.

use floatproof::report::Confirmed;

use crate::sandbox::{NONE, Sandbox, assert_has, unproved};

const CLAMPS: &str = "float good(float x) { return x > 1 ? 1 : x < 0 ? 0 : x; }
    float bad(float x) { return x > 1 ? 1 : x; }\n";

#[test]
fn what_is_ensured_is_proved_or_has_a_witness_that_replays() {
    let sandbox = Sandbox::with(&[("f.c", CLAMPS)]);
    let options = "f.c --ensure 'result >= 0' --ensure 'result <= 1' --kinds overflow";
    let report = sandbox.report(options);
    assert_eq!((unproved(&report), report.checks.len()), (vec!["2 contract raises".into()], 4));
    let found = report.findings()[0].1;
    assert_eq!(found.message, "`bad` does not ensure `result >= 0`");
    assert_eq!(found.confirmed, Confirmed::Native);
    assert!(!report.header.assumptions.concat().contains("result >="));

    sandbox.run(&format!("check {options} -o report.json"));
    assert_eq!(sandbox.run("replay report.json").status, 1);
    sandbox.write("f.c", CLAMPS.replace("1 : x; }", "1 : 0; }"));
    assert_eq!(sandbox.run("replay report.json").status, 0);
    assert_has(&sandbox.refusal("check f.c --ensure 'reslt > 0'"), "did you mean `result`?");
}

#[test]
fn an_assumption_of_an_entry_is_checked_at_the_codes_own_calls() {
    let source = "float inner(float t) { return 1 / t; }
        float careful(float u) { return u > 1 ? inner(u) : 0; }
        float careless(float u) { return inner(u); }\n";
    let config = "[functions.inner]\nt = [0.5, inf]\n";
    let sandbox = Sandbox::with(&[("f.c", source), ("floatproof.toml", config)]);
    assert_eq!(unproved(&sandbox.report("f.c")), ["3 contract raises"]);

    // The compiled code goes on after a broken contract, and so must a run that accepts one.
    sandbox.write("f.c", source.replace("inner(u); }", "inner(u); } // floatproof-ignore: known"));
    let all = ["1 divide-by-zero raises", "1 overflow raises", "3 contract raises"];
    assert_eq!(unproved(&sandbox.report("f.c")), all);
}

#[test]
fn an_assumption_on_a_global_blames_the_write_that_leaves_it_false() {
    let source = "#include <string.h>
        float period = 1, limit[2] = {1, 1}, *kept; volatile float duty;
        void stop(int hard) {
          if (hard) period = 0;
          else period = 2;
        }
        void clamp(float p) { period = p; if (p < 1) period = 1; }
        void clear(void) { memset(limit, 0, sizeof limit); }
        void drive(float d) { duty = d; }
        void pick(int i) { float own, *p = i ? &period : &own; *p = 0; }
        float read(void) { return duty; }\n";
    let config = "[globals]\nperiod = [1, inf]\n\"limit[0 ... 1]\" = [1, 2]\nduty = [0, 1]\n";
    let report = Sandbox::with(&[("f.c", source), ("floatproof.toml", config)]).report("f.c");
    assert_eq!(unproved(&report), [4, 8, 9, 10].map(|line| format!("{line} contract raises")));
}

#[test]
fn a_contract_reads_nothing_through_null_and_hides_no_run() {
    let source = "float get(const float *p, int n) { return p ? *p : 1.0f / n; }
        float user(int n) { return get(0, n); }\n";
    let config = "[functions.get]\n\"p[0]\" = [0, 1]\n";
    let report = Sandbox::with(&[("f.c", source), ("floatproof.toml", config)]).report("f.c");
    assert_eq!(unproved(&report), ["1 divide-by-zero raises"]);
}

#[test]
fn conditions_may_call_pure_functions_and_no_others() {
    let source = "struct v { float x, y; }; int calls;
        static float norm(struct v a) { return a.x * a.x + a.y * a.y; }
        static int is_short(const struct v *p) { return norm(*p) <= 2; }
        static int counted(float x) { return ++calls; }
        void reset(struct v *p) { p->x = 1; p->y = 0; }
        void stretch(struct v *p) { p->x = 2; }
        float dot(const struct v *q) { return q->x * q->y; }\n";
    let sandbox = Sandbox::with(&[("f.c", source)]);
    let report = sandbox.report("f.c --ensure 'is_short(p)' --assume 'norm(*q) <= 1'");
    assert_eq!(unproved(&report), ["6 contract raises"]);
    assert_eq!(unproved(&sandbox.report("f.c --function reset --ensure 'norm(*p) == 1'")), NONE);
    let refusal = |condition| sandbox.refusal(&format!("check f.c --ensure '{condition}'"));
    assert_has(&refusal("counted(result)"), "`counted` is not pure");
    assert_has(&refusal("missing(result)"), "`missing` is no function");
}
