//! One row of the table: an instruction at some types, and what is expected of it.

use floatproof_float::{Format, MathFunction};
use floatproof_program::{Operation, Type, ValueId};

use crate::builder::Builder;

/// What symbolic execution knows of a row whose operands are fixed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Accuracy {
    /// The interpreter's result and exceptions, and no others.
    Exact,
    /// Those and perhaps others, since the semantics or the engine's model leave a choice.
    OverApproximate,
    /// Nothing: no engine may rule out any result.
    Unmodelled,
}

type Code = dyn Fn(&mut Builder<'_>, &[ValueId]) -> ValueId + Sync;

pub struct Row {
    pub name: String,
    /// Integers and floats. A row on pointers makes them from integers.
    pub operands: Vec<Type>,
    /// An integer or a float.
    pub result: Type,
    /// Adds the instruction, with what it needs around it, and returns the result.
    pub code: Box<Code>,
    /// What its site does, if it can have one.
    pub operation: Option<Operation>,
    /// The math function that it calls.
    pub function: Option<MathFunction>,
    pub accuracy: Accuracy,
    /// Whether it computes on floats. Then the floating-point modes matter, and the sign and
    /// payload of a NaN result do not.
    pub is_arithmetic: bool,
    /// Whether the size of a pointer matters.
    pub uses_pointers: bool,
}

impl Row {
    pub fn new(
        name: impl std::fmt::Display,
        operands: &[Type],
        result: Type,
        code: impl Fn(&mut Builder<'_>, &[ValueId]) -> ValueId + Sync + 'static,
    ) -> Self {
        let type_name = |&ty: &Type| match ty {
            Type::Int(width) => format!("i{width}"),
            Type::Float(Format::X87) => "x87".to_owned(),
            Type::Float(format) => format!("f{}", format.width()),
            Type::Pointer => panic!("a row takes and gives numbers"),
        };
        let types: Vec<_> = operands.iter().map(type_name).collect();
        Self {
            name: format!("{name} ({}) -> {}", types.join(", "), type_name(&result)),
            operands: operands.to_vec(),
            result,
            code: Box::new(code),
            operation: None,
            function: None,
            accuracy: Accuracy::Exact,
            is_arithmetic: false,
            uses_pointers: false,
        }
    }

    pub fn with_site(self, operation: Option<Operation>) -> Self {
        Self { operation, ..self }
    }

    pub fn calling(self, function: MathFunction) -> Self {
        let operation = function.can_raise().then_some(Operation::Math(function));
        Self { function: Some(function), operation, ..self }
    }

    pub fn with_accuracy(self, accuracy: Accuracy) -> Self {
        Self { accuracy, ..self }
    }

    pub fn arithmetic(self) -> Self {
        Self { is_arithmetic: true, ..self }
    }

    pub fn on_pointers(self) -> Self {
        Self { uses_pointers: true, ..self }
    }
}
