//! Calls: of bodies, of the library, of stubs and through pointers.

use floatproof_environment::Mark;
use floatproof_environment::library::{host_symbol, is_of_libstdcxx};
use floatproof_frontend::llvm::{Call, Header, Term, Ty};
use floatproof_program::{FunctionId, GlobalId, Type, UnitId};

use super::function::end;
use super::{Writer, put};
use crate::Ending;
use crate::wire::{UNKNOWN_STUB, type_code};

/// A type, and how the module writes it.
pub(super) struct Written<'t> {
    pub ty: &'t Ty,
    pub name: String,
    /// The attributes that say how it is passed.
    pub passing: String,
}

/// Whether an intrinsic has no result, and only informs the optimiser.
fn is_hint(name: &str) -> bool {
    let hints = ["llvm.lifetime.", "llvm.assume", "llvm.experimental.noalias", "llvm.prefetch"];
    hints.iter().any(|hint| name.starts_with(hint))
}

impl<'p> Writer<'p> {
    /// The instruction for a call that is no site. What must precede it goes to `out`.
    pub fn call(
        &mut self,
        unit: UnitId,
        call: &Call<'p>,
        marks: &[Mark],
        out: &mut String,
    ) -> String {
        let result = self.copy(unit, call.result_text);
        let mut callee = None;
        for mark in marks {
            match (mark, call.result.scalar(), call.arguments.first()) {
                (Mark::Probe(id), ..) => {
                    let (wide, truth) = (self.temporary(), self.typed(unit, &call.arguments[1]));
                    put!(out, "{wide} = zext {truth} to i32");
                    return format!("call void @fp_probe(i32 {}, i32 {wide})", id.0);
                }
                (Mark::MayCatch, ..) => {
                    let thrown = self.temporary();
                    put!(out, "{thrown} = {}", self.nondet(Type::BOOL));
                    self.give_up_if(&thrown, out);
                }
                (Mark::SetRounding(current), _, Some(mode)) => {
                    let changed = self.temporary();
                    put!(out, "{changed} = icmp ne {}, {current}", self.typed(unit, mode));
                    self.give_up_if(&changed, out);
                }
                (Mark::Skip(_), ..) if call.result == Ty::Void => return String::new(),
                (Mark::Skip(0), ..) => return format!("freeze {result} zeroinitializer"),
                (Mark::Skip(value), ..) => return format!("freeze {result} {value}"),
                (Mark::Nondet(u64::MAX), Some(ty), _) => return self.nondet(ty),
                (Mark::Nondet(mask), Some(ty), _) => {
                    let value = self.temporary();
                    put!(out, "{value} = {}", self.nondet(ty));
                    return format!("and {result} {value}, {mask}");
                }
                (Mark::Copy(id), ..) => callee = Some(format!("@f.{}", id.0)),
                (Mark::Stub(id), ..) => {
                    let stub = self.stub_for(unit, id.0, call);
                    callee = Some(self.real_or(*id, stub, out));
                }
                _ => {}
            }
        }
        let callee = match (callee, call.symbol(), &call.callee.term) {
            (Some(callee), ..) => callee,
            (_, Some(name), _) if is_hint(name) => return String::new(),
            // With one thread, the module has no thread-local storage.
            (_, Some(name), _) if name.starts_with("llvm.threadlocal.") => {
                return self.first_argument(unit, call);
            }
            (_, Some(name), _) if name.starts_with("llvm.") || marks.contains(&Mark::Library) => {
                self.library_function(unit, call)
            }
            (_, Some(_), _) => self.copy(unit, call.callee.text),
            (_, _, Term::Assembly(..)) if marks.contains(&Mark::Library) => {
                self.copy(unit, call.callee.text)
            }
            (_, _, Term::Assembly(..)) => return self.first_argument(unit, call),
            _ => {
                let (chosen, pointer) = (self.temporary(), self.copy(unit, call.callee.text));
                let stub = self.stub_for(unit, UNKNOWN_STUB, call);
                put!(out, "{chosen} = call ptr @fp_callee_or(ptr {pointer}, ptr {stub})");
                chosen
            }
        };
        let mut arguments = Vec::new();
        for (Written { name, passing, .. }, argument) in
            self.arguments(unit, call).iter().zip(&call.arguments)
        {
            arguments.push(format!("{name}{passing} {}", self.copy(unit, argument.text)));
        }
        // Some conventions tell a variadic function how many floats it gets.
        let module = self.module(unit);
        let header = call.symbol().and_then(|name| module.header(module.item(name)?));
        let mut signature = String::new();
        if let Some(header) = header.filter(|it| it.variadic && marks.contains(&Mark::Library)) {
            let fixed = self.parameters(unit, &header).into_iter().map(|it| it.name + ", ");
            signature = format!(" ({}...)", fixed.collect::<String>());
        }
        format!("call {result}{signature} {callee}({})", arguments.join(", "))
    }

    /// The instruction for a call that gives back its operand, if it gives anything.
    fn first_argument(&mut self, unit: UnitId, call: &Call<'p>) -> String {
        let given = call.arguments.first().filter(|_| call.result != Ty::Void);
        given.map(|value| format!("freeze {}", self.typed(unit, value))).unwrap_or_default()
    }

    /// Copies the library's `signgam` to the program's.
    pub fn copy_sign_of_gamma(&mut self, global: GlobalId, out: &mut String) {
        if self.declared.insert("signgam".to_owned()) {
            put!(self.items, "@signgam = external global i32");
        }
        let sign = self.temporary();
        put!(out, "{sign} = load i32, ptr @signgam\nstore i32 {sign}, ptr @g.{}", global.0);
    }

    fn give_up_if(&mut self, condition: &str, out: &mut String) {
        let ending = end(Ending::Unsupported);
        let body = format!("br i1 %given, label %end, label %on\nend:\n{ending}on:\nret void\n");
        put!(out, "call void {}(i1 {condition})", self.helper("void", "i1 %given", &body));
    }

    /// Declares the intrinsic or the library function that a call names.
    pub fn library_function(&mut self, unit: UnitId, call: &Call<'p>) -> String {
        let name = host_symbol(call.symbol().unwrap_or_default())
            .replace("llvm.experimental.constrained.", "llvm.")
            .replace("llvm.minimumnum.", "llvm.minnum.")
            .replace("llvm.maximumnum.", "llvm.maxnum.");
        self.needs_libstdcxx |= is_of_libstdcxx(&name);
        let types: Vec<_> = self.arguments(unit, call).into_iter().map(|it| it.name).collect();
        let result = self.copy(unit, call.result_text);
        self.declare(&name, &result, &types.join(", "))
    }

    fn arguments<'c>(&mut self, unit: UnitId, call: &'c Call<'p>) -> Vec<Written<'c>> {
        let pairs = call.arguments.iter().zip(&call.attributes);
        pairs.map(|(it, attributes)| self.written(unit, &it.ty, it.type_text, attributes)).collect()
    }

    pub fn parameters<'h>(&mut self, unit: UnitId, header: &'h Header<'p>) -> Vec<Written<'h>> {
        let all = header.parameters.iter();
        all.map(|it| self.written(unit, &it.ty, it.type_text, it.attribute_text)).collect()
    }

    pub fn written<'t>(
        &mut self,
        unit: UnitId,
        ty: &'t Ty,
        name: &'p str,
        attributes: &'p str,
    ) -> Written<'t> {
        Written { ty, name: self.copy(unit, name), passing: self.passing(unit, attributes) }
    }

    /// Calls a function of the server with the address and the code of each scalar in `%{cell}`.
    pub fn each_scalar(&self, server: &str, cell: &str, ty: &Ty, out: &mut String) {
        for (offset, scalar) in self.module(UnitId(0)).layout.scalars(ty).unwrap_or_default() {
            put!(out, "%{cell}.{offset} = getelementptr i8, ptr %{cell}, i64 {offset}");
            put!(out, "call void @{server}(ptr %{cell}.{offset}, i64 {})", type_code(scalar));
        }
    }

    /// The function to call in place of a stub.
    fn real_or(&mut self, id: FunctionId, stub: String, out: &mut String) -> String {
        if !self.linking {
            return stub;
        }
        let chosen = self.temporary();
        put!(out, "{chosen} = call ptr @fp_real_or(i32 {}, ptr {stub})", id.0);
        chosen
    }

    fn stub_for(&mut self, unit: UnitId, number: u32, call: &Call<'p>) -> String {
        let result = self.written(unit, &call.result, call.result_text, "");
        let parameters = self.arguments(unit, call);
        self.stub(number, &result, &parameters)
    }

    /// Defines a stub, for calls through its address.
    pub fn declared_stub(&mut self, id: FunctionId, unit: UnitId, header: &Header<'p>) {
        let result = self.written(unit, &header.result, header.result_text, "");
        let parameters = self.parameters(unit, header);
        let (stub, mut body) = (self.stub(id.0, &result, &parameters), String::new());
        let callee = self.real_or(id, stub, &mut body);
        let (name, list) = (&result.name, numbered(&parameters));
        match result.ty {
            Ty::Void => put!(body, "call void {callee}({list})\nret void"),
            _ => put!(body, "%result = call {name} {callee}({list})\nret {name} %result"),
        }
        put!(self.items, "define internal {name} @f.{}({list}) {{\n{body}}}", id.0);
    }

    /// A function that does what the input says of a stub.
    fn stub(&mut self, number: u32, result: &Written<'_>, parameters: &[Written<'_>]) -> String {
        let layout = &self.module(UnitId(0)).layout;
        let (mut body, mut count) = (String::new(), 0);
        for (index, parameter) in parameters.iter().enumerate() {
            if *parameter.ty == Ty::Pointer {
                put!(body, "%at{index} = getelementptr ptr, ptr %addresses, i64 {count}");
                put!(body, "store ptr %a{index}, ptr %at{index}");
            }
            count += layout.scalars(parameter.ty).map_or(0, |scalars| scalars.len());
        }
        let list = format!("[{count} x ptr]");
        let mut body = format!(
            "%addresses = alloca {list}\nstore {list} zeroinitializer, ptr %addresses\n{body}"
        );
        put!(body, "call void @fp_stub(i32 {number}, ptr %addresses, i64 {count})");
        let name = &result.name;
        if *result.ty == Ty::Void {
            put!(body, "ret void");
        } else {
            put!(body, "%cell = alloca {name}");
            self.each_scalar("fp_stub_result", "cell", result.ty, &mut body);
            put!(body, "%result = load {name}, ptr %cell\nret {name} %result");
        }
        self.helper(name, &numbered(parameters), &body)
    }
}

/// A list of parameters or arguments that are named `%a0`, `%a1` and so on.
pub(super) fn numbered(list: &[Written<'_>]) -> String {
    let named =
        list.iter().enumerate().map(|(index, it)| format!("{}{} %a{index}", it.name, it.passing));
    named.collect::<Vec<_>>().join(", ")
}
