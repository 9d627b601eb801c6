//! The call of a setup function, such as `init(&filter, 0.5)`.

use floatproof_float::{Float, Format, Rounding};
use floatproof_program::{
    Builder, Callee, Constant, Function, FunctionId, GlobalId, Op, Program, Terminator, Type,
};

use crate::Error;

/// What the user has written.
#[derive(Clone, Copy, Debug)]
pub struct SetupCall<'t> {
    text: &'t str,
    /// The name of the function.
    pub name: &'t str,
    /// What stands between the parentheses, if there are any.
    arguments: Option<&'t str>,
}

impl<'t> SetupCall<'t> {
    /// A name, or a name and its arguments.
    pub fn parse(text: &'t str) -> Self {
        let call =
            text.trim().trim_end_matches(';').strip_suffix(')').and_then(|it| it.split_once('('));
        match call.filter(|(name, _)| !name.ends_with("operator")) {
            Some((name, arguments)) => Self { text, name: name.trim(), arguments: Some(arguments) },
            None => Self { text, name: text, arguments: None },
        }
    }

    /// Whether it is more than a name.
    pub fn has_arguments(self) -> bool {
        self.arguments().next().is_some()
    }

    fn arguments(self) -> impl Iterator<Item = &'t str> {
        let list = self.arguments.filter(|it| !it.trim().is_empty());
        list.into_iter().flat_map(|it| it.split(',')).map(str::trim)
    }

    /// Adds a function without parameters that makes the call. `global` finds a variable by its name.
    pub fn add_driver(
        self,
        program: &mut Program,
        id: FunctionId,
        global: impl Fn(&str) -> Option<GlobalId>,
    ) -> Result<FunctionId, Error> {
        let (function, mut code) = (&program.functions[id], Builder::default());
        let refuse = |reason: String| Error::Setup { call: self.text.to_owned(), reason };
        let (given, wanted) = (self.arguments().count(), function.parameters.len());
        if given != wanted {
            return Err(refuse(format!("it takes {wanted} numbers and pointers, not {given}")));
        }
        let mut arguments = Vec::new();
        for (text, &ty) in self.arguments().zip(&function.parameters) {
            let constant = match ty {
                Type::Pointer if matches!(text, "0" | "NULL" | "nullptr") => Some(Constant::Null),
                Type::Pointer => global(Self::variable(text)).map(|id| Constant::Global(id, 0)),
                Type::Int(width) => integer(text).map(|value| Constant::int(width, value)),
                Type::Float(format) => float(text, format).map(Constant::Float),
            };
            let wanted = if ty == Type::Pointer { "the address of a global" } else { "a number" };
            arguments.push(
                code.constant(constant.ok_or_else(|| refuse(format!("`{text}` is not {wanted}")))?),
            );
        }
        code.push(Op::Call(Callee::Direct(id), arguments), &function.results, None);
        code.terminate(Terminator::Return(Vec::new()));
        let body = code.draft.finish(program.target.pointer_bytes);
        let name = format!("{}({})", function.name, Vec::from_iter(self.arguments()).join(", "));
        let driver = Function::driver(name, function, body);
        Ok(program.functions.push(driver))
    }

    /// The names of the variables that it may pass.
    pub fn variables(self) -> impl Iterator<Item = &'t str> {
        self.arguments().map(Self::variable)
    }

    fn variable(argument: &str) -> &str {
        argument.trim_start_matches('&').trim_start()
    }
}

fn integer(text: &str) -> Option<i128> {
    let digits = text.trim_end_matches(['u', 'U', 'l', 'L']);
    match (text, digits.strip_prefix("0x")) {
        ("true", _) => Some(1),
        ("false", _) => Some(0),
        (_, Some(digits)) => i128::from_str_radix(digits, 16).ok(),
        _ => digits.parse().ok(),
    }
}

/// A literal has the type that C gives it, and is then converted.
fn float(text: &str, format: Format) -> Option<Float> {
    let value = match text.strip_suffix(['f', 'F']) {
        Some(digits) => digits.parse::<f32>().ok()?.into(),
        None => text.parse::<f64>().ok()?,
    };
    let value = Float::from_bits(Format::BINARY64, value.to_bits().into());
    Some(value.convert(format, Rounding::NearestEven).0)
}
