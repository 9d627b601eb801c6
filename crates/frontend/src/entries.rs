//! Choosing the entries and the setup functions by name.

use std::path::PathBuf;

use floatproof_environment::{most_similar, name_matches, pattern, spellings};
use floatproof_program::UnitId;
use glob::Pattern;
use rustc_hash::FxHashSet;

use crate::Error;
use crate::compile::Build;
use crate::llvm::{Item, Lexer, Linkage, Token};
use crate::names::{file_path, readable_name};
use crate::records::identity;
use crate::rewrite::FIXED_SUFFIX;
use crate::visibility::{Defined, Visibilities, Visibility, declaration};

/// A function with a body.
pub(crate) struct Candidate<'a> {
    /// Its index in [`Visibilities::functions`].
    pub index: usize,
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

/// The functions of a build, and who can call each.
pub(crate) struct Functions<'a> {
    pub build: &'a Build,
    pub visibilities: Visibilities<'a>,
    pub each: Vec<Visibility>,
}

impl<'a> Functions<'a> {
    pub fn new(build: &'a Build) -> Self {
        let visibilities = Visibilities::new(build);
        Self { build, each: visibilities.all(), visibilities }
    }

    fn candidates(&self, unit_count: usize) -> Vec<Candidate<'a>> {
        let all = self.visibilities.functions.iter().enumerate();
        let all = Vec::from_iter(all.filter(|it| (it.1.unit.0 as usize) < unit_count));
        let class = |it: &Defined<'_>| Some(identity(declaration(it.debug?)?.0));
        // Where the sources define some members of a class, they define the inline ones too.
        let is_exported = |it: &&(usize, &Defined<'_>)| it.1.item.linkage > Linkage::Weak;
        let at_home: FxHashSet<String> =
            all.iter().filter(is_exported).filter_map(|it| class(it.1)).collect();
        let mut seen = FxHashSet::default();
        let candidate = |&(index, defined): &(usize, &Defined<'a>)| {
            let Defined { unit, item, debug } = *defined;
            let public = match self.each[index] {
                Visibility::Public => true,
                Visibility::Restricted
                    if item.linkage != Linkage::Shared || class(defined).is_none() =>
                {
                    true
                }
                Visibility::Restricted | Visibility::Inline => {
                    class(defined).is_some_and(|it| at_home.contains(&it))
                        && debug.is_some_and(|it| !it.has_flag("DIFlagArtificial"))
                        && seen.insert(&item.name)
                }
                Visibility::Private => false,
            };
            Candidate {
                index,
                unit,
                item,
                name: readable_name(&self.build.units[unit], item, debug),
                public,
            }
        };
        all.iter().map(candidate).collect()
    }
}

/// The functions of the sources that the patterns match, or else the public ones.
pub(crate) fn entries<'a>(
    functions: &Functions<'a>,
    globs: &[String],
) -> Result<Vec<Candidate<'a>>, Error> {
    let build = functions.build;
    let mut all = functions.candidates(build.source_count);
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
pub(crate) fn setup<'a>(functions: &Functions<'a>, name: &str) -> Result<Candidate<'a>, Error> {
    let exact = pattern(&Pattern::escape(name))?;
    let mut all = functions.candidates(functions.build.units.len());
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
