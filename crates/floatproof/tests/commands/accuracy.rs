//! `floatproof accuracy`

use serde_json::Value;

use crate::sandbox::{Sandbox, assert_has};

/// An unstable result in line 2, and an accurate one in line 3.
const TWO: &str = "#include <math.h>\n\
                   double lost(double x) { return 1 - cos(x); }\n\
                   double kept(double x, double y) { return x - y; }\n";

fn results(sandbox: &Sandbox, arguments: &str) -> Vec<Value> {
    let ran = sandbox.run(&format!("accuracy --format json {arguments}"));
    let report: Value =
        serde_json::from_str(&ran.output).unwrap_or_else(|it| panic!("{it}: {ran:?}"));
    assert_eq!(report["warnings"], serde_json::json!([]));
    report["results"].as_array().unwrap().clone()
}

fn of_source(name: &str, source: &str, options: &str) -> Vec<Value> {
    results(&Sandbox::with(&[(name, source)]), &format!("{name} {options}"))
}

fn named<'r>(results: &'r [Value], function: &str) -> &'r Value {
    results.iter().find(|it| it["function"] == function).unwrap_or_else(|| panic!("no {function}"))
}

#[track_caller]
fn assert_repair(result: &Value, repair: &str) {
    assert_eq!(
        (&result["worst"]["unstable"], &result["worst"]["confirmed"]),
        (&true.into(), &"native".into()),
        "{result}"
    );
    assert_has(result["worst"]["blame"]["repair"].as_str().unwrap_or_default(), repair);
}

#[test]
fn the_example_is_blamed_and_its_repair_is_proved() {
    let sandbox = Sandbox::with_example("growth.c");
    let ran = sandbox.run("accuracy growth.c");
    assert_eq!(ran.status, 1);
    for part in ["error[unstable]: `growth` returns", "growth.c:12:20", "expm1(x)"] {
        assert_has(&ran.output, part);
    }
    let status = |limit| sandbox.run(&format!("accuracy growth.c {limit} -- -DREPAIRED")).status;
    assert_eq!(
        ["", "--max-ulps 20", "--max-ulps 0.1", "--max-ulps 3", "--max-error 1e-14"].map(status),
        [0, 0, 1, 3, 0]
    );
    assert_has(&sandbox.refusal("accuracy growth.c --max-ulps nan"), "finite number");
}

#[test]
fn the_algorithms_faults_are_findings_and_the_problems_are_not() {
    let source = "#include <math.h>\n\
        double root(double a, double b, double c) { return (-b + sqrt(b * b - 4 * a * c)) / (2 * a); }\n\
        double logarithm(double x) { return log(1 + x); }\n\
        double tail(double x) { return 1 - erf(x); }\n\
        float length(float x, float y) { return sqrtf(x * x + y * y); }\n\
        float variance(const float *x) {\n\
            float sum = 0, squares = 0;\n\
            for (int i = 0; i < 4; i++) sum += x[i], squares += x[i] * x[i];\n\
            return squares - sum * sum / 4;\n\
        }\n\
        float now(void) { static float t; return t += 0.001f; }\n\
        double gap(double x, double y) { return x * 0.1 - y; }\n\
        double wave(double x) { return sin(3 * x); }\n\
        double step(double x) { return floor(x * 10); }\n\
        double spread(double a, double b, double c) {\n\
            double mean = (a + b + c) / 3;\n\
            return (a - mean) * (a - mean) + (b - mean) * (b - mean) + (c - mean) * (c - mean);\n\
        }\n";
    let results = of_source("f.c", source, "");
    let repairs = [
        ("root", "conjugate"),
        ("logarithm", "log1p"),
        ("tail", "erfc"),
        ("length", "hypot"),
        ("variance", "two passes"),
        ("now", "count"),
    ];
    for (function, repair) in repairs {
        assert_repair(named(&results, function), repair);
    }
    for function in ["gap", "wave", "step", "spread"] {
        assert_eq!(named(&results, function)["worst"]["unstable"], false, "{function}");
    }
}

#[test]
fn an_object_drifts_over_many_calls() {
    let source = "class Timer {\n\
        public:\n\
            explicit Timer(int rate);\n\
            float tick();\n\
        private:\n\
            float step_, now_ = 0;\n\
        };\n\
        Timer::Timer(int rate) : step_(1.0f / (rate < 100 ? 100 : rate)) {}\n\
        float Timer::tick() { return now_ += step_; }\n";
    let results = of_source("f.cpp", source, "");
    let tick = named(&results, "Timer::tick");
    assert_repair(tick, "count");
    assert_eq!((&tick["line"], &tick["worst"]["forged"]), (&9.into(), &false.into()));
    assert_has(tick["reason"].as_str().unwrap(), "earlier calls");
}

#[test]
fn a_bound_covers_a_changed_branch_or_says_why_there_is_none() {
    let source = "double sensor(double);\n\
        double jump(double x) { return x * 0.1 < 0.3 ? 0 : 5; }\n\
        double clamp(double x) { double y = x * 0.1; if (y > 0.3) y = 0.3; return y; }\n\
        double sum(double x, int n) { double s = 0; for (int i = 0; i < n; i++) s += x; return s; }\n\
        double total(double x) { static double s; return s += x; }\n\
        double sensed(double x) { return sensor(x * 0.1); }\n\
        void twice(double x, double *a, double *b) { *a = x * 0.1; *b = *b * 3; }\n";
    let results = of_source("f.c", source, "--assume 'x >= 0 && x <= 10'");
    assert_eq!(named(&results, "jump")["bound"]["absolute"], 5.0);
    assert!(named(&results, "clamp")["bound"]["absolute"].as_f64().unwrap() < 1e-16);
    for (function, reason) in
        [("sum", "loop"), ("total", "earlier calls"), ("sensed", "no body"), ("twice", "overlap")]
    {
        let result = named(&results, function);
        assert_eq!(result["bound"], Value::Null, "{function}");
        assert_has(result["reason"].as_str().unwrap(), reason);
    }
    let limited = of_source("f.c", source, "--function sum --assume 'x >= 0 && x <= 1 && n <= 8'");
    assert!(limited[0]["bound"]["ulps"].as_f64().unwrap() <= 8.0);
}

#[test]
fn floats_in_memory_are_outputs_in_each_language() {
    let outputs = |results: &[Value]| {
        Vec::from_iter(results.iter().map(|it| it["output"].as_str().unwrap().to_owned()))
    };
    let c = "struct pair { float low; int count; };\n\
        struct row { double *cells; };\n\
        struct pair packed(float x) { return (struct pair){ (x + 1) - 1, 2 }; }\n\
        void deep(struct row *row, double x) { row->cells[1] = (x + 1) - 1; }\n";
    let fortran = "subroutine shift(x, y)\n  real(8), intent(in) :: x\n  real(8), intent(out) :: y\n  y = (x + 1) - 1\nend subroutine\n";
    let rust = "pub fn shift(x: f64, y: &mut [f64; 2]) { y[1] = (x + 1.0) - 1.0; }\n";
    let cpp = "void shift(double x, double &y) { y = (x + 1) - 1; }\n";
    let languages = [
        ("f.c", c, &["return.low", "*row->cells"][..]),
        ("f.f90", fortran, &["y"]),
        ("f.rs", rust, &["y[]"]),
        ("f.cpp", cpp, &["y"]),
    ];
    for (name, source, expected) in languages {
        let results = of_source(name, source, "");
        assert_eq!(outputs(&results), expected);
        for result in results {
            assert_eq!(
                (&result["worst"]["unstable"], &result["worst"]["confirmed"]),
                (&true.into(), &"native".into()),
                "{result}"
            );
            assert!(result["bound"].is_object(), "{result}");
        }
    }
}

#[test]
fn suppressions_and_baselines_excuse_a_finding() {
    let sandbox = Sandbox::with(&[("f.c", TWO)]);
    assert_eq!(sandbox.run("accuracy f.c -o known.json").status, 1);
    sandbox.write("f.c", format!("\n{TWO}"));
    assert_eq!(sandbox.run("accuracy f.c --baseline known.json").status, 0);
    sandbox.write("f.c", TWO.replace("x - y", "(x + 1) - 1"));
    assert_eq!(sandbox.run("accuracy f.c --baseline known.json").status, 1);

    sandbox.write(
        "f.c",
        TWO.replace("cos(x); }", "cos(x); } // floatproof-ignore(unstable): only drawn"),
    );
    assert_eq!(results(&sandbox, "f.c")[0]["suppressed"], "only drawn");
    sandbox.write("f.c", TWO);
    sandbox.write(
        "floatproof.toml",
        "[[suppress]]\nfunction = \"lost\"\nkinds = [\"unstable\"]\nreason = \"drawn\"\n",
    );
    assert_eq!(sandbox.run("accuracy f.c").status, 0);
    assert!(!sandbox.run("check f.c -o checks.json").errors.contains("warning"));
    assert_has(
        &sandbox.refusal("accuracy f.c --baseline checks.json"),
        "not a report of `floatproof accuracy",
    );
}

#[test]
fn shards_the_cache_and_every_format_give_the_same_answer() {
    let sandbox = Sandbox::with(&[("f.c", TWO)]);
    let whole = sandbox.run("accuracy f.c -j1").output;
    assert_eq!(sandbox.run("accuracy f.c").output, whole);
    (1..=2).for_each(|it| drop(sandbox.run(&format!("accuracy f.c --shard {it}/2 -o {it}.json"))));
    assert_eq!(sandbox.run("merge 2.json 1.json -o whole.json").status, 1);
    assert_eq!(sandbox.run("report whole.json").output, whole);

    let log: Value =
        serde_json::from_str(&sandbox.run("report whole.json --format sarif").output).unwrap();
    let [result] = &log["runs"][0]["results"].as_array().unwrap()[..] else { panic!("{log}") };
    assert_eq!(result["ruleId"], "unstable");
    assert_eq!(result["locations"][0]["physicalLocation"]["region"]["startLine"], 2);
    let page = sandbox.run("accuracy f.c --format html").output;
    assert_eq!(page.matches("<figure>").count(), 2);
    assert_has(&page, "ulps of error");
}

#[test]
fn no_bound_misses_an_error_that_passes_through_memory() {
    let source = "#include <string.h>\n\
        static volatile double shared;\n\
        double through_volatile(double x) { shared = x + 1e16; return shared; }\n\
        void cleared(double x, int n, double *out) {\n\
            if (!(x >= 0 && x <= 1)) return;\n\
            if (n) *out = x / 3; else if (x + 1e16 == 1e16) memset(out, 0, sizeof *out);\n\
        }\n\
        static double buffer[1]; static const struct { double *data; } view = {buffer};\n\
        void fill(const void *);\n\
        double filled(double x) { buffer[0] = 1; fill(&view); return buffer[0] * x; }\n";
    let results = of_source("f.c", source, "--trust stubs");
    for function in ["through_volatile", "cleared", "filled"] {
        assert_eq!(named(&results, function)["bound"], Value::Null, "{function}");
    }
}
