//! The kinds of exception, as options, programs and reports name them.

use floatproof_environment::most_similar;
use floatproof_program::{Kind, Kinds};
use floatproof_report as report;

/// Reads one kind, `default` or `all`.
pub fn parse_kinds(text: &str) -> Result<Kinds, String> {
    let names = Kind::ALL.map(Kind::name);
    match (text.trim(), Kind::ALL.into_iter().find(|kind| kind.name() == text.trim())) {
        (_, Some(kind)) => Ok(kind.into()),
        ("all", _) => Ok(Kinds::ALL),
        ("default", _) => Ok(Kinds::DEFAULT),
        (text, None) => Err(match most_similar(text, names) {
            Some(name) => format!("`{text}` is no kind; did you mean `{name}`?"),
            None => format!("`{text}` is no kind; use all, default, {}", names.join(", ")),
        }),
    }
}

/// What a suppression is about: kinds of exception, and the losses that `accuracy` finds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Faults {
    pub kinds: Kinds,
    pub unstable: bool,
}

impl Faults {
    /// Reads the names of kinds, and `unstable`.
    pub fn parse<'a>(mut names: impl Iterator<Item = &'a str>) -> Result<Self, String> {
        names.try_fold(Self::default(), |all, name| match name.trim() {
            "unstable" => Ok(Self { unstable: true, ..all }),
            name => Ok(Self {
                kinds: all.kinds | parse_kinds(name)?,
                unstable: all.unstable || name == "all",
            }),
        })
    }
}

/// A report's kind as the program's. The two crates list the kinds in the same order.
pub fn program_kind(kind: report::Kind) -> Kind {
    Kind::ALL[kind as usize]
}

/// The reverse of [`program_kind`].
pub fn report_kind(kind: Kind) -> report::Kind {
    report::Kind::ALL[kind as usize]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn kinds_keep_their_names() {
        for &kind in report::Kind::ALL {
            assert_eq!(program_kind(kind).name(), kind.to_string());
            assert_eq!(report_kind(program_kind(kind)), kind);
        }
    }
}
