//! The ways in which each sum of a function can take in a product.

use std::collections::BTreeSet;

use floatproof_float::{BinaryOp, Float};
use floatproof_program::{
    Body, Callee, Cast, Function, Instruction, Op, Operation, Program, SiteId, Terminator, Type,
    ValueId,
};

use super::contraction::{Contractions, FusionScope};
use super::flow::{Definitions, becomes_a_product, definitions, float_constant};

/// A way to compute a sum as a fused multiply-add that a run can take.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fusion {
    /// The product.
    pub product: SiteId,
    /// Whether a callee returns it. Else it is as the same call of the function last computed it.
    pub is_returned: bool,
    /// Which operand of the sum it is.
    pub operand: usize,
    /// Whether it counts as negative in the sum.
    pub negated: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Factor {
    Value(ValueId),
    Constant(Float),
    /// The inverse of a power of two.
    Inverse(ValueId),
}

/// A way to fuse one operand of a sum.
#[derive(Clone, Copy)]
pub(super) enum Choice {
    /// Runs take it too.
    Known(Fusion, [Factor; 2]),
    /// The source has no product, but an optimiser makes one. Only proofs consider it.
    Rewritten { operand: usize, negated: bool, factors: [Factor; 2] },
    /// This value, which the operand is or widens, may be a product of unknown factors. Only proofs
    /// consider it.
    Unknown { operand: usize, rounded: ValueId },
}

/// What is needed to find the choices in one function.
pub(super) struct Chooser<'p> {
    program: &'p Program,
    contractions: &'p Contractions,
    function: &'p Function,
    definitions: Definitions<'p>,
    products: &'p BTreeSet<ValueId>,
    /// The values that are rounded to a narrower format.
    narrowed: BTreeSet<ValueId>,
}

/// The site of an instruction, if it stands for this operation alone.
fn own_site(program: &Program, step: &Instruction, op: BinaryOp) -> Option<SiteId> {
    step.site.filter(|&site| program.sites[site].operation == Operation::Float(op))
}

/// The value under any negations, and whether their number is odd.
fn without_sign(definitions: &Definitions<'_>, mut value: ValueId) -> (ValueId, bool) {
    let mut negated = false;
    while let Some(&Op::Negate(inner)) = definitions[value].map(|it| &it.op) {
        (value, negated) = (inner, !negated);
    }
    (value, negated)
}

impl<'p> Chooser<'p> {
    pub fn new(
        program: &'p Program,
        contractions: &'p Contractions,
        function: &'p Function,
        products: &'p BTreeSet<ValueId>,
    ) -> Self {
        let narrowed = function.body.instructions().filter_map(|step| match step.op {
            Op::Cast(Cast::FloatToFloat, value) if step.site.is_some() => Some(value),
            _ => None,
        });
        let (narrowed, definitions) = (narrowed.collect(), definitions(&function.body));
        Self { program, contractions, function, definitions, products, narrowed }
    }

    pub fn choices(&self, step: &Instruction) -> Vec<Choice> {
        match step.op {
            Op::Float(op @ (BinaryOp::Add | BinaryOp::Sub), a, b)
                if own_site(self.program, step, op).is_some() =>
            {
                let [first, second] = [(0, a, b, false), (1, b, a, op == BinaryOp::Sub)].map(
                    |(operand, value, other, negated)| {
                        self.narrowed_choice(step, operand, value, other)
                            .or_else(|| self.choice(operand, value, negated))
                    },
                );
                first.into_iter().chain(second).collect()
            }
            _ => Vec::new(),
        }
    }

    fn scope(&self, value: ValueId) -> FusionScope {
        match self.function.body.values[value].ty {
            Type::Float(format) => self.contractions.of(self.function).scope_for(format),
            _ => FusionScope::Nowhere,
        }
    }

    /// The narrower float that a value is made from.
    fn widened(&self, value: ValueId) -> Option<ValueId> {
        let Op::Cast(Cast::FloatToFloat, from) = self.definitions[value]?.op else { return None };
        let types = [value, from].map(|it| self.function.body.values[it].ty);
        matches!(types, [Type::Float(to), Type::Float(narrow)] if to.includes(narrow))
            .then_some(from)
    }

    /// An optimiser computes `float y = a * b + 1.0` in `float`, and can then fuse it.
    fn narrowed_choice(
        &self,
        sum: &Instruction,
        operand: usize,
        value: ValueId,
        other: ValueId,
    ) -> Option<Choice> {
        let rounded = self.widened(value).filter(|it| self.products.contains(it))?;
        let is_narrow = match self.definitions[other].map(|it| &it.op) {
            Some(op) => matches!(op, Op::Cast(..)),
            None => true,
        };
        (is_narrow
            && self.narrowed.contains(&sum.results[0])
            && self.scope(rounded) == FusionScope::Optimiser)
            .then_some(Choice::Unknown { operand, rounded })
    }

    fn choice(&self, operand: usize, given: ValueId, subtracted: bool) -> Option<Choice> {
        let (body, scope) = (&self.function.body, self.scope(given));
        let (value, negated) = without_sign(&self.definitions, given);
        let negated = negated != subtracted;
        // A value with a name has been in a variable, so it comes from another expression.
        let is_in_scope = match scope {
            FusionScope::Nowhere => false,
            FusionScope::Expression => {
                [given, value].iter().all(|&it| body.values[it].name.is_none())
            }
            FusionScope::Optimiser => true,
        };
        let step = self.definitions[value].filter(|_| is_in_scope);
        if let Some(step) = step
            && let Op::Float(BinaryOp::Mul, x, y) = step.op
        {
            let product = own_site(self.program, step, BinaryOp::Mul)?;
            let fusion = Fusion { product, is_returned: false, operand, negated };
            return Some(Choice::Known(fusion, [x, y].map(Factor::Value)));
        }
        // A product that has been rounded to a narrower format is no longer one.
        let is_rounded = self.widened(value).is_some_and(|it| {
            self.definitions[it].is_some_and(|step| matches!(step.op, Op::Float(..)))
        });
        if scope != FusionScope::Optimiser || !self.products.contains(&value) || is_rounded {
            return None;
        }
        let known = step.and_then(|step| match &step.op {
            op if becomes_a_product(body, op) => {
                let [x, y] = op.operands()[..] else { return None };
                let second =
                    if matches!(op, Op::Float(..)) { Factor::Inverse(y) } else { Factor::Value(x) };
                Some(Choice::Rewritten { operand, negated, factors: [Factor::Value(x), second] })
            }
            Op::Call(Callee::Direct(id), arguments) if step.results.len() == 1 => {
                let (product, flips, factors) =
                    self.returned_product(&self.program.functions[*id].body, arguments)?;
                let fusion =
                    Fusion { product, is_returned: true, operand, negated: negated != flips };
                Some(Choice::Known(fusion, factors))
            }
            _ => None,
        });
        known.or(Some(Choice::Unknown { operand, rounded: given }))
    }

    /// If a callee always returns a product of its parameters and constants: its site, whether it is
    /// negated, and its factors in the caller.
    fn returned_product(
        &self,
        callee: &Body,
        arguments: &[ValueId],
    ) -> Option<(SiteId, bool, [Factor; 2])> {
        let mut returns = callee.blocks.iter().filter_map(|block| match &block.terminator {
            Terminator::Return(values) => values.first().copied(),
            _ => None,
        });
        let definitions = definitions(callee);
        let (value, negated) =
            without_sign(&definitions, returns.next().filter(|_| returns.next().is_none())?);
        let step = definitions[value]?;
        let Op::Float(BinaryOp::Mul, x, y) = step.op else { return None };
        let [x, y] = [x, y].map(|factor| {
            let index = callee.blocks[Body::ENTRY].parameters.iter().position(|&it| it == factor);
            let argument = index.map(|it| Factor::Value(arguments[it]));
            argument.or(float_constant(callee, factor).map(Factor::Constant))
        });
        Some((own_site(self.program, step, BinaryOp::Mul)?, negated, [x?, y?]))
    }
}
