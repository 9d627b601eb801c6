//! One LLVM module that holds all units' reachable code, instrumented.
//!
//! It keeps the compiler's instructions, without debug information and optimiser hints, so that any
//! clang can compile what another front end wrote. Functions and globals are named by their ids,
//! and local names and types get their unit's number as a prefix.

mod calls;
mod drivers;
mod function;
mod fusion;
mod sites;
mod tables;
mod text;

use std::collections::BTreeSet;

use floatproof_frontend::Project;
use floatproof_frontend::llvm::Module;
use floatproof_program::{FunctionId, Program, Rules, SiteId, UnitId};
use rustc_hash::{FxHashMap, FxHashSet};

/// Appends a line to a string.
macro_rules! put {
    ($out:expr, $($format:tt)*) => {{
        let line = format!($($format)*);
        $out.push_str(&line);
        $out.push('\n');
    }};
}
use put;

/// The functions of `server.c`.
const SERVER_DECLARATIONS: &str = "\
declare void @fp_end(i32)
declare void @fp_raise(i32, i32)
declare void @fp_trap()
declare void @fp_keep_product(i32, ptr)
declare ptr @fp_find_product(i32, ptr)
declare void @fp_clear_flags()
declare void @fp_read_flags(i32, i32)
declare void @fp_probe(i32, i32)
declare void @fp_result(ptr, i64)
declare void @fp_argument(ptr, i64)
declare void @fp_nondet(ptr, i64)
declare void @fp_stub_result(ptr, i64)
declare void @fp_volatile_read(ptr, i64, ptr)
declare ptr @fp_volatile_target(ptr)
declare void @fp_stub(i32, ptr, i64)
declare ptr @fp_real_or(i32, ptr)
declare ptr @fp_callee_or(ptr, ptr)
";

/// What is to be compiled.
pub(crate) struct Code {
    pub text: String,
    /// The stubs' symbols, which the user's libraries may supply.
    pub wanted: Vec<String>,
    /// Whether it calls the compiled part of libstdc++.
    pub needs_libstdcxx: bool,
}

/// A module while it is written.
struct Writer<'p> {
    project: &'p Project,
    program: &'p Program,
    /// Whether the user links libraries.
    linking: bool,
    needs_libstdcxx: bool,
    types: String,
    defined_types: FxHashSet<(UnitId, &'p str)>,
    /// Everything but the types, which must come first.
    items: String,
    /// The external names that `items` declares or defines.
    declared: FxHashSet<String>,
    /// The number of each helper function, by its text.
    helpers: FxHashMap<String, usize>,
    /// The function that is being copied.
    current: FunctionId,
    /// Its products that may be fused.
    fusable: BTreeSet<SiteId>,
    /// The products that a caller may fuse.
    returned_products: BTreeSet<SiteId>,
    /// The number of values that were added to the compiler's.
    temporaries: usize,
}

pub(crate) fn write(
    callable: &BTreeSet<FunctionId>,
    project: &Project,
    rules: &Rules,
    linking: bool,
) -> Code {
    let mut writer = Writer {
        project,
        program: &project.program,
        linking,
        needs_libstdcxx: false,
        types: String::new(),
        defined_types: FxHashSet::default(),
        items: String::new(),
        declared: FxHashSet::default(),
        helpers: FxHashMap::default(),
        current: FunctionId(0),
        fusable: BTreeSet::new(),
        returned_products: (project.listing.links.fusions.values().flatten())
            .filter_map(|fusion| fusion.is_returned.then_some(fusion.product))
            .collect(),
        temporaries: 0,
    };
    let program = &project.program;
    let used = program.reach(callable.iter().copied().chain(program.addresses_taken())).functions;
    for id in program.functions.ids() {
        // A linked library may call any.
        if linking || used.contains(&id) { writer.function(id) } else { writer.left_out(id) }
    }
    project.program.globals.ids().for_each(|id| writer.global(id));
    writer.tables(callable, rules);
    let wanted = writer.real_functions();
    let text = [SERVER_DECLARATIONS, &writer.types, &writer.items].concat();
    let needs_libstdcxx = writer.needs_libstdcxx;
    Code { text, needs_libstdcxx, wanted }
}

impl<'p> Writer<'p> {
    fn module(&self, unit: UnitId) -> &'p Module {
        &self.project.listing.units[unit].module
    }

    fn temporary(&mut self) -> String {
        self.temporaries += 1;
        format!("%t{}", self.temporaries)
    }

    /// The name of a function with this result type, these parameters and this body.
    fn helper(&mut self, result: &str, parameters: &str, body: &str) -> String {
        let next = self.helpers.len();
        let number = *self.helpers.entry([result, parameters, body].join("\n")).or_insert(next);
        if number == next {
            put!(self.items, "define internal {result} @h.{number}({parameters}) {{\n{body}}}");
        }
        format!("@h.{number}")
    }

    /// Declares a function of a library, or an intrinsic.
    fn declare(&mut self, name: &str, result: &str, parameters: &str) -> String {
        if self.declared.insert(name.to_owned()) {
            let attribute = if name.starts_with("llvm.") { "" } else { "nobuiltin" };
            put!(self.items, "declare {result} @\"{name}\"({parameters}) {attribute}");
        }
        format!("@\"{name}\"")
    }
}
