//! The command loop.

mod inspect;

use std::io::{self, Read, Write};
use std::time::{Duration, Instant};

use floatproof_solver::{
    Answer, Limits, Model, Options, Reason, Solver, Sort, Statistics, Term, Value,
};

use crate::elaborate::Elaborator;
use crate::error::{Error, Position, Result};
use crate::reader::Reader;
use crate::scope::{Kind, Meaning, Scope, SortSymbol, Symbol};
use crate::sort;
use crate::syntax::{Expression, Form, Name, Syntax, string_text, symbol_text};
use crate::theory::Theory;

/// How a script is run.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The solver's options.
    pub options: Options,
    /// The wall time allowed to each check.
    pub time: Option<Duration>,
    /// The steps allowed to each check.
    pub steps: Option<u64>,
    /// Whether each answer is followed by the variables' ranges after propagation.
    pub ranges: bool,
    /// Whether the first error ends the script.
    pub stop_at_error: bool,
}

/// What a script came to.
#[derive(Clone, Debug)]
pub struct Summary {
    /// How many commands were answered with an error.
    pub errors: u64,
    /// The work of all its checks.
    pub statistics: Statistics,
}

/// Runs the commands of `input`. Each response is flushed to `output` at once; unsupported terms are named on `warnings`.
pub fn run(
    input: impl Read,
    mut output: impl Write,
    mut warnings: impl Write,
    settings: Settings,
) -> io::Result<Summary> {
    let solver = Solver::new(settings.options.clone());
    let mut session =
        Session { settings, solver, state: State::default(), warnings: &mut warnings };
    let (mut reader, mut syntax, mut errors) = (Reader::new(input), Syntax::default(), 0);
    loop {
        let earlier = syntax.len();
        let Some(command) = reader.read(&mut syntax).transpose() else { break };
        let response = match command.and_then(|command| session.execute(&syntax, command)) {
            Ok(response) => response,
            Err(Error::Io(error)) => return Err(error),
            Err(error) => {
                errors += 1;
                Response::Text(format!("(error {})", string_text(&error.to_string())))
            }
        };
        match &response {
            Response::Text(text) => writeln!(output, "{text}")?,
            _ if session.state.print_success => writeln!(output, "success")?,
            _ => {}
        }
        output.flush()?;
        match response {
            Response::Exit => break,
            _ if errors > 0 && session.settings.stop_at_error => break,
            Response::KeepsSyntax => {}
            _ => syntax.truncate(earlier),
        }
    }
    Ok(Summary { errors, statistics: session.solver.statistics })
}

enum Response {
    Success,
    /// Success, and a definition now refers to the command's text.
    KeepsSyntax,
    Text(String),
    Exit,
}

impl From<&str> for Response {
    fn from(text: &str) -> Response {
        Response::Text(text.to_owned())
    }
}

/// The result of the last check, while the assertions are unchanged.
#[derive(Default)]
enum Checked {
    #[default]
    Nothing,
    Model(Model),
    Refuted {
        assumptions: Vec<String>,
    },
    Unknown {
        reason: &'static str,
    },
}

/// All that `reset` forgets.
#[derive(Default)]
struct State {
    scope: Scope,
    theory: Theory,
    checked: Checked,
    print_success: bool,
    produce_assertions: bool,
}

struct Session<'a> {
    settings: Settings,
    solver: Solver,
    state: State,
    warnings: &'a mut dyn Write,
}

/// Turns the lack of support for a definition into a value, since only using the definition matters.
fn deferred<T>(result: Result<T>, unsupported: impl FnOnce(String) -> T) -> Result<T> {
    match result {
        Err(Error::Unsupported(_, what)) => Ok(unsupported(what)),
        other => other,
    }
}

impl Session<'_> {
    fn execute(&mut self, syntax: &Syntax, command: Expression) -> Result<Response> {
        let at = syntax.at(command);
        let Some((&head, args)) = syntax.list(command)?.split_first() else {
            return syntax.expected("a command", command);
        };
        let name = &**syntax.symbol(head)?;
        let scope = &mut self.state.scope;
        match (name, args) {
            ("set-logic", [_]) | ("set-info", [_, ..]) => {}
            ("set-option", &[option, value]) => return self.set_option(syntax, option, value),
            ("declare-const", &[name, kind]) => self.declare(syntax, name, &[], kind)?,
            ("declare-fun", &[name, parameters, kind]) => {
                self.declare(syntax, name, syntax.list(parameters)?, kind)?
            }
            ("define-const", &[name, kind, body]) => {
                return self.define(syntax, name, Vec::new(), kind, body);
            }
            ("define-fun", &[name, parameters, kind, body]) => {
                return self.define(syntax, name, syntax.pairs(parameters)?, kind, body);
            }
            ("declare-sort", &[name] | &[name, _]) => {
                scope.define_sort(
                    syntax.symbol(name)?,
                    SortSymbol::Unsupported(format!("the declared sort {}", syntax.text(name))),
                    at,
                )?;
            }
            ("define-sort", &[name, parameters, body]) => {
                let alias = deferred(
                    sort::read_alias(syntax, scope, syntax.list(parameters)?, body),
                    SortSymbol::Unsupported,
                )?;
                scope.define_sort(syntax.symbol(name)?, alias, at)?;
            }
            ("assert" | "push" | "pop" | "reset-assertions", _) => {
                self.change_assertions(syntax, name, args, at)?;
                self.state.checked = Checked::Nothing;
            }
            ("reset", []) => {
                let acknowledge = std::mem::take(&mut self.state).print_success;
                return Ok(if acknowledge { "success".into() } else { Response::Success });
            }
            ("exit", []) => return Ok(Response::Exit),
            ("check-sat", []) => return self.check(syntax, &[]),
            ("check-sat-assuming", &[assumptions]) => {
                return self.check(syntax, syntax.list(assumptions)?);
            }
            _ => return self.inspect(syntax, name, args, at),
        }
        Ok(Response::Success)
    }

    fn change_assertions(
        &mut self,
        syntax: &Syntax,
        name: &str,
        args: &[Expression],
        at: Position,
    ) -> Result<()> {
        let levels = || args.first().map_or(Ok(1), |&levels| syntax.numeral(levels));
        match (name, args) {
            ("assert", &[assertion]) => {
                let term = self.condition(syntax, assertion)?;
                self.state
                    .scope
                    .assert(term, self.state.produce_assertions.then(|| syntax.text(assertion)));
                if let Form::List(items) = syntax.form(assertion)
                    && syntax.word(items[0]) == "!"
                    && let Some(pair) =
                        items.windows(2).find(|pair| syntax.word(pair[0]) == ":named")
                {
                    self.state.scope.label(syntax.symbol(pair[1])?.clone());
                }
            }
            ("push", [] | [_]) => self.state.scope.push(levels()?),
            ("pop", [] | [_]) => self.state.scope.pop(levels()?, at)?,
            ("reset-assertions", []) => self.state.scope.clear(),
            _ => return at.invalid(format!("wrong number of arguments for {name}")),
        }
        Ok(())
    }

    fn declare(
        &mut self,
        syntax: &Syntax,
        symbol: Expression,
        parameters: &[Expression],
        kind: Expression,
    ) -> Result<()> {
        let (name, at, scope) = (syntax.symbol(symbol)?, syntax.at(symbol), &mut self.state.scope);
        let unsupported = match sort::read(syntax, scope, kind) {
            Ok(_) if !parameters.is_empty() => {
                format!("the uninterpreted function {}", syntax.text(symbol))
            }
            Ok(Kind::Term(sort)) => {
                return scope.declare(name, self.state.theory.terms.variable(&**name, sort), at);
            }
            Ok(Kind::Real) => {
                format!("the {} variable {}", syntax.excerpt(kind), syntax.text(symbol))
            }
            Err(Error::Unsupported(_, what)) => what,
            Err(error) => return Err(error),
        };
        scope.define(name, Symbol::Unsupported(unsupported), at)
    }

    fn define(
        &mut self,
        syntax: &Syntax,
        name: Expression,
        parameters: Vec<(Name, Expression)>,
        kind: Expression,
        body: Expression,
    ) -> Result<Response> {
        let symbol =
            deferred(self.definition(syntax, parameters, kind, body), Symbol::Unsupported)?;
        let response = if matches!(symbol, Symbol::Function { .. }) {
            Response::KeepsSyntax
        } else {
            Response::Success
        };
        self.state.scope.define(syntax.symbol(name)?, symbol, syntax.at(name))?;
        Ok(response)
    }

    fn definition(
        &mut self,
        syntax: &Syntax,
        parameters: Vec<(Name, Expression)>,
        kind: Expression,
        body: Expression,
    ) -> Result<Symbol> {
        let State { scope, theory, .. } = &mut self.state;
        let kind = sort::read(syntax, scope, kind)?;
        let read = |(name, kind)| Ok((name, sort::read(syntax, scope, kind)?));
        let parameters: Vec<(Name, Kind)> =
            parameters.into_iter().map(read).collect::<Result<_>>()?;
        let mut elaborator = Elaborator::new(syntax, scope, theory);
        parameters.iter().for_each(|(name, kind)| elaborator.assume_parameter(name, *kind));
        let meaning = elaborator.elaborate(body)?;
        theory.expect(&meaning, kind, syntax.at(body))?;
        Ok(if parameters.is_empty() {
            Symbol::Constant(meaning)
        } else {
            Symbol::Function { parameters, body }
        })
    }

    fn term(&mut self, syntax: &Syntax, expression: Expression) -> Result<Term> {
        match Elaborator::new(syntax, &mut self.state.scope, &mut self.state.theory)
            .elaborate(expression)?
        {
            Meaning::Term(term) => Ok(term),
            Meaning::Real(_) => {
                syntax.at(expression).invalid("a number needs to_fp to become a term")
            }
        }
    }

    /// A Boolean term; `None`, after a warning, if it is unsupported.
    fn condition(&mut self, syntax: &Syntax, expression: Expression) -> Result<Option<Term>> {
        match self.term(syntax, expression) {
            Ok(term) => self
                .state
                .theory
                .expect(&Meaning::Term(term), Kind::Term(Sort::Bool), syntax.at(expression))
                .map(|()| Some(term)),
            Err(error @ Error::Unsupported(..)) => {
                Ok(writeln!(self.warnings, "warning: {error}").map(|()| None)?)
            }
            Err(error) => Err(error),
        }
    }

    fn values(&self, terms: &[Term], at: Position) -> Result<Vec<Value>> {
        let Checked::Model(model) = &self.state.checked else {
            return at.invalid("there is no model: the last check did not answer sat, or the assertions have changed since");
        };
        Ok(self
            .state
            .theory
            .terms
            .evaluate_all(terms, model)
            .expect("scripts cannot call the math library"))
    }

    fn check(&mut self, syntax: &Syntax, assumptions: &[Expression]) -> Result<Response> {
        let assumed: Vec<Option<Term>> = assumptions
            .iter()
            .map(|&assumption| self.condition(syntax, assumption))
            .collect::<Result<_>>()?;
        let Some((mut assertions, assumed)) =
            self.state.scope.assertions().zip(assumed.into_iter().collect::<Option<Vec<Term>>>())
        else {
            self.state.checked = Checked::Unknown { reason: "incomplete" };
            return Ok("unknown".into());
        };
        assertions.extend(assumed);
        let deadline = self.settings.time.and_then(|time| Instant::now().checked_add(time));
        let limits = Limits { steps: self.settings.steps, deadline, stop: None };
        let answer = self.solver.check(&self.state.theory.terms, &assertions, &limits);
        let mut text = answer.to_string();
        self.state.checked = match answer {
            Answer::Sat(model) => Checked::Model(model),
            Answer::Unsat => Checked::Refuted {
                assumptions: assumptions
                    .iter()
                    .map(|&assumption| syntax.text(assumption))
                    .collect(),
            },
            Answer::Unknown(Reason::Deadline) => Checked::Unknown { reason: "timeout" },
            Answer::Unknown(Reason::Steps) => Checked::Unknown { reason: "resourceout" },
            Answer::Unknown(reason) => {
                writeln!(self.warnings, "warning: {reason}")?;
                Checked::Unknown { reason: "incomplete" }
            }
        };
        if self.settings.ranges {
            text += &self.range_lines(&assertions);
        }
        Ok(Response::Text(text))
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
