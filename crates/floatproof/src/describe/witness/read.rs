//! From names and values to an input of the program as it is now.

use std::collections::BTreeMap;

use anyhow::{Context, bail, ensure};
use floatproof_program::{
    Call, Datum, Field, FunctionId, GlobalId, Id, Input, InputObject, InputObjectId, Program,
    Shape, SourceTypeId, StubCall, StubTarget, Type,
};
use floatproof_report::{Assignment, Witness};

use super::image::Image;
use super::values::{parse_number, parse_raw_type, scalar_type};
use super::{NEW, NULL, SAME_AS, UNKNOWN_FUNCTION, UNKNOWN_STUB, View};
use super::{element, is_function, unique_name, view, written_type};
use crate::load::Loaded;

/// No witness of ours comes near these; they keep a damaged one from using up the memory.
const MAX_COUNT: u64 = 1 << 22;
const MAX_OFFSET: u64 = 1 << 32;
/// The distance between the scalars that a stub returns, in their region.
const PART_BYTES: u64 = 16;

pub(super) fn input(loaded: &Loaded, witness: &Witness) -> anyhow::Result<Input> {
    let program = &loaded.project.program;
    let earlier =
        witness.calls.iter().map(|it| (&it.function, [&it.inputs, &it.memory], it.repeat));
    let last = (&witness.function, [&witness.inputs, &witness.memory], 1);
    let mut reader =
        Reader { program, functions: Vec::new(), regions: BTreeMap::new(), sizes: Vec::new() };
    let mut repeats = Vec::new();
    for (name, lists, repeat) in earlier.chain([last]) {
        let mut all = loaded.project.entries.iter().copied().chain(program.functions.ids());
        let is_named = |&id: &FunctionId| {
            let function = &program.functions[id];
            function.body.is_some() && (function.name == *name || function.symbol == *name)
        };
        reader
            .functions
            .push(all.find(is_named).with_context(|| format!("there is no function `{name}`"))?);
        for Assignment { name, value } in
            lists.into_iter().flatten().filter(|it| it.name != super::UNDEFINED_BITS)
        {
            reader.assign(name, value).with_context(|| format!("cannot set `{name}`"))?;
        }
        repeats.push(repeat);
    }
    let count = repeats.iter().fold(0usize, |sum, &repeat| sum.saturating_add(repeat));
    ensure!(count as u64 <= MAX_COUNT, "it has more than {MAX_COUNT} calls");
    let mut calls = Vec::new();
    for (index, repeat) in repeats.into_iter().enumerate() {
        calls.extend(std::iter::repeat_n(reader.call(index), repeat));
    }
    Ok(reader.finish(calls))
}

/// Something that holds values.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Region {
    /// A source parameter of a call, by their indices.
    Parameter(usize, usize),
    Global(GlobalId),
    /// What one call of a stub returns, and what it writes.
    Results(Option<FunctionId>, u64),
    WrittenArgument(Option<FunctionId>, u64, usize),
    WrittenGlobal(Option<FunctionId>, u64, GlobalId),
    Draw(u64),
    Object(InputObjectId),
}

/// What a name stands for.
#[derive(Clone, Copy)]
struct Place {
    region: Region,
    offset: u64,
    content: Content,
}

#[derive(Clone, Copy)]
enum Content {
    Declared(SourceTypeId),
    Pointer(Option<SourceTypeId>),
    /// What a pointer of the running program leads to.
    Elements(Option<SourceTypeId>),
    Number(Type),
    /// A bit-field, by its first bit from the place's offset and its width.
    Bits(u64, u8),
    Unknown,
}

struct Reader<'a> {
    program: &'a Program,
    /// The function of each call so far.
    functions: Vec<FunctionId>,
    regions: BTreeMap<Region, Image>,
    /// The size of each object.
    sizes: Vec<u64>,
}

/// The index that a number counted from 1 stands for, and what follows it.
fn ordinal(text: &str) -> anyhow::Result<(u64, &str)> {
    let (digits, rest) =
        text.split_at(text.find(|c: char| !c.is_ascii_digit()).unwrap_or(text.len()));
    let number = digits.parse::<u64>().ok().filter(|number| (1..=MAX_COUNT).contains(number));
    Ok((number.with_context(|| format!("`{digits}` is out of range"))? - 1, rest))
}

/// What follows `name` in `path`, if that is nothing or steps.
fn after<'t>(path: &'t str, name: &str) -> Option<&'t str> {
    path.strip_prefix(name).filter(|rest| rest.is_empty() || rest.starts_with(['.', '-', '[', '@']))
}

impl Reader<'_> {
    fn assign(&mut self, name: &str, text: &str) -> anyhow::Result<()> {
        let call = self.functions.len() - 1;
        let place = self.resolve(call, name)?;
        let Place { region, offset, content } = place;
        let value = if text == NULL {
            Datum::Null
        } else if text == UNKNOWN_FUNCTION {
            Datum::UnknownFunction
        } else if let Some(length) = text.strip_prefix(NEW) {
            let length = length.trim_end_matches(']').parse().context("its length is no number")?;
            return self.follow(place, length).map(drop);
        } else if let Some(path) = text.strip_prefix(SAME_AS) {
            let (call, path) = match path.strip_prefix("call ").and_then(|it| it.split_once(": ")) {
                Some((number, path)) => (call.min(ordinal(number)?.0 as usize), path),
                None => (call, path),
            };
            let pointer = self.resolve(call, path)?;
            Datum::Object(self.follow(pointer, 1)?.0)
        } else if let Content::Bits(first, width) = content {
            let Datum::Int { bits, .. } = parse_number(text, Some(Type::Int(width)))? else {
                unreachable!("an integer was asked for")
            };
            self.image(region).store_bits(offset * 8 + first, width, bits);
            return Ok(());
        } else {
            let ty = match content {
                Content::Declared(id) => {
                    Some(scalar_type(&self.program.source_types[id]).context("it is no number")?)
                }
                Content::Number(ty) => Some(ty),
                Content::Pointer(_) | Content::Elements(_) => Some(Type::Pointer),
                Content::Bits(..) | Content::Unknown => None,
            };
            parse_number(text, ty)?
        };
        if let Region::Object(id) = region {
            let end = offset + value.ty().bytes(self.program.target.pointer_bytes);
            self.sizes[id.index()] = self.sizes[id.index()].max(end);
        }
        self.image(region).store(offset, value);
        Ok(())
    }

    fn image(&mut self, region: Region) -> &mut Image {
        self.regions.entry(region).or_default()
    }

    fn resolve(&mut self, call: usize, path: &str) -> anyhow::Result<Place> {
        let (region, offset, content, mut rest) = self.root(call, path)?;
        let mut place = Place { region, offset, content };
        while !rest.is_empty() {
            (place, rest) = self.step(place, rest)?;
            ensure!(place.offset < MAX_OFFSET, "it lies too far out");
        }
        Ok(place)
    }

    /// Where a path starts, and its steps.
    fn root<'t>(
        &self,
        call: usize,
        path: &'t str,
    ) -> anyhow::Result<(Region, u64, Content, &'t str)> {
        if let Some((_, number)) = path.split_once(" (draw ") {
            let (index, rest) = ordinal(number)?;
            return Ok((Region::Draw(index), 0, Content::Unknown, rest.trim_start_matches(')')));
        }
        if let Some((name, rest)) = path.split_once("()#") {
            return self.stub_root(name, rest);
        }
        let function = &self.program.functions[self.functions[call]];
        for (index, parameter) in function.source_parameters.iter().enumerate() {
            let Some(rest) = after(path, &parameter.name) else { continue };
            let is_scalar =
                scalar_type(&self.program.source_types[parameter.source_type]).is_some();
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

    fn stub_root<'t>(
        &self,
        name: &str,
        text: &'t str,
    ) -> anyhow::Result<(Region, u64, Content, &'t str)> {
        let program = self.program;
        let mut stubs = program.functions.ids().filter(|&id| program.functions[id].body.is_none());
        let stub = stubs.find(|&id| unique_name(program, id) == name);
        ensure!(stub.is_some() || name == UNKNOWN_STUB, "there is no such function without a body");
        let function = stub.map(|id| &program.functions[id]);
        let result = |part: u64| match function.and_then(|it| it.results.get(part as usize)) {
            Some(Type::Pointer) | None => Content::Unknown,
            Some(&ty) => Content::Number(ty),
        };
        let (turn, rest) = ordinal(text)?;
        Ok(if let Some(number) = rest.strip_prefix(" part ") {
            let (part, rest) = ordinal(number)?;
            (Region::Results(stub, turn), part * PART_BYTES, result(part), rest)
        } else if let Some(number) = rest.strip_prefix(" argument") {
            let (index, rest) = ordinal(number)?;
            let region = Region::WrittenArgument(stub, turn, index as usize);
            (region, 0, Content::Elements(written_type(program, stub, index as usize)), rest)
        } else if let Some(path) = rest.strip_prefix(' ') {
            let (id, content, rest) = self.global(path)?;
            (Region::WrittenGlobal(stub, turn, id), 0, content, rest)
        } else {
            let declared = function.and_then(|it| it.source_result);
            let pointer = declared
                .filter(|&id| scalar_type(&program.source_types[id]) == Some(Type::Pointer));
            (Region::Results(stub, turn), 0, pointer.map_or(result(0), Content::Declared), rest)
        })
    }

    /// Takes the first step of `steps`, and returns the others.
    fn step<'t>(&mut self, place: Place, steps: &'t str) -> anyhow::Result<(Place, &'t str)> {
        let token =
            |text: &'t str| text.split_at(text.find(['.', '-', '[', '@']).unwrap_or(text.len()));
        let number = |text: &str| text.parse::<u64>().ok().filter(|&number| number < MAX_OFFSET);
        let shape = match place.content {
            Content::Declared(id) => Some(&self.program.source_types[id].shape),
            _ => None,
        };
        let at = |offset: u64, content| Place {
            offset: place.offset.saturating_add(offset),
            content,
            ..place
        };
        if let Some(rest) = steps.strip_prefix("->") {
            let first = self.element_behind(place, 0)?;
            let (name, after_name) = token(rest);
            return Ok(if name.is_empty() {
                (first, rest)
            } else {
                (self.member(first, name)?, after_name)
            });
        }
        if let Some((name, rest)) = steps.strip_prefix('.').map(token) {
            return Ok((self.member(place, name)?, rest));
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
            _ => (self.element_behind(place, index)?, rest),
        })
    }

    fn member(&self, place: Place, name: &str) -> anyhow::Result<Place> {
        let found = match place.content {
            Content::Declared(id) => self.find_member(id, name),
            _ => None,
        };
        let (first_bit, content) = found.with_context(|| format!("there is no member `{name}`"))?;
        Ok(Place { offset: place.offset + first_bit / 8, content, ..place })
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
                fields.iter().rev().find_map(in_field)
            }
            (&Shape::Complex(format), "re" | "im") => Some((
                u64::from(name == "im") * declared.size * 4,
                Content::Number(Type::Float(format)),
            )),
            _ => None,
        }
    }

    fn element_behind(&mut self, pointer: Place, index: u64) -> anyhow::Result<Place> {
        let (region, target) = match pointer.content {
            Content::Elements(target) => (pointer.region, target),
            _ => {
                self.follow(pointer, index + 1).map(|(id, target)| (Region::Object(id), target))?
            }
        };
        let (ty, size) = element(self.program, target);
        let content = ty.map_or(Content::Unknown, Content::Declared);
        Ok(Place { region, offset: index.saturating_mul(size), content })
    }

    /// The object that a pointer leads to, made or grown to this length, and its declared type.
    fn follow(
        &mut self,
        pointer: Place,
        length: u64,
    ) -> anyhow::Result<(InputObjectId, Option<SourceTypeId>)> {
        let target = match pointer.content {
            Content::Pointer(target) => target,
            Content::Unknown | Content::Number(Type::Pointer) => None,
            Content::Declared(id) => match self.program.source_types[id].shape {
                Shape::Pointer { target, .. } => target,
                _ => bail!("it is no pointer"),
            },
            Content::Number(_) | Content::Bits(..) | Content::Elements(_) => {
                bail!("it is no pointer")
            }
        };
        let size = length.saturating_mul(element(self.program, target).1);
        ensure!(size <= MAX_OFFSET, "it is too long");
        let id = match self.image(pointer.region).load(pointer.offset, Type::Pointer) {
            Datum::Object(id) => id,
            _ => self.new_object(0, Image::default()),
        };
        self.image(pointer.region).store(pointer.offset, Datum::Object(id));
        self.sizes[id.index()] = self.sizes[id.index()].max(size);
        Ok((id, target))
    }

    fn new_object(&mut self, size: u64, image: Image) -> InputObjectId {
        let id = InputObjectId::new(self.sizes.len());
        self.sizes.push(size);
        self.regions.insert(Region::Object(id), image);
        id
    }

    fn call(&mut self, call: usize) -> Call {
        let program = self.program;
        let function = &program.functions[self.functions[call]];
        let size = |ty: SourceTypeId| program.source_types[ty].size;
        let mut arguments: Vec<Option<Datum>> = vec![None; function.parameters.len()];
        for (index, parameter) in function.source_parameters.iter().enumerate() {
            let image = self.regions.remove(&Region::Parameter(call, index));
            match (view(program, parameter), image) {
                (View::Pointer(index, _), Some(image)) => {
                    arguments[index] = Some(image.load(0, Type::Pointer))
                }
                (View::Pointer(index, target), None) if is_function(program, target) => {
                    arguments[index] = Some(Datum::UnknownFunction);
                }
                (View::Pointer(index, target), None) => {
                    let id = self.new_object(element(program, target).1, Image::default());
                    arguments[index] = Some(Datum::Object(id));
                }
                (View::Copy(index), image) => {
                    let id =
                        self.new_object(size(parameter.source_type), image.unwrap_or_default());
                    arguments[index] = Some(Datum::Object(id));
                }
                (View::Scalars(parts), image) => {
                    let image = image.unwrap_or_default();
                    for &(index, offset) in parts {
                        arguments[index] = Some(image.load(offset, function.parameters[index]));
                    }
                }
            }
        }
        // A pointer that no source parameter names leads to room for the result.
        let complete = |(given, &ty): (Option<Datum>, &Type)| match (given, ty) {
            (None, Type::Pointer) => Datum::Object(
                self.new_object(function.source_result.map_or(0, size), Image::default()),
            ),
            _ => Datum::fitted(given, ty),
        };
        let arguments = arguments.into_iter().zip(&function.parameters).map(complete).collect();
        Call { function: self.functions[call], arguments }
    }

    fn finish(self, calls: Vec<Call>) -> Input {
        let objects =
            self.sizes.iter().map(|&size| InputObject { size, cells: Vec::new() }).collect();
        let mut input = Input { calls, objects, ..Input::default() };
        let mut stubs: BTreeMap<Option<FunctionId>, Vec<StubCall>> = BTreeMap::new();
        for (region, image) in self.regions {
            let cells = image.into_cells();
            let (function, turn, target) = match region {
                Region::Results(function, turn) => (function, turn, None),
                Region::WrittenArgument(function, turn, index) => {
                    (function, turn, Some(StubTarget::Argument(index)))
                }
                Region::WrittenGlobal(function, turn, id) => {
                    (function, turn, Some(StubTarget::Global(id)))
                }
                Region::Global(id) => {
                    input.globals.extend(cells.into_iter().map(|cell| (id, cell)));
                    continue;
                }
                Region::Object(id) => {
                    input.objects[id].cells = cells;
                    continue;
                }
                Region::Draw(index) => {
                    cells
                        .first()
                        .into_iter()
                        .for_each(|cell| put(&mut input.draws, index, cell.value));
                    continue;
                }
                Region::Parameter(..) => continue,
            };
            let records = stubs.entry(function).or_default();
            let idle = StubCall { function, results: Vec::new(), writes: Vec::new() };
            records.resize(records.len().max(turn as usize + 1), idle);
            let record = &mut records[turn as usize];
            for cell in cells {
                match target {
                    Some(target) => record.writes.push((target, cell)),
                    None => put(&mut record.results, cell.offset / PART_BYTES, cell.value),
                }
            }
        }
        input.stub_calls = stubs.into_values().flatten().collect();
        input
    }
}

/// Sets one of a list of values. A run takes those that are skipped as zero.
fn put(values: &mut Vec<Datum>, index: u64, value: Datum) {
    values.resize(values.len().max(index as usize + 1), Datum::Null);
    values[index as usize] = value;
}
