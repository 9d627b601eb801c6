//! Calls through a lost pointer that many functions fit, as virtual calls often are.
//!
//! Following each such function in its own context takes exponential time and tells next to
//! nothing. So the call is taken to return and to write anything, and each function is analysed
//! once for any arguments and any memory. Such a *blind* analysis only lists the lost calls that
//! it makes in turn; the alarms of the first call are those of all functions so found.

use std::collections::BTreeSet;
use std::sync::Arc;

use floatproof_program::{FunctionId, Goal};

use crate::calls::job::{Halt, Job};
use crate::calls::summary::{Context, Unseen};
use crate::sets::set::Set;

impl Job<'_> {
    /// The goals that may be met in a call of any of `callees`, whatever it is given.
    pub fn blind_goals(&mut self, callees: &[FunctionId]) -> Result<Arc<BTreeSet<Goal>>, Halt> {
        if let Some(known) = self.blind_goals.get(callees) {
            return Ok(known.clone());
        }
        let (mut goals, mut seen, mut pending) =
            (BTreeSet::new(), BTreeSet::new(), callees.to_vec());
        while let Some(function) = pending.pop() {
            if !seen.insert(function) {
                continue;
            }
            let context = self.blind_context(function);
            let general = self.shared(&context)?;
            let summary = match &general.summary {
                Ok(summary) => summary.clone(),
                Err(_) => self.worst_case(&context)?,
            };
            goals.extend(summary.alarms.iter().map(|&(goal, _)| goal));
            pending.extend(&general.notes.blind_calls);
        }
        Ok(self.blind_goals.entry(callees.to_vec()).or_insert(Arc::new(goals)).clone())
    }

    fn blind_context(&self, function: FunctionId) -> Context {
        let parameters = &self.prover.program.functions[function].parameters;
        let arguments = parameters.iter().map(|&ty| Set::any(ty)).collect();
        Context {
            all_hidden: true,
            aliased: true,
            blind: true,
            ..Context::new(function, arguments, Unseen::Any)
        }
    }
}
