//! What a witness does, told by running it in the interpreter.

use std::collections::BTreeSet;

use floatproof_analysis::Confirmation;
use floatproof_environment::library::may_run_imitation;
use floatproof_environment::{Forgery, forgeries};
use floatproof_load::Loaded;
use floatproof_precise::{Consequence, Exact, Rerun};
use floatproof_program::interpreter::{Base, Interpreter, NondetSource, Raised, Run, Taint};
use floatproof_program::{
    Cell, Check, GlobalId, GlobalRole, Goal, Input, Kind, NondetReason, Program,
};
use floatproof_report::{Assignment, Confirmed, Finding, Group, listed};
use floatproof_witness::{UNDEFINED_BITS, name_input, number};

use crate::consequence;
use crate::operation::{broken_contract, message_and_cause};
use crate::precondition::precondition;

const READS_UNDEFINED: &str =
    "it reads memory that is uninitialised or out of bounds, so another build may differ";

/// What ran an input, as reports name it.
pub(crate) fn confirmed(by: Confirmation) -> Confirmed {
    match by {
        Confirmation::Native => Confirmed::Native,
        Confirmation::Interpreter => Confirmed::Interpreter,
    }
}

/// Turns witnesses into findings.
pub(crate) struct FindingBuilder<'a> {
    loaded: &'a Loaded,
    program: &'a Program,
    pub interpreter: Interpreter<'a>,
}

impl<'a> FindingBuilder<'a> {
    pub fn new(loaded: &'a Loaded) -> Self {
        let program = &loaded.project.program;
        Self { loaded, program, interpreter: Interpreter::new(program, &loaded.rules) }
    }

    /// `None` if the input does not raise the check.
    pub fn finding(&self, check: Check, input: &Input, by: Confirmation) -> Option<Finding> {
        let run = self.interpreter.run_to(input, Goal::Raise(check));
        let raised = run.raised(check)?;
        let (message, cause) = broken_contract(self.loaded, check.site)
            .unwrap_or_else(|| message_and_cause(self.program, raised));
        let consequence = Consequence::of(&self.interpreter, input, check);
        let mut notes: Vec<String> = self.call_chain(raised).into_iter().collect();
        notes.extend(self.definitions(input));
        notes.extend(consequence::escape_note(self.program, raised, &consequence));
        let mut witness = name_input(self.program, &self.loaded.rules, input);
        if raised.taint.contains(Taint::UNDEFINED) {
            witness.memory.push(Assignment { name: UNDEFINED_BITS.into(), value: "0".into() });
            notes.push(READS_UNDEFINED.into());
        }
        // A native run confirms nothing of a library whose code it did not run.
        let by =
            if may_run_imitation(self.program, input) { Confirmation::Interpreter } else { by };
        let mut finding = Finding::new(witness, confirmed(by));
        (finding.ordinary, finding.plain) = (input.is_ordinary(), input.is_plain());
        finding.oversized = check.kind == Kind::Overflow && !finding.plain;
        finding.escapes = consequence.escapes();
        finding.result = consequence::result(&consequence);
        (finding.message, finding.cause, finding.notes) = (message, cause, notes);
        finding.rests_on = self.rests_on(input, &run, raised.taint);
        finding.forged =
            forgeries(self.program, input).into_iter().map(|it| self.forgery(it)).collect();
        Some(finding)
    }

    fn forgery(&self, forgery: Forgery) -> String {
        let Program { globals, functions, callers, .. } = self.program;
        match forgery {
            Forgery::Object(ty) => {
                format!("sets the fields of a `{}` directly", callers.object_types[ty].name)
            }
            Forgery::Global(id) => format!("sets the global `{}` directly", globals[id].name),
            Forgery::StubWrite(id) => format!("has a stub write `{}`", globals[id].name),
            Forgery::Restricted(id) => format!("calls `{}`, which is private", functions[id].name),
            Forgery::Nodes => "links the nodes of a container directly".to_owned(),
            Forgery::Enumerator(ty) => match self.program.source_types[ty].name.as_str() {
                "" => "gives an enumeration a value that has no name".to_owned(),
                name => format!("gives a `{name}` a value that has no name"),
            },
        }
    }

    /// Says of the findings of one input whether they are avoidable, or else what they break.
    pub fn classify(&self, input: &Input, findings: Vec<(Check, &mut Finding)>) {
        let mut rerun = Rerun::thorough(&self.interpreter, input);
        for (check, finding) in findings {
            let exact = rerun.judge(&Consequence::of(&self.interpreter, input, check));
            let avoidable = exact.as_ref().map(Exact::is_avoidable);
            finding.avoidable = Some(avoidable.or(finding.avoidable.flatten()));
            if exact == Some(Exact::Harmless) {
                (finding.escapes, finding.result) = (false, None);
            }
            if finding.group() == Group::Domain && avoidable != Some(true) {
                finding.precondition = precondition(&self.interpreter, check, &finding.witness);
            }
            // A precondition says the same more usefully.
            let exact = exact.filter(|it| *it != Exact::Raises || finding.precondition.is_none());
            finding.notes.extend(exact.map(|it| consequence::exact_note(check.kind, &it)));
        }
    }

    /// The calls that lead from the entry to the operation; of a long chain, its ends.
    fn call_chain(&self, raised: &Raised) -> Option<String> {
        const AT_EACH_END: usize = 3;
        let stack = Vec::from_iter(
            raised.stack.iter().filter(|it| !self.program.functions[it.function].is_driver()),
        );
        let (last, callers) = stack.split_last().filter(|(_, rest)| !rest.is_empty())?;
        let name = |id| self.program.functions[id].name.as_str();
        let shown = callers.iter().map(|frame| match frame.position {
            Some(position) => format!("{} (line {})", name(frame.function), position.line),
            None => name(frame.function).to_owned(),
        });
        let mut links: Vec<String> = shown.chain([name(last.function).to_owned()]).collect();
        if links.len() > 2 * AT_EACH_END + 1 {
            let middle = AT_EACH_END..links.len() - AT_EACH_END;
            links.splice(middle.clone(), [format!("{} more", middle.len())]);
        }
        Some(format!("calls: {}", links.join(" -> ")))
    }

    fn is_macro(&self, id: GlobalId) -> bool {
        let mut macros = self.loaded.code.symbolic_macros.iter();
        macros.any(|text| {
            text.split(':').next().map(str::trim) == Some(&self.program.globals[id].name)
        })
    }

    /// The definitions of symbolic macros that the input chooses.
    fn definitions(&self, input: &Input) -> Option<String> {
        let macros = input.globals.iter().filter(|&&(id, _)| self.is_macro(id));
        let definition = |&(id, cell): &(GlobalId, Cell)| {
            let global = &self.program.globals[id];
            let shape = global.source_type.map(|ty| &self.program.source_types[ty].shape);
            format!("`#define {} {}`", global.name, number(cell.value, shape).1)
        };
        let definitions: Vec<String> = macros.map(definition).collect();
        (!definitions.is_empty()).then(|| format!("it happens with {}", listed(&definitions)))
    }

    /// The stubs and globals that the witness chooses values for, if the exception depends on any.
    fn rests_on(&self, input: &Input, run: &Run, taint: Taint) -> Vec<String> {
        let global = |id| format!("the global `{}`", self.program.globals[id].name);
        let mut names = BTreeSet::new();
        if taint.contains(Taint::STUB) {
            names.extend(input.stub_calls.iter().map(|call| match call.function {
                Some(id) => format!("the stub `{}`", self.program.functions[id].name),
                None => "a call through an unknown pointer".into(),
            }));
        }
        if taint.contains(Taint::GLOBAL) {
            let chosen = input.globals.iter().filter(|&&(id, _)| !self.is_macro(id));
            names.extend(chosen.map(|&(id, _)| global(id)));
        }
        if taint.contains(Taint::NONDET) {
            names.extend(run.nondets.iter().filter_map(|taken| match &taken.source {
                NondetSource::Volatile(address) => Some(match address.base {
                    Base::Global(id) => global(id),
                    _ => "a volatile read".into(),
                }),
                NondetSource::Operation(NondetReason::Library(name)) => {
                    Some(format!("the result of `{name}`"))
                }
                NondetSource::Operation(_) => None,
            }));
        }
        // What the input leaves out is zero, which is a choice too.
        if names.is_empty() && taint.contains(Taint::STUB) {
            names.insert("what a stub returns".into());
        } else if input.globals.is_empty() && taint.contains(Taint::GLOBAL) {
            let is_input = |&id: &GlobalId| self.program.globals[id].role == GlobalRole::Input;
            names.insert(match run.globals().filter(is_input).collect::<Vec<_>>()[..] {
                [id] => global(id),
                _ => "the value of a global".into(),
            });
        }
        names.into_iter().collect()
    }
}
