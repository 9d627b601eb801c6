//! C++, Fortran and Rust, from source to a natively confirmed finding.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use floatproof::report::Confirmed;
use floatproof_frontend::Language;

use crate::sandbox::{NONE, Ran, Sandbox, assert_has, unproved};

/// Checks one kind in an example, whose findings must be at these lines. They must be confirmed
/// natively, but for the one that passes a model of Fortran's `sum`.
fn assert_raises(file: &str, language: Language, kind: &str, lines: &[u32]) {
    language.compiler().unwrap_or_else(|error| panic!("{error}"));
    let sandbox = Sandbox::with_example(file);
    let report = sandbox.report(file);
    let mut found = unproved(&report);
    found.retain(|line| line.ends_with(&format!("{kind} raises")));
    found.dedup();
    let expected: Vec<String> = lines.iter().map(|line| format!("{line} {kind} raises")).collect();
    assert_eq!(found, expected);
    for (_, finding) in report.findings() {
        let is_modelled =
            finding.witness.function.ends_with("mean") && language == Language::Fortran;
        let expected = if is_modelled { Confirmed::Interpreter } else { Confirmed::Native };
        assert_eq!(finding.confirmed, expected);
    }
}

#[test]
fn cpp() {
    assert_raises("kalman.cpp", Language::Cpp, "divide-by-zero", &[26, 37]);
}

#[test]
fn fortran() {
    assert_raises("moments.f90", Language::Fortran, "invalid", &[11, 18]);
}

#[test]
fn rust() {
    assert_raises("easing.rs", Language::Rust, "divide-by-zero", &[12, 28]);
}

#[test]
fn a_pattern_names_the_types_of_a_template() {
    let header = "template <class T> T ratio(T a, T b) { return a / b; }\n";
    let report = Sandbox::with(&[("ratio.hpp", header)])
        .report("ratio.hpp --kinds divide-by-zero --function 'ratio<long double>'");
    assert_eq!(unproved(&report), ["1 divide-by-zero raises"]);
}

#[test]
fn fortran_modules_come_in_any_order_and_name_their_components() {
    let sandbox = Sandbox::with(&[
        ("a.f90", "real function f(s)\n use b\n type(soil) :: s\n f = 1 / s%clay\nend function\n"),
        ("b.f90", "module b\n use c\nend module\n"),
        ("c.f90", "module c\n type soil\n  real :: sand, clay\n end type\nend module\n"),
    ]);
    let report = sandbox.report("a.f90 b.f90 c.f90 --assume 's.clay >= 1' --kinds divide-by-zero");
    assert_eq!(unproved(&report), NONE);
}

#[test]
fn a_missing_library_and_a_killed_compiler_are_named() {
    let row = r#"[{"directory": ".", "file": "f.c", "command": "cl.exe /O2 /c f.c"}]"#;
    let sandbox = Sandbox::with(&[("f.c", "#include <math.h>\n"), ("compile_commands.json", row)]);
    assert_has(&sandbox.refusal("check f.c"), "`cl.exe`, whose own <math.h>");

    sandbox.write("killed", "#!/bin/sh\nkill -9 $$\n");
    fs::set_permissions(sandbox.path("killed"), fs::Permissions::from_mode(0o755)).unwrap();
    let ran = Ran::of(sandbox.command("check f.c -- -DX").env("FLOATPROOF_CLANG", "./killed"));
    assert_has(&ran.errors, "it was ended by signal 9");
}
