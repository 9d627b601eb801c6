//! Local search on one objective: line searches that bisect onto zeros and branch boundaries, and
//! random steps.
//!
//! It is a variant of the alternating variable method (Korel, "Automated Software Test Data
//! Generation", 1990).

use smallvec::SmallVec;

use super::Fuzzer;
use super::mutate::number;
use super::queue::{ObjectiveId, UNREACHED};
use super::scale::{Scale, nearest};
use crate::genome::{Domain, Gene};

/// A change in a distance between floats that is no progress: 3% of a binary64 value.
const NEGLIGIBLE: u64 = 1 << 47;
/// The runs that a first attempt may make.
const ATTEMPT_RUNS: u64 = 80;
/// The most fuel for any attempt. An attempt may outlast its slice, so that no bisection is cut
/// off.
const MOST_COST: u64 = 1 << 25;

/// The best input of an attempt so far.
#[derive(Default)]
struct Attempt {
    genes: Vec<Gene>,
    distance: u64,
    fuel: u64,
    /// The queue's cost at which the attempt ends.
    end: u64,
    scratch: Vec<Gene>,
}

impl Attempt {
    /// Whether a run is as near as the best one, and not much longer.
    fn is_level(&self, distance: u64, fuel: u64) -> bool {
        distance == self.distance && fuel <= self.fuel + self.fuel / 4
    }
}

/// How a gene is coupled to the one that a line search moves.
#[derive(Clone, Copy)]
enum Coupling {
    /// It moves by this many halves of the step, which keeps a product of powers constant.
    Steps(i8),
    /// It moves by the same amount or its opposite, which keeps a difference or a sum constant.
    Amount(f64),
}

/// The index of a gene to move, and those of the genes that are coupled to it.
struct Direction {
    primary: usize,
    coupled: SmallVec<[(usize, Coupling); 4]>,
    /// Whether a step is also taken if the distance stays the same.
    accepts_level: bool,
}

impl Fuzzer<'_> {
    /// Makes one attempt at an objective, and schedules it again if it stays open.
    pub(super) fn attempt(&mut self, id: ObjectiveId) {
        let (points, objective) = (self.feedback.points(), &self.feedback.queue.objectives[id]);
        let (point, event) = (
            &points.all[objective.point],
            points.fitness_functions[objective.fitness as usize].event,
        );
        let (start, distance) = (self.feedback.queue.spent, objective.distance);
        let weight = self.feedback.weight(point, objective.fitness)
            * match point.goal(event) {
                Some(goal) if !self.feedback.is_open(goal) => {
                    return self.feedback.queue.objectives[id].close();
                }
                Some(goal) if self.feedback.is_met(goal) => 0.0,
                Some(_) => 1.0,
                None => self.reachability.of_outcome(&self.feedback, point, event == 1),
            };
        // A goal that has just been met gets a low weight until the next slice brings its new
        // interest.
        let objective = &mut self.feedback.queue.objectives[id];
        objective.weight = if weight == 0.0 { (objective.weight / 64.0).max(1e-6) } else { weight };
        if weight > 0.0 && objective.priority() <= objective.queued_as + objective.queued_as / 4 {
            self.focus_on(Some(id), id);
            self.minimise(id);
            self.focus_on(None, id);
        }
        let queue = &mut *self.feedback.queue;
        queue.spent += 100;
        // Effort that has brought the objective nearer counts for less.
        let objective = &mut queue.objectives[id];
        let discount = if is_negligible(distance - objective.distance, distance) { 1 } else { 4 };
        objective.spent += (queue.spent - start) / discount;
        queue.enqueue(id);
    }

    fn focus_on(&mut self, focus: Option<ObjectiveId>, id: ObjectiveId) {
        self.feedback.focus = focus;
        self.feedback.set_windows(
            self.feedback.queue.objectives[id].point,
            &self.executor.instrumentation(),
        );
    }

    fn minimise(&mut self, id: ObjectiveId) {
        let queue = &mut *self.feedback.queue;
        let objective = &mut queue.objectives[id];
        let Some(nearest) = objective.nearest.clone() else { return };
        objective.attempts += 1;
        let mut best = Attempt {
            genes: nearest.genes.to_vec(),
            distance: objective.distance,
            fuel: nearest.fuel,
            end: queue.spent
                + (ATTEMPT_RUNS * (nearest.fuel + 1000) + objective.spent / 2).min(MOST_COST),
            scratch: Vec::new(),
        };
        let is_retry = objective.attempts > 1;
        let mut crosses_plateau = is_retry && self.feedback.generator.one_in(3);
        if objective.distance == 0 || is_retry && !self.generator().one_in(3) {
            self.restart(&mut best);
        }
        for _ in 0..12 {
            let before = best.distance;
            self.alternate_variables(&mut best);
            self.random_walk(&mut best);
            let is_stuck = is_negligible(before - best.distance, before);
            if self.is_done(&best) || is_stuck && !std::mem::take(&mut crosses_plateau) {
                return;
            } else if is_stuck {
                self.cross_plateau(&mut best);
            }
        }
    }

    /// Moves a few genes to the edge of a plateau of the distance. Rounding makes such plateaus,
    /// and the next improvement is often at their edge.
    fn cross_plateau(&mut self, best: &mut Attempt) {
        let first = self.generator().below(best.genes.len().max(1));
        for offset in 0..best.genes.len().min(3) {
            let primary = (first + offset) % best.genes.len();
            let direction = Direction { primary, coupled: SmallVec::new(), accepts_level: true };
            let gene = best.genes[primary];
            let scale = Scale::new(gene.domain, self.generator().ordinary);
            let (mut step, sign) = (scale.high / 2, self.generator().sign());
            while step > 0 && !self.is_done(best) {
                if best.genes.get(primary).is_none_or(|it| it.locus != gene.locus) {
                    return;
                }
                self.try_step(best, &direction, &scale, sign * step);
                // The last bits of a wide float seldom matter.
                step = if step > scale.high >> 36 { step / 2 } else { 0 };
            }
        }
    }

    fn is_done(&self, best: &Attempt) -> bool {
        best.distance == 0 || self.feedback.queue.spent >= best.end || self.is_stopped()
    }

    /// Restarts from another input that reaches the point, whatever its distance.
    fn restart(&mut self, best: &mut Attempt) {
        let from_corpus = self.generator().one_in(2);
        for tries in 0..24 {
            let fuel = if from_corpus && tries < 16 {
                self.candidate(&mut best.scratch)
            } else {
                best.scratch.clone_from(&best.genes);
                self.generator().mutate(&mut best.scratch);
                self.generator().mutate(&mut best.scratch);
                self.fuel(best.fuel / 4)
            };
            let (distance, outcome) = self.run(&best.scratch, fuel);
            if distance != UNREACHED {
                return self.adopt(best, distance, outcome.fuel);
            }
            if self.feedback.queue.spent >= best.end {
                return;
            }
        }
    }

    fn adopt(&self, best: &mut Attempt, distance: u64, fuel: u64) {
        best.genes.clear();
        best.genes.extend_from_slice(self.executor.used());
        (best.distance, best.fuel) = (distance, fuel);
    }

    /// Random steps, which may also cross a plateau.
    fn random_walk(&mut self, best: &mut Attempt) {
        for _ in 0..4 + 4 * best.genes.len().min(8) {
            if self.is_done(best) {
                return;
            }
            best.scratch.clone_from(&best.genes);
            self.generator().mutate(&mut best.scratch);
            let fuel = self.fuel(best.fuel);
            let (distance, outcome) = self.run(&best.scratch, fuel);
            if distance < best.distance || best.is_level(distance, outcome.fuel) {
                self.adopt(best, distance, outcome.fuel);
            }
        }
    }

    /// A line search for each gene, or for some of many, and one for several at once.
    fn alternate_variables(&mut self, best: &mut Attempt) {
        let count = best.genes.len();
        let first = self.generator().below(count.max(1));
        for offset in 0..count.min(8) {
            let primary =
                if count <= 8 { (first + offset) % count } else { self.generator().below(count) };
            self.search_line(
                best,
                Direction { primary, coupled: SmallVec::new(), accepts_level: false },
            );
        }
        if let Some(direction) = self.diagonal(&best.genes) {
            self.search_line(best, direction);
        }
    }

    fn diagonal(&mut self, genes: &[Gene]) -> Option<Direction> {
        let generator = self.generator();
        let floats =
            (0..genes.len()).filter(|&index| matches!(genes[index].domain, Domain::Float(_)));
        let mut floats: SmallVec<[usize; 8]> = floats.collect();
        let primary = floats
            .swap_remove(Some(floats.len()).filter(|&it| it > 1).map(|it| generator.below(it))?);
        floats.retain(|index| genes[*index].domain == genes[primary].domain);
        let along = |index: usize| {
            if (number(&genes[index]) < 0.0) == (number(&genes[primary]) < 0.0) { 2 } else { -2 }
        };
        let coupled = match generator.below(if floats.is_empty() { return None } else { 6 }) {
            0 => floats.iter().map(|&index| (index, Coupling::Steps(along(index)))).collect(),
            1 => floats.iter().map(|&index| (index, Coupling::Amount(1.0))).collect(),
            2 => SmallVec::from_slice(&[(
                generator.pick(&floats),
                Coupling::Amount(generator.sign() as f64),
            )]),
            _ => {
                let halves = generator.pick(&[2, 2, 2, 1, 4]) * generator.sign() as i8;
                SmallVec::from_slice(&[(generator.pick(&floats), Coupling::Steps(halves))])
            }
        };
        Some(Direction { primary, coupled, accepts_level: false })
    }

    /// Steps grow until the minimum is bracketed, and then halve. So a zero, a pole or the boundary
    /// of a branch is found to the last bit in about a hundred runs.
    fn search_line(&mut self, best: &mut Attempt, direction: Direction) {
        let Some(primary) = best.genes.get(direction.primary) else { return };
        let (locus, generator) = (primary.locus, &mut *self.feedback.generator);
        let scale = Scale::new(primary.domain, generator.ordinary);
        let mut step = match primary.domain {
            _ if scale.high == 0 => return,
            Domain::Float(format) => {
                let binade = 1i128 << format.fraction_bits();
                // A distance counts floats, so it is the exact step if the measured value is this
                // gene.
                let direct =
                    (i128::from(best.distance) << 63 >> (127 - format.width().min(127))).max(1);
                // Whole binades keep the digits, on which exactness and ties depend.
                let usual = match generator.one_in(4) {
                    true => binade << generator.below(7),
                    false => {
                        binade / 8 * generator.spread(9) + generator.spread(format.fraction_bits())
                    }
                };
                if direct < binade && !generator.one_in(4) { direct } else { usual }
            }
            _ if generator.one_in(2) => (i128::from(best.distance) - 1).clamp(1, scale.high),
            _ => 1,
        };
        let (mut sign, mut is_bracketed) = (generator.sign(), false);
        while step > 0 && !self.is_done(best) {
            let before = best.distance;
            let forward = self.try_step(best, &direction, &scale, sign * step);
            let backward = match forward < before {
                true => UNREACHED,
                false => self.try_step(best, &direction, &scale, -sign * step),
            };
            if best.distance < before {
                if best.genes.get(direction.primary).is_none_or(|gene| gene.locus != locus) {
                    return;
                }
                sign = if forward < before { sign } else { -sign };
                step = if is_bracketed {
                    step / 2 + step % 2
                } else {
                    step.saturating_mul(4).min(scale.high)
                };
                continue;
            }
            let rise = [forward, backward]
                .into_iter()
                .filter(|&it| it != UNREACHED)
                .max()
                .map(|it| it - before);
            match rise {
                Some(rise) if is_negligible(rise, before) => {
                    if is_bracketed || forward.max(backward) == UNREACHED || step >= scale.high / 2
                    {
                        return;
                    }
                    step = step.saturating_mul(64).min(scale.high / 2);
                }
                Some(_) => (step, is_bracketed) = (step / 2, true),
                None => (step, is_bracketed) = (if step > 8 { step / 8 } else { step / 2 }, true),
            }
        }
    }

    /// Tries a step, keeps it if it lowers the distance, and returns its distance. A step that
    /// changes no gene gives [`UNREACHED`].
    fn try_step(
        &mut self,
        best: &mut Attempt,
        direction: &Direction,
        scale: &Scale,
        step: i128,
    ) -> u64 {
        let genes = &mut best.scratch;
        genes.clone_from(&best.genes);
        let old = genes[direction.primary];
        let moved =
            |gene: &Gene, step: i128| scale.bits(scale.position(gene.bits).saturating_add(step));
        genes[direction.primary].bits = moved(&old, step);
        if genes[direction.primary] == old {
            return UNREACHED;
        }
        let amount = number(&genes[direction.primary]) - number(&old);
        for &(index, coupling) in &direction.coupled {
            let Some(gene) = genes.get_mut(index).filter(|gene| gene.domain == old.domain) else {
                continue;
            };
            gene.bits = match (coupling, gene.domain) {
                (Coupling::Steps(halves), _) => moved(gene, step.saturating_mul(halves.into()) / 2),
                (Coupling::Amount(sign), Domain::Float(format)) => {
                    self.feedback.generator.admit(nearest(format, number(gene) + sign * amount))
                }
                _ => continue,
            };
        }
        let fuel = self.fuel(best.fuel);
        let (distance, outcome) = self.run(genes, fuel);
        if distance < best.distance
            || direction.accepts_level && best.is_level(distance, outcome.fuel)
        {
            self.adopt(best, distance, outcome.fuel);
        }
        distance
    }
}

fn is_negligible(change: u64, distance: u64) -> bool {
    change <= NEGLIGIBLE.min(distance / 256)
}
