//! What a run reports to, and gets its missing genes from.

use super::region::InputField;
use crate::context::{Context, Window};
use crate::fitness::Observation;
use crate::genome::{Domain, Gene, Locus};
use crate::point::PointId;

/// Observes a run, and generates the genes that it lacks.
pub trait Observer {
    /// Called at a point whose key is outside its window. It may set the windows anew.
    fn observe(
        &mut self,
        point: PointId,
        observation: &Observation,
        instrumentation: &mut Instrumentation<'_>,
    );

    /// The bits of a gene that the run needs and was not given.
    fn generate(
        &mut self,
        locus: Locus,
        domain: Domain,
        field: InputField,
        earlier: &[Gene],
    ) -> u128;

    /// Whether a run may set the globals that callers leave alone, or have stubs write any.
    fn may_forge(&self) -> bool {
        true
    }
}

/// An executor's windows, and a tag that its observer keeps for each point.
pub struct Instrumentation<'a> {
    pub(super) context: &'a Context,
    pub(super) tags: &'a mut Tags,
}

pub(super) struct Tags {
    of_point: Vec<Option<u32>>,
    tagged: Vec<PointId>,
}

impl Tags {
    pub fn new(points: usize) -> Self {
        Self { of_point: vec![None; points], tagged: Vec::new() }
    }
}

impl Instrumentation<'_> {
    #[inline]
    pub fn tag(&self, point: PointId) -> Option<u32> {
        self.tags.of_point[point.0 as usize]
    }

    /// A point must have a tag before its windows are opened.
    pub fn set_tag(&mut self, point: PointId, tag: u32) {
        if self.tags.of_point[point.0 as usize].replace(tag).is_none() {
            self.tags.tagged.push(point);
        }
    }

    #[inline]
    pub fn set_windows(&self, point: PointId, windows: [Window; 2]) {
        self.context.set_windows(point, windows);
    }

    /// Closes all windows and forgets all tags.
    pub fn clear(&mut self) {
        for point in self.tags.tagged.drain(..) {
            self.tags.of_point[point.0 as usize] = None;
            self.context.set_windows(point, [Window::CLOSED; 2]);
        }
    }
}

/// Ignores all observations, and generates zeros.
pub struct NullObserver;

impl Observer for NullObserver {
    fn observe(&mut self, _: PointId, _: &Observation, _: &mut Instrumentation<'_>) {}

    fn generate(&mut self, _: Locus, _: Domain, _: InputField, _: &[Gene]) -> u128 {
        0
    }
}
