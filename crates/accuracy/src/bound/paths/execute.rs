//! One step of a path: an instruction or a terminator.
//!
//! A step that forks is tried again, so it changes nothing before its last decision.

use floatproof_environment::InputScalar;
use floatproof_float::{BinaryOp, MathFunction};
use floatproof_program::interpreter::{Base, Pointer, Scalar};
use floatproof_program::{
    Block, BlockId, Body, Callee, Constant, Edge, FloatRelations, FunctionId, Global, Havoc, Id,
    Instruction, NondetReason, Op, Signedness, Terminator, Type, ValueId,
};

use super::machine::Machine;
use super::state::{Frame, Halt, Question, Rest, Step, Value};
use crate::bound::obstacle::Obstacle;

const MOST_DEPTH: usize = 200;

/// If a block ends in the first of the choices that lead to a sum, fused or not: whether one of
/// those is for what only another build does.
fn fusion_at<'b>(body: &'b Body, mut block: &'b Block) -> Option<(BlockId, bool)> {
    let (mut sites, mut is_other_build) = (Vec::new(), false);
    loop {
        let (last, Terminator::Branch { condition, then, otherwise }) =
            (block.instructions.last()?, &block.terminator)
        else {
            return None;
        };
        let Op::Nondet(reason @ (NondetReason::Fusion | NondetReason::OtherBuild)) = &last.op
        else {
            return None;
        };
        let fused = body.blocks[then.target].instructions.last()?;
        (last.results[0] == *condition && matches!(fused.op, Op::Math(MathFunction::Fma, _)))
            .then_some(())?;
        sites.push(fused.site);
        is_other_build |= *reason == NondetReason::OtherBuild;
        block = &body.blocks[otherwise.target];
        let [only] = &block.instructions[..] else { return None };
        if let Op::Float(BinaryOp::Add | BinaryOp::Sub, ..) = only.op {
            let is_plain_sum =
                block.parameters.is_empty() && sites.iter().all(|&it| it == only.site);
            return is_plain_sum.then_some((otherwise.target, is_other_build));
        }
    }
}

/// The edge that another one comes to, past blocks that do nothing.
fn past_empty_blocks<'b>(body: &'b Body, mut edge: &'b Edge) -> &'b Edge {
    for _ in 0..4 {
        match &body.blocks[edge.target] {
            Block { parameters, instructions, terminator: Terminator::Jump(next), .. }
                if parameters.is_empty() && instructions.is_empty() =>
            {
                edge = next;
            }
            _ => break,
        }
    }
    edge
}

impl<'a> Machine<'a> {
    fn frame(&mut self) -> &mut Frame {
        self.state.frames.last_mut().expect("a step is inside a call")
    }

    pub fn body(&mut self) -> &'a Body {
        let function = self.frame().function;
        &self.program.functions[function].body
    }

    fn get(&mut self, id: ValueId) -> Value {
        match self.body().values[id].constant {
            Some(Constant::Undefined(_)) => Value::Undefined,
            Some(constant) => Value::Known(constant.into()),
            None => self.frame().values[id.index()].clone(),
        }
    }

    fn get_all(&mut self, ids: &[ValueId]) -> Vec<Value> {
        ids.iter().map(|&id| self.get(id)).collect()
    }

    fn get_known(&mut self, id: ValueId) -> Step<Scalar> {
        let (value, ty) = (self.get(id), self.body().values[id].ty);
        self.known(&value, ty)
    }

    fn define(&mut self, ids: &[ValueId], values: Vec<Value>) {
        ids.iter().zip(values).for_each(|(id, value)| self.frame().values[id.index()] = value);
    }

    pub fn enter(&mut self, function: FunctionId, arguments: Vec<Value>) -> Step {
        if self.state.frames.len() >= MOST_DEPTH {
            return Err(Obstacle::Loop.into());
        }
        let (body, first_local) = (&self.program.functions[function].body, self.state.created);
        self.state.created += body.slots.len() as u64;
        (first_local..self.state.created)
            .for_each(|number| self.create(Base::Local(number), Rest::Undefined));
        self.steps += body.values.len() as u64 / 16;
        let (block, values) = (Body::ENTRY, vec![Value::Undefined; body.values.len()]);
        self.state.frames.push(Frame {
            function,
            block,
            next: 0,
            values,
            first_local,
            fusing: None,
            is_summarised: false,
        });
        self.define(&body.blocks[block].parameters, arguments);
        Ok(())
    }

    /// Makes a step, and gives the entry's results if it has returned.
    pub fn step(&mut self) -> Step<Option<Vec<Value>>> {
        let body = self.body();
        let (block, next) = (&body.blocks[self.frame().block], self.frame().next);
        let Some(instruction) = block.instructions.get(next) else {
            return self.terminate(&block.terminator);
        };
        if next + 1 == block.instructions.len()
            && let Some((sum, is_other_build)) = fusion_at(body, block)
        {
            let frame = self.frame();
            (frame.block, frame.next, frame.fusing) = (sum, 0, Some(is_other_build));
        } else if let Op::Call(callee, arguments) = &instruction.op {
            self.call(*callee, arguments, &instruction.results)?;
        } else {
            let results = self.execute(instruction)?;
            self.define(&instruction.results, results);
            let frame = self.frame();
            (frame.next, frame.fusing) = (next + 1, None);
        }
        Ok(None)
    }

    fn call(&mut self, callee: Callee, arguments: &[ValueId], results: &[ValueId]) -> Step {
        let id = match callee {
            Callee::Direct(id) => id,
            Callee::Indirect { pointer, unknown } => {
                match self.get_known(pointer)?.pointer().base {
                    Base::Function(held) => self.program.indirect_callee(held, unknown),
                    _ => unknown,
                }
            }
        };
        let (body, function) = (self.body(), &self.program.functions[id]);
        let types = |ids: &[ValueId]| Vec::from_iter(ids.iter().map(|&it| body.values[it].ty));
        if !types(arguments).starts_with(&function.parameters)
            || !function.results.starts_with(&types(results))
        {
            return Err(Obstacle::Undefined.into());
        }
        let arguments = self.get_all(arguments);
        self.enter(id, arguments)
    }

    fn terminate(&mut self, terminator: &'a Terminator) -> Step<Option<Vec<Value>>> {
        let edge = match terminator {
            Terminator::Jump(edge) => edge,
            Terminator::Branch { condition, then, otherwise } => {
                let test = self.get(*condition);
                match self.truth(&test) {
                    Err(Halt::Fork(..)) if self.merge(&test, [then, otherwise])? => {
                        return Ok(None);
                    }
                    truth => {
                        if truth? {
                            then
                        } else {
                            otherwise
                        }
                    }
                }
            }
            Terminator::Switch { value, cases, default } => {
                self.switch(*value, cases)?.unwrap_or(default)
            }
            Terminator::Return(results) => return Ok(self.leave(results)),
            Terminator::Stop(_) => return Err(Halt::End),
        };
        let arguments = self.get_all(&edge.arguments);
        self.jump(edge.target, arguments);
        Ok(None)
    }

    fn jump(&mut self, target: BlockId, arguments: Vec<Value>) {
        let parameters = &self.body().blocks[target].parameters;
        self.define(parameters, arguments);
        let frame = self.frame();
        (frame.block, frame.next) = (target, 0);
    }

    /// Takes both edges of a branch at once, if they only choose the lesser or the greater float.
    fn merge(&mut self, test: &Value, edges: [&'a Edge; 2]) -> Step<bool> {
        let body = self.body();
        let [then, otherwise] = edges.map(|edge| past_empty_blocks(body, edge));
        if then.target != otherwise.target {
            return Ok(false);
        }
        let mut merged = Vec::new();
        for (a, b) in
            self.get_all(&then.arguments).into_iter().zip(self.get_all(&otherwise.arguments))
        {
            match if a == b { Some(a) } else { self.extremum(test, [&a, &b])? } {
                Some(value) => merged.push(value),
                None => return Ok(false),
            }
        }
        self.jump(then.target, merged);
        Ok(true)
    }

    fn switch(&mut self, id: ValueId, cases: &'a [(u128, Edge)]) -> Step<Option<&'a Edge>> {
        let (value, ty) = (self.get(id), self.body().values[id].ty);
        for (case, edge) in cases {
            let is_met = match value {
                Value::Integer(node, sign) if ty.bytes(0) <= 8 => self.compares(
                    node,
                    FloatRelations::EQUAL,
                    Scalar::from_bits(ty, *case).extended(sign),
                )?,
                _ => self.known(&value, ty)?.bits() == *case,
            };
            if is_met {
                return Ok(Some(edge));
            }
        }
        Ok(None)
    }

    fn leave(&mut self, results: &[ValueId]) -> Option<Vec<Value>> {
        let (values, locals) = (self.get_all(results), self.body().slots.len() as u64);
        let first = self.state.frames.pop()?.first_local;
        (first..first + locals)
            .for_each(|number| drop(self.state.objects.remove(&Base::Local(number))));
        if self.state.frames.is_empty() {
            return Some(values);
        }
        let body = self.body();
        let frame = self.frame();
        let call = &body.blocks[frame.block].instructions[frame.next];
        frame.next += 1;
        self.define(&call.results, values);
        None
    }

    fn execute(&mut self, instruction: &Instruction) -> Step<Vec<Value>> {
        let (body, op) = (self.body(), &instruction.op);
        let types = |ids: &[ValueId]| Vec::from_iter(ids.iter().map(|&it| body.values[it].ty));
        let results = types(&instruction.results);
        match *op {
            Op::Store { address, value } => {
                let (to, stored) = (self.get_known(address)?.pointer(), self.get(value));
                self.store(to, body.values[value].ty, stored)?;
            }
            Op::Copy { target, source, length } => {
                let (to, from) =
                    (self.get_known(target)?.pointer(), self.get_known(source)?.pointer());
                let length = self.get_known(length)?;
                self.copy(to, from, length)?;
            }
            Op::Fill { target, byte, length } => {
                let (to, byte, length) = (
                    self.get_known(target)?.pointer(),
                    self.get_known(byte)?,
                    self.get_known(length)?,
                );
                self.fill(to, byte, length)?;
            }
            Op::Havoc(ref havoc) => return self.havoc(havoc, &results),
            Op::Unsupported(ref construct) => {
                return Err(Obstacle::Unsupported(construct.clone()).into());
            }
            // A run that goes on past these has the same results as without them.
            Op::Free(_) | Op::Probe(..) | Op::Breach => {}
            _ => return Ok(vec![self.compute(op, &types(&op.operands()), results[0])?]),
        }
        Ok(Vec::new())
    }

    fn compute(&mut self, op: &Op, types: &[Type], ty: Type) -> Step<Value> {
        let address = |pointer| Value::Known(Scalar::Pointer(pointer));
        let values = self.get_all(&op.operands());
        Ok(match *op {
            Op::Select(..) => match self.truth(&values[0]) {
                Err(Halt::Fork(..))
                    if let Some(it) = self.extremum(&values[0], [&values[1], &values[2]])? =>
                {
                    it
                }
                truth => values[if truth? { 1 } else { 2 }].clone(),
            },
            Op::SlotAddress(slot) => {
                address(Pointer::to(Base::Local(self.frame().first_local + slot.index() as u64)))
            }
            Op::Offset { base, index, scale, constant } => {
                let steps = index.map_or(Ok(0), |it| {
                    Ok::<_, Halt>(self.get_known(it)?.extended(Signedness::Signed))
                })?;
                address(
                    self.get_known(base)?
                        .pointer()
                        .plus((steps as i64).wrapping_mul(scale))
                        .plus(constant),
                )
            }
            Op::Load { address, volatile } => match self.get_known(address)?.pointer() {
                from if volatile && !matches!(from.base, Base::Local(_)) => {
                    self.load_volatile(from, ty)?
                }
                from => self.load(from, ty)?,
            },
            Op::Allocate { fallible: true, .. } if self.ask(Question::Choice, false)? => {
                address(Pointer::NULL)
            }
            Op::Allocate { zeroed, .. } => {
                let base = Base::Heap(self.state.created);
                self.state.created += 1;
                self.create(base, if zeroed { Rest::Zero } else { Rest::Undefined });
                address(Pointer::to(base))
            }
            Op::Nondet(NondetReason::Summary) => {
                self.frame().is_summarised = true;
                Value::truth(true)
            }
            Op::Nondet(NondetReason::Fusion | NondetReason::OtherBuild) => {
                Value::truth(self.ask(Question::Choice, false)?)
            }
            // A summary stands for something that is computed, perhaps from numbers with errors.
            Op::Nondet(_) if self.frame().is_summarised => Value::Undefined,
            Op::Nondet(_) => self.any_input(ty),
            _ if types.iter().chain([&ty]).any(|it| matches!(it, Type::Float(_))) => {
                self.on_floats(op, &values, types, ty)?
            }
            _ => self.on_integers(op, &values, types, ty)?,
        })
    }

    pub fn any_input(&mut self, ty: Type) -> Value {
        self.any(InputScalar::of(self.program, ty, None).values, None)
    }

    /// What a stub returns is an input, unless it can depend on a rounding error.
    fn havoc(&mut self, havoc: &Havoc, results: &[Type]) -> Step<Vec<Value>> {
        let is_confined = self.surroundings.is_confined(havoc);
        let leads_to_data = |value: &Value, machine: &Self| match value {
            Value::Known(it) => match it.pointer().base {
                Base::Null => false,
                Base::Global(id) => {
                    let Global { constant, initial, .. } = &machine.program.globals[id];
                    let is_address = |it: &(u64, Constant)| {
                        matches!(it.1, Constant::Global(..) | Constant::Function(_))
                    };
                    !constant || initial.as_ref().is_none_or(|all| all.iter().any(is_address))
                }
                _ => true,
            },
            Value::Packed(parts) => parts.iter().any(|(_, cell)| cell.ty == Type::Pointer),
            _ => false,
        };
        let arguments = self.get_all(&havoc.arguments);
        // An undefined value may be a summary's, and stand for one with an error.
        let has_error = |it: &Value| matches!(it, Value::Undefined) || !it.is_exact(&self.graph);
        let is_given_error = arguments.iter().any(has_error);
        self.state.has_leaked |= is_given_error;
        if arguments.iter().any(|it| leads_to_data(it, self))
            || self.state.has_leaked && !results.is_empty()
            || self.state.has_escaped && !is_confined
        {
            return Err(Obstacle::Stub(havoc.stub).into());
        } else if !is_confined {
            self.state.havoc = Some(havoc.stub);
        }
        Ok(results.iter().map(|&ty| self.any_input(ty)).collect())
    }
}
