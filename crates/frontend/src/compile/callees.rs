//! Finding the files of the database that define what the sources lack, and compiling few others.

use std::fs;
use std::hash::BuildHasher;

use floatproof_environment::is_of_library;
use floatproof_environment::library::is_modelled;
use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::driver::Driver;
use super::tokens::{Kind, tokens};
use super::units::{Build, compile_all};
use crate::llvm::Linkage;
use crate::names::demangled;
use crate::{Error, Language, Recipe, Unit, Warning};

/// A shorter part of a name is in too many files.
const SHORTEST_STEM: usize = 4;

type Words = FxHashSet<u64>;

/// A file that has not been looked into.
struct Candidate {
    recipe: Recipe,
    words: Words,
    /// Those outside all braces but a namespace's, where C and C++ have their definitions.
    outer_words: Words,
}

/// A C file that is added once one of its names is wanted.
struct Supplier {
    recipe: Recipe,
    exports: Vec<String>,
    /// `None` if the cache has told its names.
    unit: Option<Unit>,
}

impl Build {
    /// Adds the files that define a needed name which is missing, or a weak one. Unless `is_lazy`,
    /// all the names of an added file are needed.
    pub(super) fn add_callees(&mut self, others: Vec<Recipe>, setup: &[String], is_lazy: bool) {
        self.needed.add(&self.units, true);
        let is_complete =
            self.missing_names(setup).is_empty() && self.weak_names().next().is_none();
        let others = others.into_par_iter().filter(|_| !is_complete);
        let mut candidates: Vec<Candidate> = others.map(Candidate::new).collect();
        let mut suppliers: Vec<Supplier> = Vec::new();
        // A setup function may be static, and is then no export.
        let of_setup = words_of(setup.iter().map(String::as_str));
        while !(candidates.is_empty() && suppliers.is_empty()) {
            let missing = self.missing_names(setup);
            let weak: FxHashSet<&str> = self.weak_names().collect();
            let is_wanted = |name: &String| missing.contains(&**name) || weak.contains(&**name);
            let wanted =
                Vec::from_iter(suppliers.extract_if(.., |it| it.exports.iter().any(is_wanted)));
            if !wanted.is_empty() {
                let driver = &self.driver;
                let units = wanted.into_par_iter().map(|Supplier { recipe, unit, exports }| {
                    let is_whole = !is_lazy || exports.iter().any(|it| setup.contains(it));
                    (unit.map_or_else(|| driver.compile(&recipe), Ok), recipe, is_whole)
                });
                for (unit, recipe, is_whole) in units.collect::<Vec<_>>() {
                    self.add_callee(unit, &recipe, is_whole);
                }
                continue;
            }
            let next = likeliest(&mut candidates, &missing, &weak, self.needed.is_large);
            if next.is_empty() {
                return;
            }
            let (by_name, whole): (Vec<_>, Vec<_>) = next.into_iter().partition(|it| {
                it.recipe.language == Language::C && it.words.is_disjoint(&of_setup)
            });
            let found = by_name.into_par_iter().map(|it| Supplier::new(&self.driver, it.recipe));
            for supplier in found.collect::<Vec<_>>() {
                supplier.map_or_else(|it| self.warnings.push(it), |it| suppliers.push(it));
            }
            let whole = Vec::from_iter(whole.into_iter().map(|it| it.recipe));
            for (recipe, unit) in whole.iter().zip(compile_all(&self.driver, &whole)) {
                self.add_callee(unit, recipe, true);
            }
        }
    }

    fn add_callee(&mut self, unit: Result<Unit, Error>, recipe: &Recipe, is_whole: bool) {
        let unit = match unit {
            Ok(unit) if self.is_for_the_same_machine(&unit) => unit,
            // A database may also hold the tools that the build runs on its host.
            Ok(_) => return,
            Err(error) => return self.warnings.push(skipped(recipe, &error)),
        };
        match self.units.iter().find(|it| it.recipe.path == unit.recipe.path) {
            Some(first) if first.means_the_same_as(&unit) => {}
            Some(_) => self.warnings.push(Warning::RepeatedFile(unit.recipe.path)),
            None => {
                self.units.push(unit);
                self.needed.add(&self.units, is_whole);
            }
        }
    }

    fn weak_names(&self) -> impl Iterator<Item = &str> {
        let weak = self.wanted_items().filter(|item| item.linkage == Linkage::Weak);
        weak.map(|item| item.name.as_str())
    }
}

/// Takes out the files that are likeliest to define a name. Macros and mangling can hide a definition,
/// so in the end those are all of a small database, if something without a model is missing.
fn likeliest(
    candidates: &mut Vec<Candidate>,
    missing: &FxHashSet<&str>,
    weak: &FxHashSet<&str>,
    is_large: bool,
) -> Vec<Candidate> {
    let mut missing = missing.clone();
    missing.retain(|name| !is_of_runtime(name));
    let own = Vec::from_iter(missing.iter().copied().filter(|name| !is_modelled(name)));
    // Files are mostly named after their class, and Fortran's after their procedure.
    let paths = Vec::from_iter(own.iter().map(|name| demangled(name)));
    let scopes = paths.iter().filter_map(|it| it.rsplit("::").nth(1)?.split('<').next());
    let scopes: Words = scopes.filter_map(|it| word_hash(it.as_bytes())).collect();
    // A macro may have put an ending on the name that it was given.
    let stems = own.iter().flat_map(|name| name.match_indices('_').map(|(at, _)| &name[..at]));
    let stems = words_of(stems.filter(|stem| stem.len() >= SHORTEST_STEM));
    let [missing, weak] = [&missing, weak].map(|names| words_of(names.iter().copied()));
    let own_words = words_of(own.iter().copied());
    let tests: [&dyn Fn(&Candidate) -> bool; 5] = [
        &|it| {
            let stem = it.recipe.path.file_stem().and_then(|it| word_hash(it.as_encoded_bytes()));
            let is_fortran = it.recipe.language == Language::Fortran;
            stem.is_some_and(|stem| if is_fortran { &own_words } else { &scopes }.contains(&stem))
        },
        // Only C defines the functions of libc. C++ calls them outside braces, in its initialisers.
        &|it| {
            let names = if it.recipe.language == Language::C { &missing } else { &own_words };
            !it.outer_words.is_disjoint(names) || !it.words.is_disjoint(&weak)
        },
        &|it| !it.outer_words.is_disjoint(&stems),
        &|it| !it.words.is_disjoint(&own_words) && !is_large,
        &|_| !own.is_empty() && !is_large,
    ];
    let mut tiers =
        tests.iter().map(|test| Vec::from_iter(candidates.extract_if(.., |it| test(it))));
    tiers.find(|tier| !tier.is_empty()).unwrap_or_default()
}

/// Whether C++'s own library defines a symbol, or its run-time support.
fn is_of_runtime(symbol: &str) -> bool {
    let name = demangled(symbol);
    let of_class = ["{vtable(", "typeinfo for ", "typeinfo name for ", "{vtt(", "VTT for "];
    let name = of_class.iter().find_map(|it| name.strip_prefix(it)).unwrap_or(&name);
    is_of_library(name)
        || ["__cxxabiv1::", "__cxa_", "__gxx_"].iter().any(|it| name.starts_with(it))
}

impl Candidate {
    fn new(recipe: Recipe) -> Self {
        // Reading a pipe or a device might never end.
        let text = recipe
            .path
            .is_file()
            .then(|| fs::read(&recipe.path).ok())
            .flatten()
            .unwrap_or_default();
        let pieces = text.split(|&byte| !(byte.is_ascii_alphanumeric() || byte == b'_'));
        let words: Words = pieces.filter_map(word_hash).collect();
        let outer = matches!(recipe.language, Language::C | Language::Cpp)
            .then(|| outer_words(&text, recipe.language))
            .flatten();
        Self { recipe, outer_words: outer.unwrap_or_else(|| words.clone()), words }
    }
}

/// `None` if the braces do not match, as where directives choose among them.
fn outer_words(text: &[u8], language: Language) -> Option<Words> {
    let (mut words, mut depth, mut scopes) = (Words::default(), 0_u32, 0_u32);
    // Whether the next brace is that of a namespace or of `extern "C"`.
    let mut opens_scope = false;
    for token in tokens(text, language) {
        match token.text {
            b"{" if opens_scope => scopes += 1,
            b"{" => depth += 1,
            b"}" if depth == 0 => scopes = scopes.checked_sub(1)?,
            b"}" => depth -= 1,
            word if depth == 0 && token.kind == Kind::Word => words.extend(word_hash(word)),
            // An assembler's label, or the name of an alias.
            word if depth == 0 && token.kind == Kind::Text => {
                words.extend(word.split(|&byte| byte == b'"').filter_map(word_hash));
            }
            _ => {}
        }
        let ends_head = matches!(token.text, b"{" | b"}" | b";" | b"(" | b"=");
        let begins_head = token.text == b"namespace" || token.kind == Kind::Text;
        opens_scope = depth == 0 && (begins_head || opens_scope && !ends_head);
    }
    (depth == 0 && scopes == 0).then_some(words)
}

impl Supplier {
    fn new(driver: &Driver, recipe: Recipe) -> Result<Self, Warning> {
        let key =
            driver.reuse.as_ref().and_then(|reuse| Some((reuse, driver.key_of(reuse, &recipe)?)));
        if let Some(exports) = key.and_then(|(reuse, key)| reuse.exports(key)) {
            return Ok(Self { recipe, exports, unit: None });
        }
        let unit = driver.compile(&recipe).map_err(|error| skipped(&recipe, &error))?;
        let exported = unit.module.items.iter().filter(|item| item.linkage > Linkage::Internal);
        let exports = Vec::from_iter(exported.map(|item| item.name.clone()));
        if let Some((reuse, key)) = key {
            reuse.keep_exports(key, &recipe.path, &exports);
        }
        Ok(Self { recipe, exports, unit: Some(unit) })
    }
}

/// The words by which a source would name some symbols.
fn words_of<'n>(symbols: impl Iterator<Item = &'n str>) -> Words {
    symbols.filter_map(|name| word_hash(demangled(name).rsplit("::").next()?.as_bytes())).collect()
}

/// Fortran ignores case, and its symbols end in an underscore.
fn word_hash(word: &[u8]) -> Option<u64> {
    let word = word.strip_suffix(b"_").unwrap_or(word);
    (!word.is_empty()).then(|| FxBuildHasher.hash_one(word.to_ascii_lowercase()))
}

pub(super) fn skipped(recipe: &Recipe, error: &Error) -> Warning {
    let message = error.to_string();
    let reason = message.lines().find(|line| line.contains("error")).unwrap_or(&message);
    Warning::SkippedFile { path: recipe.path.clone(), reason: reason.to_owned() }
}
