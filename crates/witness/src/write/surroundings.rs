//! Naming what a run gets other than by arguments: globals, what stubs do, and nondeterministic values.

use std::collections::BTreeMap;

use floatproof_program::interpreter::{Base, Interpreter, NondetSource};
use floatproof_program::{
    Call, Cell, Datum, GlobalId, NondetReason, Rules, SourceTypeId, StubCall, StubTarget,
};

use super::Namer;
use crate::layout::written_type;
use crate::syntax::{UNKNOWN_STUB, unique_name};
use crate::text;

impl Namer<'_> {
    fn global(&mut self, prefix: &str, id: GlobalId, cells: Vec<Cell>) {
        let global = &self.program.globals[id];
        let name = format!("{prefix}{}", global.name);
        self.whole(&name, cells.into_iter().collect(), global.source_type);
    }

    pub(super) fn globals(&mut self, last: &Call) -> Vec<String> {
        let mut cells: BTreeMap<GlobalId, Vec<Cell>> = BTreeMap::new();
        self.input.globals.iter().for_each(|&(id, cell)| cells.entry(id).or_default().push(cell));
        let (start, parameters) =
            (self.lines.len(), &self.program.functions[last.function].source_parameters);
        for (id, cells) in cells {
            let is_hidden = parameters.iter().any(|it| it.name == self.program.globals[id].name);
            self.global(if is_hidden { "::" } else { "" }, id, cells);
        }
        self.lines_from(start)
    }

    pub(super) fn stubs(&mut self) -> Vec<String> {
        let mut by_stub: BTreeMap<_, Vec<&StubCall>> = BTreeMap::new();
        self.input
            .stub_calls
            .iter()
            .for_each(|it| by_stub.entry(it.function).or_default().push(it));
        let mut shown = Vec::new();
        for (function, calls) in by_stub {
            let name = function.map_or(UNKNOWN_STUB, |id| unique_name(self.program, id));
            let each = calls.iter().enumerate();
            let each =
                each.map(|(nth, call)| (self.stub_call(&format!("{name}()#{}", nth + 1), call), 1));
            let each = text::sequence(each.collect::<Vec<_>>(), ", then ");
            shown.push(format!(
                "{}() {each}",
                function.map_or(name, |id| &self.program.functions[id].name)
            ));
        }
        shown
    }

    fn stub_call(&mut self, base: &str, call: &StubCall) -> String {
        let ty = call.function.and_then(|id| self.program.functions[id].source_result);
        let results: Vec<String> = match call.results[..] {
            [only] => self.scalar(base, only, ty).into_iter().collect(),
            _ => (call.results.iter().enumerate())
                .filter_map(|(index, &it)| {
                    self.scalar(&format!("{base} part {}", index + 1), it, None)
                })
                .collect(),
        };
        let mut shown: Vec<String> = Vec::new();
        shown.extend((!results.is_empty()).then(|| format!("= {}", results.join(" and "))));
        let start = self.lines.len();
        for writes in call.writes.chunk_by(|a, b| a.0 == b.0) {
            let cells = writes.iter().map(|&(_, cell)| cell);
            match writes[0].0 {
                StubTarget::Global(id) => self.global(&format!("{base} "), id, cells.collect()),
                StubTarget::Argument(index) => {
                    let target = written_type(self.program, call.function, index);
                    self.object(&format!("{base} argument{}", index + 1), cells.collect(), target);
                }
            }
        }
        let writes = self.lines_from(start).into_iter();
        let writes: Vec<String> = writes.map(|it| it[base.len() + 1..].into()).collect();
        shown.extend(
            (!writes.is_empty()).then(|| format!("writing {}", text::abridged(&writes, " and "))),
        );
        if shown.is_empty() { "doing nothing".into() } else { shown.join(" ") }
    }

    /// Only a run tells what asks for each value.
    pub(super) fn nondets(&mut self, rules: &Rules) -> Vec<String> {
        if self.input.nondets.is_empty() {
            return Vec::new();
        }
        let run = Interpreter::new(self.program, rules).run(self.input);
        let mut by_source: BTreeMap<String, Vec<(String, usize)>> = BTreeMap::new();
        for (index, taken) in run.nondets.iter().take(self.input.nondets.len()).enumerate() {
            let (source, ty) = self.source(&taken.source, taken.value);
            let short = self.scalar(&format!("{source} (draw {})", index + 1), taken.value, ty);
            by_source.entry(source).or_default().extend(short.map(|short| (short, 1)));
        }
        let shown = |(source, values)| format!("{source} = {}", text::sequence(values, ", then "));
        by_source.into_iter().map(shown).collect()
    }

    /// What a nondeterministic value stands for, and its declared type if that is known.
    fn source(&mut self, source: &NondetSource, value: Datum) -> (String, Option<SourceTypeId>) {
        match source {
            NondetSource::Operation(NondetReason::Library(name)) => (format!("{name}()"), None),
            NondetSource::Operation(_) => ("fused".into(), None),
            NondetSource::Volatile(address) => {
                match (address.base, u64::try_from(address.offset)) {
                    (Base::Global(id), Ok(offset)) => {
                        let (start, global) = (self.lines.len(), &self.program.globals[id]);
                        self.global(
                            "",
                            id,
                            vec![Cell { offset, value: Datum::fitted(None, value.ty()) }],
                        );
                        let name =
                            self.lines.drain(start..).next().map(|line| line.assignment.name);
                        let name = name.unwrap_or_else(|| global.name.clone());
                        let ty = global.source_type.filter(|_| name == global.name);
                        (name, ty)
                    }
                    (Base::Null, _) => (format!("*{:#x}", address.offset), None),
                    _ => ("volatile".into(), None),
                }
            }
        }
    }
}
