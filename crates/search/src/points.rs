//! Finds the instrumentation points of a program, and decides which instructions are compiled.

use floatproof_float::{BinaryOp, Format, MathFunction, Rounding};
use floatproof_program::{
    BlockId, Body, Callee, Cast, FunctionId, IdVec, Instruction, IntOp, IntPredicate, Kinds, Op,
    Program, Rules, Signedness, SiteId, Stop, Terminator, Type, ValueId,
};
use rustc_hash::FxHashSet;

use crate::fitness::{Fitness, fitness_functions, operand_key};
use crate::point::{Key, Point, PointId, Subject};

/// The points of a program, in the order of its code.
pub struct Points<'p> {
    pub all: IdVec<PointId, Point<'p>>,
    /// The fitness functions of all points.
    pub fitness_functions: Vec<Fitness>,
    /// For each function, the first point of each block, and then the end of its last block.
    starts: IdVec<FunctionId, Vec<u32>>,
}

impl<'p> Points<'p> {
    pub fn new(program: &'p Program, rules: &Rules) -> Self {
        let mut points =
            Self { all: IdVec::new(), fitness_functions: Vec::new(), starts: IdVec::new() };
        for (id, function) in program.functions.enumerated() {
            let mut starts = vec![points.all.len() as u32];
            let body = &function.body;
            let comparisons = body.instructions().filter(|it| is_comparison(&it.op));
            let compared: FxHashSet<_> = comparisons.map(|it| it.results[0]).collect();
            for block in body.blocks.ids() {
                points.add_block(program, rules, (id, body, block), &compared);
                starts.push(points.all.len() as u32);
            }
            points.starts.push(starts);
        }
        points
    }

    /// The points of a block, in order.
    pub fn of_block(&self, function: FunctionId, block: BlockId) -> impl Iterator<Item = PointId> {
        let starts = &self.starts[function][block.0 as usize..];
        (starts[0]..starts[1]).map(PointId)
    }

    pub fn of_function(&self, function: FunctionId) -> impl Iterator<Item = PointId> {
        let starts = &self.starts[function];
        (starts[0]..starts[starts.len() - 1]).map(PointId)
    }

    fn add_block(
        &mut self,
        program: &Program,
        rules: &Rules,
        (function, body, block): (FunctionId, &'p Body, BlockId),
        compared: &FxHashSet<ValueId>,
    ) {
        let checked =
            |site: Option<SiteId>| site.filter(|&it| !rules.checked(program, it).is_empty());
        let mut add = |subject, site: Option<SiteId>, operands: &[ValueId], result| {
            let ty =
                |index: usize| operands.get(index).map_or(Type::BOOL, |&it| body.values[it].ty);
            let mut point = Point {
                function,
                body,
                block,
                subject,
                site,
                checked: site.map_or(Kinds::NONE, |site| rules.checked(program, site)),
                fatal: site.map_or(Kinds::NONE, |site| rules.fatal(program, site)),
                operands: [ty(0), ty(1)],
                result,
                signedness: Signedness::Signed,
                keys: [Key::Nothing; 2],
                fitness_functions: 0..0,
            };
            point.signedness = signedness(point.op());
            point.keys = keys(&point);
            let first = self.fitness_functions.len() as u32;
            self.fitness_functions.extend(fitness_functions(&point));
            point.fitness_functions = first..self.fitness_functions.len() as u32;
            self.all.push(point);
        };
        for instruction in &body.blocks[block].instructions {
            let site = checked(instruction.site);
            let tests = is_comparison(&instruction.op) || matches!(instruction.op, Op::Probe(..));
            if site.is_some() || tests || !is_compiled(program, rules, body, instruction) {
                let result =
                    instruction.results.first().map_or(Type::BOOL, |&it| body.values[it].ty);
                add(Subject::Instruction(instruction), site, &instruction.op.operands(), result);
            }
        }
        match body.blocks[block].terminator {
            Terminator::Branch { condition, .. } if !compared.contains(&condition) => {
                add(Subject::Branch, None, &[], Type::BOOL);
            }
            Terminator::Switch { value, ref cases, .. } => (0..cases.len())
                .for_each(|case| add(Subject::Case(case), None, &[value; 2], Type::BOOL)),
            Terminator::Stop(Stop::Assertion(site)) if checked(Some(site)).is_some() => {
                add(Subject::Assertion, Some(site), &[], Type::BOOL);
            }
            _ => {}
        }
    }
}

pub fn is_comparison(op: &Op) -> bool {
    matches!(op, Op::FloatCompare(..) | Op::IntCompare(..))
}

fn signedness(op: Option<&Op>) -> Signedness {
    match op {
        Some(&Op::IntCompare(IntPredicate::Less(it) | IntPredicate::LessOrEqual(it), ..)) => it,
        _ => Signedness::Signed,
    }
}

fn keys(point: &Point<'_>) -> [Key; 2] {
    match (point.subject, point.op()) {
        (Subject::Branch | Subject::Case(_), _)
        | (_, Some(Op::FloatCompare(..) | Op::IntCompare(..) | Op::Probe(..))) => {
            [Key::Outcome, Key::Nothing]
        }
        (_, Some(op)) if point.site.is_some() => {
            let rounds = matches!(point.result, Type::Float(_));
            [if rounds { Key::Result } else { Key::Nothing }, operand_key(op)]
        }
        _ => [Key::Nothing; 2],
    }
}

/// Whether compiled code does an instruction itself. Rust does the others, by the interpreter's
/// own arithmetic.
pub fn is_compiled(program: &Program, rules: &Rules, body: &Body, step: &Instruction) -> bool {
    let ty = |id: ValueId| body.values[id].ty;
    let in_register = |ty| match ty {
        Type::Int(width) => width <= 64,
        Type::Float(format) => matches!(format, Format::BINARY32 | Format::BINARY64),
        Type::Pointer => true,
    };
    let registers =
        step.op.operands().iter().chain(&step.results).all(|&value| in_register(ty(value)));
    let hardware = registers && rules.rounding == Rounding::NearestEven && !rules.flush_to_zero;
    let plain_pointers = program.target.pointer_bytes == 8;
    let in_memory = |ty: Type| match ty {
        Type::Pointer => plain_pointers,
        _ => registers && ty.bytes(8).is_power_of_two(),
    };
    let checked = step.site.is_some_and(|site| !rules.checked(program, site).is_empty());
    match step.op {
        Op::Select(..) | Op::SlotAddress(_) | Op::Offset { .. } | Op::Probe(..) => true,
        Op::Float(BinaryOp::Add | BinaryOp::Sub | BinaryOp::Mul | BinaryOp::Div, ..)
        | Op::Cast(Cast::FloatToFloat | Cast::IntToFloat(_), _) => hardware,
        Op::FloatCompare(..) => registers && !rules.flush_to_zero,
        // The time of the Bessel functions grows with their order, which has to be paid first.
        Op::Math(MathFunction::Jn | MathFunction::Yn, _) => false,
        Op::Math(function, _) => match step.results.first().map(|&it| ty(it)) {
            Some(Type::Float(format)) => hardware && function.host_address(format).is_some(),
            _ => false,
        },
        Op::Int(IntOp::And | IntOp::Or | IntOp::Xor, ..) => registers,
        Op::Int(..) => registers && !checked,
        Op::Cast(Cast::PointerToInt | Cast::IntToPointer, _) => registers && plain_pointers,
        Op::Negate(_) | Op::IntCompare(..) | Op::Cast(..) => registers,
        Op::Load { volatile, .. } => !volatile && in_memory(ty(step.results[0])),
        Op::Store { value, .. } => in_memory(ty(value)),
        Op::Call(Callee::Direct(_), _) => true,
        Op::Call(Callee::Indirect { .. }, _)
        | Op::Bits(..)
        | Op::Copy { .. }
        | Op::Fill { .. }
        | Op::Allocate { .. }
        | Op::Free(_)
        | Op::Nondet(_)
        | Op::Havoc(_)
        | Op::Breach
        | Op::Unsupported(_) => false,
    }
}
