//! Running the compiler of one file.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use rustc_hash::FxHashSet;

use super::macros;
use crate::llvm::Module;
use crate::process::{Finished, Job};
use crate::{Error, Language, Recipe, Request, SymbolicMacro, Unit, probes};

/// Optimisation would move operations past their guards, and without `strict` clang folds
/// `DBL_MAX * 2`. Without built-ins, the user's own `floor` is called as such.
const CLANG_FLAGS: &str = "-O0 -g -fstandalone-debug -ffp-contract=off \
    -ffp-exception-behavior=strict -fno-builtin -fno-discard-value-names -fno-stack-protector \
    -Wno-everything -fno-color-diagnostics -fno-crash-diagnostics -S -emit-llvm -o -";
const FLANG_FLAGS: &str = "-O0 -g -ffp-contract=off -S -emit-llvm -o -";
const RUSTC_FLAGS: &str = "--crate-type=lib --emit=llvm-ir=- -g -Copt-level=0 -Cpanic=abort \
    -Ccodegen-units=1 -Cdebug-assertions=off -Coverflow-checks=off -Clink-dead-code \
    --cap-lints=allow --color=never";
/// How compilers say that they do not know a flag.
const REFUSALS: [&str; 5] =
    ["unknown argument", "unsupported option", "unsupported argument", "unknown target", "invalid"];
/// How long compilers may run past the deadline. A late report is worth more than none.
const GRACE: Duration = Duration::from_secs(10);
const MACRO_HEADER: &str = "macros.h";

/// The compilers of one load, and what they share.
pub(super) struct Driver {
    /// Holds Fortran's module files, and the headers that make macros symbolic.
    scratch: Option<tempfile::TempDir>,
    compilers: Vec<(Language, PathBuf)>,
    macros: Vec<SymbolicMacro>,
    /// Whether static functions that nothing calls are translated too.
    pub keep_unused: bool,
    /// Whether C and C++ get probes.
    probes: bool,
    /// Compilers are ended once this is set, or once `cutoff` has come.
    stop: Arc<AtomicBool>,
    cutoff: Option<Instant>,
    /// The first file whose compiler was ended so.
    cut_short: OnceLock<PathBuf>,
}

impl Driver {
    /// Finds the compilers that these recipes need. A missing one is reported when it is used.
    pub fn new<'r>(
        recipes: impl Iterator<Item = &'r Recipe> + Clone,
        request: &Request,
    ) -> Result<Self, Error> {
        let options = &request.options;
        let used = |language| recipes.clone().any(|recipe| recipe.language == language);
        let languages = [Language::C, Language::Cpp, Language::Fortran, Language::Rust];
        let found = languages.into_iter().filter(|&language| used(language));
        let header = macros::header(&options.symbolic_macros)?;
        let scratch = (used(Language::Fortran) || !header.is_empty()).then(|| {
            let folder = tempfile::tempdir()?;
            fs::write(folder.path().join(MACRO_HEADER), header).map(|()| folder)
        });
        Ok(Self {
            scratch: scratch.transpose().map_err(Error::Scratch)?,
            compilers: found.filter_map(|l| Some((l, l.compiler().ok()?))).collect(),
            macros: options.symbolic_macros.clone(),
            keep_unused: false,
            probes: options.probes,
            stop: request.stop.clone(),
            cutoff: request.deadline.and_then(|deadline| deadline.checked_add(GRACE)),
            cut_short: OnceLock::new(),
        })
    }

    fn must_end(&self) -> bool {
        self.stop.load(Ordering::Relaxed) || self.cutoff.is_some_and(|it| Instant::now() >= it)
    }

    /// An error if any compiler was cut short. What it would have supplied is then missing.
    pub fn ran_to_the_end(&self) -> Result<(), Error> {
        match self.cut_short.get() {
            _ if self.stop.load(Ordering::Relaxed) => Err(Error::Stopped),
            Some(path) => Err(Error::OutOfTime(path.clone())),
            None => Ok(()),
        }
    }

    pub fn compile(&self, recipe: &Recipe) -> Result<Unit, Error> {
        let mut flags = self.macro_flags(recipe)?;
        if recipe.language.is_clangs() {
            flags.extend(probes::CLANG_FLAGS.split(' ').filter(|_| self.probes).map(Into::into));
        }
        let said = self.run(recipe, |command| _ = command.args(&flags).arg(&recipe.path), b"")?;
        if !said.success {
            return Err(self.rejection(recipe, said.diagnostics));
        }
        let (module, probes) = match self.probes {
            true => probes::instrument(text(said.output)),
            false => (Module::new(text(said.output)), <_>::default()),
        };
        Ok(Unit { recipe: recipe.clone(), module, probes })
    }

    /// Compiles C text that is in no file; `None` if there is no clang.
    pub fn compile_text(&self, recipe: &Recipe, source: &str) -> Option<Module> {
        let said = self.run(recipe, |command| _ = command.arg("-"), source.as_bytes()).ok()?;
        said.success.then(|| Module::new(text(said.output)))
    }

    fn rejection(&self, recipe: &Recipe, diagnostics: String) -> Error {
        let blamed =
            |it: &&SymbolicMacro| diagnostics.contains(&format!("from macro '{}'", it.name));
        match self.macros.iter().find(blamed) {
            Some(SymbolicMacro { name, .. }) => Error::SymbolicMacro {
                name: name.clone(),
                reason: format!("the code needs a constant there:\n{diagnostics}"),
            },
            None => Error::Compile { path: recipe.path.clone(), diagnostics },
        }
    }

    /// Compiles a C or C++ file with lines after it, leaving out those that the compiler rejects.
    pub fn compile_with(&self, recipe: &Recipe, mut lines: Vec<String>) -> Option<Unit> {
        let flags = self.macro_flags(recipe).ok()?;
        let finish = |command: &mut Command| {
            command.args(&flags).arg("-include").arg(&recipe.path).args(["-ferror-limit=0", "-"]);
        };
        loop {
            let said = self.run(recipe, finish, lines.join("\n").as_bytes()).ok()?;
            if said.success {
                let module = Module::new(text(said.output));
                return Some(Unit { recipe: recipe.clone(), module, probes: <_>::default() });
            }
            let places = said.diagnostics.lines().filter_map(|line| line.strip_prefix("<stdin>:"));
            let rejected: FxHashSet<usize> =
                places.filter_map(|it| it.split(':').next()?.parse().ok()).collect();
            let (count, mut numbers) = (lines.len(), 1..);
            lines.retain(|_| numbers.next().is_some_and(|number| !rejected.contains(&number)));
            if lines.len() == count || lines.is_empty() {
                return None;
            }
        }
    }

    /// The flags that make the user's chosen macros symbolic in a file.
    fn macro_flags(&self, recipe: &Recipe) -> Result<Vec<OsString>, Error> {
        let wanted = !self.macros.is_empty() && recipe.language.is_clangs();
        let Some(scratch) = self.scratch.as_ref().filter(|_| wanted) else { return Ok(Vec::new()) };
        let mut flags: Vec<OsString> =
            vec!["-include".into(), scratch.path().join(MACRO_HEADER).into()];
        let listed =
            self.run(recipe, |it| _ = it.args(&flags).args(["-E", "-dD"]).arg(&recipe.path), b"")?;
        let replaced =
            macros::replacements(&listed.output, &self.macros, &recipe.directory, scratch.path());
        flags.extend(replaced.map_err(Error::Scratch)?);
        Ok(flags)
    }

    /// Runs the compiler, and again without any flags of another compiler that it refuses.
    fn run(
        &self,
        recipe: &Recipe,
        finish: impl Fn(&mut Command),
        input: &[u8],
    ) -> Result<Finished, Error> {
        let compiler = match self.compilers.iter().find(|row| row.0 == recipe.language) {
            Some((_, path)) => path.clone(),
            None => recipe.language.compiler()?,
        };
        let mut flags = recipe.meaningful_flags();
        loop {
            let mut command = self.command(&compiler, recipe, &flags);
            finish(&mut command);
            let start = (!self.must_end()).then(|| Job::start(&mut command, input));
            let said = start.map_or(Ok(None), |job| job?.finish(|| self.must_end()));
            let path = recipe.path.clone();
            let said = match said {
                Ok(Some(said)) => said,
                Ok(None) => {
                    return Err(Error::OutOfTime(self.cut_short.get_or_init(|| path).clone()));
                }
                Err(cause) => return Err(Error::CompilerFailed { path, compiler, cause }),
            };
            let count = flags.len();
            if !said.success && !recipe.compiler.is_empty() {
                flags.retain(|flag| !is_refused(flag, &said.diagnostics));
            }
            if flags.len() == count {
                return Ok(said);
            }
        }
    }

    fn command(&self, compiler: &Path, recipe: &Recipe, flags: &[String]) -> Command {
        let mut command = Command::new(compiler);
        if recipe.directory.is_dir() {
            command.current_dir(&recipe.directory);
        }
        match recipe.language {
            Language::C | Language::Cpp => {
                command
                    .args(recipe.target_flags(|| self.must_end()))
                    .args(flags)
                    .args(CLANG_FLAGS.split(' '));
                command.args(self.keep_unused.then_some("-femit-all-decls"));
                command.arg(if recipe.language == Language::C { "-xc" } else { "-xc++" });
            }
            Language::Fortran => {
                if let Some(scratch) = &self.scratch {
                    command.arg("-I").arg(scratch.path()).arg("-module-dir").arg(scratch.path());
                }
                command.args(flags).args(FLANG_FLAGS.split(' '));
            }
            Language::Rust => {
                let given = |name| flags.iter().any(|flag| flag.starts_with(name));
                command.args((!given("--edition")).then_some("--edition=2021"));
                command.args((!given("--crate-name")).then(|| crate_name_flag(&recipe.path)));
                // Otherwise it leaves out the generic code that the compiled library happens to hold.
                command.env("RUSTC_BOOTSTRAP", "1").arg("-Zshare-generics=no");
                command.args(flags).args(RUSTC_FLAGS.split(' '));
            }
        }
        command
    }
}

fn text(output: Vec<u8>) -> String {
    String::from_utf8(output)
        .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

fn crate_name_flag(path: &Path) -> String {
    let stem = path.file_stem().unwrap_or_default().to_string_lossy();
    format!("--crate-name={}", stem.replace(|letter: char| !letter.is_ascii_alphanumeric(), "_"))
}

/// Whether an error of the compiler's driver, rather than one in the source, names this flag.
fn is_refused(flag: &str, diagnostics: &str) -> bool {
    let (name, value) = flag.split_once('=').unwrap_or((flag, flag));
    let names = [format!("'{flag}'"), format!("'{name}='"), format!("CPU '{value}'")];
    let errors = diagnostics.lines().filter_map(|line| line.split_once("error: "));
    let mut refusals = errors.filter(|(place, _)| place.matches(':').count() <= 1);
    flag.starts_with('-')
        && refusals.any(|(_, message)| {
            REFUSALS.iter().any(|refusal| message.starts_with(refusal))
                && names.iter().any(|name| message.contains(name))
        })
}
