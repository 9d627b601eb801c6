//! The calls that a run makes from outside: earlier ones, the last, and the constructors that they need.

use std::ops::RangeInclusive;

use floatproof_program::{Call, FunctionId, Instance, Signedness};
use smallvec::SmallVec;

use super::execution::Execution;
use super::inputs::Wanted;
use super::region::InputField;
use crate::genome::{Domain, Locus};

/// The limits of a generated sequence of calls: its different calls, and their repetitions.
pub const EARLIER_CALLS: Domain = Domain::Count(6);
const REPETITIONS: Domain = Domain::Count(5000);
/// The calls of constructors that no gene asks for are numbered from here.
const FIRST_CONSTRUCTION: u16 = 0xf000;
/// What a call costs besides its code, in fuel.
const CALL_OVERHEAD: u64 = 40;

/// Calls that are made in a cycle, with the same arguments each time.
#[derive(Clone, Debug)]
pub struct Steady {
    /// Their numbers, as in a [`Locus`].
    pub calls: RangeInclusive<u16>,
    pub rounds: u32,
}

/// A call with its number and the bits of its arguments.
type Prepared = (u16, FunctionId, SmallVec<[u128; 6]>);

impl Execution<'_> {
    pub fn make_calls(&mut self, entry: FunctionId, sequence: bool, steady: Option<Steady>) {
        if !sequence {
            let call = self.prepare_call(0, entry);
            return self.make_call(&call);
        }
        let earlier = self.gene(Locus::EARLIER_CALLS, EARLIER_CALLS, InputField::Sequence);
        let mut cycle = Vec::new();
        for number in (0..=earlier.min(u128::from(FIRST_CONSTRUCTION) - 1) as u16).rev() {
            let function = match number {
                0 => entry,
                _ => FunctionId(
                    self.gene(Locus::entry(number), Domain::Entry, InputField::Sequence) as u32,
                ),
            };
            let steady = steady.as_ref().filter(|it| it.calls.contains(&number));
            for _ in 0..=self.gene(Locus::repetitions(number), REPETITIONS, InputField::Sequence) {
                if self.ending.is_some() {
                    return;
                }
                let call = self.prepare_call(number, function);
                self.overhead += CALL_OVERHEAD;
                self.make_call(&call);
                cycle.extend(steady.map(|_| call));
            }
            if let Some(Steady { rounds, .. }) = steady.filter(|it| *it.calls.start() == number) {
                for call in (1..*rounds).flat_map(|_| &cycle) {
                    if !self.spend(CALL_OVERHEAD) {
                        return;
                    }
                    self.make_call(call);
                }
            }
        }
    }

    /// Constructs the objects that a call needs, and chooses its arguments.
    fn prepare_call(&mut self, number: u16, function: FunctionId) -> Prepared {
        let driver = self.code.program.callers.drivers.get(&function);
        driver.iter().flat_map(|it| it.bound.values()).for_each(|&it| self.construct(it));
        let mut arguments = SmallVec::new();
        for (index, parts) in self.signatures.scalars[function].iter().enumerate() {
            let mut bits = 0;
            for &(offset, scalar) in parts {
                let locus = Locus::argument(number, index, offset);
                let field = InputField::Argument { call: self.progress.calls, index, offset };
                bits |= self.materialise(Wanted { locus, field, scalar }) << (8 * offset);
            }
            arguments.push(bits);
        }
        (number, function, arguments)
    }

    fn construct(&mut self, instance: Instance) {
        let constructors = self.signatures.constructors.get(&instance);
        let Some(constructors) =
            constructors.filter(|_| !self.progress.constructed.contains(&instance))
        else {
            return;
        };
        // Noted first, since two types may each be made from the other.
        self.progress.constructed.push(instance);
        let number =
            FIRST_CONSTRUCTION + self.progress.constructions % (Locus::SHARED - FIRST_CONSTRUCTION);
        self.progress.constructions = self.progress.constructions.wrapping_add(1);
        let choice = match constructors.len() {
            1 => 0,
            _ => self.gene(
                Locus::entry(number),
                Domain::Int(8, Signedness::Unsigned),
                InputField::Sequence,
            ),
        };
        let call = self.prepare_call(number, constructors[choice as usize % constructors.len()]);
        self.make_call(&call);
    }

    fn make_call(&mut self, &(number, function, ref bits): &Prepared) {
        if self.ending.is_some() {
            return;
        }
        let program = self.code.program;
        (self.progress.call, self.progress.nondets_in_call) = (number, 0);
        self.stub_counts.values_mut().for_each(|count| count.in_call = 0);
        bits.iter().enumerate().for_each(|(index, &bits)| self.context.set_slot(index, bits));
        if let Some(record) = self.record.take() {
            let types = &program.functions[function].parameters;
            let arguments =
                types.iter().zip(bits).map(|(&ty, &bits)| self.datum(ty, bits)).collect();
            record.calls.push(Call { function, arguments });
            self.record = Some(record);
        }
        self.progress.calls += 1;
        self.enter(function);
        if let Some(driver) = program.callers.drivers.get(&function) {
            let made = driver.made.map(|it| it.0);
            self.progress
                .constructed
                .retain(|it| !driver.consumed.contains(it) && Some(*it) != made);
            self.progress.constructed.extend(made);
        }
    }
}
