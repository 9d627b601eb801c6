//! Short, randomised runs of labelling inside boxes of modest size. They look for models only:
//! depth-first search can spend long in a region without one, and the linear relaxation needs bounded variables.

use floatproof_range::FloatSet;
use rand::Rng;

use super::Tree;
use super::branch::modest_bounds;
use crate::answer::Answer;
use crate::limits::Meter;
use crate::propagate::{Cause, Conflict, Domain};
use crate::worker::{Random, Shared, Worker};

/// The magnitudes to which a dive confines its variables. The first dives use the first of them.
const REACHES: [f64; 5] = [1e4, 10.0, 1e9, 100.0, f64::INFINITY];

pub(crate) struct Diver<'a> {
    tree: Tree<'a>,
    dives: u64,
    visits_left: u64,
}

impl Worker for Diver<'_> {
    fn run(&mut self, meter: &mut Meter) -> Option<Answer> {
        while !meter.must_pause() {
            if self.visits_left == 0 && self.restart(meter).is_err() {
                continue;
            }
            self.visits_left -= 1;
            match self.tree.visit(meter) {
                model @ Some(Answer::Sat(_)) => return model,
                Some(_) => self.visits_left = 0,
                None => {}
            }
        }
        None
    }
}

impl<'a> Diver<'a> {
    pub fn new(shared: &'a Shared<'a>, random: Random) -> Diver<'a> {
        Diver {
            tree: Tree { exhaustive: false, ..Tree::new(shared, random) },
            dives: 0,
            visits_left: 0,
        }
    }

    fn restart(&mut self, meter: &mut Meter) -> Result<(), Conflict> {
        let variables = &self.tree.shared.problem.variables;
        let tree = &mut self.tree;
        while !tree.frames.is_empty() {
            tree.pop_frame();
        }
        tree.propagator.backtrack(0);
        tree.nogoods = Default::default();
        tree.pruner.expect_relaxation();
        self.dives += 1;
        meter.spend(50 + 10 * variables.len() as u64);
        let reach =
            REACHES[tree.random.random_range(0..self.dives.min(REACHES.len() as u64)) as usize];
        let bounds = tree.shared.bounds();
        for &variable in variables {
            let mut allowed = bounds[variable];
            if let Domain::Float(set) = allowed
                && modest_bounds(&set).is_none_or(|(low, high)| high - low > 100.0 * reach)
            {
                let near = set.meet(&FloatSet::from_f64_bounds(set.format(), -reach, reach));
                allowed = if near.is_empty() || reach.is_infinite() { set } else { near }.into();
            }
            tree.propagator.restrict(variable, &allowed, Cause::NONE)?;
        }
        // Mostly short dives, and ever rarer long ones.
        self.visits_left = (40 + 20 * variables.len() as u64) << (self.dives.trailing_zeros() / 2);
        Ok(())
    }
}
