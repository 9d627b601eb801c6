//! Lazy initialisation: a run gets each part of its input when it first reads it (Khurshid,
//! Păsăreanu and Visser, "Generalized Symbolic Execution for Model Checking and Testing", 2003).

use std::collections::hash_map::Entry;
use std::ops::Range;

use floatproof_environment::{InputScalar, VectorEnd, vector_end};
use floatproof_float::Format;
use floatproof_program::interpreter::Scalar;
use floatproof_program::{
    Cell, Datum, Id, InputObject, InputObjectId, Leaf, Shape, Signedness, SourceTypeId, Type,
};

use super::execution::{Ending, Execution, GeneIndex, GeneTable};
use super::memory::ObjectKind;
use super::region::{InputField, LazyRegion, Supplier};
use crate::address::{UNKNOWN_FUNCTION, address, split};
use crate::genome::{Domain, Gene, Locus};

/// The longest array that an input supplies, unless one element is longer.
const MOST_INPUT_BYTES: u64 = 1 << 16;
/// What a gene costs, in fuel.
const GENE_FUEL: u64 = 16;

/// A scalar that a run asks for.
#[derive(Clone, Copy, Debug)]
pub struct Wanted {
    pub locus: Locus,
    pub field: InputField,
    pub scalar: InputScalar,
}

impl Execution<'_> {
    /// The bits of the gene at a locus.
    pub fn gene(&mut self, locus: Locus, domain: Domain, field: InputField) -> u128 {
        self.spend(GENE_FUEL);
        let GeneTable { used, index } = &mut *self.gene_table;
        if index.is_empty() {
            match self.genes.get(used.len()) {
                Some(gene) if gene.locus == locus && gene.domain == domain => {
                    used.push(*gene);
                    return gene.bits;
                }
                _ => index.extend(self.genes.iter().enumerate().map(|(at, gene)| {
                    let is_used = at < used.len();
                    (gene.locus, if is_used { GeneIndex::Used(at) } else { GeneIndex::Given(at) })
                })),
            }
            self.overhead += GENE_FUEL * self.genes.len() as u64;
        }
        let given = match index.entry(locus) {
            Entry::Occupied(mut entry) => match *entry.get() {
                // A repeated call may read one locus as two types. Zero suits every type.
                GeneIndex::Used(at) => {
                    return if used[at].domain == domain { used[at].bits } else { 0 };
                }
                GeneIndex::Given(at) => {
                    entry.insert(GeneIndex::Used(used.len()));
                    Some(self.genes[at]).filter(|gene| gene.domain == domain)
                }
            },
            Entry::Vacant(entry) => {
                entry.insert(GeneIndex::Used(used.len()));
                None
            }
        };
        let bits =
            given.map_or_else(|| self.observer.generate(locus, domain, field, used), |it| it.bits);
        used.push(Gene { locus, domain, bits });
        bits
    }

    /// Describes a scalar that has a type, and perhaps a declaration.
    pub fn wanted(
        &self,
        locus: Locus,
        field: InputField,
        ty: Type,
        declared: Option<SourceTypeId>,
    ) -> Wanted {
        Wanted { locus, field, scalar: InputScalar::of(self.code.program, ty, declared) }
    }

    /// A scalar of the input, as the bits of a register. A pointer gets a new object.
    pub fn materialise(&mut self, wanted: Wanted) -> u128 {
        let domain = wanted.scalar.values.into();
        let bits = self.gene(wanted.locus, domain, wanted.field);
        match (domain, wanted.scalar.ty) {
            (Domain::Int(narrow, Signedness::Signed), Type::Int(width)) if narrow < width => {
                Scalar::int(width, Scalar::int(narrow, bits).extended(Signedness::Signed) as u128)
                    .bits()
            }
            (Domain::Pointer { nullable }, _) if bits != 0 || !nullable && !self.in_setup => {
                self.create_input_object(wanted, bits as u32).into()
            }
            _ => bits,
        }
    }

    fn create_input_object(&mut self, wanted: Wanted, tag: u32) -> u64 {
        let declared = wanted.scalar.target.map(|id| &self.code.program.source_types[id]);
        if declared.is_some_and(|it| it.shape == Shape::Function) {
            return UNKNOWN_FUNCTION;
        }
        let id = InputObjectId::new(self.progress.objects);
        let size = declared.map_or(0, |it| it.size).max(MOST_INPUT_BYTES);
        let Some(index) =
            self.memory.create(ObjectKind::Input(id), size, wanted.scalar.target, self.context)
        else {
            self.stop(Ending::Exhausted);
            return 0;
        };
        self.progress.objects += 1;
        if let Some(record) = &mut self.record {
            record.objects.push(InputObject::default());
        }
        self.memory.object_mut(self.snapshot, index).regions.push(LazyRegion {
            start: 0,
            call: wanted.locus.call,
            owner: Locus::owner((wanted.locus.owner, wanted.locus.offset)),
            supplier: Supplier::Object { id, tag },
            depth: if let InputField::Object { depth, .. } = wanted.field {
                depth.saturating_add(1)
            } else {
                1
            },
        });
        address(index)
    }

    /// The datum for bits that [`Execution::materialise`] gave.
    pub fn datum(&self, ty: Type, bits: u128) -> Datum {
        match Scalar::from_bits(ty, bits) {
            Scalar::Int { width, bits } => Datum::Int { width, bits },
            Scalar::Float(value) => Datum::Float(value),
            Scalar::Pointer(_) => {
                match self.memory.object(self.snapshot, (bits >> 32) as usize).map(|it| it.kind) {
                    Some(ObjectKind::Input(id)) if bits as u32 == 0 => Datum::Object(id),
                    Some(ObjectKind::Input(id)) => Datum::Within(id, bits as u32),
                    Some(ObjectKind::Function) => Datum::UnknownFunction,
                    _ => Datum::Null,
                }
            }
        }
    }

    /// Gives values to the uninitialised bytes in a range that is read, as a `ty` if as one scalar.
    pub fn initialise_lazily(&mut self, index: usize, range: Range<usize>, ty: Option<Type>) {
        let pointer_bytes = self.code.program.target.pointer_bytes;
        self.choose_initial_value(index);
        for at in range.clone() {
            let object = self.memory.object_mut(self.snapshot, index);
            if object.initialised[at] || self.ending.is_some() {
                continue;
            }
            let region = object.regions.iter().rfind(|region| region.start <= at as u64).copied();
            let Some((region, leaf)) = region.and_then(|region| {
                Some((region, self.leaf_to_fill(index, at, &range, ty, region.start)?))
            }) else {
                continue;
            };
            let offset = leaf.offset - region.start;
            let locus = Locus { call: region.call, owner: region.owner, offset: offset as u32 };
            let field = match region.supplier {
                Supplier::Object { tag, .. } => {
                    InputField::Object { tag, offset, depth: region.depth }
                }
                Supplier::Global(id) | Supplier::Initial(id) => InputField::Global(id, offset),
                Supplier::Stub(stub, target) => InputField::StubWrite(stub, target, offset),
            };
            let end = (leaf.ty == Type::Pointer)
                .then(|| self.end_of_vector(index, leaf.offset, locus, field))
                .flatten();
            let mut bits = end.unwrap_or_else(|| {
                self.materialise(self.wanted(locus, field, leaf.ty, leaf.source_type))
            });
            if self.record.is_some() && !self.omitted.contains(&locus) {
                self.record_cell(
                    region.supplier,
                    Cell { offset, value: self.datum(leaf.ty, bits) },
                );
            }
            if leaf.ty == Type::Pointer {
                bits = self.narrow(bits as u64).into();
            }
            let object = self.memory.object_mut(self.snapshot, index);
            let (start, length) = (leaf.offset as usize, leaf.ty.bytes(pointer_bytes) as usize);
            object.bytes.resize(object.bytes.len().max(start + length), 0);
            object.initialised.resize(object.initialised.len().max(start + length), false);
            object.bytes[start..][..length].copy_from_slice(&bits.to_le_bytes()[..length]);
            object.initialised[start..][..length].fill(true);
        }
    }

    /// The pointer at an offset, if that follows the elements of a vector. Its length is a gene.
    fn end_of_vector(
        &mut self,
        index: usize,
        at: u64,
        locus: Locus,
        field: InputField,
    ) -> Option<u128> {
        let (program, InputField::Object { tag, offset, .. }) = (self.code.program, field) else {
            return None;
        };
        let ty = self.memory.object(self.snapshot, index)?.source_type?;
        let VectorEnd { start_before, element_size } =
            vector_end(program, ty, program.element_at(ty, at).1)?;
        let start = self.load(address(index) + at - start_before, Type::Pointer) as u64;
        let elements = split(start).0;
        if !matches!(self.memory.object(self.snapshot, elements)?.kind, ObjectKind::Input(_)) {
            return Some(start.into());
        }
        let locus = Locus { offset: locus.offset - start_before as u32 + 1, ..locus };
        let field = InputField::Length { tag, offset, element_size };
        let length = self.gene(locus, Domain::Int(8, Signedness::Unsigned), field) as u64;
        let bytes = length.min(MOST_INPUT_BYTES / element_size.max(1)) * element_size;
        let object = self.memory.object_mut(self.snapshot, elements);
        object.bytes.resize(object.bytes.len().max(bytes as usize), 0);
        self.memory.publish(elements, self.context);
        Some((start + bytes).into())
    }

    /// At the first read of a global, chooses between its initial value and one from the input.
    fn choose_initial_value(&mut self, index: usize) {
        let first = self.memory.object_mut(self.snapshot, index).regions.first().copied();
        let Some(LazyRegion { supplier: Supplier::Initial(id), .. }) = first else { return };
        let locus = Locus { call: Locus::SHARED, offset: 0, owner: Locus::owner(("sets", id)) };
        let is_set = self.observer.may_forge()
            && self.gene(locus, Domain::FLAG, InputField::SetsGlobal(id)) != 0;
        let object = self.memory.object_mut(self.snapshot, index);
        if is_set {
            object.regions[0].supplier = Supplier::Global(id);
            let is_written = object.initialised.iter().copied().chain(std::iter::repeat(false));
            object.bytes.iter_mut().zip(is_written).filter(|it| !it.1).for_each(|it| *it.0 = 0);
        } else {
            object.regions.remove(0);
            let end = object.regions.first().map_or(usize::MAX, |next| next.start as usize);
            object.initialised.iter_mut().take(end).for_each(|it| *it = true);
        }
    }

    /// The scalar that is to cover the uninitialised byte `at`; `None` if that stays as it is.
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
        let object = self.memory.object(self.snapshot, index)?;
        let is_free = |leaf: &Leaf| {
            let end = leaf.offset + leaf.ty.bytes(program.target.pointer_bytes);
            let mut initialised = (leaf.offset..end).map(|at| object.initialised.get(at as usize));
            first <= leaf.offset && end <= object.size && initialised.all(|it| it != Some(&true))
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
            Supplier::Global(id) | Supplier::Initial(id) => record.globals.push((id, cell)),
            Supplier::Stub(stub, target) => {
                record.stub_calls[stub.record as usize].writes.push((target, cell));
            }
        }
    }
}
