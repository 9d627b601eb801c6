//! Rows for pointers and memory.

use floatproof_program::Signedness::Signed;
use floatproof_program::{Cast, Constant, Op, Type, ValueId};

use super::common::{BYTE, SMALL, WORD};
use crate::builder::Builder;
use crate::row::{Accuracy, Row};

/// The low byte of the bytes from `base` to `pointer`, whatever the size of a pointer.
fn low_distance(code: &mut Builder<'_>, base: ValueId, pointer: ValueId) -> ValueId {
    let distance = code.distance(base, pointer);
    code.emit(Op::Cast(Cast::Truncate, distance), BYTE)
}

pub fn pointer_difference() -> Row {
    Row::new("Cast PointerToInt", &[SMALL; 2], BYTE, |code, x| {
        let base = code.local(8);
        let (from, to) = (code.after(base, x[0]), code.after(base, x[1]));
        low_distance(code, from, to)
    })
    .on_pointers()
}

pub fn pointer_round_trip() -> Row {
    Row::new("Cast IntToPointer of an address", &[WORD, SMALL], BYTE, |code, x| {
        let base = code.spill(x[0]);
        let pointer = code.after(base, x[1]);
        let number = code.emit(Op::Cast(Cast::PointerToInt, pointer), code.address_type());
        let pointer = code.emit(Op::Cast(Cast::IntToPointer, number), Type::Pointer);
        code.load(pointer, BYTE)
    })
    .on_pointers()
}

pub fn device_address() -> Row {
    let ty = Type::Int(13);
    Row::new("Cast IntToPointer of a number", &[ty], ty, move |code, x| {
        let pointer = code.emit(Op::Cast(Cast::IntToPointer, x[0]), Type::Pointer);
        code.emit(Op::Cast(Cast::PointerToInt, pointer), ty)
    })
    .on_pointers()
}

pub fn select_pointer() -> Row {
    Row::new("Select of pointers", &[Type::BOOL, WORD, WORD], WORD, |code, x| {
        let (then, otherwise) = (code.spill(x[1]), code.spill(x[2]));
        let chosen = code.emit(Op::Select(x[0], then, otherwise), Type::Pointer);
        code.load(chosen, WORD)
    })
    .on_pointers()
}

pub fn two_locals(ty: Type) -> Row {
    Row::new("SlotAddress", &[ty; 2], ty, move |code, x| {
        let first = code.spill(x[0]);
        code.spill(x[1]);
        code.load(first, ty)
    })
}

/// Moves by an index from -4 to 3 that has been extended to `width`.
pub fn offset((width, scale): (u8, i64)) -> Row {
    Row::new(format!("Offset by i{width} times {scale}"), &[SMALL], BYTE, move |code, x| {
        let index = match Type::Int(width) {
            SMALL => x[0],
            ty => code.emit(Op::Cast(Cast::Extend(Signed), x[0]), ty),
        };
        let base = code.local(128);
        let op = Op::Offset { base, index: Some(index), scale, constant: 50 };
        let pointer = code.emit(op, Type::Pointer);
        low_distance(code, base, pointer)
    })
    .on_pointers()
}

pub fn loads(ty: Type) -> [Row; 4] {
    let unaligned = Row::new("Load of a constant's bytes", &[SMALL], ty, move |code, x| {
        let table = code.global(true);
        let address = code.after(table, x[0]);
        code.load(address, ty)
    });
    let punned = Row::new("Load of another type", &[Type::Int(128)], ty, move |code, x| {
        let address = code.spill(x[0]);
        code.load(address, ty)
    });
    let local = Row::new("Load volatile of a local", &[ty], ty, move |code, x| {
        let address = code.spill(x[0]);
        code.emit(Op::Load { address, volatile: true }, ty)
    });
    let global = Row::new("Load volatile of a global", &[ty], ty, move |code, _| {
        let address = code.global(false);
        code.emit(Op::Load { address, volatile: true }, ty)
    });
    let [local, global] = [local, global].map(|it| it.with_accuracy(Accuracy::OverApproximate));
    [unaligned, punned, local, global]
}

pub fn stores(ty: Type) -> [Row; 2] {
    let wide = Type::Int(128);
    let unaligned = Row::new("Store over other bytes", &[ty, SMALL, wide], wide, move |code, x| {
        let base = code.local(32);
        code.effect(Op::Store { address: base, value: x[2] });
        let address = code.after(base, x[1]);
        code.effect(Op::Store { address, value: x[0] });
        code.load(base, wide)
    });
    let global = Row::new("Store to a global", &[ty], ty, move |code, x| {
        let address = code.global(false);
        code.effect(Op::Store { address, value: x[0] });
        code.load(address, ty)
    });
    [unaligned, global]
}

pub fn store_pointer() -> Row {
    Row::new("Store of a pointer", &[WORD, SMALL], BYTE, |code, x| {
        let base = code.spill(x[0]);
        let pointer = code.after(base, x[1]);
        let holder = code.spill(pointer);
        let pointer = code.load(holder, Type::Pointer);
        code.load(pointer, BYTE)
    })
    .on_pointers()
}

/// The two ranges may overlap.
pub fn copy() -> Row {
    let (wide, small) = (Type::Int(128), Type::Int(2));
    Row::new("Copy", &[wide, small, small, small], wide, move |code, x| {
        let base = code.spill(x[0]);
        let (target, source) = (code.after(base, x[1]), code.after(base, x[2]));
        let length = code.widen(x[3]);
        code.effect(Op::Copy { target, source, length });
        code.load(base, wide)
    })
}

pub fn fill() -> Row {
    let wide = Type::Int(128);
    Row::new("Fill", &[wide, SMALL, BYTE, SMALL], wide, move |code, x| {
        let base = code.spill(x[0]);
        let (target, length) = (code.after(base, x[1]), code.widen(x[3]));
        code.effect(Op::Fill { target, byte: x[2], length });
        code.load(base, wide)
    })
}

/// Writes one byte of a new object, and reads one that may be another.
pub fn allocate((zeroed, fallible): (bool, bool)) -> Row {
    let name = format!("Allocate zeroed={zeroed} fallible={fallible}");
    Row::new(name, &[BYTE, SMALL, SMALL], BYTE, move |code, x| {
        let size = code.int(WORD, 8);
        let base = code.emit(Op::Allocate { size, zeroed, fallible }, Type::Pointer);
        let (address, other) = (code.after(base, x[1]), code.after(base, x[2]));
        code.effect(Op::Store { address, value: x[0] });
        code.load(other, BYTE)
    })
    .on_pointers()
}

/// Frees an object or null, and reads another object.
pub fn free() -> Row {
    Row::new("Free", &[Type::BOOL, WORD], WORD, |code, x| {
        let (size, null) = (code.int(WORD, 8), code.constant(Constant::Null));
        let op = Op::Allocate { size, zeroed: false, fallible: false };
        let [freed, address] = [op.clone(), op].map(|op| code.emit(op, Type::Pointer));
        code.effect(Op::Store { address, value: x[1] });
        let freed = code.emit(Op::Select(x[0], freed, null), Type::Pointer);
        code.effect(Op::Free(freed));
        code.load(address, WORD)
    })
    .on_pointers()
}
