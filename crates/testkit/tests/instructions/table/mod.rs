//! The table: rows for every instruction and terminator, over the types that each takes.

mod arithmetic;
mod common;
mod control;
mod memory;

use floatproof_float::{BinaryOp, MathFunction};
use floatproof_program::Signedness::{Signed, Unsigned};
use floatproof_program::{
    BitsOp, Callee, Cast, IntOp, IntPredicate, Op, Operation, Signedness, Stop, Terminator,
};

use self::arithmetic::{
    bits, cast, float, float_cast, float_compare, int_compare, integer, math, reinterpret, select,
};
use self::common::{FORMATS, WIDTHS, floats, integers, numbers, pairs, single};
use self::control::{
    assertion, branch, direct_call, havocs, indirect_call, jump, nondet, probe, stop, switch,
    two_results, unsupported,
};
use self::memory::{
    allocate, copy, device_address, fill, free, loads, offset, pointer_difference,
    pointer_round_trip, select_pointer, store_pointer, stores, two_locals,
};
use crate::row::Row;

/// The rows for each variant of an enum. A variant without rows does not compile.
macro_rules! rows_by_variant {
    ($enum:ty: $($pattern:pat => $rows:expr,)*) => {{
        let _exhaustive = |value: $enum| match value { $($pattern => {})* };
        let mut all = Vec::<Row>::new();
        $(
            let before = all.len();
            all.extend($rows);
            assert!(all.len() > before, "no row for {}", stringify!($pattern));
        )*
        all
    }};
}

/// All values of an enum. Leaving one out does not compile.
macro_rules! every {
    ($enum:ident: $($variant:ident $(($field:ident))?),*) => {{
        let _exhaustive = |value: $enum| match value { $($enum::$variant $(($field))? => {})* };
        [$($enum::$variant $(($field))?),*]
    }};
}

pub fn rows() -> Vec<Row> {
    let instructions = rows_by_variant! { Op:
        Op::Float(..) => pairs(every!(BinaryOp: Add, Sub, Mul, Div), floats()).map(float),
        Op::Negate(_) => floats().map(|ty| single("Negate", &[ty], ty, |x| Op::Negate(x[0]))),
        Op::Math(..) => pairs(MathFunction::ALL.iter().copied(), FORMATS).flat_map(math),
        Op::FloatCompare(..) => pairs(0..16, floats()).map(float_compare),
        Op::Int(..) => pairs(int_ops(), integers()).map(integer),
        Op::Bits(..) => pairs(bits_ops(), WIDTHS).filter_map(bits),
        Op::IntCompare(..) => predicates().into_iter().flat_map(int_compare),
        Op::Cast(..) => casts(),
        Op::Select(..) => numbers().map(select).chain([select_pointer()]),
        Op::SlotAddress(_) => numbers().map(two_locals),
        Op::Offset { .. } => pairs([3, 8, 32, 64, 128], [1, -1, 12]).map(offset),
        Op::Load { .. } => numbers().flat_map(loads),
        Op::Store { .. } => numbers().flat_map(stores).chain([store_pointer()]),
        Op::Copy { .. } => [copy()],
        Op::Fill { .. } => [fill()],
        Op::Allocate { .. } => pairs([false, true], [false, true]).map(allocate),
        Op::Free(_) => [free()],
        Op::Call(Callee::Direct(_), _) => numbers().map(direct_call),
        Op::Call(Callee::Indirect { .. }, _) => numbers().map(indirect_call),
        Op::Nondet(_) => numbers().map(nondet),
        Op::Havoc(_) => numbers().flat_map(havocs),
        Op::Probe(..) => [probe()],
        Op::Breach => [control::breach()],
        Op::Unsupported(_) => [unsupported()],
    };
    let terminators = rows_by_variant! { Terminator:
        Terminator::Jump(_) => numbers().map(jump),
        Terminator::Branch { .. } => numbers().map(branch),
        Terminator::Switch { .. } => WIDTHS.map(switch),
        Terminator::Return(_) => numbers().map(two_results),
        Terminator::Stop(Stop::Exit) => [stop("Exit", |_| Stop::Exit)],
        Terminator::Stop(Stop::Unwind) => [stop("Unwind", |_| Stop::Unwind)],
        Terminator::Stop(Stop::Assumption) => [stop("Assumption", |_| Stop::Assumption)],
        Terminator::Stop(Stop::Assertion(_)) => [assertion()],
    };
    instructions.into_iter().chain(terminators).collect()
}

fn casts() -> Vec<Row> {
    let narrow_and_wide = || pairs(integers(), integers()).filter(|(narrow, wide)| narrow < wide);
    rows_by_variant! { Cast:
        Cast::Truncate => narrow_and_wide().map(|(to, from)| cast(Cast::Truncate, from, to)),
        Cast::Extend(_) => pairs(signs(), narrow_and_wide())
            .map(|(sign, (from, to))| cast(Cast::Extend(sign), from, to)),
        Cast::FloatToFloat => pairs(floats(), floats())
            .filter(|(from, to)| from != to)
            .map(|(from, to)| float_cast(Cast::FloatToFloat, from, to, Operation::Narrow)),
        Cast::FloatToInt(_) => pairs(signs(), pairs(floats(), integers())).map(|(sign, (from, to))| {
            float_cast(Cast::FloatToInt(sign), from, to, Operation::ToInteger)
        }),
        Cast::IntToFloat(_) => pairs(signs(), pairs(integers(), floats())).map(|(sign, (from, to))| {
            float_cast(Cast::IntToFloat(sign), from, to, Operation::Narrow)
        }),
        Cast::Reinterpret => floats().flat_map(reinterpret),
        Cast::PointerToInt => [pointer_difference()],
        Cast::IntToPointer => [pointer_round_trip(), device_address()],
    }
}

fn int_ops() -> [IntOp; 13] {
    every!(IntOp: Add, Sub, Mul, Div(Signed), Div(Unsigned), Rem(Signed), Rem(Unsigned), And, Or,
        Xor, ShiftLeft, ShiftRight(Signed), ShiftRight(Unsigned))
}

fn bits_ops() -> [BitsOp; 4] {
    every!(BitsOp: LeadingZeros, TrailingZeros, Ones, SwapBytes)
}

fn predicates() -> [IntPredicate; 6] {
    every!(IntPredicate: Equal, NotEqual, Less(Signed), Less(Unsigned), LessOrEqual(Signed),
        LessOrEqual(Unsigned))
}

fn signs() -> [Signedness; 2] {
    every!(Signedness: Signed, Unsigned)
}
