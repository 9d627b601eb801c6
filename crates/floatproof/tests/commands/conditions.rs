//! Proofs under conditions, and the ways to accept those.

use floatproof::report::{Condition, ConditionClass, Report, Standing};
use serde_json::Value;

use crate::sandbox::{NONE, Sandbox, assert_has, unproved};

/// Search would spend its whole budget on each check that only a hostile caller can raise.
const OPTIONS: &str = "--kinds divide-by-zero --without search";
const RESCALE: &str = "double rescale(int *out, const int *in) {
    if (*in == 0) return 0;
    *out = 0;
    return 1.0 / *in;
}
";
const EXPOSED: &str = "static int gain = 2;
int *settings(void) { return &gain; }
double f(void) { return 1.0 / gain; }
";
const HALF: &str = "double f(int n) { return n > 0 ? 1.0 / n : 0; }\n";

/// The conditions of the only check that has any.
fn conditions(report: &Report) -> &[Condition] {
    let all: Vec<_> = report.checks.iter().filter(|check| !check.safe_if.is_empty()).collect();
    assert_eq!(all.len(), 1, "{report:#?}");
    &all[0].safe_if
}

/// What the report prints must prove the check, and so must trusting its class.
#[track_caller]
fn assert_round_trip(file: &str, source: &str, flags: &str, class: ConditionClass, toml: &str) {
    let sandbox = Sandbox::with(&[(file, source)]);
    let report = sandbox.report(&format!("{file} {OPTIONS} {flags}"));
    let [condition] = conditions(&report) else { panic!("{report:#?}") };
    assert_eq!((condition.class, condition.accept.as_str()), (class, toml));
    let trusted = sandbox.report(&format!("{file} {OPTIONS} --trust {class} {flags}"));
    assert_eq!(unproved(&trusted), NONE);
    assert_has(&trusted.header.assumptions.join("\n"), class.meaning());

    sandbox.write("floatproof.toml", toml);
    let accepted = sandbox.report(&format!("{file} {OPTIONS} {flags}"));
    assert_eq!(unproved(&accepted), NONE);
    assert_has(&accepted.header.assumptions.join("\n"), &condition.text);
}

#[test]
fn separate_parameters_are_one_condition() {
    let toml = "[functions.rescale]\nseparate = [\"out\", \"in\"]";
    assert_round_trip("f.c", RESCALE, "", ConditionClass::Separate, toml);
}

#[test]
fn the_name_of_an_operator_is_no_pattern() {
    let source = "struct Row { int n; double operator[](int *out); };\n\
                  double Row::operator[](int *out) { if (!n) return 0; *out = 0; return 1.0 / n; }";
    let toml = "[functions.\"Row::operator[[][]]\"]\nseparate = [\"this\", \"out\"]";
    assert_round_trip("f.cpp", source, "", ConditionClass::Separate, toml);
}

#[test]
fn raw_pointers_of_rust_can_be_separate() {
    let source = "pub unsafe fn scale(a: *mut i32, b: *const i32) -> f64 {\n\
                  unsafe { if *b == 0 { return 0.0; } *a = 0; 1.0 / *b as f64 } }";
    let toml = "[functions.\"f::scale\"]\nseparate = [\"a\", \"b\"]";
    assert_round_trip("f.rs", source, "", ConditionClass::Separate, toml);
}

#[test]
fn a_pointer_in_a_global_can_be_separate() {
    let source = "extern int *out, n;\n\
                  double f(void) { if (!n) return 0; *out = 0; return 1.0 / n; }";
    let toml = "[[accept]]\nseparate = [\"out\"]";
    assert_round_trip("f.c", source, "", ConditionClass::Separate, toml);
}

#[test]
fn an_exposed_static_can_be_owned() {
    assert_round_trip("f.c", EXPOSED, "", ConditionClass::Owned, "[[accept]]\nowned = [\"gain\"]");
}

#[test]
fn a_local_static_is_told_from_its_namesakes() {
    let source = "int *g(void) { static int n = 2; return &n; }\n\
                  double f(int **at) { static int n = 2; if (at) *at = &n; return 1.0 / n; }";
    let report =
        Sandbox::with(&[("f.c", source)]).report(&format!("f.c {OPTIONS} --trust separate"));
    assert_eq!(conditions(&report)[0].accept, "[[accept]]\nowned = [\"f.n\"]");
}

#[test]
fn a_stub_can_keep_to_its_arguments() {
    let source = "void keep(int *), wait_a_while(void);\n\
                  double f(void) { int n; keep(&n); n = 2; CALL(); return 1.0 / n; }";
    let sandbox = Sandbox::with(&[("f.c", source)]);
    let arguments = format!("f.c {OPTIONS} -- -DCALL=wait_a_while");
    let accept = conditions(&sandbox.report(&arguments))[0].accept.clone();
    assert_has(&accept, "[[accept]]\nstubs = [");
    assert_round_trip("f.c", source, "-- -DCALL=wait_a_while", ConditionClass::Stubs, &accept);
}

#[test]
fn unknown_functions_can_keep_to_their_arguments() {
    let source =
        "double f(void (*call)(int *)) { int n; call(&n); n = 2; call(0); return 1.0 / n; }";
    let toml = "[[accept]]\nfunction-pointers = true";
    assert_round_trip("f.c", source, "", ConditionClass::Stubs, toml);
}

#[test]
fn a_build_can_be_strict() {
    let toml = "[[accept]]\nstrict = true";
    assert_round_trip("f.c", HALF, "-- -ffast-math", ConditionClass::Strict, toml);
}

#[test]
fn every_format_shows_a_condition_and_only_a_required_proof_fails_on_it() {
    let sandbox = Sandbox::with(&[("f.c", RESCALE)]);
    let ran = sandbox.run(&format!("check f.c {OPTIONS}"));
    let expected =
        "note[safe-if]: 1 operation is safe if `out` and `in` of `rescale` do not overlap \
                    each other or a global
  = accept with: [functions.rescale]
                 separate = [\"out\", \"in\"]

1 operation: 1 safe under 1 condition
";
    assert_has(&ran.output, expected);
    assert_eq!(ran.status, 0);
    for format in ["json", "sarif", "html"] {
        let ran = sandbox.run(&format!("check f.c {OPTIONS} --format {format}"));
        let output = ran.output.replace("<code>", "`").replace("</code>", "`");
        assert_has(&output, "`out` and `in` of `rescale` do not overlap");
        assert_has(&ran.output, "[functions.rescale]");
    }
    let json = sandbox.run(&format!("check f.c {OPTIONS} --format json")).output;
    assert_has(&json, "\"reason\": \"conditional\"");
    let ran = sandbox.run(&format!("check f.c {OPTIONS} --require-proof"));
    assert_has(&ran.output, "  f.c:4:16: divide-by-zero in `/`");
    assert_eq!(ran.status, 3);
    sandbox.write("floatproof.toml", "trust = ['separate']");
    assert_eq!(sandbox.run(&format!("check f.c {OPTIONS} --require-proof")).status, 0);
}

#[test]
fn a_mistake_in_accepting_is_refused_with_its_line_and_the_likely_name() {
    let source = format!("{RESCALE}{EXPOSED}void notify(void); void g(void) {{ notify(); }}");
    let sandbox = Sandbox::with(&[("f.c", &source)]);
    for (text, expected) in [
        ("trust = ['stub']", ":1: unknown value `stub`; did you mean `stubs`?"),
        (
            "[functions.rescael]\nseparate = ['in']",
            "no function `rescael`; did you mean `rescale`?",
        ),
        ("[functions.rescale]\nseparate = ['outt']", ":2: `rescale` has no parameter `outt`; did"),
        ("[functions.rescale]\nseperate = ['in']", "did you mean `separate`?"),
        (
            "[[accept]]\n\nowned = ['gian']",
            ":3: the checked code defines and uses no global `gian`",
        ),
        ("[[accept]]\nseparate = ['gian']", "did you mean `gain`?"),
        ("[[accept]]\nstubs = ['notfy']", "calls no stub `notfy`; did you mean `notify`?"),
        ("[[accept]]\nstubs = ['notify[']", "notify["),
        ("[[accept]]\nstub = ['notify']", "did you mean `stubs`?"),
        ("[globals]\nowned = ['gain']", "belongs in an [[accept]] table"),
    ] {
        sandbox.write("floatproof.toml", text);
        assert_has(&sandbox.refusal("check f.c"), expected);
    }
    assert_has(&sandbox.refusal("check f.c --no-config --trust all"), "separate, owned, stubs");
}

#[test]
fn init_drafts_conditions_that_work_once_they_are_uncommented() {
    let sandbox = Sandbox::with(&[("f.c", &format!("{RESCALE}{EXPOSED}"))]);
    assert_eq!(sandbox.run("init f.c --kinds divide-by-zero").status, 0);
    assert_eq!(unproved(&sandbox.report(OPTIONS)).len(), 2);
    let uncommented = ["separate =", "owned =", "[[accept]]"]
        .iter()
        .fold(sandbox.read("floatproof.toml"), |text, it| text.replace(&format!("# {it}"), it));
    sandbox.write("floatproof.toml", uncommented);
    assert_eq!(unproved(&sandbox.report("")), NONE);
}

#[test]
fn the_cache_keeps_conditions_and_drops_them_with_their_proof() {
    let cases = [
        (RESCALE, "", ""),
        (HALF, "-- -ffast-math", ""),
        (EXPOSED, "", "void reset(void) { gain = 0; }"),
        ("int n = 2;\ndouble f(void) { return 1.0 / n; }\n", "", "void reset(void) { n = 0; }"),
    ];
    for (source, flags, fault) in cases {
        let sandbox = Sandbox::with(&[("f.c", source)]);
        let arguments = format!("f.c {OPTIONS} {flags}");
        let first = sandbox.report(&arguments);
        sandbox.write("f.c", format!("\n{source}"));
        let moved = sandbox.report(&arguments);
        assert_eq!(conditions(&moved), conditions(&first));
        assert_eq!(moved.checks[0].standing(), first.checks[0].standing());
        if !fault.is_empty() {
            sandbox.write("f.c", format!("{source}{fault}"));
            let check = sandbox.report(&arguments).checks.remove(0);
            assert!(check.finding().is_some() && check.safe_if.is_empty(), "{check:?}");
        }
    }
}

#[test]
fn a_cached_proof_does_not_outlive_the_privacy_of_a_static() {
    let private = "static int n = 2;\ndouble f(void) { return 1.0 / n; }\n";
    let sandbox = Sandbox::with(&[("f.c", private)]);
    assert_eq!(unproved(&sandbox.report(&format!("f.c {OPTIONS}"))), NONE);
    sandbox.write("f.c", format!("{private}int *expose(void) {{ return &n; }}"));
    assert_eq!(
        conditions(&sandbox.report(&format!("f.c {OPTIONS}")))[0].class,
        ConditionClass::Owned
    );
}

#[test]
fn merged_shards_need_the_conditions_of_all() {
    let source = format!(
        "static {RESCALE}double a(int *p, int *q) {{ return rescale(p, q); }}\n\
         double b(int *r, int *s) {{ return rescale(r, s); }}"
    );
    let sandbox = Sandbox::with(&[("f.c", &source)]);
    for index in 1..=2 {
        sandbox.run(&format!("check f.c {OPTIONS} --shard {index}/2 -o {index}.json"));
        let shard = Report::read(&sandbox.path(&format!("{index}.json"))).unwrap();
        assert_eq!(shard.checks[0].safe_if, []);
    }
    let merged = sandbox.run("merge 1.json 2.json --format json").report();
    assert_eq!(
        (conditions(&merged).len(), merged.checks[0].standing()),
        (2, Standing::Conditional)
    );
    assert_eq!(merged, sandbox.report(&format!("f.c {OPTIONS} --no-cache")));
}

#[test]
fn what_is_infeasible_only_under_conditions_stays_open() {
    let overlap = "int f(int *p, int *q) { *q = 1; *p = 0; if (*q == 0) return 1; return 0; }";
    let absorbed = "int f(double x) { if (x > 1 && x < 0) return 1; return 0; }";
    for (source, flags, class) in
        [(overlap, "", "separate"), (absorbed, "-- -ffast-math", "strict")]
    {
        let sandbox = Sandbox::with(&[("f.c", source)]);
        for criterion in ["branch", "mcdc", "path"] {
            let options = format!("--without search --criterion {criterion} --format json");
            let ran = sandbox.run(&format!("cover f.c {options} {flags}"));
            let report: Value = serde_json::from_str(&ran.output).unwrap();
            let mut open = report["objectives"].as_array().unwrap().clone();
            open.retain(|objective| objective["verdict"] != "covered");
            assert_eq!(ran.status, 3, "{ran:?}");
            for objective in open {
                assert_eq!(objective["infeasible_if"][0]["class"], class);
                assert_eq!(objective["reason"], "conditional");
            }
        }
        let cover = |more: &str| sandbox.run(&format!("cover f.c --without search {more} {flags}"));
        assert_has(&cover("").output, "it is infeasible if");
        assert_eq!(cover(&format!("--criterion path --trust {class}")).status, 0);
    }
}

#[test]
fn explain_says_what_its_claims_rest_on() {
    let sandbox =
        Sandbox::with(&[("f.c", RESCALE), ("g.c", "double g(int n) { return 1.0 / n; }")]);
    let ran = sandbox.run(&format!("explain f.c:4 {OPTIONS}"));
    assert_has(&ran.output, "it is safe if `out` and `in` of `rescale` do not overlap");
    let ran = sandbox.run(&format!("explain g.c:1 {OPTIONS} -- -ffast-math"));
    assert_has(&ran.output, "these ranges hold only if the code is built without -ffast-math");
    assert_has(&ran.output, "safe with: --function g --assume 'n != 0' --trust strict");
}

#[test]
fn a_witness_may_call_a_writer_in_another_file() {
    let state =
        "static int armed;\nvoid arm(void) { armed = 1; }\nint is_armed(void) { return armed; }";
    let step = "int is_armed(void);\ndouble step(int n) { return is_armed() ? 1.0 / n : 0; }\n";
    let sandbox = Sandbox::with(&[("state.c", state), ("step.c", step)]);
    let row = |file| serde_json::json!({"directory": sandbox.path(""), "file": file, "arguments": ["cc", "-c", file]});
    sandbox.write(
        "compile_commands.json",
        Value::from(vec![row("state.c"), row("step.c")]).to_string(),
    );
    sandbox.run("check step.c -o report.json");
    sandbox.write("step.c", format!("\n{step}"));
    let cached = sandbox.report("step.c");
    assert_has(&cached.findings()[0].1.witness.text, "arm()");
    assert_has(&sandbox.run("replay report.json").output, "1 still raising");
    let id = &cached.findings()[0].0.id;
    assert_eq!(sandbox.run(&format!("replay report.json {id} --emit-c fault.c")).status, 0);
    assert_has(&sandbox.read("fault.c"), "__asm__(\"arm\")");
    let ran = sandbox.run("cover step.c --emit-c tests.c");
    assert_eq!(ran.status, 0, "{ran:?}");
    assert_has(&sandbox.read("tests.c"), "__asm__(\"arm\")");
}
