//! The globals, and the tables through which the server finds everything.

use std::collections::BTreeSet;

use floatproof_frontend::Symbol;
use floatproof_frontend::llvm::Ty;
use floatproof_program::{FunctionId, GlobalId, GlobalRole, Rules};

use super::calls::numbered;
use super::function::end;
use super::text::symbol_name;
use super::{Writer, put};
use crate::Ending;
use crate::toolchain::SERVER;

impl Writer<'_> {
    pub fn global(&mut self, id: GlobalId) {
        let global = &self.program.globals[id];
        let unit = self.program.globals[id].unit.filter(|_| global.initial.is_some());
        let value = unit.and_then(|unit| {
            let module = self.module(unit);
            let initial = module.variable(module.item(&global.symbol)?)?.initial?;
            // The labels of computed jumps may be gone, and no run gets past such a jump.
            (!initial.text.contains("blockaddress(")).then(|| self.typed(unit, &initial))
        });
        let kind = if global.constant && value.is_some() { "constant" } else { "global" };
        let value = value.unwrap_or_else(|| format!("[{} x i8] zeroinitializer", global.room()));
        put!(self.items, "@g.{} = internal {kind} {value}, align 16", id.0);
    }

    pub fn tables(&mut self, callable: &BTreeSet<FunctionId>, rules: &Rules) {
        let program = self.program;
        let entries = program
            .functions
            .ids()
            .map(|id| match callable.contains(&id) {
                true => self.entry(id),
                false => self.helper("void", "", &end(Ending::Unsupported)),
            })
            .collect::<Vec<_>>();
        self.table("fp_entries", "ptr", entries);
        let globals = program.globals.enumerated().map(|(id, global)| {
            let is_declared = global.initial.is_none() && global.role == GlobalRole::Input;
            let cleared = u8::from(is_declared && !rules.setup.is_empty() && global.size.is_some());
            format!("{{ptr @g.{}, i64 {}, i64 {cleared}}}", id.0, global.room())
        });
        self.table("fp_globals", "{ptr, i64, i64}", globals.collect());
        let sites = program.sites.ids().map(|id| {
            let (checked, fatal) = (rules.checked(program, id), rules.fatal(program, id));
            format!("[i16 {}, i16 {}, i16 0]", checked.bits(), fatal.bits())
        });
        self.table("fp_sites", "[3 x i16]", sites.collect());
        put!(self.items, "@fp_global_count = constant i64 {}", program.globals.len());
        put!(self.items, "@fp_function_count = constant i64 {}", program.functions.len());
    }

    fn table(&mut self, name: &str, ty: &str, rows: Vec<String>) {
        let list = rows.iter().map(|row| format!("{ty} {row}")).collect::<Vec<_>>().join(",\n");
        put!(self.items, "@{name} = global [{} x {ty}] [{list}]", rows.len());
    }

    /// A function that calls this one with the input's next arguments, and records its results.
    fn entry(&mut self, id: FunctionId) -> String {
        if self.program.functions[id].is_driver() {
            return format!("@f.{}", id.0);
        }
        let source = self.source(id).filter(|_| !self.program.functions[id].is_generated());
        let Some((unit, _, header)) = source else {
            return self.helper("void", "", &end(Ending::Unsupported));
        };
        let (parameters, mut body) = (self.parameters(unit, &header), String::new());
        for (index, parameter) in parameters.iter().enumerate() {
            put!(body, "%cell{index} = alloca {}", parameter.name);
            self.each_scalar("fp_argument", &format!("cell{index}"), parameter.ty, &mut body);
            put!(body, "%a{index} = load {}, ptr %cell{index}", parameter.name);
        }
        let result = self.copy(unit, header.result_text);
        let call = format!("call {result} @f.{}({})", id.0, numbered(&parameters));
        if header.result == Ty::Void {
            put!(body, "{call}");
        } else {
            put!(
                body,
                "%cell = alloca {result}\n%result = {call}\nstore {result} %result, ptr %cell"
            );
            self.each_scalar("fp_result", "cell", &header.result, &mut body);
        }
        put!(body, "ret void");
        self.helper("void", "", &body)
    }

    /// Writes the table of the real functions behind stubs, and returns their names. The user's
    /// libraries in turn get our definitions in place of theirs, so that both sides share one state.
    pub fn real_functions(&mut self) -> Vec<String> {
        let (program, mut wanted, mut rows) = (self.program, Vec::new(), Vec::new());
        for function in program.functions.iter() {
            let name = &function.symbol;
            let open = self.linking && function.is_stub();
            if open && self.declared.insert(name.clone()) {
                put!(self.items, "declare extern_weak void @\"{name}\"()");
                wanted.extend((!name.contains([',', '\\'])).then(|| name.clone()));
            }
            rows.push(if open { format!("@\"{name}\"") } else { "null".to_owned() });
        }
        self.table("fp_real", "ptr", rows);
        let functions =
            program.functions.enumerated().filter(|(_, it)| it.external && !it.is_generated());
        let functions = functions.map(|(id, it)| (Symbol::Function(id), &it.symbol));
        let globals =
            program.globals.enumerated().filter(|(_, it)| it.external && it.initial.is_some());
        for (symbol, name) in
            functions.chain(globals.map(|(id, it)| (Symbol::Global(id), &it.symbol)))
        {
            if self.linking && !SERVER.contains(name.as_str()) && self.declared.insert(name.clone())
            {
                put!(self.items, "@\"{name}\" = weak alias i8, ptr {}", symbol_name(symbol));
            }
        }
        wanted
    }
}
