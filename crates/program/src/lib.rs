//! The typed program representation and its reference interpreter.
//!
//! A [`Program`] is a set of linked functions in SSA form over scalars, with memory addressed by
//! byte offset. [`Rules`] say how it is run, an [`Input`] fixes one run, and a [`Goal`] is what an
//! engine tries to reach or to rule out. Nothing here knows of LLVM or of solving.
//!
//! - The code: `program` (functions and globals), `body` (blocks and values), `op`, `value` (types
//!   and constants), `site`, `kind`, `position`, `processor` and `ids`.
//! - A run: `rules`, `callers`, `condition`, `input`, `goal`, and the [`interpreter`], which defines what the code means.
//! - Declared types: `source_type`, and `layout` (the scalar at an offset).
//! - Writing code: `builder`, and the `passes` that finish a body.
//! - Tools: `call_graph`, `flow`, `rewrite`, `verify` and `display`.
//!
//! Internal to floatproof: this interface may change in any release.

mod body;
mod builder;
mod call_graph;
mod callers;
mod condition;
mod display;
mod flow;
mod goal;
mod ids;
mod input;
pub mod interpreter;
mod kind;
mod layout;
mod op;
mod passes;
mod position;
mod processor;
mod program;
mod rewrite;
mod rules;
mod site;
mod source_type;
mod value;
mod verify;

pub use body::*;
pub use builder::*;
pub use call_graph::*;
pub use callers::*;
pub use condition::*;
pub use flow::*;
pub use goal::*;
pub use ids::*;
pub use input::*;
pub use kind::*;
pub use layout::*;
pub use op::*;
pub use passes::Draft;
pub use position::*;
pub use processor::*;
pub use program::*;
pub use rules::*;
pub use site::*;
pub use source_type::*;
pub use value::*;
