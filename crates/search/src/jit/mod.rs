//! Machine code for a program's functions, compiled by Cranelift when they are first needed.
//!
//! Every function has the type `fn(context)`. It takes its arguments from the context's slots and
//! leaves its results there. It touches no memory but the context and what the object table allows.
//! A run is stopped by making its fuel negative: its requests are then ignored, and the code
//! returns at its next loop or call.
#![allow(unsafe_code)]

mod arithmetic;
mod function;
mod instrument;
mod values;

use std::cell::Cell;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, Once, OnceLock, PoisonError};

use cranelift_codegen::ir::{self, InstBuilder, Signature, types};
use cranelift_codegen::isa::{CallConv, OwnedTargetIsa};
use cranelift_codegen::settings::{self, Configurable};
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use cranelift_jit::{JITBuilder, JITModule};
use cranelift_module::{Module, default_libcall_names};
use floatproof_program::{Callee, FunctionId, IdVec, Op, Program, Rules};
use rustc_hash::FxHashSet;

pub use self::function::fuel_of;
use self::function::{Linkage, signature, translate};
use crate::address::{DYNAMIC_OBJECTS, fixed_objects};
use crate::context::{Context, Layout};
use crate::points::Points;
use crate::request::{Handler, Request};

/// Why a program cannot be compiled for this machine.
#[derive(Clone, Debug, thiserror::Error)]
#[error("search cannot run here: {0}")]
pub struct Unavailable(String);

/// The code of a program.
pub struct Code<'p> {
    pub program: &'p Program,
    pub rules: &'p Rules,
    pub points: Points<'p>,
    pub layout: Layout,
    /// The functions that each one calls by name.
    pub callees: IdVec<FunctionId, Vec<FunctionId>>,
    isa: OwnedTargetIsa,
    /// The address of each function. Compiled code reads this table.
    addresses: IdVec<FunctionId, AtomicUsize>,
    compiled: IdVec<FunctionId, Once>,
    /// Set once a function and all that it calls by name are compiled.
    ready: IdVec<FunctionId, OnceLock<usize>>,
    /// The address of the [`Handler`].
    handler: usize,
    /// The address of a trampoline to it that keeps all registers, for calls that are rare.
    trampoline: usize,
    modules: Mutex<Vec<JITModule>>,
}

impl<'p> Code<'p> {
    pub fn new(
        program: &'p Program,
        rules: &'p Rules,
        handler: Handler,
    ) -> Result<Self, Unavailable> {
        let points = Points::new(program, rules);
        let bodies = || program.functions.iter().map(|function| &function.body);
        let steps = bodies().flat_map(|body| body.instructions());
        let slots = (steps.map(|step| step.op.operands().len().max(step.results.len())))
            .chain(program.functions.iter().map(|it| it.parameters.len().max(it.results.len())));
        let objects = fixed_objects(program) + DYNAMIC_OBJECTS;
        let layout = Layout::new(slots.max().unwrap_or(0), points.all.len(), objects)
            .ok_or_else(|| Unavailable("the program is too large".to_owned()))?;
        let callees = program.functions.map(|function| {
            let steps = function.body.instructions();
            let mut callees: Vec<_> = steps
                .filter_map(|step| match step.op {
                    Op::Call(
                        Callee::Direct(callee) | Callee::Indirect { unknown: callee, .. },
                        _,
                    ) => Some(callee),
                    _ => None,
                })
                .collect();
            callees.sort_unstable();
            callees.dedup();
            callees
        });
        let mut code = Self {
            program,
            rules,
            points,
            layout,
            callees,
            isa: host().map_err(Unavailable)?,
            addresses: program.functions.map(|_| AtomicUsize::new(0)),
            compiled: program.functions.map(|_| Once::new()),
            ready: program.functions.map(|_| OnceLock::new()),
            handler: handler as usize,
            trampoline: 0,
            modules: Mutex::default(),
        };
        code.trampoline = code.compile_trampoline().map_err(Unavailable)?;
        let refusal = code.compile_refusal().map_err(Unavailable)?;
        code.addresses = program.functions.map(|_| AtomicUsize::new(refusal));
        Ok(code)
    }

    /// The address of a function that is ready to run.
    pub fn address(&self, function: FunctionId) -> usize {
        *self.ready[function].get_or_init(|| {
            let mut seen = FxHashSet::from_iter([function]);
            let mut pending = vec![function];
            while let Some(id) = pending.pop() {
                self.compiled[id].call_once(|| self.compile(id));
                pending.extend(self.callees[id].iter().filter(|&&callee| seen.insert(callee)));
            }
            self.addresses[function].load(Ordering::Acquire)
        })
    }

    /// Calls a function.
    ///
    /// # Safety
    /// `context` must have this code's layout, its object table must name only live memory, and its
    /// `EXECUTION` word must hold the address of the run, which nothing else uses meanwhile. The
    /// thread's stack must reach well below its `STACK_LIMIT` word.
    pub unsafe fn call(&self, function: FunctionId, context: &Context) {
        let address = self.address(function);
        // SAFETY: every address in the table is that of a function of this type, and lives as
        // long as `self`.
        let code =
            unsafe { std::mem::transmute::<usize, extern "C" fn(*const Cell<u64>)>(address) };
        code(context.address());
    }

    /// A function that is beyond Cranelift's limits keeps the refusal as its code.
    fn compile(&self, id: FunctionId) {
        let body = &self.program.functions[id].body;
        let linkage = Linkage {
            program: self.program,
            rules: self.rules,
            points: &self.points,
            layout: self.layout,
            convention: self.isa.default_call_conv(),
            addresses: &self.addresses,
            handler: self.handler,
            trampoline: self.trampoline,
        };
        let signature = signature(linkage.convention, 1);
        if let Ok(address) =
            self.define(signature, |builder| translate(&linkage, id, body, builder))
        {
            self.addresses[id].store(address, Ordering::Release);
        }
    }

    fn compile_trampoline(&self) -> Result<usize, String> {
        self.wrap_handler(signature(CallConv::PreserveAll, 3), |_, _| {})
    }

    /// Code that ends the run as exhausted. It stands for each function that has none.
    fn compile_refusal(&self) -> Result<usize, String> {
        self.wrap_handler(signature(self.isa.default_call_conv(), 1), |builder, arguments| {
            let request = builder.ins().iconst(types::I64, Request::Exhaust.encode() as i64);
            arguments.extend([request, request]);
        })
    }

    /// A function that passes its arguments, and those that `complete` adds, to the handler.
    fn wrap_handler(
        &self,
        own: Signature,
        complete: impl FnOnce(&mut FunctionBuilder<'_>, &mut Vec<ir::Value>),
    ) -> Result<usize, String> {
        self.define(own, |builder| {
            let block = builder.create_block();
            builder.append_block_params_for_function_params(block);
            builder.switch_to_block(block);
            let mut arguments = builder.block_params(block).to_vec();
            complete(builder, &mut arguments);
            let signature = builder.import_signature(signature(self.isa.default_call_conv(), 3));
            let callee = builder.ins().iconst(types::I64, self.handler as i64);
            builder.ins().call_indirect(signature, callee, &arguments);
            builder.ins().return_(&[]);
        })
    }

    /// Each function has a module of its own, so that threads can compile side by side.
    fn define(
        &self,
        signature: Signature,
        build: impl FnOnce(&mut FunctionBuilder<'_>),
    ) -> Result<usize, String> {
        let mut module =
            JITModule::new(JITBuilder::with_isa(self.isa.clone(), default_libcall_names()));
        let id = module.declare_anonymous_function(&signature).map_err(|it| it.to_string())?;
        let function = ir::Function::with_name_signature(Default::default(), signature);
        let mut context = cranelift_codegen::Context::for_function(function);
        let mut scratch = FunctionBuilderContext::new();
        let mut builder = FunctionBuilder::new(&mut context.func, &mut scratch);
        build(&mut builder);
        builder.seal_all_blocks();
        builder.finalize(self.isa.frontend_config());
        module.define_function(id, &mut context).map_err(|it| it.to_string())?;
        module.finalize_definitions().map_err(|it| it.to_string())?;
        let address = module.get_finalized_function(id) as usize;
        self.modules.lock().unwrap_or_else(PoisonError::into_inner).push(module);
        Ok(address)
    }
}

impl Drop for Code<'_> {
    fn drop(&mut self) {
        for module in self.modules.get_mut().unwrap_or_else(PoisonError::into_inner).drain(..) {
            // SAFETY: code runs only inside `Code::call`, which borrows `self`.
            unsafe { module.free_memory() };
        }
    }
}

fn host() -> Result<OwnedTargetIsa, String> {
    if cfg!(not(all(target_pointer_width = "64", target_endian = "little"))) {
        return Err("this machine is not little-endian with 64 bits".to_owned());
    }
    let mut flags = settings::builder();
    let choices = [
        ("opt_level", "none"),
        ("enable_verifier", "false"),
        ("unwind_info", "false"),
        ("enable_probestack", "true"),
        ("probestack_strategy", "inline"),
    ];
    for (name, value) in choices {
        flags.set(name, value).map_err(|error| error.to_string())?;
    }
    cranelift_native::builder()?.finish(settings::Flags::new(flags)).map_err(|it| it.to_string())
}
