//! Blocks, edges and terminators.

use floatproof_environment::Mark;
use floatproof_program::{
    Callee, Edge, NondetReason, Op, Stop, Terminator, Type, reverse_postorder,
};

use super::Lowering;
use super::unsupported::describe;
use crate::llvm::{Call, Header, Operation, Statement};
use crate::lower::unwinding::catches;

pub(super) const CATCHING: &str = "catching an exception";

impl<'u> Lowering<'_, 'u> {
    /// Lowers the blocks that can be reached, each after those that dominate it.
    pub fn blocks(&mut self, header: &Header<'u>) {
        let source = self.source;
        for (index, block) in source.iter().enumerate() {
            let id = self.code.new_block();
            self.labels.insert(block.label, (index, id));
            for statement in &block.statements {
                if let (Operation::Phi(ty, _), Some(name)) =
                    (&statement.operation, statement.result)
                    && let Some(types) = self.types(ty).filter(|_| index > 0)
                {
                    let values = self.code.add_parameters(id, &types);
                    self.locals.insert(name, values);
                }
            }
        }
        let implied_label = header.implied_label();
        self.handlers =
            self.linker.unwinding.handlers(&self.linker.symbols, self.unit, source, self.foreign);
        if let Some(what) = self.hidden_behaviour() {
            self.allow_anything(what);
        }
        self.code.terminate(Terminator::Jump(Edge::to(self.labels[source[0].label].1)));
        let mut orders = self.open_orders();
        for index in reverse_postorder(source.len(), |index| self.successors(index)) {
            let block = &source[index];
            self.code.block = self.labels[block.label].1;
            let Some((last, rest)) = block.statements.split_last() else { continue };
            for statement in rest {
                self.visit(statement);
                self.pass_boundaries(&mut orders, statement);
                self.statement(statement);
            }
            self.visit(last);
            self.pass_boundaries(&mut orders, last);
            let label = if block.label.is_empty() { &implied_label } else { block.label };
            let terminator =
                self.terminator(last, label).unwrap_or_else(|| self.any_exit(last, label));
            self.code.terminate(terminator);
        }
        self.add_other_orders(orders);
    }

    fn successors(&self, index: usize) -> Vec<usize> {
        let Some(last) = self.source[index].statements.last() else { return Vec::new() };
        let mut labels = last.labels();
        if let Operation::Call(Call { labels: Some((_, unwind)), .. }) = &last.operation {
            labels.retain(|label| label != unwind || self.handlers.contains(label));
        }
        labels.iter().filter_map(|label| Some(self.labels.get(label)?.0)).collect()
    }

    /// The edge from the block `from` to a label, with the values of that block's phis.
    fn edge_to(&mut self, label: &str, from: &str) -> Option<Edge> {
        let &(index, target) = self.labels.get(label).filter(|&&(index, _)| index > 0)?;
        let mut arguments = Vec::new();
        for statement in &self.source[index].statements {
            let Operation::Phi(ty, incoming) = &statement.operation else { break };
            let Some(types) = self.types(ty) else { continue };
            let operand = incoming.iter().find(|(_, source)| *source == from);
            let values = operand.and_then(|(operand, _)| self.values(operand));
            arguments.extend(values.unwrap_or_else(|| self.unsupported("this `phi`", &types)));
        }
        let expected = self.code.draft.body.blocks[target].parameters.len();
        (arguments.len() == expected).then_some(Edge { target, arguments })
    }

    fn terminator(&mut self, statement: &Statement<'u>, from: &str) -> Option<Terminator> {
        Some(match &statement.operation {
            Operation::Jump(label) => Terminator::Jump(self.edge_to(label, from)?),
            Operation::Branch(condition, then, otherwise) => Terminator::Branch {
                condition: self.value(condition).filter(|&c| self.code.ty(c) == Type::BOOL)?,
                then: self.edge_to(then, from)?,
                otherwise: self.edge_to(otherwise, from)?,
            },
            Operation::Switch(value, default, labels) => {
                let value = self.value(value)?;
                let mask = u128::MAX >> (128 - self.code.width(value)?);
                let cases = labels
                    .iter()
                    .map(|&(case, label)| Some((case as u128 & mask, self.edge_to(label, from)?)))
                    .collect::<Option<_>>()?;
                Terminator::Switch { value, cases, default: self.edge_to(default, from)? }
            }
            Operation::Return(value) => {
                let values = self.all_values(value.as_slice())?;
                let results = &self.linker.program.functions[self.id].results;
                Terminator::Return(self.has_types(&values, results).then_some(values)?)
            }
            Operation::Leave => {
                self.mark(Mark::Stop(Stop::Exit));
                // A stub that does not return may jump to the caller, who then goes on.
                let last = self.code.draft.body.blocks[self.code.block].instructions.last();
                let gives_up = last.is_some_and(|it| matches!(it.op, Op::Unsupported(_)));
                Terminator::Stop(if gives_up { Stop::Exit } else { Stop::Unwind })
            }
            Operation::Call(call) => {
                let (normal, unwind) = call.labels?;
                match self.handlers.contains(unwind) {
                    true if catches(&self.source[self.labels.get(unwind)?.0]) == Some(false) => {
                        self.may_clean_up(statement, unwind, from)?;
                    }
                    true => {
                        self.may_catch(unwind, from)?;
                        self.statement(statement);
                    }
                    false => self.statement(statement),
                }
                Terminator::Jump(self.edge_to(normal, from)?)
            }
            _ => return None,
        })
    }

    /// Lets the handler be reached, with memory in any state that the call could leave it in.
    fn may_catch(&mut self, handler: &str, from: &str) -> Option<()> {
        self.mark(Mark::MayCatch);
        let thrown = self.code.emit(Op::Nondet(NondetReason::Library("throw".into())), Type::BOOL);
        let (caught, returned) = self.code.fork(thrown);
        self.code.block = caught;
        self.code.effect(Op::Unsupported(CATCHING.into()));
        let jump = Terminator::Jump(self.edge_to(handler, from)?);
        self.code.terminate(jump);
        self.code.block = returned;
        Some(())
    }

    /// Lowers a call, and lets proofs reach its cleanups in each state that a throw can leave.
    fn may_clean_up(&mut self, call: &Statement<'u>, pad: &str, from: &str) -> Option<()> {
        let (thrown, returned) = self.code.fork_for_proofs();
        self.code.block = returned;
        self.statement(call);
        let end = std::mem::replace(&mut self.code.block, thrown);
        // The arguments of a plain call are all defined before the fork.
        let first = self.code.draft.body.blocks[returned].instructions.first();
        match first.map(|it| it.op.clone()) {
            Some(Op::Call(Callee::Direct(callee), arguments)) => {
                let linker = &mut *self.linker;
                let copy = linker.additions.throwing_copy(&mut linker.program, callee);
                self.code.effect(Op::Call(Callee::Direct(copy), arguments));
            }
            // A model throws before it has done anything.
            _ if call.callee().is_some_and(|name| self.is_library(name)) => {}
            _ => _ = self.code.effect(Op::Unsupported("an exception from this call".into())),
        }
        let jump = Terminator::Jump(self.edge_to(pad, from)?);
        self.code.terminate(jump);
        self.code.block = end;
        Some(())
    }

    /// A terminator that is not modelled may go to any label that it names.
    fn any_exit(&mut self, statement: &Statement<'u>, from: &str) -> Terminator {
        self.give_up(statement);
        let labels = statement.labels();
        let mut edges: Vec<Edge> = labels.iter().filter_map(|l| self.edge_to(l, from)).collect();
        let Some(default) = edges.pop() else { return Terminator::Stop(Stop::Exit) };
        let value = self.unsupported(&describe(statement), &[Type::Int(32)])[0];
        Terminator::Switch { value, cases: (0..).zip(edges).collect(), default }
    }
}
