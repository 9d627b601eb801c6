//! The options that a script sets.

use std::time::Duration;

use super::{Response, Session};
use crate::error::Result;
use crate::syntax::{Expression, Syntax};

/// Options that are on whatever a script says.
const ALWAYS_ON: [&str; 4] =
    [":produce-models", ":produce-unsat-assumptions", ":produce-unsat-cores", ":incremental"];
/// Options of no consequence for the responses.
const IGNORED: [&str; 2] = [":verbosity", ":diagnostic-output-channel"];

impl Session<'_> {
    pub(super) fn seed(&self) -> u64 {
        self.state.options.seed.map_or(self.settings.options.seed, u64::from)
    }

    pub(super) fn get_option(&mut self, option: &str) -> Response {
        Response::Text(match option {
            ":random-seed" => self.seed().to_string(),
            ":timeout" => self.state.options.timeout.unwrap_or_default().as_millis().to_string(),
            _ if ALWAYS_ON.contains(&option) => true.to_string(),
            _ => self.flag(option).map_or("unsupported".to_owned(), |flag| flag.to_string()),
        })
    }

    pub(super) fn set_option(
        &mut self,
        syntax: &Syntax,
        option: Expression,
        value: Expression,
    ) -> Result<Response> {
        match syntax.word(option) {
            ":random-seed" => self.state.options.seed = Some(syntax.numeral(value)?),
            ":timeout" => {
                let time = Duration::from_millis(syntax.numeral(value)?.into());
                self.state.options.timeout = (!time.is_zero()).then_some(time);
            }
            option if ALWAYS_ON.contains(&option) || IGNORED.contains(&option) => {}
            option => match (self.flag(option), syntax.word(value).parse()) {
                (Some(flag), Ok(truth)) => *flag = truth,
                (Some(_), Err(_)) => return syntax.expected("true or false", value),
                (None, _) => return Ok("unsupported".into()),
            },
        }
        Ok(Response::Success)
    }

    fn flag(&mut self, option: &str) -> Option<&mut bool> {
        match option {
            ":print-success" => Some(&mut self.state.options.print_success),
            ":produce-assertions" => Some(&mut self.state.options.produce_assertions),
            ":global-declarations" => Some(&mut self.state.scope.global_declarations),
            _ => None,
        }
    }
}
