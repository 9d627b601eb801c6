//! Branch and bound: splits the box with the greatest bound, until that is nearly met at a point.
//!
//! The boxes always cover every input of every case, so it may stop at any time.

use std::cmp::Ordering;
use std::collections::BinaryHeap;

use floatproof_float::{Format, Rounding};
use floatproof_range::Interval;

use super::enclose::Encloser;
use super::graph::{Graph, Lattice};
use super::relative::UlpBounder;
use super::tape::Tape;
use crate::binade::{TINY, all_digits, exponent_of, power_of_two};

/// It stops when the bound is within this part of its value at some point.
const TOLERANCE: f64 = 1e-3;
/// So many splits come between two looks at a point.
const SPLITS_PER_PROBE: u32 = 8;
/// What a variable that is passed over earns of another's gain, so that each has its turn.
const AGEING: f32 = 0.03;

/// What is bounded.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Measure {
    Absolute,
    Ulps(Format),
}

/// When to stop. Work is counted in entries of tapes.
pub struct Effort<'a> {
    pub work: u64,
    /// A bound that is asked for, and the work that it may take while it seems within reach.
    pub goal: Option<(f64, u64)>,
    pub must_stop: &'a dyn Fn() -> bool,
}

/// A box of one case.
struct Region {
    case: usize,
    ranges: Vec<Interval>,
    bound: f64,
    depth: u32,
    /// For each variable, the part by which its last split lowered the bound.
    gains: Vec<f32>,
}

impl Ord for Region {
    /// Among equals the smallest comes first, which crosses a plateau soonest.
    fn cmp(&self, other: &Self) -> Ordering {
        self.bound.total_cmp(&other.bound).then(self.depth.cmp(&other.depth))
    }
}

impl PartialOrd for Region {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Region {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Region {}

/// The outcome of a maximisation.
pub struct Maximum {
    pub bound: f64,
    /// The case and the point with the greatest bound that was seen. Large errors are near it.
    pub peak: Option<(usize, Vec<f64>)>,
}

struct Maximiser<'a> {
    graph: &'a Graph,
    tapes: &'a [Tape],
    encloser: Encloser,
    ulps: Option<UlpBounder>,
    work: u64,
}

pub fn maximise(
    graph: &Graph,
    tapes: &[Tape],
    mode: Rounding,
    measure: Measure,
    effort: &Effort<'_>,
) -> Maximum {
    let (ulps, useless) = match measure {
        Measure::Absolute => (None, f64::INFINITY),
        Measure::Ulps(format) => (Some(UlpBounder::new(format)), all_digits(format)),
    };
    let mut maximiser = Maximiser { graph, tapes, encloser: Encloser::new(mode), ulps, work: 0 };
    let mut open: BinaryHeap<Region> =
        (0..tapes.len()).filter_map(|case| maximiser.whole(case)).collect();
    let mut scales = vec![Vec::new(); tapes.len()];
    open.iter()
        .for_each(|it| scales[it.case] = it.ranges.iter().map(|it| it.magnitude()).collect());
    let (mut attained, mut peak) = (0.0, None);
    for round in 0.. {
        let Some(region) = open.pop() else { return Maximum { bound: 0.0, peak } };
        if round % SPLITS_PER_PROBE == 0
            && let Some((point, bound)) = maximiser.probe(&region)
            && bound > attained
        {
            (attained, peak) = (bound, Some((region.case, point)));
        }
        let is_over = match effort.goal {
            Some((goal, work)) if attained <= goal && goal < region.bound => maximiser.work > work,
            _ => {
                let patience = if region.bound < useless { effort.work } else { effort.work / 4 };
                region.bound <= attained * (1.0 + TOLERANCE)
                    || attained >= useless
                    || maximiser.work > patience
            }
        };
        let must_stop = is_over || round % 64 == 63 && (effort.must_stop)();
        match (!must_stop).then(|| maximiser.split(&region, &scales[region.case])).flatten() {
            Some(halves) => open.extend(halves.into_iter().flatten()),
            None => return Maximum { bound: region.bound, peak },
        }
    }
    Maximum { bound: f64::INFINITY, peak }
}

impl Maximiser<'_> {
    fn bound(&mut self, case: usize, ranges: &mut [Interval]) -> Option<f64> {
        let tape = &self.tapes[case];
        self.work += (tape.entries.len() + tape.constraints.len() / 4 + 4) as u64;
        let absolute = self.encloser.bound(tape, ranges)?;
        let bound =
            self.ulps.as_mut().map_or(absolute, |it| it.bound(tape, &self.encloser, absolute));
        Some(if bound.is_nan() { f64::INFINITY } else { bound })
    }

    fn whole(&mut self, case: usize) -> Option<Region> {
        let variables = &self.tapes[case].variables;
        let mut ranges =
            Vec::from_iter(variables.iter().map(|&(id, _)| self.graph.variables[id].range));
        let gains =
            variables.iter().map(|&(_, matters)| if matters { 1.0 } else { f32::NEG_INFINITY });
        let gains = gains.collect();
        // The first time narrows the box to the guards.
        self.bound(case, &mut ranges)?;
        let bound = self.bound(case, &mut ranges)?;
        Some(Region { case, ranges, bound, depth: 0, gains })
    }

    fn lattice(&self, case: usize, index: usize) -> Lattice {
        self.graph.variables[self.tapes[case].variables[index].0].lattice
    }

    /// A point inside a box, and the bound there. It is off the middle, where few digits would make
    /// operations exact.
    fn probe(&mut self, region: &Region) -> Option<(Vec<f64>, f64)> {
        let inside = |(index, range): (usize, &Interval)| {
            let weight = 0.5 + 0.1 / (3.0 + index as f64).sqrt();
            let (low, high) = (range.low.max(f64::MIN), range.high.min(f64::MAX));
            let near = (low * (1.0 - weight) + high * weight).clamp(low, high);
            let above = self.lattice(region.case, index).snap(Interval::new(near, high));
            above.map_or(low, |it| it.low)
        };
        let point = Vec::from_iter(region.ranges.iter().enumerate().map(inside));
        let mut ranges = Vec::from_iter(point.iter().map(|&it| Interval::point(it)));
        let bound = self.bound(region.case, &mut ranges)?;
        Some((point, bound))
    }

    /// The halves of a box, but for those without an input; `None` if it cannot be split.
    fn split(&mut self, region: &Region, scales: &[f64]) -> Option<[Option<Region>; 2]> {
        let (case, mut gains) = (region.case, region.gains.clone());
        let (index, halves) = loop {
            let best = (0..gains.len()).rev().max_by(|&a, &b| gains[a].total_cmp(&gains[b]));
            let index = best.filter(|&it| gains[it] >= 0.0)?;
            match halve(region.ranges[index], self.lattice(case, index), scales[index]) {
                Some(halves) => break (index, halves),
                None => gains[index] = f32::NEG_INFINITY,
            }
        };
        let halves = halves.map(|half| {
            let mut ranges = region.ranges.clone();
            ranges[index] = half?;
            let bound = self.bound(case, &mut ranges)?.min(region.bound);
            Some((ranges, bound))
        });
        let kept = |half: &Option<(_, f64)>| match half {
            Some((_, bound)) if *bound == region.bound => 0.5,
            Some((_, bound)) => 0.5 * (bound / region.bound) as f32,
            None => 0.0,
        };
        let gain = (1.0 - halves.iter().map(kept).sum::<f32>()).max(0.0);
        gains.iter_mut().for_each(|it| *it += AGEING * gain + 1e-5);
        gains[index] = gain;
        let depth = region.depth + 1;
        Some(halves.map(|half| {
            half.map(|(ranges, bound)| Region { case, ranges, bound, depth, gains: gains.clone() })
        }))
    }
}

/// Two smaller ranges that hold all members of one; `None` if there are no such. `scale` is the
/// variable's greatest magnitude.
fn halve(range: Interval, lattice: Lattice, scale: f64) -> Option<[Option<Interval>; 2]> {
    let Interval { low, high } = range;
    if low < 0.0 && high > 0.0 {
        return Some([Interval::new(low, 0.0), Interval::new(0.0, high)].map(Some));
    } else if low < 0.0 {
        return halve(-range, lattice, scale).map(|halves| halves.map(|it| it.map(|it| -it)));
    }
    let top = high.min(f64::MAX);
    let mut cut =
        if top <= 2.0 * low { low.midpoint(top) } else { low.max(TINY).sqrt() * top.sqrt() };
    if low == 0.0 {
        // Steps towards zero double in length, so both the top binade and the last are near.
        let step = (exponent_of(scale.min(f64::MAX)) - exponent_of(top)).max(1);
        cut = cut.max(power_of_two(exponent_of(top) - step + 1).min(top / 2.0));
    }
    // Rounding errors change at powers of two.
    let power = power_of_two(exponent_of(cut));
    if top > 2.0 * low {
        cut = if power > low { power } else { 2.0 * power };
    }
    let cut = lattice.snap(Interval::new(cut.max(low.next_up()).min(top), top))?.low;
    let halves = [Interval::new(low, lattice.below(cut)), Interval::new(cut, high)]
        .map(|it| lattice.snap(it));
    (!halves.contains(&Some(range))).then_some(halves)
}
