//! The functions that the environment has written to stand for callers. No compiler has seen them,
//! so they are translated from the program's own form.

use floatproof_frontend::llvm::Ty;
use floatproof_program::{
    Body, Callee, Cast, Constant, Edge, FunctionId, Instruction, IntOp, IntPredicate, NondetReason,
    Op, Signedness, Terminator, UnitId, ValueId,
};

use super::calls::numbered;
use super::function::end;
use super::text::{float_text, type_name};
use super::{Writer, put};
use crate::Ending;
use crate::wire::type_code;

fn value(body: &Body, id: ValueId) -> String {
    match body.values[id].constant {
        None => format!("%v{}", id.0),
        Some(Constant::Int { bits, .. }) => bits.to_string(),
        Some(Constant::Float(value)) => float_text(value),
        Some(Constant::Global(id, offset)) => {
            format!("getelementptr (i8, ptr @g.{}, i64 {offset})", id.0)
        }
        Some(Constant::Function(id)) => format!("@f.{}", id.0),
        Some(Constant::Null | Constant::Undefined(_)) => "zeroinitializer".to_owned(),
    }
}

fn typed(body: &Body, id: ValueId) -> String {
    format!("{} {}", type_name(body.values[id].ty), value(body, id))
}

impl Writer<'_> {
    /// Writes one as an entry: it takes its arguments from the input, and records its results.
    pub fn driver(&mut self, id: FunctionId) {
        let body = &self.program.functions[id].body;
        let mut out = String::from("%cell = alloca i128\n");
        for (slot, info) in body.slots.enumerated() {
            let fill = self.declare("memset", "ptr", "ptr, i32, i64");
            put!(out, "%s{0} = alloca i8, i64 {1}, align 64", slot.0, info.size);
            put!(out, "call ptr {fill}(ptr %s{}, i32 0, i64 {})", slot.0, info.size);
        }
        // Each parameter of a block is a local, which its edges write.
        for &parameter in body.blocks.iter().flat_map(|block| &block.parameters) {
            put!(out, "%p{} = alloca i128", parameter.0);
        }
        for &parameter in &body.blocks[Body::ENTRY].parameters {
            let code = type_code(body.values[parameter].ty);
            put!(out, "call void @fp_argument(ptr %p{}, i64 {code})", parameter.0);
        }
        put!(out, "br label %b0");
        for (label, block) in body.blocks.enumerated() {
            put!(out, "b{}:", label.0);
            for &it in &block.parameters {
                put!(out, "%v{0} = load {1}, ptr %p{0}", it.0, type_name(body.values[it].ty));
            }
            block.instructions.iter().for_each(|step| self.step(body, step, &mut out));
            self.end_block(body, &block.terminator, &mut out);
        }
        put!(self.items, "define internal void @f.{}() {{\n{out}}}", id.0);
    }

    fn step(&mut self, body: &Body, step: &Instruction, out: &mut String) {
        let (typed, plain) = (|id| typed(body, id), |id| value(body, id));
        let ty = step.results.first().map(|&id| type_name(body.values[id].ty)).unwrap_or_default();
        let code = match step.op {
            Op::Call(Callee::Direct(callee), ref arguments) => {
                return self.call_with_scalars(body, callee, arguments, &step.results, out);
            }
            Op::SlotAddress(slot) => format!("getelementptr i8, ptr %s{}, i64 0", slot.0),
            Op::Offset { base, index: None, constant, .. } => {
                format!("getelementptr i8, {}, i64 {constant}", typed(base))
            }
            Op::Load { address, .. } => format!("load {ty}, {}, align 1", typed(address)),
            Op::Store { address, value } => {
                format!("store {}, {}, align 1", typed(value), typed(address))
            }
            Op::Copy { target, source, length } => {
                let copy = self.declare("memmove", "ptr", "ptr, ptr, i64");
                format!("call ptr {copy}({}, {}, {})", typed(target), typed(source), typed(length))
            }
            Op::Fill { target, byte, length } if body.values[byte].constant.is_some() => {
                let fill = self.declare("memset", "ptr", "ptr, i32, i64");
                format!(
                    "call ptr {fill}({}, i32 {}, {})",
                    typed(target),
                    plain(byte),
                    typed(length)
                )
            }
            Op::IntCompare(IntPredicate::Equal, a, b) => {
                format!("icmp eq {}, {}", typed(a), plain(b))
            }
            Op::IntCompare(IntPredicate::NotEqual, a, b) => {
                format!("icmp ne {}, {}", typed(a), plain(b))
            }
            Op::Int(op, a, b) if let Some(name) = bitwise(op) => {
                format!("{name} {}, {}", typed(a), plain(b))
            }
            Op::Cast(cast, from) if let Some(name) = exact(cast) => {
                format!("{name} {} to {ty}", typed(from))
            }
            Op::Select(a, b, c) => format!("select {}, {}, {}", typed(a), typed(b), typed(c)),
            Op::Nondet(NondetReason::Summary | NondetReason::OtherBuild) => {
                "and i1 false, false".into()
            }
            _ => {
                put!(out, "call void @fp_end(i32 {})", Ending::Unsupported as u32);
                for &id in &step.results {
                    put!(
                        out,
                        "%v{} = freeze {} zeroinitializer",
                        id.0,
                        type_name(body.values[id].ty)
                    );
                }
                return;
            }
        };
        match step.results.first() {
            Some(result) => put!(out, "%v{} = {code}", result.0),
            None => put!(out, "{code}"),
        }
    }

    /// Puts the compiler's parameters together from scalars, and takes its result apart.
    fn call_with_scalars(
        &mut self,
        body: &Body,
        callee: FunctionId,
        arguments: &[ValueId],
        results: &[ValueId],
        out: &mut String,
    ) {
        let Some((unit, _, header)) = self.source(callee) else { return };
        let layout = &self.module(UnitId(0)).layout;
        let (parameters, mut inner, mut next) =
            (self.parameters(unit, &header), String::new(), 0..);
        for (index, parameter) in parameters.iter().enumerate() {
            put!(inner, "%cell{index} = alloca {}", parameter.name);
            for ((offset, ty), at) in
                layout.scalars(parameter.ty).unwrap_or_default().into_iter().zip(&mut next)
            {
                put!(inner, "%at{at} = getelementptr i8, ptr %cell{index}, i64 {offset}");
                put!(inner, "store {} %x{at}, ptr %at{at}, align 1", type_name(ty));
            }
            put!(inner, "%a{index} = load {}, ptr %cell{index}", parameter.name);
        }
        let result = self.copy(unit, header.result_text);
        let call = format!("call {result} @f.{}({})", callee.0, numbered(&parameters));
        match header.result {
            Ty::Void => put!(inner, "{call}"),
            _ => put!(inner, "%result = {call}\nstore {result} %result, ptr %room, align 1"),
        }
        let list = arguments
            .iter()
            .enumerate()
            .map(|(at, &id)| format!(", {} %x{at}", type_name(body.values[id].ty)));
        let helper = self.helper(
            "void",
            &format!("ptr %room{}", String::from_iter(list)),
            &(inner + "ret void\n"),
        );
        let (room, passed) =
            (self.temporary(), arguments.iter().map(|&id| format!(", {}", typed(body, id))));
        put!(out, "{room} = alloca i8, i64 {}", layout.size(&header.result).max(1));
        put!(out, "call void {helper}(ptr {room}{})", String::from_iter(passed));
        for ((offset, ty), id) in
            layout.scalars(&header.result).unwrap_or_default().into_iter().zip(results)
        {
            put!(out, "%at{} = getelementptr i8, ptr {room}, i64 {offset}", id.0);
            put!(out, "%v{0} = load {1}, ptr %at{0}, align 1", id.0, type_name(ty));
        }
    }

    fn end_block(&mut self, body: &Body, terminator: &Terminator, out: &mut String) {
        let jump = |edge: &Edge, out: &mut String| {
            for (to, &from) in body.blocks[edge.target].parameters.iter().zip(&edge.arguments) {
                put!(out, "store {}, ptr %p{}", typed(body, from), to.0);
            }
            put!(out, "br label %b{}", edge.target.0);
        };
        match terminator {
            Terminator::Jump(edge) => jump(edge, out),
            Terminator::Branch { condition, then, otherwise } => {
                let labels = [self.temporary(), self.temporary()];
                put!(
                    out,
                    "br {}, label {}, label {}",
                    typed(body, *condition),
                    labels[0],
                    labels[1]
                );
                for (label, edge) in labels.iter().zip([then, otherwise]) {
                    put!(out, "{}:", &label[1..]);
                    jump(edge, out);
                }
            }
            Terminator::Return(values) => {
                for &id in values {
                    put!(out, "store {}, ptr %cell", typed(body, id));
                    put!(
                        out,
                        "call void @fp_result(ptr %cell, i64 {})",
                        type_code(body.values[id].ty)
                    );
                }
                put!(out, "ret void");
            }
            Terminator::Stop(_) => out.push_str(&end(Ending::Exited)),
            Terminator::Switch { .. } => out.push_str(&end(Ending::Unsupported)),
        }
    }
}

/// The operations that take a value apart and put it together.
fn bitwise(op: IntOp) -> Option<&'static str> {
    Some(match op {
        IntOp::And => "and",
        IntOp::Or => "or",
        IntOp::Xor => "xor",
        IntOp::ShiftLeft => "shl",
        IntOp::ShiftRight(Signedness::Unsigned) => "lshr",
        _ => return None,
    })
}

/// The conversions that only move bits.
fn exact(cast: Cast) -> Option<&'static str> {
    Some(match cast {
        Cast::Truncate => "trunc",
        Cast::Extend(Signedness::Unsigned) => "zext",
        Cast::Reinterpret => "bitcast",
        Cast::PointerToInt => "ptrtoint",
        Cast::IntToPointer => "inttoptr",
        _ => return None,
    })
}
