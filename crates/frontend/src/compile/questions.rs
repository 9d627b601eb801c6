//! Asking clang about names that leave no trace in a unit's code: the types of things that are only
//! declared, and the values of macros and enumerators. Each question is one line of C that follows
//! the unit's source.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_environment::Constants;
use floatproof_environment::library::is_modelled;
use floatproof_program::{Constant, Signedness, UnitId};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::units::{Build, Declarations};
use crate::debug_info::is_unsigned;
use crate::llvm::{Item, ItemKind, Linkage, Module, Node, Term, Ty};
use crate::names::demangled;
use crate::{Language, Unit};

fn answer_name(index: usize) -> String {
    format!("floatproof_answer_{index}")
}

/// The declared type of the answer with this index.
pub(crate) fn answer_type(module: &Module, index: usize) -> Option<Node<'_>> {
    let variable = module.variable(module.item(&answer_name(index))?)?;
    module.node(variable.debug?)?.link("var")?.link("type")
}

/// How the source names an item, if asking for its type is likely to work and to matter.
fn source_name(item: &Item) -> Option<String> {
    let name = demangled(&item.name);
    let plain = name.chars().all(|it| it.is_alphanumeric() || matches!(it, '_' | ':'));
    let overloadable = item.kind == ItemKind::Function && name != item.name;
    let of_the_system = name.starts_with("__")
        || name.starts_with("std::")
        || matches!(&*name, "stdin" | "stdout" | "stderr");
    (plain && !overloadable && !of_the_system && !is_modelled(&item.name)).then_some(name)
}

impl Build {
    fn ask(&self, unit: UnitId, lines: impl Iterator<Item = String>) -> Option<Unit> {
        let unit = Some(&self.units[unit]).filter(|it| it.recipe.language.is_clangs())?;
        self.driver.compile_with(unit, lines.collect())
    }

    /// The types of the globals and functions that no unit defines.
    pub(super) fn declarations(&self, missing: &FxHashSet<&str>) -> Vec<Declarations> {
        let mut open = missing.clone();
        let mut questions = Vec::new();
        for (id, unit) in self.units.enumerated() {
            let declared =
                unit.module.items.iter().filter(|item| item.linkage == Linkage::Declared);
            let first = declared.filter(|item| open.remove(item.name.as_str()));
            let names: Vec<_> =
                first.filter_map(|item| Some((item.name.clone(), source_name(item)?))).collect();
            questions.extend((!names.is_empty()).then_some((id, names)));
        }
        let answers = questions.into_par_iter().filter_map(|(id, names)| {
            let lines = names.iter().enumerate();
            let is_c = self.units[id].recipe.language == Language::C;
            let unit = self.ask(
                id,
                lines.flat_map(|(index, (_, name))| {
                    // This also makes a definition of a function that C declares `inline`.
                    let again = if is_c {
                        format!("extern __typeof__({name}) {name};")
                    } else {
                        String::new()
                    };
                    [format!("__typeof__({name}) *{};", answer_name(index)), again]
                }),
            )?;
            Some(Declarations {
                asked: id,
                unit,
                symbols: names.into_iter().map(|(symbol, _)| symbol).collect(),
            })
        });
        answers.collect()
    }

    /// The values of those of these names that are constant numbers, in each of some units.
    pub fn constants(
        &self,
        units: BTreeSet<UnitId>,
        names: &BTreeSet<&str>,
    ) -> BTreeMap<UnitId, Constants> {
        let answers = units.into_par_iter().filter_map(|id| {
            let is_cpp = self.units[id].recipe.language == Language::Cpp;
            let demand =
                if is_cpp { "__attribute__((require_constant_initialization))" } else { "" };
            let lines = names.iter().enumerate().map(|(index, name)| {
                format!("{demand} __typeof__(({name}) + 0) {} = ({name});", answer_name(index))
            });
            let module = self.ask(id, lines)?.module;
            let values = names.iter().enumerate().filter_map(|(index, &name)| {
                let initial = module.variable(module.item(&answer_name(index))?)?.initial?;
                let constant = match (initial.term, initial.ty) {
                    (Term::Int(value), Ty::Int(width @ 1..=128)) => {
                        Constant::int(width as u8, value)
                    }
                    (Term::Float(value), _) => Constant::Float(value),
                    _ => return None,
                };
                let unsigned = is_unsigned(answer_type(&module, index)?);
                Some((
                    name.to_owned(),
                    (constant, if unsigned { Signedness::Unsigned } else { Signedness::Signed }),
                ))
            });
            Some((id, values.collect()))
        });
        answers.collect()
    }
}
