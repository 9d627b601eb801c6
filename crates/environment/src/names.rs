//! Matching the names that a user gives with those of the program.

use glob::Pattern;

use crate::Error;

/// The ways to name a function: in full, by its symbol, and without its outer namespaces.
pub fn spellings<'n>(name: &'n str, symbol: &'n str) -> impl Iterator<Item = &'n str> {
    let tails = name.match_indices("::").map(|(at, _)| &name[at + 2..]);
    [name, symbol].into_iter().chain(tails)
}

/// Whether a pattern matches any of the ways to name a function, as a glob or letter for letter.
pub fn name_matches(pattern: &Pattern, name: &str, symbol: &str) -> bool {
    spellings(name, symbol).any(|name| name == pattern.as_str() || pattern.matches(name))
}

/// A glob of the user's.
pub fn pattern(text: &str) -> Result<Pattern, Error> {
    Pattern::new(text).map_err(|error| Error::Pattern { pattern: text.into(), reason: error.msg })
}

/// The name that a misspelt one most likely means.
pub fn most_similar<'n>(given: &str, names: impl IntoIterator<Item = &'n str>) -> Option<&'n str> {
    const LEAST_SIMILARITY: f64 = 0.8;
    let scored = names.into_iter().map(|name| (strsim::jaro_winkler(given, name), name));
    let similar = scored.filter(|&(score, _)| score > LEAST_SIMILARITY);
    similar.max_by(|a, b| a.0.total_cmp(&b.0)).map(|(_, name)| name)
}

/// Whether a name is that of a constructor of C++.
pub fn is_constructor(name: &str) -> bool {
    name.rsplit_once("::").is_some_and(|(class, member)| {
        let class = class.split('<').next().unwrap_or(class);
        class.rsplit("::").next() == member.split('<').next()
    })
}

/// Whether a name is that of a function which the language calls as an object's life ends.
pub(crate) fn is_destructor(name: &str) -> bool {
    name.contains("::~") || name.ends_with("Drop>::drop")
}

/// Whether a name of a function or a type lies in the namespaces of a standard library.
pub fn is_of_library(name: &str) -> bool {
    let name = name.trim_start_matches('<');
    ["std::", "__gnu_cxx::", "core::", "alloc::", "&", "*", "("]
        .iter()
        .any(|it| name.starts_with(it))
}
