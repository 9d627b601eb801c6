//! The library functions that have bodies in C.
//!
//! The front end compiles a file for the build's target if the build lacks one of its functions.
//! Each call of the user's gets a copy of the body, whose operations count as that call's.

/// A file of library functions.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Source {
    /// Its text, which includes no header.
    pub text: &'static str,
    /// The functions that it defines. A name that ends in `*` stands for all that begin so.
    functions: &'static [&'static str],
    /// Whether the host's C library has them, so that a native run can call the real ones.
    /// Such a function must have no floating-point operation, since none could be watched.
    pub is_on_host: bool,
    /// What the values that they return take for granted, in words for a report.
    pub(super) assumption: Option<&'static str>,
}

static SOURCES: &[Source] = &[
    Source {
        text: include_str!("cxx.c"),
        functions: &["__cxa_guard_acquire", "__cxa_guard_release"],
        is_on_host: false,
        assumption: None,
    },
    Source {
        text: include_str!("fortran.c"),
        functions: &["_FortranA*"],
        is_on_host: false,
        assumption: Some(
            "Fortran's reductions, such as `sum`, take elements in order and in their own precision",
        ),
    },
    Source {
        text: include_str!("string.c"),
        functions: &["strlen"],
        is_on_host: true,
        assumption: None,
    },
];

/// The file that may define a function.
pub fn source_of(name: &str) -> Option<&'static Source> {
    let matches = |listed: &&str| match listed.strip_suffix('*') {
        Some(start) => name.starts_with(start),
        None => name == *listed,
    };
    SOURCES.iter().find(|source| source.functions.iter().any(matches))
}

/// Whether a file is certain to define a function.
pub(super) fn is_written(name: &str) -> bool {
    SOURCES.iter().any(|source| source.functions.contains(&name))
}
