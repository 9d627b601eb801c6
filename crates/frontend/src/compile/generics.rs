//! Rust's public generic functions, for which the compiler writes no code until they are used.
//!
//! Each becomes an entry that is not modelled, so a report says that it is skipped. That entry may
//! call the instances that the crate itself uses, with anything.

use std::collections::BTreeSet;
use std::fmt::Write;

use super::tokens::{Kind, Token, tokens};
use crate::Language;
use crate::llvm::{ItemKind, Linkage, Module};

/// The instruction that stands for the body.
pub(crate) const GENERIC_OPCODE: &str = "generic";

/// What the functions directly inside a pair of braces are.
#[derive(Clone, Copy, Default)]
struct Scope {
    is_generic: bool,
    /// Whether they are public without saying so, as those of a trait are.
    is_public: bool,
    is_test: bool,
}

/// Whether the tokens after a name start with parameters other than lifetimes.
fn has_type_parameters(rest: &[Token<'_>]) -> bool {
    let list = rest.split(|it| it.is(">")).next().unwrap_or_default();
    list.first().is_some_and(|it| it.is("<"))
        && list.iter().any(|it| it.kind == Kind::Word && !it.text.starts_with(b"'"))
}

/// The names of those that a file defines.
pub(super) fn public_generics(source: &[u8]) -> Vec<String> {
    let all = tokens(source, Language::Rust);
    let (mut names, mut scopes, mut start, mut brackets) =
        (Vec::new(), vec![Scope::default()], 0, 0);
    for (at, token) in all.iter().enumerate() {
        brackets += i32::from(token.is("[")) - i32::from(token.is("]"));
        if token.is("{") {
            let (header, outer) = (&all[start..at], scopes.last().copied().unwrap_or_default());
            let is_test =
                outer.is_test || header.windows(3).any(|it| it[0].is("cfg") && it[2].is("test"));
            let mut scope = Scope { is_test, ..Scope::default() };
            let says_public = header.windows(2).any(|it| it[0].is("pub") && !it[1].is("("));
            let keyword = header.iter().position(|it| it.is("fn impl trait"));
            match keyword.map(|at| &header[at..]) {
                Some([keyword, name, rest @ ..]) if keyword.is("fn") && name.kind == Kind::Word => {
                    let parameters = rest.split(|it| it.is("-")).next().unwrap_or_default();
                    let is_generic =
                        has_type_parameters(rest) || parameters.iter().any(|it| it.is("impl"));
                    if (is_generic || outer.is_generic)
                        && (says_public || outer.is_public)
                        && !is_test
                    {
                        names.push(String::from_utf8_lossy(name.text).into_owned());
                    }
                }
                Some([keyword, rest @ ..]) if keyword.is("impl") => {
                    scope.is_generic = has_type_parameters(rest);
                    scope.is_public = rest.iter().any(|it| it.is("for"));
                }
                Some([keyword, ..]) if keyword.is("trait") => {
                    (scope.is_generic, scope.is_public) = (true, says_public);
                }
                _ => {}
            }
            scopes.push(scope);
        } else if token.is("}") {
            scopes.pop();
        }
        if token.is("{ }") || token.is(";") && brackets == 0 {
            start = at + 1;
        }
    }
    names
}

/// The module with an entry for each of these names.
pub(super) fn with_entries(module: Module, names: BTreeSet<String>) -> Module {
    if names.is_empty() {
        return module;
    }
    let functions = module
        .items
        .iter()
        .filter(|it| it.kind == ItemKind::Function && it.linkage != Linkage::Declared);
    let own = functions.filter_map(|item| {
        let debug = module.subprogram(item).filter(|&it| !crate::debug_info::is_in_library(it))?;
        Some((debug.name().split_once('<')?.0.to_owned(), &item.name))
    });
    let (instances, mut text): (Vec<_>, _) = (own.collect(), module.text().to_owned());
    for name in names.iter().filter(|name| !name.starts_with('$')) {
        _ = write!(text, "\ndefine void @\"{name}<_>\"() {{\nstart:\n  {GENERIC_OPCODE}");
        for (_, symbol) in instances.iter().filter(|it| it.0 == *name) {
            _ = write!(text, " ptr @\"{symbol}\",");
        }
        text += "\n  ret void\n}\n";
    }
    Module::new(text)
}
