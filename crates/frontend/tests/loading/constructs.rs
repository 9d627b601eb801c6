//! C's harder constructs compute what they should, or are marked as not modelled.

use floatproof_frontend::{Options, Project};
use floatproof_program::{Constant, Kind, Op, Passing};

use crate::{call, double, float, global, int, loaded, raised, result, unsupported};

fn c(text: &str) -> Project {
    loaded("a.c", text, Options::default())
}

#[test]
fn structs_unions_bit_fields_and_complex_numbers() {
    let project = c("#include <complex.h>
        #include <fenv.h>
        #include <math.h>
        #include <stdint.h>
        typedef struct { float x, y, z; } vec;
        struct big { double v[4]; };
        struct flags { unsigned a : 3; int b : 5; };
        static vec twice(vec v) { return (vec){2 * v.x, 2 * v.y, 2 * v.z}; }
        static struct big changed(struct big b) { b.v[3] = 9; return b; }
        double by_value(vec v) { struct big b = {{1, 2, 3, 4}}; return twice(v).z + changed(b).v[3] + b.v[3]; }
        int exponent(double x) { union { double f; uint64_t i; } u = {x}; return (u.i >> 52) - 1023; }
        int bits(int n) { struct flags f = {n, n}; return f.a * 100 + f.b; }
        double quotient(double x) { double complex z = (x + 2 * I) * (1 + I) / (1 - I); return creal(z) + 10 * cimag(z); }
        double forced(double x) { volatile double y = x; long double w = y; return (w + 0x1p-60L - w) * 0x1p60 + fegetround(); }
        double inner(double x) { return x / 4; }
        extern double outer(double) __attribute__((weak, alias(\"inner\")));
        double aliased(double x) { return outer(x); }");
    let with = |name, arguments: &[_]| result(&project, &call(&project, name, arguments));
    assert_eq!(with("by_value", &[float(1.0), float(2.0), float(3.0)]), 19.0);
    assert_eq!(with("exponent", &[double(40.0)]), 5.0);
    assert_eq!(with("bits", &[int(31)]), 699.0);
    assert_eq!(with("quotient", &[double(3.0)]), 28.0);
    assert_eq!(unsupported(&project), [""; 0]);
    assert_eq!(with("forced", &[double(1.0)]), 1.0);
    assert_eq!(with("aliased", &[double(1.0)]), 0.25);
    if project.program.target.triple.starts_with("x86_64") {
        let function = &project.program.functions[project.function("by_value").unwrap()];
        assert_eq!(
            function.source_parameters[0].passing,
            Passing::Direct(vec![(0, 0), (1, 4), (2, 8)])
        );
    }
}

#[test]
fn what_is_not_modelled_is_never_guessed() {
    for (text, what) in [
        ("double f(double x) { __asm__(\"int3\" ::: \"memory\"); return x; }", "inline assembly"),
        (
            "double significand(double); double f(double x) { return significand(x); }",
            "`significand`",
        ),
        (
            "double __log_finite(double); double f(double x) { return __log_finite(x); }",
            "`__log_finite`",
        ),
        (
            "struct s { double a, b; }; static volatile struct s g; double f(void) { struct s c = g; return c.a; }",
            "volatile",
        ),
        (
            "void hook(void) __attribute__((weak)); double f(void) { return hook ? 1 : 2; }",
            "weak symbol",
        ),
        ("#include <fenv.h>\nvoid f(void) { fesetround(FE_UPWARD); }", "rounding mode"),
    ] {
        let project = c(text);
        assert!(
            unsupported(&project).iter().any(|it| it.contains(what)),
            "{text}: {:?}",
            unsupported(&project)
        );
    }
}

#[test]
fn a_function_that_unmodelled_code_names_counts_as_reached() {
    let project =
        c("static void handler(void) {} void f(void) { __asm__(\"nop\" :: \"r\"(handler)); }");
    let reach = project.program.reach(project.entries.clone());
    assert!(reach.address_taken.contains(&project.function("handler").unwrap()));
}

#[test]
fn a_math_function_behind_a_pointer_is_no_stub() {
    let project = c(
        "#include <math.h>\nstatic double (*const table[])(double) = {sin, log};\ndouble f(int i, double x) { return table[i](x); }",
    );
    assert_eq!(
        raised(&project, &call(&project, "f", &[int(1), double(0.0)])),
        [Kind::DivideByZero]
    );
    assert!(project.program.sites.iter().all(|site| site.position.line == 2));
}

#[test]
fn a_vector_table_keeps_its_handlers() {
    let project = c("static double speed;
        static void tick(void) { speed = 0; }
        static void fault(void) {}
        void (*const vectors[])(void) = {(void (*)(void))0x20001000, tick};
        __attribute__((used)) static const unsigned long words[] = {1, (unsigned long)fault};
        double f(void) { return 1 / speed; }");
    for (table, handler) in [("vectors", "tick"), ("words", "fault")] {
        let initial = project.program.globals[global(&project, table)].initial.as_ref().unwrap();
        assert_eq!(initial[1].1, Constant::Function(project.function(handler).unwrap()));
    }
}

#[test]
fn realloc_keeps_contents_and_copies_nothing_when_it_fails() {
    let project = c("#include <stdlib.h>
        double f(double x) { double *p = realloc(0, 8); *p = x; p = realloc(p, 16); return p ? *p : -1; }");
    assert_eq!(result(&project, &call(&project, "f", &[double(3.0)])), 3.0);
    let body = &project.program.functions[project.entries[0]].body;
    let holds = |block: &floatproof_program::Block, wanted: fn(&Op) -> bool| {
        block.instructions.iter().any(|it| wanted(&it.op))
    };
    for block in body.blocks.iter().filter(|block| holds(block, |op| matches!(op, Op::Copy { .. })))
    {
        assert!(!holds(block, |op| matches!(op, Op::Allocate { .. })));
    }
}

#[test]
fn a_declared_global_has_its_source_type() {
    let project =
        c("typedef struct { unsigned id; float range; } aircraft; extern aircraft traffic[4];
        float f(void) { return traffic[2].range; }");
    let ty = project.program.globals[global(&project, "traffic")].source_type.unwrap();
    assert_eq!(project.program.source_types[ty].name, "aircraft [4]");
}

#[test]
fn locals_keep_their_values_through_jumps_into_loops() {
    let project = c("double f(int n) {
        double a = 1, b = 2, t;
        if (n & 1) goto middle;
        while (n-- > 0) { t = a; a = b; b = t; middle: if (n & 2) a += 10; else if (n > 8) break; }
        return a * 100 + b;
    }");
    let results = [0, 1, 2, 3, 10].map(|n| result(&project, &call(&project, "f", &[int(n)])));
    assert_eq!(results, [102.0, 201.0, 102.0, 1211.0, 201.0]);
}
