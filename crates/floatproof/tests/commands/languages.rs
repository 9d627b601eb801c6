//! C++, Fortran and Rust, from source to a natively confirmed finding.

use floatproof::report::Confirmed;
use floatproof_frontend::Language;

use crate::sandbox::{Sandbox, unproved};

/// Checks one kind in an example, whose findings must be confirmed natively and be at these lines.
fn assert_raises(file: &str, language: Language, kind: &str, lines: &[u32]) {
    language.compiler().unwrap_or_else(|error| panic!("{error}"));
    let sandbox = Sandbox::with_example(file);
    let report = sandbox.report(file);
    let mut found = unproved(&report);
    found.retain(|line| line.ends_with(&format!("{kind} raises")));
    found.dedup();
    let expected: Vec<String> = lines.iter().map(|line| format!("{line} {kind} raises")).collect();
    assert_eq!(found, expected);
    assert!(report.findings().iter().all(|(_, finding)| finding.confirmed == Confirmed::Native));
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
