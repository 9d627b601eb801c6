//! Summaries for any arguments, which stand in for calls that cost too much in their own context.
//!
//! All jobs share them. Each depends on its context and the world alone, and its steps are charged
//! to nobody, so it makes no difference which job needs it first.

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex, OnceLock};

use floatproof_program::{FunctionId, Type};
use floatproof_range::{FloatSet, Piece};
use rustc_hash::FxHashMap;

use crate::calls::job::{Halt, Job, Notes};
use crate::calls::ranges::Ranges;
use crate::calls::summary::{Alarm, Context, Exit, Summary};
use crate::proof::precision::Precision;
use crate::sets::pointer::ObjectId;
use crate::sets::set::Set;

/// The outcome of the job that analysed one context.
pub(super) struct General {
    pub summary: Result<Arc<Summary>, Halt>,
    pub notes: Notes,
    ranges: Option<Ranges>,
}

/// A context, and whether the ranges of values are recorded.
type Key = (Context, bool);

/// The general summaries that have been asked for.
#[derive(Default)]
pub(crate) struct Generals(Mutex<FxHashMap<Key, Arc<OnceLock<Arc<General>>>>>);

impl Generals {
    /// Forgets those that have read something that has `changed` since.
    pub fn outdate(&self, changed: &BTreeSet<ObjectId>) {
        self.all().retain(|_, cell| {
            cell.get().is_some_and(|general| general.notes.read_statics.is_disjoint(changed))
        });
    }

    pub fn clear(&self) {
        self.all().clear();
    }

    fn all(&self) -> std::sync::MutexGuard<'_, FxHashMap<Key, Arc<OnceLock<Arc<General>>>>> {
        self.0.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}

impl Job<'_> {
    /// Whether a call may use a shared summary. Ranks fall along any chain of them, so none waits
    /// for itself.
    pub fn may_share(&self, function: FunctionId) -> bool {
        let ranks = &self.prover.calls.ranks;
        self.stack.iter().all(|&caller| ranks[function] < ranks[caller])
    }

    /// The summary for a [general](Context::general) context.
    pub fn shared_summary(&mut self, context: &Context) -> Result<Arc<Summary>, Halt> {
        self.shared(context)?.summary.clone()
    }

    /// The analysis of a context, which is made now unless some job has made it.
    pub(super) fn shared(&mut self, context: &Context) -> Result<Arc<General>, Halt> {
        let key = (context.clone(), self.ranges.is_some());
        let cell = self.prover.generals.all().entry(key.clone()).or_default().clone();
        let general = cell.get_or_init(|| Arc::new(self.analyse_apart(context)));
        if self.must_stop() {
            self.prover.generals.all().remove(&key);
            return Err(Halt::Budget);
        }
        if (self.watched.is_none() || self.ranges.is_some()) && self.generals_used.insert(key.0) {
            self.notes.absorb(&general.notes);
            self.ranges.iter_mut().zip(&general.ranges).for_each(|(own, other)| own.absorb(other));
        }
        Ok(general.clone())
    }

    /// A summary that holds for any code: it meets every goal in reach, and writes anywhere.
    pub fn worst_case(&mut self, context: &Context) -> Result<Arc<Summary>, Halt> {
        // It says nothing of the values inside the call.
        if self.ranges.is_some() {
            return Err(Halt::Budget);
        }
        let (prover, function) = (self.prover, context.function);
        let summary = self.worst_cases.entry(function).or_insert_with(|| {
            let (goals, function) =
                (prover.goals_within(function), &prover.program.functions[function]);
            self.notes.reached.extend(prover.sites_within(context.function));
            let any = |types: &[Type]| types.iter().map(|&ty| Set::any(ty)).collect();
            let exit = Exit {
                arguments: any(&function.parameters),
                results: any(&function.results),
                writes: Vec::new(),
                numbered: BTreeSet::new(),
                wild: true,
            };
            let alarms = goals.into_iter().map(|goal| (goal, Alarm::default())).collect();
            Arc::new(Summary { alarms, exits: vec![exit], calls_stub: true })
        });
        self.notes.got_going = true;
        Ok(summary.clone())
    }

    fn analyse_apart(&self, context: &Context) -> General {
        let attempt = |precision: Precision| {
            let mut job = Job::new(self.prover, precision, self.stop);
            job.ranges = self.ranges.as_ref().map(|_| Ranges::default());
            let summary = job.run_callee(context);
            General { summary, notes: job.notes, ranges: job.ranges }
        };
        let general = attempt(Precision::GENERAL);
        if matches!(general.summary, Err(Halt::Budget)) {
            attempt(Precision::COARSE)
        } else {
            general
        }
    }
}

impl Context {
    /// A context that includes this one, and that many calls have in common.
    pub fn general(&self) -> Context {
        Context { arguments: self.arguments.iter().map(generalised).collect(), ..self.clone() }
    }
}

/// A superset that says only whether the members are finite.
fn generalised(set: &Set) -> Set {
    match set {
        Set::Float(floats) => {
            let format = floats.format();
            let special = FloatSet::of_pieces(
                format,
                &[Piece::NegativeInfinity, Piece::PositiveInfinity, Piece::Nan],
            );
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
