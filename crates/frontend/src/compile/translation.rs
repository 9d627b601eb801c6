//! Translating one file so that it means what it does in the user's build.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};

use floatproof_environment::FusionScope;

use super::arithmetic::{has_soft_doubles, unsafe_instruction_flag, widest_fused};
use super::compiler::Family;
use super::driver::Driver;
use super::library_files::mark_headers;
use super::literals::Literals;
use super::overlay::{Overlay, dependencies};
use super::paths::resolved;
use super::pragmas::{self, Pragmas};
use super::predefined;
use super::system_headers;
use crate::listing::BuildFacts;
use crate::llvm::{Linkage, Module};
use crate::lower::HIERARCHY_FLAGS;
use crate::process::Finished;
use crate::rewrite::rewritten;
use crate::{Error, Language, Recipe, Unit, Warning, probes};

/// glibc and newlib define these for GCC alone.
const COMPLEX_MACROS: [(&str, &str); 3] =
    [("CMPLX", "double"), ("CMPLXF", "float"), ("CMPLXL", "long double")];

/// One run of clang on a file.
struct Attempt {
    said: Finished,
    /// The flags that put the changed files in place.
    flags: Vec<OsString>,
    /// The files that it has read.
    files: BTreeSet<PathBuf>,
    /// The first predefined macro that was given the build's value.
    renamed: Option<&'static str>,
}

impl Driver {
    pub fn compile(&self, recipe: &Recipe) -> Result<Unit, Error> {
        self.compile_keeping(recipe, &[])
    }

    /// The same, with bodies for these functions that C declares `inline`.
    pub fn compile_keeping(&self, recipe: &Recipe, inline: &[String]) -> Result<Unit, Error> {
        recipe.check()?;
        let (mut unit, pragmas) = match recipe.language {
            Language::C | Language::Cpp => self.translate_c(recipe, inline)?,
            Language::Fortran => self.translate_fortran(recipe)?,
            Language::Rust => (self.translate_rust(recipe)?, Pragmas::default()),
        };
        // flang does not say what its processor can do, so clang is asked.
        let is_for_another = || {
            recipe.known_compiler().triple.is_some()
                || !recipe.for_the_processor().added_flags.is_empty()
        };
        let is_asked = recipe.language == Language::Fortran && is_for_another()
            || !pragmas.target_flags.is_empty();
        let asked = is_asked.then(|| self.processor(recipe, &pragmas.target_flags)).transpose()?;
        let (module, facts) = (&unit.module, &mut unit.facts);
        let processor = asked.as_ref().unwrap_or(module);
        let is_contracted = module.items.iter().any(|item| item.name.contains(".fmuladd."));
        let scope = if is_contracted { FusionScope::Expression } else { FusionScope::Nowhere };
        // A pragma's target adds to those of the attributes.
        let [own, other] =
            [module, processor].map(|it| recipe.contraction(it, pragmas.fusion.max(scope)));
        facts.contraction = own.join(other);
        facts.unsafe_math = [recipe.unsafe_math(processor), pragmas.unsafe_math].concat();
        let by_instruction = unsafe_instruction_flag(module);
        facts.unsafe_math.extend(
            by_instruction.map(|it| format!("a pragma or an intrinsic that sets LLVM's `{it}`")),
        );
        // Rust has no rule of types, and flang does not say what Fortran's derived types hold.
        facts.any_types_alias = pragmas.any_types_alias
            || !recipe.language.is_clangs()
            || recipe.known_compiler().family == Family::Microsoft
            || recipe.has_flag("-fno-strict-aliasing");
        facts.has_soft_doubles = recipe.language != Language::Rust && has_soft_doubles(processor);
        facts.parallel = pragmas.parallel;
        Ok(unit)
    }

    /// A module that shows the features of a recipe's processor, with those of some more flags.
    fn processor(&self, recipe: &Recipe, more: &[String]) -> Result<Module, Error> {
        let mut probe = recipe.for_the_processor();
        probe.added_flags.extend_from_slice(more);
        let said = self.run(&probe, |command| _ = command.arg("-"), b"void f(void) {}")?;
        Ok(Module::new(self.accepted(&probe, said)?))
    }

    /// The unit of a language whose compiler writes no map for coverage.
    pub(super) fn unit_with_probes(&self, recipe: &Recipe, module: Module) -> Unit {
        let (module, probes) = match self.probes {
            true => probes::instrument_branches(module, recipe),
            false => (module, <_>::default()),
        };
        Unit { probes, ..Unit::new(recipe.clone(), module) }
    }

    /// The sentinels of the directives that the build obeys.
    fn threads(recipe: &Recipe) -> String {
        let flags = [("-fopenmp", "omp"), ("-fopenmp-simd", "omp"), ("-fopenacc", "acc")];
        flags
            .iter()
            .filter(|row| recipe.has_flag(row.0))
            .map(|row| row.1)
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn translate_fortran(&self, recipe: &Recipe) -> Result<(Unit, Pragmas), Error> {
        let source = Overlay::default().read(&recipe.path).unwrap_or_default();
        // A module that is missing shows when the file itself is compiled.
        self.fortran_modules.provide(&source, &recipe.path, &|other| {
            self.run(other, |it| _ = it.arg("-fsyntax-only").arg(&other.path), b"").map(drop)
        })?;
        // Without the flag, loops stay where they are, and a search can enter them.
        let needs_flag = recipe.has_flag("-fopenmp") && pragmas::has_conditional_lines(&source);
        let flags = needs_flag.then_some("-fopenmp");
        let said = self.run(recipe, |command| _ = command.args(flags).arg(&recipe.path), b"")?;
        let unit = self.unit_with_probes(recipe, Module::new(self.accepted(recipe, said)?));
        Ok((unit, Pragmas::of_fortran(&recipe.path, &source, &Self::threads(recipe))))
    }

    fn translate_c(&self, recipe: &Recipe, inline: &[String]) -> Result<(Unit, Pragmas), Error> {
        let mut overlay = self.symbolic_overlay(recipe)?;
        let header = self.add_instances(recipe, &mut overlay)?;
        if !inline.is_empty() {
            let mut source = overlay.read(&recipe.path).map_err(Error::Scratch)?;
            for name in inline {
                source.extend(
                    format!("\n\n#undef {name}\nextern __typeof__({name}) {name};\n").bytes(),
                );
            }
            overlay.replace(&recipe.path, source);
        }
        let (mut attempt, mut warnings) =
            (self.attempt(recipe, overlay.clone(), true)?, Vec::new());
        if let Some(name) = attempt.renamed.filter(|_| !attempt.said.success) {
            attempt = self.attempt(recipe, overlay, false)?;
            warnings.push(Warning::ReadAsClang(name.to_owned()));
        }
        let (Attempt { said, flags, files, .. }, mut unsafe_math) = (attempt, Vec::new());
        let mut module = Module::new(self.accepted(recipe, said)?);
        if let Some(header) = header {
            module = header.with_entries(&module, recipe);
        }
        if module.text().contains("@llvm.arm.neon.") {
            unsafe_math.push("32-bit NEON, which flushes subnormal numbers".to_owned());
        }
        let (mut module, probes) = match self.probes {
            true => probes::instrument(rewritten(module)),
            false => (rewritten(module), <_>::default()),
        };
        for item in module.items.iter_mut().filter(|item| inline.contains(&item.name)) {
            item.linkage = item.linkage.min(Linkage::Shared);
        }
        mark_headers(&mut module, recipe, &files);
        let mut pragmas = Pragmas::default();
        let read = |path: &Path| Overlay::default().read(path).unwrap_or_default();
        if files.iter().any(|it| pragmas::may_have_any(&read(it)))
            || system_headers::may_change_arithmetic(recipe, &files)
        {
            let said =
                self.run(recipe, |it| _ = it.args(&flags).arg("-E").arg(&recipe.path), b"")?;
            pragmas = Pragmas::of_c(&said.output, &recipe.directory, &Self::threads(recipe));
        }
        pragmas.unsafe_math.extend(unsafe_math);
        let facts = BuildFacts { overlay_flags: flags, warnings, ..BuildFacts::default() };
        Ok((Unit { recipe: recipe.clone(), module, probes, facts }, pragmas))
    }

    /// Compiles until every file that is read has been adapted. Most files need nothing, and so one run.
    fn attempt(
        &self,
        recipe: &Recipe,
        mut overlay: Overlay,
        renames: bool,
    ) -> Result<Attempt, Error> {
        let narrows = recipe.has_flag("-fsingle-precision-constant");
        let fused =
            LazyCell::new(|| self.processor(recipe, &[]).ok().as_ref().and_then(widest_fused));
        let (rule, mut literals) = (self.new_file()?, Literals::default());
        let (mut files, mut narrowed, mut renamed) = (BTreeSet::new(), BTreeSet::new(), None);
        let mut has_narrowed = false;
        let listed = || dependencies(&fs::read(&rule).unwrap_or_default(), &recipe.directory);
        loop {
            let mut flags = self.common_flags(recipe);
            flags.extend(overlay.flags(self.scratch()).map_err(Error::Scratch)?);
            let probing = probes::CLANG_FLAGS.split(' ').filter(|_| self.probes);
            let run = |step: &str, probing: &[&str]| {
                let finish = |command: &mut std::process::Command| {
                    command
                        .args(&flags)
                        .args(probing)
                        .args(HIERARCHY_FLAGS.iter().filter(|_| recipe.language == Language::Cpp))
                        .args(recipe.header_entries.as_ref().map(|_| "-femit-all-decls"))
                        .args([step, "-MF"])
                        .arg(&rule)
                        .arg(&recipe.path);
                };
                self.run(recipe, finish, b"")
            };
            let mut changed = false;
            // No narrowed constant changes what is included.
            if narrows && !std::mem::take(&mut has_narrowed) {
                // The system's headers have constants too, such as `M_PI`.
                run("-M", &[])?;
                for path in listed()
                    .iter()
                    .filter(|it| !it.starts_with(self.scratch()) && narrowed.insert(resolved(it)))
                {
                    let mut text = overlay.read(path).map_err(Error::Scratch)?;
                    if literals.narrow(&mut text, &mut overlay.definitions)
                        | respell_clobbers(&mut text)
                    {
                        overlay.replace(path, text);
                        changed = true;
                    }
                }
                if changed {
                    has_narrowed = true;
                    continue;
                }
            }
            let said = run("-MMD", &Vec::from_iter(probing))?;
            for path in listed()
                .iter()
                .filter(|it| !it.starts_with(self.scratch()) && files.insert(resolved(it)))
            {
                let mut text = overlay.read(path).map_err(Error::Scratch)?;
                let (fused, give_up) = (&|| *fused, &|| self.must_end());
                let definitions = &mut overlay.definitions;
                let rename = || predefined::rename(recipe, &mut text, definitions, fused, give_up);
                let name = renames.then(rename).flatten();
                if respell_clobbers(&mut text) || name.is_some() {
                    overlay.replace(path, text);
                    (renamed, changed) = (renamed.or(name), true);
                }
            }
            changed |= define_complex_macros(&said, &mut overlay);
            if !changed {
                return Ok(Attempt { said, flags, files, renamed });
            }
        }
    }
}

/// Older CMSIS headers name the flags of the floating-point unit in a way that only GCC knows.
/// Returns whether a file does.
fn respell_clobbers(text: &mut [u8]) -> bool {
    let (old, new) = (b"\"vfpcc\"", b"\"cc\"   ");
    let places = Vec::from_iter(memchr::memmem::find_iter(text, old));
    places.iter().for_each(|&at| text[at..at + new.len()].copy_from_slice(new));
    !places.is_empty()
}

/// Defines those of C's macros for complex numbers that were taken for functions. Returns whether
/// there were any.
fn define_complex_macros(said: &Finished, overlay: &mut Overlay) -> bool {
    let (output, before) = (String::from_utf8_lossy(&said.output), overlay.definitions.len());
    for (name, ty) in COMPLEX_MACROS {
        let line = format!("#define {name}(x, y) __builtin_complex(({ty})(x), ({ty})(y))\n");
        if output.contains(&format!(" @{name}(...)")) && !overlay.definitions.contains(&line) {
            overlay.definitions += &line;
        }
    }
    overlay.definitions.len() > before
}
