//! Gives a run the parts of its input as it comes to them.

use std::collections::hash_map::Entry;
use std::ops::Range;

use floatproof_float::Format;
use floatproof_program::interpreter::Scalar;
use floatproof_program::{
    Cell, Datum, FunctionId, GlobalId, Id, InputObject, InputObjectId, Leaf, Shape, Signedness,
    SourceTypeId, StubTarget, Type,
};
use rustc_hash::FxHashMap;

use super::memory::{Nature, UNKNOWN_FUNCTION, address};
use super::{Ending, Execution};
use crate::genome::{Domain, Gene, Place};

/// The longest array that an input supplies, unless one element is longer.
const MOST_INPUT_BYTES: u64 = 1 << 16;
/// What a gene costs, in fuel.
const GENE_FUEL: u64 = 16;

/// One call of a stub.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StubId {
    pub function: Option<FunctionId>,
    /// How often the run has called this stub before.
    pub nth: u32,
    /// How often it has called any.
    pub record: u32,
}

/// Where a gene lies in an [`floatproof_program::Input`].
#[derive(Clone, Copy, Debug)]
pub enum Origin {
    /// It shapes the sequence of calls, as its place tells.
    Sequence,
    /// A part of an argument of the call with this index.
    Argument {
        call: usize,
        index: usize,
        offset: u32,
    },
    /// A cell of the object whose pointer's gene has the bits `tag`.
    Object {
        tag: u32,
        offset: u64,
        depth: u8,
    },
    Global(GlobalId, u64),
    Draw(usize),
    StubResult(StubId, usize),
    /// Whether a stub writes through an argument, or else to globals.
    StubWrites(StubId, Option<usize>),
    StubWrite(StubId, StubTarget, u64),
}

/// Who supplies the bytes of an object.
#[derive(Clone, Copy, Debug)]
pub enum Supplier {
    Object { id: InputObjectId, tag: u32 },
    Global(GlobalId),
    Stub(StubId, StubTarget),
}

/// Where the unknown bytes of an object come from, from some offset on.
#[derive(Clone, Copy, Debug)]
pub struct Source {
    pub start: u64,
    /// The call and the owner in the places of its genes.
    pub call: u16,
    pub owner: u64,
    pub supplier: Supplier,
    /// The number of pointers that lead here.
    pub depth: u8,
}

/// A scalar that a run asks for.
#[derive(Clone, Copy, Debug)]
pub struct Need {
    pub place: Place,
    pub origin: Origin,
    pub ty: Type,
    pub domain: Domain,
    /// What it points to, if it is a pointer.
    pub target: Option<SourceTypeId>,
}

#[derive(Clone, Copy)]
enum Whereabouts {
    Given(usize),
    Used(usize),
}

/// The genes of one run.
#[derive(Default)]
pub struct Supply {
    pub used: Vec<Gene>,
    /// Empty for as long as the run asks for the given genes in their order.
    index: FxHashMap<Place, Whereabouts>,
}

impl Supply {
    pub fn reset(&mut self) {
        self.used.clear();
        if !self.index.is_empty() {
            self.index.clear();
        }
    }
}

impl Execution<'_> {
    /// The bits of the gene at a place.
    pub fn gene(&mut self, place: Place, domain: Domain, origin: Origin) -> u128 {
        self.spend(GENE_FUEL);
        let Supply { used, index } = &mut *self.supply;
        if index.is_empty() {
            match self.genes.get(used.len()) {
                Some(gene) if gene.place == place && gene.domain == domain => {
                    used.push(*gene);
                    return gene.bits;
                }
                _ => index.extend(self.genes.iter().enumerate().map(|(at, gene)| {
                    let is_used = at < used.len();
                    (
                        gene.place,
                        if is_used { Whereabouts::Used(at) } else { Whereabouts::Given(at) },
                    )
                })),
            }
            self.overhead += GENE_FUEL * self.genes.len() as u64;
        }
        let given = match index.entry(place) {
            Entry::Occupied(mut entry) => match *entry.get() {
                // A repeated call may read one place as two types. Zero suits every type.
                Whereabouts::Used(at) => {
                    return if used[at].domain == domain { used[at].bits } else { 0 };
                }
                Whereabouts::Given(at) => {
                    entry.insert(Whereabouts::Used(used.len()));
                    Some(self.genes[at]).filter(|gene| gene.domain == domain)
                }
            },
            Entry::Vacant(entry) => {
                entry.insert(Whereabouts::Used(used.len()));
                None
            }
        };
        let bits =
            given.map_or_else(|| self.pilot.invent(place, domain, origin, used), |it| it.bits);
        used.push(Gene { place, domain, bits });
        bits
    }

    /// What a scalar of a declared type needs.
    pub fn need(
        &self,
        place: Place,
        origin: Origin,
        ty: Type,
        declared: Option<SourceTypeId>,
    ) -> Need {
        let program = self.code.program;
        let target = declared.and_then(|id| program.source_types[id].pointee());
        Need { place, origin, ty, domain: Domain::of(program, ty, declared), target }
    }

    /// A scalar of the input, as the bits of a register. A pointer gets a new object.
    pub fn supply(&mut self, need: Need) -> u128 {
        let bits = self.gene(need.place, need.domain, need.origin);
        match (need.domain, need.ty) {
            (Domain::Int(narrow, Signedness::Signed), Type::Int(width)) if narrow < width => {
                Scalar::int(width, Scalar::int(narrow, bits).extended(Signedness::Signed) as u128)
                    .bits()
            }
            (Domain::Pointer { nullable }, _) if bits != 0 || !nullable && !self.in_setup => {
                self.create_input_object(need, bits as u32).into()
            }
            _ => bits,
        }
    }

    fn create_input_object(&mut self, need: Need, tag: u32) -> u64 {
        let declared = need.target.map(|id| &self.code.program.source_types[id]);
        if declared.is_some_and(|it| it.shape == Shape::Function) {
            return UNKNOWN_FUNCTION;
        }
        let id = InputObjectId::new(self.progress.objects);
        let size = declared.map_or(0, |it| it.size).max(MOST_INPUT_BYTES);
        let Some(index) = self.memory.create(Nature::Input(id), size, need.target, self.board)
        else {
            self.stop(Ending::Exhausted);
            return 0;
        };
        self.progress.objects += 1;
        if let Some(record) = &mut self.record {
            record.objects.push(InputObject::default());
        }
        self.memory.object_mut(self.image, index).sources.push(Source {
            start: 0,
            call: need.place.call,
            owner: Place::owner((need.place.owner, need.place.offset)),
            supplier: Supplier::Object { id, tag },
            depth: if let Origin::Object { depth, .. } = need.origin {
                depth.saturating_add(1)
            } else {
                1
            },
        });
        address(index)
    }

    /// How an input spells what [`Execution::supply`] gave.
    pub fn datum(&self, ty: Type, bits: u128) -> Datum {
        match Scalar::from_bits(ty, bits) {
            Scalar::Int { width, bits } => Datum::Int { width, bits },
            Scalar::Float(value) => Datum::Float(value),
            Scalar::Pointer(_) => {
                match self.memory.object(self.image, (bits >> 32) as usize).map(|it| it.nature) {
                    Some(Nature::Input(id)) => Datum::Object(id),
                    Some(Nature::Function) => Datum::UnknownFunction,
                    _ => Datum::Null,
                }
            }
        }
    }

    /// Gives values to the unknown bytes in a range that is read, as a `ty` if as one scalar.
    pub fn fill_from_sources(&mut self, index: usize, range: Range<usize>, ty: Option<Type>) {
        let pointer_bytes = self.code.program.target.pointer_bytes;
        for at in range.clone() {
            let object = self.memory.object_mut(self.image, index);
            if object.known[at] || self.ending.is_some() {
                continue;
            }
            let source = object.sources.iter().rfind(|source| source.start <= at as u64).copied();
            let Some((source, leaf)) = source.and_then(|source| {
                Some((source, self.leaf_to_fill(index, at, &range, ty, source.start)?))
            }) else {
                continue;
            };
            let offset = leaf.offset - source.start;
            let place = Place { call: source.call, owner: source.owner, offset: offset as u32 };
            let origin = match source.supplier {
                Supplier::Object { tag, .. } => Origin::Object { tag, offset, depth: source.depth },
                Supplier::Global(id) => Origin::Global(id, offset),
                Supplier::Stub(stub, target) => Origin::StubWrite(stub, target, offset),
            };
            let mut bits = self.supply(self.need(place, origin, leaf.ty, leaf.source_type));
            if self.record.is_some() && !self.omitted.contains(&place) {
                self.record_cell(
                    source.supplier,
                    Cell { offset, value: self.datum(leaf.ty, bits) },
                );
            }
            if leaf.ty == Type::Pointer {
                bits = self.narrow(bits as u64).into();
            }
            let object = self.memory.object_mut(self.image, index);
            let (start, length) = (leaf.offset as usize, leaf.ty.bytes(pointer_bytes) as usize);
            object.bytes.resize(object.bytes.len().max(start + length), 0);
            object.known.resize(object.known.len().max(start + length), false);
            object.bytes[start..][..length].copy_from_slice(&bits.to_le_bytes()[..length]);
            object.known[start..][..length].fill(true);
        }
    }

    /// The scalar that is to cover the unknown byte `at`; `None` if that stays as it is.
    ///
    /// The declared type decides, so that a float that is copied or read as bits is finite.
    fn leaf_to_fill(
        &self,
        index: usize,
        at: usize,
        range: &Range<usize>,
        read_as: Option<Type>,
        first: u64,
    ) -> Option<Leaf> {
        let program = self.code.program;
        let object = self.memory.object(self.image, index)?;
        let is_free = |leaf: &Leaf| {
            let end = leaf.offset + leaf.ty.bytes(program.target.pointer_bytes);
            let mut known = (leaf.offset..end).map(|at| object.known.get(at as usize));
            first <= leaf.offset && end <= object.size && known.all(|it| it != Some(&true))
        };
        let undeclared =
            |ty| Some(Leaf { offset: at as u64, ty, source_type: None }).filter(is_free);
        let element =
            object.source_type.filter(|&id| program.source_types[id].shape != Shape::Opaque);
        let declared = element.and_then(|element| {
            let within = program.element_at(element, at as u64).1;
            let leaf = program.leaf_at(element, within, read_as)?;
            Some(Leaf { offset: at as u64 - within + leaf.offset, ..leaf }).filter(is_free)
        });
        match (declared, read_as.filter(|_| at == range.start)) {
            (Some(leaf), Some(ty)) if leaf.ty == ty || matches!(ty, Type::Int(_)) => Some(leaf),
            (_, Some(ty)) => undeclared(ty).or(declared),
            (Some(leaf), None) => Some(leaf),
            // Any two finite binary32 numbers also make a finite binary64 number.
            (None, None) if element.is_none() && at + 4 <= range.end => {
                undeclared(Type::Float(Format::BINARY32))
            }
            (None, None) => None,
        }
    }

    fn record_cell(&mut self, supplier: Supplier, cell: Cell) {
        let Some(record) = &mut self.record else { return };
        match supplier {
            Supplier::Object { id, .. } => record.objects[id].cells.push(cell),
            Supplier::Global(id) => record.globals.push((id, cell)),
            Supplier::Stub(stub, target) => {
                record.stub_calls[stub.record as usize].writes.push((target, cell));
            }
        }
    }
}
