//! The intrinsics and the assembly that may change the rounding mode or flushing.

use floatproof_environment::library::saves_or_restores_mode;

use super::Lowering;
use crate::llvm::{Call, Operation, Term};
use crate::modes::may_set_mode;

/// The beginnings of the intrinsics that write the processor's control register.
const SETTERS: &str = "llvm.set.rounding llvm.set.fp llvm.reset.fp llvm.x86.sse.ldmxcsr \
    llvm.x86.fxrstor llvm.x86.xrstor llvm.aarch64.set.fpcr llvm.arm.set.fpscr llvm.write_register";

pub(super) fn sets_mode(call: &Call<'_>) -> bool {
    match (call.symbol(), &call.callee.term) {
        (Some(name), _) => SETTERS.split(' ').any(|start| name.starts_with(start)),
        (None, Term::Assembly(text, _)) => may_set_mode(text),
        (None, _) => false,
    }
}

impl Lowering<'_, '_> {
    /// Whether the first argument is a local that only the functions of `fenv.h` touch.
    pub fn is_on_saved_mode(&self, call: &Call<'_>) -> bool {
        let Some(&Term::Local(name)) = call.arguments.first().map(|it| &it.term) else {
            return false;
        };
        let is_local =
            self.locals.get(name).is_some_and(|it| it.iter().all(|it| self.slots.contains_key(it)));
        let statements = self.source.iter().flat_map(|block| &block.statements);
        let mut uses = statements.filter(|it| it.locals().any(|local| local == name));
        is_local
            && call.symbol().is_some_and(saves_or_restores_mode)
            && uses.all(|statement| {
                matches!(statement.operation, Operation::Declare(..))
                    || statement.callee().is_some_and(saves_or_restores_mode)
            })
    }
}
