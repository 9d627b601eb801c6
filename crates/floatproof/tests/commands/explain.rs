//! `floatproof explain`

use crate::sandbox::{INVERSE, NONE, Sandbox, assert_has, unproved};

#[test]
fn check_proves_what_explain_calls_safe() {
    let source = "#include <math.h>\n\
                  double square(double x) { return x * x; }\n\
                  float root(float x, int n) { return sqrtf(x) / n; }\n\
                  double grow(double t) { return exp(t); }\n";
    let sandbox = Sandbox::with(&[("f.c", source)]);
    for (spot, kinds, expected) in [
        ("f.c:2", "overflow", "--function square --assume 'fabs(x) <= 1e154'"),
        ("f.c:3:37", "invalid", "--function root --assume 'x >= 0'"),
        ("f.c:3:46", "divide-by-zero", "--function root --assume 'n != 0'"),
        ("f.c:4", "overflow", "--function grow --assume 't <= 700'"),
    ] {
        let ran = sandbox.run(&format!("explain {spot} --kinds {kinds}"));
        assert_has(&ran.output, &format!("safe with: {expected}\n"));
        let open = unproved(&sandbox.report(&format!("f.c --kinds {kinds} {expected}")));
        let rest: &[&str] = if kinds == "invalid" { &["3 invalid raises"] } else { &NONE };
        assert_eq!(open, rest, "only 0 / 0 may remain");
    }
}

#[test]
fn it_shows_the_operands_ranges_in_a_header() {
    let sandbox = Sandbox::with(&[
        ("half.h", "static double half(double x) { return x / 2; }\n"),
        ("f.c", "#include \"half.h\"\ndouble f(unsigned char n) { return half(n + 1); }\n"),
    ]);
    let ran = sandbox.run("explain half.h:1 f.c");
    assert_eq!(ran.status, 0, "{ran:?}");
    assert_has(&ran.output, "first operand: [1, 256]");
    assert_has(&ran.output, "overflow: proved safe");
}

#[test]
fn a_place_without_an_operation_is_refused_with_a_near_one() {
    let sandbox = Sandbox::with(&[("f.c", INVERSE)]);
    assert_has(&sandbox.refusal("explain f.c:9"), "the nearest is at line 2");
    assert_has(&sandbox.refusal("explain f.c:1:2"), "try 36");
    assert_has(&sandbox.refusal("explain f.c"), "such as filter.c:42");
    assert_has(&sandbox.refusal("explain absent.c:1"), "cannot read absent.c");
}
