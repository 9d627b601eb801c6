//! Summaries of calls: computing them, sharing them, and closing recursion.
//!
//! A recursive call whose context lies within that of a call in progress is taken to do what that
//! call is assumed to do. The call is analysed again until it does no more than was assumed; by
//! induction on the depth of recursion, that summary is true.

use std::sync::Arc;

use floatproof_program::BlockId;

use crate::calls::budget::Halt;
use crate::calls::job::Job;
use crate::calls::recursion::{Active, Provisional, Recursion};
use crate::precision::Precision;
use crate::sets::set::Set;
use crate::sets::widen::{Thresholds, Widening};
use crate::summary::{Context, Summary};

/// Nested calls of one function that keep their exact arguments, and that keep their pointers.
const EXACT_RECURSION: usize = 2;
const DEEPEST_RECURSION: usize = 6;
/// A deeper chain of calls is given up, before the analysis runs out of stack.
const DEEPEST_CALL: usize = 400;
/// A context-insensitive summary has more alarms, so a call whose alarms count is allowed more steps.
const ALARM_FACTOR: u64 = 8;

impl Job<'_> {
    /// Analyses an entry within `budget` steps, as far as is needed to reach `blocks` if given.
    pub fn run_entry(
        &mut self,
        context: &Context,
        blocks: Option<&[BlockId]>,
        budget: u64,
    ) -> Result<Summary, Halt> {
        self.begin(budget);
        self.analyse(context, self.precision.entry_states, blocks)
    }

    /// Analyses a call that has no caller in this job.
    pub fn run_callee(&mut self, context: &Context) -> Result<Arc<Summary>, Halt> {
        self.begin(self.precision.run_steps);
        self.own_summary(context)
    }

    fn begin(&mut self, budget: u64) {
        self.budget.begin(budget);
        self.recursion = Recursion::default();
    }

    /// A summary that covers `context`: a known one, its own, or a context-insensitive one if
    /// that costs less.
    pub(super) fn summary(&mut self, mut context: Context) -> Result<Arc<Summary>, Halt> {
        self.budget.charge(4)?;
        self.widen_recursive(&mut context);
        if let Some(known) = self.known_summary(&context) {
            return known;
        }
        let may_share = self.may_share(context.function);
        if self.budget.needs_top_summaries() && !may_share {
            return self.top_summary(&context);
        }
        if self.reporting.in_setup || !context.effects_only && self.reporting.watched.is_some() {
            return self.own_summary(&context);
        }
        let insensitive = context.insensitive();
        if insensitive == context && !may_share {
            return self.own_summary(&context);
        }
        if insensitive == context && self.precision.call_steps <= Precision::INSENSITIVE.call_steps
        {
            return self.insensitive_summary(&insensitive);
        }
        if let Some(own) = self.affordable_summary(&context)? {
            return Ok(own);
        }
        if !may_share {
            return self.summary(insensitive);
        }
        let summary = self.insensitive_summary(&insensitive)?;
        self.cache.summaries.insert(context, Some(summary.clone()));
        Ok(summary)
    }

    /// What a call in progress is assumed to do, or what an earlier call was found to do.
    fn known_summary(&mut self, context: &Context) -> Option<Result<Arc<Summary>, Halt>> {
        if let Some(index) =
            self.recursion.active.iter().rposition(|active| active.context.includes(context))
        {
            self.recursion.outermost_assumed = self.recursion.outermost_assumed.min(index);
            let active = &mut self.recursion.active[index];
            active.assumption_used = true;
            let exits = active.assumed.iter().cloned().collect();
            let calls_stub = self.shared.global_invariant.calls_stub;
            let unwinds = self.shared.may_unwind;
            return Some(Ok(Arc::new(Summary { alarms: Vec::new(), exits, calls_stub, unwinds })));
        }
        if let Some(known) = self.cache.summaries.get(context) {
            return Some(known.clone().ok_or(Halt::NeedsCaller));
        }
        let known = self.recursion.provisional.iter().rfind(|known| known.context == *context)?;
        self.recursion.outermost_assumed =
            self.recursion.outermost_assumed.min(known.outermost_assumed);
        Some(Ok(known.summary.clone()))
    }

    /// The summary for just this context, unless that takes more than a call is allowed.
    fn affordable_summary(&mut self, context: &Context) -> Result<Option<Arc<Summary>>, Halt> {
        let allowance =
            self.precision.call_steps * if context.effects_only { 1 } else { ALARM_FACTOR };
        let outer = self.budget.limit;
        self.budget.limit =
            outer.min(self.budget.steps + self.budget.allowance(context.function, allowance));
        let own = self.own_summary(context);
        self.budget.limit = outer;
        if !matches!(own, Err(Halt::Budget)) {
            self.budget.clear_overruns(context.function);
            return own.map(Some);
        }
        // The caller's own steps may have run out too.
        self.budget.charge(0)?;
        self.budget.note_overrun(context.function);
        Ok(None)
    }

    /// The summary for just this context.
    fn own_summary(&mut self, context: &Context) -> Result<Arc<Summary>, Halt> {
        if self.recursion.stack.len() >= DEEPEST_CALL {
            return Err(Halt::Budget);
        }
        let depth = self.recursion.active.len();
        let assumed_before = std::mem::replace(&mut self.recursion.outermost_assumed, usize::MAX);
        self.recursion.active.push(Active {
            context: context.clone(),
            assumed: None,
            assumption_used: false,
            provisional_before: self.recursion.provisional.len(),
        });
        let outcome = self.fixpoint(context, depth).map(Arc::new);
        if self.recursion.active[depth].assumption_used {
            self.recursion.provisional.truncate(self.recursion.active[depth].provisional_before);
        }
        self.recursion.active.truncate(depth);
        let outermost_assumed = self.recursion.outermost_assumed;
        self.recursion.outermost_assumed = self.recursion.outermost_assumed.min(assumed_before);
        self.cache.make_room();
        match &outcome {
            Ok(summary) if outermost_assumed < depth => {
                self.recursion.provisional.push(Provisional {
                    context: context.clone(),
                    summary: summary.clone(),
                    outermost_assumed,
                })
            }
            Ok(summary) => {
                drop(self.cache.summaries.insert(context.clone(), Some(summary.clone())))
            }
            Err(Halt::NeedsCaller) => drop(self.cache.summaries.insert(context.clone(), None)),
            _ => {}
        }
        outcome
    }

    /// Widens the context of a recursive call, so that some later one falls within it.
    fn widen_recursive(&self, context: &mut Context) {
        let earlier: Vec<&Context> = self
            .recursion
            .active
            .iter()
            .map(|active| &active.context)
            .filter(|other| other.function == context.function)
            .collect();
        if earlier.len() < EXACT_RECURSION || earlier.iter().any(|other| other.includes(context)) {
            return;
        }
        if earlier.len() >= DEEPEST_RECURSION {
            context.arguments.iter_mut().for_each(|set| *set = Set::any(set.ty()));
            (context.all_hidden, context.aliased) = (true, true);
            context.may_be_given_static |= !context.hidden.is_empty();
            return;
        }
        let widening =
            Widening { thresholds: &Thresholds::default(), iteration: Widening::NO_THRESHOLDS };
        for (set, last) in context.arguments.iter_mut().zip(&earlier[earlier.len() - 1].arguments) {
            if !matches!(set, Set::Pointer(_)) {
                *set = last.join_or_widen(set, Some(widening));
            }
        }
    }

    fn fixpoint(&mut self, context: &Context, depth: usize) -> Result<Summary, Halt> {
        let thresholds = Thresholds::default();
        loop {
            let mut summary = self.analyse(context, self.precision.callee_states, None)?;
            let active = &mut self.recursion.active[depth];
            let exits = active.assumed.iter().chain(&summary.exits).cloned();
            let widening = active
                .assumed
                .as_ref()
                .map(|_| Widening { thresholds: &thresholds, iteration: Widening::NO_THRESHOLDS });
            let wider =
                active.assumption_used.then(|| exits.reduce(|a, b| a.join(&b, widening))).flatten();
            if wider == active.assumed {
                // Any arguments may lead to a recursive call that meets the goal.
                if active.assumption_used {
                    summary.alarms.iter_mut().for_each(|(_, alarm)| alarm.arguments = None);
                }
                return Ok(summary);
            }
            active.assumed = wider;
            self.recursion.provisional.truncate(active.provisional_before);
        }
    }
}
