//! What holds of a function whoever calls it, and whatever its callees do.
//!
//! Each function is analysed alone, for any arguments and any memory, with its calls as havocs. That
//! takes time in proportion to the code, so it is what remains where all else takes too long.

use std::collections::BTreeSet;

use floatproof_program::{FunctionId, Goal, Op};

use crate::calls::budget::Cancel;
use crate::calls::job::Job;
use crate::calls::shared::Shared;
use crate::guarded;
use crate::precision::Precision;
use crate::summary::Context;

impl Shared<'_> {
    /// The goals that some call of a function may meet, in it or in all that it may call.
    pub fn goals_of_any_call(&self, function: FunctionId, stop: Cancel) -> BTreeSet<Goal> {
        let functions = self.calls.within(function).into_iter();
        functions.flat_map(|id| self.local_goals(id, stop)).copied().collect()
    }

    /// Those in the function itself. After control that is not modelled, those in its callees too.
    pub fn local_goals(&self, function: FunctionId, stop: Cancel) -> &[Goal] {
        self.local_goals[function].get_or_init(|| {
            let body = &self.program.functions[function].body;
            let has_unsupported = body.instructions().any(|it| matches!(it.op, Op::Unsupported(_)));
            let has_probe = body.instructions().any(|it| matches!(it.op, Op::Probe(..)));
            if !(has_unsupported || has_probe || body.sites().next().is_some()) {
                return Vec::new();
            }
            let mut job = Job::new(self, Precision::LOCAL, stop);
            let context = Context::top(self.program, function);
            let run = || job.run_entry(&context, None, Precision::LOCAL.run_steps).ok();
            match (!stop()).then(|| guarded(run).ok()).flatten().flatten() {
                Some(summary) => summary.alarms.iter().map(|&(goal, _)| goal).collect(),
                None if has_unsupported => self.goals_within(function).into_iter().collect(),
                None => self.goals_in([body].into_iter()).into_iter().collect(),
            }
        })
    }
}
