//! Rows for arithmetic, comparisons and conversions.

use floatproof_float::{BinaryOp, Format, MathFunction, MathType};
use floatproof_program::Signedness::Signed;
use floatproof_program::{
    BitsOp, Cast, Constant, FloatRelations, IntOp, IntPredicate, Op, Operation, Type, ValueId,
};

use super::common::{SMALL, WORD, integers, single};
use crate::builder::{Builder, bits_type};
use crate::row::{Accuracy, Row};

pub fn float((op, ty): (BinaryOp, Type)) -> Row {
    single(format!("Float {op:?}"), &[ty; 2], ty, move |x| Op::Float(op, x[0], x[1]))
        .with_site(Some(Operation::Float(op)))
        .arithmetic()
}

pub fn math((function, format): (MathFunction, Format)) -> Vec<Row> {
    use MathFunction as F;
    let ty = |kind: MathType| match kind {
        MathType::Float => Type::Float(format),
        MathType::LongDouble => Type::Float(Format::X87),
        MathType::Int => Type::Int(32),
        MathType::Long => WORD,
    };
    let signature = function.signature();
    let mut operands: Vec<Type> = signature.operands.iter().copied().map(ty).collect();
    // The time of a Bessel function grows with its order.
    let has_order = matches!(function, F::Jn | F::Yn);
    if has_order {
        operands[0] = Type::Int(5);
    }
    let mut results = vec![ty(signature.result)];
    // A target's `long` may have 32 bits.
    results.extend(matches!(function, F::Lrint | F::Lround).then_some(Type::Int(32)));
    let is_exact = matches!(
        function,
        F::Sqrt
            | F::Fma
            | F::Fabs
            | F::Copysign
            | F::Floor
            | F::Ceil
            | F::Trunc
            | F::Round
            | F::Roundeven
            | F::Rint
            | F::Nearbyint
            | F::Lrint
            | F::Llrint
            | F::Lround
            | F::Llround
    );
    let row = |result| {
        Row::new(format!("Math {function}"), &operands, result, move |code, x| {
            let mut x = x.to_vec();
            if has_order {
                x[0] = code.emit(Op::Cast(Cast::Extend(Signed), x[0]), Type::Int(32));
            }
            code.push(Op::Math(function, x.into()), &[result], code.site)[0]
        })
        .calling(function)
        .with_accuracy(if is_exact { Accuracy::Exact } else { Accuracy::OverApproximate })
        .arithmetic()
    };
    results.into_iter().map(row).collect()
}

pub fn float_compare((set, ty): (u8, Type)) -> Row {
    let [less, equal, greater, unordered] = [1, 2, 4, 8].map(|bit| set & bit != 0);
    let relations = FloatRelations { less, equal, greater, unordered };
    let op = move |x: &[ValueId]| Op::FloatCompare(relations, x[0], x[1]);
    single(format!("{relations:?}"), &[ty; 2], Type::BOOL, op).arithmetic()
}

pub fn integer((op, ty): (IntOp, Type)) -> Row {
    let can_raise = !matches!(op, IntOp::And | IntOp::Or | IntOp::Xor | IntOp::ShiftRight(_));
    single(format!("Int {op:?}"), &[ty; 2], ty, move |x| Op::Int(op, x[0], x[1]))
        .with_site(can_raise.then_some(Operation::Int(op)))
}

pub fn bits((op, width): (BitsOp, u8)) -> Option<Row> {
    let ty = Type::Int(width);
    (op != BitsOp::SwapBytes || width % 8 == 0)
        .then(|| single(format!("Bits {op:?}"), &[ty], ty, move |x| Op::Bits(op, x[0])))
}

pub fn int_compare(predicate: IntPredicate) -> Vec<Row> {
    let name = format!("IntCompare {predicate:?}");
    let op = move |x: &[ValueId]| Op::IntCompare(predicate, x[0], x[1]);
    let mut rows: Vec<Row> = integers().map(|ty| single(&name, &[ty; 2], Type::BOOL, op)).collect();
    // Only equality has a meaning between objects, and C orders addresses as unsigned numbers.
    let on_pointers = |what, code: fn(&mut Builder<'_>, &[ValueId]) -> [ValueId; 2]| {
        Row::new(format!("{name} {what}"), &[SMALL; 2], Type::BOOL, move |builder, x| {
            let [a, b] = code(builder, x);
            builder.compare(predicate, a, b)
        })
        .on_pointers()
    };
    if !matches!(predicate, IntPredicate::Less(Signed) | IntPredicate::LessOrEqual(Signed)) {
        rows.push(on_pointers("in one object", |code, x| {
            let base = code.local(8);
            [code.after(base, x[0]), code.after(base, x[1])]
        }));
    }
    if matches!(predicate, IntPredicate::Equal | IntPredicate::NotEqual) {
        rows.push(on_pointers("with null", |code, x| {
            let base = code.local(8);
            [code.after(base, x[0]), code.constant(Constant::Null)]
        }));
        let two_objects = on_pointers("in two objects", |code, x| {
            let (local, global) = (code.local(8), code.global(false));
            [code.after(local, x[0]), code.after(global, x[1])]
        });
        rows.push(two_objects.with_accuracy(Accuracy::OverApproximate));
    }
    rows
}

pub fn cast(cast: Cast, from: Type, to: Type) -> Row {
    single(format!("Cast {cast:?}"), &[from], to, move |x| Op::Cast(cast, x[0]))
}

pub fn float_cast(kind: Cast, from: Type, to: Type, operation: Operation) -> Row {
    cast(kind, from, to).with_site(Some(operation)).arithmetic()
}

/// From any bits to a float, and from a computed float to its bits.
pub fn reinterpret(ty: Type) -> [Row; 2] {
    let to_bits =
        Row::new("Cast Reinterpret of a negation", &[ty], bits_type(ty), move |code, x| {
            let negated = code.emit(Op::Negate(x[0]), ty);
            code.reinterpret(negated, bits_type(ty))
        });
    [cast(Cast::Reinterpret, bits_type(ty), ty), to_bits]
}

pub fn select(ty: Type) -> Row {
    single("Select", &[Type::BOOL, ty, ty], ty, |x| Op::Select(x[0], x[1], x[2]))
}
