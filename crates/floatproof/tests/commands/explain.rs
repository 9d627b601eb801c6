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

#[test]
fn it_shows_the_invariant_behind_a_proof() {
    let text = "static float y1, y2;
        float step(signed char x) { float y = x + y1 - 0.5f * y2; y2 = y1; return y1 = y; }
        double run(const signed char *x, int n) {
            double a = 0, b = 0;
            for (int i = 0; i < n; i++) { double c = x[i] + a - 0.5 * b; b = a; a = c; }
            return a;
        }";
    let sandbox = Sandbox::with(&[("f.c", text)]);
    // The impulse response 1, 1, 1/2, 0, -1/4, ... sums to 8/3 above zero and to 2/3 below.
    assert_has(&sandbox.run("explain f.c:2").output, "-426.1 <= y1 <= 424.1 on every call");
    assert_has(&sandbox.run("explain f.c:5").output, " in the loop at line 5");
}
