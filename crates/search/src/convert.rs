//! Between genes and inputs. Either way it takes a run, since only that shows what is read where.

use floatproof_program::interpreter::Scalar;
use floatproof_program::{Cell, Datum, FunctionId, Input, StubCall, StubTarget, Type};
use rustc_hash::FxHashMap;

use crate::fitness::Observation;
use crate::genome::{Domain, Gene, Locus};
use crate::point::PointId;
use crate::run::{
    Executor, InputField, Instrumentation, NullObserver, Observer, Outcome, Record, Runtime,
    StubId, Trial,
};

/// The input of a trial that has all its genes, without the cells at the `omitted` loci.
pub fn to_input(
    runtime: &Runtime<'_>,
    executor: &mut Executor,
    trial: Trial<'_>,
    omitted: &[Locus],
) -> Input {
    let mut record = Record { input: Input::default(), omitted };
    executor.run(runtime, trial, &mut NullObserver, Some(&mut record));
    record.input
}

/// The genes of an input that makes at least one call, and how its run went. Objects that
/// it shares between pointers become copies. `None` if it is not one that search may make.
pub fn to_genes(
    runtime: &Runtime<'_>,
    executor: &mut Executor,
    input: &Input,
    sequence: bool,
    fuel: u64,
    observer: &mut dyn Observer,
) -> Option<(Vec<Gene>, Outcome)> {
    let entry = input.calls.last()?.function;
    if input.calls.len() >= usize::from(Locus::SHARED) || input.calls.len() > 1 && !sequence {
        return None;
    }
    let mut reader = Reader::new(input, observer);
    let outcome =
        executor.run(runtime, Trial { entry, sequence, genes: &[], fuel }, &mut reader, None);
    let mut genes = executor.used().to_vec();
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
        match calls.get_mut(usize::from(gene.locus.call)) {
            Some(call) => call.push(Gene { locus: Locus { call: 0, ..gene.locus }, ..*gene }),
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
            locus: Locus::entry(call),
            domain: Domain::Entry,
            bits: function.0.into(),
        });
        merged.extend(genes.iter().map(|gene| Gene {
            locus: Locus { call, ..gene.locus },
            bits: if gene.locus == Locus::repetitions(0) {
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
        .filter(|it| it.locus == Locus::EARLIER_CALLS)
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

/// An observer that answers from an input. The gene of a pointer is its object's index plus one.
struct Reader<'a> {
    input: &'a Input,
    listener: &'a mut dyn Observer,
    bytes: FxHashMap<(Holder, u64), u8>,
    pointers: FxHashMap<(Holder, u64), u128>,
    /// The records of each stub.
    records: FxHashMap<Option<FunctionId>, Vec<usize>>,
}

impl<'a> Reader<'a> {
    fn new(input: &'a Input, listener: &'a mut dyn Observer) -> Self {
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
            InputField::Global(id, offset) => self.read(Holder::Global(id.0), offset, ty),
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
