//! `floatproof cover`

use std::process::Command;

use serde_json::{Value, json};

use crate::sandbox::{Ran, Sandbox, assert_has};

const GRADE: &str = "int grade(double x, double y) {
    if (x > 10 && x < 5)
        return 99;
    if (y > 0.1 || x == 3)
        return 1;
    return 0;
}
";

/// Structs behind pointers, a global, a static, a stub, NaN, a signed zero and an assertion.
const PLANT: &str = "#include <assert.h>
struct plant { float level[2]; struct { int mode; } setting; };
double limit;
double sensor(void);
double step(struct plant *plant, double *out) {
    static int calls;
    double reading = sensor();
    assert(reading != 4);
    if (++calls == 2) return -0.0;
    if (reading > limit + plant->level[1]) *out = reading * 0.1;
    else if (plant->setting.mode == 7) return (reading - reading) / 0.0;
    plant->level[0] += 0.25f;
    return reading / 3;
}
";

fn report(sandbox: &Sandbox, arguments: &str) -> (i32, Value) {
    let ran = sandbox.run(&format!("cover --format json {arguments}"));
    (ran.status, serde_json::from_str(&ran.output).unwrap_or_else(|_| panic!("{ran:?}")))
}

fn objectives<'r>(report: &'r Value, verdict: &str) -> Vec<&'r Value> {
    report["objectives"].as_array().unwrap().iter().filter(|it| it["verdict"] == verdict).collect()
}

/// Builds `tests.c` as a user would, and runs it.
fn build_and_run(sandbox: &Sandbox) -> Ran {
    let built = Ran::of(Command::new("cc").args(["tests.c", "-lm"]).current_dir(sandbox.path("")));
    assert_eq!((built.status, built.errors.as_str()), (0, ""), "{}", sandbox.read("tests.c"));
    Ran::of(Command::new(sandbox.path("a.out")).current_dir(sandbox.path("")))
}

#[test]
fn the_terminal_shows_dead_code_and_a_table() {
    let ran = Sandbox::with(&[("grade.c", GRADE)]).run("cover grade.c --criterion statement");
    assert_eq!(ran.status, 0, "{ran:?}");
    for part in ["grade.c:3:9", "dead code", "`x > 10` is true at grade.c:2:9", "`x < 5` is true"] {
        assert_has(&ran.output, part);
    }
    assert_has(&ran.output, "grade           6           1     0");
}

#[test]
fn json_has_objectives_and_native_tests_whatever_the_threads() {
    let sandbox = Sandbox::with(&[("grade.c", GRADE)]);
    let (status, found) = report(&sandbox, "grade.c --criterion mcdc --boundary --jobs 1");
    assert_eq!((status, objectives(&found, "infeasible").len()), (0, 2));
    for objective in objectives(&found, "covered") {
        assert_eq!(objective["tests"].as_array().unwrap().len(), 2, "{objective}");
    }
    assert!(found["tests"].as_array().unwrap().iter().all(|test| test["confirmed"] == "native"));
    assert_eq!(found, report(&sandbox, "grade.c --criterion mcdc --boundary --jobs 3").1);
}

#[test]
fn lcov_and_html_show_what_is_missed() {
    let sandbox = Sandbox::with(&[("grade.c", GRADE)]);
    let ran = sandbox.run("cover grade.c --lcov grade.info -o grade.html");
    assert_has(&ran.errors, "8 branch objectives: 7 covered by 3 tests, 1 proved infeasible");
    let lines = "BRF:8\nBRH:7\nDA:2,1\nDA:3,0\nDA:4,1\nDA:5,1\nDA:6,1\n";
    assert_has(&sandbox.read("grade.info"), lines);
    assert_has(&sandbox.read("grade.html"), "<code>x &#60; 5</code> is true");
}

#[test]
fn the_c_program_passes_until_the_code_changes() {
    let sandbox = Sandbox::with(&[("plant.c", PLANT)]);
    let ran = sandbox.run("cover plant.c --emit-c tests.c");
    assert_eq!((ran.status, ran.errors.as_str()), (0, ""), "{ran:?}");
    let passed = build_and_run(&sandbox);
    assert_eq!(passed.status, 0, "{passed:?}");
    for (old, new) in [("-0.0", "0.0"), ("0.25f", "0.5f"), ("reading != 4", "1")] {
        sandbox.write("plant.c", PLANT.replace(old, new));
        assert_eq!(build_and_run(&sandbox).status, 1, "{new}");
    }
}

#[test]
fn the_c_program_builds_by_its_own_command_with_cpp_and_other_files() {
    let sandbox = Sandbox::with(&[
        ("a.c", "double half(double); double f(double x) { return x > 1 ? half(x) : 0; }"),
        ("b.c", "double half(double x) { return x < 7 ? x / 2 : 2; } int main(void) { return 9; }"),
        (
            "c.cpp",
            "struct Sum { float total; float add(float); };
            float Sum::add(float x) { return x > total ? total += x : 0; }",
        ),
    ]);
    assert_eq!(sandbox.run("cover a.c b.c c.cpp --emit-c tests.c").status, 0);
    let program = sandbox.read("tests.c");
    let command = program.lines().nth(1).unwrap().trim_start_matches([' ', '*']);
    let script = format!("{command} && ./tests");
    let ran = Ran::of(Command::new("sh").args(["-c", &script]).current_dir(sandbox.path("")));
    assert_has(&ran.output, " tests, 0 failed");
}

#[test]
fn every_path_of_the_collision_example_gets_a_test_that_runs() {
    let sandbox = Sandbox::with_example("collision.c");
    let (status, found) =
        report(&sandbox, "collision.c --function assess --criterion path --emit-c tests.c");
    assert_eq!((status, objectives(&found, "infeasible").len()), (0, 3));
    assert_eq!(build_and_run(&sandbox).output, "12 tests, 0 failed\n");
}

#[test]
fn a_chosen_path_has_a_condition_for_any_solver() {
    let sandbox = Sandbox::with_example("bisection.c");
    for (path, verdict, answer) in [("TTTTF", "covered", "sat"), ("TTTFF", "infeasible", "unsat")] {
        let arguments =
            format!("bisection.c --path {path} --emit-smt2 path.smt2 -- -DSAME_SIGN_ABOVE=-1.0f");
        let (status, found) = report(&sandbox, &arguments);
        let only = objectives(&found, verdict)[0];
        assert_eq!((status, &only["path"], &only["complete"]), (0, &json!(path), &json!(true)));
        assert_eq!(sandbox.run("solve path.smt2").output.trim(), answer);
    }
}

#[test]
fn code_that_is_not_modelled_leaves_objectives_open() {
    let source = "int f(int a) { __asm__ volatile(\"nop\" : \"+r\"(a)); return a ? a + 1 : 2; }";
    let (status, found) = report(&Sandbox::with(&[("f.c", source)]), "f.c");
    assert_eq!((status, objectives(&found, "unknown").len()), (3, 2));
}

#[test]
fn bad_requests_are_refused_with_their_cause() {
    let two = "int f(int a) { return a ? 1 : 2; } int g(void) { return 0; }";
    let sandbox = Sandbox::with(&[("grade.c", GRADE), ("two.c", two)]);
    for (arguments, cause) in [
        (
            "grade.c --path FTT",
            "at letter 3: after FT, in which last `y > 0.1` is true at grade.c:4:9",
        ),
        ("grade.c --path TXF", "letter 2 is 'X'"),
        ("two.c --path T", "choose one with --function"),
        ("grade.c --path T --criterion mcdc", "leave out --criterion"),
        ("grade.c --emit-smt2 a.smt2", "--path"),
        ("grade.c --emit-c ./grade.c", "part of the code under test"),
        ("grade.c --lcov a.txt -o a.txt", "two outputs"),
    ] {
        assert_has(&sandbox.refusal(&format!("cover {arguments}")), cause);
    }
    assert_eq!(sandbox.read("grade.c"), GRADE);
}

/// The conditions that MC/DC has an objective for, with their verdicts.
fn conditions(name: &str, source: &str) -> Vec<String> {
    let (_, found) = report(&Sandbox::with(&[(name, source)]), &format!("{name} --criterion mcdc"));
    let rows = found["objectives"].as_array().unwrap().iter().map(|objective| {
        let text = objective["description"].as_str().unwrap().split('`').nth(1).unwrap();
        format!("{text}: {}", objective["verdict"].as_str().unwrap())
    });
    rows.collect()
}

#[test]
fn fortran_decisions_are_taken_apart() {
    let source = "integer function grade(x, n)\n  grade = 0\n\
        if (x > 10 .and. x < 5) grade = 9\n\
        if ((x > 1 .or. n == 3) .and. .not. (n == 2)) grade = 1\nend function\n";
    assert_eq!(
        conditions("grade.f90", source),
        [
            "x > 10: infeasible",
            "x < 5: infeasible",
            "x > 1: covered",
            "n == 3: covered",
            "n == 2: covered"
        ]
    );
}

#[test]
fn rust_conditions_are_joined_and_tests_of_bounds_left_out() {
    let source = "pub fn grade(x: f64, n: usize) -> u8 {\n\
        if x > 10.0 && x < 5.0 { return 9; }\n\
        if n != 3 || x > 1.0 { [1, 2][n % 2] } else { 0 }\n}\n";
    assert_eq!(
        conditions("grade.rs", source),
        ["x > 10.0: infeasible", "x < 5.0: infeasible", "n != 3: covered", "x > 1.0: covered"]
    );
    let (_, found) = report(
        &Sandbox::with(&[("f.rs", "pub fn f(n: u8) -> u8 { if n & 1 != 2 { 1 } else { 0 } }")]),
        "f.rs",
    );
    assert_eq!(objectives(&found, "infeasible")[0]["outcome"], false);
}
