//! One instruction on one state.

use floatproof_program::{
    Cast, Check, Goal, Instruction, Kind, Kinds, Op, ProbeId, Signedness, SiteId, Type,
};
use smallvec::SmallVec;

use super::{End, Frame, Walk};
use crate::operators::operator::{Effect, Operator};
use crate::sets::pointer::{ObjectId, Pointers, Target};
use crate::sets::set::Set;
use crate::states::state::State;
use crate::statics::world::STUB_MEMORY;
use crate::values::graph::{Expression, NodeId};
use crate::values::knowledge::Infeasible;
use crate::values::refute::Claim;

impl Walk<'_, '_> {
    pub(super) fn step(
        &mut self,
        frame: &Frame,
        state: &mut State,
        step: &Instruction,
    ) -> Result<(), End> {
        let operands: SmallVec<[NodeId; 4]> =
            step.op.operands().iter().map(|&value| self.node(frame, state, value)).collect();
        let ty = || frame.body.values[step.results[0]].ty;
        let node = match &step.op {
            Op::SlotAddress(slot) => {
                let id = ObjectId::Slot {
                    key: frame.base + slot.0,
                    size: frame.body.slots[*slot].size,
                    source_type: frame.body.slots[*slot].source_type,
                };
                self.graph.address(id)
            }
            Op::Load { volatile, .. } => self.load(state, operands[0], ty(), *volatile)?,
            Op::Store { .. } => return self.store(state, operands[0], operands[1]),
            Op::Copy { .. } => return self.copy(state, operands[0], operands[1], operands[2]),
            Op::Fill { .. } => {
                self.fill(state, operands[0], operands[1], operands[2]);
                return Ok(());
            }
            Op::Allocate { zeroed, fallible, .. } => {
                let id = ObjectId::Heap { key: frame.key(step.results[0]), zeroed: *zeroed };
                self.allocate(state, id, operands[0]);
                let address = Pointers::to(Target::Object(id));
                self.leaf(state, if *fallible { address.or_null() } else { address }.into())
            }
            Op::Free(_) => return Ok(()),
            Op::Draw(_) => self.leaf(state, Set::input(ty(), self.rules.non_finite, STUB_MEMORY)),
            Op::Probe(probe, _) => {
                self.pass_probe(state, *probe, operands.first().copied());
                return Ok(());
            }
            Op::Unsupported(construct) => {
                self.pass_unsupported(frame, state, step, construct);
                return Ok(());
            }
            Op::Call(..) => unreachable!("calls are handled with all states at once"),
            pure => {
                if frame.layout.numbered_addresses.contains(&step.results[0]) {
                    state.memory.number(state.knowledge.set(&self.graph, operands[0]).pointers());
                }
                let operator = Operator::of(pure).expect("every other operation is pure");
                let expression = Expression::new(operator, ty(), &operands);
                return Ok(self.apply(frame, state, step, expression, &operands)?);
            }
        };
        self.define(frame, state, step.results[0], node);
        Ok(())
    }

    /// A probe without a condition is a statement's, and always true.
    fn pass_probe(&mut self, state: &State, probe: ProbeId, condition: Option<NodeId>) {
        let Some(node) = condition else { return self.alarm(state, Goal::Pass(probe, true), None) };
        for truth in [false, true] {
            if self.set(state, node).int().contains(truth.into()) {
                let claim = Claim::within(node, Set::truth(truth));
                self.alarm(state, Goal::Pass(probe, truth), Some(&claim));
            }
        }
    }

    /// Goes on from code that may have done anything.
    pub(super) fn pass_unsupported(
        &mut self,
        frame: &Frame,
        state: &mut State,
        step: &Instruction,
        construct: &str,
    ) {
        self.job.notes.unsupported.insert((step.position, construct.into()));
        self.do_anything(frame, state, step);
        if let Some(site) = step.site {
            self.reach(site);
            self.checked(site)
                .iter()
                .for_each(|kind| self.alarm(state, Goal::Raise(Check { site, kind }), None));
        }
    }

    /// Lets an instruction write anywhere, give any results, and call back as a stub may.
    pub(super) fn do_anything(&mut self, frame: &Frame, state: &mut State, step: &Instruction) {
        self.job.notes.got_going = true;
        self.job.notes.stub_calls += 1;
        self.go_wild(state);
        for &value in &step.results {
            let node = self.leaf(state, Set::any(frame.body.values[value].ty));
            self.define(frame, state, value, node);
        }
    }

    pub(super) fn reach(&mut self, site: SiteId) {
        if !self.guessing {
            self.job.notes.reached.insert(site);
            self.job.notes.got_going = true;
        }
    }

    pub(super) fn checked(&self, site: SiteId) -> Kinds {
        self.rules.checked(self.program, site).when(!self.job.silent)
    }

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
            Some(node) => Ok((node, Effect::quiet(self.set(state, node).clone()))),
            None => state.knowledge.compute(&mut self.graph, expression, fatal),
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
            .knowledge
            .get(&self.graph, node)
            .is_some_and(|set| set.ty() == expression.ty)
            .then_some(node)
    }

    fn apply(
        &mut self,
        frame: &Frame,
        state: &mut State,
        step: &Instruction,
        mut expression: Expression,
        operands: &[NodeId],
    ) -> Result<(), Infeasible> {
        expression = self.promoted(state, expression)?;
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
            let claim =
                Claim::raises(&state.knowledge, &self.graph, expression, node, kind, flushes);
            if let Some((site, claim)) = step.site.zip(claim) {
                ends_some_run |= fatal.contains(kind);
                self.alarm(state, Goal::Raise(Check { site, kind }), Some(&claim));
            }
        }
        let Some(surviving) = effect.surviving.filter(|_| ends_some_run) else { return Ok(()) };
        let mut propagation = state.knowledge.propagation(&mut self.graph);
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
        if let Some(ranges) = self.job.ranges.as_mut().filter(|_| !self.guessing) {
            let sets = operands.iter().map(|&node| state.knowledge.set(&self.graph, node).clone());
            ranges.add_operands(site, &sets.collect::<Vec<_>>());
        }
    }
}
