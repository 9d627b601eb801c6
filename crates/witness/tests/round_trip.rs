//! Each witness is read, run, and written again.

use floatproof_load::{Code, CompileLimits, Loaded};
use floatproof_program::Kinds;
use floatproof_program::interpreter::{Ending, Interpreter};
use floatproof_report::{Assignment, EarlierCall, Witness};
use floatproof_witness::{name_input, parse_witness};

fn load(source: &str) -> Loaded {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("f.c");
    std::fs::write(&path, source).unwrap();
    let mut code = Code::default();
    (code.sources, code.no_config) = (vec![path], true);
    Loaded::for_checking(&code, Kinds::NONE, &CompileLimits::default()).unwrap()
}

/// Reads `a = 1; b = 2`.
fn assignments(text: &str) -> Vec<Assignment> {
    let pairs = text.split("; ").filter_map(|pair| pair.split_once(" = "));
    pairs.map(|(name, value)| Assignment { name: name.into(), value: value.into() }).collect()
}

fn call(inputs: &str, memory: &str) -> Witness {
    let mut witness = Witness::default();
    witness.function = "f".into();
    (witness.inputs, witness.memory) = (assignments(inputs), assignments(memory));
    witness
}

/// The double that the last call returns, and the text. The names must come back as they went in.
fn round_trip(source: &str, mut witness: Witness) -> (f64, String) {
    let loaded = load(source);
    let input = parse_witness(&loaded.project.program, &loaded.rules, &witness).unwrap();
    let run = Interpreter::new(&loaded.project.program, &loaded.rules).run(&input);
    assert_eq!(run.ending, Ending::Returned);
    let written = name_input(&loaded.project.program, &loaded.rules, &input);
    witness.text.clone_from(&written.text);
    assert_eq!(written, witness);
    (run.results.last().unwrap()[0].float().unwrap().to_f64(), written.text)
}

#[test]
fn parameters_by_value() {
    let source = "enum e { A, B }; struct s { float x, y; int n; }; struct big { double v[4]; };
        double f(unsigned char u, enum e e, struct s s, struct big b, _Complex float z) {
            return u + e + s.x * s.y + s.n + b.v[2] + __imag__ z; }";
    let inputs = "u = 200; e = 1; s.x = 0x1p+1; s.y = 0x1.8p+1; s.n = -7; b.v[2] = 0x1p-1; \
                  z.re = 0x0p+0; z.im = 0x1p+3";
    let text = "f(u = 200, e = B, s = {2, 3, -7}, b = {{[2] = 0.5}}, z = {0, 8})";
    assert_eq!(round_trip(source, call(inputs, "")), (208.5, text.into()));
}

#[test]
fn memory_behind_pointers() {
    let source = "struct node { struct node *next; union { int i; float x; }; int low : 3, high : 9; };
        double f(struct node *a, const float *v, double *out, double *many, void *raw, int *none, float *w) {
            *out = many[5] = 1;
            return a->next->x + a->low + a->high + v[1] + ((short *)raw)[1] + !none + w[0]; }";
    let memory = "a->next->x = 0x1p+2; a->low = -2; a->high = 100; v[0] = 0x1p+0; v[1] = 0x1p+1; \
                  many = new[6]; raw->@2:int16 = 30; raw = new[4]; none = null; w = same as v";
    let text = "f(a = {.next = {{.x = 4}}, .low = -2, .high = 100}, v = {1, 2}, out, \
                many = 6 zeroed, raw = {@2:int16 = 30}, none = NULL, w = v)";
    assert_eq!(round_trip(source, call("", memory)), (136.0, text.into()));
}

#[test]
fn globals_stubs_and_volatile_reads() {
    let source = "struct { int a[3]; } g; volatile unsigned char port; double sensor(void); void fill(int *);
        double f(void) { int n; fill(&n); return n + g.a[1] + port + port + sensor() + sensor(); }";
    let memory = "g.a[1] = 5; fill()#1 argument1[0] = 1000; sensor()#1 = 0x1p-1; \
                  sensor()#2 = 0x1p-1; port (draw 1) = 200; port (draw 2) = 1";
    let text = "f() with g.a[1] = 5, fill() writing argument1[0] = 1000, \
                sensor() = 0.5 (2 times), port = 200, then 1";
    assert_eq!(round_trip(source, call("", memory)), (1207.0, text.into()));
}

#[test]
fn earlier_calls_that_share_an_object() {
    let source = "double f(int *sum, int step) { return *sum += step; }";
    let Witness { function, inputs, memory, .. } = call("step = 2", "sum[0] = 1");
    let mut witness = call("step = -1", "sum = same as call 1: sum");
    witness.calls.push(EarlierCall { function, inputs, memory, repeat: 300 });
    let text = "f(sum = {1}, step = 2) (300 times); then f(sum = the earlier sum, step = -1)";
    assert_eq!(round_trip(source, witness), (600.0, text.into()));
}

#[test]
fn a_name_that_no_longer_fits_is_refused() {
    let loaded = load("struct s { int n; }; double f(struct s *p, int i) { return p->n + i; }");
    for (memory, expected) in [
        ("q = 1", "no such parameter or global"),
        ("p->m = 1", "no member `m`"),
        ("i[0] = 1", "no pointer"),
        ("i = 0x1p-1", "no value of its type"),
        ("p[4000000000].n = 1", "too long"),
        ("g()#1 = 1", "no such function"),
    ] {
        let error = format!(
            "{:#}",
            parse_witness(&loaded.project.program, &loaded.rules, &call("", memory)).unwrap_err()
        );
        assert!(error.contains(expected), "{error}");
    }
}
