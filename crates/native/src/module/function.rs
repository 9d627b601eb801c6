//! Copying a function, statement by statement.

use floatproof_environment::Mark;
use floatproof_frontend::llvm::{
    BasicBlock, Header, Item, Operand, Operation, Statement, Term, Ty,
};
use floatproof_program::{FunctionId, Kind, Kinds, Stop, Type, UnitId};
use rustc_hash::{FxHashMap, FxHashSet};

use super::sites::is_division;
use super::text::{local, type_name};
use super::{Writer, put};
use crate::Ending;
use crate::wire::type_code;

/// The labels of the blocks that a run can pass between.
type Edges<'p> = FxHashSet<(&'p str, &'p str)>;

pub(super) fn end(ending: Ending) -> String {
    format!("call void @fp_end(i32 {})\nunreachable\n", ending as u32)
}

impl<'p> Writer<'p> {
    /// The text of a function, and the unit that holds it.
    pub fn source(&self, id: FunctionId) -> Option<(UnitId, &'p Item, Header<'p>)> {
        let unit = self.program.functions[id].unit;
        let item = self.module(unit).item(&self.program.functions[id].symbol)?;
        Some((unit, item, self.module(unit).header(item)?))
    }

    pub fn function(&mut self, id: FunctionId) {
        if self.program.functions[id].is_driver() {
            return self.driver(id);
        }
        let Some((unit, item, header)) = self.source(id) else {
            return self.left_out(id);
        };
        if self.program.functions[id].is_stub() {
            return self.declared_stub(id, unit, &header);
        }
        self.current = id;
        let mut parameters = Vec::new();
        for parameter in &header.parameters {
            let ty = self.copy(unit, parameter.type_text);
            let passing = self.passing(unit, parameter.attribute_text);
            parameters.push(format!("{ty}{passing} {}", local(unit, parameter.name)));
        }
        parameters.extend(header.variadic.then(|| "...".to_owned()));
        let (passing, result) =
            (self.passing(unit, header.prefix), self.copy(unit, header.result_text));
        let body = self.body(unit, &header, &self.module(unit).blocks(item));
        let parameters = parameters.join(", ");
        put!(
            self.items,
            "define internal{passing} {result} @f.{}({parameters}) {{\n{body}}}",
            id.0
        );
    }

    /// Writes a function that no run gets through.
    pub fn left_out(&mut self, id: FunctionId) {
        let ending = self.helper("void", "", &end(Ending::Unsupported));
        put!(self.items, "@f.{} = internal alias void (), ptr {ending}", id.0);
    }

    fn marks(&self, statement: &Statement<'_>) -> &'p [Mark] {
        let marks = self.project.listing.links.marks.get(&self.current);
        marks.and_then(|marks| marks.get(&statement.offset)).map_or(&[], Vec::as_slice)
    }

    /// The code that takes a statement's place, if no run gets past it.
    fn ending(&self, statement: &Statement<'_>) -> Option<String> {
        self.marks(statement).iter().find_map(|mark| match mark {
            Mark::Unsupported => Some(end(Ending::Unsupported)),
            Mark::Stop(Stop::Assertion(site)) => {
                let kinds = Kinds::from(Kind::Assert).bits();
                let ending = end(Ending::Exited);
                Some(format!("call void @fp_raise(i32 {}, i32 {kinds})\n{ending}", site.0))
            }
            Mark::Stop(_) => Some(end(Ending::Exited)),
            _ => None,
        })
    }

    /// Nothing throws, so no edge leads to a landing pad.
    fn edges(&self, blocks: &[BasicBlock<'p>]) -> Edges<'p> {
        let mut unvisited: FxHashMap<&str, _> = blocks.iter().map(|it| (it.label, it)).collect();
        let mut pending: Vec<&str> = blocks.first().map(|block| block.label).into_iter().collect();
        let mut edges = Edges::default();
        while let Some(label) = pending.pop() {
            if let Some(block) = unvisited.remove(label)
                && let Some(last) = block.statements.last()
                && block.statements.iter().all(|it| self.ending(it).is_none())
            {
                let mut targets = last.labels();
                if matches!(last.operation, Operation::Call(_)) {
                    targets.truncate(1);
                }
                edges.extend(targets.iter().map(|&target| (label, target)));
                pending.extend(targets);
            }
        }
        edges
    }

    fn body(&mut self, unit: UnitId, header: &Header<'p>, blocks: &[BasicBlock<'p>]) -> String {
        let Some(first) = blocks.first() else { return end(Ending::Unsupported) };
        let edges = self.edges(blocks);
        let reached: FxHashSet<&str> =
            edges.iter().map(|edge| edge.1).chain([first.label]).collect();
        let implied = header.implied_label();
        let mut out = String::new();
        for block in blocks.iter().filter(|block| reached.contains(block.label)) {
            let label = if block.label.is_empty() { &implied } else { block.label };
            put!(out, "{}:", &local(unit, label)[1..]);
            if block.label == first.label {
                self.make_room_for_factors(&mut out);
            }
            for statement in &block.statements {
                if let Some(ending) = self.ending(statement) {
                    out.push_str(&ending);
                    break;
                }
                let code = match &statement.operation {
                    Operation::Phi(_, incoming) => self.phi(unit, incoming, |from| {
                        let from =
                            if first.label.is_empty() && from == implied { "" } else { from };
                        edges.contains(&(from, block.label))
                    }),
                    _ => self.statement(unit, statement, &mut out),
                };
                match statement.result {
                    Some(name) => put!(out, "{} = {code}", local(unit, name)),
                    None if code.is_empty() => {}
                    None => put!(out, "{code}"),
                }
                self.follow_up(unit, statement, &mut out);
            }
        }
        out
    }

    fn phi(
        &mut self,
        unit: UnitId,
        incoming: &[(Operand<'p>, &'p str)],
        is_edge: impl Fn(&str) -> bool,
    ) -> String {
        let ty = incoming.first().map(|(value, _)| self.copy(unit, value.type_text));
        let taken = incoming.iter().filter(|(_, from)| is_edge(from));
        let pairs = taken.map(|(value, from)| {
            format!("[{}, {}]", self.copy(unit, value.text), local(unit, from))
        });
        format!("phi {} {}", ty.unwrap_or_default(), pairs.collect::<Vec<_>>().join(", "))
    }

    /// The instruction that gives a statement's result. What must precede it goes to `out`.
    fn statement(&mut self, unit: UnitId, statement: &Statement<'p>, out: &mut String) -> String {
        let marks = self.marks(statement);
        if let Some(code) = self.watched(unit, &statement.operation, marks, out) {
            return code;
        }
        match &statement.operation {
            Operation::Declare(..) | Operation::Nothing => String::new(),
            Operation::Call(call) => self.call(unit, call, marks, out),
            Operation::Binary(opcode, _, a @ Operand { ty: Ty::Int(width), .. }, b)
                if is_division(opcode) =>
            {
                let divide = self.division(opcode, *width as u8);
                format!("call i{width} {divide}({}, {})", self.typed(unit, a), self.typed(unit, b))
            }
            // These three may have been written as calls of constrained intrinsics.
            Operation::Binary(opcode, _, a, b) => {
                format!("{opcode} {}, {}", self.typed(unit, a), self.copy(unit, b.text))
            }
            Operation::Compare(predicate, a, b) if !statement.text.contains("= icmp ") => {
                format!("fcmp {predicate} {}, {}", self.typed(unit, a), self.copy(unit, b.text))
            }
            Operation::Cast(opcode, value, _, ty) if opcode.contains("fp") => {
                format!("{opcode} {} to {}", self.typed(unit, value), self.copy(unit, ty))
            }
            Operation::Load(_, ty, name, address, _) if marks.contains(&Mark::Volatile) => {
                let scalars = self.module(unit).layout.scalars(ty).unwrap_or_default();
                let code = scalars.first().map_or(0, |&(_, scalar)| type_code(scalar));
                let name = self.copy(unit, name);
                let read = format!("@fp_volatile_read(ptr %cell, i64 {code}, ptr %from)");
                let reader = self.reader(&name, "ptr %from", &read);
                format!("call {name} {reader}({})", self.typed(unit, address))
            }
            Operation::Store(value, address, true) if !matches!(address.term, Term::Global(_)) => {
                let (target, address) = (self.temporary(), self.typed(unit, address));
                put!(out, "{target} = call ptr @fp_volatile_target({address})");
                format!("store {}, ptr {target}, align 1", self.typed(unit, value))
            }
            _ => self.copy(unit, statement.code()),
        }
    }

    fn follow_up(&mut self, unit: UnitId, statement: &Statement<'p>, out: &mut String) {
        match (&statement.operation, statement.result) {
            (Operation::Call(call), _) => {
                if let Some(Mark::SignOfGamma(global)) = self.marks(statement).last() {
                    self.copy_sign_of_gamma(*global, out);
                }
                if let Some((label, _)) = call.labels {
                    put!(out, "br label {}", local(unit, label));
                }
            }
            // The interpreter reads zero where the semantics allow any bits.
            (Operation::Allocate(ty, count), Some(name)) => {
                let count = match count.as_ref().map(|count| &count.term) {
                    Some(&Term::Int(count)) => count as u64,
                    Some(_) => 0,
                    None => 1,
                };
                let address = local(unit, name);
                match self.module(unit).layout.size(ty).saturating_mul(count) {
                    0 => {}
                    size @ ..=8 => put!(out, "store i{} 0, ptr {address}, align 1", size * 8),
                    size => {
                        let fill = self.declare("memset", "ptr", "ptr, i32, i64");
                        put!(out, "call ptr {fill}(ptr {address}, i32 0, i64 {size})");
                    }
                }
            }
            _ => {}
        }
    }

    /// A call that gives the next nondeterministic value.
    pub fn nondet(&mut self, ty: Type) -> String {
        let (name, read) = (type_name(ty), format!("@fp_nondet(ptr %cell, i64 {})", type_code(ty)));
        format!("call {name} {}()", self.reader(&name, "", &read))
    }

    /// A helper that returns what a call leaves in `%cell`.
    fn reader(&mut self, ty: &str, parameters: &str, call: &str) -> String {
        let body = format!(
            "%cell = alloca i128\ncall void {call}\n\
             %value = load {ty}, ptr %cell, align 1\nret {ty} %value\n"
        );
        self.helper(ty, parameters, &body)
    }
}
