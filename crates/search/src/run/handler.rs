//! The entry from compiled code into Rust.

use std::cell::Cell;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::null;

use super::execution::{Ending, Execution};
use crate::context::{ANSWER, EXECUTION};
use crate::request::Request;

/// The work around a request, in fuel.
const REQUEST_OVERHEAD: u64 = 40;

/// Serves a request.
///
/// # Safety
/// `context` must be that of a run that is inside [`Execution::enter`].
pub unsafe extern "C" fn handle(context: *const Cell<u64>, request: u64, argument: u64) {
    // SAFETY: `enter` has put its address there, and does not use the run until the code returns.
    // Requests do not nest, since no request runs compiled code.
    let execution = unsafe { &mut *((*context.add(EXECUTION)).get() as *mut Execution<'_>) };
    let request = Request::decode(request);
    let mut answer = None;
    if execution.ending.is_none() {
        match catch_unwind(AssertUnwindSafe(|| execution.handle(request, argument))) {
            Ok(given) => answer = given,
            Err(panic) => {
                // A buffer may have moved without the table knowing.
                let context = execution.context;
                (0..context.object_count()).for_each(|row| context.set_object(row, null(), 0, 0));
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
    execution.context.set(ANSWER, answer);
}

impl Execution<'_> {
    #[inline]
    fn handle(&mut self, request: Request, argument: u64) -> Option<u64> {
        self.overhead += REQUEST_OVERHEAD;
        match request {
            Request::Observe(point) => self.observe(point),
            Request::Execute(point) => return self.execute(point),
            Request::Read(ty) => return self.host_address(argument, ty, false),
            Request::Write(ty) => return self.host_address(argument, ty, true),
            Request::Enter(function) => return self.create_locals(function),
            Request::Leave => self.memory.remove_locals(argument, self.context),
            Request::Exit => self.stop(Ending::Finished),
            Request::BreakAssumption => self.stop(Ending::BrokenAssumption),
            Request::Exhaust => self.stop(Ending::Exhausted),
        }
        None
    }
}
