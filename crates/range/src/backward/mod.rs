//! Backward projections of the floating-point operations: from wanted results to operands.
//!
//! Each function keeps the operands that can give a result in `result` without raising one of the
//! `forbidden` flags, of which invalid, divide-by-zero and overflow count. With a full `result`,
//! that narrows the operands of an operation that did not end the run.
//!
//! All work alike. On one piece of each operand the operation is monotone, so an end moves inward
//! for as long as even the most favourable other operand misses the result. Only the operation
//! itself is ever evaluated, so ties, overflow and underflow are right by construction.

mod arithmetic;
mod fma;
mod integer;
mod max_ulp;
mod unary;

pub use arithmetic::{Narrowed, Options, binary, diagonal};
pub use fma::fma;
pub use integer::{from_bits, from_int, to_bits, to_int};
pub use unary::{abs, convert, copy_sign, max, min, round_to_integral, sqrt};

use crate::span::Span;
use crate::{FloatSet, Piece};

/// The part of an operand found to take part in solutions so far.
struct Kept {
    mask: u8,
    spans: [Span; 2],
}

impl Kept {
    const NOTHING: Self = Self { mask: 0, spans: [Span::EMPTY; 2] };

    /// Keeps these magnitudes of a piece; a single-valued piece is kept whole.
    #[inline]
    fn add(&mut self, piece: Piece, magnitudes: Span) {
        self.mask |= piece.bit();
        if piece.is_span() {
            let span = &mut self.spans[usize::from(piece.is_negative())];
            *span = span.hull(magnitudes);
        }
    }

    #[inline]
    fn of(&self, operand: &FloatSet) -> FloatSet {
        operand.restrict(self.mask, self.spans)
    }
}
