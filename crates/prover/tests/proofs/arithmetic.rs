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

#[test]
fn a_counter_over_its_bound_is_a_fraction() {
    assert_marked(
        "void arc(double *w, size_t n) { for (size_t i = 0; i < n; i++) w[i] = acos((double)i / n); }
    void ramp(unsigned char *w, int n) { for (int i = 0; i < n; i++) w[i] = 255.0f * i / n; }
    void both(double *w, int n) { for (int i = 0; i < n; i++) w[i] = acos(2.0 * i / n - 1); }
    void steep(unsigned char *w, int n) { for (int i = 0; i < n; i++) w[i] = 256.0f * i / n; } // open
    double beyond(unsigned i, unsigned n) { return n && i >= n ? acos((double)i / n) : 0; } // open
    double as_signed(int i, int n) { return n && i < n ? acos((double)(unsigned)i / (unsigned)n) : 0; } // open",
    );
}

#[test]
fn neighbours_in_a_table_differ() {
    assert_marked(
        "static const float rising[5] = { 0, 10, 25, 60, 100 }, flat[5] = { 0, 10, 25, 25, 100 };
    void f(float *p, const char *s, int n) { for (int k = 0; k < n; k++) { int i = s[k] & 3; p[k] = 1 / (rising[i + 1] - rising[i]); } }
    void g(float *p, const char *s, int n) { for (int k = 0; k < n; k++) { int i = s[k] & 3; p[k] = 1 / (flat[i + 1] - flat[i]); } } // open",
    );
}
