//! The files that a run of clang has read, and those that it would read if they came to exist.

use std::collections::BTreeSet;
use std::fs;
use std::hash::Hash;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3Default;

/// No file has a longer name.
const LONGEST_NAME: usize = 255;

/// A hash that is wide enough never to collide by chance.
pub fn digest(value: impl Hash) -> u128 {
    let mut hasher = Xxh3Default::new();
    value.hash(&mut hasher);
    hasher.digest128()
}

/// What the output of a command depends on, besides the command.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub(super) struct Inputs {
    files: Vec<String>,
    /// Where headers are looked for.
    folders: Vec<String>,
    /// The names that files may have been included by though no directive spells them, such as those
    /// that macros put together.
    unspelled: Vec<String>,
    /// A hash of the files' contents, and of the places at which each name is found.
    digest: u128,
}

/// One file.
struct Scanned {
    digest: u128,
    /// All that stands in quotes or angle brackets in its directives.
    names: Vec<String>,
}

/// Answers that are worked out once in a load. Two threads may both do so.
struct Memo<T>(Mutex<FxHashMap<u128, T>>);

impl<T: Clone> Memo<T> {
    fn get(&self, question: impl Hash, work: impl FnOnce() -> T) -> T {
        let (known, key) =
            (|| self.0.lock().unwrap_or_else(PoisonError::into_inner), digest(question));
        let earlier = known().get(&key).cloned();
        earlier.unwrap_or_else(|| {
            let answer = work();
            known().entry(key).or_insert(answer).clone()
        })
    }
}

/// The files as they are during one load. `None` stands for one that has changed since it began,
/// since a compiler may have seen either version.
pub(super) struct Disk {
    start: SystemTime,
    scanned: Memo<Option<Arc<Scanned>>>,
    /// By a name and a list of folders, and by a file and such a list.
    places: Memo<Option<u128>>,
    lookups: Memo<Option<u128>>,
}

impl Disk {
    pub fn new() -> Self {
        let (scanned, places, lookups) =
            (Memo(<_>::default()), Memo(<_>::default()), Memo(<_>::default()));
        Self { start: SystemTime::now(), scanned, places, lookups }
    }

    /// The inputs of a run that has read `files`.
    pub fn inputs(&self, files: &[PathBuf], folders: &[PathBuf]) -> Option<Inputs> {
        let texts = |paths: &[PathBuf]| -> Option<Vec<String>> {
            paths.iter().map(|it| it.to_str().map(Into::into)).collect()
        };
        files.iter().all(|it| self.is_file(it) == Some(true)).then_some(())?;
        let scanned: Vec<_> = files.iter().map(|it| self.scan(it)).collect::<Option<_>>()?;
        let spelled: BTreeSet<&Path> =
            scanned.iter().flat_map(|it| &it.names).map(Path::new).collect();
        let mut unspelled = BTreeSet::new();
        for file in files {
            let within = folders.iter().filter_map(|folder| file.strip_prefix(folder).ok());
            let names = Vec::from_iter(within.chain(file.file_name().map(Path::new)));
            if !names.iter().any(|name| spelled.contains(name)) {
                unspelled.extend(names.into_iter().map(Path::to_owned));
            }
        }
        let (files, folders) = (texts(files)?, texts(folders)?);
        let inputs =
            Inputs { files, folders, unspelled: texts(&Vec::from_iter(unspelled))?, digest: 0 };
        Some(Inputs { digest: self.digest_of(&inputs)?, ..inputs })
    }

    pub fn still_has(&self, inputs: &Inputs) -> bool {
        self.digest_of(inputs) == Some(inputs.digest)
    }

    fn digest_of(&self, Inputs { files, folders, unspelled, .. }: &Inputs) -> Option<u128> {
        let (list, folders) = (digest(folders), Vec::from_iter(folders.iter().map(Path::new)));
        let mut parts = Vec::new();
        for file in files.iter().map(Path::new) {
            parts.push(self.lookups.get((file.as_os_str(), list), || {
                let (scanned, own) = (self.scan(file)?, file.parent()?);
                let places = scanned.names.iter().map(|name| {
                    Some((
                        self.places(name, &folders, list)?,
                        self.places(name, &[own], digest(own))?,
                    ))
                });
                Some(digest((scanned.digest, places.collect::<Option<Vec<_>>>()?)))
            })?);
        }
        let beside = files.iter().filter_map(|it| Some(it.rsplit_once('/')?.0));
        let all =
            Vec::from_iter(BTreeSet::from_iter(beside).into_iter().map(Path::new).chain(folders));
        let list = digest(Vec::from_iter(all.iter().map(|it| it.as_os_str())));
        for name in unspelled {
            parts.push(self.places(name, &all, list)?);
        }
        Some(digest(parts))
    }

    /// A hash of which of some folders hold a file of this name. `list` is a hash of the folders.
    fn places(&self, name: &str, folders: &[&Path], list: u128) -> Option<u128> {
        self.places.get((name, list), || {
            let found = folders.iter().map(|folder| self.is_file(&folder.join(name)));
            Some(digest(found.collect::<Option<Vec<bool>>>()?))
        })
    }

    fn is_file(&self, path: &Path) -> Option<bool> {
        let Some(facts) = fs::metadata(path).ok().filter(|it| it.is_file()) else {
            return Some(false);
        };
        let changed = Duration::new(facts.ctime().try_into().ok()?, facts.ctime_nsec() as u32);
        (UNIX_EPOCH + changed < self.start).then_some(true)
    }

    fn scan(&self, path: &Path) -> Option<Arc<Scanned>> {
        self.scanned.get(path.as_os_str(), || {
            let text = self.is_file(path)?.then(|| fs::read(path).ok())??;
            Some(Arc::new(Scanned {
                digest: digest(&text),
                names: names_in(&String::from_utf8_lossy(&text)),
            }))
        })
    }
}

/// A directive other than `#include` may also ask for a file, or define a macro that names one.
fn names_in(text: &str) -> Vec<String> {
    let (mut names, mut goes_on) = (BTreeSet::new(), false);
    for line in text.lines() {
        if !goes_on && !line.trim_start_matches([' ', '\t', '\u{feff}']).starts_with('#') {
            continue;
        }
        goes_on = line.trim_end().ends_with('\\');
        let quoted = line.split('"').skip(1);
        let bracketed = line.split('<').skip(1).filter_map(|it| Some(it.split_once('>')?.0));
        let may_be_name = |it: &&str| {
            (1..=LONGEST_NAME).contains(&it.len())
                && (line.contains("include") || !it.contains(' '))
        };
        names.extend(quoted.chain(bracketed).filter(may_be_name));
    }
    names.into_iter().map(Into::into).collect()
}
