//! Proved bounds on rounding errors.
//!
//! | Module | Its step |
//! |---|---|
//! | `paths` | follows every path of an entry, and writes what it computes into a `graph`, under `guard`s |
//! | `tape` | pairs a path of the computed run with one that the exact run may take instead |
//! | `enclose`, `relative` | bound the error of such a pair over a box of inputs |
//! | `maximise` | splits the boxes |
//! | `rounding`, `functions`, `intervals` | the arithmetic of those bounds |
//!
//! A bound holds for each input on which the computed run returns without overflow, division by
//! zero, an invalid operation or a conversion out of range, and on which the exact run returns.

mod enclose;
mod functions;
mod graph;
mod guard;
mod intervals;
mod maximise;
mod obstacle;
mod paths;
mod relative;
mod rounding;
mod tape;

use std::collections::{BTreeMap, BTreeSet};

use floatproof_environment::Surroundings;
use floatproof_float::{Float, Format, Rounding};
use floatproof_program::interpreter::Scalar;
use floatproof_program::{Call, Datum, FunctionId, Input, Program, Rules, Type};

use graph::{Graph, NodeId};
use guard::Guard;
use maximise::{Effort, Measure, maximise};
pub use obstacle::{NoBound, Obstacle};
use paths::{Path, Paths};
use tape::Tape;

use crate::binade::all_digits;
use crate::output::Slot;
use crate::subjects::object_with_errors;

/// The work on the outputs of one entry, in entries of tapes: some tens of milliseconds.
const WORK: u64 = 300_000;
/// How many times as much a limit that the user asks for may take.
const FOR_A_LIMIT: u64 = 40;
/// The most that the tapes of one entry may hold, and the most pairs of different paths.
const MOST_ENTRIES: usize = 2_000_000;
const MOST_PAIRS: usize = 20_000;

/// What no error of an output exceeds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bound {
    /// The distance between the computed value and the exact one.
    pub absolute: f64,
    /// The same in ulps of the exact value; `None` if it could be as large as that value.
    pub ulps: Option<f64>,
}

/// The limits that the user asks a proof of.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Limits {
    /// On the absolute error.
    pub absolute: Option<f64>,
    /// On the error in ulps.
    pub ulps: Option<f64>,
}

/// The bounds of all outputs of an entry.
#[derive(Default)]
pub struct Bounds {
    /// By [`Slot::output`].
    pub outputs: BTreeMap<String, Result<Bound, NoBound>>,
    /// The outputs in which nothing rounds.
    pub exact: BTreeSet<String>,
    /// Inputs at which the bounds are greatest, as far as they are arguments.
    pub peaks: Vec<Input>,
}

/// Proves bounds for the entries of one program.
pub struct Prover<'p> {
    program: &'p Program,
    rules: &'p Rules,
    surroundings: Surroundings<'p>,
}

/// The indices of the computed run's path and of the exact run's, and what each gives.
type Case = ([usize; 2], [NodeId; 2]);

impl<'p> Prover<'p> {
    /// One for a closed program.
    pub fn new(program: &'p Program, rules: &'p Rules) -> Self {
        Self { program, rules, surroundings: Surroundings::of(program, rules) }
    }

    /// The bounds of an entry, with `effort` times the usual work. They hold if it stops early too.
    pub fn bounds(
        &self,
        entry: FunctionId,
        limits: Limits,
        effort: f64,
        must_stop: &dyn Fn() -> bool,
    ) -> Result<Bounds, NoBound> {
        if self.rules.needs_strict(self.program) {
            return Err(Obstacle::UnsafeMath.into());
        } else if self.rules.non_finite {
            return Err(Obstacle::NonFiniteInputs.into());
        } else if let Some(ty) = object_with_errors(self.program, entry) {
            return Err(Obstacle::Object(ty).into());
        }
        let Paths { graph, paths } =
            Paths::of(self.program, self.rules, &self.surroundings, entry, must_stop)?;
        let all_cases = self.cases(entry, &graph, &paths)?;
        let guards = Vec::from_iter(paths.iter().map(Path::guards));
        let work = (WORK as f64 * effort / (all_cases.len() as f64).sqrt().max(1.0)) as u64;
        let (mut bounds, mut room) = (Bounds::default(), MOST_ENTRIES);
        for (name, cases) in all_cases {
            let is_exact = cases.as_ref().is_ok_and(|it| it.values().all(Vec::is_empty));
            bounds.exact.extend(is_exact.then(|| name.clone()));
            let bound = cases.and_then(|by_format| {
                let mut bound = Bound { absolute: 0.0, ulps: Some(0.0) };
                for (format, cases) in by_format {
                    let tapes = tapes(&graph, &guards, &cases, &mut room)?;
                    let mut greatest = |measure, limit: Option<f64>, work| {
                        let goal = limit.map(|limit| (limit, FOR_A_LIMIT * work));
                        let effort = Effort { work, goal, must_stop };
                        let found = maximise(&graph, &tapes, self.rules.rounding, measure, &effort);
                        let peak = found
                            .peak
                            .map(|(case, point)| self.input(entry, &graph, &tapes[case], &point));
                        bounds.peaks.extend(peak);
                        found.bound
                    };
                    bound.absolute =
                        bound.absolute.max(greatest(Measure::Absolute, limits.absolute, work));
                    let ulps = greatest(Measure::Ulps(format), limits.ulps, work / 3);
                    bound.ulps =
                        bound.ulps.filter(|_| ulps < all_digits(format)).map(|it| it.max(ulps));
                }
                if bound.absolute.is_finite() { Ok(bound) } else { Err(Obstacle::Unbounded) }
            });
            bounds.outputs.insert(name, bound.map_err(NoBound::from));
        }
        Ok(bounds)
    }

    /// The cases of each output, by their format.
    fn cases(
        &self,
        entry: FunctionId,
        graph: &Graph,
        paths: &[Path],
    ) -> Result<BTreeMap<String, Cases>, Obstacle> {
        let mut names: BTreeMap<&Slot, String> = BTreeMap::new();
        let mut all: BTreeMap<String, Cases> = BTreeMap::new();
        for indices in pairs(graph, paths)? {
            let [Some(computed), Some(exact)] = indices.map(|it| paths[it].outputs.as_ref()) else {
                continue;
            };
            for slot in computed.keys().chain(exact.keys().filter(|it| !computed.contains_key(it)))
            {
                let name = names.entry(slot).or_insert_with(|| slot.output(self.program, entry));
                let cases = all.entry(name.clone()).or_insert(Ok(BTreeMap::new()));
                match (computed.get(slot).copied(), exact.get(slot).copied(), cases) {
                    (Some(Ok(a)), Some(Ok(b)), Ok(cases)) => {
                        let has_error = a != b || !graph.nodes[a].is_exact;
                        cases
                            .entry(slot.format)
                            .or_default()
                            .extend(has_error.then_some((indices, [a, b])));
                    }
                    (.., Err(_)) => {}
                    (a, b, _) if a == b => {}
                    (Some(_), Some(_), cases) => *cases = Err(Obstacle::NonFinite),
                    (.., cases) => *cases = Err(Obstacle::Store),
                }
            }
        }
        Ok(all)
    }

    /// The call at a point of a tape. What is not a parameter is left to the search.
    fn input(&self, function: FunctionId, graph: &Graph, tape: &Tape, point: &[f64]) -> Input {
        let types = &self.program.functions[function].parameters;
        let mut arguments = Vec::from_iter(types.iter().map(|&ty| Datum::fitted(None, ty)));
        for (&(variable, _), &value) in tape.variables.iter().zip(point) {
            let Some(index) = graph.variables[variable].parameter else { continue };
            arguments[index] = match types[index] {
                Type::Float(format) => {
                    Datum::Float(Float::from_f64(value).convert(format, Rounding::NearestEven).0)
                }
                Type::Int(width) => {
                    Datum::Int { width, bits: Scalar::int(width, value as i128 as u128).bits() }
                }
                Type::Pointer => continue,
            };
        }
        let mut input = Input::default();
        for argument in arguments.iter_mut().filter(|it| **it == Datum::Null) {
            *argument = Datum::Object(input.objects.push(Default::default()));
        }
        input.calls.push(Call { function, arguments });
        input
    }
}

type Cases = Result<BTreeMap<Format, Vec<Case>>, Obstacle>;

fn tapes(
    graph: &Graph,
    guards: &[[Vec<Guard>; 2]],
    cases: &[Case],
    room: &mut usize,
) -> Result<Vec<Tape>, Obstacle> {
    let tape = |&([computed, exact], outputs): &Case| {
        let tape =
            Tape::new(graph, [&guards[computed][0], &guards[exact][1]], outputs, computed == exact);
        *room = room.checked_sub(tape.entries.len()).ok_or(Obstacle::Paths)?;
        Ok(tape)
    };
    cases.iter().map(tape).collect()
}

/// The paths that the two runs may take together: the same one, or two that first part where
/// rounding can decide. The paths are in the order of a depth-first search.
fn pairs(graph: &Graph, paths: &[Path]) -> Result<Vec<[usize; 2]>, Obstacle> {
    let shared_with_next = Vec::from_iter(paths.windows(2).map(|two| two[0].shared_with(&two[1])));
    let mut pairs = Vec::new();
    for (first, path) in paths.iter().enumerate().filter(|(_, it)| it.outputs.is_some()) {
        pairs.push([first; 2]);
        let mut shared = usize::MAX;
        for second in first + 1..paths.len() {
            shared = shared.min(shared_with_next[second - 1]);
            if paths[second].outputs.is_some() && path.decisions[shared].may_differ(graph) {
                pairs.extend([[first, second], [second, first]]);
            }
        }
        if pairs.len() > MOST_PAIRS {
            return Err(Obstacle::Paths);
        }
    }
    Ok(pairs)
}
