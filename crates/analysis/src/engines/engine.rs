//! What the scheduler asks of an engine.

use std::time::Duration;

use crate::ledger::Ledger;

/// A method that works in rounds, each with more effort than the last.
///
/// The tasks of a round see the ledger as it was at their start and are entered in a fixed order,
/// so the number of threads changes nothing.
pub(crate) trait Engine {
    /// Does one round, and returns its steps as the time that they typically take on one core.
    /// `None` if no later round could gain anything.
    fn round(&mut self, ledger: &mut Ledger) -> Option<Duration>;

    /// Whether its last round got nearer to deciding a goal. An engine that neither says so nor
    /// decides any is soon left out. What it counts as nearer must not be able to go on for ever.
    fn has_advanced(&self) -> bool;
}
