//! The groups of findings: near misses, preconditions, baselines, and the reasons for `unknown`.

use floatproof::report::{Finding, Group, Report, Verdict};

use crate::sandbox::{Sandbox, assert_has};

fn with_math(source: &str) -> Sandbox {
    Sandbox::with(&[("f.c", &format!("#include <math.h>\n{source}"))])
}

/// The best finding at an operation of a function.
fn finding<'r>(report: &'r Report, function: &str, operation: &str) -> &'r Finding {
    let mut findings = report.findings().into_iter();
    let found = findings.find(|(it, _)| it.function == function && it.operation == operation);
    found.unwrap_or_else(|| panic!("no finding at `{operation}` in {function}")).1
}

#[test]
fn a_near_miss_replaces_a_blunt_witness() {
    let report = with_math(
        "float pitch(float w, float x, float y, float z) { return asinf(2 * (w * y - x * z)); }
         double spread(double sum, double squares, int n) {
           return n > 0 ? sqrt(squares / n - (sum / n) * (sum / n)) : 0;
         }
         float arc(float c) { return acosf(c); }
         float angle(float x, float y) {
           float n = sqrtf(x * x + y * y);
           return n > 0.5f ? arc((x * x + y * y) / (n * n)) : 0;
         }",
    )
    .report("f.c --kinds invalid");
    for (function, operation) in [("pitch", "asinf"), ("spread", "sqrt"), ("arc", "acosf")] {
        let found = finding(&report, function, operation);
        assert!(found.group() == Group::Likely && found.plain, "{found:?}");
    }
    assert_eq!(finding(&report, "arc", "acosf").witness.function, "angle");
}

#[test]
fn an_overflow_shows_the_nan_that_the_caller_gets() {
    let source = "double density(double x) { return x > 500 ? pow(x, x) * exp(-x * x) : 0; }";
    let report = with_math(source).report("f.c");
    let found = finding(&report, "density", "pow");
    assert_eq!((found.group(), found.result.as_deref()), (Group::Likely, Some("NaN")));
    assert_has(&found.notes.concat(), "the infinity reaches the return value as NaN");
}

#[test]
fn only_what_rounding_causes_is_likely() {
    let sandbox = with_math(
        "double pole(double x) { return 1 / (3 * x - 1); }
         int ticks(float t) { return t * 1000; }
         double logistic(double x) { return 1 / (1 + exp(x)); }
         double versine(double x) { return x > 0 && x < 1 ? x * x / (1 - cos(x)) : 2; }",
    );
    let status =
        |options: &str| sandbox.run(&format!("check f.c --fail-on likely {options}")).status;
    assert_eq!(status("--function pole --function ticks --function logistic"), 0);
    assert_eq!(status("--function versine"), 1);
}

#[test]
fn a_finding_outside_the_domain_names_its_precondition() {
    let sandbox = with_math(
        "double period(double n, double rate, int slow) { return slow ? 2 * n / rate : n / rate; }
         double slope(double y, double a, double b) { return y / (b - a); }
         double unit(double x, double y) { return x / hypot(x, y); }
         double level(double p) { return log10(p); }
         double width(double low, double high) { return sqrt(high - low); }
         float arc(float c) { return acosf(c); }
         double curve(double x, double y) { return log(x * x - y * 3 + 1); }",
    );
    let report = sandbox.report("f.c --kinds invalid,divide-by-zero");
    let rule = |function, operation| {
        finding(&report, function, operation).precondition.as_ref().map_or("", |it| &it.text)
    };
    assert_eq!(rule("period", "/"), "`rate` must not be 0");
    assert_eq!(rule("slope", "/"), "`a` must differ from `b`");
    assert_eq!(rule("unit", "/"), "`x` and `y` must not both be 0");
    assert_eq!(rule("level", "log10"), "`p` must be positive");
    let ordered = ["`low` must be at most `high`", "`high` must be at least `low`"];
    assert!(ordered.contains(&rule("width", "sqrt")), "{}", rule("width", "sqrt"));
    assert_eq!(rule("arc", "acosf"), "`c` must be at least -1 and at most 1");
    assert_eq!(rule("curve", "log"), "");

    let text = sandbox.run("check f.c --kinds invalid,divide-by-zero --function period").output;
    assert_eq!(text.matches("error[").count(), 1, "{text}");
    assert_has(&text, "precondition: `rate` must not be 0");
    assert_has(&text, "with the same cause: ");
}

#[test]
fn a_known_finding_is_new_for_a_new_entry_that_may_raise_it() {
    let old = "static double share(double a, double b) { return a / b; }
        double old(int n) { return share(1, n); }\n";
    let sandbox = Sandbox::with(&[("f.c", old)]);
    sandbox.run("check f.c -o known.json");
    let with = |added: &str| {
        sandbox.write("f.c", format!("{old}{added}"));
        sandbox.run("check f.c --baseline known.json")
    };
    assert_eq!(with("double careful(int n) { return share(n, 4); }").status, 0);
    let ran = with("double fresh(int n) { return share(2, n); }");
    assert_eq!(ran.status, 1);
    assert_has(&ran.output, "the baseline has it too, but not by way of `fresh`");
}

#[test]
fn an_open_check_says_what_was_lost() {
    let source = "static struct { double gain, sum; } state;
        static const float table[4] = {1, 2, 3, 4};
        double sensor(void);
        double add(signed char x) { state.sum = state.sum * 1.5 + x; return 0; }
        float look(int k) { return 1 / table[k]; }
        double twice(void) { return 2 * sensor(); }
        double square(double x) { return x * x; }
        double power(int n) { double p = 2; while (n-- > 0) p = p * 3; return p; }";
    let without = "--without search --without symbolic --without roots --without deep-ranges";
    let report = Sandbox::with(&[("f.c", source)]).report(&format!("f.c {without}"));
    let help = |function: &str| {
        let own = report.checks.iter().filter(|check| check.function == function);
        let mut open = own.filter_map(|check| match &check.verdict {
            Verdict::Unknown(open) => Some(open.help.clone()),
            _ => None,
        });
        open.next().unwrap_or_else(|| panic!("{function} has no open check"))
    };
    assert_has(&help("add"), "no bound on `state.sum` is known");
    assert_has(&help("add"), "`\"state.sum\" = [LOW, HIGH]` under `[globals]`");
    assert_has(&help("look"), "an index of `table` may be out of range");
    assert_has(&help("look"), "`k = [LOW, HIGH]` under `[functions.look]`");
    assert_has(&help("twice"), "`result = [LOW, HIGH]` under `[stubs.sensor]`");
    assert_has(&help("power"), "no bound on `p` is known in a loop of `power`");
    let all = ["add", "look", "twice", "square", "power"];
    assert_eq!(
        Vec::from_iter(all.into_iter().filter(|it| help(it).contains("--time"))),
        ["square"]
    );
}

#[test]
fn a_forged_finding_passes_where_only_ordinary_ones_fail() {
    let sandbox = Sandbox::with(&[("f.c", "double gain = 1; double f(void) { return 1 / gain; }")]);
    let status = |options| sandbox.run(&format!("check f.c {options}")).status;
    assert_eq!(["", "--fail-on ordinary"].map(status), [1, 0]);
}

#[test]
fn unsigned_operands_are_shown_without_a_sign() {
    let source = "unsigned f(unsigned a, unsigned b) { return a == 4000000000u ? a / b : 0; }";
    assert_has(
        &Sandbox::with(&[("f.c", source)]).run("check f.c --kinds integer").output,
        "4000000000 / 0",
    );
}

#[test]
fn a_witness_ends_with_the_call_that_raises() {
    let source = "static int calls; static double tiny(double x) { return x * 1e-300; }\n\
        double first(double x) { calls++; return tiny(x); }\n\
        double second(double x) { return calls > 5 ? 1.0 / (calls - 9) : x; }\n";
    let report = Sandbox::with(&[("f.c", source)]).report("f.c --kinds underflow");
    let witness = &report.findings()[0].1.witness;
    assert_eq!((witness.function.as_str(), witness.calls.len()), ("first", 0));
}
