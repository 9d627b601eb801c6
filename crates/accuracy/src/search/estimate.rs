//! A cheap estimate of the errors of one input, and of whether the algorithm is at fault.

use floatproof_float::MathFunction as F;
use floatproof_program::interpreter::{
    Base, Ending, Interpreter, Limits, Pointer, Run, Scalar, Taint,
};
use floatproof_program::{Datum, FunctionId, Input, Position, Type};
use rustc_hash::FxHashMap;

use super::blame::{Blame, Loss};
use super::inputs::map_floats;
use super::shadow::{Follow, Shadow};
use super::trace::{Action, Moment, Term};
use super::wide::Wide;
use crate::output::{Content, Slot, returned_slots, stored_slots};

/// The least error, in ulps, that is unstable.
pub const LEAST_UNSTABLE_ULPS: f64 = 1000.0;
/// An error is not unstable if moving the inputs by so many ulps explains it.
pub const EXCUSED_ULPS: u32 = 128;
/// What a run costs besides its steps.
const OVERHEAD: u64 = 40;

/// What a run seems to do to one output.
#[derive(Clone, Debug)]
pub struct Estimate {
    /// The index of the output's name.
    pub output: usize,
    pub slot: Slot,
    pub absolute: f64,
    pub ulps: f64,
    /// The ulps by which it moves if each input moves by one, to first order.
    pub sensitivity: f64,
    /// The ulps of error that are not due to a branch that such a move changes as well.
    pub own_ulps: f64,
    /// Whether the exact value is nothing beside the error, as where it is zero.
    pub is_swamped: bool,
    /// Whether the exact run takes the same path.
    pub is_in_step: bool,
    pub blame: Option<Blame>,
    /// Where it is stored, or the entry's positions from its return back to where it is computed.
    pub positions: Vec<Position>,
}

impl Estimate {
    /// An error of `ulps` over the least that is unstable.
    pub fn instability(&self, ulps: f64) -> f64 {
        // Without an input to move, an angle's own ulps excuse a sine near its root.
        let is_near_root = |it: &Blame| {
            matches!(it.action, Action::Math(F::Sin | F::Cos | F::Tan))
                && it.inherited <= EXCUSED_ULPS.into()
        };
        if self.sensitivity == 0.0 && self.blame.as_ref().is_some_and(is_near_root) {
            return 0.0;
        }
        ulps.min(self.own_ulps)
            / (self.sensitivity * f64::from(EXCUSED_ULPS)).max(LEAST_UNSTABLE_ULPS)
    }

    pub fn is_unstable(&self) -> bool {
        self.instability(self.ulps) >= 1.0
    }
}

/// Estimates the errors of one entry.
pub struct Estimator<'a> {
    pub interpreter: &'a Interpreter<'a>,
    entry: FunctionId,
    returned: Vec<Slot>,
    /// For the computed run, and for the exact one where that parts from it.
    shadows: [Shadow<'a>; 2],
    /// The names of the outputs so far.
    pub outputs: Vec<String>,
    indices: FxHashMap<Slot, usize>,
    /// What it has cost, in steps of the interpreter.
    pub spent: u64,
}

impl<'a> Estimator<'a> {
    pub fn new(interpreter: &'a Interpreter<'a>, entry: FunctionId) -> Self {
        let entry_depth = 1 + usize::from(interpreter.program().functions[entry].is_driver());
        let shadows = [(); 2].map(|()| Shadow::new(interpreter.rules(), entry_depth));
        let returned = returned_slots(interpreter.program(), entry);
        Self {
            interpreter,
            entry,
            returned,
            shadows,
            outputs: Vec::new(),
            indices: FxHashMap::default(),
            spent: 0,
        }
    }

    fn run(&mut self, input: &Input, follow: Follow, steps: u64) -> Option<Run> {
        let shadow = &mut self.shadows[usize::from(follow == Follow::Exact)];
        shadow.start(follow);
        let boxed = map_floats(self.interpreter.program(), input, |value| shadow.input(value));
        let run = self.interpreter.run_with_arithmetic(
            &boxed,
            Limits { steps, ..Limits::default() },
            shadow,
        );
        self.spent += OVERHEAD + run.steps + shadow.trace.records.len() as u64;
        (run.ending == Ending::Returned
            && !run.taint.contains(Taint::UNDEFINED)
            && !shadow.is_spoiled)
            .then_some(run)
    }

    /// The floats that the last run has stored for its caller, each with the moment of that.
    fn stored(&self, input: &Input, run: &Run) -> Vec<(Slot, Option<Moment>)> {
        let (stored, program) = (&self.shadows[0].stored, self.interpreter.program());
        let Some(call) = input.calls.last().filter(|_| !stored.is_empty()) else {
            return Vec::new();
        };
        let arguments = call.arguments.iter().map(|&it| Scalar::from(it).pointer()).enumerate();
        let contents = |base: Base| {
            let pointer = |offset| {
                Some((
                    offset,
                    Content::Pointer(run.load(Pointer { base, offset }, Type::Pointer)?.pointer()),
                ))
            };
            let written = stored.range(Pointer::to(base)..Pointer { base, offset: i64::MAX });
            let written = written.filter_map(|(at, &(value, moment))| match value {
                Scalar::Float(it) => Some((at.offset, Content::Float(it.format(), Some(moment)))),
                _ => pointer(at.offset),
            });
            let given = if let Base::Input(id) = base { &input.objects[id].cells[..] } else { &[] };
            let given = given.iter().filter(|it| matches!(it.value, Datum::Object(_)));
            let mut all =
                Vec::from_iter(written.chain(given.filter_map(|it| pointer(it.offset as i64))));
            all.sort_by_key(|it| it.0);
            all
        };
        stored_slots(&program.functions[self.entry], arguments, contents).0
    }

    fn output(&mut self, slot: &Slot) -> usize {
        if let Some(&known) = self.indices.get(slot) {
            return known;
        }
        let name = slot.output(self.interpreter.program(), self.entry);
        let index = self.outputs.iter().position(|it| *it == name).unwrap_or(self.outputs.len());
        self.outputs.extend((index == self.outputs.len()).then_some(name));
        self.indices.insert(slot.clone(), index);
        index
    }

    /// For each output, the element with the most ulps of error and that with the greatest error.
    /// There is none if the run raises an exception, or cannot be measured within `steps`.
    pub fn estimate(&mut self, input: &Input, steps: u64) -> Vec<Estimate> {
        let Some(run) = self.run(input, Follow::Computed, steps) else { return Vec::new() };
        let divergence = self.shadows[0].divergence.take();
        let exact_run = match divergence {
            Some(_) => self.run(input, Follow::Exact, 2 * run.steps + 10_000),
            None => None,
        };
        let mut found: Vec<(Estimate, Term, Option<Moment>, Wide)> = Vec::new();
        for (slot, moment) in Vec::from_iter(
            self.returned.iter().map(|it| (it.clone(), None)).chain(self.stored(input, &run)),
        ) {
            let read = |shadow: &mut Shadow<'_>, run: &Run| {
                let term = shadow.term(slot.read(input, run)?.float()?)?;
                Some((term, shadow.trace.exact(term))).filter(|it| it.1.is_finite())
            };
            let Some((term, mut exact)) = read(&mut self.shadows[0], &run) else { continue };
            if divergence.is_some() {
                let Some(other) =
                    exact_run.as_ref().and_then(|run| read(&mut self.shadows[1], run))
                else {
                    continue;
                };
                exact = other.1;
            }
            let (error, ulp) = (
                Wide::from_float(self.shadows[0].trace.computed(term)) - exact,
                exact.ulp(slot.format),
            );
            let (output, ulps) = (self.output(&slot), error.ratio(ulp).min(f64::MAX));
            let estimate = Estimate {
                output,
                slot,
                absolute: error.abs().to_f64(),
                ulps,
                sensitivity: 0.0,
                own_ulps: ulps,
                is_swamped: error.ratio(exact) > 1e9,
                is_in_step: divergence.is_none(),
                blame: None,
                positions: Vec::new(),
            };
            found.push((estimate, term, moment, ulp));
        }
        let mut kept = Vec::new();
        for output in 0..self.outputs.len() {
            let own = || (0..found.len()).filter(|&at| found[at].0.output == output);
            kept.extend(own().max_by(|&a, &b| found[a].0.ulps.total_cmp(&found[b].0.ulps)));
            kept.extend(own().max_by(|&a, &b| found[a].0.absolute.total_cmp(&found[b].0.absolute)));
        }
        kept.dedup();
        let shadow = &mut self.shadows[0];
        let is_excused = divergence.as_ref().is_none_or(|decision| {
            let terms = Vec::from_iter(decision.operands.iter().map(|it| it.0));
            let error = terms.iter().fold(Wide::ZERO, |sum, &it| sum + shadow.trace.error(it));
            let excess = error.ratio(shadow.trace.sensitivity(&terms));
            excess <= EXCUSED_ULPS.into() || excess.is_nan()
        });
        let finish = |index: usize| {
            let (mut estimate, term, moment, ulp) = found[index].clone();
            let on_path = shadow.trace.error(term).ratio(ulp);
            if estimate.ulps > 0.0 {
                self.spent += u64::from(term.index) / 4;
                let sensitivity = shadow.trace.sensitivity(&[term]).ratio(ulp);
                estimate.sensitivity =
                    if sensitivity.is_nan() { f64::INFINITY } else { sensitivity };
            }
            estimate.blame = match &divergence {
                Some(decision) if on_path < estimate.ulps / 2.0 => {
                    Some(shadow.trace.blame_on(decision, Loss::Decision))
                }
                _ => shadow.trace.blame(term),
            };
            if divergence.is_some() && is_excused {
                estimate.own_ulps = on_path;
            }
            let made = shadow.trace.record(term).moment;
            estimate.positions = match moment {
                Some(stored) => Vec::from_iter(stored.frame.and_then(|it| it.position)),
                None => {
                    let later = shadow.trail.iter().rev().take_while(|it| it.0 >= made.time);
                    later.map(|it| it.1).chain(made.in_entry).collect()
                }
            };
            estimate
        };
        kept.into_iter().map(finish).collect()
    }
}
