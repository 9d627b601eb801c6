//! Telling pySMT from other clients.
//!
//! pySMT reads the response to `get-value` up to its last parenthesis, and takes the line end that
//! is left for the next response. Other clients wait for that line end.

/// The options that pySMT sets before anything else, in its order.
const PYSMT_OPENING: [&str; 3] =
    [":print-success", ":diagnostic-output-channel", ":produce-models"];

/// What the first commands say of the client.
#[derive(Default)]
pub(super) struct Client {
    commands: usize,
    matching: usize,
}

impl Client {
    /// Notes a command by its first argument.
    pub fn hear(&mut self, argument: &str) {
        self.matching += usize::from(PYSMT_OPENING.get(self.commands) == Some(&argument));
        self.commands += 1;
    }

    /// What follows the response to `get-value`.
    pub fn end_of_values(&self) -> char {
        if self.matching == PYSMT_OPENING.len() { ' ' } else { '\n' }
    }
}
