//! The code that tests an assumption: its conditions, its expressions and its names.

use std::collections::BTreeSet;

use floatproof_program::Signedness::{Signed, Unsigned};
use floatproof_program::{BlockId, Constant, GlobalId, Program, Shape, Terminator, Type, ValueId};
use rustc_hash::FxHashMap;

use super::numbers::Number;
use super::places::Place;
use super::scope::{Meaning, Scope};
use super::syntax::Expression;
use crate::constants::integer;
use crate::error::most_similar;
use crate::lower::builder::{Builder, edge};

/// Why an assumption cannot be tested.
pub(super) enum Fault {
    /// It is wrong wherever it stands.
    Malformed(String),
    /// It has no meaning here.
    Misfit(Misfit),
}

/// Why an assumption has no meaning in one place.
#[derive(Clone)]
pub(super) struct Misfit {
    pub reason: String,
    /// A name that may be meant.
    pub similar: Option<String>,
}

impl Misfit {
    /// A name that is not among those that exist.
    pub fn unknown_name<'n>(
        reason: String,
        name: &str,
        names: impl Iterator<Item = &'n str>,
    ) -> Self {
        Self { reason, similar: most_similar(name, names).map(str::to_owned) }
    }
}

impl Fault {
    pub fn misfit(reason: impl Into<String>) -> Self {
        Self::Misfit(Misfit { reason: reason.into(), similar: None })
    }
}

#[derive(Clone, Copy)]
enum Value {
    Number(Number),
    Place(Place),
}

/// What an assumption depends on.
#[derive(Default)]
pub(super) struct Uses {
    pub variables: bool,
    pub globals: BTreeSet<GlobalId>,
    /// The addresses that it reads; `None` for one that is not constant.
    pub reads: Vec<Option<Constant>>,
}

pub(super) struct Checker<'c> {
    pub code: &'c mut Builder,
    pub program: &'c Program,
    pub scope: &'c Scope<'c>,
    /// The values of the scope's scalars.
    pub scalars: &'c [ValueId],
    /// What a volatile read has just given; it stands for the memory that is read.
    pub just_read: Option<ValueId>,
    /// The narrower number that each exact conversion started from.
    pub widened: FxHashMap<ValueId, Number>,
    pub uses: Uses,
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
                self.code.terminate(Terminator::Jump(edge(if all { then } else { otherwise })));
            }
            _ => {
                let condition = self.truth(condition)?.value;
                self.code.terminate(Terminator::Branch {
                    condition,
                    then: edge(then),
                    otherwise: edge(otherwise),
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
            Value::Place(place) => match self.shape(place) {
                Shape::Pointer { nullable: false, .. } => {
                    self.pointee(place).and_then(|it| self.read(it))
                }
                _ => self.read(place),
            },
        }
    }

    fn place(&mut self, expression: &Expression<'_>) -> Result<Place, Fault> {
        match self.value(expression)? {
            Value::Place(place) => Ok(place),
            Value::Number(_) => Err(Fault::misfit("a number has no parts")),
        }
    }

    fn value(&mut self, expression: &Expression<'_>) -> Result<Value, Fault> {
        Ok(Value::Number(match expression {
            Expression::Name(name) => return self.name(name),
            Expression::Member(whole, name) => {
                return self.place(whole).and_then(|it| self.member(it, name)).map(Value::Place);
            }
            Expression::Index(array, index) => {
                let (array, index) = (self.place(array)?, self.number(index)?);
                return self.element(array, index).map(Value::Place);
            }
            Expression::Unary("*", pointer) => {
                let (array, first) = (self.place(pointer)?, self.literal("0")?);
                return self.element(array, first).map(Value::Place);
            }
            Expression::Number(text) => self.literal(text)?,
            Expression::Unary("sizeof", operand) => {
                let bytes = match self.value(operand)? {
                    Value::Place(place) => self.program.source_types[place.ty].size,
                    Value::Number(it) => {
                        self.code.ty(it.value).bytes(self.program.target.pointer_bytes)
                    }
                };
                self.constant((
                    integer(self.program.target.pointer_bytes * 8, bytes.into()),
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
                    (self.number(operand)?, self.constant((integer(32, -1), Signed)));
                self.binary("^", number, ones)?
            }
            Expression::Unary(_, operand) => self.number(operand)?,
            Expression::Binary(sign, a, b) => {
                let (a, b) = (self.number(a)?, self.number(b)?);
                self.binary(sign, a, b)?
            }
            Expression::Logical(..) => {
                let truths =
                    [false, true].map(|truth| self.constant((integer(1, truth.into()), Unsigned)));
                self.either(expression, |_, truth| Ok(truths[usize::from(truth)]))?
            }
            Expression::Choice(parts) => {
                self.either(&parts[0], |this, truth| this.number(&parts[2 - usize::from(truth)]))?
            }
            Expression::Cast(words, operand) => {
                self.number(operand).and_then(|it| self.cast(words, it))?
            }
            Expression::Call(name, arguments) => {
                let arguments: Result<Vec<_>, _> =
                    arguments.iter().map(|it| self.number(it)).collect();
                self.call(name, &arguments?)?
            }
        }))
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
            Some(Meaning::Variable(variable)) => Value::Place(self.variable(variable)),
            Some(Meaning::Global(id)) => {
                self.uses.globals.insert(id);
                let ty = self.program.globals[id].source_type.ok_or_else(untyped)?;
                Value::Place(Place {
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
                let Some(Ok(Value::Place(this))) = (name != "this").then(|| self.name("this"))
                else {
                    return Err(unknown);
                };
                Value::Place(self.member(this, name).map_err(|_| unknown)?)
            }
        })
    }
}
