//! The input model: memory, globals, earlier calls, stubs and undefined values.

use floatproof_program::Kind::{DivideByZero, Invalid};

use crate::Verdict::{Raises, Safe, Unknown};
use crate::{Case, budget, verdict};

#[test]
fn memory_behind_pointers_is_input() {
    let text = "struct node { struct node *next; double weights[40]; };
    double f(struct node *first, int i, double *out) {
        if (!first->next || i < 5 || i > 39) return 0;
        out[3] = first->next->weights[i] - 12.5;
        return 1 / out[3]; // here
    }";
    assert_eq!(verdict(text, DivideByZero), Raises);
}

#[test]
fn inputs_in_memory_are_finite_and_keep_their_values() {
    let text = "struct pair { double a, b; };
    double f(struct pair *p) {
        struct pair copy = *p;
        return copy.b - p->b; // here
    }";
    assert_eq!(verdict(text, Invalid), Safe);
}

#[test]
fn a_pointer_can_be_null_where_it_is_tested() {
    let text = "double f(double *p) {\ndouble x = p ? 1 : 0;\nreturn 1 / x; // here\n}";
    assert_eq!(verdict(text, DivideByZero), Raises);
}

#[test]
fn a_witness_can_take_several_calls() {
    let text = "double f(double x) {
        static int calls; static double last = 1;
        double before = last;
        if (calls < 2) calls++, last = 1; else last = x;
        return 1 / (before - 7.25); // here
    }";
    let case = Case::new(text, DivideByZero);
    let found = case.explore(&budget(30_000_000));
    assert_eq!(case.judge(&found), Raises);
    assert_eq!(found.witnesses[0].1.calls.len(), 4);
}

#[test]
fn a_witness_can_call_other_entries_first() {
    let text = "static int stage; static float gain = 1;
        void arm(unsigned key) { if (stage == 0 && key * 2654435761u == 0x12345678u) stage = 1; }
        void tune(float g) { if (stage == 1) gain = g, stage = 2; }
        float f(void) {
            return stage == 2 ? 1 / (gain * gain - 2.25f) : 0; // here
        }";
    let case = Case::new(text, DivideByZero);
    let found = case.explore(&budget(30_000_000));
    assert_eq!(case.judge(&found), Raises);
    let calls = found.witnesses[0].1.calls.iter();
    let names: Vec<&str> =
        calls.map(|it| &*case.project.program.functions[it.function].name).collect();
    assert_eq!(names, ["arm", "tune", "f"]);
}

#[test]
fn what_another_entry_leaves_is_not_ruled_out() {
    let hidden = "static double gain = 1;
    void g(void) { gain = 0; }
    double f(void) {\nreturn 1 / gain; // here\n}";
    assert_ne!(verdict(hidden, DivideByZero), Safe);
    let external = "double level;
    void g(void) { level = INFINITY; }
    double f(void) {\nreturn level - level; // here\n}";
    assert_ne!(verdict(external, Invalid), Safe);
    assert_eq!(verdict(&external.replace("level = INFINITY;", ""), Invalid), Safe);
}

#[test]
fn globals_and_volatile_reads_are_inputs() {
    let text = "volatile int sensor; short offsets[3];
    double f(void) {
        int first = sensor, second = sensor;
        return first == 9 && second == 4 ? 1.0 / (offsets[2] - 77) : 0; // here
    }";
    assert_eq!(verdict(text, DivideByZero), Raises);
}

#[test]
fn stubs_return_and_write() {
    let text = "int sense(double *out);
    double f(void) {
        double x = 1;
        if (sense(&x) != 3) return 0;
        return 1 / (x - 0.3); // here
    }";
    assert_eq!(verdict(text, DivideByZero), Raises);
    assert_eq!(verdict(&text.replace("sense(&x)", "sense(0)"), DivideByZero), Safe);
    assert_eq!(verdict(&text.replace("(double *out", "(const double *out"), DivideByZero), Unknown);
}

#[test]
fn a_stub_may_keep_an_address_or_call_back() {
    let kept = "void keep(double *); void poke(void);
    double f(void) {
        double x = 1; keep(&x); x = 1; poke();
        return 1 / x; // here
    }";
    assert_ne!(verdict(kept, DivideByZero), Safe);
    let called = "void each(double (*)(double));
    static double inverse(double x) {\nreturn 1 / x; // here\n}
    void f(void) { each(inverse); }";
    assert_ne!(verdict(called, DivideByZero), Safe);
}

#[test]
fn a_function_pointer_in_the_input_is_a_stub() {
    let text = "double f(double (*g)(double)) {\nreturn 1 / (g(1) - 2.5); // here\n}";
    assert_eq!(verdict(text, DivideByZero), Raises);
}

#[test]
fn undefined_memory_holds_any_bits() {
    let beyond = "double f(unsigned char i) {
        static const double table[2] = { 1, 2 };
        return 1 / (table[i] - 5); // here
    }";
    assert_ne!(verdict(beyond, DivideByZero), Safe);
    assert_eq!(verdict(&beyond.replace("[i]", "[i & 1]"), DivideByZero), Safe);
    let fresh = "double f(void) {
        double *p = malloc(8);
        return p ? *p + 1 : 0; // here
    }";
    assert_ne!(verdict(fresh, Invalid), Safe);
    assert_eq!(verdict(&fresh.replace("malloc(8)", "calloc(1, 8)"), Invalid), Safe);
}

#[test]
fn nothing_is_proved_past_code_that_is_not_modelled() {
    let text = "double f(void) {
        double x = 1;
        __asm__ volatile(\"nop\" : \"+m\"(x));
        return 1 / x; // here
    }";
    assert_ne!(verdict(text, DivideByZero), Safe);
}

#[test]
fn a_volatile_read_may_give_what_was_written() {
    let judge = |code: &str| {
        let text = format!(
            "static volatile double v; void set(void) {{ {code}; }}
            double f(void) {{\nreturn v * 0; // here\n}}"
        );
        [verdict(&text, Invalid), verdict(&text.replace("f(void) {", "f(void) { set();"), Invalid)]
    };
    assert!(!judge("v = INFINITY").contains(&Safe));
    assert_eq!(judge("v = 1"), [Safe, Safe]);
}

#[test]
fn infinities_are_inputs_on_request() {
    let mut case = Case::new("double f(double x) {\nreturn x * 0; // here\n}", Invalid);
    assert_eq!(case.judge(&case.explore(&budget(1_000_000))), Safe);
    case.rules.non_finite = true;
    assert_eq!(case.judge(&case.explore(&budget(1_000_000))), Raises);
}

#[test]
fn only_input_that_is_declared_as_a_float_is_finite() {
    let judge = |parameters: &str, code: &str| {
        let text = format!(
            "struct m {{ int n; char d[8]; float g, v[40]; char *bytes; float *floats; }};
            union u {{ unsigned i; float f; }};
            unsigned word; void receive(void *);
            float f({parameters}) {{ float x; {code};\nreturn x * 0; // here\n}}"
        );
        verdict(&text, Invalid)
    };
    for (parameters, code) in [
        ("char *p", "memcpy(&x, p, 4)"),
        ("void *p", "memcpy(&x, p, 4)"),
        ("char *p", "x = *(float *)p"),
        ("char *p, unsigned i", "x = ((float *)p)[i]"),
        ("struct m *p", "struct m s = *p; memcpy(&x, s.d, 4)"),
        ("struct m *p", "x = *(float *)p->bytes"),
        ("union u *p", "x = p->f"),
        ("void", "memcpy(&x, &word, 4)"),
        ("void", "char b[4] = { 0 }; receive(b); memcpy(&x, b, 4)"),
    ] {
        assert_eq!(judge(parameters, code), Raises, "{code}");
    }
    for (parameters, code) in [
        ("struct m *p", "struct m s = *p; x = s.g"),
        ("struct m *p, unsigned i", "x = p->v[i]"),
        ("struct m *p", "x = p->floats[2]"),
        ("void *p", "x = *(float *)p"),
        ("void", "x = 0; receive(&x)"),
    ] {
        assert_eq!(judge(parameters, code), Safe, "{code}");
    }
}

/// Whether a division by zero is proved impossible after `code`.
fn cuts_off(parameters: &str, code: &str) -> bool {
    let text = format!(
        "struct node {{ struct node *next; }}; extern int start, end; static int a[2], b[2];
        double f({parameters}, double x) {{ {code};\nreturn 1 / x; // here\n}}"
    );
    verdict(&text, DivideByZero) == Safe
}

#[test]
fn a_run_goes_on_after_a_write_whose_bounds_are_not_known() {
    for code in [
        "*(volatile char *)0x25 = 1",
        "*(volatile int *)-4096L = 1",
        "(void)*(volatile int *)0",
        "p[-1] = 1",
        "(&start)[5] = 1",
    ] {
        assert!(!cuts_off("int *p", code), "{code}");
    }
    assert!(cuts_off("int *p", "p = 0; *p = 1"));
}

#[test]
fn two_pointers_of_one_struct_may_overlap() {
    let judge = |write: &str| {
        let text = format!(
            "struct span {{ double *begin, *end; int *counts; }};
            double f(struct span *s, unsigned char i) {{
                if (s->begin[0] < 1) return 0;
                {write} = 0;
                return 1 / s->begin[0]; // here
            }}"
        );
        verdict(&text, DivideByZero)
    };
    for write in ["s->end[-1]", "*(s->end - 1 - i)", "s->end[-1 - i % 4]", "s->end[i]"] {
        assert_ne!(judge(write), Safe, "{write}");
    }
    assert_eq!(judge("s->counts[i]"), Safe);
}

#[test]
fn addresses_that_the_program_does_not_lay_out_may_be_equal() {
    for (parameters, code) in [
        ("int *p, int *q", "p[0] = 1; while (p != q) p++"),
        ("struct node *p", "if (p->next != p) return 0"),
        ("int *p", "if (p != a) return 0"),
        ("void *p", "if (p != (void *)-1) return 0"),
        ("double (*g)(double)", "if (g != sin) return 0"),
        ("int *p", "for (p = &start; p != &end; p++) {}"),
        ("int *p", "p = malloc(4); if (!p) return 0; if (p != realloc(p, 4)) return 0"),
    ] {
        assert!(!cuts_off(parameters, code), "{code}");
    }
    for code in ["p = a; if (p != b) return 0", "*p = 1; if (p) return 0"] {
        assert!(cuts_off("int *p", code), "{code}");
    }
}
