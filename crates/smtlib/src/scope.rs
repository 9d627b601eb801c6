//! The assertion stack: what has been declared, defined and asserted, level by level.

use dashu::rational::RBig;
use floatproof_solver::{Sort, Term};
use rustc_hash::FxHashMap;

use crate::error::{Position, Result};
use crate::syntax::{Expression, Name, symbol_text};

/// What an expression stands for. Reals exist only as constants, on their way into a float.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Meaning {
    Term(Term),
    Real(RBig),
}

/// The sort of a [`Meaning`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    Term(Sort),
    Real,
}

#[derive(Clone)]
pub(crate) enum Symbol {
    Constant(Meaning),
    /// A `define-fun` with parameters, expanded at each use.
    Function {
        parameters: Vec<(Name, Kind)>,
        result: Kind,
        body: Expression,
    },
    /// Known, but any use of it is unsupported for this reason.
    Unsupported(String),
    /// A variable of an unsupported sort. No assertion with a model uses it, so any value will do.
    Unused {
        /// Why a use of it is unsupported.
        what: String,
        sort: String,
        value: String,
    },
}

/// What a failed command has cost, the least first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Loss {
    /// An assertion, until its level is popped. `unsat` holds without it too.
    Assertion,
    /// A declaration, so its name may mean something else until its level is popped.
    Declaration,
    /// Perhaps a `push` or a `pop`, so no level is certain until the assertions are reset.
    Levels,
}

#[derive(Clone)]
pub(crate) enum SortSymbol {
    /// An alias that needs none of its `count` parameters.
    Alias {
        kind: Kind,
        count: usize,
    },
    /// An alias for its parameter at this position: no supported sort can be built from other sorts.
    Parameter {
        position: usize,
        count: usize,
    },
    Unsupported(String),
}

/// One thing to take back when its level is popped.
enum Entry {
    Symbol(Name),
    Sort(Name),
    Variable(Name, Term),
    Assertion {
        term: Option<Term>,
        text: Option<String>,
    },
    /// The name of an assertion.
    Label(Name),
    Lost(Loss, Position),
}

#[derive(Default)]
pub(crate) struct Scope {
    symbols: FxHashMap<Name, Symbol>,
    sorts: FxHashMap<Name, SortSymbol>,
    /// Each with the level at which it was made.
    entries: Vec<(u64, Entry)>,
    level: u64,
    /// Where the first [`Loss::Levels`] was.
    levels_lost: Option<Position>,
    /// The variables that `reset-assertions` took away. Z3 keeps them, and its clients rely on it.
    former: FxHashMap<Name, Term>,
    /// Whether declarations outlive their level.
    pub global_declarations: bool,
}

impl Scope {
    pub fn symbol(&self, name: &str) -> Option<&Symbol> {
        self.symbols.get(name)
    }

    pub fn sort(&self, name: &str) -> Option<&SortSymbol> {
        self.sorts.get(name)
    }

    pub fn define(&mut self, name: &Name, symbol: Symbol, at: Position) -> Result<()> {
        if self.symbols.contains_key(name) {
            return at.invalid(format!("{} is already declared", symbol_text(name)));
        }
        self.symbols.insert(name.clone(), symbol);
        self.entries.push((self.level, Entry::Symbol(name.clone())));
        Ok(())
    }

    pub fn declare(&mut self, name: &Name, variable: Term, at: Position) -> Result<()> {
        self.define(name, Symbol::Constant(Meaning::Term(variable)), at)?;
        self.entries.push((self.level, Entry::Variable(name.clone(), variable)));
        Ok(())
    }

    pub fn define_sort(&mut self, name: &Name, sort: SortSymbol, at: Position) -> Result<()> {
        if self.sorts.contains_key(name) {
            return at.invalid(format!("the sort {} is already declared", symbol_text(name)));
        }
        self.sorts.insert(name.clone(), sort);
        self.entries.push((self.level, Entry::Sort(name.clone())));
        Ok(())
    }

    /// Records an assertion, which has no term if it is unsupported.
    pub fn assert(&mut self, term: Option<Term>, text: Option<String>) {
        self.entries.push((self.level, Entry::Assertion { term, text }));
    }

    /// Each is `None` if it is unsupported.
    pub fn assertions(&self) -> impl Iterator<Item = Option<Term>> {
        self.asserted().map(|(term, _)| term)
    }

    /// `None` if the text of one was not kept.
    pub fn assertion_texts(&self) -> Option<Vec<&str>> {
        self.asserted().map(|(_, text)| text).collect()
    }

    fn asserted(&self) -> impl Iterator<Item = (Option<Term>, Option<&str>)> {
        self.entries.iter().filter_map(|(_, entry)| match entry {
            Entry::Assertion { term, text } => Some((*term, text.as_deref())),
            _ => None,
        })
    }

    /// Records the name of the last assertion.
    pub fn label(&mut self, name: Name) {
        self.entries.push((self.level, Entry::Label(name)));
    }

    pub fn labels(&self) -> impl Iterator<Item = &Name> {
        self.entries.iter().filter_map(|(_, entry)| match entry {
            Entry::Label(name) => Some(name),
            _ => None,
        })
    }

    pub fn variables(&self) -> impl Iterator<Item = (&Name, Term)> {
        self.entries.iter().filter_map(|(_, entry)| match entry {
            Entry::Variable(name, term) => Some((name, *term)),
            _ => None,
        })
    }

    /// The variables of unsupported sorts, each with its sort and a value.
    pub fn unused(&self) -> impl Iterator<Item = (&Name, &str, &str)> {
        self.entries.iter().filter_map(|(_, entry)| match entry {
            Entry::Symbol(name) if let Symbol::Unused { sort, value, .. } = &self.symbols[name] => {
                Some((name, sort.as_str(), value.as_str()))
            }
            _ => None,
        })
    }

    /// Declares a variable again that was declared before `reset-assertions`, unless its name has
    /// another meaning now.
    pub fn revive(&mut self, name: &Name, at: Position) -> Result<()> {
        match self.former.get(name) {
            Some(&variable) if !self.symbols.contains_key(name) => self.declare(name, variable, at),
            _ => Ok(()),
        }
    }

    /// Records what a failed command has cost.
    pub fn lose(&mut self, loss: Loss, at: Position) {
        match loss {
            Loss::Levels => drop(self.levels_lost.get_or_insert(at)),
            _ => self.entries.push((self.level, Entry::Lost(loss, at))),
        }
    }

    /// The worst loss that is still in force.
    pub fn loss(&self) -> Option<(Loss, Position)> {
        let losses = self.entries.iter().filter_map(|(_, entry)| match *entry {
            Entry::Lost(loss, at) => Some((loss, at)),
            _ => None,
        });
        losses.chain(self.levels_lost.map(|at| (Loss::Levels, at))).max_by_key(|&(loss, _)| loss)
    }

    pub fn level(&self) -> u64 {
        self.level
    }

    pub fn push(&mut self, levels: u32) {
        self.level += u64::from(levels);
    }

    pub fn pop(&mut self, levels: u32, at: Position) -> Result<()> {
        let Some(level) = self.level.checked_sub(levels.into()) else {
            return at.invalid(format!("cannot pop {levels} of {} levels", self.level));
        };
        self.level = level;
        self.forget_from(self.entries.partition_point(|entry| entry.0 <= level));
        Ok(())
    }

    pub fn clear(&mut self) {
        let variables: Vec<_> = self.variables().map(|(name, term)| (name.clone(), term)).collect();
        self.former.extend(variables);
        (self.level, self.levels_lost) = (0, None);
        self.forget_from(0);
    }

    /// A point to which [`Scope::undo`] can return.
    pub fn mark(&self) -> usize {
        self.entries.len()
    }

    /// Takes back the names that a failed command has given.
    pub fn undo(&mut self, mark: usize) {
        for (_, entry) in self.entries.split_off(mark.min(self.entries.len())) {
            self.forget(entry);
        }
    }

    fn forget_from(&mut self, first: usize) {
        for (_, entry) in self.entries.split_off(first) {
            let is_declaration = !matches!(
                entry,
                Entry::Assertion { .. } | Entry::Label(_) | Entry::Lost(Loss::Assertion, _)
            );
            if is_declaration && self.global_declarations {
                self.entries.push((self.level, entry));
            } else {
                self.forget(entry);
            }
        }
    }

    fn forget(&mut self, entry: Entry) {
        match entry {
            Entry::Symbol(name) => drop(self.symbols.remove(&name)),
            Entry::Sort(name) => drop(self.sorts.remove(&name)),
            Entry::Variable(..) | Entry::Assertion { .. } | Entry::Label(_) | Entry::Lost(..) => {}
        }
    }
}
