//! The library functions that are stubs with a known range.

use floatproof_program::Program;

use crate::{Assumption, Subject};

/// What the standards promise of the results of those stubs of a program that are the C library's.
pub(crate) fn contracts(program: &Program) -> Vec<Assumption> {
    let stubs = program.functions.iter().filter(|function| function.is_stub());
    let contracts = stubs.filter_map(|stub| {
        let expression = match stub.symbol.as_str() {
            "drand48" | "erand48" => "result == 0 || result >= 0x1p-48 && result < 1",
            "fread" => "result <= argument3",
            _ => return None,
        };
        let subject = Subject::Stub(stub.symbol.clone());
        Some(Assumption { subject, expression: expression.to_owned() })
    });
    contracts.collect()
}
