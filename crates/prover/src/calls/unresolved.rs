//! Unresolved calls: those through the top pointer that many functions fit, as virtual calls are.
//!
//! Following each such function in its own context takes exponential time and tells next to
//! nothing. So the call is a havoc, and each function is analysed once for any arguments and any
//! memory. That analysis *defers* its own unresolved calls: it only lists their targets. The alarms
//! of the first call are those of all functions so found.

use std::collections::BTreeSet;
use std::sync::Arc;

use floatproof_program::{FunctionId, Goal, Program};

use crate::calls::budget::Halt;
use crate::calls::job::Job;
use crate::sets::set::Set;
use crate::summary::{ArgumentMask, Context, Unseen};

impl Job<'_> {
    /// The goals that may be met in a call of any of `callees`, whatever it is given.
    pub fn unresolved_goals(
        &mut self,
        callees: &[FunctionId],
    ) -> Result<Arc<BTreeSet<Goal>>, Halt> {
        if let Some(known) = self.cache.unresolved_goals.get(callees) {
            return Ok(known.clone());
        }
        let (mut goals, mut seen, mut pending) =
            (BTreeSet::new(), BTreeSet::new(), callees.to_vec());
        let mut given_up = Vec::new();
        while let Some(function) = pending.pop() {
            if !seen.insert(function) {
                continue;
            }
            // With any memory, little more is proved of a large function than of its parts alone.
            let is_large =
                self.shared.global_invariant.is_havocked && !self.shared.is_small(function);
            if is_large || self.shared.is_futile(function) {
                given_up.push(function);
                continue;
            }
            let insensitive = self.shared_analysis(&Context::top(self.shared.program, function))?;
            match &insensitive.summary {
                Ok(summary) => goals.extend(summary.alarms.iter().map(|&(goal, _)| goal)),
                Err(_) => given_up.push(function),
            }
            pending.extend(&insensitive.observations.unresolved_targets);
        }
        if !given_up.is_empty() {
            goals.append(&mut self.give_up(given_up)?);
        }
        Ok(self.cache.unresolved_goals.entry(callees.to_vec()).or_insert(Arc::new(goals)).clone())
    }
}

impl Context {
    /// All calls of a function, with any memory.
    pub fn top(program: &Program, function: FunctionId) -> Self {
        let arguments = program.functions[function].parameters.iter().map(|&ty| Set::any(ty));
        Self {
            all_hidden: true,
            aliased: true,
            outside: ArgumentMask::ALL,
            overlapping: ArgumentMask::ALL,
            defers_unresolved: true,
            ..Self::new(function, arguments.collect(), Unseen::Any)
        }
    }
}
