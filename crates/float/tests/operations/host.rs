//! The software operations against the host's hardware and library.
#![allow(unsafe_code)]

use floatproof_float::{
    BinaryOp, Flags, Float, Format, MathFunction, MathType, MathValue, Rounding,
};

use crate::samples;

#[test]
fn the_hardware_paths_agree_with_rounding_a_wider_result() {
    for format in [Format::BINARY32, Format::BINARY64] {
        let mut sample = samples(format, 1);
        let widen = |value: Float| value.convert(Format::BINARY128, Rounding::NearestEven).0;
        let narrow = |(value, flags): (Float, Flags)| {
            let (value, more) = value.convert(format, Rounding::NearestEven);
            (value, flags | more)
        };
        for _ in 0..100_000 {
            let (a, b) = (sample(), sample());
            for op in BinaryOp::ALL {
                let expected = narrow(op.apply(widen(a), widen(b), Rounding::NearestEven));
                assert_eq!(op.apply(a, b, Rounding::NearestEven), expected, "{a:?} {op:?} {b:?}");
                assert_eq!(op.value(a, b, Rounding::NearestEven), expected.0, "{a:?} {op:?} {b:?}");
            }
            assert_eq!(
                a.sqrt(Rounding::NearestEven),
                narrow(widen(a).sqrt(Rounding::NearestEven)),
                "{a:?}"
            );
        }
    }
}

#[test]
fn exact_math_functions_agree_with_the_host() {
    use MathType::Float as Real;
    let mut sample = samples(Format::BINARY64, 2);
    for &function in MathFunction::ALL
        .iter()
        .filter(|function| function.is_exact() && function.signature().result == Real)
    {
        let Some(address) = function.host_address(Format::BINARY64) else { continue };
        for turn in 0..20_000 {
            let (values, n) = ([sample(), sample(), sample()], turn % 4400 - 2200);
            let [x, y, z] = values.map(Float::to_f64);
            let [a, b, c] = values.map(MathValue::Float);
            // SAFETY: each arm gives the address the type that the function's signature states.
            let (operands, expected) = unsafe {
                use std::mem::transmute;
                match function.signature().operands {
                    [Real] => (vec![a], transmute::<usize, extern "C" fn(f64) -> f64>(address)(x)),
                    [Real, Real] => (
                        vec![a, b],
                        transmute::<usize, extern "C" fn(f64, f64) -> f64>(address)(x, y),
                    ),
                    [Real, Real, Real] => (
                        vec![a, b, c],
                        transmute::<usize, extern "C" fn(f64, f64, f64) -> f64>(address)(x, y, z),
                    ),
                    [Real, MathType::Int] => (
                        vec![a, MathValue::Int(n)],
                        transmute::<usize, extern "C" fn(f64, i32) -> f64>(address)(x, n as i32),
                    ),
                    _ => (
                        vec![a, MathValue::Int(n)],
                        transmute::<usize, extern "C" fn(f64, i64) -> f64>(address)(x, n),
                    ),
                }
            };
            let Some((MathValue::Float(result), _)) =
                function.evaluate(Format::BINARY64, Rounding::NearestEven, &operands)
            else {
                panic!("{function} was not evaluated")
            };
            // C leaves the sign of the first two's zero open, and glibc can get the third's wrong.
            let either_zero = expected == 0.0
                && result.is_zero()
                && matches!(
                    function,
                    MathFunction::Fmin | MathFunction::Fmax | MathFunction::Remainder
                );
            assert!(
                either_zero || result.canonical() == Float::from_f64(expected).canonical(),
                "{function}{operands:?} gave {result}, not {expected}"
            );
        }
    }
}

#[test]
fn integer_conversions_agree_with_the_host() {
    let mut sample = samples(Format::BINARY64, 3);
    for _ in 0..100_000 {
        let value = sample();
        let x = value.to_f64();
        let expected =
            (x > -2_147_483_649.0 && x < 2_147_483_648.0).then_some(u128::from(x as i32 as u32));
        assert_eq!(value.to_int(32, true, Rounding::TowardZero).0, expected, "{x}");
        let bits = value.bits();
        assert_eq!(
            Float::from_int(Format::BINARY32, bits, 64, true, Rounding::NearestEven).0.to_f32(),
            bits as i64 as f32
        );
    }
}

#[test]
fn approximate_functions_report_the_flags_of_the_host() {
    let evaluate = |name, text| {
        let (function, format) = MathFunction::from_name(name).unwrap();
        let x = Float::parse(format, text, Rounding::NearestEven).unwrap().0;
        match function.evaluate(format, Rounding::NearestEven, &[MathValue::Float(x)]) {
            Some((MathValue::Float(result), flags)) => {
                (result.to_string(), flags.without(Flags::INEXACT))
            }
            other => panic!("{name} gave {other:?}"),
        }
    };
    assert_eq!(evaluate("log", "0"), ("-inf".to_owned(), Flags::DIVIDE_BY_ZERO));
    assert_eq!(evaluate("acosf", "1.0000001"), ("nan".to_owned(), Flags::INVALID));
    assert_eq!(evaluate("exp", "0x1.62e42fefa39f0p9"), ("inf".to_owned(), Flags::OVERFLOW));
    assert_eq!(evaluate("exp", "-1000"), ("0".to_owned(), Flags::UNDERFLOW));
    if cfg!(target_arch = "x86_64") {
        assert_eq!(evaluate("exp2l", "0.5"), ("1.4142135623730950488".to_owned(), Flags::NONE));
    }
}

#[test]
fn x87_layout_round_trips() {
    assert_eq!(Float::one(Format::X87).to_x87(), 0x3fff_8000_0000_0000_0000);
    let mut sample = samples(Format::X87, 4);
    assert!((0..10_000).map(|_| sample()).all(|value| Float::from_x87(value.to_x87()) == value));
}
