//! What an abstract domain is.

/// No run takes the paths in question.
#[derive(Debug)]
pub(crate) struct Infeasible;
