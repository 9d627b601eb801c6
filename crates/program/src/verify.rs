//! Checking that a program keeps the promises that engines rely on.

use crate::{
    BlockId, Body, Callee, Cast, Function, IdVec, Instruction, Op, Program, Terminator, Type,
    ValueId,
};

impl Program {
    /// Describes the first place where a body is ill-typed or not in SSA form, if there is one.
    pub fn verify(&self) -> Result<(), String> {
        for (id, function) in self.functions.enumerated() {
            Verifier { program: self, function, body: &function.body }
                .check()
                .map_err(|fault| format!("{fault} in {}", self.display(id)))?;
        }
        Ok(())
    }
}

struct Verifier<'p> {
    program: &'p Program,
    function: &'p Function,
    body: &'p Body,
}

fn require(holds: bool, fault: impl FnOnce() -> String) -> Result<(), String> {
    if holds { Ok(()) } else { Err(fault()) }
}

impl Verifier<'_> {
    fn types(&self, values: &[ValueId]) -> Vec<Type> {
        values.iter().map(|&value| self.body.values[value].ty).collect()
    }

    fn check(&self) -> Result<(), String> {
        require(!self.body.blocks.is_empty(), || "no body".to_owned())?;
        let parameters = self.types(&self.body.blocks[Body::ENTRY].parameters);
        require(parameters == self.function.parameters, || "wrong parameters".to_owned())?;
        for (id, block) in self.body.blocks.enumerated() {
            for step in &block.instructions {
                require(self.is_well_typed(step), || format!("ill-typed {:?}", step.op))?;
            }
            require(self.ends_well(&block.terminator), || format!("ill-typed end of b{}", id.0))?;
        }
        self.check_definitions()
    }

    fn ends_well(&self, terminator: &Terminator) -> bool {
        let edges_fit = terminator.edges().iter().all(|edge| {
            let parameters = &self.body.blocks[edge.target].parameters;
            edge.target != Body::ENTRY && self.types(&edge.arguments) == self.types(parameters)
        });
        edges_fit
            && match terminator {
                Terminator::Branch { condition, .. } => self.types(&[*condition]) == [Type::BOOL],
                Terminator::Return(values) => self.types(values) == self.function.results,
                _ => true,
            }
    }

    fn is_well_typed(&self, step: &Instruction) -> bool {
        use Type::{Float, Int, Pointer};
        match (&step.op, &self.types(&step.op.operands())[..], &self.types(&step.results)[..]) {
            (Op::Float(..), [a @ Float(_), b], [c]) | (Op::Int(..), [a @ Int(_), b], [c]) => {
                a == b && b == c
            }
            (Op::Negate(_), [a @ Float(_)], [b]) | (Op::Bits(..), [a @ Int(_)], [b]) => a == b,
            (Op::Math(function, _), operands, [_]) => {
                operands.len() == function.signature().operands.len()
            }
            (Op::FloatCompare(..), [a @ Float(_), b], [Type::BOOL])
            | (Op::IntCompare(..), [a @ (Int(_) | Pointer), b], [Type::BOOL]) => a == b,
            (Op::Cast(cast, _), &[from], &[to]) => match (cast, from, to) {
                (Cast::Truncate, Int(wide), Int(narrow))
                | (Cast::Extend(_), Int(narrow), Int(wide)) => narrow < wide,
                (Cast::FloatToFloat, Float(_), Float(_))
                | (Cast::FloatToInt(_), Float(_), Int(_))
                | (Cast::IntToFloat(_), Int(_), Float(_))
                | (Cast::PointerToInt, Pointer, Int(_))
                | (Cast::IntToPointer, Int(_), Pointer) => true,
                (Cast::Reinterpret, Int(_), Float(_)) | (Cast::Reinterpret, Float(_), Int(_)) => {
                    from.bytes(0) == to.bytes(0)
                }
                _ => false,
            },
            (Op::Select(..), [Type::BOOL, a, b], [c]) => a == b && b == c,
            (Op::Call(Callee::Direct(id), _), arguments, results)
            | (
                Op::Call(Callee::Indirect { unknown: id, .. }, _),
                [Pointer, arguments @ ..],
                results,
            ) => {
                let callee = &self.program.functions[*id];
                callee.parameters == arguments && callee.results == results
            }
            (Op::Havoc(havoc), arguments, _) => {
                havoc.outputs.iter().all(|&index| arguments.get(index) == Some(&Pointer))
            }
            (Op::SlotAddress(_), [], [Pointer])
            | (Op::Offset { .. }, [Pointer] | [Pointer, Int(_)], [Pointer])
            | (Op::Load { .. }, [Pointer], [_])
            | (Op::Store { .. }, [Pointer, _], [])
            | (Op::Copy { .. }, [Pointer, Pointer, Int(_)], [])
            | (Op::Fill { .. }, [Pointer, Int(8), Int(_)], [])
            | (Op::Allocate { .. }, [Int(_)], [Pointer])
            | (Op::Free(_), [Pointer], [])
            | (Op::Nondet(_), [], [_])
            | (Op::Breach, [], [])
            | (Op::Probe(..), [] | [Type::BOOL], [])
            | (Op::Unsupported(_), ..) => true,
            _ => false,
        }
    }

    /// A definition dominates its uses exactly if no value is live at the entry.
    fn check_definitions(&self) -> Result<(), String> {
        let sources = self.body.predecessors();
        let mut homes: IdVec<ValueId, Option<BlockId>> = self.body.values.map(|_| None);
        let mut wanted: IdVec<ValueId, Vec<BlockId>> = self.body.values.map(|_| Vec::new());
        for (id, block) in self.body.blocks.enumerated() {
            let steps =
                block.instructions.iter().map(|s| (s.op.operands().to_vec(), &s.results[..]));
            let start = (Vec::new(), &block.parameters[..]);
            let end = (block.terminator.operands(), &[][..]);
            for (operands, results) in [start].into_iter().chain(steps).chain([end]) {
                let outside = operands.into_iter().filter(|&value| homes[value] != Some(id));
                outside.for_each(|value| wanted[value].push(id));
                for &value in results {
                    require(homes[value].replace(id).is_none(), || format!("%{} twice", value.0))?;
                }
            }
        }
        require(sources.iter().skip(1).all(|s| !s.is_empty()), || "a stray block".to_owned())?;
        let mut visited: IdVec<BlockId, Option<ValueId>> = self.body.blocks.map(|_| None);
        for (value, _) in self.body.values.enumerated().filter(|(_, v)| v.constant.is_none()) {
            while let Some(block) = wanted[value].pop() {
                require(block != Body::ENTRY, || format!("%{} may be undefined", value.0))?;
                if visited[block].replace(value) != Some(value) {
                    wanted[value]
                        .extend(sources[block].iter().filter(|&&s| Some(s) != homes[value]));
                }
            }
        }
        Ok(())
    }
}
