//! Small reports for this crate's tests.

use crate::*;

pub const SAFE: Verdict = Verdict::Safe { unreachable: false };

pub fn finding() -> Finding {
    let witness = Witness { function: "f".into(), text: "f(x = -1)".into(), ..Witness::default() };
    Finding {
        ordinary: true,
        escapes: true,
        message: "sqrt(-1) is NaN".into(),
        cause: "argument is negative".into(),
        notes: vec!["the NaN reaches a result".into()],
        ..Finding::new(witness, Confirmed::Native)
    }
}

pub fn raises(ordinary: bool) -> Verdict {
    Verdict::Raises(Box::new(Finding { ordinary, ..finding() }))
}

pub fn near_miss() -> Verdict {
    Verdict::Raises(Box::new(Finding { avoidable: Some(Some(true)), ..finding() }))
}

pub fn forged() -> Verdict {
    Verdict::Raises(Box::new(Finding { forged: vec!["sets `g`".into()], ..finding() }))
}

pub fn check(line: u32, kind: Kind, verdict: Verdict) -> Check {
    let place = Place { file: "f.c".into(), line, column: 12 };
    let id = format!("{line:06x}{:06x}", kind as u32);
    Check { function: "f".into(), operation: "sqrt".into(), ..Check::new(id, place, kind, verdict) }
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
