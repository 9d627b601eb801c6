//! What the portfolio asks of an engine, and what it gives to each.

use std::sync::{Arc, Mutex, PoisonError};

use rand_xoshiro::Xoshiro256PlusPlus;

use crate::answer::Answer;
use crate::limits::Meter;
use crate::model::Model;
use crate::options::Options;
use crate::problem::Problem;
use crate::propagate::{Domains, Propagator};

pub(crate) type Random = Xoshiro256PlusPlus;

/// An engine that can be paused.
pub(crate) trait Worker {
    /// Works until the meter asks for a pause. [`Answer::Unknown`] means that it has given up for good.
    fn run(&mut self, meter: &mut Meter) -> Option<Answer>;
}

/// What all workers on a problem see.
pub(crate) struct Shared<'a> {
    pub problem: &'a Problem,
    pub options: &'a Options,
    pub hint: &'a Model,
    pub root: Propagator<'a>,
    bounds: Mutex<Arc<Domains>>,
}

impl<'a> Shared<'a> {
    pub fn new(
        problem: &'a Problem,
        options: &'a Options,
        hint: &'a Model,
        root: Propagator<'a>,
    ) -> Self {
        Self { problem, options, hint, bounds: Mutex::new(Arc::new(root.domains.clone())), root }
    }

    /// The tightest ranges known to hold in every solution. A new allocation means that they have changed.
    pub fn bounds(&self) -> Arc<Domains> {
        self.bounds.lock().unwrap_or_else(PoisonError::into_inner).clone()
    }

    pub fn publish(&self, bounds: Domains) {
        *self.bounds.lock().unwrap_or_else(PoisonError::into_inner) = Arc::new(bounds);
    }
}
