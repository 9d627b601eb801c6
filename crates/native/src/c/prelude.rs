//! The start of a C file, and the commands that build it.

use std::path::{Component, Path, PathBuf};

use floatproof_environment::library::{is_modelled, is_system_function, is_system_variable};
use floatproof_frontend::llvm::Linkage;
use floatproof_frontend::{Language, Recipe, Symbol};
use floatproof_program::{GlobalRole, Rules, UnitId};

use super::values::declare;
use super::{Harness, Unwritable};
use crate::wire::fenv_name;

/// What the source's own `main` is called.
pub(super) const SOURCE_MAIN: &str = "main_of_the_source";

/// A path as seen from a folder: relative, unless the two share nothing but the root.
fn seen_from(folder: &Path, path: &Path) -> PathBuf {
    let shared = folder.components().zip(path.components()).take_while(|(a, b)| a == b).count();
    let up = folder.components().skip(shared).map(|_| Component::ParentDir);
    match shared {
        0 | 1 => path.to_owned(),
        _ => [Component::CurDir]
            .into_iter()
            .chain(up)
            .chain(path.components().skip(shared))
            .collect(),
    }
}

/// Flags without a value that change what code means.
const SWITCHES: &str =
    "-fsigned-char -funsigned-char -fshort-enums -fsingle-precision-constant -fwrapv";

/// The flags of a build that hold on any machine, each with its value.
fn portable_flags(recipe: &Recipe) -> Vec<(&'static str, String)> {
    let (mut words, mut flags) = (recipe.meaningful_flags().into_iter(), Vec::new());
    while let Some(word) = words.next() {
        flags.extend(SWITCHES.split(' ').find(|&it| it == word).map(|it| (it, String::new())));
        let names = ["-D", "-U", "-I", "-isystem", "-iquote", "-include", "-std="];
        if let Some((name, value)) =
            names.iter().find_map(|&name| Some((name, word.strip_prefix(name)?)))
        {
            flags.extend(
                if value.is_empty() { words.next() } else { Some(value.to_owned()) }
                    .map(|value| (name, value)),
            );
        }
    }
    flags
}

/// The C function `floatproof_environment`, which sets the rounding mode and flushing of some rules.
pub fn environment_function(rules: &Rules) -> String {
    let rounding = fenv_name(rules.rounding).unwrap_or("FE_TONEAREST");
    let flushing = "#ifdef __aarch64__
    unsigned long control;
    __asm__ volatile(\"mrs %0, fpcr\\norr %0, %0, #0x1000000\\nmsr fpcr, %0\" : \"=r\"(control));
#else
    __builtin_ia32_ldmxcsr(__builtin_ia32_stmxcsr() | 0x8040);
#endif
";
    let flushing = if rules.flush_to_zero { flushing } else { "" };
    format!(
        "static void floatproof_environment(void) {{\n    fesetround({rounding});\n{flushing}}}\n"
    )
}

/// How a file in the absolute `folder` names a source in an `#include` line.
pub fn included_path(recipe: &Recipe, folder: &Path) -> Result<String, Unwritable> {
    let path = seen_from(folder, &recipe.path);
    let path = path.to_str().filter(|it| !it.contains(['"', '\n', '\r', '\\']));
    let path = path.ok_or_else(|| Unwritable::Path(recipe.path.clone()))?;
    Ok(path.strip_prefix("./").unwrap_or(path).to_owned())
}

/// The flags that such a file needs for that, as a shell takes them and each with a space after it.
pub fn source_flags(recipe: &Recipe, folder: &Path) -> String {
    let words = portable_flags(recipe).into_iter().map(|(flag, value)| match flag {
        _ if value.is_empty() => flag.to_owned(),
        "-D" | "-U" | "-std=" => format!("{flag}{value}"),
        _ => format!("{flag}{}", seen_from(folder, &recipe.directory.join(value)).display()),
    });
    words.map(|word| format!("{} ", shell_words::quote(&word))).collect()
}

impl Harness<'_> {
    /// All that the scenarios so far need before them, for a file in the absolute `folder`. It
    /// defines `floatproof_environment()`, which sets the rounding mode and flushing.
    pub fn prelude(&mut self, folder: &Path) -> Result<String, Unwritable> {
        let (program, mut out) = (self.program, String::new());
        let stubs = program
            .functions
            .enumerated()
            .filter(|(_, it)| it.is_stub() && !is_system_function(&it.symbol));
        stubs.for_each(|(id, _)| _ = self.stub(id));
        if self.links_a_main() {
            out += "#undef main /* the build command renames that of another file */\n";
        }
        if let Some(unit) = self.included {
            out += &self.weak_names(unit);
            out += &self.inclusion(&self.project.listing.units[unit].recipe, folder)?;
        }
        out += "#include <fenv.h>\n#include <stdio.h>\n\n";
        for (id, global) in
            program.globals.enumerated().filter(|&(id, it)| it.external && !self.is_macro(id))
        {
            let (name, symbol, input) =
                (self.global(id).name, &global.symbol, global.role == GlobalRole::Input);
            let size = global.room();
            let is_missing = global.initial.is_none() && !is_system_variable(symbol);
            out += &match (is_missing, self.names_global(id)) {
                (true, true) => format!("__typeof__({name}) {name};\n"),
                (true, false) => format!("_Alignas(16) char {name}[{size}] __asm__({symbol:?});\n"),
                (false, false) if input || !global.constant => {
                    format!("extern char {name}[] __asm__({symbol:?});\n")
                }
                _ => continue,
            };
        }
        self.shared.iter().for_each(|line| out += &format!("{line}\n"));
        out += "int floatproof_scenario; /* tells the stubs which answers to give */\n\n";
        for (number, (symbol, stub)) in self.stubs.iter().enumerate() {
            out += &(stub.text(number, symbol) + "\n");
        }
        Ok(out + &environment_function(self.rules))
    }

    /// Whether a source that is linked, rather than included, has a `main` of its own.
    fn links_a_main(&self) -> bool {
        let mut linked = self.reached.iter().filter(|&&unit| Some(unit) != self.included);
        linked.any(|&unit| self.project.listing.units[unit].module.item("main").is_some())
    }

    /// Code that the scenarios do not reach may use names that nothing defines.
    fn weak_names(&self, unit: UnitId) -> String {
        let (program, mut out) = (self.program, String::new());
        let listing = &self.project.listing;
        let declared =
            listing.units[unit].module.items.iter().filter(|it| it.linkage == Linkage::Declared);
        for name in
            declared.map(|item| &item.name).filter(|name| !name.contains('.') && !is_modelled(name))
        {
            let home = match listing.links.symbols.get(&(unit, name.clone())) {
                Some(&Symbol::Function(id)) => Some(program.functions[id].unit),
                Some(&Symbol::Global(id)) if program.globals[id].initial.is_none() => continue,
                Some(&Symbol::Global(id)) => program.globals[id].unit,
                None => None,
            };
            if home.is_none_or(|home| !self.reached.contains(&home))
                && !self.stubs.contains_key(name)
            {
                out += &format!("#pragma weak {name}\n");
            }
        }
        out
    }

    fn inclusion(&self, recipe: &Recipe, folder: &Path) -> Result<String, Unwritable> {
        let mut out = String::new();
        let is_symbolic = |name: &str| {
            self.program.globals.enumerated().any(|(id, it)| self.is_macro(id) && it.name == name)
        };
        for (flag, value) in portable_flags(recipe) {
            let value = value.replace(['\n', '\r'], " ");
            match (flag, value.split_once('=').unwrap_or((&value, "1"))) {
                ("-D", (name, text)) if !is_symbolic(name) => {
                    out += &format!("#define {name} {text}\n")
                }
                ("-U", (name, _)) => out += &format!("#undef {name}\n"),
                _ => {}
            }
        }
        for (_, global) in self.program.globals.enumerated().filter(|&(id, _)| self.is_macro(id)) {
            let ty = global.source_type.map_or("double", |ty| &self.program.source_types[ty].name);
            out += &format!(
                "static {};\n#define {} {}\n",
                declare(ty, &global.symbol),
                global.name,
                global.symbol
            );
        }
        let include = format!("#include \"{}\"\n", included_path(recipe, folder)?);
        let has_main = self
            .included
            .is_some_and(|unit| self.project.listing.units[unit].module.item("main").is_some());
        Ok(out
            + &if has_main {
                format!("#define main {SOURCE_MAIN}\n{include}#undef main\n")
            } else {
                include
            })
    }

    /// The shell command that builds `file` into a program of its name, in the absolute `folder` that holds it.
    /// It uses `$CC` if that is set. `flags` go to the C compiler.
    pub fn command(&self, folder: &Path, file: &str, flags: &[&str]) -> String {
        let program = &*file.strip_suffix(".c").map_or(format!("{file}.out"), str::to_owned);
        let units = &self.project.listing.units;
        let others: Vec<&Recipe> = self
            .reached
            .iter()
            .filter(|&&unit| Some(unit) != self.included && !units[unit].is_built_in())
            .map(|&unit| &units[unit].recipe)
            .collect();
        let shown = |path: &Path| seen_from(folder, path).to_string_lossy().into_owned();
        let mut words: Vec<String> =
            ["-O0", "-g", "-ffp-contract=off", "-frounding-math", "-fno-builtin"]
                .iter()
                .chain(flags)
                .map(|&it| it.into())
                .collect();
        for recipe in
            self.included.map(|unit| &units[unit].recipe).into_iter().chain(others.iter().copied())
        {
            for (flag, value) in portable_flags(recipe) {
                let word = match flag {
                    _ if value.is_empty() => flag.to_owned(),
                    "-D" | "-U" if others.is_empty() => continue,
                    "-std=" if recipe.language != Language::C => continue,
                    // The harness needs `asm` labels and `_Alignas`, which strict C89 lacks.
                    "-std=" => format!(
                        "-std={}",
                        value
                            .replacen('c', "gnu", usize::from(value.starts_with('c')))
                            .replace("89", "99")
                    ),
                    "-D" | "-U" => format!("{flag}{value}"),
                    _ => format!("{flag}{}", shown(&recipe.directory.join(value))),
                };
                words.extend((!words.contains(&word)).then_some(word));
            }
        }
        words.extend(self.links_a_main().then(|| format!("-Dmain={SOURCE_MAIN}")));
        let sources = shell_words::join(others.iter().map(|recipe| shown(&recipe.path)));
        let (flags, [file, program]) =
            (shell_words::join(&words), [file, program].map(shell_words::quote));
        let uses = |language| others.iter().any(|recipe| recipe.language == language);
        // The other files may hold functions that are never called, and lack their callees.
        let trimmed = "-ffunction-sections -fdata-sections -Wl,--gc-sections";
        match (uses(Language::Fortran), uses(Language::Cpp)) {
            _ if others.is_empty() => format!("${{CC:-cc}} {flags} {file} -lm -o {program}"),
            (true, _) => format!(
                "${{CC:-cc}} {flags} -c {file} -o {program}.o && ${{FC:-flang-new}} {program}.o {sources} -o {program}"
            ),
            (_, true) => {
                format!("${{CC:-cc}} {flags} {trimmed} {file} {sources} -lstdc++ -lm -o {program}")
            }
            _ => format!("${{CC:-cc}} {flags} {trimmed} {file} {sources} -lm -o {program}"),
        }
    }
}
