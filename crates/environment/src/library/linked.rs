//! The files in C that are linked as a library would be, since the compiler's own code needs them.
//!
//! The front end compiles one for the build's target if the build lacks one of its names.

/// A file of definitions.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source {
    /// Its text, which includes no header.
    pub text: &'static str,
    /// What the names that it defines begin with, separated by spaces.
    prefix: &'static str,
    /// What the values that they return take for granted, in words for a report.
    pub(super) assumption: Option<&'static str>,
}

static SOURCES: &[Source] = &[
    Source { text: include_str!("c/guards.c"), prefix: "__cxa_guard_", assumption: None },
    Source {
        text: include_str!("c/classify.c"),
        prefix: "__fpclassify __isinf isinf",
        assumption: None,
    },
    Source { text: include_str!("c/newlib.c"), prefix: "_ctype_", assumption: None },
    Source {
        text: concat!(
            include_str!("c/prelude.h"),
            include_str!("c/fortran.c"),
            include_str!("c/fortran_objects.c"),
            include_str!("c/fortran_arrays.c"),
            include_str!("c/fortran_text.c")
        ),
        prefix: "_FortranA",
        assumption: Some(
            "Fortran's reductions, such as `sum`, take elements in order and in their own precision",
        ),
    },
];

/// C++ that makes the compiler emit libstdc++'s own code of `std::string`, from its headers.
pub const STRING_INSTANCES: &str = include_str!("c/strings.cpp");

/// The file that may define a name.
pub fn source_of(name: &str) -> Option<&'static Source> {
    SOURCES.iter().find(|source| source.prefix.split(' ').any(|it| name.starts_with(it)))
}

/// Whether [`STRING_INSTANCES`] may define a function.
pub fn is_of_string(symbol: &str) -> bool {
    ["_ZNSt7__cxx1112basic_stringIc", "_ZNKSt7__cxx1112basic_stringIc", "_ZNSaIcE", "_ZStplIc"]
        .iter()
        .any(|start| symbol.starts_with(start))
}
