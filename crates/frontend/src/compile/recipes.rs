//! Finding the command of each source that the user names.

use std::io;
use std::path::{Path, PathBuf};

use floatproof_environment::pattern;
use rustc_hash::{FxHashMap, FxHashSet};

use super::cargo;
use super::database::{self, Database};
use super::paths::{located, resolved, shared_depth};
use crate::{Error, Language, Recipe, Request, Warning};

/// The files of one load.
pub(super) struct Recipes {
    /// A file comes once for each way in which the database compiles it.
    pub sources: Vec<Recipe>,
    /// The database's other files.
    pub others: Vec<Recipe>,
    pub assembly: Vec<PathBuf>,
    pub warnings: Vec<Warning>,
}

pub(super) fn recipes(request: &Request) -> Result<Recipes, Error> {
    let (sources, rest) = cargo::crates(request)?;
    if sources.is_empty() {
        return without_cargo(request);
    } else if rest.is_empty() {
        let (others, assembly, warnings) = Default::default();
        return Ok(Recipes { sources, others, assembly, warnings });
    }
    let mut all = without_cargo(&Request { sources: rest, flags: Vec::new(), ..request.clone() })?;
    all.sources.extend(sources);
    Ok(all)
}

fn without_cargo(request: &Request) -> Result<Recipes, Error> {
    let named: Vec<PathBuf> = request
        .sources
        .iter()
        .map(|it| if it.is_dir() { resolved(it) } else { located(it) })
        .collect();
    let found = || request.flags.is_empty().then(database::find).flatten();
    let Database { recipes: mut rows, mut warnings, assembly } =
        match request.database.clone().or_else(found) {
            Some(path) => database::read(&path, &named)?,
            None => Database::default(),
        };
    let ignored =
        request.ignored_flags.iter().map(|it| pattern(it)).collect::<Result<Vec<_>, _>>()?;
    for row in &mut rows {
        row.flags.retain(|flag| !ignored.iter().any(|it| it.matches(flag)));
        adapt(row, request);
        use_sketch_if_removed(row, &named);
    }
    drop_repeats(&mut rows);

    let real: Vec<PathBuf> = rows.iter().map(|row| resolved(&row.path)).collect();
    let mut sources: Vec<Recipe> = Vec::new();
    for (given, path) in request.sources.iter().zip(&named) {
        let unreadable = |cause| Error::Unreadable { path: given.clone(), cause };
        let target = given.canonicalize().map_err(unreadable)?;
        let select = |wanted: &dyn Fn(&Recipe, &Path) -> bool| -> Vec<Recipe> {
            rows.iter()
                .zip(&real)
                .filter(|(row, real)| wanted(row, real))
                .map(|it| it.0.clone())
                .collect()
        };
        let mut listed = select(&|row, _| row.path.starts_with(path));
        if target.is_dir() {
            listed.extend(select(&|_, real| real.starts_with(&target)));
        } else if !target.is_file() {
            return Err(unreadable(io::Error::other("it is no regular file")));
        } else if listed.is_empty() {
            listed = select(&|row, real| real == target || is_made_from(&row.path, path));
        }
        if listed.is_empty() && target.is_dir() {
            return Err(Error::Folder(given.components().collect()));
        } else if listed.is_empty() {
            let language =
                Language::of(given).ok_or_else(|| Error::UnknownLanguage(given.clone()))?;
            listed.push(unlisted(path, language, &rows, request, &mut warnings));
        }
        sources.extend(listed);
    }
    drop_repeats(&mut sources);
    let chosen: FxHashSet<&Path> = sources.iter().map(|it| it.path.as_path()).collect();
    rows.retain(|recipe| !chosen.contains(recipe.path.as_path()));
    if request.sources.is_empty() {
        sources = std::mem::take(&mut rows);
    }
    if sources.is_empty() {
        return Err(Error::NoSources);
    }
    Ok(Recipes { sources, others: rows, assembly, warnings })
}

/// Adds what the user says of all files.
fn adapt(recipe: &mut Recipe, request: &Request) {
    recipe.added_flags.clone_from(&request.flags);
    if let Some(compiler) = &request.compiler {
        recipe.compiler.clone_from(compiler);
    }
    if let Some(language) = recipe.language_by_flag().filter(|_| recipe.language.is_clangs()) {
        recipe.language = language;
    }
}

/// Keeps the first of the recipes that say the same of one file.
fn drop_repeats(recipes: &mut Vec<Recipe>) {
    let mut counts: FxHashMap<PathBuf, usize> = FxHashMap::default();
    recipes.iter().for_each(|it| *counts.entry(it.path.clone()).or_default() += 1);
    let mut seen = FxHashSet::default();
    recipes.retain(|it| {
        let is_output = |at: usize| at > 0 && matches!(&*it.flags[at - 1], "-o" | "-MF" | "-MT");
        let flags =
            || (0..it.flags.len()).filter(|&at| !is_output(at)).map(|at| it.flags[at].clone());
        let key = || {
            (it.path.clone(), it.directory.clone(), it.compiler.clone(), Vec::from_iter(flags()))
        };
        counts[&it.path] == 1 || seen.insert(key())
    });
}

/// Whether a file is the C++ that Arduino's tools make of a sketch.
fn is_made_from(file: &Path, sketch: &Path) -> bool {
    sketch.extension().is_some_and(|it| it == "ino")
        && file.extension().is_some_and(|it| it == "cpp")
        && file.file_stem() == sketch.file_name()
}

/// PlatformIO removes that C++ after a build, so the sketch takes its place.
fn use_sketch_if_removed(row: &mut Recipe, named: &[PathBuf]) {
    let beside = row.path.with_extension("");
    let sketch =
        [&beside].into_iter().chain(named).find(|it| is_made_from(&row.path, it) && it.is_file());
    if let Some(sketch) = sketch.filter(|_| !row.path.exists()) {
        row.path.clone_from(sketch);
    }
}

/// A file that the database lacks borrows the command of the nearest one in its language.
fn unlisted(
    path: &Path,
    language: Language,
    rows: &[Recipe],
    request: &Request,
    warnings: &mut Vec<Warning>,
) -> Recipe {
    let here = resolved(Path::new("."));
    // A database that was only found in this folder says nothing of files elsewhere.
    let applies = request.database.is_some() || path.starts_with(&here);
    let alike = rows.iter().rev().filter(|row| row.language == language);
    let nearest =
        alike.max_by_key(|row| (row.path.parent() == path.parent(), shared_depth(&row.path, path)));
    let lender = nearest.filter(|row| applies || row.path.parent() == path.parent());
    let is_header = path.extension().is_some_and(|it| it.as_encoded_bytes().starts_with(b"h"));
    if !(rows.is_empty() || is_header && lender.is_some()) {
        let lender = lender.map(|it| it.path.clone());
        warnings.push(Warning::UnlistedFile { path: path.to_owned(), lender });
    }
    let mut recipe = match lender {
        Some(lender) => Recipe { path: path.to_owned(), ..lender.clone() },
        None => Recipe::plain(path.to_owned(), language, here),
    };
    adapt(&mut recipe, request);
    let instances = request.functions.iter().filter(|it| it.contains('<')).cloned();
    recipe.header_entries = is_header.then(|| instances.collect());
    recipe
}
