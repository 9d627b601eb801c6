//! Probes for Fortran and Rust, whose compilers write no map of the source's conditions.
//!
//! They are read off the branches of the unoptimised code, and spelt by looking at the source at each
//! branch's position. The tests that a compiler adds by itself, such as those of bounds, get none.

use std::collections::BTreeSet;
use std::path::PathBuf;

use floatproof_program::{Id, ProbeId, ProbeRole, reverse_postorder};
use rustc_hash::FxHashMap;

use super::edits::call;
use super::mapping::Span;
use super::phrases::{self, Phrase, Point};
use super::{PROBE_SYMBOL, ProbeNote, SourceProbe, UnitProbes};
use crate::debug_info::is_in_library;
use crate::llvm::patches::{Patches, apply, range_of};
use crate::llvm::{BasicBlock, Module, Operand, Operation, Statement, Term};
use crate::names::path_in;
use crate::{Language, Recipe};

/// A decision of Fortran's is taken apart this deep.
const MAX_DEPTH: u32 = 64;

/// Adds probes to the user's functions.
pub(crate) fn instrument_branches(module: Module, recipe: &Recipe) -> (Module, UnitProbes) {
    let (mut unit, mut patches) = (UnitProbes::default(), Patches::new());
    let mut texts: FxHashMap<PathBuf, (usize, Vec<String>)> = FxHashMap::default();
    for item in &module.items {
        let debug = module.subprogram(item).filter(|&it| !is_in_library(it));
        let (Some(file), blocks) = (debug.and_then(|it| it.link("file")), module.blocks(item))
        else {
            continue;
        };
        let Some(header) = module.header(item).filter(|_| !blocks.is_empty()) else { continue };
        let path = path_in(&recipe.directory, file);
        let (index, lines) = texts.entry(path.clone()).or_insert_with(|| {
            let text =
                path.is_file().then(|| std::fs::read(&path).ok()).flatten().unwrap_or_default();
            unit.files.push(path.clone());
            (unit.files.len() - 1, String::from_utf8_lossy(&text).lines().map(Into::into).collect())
        });
        let position = |statement: &Statement<'_>| {
            let location =
                module.node(statement.location?).filter(|it| it.link("inlinedAt").is_none())?;
            let own = location.link("scope")?.link("file")?;
            (own.id == file.id || path_in(&recipe.directory, own) == path).then_some(())?;
            Some((
                location.number("line").filter(|&it| it > 0)?,
                location.number("column").unwrap_or(1),
            ))
        };
        let mut placer = Placer {
            blocks: &blocks,
            indices: blocks.iter().map(|block| block.label).zip(0..).collect(),
            implied_label: header.implied_label(),
            position: &position,
            file: *index,
            lines,
            probes: Vec::new(),
            patches: &mut patches,
            chosen: BTreeSet::new(),
        };
        placer.place(recipe.language);
        unit.functions.insert(item.name.clone(), Some(placer.probes));
    }
    let text = apply(module.text(), patches);
    (Module::new(format!("{text}\ndeclare void @{PROBE_SYMBOL}(i32, i1)\n")), unit)
}

/// What follows an outcome of a condition.
#[derive(Clone, Copy)]
enum Sequel {
    /// The condition with this index in the decision.
    Next(usize),
    Settled(bool),
}

struct Placer<'a, 'm> {
    blocks: &'a [BasicBlock<'m>],
    indices: FxHashMap<&'m str, usize>,
    implied_label: String,
    /// Where a statement is, if that is in the function's own file.
    position: &'a dyn Fn(&Statement<'_>) -> Option<Point>,
    file: usize,
    lines: &'a [String],
    probes: Vec<SourceProbe>,
    patches: &'a mut Patches,
    /// The blocks that a branch with a probe leads to.
    chosen: BTreeSet<usize>,
}

impl<'a, 'm> Placer<'a, 'm> {
    fn place(&mut self, language: Language) {
        let order = reverse_postorder(self.blocks.len(), |block| self.successors(block));
        // A statement's probe comes before a condition's at the same offset.
        let first_patch = self.patches.len();
        let mut conditions = Vec::new();
        for &block in &order {
            let Some((last, start)) =
                self.last(block).and_then(|it| Some((it, (self.position)(it)?)))
            else {
                continue;
            };
            match &last.operation {
                Operation::Branch(value, ..) if language == Language::Fortran => {
                    self.fortran_decision(block, value, start);
                }
                Operation::Branch(value, ..) if self.successors(block).len() == 2 => {
                    let phrase = phrases::rust_condition(self.lines, start);
                    conditions.extend(phrase.map(|phrase| (phrase, block, value.text)));
                }
                Operation::Switch(..) => self.cases(block, start),
                _ => {}
            }
        }
        conditions.sort_by_key(|it| it.0.start);
        let lines = self.lines;
        for decision in conditions.chunk_by(|a, b| phrases::are_joined(lines, &a.0, &b.0)) {
            self.rust_decision(decision);
        }
        let later = self.patches.split_off(first_patch);
        self.statements(&order);
        self.patches.extend(later);
    }

    fn last(&self, block: usize) -> Option<&'a Statement<'m>> {
        self.blocks[block].statements.last()
    }

    /// In the order of the labels, but for the panics that rustc adds and for what cannot happen.
    fn successors(&self, block: usize) -> Vec<usize> {
        let labels = self.last(block).map(Statement::labels).unwrap_or_default();
        let own = labels.iter().filter(|label| !label.starts_with("panic"));
        let is_real = |&it: &usize| !matches!(&self.blocks[it].statements[..], [only] if matches!(only.operation, Operation::Leave));
        own.filter_map(|label| self.indices.get(label).copied()).filter(is_real).collect()
    }

    fn add(&mut self, phrase: &Phrase, role: ProbeRole) -> usize {
        let span = Span { file: self.file, start: phrase.start, end: phrase.end() };
        let note = ProbeNote { text: phrase.text.clone(), ..ProbeNote::default() };
        self.probes.push(SourceProbe { span, role, note });
        self.probes.len() - 1
    }

    fn insert(&mut self, before: &Statement<'_>, code: String) {
        self.patches.push((before.offset..before.offset, code));
    }

    /// Adds the probes of a decision's conditions, and returns the first.
    fn add_decision(&mut self, conditions: &[(Phrase, [Sequel; 2])]) -> usize {
        let first = self.probes.len();
        for (phrase, sequels) in conditions {
            let next = sequels.map(|sequel| match sequel {
                Sequel::Next(index) => Some(ProbeId::new(first + index)),
                Sequel::Settled(_) => None,
            });
            let probe =
                self.add(phrase, ProbeRole::Condition { decision: ProbeId::new(first), next });
            self.probes[probe].note.settles = sequels.map(|it| matches!(it, Sequel::Settled(true)));
        }
        first
    }

    /// The blocks that must follow one another from a block on.
    fn straight_on(&self, block: usize) -> impl Iterator<Item = usize> {
        let only = |&block: &usize| {
            if let [next] = self.successors(block)[..] { Some(next) } else { None }
        };
        std::iter::successors(Some(block), only).take(self.blocks.len())
    }

    /// Each of Rust's conditions has a branch of its own.
    fn rust_decision(&mut self, members: &[(Phrase, usize, &str)]) {
        let ends = self.successors(members[members.len() - 1].1);
        let mut conditions = Vec::new();
        for (index, (phrase, block, _)) in members.iter().enumerate() {
            let targets = self.successors(*block);
            let sequels = [false, true].map(|truth| {
                let mut reached = self.straight_on(targets[usize::from(!truth)]);
                let sequel =
                    reached.find_map(|it| match members.iter().position(|other| other.1 == it) {
                        Some(next) if next > index => Some(Sequel::Next(next)),
                        _ => ends.contains(&it).then(|| Sequel::Settled(it == ends[0])),
                    });
                sequel.unwrap_or(Sequel::Settled(truth))
            });
            conditions.push((phrase.clone(), sequels));
            self.chosen.extend(targets);
        }
        let first = self.add_decision(&conditions);
        for (index, (_, block, value)) in members.iter().enumerate() {
            self.last(*block)
                .into_iter()
                .for_each(|it| self.insert(it, call(first + index, value)));
        }
    }

    /// The conditions of a value, in reverse order, each with what follows its outcomes.
    fn leaves(
        &self,
        block: usize,
        value: &Operand<'m>,
        [no, yes]: [Sequel; 2],
        depth: u32,
        found: &mut Vec<(&'m str, [Sequel; 2])>,
    ) {
        let mut statements = self.blocks[block].statements.iter();
        let definition = match value.term {
            Term::Local(name) if depth < MAX_DEPTH => statements.find(|it| it.result == Some(name)),
            _ => None,
        };
        match definition.map(|it| &it.operation) {
            Some(Operation::Binary("xor", _, a, b)) if matches!(b.term, Term::Int(-1)) => {
                self.leaves(block, a, [yes, no], depth + 1, found);
            }
            Some(Operation::Binary(opcode @ ("and" | "or"), _, a, b)) => {
                self.leaves(block, b, [no, yes], depth + 1, found);
                let next = Sequel::Next(found.len() - 1);
                self.leaves(
                    block,
                    a,
                    if *opcode == "and" { [no, next] } else { [next, yes] },
                    depth + 1,
                    found,
                );
            }
            _ => found.push((value.text, [no, yes])),
        }
    }

    /// flang evaluates all conditions before one branch. Their probes are passed as if it stopped at
    /// the first that settles the decision, which the language allows too.
    fn fortran_decision(&mut self, block: usize, value: &Operand<'m>, start: Point) -> Option<()> {
        let is_loop =
            matches!(self.blocks[block].statements.first()?.operation, Operation::Phi(..));
        let (whole, parts) = phrases::fortran_decision(self.lines, start, is_loop)?;
        let mut found = Vec::new();
        self.leaves(block, value, [false, true].map(Sequel::Settled), 0, &mut found);
        let count = found.len();
        let forwards = |sequel| {
            if let Sequel::Next(it) = sequel { Sequel::Next(count - 1 - it) } else { sequel }
        };
        let spelled = if parts.len() == count { parts } else { vec![whole; count] };
        found.reverse();
        let conditions =
            Vec::from_iter(spelled.into_iter().zip(found.iter().map(|it| it.1.map(forwards))));
        let first = self.add_decision(&conditions);
        let label = |sequel| match sequel {
            Sequel::Next(index) => format!("probe.{}", first + index),
            Sequel::Settled(_) => format!("probe.{first}.end"),
        };
        let (mut code, end) = (String::new(), label(Sequel::Settled(true)));
        for (index, ((value, _), (_, [no, yes]))) in found.iter().zip(&conditions).enumerate() {
            code += &call(first + index, value);
            if index + 1 < count {
                let (yes, no, next) = (label(*yes), label(*no), label(Sequel::Next(index + 1)));
                code += &format!("  br i1 {value}, label %{yes}, label %{no}\n\n{next}:\n");
            } else if count > 1 {
                code += &format!("  br label %{end}\n\n{end}:\n");
            }
        }
        self.insert(self.last(block)?, code);
        let targets = BTreeSet::from_iter(self.successors(block));
        let own = Some(self.blocks[block].label)
            .filter(|it| !it.is_empty())
            .unwrap_or(&self.implied_label);
        for statement in
            targets.iter().filter(|_| count > 1).flat_map(|&it| &self.blocks[it].statements)
        {
            let Operation::Phi(_, incoming) = &statement.operation else { break };
            let sources = incoming.iter().filter(|(_, source)| *source == own);
            self.patches.extend(sources.map(|it| (range_of(statement, it.1), end.clone())));
        }
        self.chosen.extend(targets);
        Some(())
    }

    /// Each arm of a switch is a case, if nothing else leads to it.
    fn cases(&mut self, block: usize, start: Point) {
        let mut arms = self.successors(block);
        // The default is the first label, and is tried last.
        let first = usize::from(!arms.is_empty());
        arms.rotate_left(first);
        let mut labels = Vec::new();
        for (index, &arm) in arms.iter().enumerate() {
            let is_shared =
                (0..self.blocks.len()).any(|it| it != block && self.successors(it).contains(&arm));
            if let Some(first) =
                self.start_of(arm).filter(|_| !is_shared && !arms[..index].contains(&arm))
            {
                let place = self.positions(arm).into_iter().min().unwrap_or(start);
                let probe = self.add(&phrases::line(self.lines, place), ProbeRole::Case);
                self.insert(first, call(probe, "true"));
                labels.push(ProbeId::new(probe));
            }
        }
        labels.iter().for_each(|label| self.probes[label.index()].note.labels.clone_from(&labels));
        self.chosen.extend(arms);
    }

    fn start_of(&self, block: usize) -> Option<&'a Statement<'m>> {
        let mut statements = self.blocks[block].statements.iter();
        statements.find(|it| !matches!(it.operation, Operation::Phi(..) | Operation::Allocate(..)))
    }

    /// Those of a block's statements that do something.
    fn positions(&self, block: usize) -> Vec<Point> {
        use Operation::{Allocate, Declare, Jump, Nothing, Return};
        let statements = self.blocks[block].statements.iter();
        let own = statements.filter(|it| {
            !matches!(it.operation, Allocate(..) | Declare(..) | Jump(_) | Nothing | Return(_))
        });
        own.filter_map(self.position).collect()
    }

    /// A run of statements starts at a block that has a new line, or that a decision chooses and that
    /// has new code. It takes in the blocks that only it leads to.
    fn statements(&mut self, order: &[usize]) {
        let mut entrances = vec![Vec::new(); self.blocks.len()];
        for &block in order {
            self.successors(block).into_iter().for_each(|it| entrances[it].push(block));
        }
        let (mut seen, mut lines) = (BTreeSet::new(), BTreeSet::new());
        let mut runs: FxHashMap<usize, usize> = FxHashMap::default();
        for &block in order {
            let new =
                Vec::from_iter(self.positions(block).into_iter().filter(|it| seen.insert(*it)));
            let new_lines =
                BTreeSet::from_iter(new.iter().map(|it| it.0).filter(|it| lines.insert(*it)));
            let start =
                new.iter().min().filter(|_| !new_lines.is_empty() || self.chosen.contains(&block));
            let continued = match entrances[block][..] {
                [only] if self.successors(only).len() == 1 => runs.get(&only).copied(),
                _ => None,
            };
            let probe = continued.or_else(|| {
                let (first, phrase) = (self.start_of(block)?, phrases::line(self.lines, *start?));
                let probe = self.add(&phrase, ProbeRole::Statement);
                self.insert(first, call(probe, "true"));
                Some(probe)
            });
            if let Some(probe) = probe {
                runs.insert(block, probe);
                self.probes[probe].note.lines.extend(new_lines);
            }
        }
    }
}
