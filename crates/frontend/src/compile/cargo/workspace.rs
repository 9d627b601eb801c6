//! Running Cargo on a workspace, and reading the commands that it gave to rustc.

use std::ffi::OsStr;
use std::fs;
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::Ordering;
use std::time::Instant;

use cargo_metadata::{Artifact, Message, Metadata, MetadataCommand};

use super::flags::meaningful;
use crate::compile::overlay::dependencies;
use crate::compile::paths::located;
use crate::process::Job;
use crate::{Error, Language, Request};

const WRAPPER: &str = include_str!("wrapper.sh");

/// A crate that Cargo has checked for the target.
pub(super) struct Checked {
    pub artifact: Artifact,
    /// The path of its outputs, without an extension.
    stem: PathBuf,
}

/// How Cargo ran rustc on a crate.
pub(super) struct Invocation {
    pub directory: PathBuf,
    pub environment: Vec<(String, String)>,
    pub flags: Vec<String>,
    /// The files that it read.
    pub files: Vec<PathBuf>,
}

pub(super) struct Workspace<'r> {
    pub metadata: Metadata,
    pub manifest: PathBuf,
    request: &'r Request,
}

impl<'r> Workspace<'r> {
    pub fn of(manifest: PathBuf, request: &'r Request) -> Result<Self, Error> {
        let mut command = MetadataCommand::new().no_deps().manifest_path(&manifest).cargo_command();
        let output = run(&mut command, &manifest, request)?;
        let metadata =
            MetadataCommand::parse(String::from_utf8_lossy(&output)).map_err(|error| {
                Error::Cargo { manifest: manifest.clone(), diagnostics: error.to_string() }
            })?;
        Ok(Self { metadata, manifest, request })
    }

    /// Runs `cargo check` in a folder of our own, which keeps the dependencies for the next time.
    pub fn check(&self, arguments: &[&str]) -> Result<Vec<Checked>, Error> {
        // Cargo takes a copy of a workspace to be fresh, but its noted commands name the original.
        let place =
            format!("floatproof/{:016x}", crate::digest(&self.metadata.workspace_root) as u64);
        let folder = self.metadata.target_directory.as_std_path().join(place);
        let wrapper = install_wrapper(&folder).map_err(|cause| Error::Cargo {
            manifest: self.manifest.clone(),
            diagnostics: format!(
                "cannot write to {}: {cause}; set CARGO_TARGET_DIR to another folder",
                folder.display()
            ),
        })?;
        let mut command = Command::new(std::env::var_os("CARGO").unwrap_or("cargo".into()));
        command.args(["check", "--quiet", "--color=never"]).args(arguments);
        command.arg("--message-format=json-render-diagnostics");
        command.arg(format!("--jobs={}", rayon::current_num_threads()));
        command.arg("--manifest-path").arg(&self.manifest).arg("--target-dir").arg(&folder);
        command.env("RUSTC", Language::Rust.compiler()?).env("RUSTC_WRAPPER", wrapper);
        command.env("RUSTC_WORKSPACE_WRAPPER", "").env("CARGO_INCREMENTAL", "0");
        let output = run(&mut command, &self.manifest, self.request)?;
        let messages = Message::parse_stream(&output[..]).flatten();
        let mut checked = Vec::from_iter(messages.filter_map(|message| match message {
            Message::CompilerArtifact(artifact) => Checked::of(artifact),
            _ => None,
        }));
        // Cargo names them as they end, which varies.
        checked.sort_by_key(|it| (it.artifact.target.is_bin(), it.stem.clone()));
        Ok(checked)
    }
}

impl Checked {
    fn of(artifact: Artifact) -> Option<Self> {
        let metadata = artifact.filenames.iter().find(|it| it.extension() == Some("rmeta"))?;
        let stem = metadata.with_file_name(metadata.file_stem()?.strip_prefix("lib")?);
        let checked = Self { stem: stem.into(), artifact };
        (checked.output("command").is_file() && !checked.artifact.target.is_proc_macro())
            .then_some(checked)
    }

    pub fn output(&self, extension: &str) -> PathBuf {
        self.stem.with_added_extension(extension)
    }

    pub fn invocation(&self) -> Result<Invocation, Error> {
        let read = |extension| {
            let path = self.output(extension);
            fs::read(&path).map_err(|cause| Error::Unreadable { path, cause })
        };
        let (command, rule) = (read("command")?, read("d")?);
        let mut words = command.strip_suffix(b"\0").unwrap_or(&command).split(|&byte| byte == 0);
        let directory = PathBuf::from(OsStr::from_bytes(words.next().unwrap_or_default()));
        let mut words = words.map(|word| String::from_utf8_lossy(word).into_owned());
        let mut variables = Vec::from_iter(words.by_ref().take_while(|word| !word.is_empty()));
        // rustc lists those that `env!` has read, such as a build script's.
        let listed = String::from_utf8_lossy(&rule);
        variables
            .extend(listed.lines().filter_map(|it| it.strip_prefix("# env-dep:")).map(unescaped));
        let pairs = variables.iter().filter_map(|it| it.split_once('='));
        let root = located(self.artifact.target.src_path.as_std_path());
        let is_root =
            |word: &String| !word.starts_with('-') && located(&directory.join(word)) == root;
        Ok(Invocation {
            environment: pairs.map(|(name, value)| (name.into(), value.into())).collect(),
            flags: meaningful(words.filter(|word| !is_root(word))),
            files: dependencies(&rule, &directory).iter().map(|it| located(it)).collect(),
            directory,
        })
    }
}

fn unescaped(text: &str) -> String {
    let parts = text.split("\\\\").map(|part| part.replace("\\n", "\n").replace("\\r", "\r"));
    parts.collect::<Vec<_>>().join("\\")
}

/// Cargo does not notice that a wrapper has changed, so what another one has built is removed.
fn install_wrapper(folder: &Path) -> io::Result<PathBuf> {
    let path = folder.join("rustc-wrapper");
    match fs::read(&path) {
        Ok(text) if text == WRAPPER.as_bytes() => return Ok(path),
        Ok(_) => fs::remove_dir_all(folder)?,
        Err(_) => {}
    }
    fs::create_dir_all(folder)?;
    let permissions = fs::Permissions::from_mode(0o755);
    let mut file = tempfile::Builder::new().permissions(permissions).tempfile_in(folder)?;
    file.write_all(WRAPPER.as_bytes())?;
    file.into_temp_path().persist(&path)?;
    Ok(path)
}

/// The standard output of Cargo. It runs beside the manifest, to find its configuration and toolchain.
fn run(command: &mut Command, manifest: &Path, request: &Request) -> Result<Vec<u8>, Error> {
    let is_stopped = || request.stop.load(Ordering::Relaxed);
    let must_end = || is_stopped() || request.deadline.is_some_and(|it| Instant::now() >= it);
    command.current_dir(manifest.parent().unwrap_or(manifest));
    match Job::start(command, b"").and_then(|job| job.finish(must_end)) {
        Ok(Some(said)) if said.success => Ok(said.output),
        Ok(Some(said)) => {
            Err(Error::Cargo { manifest: manifest.into(), diagnostics: said.diagnostics })
        }
        Ok(None) if is_stopped() => Err(Error::Stopped),
        Ok(None) => Err(Error::OutOfTime(manifest.into())),
        Err(cause) => Err(Error::CompilerFailed {
            path: manifest.into(),
            compiler: command.get_program().into(),
            cause,
        }),
    }
}
