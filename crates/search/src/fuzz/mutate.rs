//! Random changes to genes.

use floatproof_float::{Float, Format};
use rand::Rng;

use super::generator::{FillMode, Generator};
use super::scale::{Scale, nearest};
use crate::genome::{Domain, Gene};

impl Generator {
    /// Changes one gene or a few, and chooses how missing ones will be generated.
    pub fn mutate(&mut self, genes: &mut [Gene]) {
        use FillMode::{Random, Repeat, Small, Zero};
        self.fill_mode = self.pick(&[Random, Random, Random, Repeat, Repeat, Repeat, Small, Zero]);
        if genes.is_empty() {
            return;
        }
        loop {
            // In a long input, favour the first genes (often lengths and modes) and the newest.
            let index = match self.below(if genes.len() > 8 { 4 } else { 1 }) {
                2 => self.below(4),
                3 => genes.len() - 1 - self.below(4),
                _ => self.below(genes.len()),
            };
            if genes.len() > 1 && self.one_in(8) {
                self.mutate_together(genes, index);
            } else {
                genes[index].bits = self.mutated(genes, index);
            }
            if !self.one_in(if genes.len() == 1 { 5 } else { 3 }) {
                return;
            }
        }
    }

    fn mutated(&mut self, genes: &[Gene], index: usize) -> u128 {
        let gene = genes[index];
        let scale = Scale::new(gene.domain, self.ordinary);
        let position = scale.position(gene.bits);
        let bits = match (gene.domain, self.below(8)) {
            (Domain::FLAG, _) => return gene.bits ^ 1,
            (Domain::Pointer { .. } | Domain::Entry, _) | (_, 0..=1) => {
                return self.any(gene.domain);
            }
            // Few digits make exact results and ties.
            (Domain::Float(format), 2) if self.one_in(3) => {
                let kept = self.spread(5).min(format.precision().into()) as u32;
                let dropped = format.precision() - kept;
                let bits = Float::from_memory(format, gene.bits).bits() >> dropped << dropped;
                return self.admit(Float::from_bits(format, bits));
            }
            (Domain::Float(format), 2) => format.precision() + 4,
            (Domain::Float(format), 4..) => {
                let value = self.related_float(format, genes, index);
                return self.admit(nearest(format, value));
            }
            (_, 2..=3) => scale.width(),
            (_, 4..=5) => 2,
            (_, 6) => {
                let changed = [position.saturating_neg(), position / 2, position.saturating_mul(2)];
                return scale.bits(self.pick(&changed));
            }
            _ => {
                let other = number(&self.pick(genes)) as i128;
                let near = other.saturating_add(self.pick(&[0, 0, 1, -1]));
                return scale.bits(if self.one_in(4) { near.saturating_neg() } else { near });
            }
        };
        scale.bits(position.saturating_add(self.sign() * self.spread(bits)))
    }

    /// A number that is made from a gene, and perhaps from others.
    fn related_float(&mut self, format: Format, genes: &[Gene], index: usize) -> f64 {
        let own = number(&genes[index]);
        let sign = self.sign() as f64;
        let small = self.pick(&[1.0, 1.0, 1.0, 2.0, 0.5, 3.0]) * self.sign() as f64;
        let other = |generator: &mut Self| match genes.len() {
            1 => generator.float_constant(),
            count => number(&genes[(index + 1 + generator.below(count - 1)) % count]),
        };
        let value = match self.below(if genes.len() > 1 { 16 } else { 9 }) {
            0 => -own,
            1 => own.round(),
            2 => own + small,
            3 => own * (sign * self.spread(5) as f64).exp2(),
            4 => own * (0.5 + self.random.random::<f64>()),
            5 => self.pick(&[own * own, own.abs().sqrt(), 1.0 / own, own.floor() + 0.5]),
            6 => own * self.pick(&[2.0, 0.5]),
            7 => self.float_constant() + sign * self.float_constant(),
            8 => self.float_constant() / other(self),
            9..=10 => other(self),
            11 => sign * other(self) + small,
            12 => other(self) * self.pick(&[-1.0, -1.0, 2.0, 0.5, -2.0]),
            13 => other(self) + sign * other(self) + self.pick(&[0.0, 0.0, small]),
            14 => other(self) + sign * self.spread(7) as f64,
            _ => {
                other(self)
                    * (1.0 + sign * (-(self.below(format.precision() as usize) as f64)).exp2())
            }
        };
        if value.is_nan() { 0.0 } else { value }
    }

    /// Changes genes of one type in step, which keeps the relations between them.
    fn mutate_together(&mut self, genes: &mut [Gene], index: usize) {
        let chosen = genes[index];
        let bits = self.mutated(genes, index);
        let (old, new) = (number(&chosen), number(&Gene { bits, ..chosen }));
        let (way, partner) = (self.below(6), self.pick(genes).locus);
        if way == 0 {
            // Copies the genes of one object, or one call, over those of another.
            let model = genes
                .iter()
                .filter(|it| (it.locus.owner, it.locus.call) == (partner.owner, partner.call));
            let model: Vec<Gene> = model.take(64).copied().collect();
            for gene in genes.iter_mut().filter(|it| it.locus.owner == chosen.locus.owner) {
                let twin = model
                    .iter()
                    .find(|it| (it.locus.offset, it.domain) == (gene.locus.offset, gene.domain));
                gene.bits = twin.map_or(gene.bits, |twin| twin.bits);
            }
            return;
        }
        let everywhere = self.one_in(2);
        for gene in genes.iter_mut().filter(|gene| gene.domain == chosen.domain) {
            let is_chosen = everywhere || gene.locus == partner || gene.locus == chosen.locus;
            gene.bits = match (way, gene.domain) {
                (1 | 2, _) if gene.bits == chosen.bits => bits,
                (3, _) if is_chosen => bits,
                (4.., Domain::Float(format)) if is_chosen => {
                    let value = if way == 4 {
                        number(gene) * (new / old)
                    } else {
                        number(gene) + (new - old)
                    };
                    if value.is_nan() { bits } else { self.admit(nearest(format, value)) }
                }
                _ => continue,
            };
        }
    }
}

/// Roughly the number that a gene holds.
pub fn number(gene: &Gene) -> f64 {
    match gene.float() {
        Some(value) => value.to_f64(),
        None => Scale::new(gene.domain, false).position(gene.bits) as i64 as f64,
    }
}
