//! Choosing the files to compile: the sources, and those that define what they lack.

use std::fs;
use std::path::Path;

use floatproof_program::IdVec;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::driver::Driver;
use super::questions::Declarations;
use super::{database, resolved};
use crate::llvm::Linkage;
use crate::lower::is_modelled;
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
        build.warnings.sort();
        build.warnings.dedup();
        Ok(build)
    }

    /// Compiles the files that mention a missing name. Since macros and mangling can hide a
    /// definition, all the rest follow if something other than the C library is still missing.
    fn add_callees(&mut self, mut others: Vec<Recipe>, setup: &[String]) {
        while !others.is_empty() {
            let missing = self.missing_names(setup);
            let (mut next, rest): (Vec<_>, Vec<_>) =
                others.into_par_iter().partition(|recipe| mentions(&recipe.path, &missing));
            others = rest;
            if next.is_empty() {
                if missing.iter().all(|name| is_modelled(name)) {
                    return;
                }
                next = std::mem::take(&mut others);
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

    fn missing_names<'a>(&'a self, setup: &'a [String]) -> FxHashSet<&'a str> {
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
    let mut sources: Vec<Recipe> = Vec::new();
    for given in &request.sources {
        let unreadable = |cause| Error::Unreadable { path: given.clone(), cause };
        let path = given.canonicalize().map_err(unreadable)?;
        if path.is_dir() && others.iter().any(|recipe| recipe.path.starts_with(&path)) {
            sources.extend(others.extract_if(.., |recipe| recipe.path.starts_with(&path)));
        } else if let Some(index) = others.iter().position(|recipe| recipe.path == path) {
            sources.push(others.remove(index));
        } else if sources.iter().all(|recipe| recipe.path != path) {
            let language = Language::of(given).filter(|_| path.is_file());
            let language = language.ok_or_else(|| Error::UnknownLanguage(given.clone()))?;
            sources.push(unlisted(&path, language, others.iter().chain(&sources), request));
        }
    }
    if request.sources.is_empty() {
        sources = std::mem::take(&mut others);
    }
    if sources.is_empty() { Err(Error::NoSources) } else { Ok((sources, others)) }
}

/// A file that the database lacks borrows the flags of a neighbour in its folder.
fn unlisted<'r>(
    path: &Path,
    language: Language,
    mut listed: impl Iterator<Item = &'r Recipe>,
    request: &Request,
) -> Recipe {
    match listed.find(|other| other.language == language && other.path.parent() == path.parent()) {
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

fn mentions(path: &Path, names: &FxHashSet<&str>) -> bool {
    let text = fs::read(path).unwrap_or_default();
    let mut words = text.split(|&byte| !(byte.is_ascii_alphanumeric() || byte == b'_'));
    words.any(|word| str::from_utf8(word).is_ok_and(|word| names.contains(word)))
}

fn skipped(recipe: &Recipe, error: &Error) -> Warning {
    let message = error.to_string();
    let reason = message.lines().find(|line| line.contains("error")).unwrap_or(&message);
    Warning::SkippedFile { path: recipe.path.clone(), reason: reason.to_owned() }
}
