//! Exceptions that at most one input in 2^32 raises, and proofs that ranges cannot give.

use std::sync::Arc;

use floatproof_program::Kind::{Conversion, DivideByZero, Invalid, Overflow};
use floatproof_symbolic::{Budget, Explorer};

use crate::Verdict::{Bounded, Raises, Safe, Unknown};
use crate::{Case, budget, verdict};

const DISCRIMINANT: &str = "double f(double c) {
    double discriminant = 6.1 * 6.1 - 4 * 0.5 * c;
    if (discriminant < 0) return 0;
    return 1 / sqrt(discriminant); // here
}";

#[test]
fn an_absorbed_addend() {
    let text = "double f(double x) {
        if (!(x >= 0.5 && x <= 1e6)) return 0;
        double step = x - 777.25, sum = 1e9 + step;
        if (step == 0) return 0;
        return 1 / (sum - 1e9); // here
    }";
    assert_eq!(verdict(text, DivideByZero), Raises);
}

#[test]
fn the_single_root_of_a_discriminant() {
    assert_eq!(verdict(DISCRIMINANT, DivideByZero), Raises);
}

#[test]
fn a_narrow_window_on_a_computed_exponential() {
    let text = "double f(double x, double y) {
        double e = exp(0.37 * x + y * y);
        if (x < 1 || y < 1 || e < 1234.5 || e > 1234.5 + 1e-9) return 0;
        return sqrt(-e); // here
    }";
    assert_eq!(verdict(text, Invalid), Raises);
}

#[test]
fn a_value_reached_after_thousands_of_iterations() {
    let text = "double f(double level) {
        for (int i = 0; i < 3000; i++) level = level * 0.9995 + 0.125;
        return 1 / (level - 1010.0); // here
    }";
    assert_eq!(verdict(text, DivideByZero), Raises);
    // The loop is monotone, and two neighbouring inputs give the floats on either side of 1000.
    assert_eq!(verdict(&text.replace("1010.0", "1000.0"), DivideByZero), Safe);
}

#[test]
fn real_roots_find_needles_alone() {
    let cubic = "double f(double x, double y) {
        if (y < 2 || y > 3 || x < 0) return 0;
        double p = (x * x - sin(y)) * x / (x + y) - 50;
        return fabs(p) < 1e-12 ? log(-y) : 0; // here
    }";
    for case in [Case::new(DISCRIMINANT, DivideByZero), Case::new(cubic, Invalid)] {
        let explorer = Explorer::new(&case.project.program, &case.rules, &|| false);
        let found = explorer.try_roots(case.rules.entries[0], &case.goals, &budget(5_000_000));
        assert_eq!(case.judge(&found), Raises);
    }
}

#[test]
fn distinct_floats_have_a_difference() {
    let text = "float f(float x, float y) {\nreturn x != y ? 1 / (x - y) : 0; // here\n}";
    assert_eq!(verdict(text, DivideByZero), Safe);
}

#[test]
fn the_bits_of_a_float_bound_it() {
    let text = |limit: &str| {
        format!(
            "int f(float x) {{
                unsigned bits; memcpy(&bits, &x, 4);
                if ((bits >> 23 & 0xff) > {limit}) return 0;
                return x; // here
            }}"
        )
    };
    assert_eq!(verdict(&text("127 + 30"), Conversion), Safe);
    assert_eq!(verdict(&text("127 + 31"), Conversion), Raises);
}

#[test]
fn a_loop_bound_gives_no_proof() {
    let text = "double f(unsigned n) {
        double product = 1;
        for (unsigned i = 0; i < n; i++)
            product *= 1.5; // here
        return product;
    }";
    assert_eq!(verdict(text, Overflow), Bounded);
}

#[test]
fn a_check_that_holds_in_every_iteration_is_proved() {
    let text = "float f(unsigned n, float x) {
        float sum = 0;
        for (unsigned i = 0; i < n; i++) if (sum != x)
            sum = 1 / (sum - x); // here
        return sum;
    }";
    assert_eq!(verdict(text, DivideByZero), Safe);
}

#[test]
fn signs_last_through_any_number_of_iterations() {
    let text = |step: &str| {
        format!(
            "float f(unsigned n, float x) {{
                float sum = 1;
                for (unsigned i = 0; i < n; i++) sum += {step};
                return sqrtf(sum); // here
            }}"
        )
    };
    assert_eq!(verdict(&text("x * x"), Invalid), Safe);
    assert_eq!(verdict(&text("-0.001f"), Invalid), Bounded);
}

#[test]
fn a_local_reason_serves_every_iteration() {
    let text = "double f(double now, double tick) {
        if (now < 0 || now > 3e4 || tick < 1e-3 || tick > 1) return 0;
        double rate = 0;
        for (int i = 0; i < 40; i++, now += tick)
            rate = 1 / (now + tick - now); // here
        return rate;
    }";
    assert_eq!(verdict(text, DivideByZero), Safe);
}

#[test]
fn recursion_is_bounded() {
    let text = "double f(unsigned n) {\nreturn n ? 1.5 * f(n - 1) : 1; // here\n}";
    assert_eq!(verdict(text, Overflow), Bounded);
}

#[test]
fn a_stopped_or_starved_exploration_claims_nothing() {
    let case = Case::new(DISCRIMINANT, DivideByZero);
    let stopped = Budget { stop: Arc::new(true.into()), ..budget(u64::MAX) };
    for found in [case.explore(&stopped), case.explore(&budget(100))] {
        assert_eq!((case.judge(&found), found.complete), (Unknown, false));
    }
}

#[test]
fn the_same_budget_gives_the_same_result() {
    let case = Case::new(DISCRIMINANT, DivideByZero);
    let [first, second] = [(); 2].map(|()| case.explore(&budget(1_000_000)));
    assert_eq!((first.witnesses, first.steps), (second.witnesses, second.steps));
}

#[test]
fn a_bessel_function_of_high_order_is_not_run() {
    let judge = |order: &str| {
        let text = format!("double f(int n, double x) {{\nreturn 1 / jn({order}, x); // here\n}}");
        let case = Case::new(&text, DivideByZero);
        case.judge(&case.explore(&budget(1_000_000)))
    };
    assert_eq!(judge("3"), Raises);
    for order in ["n", "2147483647"] {
        assert_ne!(judge(order), Safe, "{order}");
    }
}
