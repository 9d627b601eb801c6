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

#[test]
fn a_part_of_a_vector_is_at_most_its_length() {
    assert_marked(
        "#define SMALL (fabsf(x) < 1e6f && fabsf(y) < 1e6f)
    float divided(float x, float y) { float n = SMALL ? sqrtf(x * x + y * y + 1) : 0; return n > 1e-6f ? asinf(y / n) : 0; }
    float scaled(float x, float y) { if (!SMALL) return 0; float n = sqrt(x * x + y * y); return n > 1e-6f ? acosf(x * (1 / n)) : 0; }
    float library(float x, float y) { if (!SMALL) return 0; float n = hypotf(x, y); return n > 0 ? acosf(x / n) : 0; }
    float tiny(float x, float y) { if (!SMALL) return 0; float n = sqrtf(x * x + y * y); return n > 0 ? asinf(x / n) : 0; } // open
    float less(float x, float y) { if (!SMALL || y < -1) return 0; float n = sqrtf(x * x + 1 + y); return n > 1 ? asinf(y / n) : 0; } // open
    float mixed(float x, float y) { if (!SMALL || x * x < 2) return 0; return asinf(x / sqrtf(x * x - 1)); } // open",
    );
}

#[test]
fn a_short_integer_times_itself_is_a_square() {
    assert_marked("float f(const short *p, int i) { return sqrtf((float)p[i] * p[i]); }");
}
