//! Probes for the source's own statements, conditions and cases.
//!
//! LLVM's text alone does not show them: `return a && b` has no branch for `b`, and `?:` can become
//! a `select`. So clang is asked for its coverage mapping and counters, the ones that `llvm-cov`
//! reads, and the counters are rewritten into calls of [`PROBE_SYMBOL`] before anything else sees
//! the text. The program and the native run then pass the same probes in the same order.
//! Fortran and Rust have no such mapping, and get their probes from `branches`.

mod branches;
mod conditions;
mod edits;
mod function;
mod graph;
mod mapping;
mod phrases;
mod spelling;

use std::path::PathBuf;

use floatproof_program::{ProbeId, ProbeRole};
use rustc_hash::FxHashMap;

use crate::llvm::patches::{apply, range_of};
use crate::llvm::{ItemKind, Module};
pub(crate) use branches::instrument_branches;
use graph::{Graph, is_increment};
use mapping::Mapping;
pub(crate) use mapping::Span;

/// What clang needs to write its mapping, and to leave its counters as calls.
pub(crate) const CLANG_FLAGS: &str = "-fprofile-instr-generate -fcoverage-mapping \
    -Xclang -disable-llvm-passes -mllvm -enable-name-compression=false";

/// Its arguments are the probe's index in its function, and the truth value.
pub(crate) const PROBE_SYMBOL: &str = "floatproof.probe";

/// What coverage needs to know of a probe, and the engines do not.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ProbeNote {
    /// How the source spells it; of a run of statements, the first line.
    pub text: String,
    /// The use of the macro that it is spelt in.
    pub expansion: Option<String>,
    /// Whether its code could not be found. It never fires then, and nothing is known of it.
    pub lost: bool,
    /// For a condition that is false, and for one that is true: if that settles the decision,
    /// which of its two results it has.
    pub settles: [bool; 2],
    /// For a case: all labels of its switch, in order. A missing `default` counts as the last.
    pub labels: Vec<ProbeId>,
    /// For a run of statements: the lines that have code.
    pub lines: Vec<u32>,
}

/// A probe whose ids count from the first of its function.
#[derive(Clone, Debug)]
pub(crate) struct SourceProbe {
    pub span: Span,
    pub role: ProbeRole,
    pub note: ProbeNote,
}

/// The probes of a unit.
#[derive(Debug, Default)]
pub(crate) struct UnitProbes {
    pub files: Vec<PathBuf>,
    /// By symbol; `None` for a function whose mapping is not understood.
    pub functions: FxHashMap<String, Option<Vec<SourceProbe>>>,
}

/// Replaces the counters in what clang wrote by probes.
pub(crate) fn instrument(module: Module) -> (Module, UnitProbes) {
    let files = mapping::files(&module).unwrap_or_default();
    let texts = spelling::Texts::new(&files);
    let (mut functions, mut patches) = (FxHashMap::default(), Vec::new());
    for item in module.items.iter().filter(|item| item.kind == ItemKind::Function) {
        let blocks = module.blocks(item);
        let statements = blocks.iter().flat_map(|block| &block.statements);
        let increments: Vec<_> = statements.filter(|statement| is_increment(statement)).collect();
        let Some(first) = increments.first() else { continue };
        // The functions of system headers may have counters, but have no record.
        if let Some(record) = mapping::record(&module, first.text) {
            let understood = Mapping::read(&record, files.len()).zip(Graph::new(&blocks));
            let probes = understood.map(|(mapping, graph)| {
                function::place(&module, &graph, &mapping, &texts, &mut patches)
            });
            functions.insert(item.name.clone(), probes);
        }
        patches.extend(increments.iter().map(|it| (range_of(it, it.text), String::new())));
    }
    let text = apply(module.text(), patches);
    let module = Module::new(format!("{text}\ndeclare void @{PROBE_SYMBOL}(i32, i1)\n"));
    (module, UnitProbes { files, functions })
}
