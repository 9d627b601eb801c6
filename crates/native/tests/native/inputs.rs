//! Every part of an input reaches the compiled code.

use std::process::Command;

use floatproof_frontend::Language;
use floatproof_program::{Datum, Input, InputObject, Kind, StubCall, StubTarget};

use crate::{Subject, cell, double, int};

const POLE: [Kind; 1] = [Kind::DivideByZero];

const INPUTS: &str = "#include <stdlib.h>
    struct node { double value; struct node *next; };
    struct big { double a, b, c; };
    struct small { float x; int n; double y; };
    double gain = 5, offset;
    extern double table[];
    static int calls;
    double sensor(int channel, double *out);
    void prepare(void) { offset = 7; gain = gain; }
    double second(struct node *list) { return 1 / (list->next->value - 2); }
    double by_value(struct big b, struct small s) { return 1 / (b.c - s.y - 1); }
    double globals(void) { return 1 / (table[3] - offset); }
    double counted(void) { return 1.0 / (++calls - 3); }
    double stubbed(void) { double out; sensor(0, &out); return 1 / (sensor(1, &out) - out - 1); }
    double indirect(double (*f)(double)) { return 1 / (f(1) - 4); }
    double drawn(void) {
        volatile double local = 2, *pointer = &local;
        *(volatile int *)0x40000000 = 1;
        return *pointer / (*(volatile int *)0x40000000 - rand() - 1);
    }";

pub fn object(input: &mut Input, size: u64, cells: &[(u64, Datum)]) -> Datum {
    let cells = cells.iter().map(|&(offset, value)| cell(offset, value)).collect();
    Datum::Object(input.objects.push(InputObject { size, cells }))
}

#[test]
fn memory_globals_stubs_nondets_and_sequences() {
    let subject = Subject::with(INPUTS, &[], |project, rules| {
        rules.setup.extend(project.function("prepare"));
        floatproof_environment::assign_roles(&mut project.program, &rules.setup, &rules.accepted);
    });

    let mut input = subject.input("second", &[]);
    let last = object(&mut input, 16, &[(0, double(2.0))]);
    input.calls[0].arguments = vec![object(&mut input, 16, &[(8, last)])];
    assert_eq!(subject.raised(&input), POLE);

    let mut input = subject.input("by_value", &[]);
    let big = object(&mut input, 24, &[(16, double(4.0))]);
    input.calls[0].arguments = vec![big, int(0), double(3.0)];
    assert_eq!(subject.raised(&input), POLE);

    let mut input = subject.input("globals", &[]);
    assert_eq!(subject.raised(&input), []);
    let mut globals = subject.project.program.globals.enumerated();
    let (table, _) = globals.find(|(_, global)| global.name == "table").unwrap();
    input.globals.push((table, cell(24, double(7.0))));
    assert_eq!(subject.raised(&input), POLE);

    let mut input = subject.input("counted", &[]);
    input.calls = vec![input.calls[0].clone(); 2];
    assert_eq!(subject.raised(&input), []);
    input.calls.push(input.calls[0].clone());
    assert_eq!(subject.raised(&input), POLE);

    let mut input = subject.input("stubbed", &[]);
    let function = subject.project.function("sensor");
    let writes = vec![(StubTarget::Argument(1), cell(0, double(8.0)))];
    input.stub_calls.push(StubCall { function, results: vec![], writes });
    input.stub_calls.push(StubCall { function, results: vec![double(9.0)], writes: vec![] });
    assert_eq!(subject.raised(&input), POLE);

    let mut input = subject.input("indirect", &[Datum::UnknownFunction]);
    input.stub_calls.push(StubCall { function: None, results: vec![double(4.0)], writes: vec![] });
    assert_eq!(subject.raised(&input), POLE);

    let input = Input { nondets: vec![int(6), int(5)], ..subject.input("drawn", &[]) };
    assert_eq!(subject.raised(&input), POLE);
}

#[test]
fn a_linked_function_replaces_its_stub_but_cannot_write_files() {
    let folder = tempfile::tempdir().unwrap();
    let (source, object, trace) =
        ["real.c", "real.o", "trace"].map(|name| folder.path().join(name)).into();
    let real =
        format!("#include <stdio.h>\ndouble real(void) {{ fopen({trace:?}, \"w\"); return 3; }}");
    std::fs::write(&source, real).unwrap();
    let mut compiler = Command::new(Language::C.compiler().unwrap());
    assert!(
        compiler
            .args(["-c", "-fPIC"])
            .arg(&source)
            .arg("-o")
            .arg(&object)
            .status()
            .unwrap()
            .success()
    );
    let text = "double real(void), absent(void); int getpid(void);
        double f(void) { return real() + absent() + getpid(); }";
    let subject = Subject::with(text, &[object.display().to_string()], |_, _| {});
    assert_eq!(subject.run(&subject.input("f", &[])).results, [[Some(double(3.0))]]);
    assert!(!trace.exists());
}
