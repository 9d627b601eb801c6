//! A body under construction, and the order of the passes that finish it.

use rustc_hash::FxHashMap;

use crate::{
    Body, Constant, IdVec, Op, Shape, Slot, SlotId, SourceType, SourceTypeId, Type, Value, ValueId,
};

/// Promoting a pointer to a local can free that local for the next round.
const PROMOTION_ROUNDS: usize = 3;

/// A body that is not finished.
#[derive(Default)]
pub struct Draft {
    /// The code so far.
    pub body: Body,
    /// Values that reach code which the body does not show, such as inline assembly.
    pub escaped: Vec<ValueId>,
    /// The locals that are declared to point to `void` or to characters.
    pub(super) byte_pointers: Vec<SlotId>,
    /// Those that are declared as one float.
    pub(super) lone_floats: Vec<SlotId>,
    /// The scalars of each slot with their offsets; empty if they are not known.
    pub(super) fields: IdVec<SlotId, Vec<(u64, Type)>>,
    pub(super) constants: FxHashMap<Constant, ValueId>,
    /// The values that others have been found equal to.
    pub(super) replacements: FxHashMap<ValueId, ValueId>,
}

impl Draft {
    /// Takes up a finished body again. Its slots stay in memory, since what kept them there may not
    /// show in the body.
    pub fn reopen(body: Body) -> Self {
        let addresses = body.instructions().filter(|step| matches!(step.op, Op::SlotAddress(_)));
        let constants = body.values.enumerated().filter_map(|(id, it)| Some((it.constant?, id)));
        Self {
            escaped: addresses.map(|step| step.results[0]).collect(),
            byte_pointers: Vec::new(),
            lone_floats: Vec::new(),
            fields: body.slots.map(|_| Vec::new()),
            constants: constants.collect(),
            replacements: FxHashMap::default(),
            body,
        }
    }

    /// A new value, which an instruction or a block must define.
    pub fn value(&mut self, ty: Type) -> ValueId {
        self.body.values.push(Value { ty, constant: None, name: None })
    }

    /// Each undefined value is one of its own: two of them need not be equal.
    pub fn constant(&mut self, constant: Constant) -> ValueId {
        let values = &mut self.body.values;
        let mut add =
            || values.push(Value { ty: constant.ty(), constant: Some(constant), name: None });
        match constant {
            Constant::Undefined(_) => add(),
            _ => *self.constants.entry(constant).or_insert_with(add),
        }
    }

    /// A new local, with its scalars and their offsets if they are known.
    pub fn add_slot(&mut self, slot: Slot, fields: Vec<(u64, Type)>) -> SlotId {
        self.fields.push(fields);
        self.body.slots.push(slot)
    }

    /// Notes what the declarations of locals say of the copies that use them.
    pub fn note_declarations(&mut self, types: &IdVec<SourceTypeId, SourceType>) {
        for (id, slot) in self.body.slots.enumerated() {
            match slot.source_type.map(|ty| &types[ty].shape) {
                Some(&Shape::Pointer { target, .. })
                    if target.is_none_or(|it| types[it].size == 1) =>
                {
                    self.byte_pointers.push(id);
                }
                Some(Shape::Float(_)) => self.lone_floats.push(id),
                _ => {}
            }
        }
    }

    /// Runs the passes.
    pub fn finish(mut self, pointer_bytes: u8) -> Body {
        self.thread_jumps();
        self.body.order_blocks();
        self.simplify();
        for _ in 0..PROMOTION_ROUNDS {
            self.split_transfers(pointer_bytes);
            self.simplify();
            if !self.promote(pointer_bytes) {
                break;
            }
            self.remove_trivial_parameters();
            self.simplify();
            self.remove_dead_values();
        }
        self.merge_blocks();
        self.body.order_blocks();
        self.simplify();
        self.remove_dead_values();
        self.compact()
    }

    pub(super) fn resolve(&self, mut value: ValueId) -> ValueId {
        while let Some(&other) = self.replacements.get(&value) {
            value = other;
        }
        value
    }

    /// Notes that `old` equals `new`, which inherits its name.
    pub(super) fn replace(&mut self, old: ValueId, new: ValueId) {
        let new = self.resolve(new);
        if new != old {
            self.replacements.insert(old, new);
            let name = self.body.values[old].name.take();
            self.offer_name(new, name);
        }
    }

    pub(super) fn offer_name(&mut self, value: ValueId, name: Option<Box<str>>) {
        let value = &mut self.body.values[value];
        if value.name.is_none() && value.constant.is_none() {
            value.name = name;
        }
    }

    /// Rewrites every use of a replaced value.
    pub(super) fn apply_replacements(&mut self) {
        let mut blocks = std::mem::take(&mut self.body.blocks);
        for block in blocks.iter_mut() {
            block.map_operands(|value| self.resolve(value));
        }
        self.body.blocks = blocks;
        self.escaped = self.escaped.iter().map(|&value| self.resolve(value)).collect();
        self.replacements.clear();
    }
}
