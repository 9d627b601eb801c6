//! Case splits on the arguments of a call.
//!
//! The cases cover the call's context, so their summaries together cover the call. Narrower
//! arguments give tighter results, and alarms that the caller has a better chance to refute.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use crate::calls::budget::Halt;
use crate::calls::job::Job;
use crate::sets::set::Set;
use crate::sets::split::halves_of_box;
use crate::states::object::Content;
use crate::summary::{Context, Exit, Summary};

/// An argument is worth splitting for the sake of results if its breadth is above this, which is
/// four binades. A small number of cases helps only if there are few such arguments.
const BROAD: f64 = 54.0;
const MOST_BROAD_ARGUMENTS: usize = 2;

impl Job<'_> {
    /// A summary that is merged from cases, if the precision allows and that may help.
    pub(super) fn split_summary(&mut self, context: Context) -> Result<Arc<Summary>, Halt> {
        if self.precision.call_cases <= 1
            || self.recursion.in_split
            || self
                .recursion
                .active
                .iter()
                .any(|active| active.context.effects_only || active.assumption_used)
        {
            return self.summary(context);
        }
        if let Some(known) = self.cache.merged.get(&context) {
            return Ok(known.clone());
        }
        let assumed_before = std::mem::replace(&mut self.recursion.outermost_assumed, usize::MAX);
        let summary = self.summary(context.clone()).and_then(|whole| {
            self.recursion.in_split = true;
            let cases = self.cases(&context, whole);
            self.recursion.in_split = false;
            cases.map(merged)
        });
        if let (Ok(summary), usize::MAX) = (&summary, self.recursion.outermost_assumed) {
            self.cache.merged.insert(context, summary.clone());
        }
        self.recursion.outermost_assumed = self.recursion.outermost_assumed.min(assumed_before);
        summary
    }

    fn cases(&mut self, context: &Context, whole: Arc<Summary>) -> Result<Vec<Arc<Summary>>, Halt> {
        let end = self.budget.steps + self.precision.call_steps;
        let (mut done, mut pending) =
            (Vec::new(), VecDeque::from([(context.arguments.clone(), whole)]));
        while let Some((arguments, summary)) = pending.pop_front() {
            let broad = arguments.iter().filter(|set| set.breadth() > BROAD).count();
            let may_help = if context.effects_only {
                (1..=MOST_BROAD_ARGUMENTS).contains(&broad)
            } else {
                !summary.alarms.is_empty()
            };
            let has_room = done.len() + pending.len() + 1 < self.precision.call_cases
                && self.budget.steps < end;
            let Some(halves) = (may_help && has_room).then(|| halves_of_box(&arguments)).flatten()
            else {
                done.push(summary);
                continue;
            };
            for arguments in halves {
                let summary =
                    self.summary(Context { arguments: arguments.clone(), ..context.clone() })?;
                pending.push_back((arguments, summary));
            }
        }
        Ok(done)
    }
}

/// One summary with all their alarms, in which exits that are alike are joined.
fn merged(mut cases: Vec<Arc<Summary>>) -> Arc<Summary> {
    if let [_] = cases[..] {
        return cases.remove(0);
    }
    let mut exits: BTreeMap<Vec<bool>, Exit> = BTreeMap::new();
    for exit in cases.iter().flat_map(|case| &case.exits) {
        exits
            .entry(signature(exit))
            .and_modify(|alike| *alike = alike.join(exit, None))
            .or_insert_with(|| exit.clone());
    }
    Arc::new(Summary {
        alarms: cases.iter().flat_map(|case| case.alarms.iter().cloned()).collect(),
        exits: exits.into_values().collect(),
        calls_stub: cases.iter().any(|case| case.calls_stub),
        unwinds: cases.iter().any(|case| case.unwinds),
    })
}

/// Whether each result is a zero status or a finite number, and whether all that it wrote is.
fn signature(exit: &Exit) -> Vec<bool> {
    let is_plain = |set: &Set| match set {
        Set::Float(set) => set.is_finite(),
        Set::Int(set) => set.as_singleton() == Some(0),
        Set::Pointer(set) => !set.is_null(),
    };
    let mut cells = exit.writes.iter().flat_map(|(_, object)| &object.cells);
    let wrote_special = cells.any(
        |cell| matches!(&cell.content, Content::Scalar(_, Set::Float(set)) if !set.is_finite()),
    );
    exit.results.iter().map(is_plain).chain([wrote_special]).collect()
}
