//! Letting a product be fused into a sum, or not.
//!
//! GCC fuses across statements, so this looks at SSA values rather than at expressions. Each choice
//! is nondeterministic, which covers whatever a compiler picks.

use floatproof_float::{BinaryOp, MathFunction};
use floatproof_program::{
    Body, Builder, FunctionId, IdVec, Instruction, Kind, NondetReason, Op, Operation, Program,
    SiteId, Type, ValueId,
};
use rustc_hash::FxHashMap;
use smallvec::smallvec;

pub(crate) const SCOPE: &str =
    "only a `*` is fused, into a sum in the same function, and not through memory";

/// A way to compute a sum as a fused multiply-add.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fusion {
    /// The product, as the same call of the function last computed it.
    pub product: SiteId,
    /// Which operand of the sum it is.
    pub operand: usize,
    /// Whether it counts as negative in the sum.
    pub negated: bool,
}

/// The products that each sum may take in. A run decides on each in turn, until one is fused.
pub type Fusions = FxHashMap<(FunctionId, SiteId), Vec<Fusion>>;

/// A way to fuse a sum, and the factors of its product.
type Choice = (Fusion, ValueId, ValueId);

pub(crate) fn allow(program: &mut Program) -> Fusions {
    let mut fusions = Fusions::default();
    for id in program.functions.ids() {
        let body = std::mem::take(&mut program.functions[id].body);
        program.functions[id].body = fuse(program, id, body, &mut fusions);
    }
    fusions
}

/// The site of an instruction, if it stands for this operation alone.
fn own_site(program: &Program, step: &Instruction, op: BinaryOp) -> Option<SiteId> {
    step.site.filter(|&site| program.sites[site].operation == Operation::Float(op))
}

/// The ways in which an instruction can take in a product.
fn choices(
    program: &Program,
    step: &Instruction,
    definitions: &IdVec<ValueId, Option<&Instruction>>,
) -> Vec<Choice> {
    let Op::Float(op @ (BinaryOp::Add | BinaryOp::Sub), a, b) = step.op else {
        return Vec::new();
    };
    let operands = [a, b].into_iter().enumerate().filter(|_| own_site(program, step, op).is_some());
    let choices = operands.filter_map(|(operand, mut value)| {
        let mut negated = op == BinaryOp::Sub && operand == 1;
        while let Op::Negate(inner) = definitions[value]?.op {
            (value, negated) = (inner, !negated);
        }
        let Op::Float(BinaryOp::Mul, x, y) = definitions[value]?.op else { return None };
        let product = own_site(program, definitions[value]?, BinaryOp::Mul)?;
        Some((Fusion { product, operand, negated }, x, y))
    });
    choices.collect()
}

fn fuse(program: &mut Program, function: FunctionId, body: Body, fusions: &mut Fusions) -> Body {
    let mut definitions = body.values.map(|_| None);
    for step in body.instructions() {
        step.results.iter().for_each(|&result| definitions[result] = Some(step));
    }
    let mut sums = Vec::new();
    for (id, block) in body.blocks.enumerated() {
        let steps = block.instructions.iter().enumerate();
        sums.extend(steps.map(|(index, step)| (id, index, choices(program, step, &definitions))));
    }
    sums.retain(|(.., choices)| !choices.is_empty());
    if sums.is_empty() {
        return body;
    }
    let mut code = Builder::reopen(body);
    for (block, index, choices) in sums.into_iter().rev() {
        let rest = code.split(block, index + 1);
        let sum = code.draft.body.blocks[block].instructions.remove(index);
        let (Op::Float(op, a, b), Some(site)) = (&sum.op, sum.site) else { continue };
        let ty = [code.ty(*a)];
        code.draft.body.blocks[rest].parameters.push(sum.results[0]);
        code.position = sum.position;
        for &(fusion, x, y) in &choices {
            let is_fused = code.emit(Op::Nondet(NondetReason::Fusion), Type::BOOL);
            let (fused, apart) = code.fork(is_fused);
            code.block = fused;
            let mut signed = |value, negated| {
                if negated { code.emit(Op::Negate(value), ty[0]) } else { value }
            };
            let addend = if fusion.operand == 0 { signed(*b, *op == BinaryOp::Sub) } else { *a };
            let fma = Op::Math(MathFunction::Fma, smallvec![signed(x, fusion.negated), y, addend]);
            let result = code.push(fma, &ty, Some(site));
            code.jump(rest, &result);
            code.block = apart;
            program.sites[fusion.product].ends_run = false;
        }
        let result = code.push(sum.op, &ty, Some(site));
        code.jump(rest, &result);
        // Unlike a plain sum, a fused one can be tiny and inexact.
        program.sites[site].kinds |= Kind::Underflow.into();
        fusions.insert((function, site), choices.iter().map(|choice| choice.0).collect());
    }
    code.draft.finish(program.target.pointer_bytes)
}
