//! Numbers and their types as text, and back.

use anyhow::Context;
use floatproof_float::{Float, Format, Rounding};
use floatproof_program::{Datum, Shape, Signedness, Type};

/// A number for programs, and for people. Both read back exactly.
pub fn number(value: Datum, shape: Option<&Shape>) -> (String, String) {
    let (width, bits) = match value {
        Datum::Float(value) if value.is_nan() && value.is_negative() => {
            return ("-nan".into(), "-nan".into());
        }
        Datum::Float(value) => return (value.to_hex(), value.to_string()),
        Datum::Int { width, bits } => (u32::from(width), bits),
        _ => return Default::default(),
    };
    let unsigned = match shape {
        Some(Shape::Int(sign) | Shape::Enum(sign, _)) => *sign == Signedness::Unsigned,
        _ => width == 1 || shape == Some(&Shape::Bool),
    };
    let signed = (bits << (128 - width)) as i128 >> (128 - width);
    let exact = if unsigned { bits.to_string() } else { signed.to_string() };
    let name = match shape {
        Some(Shape::Enum(_, names)) => names.iter().find(|(_, value)| value.to_string() == exact),
        _ => None,
    };
    (exact.clone(), name.map_or(exact, |(name, _)| name.clone()))
}

/// Reads a number. Without a type it gets one that holds it; a run converts that as it needs.
pub(crate) fn parse_number(text: &str, ty: Option<Type>) -> anyhow::Result<Datum> {
    let integer = text.parse::<u128>().ok().or(text.parse::<i128>().ok().map(|it| it as u128));
    let float = |format| {
        let (value, _) = Float::parse(format, text, Rounding::NearestEven).ok()?;
        Some(value.with_sign(text.starts_with('-')))
    };
    let value = match (ty, integer) {
        (Some(Type::Float(format)), _) => float(format).map(Datum::Float),
        (Some(Type::Pointer), _) | (Some(Type::Int(_)), None) => None,
        (_, Some(bits)) => {
            Some(Datum::fitted(Some(Datum::Int { width: 128, bits }), ty.unwrap_or(Type::Int(128))))
        }
        (None, None) => float(Format::BINARY128).map(Datum::Float),
    };
    value.with_context(|| format!("`{text}` is no value of its type"))
}

/// The name of a type in a step such as `@8:double`.
pub(crate) fn raw_type_name(ty: Type) -> String {
    match ty {
        Type::Int(width) => format!("int{width}"),
        Type::Float(Format::BINARY32) => "float".into(),
        Type::Float(Format::BINARY64) => "double".into(),
        Type::Float(format) => format.to_string(),
        Type::Pointer => "pointer".into(),
    }
}

pub(crate) fn parse_raw_type(name: &str) -> Option<Type> {
    let formats =
        [Format::BINARY16, Format::BINARY32, Format::BINARY64, Format::X87, Format::BINARY128];
    let mut all =
        formats.into_iter().map(Type::Float).chain([Type::Pointer]).chain((1..=128).map(Type::Int));
    all.find(|&ty| raw_type_name(ty) == name)
}
