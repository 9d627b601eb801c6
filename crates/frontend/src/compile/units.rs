//! Choosing the files to compile: the sources, and those that define what they lack.

use std::hash::BuildHasher;
use std::path::Path;
use std::{fs, io};

use floatproof_environment::library::is_modelled;
use floatproof_program::{IdVec, Licence, Processor, UnitId};
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::driver::Driver;
use super::{database, resolved};
use crate::llvm::Linkage;
use crate::names::demangled;
use crate::probes::PROBE_SYMBOL;
use crate::{Error, Language, Recipe, Request, Unit, Warning};

/// A unit's source, followed by a pointer to the type of each of some symbols.
pub(crate) struct Declarations {
    pub unit: Unit,
    pub symbols: Vec<String>,
}

/// The compiled files of one load.
pub(crate) struct Build {
    /// The sources come first.
    pub units: IdVec<UnitId, Unit>,
    pub source_count: usize,
    pub warnings: Vec<Warning>,
    /// What is known of the types of the names that no unit defines.
    pub declarations: Vec<Declarations>,
    pub(super) driver: Driver,
}

impl Build {
    pub fn new(request: &Request, keep_unused: bool) -> Result<Self, Error> {
        let (sources, others) = recipes(request)?;
        let mut driver = Driver::new(sources.iter().chain(&others), request)?;
        driver.keep_unused = keep_unused;
        let lacks_probes = |it: &&Recipe| request.options.probes && !it.language.is_clangs();
        if let Some(source) = sources.iter().find(lacks_probes) {
            return Err(Error::NoProbes(source.path.clone()));
        }
        let mut compiled = compile_all(&driver, &sources);
        // A Fortran file needs the files of its modules to be compiled first.
        if compiled.iter().zip(&sources).any(|(r, s)| r.is_err() && s.language == Language::Fortran)
        {
            compile_all(&driver, &others);
            compiled = compile_all(&driver, &sources);
        }
        driver.keep_unused = false;
        driver.ran_to_the_end()?;
        let mut build = Self {
            units: compiled.into_iter().collect::<Result<_, _>>()?,
            source_count: sources.len(),
            warnings: Vec::new(),
            declarations: Vec::new(),
            driver,
        };
        build.check_targets()?;
        build.add_callees(others, &request.setup);
        build.declarations = build.declarations(&build.missing_names(&[]));
        for unit in build.units.iter() {
            build.warnings.extend(unit.recipe.warnings(&unit.module, request.options.fma));
        }
        build.add_built_in_units();
        build.driver.ran_to_the_end()?;
        build.warnings.sort();
        build.warnings.dedup();
        Ok(build)
    }

    /// What the flags of any of its units allow.
    pub fn licence(&self) -> Licence {
        let mut flags = self.units.iter().flat_map(|unit| &unit.recipe.flags);
        Licence {
            unsafe_math: self.warnings.iter().any(|it| matches!(it, Warning::UnsafeMath(_))),
            any_types_alias: flags.any(|flag| flag == "-fno-strict-aliasing"),
        }
    }

    /// Refuses sources that are not all for one machine that is modelled.
    fn check_targets(&self) -> Result<(), Error> {
        for unit in self.units.iter() {
            if unit.module.layout.big_endian {
                return Err(Error::BigEndian(unit.module.triple.clone()));
            } else if !self.is_for_the_same_machine(unit) {
                let first = &self.units[UnitId(0)].recipe;
                return Err(Error::MixedTargets(first.path.clone(), unit.recipe.path.clone()));
            }
        }
        Ok(())
    }

    fn is_for_the_same_machine(&self, unit: &Unit) -> bool {
        let machine = |Unit { module, .. }: &Unit| {
            (Processor::of(&module.triple), module.layout.pointer_bytes, module.layout.big_endian)
        };
        machine(unit) == machine(&self.units[UnitId(0)])
    }

    /// Compiles the files that mention a missing name, or a weak one that they may override. Since
    /// macros and mangling can hide a definition, all the rest follow if something other than the C
    /// library is still missing.
    fn add_callees(&mut self, others: Vec<Recipe>, setup: &[String]) {
        let mut others: Vec<_> =
            others.into_par_iter().map(|it| (words_in(&it.path), it)).collect();
        while !others.is_empty() {
            let missing = self.missing_names(setup);
            let wanted: Vec<u64> = (missing.iter().copied().chain(self.weak_names()))
                .filter_map(|name| word_hash(demangled(name).rsplit("::").next()?.as_bytes()))
                .collect();
            let mentions =
                |(words, _): &mut (FxHashSet<u64>, _)| wanted.iter().any(|it| words.contains(it));
            let mut next: Vec<Recipe> = others.extract_if(.., mentions).map(|it| it.1).collect();
            if next.is_empty() {
                if missing.iter().all(|name| is_modelled(name)) {
                    return;
                }
                next = others.drain(..).map(|it| it.1).collect();
            }
            for (recipe, unit) in next.iter().zip(compile_all(&self.driver, &next)) {
                match unit {
                    Ok(unit) if self.is_for_the_same_machine(&unit) => _ = self.units.push(unit),
                    // A database may also hold the tools that the build runs on its host.
                    Ok(_) => {}
                    Err(error) => self.warnings.push(skipped(recipe, &error)),
                }
            }
        }
    }

    fn weak_names(&self) -> impl Iterator<Item = &str> {
        let items = self.units.iter().flat_map(|unit| &unit.module.items);
        items.filter(|item| item.linkage == Linkage::Weak).map(|item| item.name.as_str())
    }

    pub(super) fn missing_names<'a>(&'a self, setup: &'a [String]) -> FxHashSet<&'a str> {
        let items = || self.units.iter().flat_map(|unit| &unit.module.items);
        let wanted = items().filter(|item| matches!(item.linkage, Linkage::Declared));
        let mut missing: FxHashSet<&str> =
            wanted.map(|item| &item.name).chain(setup).map(String::as_str).collect();
        missing.retain(|name| *name != PROBE_SYMBOL && !name.starts_with("llvm."));
        for item in items().filter(|item| item.linkage > Linkage::Internal) {
            missing.remove(item.name.as_str());
        }
        missing
    }
}

/// The recipes of the sources, and those of the database's other files.
fn recipes(request: &Request) -> Result<(Vec<Recipe>, Vec<Recipe>), Error> {
    let found = || request.flags.is_empty().then(database::find).flatten();
    let mut others = match request.database.clone().or_else(found) {
        Some(path) => database::read(&path)?,
        None => Vec::new(),
    };
    others.iter_mut().for_each(|recipe| recipe.flags.extend(request.flags.iter().cloned()));
    let rows: FxHashMap<&Path, &Recipe> = others.iter().map(|it| (it.path.as_path(), it)).collect();
    let mut neighbours = FxHashMap::default();
    for recipe in others.iter().rev() {
        neighbours.insert((recipe.path.parent(), recipe.language), recipe);
    }
    let mut sources: Vec<Recipe> = Vec::new();
    for given in &request.sources {
        let unreadable = |cause| Error::Unreadable { path: given.clone(), cause };
        let path = given.canonicalize().map_err(unreadable)?;
        if path.is_dir() {
            let count = sources.len();
            sources.extend(others.iter().filter(|it| it.path.starts_with(&path)).cloned());
            if sources.len() == count {
                return Err(Error::Folder(given.clone()));
            }
        } else if !path.is_file() {
            return Err(unreadable(io::Error::other("it is no regular file")));
        } else if let Some(&recipe) = rows.get(path.as_path()) {
            sources.push(recipe.clone());
        } else {
            let language =
                Language::of(given).ok_or_else(|| Error::UnknownLanguage(given.clone()))?;
            let neighbour = neighbours.get(&(path.parent(), language)).copied();
            sources.push(unlisted(&path, language, neighbour, request));
        }
    }
    let mut chosen = FxHashSet::default();
    sources.retain(|recipe| chosen.insert(recipe.path.clone()));
    others.retain(|recipe| !chosen.contains(&recipe.path));
    sources.iter_mut().chain(&mut others).for_each(Recipe::obey_language_flag);
    if request.sources.is_empty() {
        sources = std::mem::take(&mut others);
    }
    if sources.is_empty() { Err(Error::NoSources) } else { Ok((sources, others)) }
}

/// A file that the database lacks borrows the flags of a neighbour in its folder.
fn unlisted(
    path: &Path,
    language: Language,
    neighbour: Option<&Recipe>,
    request: &Request,
) -> Recipe {
    match neighbour {
        Some(neighbour) => Recipe { path: path.to_owned(), ..neighbour.clone() },
        None => Recipe {
            path: path.to_owned(),
            language,
            directory: resolved(Path::new(".")),
            compiler: String::new(),
            flags: request.flags.clone(),
        },
    }
}

/// Compiles in parallel. Fortran files are tried again while that makes more modules available.
fn compile_all(driver: &Driver, recipes: &[Recipe]) -> Vec<Result<Unit, Error>> {
    let mut results: Vec<_> = recipes.par_iter().map(|recipe| driver.compile(recipe)).collect();
    let mut progress = results.iter().any(Result::is_ok);
    while std::mem::take(&mut progress) {
        for (result, recipe) in results.iter_mut().zip(recipes) {
            if result.is_err() && recipe.language == Language::Fortran {
                *result = driver.compile(recipe);
                progress |= result.is_ok();
            }
        }
    }
    results
}

/// Fortran ignores case, and its symbols end in an underscore.
fn word_hash(word: &[u8]) -> Option<u64> {
    let word = word.strip_suffix(b"_").unwrap_or(word).to_ascii_lowercase();
    (!word.is_empty()).then(|| FxBuildHasher.hash_one(word))
}

fn words_in(path: &Path) -> FxHashSet<u64> {
    // Reading a pipe or a device might never end.
    let text = path.is_file().then(|| fs::read(path).ok()).flatten().unwrap_or_default();
    text.split(|&byte| !(byte.is_ascii_alphanumeric() || byte == b'_'))
        .filter_map(word_hash)
        .collect()
}

fn skipped(recipe: &Recipe, error: &Error) -> Warning {
    let message = error.to_string();
    let reason = message.lines().find(|line| line.contains("error")).unwrap_or(&message);
    Warning::SkippedFile { path: recipe.path.clone(), reason: reason.to_owned() }
}
