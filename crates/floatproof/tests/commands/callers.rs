//! Witnesses that callers can give: objects, globals and setup, and tests made of them.

use std::process::Command;

use floatproof::report::Report;

use crate::sandbox::{Sandbox, assert_has, unproved};

const WINDOW_IN_C: &str = "typedef struct { float sum; int count; } mean;
void mean_init(mean *m, int count) { m->sum = 0; m->count = count > 3 ? 3 : count < 1 ? 1 : count; }
void mean_drop(mean *m) { if (m->count > 0) m->count--; m->sum = m->sum > 0 ? 0 : 1; }
float mean_get(const mean *m) { return m->sum / m->count; }
";

const WINDOW_IN_CPP: &str = "class Mean {
public:
    explicit Mean(int count);
    void drop();
    float get() const;
private:
    int count_;
};
Mean::Mean(int count) : count_(count > 3 ? 3 : count < 1 ? 1 : count) {}
void Mean::drop() { if (count_ > 0) count_--; }
float Mean::get() const { return 1.0f / count_; }
";

const WINDOW_IN_RUST: &str = "pub struct Mean { count: u32 }
impl Mean {
    pub fn new(count: u32) -> Option<Self> { (count > 0 && count < 4).then_some(Self { count }) }
    pub fn drop_one(&mut self) { if self.count > 0 { self.count -= 1 } }
    pub fn get(&self) -> f64 { 1.0 / self.count as f64 }
}
";

fn forged(report: &Report) -> Vec<Vec<String>> {
    report.findings().iter().map(|(_, finding)| finding.forged.clone()).collect()
}

#[test]
fn a_witness_reads_as_a_program_and_is_replayed() {
    for (file, source, calls) in [
        ("m.c", WINDOW_IN_C, ["mean_init(m, count = ", "then mean_drop(m)", "then mean_get(m)"]),
        ("m.cpp", WINDOW_IN_CPP, ["Mean mean(count = ", "then mean.drop()", "then mean.get()"]),
        ("m.rs", WINDOW_IN_RUST, ["Mean::new(count = ", "then mean.drop_one()", "then mean.get()"]),
    ] {
        let sandbox = Sandbox::with(&[(file, source)]);
        sandbox.run(&format!("check {file} --kinds divide-by-zero -o report.json"));
        let text = sandbox.run("report report.json").output;
        calls.iter().for_each(|call| assert_has(&text, call));
        assert!(!text.contains("forged"), "{text}");
        assert_has(&sandbox.run("replay report.json").output, "1 still raising");
    }
}

#[test]
fn a_test_for_a_bug_report_fails_until_the_code_is_repaired() {
    for (file, source, flag, test, build) in [
        ("m.c", WINDOW_IN_C, "--emit-c", "t.c", "cc t.c -lm -o t"),
        ("m.cpp", WINDOW_IN_CPP, "--emit-cpp", "t.cpp", "c++ t.cpp -o t"),
        ("m.rs", WINDOW_IN_RUST, "--emit-rust", "t.rs", "cat m.rs t.rs | rustc --test -o t -"),
    ] {
        let sandbox = Sandbox::with(&[(file, source)]);
        sandbox.run(&format!("check {file} --kinds divide-by-zero -o report.json"));
        let ran = sandbox.run(&format!("replay report.json {flag} {test}"));
        assert_eq!(ran.status, 0, "{}", ran.errors);
        let passes = || {
            let run = |line| {
                Command::new("sh")
                    .args(["-c", line])
                    .current_dir(sandbox.path(""))
                    .output()
                    .unwrap()
            };
            let built = run(build);
            assert!(built.status.success(), "{}", String::from_utf8_lossy(&built.stderr));
            run("./t").status.success()
        };
        assert!(!passes(), "{}", sandbox.read(test));
        sandbox.write(
            file,
            source
                .replace("count > 0)", "count > 1)")
                .replace("_ > 0", "_ > 1")
                .replace("self.count > 0", "self.count > 1"),
        );
        assert!(passes(), "{}", sandbox.read(test));
    }
}

#[test]
fn the_configuration_names_constructors_and_methods() {
    let sandbox = Sandbox::with(&[("m.c", WINDOW_IN_C)]);
    let check = "m.c --kinds divide-by-zero";
    assert_eq!(forged(&sandbox.report(check)), [[""; 0]]);
    sandbox.write("floatproof.toml", "version = 1\n[objects.mean]\nmethods = [\"mean_get\"]\n");
    assert_eq!(forged(&sandbox.report(check)), [["sets the fields of a `mean` directly"]]);
    assert_has(
        &sandbox.run(&format!("check {check} --all")).output,
        "the input is forged: it sets",
    );
    sandbox
        .write("floatproof.toml", "version = 1\n[objects.mean]\nconstructors = [\"mean_int\"]\n");
    assert_has(&sandbox.refusal(&format!("check {check}")), "mean_init");
    sandbox.write("floatproof.toml", "version = 1\n[objects.meen]\nconstructors = []\n");
    assert_has(&sandbox.refusal(&format!("check {check}")), "no struct or class is called `meen`");
}

#[test]
fn a_global_keeps_its_initial_value_or_is_changed_by_the_code() {
    let source = "float a = 2, b = 2;
void halt(void) { a = 0; }
float first(void) { return 1 / a; }
float second(void) { return 1 / b; }
float input;
float third(void) { return 1 / (input - 3); }
";
    let report = Sandbox::with(&[("g.c", source)]).report("g.c --kinds divide-by-zero");
    assert_eq!(forged(&report), [vec![], vec![], vec!["sets the global `b` directly"]]);
}

#[test]
fn setup_takes_an_object() {
    let source = "typedef struct { float k; } lag;
static lag filter;
void start(lag *f, float k) { f->k = k; }
float step(void) { return 1 / filter.k; }
";
    let sandbox = Sandbox::with(&[("s.c", source)]);
    let open = |k| unproved(&sandbox.report(&format!("s.c --setup 'start(&filter, {k})'")));
    assert_eq!(open("0.5"), [""; 0]);
    assert_eq!(open("0"), ["4 divide-by-zero raises"]);
}

#[test]
fn a_pure_stub_writes_nothing() {
    let source = "void show(float *);
float f(void) { float x = 2; show(&x); return 1 / x; }
";
    let sandbox = Sandbox::with(&[("p.c", source)]);
    let check = "p.c --kinds divide-by-zero";
    assert_eq!(unproved(&sandbox.report(check)), ["2 divide-by-zero raises"]);
    sandbox.write("floatproof.toml", "version = 1\n[stubs.show]\npure = true\n");
    assert_eq!(unproved(&sandbox.report(check)), [""; 0]);
}

#[test]
fn an_input_of_zeros_is_printed() {
    let source = "float f(const float *v) { return v[0] / v[1]; }\n";
    let ran = Sandbox::with(&[("z.c", source)]).run("check z.c --kinds invalid");
    assert_has(&ran.output, "input: f(v = {0, 0})");
}

#[test]
fn an_enumeration_without_a_name_is_forged() {
    let source = "typedef enum { NORTH, EAST, DOWN } Axis;
typedef enum { LEFT = 1, RIGHT = 2, UP = 4 } Sides;
typedef struct { float rate; Axis axis; } Settings;
float across(Sides sides) { return 1.0f / (sides != (LEFT | UP)); }
float along(const Settings *s) { return 1.0f / (s->axis <= DOWN); }
";
    let sandbox = Sandbox::with(&[("a.c", source)]);
    let json = sandbox.run("check a.c --kinds divide-by-zero --format json").output;
    let found = forged(&serde_json::from_str(&json).unwrap());
    assert!(found[0].is_empty() && found[1][0].ends_with("a value that has no name"), "{found:?}");
}

#[test]
fn an_overflow_that_needs_large_numbers_is_no_likely_fault() {
    let source = "float fifth(float x) { return x * x * x * x * x * 1e-30f; }
float root(float x) { return __builtin_sqrtf(__builtin_expf(x)); }
";
    let ran = Sandbox::with(&[("a.c", source)]).run("check a.c --kinds overflow");
    assert_has(&ran.output, "2 fail on ordinary input (1 likely fault)");
}

#[test]
fn in_a_large_database_a_static_holds_what_any_writer_can_leave() {
    let state = "static int armed, mode = 1; static float least = 1; int poll(void);
void arm(void) { armed = 1; } int is_armed(void) { return armed; }
void update(void) { mode = poll(); least = __builtin_inff(); }
int get_mode(void) { return mode; } float get_least(void) { return least; }
";
    let step = "int is_armed(void), get_mode(void); float get_least(void);
float by_flag(void) { return 1.0f / (1 - is_armed()); }
float within_flag(void) { return 1.0f / (2 - is_armed()); }
float by_mode(void) { return 1.0f / get_mode(); }
float by_least(void) { return 0 * get_least(); }
";
    let sandbox = Sandbox::with(&[("state.c", state), ("step.c", step)]);
    let mut files = vec!["state.c".to_owned(), "step.c".to_owned()];
    for number in 0..40 {
        files.push(format!("other{number}.c"));
        sandbox.write(&files[number + 2], "#error not needed\n");
    }
    let row = |file| serde_json::json!({"directory": sandbox.path(""), "file": file, "arguments": ["cc", "-c", file]});
    sandbox.write(
        "compile_commands.json",
        serde_json::Value::from_iter(files.iter().map(row)).to_string(),
    );
    let report = sandbox.report("-p . step.c --trust owned");
    let open = report.checks.iter().filter(|it| !it.verdict.is_safe());
    let mut lines = Vec::from_iter(open.map(|it| it.place.line));
    lines.dedup();
    assert_eq!(lines, [2, 4, 5]);
    assert!(report.header.warnings.is_empty(), "{:?}", report.header.warnings);
    assert!(forged(&report)[0].is_empty());
}

#[test]
fn a_constructor_that_throws_gives_its_caller_no_bad_value() {
    let source = "struct Lag { float rate; explicit Lag(float time); };
Lag::Lag(float time) : rate(1 / time) { if (!(time > 0)) throw 1; }
";
    let report = Sandbox::with(&[("a.cpp", source)]).report("a.cpp --kinds divide-by-zero");
    assert_eq!(Vec::from_iter(report.findings().iter().map(|it| it.1.escapes)), [false]);
}

#[test]
fn a_list_whose_nodes_do_not_link_up_is_forged() {
    let source = "#include <list>\n\
        double ends(const std::list<double> &l) { return l.size() == 1 ? 1 / (l.front() - l.back() + 1) : 0; }\n\
        double first(const std::list<double> &l) { return l.empty() ? 0 : 1 / l.front(); }";
    let report = Sandbox::with(&[("f.cpp", source)]).report("f.cpp --kinds divide-by-zero");
    let findings =
        report.checks.iter().filter_map(|it| Some((it.place.line, it.finding()?.forged.len())));
    assert_eq!(Vec::from_iter(findings), [(2, 1), (3, 0)]);
}

#[test]
fn the_static_of_a_librarys_inline_function_is_open_to_callers() {
    let sandbox = Sandbox::with(&[
        ("library/settings.h", "inline double &tolerance() { static double t = 1e-6; return t; }"),
        ("f.cpp", "#include <settings.h>\ndouble f() { return 1 / tolerance(); }"),
    ]);
    let report = sandbox.report("f.cpp --kinds divide-by-zero -- -isystem library");
    assert!(!report.checks[0].verdict.is_safe());
}
