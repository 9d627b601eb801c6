//! An input as statements of C++.

use std::collections::BTreeSet;

use floatproof_environment::{is_constructor, is_vector};
use floatproof_float::Format;
use floatproof_program::{Call, Datum, Input, Program, Shape, Signedness, SourceTypeId, Type};

use super::{RESULT, Source, decimal};
use crate::image::Image;
use crate::layout::vector;
use crate::objects::last_part;
use crate::values::number;

/// The statements that make the calls. The last one leaves its value, if any, in [`RESULT`].
pub fn in_cpp(program: &Program, input: &Input) -> anyhow::Result<Vec<String>> {
    let mut writer = Writer {
        source: Source::new(program, input)?,
        names: BTreeSet::new(),
        current: Vec::new(),
    };
    writer
        .names
        .extend(writer.source.variables.values().cloned().chain([RESULT.into(), "turn".into()]));
    for (call, times, is_last) in writer.source.runs() {
        writer.call(call, times, is_last)?;
    }
    Ok(writer.source.lines)
}

struct Writer<'a> {
    source: Source<'a>,
    names: BTreeSet<String>,
    /// Each variable of an object that has been declared, and the expression for that object now.
    current: Vec<(String, String)>,
}

impl Writer<'_> {
    fn new_name(&mut self, wanted: &str) -> String {
        let mut numbered =
            [wanted.to_owned()].into_iter().chain((2..).map(|it| format!("{wanted}_{it}")));
        numbered.find(|it| self.names.insert(it.clone())).unwrap_or_default()
    }

    /// The name for a new object. C++ cannot declare one name twice.
    fn declare(&mut self, variable: &str) -> String {
        if self.current.iter().any(|it| it.0 == variable) {
            self.new_name(variable)
        } else {
            variable.into()
        }
    }

    fn object(&self, variable: &str) -> String {
        self.current.iter().rfind(|it| it.0 == variable).map_or(variable, |it| &it.1).to_owned()
    }

    fn call(&mut self, call: &Call, times: usize, is_last: bool) -> anyhow::Result<()> {
        let program = self.source.program;
        let function = &program.functions[call.function];
        let made = program.callers.drivers.get(&call.function).and_then(|it| it.made);
        let made =
            made.map(|(instance, at)| (self.source.variables[&instance].clone(), instance, at));
        let has_receiver = function.source_parameters.first().is_some_and(|it| it.name == "this");
        let (mut arguments, mut declared) = (Vec::new(), None);
        for (at, parameter) in function.source_parameters.iter().enumerate() {
            let (ty, image) = (parameter.source_type, self.source.argument(function, call, at));
            let is_pointer =
                program.source_types[ty].name.ends_with('*') && !(has_receiver && at == 0);
            let target = program.source_types[ty].pointee();
            let object = match (self.source.variable(call, at), &made) {
                (Some(variable), Some((_, instance, Some(own)))) if *own == at => {
                    let name = self.declare(&variable);
                    let is_stored =
                        target.is_some_and(|it| program.source_types[it].pointee().is_some());
                    let ty = &program.callers.object_types[instance.ty].name;
                    if is_stored {
                        self.source.lines.push(format!("{ty} *{name} = nullptr;"));
                    } else if !(has_receiver && at == 0)
                        || last_part(&function.name) != last_part(ty)
                    {
                        let (Some(target), Datum::Object(id)) =
                            (target, image.load(0, Type::Pointer))
                        else {
                            return Err(self.source.refusal(parameter.source_type));
                        };
                        let value = self.value(target, &self.source.object(id), 0, &name)?;
                        self.source.lines.push(format!("{ty} {name} = {value};"));
                    } else {
                        declared = Some(format!("{ty} {name}"));
                    }
                    self.current.push((
                        variable,
                        if is_stored { format!("(*{name})") } else { name.clone() },
                    ));
                    name
                }
                (Some(variable), _) => self.object(&variable),
                (None, _) if at == 0 && is_constructor(&function.name) => String::new(),
                (None, _) => {
                    let value = self.value(
                        ty,
                        &image,
                        0,
                        if at == 0 && has_receiver { "object" } else { &parameter.name },
                    )?;
                    arguments.push(value);
                    continue;
                }
            };
            arguments.push(if is_pointer { format!("&{object}") } else { object });
        }
        let rest = arguments[usize::from(has_receiver)..].join(", ");
        let expression = match (declared, has_receiver) {
            (Some(declared), _) if rest.is_empty() => declared,
            (Some(declared), _) => format!("{declared}({rest})"),
            (None, true) if is_constructor(&function.name) => {
                format!("{}({rest})", function.name.rsplit_once("::").map_or("", |it| it.0))
            }
            (None, true) => format!("{}.{}({rest})", arguments[0], last_part(&function.name)),
            (None, false) => format!("{}({rest})", function.name),
        };
        let line = match made {
            Some((variable, instance, None)) if !is_last => {
                let (name, declared) =
                    (self.declare(&variable), &program.callers.object_types[instance.ty].declared);
                let is_itself = function.source_result.is_some_and(|it| declared.contains(&it));
                self.current
                    .push((variable, if is_itself { name.clone() } else { format!("(*{name})") }));
                format!("auto {name} = {expression};")
            }
            Some((.., Some(_))) if !is_last => format!("{expression};"),
            _ if is_last && function.source_result.is_some() => {
                format!("[[maybe_unused]] auto &&{RESULT} = {expression};")
            }
            _ if times > 1 => format!("for (int turn = 0; turn < {times}; turn++) {expression};"),
            _ => format!("{expression};"),
        };
        self.source.lines.push(line);
        Ok(())
    }

    fn list(
        &mut self,
        element: SourceTypeId,
        image: &Image,
        start: u64,
        length: u64,
        name: &str,
    ) -> anyhow::Result<String> {
        let offsets = self.source.offsets(element, length)?.into_iter();
        let values = offsets.map(|at| self.value(element, image, start + at, name));
        Ok(format!("{{{}}}", values.collect::<anyhow::Result<Vec<_>>>()?.join(", ")))
    }

    /// The expression for a value. What it points to is declared first, under a name like `name`.
    fn value(
        &mut self,
        ty: SourceTypeId,
        image: &Image,
        offset: u64,
        name: &str,
    ) -> anyhow::Result<String> {
        let program = self.source.program;
        let declared = &program.source_types[ty];
        let scalar = declared.scalar().map(|it| image.load(offset, it));
        Ok(match (&declared.shape, scalar) {
            (Shape::Float(format), Some(Datum::Float(value))) => {
                let suffix = match *format {
                    Format::BINARY32 => "f",
                    Format::BINARY64 => "",
                    _ => "L",
                };
                match value.is_finite() {
                    true => decimal(value) + suffix,
                    false if value.is_nan() => "NAN".into(),
                    false => if value.is_negative() { "-INFINITY" } else { "INFINITY" }.into(),
                }
            }
            (Shape::Bool, Some(Datum::Int { bits, .. })) => (bits != 0).to_string(),
            (Shape::Enum(..), Some(value)) => {
                format!("{}({})", declared.name, number(value, Some(&declared.shape)).0)
            }
            (&Shape::Int(sign), Some(value)) => {
                number(value, Some(&declared.shape)).0
                    + if sign == Signedness::Unsigned { "u" } else { "" }
            }
            (Shape::Pointer { .. }, Some(Datum::Null)) => "nullptr".into(),
            (&Shape::Pointer { target: Some(target), nullable, .. }, Some(Datum::Object(id))) => {
                let (element, image) = (&program.source_types[target], self.source.object(id));
                let (name, count) = (
                    self.new_name(name),
                    self.source.input.objects[id].size.div_ceil(element.size.max(1)),
                );
                let line = match nullable {
                    true => format!(
                        "{} {name}[] = {};",
                        element.name,
                        self.list(target, &image, 0, count.max(1), &name)?
                    ),
                    false => format!(
                        "{} {name} = {};",
                        element.name,
                        self.value(target, &image, 0, &name)?
                    ),
                };
                self.source.lines.push(line);
                name
            }
            (&Shape::Array(element, Some(length)), _) => {
                self.list(element, image, offset, length, name)?
            }
            (Shape::Struct(_), _) if is_vector(&declared.name) => {
                let element = program
                    .leaf_at(ty, 0, None)
                    .and_then(|it| program.source_types[it.source_type?].pointee());
                let (Some(element), Some((id, length))) =
                    (element, vector(program, image, offset, ty))
                else {
                    return Err(self.source.refusal(ty));
                };
                self.list(
                    element,
                    &id.map(|it| self.source.object(it)).unwrap_or_default(),
                    0,
                    length,
                    name,
                )?
            }
            (Shape::Struct(_), _) if declared.name.starts_with("std::complex<") => {
                let part = program.leaf_at(ty, 0, None).ok_or_else(|| self.source.refusal(ty))?.ty;
                let half = |at| {
                    if let Datum::Float(it) = image.load(offset + at, part) {
                        decimal(it)
                    } else {
                        String::new()
                    }
                };
                format!("{}({}, {})", declared.name, half(0), half(declared.size / 2))
            }
            (Shape::Struct(fields), _)
                if !declared.name.starts_with("std::")
                    || declared.name.starts_with("std::array<") =>
            {
                let mut values = Vec::new();
                for field in fields {
                    anyhow::ensure!(field.bit_width.is_none(), self.source.refusal(ty));
                    values.push(self.value(
                        field.source_type,
                        image,
                        offset + field.bit_offset / 8,
                        &field.name,
                    )?);
                }
                format!("{{{}}}", values.join(", "))
            }
            _ => return Err(self.source.refusal(ty)),
        })
    }
}
