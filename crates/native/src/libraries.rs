//! The files behind the user's flags for the linker.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;

use floatproof_frontend::Language;
use floatproof_frontend::process::Job;

use crate::BuildError;
use crate::toolchain::independent_of_folder;

/// Every file that the linker reads for these flags, or that the loader then needs.
pub fn linked_files(link: &[String]) -> Result<BTreeSet<PathBuf>, BuildError> {
    if link.is_empty() {
        return Ok(BTreeSet::new());
    }
    let folder = tempfile::tempdir()?;
    let (program, rule) = (folder.path().join("program"), folder.path().join("rule"));
    let mut linker = Command::new(Language::C.compiler()?);
    linker.env("TMPDIR", folder.path()).args(["-pie", "-o"]).arg(&program);
    linker.args(["-xc", "-", "-xnone", "-Wl,--no-as-needed,--warn-unresolved-symbols"]);
    linker.args(["-Xlinker", "--dependency-file", "-Xlinker"]).arg(&rule);
    linker.args(link.iter().flat_map(|flag| independent_of_folder(flag)));
    let main = b"__attribute__((weak)) int main(void) { return 0; }";
    let said = Job::start(&mut linker, main)?.finish(|| false)?.ok_or(BuildError::Stopped)?;
    if !said.success {
        return Err(BuildError::Link(said.diagnostics));
    }
    // After the rule, each file has a line of its own that ends in a colon.
    let rule = std::fs::read_to_string(rule)?;
    let read = rule.lines().skip(1).filter_map(|line| line.strip_suffix(':'));
    let spellings = read.flat_map(|name| [name.to_owned(), name.replace("\\ ", " ")]);
    let paths = spellings.chain(link.iter().cloned()).map(PathBuf::from);
    Ok(paths.filter(|path| path.is_file() && !path.starts_with(folder.path())).collect())
}
