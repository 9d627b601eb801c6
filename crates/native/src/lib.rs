//! Building and running the real code in a child process.
//!
//! A [`Runner`] takes the compiler's own output, moves each site into a function that reads the
//! processor's flags around it, and links that with a small server, which forks once for each
//! input. It shares no arithmetic with the interpreter, so it is a second opinion on a witness.
//!
//! | Module | Its job |
//! |---|---|
//! | `module` | writes all reachable code as one instrumented LLVM module |
//! | `toolchain` | compiles that, and links it with `server.c` |
//! | `libraries` | finds the files that the user's flags for the linker stand for |
//! | `runner`, `wire`, `run` | send inputs to the servers, and read what happened |
//! | `c` | writes inputs as C programs that stand alone: reproducers and tests |
//!
//! Internal to floatproof: this interface may change in any release.

mod c;
mod error;
mod libraries;
mod module;
mod run;
mod runner;
mod toolchain;
mod wire;

pub use c::{
    Harness, Output, Scenario, Sign, Unwritable, comment_text, environment_function, included_path,
    reproducer, source_flags,
};
pub use error::BuildError;
pub use libraries::linked_files;
pub use run::{Ending, Read, Run};
pub use runner::Runner;
