//! What a call leaves with its caller besides statics: infinities and NaN in input memory, which a
//! later call may be given, and the addresses of statics, through which the caller may write.

use floatproof_environment::{Access, MemberKey, Separation};
use floatproof_program::Type;
use floatproof_range::FloatSet;

use super::Analyser;
use super::overlap::access_of;
use crate::sets::offsets::Offsets;
use crate::sets::pointer::ObjectId;
use crate::sets::set::Set;
use crate::states::fill::Fill;
use crate::states::object::{Content, WeakUpdate};
use crate::statics::writes::non_finite_part;

impl Analyser<'_, '_> {
    /// Whether an object is input memory that a pointer leads to. A callee's argument need not be.
    pub(super) fn is_input_pointee(&self, id: ObjectId) -> bool {
        matches!(id, ObjectId::Behind(..))
            || matches!(id, ObjectId::Argument(_)) && self.entry().is_some()
    }

    /// Whether an object is a global of another file. With no type, it is read like input memory.
    pub(super) fn is_undeclared_global(&self, id: ObjectId) -> bool {
        matches!(id, ObjectId::Global(it) if self.program.globals[it].source_type.is_none())
            && self.global_invariant.is_outside(id)
    }

    /// The classes of the floats that an access to an object may touch.
    fn floats_touched(&self, id: ObjectId, access: Access) -> Vec<MemberKey> {
        let table = &self.global_invariant.surroundings.regions;
        let keys = self.regions_of(id).into_iter().flat_map(|region| table.touched(region, access));
        keys.flatten().filter(|key| matches!(key.ty, Type::Float(_))).collect()
    }

    pub(super) fn note_remains(&mut self, id: ObjectId, update: &WeakUpdate) {
        if let (ObjectId::Heap { .. }, Content::Scalar(_, set)) = (id, &update.content) {
            return self.job.observations.writes.leave_in_heap(set);
        }
        // Input pointers may also lead to a global, or to what a callee is given.
        let is_pointee = self.is_input_pointee(id);
        if !is_pointee && self.separation(id) == Separation::Exclusive {
            return;
        }
        let writes = &mut self.job.observations.writes;
        let stored = match &update.content {
            // The pointers in those are followed anyway.
            Content::Scalar(_, Set::Pointer(_)) if !is_pointee => return,
            Content::Scalar(_, Set::Pointer(pointers)) => return writes.hand_out(pointers),
            Content::Scalar(_, set @ Set::Float(_)) => match non_finite_part(set) {
                None => return,
                some => some,
            },
            Content::Filled(Fill::Zero | Fill::Input(_) | Fill::Floats(_)) => return,
            Content::Filled(fill) => {
                if is_pointee {
                    writes.hand_out(fill.addresses().pointers());
                }
                None
            }
            Content::Scalar(_, Set::Int(_)) => None,
        };
        for key in self.floats_touched(id, access_of(update)) {
            let Type::Float(format) = key.ty else { continue };
            let set = stored.filter(|set| set.format() == format).unwrap_or(FloatSet::full(format));
            self.job.observations.writes.leave(key, &set.into());
        }
    }

    /// The infinities and NaN that earlier calls may have left in some bytes of an input object.
    pub(super) fn left_in(
        &mut self,
        id: ObjectId,
        offsets: Offsets,
        size: u64,
        ty: Option<Type>,
    ) -> Vec<Set> {
        if self.rules.non_finite
            || !(self.is_input_pointee(id) || self.is_undeclared_global(id))
            || !matches!(ty, None | Some(Type::Float(_)))
        {
            return Vec::new();
        }
        self.job.observations.read_statics.insert(ObjectId::LeftInInputs);
        let remains = &self.global_invariant.remains;
        if remains.is_empty() {
            return Vec::new();
        }
        let keys = self.floats_touched(id, Access { starts: offsets.into(), size, ty });
        let separation = self.separation(id);
        keys.into_iter().flat_map(|key| remains.left_in(key, separation)).map(Set::Float).collect()
    }
}
