//! The fixed words of a witness. Stored reports hold them.

use floatproof_program::{FunctionId, Program};

/// The name under which a witness lists that it takes uninitialised or out-of-bounds bits as zero.
pub const UNDEFINED_BITS: &str = "(undefined bits)";

/// The values of pointers. `new[8]` leads to 8 elements, or bytes if their type is not known.
pub(crate) const NULL: &str = "null";
pub(crate) const NEW: &str = "new[";
pub(crate) const SAME_AS: &str = "same as ";
/// What comes before the bytes by which a pointer leads further than the one that it names.
pub(crate) const PLUS: &str = " + ";
pub(crate) const UNKNOWN_FUNCTION: &str = "unknown function";
/// The value of a parameter that gets a constructed object: `object 1` is the first of its type.
pub(crate) const OBJECT: &str = "object ";
/// The name under which a call lists the object that it constructs.
pub(crate) const CONSTRUCTED: &str = "(constructed)";
/// The name of a stub that is called through a pointer.
pub(crate) const UNKNOWN_STUB: &str = "(*unknown)";

/// A function's name, or its symbol if it is one of several overloads.
pub(crate) fn unique_name(program: &Program, id: FunctionId) -> &str {
    let function = &program.functions[id];
    let is_overload = |other: &&floatproof_program::Function| {
        other.name == function.name && other.symbol != function.symbol
    };
    if program.functions.iter().any(|other| is_overload(&other)) {
        &function.symbol
    } else {
        &function.name
    }
}
