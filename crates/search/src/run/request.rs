//! What compiled code asks of Rust.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null;

use floatproof_float::Format;
use floatproof_program::{FunctionId, Stop, Type};

use super::{Ending, Execution, REQUEST_OVERHEAD};
use crate::board::{ANSWER, EXECUTION};
use crate::points::PointId;

/// A request. Some come with an argument, and some have an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    /// Look at the operands and the result in the slots.
    Note(PointId),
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
            Request::Note(point) => (0, point.0),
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

    fn decode(word: u64) -> Self {
        let number = (word >> 4) as u32;
        let ty = || match WORD_TYPES.get(number as usize) {
            Some(&ty) => ty,
            None => Type::Int(number as u8 - WORD_TYPES.len() as u8),
        };
        match word & 15 {
            0 => Request::Note(PointId(number)),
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

/// Serves a request.
///
/// # Safety
/// `board` must be that of a run that is inside [`Execution::enter`].
pub unsafe extern "C" fn serve(board: *const Cell<u64>, request: u64, argument: u64) {
    // SAFETY: `enter` has put its address there, and does not use the run until the code returns.
    // Requests do not nest, since no request runs compiled code.
    let execution = unsafe { &mut *((*board.add(EXECUTION)).get() as *mut Execution<'_>) };
    let request = Request::decode(request);
    let mut answer = None;
    if execution.ending.is_none() {
        match catch_unwind(AssertUnwindSafe(|| execution.serve(request, argument))) {
            Ok(given) => answer = given,
            Err(panic) => {
                // A buffer may have moved without the table knowing.
                let board = execution.board;
                (0..board.object_count()).for_each(|row| board.set_object(row, null(), 0, 0));
                execution.panic = Some(panic);
                execution.stop(Ending::Failed);
            }
        }
    }
    // Code goes on for a little after its run has ended, so an access always needs an address.
    let answer = answer.unwrap_or_else(|| match request {
        Request::Read(_) | Request::Write(_) => execution.memory.zeroed_scratch() as u64,
        _ => 0,
    });
    execution.board.set(ANSWER, answer);
}

impl Execution<'_> {
    #[inline]
    fn serve(&mut self, request: Request, argument: u64) -> Option<u64> {
        self.overhead += REQUEST_OVERHEAD;
        match request {
            Request::Note(point) => self.note(point),
            Request::Execute(point) => return self.execute(point),
            Request::Read(ty) => return self.host_address(argument, ty, false),
            Request::Write(ty) => return self.host_address(argument, ty, true),
            Request::Enter(function) => return self.create_locals(function),
            Request::Leave => self.memory.remove_locals(argument, self.board),
            Request::Exit => self.stop(Ending::Finished),
            Request::BreakAssumption => self.stop(Ending::BrokenAssumption),
            Request::Exhaust => self.stop(Ending::Exhausted),
        }
        None
    }
}
