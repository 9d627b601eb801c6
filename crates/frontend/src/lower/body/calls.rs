//! Calls: of bodies, of models, of stubs and through pointers.

use floatproof_environment::library::{Call as Flat, Uses, has_model, written};
use floatproof_environment::{Mark, add_unknown_function, is_of_library};
use floatproof_program::{Callee, Constant, FunctionId, Op, Scalars, Type, ValueId};
use rustc_hash::FxHashMap;

use super::Lowering;
use super::modes::sets_mode;
use crate::Language;
use crate::compile::literal_format;
use crate::llvm::{BasicBlock, Call, Linkage, Operand, Operation, Term, Ty};
use crate::lower::copies::Origin;
use crate::lower::symbols::Placed;
use crate::lower::{Linker, buffers};
use crate::names::demangled;
use crate::probes::PROBE_SYMBOL;

fn uses_of_locals<'u>(blocks: &[BasicBlock<'u>]) -> FxHashMap<&'u str, Uses> {
    let mut all = FxHashMap::<_, Uses>::default();
    for statement in blocks.iter().flat_map(|block| &block.statements) {
        let mut names: Vec<&str> = statement.locals().collect();
        // The address is the last local of a load or a store.
        if let Operation::Load(.., address, _) | Operation::Store(_, address, _) =
            &statement.operation
            && let Term::Local(name) = address.term
        {
            names.pop();
            all.entry(name).or_default().as_address = true;
        }
        names.into_iter().for_each(|name| all.entry(name).or_default().as_value = true);
    }
    all
}

impl<'u> Lowering<'_, 'u> {
    pub fn call(&mut self, call: &Call<'u>, result: Option<&'u str>) -> Option<Scalars> {
        let (arguments, results) = (self.all_values(&call.arguments)?, self.types(&call.result)?);
        let format = literal_format(self.linker.module(self.unit), call);
        let mut flat = Flat {
            arguments: &arguments,
            results: &results,
            uses: Uses::default(),
            is_on_saved_mode: false,
            format: format.as_deref(),
        };
        if let Some(values) = self.call_known(call, result, &mut flat) {
            return self.has_types(&values, &results).then_some(values);
        }
        let values = match (call.symbol(), &call.callee.term) {
            (Some(PROBE_SYMBOL), _) => self.probe(&arguments)?,
            (Some(name), _) if !self.is_library(name) => {
                let placed = self.linker.symbols.resolve(self.unit, name)?;
                match placed.1.linkage {
                    Linkage::Declared => {
                        let (stub, results) = self.call_stub(placed, &flat);
                        let among_bytes =
                            Vec::from_iter(call.arguments.iter().map(|it| self.is_among_bytes(it)));
                        let is_plain = among_bytes.len() == arguments.len();
                        let guessed = self.guessed_buffers(name, &self.types_of(&arguments));
                        self.library().fill_buffers(stub, (&arguments, &guessed), |at| {
                            is_plain && among_bytes[at]
                        });
                        results
                    }
                    _ => self.call_body(name, placed, &flat)?,
                }
            }
            _ if sets_mode(call) => self.library().change_mode(&results),
            (Some(name), _) => match name.strip_prefix("llvm.") {
                Some(name) => self.intrinsic(name, &flat)?,
                None => {
                    flat.is_on_saved_mode = self.is_on_saved_mode(call);
                    self.library().call(name, &flat)?
                }
            },
            (None, Term::Assembly(text, constraints)) => self.assembly(text, constraints, &flat)?,
            (None, _) => {
                let (pointer, types) = (self.value(&call.callee)?, self.types_of(&arguments));
                let buffers = self.buffers_of_pointer_call(&types);
                let unknown = self.unknown_callee(&call.callee.term, types, &results);
                self.linker.additions.byte_buffers.extend(buffers.iter().map(|&at| (unknown, at)));
                let callee = Callee::Indirect { pointer, unknown };
                self.code.push(Op::Call(callee, arguments.clone()), &results, None)
            }
        };
        self.has_types(&values, &results).then_some(values)
    }

    /// The buffers of bytes that a stub may be given, as far as that shows without its declaration.
    fn guessed_buffers(&self, name: &str, types: &[Type]) -> Vec<usize> {
        match self.linker.symbols.units[self.unit].recipe.language {
            Language::Rust if demangled(name) == name => buffers::before_integers(types),
            Language::Cpp if !is_of_library(&demangled(name)) => buffers::by_symbol(name, types),
            _ => Vec::new(),
        }
    }

    /// The same for a call through a pointer.
    fn buffers_of_pointer_call(&mut self, types: &[Type]) -> Vec<usize> {
        if buffers::before_integers(types).is_empty() {
            return Vec::new();
        }
        let module = self.linker.module(self.unit);
        let known = self.linker.buffers_behind_pointers.entry(self.unit);
        buffers::among(types, known.or_insert_with(|| buffers::behind_pointers(module)))
    }

    /// What a call runs if its pointer holds no function of the program. Each method has its own.
    fn unknown_callee(
        &mut self,
        pointer: &Term<'u>,
        types: Vec<Type>,
        results: &[Type],
    ) -> FunctionId {
        let Linker { program, additions, hierarchy, .. } = &mut *self.linker;
        let method = if let Term::Local(name) = pointer { self.methods.get(name) } else { None };
        let Some(&method) = method else {
            return additions.unknown_function(program, self.unit, types, results.to_vec());
        };
        let known = hierarchy.calls.entry(method).or_default();
        let fits = |id: &FunctionId| {
            program.functions[*id].parameters == types && program.functions[*id].results == results
        };
        known.iter().copied().find(fits).unwrap_or_else(|| {
            known.push(add_unknown_function(program, self.unit, types, results.to_vec()));
            known[known.len() - 1]
        })
    }

    /// A call of the library that runs a written body, or that needs a stub in spite of a model.
    fn call_known(
        &mut self,
        call: &Call<'u>,
        result: Option<&'u str>,
        flat: &mut Flat<'_>,
    ) -> Option<Scalars> {
        let name = call.symbol().filter(|name| !name.starts_with("llvm."))?;
        let declared = self.linker.symbols.resolve(self.unit, name)?;
        let body = written(name, flat.format);
        if declared.1.linkage != Linkage::Declared || body.is_none() && !has_model(name) {
            return None;
        }
        flat.uses = self.uses(result);
        if self.library().needs_stub(name, flat) {
            return Some(self.call_stub(declared, flat).1);
        }
        let body = body.filter(|_| !self.library().can_skip(name, flat))?;
        let placed =
            self.linker.written_body(&body, &self.types_of(flat.arguments), flat.results)?;
        let id = self.linker.stand_in(placed, name, self.origin_of_call());
        self.mark(if body.is_on_host { Mark::Library } else { Mark::Copy(id) });
        let passed = flat.arguments[..self.linker.program.functions[id].parameters.len()].to_vec();
        Some(self.code.push(Op::Call(Callee::Direct(id), passed), flat.results, None))
    }

    /// Whether a name is that of a modelled function, and no unit defines it.
    pub fn is_library(&self, name: &str) -> bool {
        let is_declared = |(_, item): Placed<'_>| item.linkage == Linkage::Declared;
        self.linker.symbols.resolve(self.unit, name).is_some_and(is_declared)
            && (name.starts_with("llvm.") || has_model(name))
    }

    /// How the function uses the result with this name.
    fn uses(&mut self, result: Option<&'u str>) -> Uses {
        let Some(name) = result else { return Uses::default() };
        let all = self.uses.get_or_insert_with(|| uses_of_locals(self.source));
        all.get(name).copied().unwrap_or_default()
    }

    /// The user's call that a call from here counts as part of.
    fn origin_of_call(&self) -> Option<Origin> {
        self.origin.or(self.code.position.map(|position| Origin { caller: self.id, position }))
    }

    fn types_of(&self, values: &[ValueId]) -> Vec<Type> {
        values.iter().map(|&value| self.code.ty(value)).collect()
    }

    fn call_stub(&mut self, callee: Placed<'u>, call: &Flat<'_>) -> (FunctionId, Scalars) {
        let stub = self.linker.stub(callee, self.types_of(call.arguments), call.results.to_vec());
        self.mark(Mark::Stub(stub));
        (
            stub,
            self.code.push(
                Op::Call(Callee::Direct(stub), call.arguments.to_vec()),
                call.results,
                None,
            ),
        )
    }

    /// Whether an operand is the address of an element in an array of bytes.
    fn is_among_bytes(&self, operand: &Operand<'u>) -> bool {
        let Term::Local(name) = operand.term else { return false };
        if !name.starts_with("array") && !name.starts_with("add.ptr") {
            return false;
        }
        let mut statements = self.source.iter().flat_map(|block| &block.statements);
        statements.find(|it| it.result == Some(name)).is_some_and(|it| match &it.operation {
            Operation::Address(Ty::Array(_, element), ..) => matches!(**element, Ty::Int(8)),
            Operation::Address(element, ..) => matches!(element, Ty::Int(8)),
            _ => false,
        })
    }

    fn call_body(&mut self, name: &str, callee: Placed<'u>, call: &Flat<'_>) -> Option<Scalars> {
        let id = match self
            .origin_of_call()
            .filter(|_| self.linker.copies.is_copied(&self.linker.symbols, callee))
        {
            Some(origin) => {
                self.library().note_linked_call(name);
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
        // For proofs the callee reads these from anywhere, and so may write through them.
        self.expose(extra.iter().copied());
        let mut values =
            self.code.push(Op::Call(Callee::Direct(id), passed.to_vec()), &results, None);
        values.truncate(call.results.len());
        Some(values)
    }
}
