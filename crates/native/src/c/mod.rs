//! Inputs as C programs that need nothing of floatproof.
//!
//! A C source is included, so that its types and static functions can be named. Other sources are
//! linked, and their functions and variables are reached by their symbols.

mod lvalue;
mod memory;
mod objects;
mod prelude;
mod reproducer;
mod scenario;
mod stub_text;
mod stubs;
mod values;
mod writer;

use std::collections::{BTreeMap, BTreeSet};

use floatproof_frontend::llvm::Ty;
use floatproof_frontend::{Language, Project};
use floatproof_program::{FunctionId, GlobalId, Program, Rules, UnitId};

use self::lvalue::Lvalue;
pub use self::prelude::{environment_function, included_path, source_flags};
pub use self::reproducer::{Sign, reproducer};
pub use self::scenario::{Output, Scenario};
use self::stub_text::Stub;
use self::values::{declare, scalar_type};

/// Why an input cannot be written as C.
#[derive(Debug, thiserror::Error)]
pub enum Unwritable {
    /// The function is private to a file that cannot be included, or takes what C cannot pass.
    #[error("a C program cannot call `{0}`")]
    Call(String),
    /// A path cannot stand in an `#include` line.
    #[error("a C file cannot include {0:?}; rename it")]
    Path(std::path::PathBuf),
}

/// A C file while it is written: first its scenarios, then the prelude that they need.
pub struct Harness<'p> {
    project: &'p Project,
    program: &'p Program,
    rules: &'p Rules,
    included: Option<UnitId>,
    /// The units whose code or data the scenarios reach.
    reached: BTreeSet<UnitId>,
    /// The names of the program, which no new variable may hide.
    taken: BTreeSet<&'p str>,
    scenarios: usize,
    stubs: BTreeMap<String, Stub>,
    /// Declarations at the level of the file.
    shared: Vec<String>,
}

impl<'p> Harness<'p> {
    /// A file that includes the source of `entry`, if that is C.
    pub fn new(project: &'p Project, rules: &'p Rules, entry: FunctionId) -> Self {
        let (program, unit) = (&project.program, project.program.functions[entry].unit);
        let functions = program.functions.iter().map(|it| it.name.as_str());
        let types = program.source_types.iter().map(|it| it.name.as_str());
        Self {
            project,
            program,
            rules,
            included: (project.listing.units[unit].recipe.language == Language::C).then_some(unit),
            reached: BTreeSet::new(),
            taken: functions
                .chain(types)
                .chain(program.globals.iter().map(|it| it.name.as_str()))
                .chain(["turn"])
                .collect(),
            scenarios: 0,
            stubs: BTreeMap::new(),
            shared: Vec::new(),
        }
    }

    /// The variables that scenarios can change, if C can name them all. Stubs count their calls
    /// in variables of their own.
    pub fn state(&self) -> Option<Vec<&'p str>> {
        let globals = self.program.globals.enumerated();
        let changing = globals.filter(|(_, it)| !it.constant && it.unit.is_some());
        let names = changing.map(|(id, it)| self.names_global(id).then_some(it.name.as_str()));
        names.collect::<Option<_>>().filter(|_| self.stubs.is_empty())
    }

    fn includes(&self, id: FunctionId) -> bool {
        self.included == Some(self.program.functions[id].unit)
    }

    fn share(&mut self, declaration: String) {
        if !self.shared.contains(&declaration) {
            self.shared.push(declaration);
        }
    }

    /// The name by which a function can be called.
    fn callable(&mut self, id: FunctionId) -> Result<String, Unwritable> {
        let function = &self.program.functions[id];
        if self.includes(id) {
            return Ok(if function.name == "main" { prelude::SOURCE_MAIN } else { &function.name }
                .to_owned());
        }
        let unit = &self.project.listing.units[self.program.functions[id].unit];
        let header = unit.module.item(&function.symbol).and_then(|item| unit.module.header(item));
        let in_scalars = header.is_some_and(|header| {
            (header.result == Ty::Void || header.result.scalar().is_some())
                && header
                    .parameters
                    .iter()
                    .all(|it| it.ty.scalar().is_some() && it.by_value.is_none())
        });
        // The build command renames a linked `main`, which in C++ gets it a symbol of another form.
        let is_main = function.symbol == "main";
        let is_hidden = !function.external || is_main && unit.recipe.language == Language::Cpp;
        if !in_scalars || is_hidden || unit.recipe.language == Language::Rust {
            return Err(Unwritable::Call(function.name.clone()));
        }
        let name = format!("{}_{}", identifier(&function.name), id.0);
        let list: Vec<_> = function.parameters.iter().map(|&ty| scalar_type(ty)).collect();
        let list = if list.is_empty() { "void".to_owned() } else { list.join(", ") };
        let result = function.results.first().map_or("void", |&ty| scalar_type(ty));
        self.share(format!(
            "{} __asm__({:?});",
            declare(result, &format!("{name}({list})")),
            if is_main { prelude::SOURCE_MAIN } else { &function.symbol }
        ));
        Ok(name)
    }

    fn is_macro(&self, id: GlobalId) -> bool {
        self.program.globals[id].symbol.starts_with(floatproof_frontend::MACRO_PREFIX)
    }

    /// Whether the included source gives a global a name that can be assigned to.
    fn names_global(&self, id: GlobalId) -> bool {
        let (global, home) = (&self.program.globals[id], self.program.globals[id].unit);
        let declared = self.included.is_some_and(|unit| {
            home == Some(unit)
                || global.external
                    && self.project.listing.units[unit].module.item(&global.symbol).is_some()
        });
        self.is_macro(id)
            || declared && global.name == global.symbol && !global.constant && global.size.is_some()
    }

    fn can_reach(&self, id: GlobalId) -> bool {
        self.program.globals[id].external || self.names_global(id)
    }

    /// How to write to a global for which [`Harness::can_reach`] holds.
    fn global(&self, id: GlobalId) -> Lvalue {
        let global = &self.program.globals[id];
        match self.names_global(id) {
            true => Lvalue { name: global.name.clone(), ty: global.source_type, indexed: false },
            false => Lvalue {
                name: format!("bytes_of_{}_{}", identifier(&global.name), id.0),
                ty: None,
                indexed: true,
            },
        }
    }
}

fn identifier(name: &str) -> String {
    name.replace("::", "_").replace(|letter: char| !letter.is_ascii_alphanumeric(), "_")
}

/// Text that can stand inside a C comment.
pub fn comment_text(text: &str) -> String {
    text.replace("*/", "* /")
        .replace("/*", "/ *")
        .replace("??", "? ?")
        .replace(char::is_control, " ")
}
