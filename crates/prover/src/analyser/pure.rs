//! The transfer function of pure operations, with the alarms that they give.

use floatproof_program::{Cast, Check, Goal, Instruction, Kind, Kinds, Signedness, SiteId, Type};
use floatproof_range::IntOp;

use super::{Analyser, Frame};
use crate::domains::domain::Infeasible;
use crate::domains::queries::Queries;
use crate::env::refute::Claim;
use crate::graph::{Expression, NodeId};
use crate::operators::forward::may_be_device;
use crate::operators::operator::{Effect, Operator};
use crate::sets::set::Set;
use crate::states::state::State;

impl Analyser<'_, '_> {
    /// The node of an expression that raises nothing.
    pub(super) fn derive(
        &mut self,
        state: &mut State,
        operator: Operator,
        ty: Type,
        operands: &[NodeId],
    ) -> Result<NodeId, Infeasible> {
        Ok(self.evaluate(state, Expression::new(operator, ty, operands), Kinds::NONE)?.0)
    }

    fn evaluate(
        &mut self,
        state: &mut State,
        expression: Expression,
        fatal: Kinds,
    ) -> Result<(NodeId, Effect), Infeasible> {
        match self.shortcut(state, &expression) {
            Some(node) => Ok((node, Effect::raising_nothing(self.set(state, node).clone()))),
            None => state.env.compute(&mut self.graph, expression, fatal),
        }
    }

    /// An operand, or an operand's operand, that equals the expression.
    fn shortcut(&self, state: &State, expression: &Expression) -> Option<NodeId> {
        let operands = expression.operands();
        let inner = || self.graph.expression(operands[0]);
        let node = match expression.operator {
            Operator::Select => {
                operands
                    [if self.set(state, operands[0]).int().as_singleton()? == 0 { 2 } else { 1 }]
            }
            Operator::Offset { constant: 0, .. } if operands.len() == 1 => operands[0],
            Operator::Negate => {
                inner().filter(|inner| inner.operator == Operator::Negate)?.operands()[0]
            }
            Operator::Cast(Cast::Truncate) => inner()
                .filter(|inner| matches!(inner.operator, Operator::Cast(Cast::Extend(_))))?
                .operands()[0],
            _ => return None,
        };
        state
            .env
            .range(&self.graph, node)
            .is_some_and(|set| set.ty() == expression.ty)
            .then_some(node)
    }

    /// Whether a number is a fixed address plus a smaller offset. No object is addressed like that.
    fn is_in_device(&self, state: &State, mut node: NodeId) -> bool {
        while let Some(inner) = self.graph.expression(node) {
            let bounds = |at: usize| {
                state.env.range(&self.graph, inner.operands()[at])?.int().unsigned_bounds()
            };
            match inner.operator {
                Operator::Cast(Cast::Extend(_)) => node = inner.operands()[0],
                Operator::Int(IntOp::Add | IntOp::Or) => {
                    let is_base = |base: usize| {
                        bounds(base)
                            .zip(bounds(1 - base))
                            .is_some_and(|(own, offset)| own.0 == own.1 && offset.1 < own.0)
                    };
                    let sum = state.env.range(&self.graph, node);
                    return sum.is_some_and(|it| may_be_device(it.int()))
                        && (is_base(0) || is_base(1));
                }
                _ => break,
            }
        }
        false
    }

    pub(super) fn apply(
        &mut self,
        frame: &Frame,
        state: &mut State,
        step: &Instruction,
        mut expression: Expression,
        operands: &[NodeId],
    ) -> Result<(), Infeasible> {
        if expression.operator == Operator::Cast(Cast::IntToPointer)
            && self.is_in_device(state, operands[0])
        {
            let node = self.leaf(state, Set::undefined(Type::Pointer));
            self.define(frame, state, step.results[0], node);
            return Ok(());
        }
        expression = self.promoted(state, expression)?;
        if let Operator::Math(function) = expression.operator
            && self.rules.math_mode(self.program).may_skip_flush(function)
        {
            // A function that raises nothing gives a tiny result only for a tiny operand.
            let is_tiny = |&node: &NodeId| matches!(self.set(state, node), Set::Float(set) if set.has_subnormal());
            if function.can_raise() || operands.iter().any(is_tiny) {
                expression.operator = Operator::FlushingMath(function);
            }
        }
        let flushes = self.rules.flush_to_zero && expression.operator.flushes();
        if flushes {
            let flushed =
                operands.iter().map(|&operand| self.flush(state, Operator::FlushOperand, operand));
            expression = Expression::new(
                expression.operator,
                expression.ty,
                &flushed.collect::<Result<Vec<_>, _>>()?,
            );
        }
        let checked = step.site.map_or(Kinds::NONE, |site| self.checked(site));
        let fatal =
            step.site.map_or(Kinds::NONE, |site| self.rules.fatal(self.program, site) & checked);
        if let Some(site) = step.site {
            self.reach(site);
            self.record_operands(state, site, operands);
        }
        let (node, effect) = self.evaluate(state, expression, fatal)?;
        let result = if flushes { self.flush(state, Operator::FlushResult, node)? } else { node };
        self.define(frame, state, step.results[0], result);

        let flushed =
            Kinds::from(Kind::Underflow).when(flushes && effect.kinds.contains(Kind::Subnormal));
        let mut ends_some_run = false;
        for kind in ((effect.kinds | flushed) & checked).iter() {
            let claim = Claim::raises(&state.env, &self.graph, expression, node, kind, flushes);
            if let Some((site, claim)) = step.site.zip(claim) {
                ends_some_run |= fatal.contains(kind);
                self.alarm(state, Goal::Raise(Check { site, kind }), Some(&claim));
            }
        }
        let Some(surviving) = effect.surviving.filter(|_| ends_some_run) else { return Ok(()) };
        let mut propagation = state.env.propagation(&mut self.graph);
        propagation.conclude(&expression, node, &surviving.meet(&effect.all), fatal)?;
        propagation.settle(1)
    }

    /// C converts a narrow integer to a float both directly and by way of `int`, as in
    /// `(float)x * x`. Taking the second way for both gives them one node.
    fn promoted(
        &mut self,
        state: &mut State,
        expression: Expression,
    ) -> Result<Expression, Infeasible> {
        let (Operator::Cast(Cast::IntToFloat(sign)), &[integer]) =
            (expression.operator, expression.operands())
        else {
            return Ok(expression);
        };
        if self.set(state, integer).int().width() >= 32 {
            return Ok(expression);
        }
        let wide =
            self.derive(state, Operator::Cast(Cast::Extend(sign)), Type::Int(32), &[integer])?;
        Ok(Expression::new(
            Operator::Cast(Cast::IntToFloat(Signedness::Signed)),
            expression.ty,
            &[wide],
        ))
    }

    fn flush(
        &mut self,
        state: &mut State,
        flush: Operator,
        node: NodeId,
    ) -> Result<NodeId, Infeasible> {
        match self.set(state, node).ty() {
            ty @ Type::Float(_) => self.derive(state, flush, ty, &[node]),
            _ => Ok(node),
        }
    }

    fn record_operands(&mut self, state: &State, site: SiteId, operands: &[NodeId]) {
        if let Some(ranges) = self.job.ranges.as_mut().filter(|_| !self.seeking_invariant) {
            let sets = operands.iter().map(|&node| state.env.set(&self.graph, node).clone());
            ranges.add_operands(site, &sets.collect::<Vec<_>>());
        }
    }
}
