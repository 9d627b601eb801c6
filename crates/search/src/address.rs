//! How compiled code represents pointers.
//!
//! A pointer is an object's index above 32 bits of offset. Indices go: null, the unknown
//! function, functions, globals, what setup allocated; and then locals and other objects in turn.

use floatproof_program::interpreter::Scalar;
use floatproof_program::{Constant, FunctionId, GlobalId, Id, Program};

/// The rows of the object table for locals, allocations and input objects.
pub const DYNAMIC_OBJECTS: usize = 12_000;
/// From the address of one local to that of the next.
pub const LOCAL_STRIDE: u64 = 2 << 32;
pub const UNKNOWN_FUNCTION: u64 = 1 << 32;
pub const FIRST_FUNCTION: usize = 2;

/// The number of objects that exist before setup.
pub fn fixed_objects(program: &Program) -> usize {
    FIRST_FUNCTION + program.functions.len() + program.globals.len()
}

pub fn global_address(program: &Program, id: GlobalId) -> u64 {
    address(FIRST_FUNCTION + program.functions.len() + id.index())
}

/// The function that a pointer points to.
pub fn function_at(program: &Program, pointer: u64) -> Option<FunctionId> {
    let (index, offset) = split(pointer);
    let index = index.checked_sub(FIRST_FUNCTION)?;
    (offset == 0 && index < program.functions.len()).then(|| FunctionId::new(index))
}

/// The bits of a constant in a register.
pub fn constant_bits(program: &Program, constant: Constant) -> u128 {
    match constant {
        Constant::Global(id, offset) => {
            global_address(program, id).wrapping_add_signed(offset).into()
        }
        Constant::Function(id) => address(FIRST_FUNCTION + id.index()).into(),
        _ => Scalar::from(constant).bits(),
    }
}

pub fn address(index: usize) -> u64 {
    (index as u64) << 32
}

/// The object and the offset.
pub fn split(pointer: u64) -> (usize, u64) {
    ((pointer >> 32) as usize, pointer & 0xffff_ffff)
}
