//! The commands that give names to variables, terms and sorts.

use super::{Response, Session, State};
use crate::elaborate::Elaborator;
use crate::error::{Error, Result};
use crate::scope::{Kind, SortSymbol, Symbol};
use crate::sort;
use crate::syntax::{Expression, Name, Syntax};

/// Turns the lack of support for a definition into a value, since only using the definition matters.
fn deferred<T>(result: Result<T>, unsupported: impl FnOnce(String) -> T) -> Result<T> {
    match result {
        Err(Error::Unsupported(_, what)) => Ok(unsupported(what)),
        other => other,
    }
}

impl Session<'_> {
    pub(super) fn declare(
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
        let symbol = match sort::some_value(syntax, scope, kind).filter(|_| parameters.is_empty()) {
            Some(value) => Symbol::Unused { what: unsupported, sort: syntax.text(kind), value },
            None => Symbol::Unsupported(unsupported),
        };
        scope.define(name, symbol, at)
    }

    pub(super) fn define(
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
        if parameters.is_empty() {
            let meaning = Elaborator::new(syntax, scope, theory, self.memory).elaborate(body)?;
            theory.expect(&meaning, kind, syntax.at(body))?;
            return Ok(Symbol::Constant(meaning));
        }
        let stand_in = theory.in_scratch(|theory| {
            Elaborator::new(syntax, scope, theory, self.memory).check_body(&parameters, body)
        })?;
        theory.expect(&stand_in, kind, syntax.at(body))?;
        Ok(Symbol::Function { parameters, result: kind, body })
    }

    pub(super) fn declare_sort(&mut self, syntax: &Syntax, name: Expression) -> Result<()> {
        let sort = SortSymbol::Unsupported(format!("the declared sort {}", syntax.text(name)));
        self.state.scope.define_sort(syntax.symbol(name)?, sort, syntax.at(name))
    }

    pub(super) fn define_sort(
        &mut self,
        syntax: &Syntax,
        name: Expression,
        parameters: &[Expression],
        body: Expression,
    ) -> Result<()> {
        let scope = &mut self.state.scope;
        let alias =
            deferred(sort::read_alias(syntax, scope, parameters, body), SortSymbol::Unsupported)?;
        scope.define_sort(syntax.symbol(name)?, alias, syntax.at(name))
    }
}
