//! No error exceeds its bound.
//!
//! Random functions are moved to formats so small that all their inputs can be run. The same
//! program in a wide format gives the exact value, so the oracle shares nothing with the bounds but
//! the interpreter. The math library has no small format, and is sampled in binary32 instead.

use floatproof_accuracy::{Bound, Limits, Prover};
use floatproof_float::{Float, Format, Rounding};
use floatproof_frontend::{Options, from_c_with};
use floatproof_program::interpreter::{Ending, Interpreter};
use floatproof_program::{Call, Constant, Datum, FunctionId, Input, Program, Rules, Type};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

const NEAREST: Rounding = Rounding::NearestEven;

/// Each `F`, `C` and `K` is a float, a condition and a constant.
const ARITHMETIC: &[&str] = &[
    "(F + F)",
    "(F - F)",
    "(F * F)",
    "(F / F)",
    "(F + K)",
    "(F * K)",
    "(K - F)",
    "(x * x)",
    "(- F)",
    "fabs(F)",
    "sqrt(F)",
    "fmin(F, F)",
    "fmax(F, K)",
    "fma(F, F, F)",
    "floor(F)",
    "round(F)",
    "copysign(F, F)",
    "(double)(float)F",
    "(double)(int)F",
    "(double)((int)F * 3 - 1)",
    "(C ? F : F)",
    "ldexp(F, -2)",
    "clamp(F)",
];
const LIBRARY: &[&str] = &[
    "(F + F)",
    "(F - F)",
    "(F * F)",
    "(F / F)",
    "(F + K)",
    "((F + 1000) - 1000)",
    "((F * 3 + 300) - 300)",
    "sqrtf(F)",
    "expf(F)",
    "exp2f(F)",
    "exp10f(F)",
    "expm1f(F)",
    "logf(F)",
    "log2f(F)",
    "log10f(F)",
    "log1pf(F)",
    "sinf(F)",
    "cosf(F)",
    "tanf(F)",
    "asinf(F)",
    "acosf(F)",
    "atanf(F)",
    "sinhf(F)",
    "coshf(F)",
    "tanhf(F)",
    "asinhf(F)",
    "acoshf(F)",
    "atanhf(F)",
    "cbrtf(F)",
    "erff(F)",
    "erfcf(F)",
    "powf(F, F)",
    "powf(F, 3)",
    "hypotf(F, F)",
    "atan2f(F, F)",
];
const CONSTANTS: &[&str] = &["1", "2", "3", "0.5f", "0.1f", "-0.7f", "1.3f", "0", "7", "0.03f"];
const CONDITIONS: &[&str] =
    &["(F < F)", "(F <= K)", "(F > K)", "(F == F)", "(F != K)", "(fabs(F) < K)"];
const STATEMENTS: &[&str] = &[
    "x = F;",
    "y = F;",
    "y = F;",
    "if C y = F;",
    "if C return F;",
    "if C x = F; else x = F;",
    "for (int i = 0; i < 3; i++) y = y * K + x;",
    "for (int i = 0; i < 2 && C; i++) y = F;",
];

struct Generator {
    random: Xoshiro256PlusPlus,
    floats: &'static [&'static str],
}

impl Generator {
    fn expand(&mut self, productions: &[&str], depth: u32) -> String {
        let production = *productions.choose(&mut self.random).unwrap();
        let expand = |letter| match letter {
            'F' if depth > 0 && (production.ends_with(';') || self.random.random_bool(0.5)) => {
                self.expand(self.floats, depth - 1)
            }
            'F' => self.expand(&["x", "y"], 0),
            'C' => self.expand(CONDITIONS, depth.min(1)),
            'K' => self.expand(CONSTANTS, 0),
            _ => letter.to_string(),
        };
        production.chars().map(expand).collect()
    }

    /// Functions of two floats of a type, which return 0 outside a box.
    fn functions(
        &mut self,
        count: usize,
        ty: &str,
        statements: &[&str],
        boxes: &[(f32, f32)],
    ) -> Vec<String> {
        let function = |index| {
            let [(a, b), (c, d)] = [(); 2].map(|()| *boxes.choose(&mut self.random).unwrap());
            let inside = format!("x >= {a:?}f && x <= {b:?}f && y >= {c:?}f && y <= {d:?}f");
            let body = [(); 2].map(|()| self.expand(statements, 2)).join(" ");
            let result = self.expand(self.floats, 1);
            format!(
                "{ty} f{index}({ty} x, {ty} y) {{ if (!({inside})) return 0; {body} return {result}; }}\n"
            )
        };
        (0..count).map(function).collect()
    }
}

/// A program with other formats, to which its constants are rounded.
fn in_formats(program: &Program, new: impl Fn(Format) -> Format) -> Program {
    let mut program = program.clone();
    let change = |ty: &mut Type| {
        if let Type::Float(format) = ty {
            *format = new(*format);
        }
    };
    for function in program.functions.iter_mut() {
        function.parameters.iter_mut().chain(&mut function.results).for_each(change);
        for value in function.body.values.iter_mut() {
            change(&mut value.ty);
            match &mut value.constant {
                Some(Constant::Float(it)) => *it = it.convert(new(it.format()), NEAREST).0,
                Some(Constant::Undefined(ty)) => change(ty),
                _ => {}
            }
        }
    }
    program
}

/// The result of a run that raises nothing. `fusions` has a bit for each choice.
fn result(
    interpreter: &Interpreter,
    function: FunctionId,
    arguments: [Float; 2],
    fusions: u32,
) -> Option<Float> {
    let nondets = (0..16)
        .map(|at| Datum::Int { width: 1, bits: (fusions >> at & 1).into() })
        .filter(|_| fusions != 0);
    let calls = vec![Call { function, arguments: arguments.map(Datum::Float).into() }];
    let run = interpreter.run(&Input { calls, nondets: nondets.collect(), ..Input::default() });
    let is_clean = run.ending == Ending::Returned && run.raised.is_empty();
    is_clean.then(|| run.results[0][0].float())?.filter(|it| it.is_finite())
}

/// Holds the bounds of some functions to their errors, and returns how many had a bound and an error.
fn hold(
    sources: &[String],
    programs: [&Program; 2],
    rules: &Rules,
    mut inputs: impl FnMut() -> Vec<([Float; 2], u32)>,
) -> usize {
    let exact_rules = Rules { rounding: NEAREST, flush_to_zero: false, ..rules.clone() };
    let (rounded, exact) =
        (Interpreter::new(programs[0], rules), Interpreter::new(programs[1], &exact_rules));
    let (prover, mut tested) = (Prover::new(programs[0], rules), 0);
    for (&entry, source) in rules.entries.iter().zip(sources) {
        // Without effort, the bound is that of the whole box.
        let bound = |effort| {
            prover
                .bounds(entry, Limits::default(), effort, &|| false)
                .ok()?
                .outputs
                .remove("return")?
                .ok()
        };
        let bounds: Vec<Bound> = [0.0, 0.3].into_iter().filter_map(bound).collect();
        let mut has_error = false;
        for (arguments, fusions) in if bounds.is_empty() { Vec::new() } else { inputs() } {
            let Some(computed) = result(&rounded, entry, arguments, fusions) else { continue };
            let Some(exact) = result(&exact, entry, arguments, 0) else { continue };
            let format = computed.format();
            let error =
                exact.sub(computed.convert(exact.format(), NEAREST).0, NEAREST).0.abs().to_f64();
            let binade = if exact.is_zero() { i32::MIN } else { exact.highest_bit() }
                .max(format.min_exponent());
            let ulps = error / f64::from(binade - format.fraction_bits() as i32).exp2();
            // The oracle rounds too, by far less.
            let is_within = |it: &Bound| {
                error * 0.999_999 <= it.absolute + 1e-25
                    && it.ulps.is_none_or(|it| ulps * 0.999_999 <= it + 1e-9)
            };
            assert!(
                bounds.iter().all(is_within),
                "{source}at {arguments:?} in {format}, {:?}, flushing {}, fusions {fusions}: \
                 {computed} for {exact} is {error} or {ulps} ulps off, but the bounds are {bounds:?}",
                rules.rounding,
                rules.flush_to_zero
            );
            has_error |= error > 0.0;
        }
        tested += usize::from(has_error);
    }
    tested
}

fn seeds() -> std::ops::Range<u64> {
    0..std::env::var("FLOATPROOF_TEST_SCALE").map_or(1, |it| it.parse().expect("a number of seeds"))
}

#[test]
fn enumeration_finds_no_error_beyond_a_bound() {
    const COUNT: usize = 24;
    const BOXES: &[(f32, f32)] = &[
        (-99.0, 99.0),
        (-2.0, 2.0),
        (0.0, 1.0),
        (1.0, 2.0),
        (0.5, 6.0),
        (-3.0, -0.3),
        (-0.1, 0.1),
    ];
    // The width of the exponent, the precision, the rounding, flushing, and fusing.
    let settings = [
        (3, 4, NEAREST, false, false),
        (4, 3, NEAREST, false, false),
        (3, 4, Rounding::TowardPositive, false, false),
        (4, 3, Rounding::TowardZero, false, true),
        (3, 4, NEAREST, true, false),
        (3, 4, NEAREST, false, true),
    ];
    for seed in seeds() {
        for (index, (exponent, precision, rounding, flush_to_zero, fma)) in (0..).zip(settings) {
            let mut generator = Generator {
                random: Xoshiro256PlusPlus::seed_from_u64(100 * seed + index),
                floats: ARITHMETIC,
            };
            let sources = generator.functions(COUNT, "double", STATEMENTS, BOXES);
            let prelude = "#include <math.h>\nstatic double clamp(double x) { if (x > 1) x = 1; return x < -1 ? -1 : x; }\n";
            let project = from_c_with(
                &(prelude.to_owned() + &sources.concat()),
                Options { fma, ..Options::default() },
            );
            let [wide, narrow] =
                [precision, precision - 1].map(|it| Format::new(exponent, it).unwrap());
            let small =
                in_formats(
                    &project.program,
                    |it| if it == Format::BINARY32 { narrow } else { wide },
                );
            let exact = in_formats(&small, |_| Format::BINARY128);
            let values = Vec::from_iter(
                (0..1 << wide.width())
                    .map(|it| Float::from_bits(wide, it))
                    .filter(|it| it.is_finite()),
            );
            let inputs = || {
                let pairs = values.iter().flat_map(|&x| values.iter().map(move |&y| [x, y]));
                pairs.map(|it| (it, if fma { generator.random.random() } else { 0 })).collect()
            };
            let tested = hold(
                &sources,
                [&small, &exact],
                &Rules { rounding, flush_to_zero, ..project.rules() },
                inputs,
            );
            assert!(tested >= COUNT / 3, "only {tested} functions had a bound and an error");
        }
    }
}

#[test]
fn sampling_finds_no_error_of_the_math_library_beyond_a_bound() {
    const COUNT: usize = 120;
    const BOXES: &[(f32, f32)] = &[(0.25, 0.5), (0.5, 0.75), (1.0, 2.0), (-0.5, 0.5), (-2.0, -1.0)];
    for seed in seeds() {
        let mut generator =
            Generator { random: Xoshiro256PlusPlus::seed_from_u64(seed), floats: LIBRARY };
        let sources = generator.functions(
            COUNT,
            "float",
            &["x = F;", "y = F;", "y = (y + 1000) - 1000;", "x = (x + 1000) - 1000;"],
            BOXES,
        );
        let project =
            from_c_with(&format!("#include <math.h>\n{}", sources.concat()), Options::default());
        let exact = in_formats(&project.program, |_| Format::BINARY64);
        let inputs = || {
            let mut any = || {
                let (low, high) = *BOXES.choose(&mut generator.random).unwrap();
                Float::from_f32(generator.random.random_range(low..=high))
            };
            (0..2000).map(|_| ([any(), any()], 0)).collect()
        };
        let tested = hold(&sources, [&project.program, &exact], &project.rules(), inputs);
        assert!(tested >= COUNT / 3, "only {tested} functions had a bound and an error");
    }
}
