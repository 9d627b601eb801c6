//! The instructions that stand in for a call of the library.

use floatproof_program::Signedness::{Signed, Unsigned};
use floatproof_program::{
    Cast, Constant, IntOp, IntPredicate, NondetReason, Op, Operation, Scalars, Stop, Type, ValueId,
};
use smallvec::smallvec;

use super::expansion::{Call, Expansion, Linking};
use super::linked::source_of;
use super::print::{OWN_STREAMS, format_argument, short_length, stores_count};
use super::spelling::{is_listed, plain_name};
use super::table::{ANY, Model, model};
use crate::Mark;
use crate::additions::{Deferred, Hidden};
use crate::throws::may_throw;

/// What the symbols of the functions that start a thread begin with.
const THREAD_STARTERS: [&str; 3] =
    ["pthread_create", "thrd_create", "_ZNSt6thread15_M_start_thread"];

/// The modelled functions that take no pointer, and whose models would ignore one.
const WITHOUT_POINTERS: &str = "rand random lrand48 srand srandom getchar putchar clock sleep usleep \
    fetestexcept feclearexcept feraiseexcept fegetround";

fn uses_stream(name: &str) -> bool {
    is_listed("fprintf vfprintf fputs fputc putc fwrite fflush fclose", plain_name(name))
}

impl<L: Linking> Expansion<'_, L> {
    /// Whether a call may do more than the function's model or body says, so that it needs a stub.
    pub fn needs_stub(&self, name: &str, call: &Call<'_>) -> bool {
        let has_pointer = call.arguments.iter().any(|&it| self.code.ty(it) == Type::Pointer);
        match model(name) {
            // That is the program's own function of this name.
            _ if has_pointer && is_listed(WITHOUT_POINTERS, plain_name(name)) => true,
            Some(Model::Synchronise) => THREAD_STARTERS.iter().any(|it| self.linker.mentions(it)),
            Some(Model::Print | Model::Harmless(_) | Model::Within(..))
                if OWN_STREAMS.iter().any(|it| self.linker.mentions(it)) && uses_stream(name) =>
            {
                true
            }
            Some(Model::AtExit) => self.deferred(call).is_none(),
            Some(Model::Signal) => call.uses.any() || self.constant_argument(call, 1).is_none(),
            _ => {
                let rest = format_argument(name).and_then(|at| call.arguments.get(at + 1..));
                let has_pointer =
                    rest.into_iter().flatten().any(|&it| self.code.ty(it) == Type::Pointer);
                has_pointer && stores_count(name, call.format)
            }
        }
    }

    /// Whether a call needs no more than the function's model, even if it has a body.
    pub fn can_skip(&self, name: &str, call: &Call<'_>) -> bool {
        matches!(model(name), Some(Model::Harmless(_))) && !call.uses.any()
    }

    /// A call of a function for which [`super::has_model`] holds.
    pub fn call(&mut self, name: &str, call: &Call<'_>) -> Option<Scalars> {
        let model = model(name)?;
        match model {
            Model::Synchronise => self.synchronise(),
            Model::New if name.starts_with("_Zn") => may_throw(self.code),
            _ => {}
        }
        match model {
            Model::Exit => Some(self.end_run(Stop::Exit)),
            Model::Unwind => Some(self.end_run(Stop::Unwind)),
            Model::FailedAssertion => {
                let site = self.linker.add_site(self.code.new_site(Operation::Assert, Type::BOOL));
                Some(self.end_run(Stop::Assertion(site)))
            }
            Model::Harmless(mask) if call.uses.any() => self.nondet(name, mask, call.results),
            Model::Within(low, high) if call.uses.any() => {
                self.within(name, call, low, high, false)
            }
            Model::Usually(low, high) if call.uses.any() => {
                self.within(name, call, low, high, true)
            }
            Model::Print if call.uses.any() => {
                self.fixed(name, call, short_length(name, call.format))
            }
            Model::Synchronise if call.uses.any() => self.fixed(name, call, 0),
            Model::Harmless(_)
            | Model::Within(..)
            | Model::Usually(..)
            | Model::Print
            | Model::Synchronise
            | Model::Ignored => Some(self.skip(0, call.results)),
            Model::AtExit => {
                let deferred = (self.linker.function(), self.deferred(call)?);
                let all = &mut self.linker.program().1.at_exit;
                all.extend((!all.contains(&deferred)).then_some(deferred));
                self.fixed(name, call, 0)
            }
            Model::Signal => {
                if let Constant::Function(handler) = self.constant_argument(call, 1)? {
                    let registrar = self.linker.function();
                    self.linker.program().1.signal_handlers.insert((registrar, handler));
                }
                Some(self.skip(0, call.results))
            }
            Model::IsSummary => {
                self.linker.mark(Mark::Skip(0));
                Some(smallvec![self.code.is_summary()])
            }
            Model::Any => {
                let function = self.linker.function();
                let name = self.linker.program().0.functions[function].name.as_str().into();
                self.linker.mark(Mark::Nondet(ANY));
                Some(self.code.push(Op::Nondet(NondetReason::Library(name)), call.results, None))
            }
            Model::Assume => {
                self.code.assume(*call.arguments.first()?);
                Some(self.skip(0, call.results))
            }
            Model::Opaque => {
                self.linker.mark(Mark::Unsupported);
                self.opaque(name);
                Some(smallvec![])
            }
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

    /// Notes a call of a body that [`source_of`] gave.
    pub fn note_linked_call(&mut self, name: &str) {
        let computes = ["Sum", "Product", "Norm2", "Matmul"].iter().any(|it| name.contains(it));
        if let Some(sentence) = source_of(name).and_then(|it| it.assumption).filter(|_| computes) {
            self.assume(sentence);
        }
    }

    /// The models whose real function a native run can call.
    fn runnable(&mut self, model: Model, name: &str, call: &Call<'_>) -> Option<Scalars> {
        let value = match (model, call.arguments, call.results) {
            (Model::Math, ..) => return self.math_call(name, call),
            (Model::Complex, ..) => return self.complex_call(name, call),
            (Model::Allocate, &[size, ..], _) | (Model::AllocateAligned, &[_, size], _) => {
                self.heap_object(size, false, true)
            }
            (Model::New, &[size, ..], _) => self.heap_object(size, false, false),
            (Model::NewZeroed, &[size, ..], _) => self.heap_object(size, true, false),
            (Model::AllocateZeroed, &[count, each], _) => {
                let size = self.code.arithmetic(IntOp::Mul, count, each);
                self.heap_object(size, true, true)
            }
            (Model::Reallocate, &[old, size], _) => self.reallocate(old, size),
            (Model::Free, &[object, ..], _) => return Some(self.code.effect(Op::Free(object))),
            (Model::Copy, &[target, source, length, ..], _) => {
                self.code.effect(Op::Copy { target, source, length });
                target
            }
            (Model::Fill, &[target, byte, length, ..], _) => {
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
            (Model::Nan, _, &[Type::Float(format)]) => self.tagged_nan(format),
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

    fn constant_argument(&self, call: &Call<'_>, index: usize) -> Option<Constant> {
        self.code.draft.body.values[*call.arguments.get(index)?].constant
    }

    /// What a call of `atexit` or its like registers, if that is fixed.
    fn deferred(&self, call: &Call<'_>) -> Option<Deferred> {
        let Constant::Function(function) = self.constant_argument(call, 0)? else { return None };
        match call.arguments {
            [_] => Some((function, None)),
            _ => Some((function, Some(self.constant_argument(call, 1)?))),
        }
    }

    /// What an atomic read gives. For proofs, a thread or a signal handler may just have written
    /// anything there. A witness has neither.
    pub fn unless_raced(&mut self, held: ValueId) -> ValueId {
        let (is_summary, ty) = (self.code.is_summary(), self.code.ty(held));
        let anything = match ty {
            // An undefined pointer would lead nowhere.
            Type::Pointer => {
                let number = self.code.constant(Constant::Undefined(Type::Int(64)));
                self.code.emit(Op::Cast(Cast::IntToPointer, number), ty)
            }
            _ => self.code.constant(Constant::Undefined(ty)),
        };
        self.code.select(is_summary, anything, held)
    }

    /// Ends runs here. Proofs go on, and name the construct where they leave a check open.
    pub(super) fn opaque(&mut self, name: &str) {
        let is_summary = self.code.is_summary();
        self.code.assume(is_summary);
        self.code.emit(Op::Nondet(NondetReason::Library(name.into())), Type::BOOL);
    }

    /// A result in a range, which may bind only runs.
    fn within(
        &mut self,
        name: &str,
        call: &Call<'_>,
        low: i32,
        high: i32,
        only_in_runs: bool,
    ) -> Option<Scalars> {
        let value = self.nondet(name, ANY, call.results)?[0];
        let width = self.code.width(value)?;
        let high = i128::from(high).min((1 << (width - 1)) - 1);
        let [low, high] = [low.into(), high].map(|end| self.code.int(width, end));
        for (a, b) in [(low, value), (value, high)] {
            let mut holds = self.code.compare(IntPredicate::LessOrEqual(Signed), a, b);
            if only_in_runs {
                let is_summary = self.code.is_summary();
                holds = self.code.arithmetic(IntOp::Or, holds, is_summary);
            }
            self.code.assume(holds);
        }
        Some(smallvec![value])
    }

    /// A result that runs take as given, and that proofs take to be any.
    fn fixed(&mut self, name: &str, call: &Call<'_>, result: u64) -> Option<Scalars> {
        let given = self.skip(result, call.results);
        let (&[ty], true) = (call.results, call.uses.any()) else { return Some(given) };
        Some(smallvec![self.any_in_proofs(name, ty, given[0])])
    }

    /// Whether a weak compare-and-swap succeeds. Proofs let it fail for no reason.
    pub fn unless_spurious(&mut self, is_equal: ValueId) -> ValueId {
        let usually = self.code.int(1, 1);
        let goes_on = self.any_in_proofs("compare-and-swap", Type::BOOL, usually);
        self.code.arithmetic(IntOp::And, is_equal, goes_on)
    }

    fn any_in_proofs(&mut self, name: &str, ty: Type, in_runs: ValueId) -> ValueId {
        let (is_summary, done) = (self.code.is_summary(), self.code.new_block());
        let (summary, exact) = self.code.fork(is_summary);
        self.code.block = summary;
        let any = self.code.emit(Op::Nondet(NondetReason::Library(name.into())), ty);
        self.code.jump(done, &[any]);
        self.code.block = exact;
        self.code.jump(done, &[in_runs]);
        self.code.block = done;
        self.code.add_parameters(done, &[ty])[0]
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
