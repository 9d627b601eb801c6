//! Summaries of calls: computing them, sharing them, and closing recursion.
//!
//! A recursive call whose context lies within that of a call in progress is taken to do what that
//! call is assumed to do. The call is analysed again until it does no more than was assumed; by
//! induction on the depth of recursion, that summary is true.

use std::sync::Arc;

use floatproof_program::BlockId;

use crate::calls::job::{Active, Halt, Job, Provisional};
use crate::calls::summary::{Context, Summary};
use crate::proof::precision::Precision;
use crate::sets::set::Set;
use crate::sets::widen::{Thresholds, Widening};

/// Nested calls of one function that keep their exact arguments, and that keep their pointers.
const EXACT_RECURSION: usize = 2;
const DEEPEST_RECURSION: usize = 6;
/// A deeper chain of calls is given up, before the analysis runs out of stack.
const DEEPEST_CALL: usize = 400;
/// The summaries are dropped when there are more than this.
const MOST_SUMMARIES: usize = 20_000;
/// A general summary has more alarms, so a call whose alarms count is allowed more steps.
const ALARM_FACTOR: u64 = 8;
/// How often the allowance of one function can be halved.
const MOST_HALVINGS: u32 = 3;

impl Job<'_> {
    /// Analyses an entry within `budget` steps, as far as is needed to reach `blocks` if given.
    pub fn run_entry(
        &mut self,
        context: &Context,
        blocks: Option<&[BlockId]>,
        budget: u64,
    ) -> Result<Summary, Halt> {
        self.begin(budget);
        self.walk(context, self.precision.entry_states, blocks)
    }

    /// Analyses a call that has no caller in this job.
    pub fn run_callee(&mut self, context: &Context) -> Result<Arc<Summary>, Halt> {
        self.begin(self.precision.run_steps);
        self.own_summary(context)
    }

    fn begin(&mut self, budget: u64) {
        self.run = self.steps..self.steps.saturating_add(budget);
        self.limit = self.run.end;
        self.active.clear();
        self.provisional.clear();
        self.stack.clear();
    }

    /// A summary that covers `context`: a known one, its own, or a general one if that costs less.
    pub(super) fn summary(&mut self, mut context: Context) -> Result<Arc<Summary>, Halt> {
        self.charge(4)?;
        self.widen_recursive(&mut context);
        if let Some(known) = self.known_summary(&context) {
            return known;
        }
        let may_share = self.may_share(context.function);
        if self.is_desperate() && !may_share {
            return self.worst_case(&context);
        }
        if self.silent || !context.quiet && self.watched.is_some() {
            return self.own_summary(&context);
        }
        let general = context.general();
        if general == context && !may_share {
            return self.own_summary(&context);
        }
        if general == context && self.precision.call_steps <= Precision::GENERAL.call_steps {
            return self.shared_summary(&general);
        }
        if let Some(own) = self.affordable_summary(&context)? {
            return Ok(own);
        }
        if !may_share {
            return self.summary(general);
        }
        let summary = self.shared_summary(&general)?;
        self.summaries.insert(context, Some(summary.clone()));
        Ok(summary)
    }

    /// What a call in progress is assumed to do, or what an earlier call was found to do.
    fn known_summary(&mut self, context: &Context) -> Option<Result<Arc<Summary>, Halt>> {
        if let Some(index) = self.active.iter().rposition(|active| active.context.includes(context))
        {
            self.outermost_assumed = self.outermost_assumed.min(index);
            let active = &mut self.active[index];
            active.assumption_used = true;
            let exits = active.assumed.iter().cloned().collect();
            let calls_stub = self.prover.world.calls_stub;
            return Some(Ok(Arc::new(Summary { alarms: Vec::new(), exits, calls_stub })));
        }
        if let Some(known) = self.summaries.get(context) {
            return Some(known.clone().ok_or(Halt::NeedsCaller));
        }
        let known = self.provisional.iter().rfind(|known| known.context == *context)?;
        self.outermost_assumed = self.outermost_assumed.min(known.outermost_assumed);
        Some(Ok(known.summary.clone()))
    }

    /// The summary for just this context, unless that takes more than a call is allowed. A function
    /// that keeps overrunning its allowance gets less, so that little is wasted on it.
    fn affordable_summary(&mut self, context: &Context) -> Result<Option<Arc<Summary>>, Halt> {
        let overruns =
            self.overruns.get(&context.function).map_or(0, |&count| count.min(MOST_HALVINGS));
        let allowance = self.precision.call_steps * if context.quiet { 1 } else { ALARM_FACTOR };
        let outer = self.limit;
        self.limit = outer.min(self.steps + (allowance >> overruns));
        let own = self.own_summary(context);
        self.limit = outer;
        if !matches!(own, Err(Halt::Budget)) {
            self.overruns.remove(&context.function);
            return own.map(Some);
        }
        // The caller's own steps may have run out too.
        self.charge(0)?;
        *self.overruns.entry(context.function).or_default() += 1;
        Ok(None)
    }

    /// The summary for just this context.
    fn own_summary(&mut self, context: &Context) -> Result<Arc<Summary>, Halt> {
        if self.stack.len() >= DEEPEST_CALL {
            return Err(Halt::Budget);
        }
        let depth = self.active.len();
        let assumed_before = std::mem::replace(&mut self.outermost_assumed, usize::MAX);
        self.active.push(Active {
            context: context.clone(),
            assumed: None,
            assumption_used: false,
            provisional_before: self.provisional.len(),
        });
        let outcome = self.fixpoint(context, depth).map(Arc::new);
        if self.active[depth].assumption_used {
            self.provisional.truncate(self.active[depth].provisional_before);
        }
        self.active.truncate(depth);
        let outermost_assumed = self.outermost_assumed;
        self.outermost_assumed = self.outermost_assumed.min(assumed_before);
        if self.summaries.len() >= MOST_SUMMARIES {
            self.summaries.clear();
            self.pieced.clear();
        }
        match &outcome {
            Ok(summary) if outermost_assumed < depth => self.provisional.push(Provisional {
                context: context.clone(),
                summary: summary.clone(),
                outermost_assumed,
            }),
            Ok(summary) => drop(self.summaries.insert(context.clone(), Some(summary.clone()))),
            Err(Halt::NeedsCaller) => drop(self.summaries.insert(context.clone(), None)),
            _ => {}
        }
        outcome
    }

    /// Widens the context of a recursive call, so that some later one falls within it.
    fn widen_recursive(&self, context: &mut Context) {
        let earlier: Vec<&Context> = self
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
            return;
        }
        let widening = Widening { thresholds: &Thresholds::default(), turn: Widening::NO_STOPS };
        for (set, last) in context.arguments.iter_mut().zip(&earlier[earlier.len() - 1].arguments) {
            if !matches!(set, Set::Pointer(_)) {
                *set = last.grown(set, Some(widening));
            }
        }
    }

    fn fixpoint(&mut self, context: &Context, depth: usize) -> Result<Summary, Halt> {
        let thresholds = Thresholds::default();
        loop {
            let mut summary = self.walk(context, self.precision.callee_states, None)?;
            let active = &mut self.active[depth];
            let exits = active.assumed.iter().chain(&summary.exits).cloned();
            let widening = active
                .assumed
                .as_ref()
                .map(|_| Widening { thresholds: &thresholds, turn: Widening::NO_STOPS });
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
            self.provisional.truncate(active.provisional_before);
        }
    }
}
