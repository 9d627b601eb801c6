//! What the user states and the code itself may break, as tests that raise `contract`.
//!
//! | Statement | Tested |
//! |---|---|
//! | what is ensured | at the entry's return |
//! | an assumption of an entry | before each direct call of it |
//! | an assumption on globals alone | at the return of each entry that may write them |
//! | the same on a volatile global | at each write, since it is assumed at each read |
//!
//! A global may be out of its range for a moment, as before it is clamped. So a write only notes
//! whether it broke the assumption, and the test at the return blames the last one that did.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_program::{
    BlockId, Body, Callee, Constant, Contract, ContractPoint, FunctionId, Global, GlobalId,
    GlobalRole, Op, Operation, Position, Program, Site, SiteId, Terminator, Type, ValueId,
};

use super::checker::Uses;
use super::insert::{Failure, Test, dry_run, with_tests};
use super::scope::Scope;
use super::syntax::Expression;
use super::writes::{Write, Writes};

/// An assumption with more conjuncts than this is not tested at each write, which would take much code.
const MOST_CONJUNCTS: usize = 32;
static TRUE: Expression<'static> = Expression::Number("1");
static FALSE: Expression<'static> = Expression::Number("0");

/// An assumption that has a meaning at an entry.
pub(super) struct Stated<'a> {
    /// Its index among the user's statements.
    pub index: usize,
    pub expression: &'a Expression<'a>,
    pub entry: FunctionId,
    pub scope: &'a Scope<'a>,
    pub uses: Uses,
    /// Whether it is stated of every entry.
    pub is_general: bool,
}

/// An assumption on globals that an entry must leave true.
pub(super) struct Invariant<'a> {
    conditions: Vec<&'a Expression<'a>>,
    /// The static that holds the number of the write to blame.
    note: GlobalId,
    /// The sites of those writes.
    sites: Vec<SiteId>,
    /// The site for the writes that are not seen.
    unseen: Option<SiteId>,
}

/// Adds the site of a contract, unless a copy of the same code has it.
pub(super) fn site(
    program: &mut Program,
    function: FunctionId,
    position: Position,
    contract: Contract,
) -> SiteId {
    let function = program.functions[function].name.clone();
    let here = program.contracts.iter().filter(|(id, _)| program.sites[**id].position == position);
    let is_same = |(id, it): &(&SiteId, &Contract)| {
        **it == contract && program.sites[**id].function == function
    };
    if let Some((&known, _)) = here.clone().find(is_same) {
        return known;
    }
    let (operation, ordinal) = (Operation::Contract, here.count() as u32);
    let (ty, kinds) = (Type::BOOL, operation.kinds());
    let id = program.sites.push(Site {
        position,
        ordinal,
        function,
        operation,
        ty,
        kinds,
        ends_run: true,
    });
    program.contracts.insert(id, contract);
    id
}

/// The tests that go into the bodies of functions, and the invariants of each entry.
#[derive(Default)]
pub(super) struct Guards<'a> {
    tests: BTreeMap<FunctionId, Vec<(BlockId, usize, Test<'a>)>>,
    invariants: BTreeMap<FunctionId, Vec<Invariant<'a>>>,
}

impl<'a> Guards<'a> {
    /// Tests these assumptions at the code's own calls and writes. Returns what is left for the
    /// returns of the entries.
    pub fn insert(
        program: &mut Program,
        stated: &'a [Stated<'a>],
        volatile: &BTreeSet<GlobalId>,
    ) -> BTreeMap<FunctionId, Vec<Invariant<'a>>> {
        let mut guards = Self::default();
        let (on_globals, on_calls): (Vec<&Stated>, _) =
            stated.iter().partition(|it| it.is_general && !it.uses.variables);
        guards.at_calls(program, &on_calls, volatile);
        // Statics of one name in several files are not the same globals.
        let mut groups: BTreeMap<_, Vec<&Stated>> = BTreeMap::new();
        for it in on_globals {
            groups.entry((it.index, &it.uses.globals)).or_default().push(it);
        }
        groups.values().for_each(|group| guards.at_writes(program, group, volatile));
        for (id, mut tests) in guards.tests {
            tests.sort_by_key(|&(block, index, _)| (block, index));
            program.functions[id].body = with_tests(program, &program.functions[id].body, tests);
        }
        guards.invariants
    }

    fn add(&mut self, function: FunctionId, block: BlockId, index: usize, test: Test<'a>) {
        self.tests.entry(function).or_default().push((block, index, test));
    }

    fn at_calls(
        &mut self,
        program: &mut Program,
        stated: &[&Stated<'a>],
        volatile: &BTreeSet<GlobalId>,
    ) {
        let entries: BTreeSet<FunctionId> = stated.iter().map(|it| it.entry).collect();
        let mut calls: BTreeMap<FunctionId, Vec<_>> = BTreeMap::new();
        for (caller, function) in program.functions.enumerated() {
            for (id, block) in function.body.blocks.enumerated() {
                for (index, step) in block.instructions.iter().enumerate() {
                    if let (Op::Call(Callee::Direct(callee), arguments), Some(position)) =
                        (&step.op, step.position)
                        && entries.contains(callee)
                    {
                        calls.entry(*callee).or_default().push((
                            caller,
                            id,
                            index,
                            position,
                            arguments.clone(),
                        ));
                    }
                }
            }
        }
        for it in stated {
            let Some(calls) = calls.get(&it.entry) else { continue };
            let (conditions, _) = it.conjuncts(program, volatile);
            for (caller, block, index, position, arguments) in
                calls.iter().filter(|_| !conditions.is_empty())
            {
                let contract =
                    Contract { statement: it.index, point: ContractPoint::Call(it.entry) };
                let failure = Failure::Breach(site(program, *caller, *position, contract));
                self.add(
                    *caller,
                    *block,
                    *index,
                    test(it.scope, arguments.clone(), conditions.clone(), failure),
                );
            }
        }
    }

    /// `group` is one assumption at each entry where it means the same.
    fn at_writes(
        &mut self,
        program: &mut Program,
        group: &[&Stated<'a>],
        volatile: &BTreeSet<GlobalId>,
    ) {
        let first = group[0];
        let writes = Writes::of(program, &first.uses);
        if writes.direct.is_empty() && writes.indirect.is_empty() {
            return;
        }
        let contract = Contract { statement: first.index, point: ContractPoint::Write };
        let (conditions, on_reads) = first.conjuncts(program, volatile);
        for &Write { function, block, index, position, store } in &writes.direct {
            let Some((address, value)) = store else { continue };
            let own = Vec::from_iter(on_reads.iter().filter(|it| it.0 == address).map(|it| it.1));
            if !own.is_empty() {
                let failure = Failure::Breach(site(program, function, position, contract));
                let test =
                    Test { just_read: Some(value), ..test(first.scope, Vec::new(), own, failure) };
                self.add(function, block, index + 1, test);
            }
        }
        if conditions.is_empty() {
            return;
        }
        let note = add_note(program);
        let is_small = conditions.len() <= MOST_CONJUNCTS && on_reads.is_empty();
        let noted = if is_small { first.expression } else { &FALSE };
        let mut sites = Vec::new();
        for &Write { function, block, index, position, .. } in &writes.direct {
            sites.push(site(program, function, position, contract));
            let failure = Failure::Note(note, sites.len());
            self.add(
                function,
                block,
                index + 1,
                test(first.scope, Vec::new(), vec![noted], failure),
            );
        }
        for it in group {
            let reached = program.reach([it.entry]).functions;
            let position = program.functions[it.entry].position;
            let unseen = position.filter(|_| !reached.is_disjoint(&writes.indirect));
            let unseen = unseen.map(|position| site(program, it.entry, position, contract));
            if unseen.is_some() || writes.direct.iter().any(|it| reached.contains(&it.function)) {
                let invariant = Invariant {
                    conditions: conditions.clone(),
                    note,
                    sites: sites.clone(),
                    unseen,
                };
                self.invariants.entry(it.entry).or_default().push(invariant);
            }
        }
    }
}

impl<'a> Stated<'a> {
    /// The conjuncts that read no volatile global, and those that read one such address alone.
    fn conjuncts(
        &self,
        program: &Program,
        volatile: &BTreeSet<GlobalId>,
    ) -> (Vec<&'a Expression<'a>>, Vec<(Constant, &'a Expression<'a>)>) {
        if self.uses.globals.is_disjoint(volatile) {
            return (self.expression.conjuncts(), Vec::new());
        }
        let (mut plain, mut on_reads) = (Vec::new(), Vec::new());
        for part in self.expression.conjuncts() {
            let types = &program.functions[self.entry].parameters;
            let uses = dry_run(program, self.scope, types, part).unwrap_or_default();
            if uses.globals.is_disjoint(volatile) {
                plain.push(part);
            } else {
                on_reads.extend(uses.sole_address().map(|address| (address, part)));
            }
        }
        (plain, on_reads)
    }
}

fn test<'a>(
    scope: &'a Scope<'a>,
    scalars: Vec<ValueId>,
    conditions: Vec<&'a Expression<'a>>,
    failure: Failure<'a>,
) -> Test<'a> {
    Test { scope, scalars, just_read: None, conditions, failure }
}

fn add_note(program: &mut Program) -> GlobalId {
    let name = format!("(last write {})", program.contracts.len());
    let source_type = Some(program.plain_type(Type::Int(32)));
    program.globals.push(Global {
        symbol: name.clone(),
        name,
        unit: None,
        role: GlobalRole::Evolving,
        size: Some(4),
        external: false,
        constant: false,
        initial: Some(Vec::new()),
        source_type,
        position: None,
    })
}

/// An entry's body with the tests at its returns. The parameters have the values of the call there.
pub(super) fn with_return_tests(
    program: &Program,
    body: &Body,
    (scope, invariants): (&Scope<'_>, &[Invariant<'_>]),
    (with_result, ensured): (&Scope<'_>, &[(&Expression<'_>, SiteId)]),
) -> Body {
    let forget = |it: &Invariant| test(scope, Vec::new(), vec![&TRUE], Failure::Note(it.note, 0));
    let mut tests = Vec::from_iter(invariants.iter().map(|it| (Body::ENTRY, 0, forget(it))));
    for (id, block) in body.blocks.enumerated() {
        let Terminator::Return(results) = &block.terminator else { continue };
        let scalars = [&body.blocks[Body::ENTRY].parameters[..], results].concat();
        let kept = invariants.iter().map(|it| {
            test(
                scope,
                Vec::new(),
                it.conditions.clone(),
                Failure::Blame(it.note, &it.sites, it.unseen),
            )
        });
        let ensured = ensured.iter().map(|&(condition, site)| {
            test(with_result, scalars.clone(), vec![condition], Failure::Breach(site))
        });
        tests.extend(kept.chain(ensured).map(|test| (id, block.instructions.len(), test)));
    }
    with_tests(program, body, tests)
}
