//! Functions as text, for debugging and for tests.

use std::fmt::{self, Display, Formatter};

use crate::{
    Body, Callee, Constant, Edge, FunctionId, Instruction, Op, Program, Terminator, Type, ValueId,
};

impl Display for Type {
    fn fmt(&self, out: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Type::Int(bits) => write!(out, "i{bits}"),
            Type::Float(format) => format.fmt(out),
            Type::Pointer => out.write_str("ptr"),
        }
    }
}

impl Program {
    /// A function's code as text.
    pub fn display(&self, id: FunctionId) -> impl Display {
        let function = &self.functions[id];
        fmt::from_fn(move |out| {
            let noun = if function.is_generated() { "stub" } else { "function" };
            writeln!(out, "{noun} {}", function.name)?;
            Printer { program: self, body: &function.body }.blocks(out)
        })
    }
}

struct Printer<'p> {
    program: &'p Program,
    body: &'p Body,
}

fn joined(values: &[ValueId], show: impl Fn(ValueId) -> String) -> String {
    values.iter().copied().map(show).collect::<Vec<_>>().join(", ")
}

impl Printer<'_> {
    fn blocks(&self, out: &mut Formatter<'_>) -> fmt::Result {
        for (id, block) in self.body.blocks.enumerated() {
            writeln!(out, "b{}({}):", id.0, self.definitions(&block.parameters))?;
            for step in &block.instructions {
                writeln!(out, "  {}", self.instruction(step))?;
            }
            writeln!(out, "  {}", self.terminator(&block.terminator))?;
        }
        Ok(())
    }

    fn value(&self, id: ValueId) -> String {
        let value = &self.body.values[id];
        match value.constant {
            None => format!("{}%{}", value.name.as_deref().unwrap_or_default(), id.0),
            Some(Constant::Int { bits, .. }) => bits.to_string(),
            Some(Constant::Float(number)) => number.to_string(),
            Some(Constant::Null) => "null".to_owned(),
            Some(Constant::Global(id, offset)) => {
                format!("@{}{offset:+}", self.program.globals[id].name)
            }
            Some(Constant::Function(id)) => format!("@{}", self.program.functions[id].name),
            Some(Constant::Undefined(_)) => "undefined".to_owned(),
        }
    }

    fn values(&self, values: &[ValueId]) -> String {
        joined(values, |value| self.value(value))
    }

    fn definitions(&self, values: &[ValueId]) -> String {
        joined(values, |value| format!("{}: {}", self.value(value), self.body.values[value].ty))
    }

    fn instruction(&self, step: &Instruction) -> String {
        let mut text = format!("{} {}", self.opcode(&step.op), self.values(&step.op.operands()));
        text.truncate(text.trim_end().len());
        if !step.results.is_empty() {
            text = format!("{} = {text}", self.definitions(&step.results));
        }
        if let Some(id) = step.site {
            let position = self.program.sites[id].position;
            text += &format!("  ; site {} at {}:{}", id.0, position.line, position.column);
        }
        text
    }

    fn opcode(&self, op: &Op) -> String {
        match op {
            Op::Float(op, ..) => format!("Float{op:?}"),
            Op::Math(function, _) => function.to_string(),
            Op::FloatCompare(holds, ..) => {
                let signs = [holds.less, holds.equal, holds.greater, holds.unordered].into_iter();
                let signs = signs.zip("<=>?".chars()).filter_map(|(on, sign)| on.then_some(sign));
                format!("Compare[{}]", signs.collect::<String>())
            }
            Op::Int(op, ..) => format!("{op:?}"),
            Op::Bits(op, _) => format!("{op:?}"),
            Op::IntCompare(predicate, ..) => format!("{predicate:?}"),
            Op::Cast(cast, _) => format!("{cast:?}"),
            Op::SlotAddress(slot) => format!("Slot[{}]", self.body.slots[*slot].name),
            Op::Offset { scale, constant, .. } => format!("Offset[*{scale}{constant:+}]"),
            Op::Load { volatile: true, .. } => "VolatileLoad".to_owned(),
            Op::Call(Callee::Direct(id), _) => {
                format!("Call[{}]", self.program.functions[*id].name)
            }
            Op::Probe(id, _) => format!("Probe[{}]", id.0),
            Op::Nondet(_) | Op::Unsupported(_) => format!("{op:?}"),
            _ => format!("{op:?}").chars().take_while(char::is_ascii_alphabetic).collect(),
        }
    }

    fn terminator(&self, terminator: &Terminator) -> String {
        let edge = |edge: &Edge| format!("b{}({})", edge.target.0, self.values(&edge.arguments));
        match terminator {
            Terminator::Jump(next) => format!("Jump {}", edge(next)),
            Terminator::Branch { condition, then, otherwise } => {
                format!("Branch {}, {}, {}", self.value(*condition), edge(then), edge(otherwise))
            }
            Terminator::Switch { value, cases, default } => {
                let cases = cases.iter().map(|(case, next)| format!("{case}: {}, ", edge(next)));
                let cases: String = cases.collect();
                format!("Switch {}, {cases}{}", self.value(*value), edge(default))
            }
            Terminator::Return(values) => format!("Return {}", self.values(values)),
            Terminator::Stop(reason) => format!("Stop {reason:?}"),
        }
    }
}
