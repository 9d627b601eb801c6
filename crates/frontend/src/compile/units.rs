//! Choosing the files to compile: the sources, and those that define what they lack.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::path::PathBuf;

use floatproof_environment::library::OPAQUE;
use floatproof_environment::{Contractions, SetupCall};
use floatproof_program::{IdVec, Licence, Processor, UnitId};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::callees::skipped;
use super::driver::Driver;
use super::members::Classes;
use super::needed::Needed;
use super::paths::resolved;
use super::recipes::{Recipes, recipes};
use crate::llvm::{Item, ItemKind, Linkage};
use crate::probes::PROBE_SYMBOL;
use crate::{Error, Language, Recipe, Request, Unit, Warning};

/// Of so many sources, one may fail to compile. More are a sign of wrong flags.
const FILES_PER_FAILURE: usize = 10;

/// A unit's source, followed by a pointer to the type of each of some symbols.
pub(crate) struct Declarations {
    /// The unit whose source it starts with.
    pub asked: UnitId,
    pub unit: Unit,
    pub symbols: Vec<String>,
}

/// The compiled files of one load.
pub(crate) struct Build {
    /// The sources come first.
    pub units: IdVec<UnitId, Unit>,
    pub source_count: usize,
    pub warnings: Vec<Warning>,
    /// The database's files in assembly language, which are not read.
    pub assembly: Vec<PathBuf>,
    /// What is known of the types of the names that no unit defines.
    pub declarations: Vec<Declarations>,
    pub needed: Needed,
    pub classes: Classes,
    pub(super) driver: Driver,
}

impl Build {
    pub fn new(request: &Request, keep_unused: bool, is_lazy: bool) -> Result<Self, Error> {
        let Recipes { sources, others, assembly, warnings } = recipes(request)?;
        let mut driver = Driver::new(sources.iter().chain(&others), request)?;
        driver.keep_unused = keep_unused;
        let mut compiled = compile_all(&driver, &sources);
        // A Fortran file needs the files of its modules to be compiled first.
        if compiled.iter().zip(&sources).any(|(r, s)| r.is_err() && s.language == Language::Fortran)
        {
            compile_all(&driver, &others);
            compiled = compile_all(&driver, &sources);
        }
        driver.ran_to_the_end()?;
        let mut build = Self {
            units: IdVec::new(),
            source_count: 0,
            warnings,
            assembly,
            declarations: Vec::new(),
            needed: Needed::among(others.len()),
            classes: Classes::default(),
            driver,
        };
        build.add_sources(request, &sources, compiled)?;
        build.source_count = build.units.len();
        build.check_targets()?;
        build.driver.keep_unused = false;
        build.add_crate_statics()?;
        if !request.options.probes {
            build.add_members();
        }
        let setup = request.setup.iter().map(|text| SetupCall::parse(text).name.to_owned());
        build.add_callees(others, &Vec::from_iter(setup), is_lazy);
        build.add_declarations(keep_unused)?;
        for unit in build.units.iter() {
            build.warnings.extend(unit.facts.warnings.iter().cloned());
        }
        build.add_built_in_units();
        build.driver.ran_to_the_end()?;
        build.warnings.sort();
        build.warnings.dedup();
        Ok(build)
    }

    /// A few files that do not compile leave a project worth checking, unless the user has named them.
    fn add_sources(
        &mut self,
        request: &Request,
        recipes: &[Recipe],
        compiled: Vec<Result<Unit, Error>>,
    ) -> Result<(), Error> {
        let failures = compiled.iter().filter(|it| it.is_err()).count();
        let is_named = |recipe: &Recipe| {
            request.sources.iter().any(|it| resolved(it) == resolved(&recipe.path))
        };
        let mut left_out = BTreeSet::new();
        for (recipe, unit) in recipes.iter().zip(compiled) {
            match unit {
                Err(error @ Error::Compile { .. })
                    if failures * FILES_PER_FAILURE <= recipes.len() && !is_named(recipe) =>
                {
                    self.warnings.push(skipped(recipe, &error));
                    left_out.extend(recipe.path.file_name().map(|it| it.to_string_lossy()));
                }
                unit => self.add_source(unit?),
            }
        }
        if !left_out.is_empty() {
            self.units[UnitId(0)].module.append(&skipped_entries(&left_out));
        }
        Ok(())
    }

    /// Adds a source, unless an earlier row of the database gives the same code or another machine.
    fn add_source(&mut self, unit: Unit) {
        let mut earlier =
            self.units.iter().filter(|it| it.recipe.path == unit.recipe.path).peekable();
        if earlier.peek().is_some() && !self.is_for_the_same_machine(&unit) {
            self.warnings.push(Warning::RepeatedFile(unit.recipe.path));
        } else if !earlier.any(|it| it.means_the_same_as(&unit)) {
            self.units.push(unit);
        }
    }

    /// Learns the types of the names that no unit defines. Some turn out to be C's `inline` functions,
    /// whose bodies clang leaves out, so their units are compiled again.
    fn add_declarations(&mut self, keep_unused: bool) -> Result<(), Error> {
        let mut kept: IdVec<UnitId, Vec<String>> = self.units.map(|_| Vec::new());
        loop {
            self.declarations = self.declarations(&self.missing_names(&[]));
            let mut is_complete = true;
            for Declarations { asked, unit, symbols } in &self.declarations {
                let has_body = |name: &&String| {
                    let item = unit.module.item(name);
                    item.is_some_and(|it| {
                        it.kind == ItemKind::Function && it.linkage != Linkage::Declared
                    }) && !kept[*asked].contains(name)
                };
                let inline: Vec<String> = symbols.iter().filter(has_body).cloned().collect();
                if !inline.is_empty() {
                    kept[*asked].extend(inline);
                    self.driver.keep_unused = keep_unused && (asked.0 as usize) < self.source_count;
                    self.units[*asked] =
                        self.driver.compile_keeping(&unit.recipe, &kept[*asked])?;
                    (self.driver.keep_unused, is_complete) = (false, false);
                }
            }
            if is_complete {
                return Ok(());
            }
        }
    }

    /// What lets the compiler of any of its units change results, in words for the user.
    pub fn unsafe_math(&self) -> BTreeSet<&str> {
        self.units.iter().flat_map(|unit| &unit.facts.unsafe_math).map(String::as_str).collect()
    }

    /// What the flags of any of its units allow.
    pub fn licence(&self) -> Licence {
        Licence {
            unsafe_math: !self.unsafe_math().is_empty(),
            any_types_alias: self.units.iter().any(|it| it.facts.any_types_alias),
        }
    }

    /// How the compilers may fuse.
    pub fn contractions(&self) -> Contractions {
        let mut all = Contractions::new(self.units.map(|unit| unit.facts.contraction));
        for unit in self.units.iter() {
            let is_open = unit.recipe.optimises_across_files();
            let functions = unit.module.items.iter().filter(|it| it.kind == ItemKind::Function);
            for item in functions.filter(|it| it.linkage != Linkage::Declared) {
                if unit.is_built_in() || item.linkage == Linkage::Shared {
                    all.in_any_unit.insert(item.name.clone());
                } else if is_open {
                    all.inlined_anywhere.insert(item.name.clone());
                }
            }
        }
        all
    }

    /// Refuses sources that are not all for one machine that is modelled.
    fn check_targets(&self) -> Result<(), Error> {
        for unit in self.units.iter() {
            if unit.module.layout.big_endian {
                return Err(Error::BigEndian(unit.module.triple.clone()));
            } else if !self.is_for_the_same_machine(unit) {
                let first = &self.units[UnitId(0)].recipe;
                return Err(Error::MixedTargets(first.path.clone(), unit.recipe.path.clone()));
            }
        }
        Ok(())
    }

    pub(super) fn is_for_the_same_machine(&self, unit: &Unit) -> bool {
        let machine = |Unit { module, .. }: &Unit| {
            (Processor::of(&module.triple), module.layout.pointer_bytes, module.layout.big_endian)
        };
        machine(unit) == machine(&self.units[UnitId(0)])
    }

    /// The items of all units, but for the declarations and weak definitions that nothing needs.
    pub(super) fn wanted_items(&self) -> impl Iterator<Item = &Item> {
        self.units.enumerated().flat_map(move |(id, unit)| {
            unit.module.items.iter().filter(move |item| self.needed.wants(id, item))
        })
    }

    pub(super) fn missing_names<'a>(&'a self, setup: &'a [String]) -> FxHashSet<&'a str> {
        let items = || self.units.iter().flat_map(|unit| &unit.module.items);
        let wanted = self.wanted_items().filter(|item| item.linkage == Linkage::Declared);
        let mut missing: FxHashSet<&str> =
            wanted.map(|item| &item.name).chain(setup).map(String::as_str).collect();
        missing.retain(|name| *name != PROBE_SYMBOL && !name.starts_with("llvm."));
        for item in items().filter(|item| item.linkage > Linkage::Internal) {
            missing.remove(item.name.as_str());
        }
        missing
    }
}

/// An entry for each file, which is not modelled and does nothing, so a report says that it is skipped.
fn skipped_entries(files: &BTreeSet<Cow<'_, str>>) -> String {
    let mark = format!("@{OPAQUE}a_file_that_does_not_compile");
    let entries = files.iter().map(|name| {
        let name = name.replace(|it: char| !it.is_ascii_alphanumeric() && it != '.', "_");
        format!("\ndefine void @\"({name})\"() {{\nstart:\n  call void {mark}()\n  ret void\n}}\n")
    });
    String::from_iter(BTreeSet::from_iter(entries)) + &format!("\ndeclare void {mark}()\n")
}

/// Compiles in parallel. Fortran files are tried again while that makes more modules available.
pub(super) fn compile_all(driver: &Driver, recipes: &[Recipe]) -> Vec<Result<Unit, Error>> {
    let mut results: Vec<_> = recipes.par_iter().map(|recipe| driver.compile(recipe)).collect();
    let mut progress = results.iter().any(Result::is_ok);
    while std::mem::take(&mut progress) {
        for (result, recipe) in results.iter_mut().zip(recipes) {
            if result.is_err() && recipe.language == Language::Fortran {
                *result = driver.compile(recipe);
                progress |= result.is_ok();
            }
        }
    }
    results
}
