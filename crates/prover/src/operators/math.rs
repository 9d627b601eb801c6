//! Calls of the math library, in terms of sets of any type.

use floatproof_float::{Flags, Format, MathFunction, MathType};
use floatproof_program::{Kind, Kinds, Type};
use floatproof_range::math::{self, Value};
use floatproof_range::{IntSet, Outcome};
use smallvec::SmallVec;

use crate::operators::operator::{Application, Effect, Narrowed};
use crate::sets::set::Set;

/// The format of the call, and its operands in the widths that the library declares.
fn arguments(function: MathFunction, operands: &[&Set]) -> (Format, SmallVec<[Value; 3]>) {
    let declared = operands.iter().zip(function.signature().operands);
    let values: SmallVec<[Value; 3]> = declared
        .map(|(set, ty)| match ty {
            MathType::Int => Value::Int(set.int().resize(32, true)),
            MathType::Long => Value::Int(set.int().resize(64, true)),
            MathType::Float | MathType::LongDouble => Value::Float(*set.float()),
        })
        .collect();
    let first_float = operands.iter().find(|set| matches!(set, Set::Float(_)));
    (first_float.expect("every math function takes a float").float().format(), values)
}

pub(crate) fn forward(call: Application, function: MathFunction, operands: &[&Set]) -> Effect {
    let (format, values) = arguments(function, operands);
    let outcome = math::forward(function, format, call.math_mode(), &values);
    match (outcome.all, outcome.clean) {
        (Value::Float(all), Value::Float(clean)) => {
            Effect::of(Outcome { all, clean, flags: outcome.flags }, call.fatal)
        }
        (Value::Int(all), _) => {
            // A target's `long` may be narrower than the host's.
            let width = call.width();
            let room = IntSet::full(width).resize(all.width(), true);
            let fits = width >= all.width() || all.is_subset(&room);
            let all = if fits { all.resize(width, true) } else { IntSet::full(width) };
            let kinds = Kinds::of_flags(outcome.flags) | Kinds::from(Kind::Invalid).when(!fits);
            Effect { all: all.into(), surviving: None, kinds }
        }
        (Value::Float(_), Value::Int(_)) => unreachable!("a function has one result type"),
    }
}

/// The kinds that a call may raise whatever it returns.
pub(crate) fn spurious(call: Application, function: MathFunction, operands: &[&Set]) -> Kinds {
    let (format, values) = arguments(function, operands);
    Kinds::of_flags(math::forward(function, format, call.math_mode(), &values).spurious)
}

pub(crate) fn backward(
    call: Application,
    function: MathFunction,
    operands: &[&Set],
    result: &Set,
) -> Narrowed {
    let (format, mut values) = arguments(function, operands);
    let (result, forbidden) = match (result, function.signature().result, call.ty) {
        (Set::Float(set), ..) => (Value::Float(*set), call.fatal.flags()),
        (Set::Int(set), MathType::Int, Type::Int(32))
        | (Set::Int(set), MathType::Long, Type::Int(64)) => (Value::Int(*set), Flags::NONE),
        _ => return Narrowed::new(),
    };
    math::backward(function, format, call.math_mode(), &mut values, &result, forbidden);
    let narrowed = operands.iter().zip(values).map(|(&old, value)| match value {
        Value::Float(set) => set.into(),
        Value::Int(set) if set.width() == old.int().width() => set.into(),
        Value::Int(_) => old.clone(),
    });
    narrowed.collect()
}
