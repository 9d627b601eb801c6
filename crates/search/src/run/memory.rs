//! The objects of a run, and the table through which compiled code reaches them.
//!
//! Whatever changes an object's buffer calls [`Memory::publish`] before compiled code runs again.

use floatproof_environment::is_kept_by_callers;
use floatproof_program::{GlobalRole, Input, InputObjectId, Program, SourceTypeId};

use super::region::{LazyRegion, Supplier};
use crate::address::{FIRST_FUNCTION, address, global_address, split};
use crate::context::Context;
use crate::genome::Locus;

/// An object gets a buffer for this much at once, and for the rest when it is used.
const EAGER_BYTES: u64 = 256;
/// A larger buffer is not kept for the next run.
const KEPT_BYTES: usize = 1 << 14;

/// What an object is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum ObjectKind {
    /// Nothing, or nothing any more.
    #[default]
    Absent,
    Null,
    Function,
    Global,
    Local,
    Heap,
    Input(InputObjectId),
}

#[derive(Clone, Debug, Default)]
pub struct Object {
    pub kind: ObjectKind,
    pub size: u64,
    pub read_only: bool,
    /// Its type, or that of its elements.
    pub source_type: Option<SourceTypeId>,
    /// Its first bytes. The others are zero, or have yet to come from a lazy region.
    pub bytes: Vec<u8>,
    /// The lazy regions that give uninitialised bytes their values, by rising start.
    pub regions: Vec<LazyRegion>,
    /// While it has lazy regions, which of its first bytes have their values.
    pub initialised: Vec<bool>,
    /// How many at the start of `initialised` are true.
    pub initialised_prefix: usize,
}

impl Object {
    /// Makes it a new object, and keeps its buffers.
    fn renew(&mut self, kind: ObjectKind, size: u64, source_type: Option<SourceTypeId>) {
        if self.bytes.capacity() > KEPT_BYTES || self.initialised.capacity() > KEPT_BYTES {
            *self = Object::default();
        }
        (self.kind, self.size, self.source_type) = (kind, size, source_type);
        (self.read_only, self.initialised_prefix) = (false, 0);
        self.bytes.clear();
        self.regions.clear();
        self.initialised.clear();
    }

    /// How many bytes compiled code may use without a request.
    fn direct_bytes(&self) -> usize {
        if self.regions.is_empty() {
            self.bytes.len()
        } else {
            self.initialised_prefix.min(self.bytes.len())
        }
    }
}

/// The numeric addresses of an object on a target whose pointers have fewer than 64 bits.
#[derive(Clone, Copy, Debug)]
pub struct NarrowRange {
    pub index: usize,
    pub start: u64,
    pub size: u64,
}

/// The objects that every run starts with.
#[derive(Clone, Debug)]
pub struct Snapshot {
    objects: Vec<Object>,
    narrow_ranges: Vec<NarrowRange>,
}

impl Snapshot {
    /// Before any initial value is written.
    pub fn initial(program: &Program) -> Self {
        let empty = |kind| Object { kind, ..Object::default() };
        let mut objects = vec![empty(ObjectKind::Null)];
        objects.resize(FIRST_FUNCTION + program.functions.len(), empty(ObjectKind::Function));
        objects.extend(program.globals.iter().map(|global| Object {
            size: global.room().min(u32::MAX.into()),
            source_type: global.source_type,
            ..empty(ObjectKind::Global)
        }));
        Self { objects, narrow_ranges: Vec::new() }
    }

    fn publish(&self, index: usize, context: &Context) {
        let object = &self.objects[index];
        context.set_object(index, object.bytes.as_ptr(), object.direct_bytes(), 0);
    }
}

/// One executor's objects. Those of the snapshot are shared until a run needs its own copy.
#[derive(Default)]
pub struct Memory {
    objects: Vec<Object>,
    /// The number of objects in the snapshot.
    fixed: usize,
    is_copied: Vec<bool>,
    copied: Vec<usize>,
    locals: usize,
    others: usize,
    /// How much buffers have grown in this run.
    pub grown: u64,
    pub narrow_ranges: Vec<NarrowRange>,
    scratch: [u8; 16],
}

impl Memory {
    pub fn new(snapshot: &Snapshot, context: &Context) -> Self {
        let fixed = snapshot.objects.len();
        (0..fixed).for_each(|index| snapshot.publish(index, context));
        Self {
            objects: vec![Object::default(); fixed],
            fixed,
            is_copied: vec![false; fixed],
            narrow_ranges: snapshot.narrow_ranges.clone(),
            ..Self::default()
        }
    }

    /// Goes back to the snapshot.
    pub fn reset(&mut self, snapshot: &Snapshot, context: &Context) {
        for index in self.copied.drain(..) {
            self.is_copied[index] = false;
            self.objects[index].renew(ObjectKind::Absent, 0, None);
            snapshot.publish(index, context);
        }
        self.remove_locals(address(self.fixed), context);
        for number in 0..std::mem::take(&mut self.others) {
            self.remove(self.fixed + 2 * number + 1, context);
        }
        self.narrow_ranges.truncate(snapshot.narrow_ranges.len());
        self.grown = 0;
    }

    /// The snapshot that runs start with, once setup has run on this memory.
    pub fn take_snapshot(&self, snapshot: &Snapshot, program: &Program) -> Snapshot {
        let count = self.fixed + 2 * self.others;
        let objects =
            (0..count).map(|index| self.object(snapshot, index).cloned().unwrap_or_default());
        let mut objects: Vec<Object> = objects.collect();
        for (id, global) in program.globals.enumerated() {
            let object = &mut objects[split(global_address(program, id)).0];
            // What a stub has written for setup, and setup has not read, is lost.
            object.regions.clear();
            if global.role == GlobalRole::Input {
                let supplier = if is_kept_by_callers(program, id) {
                    Supplier::Initial(id)
                } else {
                    object.renew(ObjectKind::Global, object.size, object.source_type);
                    Supplier::Global(id)
                };
                let owner = Locus::owner(id);
                object.regions.push(LazyRegion {
                    start: 0,
                    call: Locus::SHARED,
                    owner,
                    supplier,
                    depth: 0,
                });
            } else {
                let eager = object.size.min(16 * EAGER_BYTES) as usize;
                object.bytes.resize(object.bytes.len().max(eager), 0);
            }
            object.read_only = global.constant;
        }
        Snapshot { objects, narrow_ranges: self.narrow_ranges.clone() }
    }

    #[inline]
    pub fn object<'a>(&'a self, snapshot: &'a Snapshot, index: usize) -> Option<&'a Object> {
        match self.is_copied.get(index) {
            Some(false) => snapshot.objects.get(index),
            _ => self.objects.get(index),
        }
    }

    /// This run's own copy of an object that exists.
    #[inline]
    pub fn object_mut(&mut self, snapshot: &Snapshot, index: usize) -> &mut Object {
        if self.is_copied.get(index) == Some(&false) {
            let (object, shared) = (&mut self.objects[index], &snapshot.objects[index]);
            object.renew(shared.kind, shared.size, shared.source_type);
            object.read_only = shared.read_only;
            object.bytes.extend_from_slice(&shared.bytes);
            object.regions.extend_from_slice(&shared.regions);
            self.is_copied[index] = true;
            self.copied.push(index);
        }
        &mut self.objects[index]
    }

    /// The bytes that [`Memory::object_mut`] would have to copy.
    pub fn shared_bytes(&self, snapshot: &Snapshot, index: usize) -> u64 {
        match self.is_copied.get(index) {
            Some(false) => snapshot.objects[index].bytes.len() as u64,
            _ => 0,
        }
    }

    /// Tells compiled code of an object that this run owns.
    #[inline]
    pub fn publish(&mut self, index: usize, context: &Context) {
        let object = &mut self.objects[index];
        let direct = object.direct_bytes();
        let writable = if object.read_only { 0 } else { direct };
        context.set_object(index, object.bytes.as_mut_ptr(), direct, writable);
    }

    /// The address of the next local.
    pub fn next_local(&self) -> u64 {
        address(self.fixed + 2 * self.locals)
    }

    /// The index of a new object of zeros; `None` if there are too many.
    pub fn create(
        &mut self,
        kind: ObjectKind,
        size: u64,
        source_type: Option<SourceTypeId>,
        context: &Context,
    ) -> Option<usize> {
        let is_local = kind == ObjectKind::Local;
        let count = if is_local { &mut self.locals } else { &mut self.others };
        let index = self.fixed + 2 * *count + usize::from(!is_local);
        if index >= context.object_count() || size > u32::MAX.into() {
            return None;
        }
        *count += 1;
        if self.objects.len() <= index {
            self.objects.resize_with(index + 1, Object::default);
        }
        let object = &mut self.objects[index];
        object.renew(kind, size, source_type);
        if !matches!(kind, ObjectKind::Input(_)) {
            object.bytes.resize(size.min(EAGER_BYTES) as usize, 0);
        }
        self.publish(index, context);
        Some(index)
    }

    /// Ends the life of an object that this run owns.
    pub fn remove(&mut self, index: usize, context: &Context) {
        self.objects[index].renew(ObjectKind::Absent, 0, None);
        context.set_object(index, std::ptr::null(), 0, 0);
    }

    /// Removes the locals from the one at `first` on.
    pub fn remove_locals(&mut self, first: u64, context: &Context) {
        while self.locals > 0 && self.next_local() > first {
            self.locals -= 1;
            self.remove(self.fixed + 2 * self.locals, context);
        }
    }

    /// A buffer for one access whose value is discarded.
    pub fn zeroed_scratch(&mut self) -> *mut u8 {
        self.scratch = [0; 16];
        self.scratch.as_mut_ptr()
    }

    /// Gives each object of `input` the whole elements that the run has touched, and at least one.
    pub fn size_input_objects(&self, program: &Program, input: &mut Input) {
        for object in (0..self.others).map(|number| &self.objects[self.fixed + 2 * number + 1]) {
            if let ObjectKind::Input(id) = object.kind {
                let element =
                    object.source_type.map_or(1, |id| program.source_types[id].size.max(1));
                input.objects[id].size =
                    (object.bytes.len() as u64).max(1).next_multiple_of(element);
            }
        }
    }
}
