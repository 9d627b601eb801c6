//! Every source of input, and every way of running.

use floatproof_float::{Float, Rounding};
use floatproof_frontend::Options;
use floatproof_program::{Datum, Goal, Kind, Kinds};

use crate::Case;

#[test]
fn arrays_are_as_short_as_can_be() {
    let case = Case::new(
        "double f(const double *x, int n) {
            double sum = 1;
            for (int i = 0; i < n; i++) sum += fabs(x[i]) <= 1 ? x[i] : 0;
            return sqrt(sum + 1.5); // here
        }",
    );
    assert_eq!(case.numbers(Kind::Invalid), "3 -1 -1 -1");
    assert_eq!(case.find(Kind::Invalid).unwrap().objects.first().unwrap().size, 24);
}

#[test]
fn nested_pointers_and_null() {
    let case = Case::new(
        "struct node { float weight; struct node *next; };
        float f(struct node *list, float *option) {
            int count = 0;
            for (; list; list = list->next) count += list->weight == 7;
            return option ? 0 : 1.0f / (count - 4); // here
        }",
    );
    let input = case.find(Kind::DivideByZero).unwrap();
    let sevens = input.data().filter(|&datum| datum == Datum::Float(Float::from_f32(7.0)));
    assert_eq!((sevens.count(), input.calls[0].arguments[1]), (4, Datum::Null));
}

#[test]
fn floats_stay_finite_in_copies_and_in_packed_arguments() {
    let case = Case::new(
        "struct mixed { float x; int n; };
        float f(struct mixed direct, const struct mixed *p) {
            struct mixed copy = *p;
            return (direct.x - direct.x) + (copy.x - copy.x); // here
        }",
    );
    assert_eq!(case.witnesses(300_000, |_| true).len(), 0);
}

#[test]
fn globals_and_volatile_reads() {
    let case = Case::new(
        "struct { unsigned char level; unsigned on : 1; } table[3];
        volatile unsigned char which;
        float f(void) {
            int i = which % 3;
            return i == 2 && table[i].on ? 1.0f / (table[i].level - 77) : 0; // here
        }",
    );
    assert_eq!(case.numbers(Kind::DivideByZero), "2 1 77");
}

#[test]
fn a_small_processor_has_devices_just_above_null() {
    let mut case =
        Case::new("double f(double x) { *(volatile char *)0x25 = 1; return 1 / x; } // here");
    case.project.program.target.pointer_bytes = 2;
    assert_eq!(case.numbers(Kind::DivideByZero), "0");
}

#[test]
fn stubs_return_and_write() {
    let case = Case::new(
        "int read_sensor(double *value);
        double f(double (*offset)(void)) {
            double value = 1;
            if (read_sensor(&value) != 42 || offset() != 5) return 0;
            return 1 / (value - 19); // here
        }",
    );
    assert_eq!(case.numbers(Kind::DivideByZero), "42 5 19");
}

#[test]
fn state_over_hundreds_of_calls() {
    let case = Case::new(
        "static float estimate;
        void reset(int8_t start) { estimate = start; }
        float f(void) {
            estimate *= 0.75f;
            return estimate == 0 ? 0 : 1 / estimate; // here
        }",
    );
    let input = case.find(Kind::Overflow).unwrap();
    assert_eq!(input.calls.len(), 310);
    assert_eq!(input.calls[0].arguments, [Datum::Int { width: 8, bits: 1 }]);
}

#[test]
fn a_function_that_another_entry_has_stored() {
    let case = Case::new(
        "static double (*hook)(int);
        static double inverse(int n) { return 1.0 / n; } // here
        void install(void) { hook = inverse; }
        double f(void) { return hook ? hook(0) : 0; }",
    );
    assert_eq!(case.find(Kind::DivideByZero).unwrap().calls.len(), 2);
}

#[test]
fn fields_that_do_not_matter_are_left_out() {
    let case = Case::new(
        "struct wide { double unused[20], zero, top; };
        double f(const struct wide *p) {
            struct wide copy = *p;
            return copy.top == 4 ? copy.top / copy.zero : 0; // here
        }",
    );
    assert_eq!(case.numbers(Kind::DivideByZero), "0 4");
}

#[test]
fn integers_that_must_be_equal_shrink_together() {
    let case = Case::new("double f(int n, int m) { return n > 100 ? 1.0 / (n ^ m) : 0; } // here");
    assert_eq!(case.numbers(Kind::DivideByZero), "101 101");
}

#[test]
fn repeated_calls_share_their_objects() {
    let case = Case::new(
        "static int count;
        double f(const int *step) { count += *step == 3; return 1.0 / (count - 40); } // here",
    );
    let input = case.find(Kind::DivideByZero).unwrap();
    assert_eq!((input.calls.len(), input.objects.len()), (40, 1));
}

#[test]
fn setup_runs_first() {
    let mut case = Case::new(
        "static double *pole;
        void start(void) { pole = malloc(8); *pole = 123.25; }
        double f(double x) { return 1 / (x - *pole); } // here",
    );
    case.rules.setup = vec![case.project.function("start").unwrap()];
    case.rules.entries = vec![case.project.function("f").unwrap()];
    assert_eq!(case.numbers(Kind::DivideByZero), "123.25");
}

#[test]
fn non_finite_inputs_only_on_request() {
    let mut case = Case::new("double f(double x) { return x - x; } // here");
    assert_eq!(case.witnesses(200_000, |_| true).len(), 0);
    case.rules.non_finite = true;
    assert_eq!(case.numbers(Kind::Invalid), "inf");
}

#[test]
fn rounding_and_flush_to_zero() {
    let mut case = Case::new("double f(double x) { return x + 1; } // here");
    assert_eq!(case.witnesses(200_000, |_| true).len(), 0);
    case.rules.rounding = Rounding::TowardPositive;
    assert_eq!(case.numbers(Kind::Overflow), "1.7976931348623157e308");

    let mut case =
        Case::new("double f(double x, double y) { return x != y ? 0 / (x - y) : 0; } // here");
    case.rules.flush_to_zero = true;
    assert!(case.find(Kind::Invalid).is_some());
}

#[test]
#[cfg(target_arch = "x86_64")]
fn long_double() {
    let case = Case::new("long double f(long double x) { return x * x; } // here");
    assert_eq!(case.numbers(Kind::Overflow), "1e2467");
}

#[test]
fn integer_assert_and_tiny_kinds() {
    let options = || Options { integer_sites: true, ..Options::default() };
    for (code, kind, numbers) in [
        ("int f(int n) { return n + 1000; } // here", Kind::Integer, "2147483000"),
        (
            "#include <assert.h>\nvoid f(float x) { assert(x * 3 != 51); } // here",
            Kind::Assert,
            "17",
        ),
        ("double f(double x) { return x * x; } // here", Kind::Underflow, "1e-154"),
        ("double f(double x) { return x + x; } // here", Kind::Subnormal, "1e-308"),
    ] {
        let mut case = Case::with(code, options());
        case.rules.kinds = Kinds::ALL;
        assert_eq!(case.numbers(kind), numbers);
    }
}

#[test]
fn every_feasible_probe_is_passed() {
    let code = "int f(double x, int n) { return x * x == 1369 && n + 5 == 100000 ? 1 : 2; }";
    let mut case = Case::with(code, Options { probes: true, ..Options::default() });
    case.rules.kinds = Kinds::NONE;
    let passed = case.witnesses(5_000_000, |_| true);
    assert!(case.project.program.probes.len() >= 3);
    for probe in case.project.program.probes.ids() {
        assert!(passed.contains_key(&Goal::Pass(probe, true)), "{probe:?}");
    }
}
