//! From options to a program and the rules for running it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Context;
use floatproof_frontend::{Options, Project, Request, SymbolicMacro};
use floatproof_program::{Check, FileId, FunctionId, IdVec, Kind, Kinds, Position, Rules, SiteId};
use floatproof_report::{Place, Sources};

use crate::budget::Budget;
use crate::config::{Config, Promise, Suppressions, Unmatched, suppressions};
use crate::describe::site_ids;
use crate::options::Code;

/// Code that is ready for the engines.
pub(crate) struct Loaded {
    /// The options as they were given.
    pub given: Code,
    /// The same with those of the configuration.
    pub code: Code,
    pub project: Project,
    pub rules: Rules,
    /// All that the user says of inputs.
    pub promises: Vec<Promise>,
    pub suppressions: Suppressions,
    /// What the ids of a site's checks are made from.
    pub site_ids: IdVec<SiteId, u64>,
    pub warnings: Vec<String>,
    /// The files as reports name them.
    file_names: IdVec<FileId, String>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Probes {
    With,
    Without,
}

impl Loaded {
    /// Compiles the code for checking `kinds`, or if there are none those of the configuration, or
    /// else the default.
    pub fn for_checking(given: &Code, kinds: Kinds, budget: &Budget) -> anyhow::Result<Self> {
        let config = Config::find(given)?;
        let chosen = [kinds, config.kinds()].into_iter().find(|kinds| !kinds.is_empty());
        Self::new(given, &config, chosen.unwrap_or(Kinds::DEFAULT), Probes::Without, budget)
    }

    /// Compiles the code with the probes of coverage. No exception ends a run of it.
    pub fn for_covering(given: &Code, budget: &Budget) -> anyhow::Result<Self> {
        Self::new(given, &Config::find(given)?, Kinds::NONE, Probes::With, budget)
    }

    fn new(
        given: &Code,
        config: &Config,
        kinds: Kinds,
        probes: Probes,
        budget: &Budget,
    ) -> anyhow::Result<Self> {
        let code = config.apply(given)?;
        let mut promises = config.promises()?;
        promises.extend(code.assume.iter().map(|expression| Promise::at_each_entry(expression)));
        let project =
            floatproof_frontend::load(&request(&code, kinds, probes, &promises, budget)?)?;
        let mut unmatched = Unmatched::new(config, given);
        unmatched.check(&project, &promises)?;

        let (non_finite, flush_to_zero) = (code.non_finite, code.flush_to_zero);
        let mut loaded = Self {
            given: given.clone(),
            code,
            rules: Rules { kinds, non_finite, flush_to_zero, ..project.rules() },
            promises,
            suppressions: Suppressions::new(),
            site_ids: IdVec::new(),
            warnings: project.warnings.iter().map(ToString::to_string).collect(),
            file_names: project.program.files.map(|path| name_from_here(path)),
            project,
        };
        let sources = Sources::default();
        loaded.site_ids = site_ids(&loaded, &sources);
        loaded.suppressions = suppressions(&loaded, config, &sources, &mut unmatched)?;
        for check in loaded.suppressions.keys() {
            *loaded.rules.suppressed.entry(check.site).or_default() |= check.kind.into();
        }
        loaded.warnings.extend(unmatched.warnings);
        Ok(loaded)
    }

    /// The checks that these functions reach in the call graph.
    pub fn checks_of(
        &self,
        roots: impl IntoIterator<Item = FunctionId>,
    ) -> impl Iterator<Item = Check> {
        let program = &self.project.program;
        self.rules.checks_at(program, program.reach(roots).sites(program))
    }

    /// The functions that any entry may call through a pointer that other code has stored.
    pub fn indirect_callees(&self) -> BTreeSet<FunctionId> {
        let roots = self.rules.entries.iter().chain(&self.rules.setup).copied();
        self.project.program.reach(roots).address_taken
    }

    /// A position as reports give it.
    pub fn place(&self, position: Position) -> Place {
        let Position { file, line, column } = position;
        Place { file: self.file_names[file].clone(), line, column }
    }
}

fn request(
    code: &Code,
    kinds: Kinds,
    probes: Probes,
    promises: &[Promise],
    budget: &Budget,
) -> anyhow::Result<Request> {
    let macros = code.symbolic_macros.iter().map(|text| symbolic_macro(text));
    Ok(Request {
        sources: code.sources.clone(),
        database: code.database.clone(),
        flags: code.flags.clone(),
        functions: code.functions.clone(),
        setup: code.setup.clone(),
        stop: budget.interrupted.clone(),
        deadline: budget.deadline,
        options: Options {
            integer_sites: kinds.contains(Kind::Integer),
            probes: probes == Probes::With,
            fma: code.fma,
            rounding: code.rounding.unwrap_or_default().into(),
            assumptions: promises.iter().map(|promise| promise.assumption.clone()).collect(),
            symbolic_macros: macros.collect::<Result<_, _>>()?,
        },
    })
}

fn symbolic_macro(text: &str) -> anyhow::Result<SymbolicMacro> {
    let parts = text.split_once(':').map(|(name, c_type)| (name.trim(), c_type.trim()));
    let (name, c_type) =
        parts.filter(|(name, c_type)| !name.is_empty() && !c_type.is_empty()).with_context(
            || format!("the symbolic macro `{text}` needs a name and a type, as in GAIN:float"),
        )?;
    Ok(SymbolicMacro { name: name.into(), c_type: c_type.into() })
}

/// A path relative to the current folder, if it lies there.
pub(crate) fn name_from_here(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_else(|_| PathBuf::from("."));
    let real = path.canonicalize().unwrap_or_else(|_| path.into());
    let inside = path.strip_prefix(&here).or_else(|_| real.strip_prefix(&here));
    inside.unwrap_or(path).display().to_string()
}
