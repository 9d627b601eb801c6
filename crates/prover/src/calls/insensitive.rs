//! Context-insensitive summaries, which stand in for calls that cost too much in their own context.
//!
//! All jobs share them. Each depends only on its context and on the global invariant, and its steps
//! are charged to no job, so it makes no difference which job needs it first.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::sync::atomic::Ordering;

use floatproof_program::{FunctionId, Goal, Type};
use floatproof_range::{FloatSet, Piece};

use crate::calls::budget::Halt;
use crate::calls::cache::Insensitive;
use crate::calls::job::Job;
use crate::calls::ranges::Ranges;
use crate::precision::Precision;
use crate::sets::set::Set;
use crate::summary::{Alarm, Context, Exit, Summary, Unseen};

/// A context that knows nothing of more statics than this seldom recurs, and proves little.
const MOST_HIDDEN: usize = 16;

impl Job<'_> {
    /// Whether a call may use a shared summary. One may only wait for those of functions of lower
    /// rank in the call graph, which rules out deadlock.
    pub fn may_share(&self, function: FunctionId) -> bool {
        let ranks = &self.shared.calls.ranks;
        self.recursion.stack.iter().all(|&caller| ranks[function] < ranks[caller])
    }

    /// The summary for a context that [`Context::insensitive`] gave.
    pub fn insensitive_summary(&mut self, context: &Context) -> Result<Arc<Summary>, Halt> {
        self.shared_analysis(context)?.summary.clone()
    }

    /// The analysis of a context, which is made now unless some job has made it.
    pub(super) fn shared_analysis(&mut self, context: &Context) -> Result<Arc<Insensitive>, Halt> {
        let key = (context.clone(), self.ranges.is_some());
        let cell = self.shared.insensitive.all().entry(key.clone()).or_default().clone();
        let insensitive = cell.get_or_init(|| Arc::new(self.analyse_apart(context)));
        if self.budget.must_stop() {
            self.shared.insensitive.all().remove(&key);
            return Err(Halt::Budget);
        }
        if (self.reporting.watched.is_none() || self.ranges.is_some())
            && self.cache.insensitive_used.insert(key.0)
        {
            self.observations.absorb(&insensitive.observations);
            self.ranges
                .iter_mut()
                .zip(&insensitive.ranges)
                .for_each(|(own, other)| own.absorb(other));
        }
        Ok(insensitive.clone())
    }

    /// A summary that holds for any code: it meets every goal that any call can, and writes anywhere.
    pub fn top_summary(&mut self, context: &Context) -> Result<Arc<Summary>, Halt> {
        if let Some(known) = self.cache.top_summaries.get(&context.function) {
            return Ok(known.clone());
        }
        let goals = self.give_up(vec![context.function])?;
        let function = &self.shared.program.functions[context.function];
        let any = |types: &[Type]| types.iter().map(|&ty| Set::any(ty)).collect();
        let exit = Exit {
            arguments: any(&function.parameters),
            results: any(&function.results),
            havocked: true,
            ..Exit::default()
        };
        let alarms = goals.into_iter().map(|goal| (goal, Alarm::default())).collect();
        let summary =
            Arc::new(Summary { alarms, exits: vec![exit], calls_stub: true, unwinds: true });
        self.cache.top_summaries.insert(context.function, summary.clone());
        Ok(summary)
    }

    /// Takes some functions to be called in any way, and returns the goals that they may then meet.
    pub(super) fn give_up(&mut self, functions: Vec<FunctionId>) -> Result<BTreeSet<Goal>, Halt> {
        // That says nothing of the values inside them.
        if self.ranges.is_some() {
            return Err(Halt::Budget);
        }
        let (shared, within) = (self.shared, self.shared.calls.within_any(functions));
        let sites = within.iter().flat_map(|&id| shared.program.functions[id].body.sites());
        self.observations.reached.extend(sites);
        self.observations.reached_effect = true;
        Ok(within
            .into_iter()
            .flat_map(|id| shared.local_goals(id, self.budget.stop))
            .copied()
            .collect())
    }

    fn analyse_apart(&self, context: &Context) -> Insensitive {
        let attempt = |precision: Precision| {
            let mut job = Job::new(self.shared, precision, self.budget.stop);
            job.ranges = self.ranges.as_ref().map(|_| Ranges::default());
            let summary = job.run_callee(context);
            self.shared.steps.fetch_add(job.budget.steps, Ordering::Relaxed);
            Insensitive { summary, observations: job.observations, ranges: job.ranges }
        };
        let is_rare = context.unseen == Unseen::Any && context.hidden.len() > MOST_HIDDEN;
        if is_rare || self.shared.is_futile(context.function) {
            return attempt(Precision::COARSE);
        }
        let insensitive = attempt(Precision::INSENSITIVE);
        if matches!(insensitive.summary, Err(Halt::Budget)) {
            attempt(Precision::COARSE)
        } else {
            insensitive
        }
    }
}

impl Context {
    /// A context that includes this one, and that many calls have in common.
    pub fn insensitive(&self) -> Context {
        Context { arguments: self.arguments.iter().map(finiteness_of).collect(), ..self.clone() }
    }
}

/// A superset that says only whether the members are finite.
fn finiteness_of(set: &Set) -> Set {
    match set {
        Set::Float(floats) => {
            let format = floats.format();
            let special = FloatSet::of_pieces(format, &Piece::NON_FINITE);
            let candidates = [FloatSet::finite(format), special, FloatSet::full(format)];
            candidates
                .into_iter()
                .find(|wider| floats.is_subset(wider))
                .map_or_else(|| Set::any(set.ty()), Set::Float)
        }
        Set::Int(_) => Set::any(set.ty()),
        Set::Pointer(_) => set.clone(),
    }
}
