//! Between genes and inputs. Either way it takes a run, since only that shows what is read where.

use floatproof_program::interpreter::Scalar;
use floatproof_program::{Cell, Datum, FunctionId, Input, StubCall, StubTarget, Type};
use rustc_hash::FxHashMap;

use crate::genome::{Domain, Gene, Place};
use crate::measure::Reading;
use crate::points::PointId;
use crate::run::{Gauges, Idle, Machine, Origin, Outcome, Pilot, Record, Runtime, StubId, Trial};

/// The input of a trial that has all its genes, without the cells at the `omitted` places.
pub fn to_input(
    runtime: &Runtime<'_>,
    machine: &mut Machine,
    trial: Trial<'_>,
    omitted: &[Place],
) -> Input {
    let mut record = Record { input: Input::default(), omitted };
    machine.run(runtime, trial, &mut Idle, Some(&mut record));
    record.input
}

/// The genes of an input that makes at least one call, and how its run went. Objects that
/// it shares between pointers become copies. `None` if it is not one that search may make.
pub fn to_genes(
    runtime: &Runtime<'_>,
    machine: &mut Machine,
    input: &Input,
    sequence: bool,
    fuel: u64,
    pilot: &mut dyn Pilot,
) -> Option<(Vec<Gene>, Outcome)> {
    let entry = input.calls.last()?.function;
    if input.calls.len() >= usize::from(Place::SHARED) || input.calls.len() > 1 && !sequence {
        return None;
    }
    let mut reader = Reader::new(input, pilot);
    let outcome =
        machine.run(runtime, Trial { entry, sequence, genes: &[], fuel }, &mut reader, None);
    let mut genes = machine.used().to_vec();
    for gene in genes.iter_mut().filter(|gene| matches!(gene.domain, Domain::Pointer { .. })) {
        gene.bits = gene.bits.min(1);
    }
    let is_finite = |gene: &Gene| gene.float().is_none_or(|value| value.is_finite());
    if !runtime.code.rules.non_finite && !genes.iter().all(is_finite) {
        return None;
    } else if sequence {
        genes = merge_repetitions(&genes, input);
    }
    Some((genes, outcome))
}

/// Makes one call with repetitions of neighbouring calls that have the same genes.
fn merge_repetitions(genes: &[Gene], input: &Input) -> Vec<Gene> {
    let mut calls = vec![Vec::new(); input.calls.len()];
    let mut merged = Vec::new();
    let is_entry = |gene: &Gene| gene.domain == Domain::Entry;
    for gene in genes {
        match calls.get_mut(usize::from(gene.place.call)) {
            Some(call) => call.push(Gene { place: Place { call: 0, ..gene.place }, ..*gene }),
            None => merged.push(*gene),
        }
    }
    let functions = input.calls.iter().rev().map(|call| call.function);
    let calls: Vec<(FunctionId, Vec<Gene>)> = (functions.zip(calls))
        .map(|(function, genes)| (function, genes.into_iter().filter(|it| !is_entry(it)).collect()))
        .collect();
    let mut count = 0;
    for (call, equal) in (0..).zip(calls.chunk_by(|a, b| a == b)) {
        let (function, genes) = &equal[0];
        merged.push(Gene {
            place: Place::entry(call),
            domain: Domain::Entry,
            bits: function.0.into(),
        });
        merged.extend(genes.iter().map(|gene| Gene {
            place: Place { call, ..gene.place },
            bits: if gene.place == Place::repetitions(0) {
                equal.len() as u128 - 1
            } else {
                gene.bits
            },
            ..*gene
        }));
        count = call;
    }
    merged
        .iter_mut()
        .filter(|it| it.place == Place::EARLIER_CALLS)
        .for_each(|it| it.bits = count.into());
    merged
}

/// What holds a cell of an input.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Holder {
    Object(u32),
    Global(u32),
    Stub(usize, StubTarget),
}

/// A pilot that answers from an input. The gene of a pointer is its object's index plus one.
struct Reader<'a> {
    input: &'a Input,
    listener: &'a mut dyn Pilot,
    bytes: FxHashMap<(Holder, u64), u8>,
    pointers: FxHashMap<(Holder, u64), u128>,
    /// The records of each stub.
    records: FxHashMap<Option<FunctionId>, Vec<usize>>,
}

impl<'a> Reader<'a> {
    fn new(input: &'a Input, listener: &'a mut dyn Pilot) -> Self {
        let mut reader = Self {
            input,
            listener,
            bytes: FxHashMap::default(),
            pointers: FxHashMap::default(),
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
        if ty == Type::Pointer {
            self.pointers.insert((holder, cell.offset), bits);
        } else {
            let places = (0..ty.bytes(8)).map(|at| (holder, cell.offset.wrapping_add(at)));
            self.bytes.extend(places.zip(bits.to_le_bytes()));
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

    fn look_up(&self, place: Place, origin: Origin, ty: Type) -> Option<u128> {
        let calls = &self.input.calls;
        let fitted = |datum: &Datum| bits_of(Datum::fitted(Some(*datum), ty));
        Some(match origin {
            Origin::Sequence if place == Place::EARLIER_CALLS => calls.len() as u128 - 1,
            Origin::Sequence if place == Place::entry(place.call) => {
                calls.iter().nth_back(place.call.into())?.function.0.into()
            }
            Origin::Sequence => 0,
            Origin::Argument { call, index, offset } => {
                match calls.get(call)?.arguments.get(index)? {
                    Datum::Int { bits, .. } if ty != Type::Pointer => bits >> (8 * offset),
                    datum => fitted(datum),
                }
            }
            Origin::Object { tag, offset, .. } => {
                self.read(Holder::Object(tag.checked_sub(1)?), offset, ty)
            }
            Origin::Global(id, offset) => self.read(Holder::Global(id.0), offset, ty),
            Origin::Draw(index) => fitted(self.input.draws.get(index)?),
            Origin::StubResult(stub, index) => fitted(self.record(stub)?.1.results.get(index)?),
            Origin::StubWrites(stub, argument) => {
                let mut targets =
                    self.record(stub)?.1.writes.iter().map(|(target, _)| match target {
                        StubTarget::Argument(index) => Some(*index),
                        StubTarget::Global(_) => None,
                    });
                targets.any(|target| target == argument).into()
            }
            Origin::StubWrite(stub, target, offset) => {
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

impl Pilot for Reader<'_> {
    fn note(&mut self, point: PointId, reading: &Reading, gauges: &mut Gauges<'_>) {
        self.listener.note(point, reading, gauges);
    }

    fn invent(&mut self, place: Place, domain: Domain, origin: Origin, _: &[Gene]) -> u128 {
        let ty = match domain {
            Domain::Float(format) => Type::Float(format),
            Domain::Int(width, _) => Type::Int(width),
            Domain::Pointer { .. } => Type::Pointer,
            Domain::Count(_) | Domain::Entry => Type::Int(32),
        };
        Scalar::from_bits(ty, self.look_up(place, origin, ty).unwrap_or(0)).bits()
    }
}
