//! From names and values to an input of the program as it is now.

mod assemble;
mod path;

use std::collections::BTreeMap;

use anyhow::{Context, bail, ensure};
use floatproof_program::{
    Datum, FunctionId, GlobalId, Id, Input, InputObjectId, Program, Rules, Shape, SourceTypeId,
    Type,
};
use floatproof_report::{Assignment, Witness};

use crate::image::Image;
use crate::layout::element;
use crate::objects;
use crate::syntax::{NEW, NULL, PLUS, SAME_AS, UNDEFINED_BITS, UNKNOWN_FUNCTION};
use crate::values::parse_number;

/// No witness of ours comes near these; they keep a damaged one from using up the memory.
const MAX_COUNT: u64 = 1 << 22;
const MAX_OFFSET: u64 = 1 << 32;
/// The distance between the scalars that a stub returns, in their region.
const PART_BYTES: u64 = 16;

/// The input that a witness names. An entry is preferred to another function of its name.
pub fn parse_witness(program: &Program, rules: &Rules, witness: &Witness) -> anyhow::Result<Input> {
    let earlier =
        witness.calls.iter().map(|it| (&it.function, [&it.inputs, &it.memory], it.repeat));
    let last = (&witness.function, [&witness.inputs, &witness.memory], 1);
    let mut reader =
        Reader { program, functions: Vec::new(), regions: BTreeMap::new(), sizes: Vec::new() };
    let mut repeats = Vec::new();
    for (name, lists, repeat) in earlier.chain([last]) {
        let mut all = rules.entries.iter().copied().chain(program.functions.ids());
        let (marks, values): (Vec<_>, Vec<_>) =
            lists.into_iter().flatten().partition(|it| objects::is_mark(it));
        let is_named = |&id: &FunctionId| {
            let function = &program.functions[id];
            !function.is_generated()
                && (function.name == *name || function.symbol == *name)
                && objects::marks(program, id).iter().eq(marks.iter().copied())
        };
        reader
            .functions
            .push(all.find(is_named).with_context(|| format!("there is no function `{name}`"))?);
        for Assignment { name, value } in values.into_iter().filter(|it| it.name != UNDEFINED_BITS)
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
    Nondet(u64),
    Object(InputObjectId),
}

/// What a name stands for.
#[derive(Clone, Copy)]
struct Location {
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
    /// A bit-field, by its first bit from the location's offset and its width.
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

impl Reader<'_> {
    fn assign(&mut self, name: &str, text: &str) -> anyhow::Result<()> {
        let call = self.functions.len() - 1;
        let location = self.resolve(call, name)?;
        let Location { region, offset, content } = location;
        let value = if text == NULL {
            Datum::Null
        } else if text == UNKNOWN_FUNCTION {
            Datum::UnknownFunction
        } else if let Some(length) = text.strip_prefix(NEW) {
            let length = length.trim_end_matches(']').parse().context("its length is no number")?;
            return self.follow(location, length).map(drop);
        } else if let Some(path) = text.strip_prefix(SAME_AS) {
            let (call, path) = match path.strip_prefix("call ").and_then(|it| it.split_once(": ")) {
                Some((number, path)) => (call.min(ordinal(number)?.0 as usize), path),
                None => (call, path),
            };
            let (path, bytes) = path.split_once(PLUS).unwrap_or((path, "0"));
            let pointer = self.resolve(call, path)?;
            match (self.follow(pointer, 1)?.0, bytes.parse().context("its distance is no number")?)
            {
                (id, 0) => Datum::Object(id),
                (id, bytes) => Datum::Within(id, bytes),
            }
        } else if let Content::Bits(first, width) = content {
            let Datum::Int { bits, .. } = parse_number(text, Some(Type::Int(width)))? else {
                unreachable!("an integer was asked for")
            };
            self.image(region).store_bits(offset * 8 + first, width, bits);
            return Ok(());
        } else {
            let ty = match content {
                Content::Declared(id) => {
                    Some(self.program.source_types[id].scalar().context("it is no number")?)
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

    /// The object that a pointer leads to, made or grown to this length, and its declared type.
    fn follow(
        &mut self,
        pointer: Location,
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
}
