//! The commands that ask about the session.

use std::fmt::Display;

use floatproof_solver::{Term, Value};

use super::state::Checked;
use super::{Response, Session};
use crate::error::{Error, Position, Result};
use crate::scope::Symbol;
use crate::syntax::{Expression, Name, Syntax, string_text, symbol_text};

fn list(items: impl IntoIterator<Item = impl AsRef<str>>) -> Response {
    let items: Vec<String> = items.into_iter().map(|item| item.as_ref().to_owned()).collect();
    Response::Text(format!("({})", items.join(" ")))
}

fn definition(name: &Name, sort: impl Display, value: impl Display) -> String {
    format!("  (define-fun {} () {sort} {value})\n", symbol_text(name))
}

impl Session<'_> {
    pub(super) fn get_model(&self, at: Position) -> Result<Response> {
        let (names, variables): (Vec<&Name>, Vec<Term>) = self.state.scope.variables().unzip();
        let define = |(name, value): (&Name, Value)| definition(name, value.sort(), value);
        let mut lines: String =
            names.into_iter().zip(self.values(&variables, at)?).map(define).collect();
        lines.extend(
            self.state.scope.unused().map(|(name, sort, value)| definition(name, sort, value)),
        );
        Ok(Response::Text(format!("(\n{lines})")))
    }

    pub(super) fn get_value(
        &mut self,
        syntax: &Syntax,
        expressions: &[Expression],
        at: Position,
    ) -> Result<Response> {
        let unused =
            |&expression: &Expression| match self.state.scope.symbol(syntax.word(expression)) {
                Some(Symbol::Unused { value, .. }) => Some(value.clone()),
                _ => None,
            };
        let known: Vec<Option<String>> = expressions.iter().map(unused).collect();
        let rest = expressions.iter().zip(&known).filter(|(_, value)| value.is_none());
        let terms = rest.map(|(&expression, _)| self.term(syntax, expression));
        let terms: Vec<Term> = match terms.collect() {
            Err(Error::OutOfMemory(at)) => {
                return at.invalid("this term does not fit in the memory limit");
            }
            Err(error @ Error::Unsupported(..)) => {
                self.warn(error);
                return Ok("unsupported".into());
            }
            terms => terms?,
        };
        let mut computed = self.values(&terms, at)?.into_iter().map(|value| value.to_string());
        let values = known.into_iter().filter_map(|value| value.or_else(|| computed.next()));
        let pairs = expressions.iter().zip(values);
        let pairs: Vec<String> =
            pairs.map(|(&term, value)| format!("({} {value})", syntax.text(term))).collect();
        Ok(Response::Values(format!("({})", pairs.join(" "))))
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
