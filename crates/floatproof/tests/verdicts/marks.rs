//! The comments in which a case gives its options and its answers.
//!
//! A comment at the end of a line of code says what is true there:
//!
//! | Mark | Meaning |
//! |---|---|
//! | `expect: KIND` | a witness is found, and no engine alone proves it safe |
//! | `expect-safe: KIND` | it is proved |
//! | `expect-safe-if: KIND` | it is proved under conditions, and no engine proves it without |
//! | `never-safe: KIND` | no engine proves it; the check is there, unless an entry is skipped |
//! | `never-raises: KIND` | no witness is reported |
//!
//! A comment on a line of its own applies to the file:
//!
//! | Mark | Meaning |
//! |---|---|
//! | `expect-all-safe` | every check but underflow is proved |
//! | `expect-others-safe` | every check on a line without a mark is proved, and every mark has a check |
//! | `may-refuse` | an error in place of a report is a right answer too |
//! | `floatproof flags: ...` | options as for `floatproof check`, or `none` |
//! | `build: COMPILER ...` | the file's command in a compilation database |
//!
//! A mark that asks for a proof may end in `by ranges`, `by symbolic` or `by ranges and symbolic`.
//! Each of those engines must then give the proof alone.

use std::fmt;

use floatproof::report::Kind;

const LINE_MARKS: [(&str, Claim); 5] = [
    ("expect", Claim::Raises),
    ("expect-safe", Claim::Safe),
    ("expect-safe-if", Claim::SafeIf),
    ("never-safe", Claim::NeverSafe),
    ("never-raises", Claim::NeverRaises),
];
const FILE_MARKS: [&str; 5] =
    ["expect-all-safe", "expect-others-safe", "may-refuse", "floatproof flags", "build"];

/// The engines of one analysis.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engines {
    All,
    Ranges,
    Symbolic,
}

impl fmt::Display for Engines {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::All => "all engines",
            Self::Ranges => "ranges alone",
            Self::Symbolic => "symbolic alone",
        })
    }
}

/// What a mark says of its line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Claim {
    Raises,
    Safe,
    SafeIf,
    NeverSafe,
    NeverRaises,
}

/// A mark on one line.
pub struct Mark {
    pub line: u32,
    /// As the file spells it.
    pub text: String,
    pub claim: Claim,
    pub kind: Kind,
    /// The analyses that must give the proof, if it asks for one.
    pub proved_by: Vec<Engines>,
}

/// All that the comments of a file say.
#[derive(Default)]
pub struct Case {
    pub marks: Vec<Mark>,
    /// The analyses that must meet `expect-all-safe`; none if the file does not say it.
    pub all_safe_by: Vec<Engines>,
    /// The same for `expect-others-safe`.
    pub others_safe_by: Vec<Engines>,
    pub may_refuse: bool,
    pub flags: Vec<String>,
    pub build: Vec<String>,
}

impl Case {
    /// Reads the comments. An error starts with its line.
    pub fn parse(text: &str, is_fortran: bool) -> Result<Self, String> {
        let openers: &[&str] = if is_fortran { &["!"] } else { &["//", "/*"] };
        let mut case = Self::default();
        for (number, line) in (1..).zip(text.trim_start_matches('\u{feff}').lines()) {
            for (start, opener) in openers.iter().flat_map(|&opener| line.match_indices(opener)) {
                let rest = &line[start + opener.len()..];
                // Fortran may write `! // expect: KIND`.
                let rest =
                    rest.trim_start().strip_prefix("//").filter(|_| is_fortran).unwrap_or(rest);
                let comment = rest.split(opener).next().unwrap_or(rest);
                let comment = comment.split("*/").next().unwrap_or(comment).trim();
                let follows_code = !line[..start].trim().is_empty();
                case.read(number, comment, follows_code)
                    .map_err(|why| format!("{number}: {why}"))?;
            }
        }
        if case.marks.is_empty() && case.all_safe_by.is_empty() && case.others_safe_by.is_empty() {
            return Err("1: the file has no mark, so it tests nothing".into());
        }
        Ok(case)
    }

    fn read(&mut self, line: u32, comment: &str, follows_code: bool) -> Result<(), String> {
        let (head, argument) = comment.split_once(':').unwrap_or((comment, ""));
        let words = || shell_words::split(argument).map_err(|error| error.to_string());
        if let Some(&(_, claim)) = LINE_MARKS.iter().find(|(name, _)| *name == head) {
            if !follows_code {
                return Err(format!("`{head}` belongs at the end of a line of code"));
            }
            let (name, proved_by) = split_engines(argument.trim())?;
            let kind = kind(name).ok_or(format!("`{name}` is no kind"))?;
            if !matches!(claim, Claim::Safe | Claim::SafeIf) && proved_by.len() > 1 {
                return Err(format!("`{head}` asks for no proof, so it names no engine"));
            }
            self.marks.push(Mark { line, text: comment.into(), claim, kind, proved_by });
            return Ok(());
        }
        match head.split(" by ").next().unwrap_or(head) {
            name if FILE_MARKS.contains(&name) && follows_code => {
                return Err(format!("`{name}` belongs on a line of its own"));
            }
            "expect-all-safe" => self.all_safe_by = split_engines(comment)?.1,
            "expect-others-safe" => self.others_safe_by = split_engines(comment)?.1,
            "may-refuse" => self.may_refuse = true,
            "floatproof flags" if argument.trim() == "none" => {}
            "floatproof flags" => self.flags.extend(words()?),
            "build" => self.build = words()?,
            name if resembles_a_mark(name, argument) => {
                return Err(format!("`{comment}` is no mark"));
            }
            _ => {}
        }
        Ok(())
    }
}

fn kind(name: &str) -> Option<Kind> {
    Kind::ALL.iter().copied().find(|kind| kind.to_string() == name)
}

/// The text before ` by `, and the analyses that must give a proof.
fn split_engines(text: &str) -> Result<(&str, Vec<Engines>), String> {
    let Some((before, names)) = text.split_once(" by ") else {
        return Ok((text, vec![Engines::All]));
    };
    let alone = names.split(" and ").map(|name| match name {
        "ranges" => Ok(Engines::Ranges),
        "symbolic" => Ok(Engines::Symbolic),
        _ => Err(format!("`{name}` is no proving engine; use ranges or symbolic")),
    });
    Ok((before, [Ok(Engines::All)].into_iter().chain(alone).collect::<Result<_, _>>()?))
}

/// Whether a comment that is no mark was probably meant as one.
fn resembles_a_mark(head: &str, argument: &str) -> bool {
    let head = head.trim().to_lowercase();
    let first_word = head.split(' ').next().unwrap_or_default();
    let mut names = LINE_MARKS.iter().map(|(name, _)| name).chain(&FILE_MARKS);
    let is_near = |name: &&str| {
        strsim::damerau_levenshtein(name, &head) <= name.len().min(12) / 3
            || name.contains('-') && strsim::damerau_levenshtein(name, first_word) <= 2
    };
    let ends_in_kind = |text: &str| text.split(' ').next_back().and_then(kind).is_some();
    names.any(is_near)
        || first_word.starts_with("expect-")
        || first_word == "expect" && ends_in_kind(&head)
        || head.split(' ').count() <= 2 && kind(argument.trim()).is_some()
}
