//! Hashes of all that a stored result depends on.

use floatproof_analysis::Outcome;
use floatproof_load::{Loaded, name_from_here};
use floatproof_native::{Runner, linked_files};
use floatproof_report::{Header, Shard, to_json};

use crate::digest::{Digests, digest};

/// A hash of what an outcome depends on besides the code. `effort` is a hash of the limits.
pub fn method_key(loaded: &Loaded, digests: &Digests, effort: u128) -> u128 {
    // If the flags do not link, nothing is stored.
    let files = linked_files(&loaded.code.link).ok().map(|files| {
        Vec::from_iter(files.into_iter().map(|path| (std::fs::read(&path).ok().map(digest), path)))
    });
    digest((digests.rules, effort, &loaded.code.link, files))
}

/// Whether an outcome may be stored. A native build that has failed may succeed once a library or a
/// compiler is installed, which no key shows.
pub fn is_repeatable(loaded: &Loaded, outcome: &Outcome) -> bool {
    outcome.internal_errors.is_empty()
        && (outcome.no_native_run.is_none() || !Runner::is_for_this_machine(&loaded.project))
}

/// A hash of all that a report depends on, down to its words and positions. The fingerprint in
/// `header` stands for the code.
pub fn report_key(loaded: &Loaded, header: &Header, method: u128, shard: Option<Shard>) -> u128 {
    let program = &loaded.project.program;
    let files =
        program.files.map(|path| (name_from_here(path), std::fs::read(path).ok().map(digest)));
    let method = (method, shard.map(|it| it.to_string()));
    digest(("report", to_json(header), method, &loaded.suppressions, files, &program.sites))
}
