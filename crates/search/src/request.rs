//! What compiled code asks of Rust.

use std::cell::Cell;

use floatproof_float::Format;
use floatproof_program::{FunctionId, Stop, Type};

use crate::point::PointId;

/// Takes the context, an encoded request and its argument.
pub type Handler = unsafe extern "C" fn(*const Cell<u64>, u64, u64);

/// A request. Some come with an argument, and some have an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    /// Look at the operands and the result in the slots.
    Observe(PointId),
    /// Do an instruction whose operands are in the slots, and put its results there.
    Execute(PointId),
    /// Answer with the host address from which to load through the pointer in the argument.
    Read(Type),
    /// The same for a store.
    Write(Type),
    /// Create a function's locals, and answer with the address of the first.
    Enter(FunctionId),
    /// Remove the locals from the one in the argument on.
    Leave,
    Exit,
    BreakAssumption,
    Exhaust,
}

impl From<Stop> for Request {
    fn from(stop: Stop) -> Self {
        if stop == Stop::Assumption { Request::BreakAssumption } else { Request::Exit }
    }
}

/// The types that compiled code loads and stores, besides integers.
const WORD_TYPES: [Type; 3] =
    [Type::Pointer, Type::Float(Format::BINARY32), Type::Float(Format::BINARY64)];

impl Request {
    pub fn encode(self) -> u64 {
        let code = |ty| match ty {
            Type::Int(width) => WORD_TYPES.len() as u32 + u32::from(width),
            _ => WORD_TYPES.iter().take_while(|&&known| known != ty).count() as u32,
        };
        let (kind, number) = match self {
            Request::Observe(point) => (0, point.0),
            Request::Execute(point) => (1, point.0),
            Request::Read(ty) => (2, code(ty)),
            Request::Write(ty) => (3, code(ty)),
            Request::Enter(function) => (4, function.0),
            Request::Leave => (5, 0),
            Request::Exit => (6, 0),
            Request::BreakAssumption => (7, 0),
            Request::Exhaust => (8, 0),
        };
        u64::from(number) << 4 | kind
    }

    pub fn decode(word: u64) -> Self {
        let number = (word >> 4) as u32;
        let ty = || match WORD_TYPES.get(number as usize) {
            Some(&ty) => ty,
            None => Type::Int(number as u8 - WORD_TYPES.len() as u8),
        };
        match word & 15 {
            0 => Request::Observe(PointId(number)),
            1 => Request::Execute(PointId(number)),
            2 => Request::Read(ty()),
            3 => Request::Write(ty()),
            4 => Request::Enter(FunctionId(number)),
            5 => Request::Leave,
            6 => Request::Exit,
            7 => Request::BreakAssumption,
            _ => Request::Exhaust,
        }
    }
}
