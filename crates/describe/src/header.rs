//! What a report says about its run, and what its proofs assume.

use floatproof_environment::Subject;
use floatproof_float::MathLibrary;
use floatproof_load::{Code, Loaded, UserAssumption, rounding_name};
use floatproof_report::{Condition, Header, SCHEMA, Stopped, counted};

/// A longer assumption is only counted in the summary's last line.
const LONGEST_QUOTED: usize = 40;

/// The header of an empty, partial report, if `error` says only that the run ended while the code
/// was compiled. Any other error is given back.
pub fn header_without_code(given: &Code, error: anyhow::Error) -> anyhow::Result<Header> {
    let stopped = match error.downcast_ref() {
        Some(floatproof_frontend::Error::Stopped) => Stopped::Interrupt,
        Some(floatproof_frontend::Error::OutOfTime(_)) => Stopped::Time,
        _ => return Err(error),
    };
    let mut header = bare_header(given, Some(stopped));
    header.warnings.push(error.to_string());
    Ok(header)
}

fn bare_header(given: &Code, stopped: Option<Stopped>) -> Header {
    let mut header = Header::default();
    header.schema = SCHEMA;
    header.version = env!("CARGO_PKG_VERSION").into();
    header.options = serde_json::to_value(given).unwrap_or_default();
    (header.partial, header.stopped) = (stopped.is_some(), stopped);
    header
}

/// The header of a report on this code, so far without entries.
pub fn header(loaded: &Loaded, fingerprint: u128, stopped: Option<Stopped>) -> Header {
    let mut header = bare_header(&loaded.given, stopped);
    header.fingerprint = format!("{fingerprint:032x}");
    header.assuming = main_assumptions(loaded).join(", ");
    header.assumptions = all_assumptions(loaded);
    header.warnings.clone_from(&loaded.warnings);
    header
}

fn rounding(loaded: &Loaded) -> &'static str {
    rounding_name(loaded.code.rounding.unwrap_or_default())
}

fn stubs(loaded: &Loaded) -> impl Iterator<Item = &str> {
    let functions = loaded.project.program.functions.iter();
    functions.filter(|function| function.is_stub()).map(|function| function.name.as_str())
}

/// The conditions that are accepted one by one.
fn accepted(loaded: &Loaded) -> Vec<Condition> {
    loaded.condition_names().of(&loaded.accepted_by_name())
}

fn assumed(loaded: &Loaded) -> impl Iterator<Item = &UserAssumption> {
    loaded.assumptions.iter().filter(|stated| !stated.is_ensured())
}

fn main_assumptions(loaded: &Loaded) -> Vec<String> {
    let code = &loaded.code;
    let mut parts = Vec::new();
    parts.extend((!code.non_finite).then(|| "finite inputs".into()));
    parts.extend(match &Vec::from_iter(assumed(loaded))[..] {
        [] => None,
        [only] if only.shown.len() <= LONGEST_QUOTED => Some(format!("`{}`", only.shown)),
        all => Some(counted(all.len(), "stated assumption")),
    });
    let trusted: Vec<String> = code.trust.iter().map(ToString::to_string).collect();
    parts.extend((!trusted.is_empty()).then(|| format!("`--trust {}`", trusted.join(","))));
    let accepted = accepted(loaded).len();
    parts.extend((accepted > 0).then(|| counted(accepted, "accepted condition")));
    parts.push(rounding(loaded).into());
    parts.extend(code.flush_to_zero.then(|| "flush to zero".into()));
    parts.extend((!loaded.project.may_fuse).then(|| "no fused multiply-add".into()));
    parts
}

fn math_library(loaded: &Loaded) -> &'static str {
    match loaded.project.program.target.math_library {
        MathLibrary::Glibc => {
            "libm is glibc's: within 4 to 32 floats of the true result, with the flags of C's Annex F"
        }
        MathLibrary::Musl => "libm is musl's, within the error bounds and defects measured for it",
        MathLibrary::Newlib => {
            "libm is newlib's, within the error bounds and defects measured for it"
        }
        MathLibrary::Unknown => {
            "libm is not known, and is taken to do only what that of glibc, musl or newlib may do"
        }
    }
}

fn all_assumptions(loaded: &Loaded) -> Vec<String> {
    let code = &loaded.code;
    let either = |on: bool, yes: &'static str, no: &'static str| if on { yes } else { no };
    let general = [
        either(
            code.non_finite,
            "an input that is NaN is a quiet one",
            "inputs are finite: arguments, the data behind them, and what stubs give",
        ),
        rounding(loaded),
        either(
            code.flush_to_zero,
            "subnormal operands and results are flushed to zero",
            "gradual underflow, with tininess detected after rounding",
        ),
        either(
            loaded.project.may_fuse,
            "the compiler keeps the order of operations, but may fuse a product into a sum",
            "the compiler keeps the order of operations, and fuses no product into a sum",
        ),
        "each operation is rounded to its own type, with no excess precision",
        "signed integers wrap",
        math_library(loaded),
        "no undefined behaviour of memory: no write out of bounds, use after free or data race, \
         and no call through a pointer of the wrong type",
    ];
    let mut all: Vec<String> = general.map(str::to_owned).into();
    let triple = &loaded.project.program.target.triple;
    all.push(format!("types have the sizes of {triple}"));
    all.extend(code.setup.iter().map(|name| format!("`{name}` runs once, first")));
    all.extend(assumed(loaded).map(in_words));
    all.extend(code.trust.iter().map(|class| format!("trusted: {}", class.meaning())));
    all.extend(accepted(loaded).iter().map(|condition| format!("accepted: {}", condition.text)));
    all.extend(loaded.project.assumptions.iter().cloned());
    let results = either(code.non_finite, "any value", "any finite value");
    let mut stubs: Vec<&str> = stubs(loaded).collect();
    stubs.sort_unstable();
    all.extend(
        stubs
            .into_iter()
            .map(|name| format!("`{name}` has no body: it returns and writes {results}")),
    );
    all
}

fn in_words(stated: &UserAssumption) -> String {
    let expression = &stated.shown;
    match &stated.assumption.subject {
        Subject::Entries(None) => format!("`{expression}` at the start of each entry"),
        Subject::Entries(Some(name)) => format!("`{expression}` at the start of `{name}`"),
        Subject::Returns(_) => format!("`{expression}` at the return"),
        Subject::Stub(name) => format!("`{expression}` after each call of `{name}`"),
    }
}
