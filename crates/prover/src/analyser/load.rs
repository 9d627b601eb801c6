//! Reading memory.

use floatproof_program::{Cast, Constant, FunctionId, Signedness, Type};
use floatproof_range::IntOp;

use super::{Analyser, End};
use crate::calls::budget::Halt;
use crate::domains::domain::Infeasible;
use crate::graph::NodeId;
use crate::operators::operator::Operator;
use crate::sets::offsets::Offsets;
use crate::sets::pointer::{ObjectId, Pointers, Target};
use crate::sets::set::Set;
use crate::states::declared::Declared;
use crate::states::fill::{Access, Fill};
use crate::states::object::{Cell, Content};
use crate::states::state::{Recent, State};
use crate::statics::global_invariant::STUB_MEMORY;
use crate::summary::Unseen;

/// The oldest accesses at unknown offsets are forgotten beyond this many.
const MOST_RECENT: usize = 16;

/// What lies under the cells and weak updates of an object.
pub(super) enum Base {
    Filled(Fill),
    GlobalInvariant,
}

impl Analyser<'_, '_> {
    pub(super) fn load(
        &mut self,
        state: &mut State,
        address: NodeId,
        ty: Type,
        volatile: bool,
    ) -> Result<NodeId, End> {
        let pointers = self.set(state, address).pointers().clone();
        if volatile {
            let in_memory: Pointers =
                pointers.iter().filter(|(target, _)| *target != Target::Device).collect();
            let mut set = Set::input(ty, self.rules.non_finite, STUB_MEMORY)
                .join(&self.read(state, &in_memory, ty)?);
            // Another root may just have run as an interrupt, and left what no input holds.
            for (id, offsets) in
                in_memory.objects().filter(|it| it.0.is_static() && !matches!(ty, Type::Int(_)))
            {
                let access =
                    Access { offsets, ty, size: self.size(ty), non_finite: self.rules.non_finite };
                self.job.observations.read_statics.insert(id);
                set = set.join(&self.global_invariant.read(id, access));
            }
            for (id, offsets) in in_memory.objects() {
                let left = self.left_in(state, id, offsets, self.size(ty), Some(ty));
                set = left.iter().filter(|it| it.ty() == ty).fold(set, |all, more| all.join(more));
            }
            return Ok(self.leaf(state, set));
        }
        if let Some(recent) =
            state.memory.recent.iter().find(|recent| (recent.address, recent.ty) == (address, ty))
        {
            return Ok(recent.value);
        }
        let value = self.load_from(state, &pointers, ty)?;
        let access = Recent { address, ty, value };
        self.apply_segments(state, access)?;
        self.remember(state, &pointers, access);
        Ok(value)
    }

    /// Remembers an access that no cell can, so that the same address gives the same node again.
    pub(super) fn remember(&mut self, state: &mut State, pointers: &Pointers, recent: Recent) {
        let is_tracked =
            !(self.context.aliased || pointers.has(Target::Top) || pointers.has(Target::Device));
        let is_table_entry = pointers.sole_object().is_some_and(|(id, offsets)| {
            offsets.single().is_some() && !self.global_invariant.is_mutable(id)
        });
        if is_tracked && !is_table_entry && self.unique_location(state, pointers).is_none() {
            if state.memory.recent.len() >= MOST_RECENT {
                state.memory.recent.remove(0);
            }
            state.memory.recent.push(recent);
        }
    }

    pub(super) fn load_from(
        &mut self,
        state: &mut State,
        pointers: &Pointers,
        ty: Type,
    ) -> Result<NodeId, End> {
        let location = self.unique_location(state, pointers);
        if let Some((id, offset)) = location
            && let Some(node) = self.assemble(state, id, offset, ty)?
        {
            return Ok(node);
        }
        let set = self.read(state, pointers, ty)?;
        if set.is_empty() {
            // Only null was left, and the run has crashed.
            return Err(End::Infeasible);
        }
        if matches!(ty, Type::Int(_)) && self.size(ty) >= self.size(Type::Pointer) {
            self.number_addresses_read(state, pointers, self.size(ty));
        }
        let node = self.leaf(state, set);
        if let Some((id, offset)) = location {
            self.note_scalar(id, offset, ty);
            let (size, object) = (self.size(ty), state.memory.object_mut(id));
            let under = &object.cells[object.touching(offset, offset + size as i64)];
            if under.iter().all(|cell| matches!(cell.content, Content::Filled(_))) {
                let written = !under.is_empty();
                object.overwrite(Cell {
                    offset,
                    size,
                    content: Content::Scalar(ty, node),
                    written,
                });
            }
        }
        Ok(node)
    }

    /// Some calling conventions pass a struct of pointers as the integers that are read from it.
    fn number_addresses_read(&self, state: &mut State, pointers: &Pointers, size: u64) {
        for (id, offsets) in pointers.objects() {
            let Some(object) = state.memory.object(id).cloned() else { continue };
            for cell in &object.cells[object.touching(offsets.low, offsets.high + size as i64)] {
                if let (Content::Scalar(Type::Pointer, node), true) = (&cell.content, cell.written)
                {
                    state.memory.number(state.env.set(&self.graph, *node).pointers());
                }
            }
        }
    }

    pub(super) fn size(&self, ty: Type) -> u64 {
        ty.bytes(self.program.target.pointer_bytes)
    }

    /// The one location in writable memory that `pointers` stand for, if it admits a strong update.
    pub(super) fn unique_location(
        &self,
        state: &State,
        pointers: &Pointers,
    ) -> Option<(ObjectId, i64)> {
        let (id, offsets) = pointers.sole_object()?;
        let is_one_block = match id {
            ObjectId::Slot { .. } => true,
            ObjectId::Heap { .. } => {
                state.memory.allocation(id).is_some_and(|allocation| !allocation.many)
            }
            ObjectId::Argument(_) => !self.context.aliased,
            ObjectId::Global(_) => {
                self.global_invariant.is_mutable(id)
                    && !(self.context.aliased && self.is_hidden(id))
            }
            ObjectId::Behind(..) | ObjectId::Integers | ObjectId::Results => false,
        };
        offsets.single().filter(|_| is_one_block).map(|offset| (id, offset))
    }

    pub(super) fn declared(&self, id: ObjectId) -> Declared<'_> {
        self.global_invariant.declarations().of(id, self.entry())
    }

    /// The analysed function, if its arguments are input.
    pub(super) fn entry(&self) -> Option<FunctionId> {
        (self.context.unseen == Unseen::Input).then_some(self.context.function)
    }

    pub(super) fn is_hidden(&self, id: ObjectId) -> bool {
        id.is_static()
            && self.global_invariant.is_mutable(id)
            && (self.context.all_hidden || self.context.hidden.contains(&id))
    }

    pub(super) fn base(&mut self, state: &State, id: ObjectId) -> Result<Base, Halt> {
        let is_argument = matches!(id, ObjectId::Argument(_));
        Ok(Base::Filled(match id {
            _ if state.memory.havocked && self.global_invariant.is_mutable(id) => Fill::Any,
            ObjectId::Slot { .. } | ObjectId::Heap { zeroed: false, .. } => Fill::Uninitialised,
            ObjectId::Heap { zeroed: true, .. } => Fill::Zero,
            _ if is_argument || self.is_hidden(id) => match self.context.unseen {
                Unseen::Input => Fill::Input(id.behind()),
                Unseen::Refused => return Err(Halt::NeedsCaller),
                Unseen::Any => Fill::Any,
            },
            _ if id.is_static() => {
                if self.global_invariant.is_mutable(id) {
                    self.job.observations.read_statics.insert(id);
                }
                return Ok(Base::GlobalInvariant);
            }
            _ => Fill::Input(id.behind()),
        }))
    }

    /// Whether `size` bytes at each of `offsets` are certain to lie inside the object.
    pub(super) fn is_in_bounds(
        &self,
        state: &State,
        id: ObjectId,
        offsets: Offsets,
        size: u64,
    ) -> bool {
        let length = match id {
            ObjectId::Slot { size, .. } => Some(size),
            ObjectId::Heap { .. } => {
                Some(state.memory.allocation(id).map_or(0, |allocation| allocation.least_size))
            }
            ObjectId::Global(global) => self.program.globals[global].size,
            // Input memory is as long as the code takes it to be.
            ObjectId::Argument(_)
            | ObjectId::Behind(..)
            | ObjectId::Integers
            | ObjectId::Results => None,
        };
        length.is_none_or(|length| {
            offsets.low >= 0 && (offsets.high as u64).saturating_add(size) <= length
        })
    }

    /// All that a read through `pointers` can give.
    fn read(&mut self, state: &State, pointers: &Pointers, ty: Type) -> Result<Set, Halt> {
        let mut found = Set::empty(ty);
        for (target, offsets) in pointers.iter() {
            let access =
                Access { offsets, ty, size: self.size(ty), non_finite: self.rules.non_finite };
            found = found.join(&match target {
                Target::Null => continue,
                Target::Object(ObjectId::Integers) if !matches!(ty, Type::Float(_)) => continue,
                Target::Top => Set::any(ty),
                Target::Device | Target::Function(_) => Set::undefined(ty),
                Target::Object(id) => self.read_object(state, id, access)?,
            });
        }
        Ok(found)
    }

    fn read_object(&mut self, state: &State, id: ObjectId, access: Access) -> Result<Set, Halt> {
        let local = state.memory.object(id);
        let cells = local.map_or(0, |object| object.cells.len())
            + self.global_invariant.object(id).map_or(0, |object| object.cells.len());
        self.graph.steps += 1 + access.offsets.count().min(cells as u64) / 2;
        let set_of = |node: &NodeId| self.set(state, *node).clone();
        if let Some(found) = local.and_then(|object| object.read_bytes(access, set_of)) {
            return Ok(found);
        }
        let (found, reaches_base) = match local {
            Some(object) => object.read(access, set_of),
            None => (Set::empty(access.ty), true),
        };
        let is_punned =
            |analyser: &Self| analyser.declared(id).is_punned(access.offsets, access.ty);
        if local.is_some_and(|object| object.has_weak_input(access)) && is_punned(self) {
            return Ok(Set::any(access.ty));
        }
        if !reaches_base {
            return Ok(found);
        }
        let mut found = found.join(&match self.base(state, id)? {
            Base::Filled(Fill::Input(_)) if is_punned(self) => Set::any(access.ty),
            Base::Filled(fill) => fill.read(access),
            Base::GlobalInvariant => self.read_global_invariant(state, id, access),
        });
        for left in self.left_in(state, id, access.offsets, access.size, Some(access.ty)) {
            found = if left.ty() == access.ty { found.join(&left) } else { Set::any(access.ty) };
        }
        if access.ty == Type::Pointer
            && found.pointers().has(Target::Object(id.behind()))
            && self.declared(id).points_to_integers(access.offsets)
        {
            found = found.join(&Pointers::to(Target::Object(ObjectId::Integers)).into());
        }
        let in_bounds = self.is_in_bounds(state, id, access.offsets, access.size);
        Ok(if in_bounds { found } else { found.join(&Set::undefined(access.ty)) })
    }

    /// What earlier calls can have left at a location, given the statics that were found changed.
    fn read_global_invariant(&self, state: &State, id: ObjectId, access: Access) -> Set {
        let history = &self.global_invariant.history;
        let mut found = self.global_invariant.read(id, access);
        if !self.global_invariant.is_mutable(id) {
            return found;
        }
        for (flag_id, object) in &state.memory.objects {
            // What has been read there must be what this call of the entry began with.
            if self.is_hidden(*flag_id)
                || self.global_invariant.is_seen_by_stubs(*flag_id)
                || !object.weak_updates.is_empty()
            {
                continue;
            }
            for cell in object.cells.iter().filter(|cell| flag_id.is_static() && !cell.written) {
                let Content::Scalar(ty, node) = cell.content else { continue };
                let flag =
                    Access { offsets: Offsets::at(cell.offset), ty, size: cell.size, ..access };
                if ty != Type::Pointer
                    && history.has_changed(*flag_id, flag, self.set(state, node))
                    && let Some(written) = history.read_after((*flag_id, flag), id, access)
                {
                    found = found.meet(&written);
                }
            }
        }
        found
    }

    /// The node of a read that lies wholly on scalar cells, put together from their bits.
    fn assemble(
        &mut self,
        state: &mut State,
        id: ObjectId,
        offset: i64,
        ty: Type,
    ) -> Result<Option<NodeId>, Infeasible> {
        let size = self.size(ty);
        let Some(object) = state.memory.object(id).cloned() else { return Ok(None) };
        let cells = &object.cells[object.touching(offset, offset + size as i64)];
        let mut parts = Vec::new();
        let mut covered = offset;
        for cell in cells {
            let Content::Scalar(own, node) = cell.content else { return Ok(None) };
            if (own, cell.offset) == (ty, offset) {
                return Ok(Some(node));
            }
            if cell.offset > covered || !has_plain_bits(own) || !has_plain_bits(ty) {
                return Ok(None);
            }
            covered = cell.end();
            parts.push((node, cell.offset - offset, cell.size));
        }
        if covered < offset + size as i64 {
            return Ok(None);
        }
        let word = Type::Int(8 * size as u8);
        let mut bits = None;
        for (node, distance, own_size) in parts {
            let own = Type::Int(8 * own_size as u8);
            let part = self.convert(state, node, own)?;
            let part = self.shift(state, IntOp::LShr, part, own, -distance)?;
            let part = self.convert(state, part, word)?;
            let part = self.shift(state, IntOp::Shl, part, word, distance)?;
            bits = Some(match bits {
                Some(lower) => {
                    self.derive(state, Operator::Int(IntOp::Or), word, &[lower, part])?
                }
                None => part,
            });
        }
        bits.map(|bits| self.convert(state, bits, ty)).transpose()
    }

    /// The bits of a node as another type, cut or filled with zeros at the top.
    fn convert(&mut self, state: &mut State, node: NodeId, ty: Type) -> Result<NodeId, Infeasible> {
        let cast = match (self.set(state, node).ty(), ty) {
            (own, _) if own == ty => return Ok(node),
            (Type::Int(own), Type::Int(wanted)) if own > wanted => Cast::Truncate,
            (Type::Int(_), Type::Int(_)) => Cast::Extend(Signedness::Unsigned),
            _ => Cast::Reinterpret,
        };
        self.derive(state, Operator::Cast(cast), ty, &[node])
    }

    fn shift(
        &mut self,
        state: &mut State,
        op: IntOp,
        node: NodeId,
        ty: Type,
        bytes: i64,
    ) -> Result<NodeId, Infeasible> {
        let (Type::Int(width), 1..) = (ty, bytes) else { return Ok(node) };
        let distance = self.graph.constant(Constant::Int { width, bits: 8 * bytes as u128 });
        self.derive(state, Operator::Int(op), ty, &[node, distance])
    }
}

/// Whether every bit of the type's bytes has a known meaning.
fn has_plain_bits(ty: Type) -> bool {
    match ty {
        Type::Int(width) => width % 8 == 0,
        Type::Float(_) => true,
        Type::Pointer => false,
    }
}
