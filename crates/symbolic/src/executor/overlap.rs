//! Writes to input memory, which other input pointers and globals may overlap. Only proofs allow
//! for that: the objects of a witness are separate.

use std::rc::Rc;

use floatproof_environment::{Access, Landing, Separation, Starts};
use floatproof_program::Type;
use floatproof_solver::Term;

use super::{Executor, Mode, Step};
use crate::object::{Contents, MOST_OVERLAYS, Object, Overlap, Segment, UNBOUNDED};
use crate::region::{LazyRegion, Owner};
use crate::state::SharedWrite;
use crate::value::{ObjectId, Pointer, RegionId, Value};

impl Executor<'_> {
    pub(super) fn separation(&self, id: ObjectId) -> Separation {
        match id {
            _ if self.mode == Mode::Witness => Separation::Exclusive,
            ObjectId::Global(global) => self.explorer.statics.separation(global),
            ObjectId::Pointee(region) => self.regions[region].separation,
            // Outside code may have put its address into any pointer that it can write.
            _ if self.state.has_run_outside_code
                && self.state.objects.get(&id).is_some_and(|it| it.escaped) =>
            {
                Separation::Global
            }
            ObjectId::Local(_) | ObjectId::Heap(_) => Separation::Exclusive,
        }
    }

    /// Allows for what a write through a pointer into an object does to all others, used so far or
    /// not. No `segments` stand for any bytes, and any number of them.
    pub(super) fn write_overlapping(
        &mut self,
        id: ObjectId,
        pointer: Pointer,
        segments: Option<&[Segment]>,
    ) {
        self.havoc_paired(id);
        if self.separation(id) == Separation::Exclusive {
            return;
        }
        let value = match segments {
            Some(&[Segment { contents: Contents::Scalar(value), skip: 0, length }]) => {
                Some(value).filter(|&it| self.size_of(self.value_type(it)) == length)
            }
            _ => None,
        };
        let size = segments.map(|all| all.iter().map(|it| it.length as u64).sum());
        let (offset, far) = (i128::from(pointer.offset), i128::from(UNBOUNDED));
        let starts = match (size, pointer.index) {
            (Some(_), None) => Starts::at(pointer.offset),
            (Some(_), Some((_, scale))) => {
                let (step, reach) = (i128::from(scale).abs().max(1), far * i128::from(scale).abs());
                Starts::new(offset - reach, offset + reach, step)
            }
            (None, _) => Starts::new(0, far, 1),
        };
        let access =
            Access { starts, size: size.unwrap_or(1), ty: value.map(|it| self.value_type(it)) };
        let is_like_input = match value {
            Some(Value::Float(float)) => self.float_range(float.term).is_finite(),
            Some(Value::Int(_)) => true,
            Some(Value::Pointer(_)) | None => false,
        };
        let (separation, declared) = (self.separation(id), self.object(id).declared);
        let write = SharedWrite { separation, declared, access, value, is_like_input };
        let others: Vec<ObjectId> =
            self.state.objects.keys().copied().filter(|&it| it != id).collect();
        for other in others {
            let earlier = self.state.objects[&other].clone();
            if let Some(contents) = self.overlapped(other, earlier, &write, false) {
                self.object_mut(other).replace(contents);
            }
        }
        self.state.shared_writes.push(write);
    }

    /// Applies the earlier writes of the path to an object that it uses for the first time.
    pub(super) fn apply_shared_writes(&mut self, id: ObjectId, object: &mut Object) {
        let holds_any_input = match id {
            ObjectId::Global(global) => self.explorer.statics.is_seen_by_stubs(global),
            _ => true,
        };
        for index in 0..self.state.shared_writes.len() {
            let write = self.state.shared_writes[index];
            if let Some(contents) =
                self.overlapped(id, Rc::new(object.clone()), &write, holds_any_input)
            {
                object.replace(contents);
            }
        }
    }

    /// What an object holds after a write to another one, if that may change it.
    fn overlapped(
        &mut self,
        id: ObjectId,
        earlier: Rc<Object>,
        write: &SharedWrite,
        holds_any_input: bool,
    ) -> Option<Contents> {
        self.steps += 5;
        if !write.separation.may_overlap(self.separation(id)) || !self.is_writable(id) {
            return None;
        }
        let landings = self.declarations().landings(write.declared, write.access, earlier.declared);
        let keeps_its_type =
            |it: &Landing| matches!(*it, Landing::Scalars(ty, _) if Some(ty) == write.access.ty);
        let adds_nothing =
            holds_any_input && write.is_like_input && landings.iter().all(keeps_its_type);
        if landings.is_empty() || adds_nothing {
            return None;
        }
        self.over_approximates = true;
        self.steps += 30;
        let choices = self.region(Owner::Nobody, None);
        Some(if earlier.overlays < MOST_OVERLAYS {
            Contents::Overlapped(
                Rc::new(Overlap { landings, value: write.value, choices }),
                earlier,
            )
        } else {
            Contents::Lazy(choices)
        })
    }

    /// A read at an offset of an object in which a write may have landed.
    pub(super) fn read_overlapped(
        &mut self,
        overlap: &Overlap,
        earlier: &Object,
        offset: i64,
        ty: Type,
    ) -> Step<Value> {
        let (size, pointer_bytes) = (self.size_of(ty), self.program.target.pointer_bytes);
        let hits = overlap.landings.iter().filter(|it| it.may_meet(offset, size, pointer_bytes));
        let hits: Vec<&Landing> = hits.collect();
        if hits.is_empty() {
            return self.read(earlier, offset, ty);
        }
        let is_whole = hits.iter().all(|it| it.is_whole_at(offset, ty, pointer_bytes));
        let at: Term = self.terms.bits(64, offset as u128);
        match overlap
            .value
            .filter(|&it| is_whole && ty != Type::Pointer && self.value_type(it) == ty)
        {
            Some(written) => {
                let Value::Int(has_landed) = self.cell(overlap.choices, at, Type::BOOL)?.value
                else {
                    return Ok(self.undefined(ty));
                };
                let earlier = self.read(earlier, offset, ty)?;
                self.select(has_landed, written, earlier)
            }
            None => Ok(self.cell(overlap.choices, at, ty)?.value),
        }
    }

    /// The root of an input object that may overlap others of that root, even if that is separate.
    pub(super) fn paired_root(&self, id: ObjectId) -> Option<RegionId> {
        let ObjectId::Pointee(region) = id else { return None };
        let LazyRegion { declared, root, .. } = self.regions[region];
        root.filter(|_| self.mode == Mode::Proof && self.declarations().is_paired(declared))
    }

    /// Before a write to an object, forgets all others of its paired root, used so far or not.
    fn havoc_paired(&mut self, written: ObjectId) {
        let Some(root) = self.paired_root(written) else { return };
        self.object(written);
        let used = self.state.objects.keys().copied().filter(|&id| id != written);
        let others: Vec<ObjectId> = used.filter(|&id| self.paired_root(id) == Some(root)).collect();
        others.into_iter().for_each(|id| self.havoc(id));
        if !self.state.written_roots.contains(&root) {
            self.state.written_roots.push(root);
        }
    }
}
