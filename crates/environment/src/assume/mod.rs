//! The user's assumptions, as tests in the program that end a run with `Stop::Assumption`.
//!
//! A test that is left out only lets more runs through, so it can never make a proof false. One
//! that is put in the wrong place can: an entry's test must not hold when other code calls it.

mod addresses;
mod checker;
mod contracts;
mod expressions;
mod fault;
mod insert;
mod lvalues;
mod numbers;
mod pure;
mod scope;
mod syntax;
mod writes;

use std::collections::{BTreeMap, BTreeSet};

use floatproof_program::{
    Body, Constant, Contract, ContractPoint, Function, FunctionId, GlobalId, Op, Program, SiteId,
    Terminator, Type, UnitId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use self::checker::Uses;
use self::contracts::{Guards, Stated, with_return_tests};
use self::fault::{Fault, Misfit};
use self::insert::{
    Failure, Test, dry_run, insert_everywhere, used_functions, volatile_globals, with_tests,
};
use self::numbers::is_standard_function;
pub use self::scope::Constants;
use self::scope::{Scope, standard_constant};
use self::syntax::Expression;
use crate::{Assumption, Error, Subject, name_matches, pattern, stubs};

/// An assumption that holds nowhere, because its function or one of its names does not exist.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct UnusedAssumption {
    /// Its index in [`crate::Configuration::assumptions`].
    pub index: usize,
    /// What is missing.
    pub reason: String,
    /// The name that may be meant.
    pub similar: Option<String>,
}

/// For each address, the conjuncts that read nothing else: the index of the assumption and the
/// conjunct's own, with the unit in which its names were found.
type OnReads = FxHashMap<Constant, BTreeMap<(usize, usize), UnitId>>;

/// What is ensured at a return, and its site.
type Ensured<'a> = (&'a Expression<'a>, SiteId);

/// The assumptions of one load, and what has become of each.
pub(crate) struct Assumptions<'a> {
    given: &'a [Assumption],
    parsed: Vec<Expression<'a>>,
    fates: Vec<Fate>,
    /// The globals that the program reads as volatile.
    volatile: BTreeSet<GlobalId>,
    /// The bodies of library functions that count as stubs.
    stand_ins: BTreeSet<FunctionId>,
    /// Whether contracts are tested too.
    has_contracts: bool,
}

/// What has become of an assumption so far.
#[derive(Clone)]
enum Fate {
    /// No function that it is about has been met.
    Untried,
    /// It has had no meaning anywhere; this is the most helpful reason.
    Unfit(Misfit),
    Used,
}

/// The functions of the program that some statements call, which must be linked for them.
pub fn called_functions(given: &[Assumption]) -> BTreeSet<&str> {
    let parsed = given.iter().filter_map(|it| Expression::parse(&it.expression).ok());
    parsed.flat_map(|it| it.calls()).filter(|name| !is_standard_function(name)).collect()
}

fn malformed(assumption: &Assumption, reason: String) -> Error {
    Error::Assumption { expression: assumption.expression.chars().take(200).collect(), reason }
}

impl<'a> Assumptions<'a> {
    pub fn parse(given: &'a [Assumption]) -> Result<Self, Error> {
        let parse = |it: &'a Assumption| {
            Expression::parse(&it.expression).map_err(|why| malformed(it, why))
        };
        let parsed = given.iter().map(parse).collect::<Result<_, _>>()?;
        Ok(Self {
            given,
            parsed,
            fates: vec![Fate::Untried; given.len()],
            volatile: BTreeSet::new(),
            stand_ins: BTreeSet::new(),
            has_contracts: false,
        })
    }

    /// Says whether contracts are tested too.
    pub fn with_contracts(self, has_contracts: bool) -> Self {
        Self { has_contracts, ..self }
    }

    /// Lets those about stubs apply to these functions too, which the sources do not define either.
    pub fn also_on(self, stand_ins: &BTreeSet<FunctionId>) -> Self {
        Self { stand_ins: stand_ins.clone(), ..self }
    }

    /// The globals that they name.
    pub fn globals(&self, program: &Program) -> BTreeSet<GlobalId> {
        let names: FxHashSet<&str> = self.parsed.iter().flat_map(Expression::names).collect();
        let is_named = |name: &str| crate::spellings(name, name).any(|it| names.contains(it));
        program.globals.ids().filter(|&id| is_named(&program.globals[id].name)).collect()
    }

    /// Puts the tests in. An entry that other code uses too is replaced by a copy with its tests.
    pub fn apply(
        mut self,
        program: &mut Program,
        setup: &[FunctionId],
        entries: &mut [FunctionId],
        constants: impl Fn(BTreeSet<UnitId>, &BTreeSet<&str>) -> BTreeMap<UnitId, Constants>,
    ) -> Result<Vec<UnusedAssumption>, Error> {
        if self.given.is_empty() {
            return Ok(Vec::new());
        }
        let open = self.open_names(program);
        let units = entries.iter().map(|&id| program.functions[id].unit);
        let constants = constants(units.filter(|_| !open.is_empty()).collect(), &open);
        let mut copies = pure::Copies::default();
        for assumption in self.given {
            for name in called_functions(std::slice::from_ref(assumption)) {
                copies.add(program, name).map_err(|why| malformed(assumption, why))?;
            }
        }
        self.at_stubs(program, &constants)?;
        let used = used_functions(program);
        self.volatile = volatile_globals(program);
        let mut on_reads = FxHashMap::default();
        let owners = Vec::from_iter(entries.iter().map(|&id| program.functions[id].symbol.clone()));
        let scope = |(&id, owner)| {
            let Function { source_parameters, unit, .. } = &program.functions[id];
            let (variables, constants) = (source_parameters.clone(), constants.get(unit));
            Scope { variables, noun: "parameter", owner, unit: *unit, constants }
        };
        let scopes =
            Vec::from_iter(entries.iter().zip(owners.iter().map(String::as_str)).map(scope));
        let parsed = self.parsed.clone();
        let mut stated = Vec::new();
        for (&entry, scope) in entries.iter().zip(&scopes) {
            stated.extend(self.stated_of(program, entry, scope, &parsed)?);
        }
        let guarded = if self.has_contracts { &stated[..] } else { &[] };
        let mut invariants = Guards::insert(program, guarded, &self.volatile);
        for (entry, scope) in entries.iter_mut().zip(&scopes) {
            let own = stated.iter().filter(|it| it.entry == *entry);
            let mut body = self.at_entry(program, *entry, scope, own.collect(), &mut on_reads);
            let (with_result, ensured) = self.ensured_by(program, *entry, scope, &parsed)?;
            let invariants = invariants.remove(entry).unwrap_or_default();
            if !invariants.is_empty() || !ensured.is_empty() {
                let so_far = body.as_ref().unwrap_or(&program.functions[*entry].body);
                let (kept, ensured) = ((scope, &invariants[..]), (&with_result, &ensured[..]));
                body = Some(with_return_tests(program, so_far, kept, ensured));
            }
            let Some(body) = body else { continue };
            if used.contains(entry) || setup.contains(entry) {
                *entry = program.functions.push(program.functions[*entry].clone());
            }
            program.functions[*entry].body = body;
        }
        self.after_volatile_reads(program, &constants, &on_reads);
        let unused = self.fates.iter().enumerate().filter_map(|(index, fate)| {
            let Misfit { reason, similar } = match fate {
                Fate::Untried => self.no_subject(index, program, entries),
                Fate::Unfit(misfit) => misfit.clone(),
                Fate::Used => return None,
            };
            Some(UnusedAssumption { index, reason, similar })
        });
        Ok(unused.collect())
    }

    /// The names that are no variables, so that the compiler must be asked for their values.
    fn open_names(&self, program: &Program) -> BTreeSet<&'a str> {
        let parameters = program.functions.iter().flat_map(|it| &it.source_parameters);
        let globals = program.globals.iter().map(|it| it.name.as_str());
        let variables: FxHashSet<&str> =
            parameters.map(|it| it.name.as_str()).chain(globals).chain(["result"]).collect();
        let names = self.parsed.iter().flat_map(Expression::names);
        names
            .filter(|name| !variables.contains(name) && standard_constant(name).is_none())
            .collect()
    }

    /// What an assumption depends on in a scope whose scalars have these types; `None` if it has no
    /// meaning there.
    fn try_out(
        &mut self,
        index: usize,
        program: &Program,
        scope: &Scope<'_>,
        types: &[Type],
    ) -> Result<Option<Uses>, Error> {
        let fate = &mut self.fates[index];
        match dry_run(program, scope, types, &self.parsed[index]) {
            Ok(uses) => {
                *fate = Fate::Used;
                return Ok(Some(uses));
            }
            Err(Fault::Malformed(reason)) => return Err(malformed(&self.given[index], reason)),
            Err(Fault::Misfit(misfit)) => {
                if let Fate::Untried | Fate::Unfit(Misfit { similar: None, .. }) = fate {
                    *fate = Fate::Unfit(misfit);
                }
            }
        }
        Ok(None)
    }

    /// Why an assumption was never tried.
    fn no_subject(&self, index: usize, program: &Program, entries: &[FunctionId]) -> Misfit {
        match &self.given[index].subject {
            Subject::Stub(name) => {
                let stubs = program.functions.iter().filter(|it| it.is_stub());
                let reason = format!("no function without a body is called `{name}`");
                Misfit::unknown_name(reason, name, stubs.map(|it| it.name.as_str()))
            }
            Subject::Entries(name) | Subject::Returns(name) => {
                let name = name.as_deref().unwrap_or_default();
                let names = entries.iter().map(|&id| program.functions[id].name.as_str());
                Misfit::unknown_name(format!("no entry is called `{name}`"), name, names)
            }
        }
    }

    /// The statements that may be of an entry, each with whether it is of all. `pattern_in` gives
    /// the pattern of the subjects that are wanted.
    fn naming(
        &self,
        entry: &Function,
        pattern_in: fn(&Subject) -> Option<&Option<String>>,
    ) -> Result<Vec<(usize, bool)>, Error> {
        let mut found = Vec::new();
        for (index, assumption) in self.given.iter().enumerate() {
            match pattern_in(&assumption.subject) {
                Some(Some(glob)) if !name_matches(&pattern(glob)?, &entry.name, &entry.symbol) => {}
                own => found.extend(own.map(|glob| (index, glob.is_none()))),
            }
        }
        Ok(found)
    }

    /// The assumptions that have a meaning at the start of an entry.
    fn stated_of<'s>(
        &mut self,
        program: &Program,
        entry: FunctionId,
        scope: &'s Scope<'s>,
        parsed: &'s [Expression<'s>],
    ) -> Result<Vec<Stated<'s>>, Error> {
        let (function, mut stated) = (&program.functions[entry], Vec::new());
        let naming =
            self.naming(
                function,
                |it| if let Subject::Entries(glob) = it { Some(glob) } else { None },
            )?;
        for (index, is_general) in naming {
            if let Some(mut uses) = self.try_out(index, program, scope, &function.parameters)? {
                uses.reads.dedup();
                stated.push(Stated {
                    index,
                    expression: &parsed[index],
                    entry,
                    scope,
                    uses,
                    is_general,
                });
            }
        }
        Ok(stated)
    }

    /// The scope of an entry's return, and what is ensured there, with the sites.
    fn ensured_by<'s>(
        &mut self,
        program: &mut Program,
        entry: FunctionId,
        scope: &Scope<'s>,
        parsed: &'s [Expression<'s>],
    ) -> Result<(Scope<'s>, Vec<Ensured<'s>>), Error> {
        let function = &program.functions[entry];
        let naming =
            self.naming(
                function,
                |it| if let Subject::Returns(glob) = it { Some(glob) } else { None },
            )?;
        let (types, position) =
            ([&function.parameters[..], &function.results].concat(), function.position);
        let mut scope =
            Scope { variables: scope.variables.clone(), noun: "parameter, `result`", ..*scope };
        if !naming.is_empty() {
            // A parameter of that name hides it.
            scope
                .variables
                .extend(stubs::variables(program, entry).pop().filter(|it| it.name == "result"));
        }
        let mut ensured = Vec::new();
        for (statement, _) in naming {
            let fits = self.try_out(statement, program, &scope, &types)?.is_some();
            if let Some(position) = position.filter(|_| fits && self.has_contracts) {
                let contract = Contract { statement, point: ContractPoint::Return };
                ensured.push((
                    &parsed[statement],
                    contracts::site(program, entry, position, contract),
                ));
            }
        }
        Ok((scope, ensured))
    }

    /// The entry's body with its tests, if it gets any. Notes the conditions on single globals.
    fn at_entry(
        &self,
        program: &Program,
        entry: FunctionId,
        scope: &Scope<'_>,
        stated: Vec<&Stated<'_>>,
        on_reads: &mut OnReads,
    ) -> Option<Body> {
        let function = &program.functions[entry];
        let mut meaningful = Vec::from_iter(stated.into_iter().map(|it| (it.index, &it.uses)));
        let body = &function.body;
        // A condition on globals that the entry never meets would only clutter its witnesses.
        let mut relevant: BTreeSet<GlobalId> = BTreeSet::new();
        if meaningful.iter().any(|(_, uses)| !uses.globals.is_empty()) {
            relevant = program.reach([entry]).globals;
        }
        let mut chosen = BTreeMap::new();
        while let Some(at) = meaningful.iter().position(|(_, uses)| {
            uses.variables || uses.globals.is_empty() || !uses.globals.is_disjoint(&relevant)
        }) {
            let (index, uses) = meaningful.swap_remove(at);
            let everywhere = self.given[index].subject == Subject::Entries(None);
            for (number, part) in self.parsed[index].conjuncts().into_iter().enumerate() {
                let uses = dry_run(program, scope, &function.parameters, part).unwrap_or_default();
                // What memory holds says nothing of what a volatile read will give.
                if uses.globals.is_disjoint(&self.volatile) {
                    chosen.insert((index, number), part);
                } else if let Some(address) = uses.sole_address().filter(|_| everywhere) {
                    on_reads
                        .entry(address)
                        .or_default()
                        .entry((index, number))
                        .or_insert(scope.unit);
                }
            }
            relevant.extend(&uses.globals);
        }
        let conditions = chosen.values().copied().collect();
        let scalars = body.blocks[Body::ENTRY].parameters.clone();
        let test = Test { scope, scalars, just_read: None, conditions, failure: Failure::Stop };
        (!chosen.is_empty()).then(|| with_tests(program, body, vec![(Body::ENTRY, 0, test)]))
    }

    /// Puts the conditions on each stub before its return.
    fn at_stubs(
        &mut self,
        program: &mut Program,
        constants: &BTreeMap<UnitId, Constants>,
    ) -> Result<(), Error> {
        for id in program.functions.ids() {
            if !program.functions[id].is_stub() && !self.stand_ins.contains(&id) {
                continue;
            }
            let variables = stubs::variables(program, id);
            let stub = &program.functions[id];
            let scope = Scope {
                variables,
                noun: "argument, `result`",
                owner: "",
                unit: stub.unit,
                constants: constants.get(&stub.unit),
            };
            let (types, mut chosen) = ([&stub.parameters[..], &stub.results].concat(), Vec::new());
            for (index, assumption) in self.given.iter().enumerate() {
                if let Subject::Stub(name) = &assumption.subject
                    && name_matches(&pattern(name)?, &stub.name, &stub.symbol)
                {
                    chosen.extend(self.try_out(index, program, &scope, &types)?.map(|_| index));
                }
            }
            if chosen.is_empty() {
                continue;
            }
            let arguments = &stub.body.blocks[Body::ENTRY].parameters;
            let tests = stub.body.blocks.enumerated().filter_map(|(block_id, block)| {
                let Terminator::Return(results) = &block.terminator else { return None };
                let test = Test {
                    scope: &scope,
                    scalars: [&arguments[..], results].concat(),
                    just_read: None,
                    conditions: chosen.iter().map(|&index| &self.parsed[index]).collect(),
                    failure: Failure::Stop,
                };
                Some((block_id, block.instructions.len(), test))
            });
            program.functions[id].body = with_tests(program, &stub.body, tests.collect());
        }
        Ok(())
    }

    /// A volatile global changes by itself, so a condition on it alone holds at each read.
    fn after_volatile_reads(
        &self,
        program: &mut Program,
        constants: &BTreeMap<UnitId, Constants>,
        on_reads: &OnReads,
    ) {
        let units: BTreeSet<UnitId> =
            on_reads.values().flat_map(|tests| tests.values().copied()).collect();
        let scope = |unit| Scope {
            variables: Vec::new(),
            noun: "",
            owner: "",
            unit,
            constants: constants.get(&unit),
        };
        let scopes: BTreeMap<_, _> = units.into_iter().map(|unit| (unit, scope(unit))).collect();
        let parts: Vec<_> = self.parsed.iter().map(Expression::conjuncts).collect();
        insert_everywhere(program, |body, op, results| {
            let &Op::Load { address, volatile: true } = op else { return Vec::new() };
            let tests = body.values[address].constant.and_then(|address| on_reads.get(&address));
            let tests = tests.into_iter().flatten();
            tests
                .map(|(&(index, number), unit)| Test {
                    scope: &scopes[unit],
                    scalars: Vec::new(),
                    just_read: Some(results[0]),
                    conditions: vec![parts[index][number]],
                    failure: Failure::Stop,
                })
                .collect()
        });
    }
}
