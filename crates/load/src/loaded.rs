//! Compiling the code that the options select.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Instant;

use anyhow::Context;
use floatproof_frontend::{Options, Project, Request, Store, SymbolicMacro};
use floatproof_program::{Check, Condition, FunctionId, Kind, Kinds, Position, Rules};
use floatproof_report::{Place, Sources};

use crate::conditions::{ConditionNames, program_class};
use crate::config::{
    AcceptedLosses, Config, Suppressions, Unmatched, UserAcceptance, UserAssumption, suppressions,
};
use crate::ids::CheckIds;
use crate::options::Code;
use crate::places::FileNames;

/// What ends the compilers early, or spares them.
#[derive(Clone, Debug, Default)]
pub struct CompileLimits {
    /// Set it to end them now.
    pub stop: Arc<AtomicBool>,
    /// When they must have finished.
    pub deadline: Option<Instant>,
    /// Where their output is kept for later runs.
    pub store: Option<Arc<dyn Store>>,
}

/// Code that is ready for the engines.
pub struct Loaded {
    /// The options as they were given.
    pub given: Code,
    /// The same with those of the configuration.
    pub code: Code,
    /// The program, and how it was compiled.
    pub project: Project,
    /// Its entries, its arithmetic and the selected kinds.
    pub rules: Rules,
    /// All that the user says of inputs and results.
    pub assumptions: Vec<UserAssumption>,
    /// The checks that the user accepts.
    pub suppressions: Suppressions,
    /// The names that reports give its checks.
    pub ids: CheckIds,
    /// What the user should know of how it was loaded.
    pub warnings: Vec<String>,
    files: FileNames,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Purpose {
    Checking,
    Measuring,
    Covering,
}

impl Loaded {
    /// Compiles the code for checking `kinds`, or if there are none those of the configuration, or
    /// else the default.
    pub fn for_checking(
        given: &Code,
        kinds: Kinds,
        limits: &CompileLimits,
    ) -> anyhow::Result<Self> {
        let config = Config::find(given)?;
        let chosen = [kinds, config.kinds()].into_iter().find(|kinds| !kinds.is_empty());
        Self::new(given, &config, chosen.unwrap_or(Kinds::DEFAULT), Purpose::Checking, limits)
    }

    /// Compiles the code for measuring its accuracy. The usual exceptions end a run of it.
    pub fn for_measuring(
        given: &Code,
        limits: &CompileLimits,
    ) -> anyhow::Result<(Self, AcceptedLosses)> {
        let config = Config::find(given)?;
        let loaded = Self::new(given, &config, Kinds::DEFAULT, Purpose::Measuring, limits)?;
        let accepted = AcceptedLosses::new(config, &loaded.project.program)?;
        Ok((loaded, accepted))
    }

    /// Compiles the code with the probes of coverage. No exception ends a run of it.
    pub fn for_covering(given: &Code, limits: &CompileLimits) -> anyhow::Result<Self> {
        Self::new(given, &Config::find(given)?, Kinds::NONE, Purpose::Covering, limits)
    }

    fn new(
        given: &Code,
        config: &Config,
        kinds: Kinds,
        purpose: Purpose,
        limits: &CompileLimits,
    ) -> anyhow::Result<Self> {
        let code = config.apply(given)?;
        let mut assumptions = config.assumptions()?;
        assumptions
            .extend(code.assume.iter().map(|expression| UserAssumption::at_each_entry(expression)));
        assumptions.extend(code.ensure.iter().map(|it| UserAssumption::at_each_return(it)));
        let acceptances = config.acceptances(&code);
        let mut request = request(&code, kinds, purpose, &assumptions, &acceptances, limits)?;
        (request.options.objects, request.options.pure_stubs) =
            (config.objects(), config.pure_stubs());
        let project = floatproof_frontend::load(&request)?;
        let mut unmatched = Unmatched::new(config, given, purpose == Purpose::Measuring);
        unmatched.check(&project, &assumptions)?;
        unmatched.check_acceptances(&project, &acceptances)?;
        config.check_callers(&project.program, &mut unmatched)?;

        let (sources, files) = (Sources::default(), FileNames::new(&project.program));
        let ids = CheckIds::new(&project.program, &files, &sources, &assumptions);
        let suppressions =
            suppressions(&project.program, &files, &ids, config, &sources, &mut unmatched)?;
        let (non_finite, flush_to_zero) = (code.non_finite, code.flush_to_zero);
        // Proofs rest on assumptions, so no choice of kinds leaves out whether the code keeps them.
        let kinds = kinds | Kinds::from(Kind::Contract).when(!project.program.contracts.is_empty());
        let mut rules = Rules { kinds, non_finite, flush_to_zero, ..project.rules() };
        for check in suppressions.keys() {
            *rules.suppressed.entry(check.site).or_default() |= check.kind.into();
        }
        let warnings = project.warnings.iter().map(ToString::to_string);
        let warnings = warnings.chain(unmatched.warnings).collect();
        let given = given.clone();
        Ok(Self { given, code, project, rules, assumptions, suppressions, ids, warnings, files })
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

    /// What puts the conditions of proofs into words.
    pub fn condition_names(&self) -> ConditionNames<'_> {
        ConditionNames::new(&self.project.program, &self.rules.accepted)
    }

    /// The accepted conditions, but for those whose whole class is trusted.
    pub fn accepted_by_name(&self) -> BTreeSet<Condition> {
        let trusted: Vec<_> = self.code.trust.iter().map(|&class| program_class(class)).collect();
        self.rules.accepted.iter().copied().filter(|it| !trusted.contains(&it.class())).collect()
    }

    /// A position as reports give it.
    pub fn place(&self, position: Position) -> Place {
        self.files.place(position)
    }
}

fn request(
    code: &Code,
    kinds: Kinds,
    purpose: Purpose,
    assumptions: &[UserAssumption],
    acceptances: &[UserAcceptance],
    limits: &CompileLimits,
) -> anyhow::Result<Request> {
    let macros = code.symbolic_macros.iter().map(|text| symbolic_macro(text));
    Ok(Request {
        sources: code.sources.clone(),
        database: code.database.clone(),
        flags: code.flags.clone(),
        compiler: code.compiler.clone(),
        ignored_flags: code.ignore_flags.clone(),
        functions: code.functions.clone(),
        setup: code.setup.clone(),
        stop: limits.stop.clone(),
        deadline: limits.deadline,
        store: limits.store.clone(),
        options: Options {
            integer_sites: kinds.contains(Kind::Integer),
            contract_sites: purpose != Purpose::Covering,
            probes: purpose == Purpose::Covering,
            fma: code.fma,
            rounding: code.rounding.unwrap_or_default().into(),
            assumptions: assumptions.iter().map(|stated| stated.assumption.clone()).collect(),
            acceptances: acceptances.iter().map(|stated| stated.acceptance.clone()).collect(),
            symbolic_macros: macros.collect::<Result<_, _>>()?,
            ..Options::default()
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
