//! The pursuit of one aim: line searches that bisect onto roots and edges, and random steps.

use smallvec::SmallVec;

use super::Hunt;
use super::mutate::number;
use super::scale::{Scale, nearest};
use super::track::{AimId, UNREACHED};
use crate::genome::{Domain, Gene};

/// A change in a distance between floats that is no progress: 3% of a binary64 value.
const NEGLIGIBLE: u64 = 1 << 47;
/// The runs that a first attempt may make.
const ATTEMPT_RUNS: u64 = 80;
/// The most fuel for any attempt. It does not end with its slice, so that a bisection is not lost.
const MOST_COST: u64 = 1 << 25;

/// The best input of an attempt so far.
#[derive(Default)]
struct Climber {
    genes: Vec<Gene>,
    distance: u64,
    fuel: u64,
    /// The track's cost at which the attempt ends.
    end: u64,
    scratch: Vec<Gene>,
}

impl Climber {
    /// Whether a run is as near as the best one, and not much longer.
    fn is_level(&self, distance: u64, fuel: u64) -> bool {
        distance == self.distance && fuel <= self.fuel + self.fuel / 4
    }
}

/// How a gene follows the one that a line search moves.
#[derive(Clone, Copy)]
enum Follow {
    /// By so many halves of its steps, which keeps a product of powers.
    Steps(i8),
    /// By the same amount or its opposite, which keeps a difference or a sum.
    Amount(f64),
}

/// A gene to move, and those that follow it, by their indices.
struct Direction {
    leader: usize,
    followers: SmallVec<[(usize, Follow); 4]>,
    /// Whether a step is also taken if the distance stays the same.
    accepts_level: bool,
}

impl Hunt<'_> {
    /// Gives an aim its turn, and queues it again if it stays open.
    pub(super) fn attempt(&mut self, id: AimId) {
        let (points, aim) = (self.lookout.points(), &self.lookout.track.aims[id]);
        let (point, event) = (&points.all[aim.point], points.targets[aim.target as usize].event);
        let (start, distance) = (self.lookout.track.spent, aim.distance);
        let weight = self.lookout.weight(point, aim.target)
            * match point.goal(event) {
                Some(goal) if !self.lookout.is_open(goal) => {
                    return self.lookout.track.aims[id].close();
                }
                Some(goal) if self.lookout.is_settled(goal) => 0.0,
                Some(_) => 1.0,
                None => self.prospects.of_outcome(&self.lookout, point, event == 1),
            };
        // A goal that has just been met waits until the caller says what it wants now.
        let aim = &mut self.lookout.track.aims[id];
        aim.weight = if weight == 0.0 { (aim.weight / 64.0).max(1e-6) } else { weight };
        if weight > 0.0 && aim.due() <= aim.queued_as + aim.queued_as / 4 {
            self.focus_on(Some(id), id);
            self.pursue(id);
            self.focus_on(None, id);
        }
        let track = &mut *self.lookout.track;
        track.spent += 100;
        // Effort that has brought the aim nearer counts for less.
        let aim = &mut track.aims[id];
        let discount = if is_negligible(distance - aim.distance, distance) { 1 } else { 4 };
        aim.spent += (track.spent - start) / discount;
        track.enqueue(id);
    }

    fn focus_on(&mut self, focus: Option<AimId>, id: AimId) {
        self.lookout.focus = focus;
        self.lookout.set_windows(self.lookout.track.aims[id].point, &self.machine.gauges());
    }

    fn pursue(&mut self, id: AimId) {
        let track = &mut *self.lookout.track;
        let aim = &mut track.aims[id];
        let Some(nearest) = aim.nearest.clone() else { return };
        aim.attempts += 1;
        let mut climber = Climber {
            genes: nearest.genes.to_vec(),
            distance: aim.distance,
            fuel: nearest.fuel,
            end: track.spent
                + (ATTEMPT_RUNS * (nearest.fuel + 1000) + aim.spent / 2).min(MOST_COST),
            scratch: Vec::new(),
        };
        let is_retry = aim.attempts > 1;
        let mut slides = is_retry && self.lookout.values.one_in(3);
        if aim.distance == 0 || is_retry && !self.values().one_in(3) {
            self.restart(&mut climber);
        }
        for _ in 0..12 {
            let before = climber.distance;
            self.sweep(&mut climber);
            self.wander(&mut climber);
            let is_stuck = is_negligible(before - climber.distance, before);
            if self.is_done(&climber) || is_stuck && !std::mem::take(&mut slides) {
                return;
            } else if is_stuck {
                self.slide(&mut climber);
            }
        }
    }

    /// Moves a few genes to an end of the stretch where the distance is level. Rounding makes such
    /// plateaus, and the next step down is often at their edge.
    fn slide(&mut self, climber: &mut Climber) {
        let first = self.values().below(climber.genes.len().max(1));
        for turn in 0..climber.genes.len().min(3) {
            let leader = (first + turn) % climber.genes.len();
            let direction = Direction { leader, followers: SmallVec::new(), accepts_level: true };
            let gene = climber.genes[leader];
            let scale = Scale::new(gene.domain, self.values().ordinary);
            let (mut step, sign) = (scale.high / 2, self.values().sign());
            while step > 0 && !self.is_done(climber) {
                if climber.genes.get(leader).is_none_or(|it| it.place != gene.place) {
                    return;
                }
                self.try_step(climber, &direction, &scale, sign * step);
                // The last bits of a wide float seldom matter.
                step = if step > scale.high >> 36 { step / 2 } else { 0 };
            }
        }
    }

    fn is_done(&self, climber: &Climber) -> bool {
        climber.distance == 0 || self.lookout.track.spent >= climber.end || self.is_stopped()
    }

    /// Moves to some other input that comes to the point, however far from the aim it is.
    fn restart(&mut self, climber: &mut Climber) {
        let from_corpus = self.values().one_in(2);
        for tries in 0..24 {
            let fuel = if from_corpus && tries < 16 {
                self.candidate(&mut climber.scratch)
            } else {
                climber.scratch.clone_from(&climber.genes);
                self.values().mutate(&mut climber.scratch);
                self.values().mutate(&mut climber.scratch);
                self.fuel(climber.fuel / 4)
            };
            let (distance, outcome) = self.run(&climber.scratch, fuel);
            if distance != UNREACHED {
                return self.adopt(climber, distance, outcome.fuel);
            }
            if self.lookout.track.spent >= climber.end {
                return;
            }
        }
    }

    fn adopt(&self, climber: &mut Climber, distance: u64, fuel: u64) {
        climber.genes.clear();
        climber.genes.extend_from_slice(self.machine.used());
        (climber.distance, climber.fuel) = (distance, fuel);
    }

    /// Random steps, which may also cross a plateau.
    fn wander(&mut self, climber: &mut Climber) {
        for _ in 0..4 + 4 * climber.genes.len().min(8) {
            if self.is_done(climber) {
                return;
            }
            climber.scratch.clone_from(&climber.genes);
            self.values().mutate(&mut climber.scratch);
            let fuel = self.fuel(climber.fuel);
            let (distance, outcome) = self.run(&climber.scratch, fuel);
            if distance < climber.distance || climber.is_level(distance, outcome.fuel) {
                self.adopt(climber, distance, outcome.fuel);
            }
        }
    }

    /// A line search for each gene, or for some of many, and one for several at once.
    fn sweep(&mut self, climber: &mut Climber) {
        let count = climber.genes.len();
        let first = self.values().below(count.max(1));
        for turn in 0..count.min(8) {
            let leader =
                if count <= 8 { (first + turn) % count } else { self.values().below(count) };
            self.search_line(
                climber,
                Direction { leader, followers: SmallVec::new(), accepts_level: false },
            );
        }
        if let Some(direction) = self.diagonal(&climber.genes) {
            self.search_line(climber, direction);
        }
    }

    fn diagonal(&mut self, genes: &[Gene]) -> Option<Direction> {
        let values = self.values();
        let floats =
            (0..genes.len()).filter(|&index| matches!(genes[index].domain, Domain::Float(_)));
        let mut floats: SmallVec<[usize; 8]> = floats.collect();
        let leader =
            floats.swap_remove(Some(floats.len()).filter(|&it| it > 1).map(|it| values.below(it))?);
        floats.retain(|index| genes[*index].domain == genes[leader].domain);
        let along = |index: usize| {
            if (number(&genes[index]) < 0.0) == (number(&genes[leader]) < 0.0) { 2 } else { -2 }
        };
        let followers = match values.below(if floats.is_empty() { return None } else { 6 }) {
            0 => floats.iter().map(|&index| (index, Follow::Steps(along(index)))).collect(),
            1 => floats.iter().map(|&index| (index, Follow::Amount(1.0))).collect(),
            2 => SmallVec::from_slice(&[(
                values.pick(&floats),
                Follow::Amount(values.sign() as f64),
            )]),
            _ => {
                let halves = values.pick(&[2, 2, 2, 1, 4]) * values.sign() as i8;
                SmallVec::from_slice(&[(values.pick(&floats), Follow::Steps(halves))])
            }
        };
        Some(Direction { leader, followers, accepts_level: false })
    }

    /// Steps grow until the best point is enclosed, and then halve. So a root, a pole or the edge
    /// of a branch is found to the last bit in about a hundred runs.
    fn search_line(&mut self, climber: &mut Climber, direction: Direction) {
        let Some(leader) = climber.genes.get(direction.leader) else { return };
        let (place, values) = (leader.place, &mut *self.lookout.values);
        let scale = Scale::new(leader.domain, values.ordinary);
        let mut step = match leader.domain {
            _ if scale.high == 0 => return,
            Domain::Float(format) => {
                let binade = 1i128 << format.fraction_bits();
                // A distance counts floats, so it is the right step where it follows a gene.
                let direct =
                    (i128::from(climber.distance) << 63 >> (127 - format.width().min(127))).max(1);
                // Whole binades keep the digits, on which exactness and ties depend.
                let usual = match values.one_in(4) {
                    true => binade << values.below(7),
                    false => binade / 8 * values.spread(9) + values.spread(format.fraction_bits()),
                };
                if direct < binade && !values.one_in(4) { direct } else { usual }
            }
            _ if values.one_in(2) => (i128::from(climber.distance) - 1).clamp(1, scale.high),
            _ => 1,
        };
        let (mut sign, mut is_enclosed) = (values.sign(), false);
        while step > 0 && !self.is_done(climber) {
            let before = climber.distance;
            let forward = self.try_step(climber, &direction, &scale, sign * step);
            let backward = match forward < before {
                true => UNREACHED,
                false => self.try_step(climber, &direction, &scale, -sign * step),
            };
            if climber.distance < before {
                if climber.genes.get(direction.leader).is_none_or(|gene| gene.place != place) {
                    return;
                }
                sign = if forward < before { sign } else { -sign };
                step = if is_enclosed {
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
                    if is_enclosed || forward.max(backward) == UNREACHED || step >= scale.high / 2 {
                        return;
                    }
                    step = step.saturating_mul(64).min(scale.high / 2);
                }
                Some(_) => (step, is_enclosed) = (step / 2, true),
                None => (step, is_enclosed) = (if step > 8 { step / 8 } else { step / 2 }, true),
            }
        }
    }

    /// The distance after a step, which is taken if that is less. A step that changes nothing
    /// counts as not coming to the point.
    fn try_step(
        &mut self,
        climber: &mut Climber,
        direction: &Direction,
        scale: &Scale,
        step: i128,
    ) -> u64 {
        let genes = &mut climber.scratch;
        genes.clone_from(&climber.genes);
        let old = genes[direction.leader];
        let moved =
            |gene: &Gene, step: i128| scale.bits(scale.position(gene.bits).saturating_add(step));
        genes[direction.leader].bits = moved(&old, step);
        if genes[direction.leader] == old {
            return UNREACHED;
        }
        let amount = number(&genes[direction.leader]) - number(&old);
        for &(index, follow) in &direction.followers {
            let Some(gene) = genes.get_mut(index).filter(|gene| gene.domain == old.domain) else {
                continue;
            };
            gene.bits = match (follow, gene.domain) {
                (Follow::Steps(halves), _) => moved(gene, step.saturating_mul(halves.into()) / 2),
                (Follow::Amount(sign), Domain::Float(format)) => {
                    self.lookout.values.admit(nearest(format, number(gene) + sign * amount))
                }
                _ => continue,
            };
        }
        let fuel = self.fuel(climber.fuel);
        let (distance, outcome) = self.run(genes, fuel);
        if distance < climber.distance
            || direction.accepts_level && climber.is_level(distance, outcome.fuel)
        {
            self.adopt(climber, distance, outcome.fuel);
        }
        distance
    }
}

fn is_negligible(change: u64, distance: u64) -> bool {
    change <= NEGLIGIBLE.min(distance / 256)
}
