//! The contents of a block of memory, as runs of bytes that each come from one kind of contents.

use std::collections::BTreeMap;
use std::rc::Rc;

use floatproof_environment::{Landing, Region};
use floatproof_program::GlobalId;
use floatproof_solver::Term;
use smallvec::SmallVec;

use crate::value::{RegionId, Value};

/// After this many havocs and overlapping writes, an object holds any bits.
pub(crate) const MOST_OVERLAYS: usize = 24;
/// The size of an object whose size is not known.
pub(crate) const UNBOUNDED: i64 = 1 << 48;

/// A sequence of bytes.
#[derive(Clone, Debug)]
pub(crate) enum Contents {
    /// Any bits, afresh at each read.
    Undefined,
    /// This byte, over and over.
    Repeated(Term),
    Scalar(Value),
    /// The initial value of a global.
    Initial(GlobalId),
    Lazy(RegionId),
    /// What a stub wrote, and where it wrote nothing, the earlier contents.
    Overlaid(RegionId, Rc<Object>),
    /// The earlier contents, unless a write to an object that may overlap has landed here.
    Overlapped(Rc<Overlap>, Rc<Object>),
}

/// What a write to one object may have done to another.
#[derive(Debug)]
pub(crate) struct Overlap {
    pub landings: Vec<Landing>,
    /// What was written, if it is one scalar.
    pub value: Option<Value>,
    /// Its cells say where the write has landed.
    pub choices: RegionId,
}

impl Contents {
    fn overlays(&self) -> usize {
        match self {
            Contents::Overlaid(_, earlier) | Contents::Overlapped(_, earlier) => {
                1 + earlier.overlays
            }
            _ => 0,
        }
    }
}

/// The bytes of some contents from `skip` on.
#[derive(Clone, Debug)]
pub(crate) struct Segment {
    pub contents: Contents,
    pub skip: i64,
    pub length: i64,
}

impl Segment {
    pub fn new(contents: Contents, length: i64) -> Segment {
        Segment { contents, skip: 0, length }
    }

    fn slice(&self, start: i64, end: i64) -> Segment {
        Segment { contents: self.contents.clone(), skip: self.skip + start, length: end - start }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Object {
    pub size: i64,
    pub declared: Region,
    /// Whether its address has been stored, turned into a number or given to a stub.
    pub escaped: bool,
    /// The end of the last byte that has been written or copied.
    pub extent: i64,
    /// How many havocs and overlapping writes a read may have to look through.
    pub overlays: usize,
    /// Disjoint, by offset. Bytes that none holds are undefined.
    segments: BTreeMap<i64, Segment>,
}

impl Object {
    pub fn new(size: i64, contents: Contents) -> Object {
        let mut object = Object { size, ..Object::default() };
        object.replace(contents);
        object
    }

    /// Replaces all its contents.
    pub fn replace(&mut self, contents: Contents) {
        self.overlays = contents.overlays();
        self.segments = BTreeMap::from([(0, Segment::new(contents, self.size))]);
    }

    /// The region that all its bytes still come from, if there is one.
    pub fn sole_region(&self) -> Option<RegionId> {
        match self.segments.first_key_value()? {
            (0, &Segment { contents: Contents::Lazy(region), skip: 0, length }) => {
                (length == self.size).then_some(region)
            }
            _ => None,
        }
    }

    pub fn holds(&self, offset: i64, length: i64) -> bool {
        offset >= 0 && length <= self.size && offset <= self.size - length
    }

    /// Segments that make up these bytes, in order. `length` is at most [`UNBOUNDED`].
    pub fn read(&self, offset: i64, length: i64) -> SmallVec<[Segment; 2]> {
        let mut at = offset.clamp(-2 * UNBOUNDED, 2 * UNBOUNDED);
        let (end, mut found) = (at + length, SmallVec::new());
        let first = self.segments.range(..=at).next_back().map_or(at, |(&start, _)| start);
        for (&start, segment) in self.segments.range(first..end) {
            let (from, to) = (start.max(at), end.min(start + segment.length));
            if from < to {
                found.extend((at < from).then(|| Segment::new(Contents::Undefined, from - at)));
                found.push(segment.slice(from - start, to - start));
                at = to;
            }
        }
        found.extend((at < end).then(|| Segment::new(Contents::Undefined, end - at)));
        found
    }

    /// Overwrites bytes that it [holds](Object::holds).
    pub fn write(&mut self, offset: i64, segment: Segment) {
        let end = offset + segment.length;
        self.cut(offset);
        self.cut(end);
        while let Some((&start, _)) = self.segments.range(offset..end).next() {
            self.segments.remove(&start);
        }
        self.overlays = self.overlays.max(segment.contents.overlays());
        self.segments.insert(offset, segment);
        self.extent = self.extent.max(end);
    }

    fn cut(&mut self, at: i64) {
        if let Some((&start, segment)) = self.segments.range_mut(..at).next_back()
            && start + segment.length > at
        {
            let rest = segment.slice(at - start, segment.length);
            segment.length = at - start;
            self.segments.insert(at, rest);
        }
    }
}
