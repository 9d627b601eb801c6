//! Exceptions that the user accepts, in the configuration or in a comment.

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, HashMap};

use floatproof_environment::most_similar;
use floatproof_program::{Check, Kind, Position, Program, Site};
use floatproof_report::Sources;
use toml::Spanned;

use super::comments::comments_of;
use super::file::{Config, Suppression};
use super::names::{NamePattern, Unmatched};
use crate::ids::CheckIds;
use crate::places::FileNames;

/// The reason for each suppressed check.
pub type Suppressions = BTreeMap<Check, String>;

/// The checks that the configuration or a comment suppresses.
pub(crate) fn suppressions(
    program: &Program,
    files: &FileNames,
    ids: &CheckIds,
    config: &Config,
    sources: &Sources,
    unmatched: &mut Unmatched<'_>,
) -> anyhow::Result<Suppressions> {
    let mut found = configured(program, ids, config, unmatched)?;
    let mut comments = HashMap::new();
    for (id, site) in program.sites.enumerated() {
        let by_line = match comments.entry(site.position.file) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(slot) => {
                slot.insert(comments_of(sources, &files.place(site.position).file)?)
            }
        };
        for (faults, reason) in by_line.get(&site.position.line).into_iter().flatten() {
            let kinds = (faults.kinds & site.kinds).iter();
            found.extend(kinds.map(|kind| (Check { site: id, kind }, reason.clone())));
        }
    }
    Ok(found)
}

fn configured(
    program: &Program,
    ids: &CheckIds,
    config: &Config,
    unmatched: &mut Unmatched<'_>,
) -> anyhow::Result<Suppressions> {
    let rules = &config.content.suppress;
    let mut found = Suppressions::new();
    if rules.is_empty() {
        return Ok(found);
    }
    let sites = program.sites.enumerated();
    let checks: Vec<Check> = sites
        .flat_map(|(site, it)| it.kinds.iter().map(move |kind| Check { site, kind }))
        .collect();
    let by_id: HashMap<String, Check> = checks.iter().map(|&it| (ids.of(it), it)).collect();
    for spanned in rules {
        let rule = spanned.get_ref();
        rule.validate().map_err(|message| config.error(spanned.span(), message))?;
        let candidates = match &rule.id {
            Some(id) => by_id.get(id).map_or(&[][..], std::slice::from_ref),
            None => &checks,
        };
        let applies = rule.test(program, config);
        let matching = candidates.iter().filter(|it| applies(&program.sites[it.site], it.kind));
        let matching: Vec<_> = matching.map(|&check| (check, rule.reason.clone())).collect();
        if matching.is_empty() {
            note_unused(spanned, program, unmatched)?;
        }
        found.extend(matching);
    }
    Ok(found)
}

/// A function that is not there is a mistake. Anything else may just have been repaired.
fn note_unused(
    rule: &Spanned<Suppression>,
    program: &Program,
    unmatched: &mut Unmatched<'_>,
) -> anyhow::Result<()> {
    let functions = || program.functions.iter().map(|it| it.name.as_str());
    if let Some(text) = &rule.get_ref().function
        && let pattern = NamePattern::new(text)
        && !functions().any(|name| pattern.matches(name))
    {
        let reason = format!("no function is called `{text}`");
        return unmatched.note(rule.span(), &reason, most_similar(text, functions()));
    }
    // What is for `accuracy` matches no check.
    if !unmatched.is_measuring
        && rule.get_ref().kinds.is_none_or(|it| !it.unstable || !it.kinds.is_empty())
    {
        unmatched.warn(rule.span(), "this suppression matches no check; correct or remove it");
    }
    Ok(())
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

    /// Tells whether a kind at a site meets all but the `id`.
    fn test(&self, program: &Program, config: &Config) -> impl Fn(&Site, Kind) -> bool {
        let is_there = self.place_test(program, config);
        move |site, kind| {
            self.kinds.is_none_or(|it| it.kinds.contains(kind))
                && is_there(site.position, &site.function)
        }
    }

    /// Tells whether a position in a function meets the `file`, the `line` and the `function`.
    pub(super) fn place_test(
        &self,
        program: &Program,
        config: &Config,
    ) -> impl Fn(Position, &str) -> bool {
        let in_file = self.file.as_ref().map(|text| {
            let text = text.trim_start_matches("./");
            let pattern = NamePattern::new(text);
            program.files.map(|path| {
                let inside = path.strip_prefix(&config.folder).unwrap_or(path);
                path.ends_with(text) || pattern.matches(&inside.to_string_lossy())
            })
        });
        let function = self.function.as_deref().map(NamePattern::new);
        move |position, name| {
            self.line.is_none_or(|line| line == position.line)
                && in_file.as_ref().is_none_or(|in_file| in_file[position.file])
                && function.as_ref().is_none_or(|pattern| pattern.matches(name))
        }
    }
}
