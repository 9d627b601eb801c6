//! From options to a program and the rules for running it.

use std::path::{Path, PathBuf};

use anyhow::Context;
use floatproof_frontend::{Assumption, Options, Project, Request, Subject, SymbolicMacro};
use floatproof_program::{FileId, IdVec, Kind, Kinds, Position, Rules};
use floatproof_report::Place;

use crate::options::Code;

/// Code that is ready for the engines.
pub(crate) struct Loaded {
    /// The options that it was loaded with.
    pub code: Code,
    pub project: Project,
    pub rules: Rules,
    /// All that the user promises about inputs.
    pub assumptions: Vec<Assumption>,
    /// The files as reports name them.
    file_names: IdVec<FileId, String>,
}

impl Loaded {
    /// Compiles the code, for checking these kinds or with the probes of coverage.
    pub fn new(code: &Code, kinds: Kinds, probes: bool) -> anyhow::Result<Self> {
        let code = code.clone();
        let anywhere = |expression: &String| Assumption {
            subject: Subject::Entries(None),
            expression: expression.clone(),
        };
        let macros = code.symbolic_macros.iter().map(|text| symbolic_macro(text));
        let request = Request {
            sources: code.sources.clone(),
            database: code.database.clone(),
            flags: code.flags.clone(),
            functions: code.functions.clone(),
            setup: code.setup.clone(),
            options: Options {
                integer_sites: kinds.contains(Kind::Integer),
                probes,
                fma: code.fma,
                rounding: code.rounding.unwrap_or_default().into(),
                assumptions: code.assume.iter().map(anywhere).collect(),
                symbolic_macros: macros.collect::<Result<_, _>>()?,
            },
        };
        let project = floatproof_frontend::load(&request)?;
        let (non_finite, flush_to_zero) = (code.non_finite, code.flush_to_zero);
        let rules = Rules { kinds, non_finite, flush_to_zero, ..project.rules() };
        let file_names = project.program.files.map(|path| name_from_here(path));
        Ok(Self { code, project, rules, assumptions: request.options.assumptions, file_names })
    }

    /// A position as reports give it.
    pub fn place(&self, position: Position) -> Place {
        let Position { file, line, column } = position;
        Place { file: self.file_names[file].clone(), line, column }
    }
}

fn symbolic_macro(text: &str) -> anyhow::Result<SymbolicMacro> {
    let parts = text.split_once(':').map(|(name, c_type)| (name.trim(), c_type.trim()));
    let (name, c_type) =
        parts.filter(|(name, c_type)| !name.is_empty() && !c_type.is_empty()).with_context(
            || format!("the symbolic macro `{text}` needs a name and a type, as in GAIN:float"),
        )?;
    Ok(SymbolicMacro { name: name.into(), c_type: c_type.into() })
}

/// A path relative to the current folder, if it lies there.
pub(crate) fn name_from_here(path: &Path) -> String {
    let here = std::env::current_dir().unwrap_or_else(|_| PathBuf::from("."));
    let real = path.canonicalize().unwrap_or_else(|_| path.into());
    let inside = path.strip_prefix(&here).or_else(|_| real.strip_prefix(&here));
    inside.unwrap_or(path).display().to_string()
}
