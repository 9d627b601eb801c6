//! Finding the operands whose order of evaluation matters.
//!
//! C leaves that order open. Clang goes from left to right, and GCC often from right to left. In
//! clang's unoptimised code each operand is a run of statements that ends with its value.

use std::ops::{BitOr, Range};

use rustc_hash::FxHashMap;

use super::effects::{Effect, Locals};
use crate::llvm::{BasicBlock, Operation, Statement};

/// How clang names the variables that hold an operand for a moment.
const TEMPORARIES: [&str; 5] = ["agg.tmp", "ref.tmp", "coerce", "byval-temp", "indirect-arg-temp"];

/// The operands of one call, operator or assignment.
pub(super) struct Conflict<'u> {
    /// The offsets of the statement that starts each, and of the one after the last. There are none
    /// in between if they cannot be told apart.
    pub boundaries: Vec<usize>,
    /// What each does.
    pub effects: Vec<Effect>,
    /// The locals that they define and later statements use.
    pub results: Vec<&'u str>,
}

/// The statements of a function in the order of its text, and how they depend on each other.
struct Statements<'s, 'u> {
    all: Vec<&'s Statement<'u>>,
    /// The statements whose results each uses.
    operands: Vec<Vec<usize>>,
    users: Vec<Vec<usize>>,
    /// For each block after the first: its first statement, and the first that jumps to it.
    entries: Vec<(usize, usize)>,
    /// The first statement of the expression that each ends.
    starts: Vec<usize>,
}

impl<'s, 'u> Statements<'s, 'u> {
    fn new(blocks: &'s [BasicBlock<'u>]) -> Self {
        let all: Vec<_> = blocks.iter().flat_map(|block| &block.statements).collect();
        let named = all.iter().enumerate().filter_map(|(at, it)| Some((it.result?, at)));
        let definitions: FxHashMap<&str, usize> = named.collect();
        let (mut users, mut operands) = (vec![Vec::new(); all.len()], Vec::new());
        for (at, statement) in all.iter().enumerate() {
            let used: Vec<usize> =
                statement.locals().filter_map(|it| definitions.get(it).copied()).collect();
            used.iter().for_each(|&it| users[it].push(at));
            operands.push(used);
        }
        let (mut jumps, mut entries, mut at) = (FxHashMap::default(), Vec::new(), 0);
        for block in blocks {
            entries.extend(jumps.get(block.label).map(|&jump| (at, jump)));
            at += block.statements.len();
            for label in block.statements.last().into_iter().flat_map(Statement::labels) {
                jumps.entry(label).or_insert(at - 1);
            }
        }
        Self { all, operands, users, entries, starts: Vec::new() }
    }

    /// Whether a statement is part of the expression of a later one that uses it.
    fn is_part_of(&self, at: usize, user: usize) -> bool {
        let is_shared =
            self.users[at].len() > 1 && !matches!(self.all[user].operation, Operation::Extract(..));
        let is_variable = matches!(self.all[at].operation, Operation::Allocate(..));
        at < user && !is_shared && !is_variable && self.all[at].result != Some("this1")
    }

    /// Moves a start back until no jump from before it leads into the statements up to `end`.
    fn with_conditions(&self, mut start: usize, end: usize) -> usize {
        let before_end = &self.entries[..self.entries.partition_point(|it| it.0 <= end)];
        for &(first, jump) in before_end.iter().rev() {
            let is_phi = matches!(self.all[first].operation, Operation::Phi(..));
            if first + usize::from(is_phi) <= start {
                break;
            }
            start = start.min(self.starts[jump]);
        }
        start
    }

    /// Whether the code after some statements jumps over a later one, as one side of `?:` does.
    fn skips(&self, earlier: &Range<usize>, at: usize) -> bool {
        let jump = (earlier.end..at).find(|&it| !self.all[it].labels().is_empty());
        jump.is_some_and(|jump| {
            self.all[jump].labels().len() == 1
                && self.entries.iter().any(|&(first, from)| from == jump && first > at)
        })
    }

    /// The first place from this one on at which a block can be cut.
    fn after_phis(&self, at: usize) -> usize {
        at + self.all[at..]
            .iter()
            .take_while(|it| matches!(it.operation, Operation::Phi(..)))
            .count()
    }
}

/// The conflicts of a function, inner ones first.
pub(super) fn conflicts<'u>(
    blocks: &[BasicBlock<'u>],
    mut effect_of: impl FnMut(&Locals<'u>, &Statement<'u>) -> Effect,
) -> Vec<Conflict<'u>> {
    let (mut code, locals) = (Statements::new(blocks), Locals::new(blocks));
    let temporary = |name: Option<&'u str>| {
        name.filter(|it| TEMPORARIES.iter().any(|start| it.starts_with(start)))
    };
    // The statements that have filled each temporary.
    let mut filled: FxHashMap<&str, Range<usize>> = FxHashMap::default();
    let (mut found, mut spans, mut calls) = (Vec::new(), Vec::<Vec<usize>>::new(), vec![0]);
    for at in 0..code.all.len() {
        let statement = code.all[at];
        let mut parts: Vec<Range<usize>> = Vec::new();
        for &operand in &code.operands[at] {
            let source = code.all[operand];
            let variable = match &source.operation {
                Operation::Load(.., address, _) => locals.variable(address),
                _ if matches!(statement.operation, Operation::Call(_)) => {
                    source.result.and_then(|it| locals.variable_at(it))
                }
                _ => None,
            };
            match temporary(variable).and_then(|it| filled.get(it)).filter(|it| !code.skips(it, at))
            {
                Some(range) => parts.push(range.clone()),
                None if code.is_part_of(operand, at) => {
                    parts.push(code.starts[operand]..operand + 1)
                }
                None => {}
            }
        }
        let first = parts.iter().map(|it| it.start).min().unwrap_or(at);
        code.starts.push(first);
        let start = code.with_conditions(first, at);
        code.starts[at] = start;
        let is_call =
            statement.callee().map_or(matches!(statement.operation, Operation::Call(_)), |it| {
                !it.starts_with("llvm.")
            });
        calls.push(calls[at] + usize::from(is_call));
        let written = match &statement.operation {
            Operation::Store(_, address, _) => temporary(locals.variable(address)),
            Operation::Call(call) => {
                call.arguments.first().and_then(|it| temporary(locals.variable(it)))
            }
            _ => None,
        };
        if let Some(name) =
            written.filter(|it| !is_call || filled.get(it).is_none_or(|it| code.skips(it, at)))
        {
            filled.entry(name).or_insert(start..at).end = at + 1;
        }

        let is_unordered = matches!(
            statement.operation,
            Operation::Call(_)
                | Operation::Binary(..)
                | Operation::Compare(..)
                | Operation::Store(..)
                | Operation::Address(..)
        );
        let mut cuts: Vec<usize> =
            parts.iter().map(|it| code.after_phis(it.end)).chain([start]).collect();
        cuts.sort_unstable();
        cuts.dedup();
        let end = cuts[cuts.len() - 1];
        if !is_unordered || cuts.len() < 3 || end > at || calls[end] == calls[start] {
            continue;
        }
        let mut effects_between = |cuts: &[usize]| -> Vec<Effect> {
            let operands = cuts.windows(2).map(|it| code.all[it[0]..it[1]].iter());
            operands
                .map(|all| {
                    all.map(|it| effect_of(&locals, it)).fold(Effect::default(), Effect::bitor)
                })
                .collect()
        };
        let effects = effects_between(&cuts);
        if !(1..effects.len())
            .any(|at| effects[..at].iter().any(|it| it.conflicts_with(effects[at])))
        {
            continue;
        }
        // An operand can only move as a whole: with what it uses, and with the conflicts inside it.
        let is_crossed = |cut: usize| {
            (cut..end).any(|user| code.operands[user].iter().any(|it| (start..cut).contains(it)))
                || spans.iter().any(|inner| inner[0] < cut && cut < inner[inner.len() - 1])
        };
        let is_entangled = spans
            .iter()
            .any(|it| [start, end].iter().any(|&cut| it[0] < cut && cut < it[it.len() - 1]));
        cuts.retain(|&cut| cut == start || cut == end || !is_entangled && !is_crossed(cut));
        let lasting = (start..end).filter(|&it| code.users[it].iter().any(|&user| user >= end));
        found.push(Conflict {
            boundaries: cuts.iter().map(|&it| code.all[it].offset).collect(),
            effects: effects_between(&cuts),
            results: lasting.filter_map(|it| code.all[it].result).collect(),
        });
        spans.push(cuts);
    }
    found
}
