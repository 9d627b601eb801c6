//! The names of types, as C writes them.

use crate::Language;
use crate::debug_info::{MAX_DEPTH, dimensions, tag};
use crate::llvm::Node;
use crate::names::qualified_name;

/// How C declares `inner` with this type; with an empty `inner`, the type's name.
pub(crate) fn spell(
    node: Option<Node<'_>>,
    inner: &str,
    language: Language,
    depth: usize,
) -> String {
    let join = |name: &str| format!("{name} {inner}").trim_end().to_owned();
    let Some(node) = node.filter(|_| depth < MAX_DEPTH) else { return join("void") };
    let base = node.link("baseType");
    let around = |base, inner: String| spell(base, &inner, language, depth + 1);
    let grouped = if inner.starts_with(['*', '&']) { format!("({inner})") } else { inner.into() };
    let name = if language == Language::C { node.name() } else { qualified_name(node) };
    match tag(node) {
        _ if language == Language::Rust && !name.is_empty() => join(&name),
        "pointer_type" => around(base, format!("*{inner}")),
        "reference_type" => around(base, format!("&{inner}")),
        "rvalue_reference_type" => around(base, format!("&&{inner}")),
        kind @ ("const_type" | "volatile_type") => {
            let qualifier = kind.trim_end_matches("_type");
            match base.map(tag) {
                Some("pointer_type") => around(base, format!("{qualifier} {inner}")),
                _ => format!("{qualifier} {}", around(base, inner.to_owned())),
            }
        }
        "restrict_type" | "atomic_type" => around(base, inner.to_owned()),
        "array_type" => {
            let bracket = |length: Option<u64>| length.map_or("[]".into(), |n| format!("[{n}]"));
            around(base, grouped + &dimensions(node).into_iter().map(bracket).collect::<String>())
        }
        _ if node.class == "DISubroutineType" => {
            let types = node.list("types");
            // A nested list gets half the depth that is left, which bounds the name's length.
            let spell_one = |&ty: &Option<Node<'_>>| match ty {
                Some(_) => spell(ty, "", language, (depth + MAX_DEPTH).div_ceil(2)),
                None => "...".to_owned(),
            };
            let list = types.iter().skip(1).map(spell_one).collect::<Vec<_>>().join(", ");
            let list = match list.as_str() {
                "" => "void",
                "..." => "",
                list => list,
            };
            around(types.first().copied().flatten(), format!("{grouped}({list})"))
        }
        "structure_type" if language == Language::C => join(&format!("struct {name}")),
        "union_type" if language == Language::C => join(&format!("union {name}")),
        "enumeration_type" if language == Language::C => join(&format!("enum {name}")),
        _ if name == "complex" && language != Language::Fortran => join(match node.word("size") {
            "64" => "_Complex float",
            "128" => "_Complex double",
            _ => "_Complex long double",
        }),
        _ => join(&name),
    }
}
