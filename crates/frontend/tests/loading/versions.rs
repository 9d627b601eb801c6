//! The ways in which versions of LLVM write one thing.

use floatproof_float::Float;
use floatproof_frontend::llvm::{Module, Operation, Term};

fn with_operation(statement: &str, check: impl FnOnce(&Operation<'_>) -> bool) {
    let module = Module::new(format!("define void @f() {{\n  {statement}\n}}\n"));
    let blocks = module.blocks(&module.items[0]);
    let operation = &blocks[0].statements[0].operation;
    assert!(check(operation), "{statement} is read as {operation:?}");
}

#[test]
fn literals() {
    for literal in ["0x3FB99999A0000000", "f0x3DCCCCCD", "1.000000e-01"] {
        with_operation(
            &format!("%r = fneg float {literal}"),
            |operation| matches!(operation, Operation::Negate(it) if matches!(it.term, Term::Float(value) if value == Float::from_f32(0.1))),
        );
    }
}

#[test]
fn pointers_and_debug_records() {
    for load in ["double* %p", "ptr %p"] {
        with_operation(
            &format!("%r = load volatile double, {load}, align 8"),
            |operation| matches!(operation, Operation::Load(.., it, true) if matches!(it.term, Term::Local("p"))),
        );
    }
    for declare in [
        "call void @llvm.dbg.declare(metadata double* %p, metadata !7, metadata !DIExpression()), !dbg !8",
        "#dbg_declare(ptr %p, !7, !DIExpression(), !8)",
    ] {
        with_operation(declare, |it| matches!(it, Operation::Declare(Term::Local("p"), _)));
    }
}

#[test]
fn comments_between_arguments() {
    with_operation(
        "%r = call i1 @llvm.is.fpclass.f32(float %x, /* (nan) */ i32 3) #5",
        |operation| matches!(operation, Operation::Call(call) if matches!(call.arguments[1].term, Term::Int(3))),
    );
}
