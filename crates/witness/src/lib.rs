//! Inputs by their names in the source, and back.
//!
//! A name is a base followed by steps. The bases are parameters, globals (as `::g` where a
//! parameter hides one), `f()#2` for the result of a stub's second call, `f()#2 g` and
//! `f()#2 argument1` for what that call writes, and `g (draw 3)` for the third value that a
//! volatile read or a library function gives. The steps are C's `.x`, `->x` and `[3]`; where no
//! declared type fits, `@8:double` is the double 8 bytes in.
//!
//! A call on constructed objects lists each of those parameters as `object 1`, by the object's number
//! among those of its type. A constructor's call lists `(constructed)` in the same way.
//!
//! A global of which nothing is listed has its initial value. What else is not listed is zero. But a pointer leads to an object if it is a parameter or a name goes
//! through it, and that object ends with the last element that is named.
//!
//! Internal to floatproof: this interface may change in any release.

mod image;
mod layout;
mod objects;
mod read;
mod source;
mod syntax;
mod text;
mod values;
mod write;

pub use read::parse_witness;
pub use source::{RESULT, in_cpp, in_rust};
pub use syntax::UNDEFINED_BITS;
pub use values::number;
pub use write::name_input;
