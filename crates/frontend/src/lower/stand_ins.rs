//! The written bodies that stand in for library functions.

use floatproof_environment::library::{Written, written};
use floatproof_program::{FunctionId, Type};

use super::Linker;
use super::copies::Origin;
use super::symbols::Placed;
use crate::llvm::Linkage;
use crate::names::demangled;

impl<'u> Linker<'u> {
    /// The definition of a body, if it fits a call with these types. A function with other types
    /// only shares the library's name.
    pub fn written_body(
        &self,
        body: &Written,
        arguments: &[Type],
        results: &[Type],
    ) -> Option<Placed<'u>> {
        let mut built_in = self.symbols.units.enumerated().filter(|(_, it)| it.is_built_in());
        let placed = built_in.find_map(|(id, unit)| {
            let item = unit.module.item(&body.name)?;
            (item.linkage == Linkage::Internal).then_some((id, item))
        })?;
        let (parameters, own_results) = self.signature(placed)?;
        let fits =
            arguments == parameters || body.ignores_more && arguments.starts_with(&parameters);
        (fits && results == own_results).then_some(placed)
    }

    /// The function that runs a body for the library's `symbol`: a copy, if the call has a place.
    pub fn stand_in(
        &mut self,
        body: Placed<'u>,
        symbol: &str,
        origin: Option<Origin>,
    ) -> FunctionId {
        let id = match origin {
            Some(origin) => self.copy(body, origin),
            None => self.function(body.0, body.1),
        };
        let plain = ["__isoc99_", "__isoc23_"].iter().find_map(|it| symbol.strip_prefix(it));
        self.program.functions[id].name = demangled(plain.unwrap_or(symbol));
        self.additions.stand_ins.insert(id);
        id
    }

    /// What the address of a function without a definition leads to, if it has a body.
    pub(super) fn stand_in_by_address(&mut self, declared: Placed<'u>) -> Option<FunctionId> {
        let symbol = &declared.1.name;
        let body = written(symbol, None).filter(|_| declared.1.linkage == Linkage::Declared)?;
        let (parameters, results) = self.signature(declared)?;
        let placed = self.written_body(&body, &parameters, &results)?;
        let caller = self.stand_in(placed, symbol, None);
        if let Some(position) = self.items.user {
            self.copies.origins.entry(caller).or_insert(Origin { caller, position });
        }
        Some(caller)
    }

    fn signature(&self, (unit, item): Placed<'u>) -> Option<(Vec<Type>, Vec<Type>)> {
        let header = self.module(unit).header(item)?;
        Some((
            self.flatten(header.parameters.iter().map(|it| &it.ty)),
            self.flatten([&header.result]),
        ))
    }
}
