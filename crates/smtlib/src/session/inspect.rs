//! The commands that ask about the session.

use floatproof_solver::{Term, Value};

use super::state::Checked;
use super::{Response, Session};
use crate::error::{Error, Position, Result};
use crate::syntax::{Expression, Name, Syntax, string_text, symbol_text};

fn list(items: impl IntoIterator<Item = impl AsRef<str>>) -> Response {
    let items: Vec<String> = items.into_iter().map(|item| item.as_ref().to_owned()).collect();
    Response::Text(format!("({})", items.join(" ")))
}

impl Session<'_> {
    pub(super) fn get_model(&self, at: Position) -> Result<Response> {
        let (names, variables): (Vec<&Name>, Vec<Term>) = self.state.scope.variables().unzip();
        let define = |(name, value): (&Name, Value)| {
            format!("  (define-fun {} () {} {value})\n", symbol_text(name), value.sort())
        };
        let lines: String =
            names.into_iter().zip(self.values(&variables, at)?).map(define).collect();
        Ok(Response::Text(format!("(\n{lines})")))
    }

    pub(super) fn get_value(
        &mut self,
        syntax: &Syntax,
        expressions: &[Expression],
        at: Position,
    ) -> Result<Response> {
        let terms = expressions.iter().map(|&expression| self.term(syntax, expression));
        let terms: Vec<Term> = match terms.collect() {
            Err(Error::OutOfMemory(at)) => {
                return at.invalid("this term does not fit in the memory limit");
            }
            terms => terms?,
        };
        let pairs = expressions.iter().zip(self.values(&terms, at)?);
        Ok(list(pairs.map(|(&term, value)| format!("({} {value})", syntax.text(term)))))
    }

    pub(super) fn get_assertions(&self, at: Position) -> Result<Response> {
        match self.state.scope.assertion_texts() {
            Some(texts) => Ok(list(texts)),
            None => at.invalid("set :produce-assertions to true before asserting"),
        }
    }

    /// A core need not be minimal, so all the assumptions are one.
    pub(super) fn get_unsat_assumptions(&self, at: Position) -> Result<Response> {
        self.refuted_assumptions(at).map(list)
    }

    /// Likewise, all the named assertions are a core.
    pub(super) fn get_unsat_core(&self, at: Position) -> Result<Response> {
        self.refuted_assumptions(at)?;
        Ok(list(self.state.scope.labels().map(|name| symbol_text(name))))
    }

    fn refuted_assumptions(&self, at: Position) -> Result<&[String]> {
        match &self.state.checked {
            Checked::Refuted { assumptions } => Ok(assumptions),
            _ => at.invalid("the last check did not answer unsat"),
        }
    }

    pub(super) fn get_info(&self, key: &str, at: Position) -> Result<Response> {
        let value = match (key, &self.state.checked) {
            (":name", _) => string_text("floatproof"),
            (":version", _) => string_text(env!("CARGO_PKG_VERSION")),
            (":authors", _) => string_text("the floatproof project"),
            (":error-behavior", _) if self.settings.stop_at_error => "immediate-exit".to_owned(),
            (":error-behavior", _) => "continued-execution".to_owned(),
            (":assertion-stack-levels", _) => self.state.scope.level().to_string(),
            (":reason-unknown", Checked::Unknown(reason)) => (*reason).to_owned(),
            (":reason-unknown", _) => return at.invalid("the last check did not answer unknown"),
            (":all-statistics", _) => {
                let rows = self.solver.statistics.rows();
                return Ok(list(rows.map(|(name, count)| format!(":{name} {count}"))));
            }
            _ => return Ok("unsupported".into()),
        };
        Ok(Response::Text(format!("({key} {value})")))
    }
}
