//! Running the compiler of one file.

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use rustc_hash::FxHashSet;

use super::fortran_modules::FortranModules;
use super::language::locate;
use super::literals::narrowed_flag;
use super::macros;
use super::overlay::Overlay;
use super::reuse::{Reuse, stamp};
use crate::llvm::Module;
use crate::process::{Finished, Job};
use crate::{Error, Language, Recipe, Request, SymbolicMacro, Unit};

/// Optimisation would move operations past their guards, and without `strict` clang folds
/// `DBL_MAX * 2`; for most targets that is experimental, though only in making machine code. Without
/// built-ins, the user's own `floor` is called as such. The two warnings name flags that it ignores.
const CLANG_FLAGS: &str = "-O0 -g -fstandalone-debug -ffp-contract=off \
    -ffp-exception-behavior=strict -Xclang -fexperimental-strict-floating-point -fno-builtin \
    -fno-discard-value-names -fno-stack-protector -Wno-everything -Wunused-command-line-argument \
    -Wignored-optimization-argument -fno-color-diagnostics -fno-crash-diagnostics -S -emit-llvm -o -";
const FLANG_FLAGS: &str = "-O0 -g -ffp-contract=off -S -emit-llvm -o -";
const RUSTC_FLAGS: &str = "--crate-type=lib -g -Copt-level=0 -Cpanic=abort \
    -Ccodegen-units=1 -Clink-dead-code --cap-lints=allow";
const MACRO_HEADER: &str = "macros.h";
const SKETCH_HEADER: &str = "sketch.h";
/// The headers that floatproof supplies, besides that for symbolic macros.
const HEADERS: [(&str, &str); 2] = [
    ("omp.h", include_str!("omp.h")),
    (SKETCH_HEADER, "#if __has_include(<Arduino.h>)\n#include <Arduino.h>\n#endif\n"),
];

/// The compilers of one load, and what they share.
pub(super) struct Driver {
    /// Holds Fortran's module files, floatproof's headers, and the changed copies of the user's files.
    scratch: tempfile::TempDir,
    compilers: Vec<(Language, PathBuf)>,
    macros: Vec<SymbolicMacro>,
    pub fortran_modules: FortranModules,
    /// Whether static functions that nothing calls are translated too.
    pub keep_unused: bool,
    /// Whether the code gets probes.
    pub probes: bool,
    /// Compilers are ended once this is set, or once `cutoff` has come.
    stop: Arc<AtomicBool>,
    cutoff: Option<Instant>,
    /// `None` without a store, and for a single file, which is compiled because it has changed.
    pub reuse: Option<Reuse>,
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
        let scratch = tempfile::tempdir().map_err(Error::Scratch)?;
        for (name, text) in HEADERS.into_iter().chain([(MACRO_HEADER, &*header)]) {
            fs::write(scratch.path().join(name), text).map_err(Error::Scratch)?;
        }
        let store = request.store.clone().filter(|_| recipes.clone().nth(1).is_some());
        Ok(Self {
            reuse: store.and_then(|store| Reuse::new(store, scratch.path())),
            scratch,
            compilers: found.filter_map(|l| Some((l, l.compiler().ok()?))).collect(),
            macros: options.symbolic_macros.clone(),
            fortran_modules: FortranModules::new(recipes.clone()),
            keep_unused: false,
            probes: options.probes,
            stop: request.stop.clone(),
            cutoff: request.deadline,
            cut_short: OnceLock::new(),
        })
    }

    pub fn scratch(&self) -> &Path {
        self.scratch.path()
    }

    /// An empty file that lasts as long as the driver.
    pub fn new_file(&self) -> Result<PathBuf, Error> {
        let file = tempfile::NamedTempFile::new_in(self.scratch()).map_err(Error::Scratch)?;
        Ok(file.keep().map_err(|error| Error::Scratch(error.into()))?.1)
    }

    pub fn must_end(&self) -> bool {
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

    /// What a compiler wrote, unless it has rejected the source or passed over one of the flags.
    pub fn accepted(&self, recipe: &Recipe, said: Finished) -> Result<String, Error> {
        let path = recipe.path.clone();
        let target = said.diagnostics.split_once("error: unknown target triple '");
        if let Some(triple) = target.and_then(|(_, rest)| rest.split('\'').next()) {
            return Err(Error::UnknownTarget { path, triple: triple.to_owned() });
        }
        if let Some(header) = recipe.missing_standard_header(&said.diagnostics) {
            return Err(Error::NoLibrary { path, compiler: recipe.compiler.clone(), header });
        }
        match recipe.refused_flag(&said.diagnostics) {
            Some(flag) => Err(Error::UnknownFlag { path, flag }),
            None if said.success => Ok(text(said.output)),
            None => Err(self.rejection(recipe, said.diagnostics)),
        }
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
    pub fn compile_with(&self, unit: &Unit, mut lines: Vec<String>) -> Option<Unit> {
        let (recipe, flags) = (&unit.recipe, &unit.facts.overlay_flags);
        let finish = |command: &mut Command| {
            command.args(flags).arg("-include").arg(&recipe.path).args(["-ferror-limit=0", "-"]);
        };
        loop {
            let said = self.run(recipe, finish, lines.join("\n").as_bytes()).ok()?;
            if said.success {
                let module = Module::new(text(said.output));
                return Some(Unit::new(recipe.clone(), module));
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

    /// The flags that bring floatproof's headers into a file of C or C++.
    pub fn common_flags(&self, recipe: &Recipe) -> Vec<OsString> {
        let is_sketch = recipe.path.extension().is_some_and(|it| it == "ino" || it == "pde");
        let wanted = [
            (!self.macros.is_empty(), "-include", MACRO_HEADER),
            (is_sketch, "-include", SKETCH_HEADER),
            (recipe.has_flag("-fopenmp"), "-idirafter", ""),
        ];
        let pairs = wanted.into_iter().filter(|row| row.0);
        pairs.flat_map(|(_, flag, name)| [flag.into(), self.scratch().join(name).into()]).collect()
    }

    /// The changes that make the user's chosen macros symbolic in a file.
    pub fn symbolic_overlay(&self, recipe: &Recipe) -> Result<Overlay, Error> {
        let mut overlay = Overlay::default();
        if !self.macros.is_empty() {
            let flags = self.common_flags(recipe);
            let listed = self.run(
                recipe,
                |it| _ = it.args(&flags).args(["-E", "-dD"]).arg(&recipe.path),
                b"",
            )?;
            macros::hide_definitions(
                &listed.output,
                &self.macros,
                &recipe.directory,
                self.scratch(),
                &mut overlay,
            )
            .map_err(Error::Scratch)?;
        }
        Ok(overlay)
    }

    /// Runs the compiler. `finish` names the input.
    pub fn run(
        &self,
        recipe: &Recipe,
        finish: impl Fn(&mut Command),
        input: &[u8],
    ) -> Result<Finished, Error> {
        let mut command = self.command(&self.compiler(recipe)?, recipe);
        finish(&mut command);
        let execute = |command: &mut Command, input: &[u8]| self.execute(recipe, command, input);
        match self.reuse.as_ref().filter(|_| recipe.language.is_clangs() && !self.must_end()) {
            Some(reuse) => reuse.run(&recipe.path, &mut command, input, &execute),
            None => execute(&mut command, input),
        }
    }

    /// A hash of all that decides which commands are run on a file, besides what they read.
    pub fn key_of(&self, reuse: &Reuse, recipe: &Recipe) -> Option<u128> {
        let command = self.command(&self.compiler(recipe).ok()?, recipe);
        let builds_own = locate(Path::new(&recipe.compiler)).map(|it| stamp(&it));
        let more = (format!("{recipe:?} {:?}", self.macros), self.probes, builds_own);
        reuse.key(&command, more, &|command, input| self.execute(recipe, command, input))
    }

    fn compiler(&self, recipe: &Recipe) -> Result<PathBuf, Error> {
        match self.compilers.iter().find(|row| row.0 == recipe.language) {
            Some((_, path)) => Ok(path.clone()),
            None => recipe.language.compiler(),
        }
    }

    fn execute(
        &self,
        recipe: &Recipe,
        command: &mut Command,
        input: &[u8],
    ) -> Result<Finished, Error> {
        let start = (!self.must_end()).then(|| Job::start(command, input));
        let (path, compiler) = (recipe.path.clone(), command.get_program().into());
        match start.map_or(Ok(None), |job| job?.finish(|| self.must_end())) {
            Ok(Some(said)) => Ok(said),
            Ok(None) => Err(Error::OutOfTime(self.cut_short.get_or_init(|| path).clone())),
            Err(cause) => Err(Error::CompilerFailed { path, compiler, cause }),
        }
    }

    fn command(&self, compiler: &Path, recipe: &Recipe) -> Command {
        let mut flags = recipe.meaningful_flags();
        if recipe.has_flag("-fsingle-precision-constant") {
            for at in (0..flags.len()).rev() {
                flags[at] = narrowed_flag(&flags[at], &flags[at.saturating_sub(1)]);
            }
        }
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
                command.arg("-I").arg(self.scratch()).arg("-module-dir").arg(self.scratch());
                command.args(recipe.target_flags(|| self.must_end()));
                command.args(flags).args(FLANG_FLAGS.split(' '));
            }
            Language::Rust => {
                let given = |name| flags.iter().any(|flag| flag.starts_with(name));
                command.args((!given("--edition")).then_some("--edition=2021"));
                command.args((!given("--crate-name")).then(|| crate_name_flag(&recipe.path)));
                // Otherwise it leaves out the generic code that the compiled library happens to hold.
                command.env("RUSTC_BOOTSTRAP", "1").arg("-Zshare-generics=no");
                // Otherwise it turns `!=` into `==`, and a probe would see the opposite.
                command.args(self.probes.then_some("-Zmir-opt-level=0"));
                command.envs(recipe.cargo.iter().flat_map(|it| it.environment.clone()));
                command.args(["-Cdebug-assertions=off", "-Coverflow-checks=off"]);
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
