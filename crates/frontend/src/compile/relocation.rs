//! Using a database that was written in another checkout, or on another machine.

use std::path::{Path, PathBuf};

/// How many rows propose a move, and how many vote on it.
const PROPOSERS: usize = 8;
const VOTERS: usize = 200;
/// How far above the database the root of the checkout may be.
const MAX_HEIGHT: usize = 4;

/// A checkout's root when the database was written, and now.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct Move {
    pub from: PathBuf,
    pub to: PathBuf,
}

impl Move {
    /// The move under which most of a database's files lie near it or near the user's sources, if
    /// those are at least half as many as exist where it says. All paths are absolute.
    pub fn find(files: &[PathBuf], home: &Path, sources: &[PathBuf]) -> Option<Self> {
        let sample = |count: usize| files.iter().step_by(files.len().div_ceil(count).max(1));
        let is_namesake =
            |file: &&PathBuf| sources.iter().any(|it| it.file_name() == file.file_name());
        let namesakes = files.iter().filter(is_namesake).take(PROPOSERS);
        let near_sources = sources.iter().take(1).flat_map(|it| it.ancestors().skip(1));
        let roots: Vec<&Path> = home.ancestors().take(MAX_HEIGHT).chain(near_sources).collect();
        let mut moves = Vec::new();
        for file in namesakes.chain(sample(PROPOSERS)) {
            for &to in &roots {
                // The highest root keeps the build's folder and its headers together with the files.
                let olds: Vec<&Path> = file.ancestors().skip(1).collect();
                let mut proposed =
                    olds.iter().rev().map(|&from| Self { from: from.into(), to: to.into() });
                let found = proposed.find(|it| it.from != it.to && it.path(file).is_file());
                moves.extend(found.map(Self::widened).filter(|it| !moves.contains(it)));
            }
        }
        let votes = |it: &Self| {
            sample(VOTERS)
                .filter(|file| file.starts_with(&it.from) && it.path(file).is_file())
                .count()
        };
        // Of equals this takes the last, so the nearest comes last.
        let best = moves.into_iter().rev().max_by_key(votes)?;
        (2 * votes(&best) >= sample(VOTERS).filter(|it| it.is_file()).count()).then_some(best)
    }

    /// The same move, without the folders that both roots end in.
    fn widened(mut self) -> Self {
        while self.from.file_name().is_some() && self.from.file_name() == self.to.file_name() {
            self.from.pop();
            self.to.pop();
        }
        self
    }

    pub fn path(&self, path: &Path) -> PathBuf {
        path.strip_prefix(&self.from).map_or_else(|_| path.to_owned(), |rest| self.to.join(rest))
    }

    /// A word of a command that is a path, or a flag that ends in one.
    pub fn word(&self, word: &str) -> String {
        let start = word.find('/').filter(|&at| at == 0 || word.starts_with(['-', '@']));
        let (flag, path) = word.split_at(start.unwrap_or(word.len()));
        let is_path = flag.is_empty()
            || flag.ends_with('=')
            || flag == "@"
            || flag.starts_with("-i") && !flag.contains('.')
            || flag.len() == 2;
        // If all of the file system has moved, the system's own folders have not.
        let moved = self.path(Path::new(path));
        let stays = self.from.parent().is_none() && !moved.exists();
        match is_path && !stays && !flag.starts_with("-D") {
            true => format!("{flag}{}", moved.display()),
            false => word.to_owned(),
        }
    }
}
