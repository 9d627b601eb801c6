//! One operation and its exception, in words.

use floatproof_float::{BinaryOp, Float, MathFunction, Rounding};
use floatproof_load::{Loaded, operation_name, type_name};
use floatproof_program::interpreter::{Raised, Scalar};
use floatproof_program::{
    Cast, ContractPoint, IntOp, Kind, Op, Operation, Program, Signedness, Site, SiteId, Type,
};

/// The operation with its operands and its result, and what is wrong with the operands.
pub(crate) fn message_and_cause(program: &Program, raised: &Raised) -> (String, String) {
    let site = &program.sites[raised.check.site];
    let floats: Vec<Float> = raised.operands.iter().filter_map(|value| value.float()).collect();
    let expression = expression(site, &raised.operands);
    let result = raised.result.map(number).unwrap_or_default();
    let ty = type_name(site.ty);
    match raised.check.kind {
        Kind::Invalid if site.ty == Type::Int(32) || site.ty == Type::Int(64) => {
            (format!("{expression} has no integer result"), format!("does not fit a {ty}"))
        }
        Kind::Invalid => (format!("{expression} is NaN"), why_invalid(site, &floats).into()),
        Kind::DivideByZero => {
            let cause = match site.operation {
                Operation::Float(_) => "divisor is zero",
                Operation::Math(MathFunction::Pow) => "zero to a negative power",
                _ if floats.iter().all(|value| value.is_zero()) => "argument is zero",
                _ => "argument is at a pole",
            };
            (format!("{expression} is {result}"), cause.into())
        }
        Kind::Overflow => {
            (format!("{expression} overflows"), format!("result is too large for {ty}"))
        }
        Kind::Underflow => (
            format!("{expression} underflows to {result}"),
            format!("result is too small for {ty} to keep its precision"),
        ),
        Kind::Subnormal => (
            format!("{expression} is the subnormal {result}"),
            format!("result is below the least normal {ty}"),
        ),
        Kind::Conversion => {
            let target = integer_name(program, raised);
            let cause = if floats.iter().any(|value| value.is_nan()) {
                "value is NaN"
            } else {
                "value is out of range"
            };
            // The shortest decimal of 2^31 as a float is 2147483600, which would fit.
            let whole = floats.first().filter(|it| it.is_integer() && it.abs().to_f64() < 1e20);
            let value = whole.and_then(|it| it.to_int(128, true, Rounding::TowardZero).0);
            let value = value.map_or(expression, |bits| (bits as i128).to_string());
            (format!("{value} does not fit {target}"), cause.into())
        }
        Kind::Integer => match (site.operation, raised.operands.get(1).map(|value| value.bits())) {
            (Operation::Int(IntOp::Div(_) | IntOp::Rem(_)), Some(0)) => {
                (format!("{expression} divides an integer by zero"), "divisor is zero".into())
            }
            _ => (format!("{expression} overflows"), format!("result does not fit a {ty}")),
        },
        Kind::Assert => ("an assertion fails".into(), "condition is false".into()),
        Kind::Contract => ("a contract is broken".into(), "condition is false".into()),
    }
}

/// The same for the site of a contract.
pub(crate) fn broken_contract(loaded: &Loaded, site: SiteId) -> Option<(String, String)> {
    let program = &loaded.project.program;
    let contract = program.contracts.get(&site)?;
    let stated = &loaded.assumptions[contract.statement].shown;
    let (message, cause) = match contract.point {
        ContractPoint::Return => (
            format!("`{}` does not ensure `{stated}`", program.sites[site].function),
            "it is false at the return",
        ),
        ContractPoint::Call(entry) => (
            format!(
                "a call of `{}` breaks the assumption `{stated}`",
                program.functions[entry].name
            ),
            "it is false at this call",
        ),
        ContractPoint::Write => {
            (format!("a write breaks the assumption `{stated}`"), "it is left false")
        }
    };
    Some((message, cause.into()))
}

fn expression(site: &Site, operands: &[Scalar]) -> String {
    let show = |&value: &Scalar| match site.operation {
        Operation::Int(IntOp::Div(signedness) | IntOp::Rem(signedness)) => {
            value.extended(signedness).to_string()
        }
        _ => number(value),
    };
    let shown: Vec<String> = operands.iter().map(show).collect();
    match (site.operation, operands.iter().find_map(|value| value.float())) {
        (Operation::Math(function), Some(value)) => {
            format!("{}({})", function.c_name(value.format()), shown.join(", "))
        }
        (Operation::Float(_), _) if shown.len() == 3 => format!("fma({})", shown.join(", ")),
        (Operation::Narrow, _) => operation_name(site) + &shown.concat(),
        _ => shown.join(&format!(" {} ", operation_name(site))),
    }
}

pub(crate) fn number(value: Scalar) -> String {
    match value.float() {
        Some(float) if float.is_nan() => "NaN".into(),
        Some(float) => float.to_string(),
        None => value.extended(Signedness::Signed).to_string(),
    }
}

fn why_invalid(site: &Site, operands: &[Float]) -> &'static str {
    use MathFunction::*;
    let first = operands.first().map_or(0.0, |value| value.to_f64());
    match site.operation {
        _ if operands.iter().any(|value| value.is_signalling()) => "operand is a signalling NaN",
        _ if operands.len() == 3 && operands[..2].iter().any(|it| it.is_zero()) => {
            "zero times infinity"
        }
        Operation::Float(BinaryOp::Add | BinaryOp::Sub) => "infinities cancel",
        Operation::Float(BinaryOp::Mul) => "zero times infinity",
        Operation::Float(BinaryOp::Div) if first.is_infinite() => "both operands are infinite",
        Operation::Float(BinaryOp::Div) => "both operands are zero",
        Operation::Math(Acos | Asin | Atanh) if first > 0.0 => "argument is above 1",
        Operation::Math(Acos | Asin | Atanh | Log1p) => "argument is below -1",
        Operation::Math(Acosh) => "argument is below 1",
        Operation::Math(Sqrt | Log | Log2 | Log10 | Y0 | Y1 | Yn) => "argument is negative",
        Operation::Math(Pow) => "negative base with a fractional exponent",
        Operation::Math(Fmod | Remainder) if first.is_finite() => "divisor is zero",
        Operation::Math(Tgamma) if first.is_finite() => "argument is a negative integer",
        _ if operands.iter().any(|value| value.is_infinite()) => "argument is infinite",
        _ => "argument is outside the domain",
    }
}

/// The type that a failed conversion was to, as `stdint.h` names it.
fn integer_name(program: &Program, raised: &Raised) -> String {
    let bodies = raised.stack.last().map(|frame| &program.functions[frame.function].body);
    let unsigned = bodies.iter().flat_map(|body| body.instructions()).any(|step| {
        step.site == Some(raised.check.site)
            && matches!(step.op, Op::Cast(Cast::FloatToInt(Signedness::Unsigned), _))
    });
    match program.sites[raised.check.site].ty {
        Type::Int(bits) => format!("{}int{bits}_t", if unsigned { "u" } else { "" }),
        other => type_name(other),
    }
}
