//! Turning the regions of one function into probes.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use floatproof_program::{Id, ProbeId, ProbeRole};

use super::conditions::{self, Condition, Sequel, Tracer};
use super::edits::Edits;
use super::graph::{Edge, Evaluator, Flow, Graph, is_increment};
use super::mapping::{Count, Mapping, Region, RegionKind, Span};
use super::spelling::Texts;
use super::{ProbeNote, SourceProbe};
use crate::llvm::patches::Patches;
use crate::llvm::{Module, Operation};

/// Finds the probes of a function, and adds the patches that fire them.
pub(super) fn place(
    module: &Module,
    graph: &Graph<'_>,
    mapping: &Mapping,
    texts: &Texts<'_>,
    patches: &mut Patches,
) -> Vec<SourceProbe> {
    let mut placer = Placer {
        module,
        graph,
        texts,
        flows: graph.evaluator(mapping),
        edits: Edits::new(graph, patches),
        probes: Vec::new(),
        conditions: Vec::new(),
        switches: BTreeMap::new(),
        without_code: Vec::new(),
        unevaluated: BTreeSet::new(),
    };
    let mut regions = mapping.regions.clone();
    regions.sort_by_key(|region| (region.place().start, std::cmp::Reverse(region.place().end)));
    let defaults = placer.implicit_defaults();
    for region in &regions {
        if let RegionKind::Branch(counts) = region.kind {
            placer.branch(region, counts, &defaults);
        }
    }
    placer.statements(&regions);
    placer.link_conditions();
    for labels in placer.switches.values_mut() {
        // An implicit default stands at the switch itself, but is tried last.
        labels.sort_by_key(|&(implicit, _)| implicit);
        for &(_, probe) in labels.iter() {
            placer.probes[probe].note.labels = labels.iter().map(|l| ProbeId::new(l.1)).collect();
        }
    }
    placer.edits.finish();
    placer.probes
}

struct Placer<'a> {
    module: &'a Module,
    graph: &'a Graph<'a>,
    texts: &'a Texts<'a>,
    flows: Evaluator<'a>,
    edits: Edits<'a>,
    probes: Vec<SourceProbe>,
    conditions: Vec<Condition>,
    /// The labels of the switch that ends each block, and whether each is an implicit default.
    switches: BTreeMap<usize, Vec<(bool, usize)>>,
    /// Conditions that are constants, or that are never evaluated as under `sizeof`.
    without_code: Vec<Span>,
    /// The counters of the latter.
    unevaluated: BTreeSet<usize>,
}

/// The counter that one outcome of a condition has to itself, and which outcome that is.
fn own_counter(counts: [Count; 2]) -> Option<(usize, bool)> {
    match counts {
        [_, Count::Counter(counter)] => Some((counter, true)),
        [Count::Counter(counter), _] => Some((counter, false)),
        _ => None,
    }
}

impl Placer<'_> {
    fn add(&mut self, region: &Region, spelling: Span, role: ProbeRole) -> usize {
        let expansion = region.expansion.map(|span| self.texts.with_arguments(span));
        let note = ProbeNote {
            text: self.texts.text(spelling),
            expansion: expansion.map(|span| self.texts.text(span)),
            ..ProbeNote::default()
        };
        self.probes.push(SourceProbe { span: expansion.unwrap_or(spelling), role, note });
        self.probes.len() - 1
    }

    /// The switch that an edge leaves. Wide case ranges are tested in blocks after it.
    fn switch_of(&self, (mut block, _): Edge) -> Option<usize> {
        while self.graph.blocks[block].label.starts_with("sw.caserange") {
            block = self.graph.predecessors[block].first()?.0;
        }
        matches!(self.graph.terminator(block).operation, Operation::Switch(..)).then_some(block)
    }

    /// The edges on which a switch skips its body, by their flow.
    fn implicit_defaults(&self) -> HashMap<Flow, (Edge, usize)> {
        let blocks = self.graph.blocks.iter().zip(&self.graph.predecessors);
        let ends = blocks.filter(|(block, _)| block.label.starts_with("sw.epilog"));
        let edges = ends.flat_map(|(_, edges)| edges);
        let flow = |(block, slot): Edge| self.graph.edge_flows[block][slot];
        edges.filter_map(|&edge| Some((flow(edge), (edge, self.switch_of(edge)?)))).collect()
    }

    /// Adds the probe for a region that branches: an implicit default, a case, or a condition.
    fn branch(
        &mut self,
        region: &Region,
        counts: [Count; 2],
        defaults: &HashMap<Flow, (Edge, usize)>,
    ) {
        let graph = self.graph;
        let spelling = self.texts.with_arguments(region.spelling);
        let flows = counts.map(|count| self.flows.flow(count));
        if let Some(&(edge, switch)) = defaults.get(&flows[1]) {
            let probe = self.add(region, spelling, ProbeRole::Case);
            self.probes[probe].note.text = "default".to_owned();
            self.edits.on_exits(probe, &[(edge, true)]);
            return self.switches.entry(switch).or_default().push((true, probe));
        }
        let own = own_counter(counts);
        let increment = own.and_then(|(counter, _)| graph.increments.get(&counter));
        // Only the first counter of a block counts the edges into it.
        let leading = increment.filter(|increment| {
            let first = graph.blocks[increment.block].statements.iter().find(|it| is_increment(it));
            first.is_some_and(|first| first.offset == increment.statement.offset)
        });
        if let Some(increment) = leading.filter(|increment| increment.step.is_none())
            && own.is_some_and(|(_, truth)| truth)
            && let Some(&edge) = graph.predecessors[increment.block].first()
            && let Some(switch) = self.switch_of(edge)
            && !graph.blocks[increment.block].label.starts_with("sw.epilog")
        {
            let probe = self.add(region, spelling, ProbeRole::Case);
            self.edits.at_start(increment.block, probe);
            return self.switches.entry(switch).or_default().push((false, probe));
        }
        let flow = flows[0] + flows[1];
        let is_dead = flow.0 == 0 && increment.is_none();
        if counts.contains(&Count::Zero) || own.is_some() && increment.is_none() && !is_dead {
            self.unevaluated
                .extend(own.filter(|_| !counts.contains(&Count::Zero)).map(|own| own.0));
            return self.without_code.push(region.spelling);
        }
        let decision = ProbeId::new(self.probes.len());
        let probe = self.add(region, spelling, ProbeRole::Condition { decision, next: [None; 2] });
        self.probes[probe].note.settles = [false, true];
        let exits = own.zip(increment).and_then(|((counter, truth), increment)| {
            let exits = match increment.step {
                Some(value) => {
                    self.edits.before(increment.statement, probe, value, truth);
                    Vec::new()
                }
                None => conditions::exits(graph, leading?.block, truth)?,
            };
            Some((counter, exits))
        });
        match exits {
            Some((counter, exits)) => {
                self.conditions.push(Condition { probe, counter, flow, exits })
            }
            None => self.probes[probe].note.lost = !is_dead,
        }
    }

    /// Fires the conditions' probes, and groups them into decisions by what follows each outcome.
    fn link_conditions(&mut self) {
        self.conditions.sort_by_key(|condition| condition.counter);
        let conditions = &self.conditions;
        for condition in conditions.iter().rev() {
            self.edits.on_exits(condition.probe, &condition.exits);
        }
        let tracer = Tracer::new(self.graph, conditions);
        let sequels: Vec<[Option<Sequel>; 2]> =
            (0..conditions.len()).map(|it| [false, true].map(|v| tracer.sequel(it, v))).collect();
        let next = |index: usize| {
            sequels[index].map(|sequel| match sequel {
                Some(Sequel::Next(next)) => Some(next),
                _ => None,
            })
        };
        let later: BTreeSet<usize> = (0..conditions.len()).flat_map(next).flatten().collect();
        let id = |index: usize| ProbeId::new(conditions[index].probe);
        for first in (0..conditions.len()).filter(|index| !later.contains(index)) {
            let (mut members, mut open) = (BTreeSet::new(), vec![first]);
            while let Some(index) = open.pop() {
                if members.insert(index) {
                    open.extend(next(index).into_iter().flatten());
                }
            }
            let last = members.iter().find(|&&index| next(index) == [None; 2]);
            let ends = last.map_or([None; 2], |&last| sequels[last]);
            for &index in &members {
                let probe = &mut self.probes[conditions[index].probe];
                let next = next(index).map(|next| next.map(id));
                probe.role = ProbeRole::Condition { decision: id(first), next };
                for (settles, sequel) in probe.note.settles.iter_mut().zip(sequels[index]) {
                    if ends[0] != ends[1] && ends.contains(&sequel) {
                        *settles = sequel == ends[1];
                    }
                }
            }
        }
    }

    /// Adds a probe for each run of statements, at the first block that runs as often as it does.
    fn statements(&mut self, regions: &[Region]) {
        let graph = self.graph;
        let mut blocks: HashMap<Flow, Vec<usize>> = HashMap::new();
        for &block in &graph.order {
            blocks.entry(graph.block_flows[block]).or_default().push(block);
        }
        let mut selects = HashMap::new();
        for (&counter, increment) in &graph.increments {
            let Some(value) = increment.step else { continue };
            let chosen = self.flows.flow(Count::Counter(counter));
            selects.insert(chosen, (increment.statement, value, true));
            let other = graph.block_flows[increment.block] - chosen;
            selects.insert(other, (increment.statement, value, false));
        }
        // The latest region that has a probe, for each flow.
        let mut latest: HashMap<Flow, Span> = HashMap::new();
        for region in regions {
            let RegionKind::Code(count) = region.kind else { continue };
            let flow = self.flows.flow(count);
            let is_within = latest.get(&flow).is_some_and(|outer| outer.contains(&region.place()));
            let has_no_code = self.without_code.contains(&region.spelling)
                || matches!(count, Count::Counter(counter) if self.unevaluated.contains(&counter));
            // A region of no width lies in a macro of a system header.
            let spelling = self.texts.first_line(region.spelling);
            let is_body = latest.is_empty();
            let Some(spelling) = spelling.or(is_body.then_some(region.spelling)) else { continue };
            if !is_body && (is_within || has_no_code) {
                continue;
            }
            latest.insert(flow, region.place());
            let probe = self.add(region, self.texts.with_arguments(spelling), ProbeRole::Statement);
            if let Some(blocks) = blocks.get(&flow) {
                self.edits.at_start(blocks[0], probe);
                self.probes[probe].note.lines = self.lines(blocks, region.place());
            } else if let Some(&(statement, value, truth)) = selects.get(&flow) {
                self.edits.before(statement, probe, value, truth);
            } else {
                self.probes[probe].note.lost = flow.0 != 0;
            }
        }
    }

    /// The lines of a span on which these blocks have code other than jumps.
    fn lines(&self, blocks: &[usize], span: Span) -> Vec<u32> {
        let statements = blocks.iter().flat_map(|&block| &self.graph.blocks[block].statements);
        let lines = statements
            .filter(|it| !matches!(it.operation, Operation::Jump(_) | Operation::Return(None)))
            .filter_map(|statement| self.module.node(statement.location?)?.number("line"))
            .filter(|line| (span.start.0..=span.end.0).contains(line));
        lines.collect::<BTreeSet<u32>>().into_iter().collect()
    }
}
