//! The calls of constructors and methods, on variables of the scenario.

use floatproof_program::{Call, Datum, Driver, Instance, Passing};

use super::Unwritable;
use super::lvalue::Lvalue;
use super::values::declare;
use super::writer::Writer;

impl Writer<'_, '_> {
    /// The pointer to an instance. It is declared when it is first met, with room for an object.
    pub fn instance(&mut self, instance: Instance, name: &str) -> String {
        if let Some(known) = self.instances.get(&instance) {
            return known.clone();
        }
        let program = self.harness.program;
        let state =
            &program.globals[program.callers.object_types[instance.ty].instances[instance.number]];
        let name =
            self.new_name(if matches!(name, "this" | "self" | "") { "object" } else { name });
        let ty = state.source_type.and_then(|it| self.type_name(it, self.sees_types));
        let pointer = declare(ty.as_deref().unwrap_or("void"), &format!("*{name}"));
        self.declarations.push(format!("{pointer} = __builtin_calloc(1, {});", state.room()));
        self.instances.insert(instance, name.clone());
        name
    }

    /// The argument for a source parameter of a driver's call, if it is an instance. The statements
    /// that give a constructor its caller's settings go to `filling`.
    pub fn object_argument(
        &mut self,
        call: &Call,
        index: usize,
        filling: &mut Vec<String>,
    ) -> Result<Option<String>, Unwritable> {
        let program = self.harness.program;
        let Some(Driver { bound, made, .. }) = program.callers.drivers.get(&call.function) else {
            return Ok(None);
        };
        let function = &program.functions[call.function];
        let parameter = &function.source_parameters[index];
        let made = made.filter(|it| it.1 == Some(index)).map(|it| it.0);
        let Some(instance) = bound.get(&index).copied().or(made) else { return Ok(None) };
        let name = self.instance(instance, &parameter.name);
        let target = program.source_types[parameter.source_type].pointee();
        if target.is_some_and(|it| program.source_types[it].pointee().is_some()) {
            return Ok(Some(format!("(void *)&{name}")));
        }
        let given = parameter.passing.scalars().next().and_then(|at| call.arguments.get(at));
        if let (Some(&Datum::Object(id)), true) = (given, made.is_some()) {
            let lvalue = Lvalue {
                name: name.clone(),
                ty: target.filter(|_| self.sees_types),
                indexed: true,
            };
            self.input.objects[id]
                .cells
                .iter()
                .for_each(|&cell| filling.extend(self.store(&lvalue, cell, true)));
        }
        match (target, &parameter.passing) {
            (None, _) if self.sees_types => Ok(Some(format!("*{name}"))),
            (None, Passing::Direct(_)) => Err(Unwritable::Call(function.name.clone())),
            _ => Ok(Some(name)),
        }
    }

    /// The statement that makes a call, and keeps the object that it returns.
    pub fn keeping(&mut self, call: &Call, expression: &str) -> Result<String, Unwritable> {
        let program = self.harness.program;
        let function = &program.functions[call.function];
        let Some((instance, None)) =
            program.callers.drivers.get(&call.function).and_then(|it| it.made)
        else {
            return Ok(format!("{expression};"));
        };
        let name = self.instance(instance, "");
        match function.source_result.and_then(|it| program.source_types[it].pointee()) {
            Some(_) => Ok(format!("{name} = {expression};")),
            None if self.sees_types => Ok(format!("*{name} = {expression};")),
            None => Err(Unwritable::Call(function.name.clone())),
        }
    }
}
