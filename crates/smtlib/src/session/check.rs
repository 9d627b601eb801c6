//! Checks, and what the last one has left.

use std::time::Duration;

use floatproof_solver::{Answer, Model, Reason, Term, Value};

use super::state::Checked;
use super::{Response, Session, Settings};
use crate::error::{Error, Position, Result};
use crate::scope::Loss;
use crate::syntax::{Expression, Name, Syntax, symbol_text};

impl Session<'_> {
    pub(super) fn check(
        &mut self,
        syntax: &Syntax,
        assumptions: &[Expression],
    ) -> Result<Response> {
        if self.state.out_of_memory {
            return Ok(self.give_up("memout"));
        }
        let conditions = assumptions.iter().map(|&assumption| self.condition(syntax, assumption));
        let assumed: Vec<Option<Term>> = match conditions.collect() {
            Err(Error::OutOfMemory(_)) => return Ok(self.give_up("memout")),
            assumed => assumed?,
        };
        let Some(assertions) =
            self.state.scope.assertions().chain(assumed).collect::<Option<Vec<Term>>>()
        else {
            return Ok(self.give_up("incomplete"));
        };
        let loss = self.state.scope.loss();
        if let Some((Loss::Declaration | Loss::Levels, at)) = loss {
            return Ok(self.give_up_after_failure(at));
        }
        let answer = self.solve(assertions.clone());
        if let (Some((_, at)), Answer::Sat(_)) = (loss, &answer) {
            return Ok(self.give_up_after_failure(at));
        }
        let mut text = answer.to_string();
        self.state.checked = match answer {
            Answer::Sat(model) => Checked::Model(model),
            Answer::Unsat => Checked::Refuted {
                assumptions: assumptions
                    .iter()
                    .map(|&assumption| syntax.text(assumption))
                    .collect(),
            },
            Answer::Unknown(Reason::Deadline) => Checked::Unknown("timeout"),
            Answer::Unknown(Reason::Steps) => Checked::Unknown("resourceout"),
            Answer::Unknown(Reason::Memory) => Checked::Unknown("memout"),
            Answer::Unknown(reason) => {
                self.warn(reason);
                Checked::Unknown("incomplete")
            }
        };
        if self.settings.ranges {
            text += &self.range_lines(&assertions);
        }
        Ok(Response::Text(text))
    }

    /// Solves again for as long as a model has unspecified results that are not a function of their operands.
    fn solve(&mut self, mut assertions: Vec<Term>) -> Answer {
        let mut limits = Settings { time: self.time(), ..self.settings.clone() }.limits_from_now();
        self.solver.options.seed = self.seed();
        let (theory, mut hint) = (&mut self.state.theory, Model::default());
        loop {
            let before = self.solver.statistics.steps;
            hint = match self.solver.check_from(&theory.terms, &assertions, &limits, &hint) {
                Answer::Sat(model) => model,
                other => return other,
            };
            let ties = theory.broken_ties(&hint);
            if ties.is_empty() {
                return Answer::Sat(hint);
            }
            assertions.extend(ties);
            let spent = self.solver.statistics.steps - before;
            limits.steps = limits.steps.map(|steps| steps.saturating_sub(spent));
        }
    }

    fn give_up(&mut self, reason: &'static str) -> Response {
        self.state.checked = Checked::Unknown(reason);
        "unknown".into()
    }

    fn give_up_after_failure(&mut self, at: Position) -> Response {
        self.warn(format!("the command at {at} failed, so the formula is not the one meant"));
        self.give_up("incomplete")
    }

    /// A script can shorten the time that the settings allow, but not lengthen it.
    fn time(&self) -> Option<Duration> {
        self.settings.time.into_iter().chain(self.state.options.timeout).min()
    }

    /// The values in the last model.
    pub(super) fn values(&self, terms: &[Term], at: Position) -> Result<Vec<Value>> {
        let Checked::Model(model) = &self.state.checked else {
            return at.invalid(
                "there is no model: the last check did not answer sat, \
                 or the assertions have changed since",
            );
        };
        Ok(self.state.theory.values(terms, model))
    }

    /// Comments, so that the output is still SMT-LIB.
    fn range_lines(&mut self, assertions: &[Term]) -> String {
        let (names, variables): (Vec<&Name>, Vec<Term>) = self.state.scope.variables().unzip();
        match self.solver.ranges(&self.state.theory.terms, assertions, &variables) {
            Some(ranges) => names
                .iter()
                .zip(ranges)
                .map(|(name, range)| {
                    format!("\n; {}: {range}", symbol_text(name).replace(['\n', '\r'], " "))
                })
                .collect(),
            None => "\n; propagation leaves no value".to_owned(),
        }
    }
}
