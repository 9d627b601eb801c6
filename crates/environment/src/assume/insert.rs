//! Putting tests into finished bodies.

use std::collections::BTreeSet;

use floatproof_program::{
    BlockId, Body, Builder, Callee, Constant, Edge, FunctionId, GlobalId, Op, Program, SiteId,
    Stop, Terminator, Type, ValueId,
};
use rustc_hash::{FxHashMap, FxHashSet};

use super::checker::{Checker, Uses};
use super::fault::Fault;
use super::scope::Scope;
use super::syntax::Expression;

/// Conditions that must hold at one point.
pub(super) struct Test<'a> {
    pub scope: &'a Scope<'a>,
    pub scalars: Vec<ValueId>,
    pub just_read: Option<ValueId>,
    pub conditions: Vec<&'a Expression<'a>>,
    pub failure: Failure<'a>,
}

/// What a test does where a condition is false.
#[derive(Clone, Copy)]
pub(super) enum Failure<'a> {
    /// It rules the run out.
    Stop,
    /// It raises `contract` at this site.
    Breach(SiteId),
    /// It leaves this number in a static of 32 bits, where it otherwise leaves 0.
    Note(GlobalId, usize),
    /// It raises `contract` at the site whose number, counted from 1, that static holds. For 0 it
    /// does so at the last site, if one is given.
    Blame(GlobalId, &'a [SiteId], Option<SiteId>),
}

impl Failure<'_> {
    /// Writes the code before a test, and returns the block for a condition that is false.
    fn emit(self, program: &Program, code: &mut Builder, passed: BlockId) -> BlockId {
        let note = |code: &mut Builder, id, number: usize| {
            let (address, value) =
                (code.constant(Constant::Global(id, 0)), code.int(32, number as i128));
            code.store(address, value);
        };
        let breach = |code: &mut Builder, site: SiteId| {
            code.block = code.new_block();
            code.position = Some(program.sites[site].position);
            code.push(Op::Breach, &[], Some(site));
            code.jump(passed, &[]);
            code.position = None;
            code.block
        };
        let start = code.block;
        let broken = match self {
            Failure::Stop => {
                let broken = code.new_block();
                code.draft.body.blocks[broken].terminator = Terminator::Stop(Stop::Assumption);
                broken
            }
            Failure::Breach(site) => breach(code, site),
            Failure::Note(id, number) => {
                note(code, id, 0);
                code.block = code.new_block();
                note(code, id, number);
                code.jump(passed, &[]);
                code.block
            }
            Failure::Blame(id, sites, otherwise) => {
                let cases =
                    (1..).zip(sites).map(|(number, &site)| (number, Edge::to(breach(code, site))));
                let cases = cases.collect();
                let default = Edge::to(otherwise.map_or(passed, |site| breach(code, site)));
                code.block = code.new_block();
                let address = code.constant(Constant::Global(id, 0));
                let value = code.load(address, Type::Int(32));
                code.terminate(Terminator::Switch { value, cases, default });
                code.block
            }
        };
        code.block = start;
        broken
    }
}

impl Test<'_> {
    /// Ends the current block with the test of one condition; `passed` is where runs go on.
    fn emit(
        &self,
        program: &Program,
        code: &mut Builder,
        condition: &Expression<'_>,
        passed: BlockId,
    ) -> Result<Uses, Fault> {
        let broken = self.failure.emit(program, code, passed);
        // The compiled code makes no such read, so its run goes on.
        let on_null = (!matches!(self.failure, Failure::Stop)).then_some(passed);
        let Test { scope, ref scalars, just_read, .. } = *self;
        let (widened, uses) = (FxHashMap::default(), Uses::default());
        let mut checker =
            Checker { code, program, scope, scalars, just_read, on_null, widened, uses };
        checker.branch(condition, passed, broken)?;
        Ok(checker.uses)
    }
}

/// What a condition would depend on, in a scope whose scalars have these types.
pub(super) fn dry_run(
    program: &Program,
    scope: &Scope<'_>,
    types: &[Type],
    condition: &Expression<'_>,
) -> Result<Uses, Fault> {
    let mut code = Builder::default();
    let (scalars, passed) = (code.add_parameters(Body::ENTRY, types).to_vec(), code.new_block());
    Test { scope, scalars, just_read: None, conditions: Vec::new(), failure: Failure::Stop }
        .emit(program, &mut code, condition, passed)
}

/// A body with each test before the instruction at its index. They must be in the body's order.
pub(super) fn with_tests(
    program: &Program,
    body: &Body,
    tests: Vec<(BlockId, usize, Test<'_>)>,
) -> Body {
    let mut code = Builder::reopen(body.clone());
    for (block, index, test) in tests.into_iter().rev() {
        let rest = code.split(block, index);
        for condition in &test.conditions {
            // A condition that turns out not to fit stays where no jump leads.
            let (before, start, passed) = (code.block, code.new_block(), code.new_block());
            code.block = start;
            let fits = test.emit(program, &mut code, condition, passed).is_ok();
            code.block = before;
            code.jump(if fits { start } else { passed }, &[]);
            code.block = passed;
        }
        code.jump(rest, &[]);
    }
    code.draft.finish(program.target.pointer_bytes)
}

/// Puts after each instruction the tests that `wanted` gives for its operation and its results.
pub(super) fn insert_everywhere<'a>(
    program: &mut Program,
    wanted: impl Fn(&Body, &Op, &[ValueId]) -> Vec<Test<'a>>,
) {
    for id in program.functions.ids() {
        let body = &program.functions[id].body;
        let mut tests = Vec::new();
        for (block_id, block) in body.blocks.enumerated() {
            for (index, step) in block.instructions.iter().enumerate() {
                let here = wanted(body, &step.op, &step.results).into_iter();
                tests.extend(here.map(|test| (block_id, index + 1, test)));
            }
        }
        if !tests.is_empty() {
            program.functions[id].body = with_tests(program, body, tests);
        }
    }
}

/// The functions that any code calls, or whose address it takes.
pub(super) fn used_functions(program: &Program) -> FxHashSet<FunctionId> {
    let bodies = program.functions.iter().map(|function| &function.body);
    let called = bodies.flat_map(Body::instructions).filter_map(|step| match step.op {
        Op::Call(Callee::Direct(id), _) => Some(id),
        _ => None,
    });
    called.chain(program.addresses_taken()).collect()
}

/// The globals that any code reads as volatile, at a fixed address.
pub(super) fn volatile_globals(program: &Program) -> BTreeSet<GlobalId> {
    let bodies = program.functions.iter().map(|function| &function.body);
    let addresses = bodies.flat_map(|body| {
        body.instructions().filter_map(|step| match step.op {
            Op::Load { address, volatile: true } => body.values[address].constant,
            _ => None,
        })
    });
    addresses
        .filter_map(|it| if let Constant::Global(id, _) = it { Some(id) } else { None })
        .collect()
}
