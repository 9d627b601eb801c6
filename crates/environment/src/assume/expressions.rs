//! The code that tests an assumption: its conditions, its expressions and its names.

use floatproof_program::Signedness::{Signed, Unsigned};
use floatproof_program::{
    BlockId, Callee, Constant, Edge, Op, Passing, Shape, Terminator, Type, ValueId,
};

use super::checker::{Checker, Number};
use super::fault::{Fault, Misfit};
use super::lvalues::Lvalue;
use super::numbers::is_standard_function;
use super::pure;
use super::scope::Meaning;
use super::syntax::Expression;

#[derive(Clone, Copy)]
enum Value {
    Number(Number),
    Lvalue(Lvalue),
}

impl Checker<'_> {
    /// Ends the current block with a jump to one of two others.
    pub fn branch(
        &mut self,
        condition: &Expression<'_>,
        then: BlockId,
        otherwise: BlockId,
    ) -> Result<(), Fault> {
        match condition {
            Expression::Unary("!", inner) => return self.branch(inner, otherwise, then),
            Expression::Logical(sign, parts) => {
                let all = *sign == "&&";
                for part in parts {
                    let next = self.code.new_block();
                    let (yes, no) = if all { (next, otherwise) } else { (then, next) };
                    self.branch(part, yes, no)?;
                    self.code.block = next;
                }
                self.code.terminate(Terminator::Jump(Edge::to(if all { then } else { otherwise })));
            }
            _ => {
                let condition = self.truth(condition)?.value;
                self.code.terminate(Terminator::Branch {
                    condition,
                    then: Edge::to(then),
                    otherwise: Edge::to(otherwise),
                });
            }
        }
        Ok(())
    }

    fn truth(&mut self, expression: &Expression<'_>) -> Result<Number, Fault> {
        let number = self.number(expression)?;
        if self.code.ty(number.value) == Type::BOOL {
            Ok(number)
        } else {
            self.against_zero("!=", number)
        }
    }

    fn number(&mut self, expression: &Expression<'_>) -> Result<Number, Fault> {
        match self.value(expression)? {
            Value::Number(number) => Ok(number),
            // A reference stands for what it refers to.
            Value::Lvalue(lvalue) => match self.shape(lvalue) {
                Shape::Pointer { nullable: false, .. } => {
                    self.pointee(lvalue).and_then(|it| self.read(it))
                }
                _ => self.read(lvalue),
            },
        }
    }

    fn lvalue(&mut self, expression: &Expression<'_>) -> Result<Lvalue, Fault> {
        match self.value(expression)? {
            Value::Lvalue(lvalue) => Ok(lvalue),
            Value::Number(_) => Err(Fault::misfit("a number has no parts")),
        }
    }

    fn value(&mut self, expression: &Expression<'_>) -> Result<Value, Fault> {
        Ok(Value::Number(match expression {
            Expression::Name(name) => return self.name(name),
            Expression::Member(whole, name) => {
                return self.lvalue(whole).and_then(|it| self.member(it, name)).map(Value::Lvalue);
            }
            Expression::Index(array, index) => {
                let (array, index) = (self.lvalue(array)?, self.number(index)?);
                return self.element(array, index).map(Value::Lvalue);
            }
            Expression::Unary("*", pointer) => {
                let (array, first) = (self.lvalue(pointer)?, self.literal("0")?);
                return self.element(array, first).map(Value::Lvalue);
            }
            Expression::Number(text) => self.literal(text)?,
            Expression::Unary("sizeof", operand) => {
                let bytes = match self.value(operand)? {
                    Value::Lvalue(lvalue) => self.program.source_types[lvalue.ty].size,
                    Value::Number(it) => {
                        self.code.ty(it.value).bytes(self.program.target.pointer_bytes)
                    }
                };
                self.constant((
                    Constant::int(self.program.target.pointer_bytes * 8, bytes.into()),
                    Unsigned,
                ))
            }
            Expression::Unary("!", operand) => {
                self.number(operand).and_then(|it| self.against_zero("==", it))?
            }
            Expression::Unary("-", operand) => {
                self.number(operand).and_then(|it| self.negate(it))?
            }
            Expression::Unary("~", operand) => {
                let (number, ones) =
                    (self.number(operand)?, self.constant((Constant::int(32, -1), Signed)));
                self.binary("^", number, ones)?
            }
            Expression::Unary("&", operand) => {
                Number { value: self.lvalue(operand)?.address, signedness: Unsigned }
            }
            Expression::Unary(_, operand) => self.number(operand)?,
            Expression::Binary(sign, a, b) => {
                let (a, b) = (self.number(a)?, self.number(b)?);
                self.binary(sign, a, b)?
            }
            Expression::Logical(..) => {
                let truths = [false, true]
                    .map(|truth| self.constant((Constant::int(1, truth.into()), Unsigned)));
                self.either(expression, |_, truth| Ok(truths[usize::from(truth)]))?
            }
            Expression::Choice(parts) => {
                self.either(&parts[0], |this, truth| this.number(&parts[2 - usize::from(truth)]))?
            }
            Expression::Cast(words, operand) => {
                self.number(operand).and_then(|it| self.cast(words, it))?
            }
            Expression::Call(name, arguments) if !is_standard_function(name) => {
                self.call_pure(name, arguments)?
            }
            Expression::Call(name, arguments) => {
                let arguments: Result<Vec<_>, _> =
                    arguments.iter().map(|it| self.number(it)).collect();
                self.call(name, &arguments?)?
            }
        }))
    }

    /// Calls one of the program's own functions.
    fn call_pure(&mut self, name: &str, arguments: &[Expression<'_>]) -> Result<Number, Fault> {
        let (program, wrong) = (self.program, |why| Fault::Malformed(format!("`{name}` {why}")));
        let id = pure::copy_of(program, name)
            .ok_or_else(|| wrong("is no function of math.h, nor one that has a body".into()))?;
        let function = &program.functions[id];
        let declared = &function.source_parameters;
        let &[result] = &function.results[..] else {
            return Err(wrong("returns no number".into()));
        };
        if declared.len() != arguments.len() {
            return Err(wrong(format!(
                "has {} parameters, and is given {}",
                declared.len(),
                arguments.len()
            )));
        }
        let mut scalars = self.code.zeros(&function.parameters).to_vec();
        for (parameter, argument) in declared.iter().zip(arguments) {
            let shape = &program.source_types[parameter.source_type].shape;
            match (&parameter.passing, shape) {
                (&Passing::Indirect(index), _) => scalars[index] = self.lvalue(argument)?.address,
                (
                    Passing::Direct(parts),
                    Shape::Struct(_) | Shape::Union(_) | Shape::Complex(_),
                ) => {
                    let whole = self.lvalue(argument)?.address;
                    for &(index, offset) in parts {
                        let address = self.code.offset(whole, offset as i64);
                        scalars[index] = self.code.load(address, function.parameters[index]);
                    }
                }
                (Passing::Direct(parts), _) => {
                    for &(index, _) in parts {
                        scalars[index] =
                            self.argument(argument, shape, function.parameters[index])?;
                    }
                }
            }
        }
        self.uses.globals.extend(program.reach([id]).globals);
        self.uses.reads.push(None);
        let signedness = match function.source_result.map(|ty| &program.source_types[ty].shape) {
            Some(&Shape::Int(signedness) | &Shape::Enum(signedness, _)) => signedness,
            Some(Shape::Bool) => Unsigned,
            _ => Signed,
        };
        let value = self.code.emit(Op::Call(Callee::Direct(id), scalars), result);
        Ok(Number { value, signedness })
    }

    /// The scalar that passes an argument to a parameter of this shape.
    fn argument(
        &mut self,
        given: &Expression<'_>,
        shape: &Shape,
        ty: Type,
    ) -> Result<ValueId, Fault> {
        let number = match shape {
            Shape::Bool => self.truth(given)?,
            Shape::Pointer { .. } => match self.value(given)? {
                Value::Lvalue(it) if matches!(self.shape(it), Shape::Pointer { .. }) => {
                    self.read(it)?
                }
                // An array decays, and a reference binds.
                Value::Lvalue(it) => return Ok(it.address),
                Value::Number(number) => number,
            },
            _ => self.number(given)?,
        };
        let signedness = if *shape == Shape::Int(Unsigned) { Unsigned } else { Signed };
        Ok(self.convert(number, (ty, signedness))?.value)
    }

    /// What `arm` gives for the truth of a condition. Only that arm runs, since the other may read
    /// through a null pointer.
    fn either(
        &mut self,
        condition: &Expression<'_>,
        mut arm: impl FnMut(&mut Self, bool) -> Result<Number, Fault>,
    ) -> Result<Number, Fault> {
        let (start, [then, otherwise, join]) =
            (self.code.block, [(); 3].map(|()| self.code.new_block()));
        self.branch(condition, then, otherwise)?;
        // Where the condition is a constant, so is the result if its arm's is.
        let settled = match &self.code.draft.body.blocks[start].terminator {
            Terminator::Branch { condition, then, otherwise } if self.code.block == start => {
                let bits = self.code.known_bits(*condition);
                bits.map(|bits| if bits == 0 { otherwise.target } else { then.target })
            }
            _ => None,
        };
        let mut arms = Vec::new();
        for (block, truth) in [(then, true), (otherwise, false)] {
            self.code.block = block;
            arms.push((arm(self, truth)?, block, self.code.block));
        }
        let common = self.common_type(arms[0].0, arms[1].0);
        let value = self.code.add_parameters(join, &[common.0])[0];
        let mut result = Number { value, signedness: common.1 };
        for (number, first, last) in arms {
            self.code.block = last;
            let number = self.convert(number, common)?;
            self.code.jump(join, &[number.value]);
            if settled == Some(first) {
                result = number;
                self.code.block = start;
                self.code.jump(first, &[]);
            }
        }
        self.code.block = join;
        Ok(result)
    }

    fn name(&mut self, name: &str) -> Result<Value, Fault> {
        let untyped = || Fault::misfit(format!("the type of `{name}` is not known"));
        Ok(match self.scope.meaning(self.program, name) {
            Some(Meaning::Variable(variable)) => Value::Lvalue(self.variable(variable)),
            Some(Meaning::Global(id)) => {
                self.uses.globals.insert(id);
                let ty = self.program.globals[id].source_type.ok_or_else(untyped)?;
                Value::Lvalue(Lvalue {
                    address: self.code.constant(Constant::Global(id, 0)),
                    ty,
                    bits: None,
                })
            }
            Some(Meaning::Constant(constant, signedness)) => {
                Value::Number(self.constant((constant, signedness)))
            }
            None => {
                let reason = format!("`{name}` is no {}, global or constant", self.scope.noun);
                let names = self.scope.names(self.program);
                let unknown = Fault::Misfit(Misfit::unknown_name(reason, name, names));
                // A method can name its object's members.
                let Some(Ok(Value::Lvalue(this))) = (name != "this").then(|| self.name("this"))
                else {
                    return Err(unknown);
                };
                Value::Lvalue(self.member(this, name).map_err(|_| unknown)?)
            }
        })
    }
}
