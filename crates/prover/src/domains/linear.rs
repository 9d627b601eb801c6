//! Bounds on a sum whose terms share a node, such as `(a + b) - a` or `x - floor(x)`.
//!
//! The sum is rewritten over the reals, newest node first: a node is its exact expression plus a
//! rounding error of less than one unit in its last place. Every rewriting is an identity, so
//! each form that arises bounds the sum. All arithmetic here rounds outward.

use floatproof_float::{BinaryOp, Float, Format, MathFunction, Rounding};
use floatproof_program::{Cast, Signedness};
use floatproof_range::{FloatSet, IntOp, forward};
use smallvec::{SmallVec, smallvec};

use crate::env::AbstractEnv;
use crate::graph::{Graph, NodeId};
use crate::operators::operator::Operator;
use crate::sets::set::Set;

/// The most nodes that are rewritten for one sum.
const MOST_REWRITES: usize = 6;

#[derive(Clone, Copy, Debug)]
struct Interval(f64, f64);

impl Interval {
    const ZERO: Self = Self(0.0, 0.0);
    const ONE: Self = Self(1.0, 1.0);
    const MINUS_ONE: Self = Self(-1.0, -1.0);

    fn plus(self, other: Self) -> Self {
        // The error of a sum is itself a float, so an exact sum can be told and left alone.
        let sum = |a: f64, b: f64, outward: fn(f64) -> f64| {
            let sum = a + b;
            if sum - a == b && sum - b == a { sum } else { outward(sum) }
        };
        Self(sum(self.0, other.0, f64::next_down), sum(self.1, other.1, f64::next_up))
    }

    fn times(self, other: Self) -> Self {
        let corners = [(self.0, other.0), (self.0, other.1), (self.1, other.0), (self.1, other.1)];
        corners.into_iter().fold(Self(f64::INFINITY, f64::NEG_INFINITY), |hull, (a, b)| {
            let product = if a == 0.0 || b == 0.0 { 0.0 } else { a * b };
            if [a, b].iter().any(|factor| *factor == 0.0 || factor.abs() == 1.0) {
                Self(hull.0.min(product), hull.1.max(product))
            } else {
                Self(hull.0.min(product.next_down()), hull.1.max(product.next_up()))
            }
        })
    }

    fn of(set: &Set) -> Option<Self> {
        match set {
            Set::Float(set) if set.is_finite() => {
                set.f64_bounds().map(|(low, high)| Self(low, high))
            }
            Set::Int(set) => {
                let (low, high) = set.signed_bounds()?;
                let convert =
                    |end, rounding| Float::from_i128(Format::BINARY64, end, rounding).0.to_f64();
                Some(Self(
                    convert(low, Rounding::TowardNegative),
                    convert(high, Rounding::TowardPositive),
                ))
            }
            _ => None,
        }
    }
}

/// A node as a weighted sum of other nodes, plus an error.
struct Rewriting {
    terms: SmallVec<[(Interval, NodeId); 2]>,
    error: Interval,
}

impl AbstractEnv {
    /// A set that holds the rounded `left + right` or `left - right`, if some node cancels in it.
    pub fn linear_bounds(
        &self,
        graph: &Graph,
        left: NodeId,
        op: BinaryOp,
        right: NodeId,
    ) -> Option<FloatSet> {
        let sign = if op == BinaryOp::Sub { Interval::MINUS_ONE } else { Interval::ONE };
        let mut terms: SmallVec<[(Interval, NodeId); 8]> =
            smallvec![(Interval::ONE, left), (sign, right)];
        let mut rest = Interval::ZERO;
        let mut best: Option<Interval> = None;
        for _ in 0..MOST_REWRITES {
            let newest = (0..terms.len()).max_by_key(|&index| terms[index].1)?;
            let (weight, node) = terms.swap_remove(newest);
            let range = Interval::of(self.get(graph, node)?)?;
            let rewriting =
                self.rewrite(graph, node).unwrap_or(Rewriting { terms: smallvec![], error: range });
            rest = rest.plus(weight.times(rewriting.error));
            let mut merged = false;
            for (factor, operand) in rewriting.terms {
                match terms.iter_mut().find(|(_, other)| *other == operand) {
                    Some((old, _)) => (*old, merged) = (old.plus(weight.times(factor)), true),
                    None => terms.push((weight.times(factor), operand)),
                }
            }
            if merged {
                let sum = terms.iter().try_fold(rest, |sum, &(weight, node)| {
                    Some(sum.plus(weight.times(Interval::of(self.get(graph, node)?)?)))
                })?;
                best =
                    Some(best.map_or(sum, |best| Interval(best.0.max(sum.0), best.1.min(sum.1))));
            }
            if terms.is_empty() {
                break;
            }
        }
        let Interval(low, high) = best.filter(|bounds| bounds.0 <= bounds.1)?;
        let format = self.set(graph, left).float().format();
        let round = |end, rounding| Float::from_f64(end).convert(format, rounding).0;
        let above = FloatSet::at_least(round(low, Rounding::TowardNegative));
        Some(above.meet(&FloatSet::at_most(round(high, Rounding::TowardPositive))))
    }

    fn rewrite(&self, graph: &Graph, node: NodeId) -> Option<Rewriting> {
        let expression = graph.expression(node)?;
        let (operands, sets) = (expression.operands(), self.operand_sets(graph, expression)?);
        let ranges: SmallVec<[Interval; 3]> =
            sets.iter().map(|set| Interval::of(set)).collect::<Option<_>>()?;
        let rounding = || rounding_error(self.set(graph, node).float());
        let shifted =
            |low, high| Some((smallvec![(Interval::ONE, operands[0])], Interval(low, high)));
        let sum = |sign| smallvec![(Interval::ONE, operands[0]), (sign, operands[1])];
        let fixed = |index: usize| ranges[index].0 == ranges[index].1;
        let scaled = || {
            let constant = (0..2).find(|&index| fixed(index))?;
            Some(smallvec![(ranges[constant], operands[1 - constant])])
        };
        let (terms, error) = match expression.operator {
            Operator::Float(BinaryOp::Add) => (sum(Interval::ONE), rounding()?),
            Operator::Float(BinaryOp::Sub) => (sum(Interval::MINUS_ONE), rounding()?),
            Operator::Float(BinaryOp::Mul) => (scaled()?, rounding()?),
            Operator::Float(BinaryOp::Div) if fixed(1) && ranges[1].0.is_normal() => {
                let inverse = ranges[1].0.recip();
                (
                    smallvec![(Interval(inverse.next_down(), inverse.next_up()), operands[0])],
                    rounding()?,
                )
            }
            Operator::Negate => (smallvec![(Interval::MINUS_ONE, operands[0])], Interval::ZERO),
            Operator::Math(MathFunction::Floor) => shifted(-1.0, 0.0)?,
            Operator::Math(MathFunction::Ceil) => shifted(0.0, 1.0)?,
            Operator::Math(MathFunction::Round) => shifted(-0.5, 0.5)?,
            Operator::Math(MathFunction::Rint | MathFunction::Nearbyint)
                if graph.rounding == Rounding::NearestEven =>
            {
                shifted(-0.5, 0.5)?
            }
            Operator::Cast(Cast::FloatToFloat | Cast::IntToFloat(Signedness::Signed)) => {
                let Interval(low, high) = rounding()?;
                shifted(low, high)?
            }
            Operator::Cast(Cast::Extend(Signedness::Signed)) => shifted(0.0, 0.0)?,
            Operator::Cast(Cast::FloatToInt(Signedness::Signed))
                if self.may_not_fit(graph, node, sets[0]) =>
            {
                return None;
            }
            Operator::Cast(Cast::FloatToInt(Signedness::Signed))
            | Operator::Math(MathFunction::Trunc) => shifted(
                if ranges[0].1 > 0.0 { -1.0 } else { 0.0 },
                if ranges[0].0 < 0.0 { 1.0 } else { 0.0 },
            )?,
            Operator::Int(op) if sets[0].int().binary(op, sets[1].int()).may_overflow => {
                return None;
            }
            Operator::Int(IntOp::Add) => (sum(Interval::ONE), Interval::ZERO),
            Operator::Int(IntOp::Sub) => (sum(Interval::MINUS_ONE), Interval::ZERO),
            Operator::Int(IntOp::Mul) => (scaled()?, Interval::ZERO),
            _ => return None,
        };
        Some(Rewriting { terms, error })
    }

    fn may_not_fit(&self, graph: &Graph, conversion: NodeId, operand: &Set) -> bool {
        let width = self.set(graph, conversion).int().width();
        forward::to_int(operand.float(), width, true, Rounding::TowardZero).may_fail
    }
}

/// How far rounding moved any of these finite results; `None` if one may be a clamped overflow.
fn rounding_error(results: &FloatSet) -> Option<Interval> {
    let format = results.format();
    let greatest =
        results.nonzero_magnitudes().map_or(Float::zero(format, false), |(_, high)| high);
    let next = greatest.succ();
    if !next.is_finite() || !Format::BINARY64.includes(format) {
        return None;
    }
    let ulp = next.to_f64() - greatest.to_f64();
    Some(Interval(-ulp, ulp))
}
