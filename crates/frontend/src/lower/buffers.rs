//! Which arguments may be buffers of bytes with a length, in a call whose callee has no declaration
//! in the debug information.

use std::collections::BTreeSet;

use floatproof_program::Type;

use crate::debug_info::{layers, tag, underlying};
use crate::llvm::{Module, Node};
use crate::names::parameter_types;

/// A buffer among the parameters of a function: their number, and how many follow its length.
pub(super) type Buffer = (usize, usize);

/// The indices of the pointers that an integer follows.
pub(super) fn before_integers(types: &[Type]) -> Vec<usize> {
    let is_pair = |&at: &usize| matches!(types[at..], [Type::Pointer, Type::Int(8..), ..]);
    (0..types.len()).filter(is_pair).collect()
}

/// The arguments that lie where some declared buffers do. A call may pass the place for its result
/// and an object first, so places count from the end.
pub(super) fn among(types: &[Type], declared: &BTreeSet<Buffer>) -> Vec<usize> {
    let mut found = before_integers(types);
    found.retain(|at| {
        (0..=2).any(|first| {
            types.len() >= first && declared.contains(&(types.len() - first, types.len() - at - 2))
        })
    });
    found
}

/// Those of a function of C++, by the types in its symbol.
pub(super) fn by_symbol(symbol: &str, types: &[Type]) -> Vec<usize> {
    const BYTES: [&str; 5] = ["void*", "char*", "signed char*", "unsigned char*", "std::byte*"];
    let is_integer =
        |ty: &str| ["int", "long", "short", "unsigned char"].iter().any(|it| ty.ends_with(it));
    let all = parameter_types(symbol);
    let is_buffer = |&at: &usize| BYTES.contains(&&*all[at - 1]) && is_integer(&all[at]);
    let declared = (1..all.len()).filter(is_buffer).map(|at| (all.len(), all.len() - at - 1));
    let declared = BTreeSet::from_iter(declared);
    let found = among(types, &declared);
    // A struct that is passed in parts has moved them.
    if found.len() < declared.len() { before_integers(types) } else { found }
}

/// Those of the types of functions that a module may call through a pointer.
pub(super) fn behind_pointers(module: &Module) -> BTreeSet<Buffer> {
    let pointers = module.all_of("DIDerivedType(tag: DW_TAG_pointer_type");
    let pointed_to = pointers.filter_map(|it| underlying(it.link("baseType")?));
    let methods = module.all_of("DISubprogram").filter(|it| it.has_flag("virtualIndex"));
    let functions = pointed_to.chain(methods.filter_map(|it| it.link("type")));
    let each = functions.filter(|it| it.class == "DISubroutineType").flat_map(|function| {
        let all = function.list("types");
        let is_buffer = |&at: &usize| {
            all[at - 1].is_some_and(leads_to_bytes)
                && all[at].and_then(underlying).is_some_and(|it| it.class == "DIBasicType")
        };
        let places = (2..all.len()).filter(is_buffer);
        Vec::from_iter(places.map(|at| (all.len() - 1, all.len() - at - 1)))
    });
    each.collect()
}

/// Whether a type is a pointer to `void` or to bytes, which are not `const`.
fn leads_to_bytes(ty: Node<'_>) -> bool {
    let Some(pointer) = underlying(ty).filter(|&it| tag(it) == "pointer_type") else {
        return false;
    };
    pointer.link("baseType").is_none_or(|target| {
        layers(target).all(|it| tag(it) != "const_type")
            && underlying(target).is_none_or(|it| {
                it.word("size") == "8" && tag(it) != "structure_type" && tag(it) != "class_type"
            })
    })
}
