//! Cases that the harness must fail, each with the reason that it must give.

use libtest_mimic::{Failed, Trial};

use crate::judge::test_file;

const INVERSE: &str = "double f(int n) { return 1.0 / n; }";
const HALF: &str = "double f(double x) { return x / 2; }";
/// The proof needs a loop invariant, which symbolic paths do not find.
const LOOP: &str = "// floatproof flags: --kinds overflow --loop-bound 1\n\
    double f(long n) { double x = 1; while (n--) x /= 2; return x * 1e300; }";

/// A name, the code, what follows it, and a part of the failure.
const BAD_CASES: [(&str, &str, &str, &str); 19] = [
    ("no_mark", HALF, "// a remark", "a.c:1: the file has no mark"),
    ("misspelt_mark", HALF, "// exepct: invalid", "`exepct: invalid` is no mark"),
    ("foreign_mark", HALF, "// raises: invalid", "`raises: invalid` is no mark"),
    ("no_colon", HALF, "// never-safe invalid", "`never-safe invalid` is no mark"),
    (
        "misspelt_options",
        HALF,
        "\n// floatproof flag: --fma",
        "a.c:2: `floatproof flag: --fma` is no",
    ),
    ("misspelt_kind", HALF, "// expect: overflw", "`overflw` is no kind"),
    ("misspelt_engine", HALF, "// expect-safe: invalid by range", "`range` is no proving engine"),
    ("mark_without_code", HALF, "\n// never-raises: invalid", "at the end of a line of code"),
    ("unselected_kind", HALF, "// never-raises: assert", "--kinds does not select"),
    ("timed", HALF, "\n// expect-all-safe\n// floatproof flags: --time 1", "leave out --time"),
    ("proof_by_ranges", HALF, "// never-safe: overflow", "a.c:1: ranges alone: safe, against"),
    ("proof_by_symbolic", HALF, "// expect: overflow", "a.c:1: symbolic alone: safe, against"),
    ("needless_condition", HALF, "// expect-safe-if: overflow", "all engines: safe, against"),
    ("no_condition", INVERSE, "// expect-safe-if: divide-by-zero", "all engines: raises, against"),
    ("lost_check", HALF, "// never-safe: conversion", "a.c:1: all engines: no check, against"),
    ("witness", INVERSE, "// never-raises: divide-by-zero", "a.c:1: all engines: raises, against"),
    ("all_safe", INVERSE, "\n// expect-all-safe", "all engines: raises for divide-by-zero"),
    (
        "others_safe",
        INVERSE,
        "\n// expect-others-safe by ranges",
        "ranges alone: unknown for divide",
    ),
    (
        "named_engine",
        LOOP,
        "// expect-safe: overflow by symbolic",
        "a.c:2: symbolic alone: bounded",
    ),
];

pub fn all() -> impl Iterator<Item = Trial> {
    BAD_CASES.into_iter().map(|(name, code, comments, reason)| {
        Trial::test(format!("the_harness_fails::{name}"), move || fails(code, comments, reason))
    })
}

fn fails(code: &str, comments: &str, reason: &str) -> Result<(), Failed> {
    let folder = tempfile::tempdir()?;
    let path = folder.path().join("a.c");
    std::fs::write(&path, format!("{code} {comments}\n"))?;
    match test_file(&path) {
        Err(failure) if failure.contains(reason) => Ok(()),
        other => Err(format!("expected a failure with `{reason}`, got {other:?}").into()),
    }
}
