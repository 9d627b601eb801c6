//! Turns an expression into a term: names, `let`, annotations and defined functions.

use floatproof_solver::MemoryWatch;
use rustc_hash::FxHashMap;

use crate::error::{Error, Position, Result};
use crate::limits::{MAX_EXPANSION, MEMORY_PERIOD};
use crate::scope::{Kind, Meaning, Scope, Symbol};
use crate::sort;
use crate::syntax::{Expression, Form, Name, Syntax, symbol_text};
use crate::theory::{Call, Theory};

enum Task {
    Visit(Expression),
    /// Applies a function to the last `count` results.
    Apply {
        function: Expression,
        count: usize,
    },
    /// Binds names to the last results while `body` is visited.
    Bind {
        names: Vec<Name>,
        body: Expression,
    },
    Unbind(Vec<Name>),
    /// Leaves a defined function, and remembers its result for these arguments.
    Return(Name, Vec<Meaning>),
    /// Gives the last result a name.
    Label(Expression),
    /// Checks the last result against a sort.
    Ascribe(Expression),
}

pub(crate) struct Elaborator<'a> {
    syntax: &'a Syntax,
    scope: &'a mut Scope,
    theory: &'a mut Theory,
    memory: MemoryWatch,
    tasks: Vec<Task>,
    results: Vec<Meaning>,
    /// Each binding has the call depth at which it was made: a function's body cannot see its caller's.
    locals: FxHashMap<Name, Vec<(usize, Meaning)>>,
    depth: usize,
    calls: FxHashMap<(Name, Vec<Meaning>), Meaning>,
    /// Whether only the expression's sort is wanted, so that defined functions need not be expanded.
    sorts_only: bool,
}

impl<'a> Elaborator<'a> {
    pub fn new(
        syntax: &'a Syntax,
        scope: &'a mut Scope,
        theory: &'a mut Theory,
        memory: MemoryWatch,
    ) -> Elaborator<'a> {
        Elaborator {
            syntax,
            scope,
            theory,
            memory,
            tasks: Vec::new(),
            results: Vec::new(),
            locals: FxHashMap::default(),
            depth: 0,
            calls: FxHashMap::default(),
            sorts_only: false,
        }
    }

    /// A stand-in that has the sort of a function's body.
    pub fn check_body(mut self, parameters: &[(Name, Kind)], body: Expression) -> Result<Meaning> {
        self.sorts_only = true;
        for (name, kind) in parameters {
            self.locals.insert(name.clone(), vec![(0, self.theory.stand_in(*kind))]);
        }
        self.elaborate(body)
    }

    pub fn elaborate(mut self, expression: Expression) -> Result<Meaning> {
        let (earlier_terms, mut visits) = (self.theory.terms.len(), 0usize);
        self.tasks.push(Task::Visit(expression));
        while let Some(task) = self.tasks.pop() {
            visits += usize::from(matches!(task, Task::Visit(_)));
            if visits + self.theory.terms.len() - earlier_terms > MAX_EXPANSION {
                let message = format!("this term expands to more than {MAX_EXPANSION} parts");
                return self.syntax.at(expression).invalid(message);
            } else if visits.is_multiple_of(MEMORY_PERIOD) && self.memory.is_low() {
                return Err(Error::OutOfMemory(self.syntax.at(expression)));
            }
            self.perform(task)?;
        }
        Ok(self.last().clone())
    }

    fn last(&self) -> &Meaning {
        self.results.last().expect("each visit leaves a result")
    }

    fn perform(&mut self, task: Task) -> Result<()> {
        match task {
            Task::Visit(expression) => self.visit(expression)?,
            Task::Apply { function, count } => self.apply(function, count)?,
            Task::Bind { names, body } => {
                for (name, meaning) in
                    names.iter().zip(self.results.drain(self.results.len() - names.len()..))
                {
                    self.locals.entry(name.clone()).or_default().push((self.depth, meaning));
                }
                self.tasks.extend([Task::Unbind(names), Task::Visit(body)]);
            }
            Task::Unbind(names) => {
                names.iter().for_each(|name| drop(self.locals.get_mut(name).and_then(Vec::pop)))
            }
            Task::Return(name, args) => {
                self.depth -= 1;
                self.calls.insert((name, args), self.last().clone());
            }
            Task::Label(name) => self.scope.define(
                self.syntax.symbol(name)?,
                Symbol::Constant(self.last().clone()),
                self.syntax.at(name),
            )?,
            Task::Ascribe(kind) => self.theory.expect(
                self.last(),
                sort::read(self.syntax, self.scope, kind)?,
                self.syntax.at(kind),
            )?,
        }
        Ok(())
    }

    fn visit(&mut self, expression: Expression) -> Result<()> {
        let (syntax, at) = (self.syntax, self.syntax.at(expression));
        match syntax.form(expression) {
            Form::Literal(text) => self.results.push(self.theory.literal(text, at)?),
            Form::Text(_) => return at.unsupported("a string"),
            Form::Symbol(name) => {
                match self.locals.get(name).and_then(|bindings| bindings.last()) {
                    Some((depth, meaning)) if *depth == self.depth => {
                        self.results.push(meaning.clone())
                    }
                    _ => {
                        self.scope.revive(name, at)?;
                        self.apply(expression, 0)?
                    }
                }
            }
            Form::List(items) => match items.split_first() {
                Some((&head, rest)) if !rest.is_empty() => {
                    self.visit_list(expression, head, rest)?
                }
                _ => return syntax.expected("a term", expression),
            },
        }
        Ok(())
    }

    fn visit_list(
        &mut self,
        whole: Expression,
        head: Expression,
        rest: &[Expression],
    ) -> Result<()> {
        let syntax = self.syntax;
        match (syntax.word(head), rest) {
            ("_", _) => self.apply(whole, 0)?,
            ("let", &[bindings, body]) => {
                let (names, values): (Vec<Name>, Vec<Expression>) =
                    syntax.pairs(bindings)?.into_iter().unzip();
                self.tasks.push(Task::Bind { names, body });
                self.tasks.extend(values.into_iter().rev().map(Task::Visit));
            }
            ("as", &[term, kind]) => self.tasks.extend([Task::Ascribe(kind), Task::Visit(term)]),
            ("!", &[term, ref attributes @ ..]) => {
                // Inside a function, a term has no one value to name.
                let is_closed = self.depth == 0 && !self.sorts_only;
                let labels = attributes
                    .windows(2)
                    .filter(|pair| is_closed && syntax.word(pair[0]) == ":named");
                self.tasks
                    .extend(labels.map(|pair| Task::Label(pair[1])).chain([Task::Visit(term)]));
            }
            (word @ ("let" | "as"), _) => {
                return syntax.at(whole).invalid(format!("{word} takes two items"));
            }
            (word @ ("forall" | "exists" | "match" | "lambda"), _) => {
                return syntax.at(whole).unsupported(word);
            }
            _ => {
                self.tasks.push(Task::Apply { function: head, count: rest.len() });
                self.tasks.extend(rest.iter().rev().copied().map(Task::Visit));
            }
        }
        Ok(())
    }

    fn apply(&mut self, function: Expression, count: usize) -> Result<()> {
        let (syntax, at) = (self.syntax, self.syntax.at(function));
        let args = self.results.split_off(self.results.len() - count);
        let (name, indices) = match syntax.form(function) {
            Form::Symbol(name) if let Some(symbol) = self.scope.symbol(name) => {
                return self.apply_defined(name, symbol.clone(), args, at);
            }
            Form::Symbol(name) => (name, Vec::new()),
            Form::List(items) => match &items[..] {
                [mark, name, indices @ ..] if syntax.word(*mark) == "_" => (
                    syntax.symbol(*name)?,
                    indices.iter().map(|&index| syntax.numeral(index)).collect::<Result<_>>()?,
                ),
                [mark, ..] if syntax.word(*mark) == "as" => {
                    return at.unsupported(syntax.excerpt(function));
                }
                _ => return syntax.expected("a function", function),
            },
            _ => return syntax.expected("a function", function),
        };
        self.results.push(self.theory.apply(&Call { name, indices: &indices, args: &args, at })?);
        Ok(())
    }

    fn apply_defined(
        &mut self,
        name: &Name,
        symbol: Symbol,
        args: Vec<Meaning>,
        at: Position,
    ) -> Result<()> {
        match symbol {
            Symbol::Unsupported(what) | Symbol::Unused { what, .. } => return at.unsupported(what),
            Symbol::Constant(meaning) if args.is_empty() => self.results.push(meaning),
            Symbol::Constant(_) => {
                return at.invalid(format!("{} takes no arguments", symbol_text(name)));
            }
            Symbol::Function { parameters, .. } if parameters.len() != args.len() => {
                return at.invalid(format!(
                    "{} takes {} arguments, not {}",
                    symbol_text(name),
                    parameters.len(),
                    args.len()
                ));
            }
            Symbol::Function { parameters, result, body } => {
                args.iter()
                    .zip(&parameters)
                    .try_for_each(|(arg, parameter)| self.theory.expect(arg, parameter.1, at))?;
                if self.sorts_only {
                    self.results.push(self.theory.stand_in(result));
                    return Ok(());
                } else if let Some(known) = self.calls.get(&(name.clone(), args.clone())) {
                    self.results.push(known.clone());
                    return Ok(());
                }
                self.results.extend(args.iter().cloned());
                self.depth += 1;
                let names = parameters.into_iter().map(|parameter| parameter.0).collect();
                self.tasks.extend([Task::Return(name.clone(), args), Task::Bind { names, body }]);
            }
        }
        Ok(())
    }
}
