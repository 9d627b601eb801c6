//! `floatproof.toml`: finding it, reading it, and joining it with the command line.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::Range;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow};
use floatproof_environment::most_similar;
use floatproof_program::Kinds;
use floatproof_report::{ConditionClass, read_text};
use serde::{Deserialize, Deserializer};
use toml::{Spanned, Value};

use crate::kinds::{Faults, parse_kinds};
use crate::options::{Code, Rounding};
use crate::places::name_from_here;

/// The name that is looked for.
pub const CONFIG_FILE: &str = "floatproof.toml";
/// The newest version of the format. Files without one are of version 1.
pub(crate) const VERSION: u32 = 1;
const MAX_BYTES: u64 = 16 << 20;

/// A configuration file. The default stands for none.
#[derive(Default)]
pub struct Config {
    /// The file as messages name it.
    name: String,
    /// What its paths are relative to.
    pub(super) folder: PathBuf,
    text: String,
    pub(super) content: Content,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Content {
    #[serde(rename = "version")]
    _version: u32,
    sources: Vec<Spanned<String>>,
    database: Option<PathBuf>,
    flags: Vec<String>,
    compiler: Option<String>,
    ignore_flags: Vec<String>,
    link: Vec<String>,
    setup: Vec<String>,
    step: Vec<String>,
    kinds: KindNames,
    non_finite: bool,
    rounding: Option<Rounding>,
    flush_to_zero: bool,
    fma: bool,
    symbolic_macros: Vec<String>,
    trust: Vec<ConditionClass>,
    pub ensure: Vec<Spanned<String>>,
    pub accept: Vec<Accept>,
    pub globals: Table,
    pub functions: BTreeMap<Spanned<String>, Table>,
    pub stubs: BTreeMap<Spanned<String>, Table>,
    pub objects: BTreeMap<Spanned<String>, Object>,
    pub suppress: Vec<Spanned<Suppression>>,
}

/// A table of `PATH = [LOW, HIGH]`, `PATH = VALUE` and `assume = ["EXPRESSION"]`. That of a function
/// may have `separate = ["PARAMETER"]` and `ensure = ["EXPRESSION"]` too.
pub(super) type Table = BTreeMap<Spanned<String>, Value>;

/// One `[[accept]]`: conditions on globals, on stubs and on the build.
#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(super) struct Accept {
    pub separate: Vec<Spanned<String>>,
    pub owned: Vec<Spanned<String>>,
    pub stubs: Vec<Spanned<String>>,
    pub function_pointers: bool,
    pub strict: bool,
}

/// One `[objects.TYPE]`.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Object {
    pub constructors: Option<Vec<String>>,
    pub methods: Option<Vec<String>>,
}

/// One `[[suppress]]`. A check must match all that it gives.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Suppression {
    pub id: Option<String>,
    pub file: Option<String>,
    pub function: Option<String>,
    pub line: Option<u32>,
    pub kinds: Option<Faults>,
    pub reason: String,
}

/// A list of the names that `--kinds` takes.
#[derive(Clone, Copy, Default)]
pub(super) struct KindNames(pub Kinds);

impl<'de> Deserialize<'de> for KindNames {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let names = Vec::<String>::deserialize(input)?;
        let add = |all, name: &String| Ok::<_, String>(all | parse_kinds(name)?);
        names.iter().try_fold(Kinds::NONE, add).map(Self).map_err(serde::de::Error::custom)
    }
}

impl<'de> Deserialize<'de> for Faults {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        let names = Vec::<String>::deserialize(input)?;
        Faults::parse(names.iter().map(String::as_str)).map_err(serde::de::Error::custom)
    }
}

impl Config {
    /// The file that the options name, or else the nearest one in the current folder or above.
    pub fn find(code: &Code) -> anyhow::Result<Self> {
        let here = std::env::current_dir().context("cannot find the current folder")?;
        let nearest = || here.ancestors().map(|it| it.join(CONFIG_FILE)).find(|it| it.is_file());
        match code.config.as_ref().map(|path| here.join(path)).or_else(nearest) {
            Some(path) if !code.no_config => Self::read(&path),
            _ => Ok(Self::default()),
        }
    }

    fn read(path: &Path) -> anyhow::Result<Self> {
        #[derive(Deserialize)]
        struct Versioned {
            version: Option<Spanned<u32>>,
        }

        let name = name_from_here(path);
        let text = read_text(path, MAX_BYTES).map_err(|error| match error.kind() {
            std::io::ErrorKind::FileTooLarge => {
                anyhow!("{name} is larger than the limit of 16 MiB")
            }
            _ => anyhow!("cannot read {name}: {error}"),
        })?;
        let folder = path.parent().unwrap_or(path).into();
        let mut config = Self { name, folder, text, content: Content::default() };
        let Versioned { version } = config.parse()?;
        if let Some(version) = version.filter(|version| *version.get_ref() > VERSION) {
            let message = format!("this floatproof reads version {VERSION}; install a newer one");
            return Err(config.error(version.span(), message));
        }
        config.content = config.parse()?;
        Ok(config)
    }

    fn parse<'a, T: Deserialize<'a>>(&'a self) -> anyhow::Result<T> {
        toml::from_str(&self.text).map_err(|error| {
            self.error(error.span().unwrap_or_default(), with_suggestion(error.message()))
        })
    }

    /// `floatproof.toml:12`
    fn line(&self, span: &Range<usize>) -> String {
        let before = self.text.get(..span.start).unwrap_or_default();
        format!("{}:{}", self.name, before.matches('\n').count() + 1)
    }

    pub(super) fn error(&self, span: Range<usize>, message: impl Display) -> anyhow::Error {
        anyhow!("{}: {message}", self.line(&span))
    }

    /// Whether the file says what the sources are.
    pub fn lists_sources(&self) -> bool {
        !self.content.sources.is_empty() || self.content.database.is_some()
    }

    /// The kinds that the file selects, if any.
    pub(crate) fn kinds(&self) -> Kinds {
        self.content.kinds.0
    }

    /// The options with the file's added. Sources, entries and single values that the command
    /// line gives replace those of the file; other lists follow them.
    pub(crate) fn apply(&self, given: &Code) -> anyhow::Result<Code> {
        let (file, mut code) = (&self.content, given.clone());
        if code.sources.is_empty() {
            for pattern in &file.sources {
                code.sources.extend(self.matching_files(pattern)?);
            }
        }
        if code.functions.is_empty() {
            code.functions.clone_from(&file.step);
        }
        code.database = code.database.or(file.database.as_ref().map(|it| self.folder.join(it)));
        code.compiler = code.compiler.or(file.compiler.clone());
        code.ignore_flags.extend(file.ignore_flags.iter().cloned());
        code.rounding = code.rounding.or(file.rounding);
        code.non_finite |= file.non_finite;
        code.flush_to_zero |= file.flush_to_zero;
        code.fma |= file.fma;
        code.trust.extend(&file.trust);
        code.trust.sort();
        code.trust.dedup();
        code.flags.splice(..0, self.anchored(&file.flags));
        code.link.splice(..0, self.anchored(&file.link));
        code.setup.retain(|name| !file.setup.contains(name));
        code.setup.splice(..0, file.setup.iter().cloned());
        code.symbolic_macros.retain(|name| !file.symbolic_macros.contains(name));
        code.symbolic_macros.splice(..0, file.symbolic_macros.iter().cloned());
        Ok(code)
    }

    fn matching_files(&self, pattern: &Spanned<String>) -> anyhow::Result<Vec<PathBuf>> {
        let text = pattern.get_ref();
        if self.folder.join(text).is_file() {
            return Ok(vec![self.folder.join(text)]);
        }
        let folder = PathBuf::from(glob::Pattern::escape(&self.folder.to_string_lossy()));
        let paths = glob::glob(&folder.join(text).to_string_lossy());
        let files: Vec<PathBuf> = paths.into_iter().flatten().flatten().collect();
        if files.is_empty() {
            return Err(self.error(pattern.span(), format!("`{text}` matches no file")));
        }
        Ok(files)
    }

    /// Flags whose paths lead to the same files from any folder.
    fn anchored(&self, flags: &[String]) -> Vec<String> {
        const TAKE_NAMES: &str =
            "-D -U -l -x -F -p --cfg --features --package --exclude --bin --profile --target";
        let anchor = |(flag, before): (&String, &str)| {
            let joined = ["-I", "-L", "-isystem", "-iquote"].into_iter();
            let (option, path) = joined
                .filter_map(|option| Some((option, flag.strip_prefix(option)?)))
                .next()
                .unwrap_or(("", flag));
            let whole = self.folder.join(path);
            let is_name = TAKE_NAMES.split(' ').any(|it| it == before);
            let is_path = !is_name && !path.is_empty() && !path.starts_with('-') && whole.exists();
            if is_path { format!("{option}{}", whole.display()) } else { flag.clone() }
        };
        flags
            .iter()
            .zip([""].into_iter().chain(flags.iter().map(String::as_str)))
            .map(anchor)
            .collect()
    }
}

/// Serde's "unknown field `a`, expected one of `b`, `c`" with the likeliest of those first.
fn with_suggestion(message: &str) -> String {
    let mut quoted = message.split('`').skip(1).step_by(2);
    let misspelt = quoted.next().filter(|_| message.starts_with("unknown "));
    let what = if message.starts_with("unknown field") { "key" } else { "value" };
    match misspelt.and_then(|wrong| Some((wrong, most_similar(wrong, quoted)?))) {
        Some((wrong, right)) => format!("unknown {what} `{wrong}`; did you mean `{right}`?"),
        None => message.trim_end().replacen("unknown field", "unknown key", 1),
    }
}
