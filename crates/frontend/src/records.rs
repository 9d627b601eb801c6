//! Structs and classes in debug information: their identity, and who can name their parts.

use floatproof_environment::{Privacy, is_of_library};

use crate::Language;
use crate::debug_info::{is_in_library, tag, underlying};
use crate::llvm::Node;
use crate::names::qualified_name;

pub(crate) fn is_record(node: Node<'_>) -> bool {
    matches!(tag(node), "structure_type" | "class_type") && !node.has_flag("DIFlagFwdDecl")
}

/// Whether a record is declared by the user's own code.
pub(crate) fn is_own(record: Node<'_>) -> bool {
    !is_in_library(record) && !is_of_library(&qualified_name(record))
}

/// The record that a type is, or points to.
pub(crate) fn record_behind(ty: Node<'_>) -> Option<Node<'_>> {
    let own = underlying(ty)?;
    let is_pointer =
        matches!(tag(own), "pointer_type" | "reference_type" | "rvalue_reference_type");
    Some(if is_pointer { underlying(own.link("baseType")?)? } else { own })
        .filter(|&it| is_record(it))
}

/// What the declarations of a record in all units share. One without a name has only its place.
pub(crate) fn identity(record: Node<'_>) -> String {
    let file = record.link("file").map(|it| it.bytes("filename")).unwrap_or_default();
    let file = String::from_utf8_lossy(file.rsplit(|&it| it == b'/').next().unwrap_or_default())
        .into_owned();
    let name = qualified_name(record);
    let line = if record.name().is_empty() { record.word("line") } else { "" };
    format!("{name}@{file}:{line}:{}", record.word("size"))
}

/// The result of a function, and then its parameters.
pub(crate) fn signature(subprogram: Node<'_>) -> Vec<Option<Node<'_>>> {
    subprogram.link("type").map(|it| it.list("types")).unwrap_or_default()
}

/// Who can name a member.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Access {
    Public,
    /// Derived classes, or the rest of a crate.
    Protected,
    Private,
}

/// clang leaves out what is the default for a `class` or a `struct`.
pub(crate) fn access(record: Node<'_>, member: Node<'_>) -> Access {
    match () {
        () if member.has_flag("DIFlagPublic") => Access::Public,
        () if member.has_flag("DIFlagProtected") => Access::Protected,
        () if member.has_flag("DIFlagPrivate") || tag(record) == "class_type" => Access::Private,
        () => Access::Public,
    }
}

/// Who can name each field. A base counts as a field that its own functions can write.
pub(crate) fn field_accesses(record: Node<'_>) -> Vec<Access> {
    let members = record.list("elements").into_iter().flatten();
    let each = members.filter_map(|member| match tag(member) {
        _ if member.has_flag("DIFlagStaticMember") || member.has_flag("DIFlagArtificial") => None,
        "member" => Some(access(record, member)),
        "inheritance" => {
            let inner = field_accesses(underlying(member.link("baseType")?)?);
            let is_open =
                access(record, member) == Access::Public && inner.contains(&Access::Public);
            (!inner.is_empty()).then_some(if is_open { Access::Public } else { Access::Protected })
        }
        _ => None,
    });
    each.collect()
}

pub(crate) fn privacy(record: Node<'_>, language: Language) -> Privacy {
    let all = field_accesses(record);
    match all.iter().filter(|&&it| it == Access::Public).count() {
        public if public == all.len() || matches!(language, Language::C | Language::Fortran) => {
            Privacy::Public
        }
        0 => Privacy::Private,
        _ => Privacy::Mixed,
    }
}

/// The value that an `Option`, a `Result` or a `std::optional` holds on success.
pub(crate) struct Success<'m> {
    pub ty: Node<'m>,
    pub offset: u64,
    /// The first byte and the bits of the integer that tells, and its values on failure.
    pub tag: (u64, u8, Vec<i128>),
}

pub(crate) fn success(record: Node<'_>) -> Option<Success<'_>> {
    let name = qualified_name(record);
    if name.starts_with("std::optional<") {
        let ty = record.list("templateParams").into_iter().next()??.link("type")?;
        let size = underlying(ty)?.number::<u64>("size")? / 8;
        return Some(Success { ty, offset: 0, tag: (size, 8, vec![0]) });
    } else if !name.starts_with("core::option::Option<")
        && !name.starts_with("core::result::Result<")
    {
        return None;
    }
    let part = record.list("elements").into_iter().next()??;
    let (good, bad): (Vec<_>, Vec<_>) = part
        .list("elements")
        .into_iter()
        .flatten()
        .partition(|it| matches!(&*it.name(), "Some" | "Ok"));
    let value = good.first()?.link("baseType")?.list("elements").into_iter().next()??;
    let tag = part.link("discriminator")?;
    let absent = vec![bad.first()?.typed_number("extraData")?];
    let bits = |node: Node<'_>| node.number::<u64>("offset").unwrap_or(0) / 8;
    Some(Success {
        ty: value.link("baseType")?,
        offset: bits(value),
        tag: (bits(tag), tag.number("size")?, absent),
    })
}
