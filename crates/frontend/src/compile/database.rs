//! Reading `compile_commands.json`.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use encoding_rs::UTF_8;
use serde::Deserialize;

use super::paths::{located, resolved, without_dots};
use super::relocation::Move;
use crate::{Error, Language, Recipe, Warning};

const FILE_NAME: &str = "compile_commands.json";
const LAUNCHERS: [&str; 6] = ["ccache", "sccache", "distcc", "icecc", "buildcache", "env"];
const ASSEMBLY: [&str; 4] = ["s", "sx", "asm", "spp"];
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
    #[serde(skip)]
    is_from_windows: bool,
}

/// The database in the current folder or in `build/`.
pub(super) fn find() -> Option<PathBuf> {
    [".", "build"].iter().map(|folder| Path::new(folder).join(FILE_NAME)).find(|p| p.is_file())
}

/// What a database says.
#[derive(Default)]
pub(super) struct Database {
    /// One for each row in a known language.
    pub recipes: Vec<Recipe>,
    pub warnings: Vec<Warning>,
    /// The files in assembly language.
    pub assembly: Vec<PathBuf>,
}

/// Reads a database. `sources` are the located paths that the user has named.
pub(super) fn read(path: &Path, sources: &[PathBuf]) -> Result<Database, Error> {
    let path = if path.is_dir() { path.join(FILE_NAME) } else { path.to_owned() };
    let broken = |reason: String| Error::Database { path: path.clone(), reason };
    let mut rows: Vec<Row> =
        serde_json::from_str(&read_text(&path)?).map_err(|error| broken(error.to_string()))?;
    let home = resolved(&path).parent().map(Path::to_owned).unwrap_or_default();
    rows.iter_mut().for_each(|row| row.anchor(&home));
    let moved = find_move(&rows, &home, sources);
    let (mut database, mut unread) = (Database::default(), Vec::new());
    for (number, row) in (1..).zip(rows) {
        let file = row.file.clone();
        match row.recipe(moved.as_ref()).map_err(|why| broken(format!("entry {number} {why}")))? {
            Some(recipe) => database.recipes.push(recipe),
            None if file
                .extension()
                .is_some_and(|it| ASSEMBLY.iter().any(|end| it.eq_ignore_ascii_case(end))) =>
            {
                database.assembly.push(file);
            }
            None => unread.push(file.display().to_string()),
        }
    }
    database.warnings.extend(moved.map(|Move { from, to }| Warning::MovedDatabase { from, to }));
    database.warnings.extend((!unread.is_empty()).then_some(Warning::UnreadFiles(unread)));
    Ok(database)
}

/// Where the checkout has gone, unless the database is plainly about the files here.
fn find_move(rows: &[Row], home: &Path, sources: &[PathBuf]) -> Option<Move> {
    let is_here = |row: &Row| {
        let directory = resolved(&row.directory);
        let is_named = |source: &PathBuf| {
            located(&row.file).starts_with(source) || resolved(&row.file) == resolved(source)
        };
        row.file.is_file()
            && (directory.starts_with(home)
                || home.starts_with(&directory)
                || sources.iter().any(is_named))
    };
    let files: Vec<PathBuf> = rows.iter().map(|row| without_dots(&row.file)).collect();
    (!rows.iter().any(is_here)).then(|| Move::find(&files, home, sources)).flatten()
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

impl Row {
    /// Makes its paths absolute, with forward slashes.
    fn anchor(&mut self, home: &Path) {
        let [directory, file] =
            [&self.directory, &self.file].map(|it| it.to_string_lossy().into_owned());
        let is_foreign = |path: &String| from_windows(path) != *path;
        self.is_from_windows = (is_foreign(&directory) || is_foreign(&file))
            && !home.join(&directory).join(&file).exists();
        if self.is_from_windows {
            [self.directory, self.file] = [directory, file].map(|it| from_windows(&it).into());
        }
        self.directory = home.join(&self.directory);
        self.file = self.directory.join(&self.file);
    }

    fn recipe(self, moved: Option<&Move>) -> Result<Option<Recipe>, String> {
        let now = |path: &Path| moved.map_or(path.to_owned(), |it| it.path(&without_dots(path)));
        let (directory, path) = (resolved(&now(&self.directory)), located(&now(&self.file)));
        let speller =
            Speller { directory: &directory, is_from_windows: self.is_from_windows, moved };
        let words = match (self.arguments, self.command) {
            (Some(words), _) => words,
            (None, Some(line)) => speller.split(&line)?,
            (None, None) => return Err("has neither `arguments` nor `command`".to_owned()),
        };
        let mut words = words.into_iter().skip_while(|word| {
            let name = word.rsplit(['/', '\\']).next().unwrap_or_default();
            LAUNCHERS.contains(&name.trim_end_matches(".exe")) || is_assignment(word)
        });
        let compiler = words.next().ok_or("has an empty command")?;
        let mut flags = speller.expand(words, MAX_RESPONSE_DEPTH)?;
        flags.retain(|word| {
            Path::new(word).file_name() != path.file_name()
                || located(&directory.join(word)) != path
        });
        let by_name = match Language::of(&path) {
            Some(Language::C) if compiler.contains("++") || compiler.ends_with("icpx") => {
                Some(Language::Cpp)
            }
            language => language,
        };
        let language = by_name.unwrap_or(Language::C);
        let recipe = Recipe { compiler, flags, ..Recipe::plain(path, language, directory) };
        Ok(by_name.or(recipe.language_by_flag()).map(|language| Recipe { language, ..recipe }))
    }
}

/// A word with forward slashes, in which a drive such as `C:` is a folder at the root.
fn from_windows(word: &str) -> String {
    let mut word = word.replace('\\', "/");
    let drive = word.find(":/").and_then(|at| at.checked_sub(1));
    if let Some(at) = drive.filter(|&at| word.as_bytes()[at].is_ascii_alphabetic()) {
        word[at..=at].make_ascii_uppercase();
        word.insert(at, '/');
    }
    word
}

fn is_assignment(word: &str) -> bool {
    word.split_once('=').is_some_and(|(name, _)| !name.contains(['/', '-']))
}

/// Reads the words of one row, and spells their paths for this machine.
struct Speller<'r> {
    directory: &'r Path,
    is_from_windows: bool,
    moved: Option<&'r Move>,
}

impl Speller<'_> {
    fn split(&self, line: &str) -> Result<Vec<String>, String> {
        let mut line = line.replace('\r', "");
        if self.is_from_windows {
            // There, a backslash only escapes a double quote, and a single quote is a letter.
            line = line.replace('\\', "\\\\").replace("\\\\\"", "\\\"").replace('\'', "\\'");
        }
        shell_words::split(&line).map_err(|error| format!("has a malformed command: {error}"))
    }

    fn spell(&self, word: String) -> String {
        let is_path = self.is_from_windows && !word.starts_with("-D") && !word.starts_with("/D");
        let word = if is_path { from_windows(&word) } else { word };
        self.moved.map(|it| it.word(&word)).unwrap_or(word)
    }

    /// Replaces each `@file` by the words in that file.
    fn expand(
        &self,
        words: impl IntoIterator<Item = String>,
        depth: u32,
    ) -> Result<Vec<String>, String> {
        let mut expanded = Vec::new();
        for word in words.into_iter().map(|word| self.spell(word)) {
            let Some(name) = word.strip_prefix('@') else {
                expanded.push(word);
                continue;
            };
            let depth = depth.checked_sub(1).ok_or("has response files that include each other")?;
            let path = self.directory.join(name);
            if path.exists() && !path.is_file() {
                return Err(format!("names the response file {name}, which is no regular file"));
            }
            match read_text(&path) {
                Ok(text) => expanded.extend(self.expand(self.split(&text)?, depth)?),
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
}
