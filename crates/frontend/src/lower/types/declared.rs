//! The source types of stubs, and of globals that are only declared.

use floatproof_program::{FunctionId, Passing, Shape, SourceParameter, Type};

use super::underlying;
use crate::UnitId;
use crate::llvm::{Node, Ty};
use crate::lower::link::{Linker, Placed};

impl<'u> Linker<'u> {
    /// The declared type of a symbol without a definition, and the unit that describes it.
    pub fn declared_type(&self, symbol: &str) -> Option<(UnitId, Node<'u>)> {
        let &(unit, pointer) = self.declared_types.get(symbol)?;
        Some((unit, pointer.link("baseType")?))
    }

    /// Gives a stub its declared result and, if each is one scalar, its parameters.
    pub fn describe_stub(&mut self, id: FunctionId, (home, item): Placed<'u>) -> Option<()> {
        let (unit, node) = self.declared_type(&item.name)?;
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

    /// A stub's parameters and its `result`. The indices count its parameters, then its results.
    pub fn stub_variables(&mut self, id: FunctionId) -> Vec<SourceParameter> {
        let stub = &self.program.functions[id];
        let (mut variables, first, declared) =
            (stub.source_parameters.clone(), stub.parameters.len(), stub.source_result);
        let types = stub.results.iter().map(|&ty| match ty {
            Type::Int(width) => Ty::Int(width.into()),
            Type::Float(format) => Ty::Float(format),
            Type::Pointer => Ty::Pointer,
        });
        let (types, layout): (Vec<Ty>, _) = (types.collect(), &self.module(UnitId(0)).layout);
        let offsets = layout.scalars(&layout.record("", types.clone(), false)).unwrap_or_default();
        let passing = match offsets[..] {
            [] => Passing::Indirect(0),
            _ => {
                Passing::Direct((first..).zip(offsets.iter().map(|&(offset, _)| offset)).collect())
            }
        };
        let source_type = match &types[..] {
            [only] if declared.is_none() => Some(self.inferred_type(only)),
            [] if stub.parameters.first() != Some(&Type::Pointer) => None,
            _ => declared,
        };
        variables.extend(source_type.map(|source_type| SourceParameter {
            name: "result".to_owned(),
            source_type,
            passing,
        }));
        variables
    }
}
