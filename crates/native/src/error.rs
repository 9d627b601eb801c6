//! Why code cannot be run on this machine.

use std::io;

/// Why code cannot be run on this machine.
#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    /// It was compiled for another machine.
    #[error("the code is for {0}, which is not this machine")]
    OtherTarget(String),
    /// The processor lacks the rounding mode.
    #[error("this processor cannot round ties away from zero")]
    Rounding,
    /// There is no clang.
    #[error(transparent)]
    NoCompiler(#[from] floatproof_frontend::Error),
    /// The compiler rejects the code; this is its first complaint.
    #[error("clang cannot compile the code for a native run: {0}")]
    Compile(String),
    /// The linker fails; this is its first complaint.
    #[error("the code cannot be linked for a native run (see --link): {0}")]
    Link(String),
    /// The user asked to stop.
    #[error("the native build was stopped")]
    Stopped,
    /// A file or a process cannot be made.
    #[error("the code cannot be built for a native run: {0}")]
    System(#[from] io::Error),
}
