//! Undirected fuzzing: new inputs, mutants of the corpus, seeds and hints.

use floatproof_program::interpreter::Scalar;
use floatproof_program::{Datum, Input};
use rand::Rng;

use super::Fuzzer;
use super::generator::FillMode;
use super::scale::{Scale, nearest};
use crate::convert::to_genes;
use crate::genome::{Domain, Gene, Locus};
use crate::run::{MOST_FUEL, NullObserver};

/// The runs in one batch. Between batches the fuzzer may turn to an objective.
const BATCH: usize = 32;

impl Fuzzer<'_> {
    pub(super) fn explore(&mut self) {
        let start = self.feedback.queue.spent;
        let mut genes = Vec::new();
        for _ in 0..BATCH {
            let fuel = self.candidate(&mut genes);
            self.run(&genes, fuel);
            if self.is_over() {
                break;
            }
        }
        self.feedback.queue.explored += self.feedback.queue.spent - start;
    }

    /// Puts an input to try into `genes`, and returns the fuel for it.
    pub(super) fn candidate(&mut self, genes: &mut Vec<Gene>) -> u64 {
        let (corpus, generator) = (&self.feedback.queue.corpus, &mut *self.feedback.generator);
        genes.clear();
        if corpus.is_empty() {
            generator.fill_mode = FillMode::Small;
            return self.fuel(0);
        }
        let [a, b] = [(); 2].map(|()| &corpus[generator.below(corpus.len())]);
        let (parent, other) = if a.fuel <= 4 * b.fuel { (a, b) } else { (b, a) };
        genes.extend_from_slice(&parent.genes);
        let mut parent_fuel = parent.fuel;
        match generator.below(16) {
            0..=3 => {
                generator.fill_mode = generator.pick(&[
                    FillMode::Random,
                    FillMode::Random,
                    if self.sequence { FillMode::AtRest } else { FillMode::Random },
                    FillMode::Repeat,
                ]);
                genes.clear();
                parent_fuel = 0;
            }
            4..=5 if !self.hints.is_empty() => {
                let hint = &self.hints[generator.below(self.hints.len())];
                hint.iter().for_each(|&bounds| self.move_into(genes, bounds));
            }
            6 if genes.len() > 1 => {
                for (gene, other) in genes.iter_mut().zip(&other.genes) {
                    if gene.domain == other.domain && generator.one_in(2) {
                        gene.bits = other.bits;
                    }
                }
            }
            _ => generator.mutate(genes),
        }
        self.fuel(parent_fuel)
    }

    /// Gives an argument a random value between two bounds.
    fn move_into(&mut self, genes: &mut [Gene], (index, low, high): (usize, Datum, Datum)) {
        let Some(gene) = genes.iter_mut().find(|it| it.locus == Locus::argument(0, index, 0))
        else {
            return;
        };
        let is_alike = |datum| match (datum, gene.domain) {
            (Datum::Float(value), Domain::Float(format)) => value.format() == format,
            (Datum::Int { .. }, Domain::Int(..)) => true,
            _ => false,
        };
        if is_alike(low) && is_alike(high) {
            let generator = self.generator();
            let scale = Scale::new(gene.domain, generator.ordinary);
            let [low, high] = [low, high].map(|end| scale.position(Scalar::from(end).bits()));
            let inside = generator.random.random_range(low.min(high)..=high.max(low));
            gene.bits = scale.bits(generator.pick(&[low, high, inside, inside, inside, inside]));
        }
    }

    pub(super) fn try_seeds(&mut self) {
        while !self.is_over()
            && let Some(seed) = self.feedback.queue.seeds.pop()
        {
            let last = seed.calls.last().map(|call| call.function);
            let driver =
                self.feedback.compiled.runtime.code.program.callers.drivers.get(&self.entry);
            if driver.is_some_and(|it| Some(it.target) == last) {
                self.borrow_arguments(&seed);
            } else if last == Some(self.entry) {
                let (runtime, fuel) = (&self.feedback.compiled.runtime, self.fuel(MOST_FUEL));
                let Some((genes, outcome)) =
                    to_genes(runtime, self.executor, &seed, self.sequence, fuel, &mut NullObserver)
                else {
                    continue;
                };
                self.feedback.queue.spent += outcome.cost;
                self.feedback.novelty.is_novel = true;
                self.run(&genes, fuel);
            } else {
                self.borrow_numbers(&seed);
            }
        }
    }

    /// Tries the arguments of a call on a forged object with a new object, and with some that have
    /// been used. The fault often lies in the arguments alone.
    fn borrow_arguments(&mut self, seed: &Input) {
        let (runtime, fuel) = (&self.feedback.compiled.runtime, self.fuel(MOST_FUEL));
        let sequence = seed.calls.len() > 1;
        let Some((mut arguments, outcome)) =
            to_genes(runtime, self.executor, seed, sequence, fuel, &mut NullObserver)
        else {
            return;
        };
        self.feedback.queue.spent += outcome.cost;
        arguments.retain(|it| it.locus.call == 0 && it.locus != Locus::EARLIER_CALLS);
        for round in 0..4 {
            let (corpus, generator) = (&self.feedback.queue.corpus, &mut *self.feedback.generator);
            generator.fill_mode = FillMode::Small;
            let mut genes = arguments.clone();
            if round > 0 && !corpus.is_empty() {
                let parent = corpus[generator.below(corpus.len())].genes.iter();
                genes.extend(parent.filter(|it| arguments.iter().all(|own| own.locus != it.locus)));
            }
            self.run(&genes, fuel);
        }
    }

    /// Tries the floats of another entry's input as this one's: the last ones in order, since
    /// related functions tend to differ in their first parameters, and then at random.
    fn borrow_numbers(&mut self, seed: &Input) {
        let floats = seed.data().filter_map(|datum| Scalar::from(datum).float());
        let floats: Vec<_> = floats.filter(|value| value.is_finite()).take(16).collect();
        let mut genes = Vec::new();
        for round in 0..4 {
            let (corpus, generator) = (&self.feedback.queue.corpus, &mut *self.feedback.generator);
            if corpus.is_empty() || floats.is_empty() {
                return floats.iter().for_each(|&value| generator.add_float_constant(value));
            }
            genes.clear();
            genes.extend_from_slice(&corpus[generator.below(corpus.len())].genes);
            let mut in_order = floats.iter().rev();
            for gene in genes.iter_mut().rev() {
                let Domain::Float(format) = gene.domain else { continue };
                let value = if round < 2 {
                    in_order.next().copied()
                } else {
                    Some(generator.pick(&floats))
                };
                gene.bits =
                    value.map_or(gene.bits, |it| generator.admit(nearest(format, it.to_f64())));
            }
            let fuel = self.fuel(0);
            self.run(&genes, fuel);
        }
    }
}
