//! The calls that read or set the rounding mode, and the rest of the floating-point environment.

use floatproof_program::{IntPredicate, Type, ValueId};

use crate::Mark;
use crate::llvm::{Call, Operation, Term};
use crate::lower::Scalars;
use crate::lower::body::Lowering;
use crate::lower::environment::CHANGE;
use crate::processor::Processor;

/// The beginnings of the functions and intrinsics that write the processor's control register.
const SETTERS: &str = "fesetenv feupdateenv fesetmode _controlfp _control87 llvm.set.rounding \
    llvm.set.fp llvm.reset.fp llvm.x86.sse.ldmxcsr llvm.x86.fxrstor llvm.x86.xrstor \
    llvm.aarch64.set.fpcr llvm.arm.set.fpscr llvm.write_register";
/// Words by which assembly does so, on x86, Arm and RISC-V.
const SETTING_WORDS: &str = "ldmxcsr fldcw fldenv rstor finit fninit fpcr fpscr fcsr fsrm frm";

/// Whether a function or an intrinsic other than `fesetround` sets the environment.
pub(super) fn is_setter(name: &str) -> bool {
    SETTERS.split(' ').any(|start| name.starts_with(start))
}

impl Lowering<'_, '_> {
    /// Whether a call of a function without a body, or some assembly, may change the environment.
    pub fn changes_environment(&self, call: &Call<'_>) -> bool {
        match (call.symbol(), &call.callee.term) {
            (Some("fesetenv" | "feupdateenv"), _) if self.restores_environment(call) => false,
            (Some("fesetround"), _) => self.rounding_code().is_none(),
            (Some(name), _) => is_setter(name),
            (None, Term::Assembly(text, _)) => {
                let text = text.to_ascii_lowercase();
                SETTING_WORDS.split(' ').any(|word| text.contains(word))
            }
            (None, _) => false,
        }
    }

    /// Whether the argument is a local that only `fenv.h`'s functions touch. It then holds a state
    /// that this run has been in, and the first change has ended what is modelled of the run.
    fn restores_environment(&self, call: &Call<'_>) -> bool {
        let Some(&Term::Local(name)) = call.arguments.first().map(|it| &it.term) else {
            return false;
        };
        let is_local = self.locals.get(name).is_some_and(|it| self.slots.contains_key(&it[0]));
        let statements = self.source.iter().flat_map(|block| &block.statements);
        let mut uses = statements.filter(|it| it.locals().any(|local| local == name));
        is_local
            && uses.all(|statement| match &statement.operation {
                Operation::Declare(..) => true,
                Operation::Call(call) => matches!(
                    call.symbol(),
                    Some("fegetenv" | "feholdexcept" | "fesetenv" | "feupdateenv")
                ),
                _ => false,
            })
    }

    /// Stands in for a call for which [`Self::changes_environment`] holds.
    pub fn change_environment(&mut self, results: &[Type]) -> Scalars {
        // The code after it must stay in the body, or its checks would vanish.
        let changes = self.unsupported(CHANGE, &[Type::BOOL])[0];
        self.change_environment_if(changes);
        self.zeros(results)
    }

    /// What `fegetround` returns.
    pub fn rounding_code(&self) -> Option<u64> {
        let processor = Processor::of(&self.linker.program.target.triple);
        processor.rounding_code(self.linker.options.rounding)
    }

    /// `fesetround`, which changes nothing if it is given the current mode.
    pub fn set_rounding(&mut self, mode: ValueId) -> Option<()> {
        let current = self.rounding_code()?;
        self.mark(Mark::SetRounding(current));
        let current = self.code.int(self.code.width(mode)?, current.into());
        let differs = self.code.compare(IntPredicate::NotEqual, mode, current);
        self.change_environment_if(differs);
        Some(())
    }

    fn change_environment_if(&mut self, condition: ValueId) {
        let flag = self.linker.environment_flag(self.id);
        self.code.change_environment_if(condition, flag);
    }
}
