//! The engines as the scheduler sees them, and what they share.

mod ranges;

use std::time::Duration;

use floatproof_frontend::Project;
use floatproof_program::Rules;

pub(crate) use ranges::Ranges;

use crate::Settings;
use crate::clock::Clock;
use crate::ledger::Ledger;

/// A method that works in rounds, each with more effort than the last.
///
/// The tasks of a round see the ledger as it was at their start and are entered in a fixed order,
/// so the number of threads changes nothing.
pub(crate) trait Engine {
    /// Does one round, and returns its steps as the time that they typically take on one core.
    /// `None` if no later round could gain anything.
    fn round(&mut self, ledger: &mut Ledger) -> Option<Duration>;
}

/// What every engine works with.
pub(crate) struct Workshop<'a> {
    pub settings: &'a Settings,
    pub clock: &'a Clock,
}

impl<'a> Workshop<'a> {
    pub fn new(_: &'a Project, _: &'a Rules, settings: &'a Settings, clock: &'a Clock) -> Self {
        Self { settings, clock }
    }

    pub fn no_native_run(&self) -> Option<String> {
        self.clock.all_must_stop().then(String::new).filter(|_| false)
    }
}
