//! An input as statements of Rust, for a test inside the crate.

use floatproof_environment::is_of_library;
use floatproof_float::Format;
use floatproof_program::{Call, Datum, Field, Input, Program, Shape, SourceTypeId, Type};

use super::{RESULT, Source, decimal};
use crate::image::Image;
use crate::objects::last_part;
use crate::values::number;

/// The statements that make the calls. The last one leaves its value in [`RESULT`].
pub fn in_rust(program: &Program, input: &Input) -> anyhow::Result<Vec<String>> {
    let mut source = Source::new(program, input)?;
    for (call, times, is_last) in source.runs() {
        let (function, expression) =
            (&program.functions[call.function], expression(&source, call)?);
        let made = program.callers.drivers.get(&call.function).and_then(|it| it.made);
        source.lines.push(match made {
            _ if is_last => format!("let {RESULT} = {expression};"),
            Some((instance, _)) => {
                let result = function.source_result.map_or("", |it| &program.source_types[it].name);
                // An error need not be one that `unwrap` can print.
                let unwrapped = match result.split('<').next() {
                    Some("core::result::Result") => ".ok().unwrap()",
                    Some("core::option::Option") => ".unwrap()",
                    _ => "",
                };
                format!("let mut {} = {expression}{unwrapped};", source.variables[&instance])
            }
            None if times > 1 => format!("for _ in 0..{times} {{ let _ = {expression}; }}"),
            None => format!("let _ = {expression};"),
        });
    }
    Ok(source.lines)
}

/// A path from the root of the crate, without arguments in angle brackets.
fn path(name: &str) -> String {
    let own = last_part(name);
    let owner = name.rfind(&format!("::{own}")).map_or("", |at| &name[..at]);
    let owner = owner.trim_start_matches('<').split(['<', ' ']).next().unwrap_or_default();
    format!("crate{}::{own}", owner.find("::").map_or("", |at| &owner[at..]))
}

fn expression(source: &Source<'_>, call: &Call) -> anyhow::Result<String> {
    let function = &source.program.functions[call.function];
    let has_receiver = function.source_parameters.first().is_some_and(|it| it.name == "self");
    let mut arguments = Vec::new();
    for (at, parameter) in function.source_parameters.iter().enumerate() {
        let ty = parameter.source_type;
        arguments.push(match source.variable(call, at) {
            Some(variable) if has_receiver && at == 0 => variable,
            Some(variable) => {
                format!("{}{variable}", borrow(&source.program.source_types[ty].name))
            }
            None => value(source, ty, &source.argument(function, call, at), 0)?,
        });
    }
    Ok(match &arguments[..] {
        [receiver, rest @ ..] if has_receiver => {
            let is_variable =
                receiver.chars().all(|it| it.is_alphabetic() || it == '_' || it.is_numeric());
            let receiver = if is_variable { receiver.clone() } else { format!("({receiver})") };
            format!("{receiver}.{}({})", last_part(&function.name), rest.join(", "))
        }
        _ => format!("{}({})", path(&function.name), arguments.join(", ")),
    })
}

/// What makes a value of a type from the one that it refers to.
fn borrow(ty: &str) -> &'static str {
    ["&mut ", "&"].into_iter().find(|it| ty.starts_with(it)).unwrap_or_default()
}

fn list(
    source: &Source<'_>,
    element: SourceTypeId,
    image: &Image,
    start: u64,
    length: u64,
) -> anyhow::Result<String> {
    let offsets = source.offsets(element, length)?.into_iter();
    let values = offsets.map(|at| value(source, element, image, start + at));
    Ok(format!("[{}]", values.collect::<anyhow::Result<Vec<_>>>()?.join(", ")))
}

fn value(
    source: &Source<'_>,
    ty: SourceTypeId,
    image: &Image,
    offset: u64,
) -> anyhow::Result<String> {
    let declared = &source.program.source_types[ty];
    let (name, scalar) =
        (declared.name.as_str(), declared.scalar().map(|it| image.load(offset, it)));
    let field = |it: &Field| value(source, it.source_type, image, offset + it.bit_offset / 8);
    let fields = |all: &[Field]| all.iter().map(field).collect::<anyhow::Result<Vec<_>>>();
    Ok(match (&declared.shape, scalar) {
        (Shape::Float(format), Some(Datum::Float(value))) => {
            let ty = if *format == Format::BINARY32 { "f32" } else { "f64" };
            match value.is_finite() {
                true => format!("{}_{ty}", decimal(value)),
                false if value.is_nan() => format!("{ty}::NAN"),
                false => format!("{ty}::{}INFINITY", if value.is_negative() { "NEG_" } else { "" }),
            }
        }
        (Shape::Bool, Some(Datum::Int { bits, .. })) => (bits != 0).to_string(),
        (Shape::Enum(..), Some(value)) => {
            format!("{}::{}", path(name), number(value, Some(&declared.shape)).1)
        }
        (Shape::Int(_), Some(Datum::Int { bits, .. })) if name == "char" => {
            format!("'\\u{{{bits:x}}}'")
        }
        (Shape::Int(_), Some(value)) => number(value, Some(&declared.shape)).0,
        (&Shape::Pointer { target: Some(target), .. }, Some(Datum::Object(id)))
            if name.starts_with('&') =>
        {
            format!("{}{}", borrow(name), value(source, target, &source.object(id), 0)?)
        }
        (&Shape::Array(element, Some(length)), _) => list(source, element, image, offset, length)?,
        (Shape::Struct(all), _) if name.starts_with('(') => {
            format!("({},)", fields(all)?.join(", "))
        }
        (Shape::Struct(all), _) if name.starts_with('&') && name.contains('[') => {
            let [data, length] = &all[..] else { return Err(source.refusal(ty)) };
            let element = source.program.source_types[data.source_type]
                .pointee()
                .ok_or_else(|| source.refusal(ty))?;
            let word = Type::Int(8 * source.program.target.pointer_bytes);
            let elements = match image.load(offset + data.bit_offset / 8, Type::Pointer) {
                Datum::Object(id) => source.object(id),
                _ => Image::default(),
            };
            let Datum::Int { bits, .. } = image.load(offset + length.bit_offset / 8, word) else {
                return Err(source.refusal(ty));
            };
            format!("{}{}", borrow(name), list(source, element, &elements, 0, bits as u64)?)
        }
        (Shape::Struct(all), _)
            if !is_of_library(name) && (declared.size == 0 || !all.is_empty()) =>
        {
            let named = all
                .iter()
                .zip(fields(all)?)
                .map(|(it, value)| format!("{}: {value}", it.name.trim_start_matches("__")));
            format!("{} {{ {} }}", path(name), Vec::from_iter(named).join(", "))
        }
        _ => return Err(source.refusal(ty)),
    })
}
