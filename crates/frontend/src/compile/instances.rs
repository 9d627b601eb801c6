//! What Rust's generic functions and C++'s templates share: neither has code until it is used.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use rustc_hash::FxHashSet;

use super::mentions::Mentions;
use crate::debug_info::is_in_library;
use crate::llvm::patches::{Patches, apply};
use crate::llvm::{Item, ItemKind, Linkage, Module, Node};

/// The instruction that stands for the body of a function without instances.
pub(crate) const GENERIC_OPCODE: &str = "generic";
/// What the symbols of the functions that floatproof adds, to use an instance, have in them.
pub(super) const HOLDER: &str = "floatproof_instance_";
/// A comment in each module that had such functions.
const MARK: &str = "\n; floatproof has chosen instances\n";

/// The start of a comment that lists the names of the functions which code without a body may call.
const MENTIONED: &str = "\n; floatproof has seen the names ";

/// Those names.
pub(crate) fn mentioned(module: &Module) -> BTreeSet<&str> {
    let line = module.text().split_once(MENTIONED).and_then(|it| it.1.lines().next());
    line.unwrap_or_default().split_whitespace().collect()
}

/// The name of a function as one word, without the arguments of its instance.
pub(crate) fn plain_name(debug: Node<'_>) -> String {
    debug.name().chars().take_while(|&it| it.is_alphanumeric() || it == '_').collect()
}

/// What a report says of a module's instances, if floatproof has chosen any.
pub(crate) fn assumption(module: &Module) -> Option<&'static str> {
    module.text().contains(MARK).then_some(
        "generic code is used only at the types and sizes that the names of its entries show",
    )
}

/// The functions with a body that are not a library's.
pub(super) fn own_functions(module: &Module) -> impl Iterator<Item = (&Item, Node<'_>)> {
    let functions = module.items.iter().filter(|it| {
        it.kind == ItemKind::Function
            && it.linkage != Linkage::Declared
            && !it.name.contains(HOLDER)
    });
    functions.filter_map(|it| Some((it, module.subprogram(it).filter(|&it| !is_in_library(it))?)))
}

/// A module after some patches, without its holders. Each name gets an entry that is not modelled,
/// so a report says that it is skipped. That may call the instances that there are, with anything.
pub(super) fn with_skipped_entries(
    module: &Module,
    mut patches: Patches,
    names: &BTreeSet<&str>,
    mentions: &Mentions,
) -> Module {
    let holders = module.items.iter().filter(|item| item.name.contains(HOLDER));
    patches.extend(holders.clone().map(|item| (item.range.clone(), String::new())));
    let mut text = apply(module.text(), patches);
    text.extend(holders.take(1).map(|_| MARK));
    let instances = Vec::from_iter(own_functions(module).filter_map(|(item, debug)| {
        Some((debug.name().split_once('<')?.0.to_owned(), &item.name))
    }));
    for name in names.iter().filter(|name| !name.contains(['$', '"'])) {
        _ = write!(text, "\ndefine void @\"{name}<_>\"() {{\nstart:\n  {GENERIC_OPCODE}");
        for (_, symbol) in instances.iter().filter(|it| it.0 == *name) {
            _ = write!(text, " ptr @\"{symbol}\",");
        }
        text += "\n  ret void\n}\n";
    }
    let mut places: BTreeMap<String, FxHashSet<_>> = BTreeMap::new();
    for (_, debug) in own_functions(module) {
        let place = (debug.link("file").map(|it| it.id), debug.number::<u32>("line"));
        places.entry(plain_name(debug)).or_default().insert(place);
    }
    let called = mentions.of(names, |name| places.get(name).map_or(0, FxHashSet::len));
    _ = writeln!(text, "{MENTIONED}{}", Vec::from_iter(called).join(" "));
    Module::new(text)
}
