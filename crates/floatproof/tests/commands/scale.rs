//! Large inputs stay within a modest limit on memory, and hopeless ones end early.

use std::fmt::Write;

use crate::sandbox::{NONE, Sandbox, unproved};

#[test]
fn ranges_for_long_arrays_are_used() {
    let source =
        "float a[4096], b[4096];\nfloat f(unsigned i) { return a[i % 4096] / b[i % 4096]; }\n";
    let ranges = "[globals]\n\"a[0 ... 4095]\" = [1, 2]\n\"b[0 ... 4095]\" = [1, 2]\n";
    let sandbox = Sandbox::with(&[("a.c", source), ("floatproof.toml", ranges)]);
    assert_eq!(unproved(&sandbox.report("a.c -j1 --memory 700M")), NONE);
}

#[test]
fn search_gets_to_the_end_of_a_long_function() {
    const LENGTH: usize = 1600;
    let mut source = "#include <math.h>\ndouble f(double x) {\n  double t0 = cos(x);\n".to_owned();
    for at in 1..LENGTH {
        writeln!(source, "  double t{at} = cos(t{});", at / 2).unwrap();
    }
    writeln!(source, "  return t{} / (t0 - 1);\n}}", LENGTH - 1).unwrap();
    let sandbox = Sandbox::with(&[("a.c", &source)]);
    let report = sandbox.report("a.c --kinds divide-by-zero --without symbolic,roots,deep-ranges");
    assert_eq!(unproved(&report), [format!("{} divide-by-zero raises", LENGTH + 3)]);
}

#[test]
fn a_check_that_no_engine_gets_nearer_to_takes_few_rounds() {
    let source = "double f(unsigned long long n) {\n\
                  for (int i = 0; i < 9; i++) n = (n ^ n >> 29) * 0x9e3779b97f4a7c15;\n\
                  return 1.0 / (n != 12345);\n}\n";
    let sandbox = Sandbox::with(&[("a.c", source)]);
    let ran = sandbox
        .run("check a.c --kinds divide-by-zero --without symbolic,roots,deep-ranges --trace");
    // Each round is 1.6 times the last, and the whole budget lasts for 16.
    let rounds = ran.errors.matches("after search").count();
    assert!((5..15).contains(&rounds), "{}", ran.errors);
}
