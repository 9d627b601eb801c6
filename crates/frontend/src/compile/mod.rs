//! From source files to LLVM text.
//!
//! | Module | Its job |
//! |---|---|
//! | `database`, `relocation`, `cargo`, `recipes` | find the command of each file |
//! | `compiler`, `vendors`, `known_flags`, `flags`, `target` | turn that into one for clang, flang or rustc |
//! | `driver`, `translation` | run them |
//! | `overlay`, `macros`, `predefined`, `literals` | change the text that clang reads |
//! | `arithmetic`, `pragmas` | find what the build may do to floating-point code |
//! | `rust`, `generics`, `mirror` | translate a crate, with instances of its generic functions |
//! | `headers`, `templates`, `instances` | the same for a header, with its inline functions and templates |
//! | `fortran_modules` | writes the files of the modules that a file uses |
//! | `members`, `modules` | find all code that can name the fields of a class, or of a struct of Rust |
//! | `library_files` | tells the user's files from those of libraries |
//! | `units`, `crate_statics`, `built_in`, `questions` | choose the units, and ask about what they lack |
//! | `callees`, `needed` | find the other files that supply what the sources can reach |
//! | `reuse`, `inputs` | store runs of clang, and tell whether they still hold |

mod arithmetic;
mod built_in;
mod callees;
mod cargo;
mod compiler;
mod crate_statics;
mod database;
mod driver;
mod flags;
mod fortran_modules;
mod generics;
mod headers;
mod inputs;
mod instances;
mod known_flags;
mod language;
mod library_files;
mod literals;
mod macros;
mod members;
mod mentions;
mod mirror;
mod modules;
mod needed;
mod overlay;
mod paths;
mod pragmas;
mod predefined;
mod questions;
mod recipes;
mod relocation;
mod reuse;
mod rust;
mod system_headers;
mod target;
mod templates;
mod tokens;
mod translation;
mod units;
mod vendors;

pub(crate) use built_in::{literal_format, pointer_target};
pub use cargo::cargo_flag_length;
pub(crate) use compiler::Family;
pub use inputs::digest;
pub(crate) use instances::{
    GENERIC_OPCODE, assumption as instance_assumption, mentioned, plain_name,
};
pub use language::Language;
pub use macros::MACRO_PREFIX;
pub(crate) use members::{member_functions, member_key};
pub(crate) use modules::RustFile;
pub(crate) use needed::{closure, is_self_contained};
pub(crate) use paths::resolved;
pub(crate) use pragmas::Directive;
pub(crate) use questions::answer_type;
pub use reuse::Store;
pub(crate) use units::Build;
