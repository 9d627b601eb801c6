//! Names for checks that survive moved lines and another checkout folder.
//!
//! Baselines hold them, so a change to what is hashed here breaks every user's baseline.

use std::collections::HashMap;

use floatproof_frontend::Language;
use floatproof_program::{Check, IdVec, Program, SiteId};
use floatproof_report::Sources;
use xxhash_rust::xxh3::xxh3_64;

use crate::config::UserAssumption;
use crate::operation::operation_name;
use crate::places::FileNames;

/// The ids of a program's checks.
pub struct CheckIds(IdVec<SiteId, u64>);

impl CheckIds {
    pub(crate) fn new(
        program: &Program,
        files: &FileNames,
        sources: &Sources,
        stated: &[UserAssumption],
    ) -> Self {
        Self(site_hashes(program, files, sources, stated))
    }

    /// The name that reports give a check.
    pub fn of(&self, Check { site, kind }: Check) -> String {
        id_of(&format!("{:x} {}", self.0[site], kind.name()))
    }

    /// The hash that the ids of a site's checks are made from.
    pub fn site_hash(&self, site: SiteId) -> u64 {
        self.0[site]
    }
}

/// A hash of each site's file name, function, operation and line of code, and of how many sites
/// that are alike in all these come before it. A contract adds its text.
fn site_hashes(
    program: &Program,
    files: &FileNames,
    sources: &Sources,
    stated: &[UserAssumption],
) -> IdVec<SiteId, u64> {
    let mut order: Vec<SiteId> = program.sites.ids().collect();
    order.sort_by_key(|&id| {
        let site = &program.sites[id];
        let position = site.position;
        (&program.files[position.file], position.line, position.column, site.ordinal)
    });
    let mut ids = program.sites.map(|_| 0);
    let mut seen: HashMap<String, u32> = HashMap::new();
    for id in order {
        let site = &program.sites[id];
        let place = files.place(site.position);
        let file_name = place.file.rsplit('/').next().unwrap_or_default();
        let line = sources.file(&place.file).line(place.line).unwrap_or_default();
        let code = bare_code(&line, is_fortran(file_name));
        let mut operation = operation_name(site);
        operation.extend(program.contracts.get(&id).map(|it| stated[it.statement].shown.as_str()));
        let key = format!("{file_name}\n{}\n{operation}\n{}\n{code}", site.function, site.ty);
        ids[id] = xxh3_64(numbered(key, &mut seen).as_bytes());
    }
    ids
}

/// An id made of `key` and of how often `seen` has had that key before.
pub fn numbered_id(key: String, seen: &mut HashMap<String, u32>) -> String {
    id_of(&numbered(key, seen))
}

fn numbered(key: String, seen: &mut HashMap<String, u32>) -> String {
    let earlier = seen.entry(key.clone()).or_default();
    *earlier += 1;
    format!("{key}\n{}", *earlier - 1)
}

/// Twelve hexadecimal digits.
fn id_of(key: &str) -> String {
    format!("{:012x}", xxh3_64(key.as_bytes()) >> 16)
}

fn is_fortran(file_name: &str) -> bool {
    Language::of(file_name.as_ref()) == Some(Language::Fortran)
}

/// A line without its spaces and comments.
fn bare_code(line: &str, fortran: bool) -> String {
    let mut rest = line.split(if fortran { "!" } else { "//" }).next().unwrap_or_default();
    let mut code = String::new();
    while let Some((before, comment)) = rest.split_once("/*") {
        code.push_str(before);
        rest = comment.split_once("*/").map_or("", |(_, after)| after);
    }
    code.push_str(rest);
    code.retain(|c| !c.is_whitespace());
    code
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn spaces_and_comments_do_not_count() {
        assert_eq!(bare_code("  y = /* a */ !x / 2; // b", false), "y=!x/2;");
        assert_eq!(bare_code("y = x / 2; /* to be continued", false), "y=x/2;");
        assert_eq!(bare_code("y = x / 2 ! half", true), "y=x/2");
    }
}
