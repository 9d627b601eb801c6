//! Generated filters, just inside and just outside stability. A limit a little above the true peak
//! is proved, one a little below it is not, and no filter that grows without bound is.

use std::collections::BTreeSet;

use floatproof_float::Rounding;
use floatproof_frontend::from_c;
use floatproof_program::{Goal, Kind, Kinds, Rules};
use floatproof_testkit::seeds;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::open_after;

/// The steps for each goal, which is enough to get to induction.
const STEPS: u64 = 400_000;
const RADII: [f64; 6] = [0.3, 0.9, 0.99, 0.998, 1.000_1, 1.02];

/// Ways to compute `y` from `x` and the state `s`, all with one transfer function.
const FORMS: [&str; 4] = [
    "float y = B0 * x + B1 * s[2] + B2 * s[3] + A1 * s[0] + A2 * s[1];
     s[3] = s[2]; s[2] = x; s[1] = s[0]; s[0] = y;",
    "float w = x + A1 * s[0] + A2 * s[1], y = B0 * w + B1 * s[0] + B2 * s[1];
     s[1] = s[0]; s[0] = w;",
    "float y = B0 * x + s[0]; s[0] = B1 * x + A1 * y + s[1]; s[1] = B2 * x + A2 * y;",
    "float older = s[0] - s[1], w = x + (A1 + A2) * s[0] - A2 * s[1];
     float y = B0 * w + B1 * s[0] + B2 * older; s[1] = w - s[0]; s[0] = w;",
];

/// Places for the state. `CHECK` asserts the two limits.
const PLACES: [&str; 5] = [
    "static float s[4]; void step(short x) { FORM CHECK }",
    "void run(const short *in, int n) {
         float s[4] = {0};
         for (int i = 0; i < n; i++) { short x = in[i]; FORM CHECK }
     }",
    "static float s[4];
     void block(const short *in, int n) { for (int i = 0; i < n; i++) { short x = in[i]; FORM CHECK } }",
    "static float all[2][4];
     void step(_Bool right, short x) { float *s = all[right]; FORM CHECK }
     void reset(void) { for (int i = 0; i < 4; i++) all[0][i] = 0; }",
    "static struct filter { int made; float s[4]; } object;
     static void update(struct filter *f, short x) { float *s = f->s; FORM CHECK }
     void make(void) { object = (struct filter){1}; }
     void step(short x) { if (object.made) update(&object, x); }",
];

/// The greatest output for inputs of magnitude 1 at most, or for as long as that is followed.
fn peak(zeros: [f32; 3], poles: [f32; 2]) -> f64 {
    let (mut outputs, mut total) = ([0.0; 2], 0.0);
    for time in 0..20_000 {
        let fed_back: f64 = poles.iter().zip(outputs).map(|(&a, y)| f64::from(a) * y).sum();
        outputs = [f64::from(zeros.get(time).copied().unwrap_or(0.0)) + fed_back, outputs[0]];
        total += outputs[0].abs();
    }
    total
}

#[test]
fn bounds_are_near_the_true_peak() {
    let (mut stable, mut missed) = (0, Vec::new());
    for seed in seeds() {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        for index in 0..PLACES.len() * RADII.len() {
            let (place, radius) = (PLACES[index % PLACES.len()], RADII[index % RADII.len()]);
            let form = FORMS[random.random_range(0..FORMS.len())];
            let angle: f64 = random.random_range(0.3..2.8);
            let poles = [2.0 * radius * angle.cos(), -radius * radius].map(|it| it as f32);
            let zeros: [f32; 3] = [(); 3].map(|()| random.random_range(-1.0..1.0));
            let peak = if radius < 1.0 { 32_767.0 * peak(zeros, poles) } else { 1e30 };
            // Within a loop that carries statics, only their box is known.
            let slack = if place.contains("block") { 30.0 } else { 1.05 };
            let names = ["B0", "B1", "B2", "A1", "A2"].into_iter();
            let constants = names.zip(zeros.into_iter().chain(poles));
            let constants = constants.map(|(name, value)| format!("#define {name} ({value:e}f)\n"));
            let check = format!(
                "\n#line 1\nassert(y < {:e});\nassert(y < {:e});\n",
                slack * peak,
                0.98 * peak
            );
            // A failed assertion ends the run, so the lower limit is tested in runs of its own.
            let check = check.replace(";\nassert", ";\nif (choice) assert");
            let text = format!(
                "#include <assert.h>\nstatic volatile int choice;\n{}{}",
                String::from_iter(constants),
                place.replace("FORM", form).replace("CHECK", &check)
            );
            let project = from_c(&text);
            let rules = Rules {
                kinds: Kinds::from(Kind::Assert),
                rounding: Rounding::ALL[random.random_range(0..Rounding::ALL.len())],
                flush_to_zero: random.random_ratio(1, 4),
                ..project.rules()
            };
            let line = |goal| match goal {
                Goal::Raise(check) => project.program.sites[check.site].position.line,
                Goal::Pass(..) => unreachable!("there are no probes"),
            };
            let open = BTreeSet::from_iter(
                open_after(&project.program, &rules, STEPS).into_iter().map(line),
            );
            assert!(
                open.contains(&2) && (radius < 1.0 || open.contains(&1)),
                "a false proof:\n{text}"
            );
            stable += usize::from(radius < 1.0);
            missed.extend((radius < 1.0 && open.contains(&1)).then_some(text));
        }
    }
    assert!(10 * missed.len() <= stable, "not proved:\n{}", missed.join("\n"));
}
