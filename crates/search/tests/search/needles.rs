//! Exceptions that at most one input in 2^32 raises.

use floatproof_program::Kind;

use crate::Case;

#[test]
fn an_absorbed_addend() {
    let case = Case::new(
        "double f(double x, double y) {
            if (!(x > 1e3 && x < 1e4 && y > 2.27e-13 && y < 1)) return 0;
            if (x >= 4096.001) return 0;
            return 1 / ((x + y * 1.9) - x); // here
        }",
    );
    assert!(case.find(Kind::DivideByZero).is_some());
}

#[test]
fn the_single_root_of_a_discriminant() {
    let case = Case::new(
        "double f(double b) {
            double a = 1.25, c = 3 * b - 7, d = b * b - 4 * a * c + 21.25;
            if (b < 1) return 0;
            return 1 / d; // here
        }",
    );
    assert_eq!(case.numbers(Kind::DivideByZero), "7.5");
}

#[test]
fn a_narrow_window_on_a_computed_exponential() {
    let case = Case::new(
        "double f(double x) {
            double e = exp(x * 0.37 + 1);
            if (e > 1234.5 && e < 1234.5 + 1e-9) return sqrt(-e); // here
            return 0;
        }",
    );
    assert!(case.find(Kind::Invalid).unwrap().is_ordinary());
}

#[test]
fn a_value_after_thousands_of_iterations() {
    let case = Case::new(
        "double f(double step) {
            if (!(step > 0 && step < 1)) return 0;
            double level = 0;
            for (int i = 0; i < 5000; i++) level = level * 0.9999 + step;
            return fabs(level - 1000) < 1e-8 ? log(-level) : 0; // here
        }",
    );
    assert!(case.find(Kind::Invalid).is_some());
}

#[test]
fn an_overflow_just_before_an_earlier_one() {
    let case = Case::new(
        "double f(double x, double y) {
            double product = x * y;
            return product * 1.000000001; // here
        }",
    );
    assert!(case.find(Kind::Overflow).is_some());
}

#[test]
fn a_root_behind_tests_of_three_inputs() {
    let case = Case::new(
        "double f(double a, double b, int n) {
            if (n * 3 != 12345 || a * a < 1e6 || a * a > 1.0001e6) return 0;
            return 1 / (a + 2 * b - n); // here
        }",
    );
    assert!(case.find(Kind::DivideByZero).is_some());
}

#[test]
fn witnesses_are_shrunk() {
    let numbers = |text, kind| Case::new(text).numbers(kind);
    assert_eq!(numbers("double f(double x) { return x * x; } // here", Kind::Overflow), "1e155");
    assert_eq!(numbers("float f(float x) { return expf(x); } // here", Kind::Overflow), "100");
    assert_eq!(
        numbers("double f(double x, int n) { return sqrt(x); } // here", Kind::Invalid),
        "-1 0"
    );
    assert_eq!(numbers("char f(int n) { return n * 0.5; } // here", Kind::Conversion), "256");
}
