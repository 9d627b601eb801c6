//! True results of small C functions.

use floatproof_float::Float;
use floatproof_precise::true_result;
use floatproof_program::interpreter::Interpreter;
use floatproof_program::{Call, Datum, Input, InputObject, Type};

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
double logarithm(double x) { return log(pow(x, 4)) / log(x) + sin(x) * sin(x) + cos(x) * cos(x); }
float narrow(double x) { float big = x * x; return big / x / x; }
double guarded(double x) { double s = x * x; return isinf(s) ? 0 : fmod(s, 7) + floor(1 / s); }
int out(double x, struct pair *p) { struct pair r = {1, x * x}; *p = r; return 0; }
double declared(double x) { return x * x > 1e308 ? INFINITY : x; }
double pole(double x) { return x * x / (x - x); }
double bits(double x) { double s = x * x; long n; memcpy(&n, &s, 8); return n >> 52; }
double special(double x) { return tgamma(x); }
double undefined(double x) { return sqrt(-x * x); }
double endless(double x) { while (x > 1) x *= 1.5; return x; }
int status(double x) { return x * x > 1; }
";

#[test]
fn true_results() {
    let project = floatproof_frontend::from_c(CODE);
    let rules = project.rules();
    let interpreter = Interpreter::new(&project.program, &rules);
    for (name, x, expected) in [
        ("midpoint", f64::MAX, Some((true, "0"))),
        ("square", 1e200, Some((false, "1e400"))),
        ("square", 3e-160, Some((false, "9e-320"))),
        ("norm", 4e300, Some((true, "5e300"))),
        ("absorbed", 1e200, Some((true, "3"))),
        ("logistic", 1000.0, Some((true, "1"))),
        ("growth", 1e6, Some((false, "-3.03322e434294"))),
        ("logarithm", 1e100, Some((true, "5"))),
        ("narrow", 1e30, Some((true, "1"))),
        ("guarded", 2f64.powi(601), Some((true, "4"))),
        ("out", 1e-200, Some((false, "1e-400"))),
        ("declared", 1e200, Some((false, "inf"))),
        ("pole", 1e-200, Some((false, "inf"))),
        ("bits", 1e200, None),
        ("special", 200.0, None),
        ("undefined", 1e200, None),
        ("endless", 2.0, None),
        ("status", 1e200, None),
    ] {
        let (function, mut input) = (project.function(name).unwrap(), Input::default());
        let arguments = project.program.functions[function].parameters.iter().map(|ty| match ty {
            Type::Pointer => {
                Datum::Object(input.objects.push(InputObject { size: 16, cells: vec![] }))
            }
            _ => Datum::Float(Float::from_f64(x)),
        });
        input.calls = vec![Call { function, arguments: arguments.collect() }];
        let result = true_result(&interpreter, &input);
        assert_eq!(result.as_ref().map(|it| (it.in_range, &*it.text)), expected, "{name}");
    }
}
