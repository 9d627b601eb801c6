//! Grows a box of arguments from one safe point for as long as the proof still holds.
//!
//! Only boxes that the prover has accepted are kept, so the search itself may be as rough as it likes.

use floatproof_program::{FunctionId, Goal, Passing, Program, Shape, Signedness, Type};
use floatproof_prover::{Cancel, Precision, Prover};

use super::extent::{Extent, Ladder, Rung};

/// Values to start from. Each parameter takes the next of a row, so that they can differ.
const SEEDS: [&[f64]; 9] = [
    &[1.0],
    &[1.0, 2.0, 3.0, 4.0],
    &[4.0, 3.0, 2.0, 1.0],
    &[0.5],
    &[2.0],
    &[1.0, 5.0, 1.0],
    &[10.0],
    &[-1.0],
    &[0.0],
];
/// The steps for all proofs on one box, reckoned by the cost of the entry's first pass.
const STEPS: u64 = 20_000_000;
const FEWEST_PROOFS: u64 = 40;
/// An entry whose first pass takes more steps gets the lower precision.
const CHEAP_FIRST_PASS: u64 = 20_000;

/// A parameter that is one number.
struct Dimension<'a> {
    name: &'a str,
    index: usize,
    ladder: Ladder,
}

/// For each dimension its extent; `None` for any value.
type Extents = Vec<Option<Extent>>;

struct Growth<'a> {
    prover: &'a Prover<'a>,
    entry: FunctionId,
    goal: Goal,
    stop: Cancel<'a>,
    precision: Precision,
    proofs_left: u64,
    dimensions: Vec<Dimension<'a>>,
    proved: Extents,
}

/// A C condition on the parameters of `entry` under which no run from it meets `goal`; `None` if
/// none is found, or none is needed.
pub(super) fn find(
    prover: &Prover,
    program: &Program,
    non_finite: bool,
    entry: FunctionId,
    goal: Goal,
    stop: Cancel,
) -> Option<String> {
    let cost = prover.roots().get(&entry)?.steps;
    let mut growth = Growth {
        prover,
        entry,
        goal,
        stop,
        precision: Precision::DEEP[usize::from(cost <= CHEAP_FIRST_PASS)],
        proofs_left: (STEPS / (cost + 1)).max(FEWEST_PROOFS),
        dimensions: dimensions(program, entry),
        proved: Vec::new(),
    };
    SEEDS.into_iter().find(|row| {
        let points = growth
            .dimensions
            .iter()
            .zip(row.iter().cycle())
            .map(|(dimension, &value)| Some(dimension.ladder.point(value)));
        growth.adopt(points.collect())
    })?;
    growth.grow();
    let bounded = growth
        .dimensions
        .iter()
        .zip(&growth.proved)
        .filter_map(|(dimension, extent)| Some((dimension, (*extent)?)));
    let mut conditions = Vec::new();
    for (Dimension { name, ladder, .. }, extent) in bounded {
        if non_finite && matches!(ladder, Ladder::Floats { .. }) {
            conditions.push(format!("isfinite({name})"));
        }
        conditions.extend(ladder.conditions(extent, name));
    }
    (!conditions.is_empty()).then(|| conditions.join(" && "))
}

fn dimensions(program: &Program, entry: FunctionId) -> Vec<Dimension<'_>> {
    let function = &program.functions[entry];
    let dimensions = function.source_parameters.iter().filter_map(|parameter| {
        let Passing::Direct(parts) = &parameter.passing else { return None };
        let &[(index, 0)] = parts.as_slice() else { return None };
        let ladder = match (
            &program.source_types[parameter.source_type].shape,
            function.parameters[index],
        ) {
            (Shape::Float(_), Type::Float(format)) => Ladder::of_floats(format),
            (Shape::Bool, Type::Int(width @ ..=64)) => {
                Ladder::Integers { width: width.into(), signedness: Signedness::Unsigned }
            }
            (&(Shape::Int(signedness) | Shape::Enum(signedness, _)), Type::Int(width @ ..=64)) => {
                Ladder::Integers { width: width.into(), signedness }
            }
            _ => return None,
        };
        Some(Dimension { name: &parameter.name, index, ladder })
    });
    dimensions.collect()
}

impl Growth<'_> {
    /// Makes `extents` the box if the goal is ruled out on it.
    fn adopt(&mut self, extents: Extents) -> bool {
        if extents == self.proved {
            return !extents.is_empty();
        }
        if self.proofs_left == 0 || (self.stop)() {
            return false;
        }
        self.proofs_left -= 1;
        let mut arguments = self.prover.arguments(self.entry);
        for (dimension, extent) in self.dimensions.iter().zip(&extents) {
            if let Some(extent) = extent {
                arguments[dimension.index] = dimension.ladder.set(*extent);
            }
        }
        let is_proved =
            self.prover.rules_out(self.entry, self.goal, arguments, self.precision, self.stop);
        if is_proved {
            self.proved = extents;
        }
        is_proved
    }

    /// The box, with the extents of these dimensions changed.
    fn changed(
        &self,
        base: &Extents,
        indices: &[usize],
        change: impl Fn(&Ladder, &mut Extent),
    ) -> Extents {
        let mut extents = base.clone();
        for &index in indices {
            extents[index]
                .iter_mut()
                .for_each(|extent| change(&self.dimensions[index].ladder, extent));
        }
        extents
    }

    /// Makes the greatest change that can be proved, of up to `most` rungs.
    fn stretch(
        &mut self,
        indices: &[usize],
        most: Rung,
        change: impl Fn(&Ladder, &mut Extent, Rung),
    ) {
        let base = self.proved.clone();
        let (mut good, mut bad, mut rungs) = (0, most + 1, most);
        while rungs > good {
            let extents =
                self.changed(&base, indices, |ladder, extent| change(ladder, extent, rungs));
            *(if self.adopt(extents) { &mut good } else { &mut bad }) = rungs;
            rungs = good.midpoint(bad);
        }
    }

    fn grow(&mut self) {
        for index in 0..self.dimensions.len() {
            let mut extents = self.proved.clone();
            extents[index] = None;
            self.adopt(extents);
        }
        let bounded: Vec<usize> =
            (0..self.dimensions.len()).filter(|&index| self.proved[index].is_some()).collect();
        let is_float =
            |&index: &usize| matches!(self.dimensions[index].ladder, Ladder::Floats { .. });
        // The floats grow together first, or the first would take all the room of a product.
        let floats: Vec<usize> = bounded.iter().copied().filter(is_float).collect();
        for indices in
            [&floats[..]].into_iter().filter(|floats| floats.len() > 1).chain(bounded.chunks(1))
        {
            self.grow_together(indices);
        }
    }

    fn grow_together(&mut self, indices: &[usize]) {
        let tops = indices.iter().flat_map(|&index| {
            [false, true].map(|negative| self.dimensions[index].ladder.top(negative))
        });
        let most = tops.flatten().max().unwrap_or(0);
        let raise = |negative: bool| {
            move |ladder: &Ladder, extent: &mut Extent, rungs: Rung| {
                let bound = &mut extent.greatest[usize::from(negative)];
                *bound =
                    bound.zip(ladder.top(negative)).map(|(bound, top)| (bound + rungs).min(top));
            }
        };
        self.stretch(indices, most, raise(false));
        self.stretch(indices, most, |_, extent, rungs| {
            extent.least = extent.least.saturating_sub(rungs)
        });
        // The other sign is tried with the same bounds, or else with one value that is then stretched.
        for is_mirror in [true, false] {
            self.adopt(self.changed(&self.proved, indices, |ladder, extent| {
                let far = extent
                    .greatest
                    .into_iter()
                    .flatten()
                    .max()
                    .filter(|_| is_mirror)
                    .unwrap_or(extent.least);
                for (negative, bound) in [false, true].into_iter().zip(&mut extent.greatest) {
                    *bound = bound.or(ladder
                        .top(negative)
                        .filter(|&top| top >= extent.least)
                        .map(|top| far.min(top)));
                }
            }));
        }
        self.stretch(indices, most, raise(true));
        self.stretch(indices, most, raise(false));
    }
}
