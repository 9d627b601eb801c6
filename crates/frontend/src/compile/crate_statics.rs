//! The statics of the crates that a source depends on, and the functions that they export by name.
//! All their other code is translated with its caller.

use std::fs;

use super::Build;
use super::library_files::mark_dependencies;
use crate::llvm::{Linkage, Module};
use crate::{Error, Recipe, Unit};

impl Build {
    pub(super) fn add_crate_statics(&mut self) -> Result<(), Error> {
        let mut others: Vec<Unit> = Vec::new();
        for Unit { recipe, .. } in self.units.iter() {
            for path in recipe.cargo.iter().flat_map(|it| &it.other_modules) {
                if others.iter().all(|it| it.recipe.path != *path) {
                    let text = fs::read(path)
                        .map_err(|cause| Error::Unreadable { path: path.clone(), cause })?;
                    let mut module = Module::new(String::from_utf8_lossy(&text).into_owned());
                    mark_dependencies(&mut module, recipe);
                    others.push(Unit::new(Recipe { path: path.clone(), ..recipe.clone() }, module));
                }
            }
        }
        while !others.is_empty() {
            let missing = self.missing_names(&[]);
            let supplies = |unit: &mut Unit| {
                let mut items = unit.module.items.iter();
                items.any(|it| it.linkage > Linkage::Internal && missing.contains(&*it.name))
            };
            let wanted = Vec::from_iter(others.extract_if(.., supplies));
            if wanted.is_empty() {
                break;
            }
            wanted.into_iter().for_each(|unit| _ = self.units.push(unit));
        }
        Ok(())
    }
}
