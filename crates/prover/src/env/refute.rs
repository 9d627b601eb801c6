//! Refuting an alarm where it arises: assume the exception, propagate, and split cases.
//!
//! The cases of a split cover the node's set, so if each is contradictory, no run that reaches the
//! operation raises the exception. Only the nodes that it depends on take part.

use floatproof_float::{BinaryOp, Float, MathFunction, Rounding};
use floatproof_program::{Cast, Kind, Kinds, Signedness, Type};
use floatproof_range::{FloatSet, IntSet, Piece, backward};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use crate::domains::AbstractEnv;
use crate::domains::domain::Infeasible;
use crate::domains::queries::Queries;
use crate::env::propagate::WINDOW;
use crate::graph::{Expression, Graph, NodeId};
use crate::operators::math;
use crate::operators::operator::Operator;
use crate::sets::set::Set;

/// The most nodes that a refutation looks at.
const LARGEST_SLICE: usize = 96;
/// A case that survives this many splits for each node is taken to be real.
const SPLITS_PER_NODE: u32 = 20;

/// What must hold for a goal to be met.
pub(crate) struct Claim {
    bounds: SmallVec<[(NodeId, Set); 3]>,
    /// An expression that must raise a kind, and its node.
    raising: Option<(Expression, NodeId, Kinds)>,
}

impl Claim {
    pub fn within(node: NodeId, set: Set) -> Self {
        Self::all_within([(node, set)])
    }

    pub fn all_within(bounds: impl IntoIterator<Item = (NodeId, Set)>) -> Self {
        Self { bounds: bounds.into_iter().collect(), raising: None }
    }

    /// The claim that `node`, the value of `expression`, raises `kind`; `None` if it plainly cannot.
    pub fn raises(
        env: &AbstractEnv,
        graph: &Graph,
        expression: Expression,
        node: NodeId,
        kind: Kind,
        flushed: bool,
    ) -> Option<Self> {
        let mut bounds = smallvec![];
        if let Some(wanted) = raising_results(&expression, kind, graph.rounding)
            && !may_be_spurious(env, graph, &expression, kind)
        {
            let results = env.set(graph, node).float().meet(&wanted);
            if results.is_empty() {
                return None;
            }
            bounds.push((node, results.into()));
        }
        // A signalling NaN is invalid beside any other operand.
        let signalling = |&operand: &NodeId| matches!(env.set(graph, operand), Set::Float(set) if set.has_signalling_nan());
        let signals = kind == Kind::Invalid && expression.operands().iter().any(signalling);
        for (index, &operand) in expression.operands().iter().enumerate() {
            if let Set::Float(set) = env.set(graph, operand)
                && !signals
            {
                bounds.extend(
                    raising_operands(&expression, index, set, kind)
                        .map(|set| (operand, set.into())),
                );
            }
        }
        // Under flush-to-zero an exact subnormal result underflows too.
        let kinds = Kinds::from(kind)
            | Kinds::from(Kind::Subnormal).when(flushed && kind == Kind::Underflow);
        Some(Self { bounds, raising: Some((expression, node, kinds)) })
    }
}

/// Whether a defect of the math library may raise `kind` with any result.
fn may_be_spurious(env: &AbstractEnv, graph: &Graph, expression: &Expression, kind: Kind) -> bool {
    let (Operator::Math(function) | Operator::FlushingMath(function)) = expression.operator else {
        return false;
    };
    let call = graph.application(expression, Kinds::NONE);
    let operands = env.operand_sets(graph, expression);
    operands.is_none_or(|operands| math::spurious(call, function, &operands).contains(kind))
}

/// The results that come with `kind`. A libm may raise a flag on its way to an ordinary result.
fn raising_results(expression: &Expression, kind: Kind, rounding: Rounding) -> Option<FloatSet> {
    use MathFunction::{Acos, Asin, Exp, Log, Pow};
    let Type::Float(format) = expression.ty else { return None };
    if let Operator::Math(function) | Operator::FlushingMath(function) = expression.operator
        && kind != Kind::Subnormal
        && !(function == MathFunction::Sqrt
            || matches!(function, Acos | Asin | Exp | Log | Pow) && kind != Kind::Underflow)
    {
        return None;
    }
    let least = Float::min_normal(format);
    let set = match kind {
        Kind::Invalid => FloatSet::nan(format),
        Kind::Overflow if rounding != Rounding::NearestEven => {
            FloatSet::at_least(Float::max_finite(format))
        }
        Kind::Overflow | Kind::DivideByZero => {
            FloatSet::of_pieces(format, &[Piece::PositiveInfinity])
        }
        Kind::Underflow => FloatSet::between(Float::zero(format, false), least),
        Kind::Subnormal => FloatSet::between(Float::min_subnormal(format), least.pred()),
        Kind::Conversion | Kind::Integer | Kind::Assert | Kind::Contract => return None,
    };
    Some(set.symmetric())
}

/// The members of the operand at `index` with which `kind` can be raised.
fn raising_operands(
    expression: &Expression,
    index: usize,
    set: &FloatSet,
    kind: Kind,
) -> Option<FloatSet> {
    let op = match (expression.operator, expression.ty) {
        (Operator::Float(op), _) => op,
        (Operator::Cast(Cast::FloatToInt(sign)), Type::Int(width)) => {
            let (results, signed) = (IntSet::full(width.into()), sign == Signedness::Signed);
            let (low, high) =
                backward::to_int(set, &results, signed, Rounding::TowardZero, false).bounds()?;
            return Some(
                FloatSet::below(low)
                    .join(&FloatSet::above(high))
                    .join(&FloatSet::nan(set.format())),
            );
        }
        _ => return None,
    };
    match kind {
        Kind::Invalid => Some(set.without_nan()),
        Kind::DivideByZero if index == 1 => {
            Some(set.only(&[Piece::NegativeZero, Piece::PositiveZero]))
        }
        _ if matches!(op, BinaryOp::Mul | BinaryOp::Div) => Some(set.finite_part().without_zero()),
        _ => Some(set.finite_part()),
    }
}

/// A search for a contradiction.
pub(crate) struct Refutation<'a> {
    graph: &'a mut Graph,
    claim: &'a Claim,
    /// The nodes that are worth splitting: those that reach the claim along more than one path.
    shared: Vec<NodeId>,
    cases_left: u32,
}

impl Refutation<'_> {
    /// The values of `watched` under the claim, or `None` if it is refuted.
    pub fn attempt(
        graph: &mut Graph,
        env: &AbstractEnv,
        claim: &Claim,
        watched: &[NodeId],
        cases: u32,
    ) -> Option<Vec<Set>> {
        let stored = graph.sets.len();
        let (mut slice, shared) = slice(graph, env, claim, watched);
        let mut refutation = Refutation { graph, claim, shared, cases_left: cases };
        let refuted = refutation.assume(&mut slice, &claim.bounds).is_err()
            || refutation.refutes_cases(&slice, 0);
        let values = (!refuted)
            .then(|| watched.iter().map(|&node| slice.set(graph, node).clone()).collect());
        graph.sets.truncate(stored);
        values
    }

    fn assume(
        &mut self,
        env: &mut AbstractEnv,
        bounds: &[(NodeId, Set)],
    ) -> Result<(), Infeasible> {
        let mut propagation = env.propagation(self.graph);
        bounds.iter().try_for_each(|(node, set)| propagation.narrow(*node, set))?;
        propagation.settle(3)?;
        let Some((expression, node, kinds)) = &self.claim.raising else { return Ok(()) };
        let Some(operands) = env.operand_sets(self.graph, expression) else { return Ok(()) };
        let mut effect = self.graph.application(expression, Kinds::NONE).forward(&operands);
        drop(operands);
        self.graph.steps += 4;
        env.refine(self.graph, expression, &mut effect.all, self.graph.order_depth);
        let possible = !(effect.kinds & *kinds).is_empty()
            && !effect.all.meet(env.set(self.graph, *node)).is_empty();
        if possible { Ok(()) } else { Err(Infeasible) }
    }

    fn refutes_cases(&mut self, env: &AbstractEnv, depth: u32) -> bool {
        if self.cases_left < 2 || depth > SPLITS_PER_NODE * self.shared.len().min(3) as u32 {
            return false;
        }
        self.cases_left -= 2;
        let sets = self.shared.iter().map(|&node| (node, env.set(self.graph, node)));
        let broadest = sets.max_by(|a, b| a.1.breadth().total_cmp(&b.1.breadth()));
        let Some((node, halves)) = broadest.and_then(|(node, set)| Some((node, set.halves()?)))
        else {
            return false;
        };
        halves.into_iter().all(|half| {
            let stored = self.graph.sets.len();
            let mut case = env.clone();
            let refuted = self.assume(&mut case, &[(node, half)]).is_err()
                || self.refutes_cases(&case, depth + 1);
            self.graph.sets.truncate(stored);
            refuted
        })
    }
}

/// The constraints that bear on a claim, and the nodes in it that are worth splitting.
pub(crate) fn slice(
    graph: &mut Graph,
    env: &AbstractEnv,
    claim: &Claim,
    watched: &[NodeId],
) -> (AbstractEnv, Vec<NodeId>) {
    /// The paths from a node to the claim, and to the tests that led here.
    #[derive(Clone, Copy, Default)]
    struct Uses {
        claim: u32,
        tests: u32,
    }
    let mut uses: FxHashMap<NodeId, Uses> = FxHashMap::default();
    let own = claim.raising.map(|(_, node, _)| node);
    let operands: Vec<NodeId> = match &claim.raising {
        Some((expression, ..)) => expression.operands().to_vec(),
        None => claim.bounds.iter().map(|(node, _)| *node).collect(),
    };
    operands.into_iter().for_each(|node| uses.entry(node).or_default().claim += 1);
    env.visit_related(&mut |node| uses.entry(node).or_default().tests += 1);
    let (mut shared, mut expanded) = (Vec::new(), 0);
    let first = env.size().saturating_sub(2 * WINDOW);
    for &(node, set) in env.ranges.entries()[first..].iter().rev() {
        let expression = graph.expression(node);
        let is_test = expression.is_some_and(|test| matches!(test.operator, Operator::Compare(..)))
            && graph.set(set).as_number().is_some();
        let Some(found) =
            uses.get(&node).copied().or(is_test.then_some(Uses { claim: 0, tests: 1 }))
        else {
            continue;
        };
        uses.insert(node, found);
        let is_known = |operand: &NodeId| env.range(graph, *operand).is_some();
        match expression.filter(|expression| {
            expanded < LARGEST_SLICE && expression.operands().iter().all(is_known)
        }) {
            Some(expression) => {
                expanded += 1;
                // A test against a constant has said all that it can through the operand's set.
                let plain = is_test
                    && expression
                        .operands()
                        .iter()
                        .any(|&operand| env.ranges.position(operand).is_err());
                let tested = expression
                    .operands()
                    .iter()
                    .filter(|&&operand| !plain || graph.expression(operand).is_some());
                for &operand in tested {
                    let uses = uses.entry(operand).or_default();
                    *uses = Uses {
                        claim: uses.claim.saturating_add(found.claim),
                        tests: uses.tests.saturating_add(found.tests),
                    };
                }
            }
            None if found.claim > 1 || found.claim == 1 && found.tests > 0 => shared.push(node),
            None => {}
        }
    }
    graph.steps += 4 + (env.size() - first) as u64 / 8;
    let mut slice = env.clone();
    slice.retain(graph, |node| {
        uses.contains_key(&node) || watched.contains(&node) || own == Some(node)
    });
    (slice, shared)
}
