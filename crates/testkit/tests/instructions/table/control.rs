//! Rows for calls, terminators, and the instructions that reach outside the program.

use floatproof_program::{
    Callee, Constant, FunctionId, Havoc, NondetReason, Op, Operation, Stop, Terminator, Type,
};

use super::common::{BYTE, single};
use crate::builder::{Builder, edge};
use crate::row::{Accuracy, Row};

/// A function of two parameters that returns those with these indices.
fn projection(code: &mut Builder<'_>, ty: Type, indices: &[usize]) -> FunctionId {
    Builder::function(code.program, &[ty; 2], &vec![ty; indices.len()], |callee, x| {
        callee.end(Terminator::Return(indices.iter().map(|&index| x[index]).collect()));
    })
}

pub fn direct_call(ty: Type) -> Row {
    Row::new("Call direct", &[ty; 2], ty, move |code, x| {
        let callee = Callee::Direct(projection(code, ty, &[1]));
        code.emit(Op::Call(callee, x.to_vec()), ty)
    })
}

pub fn indirect_call(ty: Type) -> Row {
    Row::new("Call indirect", &[Type::BOOL, ty, ty], ty, move |code, x| {
        let [first, second] = [0, 1].map(|index| {
            let function = projection(code, ty, &[index]);
            code.constant(Constant::Function(function))
        });
        let pointer = code.emit(Op::Select(x[0], first, second), Type::Pointer);
        let unknown = projection(code, ty, &[0]);
        code.emit(Op::Call(Callee::Indirect { pointer, unknown }, x[1..].to_vec()), ty)
    })
    .on_pointers()
}

/// The harness offers the operand as the nondeterministic value.
pub fn nondet(ty: Type) -> Row {
    single("Nondet", &[ty], ty, |_| Op::Nondet(NondetReason::Library("rand".into())))
        .with_accuracy(Accuracy::OverApproximate)
}

/// The harness offers the operand as what outside code returns, and as what it writes.
pub fn havocs(ty: Type) -> [Row; 2] {
    let returned = single("Havoc result", &[ty], ty, |_| {
        Op::Havoc(Havoc { stub: None, arguments: Vec::new(), outputs: Vec::new(), confined: false })
    });
    let written = Row::new("Havoc write", &[ty], ty, move |code, _| {
        let address = code.global(false);
        let havoc =
            Havoc { stub: None, arguments: vec![address], outputs: vec![0], confined: true };
        code.emit(Op::Havoc(havoc), ty);
        code.emit(Op::Load { address, volatile: false }, ty)
    });
    [returned, written].map(|row| row.with_accuracy(Accuracy::OverApproximate))
}

pub fn probe() -> Row {
    Row::new("Probe", &[Type::BOOL], Type::BOOL, |code, x| {
        code.probe(None);
        code.probe(Some(x[0]));
        x[0]
    })
}

pub fn unsupported() -> Row {
    single("Unsupported", &[BYTE], BYTE, |_| Op::Unsupported("assembly".into()))
        .with_accuracy(Accuracy::Unmodelled)
}

/// Goes round a loop once, exchanging its header's two parameters: all must be assigned at once.
pub fn jump(ty: Type) -> Row {
    Row::new("Jump", &[ty; 2], ty, move |code, x| {
        let [no, yes] = [0, 1].map(|bits| code.int(Type::BOOL, bits));
        let (header, carried) = code.new_block(&[ty, ty, Type::BOOL]);
        let (latch, exit) = (code.new_block(&[]).0, code.new_block(&[]).0);
        code.end(Terminator::Jump(edge(header, &[x[0], x[1], yes])));
        code.block = header;
        let (then, otherwise) = (edge(latch, &[]), edge(exit, &[]));
        code.end(Terminator::Branch { condition: carried[2], then, otherwise });
        code.block = latch;
        code.end(Terminator::Jump(edge(header, &[carried[1], carried[0], no])));
        code.block = exit;
        carried[1]
    })
}

pub fn branch(ty: Type) -> Row {
    Row::new("Branch", &[Type::BOOL, ty, ty], ty, move |code, x| {
        let (join, result) = code.new_block(&[ty]);
        let (then, otherwise) = (edge(join, &[x[1]]), edge(join, &[x[2]]));
        code.end(Terminator::Branch { condition: x[0], then, otherwise });
        code.block = join;
        result[0]
    })
}

pub fn switch(width: u8) -> Row {
    Row::new("Switch", &[Type::Int(width)], BYTE, move |code, x| {
        let (join, result) = code.new_block(&[BYTE]);
        let mut labels = vec![1, 1 << (width - 1), u128::MAX >> (128 - width)];
        labels.dedup();
        let mut to = |number| edge(join, &[code.int(BYTE, number)]);
        let cases = labels.into_iter().zip(1..).map(|(label, n)| (label, to(n))).collect();
        let default = to(0);
        code.end(Terminator::Switch { value: x[0], cases, default });
        code.block = join;
        result[0]
    })
}

pub fn two_results(ty: Type) -> Row {
    Row::new("Return of two values", &[ty; 2], ty, move |code, x| {
        let callee = Callee::Direct(projection(code, ty, &[1, 0]));
        code.push(Op::Call(callee, x.to_vec()), &[ty; 2], None)[1]
    })
}

pub fn stop(name: &str, stop: fn(&Builder<'_>) -> Stop) -> Row {
    Row::new(format!("Stop {name}"), &[Type::BOOL], Type::BOOL, move |code, x| {
        code.stop_unless(x[0], stop(code));
        x[0]
    })
}

pub fn assertion() -> Row {
    stop("Assertion", |code| code.site.map_or(Stop::Exit, Stop::Assertion))
        .with_site(Some(Operation::Assert))
}

pub fn breach() -> Row {
    Row::new("Breach", &[Type::BOOL], Type::BOOL, |code, x| {
        let (next, broken) = (code.new_block(&[]).0, code.new_block(&[]).0);
        let (then, otherwise) = (edge(next, &[]), edge(broken, &[]));
        code.end(Terminator::Branch { condition: x[0], then, otherwise });
        code.block = broken;
        code.push(Op::Breach, &[], code.site);
        code.end(Terminator::Jump(edge(next, &[])));
        code.block = next;
        x[0]
    })
    .with_site(Some(Operation::Contract))
}
