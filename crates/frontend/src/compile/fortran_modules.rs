//! Writing the files of the modules that a Fortran file uses, before it is compiled.

use std::path::Path;
use std::sync::{Mutex, OnceLock, PoisonError};

use rustc_hash::{FxHashMap, FxHashSet};

use super::overlay::Overlay;
use crate::{Error, Language, Recipe};

/// The Fortran files of a build.
pub(super) struct FortranModules {
    recipes: Vec<Recipe>,
    /// The first file that defines each module or submodule, by index.
    providers: OnceLock<FxHashMap<String, usize>>,
    /// The files whose modules have been written.
    written: Mutex<FxHashSet<usize>>,
}

/// The modules that a file defines, and those that it needs. Naming too many costs only time.
fn mentions(source: &[u8]) -> (Vec<String>, Vec<String>) {
    let (mut defined, mut used) = (Vec::new(), Vec::new());
    let text = String::from_utf8_lossy(source).to_ascii_lowercase();
    let code = text.lines().filter_map(|line| line.split('!').next());
    for statement in code.flat_map(|line| line.split(';')) {
        let words = statement.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        match words.filter(|it| !it.is_empty()).take(4).collect::<Vec<_>>()[..] {
            ["module", name] => defined.push(name.to_owned()),
            ["use", "non_intrinsic", name, ..] | ["use", name, ..] => used.push(name.to_owned()),
            ["submodule", ref parents @ .., name] => {
                used.extend(parents.iter().map(|&it| it.to_owned()));
                defined.push(name.to_owned());
            }
            _ => {}
        }
    }
    (defined, used)
}

fn read(path: &Path) -> Vec<u8> {
    Overlay::default().read(path).unwrap_or_default()
}

impl FortranModules {
    pub fn new<'r>(recipes: impl Iterator<Item = &'r Recipe>) -> Self {
        let recipes = recipes.filter(|it| it.language == Language::Fortran).cloned().collect();
        Self { recipes, providers: OnceLock::new(), written: Mutex::default() }
    }

    /// Has `write` called once on each file whose modules a source needs, after those that it needs.
    pub fn provide(
        &self,
        source: &[u8],
        path: &Path,
        write: &dyn Fn(&Recipe) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let mut written = self.written.lock().unwrap_or_else(PoisonError::into_inner);
        self.visit(source, path, &mut written, write)
    }

    fn visit(
        &self,
        source: &[u8],
        path: &Path,
        written: &mut FxHashSet<usize>,
        write: &dyn Fn(&Recipe) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let (defined, used) = mentions(source);
        for name in used.iter().filter(|name| !defined.contains(name)) {
            if let Some(&index) = self.providers().get(name) {
                let recipe = &self.recipes[index];
                if recipe.path != path && written.insert(index) {
                    self.visit(&read(&recipe.path), &recipe.path, written, write)?;
                    write(recipe)?;
                }
            }
        }
        Ok(())
    }

    fn providers(&self) -> &FxHashMap<String, usize> {
        self.providers.get_or_init(|| {
            let mut providers: FxHashMap<String, usize> = FxHashMap::default();
            for (index, recipe) in self.recipes.iter().enumerate() {
                for name in mentions(&read(&recipe.path)).0 {
                    providers.entry(name).or_insert(index);
                }
            }
            providers
        })
    }
}
