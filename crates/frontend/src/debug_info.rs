//! Reading debug information: the layers of a type, and what lies in a library.

use crate::llvm::Node;

/// Aliases, qualifiers and declarators that nest deeper than this are taken to form a loop.
pub(crate) const MAX_DEPTH: usize = 32;

pub(crate) fn tag(node: Node<'_>) -> &str {
    node.word("tag").strip_prefix("DW_TAG_").unwrap_or_default()
}

pub(crate) fn is_wrapper(node: Node<'_>) -> bool {
    matches!(
        tag(node),
        "typedef" | "const_type" | "volatile_type" | "restrict_type" | "atomic_type"
    )
}

/// A type, and all that lies under its aliases and qualifiers.
pub(crate) fn layers(node: Node<'_>) -> impl Iterator<Item = Node<'_>> {
    std::iter::successors(Some(node), |&node| is_wrapper(node).then(|| node.link("baseType"))?)
        .take(MAX_DEPTH)
}

/// The type under the aliases and qualifiers; `None` for `void`.
pub(crate) fn underlying(node: Node<'_>) -> Option<Node<'_>> {
    layers(node).find(|&layer| !is_wrapper(layer))
}

pub(crate) fn is_unsigned(node: Node<'_>) -> bool {
    underlying(node).is_some_and(|node| node.word("encoding").starts_with("DW_ATE_unsigned"))
}

pub(crate) fn dimensions(array: Node<'_>) -> Vec<Option<u64>> {
    let length = |range: Node<'_>| {
        let (lower, upper) = (range.number("lowerBound"), range.number::<i64>("upperBound"));
        let span = || u64::try_from(upper?.checked_sub(lower.unwrap_or(1))?.checked_add(1)?).ok();
        range.number("count").or_else(span)
    };
    array.list("elements").into_iter().flatten().map(length).collect()
}

/// Whether a scope of debug information lies in the headers or the sources of a library: a standard
/// one, one of the system, or a dependency.
pub(crate) fn is_in_library(scope: Node<'_>) -> bool {
    scope.link("file").is_some_and(|file| {
        let path = ["directory", "filename"].map(|key| file.bytes(key)).join(&b'/');
        let path = String::from_utf8_lossy(&path);
        ["/include/c++/", "/lib/rustlib/"].iter().any(|part| path.contains(part))
            || file.is_library_file()
            || file.bytes("filename").starts_with(b"/rustc/")
            || file.bytes("directory").starts_with(b"/rustc/")
    })
}

/// The user's location for one in library code that was inlined there.
pub(crate) fn outside_library(location: Node<'_>) -> Node<'_> {
    let outwards = std::iter::successors(Some(location), |inner| inner.link("inlinedAt"));
    let is_users = |it: &Node<'_>| {
        it.link("inlinedAt").is_none() || !it.link("scope").is_some_and(is_in_library)
    };
    outwards.take(MAX_DEPTH).find(is_users).unwrap_or(location)
}
