//! Small reports for this crate's tests.

use crate::*;

pub const SAFE: Verdict = Verdict::Safe { unreachable: false };

pub fn raises(ordinary: bool) -> Verdict {
    Verdict::Raises(Box::new(Finding {
        confirmed: Confirmed::Native,
        ordinary,
        escapes: true,
        avoidable: None,
        message: "sqrt(-1) is NaN".into(),
        cause: "argument is negative".into(),
        notes: vec!["the NaN reaches a result".into()],
        rests_on: Vec::new(),
        witness: Witness { function: "f".into(), text: "f(x = -1)".into(), ..Witness::default() },
    }))
}

pub fn check(line: u32, kind: Kind, verdict: Verdict) -> Check {
    Check {
        id: format!("{line:06x}{:06x}", kind as u32),
        place: Place { file: "f.c".into(), line, column: 12 },
        ordinal: 0,
        function: "f".into(),
        operation: "sqrt".into(),
        kind,
        verdict,
        in_shard: None,
        suppressed: None,
        baseline: None,
    }
}

pub fn report(checks: Vec<Check>) -> Report {
    let header = Header { schema: SCHEMA, assuming: "finite inputs".into(), ..Header::default() };
    Report { header, checks }
}
