//! The instructions that stand in for a call of the library.

use floatproof_float::Float;
use floatproof_program::Signedness::Unsigned;
use floatproof_program::{
    Constant, IntOp, IntPredicate, NondetReason, Op, Operation, Scalars, Stop, Type, ValueId,
};
use smallvec::smallvec;

use super::expansion::{Call, Expansion, Linking};
use super::table::{ANY, Model, model};
use super::written::source_of;
use crate::Mark;
use crate::additions::Hidden;

impl<L: Linking> Expansion<'_, L> {
    /// A call of a function for which [`super::is_modelled`] holds.
    pub fn call(&mut self, name: &str, call: &Call<'_>) -> Option<Scalars> {
        match model(name)? {
            Model::Exit => Some(self.end_run(Stop::Exit)),
            Model::Unwind => Some(self.end_run(Stop::Unwind)),
            Model::FailedAssertion => {
                let site = self.linker.add_site(self.code.new_site(Operation::Assert, Type::BOOL));
                Some(self.end_run(Stop::Assertion(site)))
            }
            Model::Harmless(mask) if call.uses.as_address || call.uses.as_value => {
                self.nondet(name, mask, call.results)
            }
            Model::Harmless(_) | Model::Ignored => Some(self.skip(0, call.results)),
            Model::GetRounding => {
                let current = self.rounding_code()?;
                Some(self.skip(current, call.results))
            }
            Model::SetRounding if let Some(current) = self.rounding_code() => {
                self.set_rounding(*call.arguments.first()?, current)?;
                Some(self.skip(0, call.results))
            }
            // It holds a state that this run has been in, and no run is followed past a change.
            Model::RestoreMode if call.is_on_saved_mode => Some(self.skip(0, call.results)),
            Model::SetRounding | Model::RestoreMode | Model::SetMode => {
                Some(self.change_mode(call.results))
            }
            Model::Unsupported => None,
            model => {
                self.linker.mark(Mark::Library);
                self.runnable(model, name, call)
            }
        }
    }

    /// Notes a call of a body that [`source_of`] gave. Returns whether a native run can call the
    /// real function in its place.
    pub fn note_written_call(&mut self, name: &str, call: &Call<'_>) -> bool {
        let Some(source) = source_of(name) else { return false };
        source
            .assumption
            .filter(|_| !call.results.is_empty())
            .into_iter()
            .for_each(|it| self.assume(it));
        source.is_on_host
    }

    /// The models whose real function a native run can call.
    fn runnable(&mut self, model: Model, name: &str, call: &Call<'_>) -> Option<Scalars> {
        let value = match (model, call.arguments, call.results) {
            (Model::Math, ..) => return self.math_call(name, call),
            (Model::Complex, ..) => return self.complex_call(name, call),
            (Model::Allocate, &[size], _) | (Model::AllocateAligned, &[_, size], _) => {
                self.heap_object(size, false, true)
            }
            (Model::New, &[size], _) => self.heap_object(size, false, false),
            (Model::AllocateZeroed, &[count, each], _) => {
                let size = self.code.arithmetic(IntOp::Mul, count, each);
                self.heap_object(size, true, true)
            }
            (Model::Reallocate, &[old, size], _) => self.reallocate(old, size),
            (Model::Free, &[object, ..], _) => return Some(self.code.effect(Op::Free(object))),
            (Model::Copy, &[target, source, length], _) => {
                self.code.effect(Op::Copy { target, source, length });
                target
            }
            (Model::Fill, &[target, byte, length], _) => {
                let byte = self.code.resize(byte, 8, Unsigned)?;
                self.code.effect(Op::Fill { target, byte, length });
                target
            }
            (Model::Absolute, &[value], _) => self.code.absolute(value),
            // A read through a copy of the address would miss what the library has set meanwhile.
            (Model::Errno, ..) if !call.uses.as_value => {
                let (program, additions) = self.linker.program();
                self.code.constant(Constant::Global(additions.variable(program, Hidden::Errno), 0))
            }
            (Model::Class(mask), &[value], &[Type::Int(width)]) => {
                let member = self.is_in_class(value, mask)?;
                self.code.resize(member, width, Unsigned)?
            }
            (Model::Nan, _, &[Type::Float(format)]) => self.code.float(Float::nan(format)),
            _ => return None,
        };
        Some(smallvec![value])
    }

    /// Ends the run here.
    pub fn end_run(&mut self, reason: Stop) -> Scalars {
        self.linker.mark(Mark::Stop(reason));
        self.code.stop(reason)
    }

    fn skip(&mut self, result: u64, types: &[Type]) -> Scalars {
        self.linker.mark(Mark::Skip(result));
        match *types {
            [Type::Int(width)] => smallvec![self.code.int(width, result.into())],
            _ => self.code.zeros(types),
        }
    }

    fn nondet(&mut self, name: &str, mask: u64, types: &[Type]) -> Option<Scalars> {
        let &[ty @ Type::Int(width @ ..=64)] = types else { return None };
        let mask = if mask == ANY { mask } else { mask & ANY >> (64 - width) >> 1 };
        self.linker.mark(Mark::Nondet(mask));
        let value = self.code.emit(Op::Nondet(NondetReason::Library(name.into())), ty);
        if mask == ANY {
            return Some(smallvec![value]);
        }
        let mask = self.code.int(width, mask.into());
        Some(smallvec![self.code.arithmetic(IntOp::And, value, mask)])
    }

    fn heap_object(&mut self, size: ValueId, zeroed: bool, fallible: bool) -> ValueId {
        self.code.emit(Op::Allocate { size, zeroed, fallible }, Type::Pointer)
    }

    /// Bytes past the old end read as any bits, which is what the new object holds there.
    fn reallocate(&mut self, old: ValueId, size: ValueId) -> ValueId {
        let target = self.heap_object(size, false, true);
        let (null, done) = (self.code.constant(Constant::Null), self.code.new_block());
        for pointer in [old, target] {
            let missing = self.code.compare(IntPredicate::Equal, pointer, null);
            let (skipped, present) = self.code.fork(missing);
            self.code.block = skipped;
            self.code.jump(done, &[]);
            self.code.block = present;
        }
        self.code.effect(Op::Copy { target, source: old, length: size });
        self.code.jump(done, &[]);
        self.code.block = done;
        target
    }
}
