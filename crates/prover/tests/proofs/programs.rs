//! Small programs in which a line marked `// open` can raise an exception, and no other line can.

use std::collections::BTreeSet;

use floatproof_program::Goal;

use crate::open_after;

#[track_caller]
fn assert_marked(text: &str) {
    let text = format!("#include <math.h>\n#include <stdlib.h>\n#include <string.h>\n{text}");
    let project = floatproof_frontend::from_c(&text);
    let line_of = |goal| match goal {
        Goal::Raise(check) => project.program.sites[check.site].position.line,
        Goal::Pass(..) => unreachable!(),
    };
    let open: BTreeSet<u32> =
        open_after(&project.program, &project.rules(), 200_000).into_iter().map(line_of).collect();
    let marked = (1..)
        .zip(text.lines())
        .filter(|(_, line)| line.contains("// open"))
        .map(|(number, _)| number);
    assert_eq!(open, marked.collect());
}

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
fn loops_are_proved_for_any_number_of_turns() {
    assert_marked(
        "double decays(double x, long n) { while (n--) x = x * 0.5; return x; }
    double grows(long n) { double x = 1; while (n--) x = x * 1.0001; return x; } // open
    double counts(unsigned long n) { double sum = 0; while (n--) sum += 1; return sum; }",
    );
}

#[test]
fn an_odd_counter_that_wraps_comes_to_rest() {
    assert_marked(
        "double f(unsigned long n) { double last = 0; for (unsigned long k = 1; n--; k += 2) last = 1.0 / k; return last; }",
    );
}

#[test]
fn a_counter_may_wrap() {
    assert_marked(
        "double f(int n) {
        if (n < 1) return 0;
        return sqrt(n + 1); // open
    }",
    );
}

#[test]
fn recursion_is_followed_to_any_depth() {
    assert_marked(
        "static double up(int n) { return n ? 2 * up(n - 1) : 1; } // open
    static double down(int n) { return n ? down(n - 1) / 2 : 1; }
    static double odd(int n);
    static double even(int n) { return n ? odd(n - 1) : 1; }
    static double odd(int n) { return n > 50 ? even(n - 1) : 0; }
    double f(int n) {
        double a = up(n), b = sqrt(down(n));
        return b / even(n); // open
    }",
    );
}

#[test]
fn a_web_of_recursion_ends_without_losing_an_alarm() {
    let others = |own| {
        (0..12)
            .filter(move |&other| other != own)
            .map(|other| format!("if (n % 13 == {other}) s = f{other}(p + 1, n / 2, *p + s);"))
    };
    let declarations: String =
        (0..12).map(|own| format!("static int f{own}(int *, int, int);")).collect();
    let bodies: String = (0..12)
        .map(|own| {
            format!(
                "static int f{own}(int *p, int n, int s) {{ {} return *p = s + 1; }}",
                others(own).collect::<String>()
            )
        })
        .collect();
    assert_marked(&format!(
        "{declarations}{bodies}
    double f(int *p, int n) {{
        double half = n / 2.0;
        return half / f0(p, n, 0); // open
    }}"
    ));
}

#[test]
fn statics_evolve_over_calls() {
    assert_marked(
        "static double level = 1, gain = 2;
    void drain(void) { level = level / 2; }
    void set(double g) { if (g >= 1 && g <= 4) gain = g; }
    double a(void) { return 1 / gain; }
    double b(void) { return 1 / level; } // open",
    );
}

#[test]
fn a_stub_may_write_what_it_can_see() {
    assert_marked(
        "double shared; static double own = 1;
    void poll(void); void fill(double *);
    static void wait(void) { for (int i = 0; i < 3; i++) poll(); }
    double f(void) {
        double local = 1, given = 1;
        if (shared < 1) return 0;
        wait();
        fill(&given);
        double a = 1 / own, b = 1 / local;
        double c = 1 / given; // open
        return 1 / shared; // open
    }",
    );
}

#[test]
fn two_pointers_may_be_one() {
    assert_marked("static double both(double *a, double *b) { for (int i = 0; i < 2; i++) { *a = 1; *b = 0; } return *a; }
    double apart(void) { double x, y; return 1 / both(&x, &y); }
    double same(void) { double x; return 1 / both(&x, &x); } // open");
}

#[test]
fn uninitialised_and_out_of_bounds_reads_give_any_bits() {
    assert_marked(
        "static const double table[2] = { 1, 2 };
    double inside(unsigned i) { return 1 / table[i & 1]; }
    double outside(unsigned i) { return 1 / table[i & 3]; } // open
    double fresh(void) { double *p = malloc(8); return p ? 1 / *p : 0; } // open",
    );
}

#[test]
fn an_entry_is_checked_with_what_only_its_callers_can_pass() {
    assert_marked(
        "double zero(double x) { for (int i = 0; i < 2; i++) x = x - x; return x; } // open
    double fine(double x) { for (int i = 0; i < 2; i++) x = x - x; return x; }
    double peek(const double *p) { for (int i = 0; i < 1; i++) p += i; return *p - *p; } // open
    double f(double x) { return fine(x); }
    double g(int bad) { return zero(bad ? INFINITY : 1); }
    double h(void) { double x = INFINITY; return peek(&x); }",
    );
}

#[test]
fn results_are_kept_apart_by_status() {
    assert_marked(
        "static int root(double x, double *out) {
        for (int i = 0; i < 2; i++) if (x < 0) { *out = INFINITY; return 1; }
        *out = sqrt(x);
        return 0;
    }
    double careful(double x) { double r; return root(x, &r) ? 0 : r * 0; }
    double careless(double x) { double r; root(x, &r); return r * 0; } // open",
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
fn input_that_is_not_declared_as_a_float_is_any_bits() {
    assert_marked(
        "typedef unsigned char byte;
    struct m { int n; byte d[8]; float g; };
    struct link { byte *bytes; float *floats; };
    union u { unsigned i; float f; };
    unsigned word;
    void receive(void *);
    float copied(const byte *p) { float f; memcpy(&f, p, 4); return f - f; } // open
    float cast(const byte *p) { float f = *(const float *)p; return f - f; } // open
    float indexed(const byte *p, int i) { return ((const float *)p)[i] * 0; } // open
    float field(struct m *p) { float f[2]; memcpy(f, p->d, 8); return f[p->n & 1] * 0; } // open
    float whole(struct m *p) { struct m s = *p; return *(float *)s.d * 0; } // open
    float global(void) { float f; memcpy(&f, &word, 4); return f - f; } // open
    float shared(union u *p) { return p->f - p->f; } // open
    float half(double *p) { return *(float *)p * 0; } // open
    float nested(struct link *p) { return *(float *)p->bytes * 0; } // open
    float nested_copy(struct link *p) { float f; memcpy(&f, p->bytes, 4); return f * 0; } // open
    float deep(struct m **p) { return *(float *)(*p)->d * 0; } // open
    float filled(void) { byte b[4] = { 0 }; receive(b); return *(float *)b * 0; } // open
    float joined(int c) { byte b[8] = { 0 }; if (c) receive(b); else *(float *)b = 1;
        return *(float *)b * 0; } // open
    float refilled(void) { union u v; v.f = 1; receive(&v); return v.f * 0; } // open",
    );
}

#[test]
fn declared_floats_are_finite_among_other_bytes() {
    assert_marked(
        "struct m { int n; char d[8]; float g, v[4]; };
    struct ring { float v[8]; int head; };
    struct link { char *name; float *floats; struct m *m; };
    float field(struct m *p) { return p->g - p->g; }
    float element(struct m *p, int i) { return p[i].g * 0; }
    float bounded(struct m *p, int i) { return p->v[i & 3] * 0; }
    float unbounded(struct m *p, unsigned i) { return p->v[i] * 0; }
    float any_index(struct ring *p, int i) { return p->v[i] * 0; }
    float whole(struct m *p) { struct m s = *p, t = s; return t.g * 0; }
    float by_value(struct m s) { return s.g * 0; }
    float nested(struct link *p, int i) { return p->floats[i] * 0 + p->m->g * 0; }
    float nested_copy(struct link *p) { struct link l = *p; struct m s = *l.m; return s.g * 0; }
    float untyped(void *p) { float f; memcpy(&f, p, 4); return f * 0 + ((float *)p)[1] * 0; }
    float some(float *p, unsigned n) { float f[4] = { 0 }; memcpy(f, p, 4 * (n & 3)); return f[1] * 0; }",
    );
}
