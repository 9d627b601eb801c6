//! A folder of stored results, one file for each key.
//!
//! The cache only ever saves time: whatever cannot be read or written counts as absent. Files are
//! replaced at once and named by all that they depend on, so any number of runs can share a folder.

use std::env;
use std::fs::{self, File};
use std::hash::Hash;
use std::io::Write;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use floatproof_report::{MAX_REPORT_BYTES, read_text};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::digest::digest;

const EXTENSION: &str = "floatproof";
/// Files are deleted that have not been used for this long.
const KEPT_FOR: Duration = Duration::from_secs(14 * 86_400);

/// An open cache folder.
pub struct Cache {
    folder: PathBuf,
    /// A hash of the running program: what another build has proved is not taken on trust.
    build: u128,
}

impl Cache {
    /// The folder that the environment names; `None` if it cannot be used.
    pub fn open() -> Option<Self> {
        let variable = |name| env::var_os(name).filter(|it| !it.is_empty()).map(PathBuf::from);
        let shared = variable("XDG_CACHE_HOME").or_else(|| Some(variable("HOME")?.join(".cache")));
        let folder = variable("FLOATPROOF_CACHE").or_else(|| Some(shared?.join("floatproof")))?;
        fs::create_dir_all(&folder).ok()?;
        Some(Self { folder, build: digest(fs::read(env::current_exe().ok()?).ok()?) })
    }

    fn path(&self, key: impl Hash) -> PathBuf {
        self.folder.join(format!("{:032x}.{EXTENSION}", digest((self.build, key))))
    }

    /// What is stored under a key, if it is whole.
    pub fn get<T: DeserializeOwned>(&self, key: impl Hash) -> Option<T> {
        let path = self.path(key);
        let text = read_text(&path, MAX_REPORT_BYTES).ok()?;
        let (checksum, json) = text.split_once('\n')?;
        if checksum != format!("{:032x}", digest((path.file_name(), json))) {
            return None;
        }
        let _ = File::open(&path).and_then(|file| file.set_modified(SystemTime::now()));
        serde_json::from_str(json).ok()
    }

    /// Stores a value, if it can.
    pub fn put(&self, key: impl Hash, value: &impl Serialize) {
        let path = self.path(key);
        let write = || {
            let json = serde_json::to_string(value).ok()?;
            let checksum = digest((path.file_name(), &json));
            let mut file = tempfile::NamedTempFile::new_in(&self.folder).ok()?;
            file.write_all(format!("{checksum:032x}\n{json}").as_bytes()).ok()?;
            file.persist(&path).ok()
        };
        write();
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
