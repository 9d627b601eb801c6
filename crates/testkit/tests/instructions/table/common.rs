//! The types that rows range over, and the simplest kind of row.

use floatproof_float::Format;
use floatproof_program::{Op, Type, ValueId};

use crate::row::Row;

pub const FORMATS: [Format; 5] =
    [Format::BINARY16, Format::BINARY32, Format::BINARY64, Format::X87, Format::BINARY128];
pub const WIDTHS: [u8; 8] = [1, 8, 13, 32, 40, 64, 65, 128];
pub const BYTE: Type = Type::Int(8);
pub const WORD: Type = Type::Int(64);
/// An offset or a length that stays within the objects here.
pub const SMALL: Type = Type::Int(3);

pub fn floats() -> impl Iterator<Item = Type> {
    FORMATS.into_iter().map(Type::Float)
}

pub fn integers() -> impl Iterator<Item = Type> {
    WIDTHS.into_iter().map(Type::Int)
}

pub fn numbers() -> impl Iterator<Item = Type> {
    integers().chain(floats())
}

pub fn pairs<A: Copy, B: Copy>(
    firsts: impl IntoIterator<Item = A>,
    seconds: impl IntoIterator<Item = B>,
) -> impl Iterator<Item = (A, B)> {
    let seconds: Vec<B> = seconds.into_iter().collect();
    firsts.into_iter().flat_map(move |a| seconds.clone().into_iter().map(move |b| (a, b)))
}

/// A row that is one instruction on its operands.
pub fn single(
    name: impl std::fmt::Display,
    operands: &[Type],
    result: Type,
    op: impl Fn(&[ValueId]) -> Op + Sync + 'static,
) -> Row {
    Row::new(name, operands, result, move |code, x| code.push(op(x), &[result], code.site)[0])
}
