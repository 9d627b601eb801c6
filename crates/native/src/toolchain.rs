//! Compiling and linking the instrumented code with its server.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};

use floatproof_frontend::Language;
use floatproof_frontend::process::Job;
use floatproof_program::Rules;
use rustc_hash::FxHashSet;

use crate::module::Code;
use crate::{BuildError, wire};

pub(crate) const SERVER: &str = include_str!("server.c");
const COMPILE_FLAGS: [&str; 5] = ["-O0", "-fPIE", "-w", "-fno-crash-diagnostics", "-c"];

/// The executable, which is open but has no name.
pub(crate) fn build(
    code: &Code,
    rules: &Rules,
    link: &[String],
    stop: &AtomicBool,
) -> Result<File, BuildError> {
    let mut definitions = wire::definitions(rules).ok_or(BuildError::Rounding)?;
    definitions.extend((!link.is_empty()).then(|| "-DHAS_LIBRARIES".to_owned()));
    let clang = Language::C.compiler()?;
    let folder = tempfile::tempdir()?;
    let path = |name| folder.path().join(name);
    let command = || {
        let mut command = Command::new(&clang);
        command.env("TMPDIR", folder.path());
        command
    };
    let compile = |source, object, flags: &[String]| {
        let mut command = command();
        command.args(COMPILE_FLAGS).args(flags).arg(path(source)).arg("-o").arg(path(object));
        Job::start(&mut command, b"")
    };
    fs::write(path("server.c"), SERVER)?;
    fs::write(path("code.ll"), &code.text)?;
    let server = compile("server.c", "server.o", &definitions)?;
    if let Some(said) = complaints(compile("code.ll", "code.o", &[])?, stop)? {
        // Clang 14 reads `ptr` only when asked to, and later versions refuse the flag.
        let flags = ["-mllvm", "-opaque-pointers"].map(String::from);
        if complaints(compile("code.ll", "code.o", &flags)?, stop)?.is_some() {
            return Err(BuildError::Compile(first_complaint(&said)));
        }
    }
    if let Some(said) = complaints(server, stop)? {
        return Err(BuildError::Compile(first_complaint(&said)));
    }
    // Stubs are weak references, which take nothing from an archive unless they are asked for.
    // Those that nothing supplies are then left out of the next try.
    let mut wanted: Vec<&str> = code.wanted.iter().map(String::as_str).collect();
    loop {
        let mut linker = command();
        linker.arg("-pie").arg(path("code.o")).arg(path("server.o")).arg("-o").arg(path("program"));
        linker
            .arg("-Wl,--no-as-needed,--no-demangle")
            .args(wanted.iter().map(|name| format!("-Wl,-u,{name}")));
        linker.args(link.iter().flat_map(|flag| independent_of_folder(flag))).args(["-lm", "-ldl"]);
        linker.args(code.needs_libstdcxx.then_some("-lstdc++"));
        let Some(said) = complaints(Job::start(&mut linker, b"")?, stop)? else {
            return Ok(File::open(path("program"))?);
        };
        let count = wanted.len();
        let named: FxHashSet<&str> = said.split(['`', '\'', ' ', '\n']).collect();
        wanted.retain(|name| !named.contains(name));
        if wanted.len() == count {
            return Err(BuildError::Link(first_complaint(&said)));
        }
    }
}

fn first_complaint(said: &str) -> String {
    let line = said.lines().find(|line| !line.ends_with(':') && !line.contains("warning"));
    line.unwrap_or("it failed without a message").to_owned()
}

/// A linker flag in a form under which the program finds its libraries from any folder.
pub(crate) fn independent_of_folder(flag: &str) -> Vec<std::ffi::OsString> {
    let absolute = |path: &str| std::path::absolute(path).ok().filter(|path| path.exists());
    let search =
        |folder: &Path| ["-Xlinker".into(), "-rpath".into(), "-Xlinker".into(), folder.into()];
    match (flag.strip_prefix("-L").and_then(absolute), absolute(flag)) {
        (Some(folder), _) => [flag.into()].into_iter().chain(search(&folder)).collect(),
        (_, Some(file)) if file.is_file() => {
            let folder = file.parent().into_iter().flat_map(search);
            [file.clone().into()].into_iter().chain(folder).collect()
        }
        _ => vec![flag.into()],
    }
}

/// Waits for a tool. If it fails, gives what it said.
fn complaints(job: Job, stop: &AtomicBool) -> Result<Option<String>, BuildError> {
    let finished = job.finish(|| stop.load(Ordering::Relaxed))?.ok_or(BuildError::Stopped)?;
    Ok((!finished.success).then_some(finished.diagnostics))
}
