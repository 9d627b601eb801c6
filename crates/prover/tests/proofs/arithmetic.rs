//! What one value says of another.

use crate::marked::assert_marked;

#[test]
fn a_run_ends_at_its_first_exception() {
    assert_marked(
        "double f(double x) {
        double t = x * x; // open
        return t - t;
    }",
    );
}

#[test]
fn relations_between_values_count() {
    assert_marked(
        "double order(double a, double b) { return a > b && b > 0 ? sqrt(a - b) : 0; }
    double ratio(double a, double b) { return a >= 0 && a < b ? acos(a / b) : 0; }
    int fraction(double x) { return fabs(x) < 1e9 ? (signed char)(100 * (x - floor(x))) : 0; }",
    );
}

#[test]
fn a_test_on_the_bits_narrows_the_float() {
    assert_marked(
        "float f(float x) {
        union { float f; unsigned i; } u = { x };
        if ((u.i & 0x7fffffff) > 0x5f000000) return 0;
        return x * x;
    }",
    );
}
