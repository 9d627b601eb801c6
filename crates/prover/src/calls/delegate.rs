//! Leaving the alarms of a call to its callee, where that is an entry itself.
//!
//! If a call passes only what an input could, and the callee reads nothing that its caller
//! prepared, then the callee does just what it does in some run that starts at it. Whatever it
//! meets is therefore open at that entry, and need not be open at the caller too.

use std::sync::Arc;

use floatproof_program::Type;
use floatproof_range::Piece;

use crate::calls::budget::Halt;
use crate::calls::job::Job;
use crate::sets::pointer::{ObjectId, Pointers, Target};
use crate::sets::set::Set;
use crate::summary::{Context, Summary, Unseen};

impl Job<'_> {
    /// Summaries that together cover a call, without the alarms that are of no use to this job.
    pub fn summaries_of(&mut self, mut context: Context) -> Result<Vec<Arc<Summary>>, Halt> {
        context.effects_only |= self
            .reporting
            .watched
            .as_ref()
            .is_some_and(|watched| !watched.functions.contains(&context.function));
        if !self.may_delegate(&context) {
            return Ok(vec![self.split_summary(context)?]);
        }
        let mut summaries = Vec::new();
        for index in 0..context.arguments.len() {
            let Set::Float(set) = context.arguments[index] else { continue };
            if set.is_finite() || self.shared.rules.non_finite && !set.has_signalling_nan() {
                continue;
            }
            context.arguments[index] = set.only(&Piece::NON_FINITE).into();
            summaries.push(self.split_summary(context.clone())?);
            if set.finite_part().is_empty() {
                return Ok(summaries);
            }
            context.arguments[index] = set.finite_part().into();
        }
        summaries.push(self.split_summary(Context { effects_only: true, ..context })?);
        Ok(summaries)
    }

    /// Whether the call is one that the entry allows for, if its floats are. With
    /// [`Unseen::Refused`] there is no summary if the callee reads its caller's memory.
    fn may_delegate(&self, context: &Context) -> bool {
        let mut pointers =
            context.arguments.iter().zip(0..).filter(|(set, _)| set.ty() == Type::Pointer);
        self.reporting.delegates
            && !context.effects_only
            && self.shared.entries.contains(&context.function)
            // The entry of a method may start only from constructed objects.
            && !self.shared.program.callers.methods.contains_key(&context.function)
            && context.unseen == Unseen::Refused
            && !(context.aliased || context.all_hidden)
            && context.hidden.is_empty()
            && (context.overlapping.is_empty()
                || !self.shared.has_listed_parameter(context.function))
            && pointers.all(|(set, index)| {
                Pointers::to(Target::Object(ObjectId::Argument(index)))
                    .or_null()
                    .includes(set.pointers())
            })
    }
}
