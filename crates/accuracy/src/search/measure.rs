//! From an estimate to a measurement: the compiled code's result against arbitrary precision.

use floatproof_analysis::Confirmation;
use floatproof_environment::is_possible;
use floatproof_float::Float;
use floatproof_native::{Read, Runner};
use floatproof_precise::{ExactValue, Query};
use floatproof_program::interpreter::{Ending, Interpreter, Scalar, Taint};
use floatproof_program::{Datum, Input, Position, Type};

use super::blame::Blame;
use super::estimate::{EXCUSED_ULPS, Estimate};
use super::inputs::map_floats;
use crate::output::{Root, Slot};

/// So many floats of an input are moved one at a time. More are moved together.
const MOVED_ALONE: usize = 6;

/// The error of one output for one input.
#[derive(Clone, Debug)]
pub struct Measurement {
    /// The input.
    pub input: Input,
    /// The float that it is about.
    pub slot: Slot,
    /// What the code gives.
    pub computed: Float,
    /// What real arithmetic gives, as a decimal.
    pub exact: String,
    /// The distance between the two.
    pub absolute: f64,
    /// The same in ulps of the exact value.
    pub ulps: f64,
    /// The ulps by which the exact value moves if each input moves by one, to first order.
    pub sensitivity: f64,
    /// Whether the error is far more than such a move explains.
    pub is_unstable: bool,
    /// The operation that loses most.
    pub blame: Option<Blame>,
    /// Where the float is stored, or the entry's positions from its return back to where it is computed.
    pub positions: Vec<Position>,
    /// What has run the input.
    pub confirmed: Confirmation,
}

pub struct Measurer<'a> {
    pub interpreter: &'a Interpreter<'a>,
    pub runner: Option<&'a Runner>,
}

impl Measurer<'_> {
    /// `None` if there is no exact value, or if the compiled code gives something else.
    pub fn measure(&self, input: &Input, estimate: &Estimate) -> Option<Measurement> {
        is_possible(self.interpreter.program(), self.interpreter.rules(), input).then_some(())?;
        let (run, slot) = (self.interpreter.run(input), &estimate.slot);
        let has_result = run.ending == Ending::Returned && !run.taint.contains(Taint::UNDEFINED);
        let computed = slot.read(input, &run)?.float().filter(|it| has_result && it.is_finite())?;
        let watched = estimate.blame.as_ref().filter(|_| estimate.is_in_step).map(|it| it.time);
        let (exact, at_blame) = self.exact(input, slot, run.steps, watched)?;
        let (absolute, ulps) = exact.error_of(computed);
        let confirmed = match self.runner {
            Some(runner) => {
                (native_value(runner, input, slot)? == computed).then_some(Confirmation::Native)?
            }
            None => Confirmation::Interpreter,
        };
        Some(Measurement {
            input: input.clone(),
            slot: slot.clone(),
            computed,
            exact: exact.text(),
            absolute,
            ulps,
            sensitivity: estimate.sensitivity,
            is_unstable: estimate.instability(ulps) >= 1.0
                && !self.is_explained(input, slot, run.steps, &exact, ulps),
            blame: estimate
                .blame
                .clone()
                .map(|blame| Blame { exact: at_blame.map(|it| it.text()), ..blame }),
            positions: estimate.positions.clone(),
            confirmed,
        })
    }

    fn exact(
        &self,
        input: &Input,
        slot: &Slot,
        steps: u64,
        watched: Option<u64>,
    ) -> Option<(ExactValue, Option<ExactValue>)> {
        ExactValue::of(
            self.interpreter,
            input,
            Query { read: &|run| slot.read(input, run), steps, watched },
        )
    }

    /// Whether moving the inputs a little moves the exact value by so many ulps. The estimate misses
    /// that where the first derivative is zero, and where code works on the bits of an input.
    fn is_explained(
        &self,
        input: &Input,
        slot: &Slot,
        steps: u64,
        exact: &ExactValue,
        ulps: f64,
    ) -> bool {
        let (program, mut count) = (self.interpreter.program(), 0);
        map_floats(program, input, |value| {
            count += 1;
            value
        });
        let change = |direction: &dyn Fn(usize) -> i128| {
            let one_way = |sign: i128| {
                let mut indices = 0..;
                let moved = map_floats(program, input, |value| {
                    let steps =
                        sign * direction(indices.next().unwrap_or(0)) * i128::from(EXCUSED_ULPS);
                    Some(Float::from_ordinal(value.format(), value.ordinal() + steps))
                        .filter(|it| it.is_finite())
                        .unwrap_or(value)
                });
                Some(exact.distance_to(&self.exact(&moved, slot, steps, None)?.0).1)
            };
            // A move one way may only have left the function's domain, so the lesser change counts.
            let mut changes = [1, -1].into_iter().filter_map(one_way);
            changes.next().map_or(0.0, |first| {
                if first < ulps / 16.0 { first } else { changes.fold(first, f64::min) }
            })
        };
        if count <= MOVED_ALONE {
            return (0..count).map(|moved| change(&|index| (index == moved).into())).sum::<f64>()
                >= ulps;
        }
        let scattered = |index: usize| {
            if (index as u32 + 1).wrapping_mul(0x9e37_79b9) >> 31 == 0 { 1 } else { -1 }
        };
        change(&scattered) >= ulps || change(&|index| (index == 0).into()) >= ulps
    }
}

/// What the compiled code leaves in a slot.
fn native_value(runner: &Runner, input: &Input, slot: &Slot) -> Option<Float> {
    let value = match slot.root {
        Root::Returned(index) => {
            let run = runner
                .run(input)
                .ok()
                .filter(|it| it.ending == floatproof_native::Ending::Returned)?;
            slot.part_of(Scalar::from((*run.results.last()?.get(index)?)?))
        }
        Root::Parameter(index) => {
            let &Datum::Object(object) = input.calls.last()?.arguments.get(index)? else {
                return None;
            };
            let read = Read { object, offsets: &slot.offsets, ty: Type::Float(slot.format) };
            Scalar::from_bits(read.ty, runner.run_and_read(input, read).ok()??)
        }
    };
    value.float()
}
