//! Translating a crate, with its public generic functions at `f32` and `f64`.
//!
//! rustc reads a copy of the sources that takes the address of each instance, and those that it
//! rejects are taken out again. A function that is left without any becomes an entry that is not
//! modelled, so a report says that it is skipped.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::process::Command;

use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};

use super::driver::Driver;
use super::generics::{Generic, Instance, REAL, public_generics};
use super::instances::{HOLDER, with_skipped_entries};
use super::library_files::mark_dependencies;
use super::mentions::Mentions;
use super::mirror::Mirror;
use super::overlay::dependencies;
use super::paths::located;
use super::tokens::tokens;
use crate::llvm::Module;
use crate::llvm::patches::Patches;
use crate::rewrite::rewritten;
use crate::{Error, Language, Recipe, Unit};

const EMIT: &str = "--emit=llvm-ir=-";
/// rustc reports the errors of one phase at a time.
const MAX_ATTEMPTS: usize = 8;

/// A file with generic functions.
struct File {
    path: PathBuf,
    text: Vec<u8>,
}

/// An item that takes the address of one instance.
struct Holder<'f> {
    file: &'f File,
    offset: usize,
    text: String,
    /// Where it is in the copy of the file.
    span: Range<usize>,
}

impl<'f> Holder<'f> {
    fn new(file: &'f File, number: usize, instance: &Instance, real: &str) -> Self {
        let Instance { lifetimes, body, offset } = instance;
        // The file may end in a comment.
        let start = if *offset == file.text.len() { "\n" } else { "" };
        let text = format!(
            "{start}const _: () = {{ fn {HOLDER}{number}_<{lifetimes}>() -> *const () \
             {{ type {REAL} = {real}; {body} as *const () }} }};"
        );
        Self { file, offset: *offset, text, span: 0..0 }
    }

    fn is_blamed(&self, diagnostic: &Diagnostic, mirror: &Mirror) -> bool {
        let mut spans = diagnostic.spans.iter().flat_map(|span| {
            std::iter::successors(Some(span), |it| Some(&it.expansion.as_ref()?.span))
        });
        spans.any(|span| {
            let named = Path::new(&span.file_name);
            self.span.contains(&(span.byte_start as usize))
                && located(&Path::new("/").join(named.strip_prefix(mirror.root()).unwrap_or(named)))
                    == self.file.path
        }) || diagnostic.children.iter().any(|it| self.is_blamed(it, mirror))
    }
}

impl Driver {
    pub(super) fn translate_rust(&self, recipe: &Recipe) -> Result<Unit, Error> {
        let files = self.files_with_entries(recipe)?;
        let generics: Vec<(&File, Generic)> = (files.iter())
            .flat_map(|file| public_generics(&file.text).into_iter().map(move |it| (file, it)))
            .collect();
        let mut holders = Vec::new();
        for (number, (file, generic)) in generics.iter().enumerate() {
            if let Some(instance) = &generic.instance {
                holders
                    .extend(["f32", "f64"].map(|real| Holder::new(file, number, instance, real)));
            }
        }
        let mut module = Module::new(match self.with_instances(recipe, holders)? {
            Some(text) => text,
            None => {
                let said = self.run(recipe, |it| _ = it.arg(EMIT).arg(&recipe.path), b"")?;
                self.accepted(recipe, said)?
            }
        });
        let numbers = module.items.iter().filter_map(|item| {
            item.name.split_once(HOLDER)?.1.split('_').next()?.parse::<usize>().ok()
        });
        let instantiated: BTreeSet<usize> = numbers.collect();
        let left = generics.iter().enumerate().filter(|it| !instantiated.contains(&it.0));
        let names: BTreeSet<&str> = left.map(|(_, (_, generic))| generic.name.as_str()).collect();
        mark_dependencies(&mut module, recipe);
        let mut mentions = Mentions::default();
        files.iter().for_each(|file| mentions.add(&tokens(&file.text, Language::Rust)));
        let module = with_skipped_entries(&module, Patches::new(), &names, &mentions);
        Ok(self.unit_with_probes(recipe, rewritten(module)))
    }

    /// The crate's files whose functions may be entries.
    fn files_with_entries(&self, recipe: &Recipe) -> Result<Vec<File>, Error> {
        let rule = self.new_file()?;
        let emit = format!("--emit=dep-info={}", rule.display());
        let said = self.run(recipe, |command| _ = command.arg(&emit).arg(&recipe.path), b"")?;
        self.accepted(recipe, said)?;
        let listed = dependencies(&fs::read(&rule).map_err(Error::Scratch)?, &recipe.directory);
        let paths: BTreeSet<PathBuf> = listed.iter().map(|it| located(it)).collect();
        let wanted = paths
            .into_iter()
            .filter(|it| Language::of(it) == Some(Language::Rust) && recipe.has_entries_in(it));
        Ok(wanted.map(|path| File { text: fs::read(&path).unwrap_or_default(), path }).collect())
    }

    /// The crate's text with the instances that compile; `None` if there are none.
    fn with_instances(
        &self,
        recipe: &Recipe,
        mut holders: Vec<Holder<'_>>,
    ) -> Result<Option<String>, Error> {
        holders.sort_by_key(|it| it.offset);
        for _ in 0..MAX_ATTEMPTS {
            if holders.is_empty() {
                break;
            }
            let mirror =
                Mirror::new(self.scratch(), &copies(&mut holders)).map_err(Error::Scratch)?;
            let finish = |command: &mut Command| {
                let remap = format!("--remap-path-prefix={}=/", mirror.root().display());
                command.args([EMIT, "--error-format=json", &remap]).arg(mirror.path(&recipe.path));
            };
            let said = self.run(recipe, finish, b"")?;
            if said.success {
                return self.accepted(recipe, said).map(Some);
            }
            let diagnostics = said.diagnostics.lines().flat_map(serde_json::from_str::<Diagnostic>);
            let errors =
                Vec::from_iter(diagnostics.filter(|it| it.level == DiagnosticLevel::Error));
            let count = holders.len();
            holders.retain(|holder| !errors.iter().any(|it| holder.is_blamed(it, &mirror)));
            if holders.len() == count {
                break;
            }
        }
        Ok(None)
    }
}

/// The text of each file with its holders, which are in the order of their offsets.
fn copies<'f>(holders: &mut [Holder<'f>]) -> BTreeMap<&'f Path, Vec<u8>> {
    let mut copies: BTreeMap<&Path, Vec<u8>> = BTreeMap::new();
    for holder in holders {
        let File { path, text } = holder.file;
        let copy = copies.entry(path).or_insert_with(|| text.clone());
        let start = holder.offset + copy.len() - text.len();
        copy.splice(start..start, holder.text.bytes());
        holder.span = start..start + holder.text.len();
    }
    copies
}
