//! The calls that read or set the rounding mode, and the rest of the floating-point environment.

use floatproof_program::{IntPredicate, Op, Scalars, Type, ValueId};

use super::expansion::{Expansion, Linking};
use crate::additions::Hidden;
use crate::{Mark, mode_changes};

/// Whether a function other than `fesetround` writes the processor's control register.
pub(super) fn is_setter(name: &str) -> bool {
    let setters = ["fesetenv", "feupdateenv", "fesetmode", "_controlfp", "_control87"];
    setters.iter().any(|start| name.starts_with(start))
}

/// Whether a function saves the floating-point environment in its argument, or restores it from there.
pub fn saves_or_restores_mode(name: &str) -> bool {
    matches!(name, "fegetenv" | "feholdexcept" | "fesetenv" | "feupdateenv")
}

impl<L: Linking> Expansion<'_, L> {
    /// Stands in for code that may change the rounding mode or flushing.
    pub fn change_mode(&mut self, results: &[Type]) -> Scalars {
        self.linker.mark(Mark::Unsupported);
        // The code after it must stay in the body, or its checks would vanish.
        let changes = self.code.emit(Op::Unsupported(mode_changes::CHANGE.into()), Type::BOOL);
        self.change_mode_if(changes);
        self.code.zeros(results)
    }

    /// What `fegetround` returns.
    pub(super) fn rounding_code(&mut self) -> Option<u64> {
        let (program, additions) = self.linker.program();
        program.target.processor().rounding_code(additions.rounding)
    }

    /// `fesetround`, which changes nothing if it is given the current mode.
    pub(super) fn set_rounding(&mut self, mode: ValueId, current: u64) -> Option<()> {
        self.linker.mark(Mark::SetRounding(current));
        let current = self.code.int(self.code.width(mode)?, current.into());
        let differs = self.code.compare(IntPredicate::NotEqual, mode, current);
        self.change_mode_if(differs);
        Some(())
    }

    fn change_mode_if(&mut self, condition: ValueId) {
        let function = self.linker.function();
        let (program, additions) = self.linker.program();
        additions.mode_setters.insert(function);
        mode_changes::change_if(
            self.code,
            condition,
            additions.variable(program, Hidden::ModeChanged),
        );
    }
}
