//! The report of `accuracy`.

mod plot;
mod words;

use std::collections::HashMap;

use floatproof_accuracy::{
    EntryOutcome, Found, Measurement, NoBound, Obstacle, Outcome, OutputOutcome, subjects, target,
};
use floatproof_environment::forgeries;
use floatproof_load::{AcceptedLosses, Loaded, numbered_id};
use floatproof_program::{FunctionId, Position};
use floatproof_report::{
    AccuracyReport, Blame, Entry, EntryStatus, ErrorBound, ErrorLimits, Header, MeasuredError,
    OutputResult, Sources,
};
use floatproof_witness::name_input;
pub use plot::error_plots;

use crate::finding::confirmed;
use crate::outcome::quoted;

/// The output that stands for whatever else an entry may store, if its paths were not all followed.
const OTHER_OUTPUTS: &str = "(what it stores)";
const ASSUMPTIONS: [&str; 2] = [
    "the floats that a call is given are exact, and the constants are those that the compiler has rounded",
    "bounds leave out the runs that overflow, divide by zero, are invalid or have no exact value",
];

struct Describer<'a> {
    loaded: &'a Loaded,
    accepted: &'a AcceptedLosses,
    sources: Sources,
}

/// The report on the entries that were worked on.
pub fn accuracy_report(
    loaded: &Loaded,
    accepted: &AcceptedLosses,
    mut header: Header,
    limits: ErrorLimits,
    entries: &[FunctionId],
    outcome: &Outcome,
) -> AccuracyReport {
    let describer = Describer { loaded, accepted, sources: Sources::default() };
    let (program, mut results, mut seen) = (&loaded.project.program, Vec::new(), HashMap::new());
    // Overloads are told apart by their order among all entries, which every shard sees alike.
    for subject in subjects(program, &loaded.rules) {
        let id = target(program, subject);
        let function = &program.functions[id];
        let file = function.position.and_then(|it| program.files[it.file].file_name());
        let key = numbered_id(format!("{file:?}\n{}", function.name), &mut seen);
        let Some(entry) = outcome.entries.get(&subject) else { continue };
        let others = entry.may_have_others.clone().filter(|_| entry.outputs.is_empty());
        let others = others.map(|it| OutputOutcome { found: Found::default(), bound: Err(it) });
        let outputs = entry.outputs.iter().map(|(name, it)| (name.as_str(), it));
        for (name, output) in outputs.chain(others.iter().map(|it| (OTHER_OUTPUTS, it))) {
            results.push(describer.result(
                id,
                numbered_id(format!("{key}\n{name}"), &mut seen),
                name,
                output,
            ));
        }
        let failure = |message| {
            format!("internal error, please report it: on {}, {message}", quoted(loaded, id))
        };
        header.warnings.extend(entry.internal_errors.iter().map(failure));
    }
    let without_native = outcome.no_native_run.iter();
    header.warnings.extend(
        without_native.map(|it| format!("only the interpreter confirmed the errors: {it}")),
    );
    header.assumptions.extend(ASSUMPTIONS.map(String::from));
    header.assuming += ", no exception";
    header.entries =
        entries.iter().map(|&id| describer.entry(id, outcome.entries.get(&id))).collect();
    header.entries.sort_by(|a, b| a.function.cmp(&b.function));
    AccuracyReport::new(header, limits, results)
}

impl Describer<'_> {
    fn entry(&self, id: FunctionId, outcome: Option<&EntryOutcome>) -> Entry {
        let is_in_the_way =
            |it: &&NoBound| matches!(it.obstacle, Obstacle::Unsupported(_) | Obstacle::Internal);
        let reason = match outcome {
            None => Some("the run ended first; allow more --time or --memory".into()),
            Some(entry) => {
                let unmeasured = entry.outputs.values().filter(|it| !it.found.is_measured);
                unmeasured
                    .filter_map(|it| it.bound.as_ref().err())
                    .find(is_in_the_way)
                    .map(|it| words::reason(self.loaded, it))
            }
        };
        let status = reason
            .map_or(EntryStatus::Analysed, |reason| EntryStatus::Skipped { reason, known: false });
        Entry::new(self.loaded.project.program.functions[id].name.clone(), status)
    }

    fn result(
        &self,
        entry: FunctionId,
        id: String,
        name: &str,
        OutputOutcome { found, bound }: &OutputOutcome,
    ) -> OutputResult {
        let (loaded, program) = (self.loaded, &self.loaded.project.program);
        let function = &program.functions[entry];
        let position = self
            .position(found.worst.as_ref().map_or(&found.positions, |it| &it.positions))
            .or(function.position);
        let unstable = found.worst.iter().filter(|it| it.is_unstable);
        let blamed =
            unstable.filter_map(|it| it.blame.as_ref()?.frame).map(|it| (it.position, it.function));
        let mut places = [(position, entry), (function.position, entry)].into_iter().chain(blamed);
        let suppressed = places.find_map(|(at, it)| {
            self.accepted.reason(program, at?, &program.functions[it].name, Some(&id))
        });
        OutputResult {
            function: function.name.clone(),
            output: name.into(),
            place: position.map(|it| loaded.place(it)).unwrap_or_default(),
            worst: found.worst.as_ref().map(|it| self.error(entry, it)),
            largest: found.largest.as_ref().map(|it| self.error(entry, it)),
            measured: found.is_measured,
            bound: bound
                .as_ref()
                .ok()
                .map(|it| ErrorBound { absolute: it.absolute, ulps: it.ulps }),
            reason: bound.as_ref().err().map(|it| words::reason(loaded, it)),
            suppressed: suppressed.map(String::from),
            known: None,
            id,
        }
    }

    /// The `return` among some positions, or else the last. A compiler merges a function's returns
    /// at its closing brace, and some languages need no such word.
    fn position(&self, positions: &[Position]) -> Option<Position> {
        let is_return = |&&position: &&Position| {
            let excerpt = self.sources.excerpt(&self.loaded.place(position));
            excerpt.is_some_and(|it| it.text[it.token] == *"return")
        };
        positions.iter().find(is_return).or(positions.last()).copied()
    }

    fn error(&self, entry: FunctionId, error: &Measurement) -> MeasuredError {
        let (loaded, program) = (self.loaded, &self.loaded.project.program);
        let blame = error.blame.as_ref().and_then(|blame| {
            Some(Blame {
                place: loaded.place(blame.frame?.position?),
                message: words::message(blame),
                cause: words::cause(blame.loss).into(),
                repair: blame
                    .repair
                    .filter(|_| error.is_unstable)
                    .map(|it| words::repair(it).into()),
            })
        });
        MeasuredError {
            witness: name_input(program, &loaded.rules, &error.input),
            element: error.slot.name(program, entry),
            computed: error.computed.to_string(),
            exact: error.exact.clone(),
            absolute: error.absolute,
            ulps: error.ulps,
            sensitivity: error.sensitivity.min(f64::MAX),
            unstable: error.is_unstable,
            blame,
            ordinary: error.input.is_ordinary(),
            forged: !forgeries(program, &error.input).is_empty(),
            confirmed: confirmed(error.confirmed),
        }
    }
}
