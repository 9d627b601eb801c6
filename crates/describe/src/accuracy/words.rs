//! Losses, their repairs, and the reasons for a missing bound, in words.

use floatproof_accuracy::{Action, Blame, Loss, NoBound, Obstacle, Repair};
use floatproof_load::{Loaded, type_name};
use floatproof_program::Type;

use crate::outcome::quoted;

/// The operation with its operands, and its computed and exact results.
pub(super) fn message(blame: &Blame) -> String {
    let Blame { action, operands, computed, exact, .. } = blame;
    let shown = Vec::from_iter(operands.iter().map(ToString::to_string));
    let expression = match action {
        Action::Decision => {
            return format!("with the computed {computed}, this comes out otherwise than exactly");
        }
        Action::Binary(op) => shown.join(&format!(" {} ", op.symbol())),
        Action::Math(function) => {
            format!("{}({})", function.c_name(computed.format()), shown.join(", "))
        }
        _ => format!("the conversion to {}", type_name(Type::Float(computed.format()))),
    };
    match exact {
        Some(exact) => format!("{expression} gives {computed} in place of {exact}"),
        None => format!("{expression} gives {computed}"),
    }
}

pub(super) fn cause(loss: Loss) -> &'static str {
    match loss {
        Loss::Cancellation => "nearly equal numbers cancel, which leaves their rounding errors",
        Loss::Amplification => "this magnifies the rounding error of its operand",
        Loss::Accumulation => "small rounding errors add up here",
        Loss::Underflow => "this underflows",
        Loss::Rounding => "the rounding of this operation is the error",
        Loss::Decision => "a rounding error changes a branch or an integer",
    }
}

pub(super) fn repair(repair: Repair) -> &'static str {
    match repair {
        Repair::Expm1 => "use `expm1(x)` for `exp(x) - 1`",
        Repair::PowerLessOne => "use `expm1(y * log1p(x))` for `pow(1 + x, y) - 1`",
        Repair::Log1p => {
            "use `log1p(x)` for `log(1 + x)`, and `exp(y * log1p(x))` for `pow(1 + x, y)`"
        }
        Repair::LogOfQuotient => "use `log1p((a - b) / b)` for `log(a) - log(b)`",
        Repair::Sinh => "use `exp(b) * expm1(a - b)` for `exp(a) - exp(b)`, or `sinh`",
        Repair::HalfAngle => {
            "use twice the square of `sin(x / 2)` for `1 - cos(x)`, and of `sinh(x / 2)` for `cosh(x) - 1`"
        }
        Repair::Erfc => "use `erfc(x)` for `1 - erf(x)`",
        Repair::Conjugate => {
            "multiply by the conjugate: `sqrt(a) - b` is `(a - b * b) / (sqrt(a) + b)`"
        }
        Repair::Factor => "use `(a - b) * (a + b)` for `a * a - b * b`",
        Repair::Fma => {
            "compute `a * b - c * d` as `fma(a, b, -w) + fma(-c, d, w)`, with `w = c * d`"
        }
        Repair::Series => "use the series without its first term for a small argument",
        Repair::TwoPasses => {
            "subtract the mean before squaring, in two passes or by Welford's update"
        }
        Repair::Hypot => "use `hypot`, or scale by the largest magnitude first",
        Repair::Atan2 => "take the angle by `atan2` from both its sine and its cosine",
        Repair::Compensate => {
            "count in an integer and multiply, or sum in a wider type or with Kahan's compensation"
        }
        Repair::KeepWide => "convert after the arithmetic, not before it",
    }
}

/// Why there is no bound, and what would help.
pub(super) fn reason(loaded: &Loaded, NoBound { obstacle, position }: &NoBound) -> String {
    let at = position.map_or(String::new(), |it| format!(" at {}", loaded.place(it)));
    match obstacle {
        Obstacle::Loop => {
            format!("a loop{at} may be too long to unroll; limit its count with --assume")
        }
        Obstacle::Paths => "it has too many paths; narrow its inputs with --assume".into(),
        Obstacle::State(id) => {
            let name = &loaded.project.program.globals[*id].name;
            format!("`{name}`, which is read{at}, may hold the errors of earlier calls")
        }
        Obstacle::Object(ty) => {
            let name = &loaded.project.program.callers.object_types[*ty].name;
            format!("a `{name}` may hold the errors of earlier calls")
        }
        Obstacle::Overlap => {
            format!(
                "what is read{at} may overlap what was written; use `restrict`, or --trust separate"
            )
        }
        Obstacle::Stub(Some(id)) => {
            format!("it depends on {}, which has no body", quoted(loaded, *id))
        }
        Obstacle::Stub(None) => format!("it depends on a call through a pointer{at}"),
        Obstacle::Function(function) => {
            format!("the error of `{function}`{at} is not known for these operands")
        }
        Obstacle::Bits => format!("it uses the bits of a number or of an address{at}"),
        Obstacle::NonFinite => format!("it computes with an infinity or NaN{at}"),
        Obstacle::Index => {
            format!("an index or a size{at} has too many values; limit it with --assume")
        }
        Obstacle::Undefined => format!("it uses a value{at} that may be anything"),
        Obstacle::Store => "a rounding error may decide whether it is stored".into(),
        Obstacle::Unsupported(construct) => format!("{construct}{at} is not modelled"),
        Obstacle::UnsafeMath => {
            "the build may rewrite its arithmetic; if it does not, say --trust strict".into()
        }
        Obstacle::NonFiniteInputs => "bounds are for finite inputs; leave out --non-finite".into(),
        Obstacle::Unbounded => {
            "its error may have any size; narrow its inputs with --assume".into()
        }
        Obstacle::NoResult => "no run seems to give it; check the assumptions".into(),
        Obstacle::Stopped => "the run ended first; allow more --time".into(),
        Obstacle::Internal => "floatproof failed".into(),
    }
}
