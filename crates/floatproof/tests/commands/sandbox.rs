//! An empty folder to run floatproof in, with its own cache and temporary files.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use floatproof::report::{Report, Verdict};
use tempfile::TempDir;

/// A fault on ordinary input in line 1, and a safe operation in line 2.
pub const INVERSE: &str = "double inverse(int n) { return 1.0 / n; }\n\
                           double half(double x) { return x / 2; }\n";

pub struct Sandbox(TempDir);

/// What a command left.
#[derive(Debug)]
pub struct Ran {
    pub status: i32,
    pub output: String,
    pub errors: String,
}

impl Sandbox {
    /// A folder with these files.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        fs::create_dir(sandbox.temporary()).unwrap();
        fs::create_dir(sandbox.path("")).unwrap();
        files.iter().for_each(|(name, text)| sandbox.write(name, text));
        sandbox
    }

    /// A folder with a copy of one of the project's examples.
    pub fn with_example(name: &str) -> Self {
        let path = format!("{}/../../examples/{name}", env!("CARGO_MANIFEST_DIR"));
        Self::with(&[(name, &fs::read_to_string(path).unwrap())])
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join("work").join(name)
    }

    pub fn cache(&self) -> PathBuf {
        self.0.path().join("cache")
    }

    pub fn temporary(&self) -> PathBuf {
        self.0.path().join("temporary")
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), bytes).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// The command with these arguments, which are split as a shell splits them.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_floatproof"));
        command.args(shell_words::split(arguments).unwrap()).current_dir(self.path(""));
        command.env("FLOATPROOF_CACHE", self.cache()).env("TMPDIR", self.temporary());
        command.env("NO_COLOR", "1");
        command
    }

    pub fn run(&self, arguments: &str) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    /// The JSON report of `check` with these arguments.
    pub fn report(&self, arguments: &str) -> Report {
        self.run(&format!("check --format json {arguments}")).report()
    }

    /// The message of a command that must end with status 2.
    pub fn refusal(&self, arguments: &str) -> String {
        let ran = self.run(arguments);
        assert_eq!((ran.status, ran.output.as_str()), (2, ""), "{arguments}: {}", ran.errors);
        ran.errors
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let status = output.status.code().expect("no signal ends the command");
        Self { status, output: text(output.stdout), errors: text(output.stderr) }
    }

    pub fn report(&self) -> Report {
        serde_json::from_str(&self.output).unwrap_or_else(|error| panic!("{error}: {self:?}"))
    }
}

/// `LINE KIND VERDICT` for each check that is not safe.
pub fn unproved(report: &Report) -> Vec<String> {
    let row = |check: &floatproof::report::Check| {
        let verdict = match check.verdict {
            Verdict::Raises(_) => "raises",
            Verdict::Bounded { .. } => "bounded",
            Verdict::Unknown(_) => "unknown",
            Verdict::Safe { .. } => return None,
        };
        Some(format!("{} {} {verdict}", check.place.line, check.kind))
    };
    assert!(!report.checks.is_empty(), "there is no check");
    report.checks.iter().filter_map(row).collect()
}

/// What [`unproved`] gives if every check is proved.
pub const NONE: [&str; 0] = [];

#[track_caller]
pub fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected `{part}` in:\n{text}");
}
