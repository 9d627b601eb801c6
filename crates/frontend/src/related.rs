//! The functions that callers use to make and change what the entries take.

use std::collections::{BTreeMap, HashSet};

use floatproof_environment::{Privacy, is_named_like_constructor};
use floatproof_program::UnitId;

use crate::Language;
use crate::compile::Build;
use crate::debug_info::{MAX_DEPTH, underlying};
use crate::llvm::Node;
use crate::names::{file_path, qualified_name};
use crate::records::{identity, is_own, privacy, record_behind, signature, success};
use crate::visibility::{Defined, Visibilities, Visibility, declaration};

/// The code that can name the fields of a sealed record.
pub(crate) enum Insiders<'b> {
    Class(String),
    /// The file of this function.
    File(Defined<'b>),
}

#[derive(Default)]
pub(crate) struct Related<'b> {
    /// Indices into [`Visibilities::functions`].
    pub functions: Vec<usize>,
    pub sealed: BTreeMap<String, Insiders<'b>>,
}

/// The user's records that a function returns or takes, each with its place in the signature.
fn records(debug: Node<'_>) -> impl Iterator<Item = (usize, Node<'_>)> {
    signature(debug).into_iter().enumerate().filter_map(|(at, ty)| {
        let through_two = || record_behind(underlying(ty?)?.link("baseType")?);
        let mut record = record_behind(ty?).or_else(through_two)?;
        if !is_own(record) {
            let first = || record.list("templateParams").into_iter().next()??.link("type");
            record =
                record_behind(success(record).map(|it| it.ty).or_else(first).filter(|_| at == 0)?)?;
        }
        is_own(record).then_some((at, record))
    })
}

/// Whether a function lies directly in the module of Rust that declares a record.
fn is_beside(debug: Node<'_>, record: Node<'_>) -> bool {
    let scopes = std::iter::successors(debug.link("scope"), |it| it.link("scope")).take(MAX_DEPTH);
    let mut modules = scopes.filter(|it| it.class == "DINamespace" && !it.name().starts_with('{'));
    // A method's scope is its type, wherever its `impl` block is.
    debug.link("declaration").is_none()
        && modules.next().map(|it| it.id) == record.link("scope").map(|it| it.id)
}

pub(crate) fn related<'b>(
    build: &'b Build,
    visibilities: &Visibilities<'b>,
    each: &[Visibility],
    entries: &[usize],
) -> Related<'b> {
    let all = &visibilities.functions;
    let taken = |&at: &usize| {
        let records = all[at].debug.into_iter().flat_map(records);
        records.filter(|it| it.0 > 0).map(move |it| (all[at].unit, it.1))
    };
    let mut pending: Vec<(UnitId, Node<'b>)> = entries.iter().flat_map(taken).collect();
    let (mut found, mut seen) = (Related::default(), HashSet::new());
    if pending.is_empty() {
        return found;
    }
    let callable = || (0..all.len()).filter(|&at| each[at] != Visibility::Private);
    let mut users: BTreeMap<String, Vec<(usize, usize)>> = BTreeMap::new();
    for at in callable() {
        for (place, record) in all[at].debug.into_iter().flat_map(records) {
            users.entry(identity(record)).or_default().push((at, place));
        }
    }
    while let Some((unit, record)) = pending.pop() {
        let (key, language) = (identity(record), build.units[unit].recipe.language);
        let Some(users) = users.get(&key).filter(|_| seen.insert(key.clone())) else { continue };
        // A constructor returns its object, takes it first, or says what it is.
        let may_make = |&(at, place): &(usize, usize)| {
            place <= 1 || all[at].debug.is_some_and(|it| is_named_like_constructor(&it.name()))
        };
        if privacy(record, language) == Privacy::Public && !users.iter().any(may_make) {
            continue;
        }
        let mut own = Vec::from_iter(users.iter().map(|it| it.0));
        let file =
            |it: &Defined<'_>| Some(file_path(&build.units[it.unit], it.debug?.link("file")?));
        let mut in_unit = all.iter().filter(|it| it.unit == unit);
        let home = match language {
            Language::Rust => home_in_rust(all, unit, record),
            _ => in_unit
                .find(|it| file(it).is_some_and(|it| it.ends_with(&build.units[unit].recipe.path)))
                .copied(),
        };
        if visibilities.seals(unit, record, home) {
            let is_inside = |&at: &usize| match language {
                Language::Cpp => {
                    all[at].debug.and_then(declaration).is_some_and(|it| identity(it.0) == key)
                }
                _ => all[at].unit == unit && home.is_some_and(|it| file(&it) == file(&all[at])),
            };
            own.extend(callable().filter(is_inside));
            let insiders = match language {
                Language::Cpp => Some(Insiders::Class(qualified_name(record))),
                _ => home.map(Insiders::File),
            };
            found.sealed.extend(insiders.map(|it| (key, it)));
        }
        pending.extend(own.iter().flat_map(taken));
        found.functions.extend(own);
    }
    found.functions.sort_unstable();
    found.functions.dedup();
    found
}

/// A function in the file that declares a struct of Rust, which its debug information does not name.
fn home_in_rust<'b>(all: &[Defined<'b>], unit: UnitId, record: Node<'_>) -> Option<Defined<'b>> {
    let own = || all.iter().filter(|it| it.unit == unit).filter_map(|it| Some((*it, it.debug?)));
    let is_method = |debug: Node<'_>| debug.link("scope").is_some_and(|it| it.id == record.id);
    // If that method is in another file, the text there does not declare the struct, and seals nothing.
    let found =
        own().find(|it| is_beside(it.1, record)).or_else(|| own().find(|it| is_method(it.1)));
    found.map(|it| it.0)
}
