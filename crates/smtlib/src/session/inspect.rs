//! The commands that ask about the session or set its options.

use std::time::Duration;

use floatproof_solver::{Term, Value};

use super::{Checked, Response, Session};
use crate::error::{Error, Position, Result};
use crate::syntax::{Expression, Name, Syntax, string_text, symbol_text};

const COMMANDS: [&str; 24] = [
    "assert",
    "check-sat",
    "check-sat-assuming",
    "declare-const",
    "declare-fun",
    "declare-sort",
    "define-const",
    "define-fun",
    "define-sort",
    "echo",
    "exit",
    "get-assertions",
    "get-info",
    "get-model",
    "get-option",
    "get-unsat-assumptions",
    "get-unsat-core",
    "get-value",
    "pop",
    "push",
    "reset",
    "reset-assertions",
    "set-logic",
    "set-option",
];

impl Session<'_> {
    pub(super) fn inspect(
        &mut self,
        syntax: &Syntax,
        name: &str,
        args: &[Expression],
        at: Position,
    ) -> Result<Response> {
        Ok(Response::Text(match (name, args) {
            ("echo", &[text]) => syntax.text(text),
            ("get-model", []) => {
                let (names, variables): (Vec<&Name>, Vec<Term>) =
                    self.state.scope.variables().unzip();
                let define = |(name, value): (&Name, Value)| {
                    format!("  (define-fun {} () {} {value})\n", symbol_text(name), value.sort())
                };
                format!(
                    "(\n{})",
                    names
                        .into_iter()
                        .zip(self.values(&variables, at)?)
                        .map(define)
                        .collect::<String>()
                )
            }
            ("get-value", &[list]) => {
                let expressions = syntax.list(list)?;
                let terms: Vec<Term> = expressions
                    .iter()
                    .map(|&expression| self.term(syntax, expression))
                    .collect::<Result<_>>()?;
                let pairs = expressions
                    .iter()
                    .zip(self.values(&terms, at)?)
                    .map(|(&term, value)| format!("({} {value})", syntax.text(term)));
                format!("({})", pairs.collect::<Vec<_>>().join(" "))
            }
            ("get-assertions", []) => match self.state.scope.assertion_texts() {
                Some(texts) => format!("({})", texts.join(" ")),
                None => return at.invalid("set :produce-assertions to true before asserting"),
            },
            ("get-unsat-assumptions", []) => match &self.state.checked {
                Checked::Refuted { assumptions } => format!("({})", assumptions.join(" ")),
                _ => return at.invalid("the last check did not answer unsat"),
            },
            // A core need not be minimal, and all the named assertions are one.
            ("get-unsat-core", []) if matches!(self.state.checked, Checked::Refuted { .. }) => {
                let names: Vec<String> =
                    self.state.scope.labels().map(|name| symbol_text(name)).collect();
                format!("({})", names.join(" "))
            }
            ("get-unsat-core", []) => return at.invalid("the last check did not answer unsat"),
            ("get-info", &[key]) => return self.info(syntax.word(key), at),
            ("get-option", &[option]) => match syntax.word(option) {
                ":random-seed" => self.solver.options.seed.to_string(),
                ":produce-models" | ":produce-unsat-assumptions" | ":produce-unsat-cores" => {
                    true.to_string()
                }
                option => {
                    self.flag(option).map_or("unsupported".to_owned(), |flag| flag.to_string())
                }
            },
            ("get-proof" | "get-assignment", _) => "unsupported".to_owned(),
            (
                "define-fun-rec" | "define-funs-rec" | "declare-datatype" | "declare-datatypes",
                _,
            ) => {
                // What these declare is not tracked, so no later answer at this level can be trusted.
                writeln!(self.warnings, "warning: {}", Error::Unsupported(at, name.to_owned()))?;
                self.state.scope.assert(None, None);
                "unsupported".to_owned()
            }
            _ if COMMANDS.contains(&name) => {
                return at.invalid(format!("wrong number of arguments for {name}"));
            }
            _ => return at.invalid(format!("unknown command {}", symbol_text(name))),
        }))
    }

    fn info(&self, key: &str, at: Position) -> Result<Response> {
        let value = match (key, &self.state.checked) {
            (":name", _) => string_text("floatproof"),
            (":version", _) => string_text(env!("CARGO_PKG_VERSION")),
            (":authors", _) => string_text("the floatproof project"),
            (":error-behavior", _) => {
                if self.settings.stop_at_error { "immediate-exit" } else { "continued-execution" }
                    .to_owned()
            }
            (":assertion-stack-levels", _) => self.state.scope.level().to_string(),
            (":reason-unknown", Checked::Unknown { reason }) => (*reason).to_owned(),
            (":reason-unknown", _) => return at.invalid("the last check did not answer unknown"),
            (":all-statistics", _) => {
                let rows: Vec<String> = self
                    .solver
                    .statistics
                    .rows()
                    .map(|(name, count)| format!(":{name} {count}"))
                    .collect();
                return Ok(Response::Text(format!("({})", rows.join(" "))));
            }
            _ => return Ok("unsupported".into()),
        };
        Ok(Response::Text(format!("({key} {value})")))
    }

    fn flag(&mut self, option: &str) -> Option<&mut bool> {
        match option {
            ":print-success" => Some(&mut self.state.print_success),
            ":produce-assertions" => Some(&mut self.state.produce_assertions),
            ":global-declarations" => Some(&mut self.state.scope.global_declarations),
            _ => None,
        }
    }

    pub(super) fn set_option(
        &mut self,
        syntax: &Syntax,
        option: Expression,
        value: Expression,
    ) -> Result<Response> {
        match syntax.word(option) {
            ":random-seed" => self.solver.options.seed = syntax.numeral(value)?.into(),
            ":timeout" => {
                self.settings.time = Some(syntax.numeral(value)?)
                    .filter(|&time| time > 0)
                    .map(|time| Duration::from_millis(time.into()))
            }
            // Always on, or of no consequence for the responses.
            ":produce-models"
            | ":produce-unsat-assumptions"
            | ":produce-unsat-cores"
            | ":incremental"
            | ":verbosity"
            | ":diagnostic-output-channel" => {}
            option => match (self.flag(option), syntax.word(value).parse()) {
                (Some(flag), Ok(truth)) => *flag = truth,
                (Some(_), Err(_)) => return syntax.expected("true or false", value),
                (None, _) => return Ok("unsupported".into()),
            },
        }
        Ok(Response::Success)
    }
}
