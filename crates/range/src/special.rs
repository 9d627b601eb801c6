//! Arithmetic on pairs of pieces of which at least one is a zero, an infinity or NaN.

use floatproof_float::{BinaryOp, Flags, Rounding};

use crate::Piece;

/// For each pair of pieces, the result's piece and the flags. A finite non-zero result is the
/// operand to which a zero was added.
pub(crate) type Table = [[(Piece, Flags); 7]; 7];

/// The table for an operation; subtraction must be turned into addition first.
#[inline]
pub(crate) fn table(op: BinaryOp, rounding: Rounding) -> &'static Table {
    static TABLES: [Table; 4] = [
        tabulate(BinaryOp::Add, false),
        tabulate(BinaryOp::Add, true),
        tabulate(BinaryOp::Mul, false),
        tabulate(BinaryOp::Div, false),
    ];
    match op {
        BinaryOp::Add | BinaryOp::Sub => &TABLES[usize::from(rounding == Rounding::TowardNegative)],
        BinaryOp::Mul => &TABLES[2],
        BinaryOp::Div => &TABLES[3],
    }
}

const fn tabulate(op: BinaryOp, downward: bool) -> Table {
    let mut table = [[(Piece::Nan, Flags::NONE); 7]; 7];
    let mut index = 0;
    while index < 36 {
        table[index / 6][index % 6] =
            entry(op, downward, Piece::ALL[index / 6], Piece::ALL[index % 6]);
        index += 1;
    }
    table
}

const fn entry(op: BinaryOp, downward: bool, a: Piece, b: Piece) -> (Piece, Flags) {
    let opposite = a.is_negative() != b.is_negative();
    let (both_zero, both_infinite) =
        (a.is_zero() && b.is_zero(), a.is_infinite() && b.is_infinite());
    let piece = match op {
        BinaryOp::Add | BinaryOp::Sub if both_infinite && opposite => Piece::Nan,
        BinaryOp::Add | BinaryOp::Sub if both_zero && opposite => Piece::zero(downward),
        BinaryOp::Add | BinaryOp::Sub if a.is_infinite() || b.is_zero() => a,
        BinaryOp::Add | BinaryOp::Sub => b,
        BinaryOp::Mul if !a.is_infinite() && !b.is_infinite() => Piece::zero(opposite),
        BinaryOp::Mul if a.is_zero() || b.is_zero() => Piece::Nan,
        BinaryOp::Mul => Piece::infinity(opposite),
        BinaryOp::Div if both_zero || both_infinite => Piece::Nan,
        BinaryOp::Div if a.is_infinite() => Piece::infinity(opposite),
        BinaryOp::Div if b.is_zero() => return (Piece::infinity(opposite), Flags::DIVIDE_BY_ZERO),
        BinaryOp::Div => Piece::zero(opposite),
    };
    (piece, Flags::INVALID.when(matches!(piece, Piece::Nan)))
}
