//! The contents of one object: what is known to be there, and what may have been written.
//!
//! Three layers decide a read. A scalar cell is certain and hides the rest. Elsewhere the value
//! is that of a weak update, or else of a filled cell, or where there is none, of the object's base.

use floatproof_program::Type;

use crate::sets::offsets::{Offsets, Overlap};
use crate::sets::set::Set;
use crate::sets::widen::Widening;
use crate::states::fill::{Access, Fill};

/// More weak updates than this are merged by type.
const MOST_WEAK_UPDATES: usize = 48;

/// What lies at some offset. `V` is a node in a state, and a set outside one.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Content<V> {
    Scalar(Type, V),
    Filled(Fill),
}

/// Bytes whose content is certain, as after a strong update.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Cell<V> {
    pub offset: i64,
    pub size: u64,
    pub content: Content<V>,
    /// False if it only remembers what a read found, so that forgetting it is sound.
    pub written: bool,
}

/// A write of `size` bytes that may have happened at any of `offsets`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct WeakUpdate {
    pub offsets: Offsets,
    pub size: u64,
    pub content: Content<Set>,
    pub cause: Cause,
}

/// What a weak update stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cause {
    /// A write of the analysed code.
    Code,
    /// A write to other memory, which may overlap this. A caller learns of that write too, and so
    /// need not ask where this one lands.
    Overlap,
    /// A write of outside code, or of a root that it calls. The first leaves only finite floats,
    /// and the analysis of that root says what the second leaves.
    Outside,
}

/// The contents of an object, as far as they differ from its base.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Object<V> {
    /// Disjoint, by rising offset.
    pub cells: Vec<Cell<V>>,
    pub weak_updates: Vec<WeakUpdate>,
}

impl<V> Default for Object<V> {
    fn default() -> Self {
        Self { cells: Vec::new(), weak_updates: Vec::new() }
    }
}

impl<V> Content<V> {
    /// The type of a scalar.
    pub fn ty(&self) -> Option<Type> {
        if let Content::Scalar(ty, _) = self { Some(*ty) } else { None }
    }

    /// See [`Fill::placed`].
    pub fn placed(self, offsets: Offsets, size: u64) -> Self {
        match self {
            Content::Filled(fill) => Content::Filled(fill.placed(offsets, size)),
            scalar => scalar,
        }
    }
}

impl<V> Cell<V> {
    pub fn end(&self) -> i64 {
        self.offset.saturating_add_unsigned(self.size)
    }

    pub fn map<W>(&self, convert: impl FnOnce(&V) -> W) -> Cell<W> {
        let content = match &self.content {
            Content::Scalar(ty, value) => Content::Scalar(*ty, convert(value)),
            Content::Filled(fill) => Content::Filled(*fill),
        };
        Cell { offset: self.offset, size: self.size, content, written: self.written }
    }
}

impl From<Cell<Set>> for WeakUpdate {
    fn from(cell: Cell<Set>) -> Self {
        Self::new(Offsets::at(cell.offset), cell.size, cell.content)
    }
}

impl WeakUpdate {
    pub fn new(offsets: Offsets, size: u64, content: Content<Set>) -> Self {
        Self { offsets, size, content, cause: Cause::Code }
    }

    /// A fill that may have reached any byte.
    pub fn everywhere(fill: Fill) -> Self {
        Self::new(Offsets::ALL, 1, Content::Filled(fill))
    }

    pub fn is_input(&self) -> bool {
        matches!(self.content, Content::Filled(Fill::Input(_)))
    }

    /// What a read finds if this write reached it.
    pub fn seen_by(&self, access: Access) -> Option<Set> {
        let overlap = access.offsets.overlap(access.size, self.offsets, self.size);
        (overlap != Overlap::None).then(|| match &self.content {
            Content::Scalar(_, set) if overlap == Overlap::Exact => set.reinterpreted(access.ty),
            Content::Scalar(..) => Set::any(access.ty),
            Content::Filled(Fill::Zero | Fill::Floats(_)) if !self.tiles(access) => {
                Set::any(access.ty)
            }
            // Inputs are written in whole values of the type that they are read as.
            Content::Filled(fill) => fill.read(access),
        })
    }

    /// Whether no end of this write can fall inside the bytes that `access` reads.
    fn tiles(&self, access: Access) -> bool {
        let inner = access.offsets.plus(Offsets::at(1));
        let ends = [self.offsets, self.offsets.plus(Offsets::at(self.size as i64))];
        access.size == 1
            || ends.iter().all(|&end| inner.overlap(access.size - 1, end, 1) == Overlap::None)
    }

    fn is_like(&self, other: &Self) -> bool {
        (self.size, self.cause) == (other.size, other.cause)
            && match (&self.content, &other.content) {
                (Content::Scalar(a, _), Content::Scalar(b, _)) => a == b,
                (a, b) => a == b,
            }
    }

    fn includes(&self, other: &Self) -> bool {
        self.is_like(other)
            && self.offsets.includes(other.offsets)
            && match (&self.content, &other.content) {
                (Content::Scalar(_, own), Content::Scalar(_, other)) => own.join(other) == *own,
                _ => true,
            }
    }

    /// Adds `other`, which is like it, and tells whether that changed anything.
    fn absorb(&mut self, other: &Self, widening: Option<Widening>) -> bool {
        let before = self.clone();
        self.offsets = match widening {
            Some(_) => self.offsets.widen(other.offsets),
            None => self.offsets.join(other.offsets),
        };
        if let (Content::Scalar(_, own), Content::Scalar(_, new)) =
            (&mut self.content, &other.content)
        {
            *own = own.join_or_widen(new, widening);
        }
        *self != before
    }
}

impl<V: Clone> Object<V> {
    /// The indices of the cells that share a byte with `start..end`.
    pub fn touching(&self, start: i64, end: i64) -> std::ops::Range<usize> {
        let first = self.cells.partition_point(|cell| cell.end() <= start);
        first..first + self.cells[first..].partition_point(|cell| cell.offset < end)
    }

    /// The values that `access` can find here, and whether it can also reach the base.
    pub fn read(&self, access: Access, set_of: impl Fn(&V) -> Set) -> (Set, bool) {
        let Access { offsets, size, ty, .. } = access;
        let mut found = Set::empty(ty);
        let (mut on_scalars, mut on_fills) = (0, 0);
        for cell in &self.cells[self.touching(offsets.low, offsets.high + size as i64)] {
            let Some(touching) = offsets.within(cell.offset - size as i64 + 1, cell.end() - 1)
            else {
                continue;
            };
            let inside = touching.low >= cell.offset && touching.high + size as i64 <= cell.end();
            found = found.join(&match &cell.content {
                // What was only read as another type says less than what lies under it.
                Content::Scalar(own, _) if !cell.written && *own != ty => continue,
                Content::Scalar(_, value) if inside && cell.size == size => {
                    on_scalars += 1;
                    set_of(value).reinterpreted(ty)
                }
                Content::Filled(fill) if inside => {
                    on_fills += touching.count();
                    fill.read(Access { offsets: touching, ..access })
                }
                _ => Set::any(ty),
            });
        }
        if on_scalars < offsets.count() {
            found = self
                .weak_updates
                .iter()
                .filter_map(|update| update.seen_by(access))
                .fold(found, |a, b| a.join(&b));
        }
        (found, on_scalars + on_fills < offsets.count())
    }

    /// Puts `cell` in place of whatever was there. The rest of a scalar that it cuts is any bits.
    pub fn overwrite(&mut self, cell: Cell<V>) {
        let (start, end) = (cell.offset, cell.end());
        let range = self.touching(start, end);
        let remnant = |old: &Cell<V>, start: i64, end: i64| {
            let fill = if let Content::Filled(fill) = old.content { fill } else { Fill::Any };
            let content = Content::Filled(fill);
            (start < end).then(|| Cell {
                offset: start,
                size: end.abs_diff(start),
                content,
                written: true,
            })
        };
        let cut = &self.cells[range.clone()];
        let before = cut.first().and_then(|old| remnant(old, old.offset, start));
        let after = cut.last().and_then(|old| remnant(old, end, old.end()));
        if cell.written {
            self.weak_updates.retain(|update| {
                update.offsets.low < start
                    || update.offsets.high.saturating_add_unsigned(update.size) > end
            });
        }
        self.cells.splice(range, before.into_iter().chain([cell]).chain(after));
    }

    /// Makes a write that may or may not happen. `blend` adds a set to a scalar's values.
    pub fn write_weakly(
        &mut self,
        update: WeakUpdate,
        non_finite: bool,
        widening: Option<Widening>,
        mut blend: impl FnMut(&V, &Set) -> V,
    ) {
        let range = self
            .touching(update.offsets.low, update.offsets.high.saturating_add_unsigned(update.size));
        for cell in &mut self.cells[range] {
            if let Content::Scalar(ty, value) = &mut cell.content {
                let access = Access {
                    offsets: Offsets::at(cell.offset),
                    ty: *ty,
                    size: cell.size,
                    non_finite,
                };
                if let Some(set) = update.seen_by(access) {
                    *value = blend(value, &set);
                }
            }
        }
        self.add_weak_update(update, widening);
    }

    /// The one fill that describes `size` bytes at any of `offsets`, given the base's.
    pub fn fill_at(&self, offsets: Offsets, size: u64, base: Fill) -> Fill {
        let meets = |at: Offsets, length| offsets.overlap(size, at, length) != Overlap::None;
        let end = offsets.high.saturating_add_unsigned(size);
        let cells = &self.cells[self.touching(offsets.low, end)];
        let cells = cells.iter().filter(|cell| meets(Offsets::at(cell.offset), cell.size));
        let fill = cells.fold(base, |fill, cell| match cell.content {
            Content::Filled(own) if cell.offset <= offsets.low && end <= cell.end() => own,
            Content::Filled(own) if own == fill => fill,
            Content::Scalar(..) if !cell.written => fill,
            _ => Fill::Any,
        });
        let changes = |update: &WeakUpdate| {
            let is_included = matches!((&update.content, fill),
                (Content::Filled(Fill::Input(own)), Fill::Bytes(behind)) if *own == behind);
            meets(update.offsets, update.size)
                && update.content != Content::Filled(fill)
                && !is_included
        };
        if self.weak_updates.iter().any(changes) { Fill::Any } else { fill }
    }

    /// The types of the scalars from `start` to `end`, by their distance from `start`.
    pub fn scalars(&self, start: i64, end: i64) -> impl Iterator<Item = (i64, Type)> {
        let cells =
            self.cells[self.touching(start, end)].iter().filter_map(|cell| match cell.content {
                Content::Scalar(ty, _) => Some((cell.offset, ty)),
                Content::Filled(_) => None,
            });
        let weak_updates =
            self.weak_updates.iter().filter_map(move |update| match update.content {
                Content::Scalar(ty, _) => Some((update.offsets.within(start, end - 1)?.low, ty)),
                Content::Filled(_) => None,
            });
        cells.chain(weak_updates).map(move |(offset, ty)| (offset - start, ty))
    }

    /// The addresses that it can hold.
    pub fn addresses(&self, set_of: impl Fn(&V) -> Set) -> Set {
        let cells = self.cells.iter().map(|cell| cell.map(&set_of).content);
        let contents = cells.chain(self.weak_updates.iter().map(|update| update.content.clone()));
        contents.fold(Set::empty(Type::Pointer), |found, content| match content {
            Content::Scalar(Type::Pointer, set) => found.join(&set),
            Content::Scalar(..) => found,
            Content::Filled(fill) => found.join(&fill.addresses()),
        })
    }

    /// Whether `access` can find input that a stub, or a copy of unknown length, has written.
    pub fn has_weak_input(&self, access: Access) -> bool {
        self.weak_updates.iter().any(|update| update.is_input() && update.seen_by(access).is_some())
    }

    /// The cells that lie under the weak updates.
    pub fn filled_cells(&self) -> impl Iterator<Item = &Cell<V>> {
        self.cells.iter().filter(|cell| matches!(cell.content, Content::Filled(_)))
    }

    /// The cells that hide the weak updates.
    pub fn scalar_cells(&self) -> impl Iterator<Item = &Cell<V>> {
        self.cells.iter().filter(|cell| matches!(cell.content, Content::Scalar(..)))
    }

    pub fn is_written(&self) -> bool {
        !self.weak_updates.is_empty() || self.cells.iter().any(|cell| cell.written)
    }

    /// Adds a weak update under the scalar cells, and tells whether that changed anything.
    pub fn add_weak_update(&mut self, update: WeakUpdate, widening: Option<Widening>) -> bool {
        let crowded = self.weak_updates.len() >= MOST_WEAK_UPDATES;
        if self.allows(&update) {
            return false;
        }
        let meets = |old: &WeakUpdate| {
            old.offsets.overlap(old.size, update.offsets, update.size) == Overlap::Exact
        };
        let alike = |old: &&mut WeakUpdate| old.is_like(&update) && (crowded || meets(old));
        match self.weak_updates.iter_mut().find(alike) {
            Some(old) => old.absorb(&update, widening),
            None => {
                self.weak_updates.push(update);
                true
            }
        }
    }
}

/// What joining two objects needs to know of their values.
pub(crate) trait Pairing<V> {
    /// The value that stands for `left` on one side and `right` on the other.
    fn pair(&mut self, left: &V, right: &V) -> V;
    fn left_set(&self, value: &V) -> Set;
    fn right_set(&self, value: &V) -> Set;
    fn widening(&self) -> Option<Widening<'_>>;
}

impl<V: Clone> Object<V> {
    /// Whether it allows all contents that `other` does. Each pair of scalars that `matches` is
    /// given must be included too.
    pub fn includes(
        &self,
        other: &Self,
        set_of: impl Fn(&V) -> Set,
        mut matches: impl FnMut(&V, &V) -> bool,
    ) -> bool {
        let has_counterpart = |cell: &Cell<V>| {
            other.cell_at(cell.offset).is_some_and(|found| {
                found.size == cell.size
                    && (cell.written || !found.written)
                    && match (&cell.content, &found.content) {
                        (Content::Scalar(ty, a), Content::Scalar(other_ty, b)) => {
                            ty == other_ty && matches(a, b)
                        }
                        (Content::Filled(a), Content::Filled(b)) => a == b || *a == Fill::Any,
                        _ => false,
                    }
            })
        };
        let mut new_cells =
            other.cells.iter().filter(|cell| cell.written && self.cell_at(cell.offset).is_none());
        self.cells.iter().all(has_counterpart)
            && other.weak_updates.iter().all(|update| self.allows(update))
            && new_cells.all(|cell| self.allows(&cell.map(&set_of).into()))
    }

    fn cell_at(&self, offset: i64) -> Option<&Cell<V>> {
        Some(&self.cells[self.cells.binary_search_by_key(&offset, |cell| cell.offset).ok()?])
    }

    /// Whether one of its weak updates includes `update`.
    fn allows(&self, update: &WeakUpdate) -> bool {
        self.weak_updates.iter().any(|old| old.includes(update))
    }

    /// Contents that include both.
    pub fn join(&self, other: &Self, pairing: &mut impl Pairing<V>) -> Self {
        let mut joined = Self { cells: Vec::new(), weak_updates: self.weak_updates.clone() };
        let mut lone: Vec<WeakUpdate> = other.weak_updates.clone();
        let mut matched = vec![false; other.cells.len()];
        for cell in &self.cells {
            let index = other
                .cells
                .binary_search_by_key(&cell.offset, |counterpart| counterpart.offset)
                .ok();
            let counterpart = index
                .map(|index| &other.cells[index])
                .filter(|counterpart| counterpart.size == cell.size);
            let content =
                counterpart.and_then(|counterpart| match (&cell.content, &counterpart.content) {
                    (Content::Scalar(ty, a), Content::Scalar(other_ty, b)) if ty == other_ty => {
                        Some(Content::Scalar(*ty, pairing.pair(a, b)))
                    }
                    (Content::Filled(a), Content::Filled(b)) => {
                        Some(Content::Filled(if a == b { *a } else { Fill::Any }))
                    }
                    _ => None,
                });
            if let (Some(content), Some(counterpart), Some(index)) = (content, counterpart, index) {
                matched[index] = true;
                joined.cells.push(Cell {
                    content,
                    written: cell.written || counterpart.written,
                    ..*cell
                });
            } else {
                lone.extend(cell.written.then(|| cell.map(|value| pairing.left_set(value)).into()));
            }
        }
        let unmatched =
            other.cells.iter().zip(matched).filter(|(cell, matched)| cell.written && !matched);
        lone.extend(unmatched.map(|(cell, _)| cell.map(|value| pairing.right_set(value)).into()));
        for update in lone {
            joined.add_weak_update(update, pairing.widening());
        }
        joined
    }
}
