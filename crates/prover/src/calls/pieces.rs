//! Case splits on the arguments of a call.
//!
//! The pieces cover the call's context, so their summaries together cover the call. Narrower
//! arguments give tighter results, and alarms that the caller has a better chance to refute.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use crate::calls::job::{Halt, Job};
use crate::calls::summary::{Context, Exit, Summary};
use crate::sets::set::Set;
use crate::sets::split::halves_of_box;
use crate::states::object::Content;

/// An argument is worth splitting for the sake of results if its breadth is above this, which is
/// four binades. Few pieces help only if there are few such arguments.
const BROAD: f64 = 54.0;
const MOST_BROAD_ARGUMENTS: usize = 2;

impl Job<'_> {
    /// A summary that is put together from pieces, if the precision allows and that may help.
    pub(super) fn summary_in_pieces(&mut self, context: Context) -> Result<Arc<Summary>, Halt> {
        if self.precision.pieces <= 1
            || self.in_pieces
            || self.active.iter().any(|active| active.context.quiet || active.assumption_used)
        {
            return self.summary(context);
        }
        if let Some(known) = self.pieced.get(&context) {
            return Ok(known.clone());
        }
        let assumed_before = std::mem::replace(&mut self.outermost_assumed, usize::MAX);
        let summary = self.summary(context.clone()).and_then(|whole| {
            self.in_pieces = true;
            let pieces = self.pieces(&context, whole);
            self.in_pieces = false;
            pieces.map(merged)
        });
        if let (Ok(summary), usize::MAX) = (&summary, self.outermost_assumed) {
            self.pieced.insert(context, summary.clone());
        }
        self.outermost_assumed = self.outermost_assumed.min(assumed_before);
        summary
    }

    fn pieces(
        &mut self,
        context: &Context,
        whole: Arc<Summary>,
    ) -> Result<Vec<Arc<Summary>>, Halt> {
        let end = self.steps + self.precision.call_steps;
        let (mut done, mut pending) =
            (Vec::new(), VecDeque::from([(context.arguments.clone(), whole)]));
        while let Some((arguments, summary)) = pending.pop_front() {
            let broad = arguments.iter().filter(|set| set.breadth() > BROAD).count();
            let may_help = if context.quiet {
                (1..=MOST_BROAD_ARGUMENTS).contains(&broad)
            } else {
                !summary.alarms.is_empty()
            };
            let has_room =
                done.len() + pending.len() + 1 < self.precision.pieces && self.steps < end;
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
fn merged(mut pieces: Vec<Arc<Summary>>) -> Arc<Summary> {
    if let [_] = pieces[..] {
        return pieces.remove(0);
    }
    let mut exits: BTreeMap<Vec<bool>, Exit> = BTreeMap::new();
    for exit in pieces.iter().flat_map(|piece| &piece.exits) {
        exits
            .entry(signature(exit))
            .and_modify(|alike| *alike = alike.join(exit, None))
            .or_insert_with(|| exit.clone());
    }
    Arc::new(Summary {
        alarms: pieces.iter().flat_map(|piece| piece.alarms.iter().cloned()).collect(),
        exits: exits.into_values().collect(),
        calls_stub: pieces.iter().any(|piece| piece.calls_stub),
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
