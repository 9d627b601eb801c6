//! From LLVM's modules to one open program.
//!
//! | Module | Its job |
//! |---|---|
//! | `startup` | the work list: lowers whatever becomes reachable, constructors included |
//! | `body` | lowers one function, statement by statement |
//! | `linker`, `globals`, `probes` | give functions, variables and probes their ids |
//! | `source_types` | finds the source's types and parameters, which name and shape the inputs |
//! | `symbols` | resolves names across units |
//! | `copies`, `unwinding` | which library functions are copied, and which landing pads matter |
//! | `effects`, `operands` | where the order of evaluation matters |
//! | `files`, `sites`, `type_table` | the program's tables while they grow |
//! | `writers` | the functions that no entry calls, but that may write its statics |
//! | `hierarchy` | the overrides that a virtual call can reach |
//! | `stand_ins` | the written bodies that stand in for library functions |
//! | `buffers` | the arguments that a function without a declaration may fill with bytes |
//! | `targets` | Fortran's dummy arguments that may overlap |
//! | `signalling` | checks the conversions that may be given a signalling NaN |
//! | `rivals` | warns of names that two files define |
//!
//! What is not modelled becomes `Op::Unsupported`. It is never left out.

mod body;
mod buffers;
mod copies;
mod effects;
mod files;
mod globals;
mod hierarchy;
mod linker;
mod operands;
mod probes;
mod rivals;
mod signalling;
mod sites;
mod source_types;
mod stand_ins;
mod startup;
mod symbols;
mod targets;
mod type_table;
mod unwinding;
mod writers;

pub(crate) use hierarchy::CLANG_FLAGS as HIERARCHY_FLAGS;
pub(crate) use linker::Linker;
