//! A witness against a proved check withdraws the proof, and is reported as an internal error.

use floatproof::Code;
use floatproof::report::{Confirmed, Report};
use floatproof_analysis::{Engines, Settings, check_with};
use floatproof_describe::{Reporter, header};
use floatproof_load::{CompileLimits, Loaded};
use floatproof_program::{Kind, Rules};
use floatproof_prover::Prover;

use crate::sandbox::{Sandbox, assert_has, unproved};

/// Line 2 is invalid for an infinite `x` alone. Line 3 is safe, as no square is 3 modulo 7, but the
/// first pass leaves it open. That keeps search running.
const SOURCE: &str = "double f(double x, unsigned char n) {
    if (n & 1) return x - x;
    return 0.0 / (n * n % 7 != 3);
}";

/// The report on inputs that may be infinite. The first pass is told whether they may.
fn report(first_pass_knows: bool) -> Report {
    let sandbox = Sandbox::with(&[("f.c", SOURCE)]);
    let mut code = Code::default();
    (code.sources, code.no_config, code.non_finite) = (vec![sandbox.path("f.c")], true, true);
    let loaded =
        Loaded::for_checking(&code, Kind::Invalid.into(), &CompileLimits::default()).unwrap();
    let Loaded { project, rules, .. } = &loaded;
    let believed = Rules { non_finite: first_pass_knows, ..rules.clone() };
    let mut prover = Prover::first_pass(&project.program, &believed, &|| false);
    let sites = project.program.sites.ids().collect();
    let engines =
        Engines { deep_ranges: false, symbolic: false, real_roots: false, ..Engines::default() };
    let settings = Settings { engines, effort: 0.05, ..Settings::default() };
    let outcome = check_with(&mut prover, project, rules, &sites, &settings);
    let reporter = Reporter::new(&loaded, &|| false);
    reporter.report(&rules.entries, &outcome, || header(&loaded, 0, None)).unwrap()
}

#[test]
fn a_witness_withdraws_a_false_proof() {
    let report = report(false);
    assert_eq!(unproved(&report), ["2 invalid raises", "3 invalid unknown"]);
    assert!(report.findings().iter().all(|(_, finding)| finding.confirmed == Confirmed::Native));
    let [warning] = &report.header.warnings[..] else { panic!("{:?}", report.header.warnings) };
    assert_has(warning, "internal error, please report it: an input raises invalid at ");
    assert_has(warning, "f.c:2:25 although that was proved impossible, so trust no proof here");
}

#[test]
fn the_same_witness_is_no_error_without_the_false_proof() {
    let report = report(true);
    assert_eq!(unproved(&report), ["2 invalid raises", "3 invalid unknown"]);
    assert_eq!(report.header.warnings, [""; 0]);
}
