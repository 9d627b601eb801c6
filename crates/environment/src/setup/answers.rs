//! A search for what hardware and stubs must give, for setup to return.
//!
//! Witnesses start after setup, so it is run once. The search is greedy: it changes one answer at a
//! time, and keeps a change if the run then gets to new code.

use std::collections::BTreeSet;

use floatproof_program::interpreter::{Ending, Interpreter, Limits, Run};
use floatproof_program::{
    Body, Call, Cell, Constant, Datum, FunctionId, Havoc, Input, NondetReason, Op, Program, Rules,
    SetupRun, StubCall, StubTarget, Type, ValueId,
};
use rustc_hash::{FxHashMap, FxHashSet};

/// The steps of the whole search.
const BUDGET: u64 = 30_000_000;
/// The steps that a run gets at first. It gets more unless it has asked for many answers in vain.
const PATIENCE: u64 = 30_000;
/// So many answers are lined up for each kind of question.
const LINED_UP: usize = 2048;
/// Changes are tried at this many of the last questions.
const RECENT: usize = 4;

/// What the answers are unless they are changed.
#[derive(Clone, Copy)]
enum Pattern {
    Constant(i128),
    /// All bits clear and set in turn, for code that waits for either.
    Alternating,
    /// Ever larger, as a clock is.
    Rising,
}

/// What asks for an answer: a nondeterministic value, or else this stub.
type Asker = Option<Option<FunctionId>>;

/// One answer: what asks for it, and how often it has asked before.
type Question = (Asker, usize);

/// A value for a question, or for what the stub writes through one of its arguments.
type Change = (Question, Option<usize>, i128);

struct Search<'p> {
    program: &'p Program,
    interpreter: Interpreter<'p>,
    calls: Vec<Call>,
    /// The values whose definitions show a question.
    askers: FxHashMap<(FunctionId, ValueId), Asker>,
    havocs: Vec<(&'p Havoc, Vec<Type>)>,
    spent: u64,
}

/// How far some answers get.
struct Attempt {
    run: Run,
    input: Input,
    /// The number of values of the code that it defines.
    coverage: usize,
    /// The first question at each place since it last got to new code, and the last ones before.
    questions: Vec<Question>,
    /// How often each stub has been called.
    counts: FxHashMap<Asker, usize>,
}

pub(crate) fn find_answers(program: &Program, setup: &[FunctionId]) -> SetupRun {
    if setup.is_empty() {
        return SetupRun::default();
    }
    let rules = Rules::default();
    let mut search = Search::new(program, &rules, setup);
    let mut plain = search.attempt(Pattern::Constant(0), &[], !search.askers.is_empty());
    if plain.run.ending != Ending::Returned && !search.askers.is_empty() {
        let mut patterns = [0, 1, -1]
            .map(Pattern::Constant)
            .into_iter()
            .chain([Pattern::Alternating, Pattern::Rising]);
        let found = patterns.clone().skip(1).find_map(|it| search.returning(it));
        if let Some(attempt) = found.or_else(|| patterns.find_map(|it| search.climb(it))) {
            return SetupRun { answers: attempt.answers(), endless: None };
        }
        plain = search.attempt(Pattern::Constant(0), &[], false);
    }
    let is_endless = matches!(plain.run.ending, Ending::OverLimit(_));
    let endless = setup.get(plain.run.results.len()).copied().filter(|_| is_endless);
    SetupRun { endless, ..SetupRun::default() }
}

impl Attempt {
    /// Just the answers that it has used.
    fn answers(mut self) -> Input {
        let mut stub_calls = self.input.stub_calls;
        stub_calls.retain(|call| {
            let left = self.counts.entry(Some(call.function)).or_default();
            std::mem::replace(left, left.saturating_sub(1)) > 0
        });
        let nondets = self.run.nondets.iter().map(|it| it.value).collect();
        Input { stub_calls, nondets, ..Input::default() }
    }
}

impl<'p> Search<'p> {
    fn new(program: &'p Program, rules: &'p Rules, setup: &[FunctionId]) -> Self {
        let (mut askers, mut havocs) = (FxHashMap::default(), Vec::new());
        for id in program.reach(setup.iter().copied()).functions {
            let body = &program.functions[id].body;
            for step in body.instructions() {
                let (asker, value) = match &step.op {
                    Op::Nondet(NondetReason::Summary | NondetReason::OtherBuild) => continue,
                    Op::Load { volatile: true, .. } | Op::Nondet(_) => (None, step.results.first()),
                    Op::Havoc(havoc) if program.functions[id].is_generated() => {
                        havocs.push((
                            havoc,
                            Vec::from_iter(step.results.iter().map(|&it| body.values[it].ty)),
                        ));
                        (
                            Some(havoc.stub),
                            step.results.first().or(body.blocks[Body::ENTRY].parameters.first()),
                        )
                    }
                    _ => continue,
                };
                askers.extend(value.map(|&value| ((id, value), asker)));
            }
        }
        let calls =
            setup.iter().map(|&function| Call { function, arguments: Vec::new() }).collect();
        Self {
            program,
            interpreter: Interpreter::new(program, rules),
            calls,
            askers,
            havocs,
            spent: 0,
        }
    }

    fn returning(&mut self, pattern: Pattern) -> Option<Attempt> {
        Some(self.attempt(pattern, &[], true)).filter(|it| it.run.ending == Ending::Returned)
    }

    fn climb(&mut self, pattern: Pattern) -> Option<Attempt> {
        let (mut changes, numbers) = (Vec::new(), self.numbers());
        let mut best = self.attempt(pattern, &changes, true);
        while best.run.ending != Ending::Returned {
            let recent = best.questions.iter().rev().take(RECENT);
            let places = Vec::from_iter(
                recent.flat_map(|&it| self.outputs(it.0).into_iter().map(move |to| (it, to))),
            );
            let mut all = numbers
                .iter()
                .flat_map(|&value| places.iter().map(move |&(it, to)| (it, to, value)));
            let (change, better) = all.find_map(|change| {
                let tried = (self.spent < BUDGET)
                    .then(|| self.attempt(pattern, &[&changes[..], &[change]].concat(), true))?;
                (tried.coverage > best.coverage || tried.run.ending == Ending::Returned)
                    .then_some((change, tried))
            })?;
            changes.push(change);
            best = better;
        }
        Some(best)
    }

    /// Where an answer can go: into the result, or through an argument.
    fn outputs(&self, asker: Asker) -> Vec<Option<usize>> {
        let havoc = self.havocs.iter().find(|it| Some(it.0.stub) == asker);
        [None]
            .into_iter()
            .chain(havoc.iter().flat_map(|it| it.0.outputs.iter().copied().map(Some)))
            .collect()
    }

    /// The values to try: the plainest, and then those that setup compares with.
    fn numbers(&self) -> Vec<i128> {
        let reach = self.program.reach(self.calls.iter().map(|call| call.function));
        let bodies = reach.functions.iter().map(|&id| &self.program.functions[id].body);
        let compared = bodies.flat_map(|body| {
            let tests = body.instructions().filter(|it| matches!(it.op, Op::IntCompare(..)));
            tests.flat_map(|it| it.op.operands()).filter_map(|it| match body.values[it].constant {
                Some(Constant::Int { bits, .. }) => Some(bits as i128),
                _ => None,
            })
        });
        let mut seen = BTreeSet::new();
        [0, 1, -1, 1 << 24].into_iter().chain(compared).filter(|&it| seen.insert(it)).collect()
    }

    fn input(&self, pattern: Pattern, changes: &[Change]) -> Input {
        let value = |question: Question| {
            let changed = changes.iter().rfind(|it| it.0 == question && it.1.is_none());
            let bits = changed.map_or_else(
                || match pattern {
                    Pattern::Constant(value) => value,
                    Pattern::Alternating => -(question.1 as i128 % 2),
                    Pattern::Rising => question.1 as i128 * 1021,
                },
                |it| it.2,
            );
            Datum::Int { width: 128, bits: bits as u128 }
        };
        let mut input = Input { calls: self.calls.clone(), ..Input::default() };
        input.nondets = (0..LINED_UP).map(|nth| value((None, nth))).collect();
        for (havoc, types) in &self.havocs {
            input.stub_calls.extend((0..LINED_UP).map(|nth| {
                let question = (Some(havoc.stub), nth);
                let writes =
                    changes.iter().filter(|it| it.0 == question).filter_map(|&(_, to, bits)| {
                        let width = if u8::try_from(bits).is_ok() { 8 } else { 16 };
                        let value = Datum::fitted(
                            Some(Datum::Int { width: 128, bits: bits as u128 }),
                            Type::Int(width),
                        );
                        Some((StubTarget::Argument(to?), Cell { offset: 0, value }))
                    });
                let results = types.iter().map(|&ty| Datum::fitted(Some(value(question)), ty));
                StubCall {
                    function: havoc.stub,
                    results: results.collect(),
                    writes: writes.collect(),
                }
            }));
        }
        input
    }

    /// If it `may_wait`, the run gets more steps only for as long as they lead to new code.
    fn attempt(&mut self, pattern: Pattern, changes: &[Change], may_wait: bool) -> Attempt {
        let (input, most) = (self.input(pattern, changes), Limits::default().steps);
        let mut steps = if may_wait { PATIENCE } else { most };
        loop {
            let (mut defined, mut counts) =
                (FxHashSet::default(), FxHashMap::<Asker, usize>::default());
            let (mut questions, mut asked, mut idle) = (Vec::new(), FxHashSet::default(), 0);
            let mut observer = |function, value, _| {
                if defined.insert((function, value)) {
                    asked.clear();
                    idle = 0;
                }
                if let Some(&asker) = self.askers.get(&(function, value)) {
                    let count = counts.entry(asker).or_default();
                    questions.extend(asked.insert((function, value)).then_some((asker, *count)));
                    (*count, idle) = (*count + 1, idle + 1);
                }
            };
            let limited =
                self.interpreter.clone().with_limits(Limits { steps, ..Limits::default() });
            let run = limited.observe(&input, &mut observer);
            self.spent += run.steps + (LINED_UP * (1 + self.havocs.len())) as u64;
            let is_working = matches!(run.ending, Ending::OverLimit(_)) && idle < LINED_UP / 2;
            if !is_working || steps >= most {
                return Attempt { run, input, coverage: defined.len(), questions, counts };
            }
            steps = most.min(steps * 8);
        }
    }
}
