//! What the caller of a witness gets, and would have got in exact arithmetic, in words.

use floatproof_float::Float;
use floatproof_precise::{Consequence, Exact, Output};
use floatproof_program::interpreter::{Base, Ending, Raised, Recipient, Resource, Scalar};
use floatproof_program::{Kind, Program};

use crate::operation::number;

/// What the bad value is where it leaves the program.
pub(crate) fn result(consequence: &Consequence) -> Option<String> {
    let &(_, value) = consequence.spoiled.first()?;
    Some(if value.float().is_some() { number(value) } else { "a wrong integer".into() })
}

/// Where the bad value gets to.
pub(crate) fn escape_note(
    program: &Program,
    raised: &Raised,
    consequence: &Consequence,
) -> Option<String> {
    let is_infinite = raised.result.and_then(Scalar::float).is_some_and(Float::is_infinite);
    let (value, at_first) = match raised.check.kind {
        Kind::Assert => return None,
        Kind::Contract => return ending(consequence),
        Kind::Conversion | Kind::Integer => ("the bad value", Some("a wrong integer".into())),
        Kind::Invalid => ("the NaN", Some("NaN".into())),
        _ if is_infinite => ("the infinity", raised.result.map(number)),
        Kind::Underflow | Kind::Subnormal => ("the tiny value", raised.result.map(number)),
        _ => ("the bad value", None),
    };
    let Some(&(output, _)) = consequence.spoiled.first() else {
        let ending = ending(consequence).map(|it| format!("; {it}")).unwrap_or_default();
        return Some(format!("on this input {value} was not seen to reach a result{ending}"));
    };
    let place = match output {
        Output::Returned(_) => "reaches the return value".into(),
        Output::Memory(address, _) => match address.base {
            Base::Global(id) if program.callers.type_of_instance(id).is_some() => {
                "is stored in the object".into()
            }
            Base::Global(id) => format!("is stored in `{}`", program.globals[id].name),
            Base::Heap(_) => "is stored in allocated memory".into(),
            _ => "is stored through a pointer parameter".into(),
        },
        Output::Given(Recipient::Stub(Some(id))) => {
            format!("is passed to `{}`", program.functions[id].name)
        }
        Output::Given(Recipient::Stub(None)) => "is passed to an unknown function".into(),
        Output::Given(Recipient::Device) => "is written to a device".into(),
    };
    Some(match result(consequence).filter(|it| Some(it) != at_first.as_ref()) {
        Some(at_last) => format!("{value} {place} as {at_last}"),
        None => format!("{value} {place}"),
    })
}

/// How the last call ends.
fn ending(Consequence { run, .. }: &Consequence) -> Option<String> {
    match (&run.ending, run.results.last().map(Vec::as_slice)) {
        (Ending::Returned, Some(&[value @ Scalar::Float(_)])) => {
            Some(format!("the call returns {}", number(value)))
        }
        (Ending::OverLimit(Resource::Steps), _) => {
            Some("the call goes on for long after it".into())
        }
        (Ending::Exited, _) => Some("the call does not return".into()),
        _ => None,
    }
}

/// What exact arithmetic says.
pub(crate) fn exact_note(kind: Kind, exact: &Exact) -> String {
    let is_of_range = matches!(kind, Kind::Overflow | Kind::Underflow | Kind::Subnormal);
    match exact {
        Exact::Fine(Some(result)) if is_of_range => format!(
            "in arbitrary precision the result is {result}, so another way to compute it may stay \
             in range"
        ),
        Exact::Fine(Some(result)) => {
            format!("in arbitrary precision the result is {result}, so rounding is the cause")
        }
        Exact::Fine(None) => "in arbitrary precision nothing goes wrong".into(),
        Exact::Raises => "it happens in arbitrary precision too".into(),
        Exact::OutOfRange(Some(result)) if result == "NaN" => {
            "in arbitrary precision the result is NaN".into()
        }
        Exact::OutOfRange(Some(result)) => {
            format!("in arbitrary precision the result is {result}, which is itself out of range")
        }
        Exact::OutOfRange(None) => "in arbitrary precision the result is far out of range".into(),
        Exact::FailsLater => "in arbitrary precision the call fails in another way".into(),
        Exact::Singular => {
            "arbitrary precision avoids it only by the last digits of the inputs and constants"
                .into()
        }
    }
}
