//! What exact arithmetic makes of small C functions that raise.

use floatproof_float::Float;
use floatproof_precise::{Consequence, Exact, Rerun};
use floatproof_program::interpreter::Interpreter;
use floatproof_program::{Call, Datum, Input, InputObject, Kinds, Rules, Type};

const CODE: &str = "
#include <math.h>
#include <string.h>
struct pair { double value, error; };
double midpoint(double x) { double y = -x; return x + (y - x) / 2; }
double square(double x) { return x * x; }
double norm(double x) { return sqrt(x * x + 0.5625 * x * x); }
double absorbed(double x) { return (x * x + 3) - x * x; }
double logistic(double x) { return exp(x) / (1 + exp(x)); }
double growth(double x) { return -exp(x); }
double density(double x) { return pow(x, x) * exp(-x * x); }
double logarithm(double x) { return log(pow(x, 4)) / log(x) + sin(x) * sin(x) + cos(x) * cos(x); }
float narrow(double x) { float big = x * x; return big / x / x; }
double guarded(double x) { double s = x * x; return isinf(s) ? 0 : fmod(s, 7) + floor(1 / s); }
int out(double x, struct pair *p) { struct pair r = {1, x * x}; *p = r; return 0; }
double declared(double x) { return x * x > 1e308 ? INFINITY : x; }
double pole(double x) { return x * x / (x - x); }
double bits(double x) { double s = x * x; long n; memcpy(&n, &s, 8); return n >> 52; }
double special(double x) { return tgamma(x) / tgamma(x - 1) > 198 ? 1 : 2; }
double undefined(double x) { return sqrt(-x * x); }
double endless(double x) { while (x > 1) x *= 1.5; return x; }
int status(double x) { return x * x > 1; }
double nothing(double x) { return x * x * (x - x); }
double root(double x) { return sqrt(x); }
double angle(double x) { double n = sqrt(x); return acos(x / (n * n)); }
double versine(double x) { return x * x / (1 - cos(x)); }
double tenths(double x) { return 1 / (x * 0.1 - 1); }
int scaled(double x) { return (float)x * 44067.91f; }
signed char phase(double x) { return (x - floor(x)) * 128; }
float drift(double x) {
    static float gain, sum;
    if (gain == 0) gain = 1 / (float)x;
    for (int i = 0; i < 100; i++) sum = sum / 2 + gain;
    static int calls;
    return ++calls < 3000 ? 0 : sum * 1e38f * 1e38f / 1e38f / 1e38f;
}
";

/// The judgement on the first exception of some calls of a function.
fn judge(
    project: &floatproof_frontend::Project,
    name: &str,
    x: f64,
    calls: usize,
) -> Option<Exact> {
    let rules = Rules { kinds: Kinds::ALL, ..project.rules() };
    let interpreter = Interpreter::new(&project.program, &rules);
    let (function, mut input) = (project.function(name).unwrap(), Input::default());
    let arguments = project.program.functions[function].parameters.iter().map(|ty| match ty {
        Type::Pointer => Datum::Object(input.objects.push(InputObject { size: 16, cells: vec![] })),
        _ => Datum::Float(Float::from_f64(x)),
    });
    input.calls = vec![Call { function, arguments: arguments.collect() }; calls];
    let check = interpreter.run(&input).raised.first().expect(name).check;
    Rerun::thorough(&interpreter, &input).judge(&Consequence::of(&interpreter, &input, check))
}

#[test]
fn exact_results() {
    let project = floatproof_frontend::from_c(CODE);
    let fine = |text: &str| Some(Exact::Fine(Some(text.into())));
    let bad = |text: &str| Some(Exact::OutOfRange(Some(text.into())));
    for (name, x, expected) in [
        ("midpoint", f64::MAX, fine("0")),
        ("square", 1e200, bad("1e400")),
        ("square", 3e-160, bad("9e-320")),
        ("norm", 4e300, fine("5e300")),
        ("absorbed", 1e200, fine("3")),
        ("logistic", 1000.0, fine("1")),
        ("logistic", 1e300, fine("1")),
        ("growth", 1e6, bad("-3.03322e434294")),
        ("growth", 1e300, Some(Exact::OutOfRange(None))),
        ("density", 200.0, fine("2.6713e-16912")),
        ("logarithm", 1e100, fine("5")),
        ("narrow", 1e30, fine("1")),
        ("guarded", 2f64.powi(601), fine("4")),
        ("out", 1e-200, bad("1e-400")),
        ("declared", 1e200, bad("inf")),
        ("pole", 1e-200, bad("inf")),
        ("bits", 1e200, None),
        ("special", 200.0, fine("1")),
        ("undefined", 1e200, bad("NaN")),
        ("endless", 2.0, None),
        ("status", 1e200, Some(Exact::Fine(None))),
        ("nothing", 1e-200, Some(Exact::Harmless)),
        ("root", -1e-300, Some(Exact::Raises)),
        ("angle", 3.0, fine("0")),
        ("versine", 1e-9, fine("2")),
        ("tenths", 10.0, Some(Exact::Singular)),
        ("scaled", -48_731.238_281_25, Some(Exact::Raises)),
        ("phase", -1e-20, fine("127")),
    ] {
        assert_eq!(judge(&project, name, x, 1), expected, "{name}({x})");
    }
}

#[test]
fn a_run_may_compute_more_reals_than_a_float_has_payloads() {
    let exact = judge(&floatproof_frontend::from_c(CODE), "drift", 3.0, 3000);
    assert_eq!(exact, Some(Exact::Fine(Some("0.6666667".into()))));
}
