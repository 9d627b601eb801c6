//! The command loop.

mod check;
mod client;
mod define;
mod failure;
mod inspect;
mod options;
mod state;

use std::fmt::Display;
use std::io::{self, Read, Write};
use std::num::NonZeroU64;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, Instant};

use floatproof_solver::{Limits, MemoryWatch, Options, Solver, Sort, Statistics, Term};

use self::client::Client;
use self::state::{Checked, State};
use crate::elaborate::Elaborator;
use crate::error::{Error, Position, Result};
use crate::reader::Reader;
use crate::scope::{Kind, Meaning};
use crate::syntax::{Expression, Form, Syntax, string_text, symbol_text};

/// The commands that make the session hold more.
const GROWING: [&str; 7] = [
    "assert",
    "declare-const",
    "declare-fun",
    "declare-sort",
    "define-const",
    "define-fun",
    "define-sort",
];
const OTHER_COMMANDS: [&str; 18] = [
    "check-sat",
    "check-sat-assuming",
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
    "set-info",
    "set-logic",
    "set-option",
];
const UNSUPPORTED_DECLARATIONS: [&str; 4] =
    ["define-fun-rec", "define-funs-rec", "declare-datatype", "declare-datatypes"];

/// How a script is run.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// The solver's options.
    pub options: Options,
    /// The wall time allowed to each check.
    pub time: Option<Duration>,
    /// The steps allowed to each check.
    pub steps: Option<u64>,
    /// The resident memory allowed to the process, in bytes.
    pub memory: Option<NonZeroU64>,
    /// A flag that ends every check once it is set.
    pub stop: Option<Arc<AtomicBool>>,
    /// Whether each answer is followed by the variables' ranges after propagation.
    pub ranges: bool,
    /// Whether the first error ends the script.
    pub stop_at_error: bool,
}

impl Settings {
    /// The limits of a check that starts now.
    pub fn limits_from_now(&self) -> Limits {
        let deadline = self.time.and_then(|time| Instant::now().checked_add(time));
        Limits { steps: self.steps, deadline, memory: self.memory, stop: self.stop.clone() }
    }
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
    let mut session = Session {
        solver: Solver::new(settings.options.clone()),
        memory: MemoryWatch::new(settings.memory),
        settings,
        state: State::default(),
        client: Client::default(),
        warnings: &mut warnings,
    };
    let (mut reader, mut syntax, mut errors) =
        (Reader::new(input, session.memory), Syntax::default(), 0);
    loop {
        let (earlier_syntax, earlier_scope) = (syntax.len(), session.state.scope.mark());
        let Some(command) = reader.read(&mut syntax).transpose() else { break };
        let head = command.as_ref().ok().and_then(|&it| syntax.list(it).ok()?.first().copied());
        let name = head.map_or("", |head| syntax.word(head)).to_owned();
        let result = match command.and_then(|command| session.execute(&syntax, command)) {
            Err(cause @ Error::OutOfMemory(_)) => Ok(session.skip(&cause)),
            result => result,
        };
        let is_last = match &result {
            Ok(Response::Exit) | Err(Error::TooLarge(..)) => true,
            Ok(_) => false,
            Err(_) => session.settings.stop_at_error,
        };
        if !matches!(result, Ok(Response::KeepsSyntax)) {
            syntax.truncate(earlier_syntax);
        }
        match result {
            Ok(Response::Values(text)) if !session.settings.stop_at_error => {
                write!(output, "{text}{}", session.client.end_of_values())?
            }
            Ok(Response::Text(text) | Response::Values(text)) => writeln!(output, "{text}")?,
            Ok(_) if session.state.options.print_success => writeln!(output, "success")?,
            Ok(_) => {}
            Err(Error::Io(error)) => return Err(error),
            Err(error) => {
                errors += 1;
                session.state.scope.undo(earlier_scope);
                if let Some(at) = error.position() {
                    session.record_failure(&name, at);
                }
                writeln!(output, "(error {})", string_text(&error.to_string()))?;
            }
        }
        output.flush()?;
        if is_last {
            break;
        }
    }
    Ok(Summary { errors, statistics: session.solver.statistics })
}

enum Response {
    Success,
    /// Success, and a definition now refers to the command's text.
    KeepsSyntax,
    Text(String),
    /// The response to `get-value`.
    Values(String),
    Exit,
}

impl From<&str> for Response {
    fn from(text: &str) -> Response {
        Response::Text(text.to_owned())
    }
}

struct Session<'a> {
    settings: Settings,
    solver: Solver,
    memory: MemoryWatch,
    state: State,
    client: Client,
    warnings: &'a mut dyn Write,
}

impl Session<'_> {
    fn execute(&mut self, syntax: &Syntax, command: Expression) -> Result<Response> {
        let at = syntax.at(command);
        let Some((&head, args)) = syntax.list(command)?.split_first() else {
            return syntax.expected("a command", command);
        };
        let name = &**syntax.symbol(head)?;
        self.client.hear(args.first().map_or("", |&argument| syntax.word(argument)));
        if GROWING.contains(&name) && (self.state.out_of_memory || self.memory.is_low()) {
            return Err(Error::OutOfMemory(at));
        }
        let done = |()| Response::Success;
        match (name, args) {
            ("set-logic", [_]) | ("set-info", [_, ..]) => Ok(Response::Success),
            ("set-option", &[option, value]) => self.set_option(syntax, option, value),
            ("get-option", &[option]) => Ok(self.get_option(syntax.word(option))),

            ("declare-const", &[name, kind]) => self.declare(syntax, name, &[], kind).map(done),
            ("declare-fun", &[name, parameters, kind]) => {
                self.declare(syntax, name, syntax.list(parameters)?, kind).map(done)
            }
            ("define-const", &[name, kind, body]) => {
                self.define(syntax, name, Vec::new(), kind, body)
            }
            ("define-fun", &[name, parameters, kind, body]) => {
                self.define(syntax, name, syntax.pairs(parameters)?, kind, body)
            }
            ("declare-sort", &[name] | &[name, _]) => self.declare_sort(syntax, name).map(done),
            ("define-sort", &[name, parameters, body]) => {
                self.define_sort(syntax, name, syntax.list(parameters)?, body).map(done)
            }

            ("assert", [_]) | ("push" | "pop", [] | [_]) | ("reset-assertions", []) => {
                self.change_assertions(syntax, name, args, at).map(done)
            }
            ("check-sat", []) => self.check(syntax, &[]),
            ("check-sat-assuming", &[assumptions]) => self.check(syntax, syntax.list(assumptions)?),

            ("get-model", []) => self.get_model(at),
            ("get-value", &[terms]) => self.get_value(syntax, syntax.list(terms)?, at),
            ("get-assertions", []) => self.get_assertions(at),
            ("get-unsat-assumptions", []) => self.get_unsat_assumptions(at),
            ("get-unsat-core", []) => self.get_unsat_core(at),
            ("get-info", &[key]) => self.get_info(syntax.word(key), at),
            ("get-proof" | "get-assignment", _) => Ok("unsupported".into()),

            ("echo", &[text]) => Ok(Response::Text(syntax.text(text))),
            ("reset", []) => {
                let acknowledge = std::mem::take(&mut self.state).options.print_success;
                Ok(if acknowledge { "success".into() } else { Response::Success })
            }
            ("exit", []) => Ok(Response::Exit),
            _ => self.refuse(name, at),
        }
    }

    fn refuse(&mut self, name: &str, at: Position) -> Result<Response> {
        if UNSUPPORTED_DECLARATIONS.contains(&name) {
            // What these declare is not tracked, so no later answer at this level can be trusted.
            self.warn(Error::Unsupported(at, name.to_owned()));
            self.state.scope.assert(None, None);
            Ok("unsupported".into())
        } else if GROWING.contains(&name) || OTHER_COMMANDS.contains(&name) {
            at.invalid(format!("wrong number of arguments for {name}"))
        } else {
            at.invalid(format!("unknown command {}", symbol_text(name)))
        }
    }

    /// Skips a command for which there is no memory. Until a `reset`, no check can answer.
    fn skip(&mut self, cause: &Error) -> Response {
        if !std::mem::replace(&mut self.state.out_of_memory, true) {
            self.warn(cause);
        }
        self.state.checked = Checked::Nothing;
        Response::Success
    }

    /// A warning that cannot be written is no reason to withhold the answers.
    fn warn(&mut self, warning: impl Display) {
        let _ = writeln!(self.warnings, "warning: {warning}");
    }

    fn change_assertions(
        &mut self,
        syntax: &Syntax,
        name: &str,
        args: &[Expression],
        at: Position,
    ) -> Result<()> {
        let levels = || args.first().map_or(Ok(1), |&levels| syntax.numeral(levels));
        match name {
            "assert" => self.assert(syntax, args[0])?,
            "push" => self.state.scope.push(levels()?),
            "pop" => self.state.scope.pop(levels()?, at)?,
            _ => self.state.scope.clear(),
        }
        self.state.checked = Checked::Nothing;
        Ok(())
    }

    fn assert(&mut self, syntax: &Syntax, assertion: Expression) -> Result<()> {
        let term = self.condition(syntax, assertion)?;
        let text = self.state.options.produce_assertions.then(|| syntax.text(assertion));
        self.state.scope.assert(term, text);
        if let Form::List(items) = syntax.form(assertion)
            && syntax.word(items[0]) == "!"
            && let Some(pair) = items.windows(2).find(|pair| syntax.word(pair[0]) == ":named")
        {
            self.state.scope.label(syntax.symbol(pair[1])?.clone());
        }
        Ok(())
    }

    fn term(&mut self, syntax: &Syntax, expression: Expression) -> Result<Term> {
        match Elaborator::new(syntax, &mut self.state.scope, &mut self.state.theory, self.memory)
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
            Ok(term) => {
                let at = syntax.at(expression);
                self.state.theory.expect(&Meaning::Term(term), Kind::Term(Sort::Bool), at)?;
                Ok(Some(term))
            }
            Err(error @ Error::Unsupported(..)) => {
                self.warn(error);
                Ok(None)
            }
            Err(error) => Err(error),
        }
    }
}
