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
mod types;

pub use function::{BasicBlock, Header, Parameter, Statement};
pub use lexer::{Lexer, Token, unescape};
pub use metadata::{Node, NodeId};
pub use module::{Item, ItemKind, Linkage, Module, Variable};
pub use operand::{Operand, Term};
pub use operation::{Call, Operation};
pub use types::{Layout, Record, Ty};
