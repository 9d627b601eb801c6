//! Reproducers build with each C compiler that is installed, and fail exactly if the input raises.

use std::path::PathBuf;
use std::process::Command;

use floatproof_frontend::{Language, Options, Project, Request, SymbolicMacro, load};
use floatproof_native::reproducer;
use floatproof_program::interpreter::Interpreter;
use floatproof_program::{Call, Check, Datum, Input, Kinds, Rules, StubCall, StubTarget};

use crate::inputs::object;
use crate::{cell, double, int};

struct Files {
    folder: tempfile::TempDir,
    project: Project,
}

impl Files {
    fn new(files: &[(&str, &str)], options: Options) -> Self {
        let folder = tempfile::Builder::new().prefix("a b é").tempdir().unwrap();
        files
            .iter()
            .for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
        let sources = files.iter().map(|(name, _)| folder.path().join(name)).collect();
        let request =
            Request { sources, flags: vec!["-DTWO=1 + 1".into()], options, ..Request::default() };
        Self { project: load(&request).unwrap_or_else(|error| panic!("{error}")), folder }
    }

    fn input(&self, name: &str, arguments: &[Datum]) -> Input {
        let function = self.project.function(name).unwrap();
        Input { calls: vec![Call { function, arguments: arguments.to_vec() }], ..Input::default() }
    }

    fn set(&self, input: &mut Input, name: &str, offset: u64, value: Datum) {
        let (id, _) =
            self.project.program.globals.enumerated().find(|(_, it)| it.name == name).unwrap();
        input.globals.push((id, cell(offset, value)));
    }

    /// The text of the reproducer, and whether it fails.
    fn fails(&self, input: &Input, check: Check) -> (String, bool) {
        let path = self.folder.path().canonicalize().unwrap().join("show.c");
        let text = reproducer(&self.project, &self.project.rules(), input, check, &path).unwrap();
        std::fs::write(&path, &text).unwrap();
        let command = text.lines().nth(1).unwrap().trim_start_matches([' ', '*']);
        let outcomes =
            [PathBuf::from("gcc"), Language::C.compiler().unwrap()].into_iter().map(|compiler| {
                let mut build = Command::new("sh");
                let built = build
                    .args(["-c", command])
                    .env("CC", compiler)
                    .current_dir(&self.folder)
                    .output()
                    .unwrap();
                assert!(
                    built.status.success(),
                    "{text}\n{}",
                    String::from_utf8_lossy(&built.stderr)
                );
                let ran = Command::new(path.with_extension("")).output().unwrap();
                let said = String::from_utf8_lossy(&ran.stdout);
                assert!(!ran.status.success() || said.contains("not raised"), "{text}");
                assert!(said.contains("raised") || check.kind.name() != "divide-by-zero", "{text}");
                !ran.status.success()
            });
        let outcomes: Vec<bool> = outcomes.collect();
        assert!(outcomes.iter().all(|&it| it == outcomes[0]), "{text}");
        (text, outcomes[0])
    }

    fn shows(&self, input: &Input) -> (String, Check) {
        let rules = Rules { kinds: Kinds::ALL, ..self.project.rules() };
        let check = Interpreter::new(&self.project.program, &rules).run(input).raised[0].check;
        let (text, fails) = self.fails(input, check);
        assert!(fails, "{text}");
        (text, check)
    }
}

const SOURCE: &str = "#include <stdlib.h>
    struct node { union { int tag; double value; }; struct node *next; unsigned on : 1, level : 5; };
    typedef struct { float x; int n; } pair;
    typedef struct { double a, b, c; } triple;
    extern const double table[];
    extern pair tuning;
    double gain = 5;
    static volatile int port;
    static int calls;
    pair sensor(double *out);
    struct node *find(void);
    double helper(double);
    double walk(struct node *list, pair p, triple t, double (*f)(double)) {
        return 1 / (list->next->value + list->level + p.n + t.c + f(0) - 15);
    }
    double state(void) { return 1 / (table[1] + tuning.n + gain + port + rand() + ++calls - 20 * (TWO)); }
    double stubbed(void) { double out; sensor(&out); return 1 / helper(sensor(&out).n + out + find()->value); }
    signed char narrow(double x) { return x; }
    int main(void) { return GAIN / 2.0 / GAIN; }";

#[test]
fn every_part_of_an_input_is_written() {
    let symbolic_macros = vec![SymbolicMacro { name: "GAIN".into(), c_type: "float".into() }];
    let other = "double shift = 1; double helper(double x) { return x - shift; }";
    let files = Files::new(
        &[("a.c", SOURCE), ("b.c", other)],
        Options { symbolic_macros, ..Options::default() },
    );
    let wide = |bits| Datum::Int { width: 64, bits };

    let mut input = files.input("walk", &[]);
    let last = object(&mut input, 24, &[(0, double(1.0))]);
    let first = object(&mut input, 24, &[(8, last), (16, Datum::Int { width: 8, bits: 2 << 1 })]);
    let triple = object(&mut input, 24, &[(16, double(4.0))]);
    input.calls[0].arguments = vec![first, wide(3 << 32), triple, Datum::UnknownFunction];
    input.stub_calls.push(StubCall { function: None, results: vec![double(5.0)], writes: vec![] });
    let (text, check) = files.shows(&input);
    for line in ["list[0].next = next;", "next[0].value = 1.0;", "list[0].level = 2;", "p.n = 3;"] {
        assert!(text.contains(line), "{text}");
    }
    input.stub_calls[0].results[0] = double(6.0);
    assert!(!files.fails(&input, check).1);

    let mut input = files.input("state", &[]);
    input.calls = vec![input.calls[0].clone(); 30];
    input.nondets = [int(3), int(4)].repeat(30);
    files.set(&mut input, "table", 8, double(1.0));
    files.set(&mut input, "tuning", 4, int(2));
    assert!(files.shows(&input).0.contains("turn < 29"));

    let mut input = files.input("stubbed", &[]);
    let (sensor, find) = (files.project.function("sensor"), files.project.function("find"));
    let node = object(&mut input, 24, &[(0, double(4.0))]);
    input.stub_calls = vec![
        StubCall { function: sensor, results: vec![], writes: vec![] },
        StubCall {
            function: sensor,
            results: vec![wide(2 << 32)],
            writes: vec![(StubTarget::Argument(0), cell(0, double(1.0)))],
        },
        StubCall { function: find, results: vec![node], writes: vec![] },
    ];
    files.set(&mut input, "shift", 0, double(7.0));
    files.shows(&input);

    files.shows(&files.input("narrow", &[double(128.0)]));
    files.shows(&files.input("main", &[]));
}

#[test]
fn other_languages_are_called_by_symbol() {
    let text = "namespace n { struct S { double k; double f(double x) const; }; double S::f(double x) const { return 1 / (x - k); } }";
    let files = Files::new(&[("a.cpp", text)], Options::default());
    let mut input = files.input("n::S::f", &[]);
    input.calls[0].arguments = vec![object(&mut input, 8, &[(0, double(2.0))]), double(2.0)];
    files.shows(&input);
}
