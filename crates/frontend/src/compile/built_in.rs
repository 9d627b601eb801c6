//! Units that floatproof supplies itself. Their operations count as those of the line that uses them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use floatproof_environment::library::{acts_on_floats, source_of};
use floatproof_program::UnitId;

use super::Build;
use crate::llvm::Module;
use crate::{Language, Recipe, Unit};

/// The name of the function that a pointer to a function of the math library leads to.
pub(crate) fn pointer_target(name: &str) -> String {
    format!("&{name}")
}

impl Build {
    pub(super) fn add_built_in_units(&mut self) {
        let first = &self.units[UnitId(0)];
        let recipe = Recipe {
            path: PathBuf::new(),
            language: Language::C,
            directory: first.recipe.directory.clone(),
            compiler: String::new(),
            flags: vec![format!("--target={}", first.module.triple)],
        };
        let missing: BTreeSet<&str> = self.missing_names(&[]).into_iter().collect();
        let sources: BTreeSet<_> = missing.iter().filter_map(|name| source_of(name)).collect();
        let written: Vec<Module> = sources
            .iter()
            .filter_map(|source| self.driver.compile_text(&recipe, source.text))
            .collect();
        let mut text = format!("target datalayout = \"{}\"\n", first.module.layout_text);
        for name in missing.into_iter().filter(|name| acts_on_floats(name)) {
            text.extend(self.units.iter().find_map(|unit| forwarder(&unit.module, name)));
        }
        for module in written.into_iter().chain([Module::new(text)]) {
            self.units.push(Unit { recipe: recipe.clone(), module, probes: <_>::default() });
        }
    }
}

/// A function that only calls this one. Called through a pointer, the library's function would
/// otherwise be a stub, which raises nothing and whose results are all finite.
fn forwarder(module: &Module, name: &str) -> Option<String> {
    let header = module.header(module.item(name)?)?;
    let types: Vec<&str> = header.parameters.iter().map(|it| it.type_text).collect();
    let list: Vec<String> =
        types.iter().enumerate().map(|(at, ty)| format!("{ty} %a{at}")).collect();
    let (result, types, list, target) =
        (header.result_text, types.join(", "), list.join(", "), pointer_target(name));
    let (assign, give) = if result == "void" { ("", "") } else { ("%result = ", " %result") };
    Some(format!(
        "declare {result} @{name}({types})\ndefine {result} @\"{target}\"({list}) {{\nentry:\n  \
         {assign}call {result} @{name}({list})\n  ret {result}{give}\n}}\n"
    ))
}
