//! Cargo's packages and workspaces.

use std::process::Command;

use floatproof::report::Confirmed;

use crate::sandbox::{NONE, Ran, Sandbox, assert_has, unproved};

const WORKSPACE: [(&str, &str); 7] = [
    (
        "Cargo.toml",
        "[package]\nname = 'gain'\nversion = '0.1.0'\nedition = '2021'\n[workspace]\n\
         [features]\nunguarded = []\n[dependencies]\ntable = { path = 'table' }\n",
    ),
    (
        "build.rs",
        r#"fn main() {
            let folder = std::env::var("OUT_DIR").unwrap();
            std::fs::write(folder + "/floor.rs", "2.0").unwrap();
            println!("cargo:rustc-env=UNIT=volt");
        }"#,
    ),
    ("src/lib.rs", "pub mod level;\npub mod shape;\n"),
    (
        "src/level.rs",
        r#"const FLOOR: f64 = include!(concat!(env!("OUT_DIR"), "/floor.rs"));
        pub fn level(raw: u8) -> f64 {
            let floor = if cfg!(feature = "unguarded") { 0.0 } else { FLOOR };
            env!("UNIT").len() as f64 / (raw as f64 + floor * table::step())
        }"#,
    ),
    (
        "src/shape.rs",
        "pub struct Span<T>(pub T, pub T);\n\
         impl<T: Copy + std::ops::Div<Output = T>> Span<T> {\n\
             pub fn ratio(&self) -> T { self.0 / self.1 }\n\
         }\n\
         pub fn apply<F: Fn() -> u8>(f: F) -> u8 { f() }\n",
    ),
    ("table/Cargo.toml", "[package]\nname = 'table'\nversion = '0.1.0'\nedition = '2021'\n"),
    (
        "table/src/lib.rs",
        "static STEPS: [f64; 2] = [0.5, 0.0];\npub fn step() -> f64 { STEPS[0] }\n",
    ),
];

#[test]
fn a_package_is_checked_as_cargo_builds_it() {
    let sandbox = Sandbox::with(&WORKSPACE);
    let level = "--kinds divide-by-zero src/level.rs";
    assert_eq!(unproved(&sandbox.report(level)), NONE);

    let mut cargo = Command::new(env!("CARGO_BIN_EXE_cargo-floatproof"));
    cargo.args("floatproof --features unguarded --format json --kinds divide-by-zero".split(' '));
    cargo.current_dir(sandbox.path("src")).env("FLOATPROOF_CACHE", sandbox.cache());
    let ran = Ran::of(&mut cargo);
    let report = ran.report();
    let mut found = unproved(&report);
    found.sort();
    assert_eq!(found, [3, 3, 4].map(|line| format!("{line} divide-by-zero raises")));
    assert!(report.findings().iter().all(|(_, finding)| finding.confirmed == Confirmed::Native));
    for name in ["Span<f32>::ratio", "Span<f64>::ratio", "apply<_>"] {
        assert_has(&ran.output, name);
    }
    assert_has(&sandbox.refusal("check -- --features missing"), "missing");
}

#[test]
fn a_baseline_of_a_file_alone_still_matches_in_its_crate() {
    let sandbox = Sandbox::with(&[
        ("Cargo.toml", "[package]\nname = \"rates\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"),
        ("src/lib.rs", "pub mod inverse;\n"),
        ("src/inverse.rs", "pub fn of(n: i32) -> f64 { 1.0 / n as f64 }\n"),
    ]);
    assert_eq!(sandbox.run("check src/inverse.rs -o base.json -- --edition=2021").status, 1);
    let ran = sandbox.run("check src/inverse.rs --baseline base.json");
    assert_has(&ran.output, "1 known from the baseline");
    assert_eq!(ran.status, 0);
}

#[test]
fn a_copy_of_a_checked_package_is_checked_in_its_own_place() {
    let sandbox = Sandbox::with(&[
        ("first/Cargo.toml", "[package]\nname = 'gain'\nedition = '2021'\n[workspace]\n"),
        ("first/src/lib.rs", "pub fn of(n: u8) -> f64 { 1.0 / (n as f64 + 1.0) }\n"),
    ]);
    assert_eq!(unproved(&sandbox.report("first")), NONE);
    let copied =
        Command::new("cp").args(["-a", "first", "second"]).current_dir(sandbox.path("")).status();
    assert!(copied.unwrap().success());
    std::fs::remove_dir_all(sandbox.path("first")).unwrap();
    assert_eq!(sandbox.run("check second --require-proof").status, 0);
}
