//! The names of operations. They are hashed into ids, so a change here breaks stored baselines.

use floatproof_float::Format;
use floatproof_program::{IntOp, Operation, Site, Type};

/// An operator, a function's name, or a cast.
pub fn operation_name(site: &Site) -> String {
    match (site.operation, site.ty) {
        (Operation::Float(op), _) => op.symbol().into(),
        (Operation::Math(function), Type::Float(format)) => function.c_name(format),
        (Operation::Math(function), _) => function.c_name(Format::BINARY64),
        (Operation::Narrow, ty) => format!("({})", type_name(ty)),
        (Operation::ToInteger, _) => "(integer)".into(),
        (Operation::Int(op), _) => int_symbol(op).into(),
        (Operation::Assert, _) => "assert".into(),
        (Operation::Contract, _) => "contract".into(),
    }
}

/// The C name of a float type, or the size of an integer.
pub fn type_name(ty: Type) -> String {
    match ty {
        Type::Float(Format::BINARY32) => "float".into(),
        Type::Float(Format::BINARY64) => "double".into(),
        Type::Float(Format::X87) => "long double".into(),
        Type::Float(format) => format!("_Float{}", format.width()),
        Type::Int(bits) => format!("{bits}-bit integer"),
        Type::Pointer => "pointer".into(),
    }
}

fn int_symbol(op: IntOp) -> &'static str {
    match op {
        IntOp::Add => "+",
        IntOp::Sub => "-",
        IntOp::Mul => "*",
        IntOp::Div(_) => "/",
        IntOp::Rem(_) => "%",
        IntOp::And => "&",
        IntOp::Or => "|",
        IntOp::Xor => "^",
        IntOp::ShiftLeft => "<<",
        IntOp::ShiftRight(_) => ">>",
    }
}
