//! Finding the two adjacent floats at which a comparison flips.

use std::collections::BTreeSet;

use floatproof_float::Float;
use floatproof_program::interpreter::{Ending, Interpreter, Limits};
use floatproof_program::{Datum, Input, Op, ProbeId, Program};

use crate::decisions::links;
use crate::runner::{TestRun, TestRunner};

/// How many of a test's floats are moved, and how many evaluations of the comparison are tried.
const MAX_FLOATS: usize = 64;
const MAX_EVALUATIONS: usize = 3;

/// The conditions that compare floats by their order.
pub(crate) fn comparisons(program: &Program) -> BTreeSet<ProbeId> {
    let mut found = BTreeSet::new();
    for body in program.functions.iter().map(|function| &function.body) {
        let mut compared = BTreeSet::new();
        for step in body.instructions() {
            match step.op {
                Op::FloatCompare(holds, a, b)
                    if a != b && (holds.less != holds.equal || holds.equal != holds.greater) =>
                {
                    compared.insert(step.results[0]);
                }
                Op::Probe(probe, Some(truth)) if compared.contains(&truth) => {
                    found.extend(links(program, probe).map(|_| probe));
                }
                _ => {}
            }
        }
    }
    found
}

fn float_mut(input: &mut Input, index: usize) -> Option<&mut Float> {
    let arguments = input.calls.iter_mut().rev().flat_map(|call| &mut call.arguments);
    let cells = input.objects.iter_mut().flat_map(|object| &mut object.cells);
    let cells = cells.chain(input.globals.iter_mut().map(|(_, cell)| cell));
    let results = input.stub_calls.iter_mut().flat_map(|call| &mut call.results);
    let data = arguments.chain(cells.map(|cell| &mut cell.value)).chain(results);
    let floats = data.chain(&mut input.nondets).filter_map(|datum| match datum {
        Datum::Float(value) => Some(value),
        _ => None,
    });
    { floats }.nth(index)
}

/// Two inputs that differ from `start` in one float, and from each other by one step of it. They
/// take the same path to the comparison, which is true for the first and false for the second.
pub(crate) fn flip(
    runner: &TestRunner<'_>,
    comparison: ProbeId,
    start: &Input,
) -> Option<[TestRun; 2]> {
    let run = runner.interpreter.run(start);
    let evaluations = (0..run.probes.len()).filter(|&at| run.probes[at].0 == comparison);
    let steps = run.steps.min(100_000) * 2;
    let interpreter = runner.interpreter.clone().with_limits(Limits { steps, ..Limits::default() });
    evaluations.take(MAX_EVALUATIONS).find_map(|at| {
        let axis = |index, upwards| {
            let axis = Axis { interpreter: &interpreter, start, trace: &run.probes[..=at], index };
            let mut pair = axis.boundary(upwards)?;
            if !run.probes[at].1 {
                pair.reverse();
            }
            let [if_true, if_false] = pair.map(|input| runner.run(input));
            let pair = [if_true?, if_false?];
            let confirms =
                |test_run: &TestRun, truth| test_run.trace.get(at) == Some(&(comparison, truth));
            (confirms(&pair[0], true) && confirms(&pair[1], false)).then_some(pair)
        };
        (0..MAX_FLOATS).find_map(|index| axis(index, true).or_else(|| axis(index, false)))
    })
}

/// The inputs that differ from one in the float with this index.
struct Axis<'a> {
    interpreter: &'a Interpreter<'a>,
    start: &'a Input,
    /// The probes that `start` passes, up to the comparison.
    trace: &'a [(ProbeId, bool)],
    index: usize,
}

impl Axis<'_> {
    /// Whether an input gives the comparison its old value; `None` if it gets there another way.
    fn agrees(&self, input: &Input) -> Option<bool> {
        let run = self.interpreter.run(input);
        let (&(probe, truth), before) = self.trace.split_last()?;
        let &(found, value) = run.probes.strip_prefix(before)?.first()?;
        (found == probe && run.ending != Ending::BrokenAssumption).then_some(value == truth)
    }

    /// The last input that agrees in one direction, and the next one, if that flips the comparison.
    fn boundary(&self, upwards: bool) -> Option<[Input; 2]> {
        let initial = *float_mut(&mut self.start.clone(), self.index).filter(|it| !it.is_nan())?;
        let limit = Float::max_finite(initial.format()).with_sign(!upwards).ordinal();
        let (initial, format) = (initial.ordinal(), initial.format());
        let room = limit.abs_diff(initial) * u128::from(upwards == (limit > initial));
        let moved = |distance: u128| {
            let mut input = self.start.clone();
            let ordinal = match upwards {
                true => initial.wrapping_add_unsigned(distance),
                false => initial.wrapping_sub_unsigned(distance),
            };
            if let Some(value) = float_mut(&mut input, self.index) {
                *value = Float::from_ordinal(format, ordinal);
            }
            input
        };
        let agrees = |distance| self.agrees(&moved(distance)) == Some(true);
        let (mut near, mut far) = (0, room.min(1));
        while agrees(far) {
            if far == room {
                return None;
            }
            (near, far) = (far, far.saturating_mul(2).min(room));
        }
        while far - near > 1 {
            let middle = near.midpoint(far);
            *(if agrees(middle) { &mut near } else { &mut far }) = middle;
        }
        (self.agrees(&moved(far)) == Some(false)).then(|| [moved(near), moved(far)])
    }
}
