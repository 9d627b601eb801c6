//! Regression tests of verdicts. Each source file under `cases/` is one test.
//!
//! A file holds its options and its answers in comments, which `marks` describes. It is analysed
//! three times: by all engines, by the range analysis alone, and by symbolic paths alone. So a
//! false `safe` of one engine cannot hide behind another's witness.
//!
//! To run some of them: `cargo test --release --test verdicts -- statics/`

mod judge;
mod marks;
mod run;
mod self_tests;

use std::path::{Path, PathBuf};
use std::process::ExitCode;

use libtest_mimic::{Arguments, Trial};

fn main() -> ExitCode {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/verdicts/cases");
    let files = files_under(&folder);
    assert!(!files.is_empty(), "{} has no cases", folder.display());
    let cases = files.into_iter().map(|path| {
        let name = path.strip_prefix(&folder).unwrap().display().to_string();
        Trial::test(name, move || Ok(judge::test_file(&path)?))
    });
    let trials = cases.chain(self_tests::all()).collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit_code()
}

/// Every file, whatever its name, so that none is passed over in silence.
fn files_under(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<_> = folder.read_dir().unwrap().map(|it| it.unwrap().path()).collect();
    paths.sort();
    paths.into_iter().flat_map(|it| if it.is_dir() { files_under(&it) } else { vec![it] }).collect()
}
