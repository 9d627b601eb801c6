//! The instructions that Rust does for compiled code, and the exact exceptions of all operations.

use floatproof_float::{BinaryOp, Format, MathFunction};
use floatproof_program::interpreter::{Evaluated, Scalar, evaluate};
use floatproof_program::{Callee, Cast, Kind, Kinds, Op, Signedness, Type};
use smallvec::SmallVec;

use super::execution::{Ending, Execution};
use super::observer::Instrumentation;
use crate::context::RESULT_SLOT;
use crate::fitness::{Observation, TOP, infinite, least_normal, word};
use crate::point::{Key, Point, PointId, Subject};

/// What an operation in software costs, in fuel.
const SOFTWARE_FUEL: u64 = 80;

impl Execution<'_> {
    /// Looks at an operation that compiled code has done and reported.
    #[inline]
    pub fn observe(&mut self, id: PointId) {
        let point = &self.code.points.all[id];
        let mut observation = self.observation(point, self.context.slot(RESULT_SLOT));
        if point.site.is_some() {
            let raised = self.raised_quickly(id, point, &observation).or_else(|| {
                self.overhead += SOFTWARE_FUEL;
                Some(self.evaluate(point, point.op()?)?.raised)
            });
            observation.events = (raised.unwrap_or_default() & point.checked).bits();
        }
        self.report(id, point, &observation);
    }

    #[inline]
    fn observation(&self, point: &Point<'_>, result: u128) -> Observation {
        let operand = |slot: usize| match point.operands[slot] {
            Type::BOOL => 0,
            ty => word(ty, point.signedness, self.context.slot(slot)),
        };
        let operands = [operand(0), operand(1)];
        match point.keys[0] {
            Key::Outcome => {
                Observation { operands, result: result as u64 & 1, events: 1 << (result & 1) }
            }
            _ => Observation {
                operands,
                result: word(point.result, Signedness::Signed, result),
                events: 0,
            },
        }
    }

    /// A fast path for what an operation at nearest-even raised; `None` if its values do not show
    /// that. An underflow may be left out if the window shows that none is wanted.
    #[inline]
    fn raised_quickly(
        &self,
        id: PointId,
        point: &Point<'_>,
        observation: &Observation,
    ) -> Option<Kinds> {
        let Type::Float(format @ (Format::BINARY32 | Format::BINARY64)) = point.result else {
            return None;
        };
        let (result, infinity) = (observation.result & !TOP, infinite(format));
        if result < infinity
            && (result > least_normal(format) || self.context.window(id, 0).contains(result))
        {
            return Some(Kinds::NONE);
        }
        let Some(&Op::Float(op, ..)) = point.op() else { return None };
        let [a, b] = observation.operands.map(|word| word & !TOP);
        let is_sum = matches!(op, BinaryOp::Add | BinaryOp::Sub);
        Some(match result {
            _ if a.max(b) > infinity => return None,
            0 if is_sum || a.min(b) == 0 => Kinds::NONE,
            _ if result > infinity => Kind::Invalid.into(),
            _ if a.max(b) == infinity => Kinds::NONE,
            _ if result < infinity => return None,
            _ if op == BinaryOp::Div && b == 0 => Kind::DivideByZero.into(),
            _ => Kind::Overflow.into(),
        })
    }

    #[inline]
    fn report(&mut self, id: PointId, point: &Point<'_>, observation: &Observation) {
        if self.in_setup {
            return;
        }
        self.observer.observe(
            id,
            observation,
            &mut Instrumentation { context: self.context, tags: self.tags },
        );
        if observation.events & point.fatal.bits() != 0 {
            self.stop(Ending::Exception);
        }
    }

    fn evaluate(&self, point: &Point<'_>, op: &Op) -> Option<Evaluated> {
        let operands: SmallVec<[Scalar; 3]> = (op.operands().iter().enumerate())
            .map(|(slot, &id)| Scalar::from_bits(point.body.values[id].ty, self.context.slot(slot)))
            .collect();
        evaluate(op, &operands, point.result, self.code.rules)
    }

    /// Does an instruction. The answer is the address of a function that is still to be called.
    pub fn execute(&mut self, id: PointId) -> Option<u64> {
        let point = &self.code.points.all[id];
        let Subject::Instruction(step) = point.subject else {
            let events = Kinds::from(Kind::Assert).bits();
            self.report(id, point, &Observation { operands: [0; 2], result: 0, events });
            self.stop(Ending::Finished);
            return None;
        };
        let context = self.context;
        let pointer = |slot| context.slot(slot) as u64;
        let count = |slot, value| {
            let bits = Scalar::from_bits(point.body.values[value].ty, context.slot(slot)).bits();
            u64::try_from(bits).unwrap_or(u64::MAX)
        };
        match step.op {
            Op::Call(Callee::Indirect { unknown, .. }, ref arguments) => {
                return self.call_indirectly(point, unknown, arguments, &step.results);
            }
            Op::Havoc(ref havoc) => self.havoc(point, havoc, &step.results),
            Op::Load { volatile: false, .. } => {
                context.set_slot(0, self.load(pointer(0), point.result))
            }
            Op::Load { .. } => context.set_slot(0, self.load_volatile(pointer(0), point.result)),
            Op::Store { .. } => self.store(pointer(0), point.operands[1], context.slot(1)),
            Op::Copy { length, .. } => self.copy(pointer(0), pointer(1), count(2, length)),
            Op::Fill { length, .. } => self.fill(pointer(0), pointer(1) as u8, count(2, length)),
            Op::Allocate { size, .. } => context.set_slot(0, self.allocate(count(0, size)).into()),
            Op::Free(_) => self.free(pointer(0)),
            Op::Nondet(
                floatproof_program::NondetReason::Summary
                | floatproof_program::NondetReason::OtherBuild,
            ) => context.set_slot(0, 0),
            Op::Nondet(_) => {
                for (slot, &result) in step.results.iter().enumerate() {
                    context.set_slot(slot, self.nondet(point.body.values[result].ty, None));
                }
            }
            Op::Cast(Cast::PointerToInt, _) => {
                context.set_slot(
                    0,
                    Scalar::from_bits(point.result, self.narrow(pointer(0)).into()).bits(),
                );
            }
            Op::Cast(Cast::IntToPointer, number) => {
                context.set_slot(0, self.widen(count(0, number)).into())
            }
            Op::Breach => {
                let events = point.checked.bits();
                self.report(id, point, &Observation { operands: [0; 2], result: 0, events });
            }
            Op::Unsupported(_) => self.stop(Ending::Failed),
            ref op => self.compute(id, point, op),
        }
        None
    }

    fn compute(&mut self, id: PointId, point: &Point<'_>, op: &Op) {
        let fuel = match op {
            Op::Math(MathFunction::Jn | MathFunction::Yn, _) => {
                let order =
                    word(point.operands[0], Signedness::Signed, self.context.slot(0)) as i64;
                order.unsigned_abs().saturating_mul(8).saturating_add(SOFTWARE_FUEL)
            }
            _ => SOFTWARE_FUEL / 2,
        };
        if !self.spend(fuel) {
            return;
        }
        let Some(outcome) = self.evaluate(point, op) else { return self.stop(Ending::Failed) };
        let bits = outcome.value.bits();
        if point.keys != [Key::Nothing; 2] {
            let mut observation = self.observation(point, bits);
            let raised = (outcome.raised & point.checked).bits();
            observation.events |= raised;
            let is_outside = |which: usize| {
                point.keys[which] != Key::Nothing
                    && !self
                        .context
                        .window(id, which)
                        .contains(point.keys[which].of(point, &observation))
            };
            if raised != 0 || is_outside(0) || is_outside(1) {
                self.report(id, point, &observation);
            }
        }
        self.context.set_slot(0, bits);
    }
}
