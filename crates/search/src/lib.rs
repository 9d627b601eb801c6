//! A directed fuzzer, on compiled code.
//!
//! [`Compiled`] turns a program into machine code that can neither crash nor hang. A [`Searcher`]
//! runs one entry on it: it mutates inputs at random, and minimises the distance to each exception
//! and each branch that it has not seen. What it finds is replayed in the reference interpreter
//! before it is reported, so a fault here can lose a finding but not invent one.
//!
//! ```
//! use floatproof_search::{Compiled, Interest, Searcher};
//!
//! let project = floatproof_frontend::from_c("double f(double x) { return 1 / (3 * x - 21); }");
//! let rules = project.rules();
//! let compiled = Compiled::new(&project.program, &rules).unwrap();
//! let mut searcher = Searcher::new(&compiled, project.entries[0], 0);
//! let found = searcher.search(&|_| Interest::Open, 100_000, &false.into());
//! assert!(found.hits.iter().any(|hit| hit.ordinary));
//! ```
//!
//! | Modules | Job |
//! |---|---|
//! | `compiled`, `searcher`, `goals` | the interface |
//! | `jit` | translates functions with Cranelift |
//! | `point`, `points`, `fitness` | the instrumentation points, and the distances measured there |
//! | `context`, `request`, `address` | what compiled code and Rust share: memory, calls and pointers |
//! | `run` | the executor: Rust's side of a run |
//! | `genome`, `convert` | inputs as the fuzzer holds them, and their conversion |
//! | `fuzz`, `call_graph` | the fuzzing loop, and the facts of the program that steer it |
//! | `near_miss` | looks for a witness that only rounding makes one |
//! | `shrink` | shrinks a witness |
//!
//! Internal to floatproof: this interface may change in any release.

mod address;
mod call_graph;
mod compiled;
mod context;
mod convert;
mod fitness;
mod fuzz;
mod genome;
mod goals;
mod jit;
mod near_miss;
mod point;
mod points;
mod request;
mod run;
mod searcher;
mod shrink;

pub use compiled::Compiled;
pub use fuzz::{Mutation, Sample, Sampler};
pub use goals::{Hit, Interest, Judge, Judgement};
pub use jit::Unavailable;
pub use near_miss::NearMissSearch;
pub use searcher::{Found, Searcher};
