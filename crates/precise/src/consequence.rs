//! A witness, run on to the end of its call.

use floatproof_program::interpreter::{
    Arithmetic, Ending, Evaluated, Interpreter, Limits, Pointer, Run, Scalar, evaluate,
};
use floatproof_program::{Check, Input, Kind, Op, Rules, Type};

use crate::outputs::{Output, Stores};

/// What comes of an exception when, as in compiled code, it does not end the run.
pub struct Consequence {
    /// The exception.
    pub check: Check,
    /// The whole run.
    pub run: Run,
    /// Where the bad value leaves the program, the most visible place first, and as what.
    pub spoiled: Vec<(Output, Scalar)>,
}

impl Consequence {
    /// Follows the bad value of a check that `input` raises.
    pub fn of(interpreter: &Interpreter<'_>, input: &Input, check: Check) -> Self {
        Self::within(interpreter, input, check, Limits::default())
    }

    /// The same, for choosing among witnesses. It gives up soon on a run that goes on and on.
    pub fn quick(interpreter: &Interpreter<'_>, input: &Input, check: Check) -> Self {
        Self::within(interpreter, input, check, Limits { following: 8_000, ..Limits::default() })
    }

    fn within(interpreter: &Interpreter<'_>, input: &Input, check: Check, limits: Limits) -> Self {
        let mut rounded = Rounded { rules: interpreter.rules(), stores: Stores::default() };
        let run = interpreter.follow(input, check, limits, &mut rounded);
        let mut spoiled = Vec::new();
        if run.ending == Ending::Returned {
            let returned = run.spoiled_results.iter().map(|&index| Output::Returned(index));
            spoiled.extend(returned.filter_map(|it| Some((it, it.read(&run)?))));
        }
        // After a throw the caller has an error, and does not go by what was stored.
        let lasting = rounded.stores.lasting().into_iter().filter(|_| run.ending != Ending::Exited);
        spoiled.extend(lasting.filter_map(|(address, ty)| {
            Some((Output::Memory(address, ty), run.load_spoiled(address, ty)?))
        }));
        spoiled.extend(run.handed_out.map(|(to, value)| (Output::Given(to), value)));
        Self { check, run, spoiled }
    }

    /// Whether a caller would notice. A broken promise is a wrong result in itself.
    pub fn escapes(&self) -> bool {
        !self.spoiled.is_empty() || matches!(self.check.kind, Kind::Assert | Kind::Contract)
    }
}

/// The program's own arithmetic, with a record of its stores.
struct Rounded<'r> {
    rules: &'r Rules,
    stores: Stores,
}

impl Arithmetic for Rounded<'_> {
    fn evaluate(&mut self, op: &Op, operands: &[Scalar], ty: Type) -> Option<Evaluated> {
        evaluate(op, operands, ty, self.rules)
    }

    fn store(&mut self, to: Pointer, value: Scalar) {
        self.stores.store(to, value.ty());
    }

    fn copy(&mut self, to: Pointer, from: Pointer, length: u64) {
        self.stores.copy(to, from, length);
    }
}
