//! Checking the names in a configuration against the code.

use std::ops::Range;

use floatproof_frontend::{Project, Subject};
use floatproof_program::Function;
use glob::Pattern;

use super::{Config, Promise};
use crate::options::{Code, most_similar};

/// Whether a pattern matches a function's name, with or without its namespaces.
pub(super) fn matches(pattern: &str, name: &str) -> bool {
    let glob = Pattern::new(pattern).ok();
    let tails = name.match_indices("::").map(|(at, _)| &name[at + 2..]);
    let mut names = [name].into_iter().chain(tails);
    names.any(|name| name == pattern || glob.as_ref().is_some_and(|glob| glob.matches(name)))
}

/// Collects what is to be said about names that the code lacks.
pub(crate) struct Unmatched<'a> {
    config: &'a Config,
    /// Whether the command line picks a part of the code, so that the name may be in the rest.
    narrowed: bool,
    /// Whether the file says what the code is, so that nothing else can hold the name.
    complete: bool,
    pub warnings: Vec<String>,
}

impl<'a> Unmatched<'a> {
    pub fn new(config: &'a Config, given: &Code) -> Self {
        let lists_code = !config.content.sources.is_empty() || config.content.database.is_some();
        let narrowed = !given.functions.is_empty() || lists_code && !given.sources.is_empty();
        Self { config, narrowed, complete: given.sources.is_empty(), warnings: Vec::new() }
    }

    /// Notes that `name` is none of `known`. That is an error where it can only be a mistake.
    pub(super) fn note<'n>(
        &mut self,
        span: Range<usize>,
        what: &str,
        name: &str,
        known: impl IntoIterator<Item = &'n str>,
    ) -> anyhow::Result<()> {
        let similar = most_similar(name, known);
        let error = self.config.error(span, unknown(what, name, similar));
        if !self.narrowed {
            if self.complete || similar.is_some() {
                return Err(error);
            }
            self.warnings.push(error.to_string());
        }
        Ok(())
    }

    /// Checks the names of functions, stubs, parameters and globals.
    pub fn check(&mut self, project: &Project, promises: &[Promise]) -> anyhow::Result<()> {
        let (content, program) = (&self.config.content, &project.program);
        let entries = || project.entries.iter().map(|&id| &program.functions[id]);
        let stubs = || program.functions.iter().filter(|function| function.body.is_none());
        let globals = || program.globals.iter().map(|global| global.name.as_str());
        for name in content.functions.keys() {
            if !entries().any(|entry| matches(name.get_ref(), &entry.name)) {
                self.note(name.span(), "entry", name.get_ref(), entries().map(name_of))?;
            }
        }
        for name in content.stubs.keys() {
            if !stubs().any(|stub| matches(name.get_ref(), &stub.name)) {
                let what = "called function without a body";
                self.note(name.span(), what, name.get_ref(), stubs().map(name_of))?;
            }
        }
        for promise in promises {
            let (Some(name), Some(span)) = (&promise.variable, &promise.span) else { continue };
            if globals().any(|global| matches(name, global)) {
                continue;
            }
            match &promise.assumption.subject {
                Subject::Entries(None) => self.note(span.clone(), "global", name, globals())?,
                Subject::Entries(Some(pattern)) => {
                    let chosen = || entries().filter(|entry| matches(pattern, &entry.name));
                    let parameters = || chosen().flat_map(|entry| &entry.source_parameters);
                    let known = || parameters().map(|parameter| parameter.name.as_str());
                    if chosen().next().is_some() && !known().any(|known| known == name) {
                        let what = format!("parameter of `{pattern}`");
                        let message = unknown(&what, name, most_similar(name, known()));
                        return Err(self.config.error(span.clone(), message));
                    }
                }
                Subject::Stub(_)
                    if most_similar(name, ["result"]).is_some() && name != "result" =>
                {
                    let message = unknown("key", name, Some("result"));
                    return Err(self.config.error(span.clone(), message));
                }
                Subject::Stub(_) => {}
            }
        }
        Ok(())
    }
}

fn name_of(function: &Function) -> &str {
    &function.name
}

fn unknown(what: &str, name: &str, similar: Option<&str>) -> String {
    match similar {
        Some(similar) => format!("`{name}` is no {what}; did you mean `{similar}`?"),
        None => format!("`{name}` is no {what} in this code"),
    }
}
