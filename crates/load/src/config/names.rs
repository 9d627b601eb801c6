//! Checking the names in a configuration against the code.

use std::ops::Range;

use anyhow::bail;
use floatproof_environment::{Acceptance, Subject, UnusedAssumption, most_similar, name_matches};
use floatproof_frontend::Project;
use glob::Pattern;

use super::accept::UserAcceptance;
use super::assumptions::UserAssumption;
use super::file::Config;
use crate::options::Code;

/// A name, or a glob of names.
pub(super) struct NamePattern(Pattern);

impl NamePattern {
    /// Text that is no glob, such as `operator[]`, stands for itself.
    pub fn new(text: &str) -> Self {
        let glob = Pattern::new(text).or_else(|_| Pattern::new(&Pattern::escape(text)));
        Self(glob.expect("escaped text is a glob"))
    }

    /// Whether it matches a name, with or without that name's namespaces.
    pub fn matches(&self, name: &str) -> bool {
        name_matches(&self.0, name, name)
    }
}

/// Collects what is to be said about names that the code lacks.
pub(crate) struct Unmatched<'a> {
    config: &'a Config,
    /// Whether the command line picks a part of the code, so that the name may be in the rest.
    narrowed: bool,
    /// Whether the file says what the code is, so that nothing else can hold the name.
    complete: bool,
    /// Whether the code is loaded for `accuracy`, whose results are no checks.
    pub(super) is_measuring: bool,
    pub warnings: Vec<String>,
}

impl<'a> Unmatched<'a> {
    pub fn new(config: &'a Config, given: &Code, is_measuring: bool) -> Self {
        let narrowed =
            !given.functions.is_empty() || config.lists_sources() && !given.sources.is_empty();
        Self {
            config,
            narrowed,
            complete: given.sources.is_empty(),
            is_measuring,
            warnings: Vec::new(),
        }
    }

    /// Notes a name that the code lacks. That is an error where it can only be a mistake.
    pub(super) fn note(
        &mut self,
        span: Range<usize>,
        reason: &str,
        similar: Option<&str>,
    ) -> anyhow::Result<()> {
        let error = self.config.error(span, suggesting(reason, similar));
        if !self.narrowed {
            if self.complete || similar.is_some() {
                return Err(error);
            }
            self.warnings.push(error.to_string());
        }
        Ok(())
    }

    /// Warns of something that has no effect, if all of the code is at hand to say so.
    pub(super) fn warn(&mut self, span: Range<usize>, reason: &str) {
        if !self.narrowed && self.complete {
            self.warnings.push(self.config.error(span, reason).to_string());
        }
    }

    /// Reports the assumptions that apply nowhere in the code.
    pub fn check(
        &mut self,
        project: &Project,
        assumptions: &[UserAssumption],
    ) -> anyhow::Result<()> {
        let functions = &project.program.functions;
        for UnusedAssumption { index, reason, similar } in &project.unused_assumptions {
            let (stated, similar) = (&assumptions[*index], similar.as_deref());
            let Some(span) = stated.span.clone() else {
                let option = if stated.is_ensured() { "--ensure" } else { "--assume" };
                bail!("{option} '{}': {}", stated.shown, suggesting(reason, similar));
            };
            let has_its_function = match &stated.assumption.subject {
                Subject::Entries(None) | Subject::Returns(None) => false,
                Subject::Entries(Some(pattern)) | Subject::Returns(Some(pattern)) => {
                    let pattern = NamePattern::new(pattern);
                    project.entries.iter().any(|&id| pattern.matches(&functions[id].name))
                }
                Subject::Stub(name) => functions.iter().any(|it| it.is_stub() && it.name == *name),
            };
            if has_its_function {
                return Err(self.config.error(span, suggesting(reason, similar)));
            }
            self.note(span, reason, similar)?;
        }
        Ok(())
    }

    /// Reports the accepted conditions that name nothing in the code.
    pub fn check_acceptances(
        &mut self,
        project: &Project,
        acceptances: &[UserAcceptance],
    ) -> anyhow::Result<()> {
        let (functions, globals) = (&project.program.functions, &project.program.globals);
        let written = || functions.iter().filter(|it| !it.is_generated());
        for UserAcceptance { acceptance, span } in
            project.unused_acceptances.iter().map(|&at| &acceptances[at])
        {
            let span = span.clone().unwrap_or_default();
            let (what, name, candidates): (_, _, Vec<&String>) = match acceptance {
                Acceptance::Separate { function, parameter } => {
                    let pattern = NamePattern::new(function);
                    let mut named = written()
                        .filter(|it| name_matches(&pattern.0, &it.name, &it.symbol))
                        .peekable();
                    if named.peek().is_some() {
                        let names = named.flat_map(|it| &it.source_parameters).map(|it| &*it.name);
                        let reason = format!("`{function}` has no parameter `{parameter}`");
                        return Err(self
                            .config
                            .error(span, suggesting(&reason, most_similar(parameter, names))));
                    }
                    ("has no function", function, written().map(|it| &it.name).collect())
                }
                Acceptance::SeparateGlobal(name) => {
                    ("uses no global", name, globals.iter().map(|it| &it.name).collect())
                }
                Acceptance::Owned(name) => {
                    let defined = globals.iter().filter(|it| it.initial.is_some());
                    ("defines and uses no global", name, defined.map(|it| &it.name).collect())
                }
                Acceptance::Stub(Some(name)) => {
                    let stubs = functions.iter().filter(|it| it.is_stub());
                    ("calls no stub", name, stubs.map(|it| &it.name).collect())
                }
                Acceptance::Class(_) | Acceptance::Stub(None) => continue,
            };
            let similar = most_similar(name, candidates.into_iter().map(String::as_str));
            self.note(span, &format!("the checked code {what} `{name}`"), similar)?;
        }
        Ok(())
    }
}

fn suggesting(reason: &str, similar: Option<&str>) -> String {
    similar.map_or(reason.into(), |similar| format!("{reason}; did you mean `{similar}`?"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_is_a_glob_or_else_plain_text() {
        let matches = |text, name| NamePattern::new(text).matches(name);
        assert!(matches("nav_*", "craft::nav_step") && !matches("nav_*", "step"));
        assert!(matches("operator[]", "Row::operator[]") && !matches("operator[]", "operator"));
        assert!(matches("a[1].c", "a[1].c") && matches("a**b", "a**b") && !matches("a**b", "axb"));
    }
}
