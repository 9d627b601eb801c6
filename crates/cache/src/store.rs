//! A folder of stored results, one file for each key.
//!
//! The cache only ever saves time: whatever cannot be read or written counts as absent. Files are
//! replaced at once and named by all that they depend on, so any number of runs can share a folder.

use std::env;
use std::fs::{self, File};
use std::hash::Hash;
use std::io::Write;
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::{Duration, SystemTime};

use floatproof_frontend::Store;
use floatproof_report::{MAX_REPORT_BYTES, read_text};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::digest::digest;

const EXTENSION: &str = "floatproof";
/// Files are deleted that have not been used for this long.
const KEPT_FOR: Duration = Duration::from_secs(14 * 86_400);

/// An open cache folder.
#[derive(Debug)]
pub struct Cache {
    folder: PathBuf,
    /// A hash of the running program: what another build has proved is not taken on trust.
    /// `None` if the folder cannot be used.
    build: OnceLock<Option<u128>>,
}

impl Cache {
    /// The folder that the environment names. Nothing is touched until it is first used.
    pub fn open() -> Option<Self> {
        let variable = |name| env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
        let shared = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
        let folder = variable("FLOATPROOF_CACHE").or_else(|| Some(shared?.join("floatproof")))?;
        Some(Self { folder, build: OnceLock::new() })
    }

    fn path(&self, key: u128) -> Option<PathBuf> {
        let build = self.build.get_or_init(|| {
            fs::create_dir_all(&self.folder).ok()?;
            Some(digest(fs::read(env::current_exe().ok()?).ok()?))
        });
        Some(self.folder.join(format!("{:032x}.{EXTENSION}", digest((build.as_ref()?, key)))))
    }

    /// What is stored under a key, if it is whole.
    pub fn get<T: DeserializeOwned>(&self, key: impl Hash) -> Option<T> {
        serde_json::from_str(&self.get_text(digest(key))?).ok()
    }

    /// Stores a value, if it can.
    pub fn put(&self, key: impl Hash, value: &impl Serialize) {
        if let Ok(json) = serde_json::to_string(value) {
            self.put_text(digest(key), &json);
        }
    }

    /// Deletes the files of ours that have not been used for long.
    pub fn prune(&self) {
        for file in fs::read_dir(&self.folder).into_iter().flatten().flatten() {
            let age = || file.metadata().ok()?.modified().ok()?.elapsed().ok();
            let is_ours = file.path().extension().is_some_and(|it| it == EXTENSION);
            if is_ours && age().is_some_and(|age| age > KEPT_FOR) {
                let _ = fs::remove_file(file.path());
            }
        }
    }
}

impl Store for Cache {
    fn get_text(&self, key: u128) -> Option<String> {
        let path = self.path(key)?;
        let mut text = read_text(&path, MAX_REPORT_BYTES).ok()?;
        let checksum: String = text.drain(..=text.find('\n')?).collect();
        if checksum != format!("{:032x}\n", digest((path.file_name(), &text))) {
            return None;
        }
        let _ = File::open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        Some(text)
    }

    fn put_text(&self, key: u128, text: &str) {
        let write = || {
            let path = self.path(key)?;
            let checksum = digest((path.file_name(), text));
            let mut file = tempfile::NamedTempFile::new_in(&self.folder).ok()?;
            file.write_all(format!("{checksum:032x}\n{text}").as_bytes()).ok()?;
            file.persist(&path).ok()
        };
        write();
    }
}
