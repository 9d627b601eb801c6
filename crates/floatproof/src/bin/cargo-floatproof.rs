//! `cargo floatproof`: runs `floatproof` on the package, with Cargo's flags after its `--`.

use std::ffi::OsString;
use std::io::{self, Write};
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitCode};

use floatproof_frontend::cargo_flag_length;

/// The subcommands that load code. The first is the default.
const ON_CODE: [&str; 5] = ["check", "cover", "explain", "init", "accuracy"];
const OTHERS: [&str; 9] =
    ["replay", "report", "merge", "solve", "completions", "man", "help", "--version", "-V"];

fn arguments(given: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut words = given.peekable();
    words.next_if(|it| it == "floatproof");
    if words.peek().is_some_and(|word| OTHERS.iter().any(|it| word == it)) {
        return words.collect();
    }
    let subcommand = words.next_if(|word| ON_CODE.iter().any(|it| word == it));
    let mut own = vec![subcommand.unwrap_or(ON_CODE[0].into())];
    // The default profile is named, so that a compile_commands.json beside the manifest is not read.
    let mut cargos = vec!["--".into(), "--release".into()];
    while let Some(word) = words.next().filter(|it| it != "--") {
        match word.to_str().and_then(cargo_flag_length) {
            Some(length) => {
                cargos.extend([word].into_iter().chain(words.by_ref().take(length - 1)))
            }
            None => own.push(word),
        }
    }
    own.into_iter().chain(cargos).chain(words).collect()
}

fn main() -> ExitCode {
    let program = std::env::current_exe().unwrap_or_default().with_file_name("floatproof");
    let error = Command::new(&program).args(arguments(std::env::args_os().skip(1))).exec();
    let _ = writeln!(io::stderr(), "error: cannot run {}: {error}", program.display());
    ExitCode::from(2)
}
