//! Hashes of all that a stored result depends on.

use floatproof_load::{Loaded, name_from_here};
use floatproof_report::{Header, Shard, to_json};

use crate::digest::{Digests, digest};

/// A hash of what an outcome depends on besides the code. `effort` is a hash of the limits.
pub fn method_key(loaded: &Loaded, digests: &Digests, effort: u128) -> u128 {
    digest((digests.rules, effort, &loaded.code.link))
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
