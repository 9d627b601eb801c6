//! Random libraries whose checks are safe only if the surroundings leave some memory alone.

use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const PRELUDE: &str = r#"#include "library.h"
static double own = 2, spare = 2, table[2] = { 2, 2 }, *kept = &spare, *heap;
static struct state inner = { 2, 1, { 2, 2 }, table };
static void set(double *to, double value) { *to = value; }
static void set_both(double *a, double *b) { *a = 2; *b = 0; }
static double *same(double *pointer) { return pointer; }
static void wait_for_it(void) { stub(); }
static struct loan *attached;
static void lend(struct loan *to, double *address) { to->to = address; stub(); to->to = 0; }
struct loan shared_loan;
void sink(double value) {
CHECK(value * 0)
}
static double unpack(const void *from) { double x; memcpy(&x, from, sizeof x); return x; }
"#;

/// Doubles that outlive a call, so that their addresses may be stored.
const LASTING: &[&str] = &[
    "p[0]",
    "p[1]",
    "*q",
    "s->a",
    "s->v[0]",
    "s->v[1]",
    "s->v[x > 0]",
    "*s->ptr",
    "pair->first",
    "pair->second",
    "((struct triple *)pair)->third",
    "shared",
    "*shared_pointer",
    "own",
    "table[1]",
    "*kept",
    "heap[0]",
    "inner.a",
    "*inner.ptr",
    "*found",
];
const INTEGERS: &[&str] = &["*k", "s->n", "inner.n"];

struct Generator {
    random: Xoshiro256PlusPlus,
    /// A library uses few places, so that its statements meet.
    lasting: Vec<&'static str>,
    stores_infinity: bool,
}

/// The source of a library with three entries. Each check has a line of its own.
pub fn library(seed: u64) -> String {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    let count = random.random_range(2..6);
    let lasting = LASTING.choose_multiple(&mut random, count).copied().collect();
    let mut generator = Generator { stores_infinity: random.random_bool(0.3), random, lasting };
    let initial = generator.value();
    let entries: String = (0..3).map(|index| generator.entry(index)).collect();
    format!(
        "{PRELUDE}double limit = {initial}, shared = 2, *shared_pointer = {};\n{entries}",
        generator.pick(&["&spare", "&shared", "table"])
    )
}

impl Generator {
    fn pick(&mut self, options: &[&'static str]) -> &'static str {
        options.choose(&mut self.random).unwrap()
    }

    fn lasting(&mut self) -> &'static str {
        self.lasting.choose(&mut self.random).unwrap()
    }

    fn place(&mut self) -> &'static str {
        if self.random.random_bool(0.15) { "local" } else { self.lasting() }
    }

    fn value(&mut self) -> &'static str {
        if self.stores_infinity {
            self.pick(&["INFINITY", "2"])
        } else {
            self.pick(&["0", "0", "2"])
        }
    }

    fn entry(&mut self, index: u32) -> String {
        let episodes = (0..self.random.random_range(1..3)).map(|_| self.episode());
        let body: String = episodes.collect();
        let result =
            if self.random.random_bool(0.25) { format!("&{}", self.lasting()) } else { "0".into() };
        let uses = |name| body.contains(name) || result.contains(name);
        let mut start = String::from("double local = 2;\n");
        if uses("heap") {
            start +=
                "if (!heap) { heap = malloc(sizeof *heap); if (!heap) return 0; *heap = 2; }\n";
        }
        if uses("found") {
            start += "double *found = stub_find();\n";
        }
        format!("double *entry{index}(PARAMETERS) {{\n{start}{body}return {result};\n}}\n")
    }

    /// Makes a place good, or relies on it being so, then may disturb it, and checks it.
    fn episode(&mut self) -> String {
        let (place, integer) = (self.place(), self.pick(INTEGERS));
        let between: String =
            (0..self.random.random_range(0..3)).map(|_| self.disturbance()).collect();
        let check = if self.stores_infinity {
            format!("CHECK({place} * 0)\n")
        } else {
            format!("CHECK(1 / {place})\n")
        };
        match self.random.random_range(0..15) {
            0..3 => format!("{place} = 2;\n{between}{check}"),
            3 | 4 => format!("if ({place} > 1 && {place} < 9) {{\n{between}{check}}}\n"),
            6 if self.stores_infinity => format!("{between}CHECK(limit * 0)\n"),
            5 | 6 => format!("{between}{check}"),
            7 => format!(
                "{integer} = 1;\n{between}{} = 0;\nCHECK(1.0 / {integer})\n",
                self.pick(INTEGERS)
            ),
            // Memory that outside code can reach only through what the library does.
            9 => {
                let private = self.pick(&["local", "own", "table[1]", "inner.a"]);
                let gift = self.pick(&["stub_look", "stub_fill"]);
                let wait = self.pick(&["stub()", "wait_for_it()", "callback()"]);
                let check = check.replace(place, private);
                format!("{gift}(&{private});\n{private} = 2;\n{between}{wait};\n{check}")
            }
            10 => {
                let (private, value) = (self.pick(&["own", "table[1]", "inner.a"]), self.value());
                let check = check.replace(place, private);
                format!("{check}{private} = {value};\nstub();\n{between}{private} = 2;\n")
            }
            11 => format!("{check}{between}{place} = {};\n", self.value()),
            12.. => {
                let private = self.pick(&["local", "local", "own"]);
                let to = self.pick(&["loan", "&shared_loan", "attached"]);
                let write = format!("{private} = 2;\n{between}");
                let steps = match self.random.random_range(0..3) {
                    0 => format!("{write}lend(to, &{private});"),
                    1 => format!("to->to = &{private};\n{write}stub();\nto->to = 0;"),
                    _ => format!(
                        "to->to = &{private};\ndouble *back = stub_give_back();\nto->to = 0;\n{write}*back = {};",
                        self.value()
                    ),
                };
                let check = check.replace(place, private);
                format!("{{ struct loan *to = {to};\nif (to) {{\n{steps}\n{check}}} }}\n")
            }
            _ => format!(
                "{place} = 2;\nfor (int turn = 0; turn < 2; turn++) {{\n{check}{between}}}\n"
            ),
        }
    }

    fn disturbance(&mut self) -> String {
        let (place, other, lasting, value) =
            (self.place(), self.place(), self.lasting(), self.value());
        let statement = match self.random.random_range(0..24) {
            0..4 => format!("{place} = {value}"),
            4 => format!("{place} = {other}"),
            5 => format!("set(&{place}, {value})"),
            6 => format!("set_both(&{place}, &{other})"),
            7 => format!("*same(&{place}) = x"),
            8 => format!("memset(&{place}, 0, sizeof(double))"),
            9 => format!("memmove(&{place}, &{other}, sizeof(double))"),
            10 => self.pick(&["stub()", "wait_for_it()", "callback()"]).into(),
            11 => self.pick(&["stub_use(s)", "stub_use(&inner)"]).into(),
            12 => format!("stub_fill(&{place})"),
            13 => format!("stub_look(&{place})"),
            14..17 => format!(
                "{} = &{lasting}",
                self.pick(&["kept", "*out", "s->ptr", "shared_pointer", "inner.ptr"])
            ),
            17 => self.pick(&["*pair = (struct pair){ 0, x }", "*s = inner", "inner = *s"]).into(),
            18 => self
                .pick(&["memset(bytes, 0, sizeof(double))", "memcpy(bytes, &x, sizeof x)"])
                .into(),
            19 => format!("{place} = unpack(bytes)"),
            20 => format!("if (x > 2) {{ {place} = {value}; stub(); {place} = 2; }}"),
            21 => "attached = loan".into(),
            22 => format!("take({place})"),
            _ => format!("for (int turn = 0; turn < 2; turn++) p[turn] = {value}"),
        };
        statement + ";\n"
    }
}
