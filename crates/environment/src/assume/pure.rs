//! The program's own functions, as assumptions and contracts call them.
//!
//! A test is no part of the compiled code, so what it calls must change nothing and must return.
//! It calls a copy without sites, whose operations raise nothing, like those of the test itself.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_program::{
    Body, Callee, Definition, Function, FunctionId, Op, Program, Terminator, ValueId,
};

use super::addresses::{Root, roots};
use crate::spellings;

/// The symbol of the copy that a name calls. No compiler gives such a one.
fn symbol(name: &str) -> String {
    format!("(pure {name})")
}

/// The copy that a name calls, once it has been [made](Copies::add).
pub(super) fn copy_of(program: &Program, name: &str) -> Option<FunctionId> {
    let symbol = symbol(name);
    program.functions.enumerated().find(|(_, it)| it.symbol == symbol).map(|(id, _)| id)
}

/// The copy of a function, and the parameters that it writes through.
#[derive(Clone)]
struct Copy {
    id: FunctionId,
    written: BTreeSet<usize>,
}

/// The copies so far, by their originals. One that is being made is `None`.
#[derive(Default)]
pub(super) struct Copies(BTreeMap<FunctionId, Option<Copy>>);

impl Copies {
    /// Copies the function of this name, if there is one. The error says why it is not pure.
    pub fn add(&mut self, program: &mut Program, name: &str) -> Result<(), String> {
        let is_named = |it: &Function| {
            it.definition == Definition::Source
                && spellings(&it.name, &it.symbol).any(|it| it == name)
        };
        let found = program.functions.enumerated().find(|(_, it)| is_named(it));
        let Some((id, _)) = found.filter(|_| copy_of(program, name).is_none()) else {
            return Ok(());
        };
        let impure = |why: &str| format!("`{name}` is not pure: {why}");
        let copy = self.copy(program, id).map_err(|why| impure(&why))?;
        if !copy.written.is_empty() {
            return Err(impure("it writes through a parameter"));
        }
        program.functions[copy.id].symbol = symbol(name);
        Ok(())
    }

    fn copy(&mut self, program: &mut Program, id: FunctionId) -> Result<Copy, String> {
        let mut function = program.functions[id].clone();
        let fault = |what: &str| format!("`{}` {what}", function.name);
        match self.0.get(&id) {
            Some(known) => return known.clone().ok_or_else(|| fault("calls itself")),
            None if function.is_generated() => return Err(fault("has no body")),
            None => self.0.insert(id, None),
        };
        let (roots, mut written) = (roots(&function.body), BTreeSet::new());
        let parameters = function.body.blocks[Body::ENTRY].parameters.clone();
        let mut write = |address: ValueId| match roots[address] {
            Root::Slot => Ok(()),
            Root::Value(value) if parameters.contains(&value) => {
                written.extend(parameters.iter().position(|&it| it == value));
                Ok(())
            }
            _ => Err(fault("writes memory that is not its own")),
        };
        for block in function.body.blocks.iter_mut() {
            if let Terminator::Stop(_) = block.terminator {
                return Err(fault("may not return"));
            }
            block.instructions.retain(|step| !matches!(step.op, Op::Probe(..)));
            for step in &mut block.instructions {
                step.site = None;
                match &mut step.op {
                    Op::Store { address, .. }
                    | Op::Copy { target: address, .. }
                    | Op::Fill { target: address, .. } => write(*address)?,
                    Op::Call(Callee::Direct(callee), arguments) => {
                        let copy = self.copy(program, *callee)?;
                        copy.written.iter().try_for_each(|&index| write(arguments[index]))?;
                        *callee = copy.id;
                    }
                    Op::Call(..) => return Err(fault("calls through a pointer")),
                    Op::Allocate { .. } | Op::Free(_) => return Err(fault("uses the heap")),
                    Op::Load { volatile: true, .. } | Op::Nondet(_) | Op::Havoc(_) => {
                        return Err(fault("depends on more than its arguments and memory"));
                    }
                    Op::Unsupported(what) => return Err(fault(&format!("has {what}"))),
                    _ => {}
                }
            }
        }
        (function.symbol, function.external) = (symbol(&format!("copy {}", id.0)), false);
        let copy = Copy { id: program.functions.push(function), written };
        self.0.insert(id, Some(copy.clone()));
        Ok(copy)
    }
}
