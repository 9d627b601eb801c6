//! Letting a product be fused into a sum, or not.
//!
//! Each choice is nondeterministic, which covers whatever a compiler picks. Where the factors are at
//! hand, the sum becomes a fused multiply-add. Where they are not, proofs allow for any product that
//! rounds to the operand.

mod choices;
mod contraction;
mod flow;

use floatproof_float::{BinaryOp, Float, MathFunction};
use floatproof_program::{
    BlockId, Builder, Cast, Constant, FunctionId, Kind, NondetReason, Op, Program, SiteId, Type,
    ValueId,
};
use rustc_hash::FxHashMap;
use smallvec::smallvec;

pub use choices::Fusion;
use choices::{Choice, Chooser, Factor};
pub use contraction::{Contraction, Contractions, FusionScope};

/// The products that each sum may take in. A run decides on each in turn, until one is fused.
pub type Fusions = FxHashMap<(FunctionId, SiteId), Vec<Fusion>>;

/// A sum's block and index, and the ways to fuse it.
type Fusable = (BlockId, usize, Vec<Choice>);

pub(crate) fn allow(program: &mut Program, contractions: &Contractions) -> Fusions {
    let mut fusions = Fusions::default();
    if !contractions.may_fuse() {
        return fusions;
    }
    let products = flow::products(program, contractions);
    let mut all: Vec<(FunctionId, Vec<Fusable>)> = Vec::new();
    for (id, function) in program.functions.enumerated().filter(|it| !it.1.is_generated()) {
        let (chooser, mut sums) =
            (Chooser::new(program, contractions, function, &products[id]), Vec::new());
        for (id, block) in function.body.blocks.enumerated() {
            let steps = block.instructions.iter().enumerate();
            sums.extend(steps.map(|(index, step)| (id, index, chooser.choices(step))));
        }
        sums.retain(|(.., choices)| !choices.is_empty());
        all.extend((!sums.is_empty()).then_some((id, sums)));
    }
    for (id, sums) in all {
        fuse(program, id, sums, &mut fusions);
    }
    fusions
}

/// A sum while its choices are written.
struct Sum<'c> {
    code: &'c mut Builder,
    op: BinaryOp,
    operands: [ValueId; 2],
    ty: Type,
    site: Option<SiteId>,
}

fn fuse(program: &mut Program, function: FunctionId, sums: Vec<Fusable>, fusions: &mut Fusions) {
    let mut code = Builder::reopen(std::mem::take(&mut program.functions[function].body));
    for (block, index, choices) in sums.into_iter().rev() {
        let rest = code.split(block, index + 1);
        let step = code.draft.body.blocks[block].instructions.remove(index);
        let (Op::Float(op, a, b), Some(site)) = (step.op, step.site) else { continue };
        code.draft.body.blocks[rest].parameters.push(step.results[0]);
        code.position = step.position;
        let mut sum =
            Sum { ty: code.ty(a), code: &mut code, op, operands: [a, b], site: step.site };
        let mut known = Vec::new();
        for choice in choices {
            let is_known = matches!(choice, Choice::Known(..));
            let reason = if is_known { NondetReason::Fusion } else { NondetReason::OtherBuild };
            let is_fused = sum.code.emit(Op::Nondet(reason), Type::BOOL);
            let (fused, apart) = sum.code.fork(is_fused);
            sum.code.block = fused;
            let result = match choice {
                Choice::Known(fusion, factors) => {
                    known.push(fusion);
                    program.sites[fusion.product].ends_run = false;
                    sum.fused(fusion.operand, fusion.negated, factors)
                }
                Choice::Rewritten { operand, negated, factors } => {
                    sum.fused(operand, negated, factors)
                }
                Choice::Unknown { operand, rounded } => sum.with_any_product(operand, rounded),
            };
            sum.code.jump(rest, &[result]);
            sum.code.block = apart;
        }
        let result = sum.plain(sum.operands);
        code.jump(rest, &[result]);
        // Unlike a plain sum, a fused one can be tiny and inexact.
        program.sites[site].kinds |= Kind::Underflow.into();
        if !known.is_empty() {
            fusions.insert((function, site), known);
        }
    }
    program.functions[function].body = code.draft.finish(program.target.pointer_bytes);
}

impl Sum<'_> {
    fn plain(&mut self, [a, b]: [ValueId; 2]) -> ValueId {
        self.code.push(Op::Float(self.op, a, b), &[self.ty], self.site)[0]
    }

    /// A constant of the type of a value.
    fn constant_like(
        &mut self,
        value: ValueId,
        of: impl Fn(floatproof_float::Format) -> Float,
    ) -> ValueId {
        let constant = self.code.format(value).map(|it| Constant::Float(of(it)));
        self.code.constant(constant.unwrap_or(Constant::Undefined(self.ty)))
    }

    fn math(&mut self, function: MathFunction, a: ValueId, b: ValueId) -> ValueId {
        self.code.emit(Op::Math(function, smallvec![a, b]), self.code.ty(a))
    }

    fn fused(&mut self, operand: usize, negated: bool, factors: [Factor; 2]) -> ValueId {
        let [x, y] = factors.map(|factor| match factor {
            Factor::Value(value) => value,
            Factor::Constant(float) => self.code.float(float),
            Factor::Inverse(value) => {
                let one = self.constant_like(value, Float::one);
                self.code.emit(Op::Float(BinaryOp::Div, one, value), self.ty)
            }
        });
        let mut signed = |value, negated| {
            if negated { self.code.emit(Op::Negate(value), self.ty) } else { value }
        };
        let addend = signed(self.operands[1 - operand], self.op == BinaryOp::Sub && operand == 0);
        let fma = Op::Math(MathFunction::Fma, smallvec![signed(x, negated), y, addend]);
        self.code.push(fma, &[self.ty], self.site)[0]
    }

    /// A product that rounds to a value has its sign, and lies between its two neighbours. Rounding is
    /// monotone, so the fused sum lies between the sums with those.
    fn with_any_product(&mut self, operand: usize, rounded: ValueId) -> ValueId {
        let zero = self.constant_like(rounded, |it| Float::zero(it, false));
        let infinity = self.constant_like(rounded, |it| Float::infinity(it, false));
        let magnitude =
            self.code.emit(Op::Math(MathFunction::Fabs, smallvec![rounded]), self.code.ty(rounded));
        let [inner, outer] = [zero, infinity].map(|end| {
            let neighbour = self.math(MathFunction::Nextafter, magnitude, end);
            let (mut neighbour, mut operands) =
                (self.math(MathFunction::Copysign, neighbour, rounded), self.operands);
            if self.code.ty(neighbour) != self.ty {
                neighbour = self.code.emit(Op::Cast(Cast::FloatToFloat, neighbour), self.ty);
            }
            operands[operand] = neighbour;
            self.plain(operands)
        });
        let (least, greatest) = (
            self.math(MathFunction::Fmin, inner, outer),
            self.math(MathFunction::Fmax, inner, outer),
        );
        let any = self.code.constant(Constant::Undefined(self.ty));
        let result = self.math(MathFunction::Fmax, any, least);
        let result = self.math(MathFunction::Fmin, result, greatest);
        // The result may be inexact, so this raises what it would if it is tiny.
        let tiny = self.constant_like(result, Float::min_subnormal);
        self.code.push(
            Op::Math(MathFunction::Fma, smallvec![tiny, tiny, result]),
            &[self.ty],
            self.site,
        );
        result
    }
}
