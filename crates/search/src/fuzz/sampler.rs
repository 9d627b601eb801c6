//! The fuzzer's inputs and mutations, for a caller that has its own measure of a run.

use floatproof_float::Float;
use floatproof_program::{FunctionId, Input};
use rand::Rng;

use super::generator::{FillMode, Generator};
use super::scale::{Scale, nearest};
use super::{FuzzerState, Queue, USUAL_FUEL};
use crate::compiled::Compiled;
use crate::convert::to_genes;
use crate::fitness::{Observation, widest_windows};
use crate::genome::{Domain, Gene, Locus};
use crate::point::PointId;
use crate::points::Points;
use crate::run::{
    Ending, Executor, InputField, Instrumentation, MOST_FUEL, Observer, Record, Trial,
};
use crate::shrink::numbers::{bisect, shrink_float, shrink_integer};

/// So many genes of an input are made simpler one by one.
const MOST_SIMPLIFIED: usize = 24;

/// An input whose run ends without an exception.
#[derive(Clone, Debug)]
pub struct Sample {
    /// The input.
    pub input: Input,
    genes: Vec<Gene>,
    fuel: u64,
}

/// How a sample is changed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Mutation {
    /// Nothing of it is kept.
    Fresh,
    /// As the fuzzer does.
    Any,
    /// The last digits of one float change.
    NudgeOne,
    /// Those of all floats do.
    NudgeAll,
    /// The floats of an array or of a call come close to one of them.
    Cluster,
}

/// Makes samples for one entry.
pub struct Sampler<'c> {
    compiled: &'c Compiled<'c>,
    executor: Executor,
    entry: FunctionId,
    sequence: bool,
    generator: Generator,
    /// What the fuzzer has found to do something new.
    seeds: Vec<Vec<Gene>>,
    /// What its runs have cost, in about the instructions of compiled code.
    pub spent: u64,
}

/// Generates missing genes, and keeps compiled code from reporting anything.
struct Filler<'a> {
    points: &'a Points<'a>,
    generator: &'a mut Generator,
}

impl Observer for Filler<'_> {
    fn observe(&mut self, id: PointId, _: &Observation, instrumentation: &mut Instrumentation<'_>) {
        if instrumentation.tag(id).is_none() {
            let point = &self.points.all[id];
            point.constants().for_each(|constant| self.generator.add_constant(constant));
            instrumentation.set_tag(id, 0);
            instrumentation.set_windows(id, widest_windows(point, 0));
        }
    }

    fn generate(&mut self, _: Locus, domain: Domain, field: InputField, earlier: &[Gene]) -> u128 {
        self.generator.generate(domain, field, earlier)
    }

    fn may_forge(&self) -> bool {
        false
    }
}

impl<'c> Sampler<'c> {
    pub(crate) fn new(compiled: &'c Compiled<'c>, state: FuzzerState, queues: &[Queue]) -> Self {
        let seeds =
            queues.iter().flat_map(|queue| &queue.corpus).map(|it| it.genes.to_vec()).collect();
        let FuzzerState { entry, sequence, generator, .. } = state;
        Self {
            compiled,
            executor: Executor::new(&compiled.runtime),
            entry,
            sequence,
            generator,
            seeds,
            spent: 0,
        }
    }

    /// A random number below `limit`, which must not be 0.
    pub fn below(&mut self, limit: usize) -> usize {
        self.generator.below(limit)
    }

    fn run(&mut self, genes: &[Gene], fuel: u64) -> Option<Sample> {
        let trial =
            Trial { entry: self.entry, sequence: self.sequence, genes, fuel: fuel.min(MOST_FUEL) };
        let (runtime, mut record) = (&self.compiled.runtime, Record::default());
        let mut filler = Filler { points: &runtime.code.points, generator: &mut self.generator };
        let outcome = self.executor.run(runtime, trial, &mut filler, Some(&mut record));
        self.spent += outcome.cost;
        let sample = || Sample {
            input: record.input,
            genes: self.executor.used().to_vec(),
            fuel: outcome.fuel,
        };
        (outcome.ending == Ending::Finished).then(sample)
    }

    /// The fuzzer's corpus, which takes each branch that it could reach. It is given once.
    pub fn corpus(&mut self) -> Vec<Sample> {
        std::mem::take(&mut self.seeds)
            .iter()
            .filter_map(|genes| self.run(genes, 4 * USUAL_FUEL))
            .collect()
    }

    /// The sample that has the numbers of an input.
    pub fn adopt(&mut self, input: &Input) -> Option<Sample> {
        let runtime = &self.compiled.runtime;
        let mut filler = Filler { points: &runtime.code.points, generator: &mut self.generator };
        let (genes, outcome) = to_genes(
            runtime,
            &mut self.executor,
            input,
            self.sequence,
            MOST_FUEL / 16,
            &mut filler,
        )?;
        self.run(&genes, outcome.fuel + USUAL_FUEL)
    }

    /// A changed sample. With `ordinary`, the floats that change become ordinary.
    pub fn mutant(
        &mut self,
        parent: Option<&Sample>,
        mutation: Mutation,
        ordinary: bool,
    ) -> Option<Sample> {
        use FillMode::{Random, Repeat, Small};
        let generator = &mut self.generator;
        (generator.ordinary, generator.fill_mode) =
            (ordinary, generator.pick(&[Random, Random, Repeat, Small]));
        let parent = parent.filter(|_| mutation != Mutation::Fresh);
        let mut genes = parent.map_or(Vec::new(), |it| it.genes.clone());
        let floats = Vec::from_iter((0..genes.len()).filter(|&at| genes[at].float().is_some()));
        let chosen = (!floats.is_empty()).then(|| generator.pick(&floats));
        match (mutation, chosen) {
            (Mutation::NudgeOne, Some(at)) => generator.nudge(&mut genes[at]),
            (Mutation::NudgeAll, Some(_)) => {
                floats.iter().for_each(|&at| generator.nudge(&mut genes[at]))
            }
            (Mutation::Cluster, Some(at)) => generator.cluster(&mut genes, at),
            _ => generator.mutate(&mut genes),
        }
        let room = if generator.one_in(32) { 16 * USUAL_FUEL } else { USUAL_FUEL };
        self.run(&genes, room.max(2 * parent.map_or(0, |it| it.fuel)))
    }

    /// How many different calls a sample has, if earlier calls can make a difference.
    pub fn calls_in(&self, sample: &Sample) -> u16 {
        sample.genes.iter().filter(|it| it.locus == Locus::repetitions(it.locus.call)).count()
            as u16
    }

    /// A sample in which one of those, counted from the last, is made so many times.
    pub fn repeated(&mut self, parent: &Sample, call: u16, times: u32) -> Option<Sample> {
        self.changed(parent, &[Locus::repetitions(call)], times.saturating_sub(1).into(), MOST_FUEL)
    }

    fn changed(
        &mut self,
        parent: &Sample,
        loci: &[Locus],
        bits: u128,
        fuel: u64,
    ) -> Option<Sample> {
        let change =
            |gene: &Gene| if loci.contains(&gene.locus) { Gene { bits, ..*gene } } else { *gene };
        self.generator.fill_mode = FillMode::Zero;
        self.run(&Vec::from_iter(parent.genes.iter().map(change)), fuel)
    }

    /// A sample with fewer calls, shorter arrays and fewer digits, that `accepts` still takes.
    pub fn simplify(
        &mut self,
        mut best: Sample,
        accepts: &mut dyn FnMut(&Input) -> bool,
    ) -> Sample {
        // Counts come first, since they make the other genes fewer.
        for wants_floats in [false, true] {
            for index in 0..MOST_SIMPLIFIED {
                let is_wanted = |gene: &&Gene| gene.float().is_some() == wants_floats;
                let Some(&gene) = best.genes.iter().filter(is_wanted).nth(index) else { break };
                let mut accepts = |bits| {
                    let found = self.changed(&best, &[gene.locus], bits, best.fuel + USUAL_FUEL);
                    let found =
                        found.filter(|it| it.genes.len() <= best.genes.len() && accepts(&it.input));
                    found.map(|it| best = it).is_some()
                };
                let scale = Scale::new(gene.domain, false);
                match gene.domain {
                    Domain::Float(format) => {
                        shrink_float(Float::from_memory(format, gene.bits), &mut |it| {
                            accepts(it.to_memory())
                        });
                    }
                    Domain::Int(..) => shrink_integer(scale.position(gene.bits), &mut |number| {
                        (scale.low..=scale.high).contains(&number) && accepts(scale.bits(number))
                    }),
                    Domain::Count(_) if gene.locus == Locus::EARLIER_CALLS => {
                        bisect(-1, gene.bits as i128, &mut |count| accepts(count as u128));
                    }
                    Domain::Count(_) => _ = gene.bits > 0 && accepts(0),
                    Domain::Pointer { .. } | Domain::Entry => {}
                }
            }
        }
        best
    }
}

impl Generator {
    fn nudge(&mut self, gene: &mut Gene) {
        let Domain::Float(format) = gene.domain else { return };
        let (scale, steps) =
            (Scale::new(gene.domain, false), self.spread(format.precision().saturating_sub(4)));
        gene.bits = scale.bits(scale.position(gene.bits) + self.sign() * steps);
    }

    fn cluster(&mut self, genes: &mut [Gene], index: usize) {
        let (chosen, Domain::Float(format)) = (genes[index], genes[index].domain) else { return };
        let centre = if self.one_in(2) { chosen.bits } else { self.any(chosen.domain) };
        let centre = Float::from_memory(format, centre).to_f64();
        let width = (-(self.below(format.precision() as usize) as f64)).exp2();
        let is_beside = |it: &Gene| {
            it.locus.owner == chosen.locus.owner
                || it.locus.is_argument() && chosen.locus.is_argument()
        };
        for gene in genes.iter_mut().filter(|it| it.domain == chosen.domain && is_beside(it)) {
            let offset = width * self.random.random::<f64>();
            gene.bits = self.admit(nearest(format, centre * (1.0 + offset)));
        }
    }
}
