//! Calls: of bodies, of models, of stubs and through pointers.

use floatproof_program::{Callee, Constant, Op, Type, ValueId};
use smallvec::smallvec;

use super::Scalars;
use super::foreign::Origin;
use super::function::Lowering;
use super::linker::Placed;
use super::names::demangled;
use crate::Mark;
use crate::llvm::{Call, Linkage, Operation, Statement, Term};
use crate::probes::PROBE_SYMBOL;

const REDUCTIONS: &str =
    "Fortran's reductions, such as `sum`, take elements in order and in their own precision";

/// A call whose arguments and results are split into scalars.
pub(super) struct Flat<'c> {
    pub arguments: &'c [ValueId],
    pub results: &'c [Type],
    /// Whether anything reads the result.
    pub used: bool,
}

/// What to call a statement that is not modelled.
pub(super) fn describe(statement: &Statement<'_>) -> String {
    match &statement.operation {
        Operation::Call(call) => match (&call.callee.term, call.symbol()) {
            (Term::Assembly(..), _) => "inline assembly".to_owned(),
            (_, Some(name)) if name.starts_with("llvm.va_") => "variable arguments".to_owned(),
            (_, Some("floatproof_unsupported")) => "this form of an array operation".to_owned(),
            (_, Some(name)) => format!("this call of `{}`", demangled(name)),
            (_, None) => "this call".to_owned(),
        },
        _ => {
            let code = statement.text.split_once(" = ").filter(|_| statement.result.is_some());
            let opcode = code.map_or(statement.text, |(_, code)| code).split(' ').next();
            format!("LLVM's `{}`", opcode.unwrap_or_default())
        }
    }
}

impl<'u> Lowering<'_, 'u> {
    pub fn call(&mut self, call: &Call<'u>, result: Option<&'u str>) -> Option<Scalars> {
        let (arguments, results) = (self.all_values(&call.arguments)?, self.types(&call.result)?);
        let mut flat = Flat { arguments: &arguments, results: &results, used: true };
        let values = match (call.symbol(), &call.callee.term) {
            (Some(PROBE_SYMBOL), _) => self.probe(&arguments)?,
            (Some(name), _) if name.starts_with("llvm.") => self.intrinsic(&name[5..], &flat)?,
            (Some(name), _) => {
                let placed = self.linker.resolve(self.unit, name)?;
                if placed.1.linkage != Linkage::Declared {
                    return self.call_body(name, placed, &flat);
                }
                if super::is_modelled(name) && call.by_value.is_empty() {
                    flat.used = self.is_used(result);
                    self.library(name, &flat)?
                } else {
                    let types = arguments.iter().map(|&value| self.code.ty(value)).collect();
                    let stub = self.linker.stub(placed, types, results.clone());
                    self.mark(Mark::Stub(stub));
                    self.code.push(
                        Op::Call(Callee::Direct(stub), arguments.clone()),
                        &results,
                        None,
                    )
                }
            }
            // An empty text is a barrier for the optimiser: it gives back its operands.
            (None, Term::Assembly("", _)) if results.is_empty() => smallvec![],
            (None, Term::Assembly("", constraints)) if constraints.contains(",0") => {
                arguments.as_slice().into()
            }
            (None, Term::Assembly(text, constraints)) => {
                let found = self.bit_scan(text, constraints, &flat)?;
                self.mark(Mark::Library);
                smallvec![found]
            }
            (None, _) => {
                let callee = Callee::Indirect(self.value(&call.callee)?);
                self.code.push(Op::Call(callee, arguments.clone()), &results, None)
            }
        };
        self.has_types(&values, &results).then_some(values)
    }

    fn call_body(&mut self, name: &str, callee: Placed<'u>, call: &Flat<'_>) -> Option<Scalars> {
        let here = self.code.position.map(|position| Origin { caller: self.id, position });
        let id = match self.origin.or(here).filter(|_| self.linker.is_copied(callee)) {
            Some(origin) => {
                if name.starts_with("_FortranA") && !call.results.is_empty() {
                    self.linker.assumptions.insert(REDUCTIONS);
                }
                let id = self.linker.copy(callee, origin);
                self.mark(Mark::Copy(id));
                id
            }
            None => match self.linker.address_of(self.unit, name)? {
                Constant::Function(id) => id,
                _ => return None,
            },
        };
        let function = &self.linker.program.functions[id];
        let (passed, extra) = call.arguments.split_at_checked(function.parameters.len())?;
        // Old C may ignore a result by declaring none.
        let results = function.results.clone();
        if !self.has_types(passed, &function.parameters)
            || results != call.results && !call.results.is_empty()
        {
            return None;
        }
        self.code.draft.escaped.extend(extra);
        let mut values =
            self.code.push(Op::Call(Callee::Direct(id), passed.to_vec()), &results, None);
        values.truncate(call.results.len());
        Some(values)
    }
}
