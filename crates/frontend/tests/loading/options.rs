//! Fusion, symbolic macros and the optional kinds.

use floatproof_frontend::{Options, SymbolicMacro, Warning, load};
use floatproof_program::{Cell, GlobalRole, Input, Kind};

use crate::{call, double, example, float, global, int, loaded, raised, request, try_load};

fn symbolic(name: &str, c_type: &str) -> Options {
    let symbolic_macros = vec![SymbolicMacro { name: name.into(), c_type: c_type.into() }];
    Options { symbolic_macros, ..Options::default() }
}

#[test]
fn a_product_may_be_fused_even_across_statements() {
    let text = "#include <math.h>\ndouble f(double a) { double square = a * a; return sqrt(square - a * a); }";
    let project = loaded("a.c", text, Options { fma: true, ..Options::default() });
    let with = |choices: &[i32]| {
        raised(
            &project,
            &Input {
                nondets: choices.iter().map(|&it| int(it)).collect(),
                ..call(&project, "f", &[double(0.1)])
            },
        )
    };
    // The square of 0.1 is rounded up.
    assert_eq!([with(&[1]), with(&[0, 1]), with(&[0, 0])], [vec![Kind::Invalid], vec![], vec![]]);
}

#[test]
fn a_symbolic_macro_is_a_constant_input() {
    let project = load(&request(example("camera.c"), symbolic("PAN_NEUTRAL", "float"))).unwrap();
    let id = global(&project, "PAN_NEUTRAL");
    assert!(project.program.globals[id].constant);
    assert_eq!(project.program.globals[id].role, GlobalRole::Input);
    let mut input = call(&project, "camera_task", &[]);
    assert_eq!(raised(&project, &input), []);
    input.globals.push((id, Cell { offset: 0, value: float(-90.0) }));
    input.globals.push((global(&project, "pan_setpoint"), Cell { offset: 0, value: float(-2.0) }));
    assert_eq!(raised(&project, &input), []);
    input.globals[0].1.value = float(90.0);
    input.globals[1].1.value = float(2.0);
    assert_eq!(raised(&project, &input), [Kind::Invalid]);
}

#[test]
fn a_symbolic_macro_overrides_the_source_and_is_refused_where_a_constant_is_needed() {
    let text = "# define STEPS 4 /* at least\n one */\ndouble f(void) { return 1.0 / STEPS; }";
    let project = loaded("é a.c", text, symbolic("STEPS", "uint8_t"));
    assert_eq!(raised(&project, &call(&project, "f", &[])), [Kind::DivideByZero]);
    assert_eq!(project.program.sites[floatproof_program::SiteId(0)].position.line, 3);
    assert_eq!(
        loaded("a.c", text, symbolic("OTHER", "int")).warnings,
        [Warning::UnusedMacro("OTHER".into())]
    );
    for text in ["#if STEPS > 1\n#endif\nvoid f(void) {}", "int n = STEPS; void f(void) {}"] {
        let error = try_load("a.c", text, symbolic("STEPS", "int")).unwrap_err().to_string();
        assert!(error.contains("`STEPS` symbolic: the code needs a constant"), "{error}");
    }
    let error = try_load("a.c", text, symbolic("STEPS", "int;")).unwrap_err().to_string();
    assert!(error.contains("an arithmetic type"), "{error}");
}

#[test]
fn integers_and_assertions_are_sites() {
    let text = "#include <assert.h>\nint f(int a, int b) { assert(a != 7); return -a / b + (int)((unsigned)a * 9u); }";
    let project = loaded("a.c", text, Options { integer_sites: true, ..Options::default() });
    let with = |a, b| raised(&project, &call(&project, "f", &[int(a), int(b)]));
    assert_eq!(
        [with(7, 1), with(1, 0), with(i32::MIN, 2)],
        [[Kind::Assert], [Kind::Integer], [Kind::Integer]]
    );
    assert_eq!(with(1 << 29, 4), []);
}
