//! Setup as firmware writes it: `call` makes a call with arguments, and `answers` gets it past the
//! hardware that it waits for.

mod answers;
mod call;

pub(crate) use answers::find_answers;
pub use call::SetupCall;
