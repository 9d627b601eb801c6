//! The calls in progress, and what recursive calls of them are assumed to do.

use std::sync::Arc;

use floatproof_program::FunctionId;

use crate::summary::{Context, Exit, Summary};

/// A function whose summary is being computed.
pub(crate) struct Active {
    pub context: Context,
    /// What recursive calls are taken to do; `None` if they are taken not to return.
    pub assumed: Option<Exit>,
    pub assumption_used: bool,
    /// How many provisional summaries there were when it began.
    pub provisional_before: usize,
}

/// A summary that holds for as long as the assumptions of the calls in progress stay as they are.
pub(crate) struct Provisional {
    pub context: Context,
    pub summary: Arc<Summary>,
    pub outermost_assumed: usize,
}

pub(crate) struct Recursion {
    /// The calls in progress, summarised or not.
    pub stack: Vec<FunctionId>,
    pub active: Vec<Active>,
    pub provisional: Vec<Provisional>,
    /// The outermost of `active` whose assumption the current summary rests on.
    pub outermost_assumed: usize,
    /// Whether one of the calls in progress is a case of a split call.
    pub in_split: bool,
}

impl Default for Recursion {
    fn default() -> Self {
        Self {
            stack: Vec::new(),
            active: Vec::new(),
            provisional: Vec::new(),
            outermost_assumed: usize::MAX,
            in_split: false,
        }
    }
}
