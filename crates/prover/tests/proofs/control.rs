//! Loops, calls and recursion.

use crate::marked::assert_marked;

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
fn a_lost_pointer_may_call_any_function_that_fits_with_anything() {
    assert_marked(
        "struct node { double (*step)(struct node *, double); float (*last)(float); };
    static struct node *kept;
    #define STEP(name) static double name(struct node *n, double x) { return n->step(n, x > 0 && x < 9 ? sqrt(x) : 0); }
    STEP(a) STEP(b) STEP(c)
    static double d(struct node *n, double x) { return x * 0; } // open
    static double e(struct node *n, double x) { return n->last(0); }
    #define LAST(name) static float name(float x) { return 0; }
    LAST(p) LAST(q) LAST(r) LAST(s)
    static float t(float x) { return x * 0; } // open
    static const struct node kinds[] = { { a, p }, { b, q }, { c, r }, { d, s }, { e, t } };
    void keep(struct node *n, unsigned kind) { *n = kinds[kind % 5]; kept = n; }
    double run(void) { return kept->step(kept, INFINITY) * 0; } // open",
    );
}
