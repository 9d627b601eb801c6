//! Holding the reports on a case to its marks.

use std::path::Path;

use anyhow::{bail, ensure};
use floatproof::report::{Check, EntryStatus, Kind, Report, Verdict};
use floatproof_frontend::{Error, Language};
use floatproof_load::program_kind;

use crate::marks::{Case, Claim, Engines, Mark};
use crate::run::{Options, analyse, load};

/// The verdict on some checks together: the greatest of theirs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Answer {
    NoCheck,
    Safe,
    SafeIf,
    Bounded,
    Unknown,
    Raises,
}

impl Answer {
    fn of(check: &Check) -> Self {
        match check.verdict {
            Verdict::Safe { .. } => Self::Safe,
            Verdict::Unknown(_) if !check.safe_if.is_empty() => Self::SafeIf,
            Verdict::Bounded { .. } => Self::Bounded,
            Verdict::Unknown(_) => Self::Unknown,
            Verdict::Raises(_) => Self::Raises,
        }
    }

    fn name(self) -> &'static str {
        ["no check", "safe", "conditional", "bounded", "unknown", "raises"][self as usize]
    }
}

/// Runs one case. The error has a line for each mark that an analysis does not meet.
pub fn test_file(path: &Path) -> Result<(), String> {
    let name = path.display();
    let language = Language::of(path).ok_or(format!("{name} is no source file"))?;
    let bytes = std::fs::read(path).map_err(|error| format!("{name}: {error}"))?;
    let case = Case::parse(&String::from_utf8_lossy(&bytes), language == Language::Fortran);
    let case = case.map_err(|error| format!("{name}:{error}"))?;
    let failures = failures(path, &case).map_err(|error| format!("{name}: {error:#}"))?;
    if failures.is_empty() { Ok(()) } else { Err(failures.join("\n")) }
}

fn failures(path: &Path, case: &Case) -> anyhow::Result<Vec<String>> {
    let options = Options::of(case)?;
    for Mark { line, kind, .. } in &case.marks {
        let is_selected = options.kinds().contains(program_kind(*kind));
        ensure!(is_selected, "line {line} is marked for {kind}, which --kinds does not select");
    }
    let loaded = match load(path, case, &options) {
        Ok(loaded) => loaded,
        Err(error) if matches!(error.downcast_ref(), Some(Error::NoCompiler { .. })) => {
            bail!(error)
        }
        Err(_) if case.may_refuse => return Ok(Vec::new()),
        Err(error) => bail!(error),
    };
    let mut failures = Vec::new();
    for engines in [Engines::All, Engines::Ranges, Engines::Symbolic] {
        let report = analyse(&loaded, case, &options, engines)?;
        failures.extend(Judge { path, case, report: &report, engines }.failures());
    }
    Ok(failures)
}

struct Judge<'a> {
    path: &'a Path,
    case: &'a Case,
    report: &'a Report,
    engines: Engines,
}

impl Judge<'_> {
    fn failures(&self) -> Vec<String> {
        let Self { case, report, engines, .. } = *self;
        let mut failures = Vec::new();
        for mark in &case.marks {
            let marked = |check: &&Check| self.is_on_line(check, mark) && check.kind == mark.kind;
            let checks = || report.checks.iter().filter(marked);
            let answer = checks().map(Answer::of).max().unwrap_or(Answer::NoCheck);
            let has_proofs = checks().all(|it| it.verdict.is_safe() || !it.safe_if.is_empty());
            if !self.meets(mark, answer, has_proofs) {
                let (file, Mark { line, text, .. }) = (self.path.display(), mark);
                failures
                    .push(format!("{file}:{line}: {engines}: {}, against `{text}`", answer.name()));
            }
        }
        if case.all_safe_by.contains(&engines) {
            failures
                .extend(self.unproved("expect-all-safe", |check| check.kind != Kind::Underflow));
        }
        if case.others_safe_by.contains(&engines) {
            let is_unmarked =
                |check: &Check| !case.marks.iter().any(|it| self.is_on_line(check, it));
            failures.extend(self.unproved("expect-others-safe", is_unmarked));
        }
        failures
    }

    fn is_on_line(&self, check: &Check, mark: &Mark) -> bool {
        check.place.line == mark.line
            && Path::new(&check.place.file).file_name() == self.path.file_name()
    }

    /// `has_proofs` says whether each marked check is proved, under conditions or without.
    fn meets(&self, mark: &Mark, answer: Answer, has_proofs: bool) -> bool {
        let is_skipped =
            self.report.header.entries.iter().any(|it| it.status != EntryStatus::Analysed);
        let may_lack_check = is_skipped && self.case.others_safe_by.is_empty();
        match (mark.claim, self.engines) {
            (Claim::Raises, Engines::All) => answer == Answer::Raises,
            (Claim::Raises | Claim::NeverSafe, _) => {
                answer > Answer::Safe || answer == Answer::NoCheck && may_lack_check
            }
            (Claim::Safe, _) => answer == Answer::Safe || !mark.proved_by.contains(&self.engines),
            (Claim::SafeIf, _) => {
                answer > Answer::Safe && (has_proofs || !mark.proved_by.contains(&self.engines))
            }
            (Claim::NeverRaises, _) => answer != Answer::Raises || self.engines != Engines::All,
        }
    }

    /// A failure for each check that `mark` covers and that is not proved.
    fn unproved(&self, mark: &str, covers: impl Fn(&Check) -> bool) -> Vec<String> {
        let (checks, engines) = (&self.report.checks, self.engines);
        if checks.is_empty() {
            return vec![format!("{}: {engines}: no check, against `{mark}`", self.path.display())];
        }
        let open = checks.iter().filter(|check| covers(check) && !check.verdict.is_safe());
        let failure = |check: &Check| {
            let answer = Answer::of(check).name();
            format!("{}: {engines}: {answer} for {}, against `{mark}`", check.place, check.kind)
        };
        open.map(failure).collect()
    }
}
