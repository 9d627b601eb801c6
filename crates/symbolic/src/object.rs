//! The contents of a block of memory, as runs of bytes that each come from one source.

use std::collections::BTreeMap;
use std::rc::Rc;

use floatproof_program::{GlobalId, SourceTypeId};
use floatproof_solver::Term;
use smallvec::SmallVec;

use crate::value::{OriginId, Value};

/// The size of an object whose size is not known.
pub(crate) const UNBOUNDED: i64 = 1 << 48;

/// A sequence of bytes.
#[derive(Clone, Debug)]
pub(crate) enum Source {
    /// Any bits, afresh at each read.
    Undefined,
    /// This byte, over and over.
    Repeated(Term),
    Scalar(Value),
    /// The initial value of a global.
    Initial(GlobalId),
    Lazy(OriginId),
    /// What a stub wrote, and where it wrote nothing, the earlier contents.
    Overlaid(OriginId, Rc<Object>),
}

impl Source {
    fn overlays(&self) -> usize {
        if let Source::Overlaid(_, earlier) = self { 1 + earlier.overlays } else { 0 }
    }
}

/// The bytes of a source from `skip` on.
#[derive(Clone, Debug)]
pub(crate) struct Piece {
    pub source: Source,
    pub skip: i64,
    pub length: i64,
}

impl Piece {
    pub fn new(source: Source, length: i64) -> Piece {
        Piece { source, skip: 0, length }
    }

    fn slice(&self, start: i64, end: i64) -> Piece {
        Piece { source: self.source.clone(), skip: self.skip + start, length: end - start }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Object {
    pub size: i64,
    pub source_type: Option<SourceTypeId>,
    /// Whether its address has been stored, turned into a number or given to a stub.
    pub escaped: bool,
    /// The end of the last byte that has been written or copied.
    pub extent: i64,
    /// How many calls of stubs a read may have to look through.
    pub overlays: usize,
    /// Disjoint, by offset. Bytes that none holds are undefined.
    pieces: BTreeMap<i64, Piece>,
}

impl Object {
    pub fn new(size: i64, source: Source) -> Object {
        let mut object = Object { size, ..Object::default() };
        object.replace(source);
        object
    }

    /// Replaces all its contents.
    pub fn replace(&mut self, source: Source) {
        self.overlays = source.overlays();
        self.pieces = BTreeMap::from([(0, Piece::new(source, self.size))]);
    }

    /// The origin that all its bytes still come from, if there is one.
    pub fn sole_origin(&self) -> Option<OriginId> {
        match self.pieces.first_key_value()? {
            (0, &Piece { source: Source::Lazy(origin), skip: 0, length }) => {
                (length == self.size).then_some(origin)
            }
            _ => None,
        }
    }

    pub fn holds(&self, offset: i64, length: i64) -> bool {
        offset >= 0 && length <= self.size && offset <= self.size - length
    }

    /// Pieces that make up these bytes, in order. `length` is at most [`UNBOUNDED`].
    pub fn read(&self, offset: i64, length: i64) -> SmallVec<[Piece; 2]> {
        let mut at = offset.clamp(-2 * UNBOUNDED, 2 * UNBOUNDED);
        let (end, mut found) = (at + length, SmallVec::new());
        let first = self.pieces.range(..=at).next_back().map_or(at, |(&start, _)| start);
        for (&start, piece) in self.pieces.range(first..end) {
            let (from, to) = (start.max(at), end.min(start + piece.length));
            if from < to {
                found.extend((at < from).then(|| Piece::new(Source::Undefined, from - at)));
                found.push(piece.slice(from - start, to - start));
                at = to;
            }
        }
        found.extend((at < end).then(|| Piece::new(Source::Undefined, end - at)));
        found
    }

    /// Overwrites bytes that it [holds](Object::holds).
    pub fn write(&mut self, offset: i64, piece: Piece) {
        let end = offset + piece.length;
        self.cut(offset);
        self.cut(end);
        while let Some((&start, _)) = self.pieces.range(offset..end).next() {
            self.pieces.remove(&start);
        }
        self.overlays = self.overlays.max(piece.source.overlays());
        self.pieces.insert(offset, piece);
        self.extent = self.extent.max(end);
    }

    fn cut(&mut self, at: i64) {
        if let Some((&start, piece)) = self.pieces.range_mut(..at).next_back()
            && start + piece.length > at
        {
            let rest = piece.slice(at - start, piece.length);
            piece.length = at - start;
            self.pieces.insert(at, rest);
        }
    }
}
