//! The conditions that the configuration and `--trust` accept.

use std::ops::Range;

use floatproof_environment::Acceptance;
use floatproof_program::ConditionClass;
use toml::{Spanned, Value};

use super::file::Config;
use crate::conditions::program_class;
use crate::options::Code;

/// The key of a function's table that lists its separate parameters.
pub(super) const SEPARATE: &str = "separate";

/// Some conditions that the user accepts.
pub(crate) struct UserAcceptance {
    pub acceptance: Acceptance,
    /// Where the configuration has it, if it has a name in it.
    pub(super) span: Option<Range<usize>>,
}

/// The names in a string or in a list of strings.
pub(super) fn strings(value: &Value) -> Option<Vec<&str>> {
    let items = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    items.iter().map(Value::as_str).collect()
}

impl Config {
    /// All that the file accepts, and the classes that `code` trusts.
    pub(crate) fn acceptances(&self, code: &Code) -> Vec<UserAcceptance> {
        let unnamed = |acceptance| UserAcceptance { acceptance, span: None };
        let classes = code.trust.iter().map(|&class| Acceptance::Class(program_class(class)));
        let mut all: Vec<UserAcceptance> = classes.map(unnamed).collect();
        for (function, table) in &self.content.functions {
            let Some((key, value)) = table.get_key_value(SEPARATE) else { continue };
            all.extend(strings(value).into_iter().flatten().map(|parameter| {
                let (function, parameter) = (function.get_ref().clone(), parameter.into());
                let acceptance = Acceptance::Separate { function, parameter };
                UserAcceptance { acceptance, span: Some(key.span()) }
            }));
        }
        for table in &self.content.accept {
            all.extend(named(&table.separate, Acceptance::SeparateGlobal));
            all.extend(named(&table.owned, Acceptance::Owned));
            all.extend(named(&table.stubs, |name| Acceptance::Stub(Some(name))));
            all.extend(table.function_pointers.then(|| unnamed(Acceptance::Stub(None))));
            all.extend(table.strict.then(|| unnamed(Acceptance::Class(ConditionClass::Strict))));
        }
        all
    }
}

fn named(
    names: &[Spanned<String>],
    acceptance: fn(String) -> Acceptance,
) -> impl Iterator<Item = UserAcceptance> {
    names.iter().map(move |name| UserAcceptance {
        acceptance: acceptance(name.get_ref().clone()),
        span: Some(name.span()),
    })
}
