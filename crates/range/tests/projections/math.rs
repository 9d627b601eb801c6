//! The math functions against their concrete evaluation, at edges and at random points.

use floatproof_float::{
    Flags, Float, Format, MathFunction as F, MathLibrary, MathMode, MathType, MathValue, Rounding,
};
use floatproof_range::math::{self, MathOutcome, Value};
use floatproof_range::{FloatSet, IntSet};
use rand::Rng;

use crate::sample::{Sampler, format};

/// `FLOATPROOF_TEST_SCALE=100` makes a hundred times as many.
fn trials() -> usize {
    1500 * std::env::var("FLOATPROOF_TEST_SCALE").map_or(1, |text| text.parse().unwrap())
}

fn operand(sampler: &mut Sampler, function: F, kind: MathType, format: Format) -> Value {
    let reach = if function.is_exact() { sampler.pick(&[3, 40, 3000]) } else { 40 };
    let (start, length) = (sampler.0.random_range(-reach..reach), sampler.0.random_range(0..reach));
    match kind {
        MathType::Float => Value::Float(sampler.set(format)),
        MathType::LongDouble => Value::Float(sampler.set(Format::X87)),
        MathType::Int => Value::Int(IntSet::signed(32, start, start + length)),
        MathType::Long => Value::Int(IntSet::signed(64, start, start + length)),
    }
}

fn member(sampler: &mut Sampler, set: &Value) -> MathValue {
    match set {
        Value::Float(set) => MathValue::Float(sampler.member(set)),
        Value::Int(set) => MathValue::Int((sampler.integer(set) as i32).into()),
    }
}

fn only(value: MathValue, like: &Value) -> Value {
    match (value, like) {
        (MathValue::Float(value), _) => Value::Float(FloatSet::singleton(value)),
        (MathValue::Int(value), Value::Int(set)) => {
            Value::Int(IntSet::singleton(set.width(), value as u128))
        }
        _ => panic!("an integer in place of a float"),
    }
}

/// One call of a function on sets of operands.
#[derive(Debug)]
struct Call {
    function: F,
    format: Format,
    mode: MathMode,
    sets: Vec<Value>,
}

impl Call {
    fn sample(function: F, sampler: &mut Sampler) -> Self {
        let small = if function.is_exact() { format(4, 4) } else { Format::BINARY64 };
        let format = sampler.pick(&[small, Format::BINARY32, Format::BINARY64, Format::X87]);
        let nearest = sampler.0.random_bool(0.7);
        let rounding = if nearest { Rounding::NearestEven } else { sampler.rounding() };
        let kinds = function.signature().operands.iter();
        let sets = kinds.map(|&kind| operand(sampler, function, kind, format)).collect();
        let mut mode = MathMode::from(rounding);
        if format != small || !function.is_exact() {
            use MathLibrary::{Glibc, Musl, Newlib, Unknown};
            mode.library = sampler.pick(&[Glibc, Glibc, Glibc, Musl, Newlib, Unknown]);
            mode.flush_to_zero = sampler.0.random_bool(0.2);
        }
        Self { function, format, mode, sets }
    }

    /// Checks that no projection loses the concrete call on `operands`.
    fn check(&self, outcome: &MathOutcome, operands: &[MathValue], backward: bool) {
        let &Self { function, format, mode, ref sets } = self;
        let Some((result, flags)) = function.evaluate(format, mode.rounding, operands) else {
            return;
        };
        let not_raised = Flags::SEVERE.without(flags);
        let points: Vec<_> = operands.iter().zip(sets).map(|(&x, set)| only(x, set)).collect();
        let at_point = math::forward(function, format, mode, &points);
        let keeps_defects = (outcome.deviates || !at_point.deviates)
            && outcome.spurious.contains(at_point.spurious);
        assert!(keeps_defects, "{self:?} on {operands:?}: {outcome:?} lacks {at_point:?}");
        for outcome in [outcome, &at_point] {
            // The flags are glibc's.
            let allowed = (outcome.flags.contains(flags.without(Flags::INEXACT))
                || !mode.library.may_be(MathLibrary::Glibc))
                && outcome.surviving(not_raised).contains(result);
            assert!(allowed, "{self:?} on {operands:?} gives {result:?} {flags:?}: {outcome:?}");
        }
        if backward {
            let (mut kept, wanted) = (sets.clone(), only(result, &outcome.all));
            math::backward(function, format, mode, &mut kept, &wanted, not_raised);
            let all_kept = kept.iter().zip(operands).all(|(set, &x)| set.contains(x));
            assert!(all_kept, "{self:?} on {operands:?} gives {result:?}: kept {kept:?}");
        }
    }
}

#[test]
fn every_function_encloses_its_evaluation() {
    for &function in F::ALL {
        let mut sampler = Sampler::new(function as u64);
        for trial in 0..trials() {
            let call = Call::sample(function, &mut sampler);
            let outcome = math::forward(function, call.format, call.mode, &call.sets);
            for point in 0..6 {
                let operands: Vec<_> =
                    call.sets.iter().map(|set| member(&mut sampler, set)).collect();
                // The backward projection costs a hundred forward ones.
                call.check(&outcome, &operands, point == 0 && trial % 16 == 0);
            }
        }
    }
}

fn between(lo: f64, hi: f64) -> Value {
    Value::Float(FloatSet::from_f64_bounds(Format::BINARY64, lo, hi))
}

fn results(function: F, operands: &[Value]) -> (FloatSet, Flags) {
    match math::forward(function, Format::BINARY64, MathMode::default(), operands) {
        MathOutcome { all: Value::Float(all), flags, .. } => (all, flags),
        _ => panic!("{function} returns an integer"),
    }
}

#[test]
fn enclosures_keep_the_facts_that_proofs_need() {
    let finite = between(f64::MIN, f64::MAX);
    let (cosine, flags) = results(F::Cos, &[finite]);
    assert_eq!(
        (cosine.f64_bounds(), cosine.has_zero(), flags),
        (Some((-1.0, 1.0)), false, Flags::NONE)
    );
    assert!(results(F::Sin, &[between(0.1, 3.0)]).0.f64_bounds().unwrap().0 > 0.09);
    assert_eq!(results(F::Exp, &[between(-708.0, 709.0)]).1, Flags::NONE);
    assert_eq!(results(F::Exp, &[between(-709.0, 710.0)]).1, Flags::OVERFLOW | Flags::UNDERFLOW);
    assert_eq!(results(F::Log, &[between(0.0, 1.0)]).1, Flags::DIVIDE_BY_ZERO);
    assert!(!results(F::Log, &[between(1.0 + f64::EPSILON, 9.0)]).0.has_zero());
    assert_eq!(results(F::Hypot, &[between(1.0, 1.0), finite]).1, Flags::NONE);
    assert_eq!(results(F::Pow, &[between(-9.0, -1.0), between(3.0, 3.0)]).1, Flags::NONE);
    assert_eq!(results(F::Pow, &[between(-9.0, -1.0), between(2.5, 3.0)]).1, Flags::INVALID);
    assert_eq!(results(F::Fmod, &[between(7.0, 8.0), between(3.0, 3.0)]).0.to_string(), "[1, 2]");
}

#[test]
fn a_call_that_did_not_raise_narrows_its_operand() {
    let survivors = |function| {
        let mut operands = [between(f64::MIN, f64::MAX)];
        let any = Value::Float(FloatSet::full(Format::BINARY64));
        math::backward(
            function,
            Format::BINARY64,
            MathMode::default(),
            &mut operands,
            &any,
            Flags::SEVERE,
        );
        operands[0]
    };
    assert_eq!(survivors(F::Acos), between(-1.0, 1.0));
    assert_eq!(survivors(F::Log), between(5e-324, f64::MAX));
    let holds = |x| survivors(F::Exp).contains(MathValue::Float(Float::from_f64(x)));
    assert!(holds(709.782_712_893_384) && !holds(709.782_712_893_385));
}

#[test]
fn the_operands_closest_to_a_multiple_of_half_pi_are_enclosed() {
    let hardest = [
        Float::from_f64(6_381_956_970_095_103.0 * 2f64.powi(797)),
        Float::from_f32(16_367_173.0 * 2f32.powi(72)),
    ];
    for x in hardest {
        let cosine = F::Cos.approximate(x.format(), &[MathValue::Float(x)]).unwrap();
        assert!(cosine.to_f64().abs() < 2e-9);
        let outcome = math::forward(
            F::Cos,
            x.format(),
            MathMode::default(),
            &[Value::Float(FloatSet::finite(x.format()))],
        );
        assert!(outcome.all.contains(MathValue::Float(cosine)));
    }
}
