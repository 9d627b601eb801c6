//! The notes on what is safe only under conditions.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::{BOLD, Detail, printable, push_line};
use crate::condition::{accept_with, all_of};
use crate::{Check, Condition, Earlier, Report, Standing, counted};

/// Without `--all`, the most notes, and the most conditions in one.
const NOTES_SHOWN: usize = 3;
const CONDITIONS_SHOWN: usize = 3;

/// What a note counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Unit {
    Operation,
    /// A check whose operation has another check that stands worse.
    Check,
}

/// All that is safe under the same conditions.
struct Note<'a> {
    unit: Unit,
    conditions: BTreeSet<&'a Condition>,
    /// The conditional checks of each unit.
    members: Vec<Vec<&'a Check>>,
}

/// One note for each set of conditions, the one that proves most first.
pub(super) fn push_conditions(out: &mut String, report: &Report, detail: Detail) {
    let in_full = detail.all || detail.unproved;
    let mut notes = notes(report, detail);
    notes.retain(|note| in_full || note.unit == Unit::Operation);
    let (shown, rest) =
        notes.split_at(notes.len().min(if in_full { usize::MAX } else { NOTES_SHOWN }));
    shown.iter().for_each(|note| push_note(out, note, in_full));
    if !rest.is_empty() {
        let operations = are(rest.iter().map(|note| note.members.len()).sum(), "more operation");
        let text = format!("{operations} safe under other conditions (--all)\n");
        push_line(out, BOLD, "note[safe-if]", &text);
    }
}

fn notes(report: &Report, detail: Detail) -> Vec<Note<'_>> {
    let is_shown = |check: &&Check| {
        check.standing() == Standing::Conditional && (detail.all || check.lacks_proof())
    };
    let mut groups: BTreeMap<_, Vec<Vec<&Check>>> = BTreeMap::new();
    for operation in report.operations() {
        let checks: Vec<&Check> = operation.iter().filter(is_shown).collect();
        let (unit, members) = match operation.iter().map(Check::standing).min() {
            _ if checks.is_empty() => continue,
            Some(Standing::Conditional) => (Unit::Operation, vec![checks]),
            _ => (Unit::Check, checks.into_iter().map(|check| vec![check]).collect()),
        };
        for member in members {
            let needing =
                if unit == Unit::Operation { operation } else { std::slice::from_ref(member[0]) };
            let needing = needing.iter().filter(|it| it.standing() == Standing::Conditional);
            let conditions: BTreeSet<&Condition> = needing.flat_map(|it| &it.safe_if).collect();
            groups.entry((unit, conditions)).or_default().push(member);
        }
    }
    let note = |((unit, conditions), members)| Note { unit, conditions, members };
    let mut notes: Vec<Note> = groups.into_iter().map(note).collect();
    notes.sort_by_key(|note| (note.unit, Reverse(note.members.len()), note.conditions.len()));
    notes
}

fn push_note(out: &mut String, note: &Note, in_full: bool) {
    let most = if in_full { usize::MAX } else { CONDITIONS_SHOWN };
    let shown = || note.conditions.iter().copied().take(most);
    let noun = if note.unit == Unit::Operation { "operation" } else { "check" };
    let mut title = format!("{} safe if {}", are(note.members.len(), noun), all_of(shown()));
    if note.conditions.len() > most {
        let more = counted(note.conditions.len() - most, "more condition");
        let _ = write!(title, "; and under {more} (--all)");
    }
    push_line(out, BOLD, "note[safe-if]", &title);
    for condition in shown() {
        let _ = writeln!(out, "  = {}", printable(&accept_with(condition)).replace('\n', "\n    "));
    }
    for checks in note.members.iter().filter(|_| in_full) {
        let kinds: Vec<String> = checks.iter().map(|check| check.kind.to_string()).collect();
        let line =
            format!("{}: {} in `{}`", checks[0].place, kinds.join(", "), checks[0].operation);
        let is_lost = checks.iter().any(|check| check.baseline == Some(Earlier::Safe));
        let remark = if is_lost { " (the baseline proved it)" } else { "" };
        let _ = writeln!(out, "  {}{remark}", printable(&line));
    }
    out.push('\n');
}

/// `1 check is`, `2 checks are`.
fn are(count: usize, noun: &str) -> String {
    format!("{} {}", counted(count, noun), if count == 1 { "is" } else { "are" })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Kind;
    use crate::samples::*;

    fn text(checks: Vec<Check>, detail: Detail) -> String {
        let mut out = String::new();
        push_conditions(&mut out, &report(checks), detail);
        anstream::adapter::strip_str(&out).to_string()
    }

    #[test]
    fn the_conditions_that_prove_most_come_first_and_the_rest_are_counted() {
        let names = ["a", "b", "c", "d", "e", "e"];
        let checks = (1..).zip(names).map(|(line, name)| conditional(line, &[name])).collect();
        let text = text(checks, Detail::default());
        let first = "note[safe-if]: 2 operations are safe if only the checked code writes `e`
  = accept with: [[accept]]
                 owned = [\"e\"]\n\n";
        assert!(text.starts_with(first), "{text}");
        assert!(text.ends_with("2 more operations are safe under other conditions (--all)\n\n"));
    }

    #[test]
    fn an_operation_that_fails_in_another_way_is_not_called_safe() {
        let checks = || vec![conditional(1, &["a"]), check(1, Kind::Overflow, raises(true))];
        assert_eq!(text(checks(), Detail::default()), "");
        let text = text(checks(), Detail { unproved: true, ..Detail::default() });
        assert!(
            text.contains("1 check is safe if") && text.contains("f.c:1:12: invalid in `sqrt`")
        );
    }
}
