//! Reading `compile_commands.json`.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use encoding_rs::UTF_8;
use rustc_hash::FxHashSet;
use serde::Deserialize;

use crate::{Error, Language, Recipe};

const FILE_NAME: &str = "compile_commands.json";
const LAUNCHERS: [&str; 6] = ["ccache", "sccache", "distcc", "icecc", "buildcache", "env"];
/// Response files that name each other deeper than this are taken to form a loop.
const MAX_RESPONSE_DEPTH: u32 = 8;
/// The most words in a command, with its response files.
const MAX_WORDS: usize = 100_000;
/// The largest database or response file.
const MAX_BYTES: u64 = 256 << 20;

#[derive(Deserialize)]
struct Row {
    directory: PathBuf,
    file: PathBuf,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

/// The database in the current folder or in `build/`.
pub(super) fn find() -> Option<PathBuf> {
    [".", "build"].iter().map(|folder| Path::new(folder).join(FILE_NAME)).find(|p| p.is_file())
}

/// One recipe for each file in a known language; the first row of a file counts.
pub(super) fn read(path: &Path) -> Result<Vec<Recipe>, Error> {
    let path = if path.is_dir() { path.join(FILE_NAME) } else { path.to_owned() };
    let broken = |reason: String| Error::Database { path: path.clone(), reason };
    let rows: Vec<Row> =
        serde_json::from_str(&read_text(&path)?).map_err(|error| broken(error.to_string()))?;
    let home = resolved(&path).parent().map(Path::to_owned).unwrap_or_default();
    let (mut recipes, mut seen) = (Vec::new(), FxHashSet::default());
    for (number, row) in (1..).zip(rows) {
        let recipe = row.recipe(&home).map_err(|why| broken(format!("entry {number} {why}")))?;
        recipes.extend(recipe.filter(|recipe| seen.insert(recipe.path.clone())));
    }
    Ok(recipes)
}

/// The text of a database or response file. Bytes that are no character read as U+FFFD.
fn read_text(path: &Path) -> Result<String, Error> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes));
    read.map_err(|cause| Error::Unreadable { path: path.into(), cause })?;
    if bytes.len() as u64 > MAX_BYTES {
        return Err(Error::TooLarge(path.into(), MAX_BYTES >> 20));
    }
    Ok(UTF_8.decode(&bytes).0.into_owned())
}

/// One spelling for each file: absolute, and without links if it exists.
pub(crate) fn resolved(path: &Path) -> PathBuf {
    path.canonicalize().or_else(|_| std::path::absolute(path)).unwrap_or_else(|_| path.to_owned())
}

impl Row {
    fn recipe(self, home: &Path) -> Result<Option<Recipe>, String> {
        let directory = resolved(&home.join(&self.directory));
        let path = resolved(&directory.join(&self.file));
        let words = match (self.arguments, self.command) {
            (Some(words), _) => words,
            (None, Some(line)) => split(&line)?,
            (None, None) => return Err("has neither `arguments` nor `command`".to_owned()),
        };
        let mut words = words.into_iter().skip_while(|word| {
            let name = Path::new(word).file_name().and_then(|name| name.to_str());
            name.is_some_and(|name| LAUNCHERS.contains(&name)) || is_assignment(word)
        });
        let compiler = words.next().ok_or("has an empty command")?;
        let Some(language) = Language::of(&path) else { return Ok(None) };
        let mut flags = expand(words, &directory, MAX_RESPONSE_DEPTH)?;
        flags.retain(|word| {
            Path::new(word).file_name() != self.file.file_name()
                || resolved(&directory.join(word)) != path
        });
        let as_cpp = language == Language::C && compiler.contains("++");
        let language = if as_cpp { Language::Cpp } else { language };
        Ok(Some(Recipe { path, language, directory, compiler, flags }))
    }
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| !name.contains(['/', '-']))
}

fn split(line: &str) -> Result<Vec<String>, String> {
    shell_words::split(&line.replace('\r', ""))
        .map_err(|error| format!("has a malformed command: {error}"))
}

/// Replaces each `@file` by the words in that file.
fn expand(
    words: impl IntoIterator<Item = String>,
    directory: &Path,
    depth: u32,
) -> Result<Vec<String>, String> {
    let mut expanded = Vec::new();
    for word in words {
        let Some(name) = word.strip_prefix('@') else {
            expanded.push(word);
            continue;
        };
        let depth = depth.checked_sub(1).ok_or("has response files that include each other")?;
        let path = directory.join(name);
        if path.exists() && !path.is_file() {
            return Err(format!("names the response file {name}, which is no regular file"));
        }
        match read_text(&path) {
            Ok(text) => expanded.extend(expand(split(&text)?, directory, depth)?),
            // CMake names module maps that exist only after a build.
            Err(_) if name.ends_with(".modmap") => {}
            Err(error) => return Err(format!("names a response file, but {error}")),
        }
        if expanded.len() > MAX_WORDS {
            return Err(format!("has more than the limit of {MAX_WORDS} words"));
        }
    }
    Ok(expanded)
}
