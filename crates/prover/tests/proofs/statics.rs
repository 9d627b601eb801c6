//! Statics over many calls, setup, stubs and callbacks.

use crate::marked::assert_marked;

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
fn a_stub_may_overwrite_what_the_run_has_just_written() {
    assert_marked(
        "double shared;
    double f(void (*hook)(void)) { shared = 1; hook(); return 1 / shared; } // open",
    );
    assert_marked(
        "static double own; double *shared; void poll(void);
    void publish(void) { shared = &own; }
    double f(void) { own = 1; poll(); return 1 / own; } // open",
    );
}

#[test]
fn a_stub_in_a_callee_outdates_what_was_read() {
    assert_marked(
        "struct { int *p, n; } shared; void poll(void);
    static void wait(void) { for (int i = 0; i < 1; i++) poll(); shared.n = 1; }
    double f(double x) { if (!shared.p) return 0; wait(); return shared.p ? 0 : 1 / x; } // open",
    );
}

#[test]
fn a_stub_may_be_given_an_address_as_a_number() {
    assert_marked("static double buffer[2] = { 1, 1 }, table[2] = { 1, 1 }; void start(unsigned long);
    static unsigned long number(double *p) { for (int i = 0; i < 1; i++) p += i; return (unsigned long)p; }
    static void pass(unsigned long n) { for (int i = 0; i < 1; i++) start(n); }
    void begin(void) { start((unsigned long)buffer); }
    double later(void) { return 1 / buffer[0]; } // open
    double local(void) { double x = 1; start((unsigned long)&x); return 1 / x; } // open
    double by_calls(void) { double x = 1; pass(number(&x)); return 1 / x; } // open
    double punned(void) { double x = 1; union { double *p; long n; } u = { &x }; start(u.n); return 1 / x; } // open
    double difference(double *p) { start(p - table); return 1 / table[0]; }");
}

#[test]
fn a_callback_sees_statics_as_they_are_during_the_stub() {
    assert_marked(
        "static double gain = 1; void run(double (*)(void));
    static double inverse(void) { return 1 / gain; } // open
    void f(void) { gain = 0; run(inverse); gain = 1; }",
    );
    assert_marked(
        "static double gain = 1; void run(double (*)(void));
    static double inverse(void) { return 1 / gain; } // open
    static void serve(double *p) { for (;;) { *p = 0; run(inverse); } }
    void f(void) { serve(&gain); }",
    );
}

#[test]
fn a_callback_may_write_a_local_through_a_static() {
    assert_marked(
        "static double *target; void run(void (*)(void));
    static void clear(void) { *target = 0; }
    static double inner(double *p) { *p = 1; for (int i = 0; i < 1; i++) run(clear); return *p; }
    double f(void) { double x = 1; target = &x; run(clear); return 1 / x; } // open
    double g(void) { double x; target = &x; return 1 / inner(&x); } // open",
    );
}

#[test]
fn an_input_global_may_hold_its_initial_pointer() {
    assert_marked(
        "static double own; double *shared = &own;
    double f(void) { own = 1; *shared = 0; return 1 / own; } // open",
    );
}

#[test]
fn setup_leaves_all_that_it_may_have_written() {
    assert_marked(
        "double shared; static double copy; void poll(void);
    void setup(void) { shared = 1; poll(); copy = shared; }
    double f(void) { return 1 / copy; } // open",
    );
    assert_marked(
        "static double table[4], gain; static volatile int pick;
    void setup(void) { memset(table, 0, 32); table[pick & 3] = INFINITY; gain = 2; }
    double f(void) { return table[1] * 0; } // open
    double g(void) { return 1 / gain; }",
    );
}

#[test]
fn a_callback_may_leave_any_number_and_the_address_of_a_static() {
    assert_marked(
        "struct job { double value, *out; }; void run(void (*)(struct job *), struct job *);
    static double gain = 1;
    static void fail(struct job *job) { job->value = *job->out = INFINITY; }
    double value(struct job *job) { run(fail, job); return job->value * 0; } // open
    double out(struct job *job) { run(fail, job); return *job->out * 0; } // open
    double other(struct job *job) { gain = 2; run(fail, job); *job->out = 0; return 1 / gain; }",
    );
    assert_marked(
        "static double gain = 1; void run(void (*)(double **), double **);
    static void point(double **out) { *out = &gain; }
    double f(double **out) { run(point, out); gain = 2; **out = 0; return 1 / gain; } // open",
    );
}

#[test]
fn a_flag_vouches_for_what_is_always_written_with_it() {
    assert_marked(
        "static int ready, begun; static float scale, offset, table[4];
    void calibrate(float s) { if (s > 0.1f && s < 10) { ready = 1; scale = s; if (s > 1) offset = s; } }
    void reset(void) { ready = 0; }
    float scaled(short x) { return ready ? x / scale : 0; }
    float lazy(int i) { if (!begun) { begun = 1; for (int k = 0; k < 4; k++) table[k] = k + 1; } return 1 / table[i & 3]; }
    float unguarded(short x) { return x / scale; } // open
    float sometimes(short x) { return ready ? x / offset : 0; } // open
    float other_flag(short x) { return begun ? x / scale : 0; } // open",
    );
}

#[test]
fn a_flag_that_can_change_alone_vouches_for_nothing() {
    let changers = [
        "static int ready; void force(int n) { if (n) ready = n; }",
        "static int ready; void fill(int *); void force(void) { fill(&ready); }",
        "static int ready; void poll(void); int *shared; void force(void) { shared = &ready; poll(); }",
        "static int ready; void force(int n) { memset(&ready, n, 1); }",
        "int ready;",
    ];
    for changer in changers {
        assert_marked(&format!(
            "{changer}
    static float scale;
    void calibrate(void) {{ ready = 1; scale = 2; }}
    float scaled(short x) {{ return ready ? x / scale : 0; }} // open"
        ));
    }
}
