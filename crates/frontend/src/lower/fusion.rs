//! Letting a product be fused into a sum, or not.
//!
//! GCC fuses across statements, so this looks at SSA values rather than at expressions. Each choice
//! is a draw of its own, which covers whatever a compiler picks.

use floatproof_float::{BinaryOp, MathFunction};
use floatproof_program::{
    Body, DrawReason, FunctionId, IdVec, Instruction, Kind, Op, Operation, SiteId, Type, ValueId,
};
use smallvec::smallvec;

use super::Linker;
use super::builder::Builder;
use crate::Fusion;

const SCOPE: &str = "only a `*` is fused, into a sum in the same function, and not through memory";

/// A way to fuse a sum, and the factors of its product.
type Choice = (Fusion, ValueId, ValueId);

impl Linker<'_> {
    pub fn allow_fusion(&mut self) {
        self.assumptions.insert(SCOPE);
        for id in self.program.functions.ids() {
            if let Some(body) = self.program.functions[id].body.take() {
                self.program.functions[id].body = Some(self.fuse(id, body));
            }
        }
    }

    /// The site of an instruction, if it stands for this operation alone.
    fn own_site(&self, step: &Instruction, op: BinaryOp) -> Option<SiteId> {
        step.site.filter(|&site| self.program.sites[site].operation == Operation::Float(op))
    }

    /// The ways in which an instruction can take in a product.
    fn choices(
        &self,
        step: &Instruction,
        definitions: &IdVec<ValueId, Option<&Instruction>>,
    ) -> Vec<Choice> {
        let Op::Float(op @ (BinaryOp::Add | BinaryOp::Sub), a, b) = step.op else {
            return Vec::new();
        };
        let operands = [a, b].into_iter().enumerate().filter(|_| self.own_site(step, op).is_some());
        let choices = operands.filter_map(|(operand, mut value)| {
            let mut negated = op == BinaryOp::Sub && operand == 1;
            while let Op::Negate(inner) = definitions[value]?.op {
                (value, negated) = (inner, !negated);
            }
            let Op::Float(BinaryOp::Mul, x, y) = definitions[value]?.op else { return None };
            let product = self.own_site(definitions[value]?, BinaryOp::Mul)?;
            Some((Fusion { product, operand, negated }, x, y))
        });
        choices.collect()
    }

    fn fuse(&mut self, function: FunctionId, body: Body) -> Body {
        let mut definitions = body.values.map(|_| None);
        for step in body.instructions() {
            step.results.iter().for_each(|&result| definitions[result] = Some(step));
        }
        let mut sums = Vec::new();
        for (id, block) in body.blocks.enumerated() {
            let steps = block.instructions.iter().enumerate();
            sums.extend(steps.map(|(index, step)| (id, index, self.choices(step, &definitions))));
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
                let drawn = code.emit(Op::Draw(DrawReason::Fusion), Type::BOOL);
                let (fused, apart) = code.fork(drawn);
                code.block = fused;
                let mut signed = |value, negated| {
                    if negated { code.emit(Op::Negate(value), ty[0]) } else { value }
                };
                let addend =
                    if fusion.operand == 0 { signed(*b, *op == BinaryOp::Sub) } else { *a };
                let fma =
                    Op::Math(MathFunction::Fma, smallvec![signed(x, fusion.negated), y, addend]);
                let result = code.push(fma, &ty, Some(site));
                code.jump(rest, &result);
                code.block = apart;
                self.program.sites[fusion.product].ends_run = false;
            }
            let result = code.push(sum.op, &ty, Some(site));
            code.jump(rest, &result);
            // Unlike a plain sum, a fused one can be tiny and inexact.
            self.program.sites[site].kinds |= Kind::Underflow.into();
            self.links
                .fusions
                .insert((function, site), choices.iter().map(|choice| choice.0).collect());
        }
        code.draft.finish(self.program.target.pointer_bytes)
    }
}
