//! Choosing the files to compile: the sources, and those that define what they lack.

use std::fs;
use std::hash::BuildHasher;
use std::path::Path;

use floatproof_program::IdVec;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::driver::Driver;
use super::questions::Declarations;
use super::{database, resolved};
use crate::llvm::Linkage;
use crate::lower::{demangled, is_modelled};
use crate::probes::PROBE_SYMBOL;
use crate::{Error, Language, Recipe, Request, Unit, UnitId, Warning};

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
        let mut driver = Driver::new(sources.iter().chain(&others), &request.options)?;
        driver.keep_unused = keep_unused;
        driver.stop = request.stop.clone();
        if let Some(other) = sources.iter().find(|it| driver.probes && !it.language.is_clangs()) {
            return Err(Error::NoProbes(other.path.clone()));
        }
        let mut compiled = compile_all(&driver, &sources);
        // A Fortran file needs the files of its modules to be compiled first.
        if compiled.iter().zip(&sources).any(|(r, s)| r.is_err() && s.language == Language::Fortran)
        {
            compile_all(&driver, &others);
            compiled = compile_all(&driver, &sources);
        }
        driver.keep_unused = false;
        let mut build = Self {
            units: compiled.into_iter().collect::<Result<_, _>>()?,
            source_count: sources.len(),
            warnings: Vec::new(),
            declarations: Vec::new(),
            driver,
        };
        build.add_callees(others, &request.setup);
        build.declarations = build.declarations(&build.missing_names(&[]));
        for unit in build.units.iter() {
            if unit.module.layout.big_endian {
                return Err(Error::BigEndian(unit.module.triple.clone()));
            }
            build.warnings.extend(unit.recipe.warnings(&unit.module.triple, request.options.fma));
        }
        build.add_built_in_units();
        build.warnings.sort();
        build.warnings.dedup();
        Ok(build)
    }

    /// Compiles the files that mention a missing name. Since macros and mangling can hide a
    /// definition, all the rest follow if something other than the C library is still missing.
    fn add_callees(&mut self, others: Vec<Recipe>, setup: &[String]) {
        let mut others: Vec<_> =
            others.into_par_iter().map(|it| (words_in(&it.path), it)).collect();
        while !others.is_empty() {
            let missing = self.missing_names(setup);
            let wanted: Vec<u64> = missing
                .iter()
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
                    Ok(unit) if unit.module.layout_text == self.layout_text() => {
                        self.units.push(unit);
                    }
                    Ok(_) => {}
                    Err(error) => self.warnings.push(skipped(recipe, &error)),
                }
            }
        }
    }

    fn layout_text(&self) -> &str {
        &self.units[UnitId(0)].module.layout_text
    }

    pub(super) fn missing_names<'a>(&'a self, setup: &'a [String]) -> FxHashSet<&'a str> {
        let items = || self.units.iter().flat_map(|unit| &unit.module.items);
        let wanted = items().filter(|item| matches!(item.linkage, Linkage::Declared));
        let mut missing: FxHashSet<&str> =
            wanted.map(|item| &item.name).chain(setup).map(String::as_str).collect();
        missing.remove(PROBE_SYMBOL);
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
        } else if let Some(&recipe) = rows.get(path.as_path()) {
            sources.push(recipe.clone());
        } else {
            let language = Language::of(given).filter(|_| path.is_file());
            let language = language.ok_or_else(|| Error::UnknownLanguage(given.clone()))?;
            let neighbour = neighbours.get(&(path.parent(), language)).copied();
            sources.push(unlisted(&path, language, neighbour, request));
        }
    }
    let mut chosen = FxHashSet::default();
    sources.retain(|recipe| chosen.insert(recipe.path.clone()));
    others.retain(|recipe| !chosen.contains(&recipe.path));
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
    let text = fs::read(path).unwrap_or_default();
    text.split(|&byte| !(byte.is_ascii_alphanumeric() || byte == b'_'))
        .filter_map(word_hash)
        .collect()
}

fn skipped(recipe: &Recipe, error: &Error) -> Warning {
    let message = error.to_string();
    let reason = message.lines().find(|line| line.contains("error")).unwrap_or(&message);
    Warning::SkippedFile { path: recipe.path.clone(), reason: reason.to_owned() }
}
