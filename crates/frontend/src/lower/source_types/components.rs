//! The names in Fortran's derived types. flang leaves them out of its debug information, but writes
//! them into the tables that its run-time library reads.

use crate::llvm::{Lexer, Record};
use crate::lower::Linker;

/// The scope and the name of a derived type: `_QMsoilTcolumn` is `column` of the module `soil`.
pub(super) fn derived_type(record: &Record) -> Option<(&str, &str)> {
    record.name.rsplit_once('T').filter(|(scope, _)| scope.starts_with("_Q"))
}

impl Linker<'_> {
    /// The names of a derived type's components, in order.
    pub(super) fn component_names(&self, record: &Record) -> Option<Vec<String>> {
        let (scope, name) = derived_type(record)?;
        let &(unit, table) = self.symbols.exported.get(&*format!("{scope}E.c.{name}"))?;
        let symbols = Lexer::new(self.module(unit).item_text(table)).globals();
        let names: Vec<String> =
            symbols.filter_map(|it| Some(it.split_once("E.n.")?.1.into())).collect();
        (names.len() == record.fields.len()).then_some(names)
    }
}
