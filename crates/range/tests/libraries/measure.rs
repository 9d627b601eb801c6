//! Comparing a library's results and flags with the enclosures that are stated for it.

use std::collections::BTreeMap;

use floatproof_float::{
    BinaryOp, Flags, Float, Format, MathFunction as F, MathLibrary, MathMode, MathType, MathValue,
};
use floatproof_range::math::{self, MathOutcome, Value};
use floatproof_range::{FloatSet, IntSet};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::operands;
use crate::probe::{Build, Probe, ROUNDINGS, Request};

/// For each function and format. `FLOATPROOF_TEST_SCALE=100` makes a hundred times as many.
fn calls() -> usize {
    1000 * std::env::var("FLOATPROOF_TEST_SCALE").map_or(1, |text| text.parse().unwrap())
}

/// Fails with the calls that leave their enclosures. Prints each function's greatest distance
/// from the host's result, in floats, in the default mode.
pub fn assert_enclosed(build: &Build) {
    let probe = Probe::new(build);
    let mut escapes = BTreeMap::<_, Vec<_>>::new();
    for (index, &(function, format)) in probe.functions.iter().enumerate() {
        let random = &mut Xoshiro256PlusPlus::seed_from_u64(index as u64);
        let requests: Vec<_> =
            (0..calls()).map(|_| request(random, build, function, format)).collect();
        let mut farthest = (0, String::new());
        for (request, (result, flags)) in requests.iter().zip(probe.call(index, &requests)) {
            let Request { mode, operands } = request;
            let call = || format!("{} = {} {flags:?}", shown(operands), shown(&[result]));
            let outcome = math::forward(function, format, *mode, &sets(function, operands));
            if function == F::Fma
                && build.library != MathLibrary::Glibc
                && is_unfused(request, result)
            {
                continue;
            } else if let Some(fault) = fault(function, format, request, &outcome, result, flags) {
                let directed = mode.rounding != ROUNDINGS[0];
                let key = (function.c_name(format), function, mode.flush_to_zero, directed, fault);
                escapes.entry(key).or_default().push(call());
            } else if *mode == (MathMode { library: build.library, ..MathMode::default() })
                && !outcome.deviates
                && let Some(distance) = distance(function, format, operands, result)
                && distance > farthest.0
            {
                farthest = (distance, call());
            }
        }
        if farthest.0 > 0 {
            println!("{:>10} {:>6} at {}", function.c_name(format), farthest.0, farthest.1);
        }
    }
    for ((name, _, flushing, directed, fault), calls) in &escapes {
        println!("{name}, flushing {flushing}, directed {directed}: {} {fault}", calls.len());
        calls.iter().take(4).for_each(|call| println!("    {call}"));
    }
    assert!(escapes.is_empty(), "{} leaves its enclosures, as printed above", build.compiler);
}

fn request(random: &mut impl Rng, build: &Build, function: F, format: Format) -> Request {
    let mut mode = MathMode { library: build.library, ..MathMode::default() };
    if build.has_modes {
        mode.flush_to_zero =
            random.random_bool(0.3) && (function != F::Fma || build.library == MathLibrary::Glibc);
        if random.random_bool(0.3) {
            mode.rounding = *ROUNDINGS.choose(random).unwrap();
        }
    }
    Request { mode, operands: operands::sample(random, function, format) }
}

fn sets(function: F, operands: &[MathValue]) -> Vec<Value> {
    let set = |(&operand, &kind)| match (operand, kind) {
        (MathValue::Float(value), _) => Value::Float(FloatSet::singleton(value)),
        (MathValue::Int(value), MathType::Int) => Value::Int(IntSet::singleton(32, value as u128)),
        (MathValue::Int(value), _) => Value::Int(IntSet::singleton(64, value as u128)),
    };
    operands.iter().zip(function.signature().operands).map(set).collect()
}

fn float(value: &MathValue) -> Option<Float> {
    if let MathValue::Float(value) = *value { Some(value) } else { None }
}

/// What an outcome fails to allow of a call.
fn fault(
    function: F,
    format: Format,
    request: &Request,
    outcome: &MathOutcome,
    result: MathValue,
    flags: Flags,
) -> Option<String> {
    // A library may return the result of an exception without its flag, and software floats have
    // no flags. That is the same exception.
    let is_exceptional =
        float(&result).is_none_or(|it| !it.is_finite() || it.abs() == Float::max_finite(format));
    let specified = function.evaluate(format, request.mode.rounding, &request.operands);
    let implied = specified.map_or(Flags::NONE, |(_, flags)| flags);
    let raised = flags | implied.when(is_exceptional);
    let stray = flags.without(outcome.flags).when(function.can_raise());
    if !outcome.all.contains(result) {
        Some("wrong results".into())
    } else if !stray.is_empty() {
        Some(format!("with {stray:?}"))
    } else if !outcome.surviving(Flags::SEVERE.without(raised)).contains(result) {
        Some("without their exception".into())
    } else {
        None
    }
}

/// Whether `fma` gave a product and a sum, in binary64. Outside glibc, a call is modelled as that too.
fn is_unfused(Request { mode, operands }: &Request, result: MathValue) -> bool {
    let [x, y, z] = [0, 1, 2].map(|index| float(&operands[index]).unwrap());
    let wide = |value: Float| value.convert(Format::BINARY64, mode.rounding).0;
    let product = BinaryOp::Mul.value(wide(x), wide(y), mode.rounding);
    let sum = BinaryOp::Add.value(product, wide(z), mode.rounding);
    result == MathValue::Float(sum.convert(x.format(), mode.rounding).0)
}

fn distance(
    function: F,
    format: Format,
    operands: &[MathValue],
    result: MathValue,
) -> Option<u128> {
    let (host, own) = (function.approximate(format, operands)?, float(&result)?);
    (!host.is_nan() && !own.is_nan()).then(|| host.ordinal().abs_diff(own.ordinal()))
}

fn shown(values: &[MathValue]) -> String {
    let text = |value: &MathValue| match value {
        MathValue::Float(value) => value.to_string(),
        MathValue::Int(value) => value.to_string(),
    };
    values.iter().map(text).collect::<Vec<_>>().join(", ")
}
