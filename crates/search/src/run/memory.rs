//! The objects of a run, and the table through which compiled code reaches them.
//!
//! A pointer is an object's index above 32 bits of offset. Indices go: null, the unknown
//! function, functions, globals, what setup allocated; and then locals and other objects in turn.
//! Whatever changes an object's buffer calls [`Memory::publish`] before compiled code runs again.

use floatproof_program::interpreter::Scalar;
use floatproof_program::{
    Constant, FunctionId, GlobalId, GlobalRole, Id, Input, InputObjectId, Program, Rules,
    SourceTypeId,
};

use super::supply::{Source, Supplier};
use crate::board::Board;
use crate::genome::Place;

/// The rows of the object table for locals, allocations and input objects.
pub const DYNAMIC_OBJECTS: usize = 12_000;
/// From the address of one local to that of the next.
pub const LOCAL_STRIDE: u64 = 2 << 32;
pub const UNKNOWN_FUNCTION: u64 = 1 << 32;
const FIRST_FUNCTION: usize = 2;
/// An object gets a buffer for this much at once, and for the rest when it is used.
const EAGER_BYTES: u64 = 256;
/// A larger buffer is not kept for the next run.
const KEPT_BYTES: usize = 1 << 14;

/// The number of objects that exist before setup.
pub fn fixed_objects(program: &Program) -> usize {
    FIRST_FUNCTION + program.functions.len() + program.globals.len()
}

pub fn global_address(program: &Program, id: GlobalId) -> u64 {
    address(FIRST_FUNCTION + program.functions.len() + id.index())
}

/// The function that a pointer points to.
pub fn function_at(program: &Program, pointer: u64) -> Option<FunctionId> {
    let (index, offset) = split(pointer);
    let index = index.checked_sub(FIRST_FUNCTION)?;
    (offset == 0 && index < program.functions.len()).then(|| FunctionId::new(index))
}

/// The bits of a constant in a register.
pub fn constant_bits(program: &Program, constant: Constant) -> u128 {
    match constant {
        Constant::Global(id, offset) => {
            global_address(program, id).wrapping_add_signed(offset).into()
        }
        Constant::Function(id) => address(FIRST_FUNCTION + id.index()).into(),
        _ => Scalar::from(constant).bits(),
    }
}

pub fn address(index: usize) -> u64 {
    (index as u64) << 32
}

/// The object and the offset.
pub fn split(pointer: u64) -> (usize, u64) {
    ((pointer >> 32) as usize, pointer & 0xffff_ffff)
}

/// What an object is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Nature {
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
    pub nature: Nature,
    pub size: u64,
    pub read_only: bool,
    /// Its type, or that of its elements.
    pub source_type: Option<SourceTypeId>,
    /// Its first bytes. The others are zero, or have yet to come from a source.
    pub bytes: Vec<u8>,
    /// Where the bytes that are not known come from, by rising start.
    pub sources: Vec<Source>,
    /// While it has sources, which of its first bytes have their values.
    pub known: Vec<bool>,
    /// How many at the start of `known` are true.
    pub settled: usize,
}

impl Object {
    /// Makes it a new object, and keeps its buffers.
    fn renew(&mut self, nature: Nature, size: u64, source_type: Option<SourceTypeId>) {
        if self.bytes.capacity() > KEPT_BYTES || self.known.capacity() > KEPT_BYTES {
            *self = Object::default();
        }
        (self.nature, self.size, self.source_type) = (nature, size, source_type);
        (self.read_only, self.settled) = (false, 0);
        self.bytes.clear();
        self.sources.clear();
        self.known.clear();
    }

    /// How many bytes compiled code may use without asking.
    fn plain_bytes(&self) -> usize {
        if self.sources.is_empty() { self.bytes.len() } else { self.settled.min(self.bytes.len()) }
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
pub struct Image {
    objects: Vec<Object>,
    narrow_ranges: Vec<NarrowRange>,
}

impl Image {
    /// Before any initial value is written.
    pub fn initial(program: &Program) -> Self {
        let plain = |nature| Object { nature, ..Object::default() };
        let mut objects = vec![plain(Nature::Null)];
        objects.resize(FIRST_FUNCTION + program.functions.len(), plain(Nature::Function));
        objects.extend(program.globals.iter().map(|global| Object {
            size: global.room().min(u32::MAX.into()),
            source_type: global.source_type,
            ..plain(Nature::Global)
        }));
        Self { objects, narrow_ranges: Vec::new() }
    }

    fn publish(&self, index: usize, board: &Board) {
        let object = &self.objects[index];
        board.set_object(index, object.bytes.as_ptr(), object.plain_bytes(), 0);
    }
}

/// One machine's objects. Those of the image are shared until a run needs its own copy.
#[derive(Default)]
pub struct Memory {
    objects: Vec<Object>,
    /// The number of objects in the image.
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
    pub fn new(image: &Image, board: &Board) -> Self {
        let fixed = image.objects.len();
        (0..fixed).for_each(|index| image.publish(index, board));
        Self {
            objects: vec![Object::default(); fixed],
            fixed,
            is_copied: vec![false; fixed],
            narrow_ranges: image.narrow_ranges.clone(),
            ..Self::default()
        }
    }

    /// Goes back to the image.
    pub fn reset(&mut self, image: &Image, board: &Board) {
        for index in self.copied.drain(..) {
            self.is_copied[index] = false;
            self.objects[index].renew(Nature::Absent, 0, None);
            image.publish(index, board);
        }
        self.remove_locals(address(self.fixed), board);
        for number in 0..std::mem::take(&mut self.others) {
            self.remove(self.fixed + 2 * number + 1, board);
        }
        self.narrow_ranges.truncate(image.narrow_ranges.len());
        self.grown = 0;
    }

    /// The image that runs start with, once setup has run on this memory.
    pub fn snapshot(&self, image: &Image, program: &Program, rules: &Rules) -> Image {
        let count = self.fixed + 2 * self.others;
        let objects =
            (0..count).map(|index| self.object(image, index).cloned().unwrap_or_default());
        let mut objects: Vec<Object> = objects.collect();
        for (id, global) in program.globals.enumerated() {
            let object = &mut objects[split(global_address(program, id)).0];
            if rules.role(program, id) == GlobalRole::Input {
                object.renew(Nature::Global, object.size, object.source_type);
                let (owner, supplier) = (Place::owner(id), Supplier::Global(id));
                object.sources.push(Source {
                    start: 0,
                    call: Place::SHARED,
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
        Image { objects, narrow_ranges: self.narrow_ranges.clone() }
    }

    #[inline]
    pub fn object<'a>(&'a self, image: &'a Image, index: usize) -> Option<&'a Object> {
        match self.is_copied.get(index) {
            Some(false) => image.objects.get(index),
            _ => self.objects.get(index),
        }
    }

    /// This run's own copy of an object that exists.
    #[inline]
    pub fn object_mut(&mut self, image: &Image, index: usize) -> &mut Object {
        if self.is_copied.get(index) == Some(&false) {
            let (object, shared) = (&mut self.objects[index], &image.objects[index]);
            object.renew(shared.nature, shared.size, shared.source_type);
            object.read_only = shared.read_only;
            object.bytes.extend_from_slice(&shared.bytes);
            object.sources.extend_from_slice(&shared.sources);
            self.is_copied[index] = true;
            self.copied.push(index);
        }
        &mut self.objects[index]
    }

    /// The bytes that [`Memory::object_mut`] would have to copy.
    pub fn shared_bytes(&self, image: &Image, index: usize) -> u64 {
        match self.is_copied.get(index) {
            Some(false) => image.objects[index].bytes.len() as u64,
            _ => 0,
        }
    }

    /// Tells compiled code of an object that this run owns.
    #[inline]
    pub fn publish(&mut self, index: usize, board: &Board) {
        let object = &mut self.objects[index];
        let plain = object.plain_bytes();
        let writable = if object.read_only { 0 } else { plain };
        board.set_object(index, object.bytes.as_mut_ptr(), plain, writable);
    }

    /// The address of the next local.
    pub fn next_local(&self) -> u64 {
        address(self.fixed + 2 * self.locals)
    }

    /// The index of a new object of zeros; `None` if there are too many.
    pub fn create(
        &mut self,
        nature: Nature,
        size: u64,
        source_type: Option<SourceTypeId>,
        board: &Board,
    ) -> Option<usize> {
        let is_local = nature == Nature::Local;
        let count = if is_local { &mut self.locals } else { &mut self.others };
        let index = self.fixed + 2 * *count + usize::from(!is_local);
        if index >= board.object_count() || size > u32::MAX.into() {
            return None;
        }
        *count += 1;
        if self.objects.len() <= index {
            self.objects.resize_with(index + 1, Object::default);
        }
        let object = &mut self.objects[index];
        object.renew(nature, size, source_type);
        if !matches!(nature, Nature::Input(_)) {
            object.bytes.resize(size.min(EAGER_BYTES) as usize, 0);
        }
        self.publish(index, board);
        Some(index)
    }

    /// Ends the life of an object that this run owns.
    pub fn remove(&mut self, index: usize, board: &Board) {
        self.objects[index].renew(Nature::Absent, 0, None);
        board.set_object(index, std::ptr::null(), 0, 0);
    }

    /// Removes the locals from the one at `first` on.
    pub fn remove_locals(&mut self, first: u64, board: &Board) {
        while self.locals > 0 && self.next_local() > first {
            self.locals -= 1;
            self.remove(self.fixed + 2 * self.locals, board);
        }
    }

    /// Room for one access that goes nowhere.
    pub fn zeroed_scratch(&mut self) -> *mut u8 {
        self.scratch = [0; 16];
        self.scratch.as_mut_ptr()
    }

    /// Gives each object of `input` the whole elements that the run has touched, and at least one.
    pub fn size_input_objects(&self, program: &Program, input: &mut Input) {
        for object in (0..self.others).map(|number| &self.objects[self.fixed + 2 * number + 1]) {
            if let Nature::Input(id) = object.nature {
                let element =
                    object.source_type.map_or(1, |id| program.source_types[id].size.max(1));
                input.objects[id].size =
                    (object.bytes.len() as u64).max(1).next_multiple_of(element);
            }
        }
    }
}
