//! Exceptions that the user accepts, in the configuration or in a comment.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use anyhow::anyhow;
use floatproof_program::{Check, Kinds, SiteId};
use floatproof_report::{SourceFile, Sources};
use serde::Deserialize;

use super::names::{Unmatched, matches};
use super::{Config, KindNames};
use crate::describe::check_id;
use crate::load::Loaded;
use crate::options;

const MARKER: &str = "floatproof-ignore";

/// The reason for each suppressed check.
pub(crate) type Suppressions = BTreeMap<Check, String>;

/// One `[[suppress]]`. A check must match all that it gives.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Suppression {
    id: Option<String>,
    file: Option<String>,
    function: Option<String>,
    line: Option<u32>,
    kinds: Option<KindNames>,
    reason: String,
}

/// The checks that the configuration or a comment suppresses.
pub(crate) fn suppressions(
    loaded: &Loaded,
    config: &Config,
    sources: &Sources,
    unmatched: &mut Unmatched<'_>,
) -> anyhow::Result<Suppressions> {
    let mut found = Suppressions::new();
    let sites = &loaded.project.program.sites;
    let mut add = |site, kinds: Kinds, reason: &str| {
        found.extend(kinds.iter().map(|kind| (Check { site, kind }, reason.to_owned())));
    };
    for spanned in &config.content.suppress {
        let rule = spanned.get_ref();
        rule.validate().map_err(|message| config.error(spanned.span(), message))?;
        for site in sites.ids() {
            add(site, rule.kinds_at(loaded, &config.folder, site), &rule.reason);
        }
        let functions = || loaded.project.program.functions.iter().map(|it| it.name.as_str());
        if let Some(pattern) = &rule.function
            && !functions().any(|name| matches(pattern, name))
        {
            let reason = format!("no function is called `{pattern}`");
            unmatched.note(spanned.span(), &reason, options::most_similar(pattern, functions()))?;
        }
    }
    let mut comments = HashMap::new();
    for (id, site) in sites.enumerated() {
        if let Entry::Vacant(slot) = comments.entry(site.position.file) {
            let name = loaded.place(site.position).file;
            let read = read_comments(&sources.file(&name));
            let read = read.map_err(|(line, message)| anyhow!("{name}:{line}: {message}"))?;
            slot.insert(read);
        }
        for (kinds, reason) in
            comments[&site.position.file].get(&site.position.line).into_iter().flatten()
        {
            add(id, *kinds & site.kinds, reason);
        }
    }
    Ok(found)
}

impl Suppression {
    fn validate(&self) -> Result<(), &'static str> {
        if self.reason.trim().is_empty() {
            Err("a suppression needs a `reason`")
        } else if self.id.is_none() && self.file.is_none() && self.function.is_none() {
            Err("a suppression needs an `id`, a `file` or a `function`")
        } else {
            Ok(())
        }
    }

    fn kinds_at(&self, loaded: &Loaded, folder: &Path, id: SiteId) -> Kinds {
        let program = &loaded.project.program;
        let site = &program.sites[id];
        let in_file = |pattern: &String| {
            let path = &program.files[site.position.file];
            let inside = path.strip_prefix(folder).unwrap_or(path);
            let pattern = pattern.trim_start_matches("./");
            path.ends_with(pattern) || matches(pattern, &inside.to_string_lossy())
        };
        let is_here = self.line.is_none_or(|line| line == site.position.line)
            && self.function.as_ref().is_none_or(|pattern| matches(pattern, &site.function))
            && self.file.as_ref().is_none_or(in_file);
        let kinds = self.kinds.map_or(site.kinds, |kinds| kinds.0 & site.kinds).when(is_here);
        let has_id = |&kind: &_| {
            self.id.as_ref().is_none_or(|it| *it == check_id(loaded.site_ids[id], kind))
        };
        kinds.iter().filter(has_id).collect()
    }
}

type Comments = HashMap<u32, Vec<(Kinds, String)>>;

/// The comments by the line that they apply to: their own if it has code, else the next that has.
fn read_comments(file: &SourceFile) -> Result<Comments, (u32, String)> {
    let (mut comments, mut pending) = (Comments::new(), Vec::new());
    for (number, line) in file.lines() {
        let openers = ["//", "/*", "!"];
        if let Some((before, after)) = line.split_once(MARKER)
            && openers.iter().any(|opener| before.trim_end().ends_with(opener))
        {
            pending.push(read_comment(after).map_err(|message| (number, message))?);
        }
        let start = line.trim_start();
        let has_code = match start.strip_prefix("/*") {
            Some(rest) => rest.split_once("*/").is_some_and(|(_, code)| !code.trim().is_empty()),
            None => !(start.is_empty() || start.starts_with("//") || start.starts_with("! ")),
        };
        if has_code && !pending.is_empty() {
            comments.insert(number, std::mem::take(&mut pending));
        }
    }
    Ok(comments)
}

/// Reads what follows the marker: `(KINDS): REASON` or `: REASON`.
fn read_comment(text: &str) -> Result<(Kinds, String), String> {
    let usage = || format!("write a suppression as `{MARKER}(overflow): the reason`");
    let text = text.split("*/").next().unwrap_or_default();
    let (list, reason) = text.split_once(':').ok_or_else(usage)?;
    let names = match list.trim() {
        "" => "all",
        list => list.strip_prefix('(').and_then(|it| it.strip_suffix(')')).ok_or_else(usage)?,
    };
    let add = |all, name| Ok::<_, String>(all | options::kinds(name)?);
    let kinds = names.split(',').try_fold(Kinds::NONE, add)?;
    if reason.trim().is_empty() { Err(usage()) } else { Ok((kinds, reason.trim().into())) }
}

#[cfg(test)]
mod tests {
    use floatproof_program::Kind;

    use super::*;

    fn comments(text: &str) -> Result<Comments, (u32, String)> {
        let sources = Sources::default();
        sources.insert("f.c", text);
        read_comments(&sources.file("f.c"))
    }

    #[test]
    fn a_comment_applies_to_its_own_line_or_to_the_next_with_code() {
        let found = comments(
            "a = x * x; // floatproof-ignore(overflow): clamped below\n\
             /* floatproof-ignore: all of it */\n\
             // more words\n\
             b = 1 / x;\n\
             puts(\"floatproof-ignore\");\n",
        );
        let expected = [
            (1, vec![(Kind::Overflow.into(), "clamped below".into())]),
            (4, vec![(Kinds::ALL, "all of it".into())]),
        ];
        assert_eq!(found, Ok(expected.into()));
    }

    #[test]
    fn a_comment_needs_a_reason_and_real_kinds() {
        assert!(comments("\n// floatproof-ignore(overflow)").unwrap_err().1.contains("reason"));
        let (line, message) = comments("\n// floatproof-ignore(overflw): x").unwrap_err();
        assert_eq!((line, &*message), (2, "`overflw` is no kind; did you mean `overflow`?"));
    }
}
