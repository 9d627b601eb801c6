//! Finding the location that a name stands for.

use anyhow::{Context, ensure};
use floatproof_program::{Field, GlobalId, Shape, SourceTypeId, Type};

use super::{Content, Location, MAX_OFFSET, PART_BYTES, Reader, Region, ordinal};
use crate::layout::{View, element, view, written_type};
use crate::syntax::{UNKNOWN_STUB, unique_name};
use crate::values::parse_raw_type;

/// What follows `name` in `path`, if that is nothing or steps.
fn after<'t>(path: &'t str, name: &str) -> Option<&'t str> {
    path.strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with(['.', '-', '[', '@']))
}

impl Reader<'_> {
    /// The location of `path` in the call with this index. Objects on the way to it are made.
    pub(super) fn resolve(&mut self, call: usize, path: &str) -> anyhow::Result<Location> {
        let (region, offset, content, mut rest) = self.base(call, path)?;
        let mut location = Location { region, offset, content };
        while !rest.is_empty() {
            (location, rest) = self.step(location, rest)?;
            ensure!(location.offset < MAX_OFFSET, "it lies too far out");
        }
        Ok(location)
    }

    /// Where a path starts, and its steps.
    fn base<'t>(
        &self,
        call: usize,
        path: &'t str,
    ) -> anyhow::Result<(Region, u64, Content, &'t str)> {
        if let Some((_, number)) = path.split_once(" (draw ") {
            let (index, rest) = ordinal(number)?;
            return Ok((Region::Nondet(index), 0, Content::Unknown, rest.trim_start_matches(')')));
        }
        if let Some((name, rest)) = path.split_once("()#") {
            return self.stub_base(name, rest);
        }
        let function = &self.program.functions[self.functions[call]];
        for (index, parameter) in function.source_parameters.iter().enumerate() {
            let Some(rest) = after(path, &parameter.name) else { continue };
            let is_scalar = self.program.source_types[parameter.source_type].scalar().is_some();
            let content = match view(self.program, parameter) {
                View::Pointer(_, target) => Content::Pointer(target),
                View::Scalars(&[(only, _)]) if is_scalar => {
                    Content::Number(function.parameters[only])
                }
                _ => Content::Declared(parameter.source_type),
            };
            return Ok((Region::Parameter(call, index), 0, content, rest));
        }
        let (id, content, rest) = self.global(path.trim_start_matches("::"))?;
        Ok((Region::Global(id), 0, content, rest))
    }

    fn global<'t>(&self, path: &'t str) -> anyhow::Result<(GlobalId, Content, &'t str)> {
        let globals = self.program.globals.enumerated();
        let named =
            globals.filter_map(|(id, global)| Some((id, global, after(path, &global.name)?)));
        let best = named.min_by_key(|(_, global, rest)| (rest.len(), !global.external));
        let (id, global, rest) = best.context("there is no such parameter or global")?;
        Ok((id, global.source_type.map_or(Content::Unknown, Content::Declared), rest))
    }

    fn stub_base<'t>(
        &self,
        name: &str,
        text: &'t str,
    ) -> anyhow::Result<(Region, u64, Content, &'t str)> {
        let program = self.program;
        let mut stubs = program.functions.ids().filter(|&id| program.functions[id].is_stub());
        let stub = stubs.find(|&id| unique_name(program, id) == name);
        ensure!(stub.is_some() || name == UNKNOWN_STUB, "there is no such function without a body");
        let function = stub.map(|id| &program.functions[id]);
        let result = |part: u64| match function.and_then(|it| it.results.get(part as usize)) {
            Some(Type::Pointer) | None => Content::Unknown,
            Some(&ty) => Content::Number(ty),
        };
        let (nth, rest) = ordinal(text)?;
        Ok(if let Some(number) = rest.strip_prefix(" part ") {
            let (part, rest) = ordinal(number)?;
            (Region::Results(stub, nth), part * PART_BYTES, result(part), rest)
        } else if let Some(number) = rest.strip_prefix(" argument") {
            let (index, rest) = ordinal(number)?;
            let region = Region::WrittenArgument(stub, nth, index as usize);
            (region, 0, Content::Elements(written_type(program, stub, index as usize)), rest)
        } else if let Some(path) = rest.strip_prefix(' ') {
            let (id, content, rest) = self.global(path)?;
            (Region::WrittenGlobal(stub, nth, id), 0, content, rest)
        } else {
            let declared = function.and_then(|it| it.source_result);
            let pointer =
                declared.filter(|&id| program.source_types[id].scalar() == Some(Type::Pointer));
            (Region::Results(stub, nth), 0, pointer.map_or(result(0), Content::Declared), rest)
        })
    }

    /// Takes the first step of `steps`, and returns the others.
    fn step<'t>(
        &mut self,
        location: Location,
        steps: &'t str,
    ) -> anyhow::Result<(Location, &'t str)> {
        let token =
            |text: &'t str| text.split_at(text.find(['.', '-', '[', '@']).unwrap_or(text.len()));
        let number = |text: &str| text.parse::<u64>().ok().filter(|&number| number < MAX_OFFSET);
        let shape = match location.content {
            Content::Declared(id) => Some(&self.program.source_types[id].shape),
            _ => None,
        };
        let at = |offset: u64, content| Location {
            offset: location.offset.saturating_add(offset),
            content,
            ..location
        };
        if let Some(rest) = steps.strip_prefix("->") {
            let first = self.element_behind(location, 0)?;
            let (name, after_name) = token(rest);
            return Ok(if name.is_empty() {
                (first, rest)
            } else {
                (self.member(first, name)?, after_name)
            });
        }
        if let Some((name, rest)) = steps.strip_prefix('.').map(token) {
            return Ok((self.member(location, name)?, rest));
        }
        if let Some((raw, rest)) = steps.strip_prefix('@').map(token) {
            let parts =
                raw.split_once(':').and_then(|(offset, ty)| number(offset).zip(parse_raw_type(ty)));
            let (offset, ty) = parts.with_context(|| format!("`@{raw}` is no offset and type"))?;
            return Ok((at(offset, Content::Number(ty)), rest));
        }
        let index = steps.strip_prefix('[').and_then(|rest| rest.split_once(']'));
        let (index, rest) = index
            .and_then(|(index, rest)| Some((number(index)?, rest)))
            .with_context(|| format!("`{steps}` is no step"))?;
        Ok(match shape {
            Some(&Shape::Array(ty, _)) => {
                let size = self.program.source_types[ty].size;
                (at(index.saturating_mul(size), Content::Declared(ty)), rest)
            }
            _ => (self.element_behind(location, index)?, rest),
        })
    }

    fn member(&self, location: Location, name: &str) -> anyhow::Result<Location> {
        let found = match location.content {
            Content::Declared(id) => self.find_member(id, name),
            _ => None,
        };
        let (first_bit, content) = found.with_context(|| format!("there is no member `{name}`"))?;
        Ok(Location { offset: location.offset + first_bit / 8, content, ..location })
    }

    /// Looks in base classes and unnamed members too.
    fn find_member(&self, id: SourceTypeId, name: &str) -> Option<(u64, Content)> {
        let declared = &self.program.source_types[id];
        let in_field = |field: &Field| match field.bit_width {
            _ if field.name.is_empty() => {
                let (first_bit, content) = self.find_member(field.source_type, name)?;
                Some((field.bit_offset + first_bit, content))
            }
            _ if field.name != name => None,
            Some(width) => {
                Some((field.bit_offset, Content::Bits(field.bit_offset % 8, width.max(1))))
            }
            None => Some((field.bit_offset, Content::Declared(field.source_type))),
        };
        match (&declared.shape, name) {
            (Shape::Struct(fields) | Shape::Union(fields), _) => {
                let numbered = Field::numbered(fields, name);
                let numbered =
                    numbered.map(|it| (it.bit_offset, Content::Declared(it.source_type)));
                fields.iter().rev().find_map(in_field).or(numbered)
            }
            (&Shape::Complex(format), "re" | "im") => Some((
                u64::from(name == "im") * declared.size * 4,
                Content::Number(Type::Float(format)),
            )),
            _ => None,
        }
    }

    fn element_behind(&mut self, pointer: Location, index: u64) -> anyhow::Result<Location> {
        let (region, target) = match pointer.content {
            Content::Elements(target) => (pointer.region, target),
            _ => {
                self.follow(pointer, index + 1).map(|(id, target)| (Region::Object(id), target))?
            }
        };
        let (ty, size) = element(self.program, target);
        let content = ty.map_or(Content::Unknown, Content::Declared);
        Ok(Location { region, offset: index.saturating_mul(size), content })
    }
}
