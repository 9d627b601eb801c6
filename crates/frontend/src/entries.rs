//! Choosing the entries and the setup functions by name.

use std::path::PathBuf;

use floatproof_environment::{most_similar, name_matches, pattern, spellings};
use floatproof_program::UnitId;
use glob::Pattern;
use rustc_hash::FxHashSet;

use crate::compile::Build;
use crate::debug_info::is_in_library;
use crate::llvm::{Item, ItemKind, Lexer, Linkage, Token};
use crate::names::{file_path, readable_name};
use crate::rewrite::FIXED_SUFFIX;
use crate::{Error, Unit};

/// A function with a body.
pub(crate) struct Candidate<'a> {
    pub unit: UnitId,
    pub item: &'a Item,
    pub name: String,
    /// Whether it is an entry when the user names none.
    public: bool,
}

#[derive(PartialEq, Eq, Hash)]
enum Identity<'a> {
    /// The symbol of an inline function, whose copies the language requires to be the same.
    Inline(&'a str),
    /// The file and the code of a static function.
    Static(PathBuf, Vec<Token<'a>>),
}

impl<'a> Candidate<'a> {
    fn new(id: UnitId, unit: &'a Unit, item: &'a Item) -> Self {
        let debug = unit.module.subprogram(item);
        // Compilers also export some instances of the standard library's generic functions.
        let foreign = debug.is_some_and(is_in_library);
        let exported = item.linkage >= Linkage::Weak || unit.module.has_external_alias(item);
        Self {
            unit: id,
            item,
            name: readable_name(unit, item, debug),
            public: exported && !foreign,
        }
    }

    /// What its copies in other units share, as those from one header do; `None` if they may behave
    /// differently. Macros can change a static function, and so can the statics that it uses.
    fn identity(&self, build: &'a Build) -> Option<Identity<'a>> {
        if self.item.linkage == Linkage::Shared {
            return Some(Identity::Inline(&self.item.name));
        }
        let unit = &build.units[self.unit];
        let (module, text) = (&unit.module, unit.module.item_text(self.item));
        let is_static = |name| module.item(name).is_some_and(|it| it.linkage == Linkage::Internal);
        if Lexer::new(text).globals().any(|name| name != self.item.name && is_static(name)) {
            return None;
        }
        let file = module.subprogram(self.item)?.link("file")?;
        let code = Lexer::new(text).filter(|it| !matches!(it, Token::Metadata(_) | Token::Hash(_)));
        Some(Identity::Static(file_path(unit, file), code.collect()))
    }

    /// Whether it is in the part of its crate that the user has named.
    fn is_in_sources(&self, build: &Build) -> bool {
        let unit = &build.units[self.unit];
        let file = unit.recipe.cargo.as_ref().and_then(|_| unit.module.subprogram(self.item));
        file.and_then(|it| it.link("file"))
            .is_none_or(|file| unit.recipe.has_entries_in(&file_path(unit, file)))
    }

    fn matches(&self, pattern: &Pattern) -> bool {
        name_matches(pattern, &self.name, &self.item.name)
    }
}

fn candidates(build: &Build, unit_count: usize) -> impl Iterator<Item = Candidate<'_>> {
    build.units.enumerated().take(unit_count).flat_map(|(id, unit)| {
        let functions = unit.module.items.iter().filter(|item| item.kind == ItemKind::Function);
        let defined = functions.filter(|item| item.linkage != Linkage::Declared);
        defined.map(move |item| Candidate::new(id, unit, item))
    })
}

/// The functions of the sources that the patterns match, or else the external ones.
pub(crate) fn entries<'a>(build: &'a Build, globs: &[String]) -> Result<Vec<Candidate<'a>>, Error> {
    let mut all: Vec<Candidate<'a>> = candidates(build, build.source_count).collect();
    all.retain(|candidate| {
        candidate.is_in_sources(build) && !candidate.item.name.ends_with(FIXED_SUFFIX)
    });
    // Most are plain names, and a script may give thousands.
    let given: FxHashSet<&str> = globs.iter().map(String::as_str).collect();
    let known: FxHashSet<&str> =
        all.iter().flat_map(|it| spellings(&it.name, &it.item.name)).collect();
    let others = globs.iter().filter(|glob| !known.contains(glob.as_str()));
    let patterns = others.map(|glob| pattern(glob)).collect::<Result<Vec<_>, _>>()?;
    if let Some(unmatched) = patterns.iter().find(|p| !all.iter().any(|found| found.matches(p))) {
        let names = all.iter().map(|candidate| candidate.name.as_str());
        return Err(no_such_function("--function", unmatched.as_str(), names));
    }
    all.retain(|candidate| match globs {
        [] => candidate.public,
        _ => {
            spellings(&candidate.name, &candidate.item.name).any(|name| given.contains(name))
                || patterns.iter().any(|pattern| candidate.matches(pattern))
        }
    });
    // A name that an external function has exactly does not also select static namesakes.
    let public = all.iter().filter(|candidate| candidate.public);
    let exact: FxHashSet<String> = public
        .map(|candidate| candidate.name.clone())
        .filter(|n| given.contains(n.as_str()))
        .collect();
    all.retain(|candidate| candidate.public || !exact.contains(&candidate.name));
    let mut seen = FxHashSet::default();
    all.retain(|found| found.public || found.identity(build).is_none_or(|it| seen.insert(it)));
    if all.is_empty() { Err(Error::NoEntries) } else { Ok(all) }
}

/// The function that `--setup` names, in any unit.
pub(crate) fn setup<'a>(build: &'a Build, name: &str) -> Result<Candidate<'a>, Error> {
    let exact = pattern(&Pattern::escape(name))?;
    let mut all: Vec<Candidate<'a>> = candidates(build, build.units.len()).collect();
    match all.iter().position(|candidate| candidate.matches(&exact)) {
        Some(index) => Ok(all.swap_remove(index)),
        None => Err(no_such_function("--setup", name, all.iter().map(|c| c.name.as_str()))),
    }
}

fn no_such_function<'n>(
    option: &'static str,
    pattern: &str,
    names: impl Iterator<Item = &'n str>,
) -> Error {
    Error::NoSuchFunction {
        option,
        pattern: pattern.to_owned(),
        similar: most_similar(pattern, names).map(str::to_owned),
    }
}
