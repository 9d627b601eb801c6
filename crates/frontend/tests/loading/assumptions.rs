//! Assumptions cut exactly the runs that break them.

use floatproof_environment::{Assumption, Subject};
use floatproof_frontend::{Options, Project};
use floatproof_program::interpreter::Ending;
use floatproof_program::{Cell, Datum, Input, StubCall, StubTarget};

use crate::{call, call_with_object, double, float, global, int, loaded, run, try_load};

fn anywhere(expression: &str) -> Assumption {
    Assumption { subject: Subject::Entries(None), expression: expression.into() }
}

fn options(assumptions: &[Assumption]) -> Options {
    Options { assumptions: assumptions.to_vec(), ..Options::default() }
}

fn passes(project: &Project, input: &Input) -> bool {
    run(project, input).ending != Ending::BrokenAssumption
}

/// Each expression is also compiled as the body of a function, which gives the right answer.
#[test]
fn expressions_mean_what_they_mean_in_c() {
    let expressions = [
        "fabs(x) >= 1e-154 && fabs(x) <= 1e154",
        "y <= 0.1 || y == 0.1f && n != 0",
        "y <= (sizeof(y) == 4 ? 0.1f : 0.1) && !(x < -0x1p-1)",
        "n < u",
        "u + 4 < sizeof(int) + 1 && sizeof (unsigned char) - 1 == 0 && sizeof(double) * 2 == 16",
        "n >> 1u < 0 && (char)(n + 129) < 127 + (n < -1) || u == 2",
        "n >= -1.0 && u < 2.5 && u > -1.0",
        "(n > 0 ? x : y) * 2 + 1 < LIMIT - fabsf(y)",
        "(n & 3) == FAST || (unsigned char)n > 010 || ~n >> 1 == 0",
        "isfinite(x * x) && sqrt(fabs(y)) < 1 && (x < 0 || n % 2) + abs(n) > 1",
        "x * x + y / 4 > BOUND && x < DBL_MAX",
    ];
    let mut text =
        "#include <float.h>\n#include <math.h>\n#include <stdlib.h>\n#define LIMIT (2 * 1.5f)
        enum { SLOW, FAST }; static const double BOUND = 0.25;\n"
            .to_owned();
    let mut assumptions = Vec::new();
    for (index, expression) in expressions.iter().enumerate() {
        let parameters = "(double x, float y, int n, unsigned u)";
        text += &format!(
            "int c{index}{parameters} {{ return {expression}; }} void f{index}{parameters} {{}}\n"
        );
        let subject = Subject::Entries(Some(format!("f{index}")));
        assumptions.push(Assumption { subject, ..anywhere(expression) });
    }
    let project = loaded("a.c", &text, options(&assumptions));
    assert_eq!(project.unused_assumptions, []);
    let rules = floatproof_program::Rules::default();
    let quiet = floatproof_program::interpreter::Interpreter::new(&project.program, &rules);
    for (index, expression) in expressions.iter().enumerate() {
        let mut outcomes = [0, 0];
        for case in 0..6 * 4 * 4 * 3 {
            let arguments = [
                double([0.0, 1e-160, -0.5, -0.75, 1.0, 1e200][case % 6]),
                float([0.1, 0.0, -3.0, 2.0][case / 6 % 4]),
                int([0, 1, -1, -2][case / 24 % 4]),
                int([0, 2, -1][case / 96]),
            ];
            let truth = quiet.run(&call(&project, &format!("c{index}"), &arguments)).results[0][0]
                .bits()
                == 1;
            let input = call(&project, &format!("f{index}"), &arguments);
            assert_eq!(passes(&project, &input), truth, "{expression} on {arguments:?}");
            outcomes[usize::from(truth)] += 1;
        }
        assert!(!outcomes.contains(&0), "{expression} is constant");
    }
}

#[test]
fn a_parameter_of_an_old_style_definition_has_its_declared_type() {
    let text = "void f(x, n) float x; short n; {}";
    let project = loaded("a.c", text, options(&[anywhere("x == 0.1f && n == -2")]));
    let accepts = |x, n| passes(&project, &call(&project, "f", &[double(x), int(n)]));
    assert_eq!([accepts(0.1, -2), accepts(0.2, -2), accepts(0.1, 2)], [true, false, false]);
}

#[test]
fn an_entry_is_not_constrained_when_other_code_calls_it() {
    let text = "double inverse(double x) { return 1 / x; } double zero(void) { static int x; return inverse(x); }
        double other(void) { return zero(); }";
    let project = loaded(
        "a.c",
        text,
        options(&[Assumption {
            subject: Subject::Entries(Some("[io]*".into())),
            ..anywhere("x > 0")
        }]),
    );
    assert!(!passes(&project, &call(&project, "inverse", &[double(0.0)])));
    assert!(matches!(run(&project, &call(&project, "other", &[])).ending, Ending::Exception(_)));
}

#[test]
fn paths_reach_fields_elements_and_bits() {
    let text = "struct item { int n; unsigned mode : 3; int trim : 5; struct { float v[3]; }; };
        struct pair { float a, b; };
        void by_pointer(struct item *p) {}
        void by_value(struct pair q, _Bool on) {}";
    let assumptions =
        ["p->n < 10 && p->mode == 5 && p[0].trim == -2 && (*p).v[2] > 0", "q.b > q.a && on"];
    let project = loaded("a.c", text, options(&assumptions.map(anywhere)));
    let item = |n, bits, v| {
        call_with_object(
            &project,
            "by_pointer",
            &[(0, int(n)), (4, int(bits)), (16, float(v))],
            &[],
        )
    };
    assert!(passes(&project, &item(9, 0xf5, 1.0)));
    for input in [item(10, 0xf5, 1.0), item(9, 0xf4, 1.0), item(9, 0x75, 1.0), item(9, 0xf5, 0.0)] {
        assert!(!passes(&project, &input));
    }
    let pair = |a, b, on| call(&project, "by_value", &[float(a), float(b), int(on)]);
    assert!(passes(&project, &pair(1.0, 2.0, 1)));
    assert!(!passes(&project, &pair(2.0, 1.0, 1)) && !passes(&project, &pair(1.0, 2.0, 0)));
}

#[test]
fn globals_volatile_reads_and_stubs() {
    let text = "struct tuning { int id; float gain; }; extern struct tuning tuning;
        static volatile unsigned adc; unsigned sensor(float *out);
        float scaled(void) { return tuning.gain; }
        float unrelated(void) { return 1; }
        float sampled(void) { return adc + adc; }
        float sensed(void) { float out; return sensor(&out) + out; }";
    let stub = Assumption {
        subject: Subject::Stub("sensor".into()),
        ..anywhere("result <= 100 && *argument1 >= 0")
    };
    let project = loaded(
        "a.c",
        text,
        options(&[anywhere("tuning.gain > 0"), anywhere("adc >= 1 && adc <= 4095"), stub]),
    );
    let mut input = call(&project, "scaled", &[]);
    assert!(!passes(&project, &input) && passes(&project, &call(&project, "unrelated", &[])));
    input.globals.push((global(&project, "tuning"), Cell { offset: 4, value: float(2.0) }));
    assert!(passes(&project, &input));
    let sampled =
        |second| Input { nondets: vec![int(4095), int(second)], ..call(&project, "sampled", &[]) };
    assert!(passes(&project, &sampled(1)) && !passes(&project, &sampled(4096)));
    let sensed = |result: Datum, out| {
        let writes = vec![(StubTarget::Argument(0), Cell { offset: 0, value: float(out) })];
        let record =
            StubCall { function: project.function("sensor"), results: vec![result], writes };
        passes(&project, &Input { stub_calls: vec![record], ..call(&project, "sensed", &[]) })
    };
    assert!(sensed(int(100), 0.0) && !sensed(int(-1), 0.0) && !sensed(int(1), -1.0));
}

#[test]
fn mistakes_are_named() {
    let text = "struct s { double speed; }; void f(double angle, struct s *p) {}";
    let deep = format!("{}1{}", "(".repeat(10_000), ")".repeat(10_000));
    for (expression, message) in [
        ("0 < angle < 1", "does not chain"),
        ("angle = 1", "`==`"),
        ("|angle| < 1", "fabs(x)"),
        ("(angle > 1", "it ends where `)` should follow"),
        ("angle > 1e", "`1e` is no number"),
        ("cot(angle) > 1", "`cot` is no function"),
        (&deep, "limit of 200"),
    ] {
        let error =
            try_load("a.c", text, options(&[anywhere(expression)])).unwrap_err().to_string();
        assert!(error.contains(message), "{error}");
    }
    let elsewhere = Assumption { subject: Subject::Entries(Some("g".into())), ..anywhere("1") };
    let project =
        loaded("a.c", text, options(&[anywhere("angel > 0"), anywhere("p->sped > 0"), elsewhere]));
    let unused: Vec<_> = project
        .unused_assumptions
        .iter()
        .map(|it| (it.reason.as_str(), it.similar.as_deref()))
        .collect();
    assert_eq!(
        unused,
        [
            ("`angel` is no parameter, global or constant", Some("angle")),
            ("`struct s` has no field `sped`", Some("speed")),
            ("no entry is called `g`", None),
        ]
    );
}

#[test]
fn a_long_chain_does_not_nest() {
    let each: Vec<String> =
        (0..4096).map(|index| format!("a[{index}] >= 0 && a[{index}] <= 1")).collect();
    let project = loaded("a.c", "void f(double *a) {}", options(&[anywhere(&each.join(" && "))]));
    assert!(passes(&project, &call_with_object(&project, "f", &[(8, double(1.0))], &[])));
    assert!(!passes(&project, &call_with_object(&project, "f", &[(8, double(1.5))], &[])));
}
