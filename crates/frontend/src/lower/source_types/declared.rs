//! The source types of stubs.

use floatproof_program::{FunctionId, Passing, Shape, SourceParameter};

use crate::debug_info::underlying;
use crate::llvm::{Node, Ty};
use crate::lower::Linker;
use crate::lower::symbols::Placed;

impl<'u> Linker<'u> {
    /// Gives a stub its declared result and, if each is one scalar, its parameters.
    pub fn describe_stub(&mut self, id: FunctionId, (home, item): Placed<'u>) -> Option<()> {
        let (unit, node) = self.symbols.declared_type(&item.name)?;
        let types = underlying(node)?.list("types");
        let (result, declared) = types.split_first()?;
        self.program.functions[id].source_result = result.map(|node| self.source_type(unit, node));
        let header = self.module(home).header(item)?;
        let skipped = header.parameters.iter().take_while(|it| it.holds_result).count();
        let declared: Vec<Node<'u>> = declared.iter().copied().flatten().collect();
        let passed = &header.parameters[skipped..];
        let in_step = passed.len() == declared.len()
            && passed.iter().all(|it| it.ty.scalar().is_some())
            && self.program.functions[id].parameters.len() >= header.parameters.len();
        for (index, node) in declared.into_iter().enumerate().filter(|_| in_step) {
            let source_type = self.source_type(unit, node);
            let is_pointer =
                matches!(self.program.source_types[source_type].shape, Shape::Pointer { .. });
            let passing = match passed[index].ty {
                Ty::Pointer if !is_pointer => Passing::Indirect(skipped + index),
                _ => Passing::Direct(vec![(skipped + index, 0)]),
            };
            let parameter =
                SourceParameter { name: format!("argument{}", index + 1), source_type, passing };
            self.program.functions[id].source_parameters.push(parameter);
        }
        Some(())
    }
}
