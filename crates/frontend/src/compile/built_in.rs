//! Units that floatproof supplies itself. Their operations count as those of the line that uses them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use floatproof_environment::library::{
    STRING_INSTANCES, Written, format_argument, is_more_than_stub, is_of_string, source_of,
    written, written_text,
};
use floatproof_program::UnitId;

use super::Build;
use crate::llvm::{Call, Linkage, Module, Operation, Term};
use crate::{Language, Recipe, Unit};

/// The name of the function that a pointer to a function of the math library leads to.
pub(crate) fn pointer_target(name: &str) -> String {
    format!("&{name}")
}

/// The format that a call of `printf`, `scanf` or their like passes, if it is a literal.
pub(crate) fn literal_format(module: &Module, call: &Call<'_>) -> Option<Vec<u8>> {
    let mut address = &call.arguments.get(format_argument(call.symbol()?)?)?.term;
    // Typed pointers need a step from an array to its first element.
    if let Term::Expression(operation) = address
        && let Operation::Address(_, base, indices) = &**operation
        && indices.iter().all(|index| matches!(index.term, Term::Int(0) | Term::Zero))
    {
        address = &base.term;
    }
    let variable = module.variable(module.item(address.symbol()?)?).filter(|it| it.constant)?;
    match variable.initial?.term {
        Term::Bytes(bytes) => Some(bytes.into_iter().take_while(|&byte| byte != 0).collect()),
        Term::Zero => Some(Vec::new()),
        _ => None,
    }
}

impl Build {
    /// Adds libstdc++'s own code of strings, as the first unit that lacks any would compile it.
    fn add_string_instances(&mut self) {
        let lacks = |unit: &&Unit| {
            let mut items = unit.module.items.iter();
            items.any(|item| item.linkage == Linkage::Declared && is_of_string(&item.name))
        };
        let Some(user) = self.units.iter().find(lacks) else { return };
        let recipe = Recipe { path: PathBuf::new(), ..user.recipe.clone() };
        if let Some(module) = self.driver.compile_text(&recipe, STRING_INSTANCES) {
            self.units.push(Unit::new(recipe, module));
        }
    }

    /// The bodies for the missing functions, and for each format that they scan by.
    fn wanted_bodies(&self, missing: &BTreeSet<&str>) -> BTreeSet<Written> {
        let mut wanted: BTreeSet<_> =
            missing.iter().filter_map(|name| written(name, None)).collect();
        let scans = missing.iter().any(|name| name.ends_with("scanf"));
        for Unit { module, .. } in self.units.iter().filter(|_| scans) {
            let callers = module.items.iter().filter(|it| module.item_text(it).contains("scanf("));
            let statements = callers.flat_map(|it| module.blocks(it)).flat_map(|it| it.statements);
            wanted.extend(statements.filter_map(|statement| {
                let Operation::Call(call) = &statement.operation else { return None };
                let name = call.symbol().filter(|name| missing.contains(name))?;
                written(name, literal_format(module, call).as_deref())
            }));
        }
        wanted
    }

    pub(super) fn add_built_in_units(&mut self) {
        self.add_string_instances();
        let first = &self.units[UnitId(0)];
        let recipe = Recipe {
            flags: vec![format!("--target={}", first.module.triple)],
            ..Recipe::plain(PathBuf::new(), Language::C, first.recipe.directory.clone())
        };
        let missing: BTreeSet<&str> = self.missing_names(&[]).into_iter().collect();
        let sources: BTreeSet<_> = missing.iter().filter_map(|name| source_of(name)).collect();
        let wanted = self.wanted_bodies(&missing);
        let bodies = (!wanted.is_empty()).then(|| written_text(&wanted));
        let texts = bodies.as_deref().into_iter().chain(sources.iter().map(|source| source.text));
        let written: Vec<Module> =
            texts.filter_map(|text| self.driver.compile_text(&recipe, text)).collect();
        let mut text = format!("target datalayout = \"{}\"\n", first.module.layout_text);
        for name in missing.into_iter().filter(|name| is_more_than_stub(name)) {
            text.extend(self.units.iter().find_map(|unit| forwarder(&unit.module, name)));
        }
        for module in written.into_iter().chain([Module::new(text)]) {
            self.units.push(Unit::new(recipe.clone(), module));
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
