//! Writing the instructions that replace one statement.

use std::collections::BTreeMap;
use std::fmt;

use floatproof_environment::library::OPAQUE;
use floatproof_float::Format;

use crate::llvm::{Module, Operand, Statement, Ty};

/// A value, as LLVM writes it and its type.
#[derive(Clone)]
pub(super) struct Value {
    pub ty: String,
    pub text: String,
}

impl Value {
    pub fn new(ty: &str, text: impl ToString) -> Self {
        Self { ty: ty.to_owned(), text: text.to_string() }
    }

    pub fn of(operand: &Operand<'_>) -> Self {
        Self::new(operand.type_text, operand.text)
    }

    pub fn void() -> Self {
        Self::new("void", "")
    }

    /// The number of bits of a `float` or a `double`.
    pub fn bits(&self) -> usize {
        if self.ty == "double" { 64 } else { 32 }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.ty, self.text)
    }
}

/// The number of lanes of a scalar or a vector, and how their type is written.
pub(super) fn lanes_of(ty: &Ty) -> Option<(usize, String)> {
    Some(match ty {
        Ty::Vector(count, element) => (*count as usize, lanes_of(element)?.1),
        Ty::Int(width) => (1, format!("i{width}")),
        Ty::Float(Format::BINARY32) => (1, "float".to_owned()),
        Ty::Float(Format::BINARY64) => (1, "double".to_owned()),
        _ => return None,
    })
}

/// What the replacements of one module share.
#[derive(Default)]
pub(super) struct Additions {
    values: usize,
    /// The declaration of each function that they call.
    called: BTreeMap<String, String>,
}

impl Additions {
    /// The declarations that a module lacks.
    pub fn declarations(&self, module: &Module) -> String {
        self.called.iter().filter(|it| module.item(it.0).is_none()).map(|it| &**it.1).collect()
    }
}

/// The replacement of a statement. Its instructions all have that statement's position.
pub(super) struct Code<'a> {
    additions: &'a mut Additions,
    lines: Vec<String>,
    /// As in `%x = `, or empty.
    assignment: &'a str,
    location: String,
}

impl<'a> Code<'a> {
    pub fn new(statement: &Statement<'a>, additions: &'a mut Additions) -> Self {
        let node = statement.text.rsplit_once("!dbg ").and_then(|it| it.1.split(',').next());
        Self {
            additions,
            lines: Vec::new(),
            assignment: &statement.text[..statement.text.len() - statement.code().len()],
            location: node.map(|it| format!(", !dbg {it}")).unwrap_or_default(),
        }
    }

    pub fn finish(self) -> String {
        self.lines.join("\n  ")
    }

    pub fn new_name(&mut self) -> String {
        self.additions.values += 1;
        format!("%plain.{}", self.additions.values)
    }

    /// Adds an instruction with a result of this type, which may be `void`.
    pub fn emit(&mut self, ty: &str, instruction: String) -> Value {
        if ty == "void" {
            self.lines.push(instruction + &self.location);
            return Value::void();
        }
        let name = self.new_name();
        self.lines.push(format!("{name} = {instruction}{}", self.location));
        Value::new(ty, name)
    }

    /// Adds the instruction that gives the statement's own result.
    pub fn last(&mut self, instruction: String) {
        self.lines.push(format!("{}{instruction}{}", self.assignment, self.location));
    }

    /// Makes a value the statement's result.
    pub fn give(&mut self, value: Value) {
        if !self.assignment.is_empty() {
            self.last(format!("freeze {value}"));
        }
    }

    pub fn call(&mut self, ty: &str, name: &str, arguments: &[&Value]) -> Value {
        let types = Vec::from_iter(arguments.iter().map(|it| &*it.ty)).join(", ");
        self.additions.called.insert(name.to_owned(), format!("\ndeclare {ty} @{name}({types})\n"));
        let list = Vec::from_iter(arguments.iter().map(ToString::to_string)).join(", ");
        self.emit(ty, format!("call {ty} @{name}({list})"))
    }

    /// One of LLVM's intrinsics on floats of one type.
    pub fn math(&mut self, name: &str, arguments: &[&Value]) -> Value {
        self.call(&arguments[0].ty, &format!("llvm.{name}.f{}", arguments[0].bits()), arguments)
    }

    pub fn binary(&mut self, opcode: &str, a: &Value, b: &Value) -> Value {
        self.emit(&a.ty, format!("{opcode} {a}, {}", b.text))
    }

    pub fn compare(&mut self, predicate: &str, a: &Value, b: &Value) -> Value {
        self.emit("i1", format!("fcmp {predicate} {a}, {}", b.text))
    }

    pub fn select(&mut self, condition: &Value, then: &Value, otherwise: &Value) -> Value {
        self.emit(&then.ty, format!("select {condition}, {then}, {otherwise}"))
    }

    pub fn cast(&mut self, opcode: &str, value: &Value, ty: &str) -> Value {
        self.emit(ty, format!("{opcode} {value} to {ty}"))
    }

    /// The address of the element with this index.
    pub fn element(&mut self, ty: &str, base: &Value, index: usize) -> Value {
        self.emit("ptr", format!("getelementptr {ty}, {base}, i32 {index}"))
    }

    pub fn store(&mut self, value: &Value, address: &Value) {
        self.emit("void", format!("store {value}, {address}, align 1"));
    }

    pub fn load(&mut self, ty: &str, address: &Value) -> Value {
        self.emit(ty, format!("load {ty}, {address}, align 1"))
    }

    /// The scalars of a vector, or a scalar itself.
    pub fn lanes(&mut self, operand: &Operand<'_>) -> Option<Vec<Value>> {
        let (whole, (count, ty)) = (Value::of(operand), lanes_of(&operand.ty)?);
        Some(match operand.ty {
            Ty::Vector(..) => (0..count)
                .map(|lane| self.emit(&ty, format!("extractelement {whole}, i32 {lane}")))
                .collect(),
            _ => vec![whole],
        })
    }

    /// A value of a type from its first lanes. The others are zero.
    pub fn gather(&mut self, ty: &Ty, lanes: Vec<Value>) -> Option<Value> {
        let (count, element) = lanes_of(ty)?;
        (lanes.len() <= count && lanes.iter().all(|it| it.ty == element)).then_some(())?;
        if !matches!(ty, Ty::Vector(..)) {
            return lanes.into_iter().next();
        }
        let mut whole = Value::new(&format!("<{count} x {element}>"), "zeroinitializer");
        for (index, lane) in lanes.iter().enumerate() {
            whole = self.emit(&whole.ty, format!("insertelement {whole}, {lane}, i32 {index}"));
        }
        Some(whole)
    }

    /// True in proofs, and false in runs.
    pub fn is_proof(&mut self) -> Value {
        self.call("i1", "floatproof_is_summary", &[])
    }

    /// The result of something that is not modelled and has no other effect. Proofs take it to have
    /// any bits, and no witness gets past it. `what` names it in reports.
    pub fn unknown(&mut self, ty: &str, what: &str) -> Value {
        self.call("void", &format!("{OPAQUE}{}", what.replace(' ', "_")), &[]);
        self.any_bits(ty)
    }

    /// Any value of a type. An undefined pointer would lead nowhere, but this may lead to anything.
    pub fn any_bits(&mut self, ty: &str) -> Value {
        match ty {
            "ptr" => self.emit(ty, "inttoptr i64 undef to ptr".to_owned()),
            _ => Value::new(ty, "undef"),
        }
    }
}
