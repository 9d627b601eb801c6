//! Which transfer function each instruction gets.

use floatproof_program::{Check, Goal, Instruction, Op, ProbeId, Type};
use smallvec::SmallVec;

use super::{Analyser, End, Frame, goes_on};
use crate::calls::budget::Halt;
use crate::env::refute::Claim;
use crate::graph::{Expression, NodeId};
use crate::operators::operator::Operator;
use crate::sets::pointer::{ObjectId, Pointers, Target};
use crate::sets::set::Set;
use crate::states::state::State;
use crate::statics::global_invariant::STUB_MEMORY;

impl<'a> Analyser<'_, 'a> {
    /// The states after an instruction, given those before it.
    pub(super) fn transfer(
        &mut self,
        frame: &Frame<'a>,
        mut states: Vec<State>,
        step: &Instruction,
    ) -> Result<Vec<State>, Halt> {
        if let Op::Call(callee, arguments) = &step.op {
            return self.call(frame, states, step, *callee, arguments);
        }
        if self.is_branch(frame, step) {
            return self.select(frame, states, step);
        }
        if let Op::Load { address, .. } = step.op {
            self.split_on_table(frame, &mut states, address);
        }
        let mut index = 0;
        while let Some(state) = states.get_mut(index) {
            if goes_on(self.transfer_state(frame, state, step))? {
                index += 1;
            } else {
                states.remove(index);
            }
            self.charge()?;
        }
        Ok(states)
    }

    fn transfer_state(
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
            Op::Nondet(floatproof_program::NondetReason::Summary) => {
                self.leaf(state, Set::truth(true))
            }
            Op::Nondet(floatproof_program::NondetReason::Library(name))
                if let Some(construct) =
                    floatproof_environment::library::opaque_construct(name) =>
            {
                self.job.observations.unsupported.insert((step.position, construct.into()));
                self.leaf(state, Set::any(ty()))
            }
            Op::Nondet(_) => self.leaf(state, Set::input(ty(), self.rules.non_finite, STUB_MEMORY)),
            Op::Havoc(havoc) => {
                return Ok(self.transfer_havoc(frame, state, havoc, &step.results, &operands)?);
            }
            Op::Probe(probe, _) => {
                self.pass_probe(state, *probe, operands.first().copied());
                return Ok(());
            }
            Op::Breach => return self.pass_breach(state, step),
            Op::Unsupported(construct) => {
                self.pass_unsupported(frame, state, step, construct);
                return Ok(());
            }
            Op::Call(..) => unreachable!("calls are handled with all states at once"),
            pure => {
                if frame.layout.numbered_addresses.contains(&step.results[0]) {
                    state.memory.number(state.env.set(&self.graph, operands[0]).pointers());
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

    /// Every run that gets here raises, so none goes on if that is fatal.
    fn pass_breach(&mut self, state: &State, step: &Instruction) -> Result<(), End> {
        let Some(site) = step.site else { return Ok(()) };
        self.reach(site);
        let checked = self.checked(site);
        checked.iter().for_each(|kind| self.alarm(state, Goal::Raise(Check { site, kind }), None));
        let fatal = self.rules.fatal(self.program, site) & checked;
        if fatal.is_empty() { Ok(()) } else { Err(End::Infeasible) }
    }

    /// Goes on from code that may have done anything.
    pub(super) fn pass_unsupported(
        &mut self,
        frame: &Frame,
        state: &mut State,
        step: &Instruction,
        construct: &str,
    ) {
        self.job.observations.unsupported.insert((step.position, construct.into()));
        self.havoc_instruction(frame, state, step);
        if let Some(site) = step.site {
            self.reach(site);
            self.checked(site)
                .iter()
                .for_each(|kind| self.alarm(state, Goal::Raise(Check { site, kind }), None));
        }
    }

    /// Lets an instruction write anywhere, give any results, and call back as a stub may.
    pub(super) fn havoc_instruction(
        &mut self,
        frame: &Frame,
        state: &mut State,
        step: &Instruction,
    ) {
        self.job.observations.reached_effect = true;
        self.job.observations.stub_calls += 1;
        for value in step.op.operands() {
            if frame.body.values[value].ty == Type::Pointer {
                let node = self.node(frame, state, value);
                let given = self.set(state, node).pointers().clone();
                state.memory.number(&given);
            }
        }
        self.havoc(state);
        for &value in &step.results {
            let node = self.leaf(state, Set::any(frame.body.values[value].ty));
            self.define(frame, state, value, node);
        }
    }
}
