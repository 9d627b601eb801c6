//! Feedback: records how near each run comes to each objective.
//!
//! Each window grows to cover the keys seen so far, so that compiled code reports only progress.
//! This serves the same end as libFuzzer's value profile.

use floatproof_program::{FunctionId, Goal, Kind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::generator::Generator;
use super::queue::{Objective, ObjectiveId, Queue, UNREACHED, ValueProfile};
use crate::compiled::Compiled;
use crate::context::Window;
use crate::fitness::{Fitness, Metric, Observation, TOP, widest_windows};
use crate::genome::{Domain, Gene, Locus};
use crate::goals::Interest;
use crate::point::{Key, Point, PointId};
use crate::points::Points;
use crate::run::{InputField, Instrumentation, Observer};

/// How far beyond all earlier ones a key has to be before it is reported: four binades of binary64.
/// Only the objective in focus gets every key.
const MARGIN: u64 = 1 << 54;

/// What was new in one run.
#[derive(Default)]
pub struct Novelty {
    /// The objectives that it came nearer to.
    pub nearer: Vec<ObjectiveId>,
    /// The wanted events that happened.
    pub events: Vec<(PointId, u8)>,
    /// Whether a test came out in a new way.
    pub is_novel: bool,
    /// Its least distance from the objective in focus.
    pub distance: u64,
}

pub struct Feedback<'a> {
    pub compiled: &'a Compiled<'a>,
    pub queue: &'a mut Queue,
    pub generator: &'a mut Generator,
    pub interest: &'a dyn Fn(Goal) -> Interest,
    /// The goals that this slice has a good input for, and whether that is ordinary.
    pub met: &'a mut FxHashSet<(Goal, bool)>,
    /// This entry's share of the work on each function.
    pub shares: &'a FxHashMap<FunctionId, f32>,
    pub focus: Option<ObjectiveId>,
    pub novelty: Novelty,
}

impl<'a> Feedback<'a> {
    pub fn points(&self) -> &'a Points<'a> {
        &self.compiled.runtime.code.points
    }

    /// Whether this queue should try for a goal.
    pub fn is_open(&self, goal: Goal) -> bool {
        match (self.interest)(goal) {
            Interest::Open | Interest::Forged => true,
            Interest::Extreme => self.queue.ordinary,
            Interest::Watch | Interest::Done => false,
        }
    }

    /// Whether a goal is wanted only for a better witness.
    pub fn has_witness(&self, goal: Goal) -> bool {
        matches!((self.interest)(goal), Interest::Forged | Interest::Extreme)
    }

    pub fn is_met(&self, goal: Goal) -> bool {
        self.met.contains(&(goal, self.queue.ordinary))
    }

    /// The index of a point's profile, updated to the caller's present interest.
    fn refresh_profile(&mut self, id: PointId) -> u32 {
        let point = &self.points().all[id];
        let (mut wanted, mut open) = (0, if point.keys[0] == Key::Outcome { 3 } else { 0 });
        for (event, goal) in point.goals() {
            let is_open = self.is_open(goal);
            let is_wanted = is_open || (self.interest)(goal) == Interest::Watch;
            wanted |= u16::from(is_wanted && !self.is_met(goal)) << event;
            open |= u16::from(is_open) << event;
        }
        let index =
            self.queue.profile_of.get(&id).copied().unwrap_or_else(|| self.add_profile(id, open));
        let fitness_functions = &self.points().fitness_functions;
        let profile = &mut self.queue.profiles[index as usize];
        profile.wanted = wanted;
        for objective in profile.objectives.clone() {
            let objective = &mut self.queue.objectives[ObjectiveId(objective)];
            if open >> fitness_functions[objective.fitness as usize].event & 1 == 0 {
                objective.close();
            }
        }
        index
    }

    fn add_profile(&mut self, id: PointId, open: u16) -> u32 {
        let points = self.points();
        let point = &points.all[id];
        let first = self.queue.objectives.len() as u32;
        let open = if self.queue.settled.contains(&id) { 0 } else { open };
        for fitness in point.fitness_functions.clone() {
            let Fitness { event, metric } = points.fitness_functions[fitness as usize];
            if open >> event & 1 == 1 {
                self.queue.objectives.push(Objective {
                    point: id,
                    fitness,
                    distance: UNREACHED,
                    nearest: None,
                    is_open: true,
                    is_graded: matches!(
                        metric,
                        Metric::Large(_) | Metric::LargeSum(_) | Metric::Tiny(_)
                    ),
                    queued_as: u64::MAX,
                    attempts: 0,
                    weight: self.weight(point, fitness),
                    spent: 0,
                });
            }
        }
        point.constants().for_each(|constant| self.generator.add_constant(constant));
        let (objectives, index) =
            (first..self.queue.objectives.len() as u32, self.queue.profiles.len() as u32);
        self.queue.profiles.push(ValueProfile {
            point: id,
            objectives,
            seen: [(u64::MAX, 0); 2],
            wanted: 0,
        });
        self.queue.profile_of.insert(id, index);
        index
    }

    /// The weight of a fitness function before any distance is known.
    pub fn weight(&self, point: &Point<'_>, fitness: u32) -> f32 {
        let fitness = self.points().fitness_functions[fitness as usize];
        let factor = match (fitness.metric, point.goal(fitness.event)) {
            (_, Some(goal)) if self.has_witness(goal) => 0.3,
            // This needs an infinite operand, but the overflow that makes one would end the run.
            (Metric::Magnitudes(sizes), _)
                if sizes != [0; 2] && point.fatal.contains(Kind::Overflow) =>
            {
                0.1
            }
            _ => 1.0,
        };
        factor * self.shares.get(&point.function).unwrap_or(&1.0)
    }

    pub fn set_windows(&self, id: PointId, instrumentation: &Instrumentation<'_>) {
        let Some(index) = instrumentation.tag(id) else { return };
        let (points, profile) = (self.points(), &self.queue.profiles[index as usize]);
        if self.focus.is_some_and(|objective| profile.objectives.contains(&objective.0)) {
            return instrumentation.set_windows(id, [Window::CLOSED; 2]);
        }
        let point = &points.all[id];
        let [(mut low, mut high), (mut operand_low, mut operand_high)] = [(0, u64::MAX); 2];
        let [(least, most), (operand_least, operand_most)] = profile.seen;
        let mut wanted = profile.wanted;
        for objective in profile
            .objectives
            .clone()
            .map(|objective| &self.queue.objectives[ObjectiveId(objective)])
            .filter(|objective| objective.is_open)
        {
            let fitness = points.fitness_functions[objective.fitness as usize];
            match fitness.metric {
                Metric::Gap => {
                    wanted |= 1 << fitness.event;
                    let gap = least & !TOP;
                    low = least & TOP | (gap - gap / 8);
                }
                Metric::Large(_) | Metric::LargeSum(_) => high = most.saturating_add(MARGIN),
                Metric::Tiny(_) => low = least.saturating_sub(MARGIN),
                _ => {
                    operand_low = operand_least.saturating_sub(MARGIN);
                    if let Key::Rank(_) = point.keys[1] {
                        operand_high = operand_most.saturating_add(MARGIN);
                    }
                }
            }
        }
        let [widest, _] = widest_windows(point, wanted);
        let first = widest.within(low, high);
        instrumentation.set_windows(id, [first, Window::between(operand_low, operand_high)]);
    }
}

impl Observer for Feedback<'_> {
    fn observe(
        &mut self,
        id: PointId,
        observation: &Observation,
        instrumentation: &mut Instrumentation<'_>,
    ) {
        let points = self.points();
        let point = &points.all[id];
        let mut changed = false;
        let index = instrumentation.tag(id).unwrap_or_else(|| {
            let index = self.refresh_profile(id);
            instrumentation.set_tag(id, index);
            changed = true;
            index
        });
        let profile = &mut self.queue.profiles[index as usize];
        let mut events = observation.events & profile.wanted;
        while events != 0 {
            let event = (id, events.trailing_zeros() as u8);
            if !self.novelty.events.contains(&event) {
                self.novelty.events.push(event);
            }
            events &= events - 1;
        }
        for objective_id in profile.objectives.clone().map(ObjectiveId) {
            let objective = &mut self.queue.objectives[objective_id];
            if !objective.is_open {
                continue;
            }
            let fitness = &points.fitness_functions[objective.fitness as usize];
            let happened = observation.events >> fitness.event & 1 == 1;
            let distance = if happened { 0 } else { fitness.metric.distance(point, observation) };
            if self.focus == Some(objective_id) {
                self.novelty.distance = self.novelty.distance.min(distance);
            }
            if happened && fitness.metric == Metric::Gap {
                objective.close();
                (self.novelty.is_novel, changed) = (true, true);
            } else if distance < objective.distance {
                self.queue.has_advanced |= distance < objective.distance - objective.distance / 4;
                objective.distance = distance;
                if self.novelty.nearer.last() != Some(&objective_id) {
                    self.novelty.nearer.push(objective_id);
                }
            }
        }
        for (key, seen) in point.keys.iter().zip(&mut profile.seen) {
            let value = key.of(point, observation);
            if (value < seen.0 || value > seen.1) && key.is_progress(point, value) {
                *seen = (seen.0.min(value), seen.1.max(value));
                changed = true;
            }
        }
        if changed {
            self.set_windows(id, instrumentation);
        }
    }

    fn generate(&mut self, _: Locus, domain: Domain, field: InputField, earlier: &[Gene]) -> u128 {
        self.generator.generate(domain, field, earlier)
    }

    fn may_forge(&self) -> bool {
        !self.queue.ordinary
    }
}
