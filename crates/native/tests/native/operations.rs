//! Each kind of site raises natively what the interpreter says.

use floatproof_float::{Float, Format, Rounding};
use floatproof_frontend::{Options, from_c_with};
use floatproof_native::Ending;
use floatproof_program::{Datum, Kind, Kinds};

use crate::{Subject, double, int};

const OPERATIONS: &str = "#include <assert.h>
    #include <math.h>
    typedef double pair __attribute__((vector_size(16)));
    double add(double a, double b) { return a + b; }
    double multiply(double a, double b) { return a * b; }
    double divide(double a, double b) { return a / b; }
    double power(double a, double b) { return pow(a, b) + fmod(a, b); }
    double root(double a, double b) { return __builtin_sqrt(a) - log(b); }
    double wide(double a, double b) { return (long double)a * a * b / b; }
    double lanes(double a, double b) { pair p = {a, b}; return (p * p)[1]; }
    double both(double a, double b) { sincos(a, &a, &b); return a; }
    float narrow(double a, double b) { return a; }
    int to_char(double a, double b) { return (signed char)a + (unsigned char)b; }
    long to_long(double a, double b) { return (long)a ^ (unsigned long)b; }
    int checked(double a, double b) { assert(a < b); return a < 0 && b > 0; }
    int sum(int a, int b) { return a + b; }
    int quotient(int a, int b) { return a / b; }
    long double inverse(long double a) { return 1 / a; }
    double folded(void) { return 1e308 * 10; }";

#[test]
fn all_operations_agree_with_the_interpreter_on_edge_values() {
    let subject = Subject::new(OPERATIONS);
    let (tiny, limit) = (f64::MIN_POSITIVE, 2f64.powi(63));
    let values = [0.0, -0.9, -1.0, 3.0, 128.0, -128.9, -129.0, tiny, 1e-310, limit, -limit, 1e308];
    let mut seen = Vec::new();
    for &id in &subject.project.entries {
        let function = &subject.project.program.functions[id];
        if function.parameters == [double(0.0).ty(); 2] {
            for (a, b) in values.iter().flat_map(|&a| values.map(|b| (a, b))) {
                seen.extend(subject.raised_by(&function.name, &[double(a), double(b)]));
            }
        }
    }
    assert_eq!(subject.raised_by("sum", &[int(i32::MAX), int(0)]), []);
    seen.extend(subject.raised_by("sum", &[int(i32::MAX), int(1)]));
    assert!(Kind::ALL.iter().all(|kind| seen.contains(kind) || *kind == Kind::Contract));
    assert_eq!(subject.raised_by("quotient", &[int(1), int(0)]), [Kind::Integer]);
    assert_eq!(subject.raised_by("quotient", &[int(i32::MIN), int(-1)]), [Kind::Integer]);
    let least = Datum::Float(Float::min_subnormal(Format::X87));
    if cfg!(target_arch = "x86_64") {
        assert_eq!(subject.raised_by("inverse", &[least]), [Kind::Overflow]);
    }
    assert_eq!(subject.raised_by("folded", &[]), [Kind::Overflow]);
    let run = subject.run(&subject.input("divide", &[double(1.0), double(4.0)]));
    assert_eq!(run.results, [[Some(double(0.25))]]);
}

#[test]
fn rounding_and_flushing_are_those_of_the_rules() {
    let subject = Subject::with(OPERATIONS, &[], |_, rules| {
        (rules.rounding, rules.flush_to_zero) = (Rounding::TowardPositive, true);
    });
    assert_eq!(subject.raised_by("add", &[double(f64::MAX), double(1.0)]), [Kind::Overflow]);
    assert_eq!(subject.raised_by("divide", &[double(1.0), double(1e-310)]), [Kind::DivideByZero]);
    let exact_but_tiny = [double(f64::MIN_POSITIVE), double(0.5)];
    assert_eq!(subject.raised_by("multiply", &exact_but_tiny), [Kind::Underflow]);
}

#[test]
fn probes_come_in_order_and_can_end_a_run() {
    let text = "int f(double x) { while (x > 1 && x < 99) x /= 2; return x < 0 ? 1 : 2; }";
    let project = from_c_with(text, Options { probes: true, ..Options::default() });
    let subject = Subject::of(project, &[], |_, _| {});
    let input = subject.input("f", &[double(8.0)]);
    assert_eq!(subject.raised(&input), []);
    let prefix = subject.runner.run_until(&input, 5).unwrap();
    assert_eq!(prefix.probes, subject.run(&input).probes[..5]);
}

#[test]
fn products_are_fused_as_the_draws_say() {
    let text = "#include <math.h>
        double f(double a) { double square = a * a; return sqrt(square - a * a) + sqrt(-(a * a) + square); }";
    let project = from_c_with(text, Options { fma: true, ..Options::default() });
    let subject = Subject::of(project, &[], |_, _| {});
    let mut raising = 0;
    for choices in 0..16 {
        let mut input = subject.input("f", &[double(0.1)]);
        input.nondets = (0..4).map(|bit| int(choices >> bit & 1)).collect();
        raising += subject.raised(&input).len();
    }
    assert!((1..16).contains(&raising));
}

#[test]
fn a_run_goes_on_past_an_integer_division_but_counts_as_a_crash() {
    let text = "double f(int a, int b) { return 1.0 / (a / b + a % b); }";
    for integer_sites in [false, true] {
        let project = from_c_with(text, Options { integer_sites, ..Options::default() });
        let subject = Subject::of(project, &[], |_, rules| rules.kinds = Kinds::DEFAULT);
        let ending = |a, b| subject.run(&subject.input("f", &[int(a), int(b)])).ending;
        assert_eq!(subject.raised_by("f", &[int(7), int(0)]), [Kind::DivideByZero]);
        assert_eq!(subject.raised_by("f", &[int(i32::MIN), int(-1)]), []);
        assert_eq!([ending(7, 0), ending(i32::MIN, -1)], [Ending::Crashed; 2]);
        assert_eq!(ending(7, -1), Ending::Returned);
    }
}

#[test]
fn lgamma_sets_the_global_sign() {
    let subject = Subject::new(
        "#include <math.h>\ndouble f(double x) { signgam = 1; lgamma(x); return 1.0 / (signgam + 1); }",
    );
    assert_eq!(subject.raised_by("f", &[double(-0.5)]), [Kind::DivideByZero]);
    assert_eq!(subject.raised_by("f", &[double(0.5)]), []);
}

#[test]
#[cfg(target_arch = "x86_64")]
fn sse_roots_and_extrema_work_lane_by_lane() {
    let subject = Subject::new(
        "#include <emmintrin.h>
        double root(double a, double b) { return _mm_sqrt_pd((__m128d){a, b})[0]; }
        double least(double a, double b) { return 1 / _mm_min_pd((__m128d){9, a}, (__m128d){9, b})[1]; }
        double first(double a, double b) { return 1 / _mm_max_sd((__m128d){9, a}, (__m128d){9, b})[1]; }",
    );
    let with = |name, a, b| subject.raised_by(name, &[double(a), double(b)]);
    assert_eq!([with("root", 4.0, -1.0), with("root", 4.0, 1.0)], [vec![Kind::Invalid], vec![]]);
    assert_eq!([with("least", 1.0, 0.0), with("first", 0.0, 1.0)], [[Kind::DivideByZero]; 2]);
    assert_eq!(with("least", 0.0, -1.0), []);
}

#[test]
fn a_complex_quotient_by_zero_raises_two_kinds() {
    let subject = Subject::new(
        "#include <complex.h>\ndouble f(double a, double b) { return creal(1 / (double complex){a, b}); }",
    );
    assert_eq!(
        subject.raised_by("f", &[double(0.0), double(0.0)]),
        [Kind::DivideByZero, Kind::Invalid]
    );
    assert_eq!(subject.raised_by("f", &[double(0.0), double(2.0)]), []);
}
