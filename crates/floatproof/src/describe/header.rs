//! What a report says about its run, and what its proofs assume.

use floatproof_frontend::Subject;
use floatproof_report::{Header, SCHEMA, Stopped};

use crate::budget::Budget;
use crate::config::Promise;
use crate::digest::Digests;
use crate::load::Loaded;
use crate::options::{Code, Rounding};

/// A longer condition is only counted in the summary's last line.
const LONGEST_QUOTED: usize = 40;

/// The header of an empty, partial report, if `error` says only that the run ended while the code
/// was compiled. Any other error is given back.
pub(crate) fn header_without_code(given: &Code, error: anyhow::Error) -> anyhow::Result<Header> {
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

impl Loaded {
    /// The header of a report on this code, so far without entries.
    pub fn header(&self, budget: &Budget, digests: &Digests) -> Header {
        let mut header = bare_header(&self.given, budget.stopped());
        header.fingerprint = format!("{:032x}", digests.fingerprint());
        header.assuming = self.main_assumptions().join(", ");
        header.assumptions = self.all_assumptions();
        header.warnings.clone_from(&self.warnings);
        header
    }

    fn rounding(&self) -> &'static str {
        match self.code.rounding.unwrap_or_default() {
            Rounding::Nearest => "round to nearest",
            Rounding::Up => "round up",
            Rounding::Down => "round down",
            Rounding::Zero => "round toward zero",
        }
    }

    fn stubs(&self) -> impl Iterator<Item = &str> {
        let functions = self.project.program.functions.iter();
        functions.filter(|function| function.body.is_none()).map(|function| function.name.as_str())
    }

    fn main_assumptions(&self) -> Vec<String> {
        let code = &self.code;
        let mut parts = Vec::new();
        parts.extend((!code.non_finite).then(|| "finite inputs".into()));
        parts.extend(match &self.promises[..] {
            [] => None,
            [only] if only.shown.len() <= LONGEST_QUOTED => Some(format!("`{}`", only.shown)),
            all => Some(floatproof_report::counted(all.len(), "stated condition")),
        });
        parts.push(self.rounding().into());
        parts.extend(code.flush_to_zero.then(|| "flush to zero".into()));
        parts.extend((!code.fma).then(|| "no fused multiply-add".into()));
        parts
    }

    fn all_assumptions(&self) -> Vec<String> {
        let code = &self.code;
        let either = |on: bool, yes: &'static str, no: &'static str| if on { yes } else { no };
        let general = [
            either(code.non_finite, "an input that is NaN is a quiet one", "inputs are finite"),
            self.rounding(),
            either(
                code.flush_to_zero,
                "subnormal operands and results are flushed to zero",
                "gradual underflow, with tininess detected after rounding",
            ),
            either(
                code.fma,
                "the compiler keeps the order of operations, but may fuse a product into a sum",
                "the compiler keeps the order of operations, and fuses no product into a sum",
            ),
            "each operation is rounded to its own type, with no excess precision",
            "signed integers wrap",
            "libm is within 4 to 32 floats of the true result, and raises the flags of C's Annex F",
            "pointer parameters lead to valid objects, each separate from all others",
            "pointers that stubs return lead to separate objects; uninitialised ones lead to none",
            "statics are written only by setup, by the entries and by their callbacks",
            "one thread, no write out of bounds, and no call through a pointer of the wrong type",
        ];
        let mut all: Vec<String> = general.map(str::to_owned).into();
        let triple = &self.project.program.target.triple;
        all.push(format!("types have the sizes of {triple}"));
        all.extend(code.setup.iter().map(|name| format!("`{name}` runs once, first")));
        all.extend(self.promises.iter().map(stated));
        all.extend(self.project.assumptions.iter().cloned());
        let results = either(code.non_finite, "any value", "any finite value");
        let mut stubs: Vec<&str> = self.stubs().collect();
        stubs.sort_unstable();
        all.extend(stubs.into_iter().map(|name| {
            format!(
                "`{name}` has no body: it returns {results}, and writes only through its \
                 arguments and to external globals"
            )
        }));
        all
    }
}

fn stated(promise: &Promise) -> String {
    let expression = &promise.shown;
    match &promise.assumption.subject {
        Subject::Entries(None) => format!("`{expression}` at the start of each entry"),
        Subject::Entries(Some(name)) => format!("`{expression}` at the start of `{name}`"),
        Subject::Stub(name) => format!("`{expression}` after each call of `{name}`"),
    }
}
