//! The runtime context: the block of memory that compiled code and Rust share.

use std::cell::Cell;

use floatproof_program::Id;

use crate::point::PointId;

/// The steps that a run has left. Once it is negative, code returns at its next loop or call.
pub const FUEL: usize = 0;
/// The lowest stack address that a function may start at.
pub const STACK_LIMIT: usize = 1;
/// The address of the run's Rust side.
pub const EXECUTION: usize = 2;
/// What the last request was answered with.
pub const ANSWER: usize = 3;
/// The slot that holds the result of an operation that is observed; its operands come before.
pub const RESULT_SLOT: usize = 3;
/// The words in a row of the object table: the data's address, and how many bytes of it compiled
/// code may read, and write, without a request.
pub const OBJECT_WORDS: usize = 4;

/// The index of the first word of a slot. Slots carry arguments, results and operands.
pub const fn slot_word(slot: usize) -> usize {
    4 + 2 * slot
}

/// Where the tables lie, in words.
#[derive(Clone, Copy, Debug)]
pub struct Layout {
    windows: usize,
    /// The start of the object table.
    pub objects: usize,
    /// Its number of rows, a power of two.
    pub object_count: usize,
}

impl Layout {
    /// `None` if compiled code could not reach all of it with 32-bit offsets.
    pub fn new(slots: usize, points: usize, objects: usize) -> Option<Self> {
        let windows = slot_word(slots.max(RESULT_SLOT + 1));
        let object_count = objects.next_power_of_two();
        let layout = Self { windows, objects: windows + 4 * points, object_count };
        i32::try_from(8 * layout.words()).is_ok().then_some(layout)
    }

    /// The first of the two words of one of a point's two windows.
    pub fn window(&self, point: PointId, which: usize) -> usize {
        self.windows + 4 * point.index() + 2 * which
    }

    fn words(&self) -> usize {
        self.objects + OBJECT_WORDS * self.object_count
    }
}

/// An interval of keys. Compiled code reports a key only if it is outside.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Window {
    /// The least of them.
    pub low: u64,
    /// Their number.
    pub span: u64,
}

impl Window {
    /// Every key is reported.
    pub const CLOSED: Window = Window { low: 0, span: 0 };

    /// The keys from `low` to `high`.
    pub fn between(low: u64, high: u64) -> Window {
        Window { low, span: high.checked_sub(low).map_or(0, |gap| gap.saturating_add(1)) }
    }

    /// Its keys from `low` to `high`.
    pub fn within(self, low: u64, high: u64) -> Window {
        match self.span.checked_sub(1) {
            Some(more) => Window::between(self.low.max(low), high.min(self.low + more)),
            None => Window::CLOSED,
        }
    }

    pub fn contains(self, key: u64) -> bool {
        key.wrapping_sub(self.low) < self.span
    }
}

/// The context of one executor. Compiled code holds its address, so Rust never borrows it mutably.
pub struct Context {
    words: Box<[Cell<u64>]>,
    layout: Layout,
}

impl Context {
    pub fn new(layout: Layout) -> Self {
        Self { words: vec![Cell::new(0); layout.words()].into(), layout }
    }

    pub fn address(&self) -> *const Cell<u64> {
        self.words.as_ptr()
    }

    pub fn get(&self, word: usize) -> u64 {
        self.words[word].get()
    }

    pub fn set(&self, word: usize, value: u64) {
        self.words[word].set(value);
    }

    /// The bits in a slot. Those beyond the value's type are arbitrary.
    pub fn slot(&self, slot: usize) -> u128 {
        u128::from(self.get(slot_word(slot))) | u128::from(self.get(slot_word(slot) + 1)) << 64
    }

    pub fn set_slot(&self, slot: usize, bits: u128) {
        self.set(slot_word(slot), bits as u64);
        self.set(slot_word(slot) + 1, (bits >> 64) as u64);
    }

    pub fn window(&self, point: PointId, which: usize) -> Window {
        let word = self.layout.window(point, which);
        Window { low: self.get(word), span: self.get(word + 1) }
    }

    pub fn set_windows(&self, point: PointId, windows: [Window; 2]) {
        for (which, window) in windows.into_iter().enumerate() {
            let word = self.layout.window(point, which);
            self.set(word, window.low);
            self.set(word + 1, window.span);
        }
    }

    pub fn object_count(&self) -> usize {
        self.layout.object_count
    }

    /// Lets compiled code use `data` directly, until this object's row is set again.
    pub fn set_object(&self, index: usize, data: *const u8, readable: usize, writable: usize) {
        let word = self.layout.objects + OBJECT_WORDS * index;
        self.set(word, data as u64);
        self.set(word + 1, readable as u64);
        self.set(word + 2, writable as u64);
    }
}
