//! Compiled code against the reference interpreter, on generated programs and random inputs.

use std::collections::BTreeSet;

use floatproof_float::Rounding;
use floatproof_frontend::{Options, from_c_with};
use floatproof_program::interpreter::{self, Interpreter, Scalar, Taint};
use floatproof_program::{Goal, Kinds, Program, Rules, Shape};

use super::{Ending, Executor, InputField, Instrumentation, Observer, Record, Runtime, Trial};
use crate::fitness::{Observation, widest_windows};
use crate::fuzz::Generator;
use crate::genome::{Domain, Gene, Locus};
use crate::point::PointId;
use crate::points::Points;

const PRELUDE: &str = "
#include <math.h>
#include <stdlib.h>
struct item { float x; short k; unsigned flag : 3; double y[2]; struct item *next; };
double gain; static double state = 1; volatile int port;
int probe(struct item *); double sense(void);
static double halve(double x) { return x / 2; }
static double (*const table[2])(double) = {halve, cos};
static double sum(const double *v, int n) { return n <= 0 ? 0 : v[0] + sum(v + 1, n - 1); }
";
const INTEGERS: [&str; 7] =
    ["signed char", "unsigned short", "int", "unsigned", "long", "unsigned long", "__int128"];
const FLOATS: [&str; 4] = ["float", "double", "double", "long double"];

/// A random C expression. It never looks at the sign or the payload of a NaN.
fn expression(generator: &mut Generator, is_float: bool, depth: u32) -> String {
    let forms: &[&str] = match (is_float, depth) {
        (true, 0) => &[
            "a",
            "b",
            "a",
            "b",
            "p->x",
            "c.y[n & 1]",
            "h[m & 3]",
            "gain",
            "state",
            "sense()",
            "1e-300",
            "3.5f",
            "p->next->x",
            "sum(q, n & 3)",
        ],
        (false, 0) => &["n", "m", "n", "m", "p->k", "c.flag", "port", "probe(&c)", "-1", "31"],
        (true, _) => &[
            "(F + F)",
            "(F - F)",
            "(F * F)",
            "(F / F)",
            "(F * F)",
            "(- F)",
            "(T)F",
            "(T)I",
            "sqrt(F)",
            "expf(F)",
            "log(F)",
            "pow(F, F)",
            "fabs(F)",
            "floor(F)",
            "ldexp(F, I)",
            "fma(F, F, F)",
            "(I ? F : F)",
            "table[I & 1](F)",
        ],
        (false, _) => &[
            "(I + I)",
            "(I - I)",
            "(I * I)",
            "(I / I)",
            "(I % I)",
            "(I ^ I)",
            "(I << (I & 31))",
            "(I >> (I & 31))",
            "(T)I",
            "(T)I",
            "(T)F",
            "(I < I)",
            "(I == I)",
            "(F <= F)",
            "(F != F)",
            "islessgreater((double)F, (double)F)",
            "__builtin_popcount(I)",
            "(I && I)",
        ],
    };
    let (form, depth) = (generator.pick(forms), depth.saturating_sub(1));
    let expand = |letter| match letter {
        'F' => expression(generator, true, depth),
        'I' => expression(generator, false, depth),
        'T' if is_float => generator.pick(&FLOATS).to_owned(),
        'T' => generator.pick(&INTEGERS).to_owned(),
        other => String::from(other),
    };
    form.chars().map(expand).collect()
}

fn program(generator: &mut Generator) -> String {
    let functions = (0..30).map(|number| {
        let [first, second, result] = [1, 2, 2].map(|depth| expression(generator, true, depth));
        let choice = expression(generator, false, 3);
        format!(
            "double f{number}(double a, float b, int n, unsigned long m, struct item *p, double *q) {{
                struct item c = *p;
                double *h = calloc(4, sizeof *h), r = 0;
                for (int i = 0; i < (n & 3); i++) h[i] = state = {first};
                long k = {choice};
                switch (k & 3) {{ case 0: r = {second}; break; case 2: q[1] = a; }}
                r += {result};
                free(h);
                return m & 1 ? k : r;
            }}\n"
        )
    });
    functions.fold(PRELUDE.to_owned(), |text, function| text + &function)
}

/// Collects all goals through the widest windows, and generates random values.
struct Collector<'a> {
    points: &'a Points<'a>,
    generator: &'a mut Generator,
    goals: BTreeSet<Goal>,
}

impl Observer for Collector<'_> {
    fn observe(
        &mut self,
        id: PointId,
        observation: &Observation,
        instrumentation: &mut Instrumentation<'_>,
    ) {
        let point = &self.points.all[id];
        instrumentation.set_tag(id, 0);
        instrumentation.set_windows(id, widest_windows(point, point.checked.bits()));
        let met = point.goals().filter(|(event, _)| observation.events >> event & 1 == 1);
        self.goals.extend(met.map(|(_, goal)| goal));
    }

    fn generate(&mut self, _: Locus, domain: Domain, field: InputField, earlier: &[Gene]) -> u128 {
        match domain {
            Domain::Count(_) => self.generator.below(2) as u128,
            _ => self.generator.generate(domain, field, earlier),
        }
    }
}

/// The number of runs that returned, and of the exceptions that were raised.
fn compare(program: &Program, rules: &Rules) -> (usize, usize) {
    let runtime = Runtime::new(program, rules).unwrap();
    let (mut executor, interpreter) = (Executor::new(&runtime), Interpreter::new(program, rules));
    let mut generator = Generator::new(7, rules.non_finite, rules.entries.clone());
    let (mut returned, mut raised) = (0, 0);
    for (round, &entry) in rules.entries.iter().cycle().take(6000).enumerate() {
        generator.ordinary = round % 7 < 3;
        let points = &runtime.code.points;
        let mut observer = Collector { points, generator: &mut generator, goals: BTreeSet::new() };
        let trial = Trial { entry, sequence: round % 11 == 0, genes: &[], fuel: 1 << 20 };
        let mut record = Record::default();
        let outcome = executor.run(&runtime, trial, &mut observer, Some(&mut record));
        let input = record.input;
        let run = interpreter.run(&input);
        let goals = run.raised.iter().map(|raised| Goal::Raise(raised.check)).collect();
        let name = &program.functions[entry].name;
        assert_eq!(observer.goals, goals, "{name} {input:?}");
        let ending = match run.ending {
            interpreter::Ending::Returned => Ending::Finished,
            interpreter::Ending::Exception(_) => Ending::Exception,
            _ => Ending::Failed,
        };
        assert_eq!(outcome.ending, ending, "{name} {input:?}");
        if ending == Ending::Finished && !run.taint.contains(Taint::UNDEFINED) {
            let expected = run.results.last().unwrap()[0];
            let [expected, result] =
                [expected, Scalar::from_bits(expected.ty(), executor.context.slot(0))]
                    .map(|value| value.float().unwrap().canonical());
            assert_eq!(result, expected, "{name} {input:?}");
            returned += 1;
        }
        raised += run.raised.len();
    }
    (returned, raised)
}

#[test]
fn compiled_code_agrees_with_the_interpreter() {
    let text = program(&mut Generator::new(1, false, Vec::new()));
    let mut project = from_c_with(&text, Options { integer_sites: true, ..Options::default() });
    let usual = project.rules();
    for rules in [
        Rules { kinds: Kinds::ALL, ..usual.clone() },
        Rules { kinds: Kinds::TINY, non_finite: true, ..usual.clone() },
        Rules { kinds: Kinds::ALL, rounding: Rounding::TowardZero, ..usual.clone() },
        Rules { kinds: Kinds::TINY, flush_to_zero: true, ..usual.clone() },
    ] {
        let (returned, raised) = compare(&project.program, &rules);
        assert!(returned > 1000 && raised > 200, "{returned} returned, {raised} raised");
    }
    project.program.target.pointer_bytes = 4;
    project.program.source_types.iter_mut().for_each(|declared| {
        if let Shape::Pointer { .. } = declared.shape {
            declared.size = 4;
        }
    });
    assert!(compare(&project.program, &usual).0 > 1000);
}
