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
        forged: Vec::new(),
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
        safe_if: Vec::new(),
        in_shard: None,
        in_shard_safe_if: Vec::new(),
        suppressed: None,
        baseline: None,
    }
}

/// A check that is safe if these globals are owned.
pub fn conditional(line: u32, globals: &[&str]) -> Check {
    let owned = |name: &&str| {
        let text = format!("only the checked code writes `{name}`");
        Condition::new(ConditionClass::Owned, text, format!("[[accept]]\nowned = [\"{name}\"]"))
    };
    let open = check(line, Kind::Invalid, Verdict::Unknown(OpenReason::Conditional.into()));
    Check { safe_if: globals.iter().map(owned).collect(), ..open }
}

pub fn report(checks: Vec<Check>) -> Report {
    let header = Header { schema: SCHEMA, assuming: "finite inputs".into(), ..Header::default() };
    Report { header, checks }
}
