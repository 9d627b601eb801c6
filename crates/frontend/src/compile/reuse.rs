//! Stored runs of clang.
//!
//! A run is used again if the compiler, its environment, the command and the standard input are the
//! same, and so are its [`Inputs`]. A newer run of the same command replaces it.

use std::ffi::OsStr;
use std::fmt::Debug;
use std::fs;
use std::hash::Hash;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::{Arc, Mutex, PoisonError};

use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use super::inputs::{Disk, Inputs, digest};
use super::known_flags::matches;
use super::overlay::dependencies;
use crate::Error;
use crate::process::Finished;

/// The variables that clang, its loader or a common wrapper of it reads.
const VARIABLES: &str = "CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH COMPILER_PATH PATH SDKROOT \
    SOURCE_DATE_EPOCH CCC_* CLANG_* LLVM_* NIX_* LD_* MACOSX_*";
/// Flags by which it reads files that it does not list.
const HIDDEN_INPUTS: &str = "@* --config* -fplugin* -fpass-plugin* -load -include-pch -ivfsoverlay* \
    -fmodule* -fprofile-use* -fprofile-instr-use* -fprofile-list* -fsanitize-* -F* -iframework*";
/// Flags that decide which GCC it takes headers from.
const CHOOSE_GCC: &str = "--target=* --sysroot=* --gcc-*";
const END_OF_SEARCH_LIST: &str = "End of search list.";
/// Stands for the temporary folder of a load, which the next one does not have.
const SCRATCH: &str = "\0scratch";

/// Where text is kept between runs. It may lose any.
pub trait Store: Debug + Send + Sync {
    /// What was last put under a key.
    fn get_text(&self, key: u128) -> Option<String>;
    /// Keeps text under a key, if it can.
    fn put_text(&self, key: u128, text: &str);
}

/// Runs a command on a standard input.
pub(super) type Execute<'a> = &'a dyn Fn(&mut Command, &[u8]) -> Result<Finished, Error>;

/// The first line of a stored run. Its output follows.
#[derive(Serialize, Deserialize)]
struct StoredRun {
    inputs: Inputs,
    success: bool,
    diagnostics: String,
    /// What it wrote to the file that `-MF` names.
    rule: Option<String>,
}

/// The names that a file defines, which spares loading one that is not needed.
#[derive(Serialize, Deserialize)]
struct StoredExports {
    runs: Vec<Inputs>,
    names: Vec<String>,
}

/// The store, as one load uses it.
pub(super) struct Reuse {
    store: Arc<dyn Store>,
    scratch: String,
    disk: Disk,
    /// A hash of each compiler, by its command line for saying what it is.
    compilers: Mutex<FxHashMap<u128, Option<u128>>>,
    /// The inputs of all runs on each file so far; `None` for one that cannot be stored.
    runs: Mutex<FxHashMap<PathBuf, Vec<Option<Inputs>>>>,
}

impl Reuse {
    pub fn new(store: Arc<dyn Store>, scratch: &Path) -> Option<Self> {
        let (scratch, (compilers, runs)) = (scratch.to_str()?.to_owned(), Default::default());
        Some(Self { store, scratch, disk: Disk::new(), compilers, runs })
    }

    /// Does what `execute` would with a command that works on `source`.
    pub fn run(
        &self,
        source: &Path,
        command: &mut Command,
        input: &[u8],
        execute: Execute,
    ) -> Result<Finished, Error> {
        let (key, rule) = (self.key(command, input, execute), rule_of(command));
        let (said, inputs) = match key.and_then(|key| self.recall(key, rule.as_deref())) {
            Some((said, inputs)) => (said, Some(inputs)),
            None if let Some(key) = key => {
                let (said, inputs) = self.execute_and_list(command, input, execute)?;
                let inputs = inputs.and_then(|inputs| self.keep(key, inputs, &said, rule));
                (said, inputs)
            }
            None => (execute(command, input)?, None),
        };
        let mut runs = self.runs.lock().unwrap_or_else(PoisonError::into_inner);
        let own = runs.entry(source.to_owned()).or_default();
        own.extend((!own.contains(&inputs)).then_some(inputs));
        Ok(said)
    }

    /// A hash of a command and of `more`; `None` if it may read what is not listed.
    pub fn key(&self, command: &Command, more: impl Hash, execute: Execute) -> Option<u128> {
        let mut words = Vec::new();
        for word in without_rule(command) {
            let word = word.to_str().filter(|it| !matches(HIDDEN_INPUTS, it))?;
            // A changed copy of a file has another name each time.
            words.push(match word.find(&self.scratch).map(|at| word.split_at(at)) {
                Some((before, path)) => (before, Some(fs::read(path).ok().map(digest))),
                None => (word, None),
            });
        }
        let own = Vec::from_iter(command.get_envs());
        Some(digest((self.compiler(command, execute)?, folder_of(command)?, own, words, more)))
    }

    fn compiler(&self, command: &Command, execute: Execute) -> Option<u128> {
        let flags =
            command.get_args().filter(|it| it.to_str().is_some_and(|it| matches(CHOOSE_GCC, it)));
        let (program, flags) = (command.get_program(), Vec::from_iter(flags));
        let mut known = self.compilers.lock().unwrap_or_else(PoisonError::into_inner);
        *known.entry(digest((program, &flags))).or_insert_with(|| {
            let said = execute(Command::new(program).args(&flags).arg("-v"), b"").ok()?.diagnostics;
            let configured = said.lines().filter_map(|it| it.strip_prefix("Configuration file: "));
            let configurations = Vec::from_iter(configured.map(|it| fs::read(it).ok()));
            let mut variables = Vec::from_iter(std::env::vars_os());
            variables.retain(|(name, _)| name.to_str().is_some_and(|it| matches(VARIABLES, it)));
            variables.sort();
            Some(digest((program, stamp(Path::new(program)), &said, configurations, variables)))
        })
    }

    /// Runs a command, and finds out what it reads.
    fn execute_and_list(
        &self,
        command: &mut Command,
        input: &[u8],
        execute: Execute,
    ) -> Result<(Finished, Option<Inputs>), Error> {
        let spare = tempfile::NamedTempFile::new_in(&self.scratch).map_err(Error::Scratch)?;
        // Such a rule leaves out the system's headers, so listing them takes a run of its own.
        if command.get_args().any(|it| it == "-MMD") {
            let said = execute(command, input)?;
            let is_repeatable = said.success || has_error_in_code(&said.diagnostics);
            let inputs = is_repeatable.then(|| self.list(command, input, execute, spare.path()));
            return Ok((said, inputs.flatten()));
        }
        let rule = rule_of(command).unwrap_or_else(|| {
            command.args(["-MD", "-MF"]).arg(spare.path());
            spare.path().to_owned()
        });
        let mut said = execute(command.arg("-v"), input)?;
        let inputs = said.success.then(|| self.inputs(command, &said, &rule)).flatten();
        if let Some((before, after)) = said.diagnostics.split_once(END_OF_SEARCH_LIST) {
            let own = before.lines().filter(|it| it.contains(": warning: "));
            said.diagnostics = Vec::from_iter(own.chain([after.trim_start()])).join("\n");
        }
        Ok((said, inputs))
    }

    /// Has the preprocessor list what a command reads. That holds even if the code does not compile.
    fn list(
        &self,
        command: &Command,
        input: &[u8],
        execute: Execute,
        rule: &Path,
    ) -> Option<Inputs> {
        let mut listing = Command::new(command.get_program());
        listing.current_dir(folder_of(command)?);
        listing
            .args(without_rule(command).filter(|it| *it != "-MMD"))
            .args(["-M", "-v", "-MF"])
            .arg(rule);
        listing.envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))));
        self.inputs(command, &execute(&mut listing, input).ok().filter(|it| it.success)?, rule)
    }

    /// The inputs of a run with `-v` that has written a rule with all its files.
    fn inputs(&self, command: &Command, said: &Finished, rule: &Path) -> Option<Inputs> {
        let here = folder_of(command)?;
        let (before, rest) = said.diagnostics.split_once("search starts here:\n")?;
        let searched =
            rest.split_once(END_OF_SEARCH_LIST)?.0.lines().filter_map(|it| it.strip_prefix(' '));
        let absent = before.lines().filter_map(|it| {
            it.strip_prefix("ignoring nonexistent directory \"")?.strip_suffix('"')
        });
        let mut folders =
            Vec::from_iter(searched.chain(absent).chain(["."]).map(|it| here.join(it)));
        let mut files = dependencies(&fs::read(rule).ok().filter(|it| !it.is_empty())?, &here);
        for paths in [&mut folders, &mut files] {
            paths.retain(|it| !it.starts_with(&self.scratch) && !it.ends_with("-"));
        }
        self.disk.inputs(&files, &folders)
    }

    fn keep(
        &self,
        key: u128,
        inputs: Inputs,
        said: &Finished,
        rule: Option<PathBuf>,
    ) -> Option<Inputs> {
        let portable = |text: &str| text.replace(&self.scratch, SCRATCH);
        let rule = rule.map(fs::read_to_string).transpose().ok()?.as_deref().map(portable);
        let run = StoredRun {
            inputs,
            success: said.success,
            diagnostics: portable(&said.diagnostics),
            rule,
        };
        let output = portable(str::from_utf8(&said.output).ok()?);
        self.store.put_text(key, &format!("{}\n{output}", serde_json::to_string(&run).ok()?));
        Some(run.inputs)
    }

    fn recall(&self, key: u128, rule: Option<&Path>) -> Option<(Finished, Inputs)> {
        let text = self.store.get_text(key)?;
        let (first, output) = text.split_once('\n')?;
        let run: StoredRun = serde_json::from_str(first).ok()?;
        self.disk.still_has(&run.inputs).then_some(())?;
        let local = |text: &str| text.replace(SCRATCH, &self.scratch);
        if let Some(path) = rule {
            fs::write(path, local(&run.rule?)).ok()?;
        }
        let (output, diagnostics) = (local(output).into_bytes(), local(&run.diagnostics));
        Some((Finished { success: run.success, output, diagnostics }, run.inputs))
    }

    /// The names that a file defined when it was last compiled, if it would again.
    pub fn exports(&self, key: u128) -> Option<Vec<String>> {
        let StoredExports { runs, names } =
            serde_json::from_str(&self.store.get_text(key)?).ok()?;
        runs.iter().all(|it| self.disk.still_has(it)).then_some(names)
    }

    /// Stores the names of a file that has just been compiled.
    pub fn keep_exports(&self, key: u128, source: &Path, names: &[String]) {
        let runs = self.runs.lock().unwrap_or_else(PoisonError::into_inner).get(source).cloned();
        let runs = runs.and_then(|runs| runs.into_iter().collect());
        let text =
            runs.map(|runs| serde_json::to_string(&StoredExports { runs, names: names.to_vec() }));
        if let Some(Ok(text)) = text {
            self.store.put_text(key, &text);
        }
    }
}

/// What changes when a program is replaced.
pub(super) fn stamp(program: &Path) -> impl Hash + use<> {
    fs::metadata(program).ok().map(|it| (it.len(), it.mtime(), it.mtime_nsec()))
}

fn folder_of(command: &Command) -> Option<PathBuf> {
    command.get_current_dir().map(Path::to_owned).or_else(|| std::env::current_dir().ok())
}

/// Whether clang has ended by counting the errors in the code, and not for a full disk or the like.
fn has_error_in_code(diagnostics: &str) -> bool {
    diagnostics.ends_with(" generated.") && !diagnostics.contains("fatal error")
}

fn rule_of(command: &Command) -> Option<PathBuf> {
    command.get_args().skip_while(|it| *it != "-MF").nth(1).map(PathBuf::from)
}

/// A command's arguments, but for the file that it writes its rule to.
fn without_rule(command: &Command) -> impl Iterator<Item = &OsStr> {
    let mut is_rule = false;
    command
        .get_args()
        .filter(move |&word| !std::mem::replace(&mut is_rule, word == "-MF") && !is_rule)
}
