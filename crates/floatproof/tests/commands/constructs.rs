//! Constructs whose effects are easy to lose: none may lead to a false proof, or prevent a true one.

use floatproof::report::Verdict;

use crate::sandbox::Sandbox;

/// Checks that the lines marked `// fails` are just those with a check of `kind` that is not safe.
#[track_caller]
fn assert_marked_lines_are_open(file: &str, kind: &str, options: &str, text: &str) {
    // The search proves nothing, and would spend its whole budget on what is not modelled.
    let arguments = format!("{file} --kinds {kind} --without search {options}");
    let report = Sandbox::with(&[(file, text)]).report(&arguments);
    let open = report.checks.iter().filter(|it| !matches!(it.verdict, Verdict::Safe { .. }));
    let mut open: Vec<u32> = open.map(|check| check.place.line).collect();
    open.sort_unstable();
    open.dedup();
    let marked = (1..).zip(text.lines()).filter(|(_, line)| line.ends_with("// fails"));
    assert_eq!(open, marked.map(|(number, _)| number).collect::<Vec<u32>>());
}

#[track_caller]
fn divisions(text: &str) {
    assert_marked_lines_are_open("a.c", "divide-by-zero", "", text);
}

#[test]
fn nothing_is_proved_after_a_change_of_the_rounding_mode() {
    let text = "#include <fenv.h>
        static void upward(void) { fesetround(FE_UPWARD); }
        static void further(void) { upward(); }
        static double next(double x) { return x + 1; } // fails
        double here(double x) { fesetround(FE_UPWARD); return x + 1; } // fails
        double in_callee(double x) { fesetround(FE_UPWARD); return next(x); }
        double in_caller(double x) { further(); return x + 1; } // fails
        double given(double x, fenv_t *state) { fesetenv(state); return x + 1; } // fails
        double pointer(double x) { int (*set)(int) = fesetround; set(FE_UPWARD); return x + 1; } // fails
        double kept(double x) { fesetround(fegetround()); return x + 1; }
        double held(double x) { fenv_t state; feholdexcept(&state); feupdateenv(&state); return x + 1; }
        double elsewhere(double x) { return x + 1; }";
    assert_marked_lines_are_open("a.c", "overflow", "", text);
    let text = "#include <fenv.h>
        void start(void) { fesetround(FE_UPWARD); }
        double next(double x) { return x + 1; } // fails";
    assert_marked_lines_are_open("a.c", "overflow", "--setup start --function next", text);
}

#[test]
fn aliases_and_used_functions_are_ways_in() {
    divisions(
        "static double inner(double x) { return 1 / x; } // fails
        double outer(double) __attribute__((alias(\"inner\")));
        __attribute__((used)) static double handler(double x) { return 1 / x; } // fails
        static double hidden(double x) { return 1 / x; }
        double calls(void) { inner(1); handler(1); return hidden(1); }
        static double gain = 1;
        extern double shown __attribute__((alias(\"gain\")));
        double reads(void) { return 1 / gain; } // fails",
    );
}

#[test]
fn constructors_run_by_priority_and_may_take_arguments() {
    divisions(
        "static double a = 1, b = 0, c = 1;
        __attribute__((constructor(102))) static void late(void) { a = 0; b = 1; }
        __attribute__((constructor(101))) static void early(void) { a = 1; b = 0; }
        __attribute__((constructor)) static void counted(int count, char **words) { c = count - 1; }
        double f(void) { return 1 / a; } // fails
        double g(void) { return 1 / b; }
        double h(void) { return 1 / c; } // fails",
    );
}

#[test]
fn unmodelled_code_may_call_what_it_is_given() {
    divisions(
        "#include <stdarg.h>
        typedef double Function(double);
        static double extra(double x) { return 1 / x; } // fails
        static double operand(double x) { return 1 / x; } // fails
        static void run(int n, ...) { va_list all; va_start(all, n); va_arg(all, Function *)(0); }
        double f(void) { run(1, extra); return extra(1); }
        double g(void) { Function *p = operand; __asm__(\"nop\" :: \"r\"(p)); return operand(1); }",
    );
}

#[test]
fn setjmp_returns_again_with_the_latest_locals() {
    divisions(
        "#include <setjmp.h>
        void jump(jmp_buf);
        double f(void) {
            jmp_buf place;
            volatile double x = 1;
            if (setjmp(place)) return 1 / x; // fails
            x = 0;
            jump(place);
            return 0;
        }",
    );
}

#[test]
fn the_library_is_no_stub_however_it_is_reached() {
    divisions(
        "#include <errno.h>
        #include <math.h>
        double f(double x) { int *p = &errno; *p = 0; exp(x); return 1.0 / (*p == 0); } // fails",
    );
    divisions(
        "#include <complex.h>
        #include <math.h>
        double f(long double complex z) { return 1.0 / !isinf(cabsl(z)); } // fails
        double g(double complex z) {
            double (*size)(double complex) = cabs;
            return 1.0 / !isinf(size(z)); // fails
        }",
    );
}

#[test]
fn destructors_run_on_the_way_to_a_catch() {
    let text = "static double rate;
        namespace {
        struct Timer { double time; ~Timer() { rate = 1 / time; } }; // fails
        void check(int n) { if (n) throw n; }
        void work(int n) { Timer timer{0}; check(n); timer.time = 1; }
        }
        void attempt(int n) { try { work(n); } catch (int) {} }";
    assert_marked_lines_are_open("a.cpp", "divide-by-zero", "", text);
}

#[test]
fn a_witness_passes_an_integer_division_by_zero_only_if_it_must() {
    let text = "double must(int n, double x) { if (n) return 0; int q = 7 / n; return 1 / x; }
        double may(int n, double x) { int q = 7 / n; return 1 / x; }";
    let report = Sandbox::with(&[("a.c", text)]).report("a.c --kinds divide-by-zero");
    let mut rows: Vec<_> = (report.checks.iter())
        .map(|check| match &check.verdict {
            Verdict::Raises(finding) => (check.place.line, finding.witness.memory.len()),
            other => panic!("{other:?}"),
        })
        .collect();
    rows.sort_unstable();
    assert_eq!(rows, [(1, 1), (2, 0)]);
}

#[test]
fn the_c_librarys_stubs_keep_their_promises() {
    divisions(
        "#include <stdio.h>
        #include <stdlib.h>
        double f(void) { return 1 / (1 - drand48()); }
        double g(void) { return 1 / drand48(); } // fails
        double h(FILE *file) { char b[4]; return 1.0 / (5 - fread(b, 1, 4, file)); }
        double i(FILE *file) { char b[4]; return 1.0 / (4 - fread(b, 1, 4, file)); } // fails",
    );
}

#[test]
fn the_two_ends_of_an_input_vector_lie_in_one_array() {
    let text = "#include <cmath>
        #include <vector>
        struct Point { double x, y; };
        using Numbers = std::vector<double>;
        double last(Numbers &v) { v[0] = INFINITY; return v.back() * 0; } // fails
        double first(Numbers &v) { v.back() = INFINITY; return v[0] * 0; } // fails
        double field(std::vector<Point> &v) { v[0].y = INFINITY; return v.back().y * 0; } // fails
        double other(std::vector<Point> &v) { v[0].y = INFINITY; return v.back().x * 0; }
        double untouched(Numbers &v) { return v.back() * 0; }";
    assert_marked_lines_are_open("a.cpp", "invalid", "", text);
}
