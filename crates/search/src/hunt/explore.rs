//! Search without an aim: new inputs, variants of the corpus, seeds and hints.

use floatproof_program::interpreter::Scalar;
use floatproof_program::{Datum, Input};
use rand::Rng;

use super::Hunt;
use super::scale::{Scale, nearest};
use super::values::Filling;
use crate::genome::{Domain, Gene, Place};
use crate::run::{Idle, MOST_FUEL};
use crate::transcribe::to_genes;

/// The runs between two looks at what else there is to do.
const BATCH: usize = 32;

impl Hunt<'_> {
    pub(super) fn explore(&mut self) {
        let start = self.lookout.track.spent;
        let mut genes = Vec::new();
        for _ in 0..BATCH {
            let fuel = self.candidate(&mut genes);
            self.run(&genes, fuel);
            if self.is_over() {
                break;
            }
        }
        self.lookout.track.explored += self.lookout.track.spent - start;
    }

    /// Puts an input to try into `genes`, and returns the fuel for it.
    pub(super) fn candidate(&mut self, genes: &mut Vec<Gene>) -> u64 {
        let (corpus, values) = (&self.lookout.track.corpus, &mut *self.lookout.values);
        genes.clear();
        if corpus.is_empty() {
            values.filling = Filling::Tame;
            return self.fuel(0);
        }
        let [a, b] = [(); 2].map(|()| &corpus[values.below(corpus.len())]);
        let (parent, other) = if a.fuel <= 4 * b.fuel { (a, b) } else { (b, a) };
        genes.extend_from_slice(&parent.genes);
        let mut parent_fuel = parent.fuel;
        match values.below(16) {
            0..=3 => {
                values.filling = values.pick(&[
                    Filling::Random,
                    Filling::Random,
                    Filling::Random,
                    Filling::Echo,
                ]);
                genes.clear();
                parent_fuel = 0;
            }
            4..=5 if !self.hints.is_empty() => {
                let hint = &self.hints[values.below(self.hints.len())];
                hint.iter().for_each(|&bounds| self.move_into(genes, bounds));
            }
            6 if genes.len() > 1 => {
                for (gene, other) in genes.iter_mut().zip(&other.genes) {
                    if gene.domain == other.domain && values.one_in(2) {
                        gene.bits = other.bits;
                    }
                }
            }
            _ => values.mutate(genes),
        }
        self.fuel(parent_fuel)
    }

    /// Gives an argument a random value between two bounds.
    fn move_into(&mut self, genes: &mut [Gene], (index, low, high): (usize, Datum, Datum)) {
        let Some(gene) = genes.iter_mut().find(|it| it.place == Place::argument(0, index, 0))
        else {
            return;
        };
        let is_alike = |datum| match (datum, gene.domain) {
            (Datum::Float(value), Domain::Float(format)) => value.format() == format,
            (Datum::Int { .. }, Domain::Int(..)) => true,
            _ => false,
        };
        if is_alike(low) && is_alike(high) {
            let values = self.values();
            let scale = Scale::new(gene.domain, values.ordinary);
            let [low, high] = [low, high].map(|end| scale.position(Scalar::from(end).bits()));
            let inside = values.random.random_range(low.min(high)..=high.max(low));
            gene.bits = scale.bits(values.pick(&[low, high, inside, inside, inside, inside]));
        }
    }

    pub(super) fn try_seeds(&mut self) {
        while !self.is_over()
            && let Some(seed) = self.lookout.track.seeds.pop()
        {
            if seed.calls.last().is_some_and(|call| call.function == self.entry) {
                let (runtime, fuel) = (&self.lookout.compiled.runtime, self.fuel(MOST_FUEL));
                let Some((genes, outcome)) =
                    to_genes(runtime, self.machine, &seed, self.sequence, fuel, &mut Idle)
                else {
                    continue;
                };
                self.lookout.track.spent += outcome.cost;
                self.lookout.news.is_novel = true;
                self.run(&genes, fuel);
            } else {
                self.borrow_numbers(&seed);
            }
        }
    }

    /// Tries the floats of another entry's input as this one's: the last ones in order, since
    /// related functions tend to differ in their first parameters, and then at random.
    fn borrow_numbers(&mut self, seed: &Input) {
        let floats = seed.data().filter_map(|datum| Scalar::from(datum).float());
        let floats: Vec<_> = floats.filter(|value| value.is_finite()).take(16).collect();
        let mut genes = Vec::new();
        for round in 0..4 {
            let (corpus, values) = (&self.lookout.track.corpus, &mut *self.lookout.values);
            if corpus.is_empty() || floats.is_empty() {
                return floats.iter().for_each(|&value| values.remember_float(value));
            }
            genes.clear();
            genes.extend_from_slice(&corpus[values.below(corpus.len())].genes);
            let mut in_order = floats.iter().rev();
            for gene in genes.iter_mut().rev() {
                let Domain::Float(format) = gene.domain else { continue };
                let value =
                    if round < 2 { in_order.next().copied() } else { Some(values.pick(&floats)) };
                gene.bits =
                    value.map_or(gene.bits, |it| values.admit(nearest(format, it.to_f64())));
            }
            let fuel = self.fuel(0);
            self.run(&genes, fuel);
        }
    }
}
