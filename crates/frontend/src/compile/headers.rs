//! A header as a source: its inline functions are entries, and so are its templates at `float` and
//! `double`, or at the arguments that the user's patterns name.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;
use std::process::Command;

use floatproof_environment::{name_matches, pattern};

use super::driver::Driver;
use super::instances::{HOLDER, own_functions, with_skipped_entries};
use super::macros::quoted_path;
use super::mentions::Mentions;
use super::overlay::Overlay;
use super::paths::resolved;
use super::templates::{Definition, Form, PRIVATE_NAMESPACES, arguments, definitions};
use super::tokens::tokens;
use crate::llvm::{Linkage, Module};
use crate::names::{path_in, qualified_name};
use crate::{Error, Language, Recipe};

/// The file that clang takes the added lines to be in.
const ADDED: &str = "floatproof-instances";
/// Clang reports a template that fails once, though several lines may use it.
const MAX_ATTEMPTS: usize = 24;

/// What a header defines.
pub(super) struct Header {
    /// The files whose functions are entries.
    files: BTreeSet<PathBuf>,
    /// The names of the functions there that are templates, or are in one.
    generic: BTreeSet<String>,
    mentions: Mentions,
}

/// The code of the files that are not the system's, and the offset at which each stretch of one starts.
fn own_code(preprocessed: &[u8], recipe: &Recipe) -> (Vec<u8>, Vec<(usize, PathBuf)>) {
    let (mut code, mut starts, mut is_own) = (Vec::new(), Vec::new(), false);
    for line in preprocessed.split_inclusive(|&byte| byte == b'\n') {
        if line.starts_with(b"# ") {
            // Among the flags after the name, 3 says that the file is the system's.
            is_own = !line.rsplit(|&byte| byte == b'"').next().is_some_and(|it| it.contains(&b'3'));
            let path = || recipe.directory.join(OsStr::from_bytes(&quoted_path(line)));
            starts.extend(is_own.then(|| (code.len(), resolved(&path()))));
        } else if is_own && !line.starts_with(b"#") {
            code.extend(line);
        }
    }
    (code, starts)
}

/// The lists of arguments that patterns such as `ratio<Fixed>` give a template. A pattern such as
/// `Filter<Fixed>::*` gives them to its class.
fn named_arguments(definition: &Definition<'_, '_>, globs: &[String]) -> Vec<Vec<String>> {
    let name =
        [&definition.namespaces[..], std::slice::from_ref(&definition.name)].concat().join("::");
    let lists = globs.iter().filter_map(|glob| {
        let (before, rest) = glob.split_once('<')?;
        let list = rest.rsplit_once('>')?.0;
        name_matches(&pattern(before).ok()?, &name, &name)
            .then(|| arguments(&tokens(list.as_bytes(), Language::Cpp)))
    });
    lists.collect()
}

impl Driver {
    /// If a source is a header, adds the instances that compile to its text.
    pub(super) fn add_instances(
        &self,
        recipe: &Recipe,
        overlay: &mut Overlay,
    ) -> Result<Option<Header>, Error> {
        let Some(globs) = &recipe.header_entries else { return Ok(None) };
        // Such a function would be left without code of its own.
        overlay.definitions += "#define always_inline unused\n";
        let run = |overlay: &Overlay, step: &str| {
            let flags =
                [self.common_flags(recipe), overlay.flags(self.scratch()).map_err(Error::Scratch)?];
            let finish = |it: &mut Command| {
                _ = it.args(flags.concat()).args(step.split(' ')).arg(&recipe.path)
            };
            self.run(recipe, finish, b"")
        };
        let (code, starts) = own_code(&run(overlay, "-E")?.output, recipe);
        let all = tokens(&code, Language::Cpp);
        let mut found = definitions(&all);
        let file = |it: &Definition<'_, '_>| {
            &starts[starts.partition_point(|row| row.0 <= it.start) - 1].1
        };
        // Its code may be in a namesake such as `.inl`. A header without any stands for all that it includes.
        let source = resolved(&recipe.path);
        let is_own = |it: &Definition<'_, '_>| file(it).file_stem() == source.file_stem();
        if found.iter().any(is_own) {
            found.retain(is_own);
        }
        let mut lines = Vec::new();
        for definition in &found {
            let named = named_arguments(definition, globs);
            let usual = ["float", "double"].map(|real| (&[][..], real));
            for (given, real) in named.iter().map(|it| (&it[..], "double")).chain(usual) {
                lines.extend(definition.instance(&format!("{HOLDER}{}", lines.len()), given, real));
            }
        }
        let text = overlay.read(&recipe.path).map_err(Error::Scratch)?;
        for _ in 0..MAX_ATTEMPTS {
            if lines.is_empty() {
                break;
            }
            let (mut tried, list) = (overlay.clone(), lines.join("\n"));
            let added =
                format!("\n\n#if __INCLUDE_LEVEL__ == 0\n#line 1 \"{ADDED}\"\n{list}\n#endif\n");
            tried.replace(&recipe.path, [&text, added.as_bytes()].concat());
            let step =
                "-fsyntax-only -ferror-limit=0 -ftemplate-backtrace-limit=0 -fno-caret-diagnostics";
            let said = run(&tried, step)?;
            if said.success {
                *overlay = tried;
                break;
            }
            let (blamed, mut numbers) = (blamed_lines(&said.diagnostics), 1..);
            lines.retain(|_| {
                !blamed.is_empty() && numbers.next().is_some_and(|it| !blamed.contains(&it))
            });
        }
        let generic = found.iter().filter(|it| matches!(it.form, Form::Function(_) | Form::Member));
        let mut mentions = Mentions::default();
        mentions.add(&all);
        Ok(Some(Header {
            mentions,
            files: found.iter().map(|it| file(it).clone()).collect(),
            generic: generic.map(|it| it.name.clone()).collect(),
        }))
    }
}

fn blamed_lines(diagnostics: &str) -> BTreeSet<usize> {
    let places = diagnostics.lines().filter_map(|line| line.strip_prefix(ADDED)?.strip_prefix(':'));
    let causes = places.filter(|it| {
        ["error: ", "requested here", "required here"].iter().any(|word| it.contains(word))
    });
    causes.filter_map(|it| it.split(':').next()?.parse().ok()).collect()
}

impl Header {
    /// Its module, in which the inline functions are external.
    pub fn with_entries(&self, module: &Module, recipe: &Recipe) -> Module {
        let own = Vec::from_iter(own_functions(module).filter(|(_, debug)| {
            debug
                .link("file")
                .is_some_and(|it| self.files.contains(&resolved(&path_in(&recipe.directory, it))))
        }));
        // Beside external functions, static ones are helpers. Alone, they are what the header offers.
        let has_external = own.iter().any(|(item, _)| item.linkage == Linkage::Strong);
        let offered = own.iter().filter(|(item, debug)| {
            let name = qualified_name(*debug);
            let is_private =
                name.split("::").any(|part| PRIVATE_NAMESPACES.split(' ').any(|it| it == part));
            let is_local = item.name.starts_with("_ZZ") || item.name.contains("_GLOBAL__N_");
            (item.linkage == Linkage::Shared || item.linkage == Linkage::Internal && !has_external)
                && !(is_private || is_local || debug.has_flag("DIFlagArtificial"))
        });
        let patches = offered.filter_map(|(item, _)| {
            let start = item.range.start + "define ".len();
            Some((start..start + module.text()[start..].find(' ')?, "weak_odr".to_owned()))
        });
        let names = Vec::from_iter(own.iter().map(|(_, debug)| debug.name()));
        let has_instance = |name: &str| {
            let mut rests =
                names.iter().filter_map(|it| it.trim_start_matches('~').strip_prefix(name));
            rests.any(|rest| rest.is_empty() || rest.starts_with(['<', ' ']))
        };
        let skipped = self.generic.iter().map(String::as_str).filter(|name| !has_instance(name));
        with_skipped_entries(module, patches.collect(), &skipped.collect(), &self.mentions)
    }
}
