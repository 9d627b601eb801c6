//! An observer that gives a run the values of an input.

use floatproof_program::interpreter::Scalar;
use floatproof_program::{Cell, Datum, FunctionId, Input, StubCall, StubTarget, Type};
use rustc_hash::FxHashMap;

use super::observer::{Instrumentation, Observer};
use super::region::{InputField, StubId};
use crate::fitness::Observation;
use crate::genome::{Domain, Gene, Locus};
use crate::point::PointId;

/// What holds a cell of an input.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Object(u32),
    Global(u32),
    Stub(usize, StubTarget),
}

/// An observer that answers from an input. The gene of a pointer is its object's index plus one.
pub struct Reader<'a> {
    input: &'a Input,
    listener: &'a mut dyn Observer,
    bytes: FxHashMap<(Holder, u64), u8>,
    pointers: FxHashMap<(Holder, u64), u128>,
    /// How far into its object each pointer leads, if not to its start.
    distances: FxHashMap<(Holder, u64), u32>,
    /// The records of each stub.
    records: FxHashMap<Option<FunctionId>, Vec<usize>>,
}

impl<'a> Reader<'a> {
    pub fn new(input: &'a Input, listener: &'a mut dyn Observer) -> Self {
        let mut reader = Self {
            input,
            listener,
            bytes: FxHashMap::default(),
            pointers: FxHashMap::default(),
            distances: FxHashMap::default(),
            records: FxHashMap::default(),
        };
        for (id, object) in input.objects.enumerated() {
            object.cells.iter().for_each(|cell| reader.add(Holder::Object(id.0), cell));
        }
        input.globals.iter().for_each(|(id, cell)| reader.add(Holder::Global(id.0), cell));
        for (index, call) in input.stub_calls.iter().enumerate() {
            reader.records.entry(call.function).or_default().push(index);
            call.writes.iter().for_each(|(to, cell)| reader.add(Holder::Stub(index, *to), cell));
        }
        reader
    }

    fn add(&mut self, holder: Holder, cell: &Cell) {
        let (ty, bits) = (cell.value.ty(), bits_of(cell.value));
        if let Datum::Within(_, bytes) = cell.value {
            self.distances.insert((holder, cell.offset), bytes);
        } else if ty == Type::Pointer {
            self.pointers.insert((holder, cell.offset), bits);
        } else {
            let offsets = (0..ty.bytes(8)).map(|at| (holder, cell.offset.wrapping_add(at)));
            self.bytes.extend(offsets.zip(bits.to_le_bytes()));
        }
    }

    fn read(&self, holder: Holder, offset: u64, ty: Type) -> u128 {
        if ty == Type::Pointer {
            return self.pointers.get(&(holder, offset)).copied().unwrap_or(0);
        }
        let bytes = (0..ty.bytes(8)).rev().map(|at| self.bytes.get(&(holder, offset + at)));
        bytes.fold(0, |bits, byte| bits << 8 | u128::from(byte.copied().unwrap_or(0)))
    }

    fn record(&self, stub: StubId) -> Option<(usize, &StubCall)> {
        let &index = self.records.get(&stub.function)?.get(stub.nth as usize)?;
        Some((index, &self.input.stub_calls[index]))
    }

    fn look_up(&self, locus: Locus, field: InputField, ty: Type) -> Option<u128> {
        let calls = &self.input.calls;
        let fitted = |datum: &Datum| bits_of(Datum::fitted(Some(*datum), ty));
        Some(match field {
            InputField::Sequence if locus == Locus::EARLIER_CALLS => calls.len() as u128 - 1,
            InputField::Sequence if locus == Locus::entry(locus.call) => {
                calls.iter().nth_back(locus.call.into())?.function.0.into()
            }
            InputField::Sequence => 0,
            InputField::Argument { call, index, offset } => {
                match calls.get(call)?.arguments.get(index)? {
                    Datum::Int { bits, .. } if ty != Type::Pointer => bits >> (8 * offset),
                    datum => fitted(datum),
                }
            }
            InputField::Object { tag, offset, .. } => {
                self.read(Holder::Object(tag.checked_sub(1)?), offset, ty)
            }
            InputField::Length { tag, offset, element_size } => {
                let &bytes = self.distances.get(&(Holder::Object(tag.checked_sub(1)?), offset))?;
                u64::from(bytes).checked_div(element_size)?.into()
            }
            InputField::Global(id, offset) => self.read(Holder::Global(id.0), offset, ty),
            InputField::SetsGlobal(id) => self.input.sets(id).into(),
            InputField::Nondet(index) => fitted(self.input.nondets.get(index)?),
            InputField::StubResult(stub, index) => fitted(self.record(stub)?.1.results.get(index)?),
            InputField::StubWrites(stub, argument) => {
                let mut targets =
                    self.record(stub)?.1.writes.iter().map(|(target, _)| match target {
                        StubTarget::Argument(index) => Some(*index),
                        StubTarget::Global(_) => None,
                    });
                targets.any(|target| target == argument).into()
            }
            InputField::StubWrite(stub, target, offset) => {
                self.read(Holder::Stub(self.record(stub)?.0, target), offset, ty)
            }
        })
    }
}

fn bits_of(datum: Datum) -> u128 {
    match datum {
        Datum::Object(id) => u128::from(id.0) + 1,
        Datum::UnknownFunction => u32::MAX.into(),
        _ => Scalar::from(datum).bits(),
    }
}

impl Observer for Reader<'_> {
    fn observe(
        &mut self,
        point: PointId,
        observation: &Observation,
        instrumentation: &mut Instrumentation<'_>,
    ) {
        self.listener.observe(point, observation, instrumentation);
    }

    fn generate(&mut self, locus: Locus, domain: Domain, field: InputField, _: &[Gene]) -> u128 {
        let ty = match domain {
            Domain::Float(format) => Type::Float(format),
            Domain::Int(width, _) => Type::Int(width),
            Domain::Pointer { .. } => Type::Pointer,
            Domain::Count(_) | Domain::Entry => Type::Int(32),
        };
        Scalar::from_bits(ty, self.look_up(locus, field, ty).unwrap_or(0)).bits()
    }
}
