//! LLVM's types, and where their parts lie in memory.

use std::sync::Arc;

use floatproof_float::Format;
use floatproof_program::Type;

/// An aggregate with more scalars than this is never held in values.
const MAX_SCALARS: u64 = 512;

/// An LLVM type.
#[derive(Clone, Debug, PartialEq)]
pub enum Ty {
    /// `void`
    Void,
    /// An integer with this many bits.
    Int(u32),
    /// A floating-point number.
    Float(Format),
    /// A pointer, typed or opaque.
    Pointer,
    /// `[N x T]`
    Array(u64, Arc<Ty>),
    /// `<N x T>`
    Vector(u64, Arc<Ty>),
    /// A struct.
    Record(Arc<Record>),
    /// `metadata`
    Metadata,
    /// An opaque struct, or a type that is not modelled.
    Unknown,
}

/// A struct type.
#[derive(Clone, Debug, PartialEq)]
pub struct Record {
    /// Its name; empty for a literal type.
    pub name: String,
    /// Its fields, with their byte offsets.
    pub fields: Vec<(u64, Ty)>,
    size: u64,
    alignment: u64,
    /// The number of types in its tree, which bounds the work of visiting them.
    weight: u64,
}

impl Ty {
    /// The program's type for a scalar.
    pub fn scalar(&self) -> Option<Type> {
        match *self {
            Ty::Int(bits @ 1..=128) => Some(Type::Int(bits as u8)),
            Ty::Float(format) => Some(Type::Float(format)),
            Ty::Pointer => Some(Type::Pointer),
            _ => None,
        }
    }

    fn weight(&self) -> u64 {
        match self {
            Ty::Array(count, element) | Ty::Vector(count, element) => {
                element.weight().saturating_mul(*count).saturating_add(1)
            }
            Ty::Record(record) => record.weight,
            _ => 1,
        }
    }
}

/// A target's sizes and alignments.
#[derive(Clone, Debug)]
pub struct Layout {
    /// Whether the most significant byte comes first.
    pub big_endian: bool,
    /// The size of a pointer.
    pub pointer_bytes: u8,
    /// The kind (`i`, `f`, `v` or `p`), the bits and the alignment in bytes. Later rows win.
    alignments: Vec<(char, u64, u64)>,
}

impl Layout {
    /// Reads a `target datalayout` string.
    pub fn parse(text: &str) -> Self {
        let alignments = vec![('i', 8, 1), ('i', 16, 2), ('i', 32, 4), ('i', 64, 4)];
        let mut layout = Self { big_endian: false, pointer_bytes: 8, alignments };
        for rule in text.split('-') {
            let mut letters = rule.chars();
            let kind = letters.next().unwrap_or_default();
            let numbers: Vec<u16> =
                letters.as_str().split(':').map(|number| number.parse().unwrap_or(0)).collect();
            match (kind, &numbers[..]) {
                ('E', _) => layout.big_endian = true,
                ('p', &[0, bits @ 8..=64, alignment, ..]) => {
                    layout.pointer_bytes = (bits / 8) as u8;
                    layout.alignments.push(('p', bits.into(), u64::from(alignment / 8).max(1)));
                }
                ('i' | 'f' | 'v', &[bits, alignment, ..]) => {
                    layout.alignments.push((kind, bits.into(), u64::from(alignment / 8).max(1)));
                }
                _ => {}
            }
        }
        layout
    }

    /// The struct with these fields.
    pub fn record(&self, name: &str, types: Vec<Ty>, packed: bool) -> Ty {
        let mut record =
            Record { name: name.to_owned(), fields: Vec::new(), size: 0, alignment: 1, weight: 1 };
        for ty in types {
            let alignment = if packed { 1 } else { self.alignment(&ty) };
            let offset = round_up(record.size, alignment);
            record.size = offset.saturating_add(self.size(&ty));
            record.alignment = record.alignment.max(alignment);
            record.weight = record.weight.saturating_add(ty.weight());
            record.fields.push((offset, ty));
        }
        record.size = round_up(record.size, record.alignment);
        Ty::Record(Arc::new(record))
    }

    /// The distance between the elements of an array of this type.
    pub fn size(&self, ty: &Ty) -> u64 {
        match ty {
            Ty::Array(count, element) => self.size(element).saturating_mul(*count),
            Ty::Record(record) => record.size,
            _ => round_up(self.bits(ty).div_ceil(8), self.alignment(ty)),
        }
    }

    fn bits(&self, ty: &Ty) -> u64 {
        match ty {
            Ty::Int(bits) => u64::from(*bits),
            Ty::Float(Format::X87) => 80,
            Ty::Float(format) => format.width().into(),
            Ty::Pointer => u64::from(self.pointer_bytes) * 8,
            Ty::Vector(count, element) => self.bits(element).saturating_mul(*count),
            _ => 0,
        }
    }

    fn alignment(&self, ty: &Ty) -> u64 {
        let bits = self.bits(ty);
        let rows = |kind| self.alignments.iter().rev().filter(move |row| row.0 == kind);
        let exact = |kind| rows(kind).find(|row| row.1 == bits);
        let row = match ty {
            Ty::Array(_, element) => return self.alignment(element),
            Ty::Record(record) => return record.alignment,
            Ty::Int(_) => (rows('i').filter(|row| row.1 >= bits).min_by_key(|row| row.1))
                .or_else(|| rows('i').min_by_key(|row| u64::MAX - row.1)),
            Ty::Float(_) => exact('f'),
            Ty::Vector(..) => exact('v'),
            _ => exact('p'),
        };
        row.map_or(bits.div_ceil(8).next_power_of_two(), |row| row.2)
    }

    /// The byte offset and the type of an aggregate's part.
    pub fn part<'t>(&self, ty: &'t Ty, index: u64) -> Option<(u64, &'t Ty)> {
        match ty {
            Ty::Array(_, element) | Ty::Vector(_, element) => {
                Some((self.size(element).checked_mul(index)?, element))
            }
            Ty::Record(record) => {
                record.fields.get(usize::try_from(index).ok()?).map(|(offset, ty)| (*offset, ty))
            }
            _ => None,
        }
    }

    /// The scalars of a value, with their byte offsets; `None` if it cannot be split into few.
    pub fn scalars(&self, ty: &Ty) -> Option<Vec<(u64, Type)>> {
        let mut scalars = Vec::new();
        (ty.weight() <= MAX_SCALARS).then_some(())?;
        self.collect_scalars(ty, 0, &mut scalars)?;
        Some(scalars)
    }

    fn collect_scalars(&self, ty: &Ty, start: u64, scalars: &mut Vec<(u64, Type)>) -> Option<()> {
        let count = match ty {
            Ty::Void => 0,
            Ty::Array(count, _) | Ty::Vector(count, _) => *count,
            Ty::Record(record) => record.fields.len() as u64,
            _ => {
                scalars.push((start, ty.scalar()?));
                0
            }
        };
        (0..count).try_for_each(|index| {
            let (offset, part) = self.part(ty, index)?;
            self.collect_scalars(part, start.checked_add(offset)?, scalars)
        })
    }
}

fn round_up(size: u64, alignment: u64) -> u64 {
    size.checked_next_multiple_of(alignment).unwrap_or(u64::MAX)
}
