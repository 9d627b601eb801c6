//! Watches the runs of a search, and keeps each window as wide as what it has seen.

use floatproof_program::{FunctionId, Goal, Kind};
use rustc_hash::{FxHashMap, FxHashSet};

use super::track::{Aim, AimId, Gauge, Track, UNREACHED};
use super::values::Values;
use crate::board::Window;
use crate::genome::{Domain, Gene, Place};
use crate::measure::{Key, Measure, Reading, TOP, Target, widest_windows};
use crate::points::{Point, PointId, Points};
use crate::run::{Gauges, Origin, Pilot};
use crate::{Compiled, Interest};

/// How far beyond all earlier ones a value has to be before it is looked at: four binades of
/// binary64. Finer steps are for the one aim that is being pursued.
const MARGIN: u64 = 1 << 54;

/// What one run has brought.
#[derive(Default)]
pub struct News {
    /// The aims that it came nearer to.
    pub nearer: Vec<AimId>,
    /// The wanted events that happened.
    pub events: Vec<(PointId, u8)>,
    /// Whether a test came out in a new way.
    pub is_novel: bool,
    /// Its least distance from the aim that is being pursued.
    pub distance: u64,
}

pub struct Lookout<'a> {
    pub compiled: &'a Compiled<'a>,
    pub track: &'a mut Track,
    pub values: &'a mut Values,
    pub interest: &'a dyn Fn(Goal) -> Interest,
    /// The goals that this slice has a good input for, and whether that is ordinary.
    pub settled: &'a mut FxHashSet<(Goal, bool)>,
    /// The part of the work on each function that falls to this search.
    pub shares: &'a FxHashMap<FunctionId, f32>,
    pub focus: Option<AimId>,
    pub news: News,
}

impl<'a> Lookout<'a> {
    pub fn points(&self) -> &'a Points<'a> {
        &self.compiled.runtime.code.points
    }

    /// Whether this track should aim at a goal.
    pub fn is_open(&self, goal: Goal) -> bool {
        match (self.interest)(goal) {
            Interest::Open => true,
            Interest::Extreme => self.track.ordinary,
            Interest::Watch | Interest::Done => false,
        }
    }

    pub fn is_settled(&self, goal: Goal) -> bool {
        self.settled.contains(&(goal, self.track.ordinary))
    }

    /// The gauge of a point, brought up to date with what the caller wants.
    fn arm(&mut self, id: PointId) -> u32 {
        let point = &self.points().all[id];
        let (mut wanted, mut open) = (0, if point.keys[0] == Key::Outcome { 3 } else { 0 });
        for (event, goal) in point.goals() {
            let is_open = self.is_open(goal);
            let is_wanted = is_open || (self.interest)(goal) == Interest::Watch;
            wanted |= u8::from(is_wanted && !self.is_settled(goal)) << event;
            open |= u8::from(is_open) << event;
        }
        let index =
            self.track.gauge_of.get(&id).copied().unwrap_or_else(|| self.add_gauge(id, open));
        let targets = &self.points().targets;
        let gauge = &mut self.track.gauges[index as usize];
        gauge.wanted = wanted;
        for aim in gauge.aims.clone() {
            let aim = &mut self.track.aims[AimId(aim)];
            if open >> targets[aim.target as usize].event & 1 == 0 {
                aim.close();
            }
        }
        index
    }

    fn add_gauge(&mut self, id: PointId, open: u8) -> u32 {
        let points = self.points();
        let point = &points.all[id];
        let first = self.track.aims.len() as u32;
        for target in point.targets.clone() {
            let Target { event, measure } = points.targets[target as usize];
            if open >> event & 1 == 1 {
                self.track.aims.push(Aim {
                    point: id,
                    target,
                    distance: UNREACHED,
                    nearest: None,
                    is_open: true,
                    is_graded: matches!(
                        measure,
                        Measure::Large(_) | Measure::LargeSum(_) | Measure::Tiny(_)
                    ),
                    queued_as: u64::MAX,
                    attempts: 0,
                    weight: self.weight(point, target),
                    spent: 0,
                });
            }
        }
        point.constants().for_each(|constant| self.values.remember(constant));
        let (aims, index) = (first..self.track.aims.len() as u32, self.track.gauges.len() as u32);
        self.track.gauges.push(Gauge { aims, seen: [(u64::MAX, 0); 2], wanted: 0 });
        self.track.gauge_of.insert(id, index);
        index
    }

    /// What a target deserves before anything is known of its distance.
    pub fn weight(&self, point: &Point<'_>, target: u32) -> f32 {
        let target = self.points().targets[target as usize];
        let promise = match (target.measure, point.goal(target.event)) {
            (_, Some(goal)) if (self.interest)(goal) == Interest::Extreme => 0.3,
            // An infinity does not come from growing, since the overflow would end the run.
            (Measure::Magnitudes(sizes), _)
                if sizes != [0; 2] && point.fatal.contains(Kind::Overflow) =>
            {
                0.1
            }
            _ => 1.0,
        };
        promise * self.shares.get(&point.function).unwrap_or(&1.0)
    }

    pub fn set_windows(&self, id: PointId, gauges: &Gauges<'_>) {
        let Some(index) = gauges.tag(id) else { return };
        let (points, gauge) = (self.points(), &self.track.gauges[index as usize]);
        if self.focus.is_some_and(|aim| gauge.aims.contains(&aim.0)) {
            return gauges.set_windows(id, [Window::CLOSED; 2]);
        }
        let point = &points.all[id];
        let [(mut low, mut high), (mut operand_low, mut operand_high)] = [(0, u64::MAX); 2];
        let [(least, most), (operand_least, operand_most)] = gauge.seen;
        let mut wanted = gauge.wanted;
        for aim in
            gauge.aims.clone().map(|aim| &self.track.aims[AimId(aim)]).filter(|aim| aim.is_open)
        {
            let target = points.targets[aim.target as usize];
            match target.measure {
                Measure::Gap => {
                    wanted |= 1 << target.event;
                    let gap = least & !TOP;
                    low = least & TOP | (gap - gap / 8);
                }
                Measure::Large(_) | Measure::LargeSum(_) => high = most.saturating_add(MARGIN),
                Measure::Tiny(_) => low = least.saturating_sub(MARGIN),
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
        gauges.set_windows(id, [first, Window::between(operand_low, operand_high)]);
    }
}

impl Pilot for Lookout<'_> {
    fn note(&mut self, id: PointId, reading: &Reading, gauges: &mut Gauges<'_>) {
        let points = self.points();
        let point = &points.all[id];
        let mut changed = false;
        let index = gauges.tag(id).unwrap_or_else(|| {
            let index = self.arm(id);
            gauges.set_tag(id, index);
            changed = true;
            index
        });
        let gauge = &mut self.track.gauges[index as usize];
        let mut events = reading.events & gauge.wanted;
        while events != 0 {
            let event = (id, events.trailing_zeros() as u8);
            if !self.news.events.contains(&event) {
                self.news.events.push(event);
            }
            events &= events - 1;
        }
        for aim_id in gauge.aims.clone().map(AimId) {
            let aim = &mut self.track.aims[aim_id];
            if !aim.is_open {
                continue;
            }
            let target = &points.targets[aim.target as usize];
            let happened = reading.events >> target.event & 1 == 1;
            let distance = if happened { 0 } else { target.measure.distance(point, reading) };
            if self.focus == Some(aim_id) {
                self.news.distance = self.news.distance.min(distance);
            }
            if happened && target.measure == Measure::Gap {
                aim.close();
                (self.news.is_novel, changed) = (true, true);
            } else if distance < aim.distance {
                aim.distance = distance;
                if self.news.nearer.last() != Some(&aim_id) {
                    self.news.nearer.push(aim_id);
                }
            }
        }
        for (key, seen) in point.keys.iter().zip(&mut gauge.seen) {
            let value = key.of(point, reading);
            if (value < seen.0 || value > seen.1) && key.is_progress(point, value) {
                *seen = (seen.0.min(value), seen.1.max(value));
                changed = true;
            }
        }
        if changed {
            self.set_windows(id, gauges);
        }
    }

    fn invent(&mut self, _: Place, domain: Domain, origin: Origin, earlier: &[Gene]) -> u128 {
        self.values.invent(domain, origin, earlier)
    }
}
