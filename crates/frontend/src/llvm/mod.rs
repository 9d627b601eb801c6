//! A tolerant reader of LLVM's text, as clang 14 and later, flang and rustc write it.
//!
//! A [`Module`] only indexes its text; functions, initial values and metadata are parsed when they
//! are asked for. Nothing here fails: what is not understood becomes an `Unknown` node.

mod function;
mod lexer;
mod metadata;
mod module;
mod operand;
mod operation;
mod parser;
pub(crate) mod patches;
mod syntax;
mod types;
mod variable;

pub use function::{BasicBlock, Header, Parameter, Statement};
pub use lexer::{Lexer, Token, unescape};
pub use metadata::Node;
pub use module::{Item, ItemKind, Linkage, Module};
pub use syntax::{Call, NodeId, Operand, Operation, Term};
pub use types::{Layout, Record, Ty};
pub use variable::Variable;
