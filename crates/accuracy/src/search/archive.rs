//! The best input so far for each thing that is sought.
//!
//! Keeping one for each operation that is blamed, and for each class of input, keeps the search
//! from settling on one fault (Mouret and Clune, "Illuminating search spaces by mapping elites", 2015).

use std::collections::BTreeMap;
use std::rc::Rc;

use floatproof_program::Position;
use floatproof_search::Sample;

use super::estimate::Estimate;
use crate::binade::all_digits;

/// What an input is kept for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Aim {
    /// The greatest absolute error.
    Absolute,
    /// The most ulps.
    Ulps,
    /// An unstable error that is blamed on this operation, or the nearest to one.
    Instability(Option<Position>),
}

/// What makes an input a poorer witness, in the order of weight.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Class {
    pub is_forged: bool,
    pub is_extreme: bool,
    pub is_swamped: bool,
}

#[derive(Clone)]
pub struct Elite {
    pub sample: Rc<Sample>,
    pub estimate: Estimate,
    pub score: f64,
    /// The steps of its run.
    pub cost: u64,
}

#[derive(Default)]
pub struct Archive {
    /// By output.
    pub elites: BTreeMap<(usize, Aim, Class), Elite>,
    /// How often an elite has been bettered by much.
    pub advances: u32,
}

impl Archive {
    pub fn offer(&mut self, sample: &Rc<Sample>, class: Class, estimate: &Estimate, cost: u64) {
        let class = Class { is_swamped: estimate.is_swamped, ..class };
        // One unstable error is worse than another by its ulps, until no digit is left.
        let instability = match estimate.instability(estimate.ulps) {
            1.0.. => estimate.ulps.min(all_digits(estimate.slot.format)),
            part => part,
        };
        let blamed = estimate.blame.as_ref().and_then(|it| it.frame?.position);
        let scores = [
            (Aim::Absolute, Class { is_extreme: false, ..class }, estimate.absolute, 1.02),
            (Aim::Ulps, class, estimate.ulps, f64::INFINITY),
            (Aim::Instability(blamed), class, instability, 4.0),
        ];
        for (aim, class, score, much) in scores {
            let key = (estimate.output, aim, class);
            let is_better = |old: &Elite| {
                // A longer run has to be worth the time that it takes from its mutants.
                let length = cost as f64 / old.cost as f64;
                score > old.score * if length > 2.0 { length.sqrt() } else { 1.0 }
                    || score == old.score && cost < old.cost
            };
            let old = self.elites.get(&key);
            if old.is_none_or(is_better) && !score.is_nan() {
                self.advances += u32::from(old.is_some_and(|it| score > it.score * much));
                self.elites.insert(
                    key,
                    Elite { sample: sample.clone(), estimate: estimate.clone(), score, cost },
                );
            }
        }
    }
}
