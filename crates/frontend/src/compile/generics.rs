//! Finding Rust's public generic functions, for which the compiler writes no code until they are used.

use super::tokens::{Kind, Token, tokens};
use crate::Language;

/// The name that stands for the float type in an [`Instance`].
pub(super) const REAL: &str = "FloatproofReal";

/// A public generic function.
pub(super) struct Generic {
    pub name: String,
    /// How to name an instance, unless it is a trait's own or has a constant parameter.
    pub instance: Option<Instance>,
}

/// An expression for the address of an instance.
pub(super) struct Instance {
    /// The lifetimes that the expression needs, separated by commas.
    pub lifetimes: String,
    /// The statements that define the type parameters, and the expression.
    pub body: String,
    /// An offset in the file at which an item sees the same names as the function.
    pub offset: usize,
}

/// The parameters in angle brackets.
#[derive(Clone, Default)]
struct Parameters {
    lifetimes: Vec<String>,
    types: Vec<String>,
    has_constants: bool,
}

/// What the functions directly inside a pair of braces are.
#[derive(Clone, Default)]
struct Scope {
    /// Those of an `impl` block.
    parameters: Parameters,
    /// What an `impl` block is for, as in `<Vector<T> as Add>::`.
    owner: String,
    is_trait: bool,
    /// Whether they are public without saying so, as those of a trait are.
    is_public: bool,
    is_test: bool,
    /// The functions whose instances can be named after its closing brace.
    waiting: Vec<usize>,
}

fn text(tokens: &[Token<'_>], source: &[u8]) -> String {
    let mut text = String::new();
    for token in tokens {
        text += &String::from_utf8_lossy(token.text);
        // Line breaks and comments become spaces, and `::` stays whole.
        let next = source.get(token.start + token.text.len());
        text.extend(next.filter(|it| it.is_ascii_whitespace() || **it == b'/').map(|_| ' '));
    }
    text
}

/// Each token, with the number of brackets around it. A bracket itself counts as outside.
fn nested<'s, 't>(all: &'s [Token<'t>]) -> impl Iterator<Item = (usize, &'s Token<'t>)> {
    let mut depth = 0_usize;
    all.iter().enumerate().map(move |(at, token)| {
        let is_arrow = token.is(">") && at > 0 && all[at - 1].is("-");
        depth = depth.saturating_sub(usize::from(token.is("> ) ]") && !is_arrow));
        let outer = depth;
        depth += usize::from(token.is("< ( ["));
        (outer, token)
    })
}

/// The index of the first of some words outside all brackets.
fn find(all: &[Token<'_>], words: &str) -> Option<usize> {
    nested(all).position(|(depth, token)| depth == 0 && token.is(words))
}

/// The items of the list that some tokens start with, if they start with this bracket, and the rest.
fn list<'s, 't>(all: &'s [Token<'t>], open: &str) -> (Vec<&'s [Token<'t>]>, &'s [Token<'t>]) {
    let close = nested(all).skip(1).position(|(depth, _)| depth == 0);
    let Some(length) = close.filter(|_| all[0].is(open)) else { return (Vec::new(), all) };
    let (mut items, mut inside) = (Vec::new(), &all[1..=length]);
    while !inside.is_empty() {
        let end = find(inside, ",").unwrap_or(inside.len());
        items.extend(Some(&inside[..end]).filter(|it| !it.is_empty()));
        inside = inside.get(end + 1..).unwrap_or_default();
    }
    (items, &all[length + 2..])
}

impl Parameters {
    /// Those that some tokens start with, and the rest.
    fn of<'s, 't>(all: &'s [Token<'t>]) -> (Self, &'s [Token<'t>]) {
        let (mut parameters, (items, rest)) = (Self::default(), list(all, "<"));
        for first in items.into_iter().map(|item| item[0]) {
            let name = String::from_utf8_lossy(first.text).into_owned();
            match &*name {
                "const" => parameters.has_constants = true,
                _ if name.starts_with('\'') => parameters.lifetimes.push(name),
                _ => parameters.types.push(name),
            }
        }
        (parameters, rest)
    }

    fn is_generic(&self) -> bool {
        self.has_constants || !self.types.is_empty()
    }
}

impl Scope {
    /// That of an `impl` block. `rest` follows the keyword.
    fn of_impl(rest: &[Token<'_>], source: &[u8]) -> Self {
        let (parameters, rest) = Parameters::of(rest);
        let rest = &rest[..find(rest, "where").unwrap_or(rest.len())];
        let separator = find(rest, "for");
        let owner = match separator {
            Some(at) => {
                format!("{} as {}", text(&rest[at + 1..], source), text(&rest[..at], source))
            }
            None => text(rest, source),
        };
        let (owner, is_public) = (format!("<{owner}>::"), separator.is_some());
        Self { parameters, owner, is_public, ..Self::default() }
    }

    /// One of its functions, if that is generic. `rest` follows the name.
    fn generic(&self, name: &Token<'_>, rest: &[Token<'_>], end: usize) -> Option<Generic> {
        let (own, rest) = Parameters::of(rest);
        let (arguments, _) = list(rest, "(");
        let is_anonymous = |argument: &[Token<'_>]| argument.iter().any(|it| it.is("impl"));
        let has_anonymous = arguments.iter().any(|it| is_anonymous(it));
        if !(own.is_generic() || self.parameters.is_generic() || has_anonymous || self.is_trait) {
            return None;
        }
        let name = String::from_utf8_lossy(name.text).into_owned();
        let aliases = self.parameters.types.iter().map(|it| format!("type {it} = {REAL}; "));
        let mut body = String::from_iter(aliases);
        body += &format!("{}{name}::<{}>", self.owner, format!("{REAL},").repeat(own.types.len()));
        if has_anonymous {
            // Only a cast can choose the type of an `impl Trait`.
            let types = arguments.iter().map(|it| if is_anonymous(it) { REAL } else { "_" });
            body += &format!(" as unsafe fn({}) -> _", Vec::from_iter(types).join(","));
        }
        let can_name = !(self.is_trait || own.has_constants || self.parameters.has_constants);
        let lifetimes = self.parameters.lifetimes.join(",");
        Some(Generic {
            name,
            instance: can_name.then_some(Instance { lifetimes, body, offset: end }),
        })
    }
}

/// Those that a file defines, in macros too.
pub(super) fn public_generics(source: &[u8]) -> Vec<Generic> {
    let all = tokens(source, Language::Rust);
    let mut found: Vec<Generic> = Vec::new();
    let (mut scopes, mut start, mut brackets) = (Vec::<Scope>::new(), 0, 0);
    let file = Scope::default();
    for (at, token) in all.iter().enumerate() {
        brackets += i32::from(token.is("[")) - i32::from(token.is("]"));
        if token.is("{") {
            let (header, outer) = (&all[start..at], scopes.last().unwrap_or(&file));
            let is_test =
                outer.is_test || header.windows(3).any(|it| it[0].is("cfg") && it[2].is("test"));
            let says_public = header.windows(2).any(|it| it[0].is("pub") && !it[1].is("("));
            let keyword = header.iter().position(|it| it.is("fn impl trait"));
            let mut scope = Scope::default();
            match keyword.map(|at| &header[at..]) {
                Some([keyword, name, rest @ ..]) if keyword.is("fn") && name.kind == Kind::Word => {
                    let is_wanted = (says_public || outer.is_public) && !is_test;
                    if let Some(generic) = outer.generic(name, rest, source.len())
                        && is_wanted
                    {
                        let block = scopes.last_mut().filter(|it| !it.owner.is_empty());
                        block.unwrap_or(&mut scope).waiting.push(found.len());
                        found.push(generic);
                    }
                }
                Some([keyword, rest @ ..]) if keyword.is("impl") => {
                    scope = Scope::of_impl(rest, source);
                }
                Some([keyword, ..]) if keyword.is("trait") => {
                    (scope.is_trait, scope.is_public) = (true, says_public);
                }
                _ => {}
            }
            scopes.push(Scope { is_test, ..scope });
        } else if token.is("}")
            && let Some(closed) = scopes.pop()
            // Where it can, an instance goes to the end of the file, and so moves no column.
            && !scopes.is_empty()
        {
            for index in closed.waiting {
                found[index].instance.iter_mut().for_each(|it| it.offset = token.start + 1);
            }
        }
        if token.is("{ }") || token.is(";") && brackets == 0 {
            start = at + 1;
        }
    }
    found
}
