//! Fortran's dummy arguments that may overlap: pointers and targets.
//!
//! flang's output does not show the attribute `target`, so it is read from the source.

use floatproof_program::{Aliasing, FileId, FunctionId, Passing, Type};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Linker;
use crate::llvm::Node;

/// For each file, the names that may be declared `pointer` or `target`; `None` if it cannot be read.
pub(crate) type Targets = FxHashMap<FileId, Option<FxHashSet<String>>>;

/// All words of the statements that mention either attribute. Too many are harmless.
fn names_in(source: &str) -> FxHashSet<String> {
    let (mut statements, mut is_continued) = (Vec::<String>::new(), false);
    for line in source.to_ascii_lowercase().lines() {
        let continues = line.starts_with("     ") && !line[5..].starts_with([' ', '0']);
        let code = if continues { line } else { line.split('!').next().unwrap_or_default() };
        let is_comment = line.starts_with("c ") || line == "c" || line.starts_with(['*', '#']);
        match statements.last_mut() {
            Some(last) if is_continued || continues || is_comment || code.trim().is_empty() => {
                *last += " ";
                *last += if continues { code.get(6..).unwrap_or_default() } else { "" };
                *last += " ";
                *last += code;
            }
            _ => statements.push(code.to_owned()),
        }
        if !code.trim().is_empty() {
            is_continued = code.split('!').next().is_some_and(|it| it.trim_end().ends_with('&'));
        }
    }
    let words = |text: &str| -> Vec<String> {
        let all = text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_');
        all.map(str::to_owned).collect()
    };
    let has_attribute = |all: &Vec<String>| all.iter().any(|it| it == "target" || it == "pointer");
    statements.iter().map(|it| words(it)).filter(has_attribute).flatten().collect()
}

impl<'u> Linker<'u> {
    /// Lets those of a procedure's dummy arguments overlap that may be pointers or targets.
    pub(super) fn allow_for_targets(&mut self, id: FunctionId, subprogram: Node<'u>) {
        let function = &self.program.functions[id];
        if function.aliasing != Aliasing::Fortran {
            return;
        }
        let Some(position) = self.position(function.unit, subprogram) else { return };
        let path = &self.tables.files.paths[position.file];
        let names = self.tables.targets.entry(position.file).or_insert_with(|| {
            let source = String::from_utf8_lossy(&std::fs::read(path).ok()?).into_owned();
            let included = source.lines().filter(|it| it.to_ascii_lowercase().contains("include"));
            let included = included.filter_map(|it| it.split(['"', '\'']).nth(1));
            let texts = included.filter_map(|it| std::fs::read(path.with_file_name(it)).ok());
            let more =
                String::from_iter(texts.map(|it| format!("\n{}", String::from_utf8_lossy(&it))));
            Some(names_in(&(source + &more)))
        });
        let function = &mut self.program.functions[id];
        let shared = function.source_parameters.iter();
        let shared = shared.filter(|it| names.as_ref().is_none_or(|all| all.contains(&it.name)));
        let indices = shared.flat_map(|it| match &it.passing {
            &Passing::Indirect(index) => vec![index],
            Passing::Direct(parts) => parts.iter().map(|part| part.0).collect(),
        });
        let shared = Vec::from_iter(indices.filter(|&it| function.parameters[it] == Type::Pointer));
        if !shared.is_empty() {
            let all = 0..function.parameters.len();
            function.aliasing =
                Aliasing::Restricted(all.filter(|it| !shared.contains(it)).collect());
        }
    }
}
