//! Why code cannot be loaded, and what is worth a warning.

use std::io;
use std::path::PathBuf;

/// Why code cannot be loaded. Each message says what to do.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// There is nothing to load.
    #[error(
        "no source file was given, and no compile_commands.json lists any; name a source file, or run it in a Cargo package"
    )]
    NoSources,
    /// The caller gave up.
    #[error("interrupted while compiling")]
    Stopped,
    /// The deadline came while this file was compiled.
    #[error("the time ran out while {} was compiled; allow more --time", .0.display())]
    OutOfTime(PathBuf),
    /// A file cannot be read.
    #[error("cannot read {}: {cause}", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// A file is larger than this many MiB.
    #[error("{} is larger than the limit of {} MiB; split it", .0.display(), .1)]
    TooLarge(PathBuf, u64),
    /// A folder holds no file of the database.
    #[error(
        "{0} is a folder that no compile_commands.json lists files in; name the files, as in {0}/*.c"
    )]
    Folder(PathBuf),
    /// A file's extension names no known language.
    #[error(
        "cannot tell the language of {}; name a C, C++, Fortran or Rust file by its usual extension",
        .0.display()
    )]
    UnknownLanguage(PathBuf),
    /// The compilation database is broken.
    #[error("{} is not a valid compilation database: {reason}; generate it again", path.display())]
    Database {
        /// The file.
        path: PathBuf,
        /// What is wrong, and where.
        reason: String,
    },
    /// No compiler is installed for a language.
    #[error("cannot find {compiler}; {remedy}")]
    NoCompiler {
        /// What was looked for.
        compiler: String,
        /// How to get it.
        remedy: &'static str,
    },
    /// A compiler could not be run to its end.
    #[error("cannot run {} on {}: {cause}", compiler.display(), path.display())]
    CompilerFailed {
        /// The source.
        path: PathBuf,
        /// The compiler.
        compiler: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// The compiler rejects a source.
    #[error(
        "{} does not compile:\n{diagnostics}\n\
         If it needs flags, give them after `--`, or name a compile_commands.json with -p",
        path.display()
    )]
    Compile {
        /// The source.
        path: PathBuf,
        /// What the compiler said.
        diagnostics: String,
    },
    /// Cargo cannot read or check a package.
    #[error(
        "Cargo fails on {}:\n{diagnostics}\n\
         Cargo's flags go after `--`; any flag of rustc there has a file compiled alone",
        manifest.display()
    )]
    Cargo {
        /// The manifest.
        manifest: PathBuf,
        /// What Cargo said.
        diagnostics: String,
    },
    /// A file's compiler is not known, and so neither are its flags, its types and its arithmetic.
    #[error(
        "{} is built with `{compiler}`, which floatproof does not know; if it takes the flags and has \
         the types of one that it does, name that, as in `--compiler arm-none-eabi-gcc`; or else \
         leave the database out, and give the flags after `--`",
        path.display()
    )]
    UnknownCompiler {
        /// The source.
        path: PathBuf,
        /// The compiler.
        compiler: String,
    },
    /// The standard headers of a cross compiler are not on this machine, or cannot be found.
    #[error(
        "{} is built with `{compiler}`, whose own <{header}> floatproof cannot find; put that compiler \
         on the search path if it is GCC or Clang, or name its headers with `-- -isystem FOLDER`",
        path.display()
    )]
    NoLibrary {
        /// The source.
        path: PathBuf,
        /// The compiler.
        compiler: String,
        /// The header.
        header: String,
    },
    /// A flag is neither translated nor known to be harmless.
    #[error(
        "{} is built with `{flag}`, which floatproof does not know; if it changes nothing that the \
         code computes, leave it out: `--ignore-flag={flag}` does so for a database",
        path.display()
    )]
    UnknownFlag {
        /// The source.
        path: PathBuf,
        /// The flag.
        flag: String,
    },
    /// Clang does not know a file's target.
    #[error(
        "{} is built for {triple}, which clang does not know; name a target with the same types, \
         as in `-- --target=arm-none-eabi`",
        path.display()
    )]
    UnknownTarget {
        /// The source.
        path: PathBuf,
        /// The target.
        triple: String,
    },
    /// The code is for a machine that is not modelled.
    #[error(
        "the target {0} is big-endian; compile for a little-endian one, with `-- --target=...`"
    )]
    BigEndian(String),
    /// Two sources are for different machines.
    #[error(
        "{} and {} are compiled for different machines; check them in separate runs",
        .0.display(), .1.display()
    )]
    MixedTargets(PathBuf, PathBuf),
    /// A name or a pattern matches nothing.
    #[error("{option} `{pattern}` matches no function{}", hint(.similar))]
    NoSuchFunction {
        /// What the user gave it as.
        option: &'static str,
        /// The name or pattern.
        pattern: String,
        /// The most similar name that exists.
        similar: Option<String>,
    },
    /// The sources hold no entry.
    #[error("the sources define no external function; choose static ones with --function")]
    NoEntries,
    /// The configuration cannot be applied.
    #[error(transparent)]
    Environment(#[from] floatproof_environment::Error),
    /// A macro cannot become an input.
    #[error("cannot make the macro `{name}` symbolic: {reason}")]
    SymbolicMacro {
        /// The macro.
        name: String,
        /// What is wrong.
        reason: String,
    },
    /// The temporary folder cannot be used.
    #[error("cannot write a temporary file: {0}; set TMPDIR to a folder with room")]
    Scratch(io::Error),
    /// A setup function needs arguments.
    #[error(
        "the setup function `{0}` has parameters; give its arguments, as in `{0}(&filter, 0.5)`"
    )]
    SetupHasParameters(String),
}

fn hint(similar: &Option<String>) -> String {
    match similar {
        Some(name) => format!("; did you mean `{name}`?"),
        None => "; check the name, and that its file is among the sources".to_owned(),
    }
}

fn flags_of(lender: &Option<PathBuf>) -> String {
    lender
        .as_ref()
        .map_or("none of its flags".to_owned(), |it| format!("the flags of {}", it.display()))
}

/// The first few names, and how many are left.
pub(crate) fn listed(names: &[String]) -> String {
    const SHOWN: usize = 5;
    let shown: Vec<String> = names.iter().take(SHOWN).map(|name| format!("`{name}`")).collect();
    match names.len() - shown.len() {
        0 => shown.join(", "),
        rest => format!("{} and {rest} more", shown.join(", ")),
    }
}

/// Something that the user should know, though the analysis can go on.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, thiserror::Error)]
pub enum Warning {
    /// The user's build lets the compiler change results.
    #[error(
        "the build may change floating-point results by {0}, so proofs have the condition `strict`"
    )]
    UnsafeMath(String),
    /// The branches that the build's compiler takes do not compile.
    #[error(
        "code that tests `{0}` does not compile with the value that it has in the build, so such \
         tests of the compiler and its options were answered as for clang"
    )]
    ReadAsClang(String),
    /// The database was written for a checkout in another place.
    #[error("the database was written for {}; {} was read in its place", from.display(), to.display())]
    MovedDatabase {
        /// The root that it names.
        from: PathBuf,
        /// The one that was found.
        to: PathBuf,
    },
    /// Some of the database's files are in no known language.
    #[error("the database lists {}, in a language that is not read; their functions have no body", listed(.0))]
    UnreadFiles(Vec<String>),
    /// The database lacks a source.
    #[error("the database does not list {}, so it has {}", path.display(), flags_of(lender))]
    UnlistedFile {
        /// The source.
        path: PathBuf,
        /// The file whose command it borrows.
        lender: Option<PathBuf>,
    },
    /// A later row of a file gives other code, and is left out.
    #[error("the database compiles {} in several ways; only the first counts", .0.display())]
    RepeatedFile(PathBuf),
    /// No run gets past setup.
    #[error("no run of the setup function `{0}` was found that returns, so no input can be tried")]
    EndlessSetup(String),
    /// A symbolic macro plays no part.
    #[error("no analysed code uses the symbolic macro {0}")]
    UnusedMacro(String),
    /// Two files define names that a third uses.
    #[error("both {} and {} define {}; the first counts", used.display(), ignored.display(), listed(names))]
    RivalDefinitions {
        /// The functions and variables.
        names: Vec<String>,
        /// The file whose definitions count.
        used: PathBuf,
        /// The other.
        ignored: PathBuf,
    },
    /// A file that might have supplied callees was left out.
    #[error("{} does not compile, so its functions count as having no body: {reason}", path.display())]
    SkippedFile {
        /// The file.
        path: PathBuf,
        /// The compiler's first error.
        reason: String,
    },
}
