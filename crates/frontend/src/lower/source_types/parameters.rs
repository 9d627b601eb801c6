//! Matching a function's source parameters with the scalars that its callers pass.

use floatproof_program::{FunctionId, Passing, Shape, SourceParameter, SourceTypeId, Type, UnitId};

use crate::Language;
use crate::llvm::{BasicBlock, Header, Node, Operand, Operation, Parameter, Term, Ty};
use crate::lower::Linker;
use crate::lower::symbols::Placed;

/// The parameters in a header that one source parameter became.
struct Group<'h, 'u> {
    name: &'u str,
    /// Each with the index of its first scalar.
    parts: Vec<(usize, &'h Parameter<'u>)>,
}

/// What debug information says of one parameter.
struct Declared<'u> {
    name: String,
    ty: Option<Node<'u>>,
    /// The local that holds its address.
    address: &'u str,
}

impl<'u> Linker<'u> {
    pub fn describe_parameters(
        &mut self,
        id: FunctionId,
        (unit, item): Placed<'u>,
        header: &Header<'u>,
        blocks: &[BasicBlock<'u>],
    ) {
        let subprogram = self.module(unit).subprogram(item);
        let types = subprogram.and_then(|node| node.link("type")).map(|ty| ty.list("types"));
        let result = types.and_then(|types| *types.first()?);
        let result = result.filter(|node| node.name() != "void");
        self.program.functions[id].source_result = result.map(|node| self.source_type(unit, node));
        let declared = subprogram.map(|node| self.declared(unit, node, blocks)).unwrap_or_default();
        let language = self.symbols.units[unit].recipe.language;
        let mut groups = self.groups(header);
        if language == Language::Rust && groups.len() > declared.len() {
            groups = self.paired(groups, &declared);
        }
        // Empty structs are not passed at all, and Fortran adds the lengths of strings.
        let in_step = groups.len() == declared.len();
        for (index, group) in groups.iter().enumerate() {
            let by_name =
                || declared.iter().find(|it| it.name == group.name || it.address == group.name);
            let variable = if in_step { declared.get(index) } else { by_name() };
            let source_type = match variable.and_then(|variable| variable.ty) {
                Some(node) if language == Language::Fortran => {
                    self.fortran_type(unit, node, group.name, blocks)
                }
                Some(node) => self.source_type(unit, node),
                None => self.inferred_type(&group.parts[0].1.ty),
            };
            let name = variable.map_or(group.name, |variable| &variable.name);
            let named = name.starts_with(|first: char| !first.is_ascii_digit());
            let name = if named { name.to_owned() } else { format!("argument{}", index + 1) };
            let passing = self.passing(group, variable, source_type);
            let parameter = SourceParameter { name, source_type, passing };
            self.program.functions[id].source_parameters.push(parameter);
        }
    }

    fn declared(
        &self,
        unit: UnitId,
        subprogram: Node<'u>,
        blocks: &[BasicBlock<'u>],
    ) -> Vec<Declared<'u>> {
        let statements = blocks.iter().flat_map(|block| &block.statements);
        let mut found: Vec<(u32, Declared<'u>)> = statements
            .filter_map(|statement| {
                let Operation::Declare(address, variable) = &statement.operation else {
                    return None;
                };
                let variable = self.module(unit).node(*variable)?;
                let number = variable.number("arg")?;
                let address = if let Term::Local(name) = address { *name } else { "" };
                let declared =
                    Declared { name: variable.name(), ty: variable.link("type"), address };
                (variable.link("scope")?.id == subprogram.id).then_some((number, declared))
            })
            .collect();
        found.sort_by_key(|(number, _)| *number);
        found.dedup_by_key(|(number, _)| *number);
        found.into_iter().map(|(_, declared)| declared).collect()
    }

    /// Compilers name the parts of one value `x.coerce0` and `x.coerce1`, or `x.0` and `x.1`.
    fn groups<'h>(&self, header: &'h Header<'u>) -> Vec<Group<'h, 'u>> {
        let (mut groups, mut index) = (Vec::<Group<'h, 'u>>::new(), 0);
        for parameter in &header.parameters {
            let name = parameter.name.split('.').next().unwrap_or_default();
            match groups.last_mut() {
                _ if parameter.holds_result => {}
                Some(group) if group.name == name && name != parameter.name && !name.is_empty() => {
                    group.parts.push((index, parameter));
                }
                _ => groups.push(Group { name, parts: vec![(index, parameter)] }),
            }
            index += self.flatten([&parameter.ty]).len();
        }
        groups
    }

    /// Rust passes a slice or a small struct as two scalars, which it does not always name.
    fn paired<'h>(
        &self,
        groups: Vec<Group<'h, 'u>>,
        declared: &[Declared<'u>],
    ) -> Vec<Group<'h, 'u>> {
        let layout = &self.module(UnitId(0)).layout;
        let (mut singles, mut paired) = (groups.into_iter(), Vec::new());
        for variable in declared {
            let size = variable.ty.and_then(|ty| self.declared_size(ty, 0)).unwrap_or(0);
            let Some(mut group) = (size > 0).then(|| singles.next()).flatten() else { continue };
            if let [(_, part)] = group.parts[..]
                && layout.size(&part.ty) < size
                && size <= 16
                && variable.address != part.name
            {
                group.parts.extend(singles.next().into_iter().flat_map(|second| second.parts));
            }
            paired.push(group);
        }
        paired.extend(singles);
        paired
    }

    /// flang describes neither derived types nor the descriptors of arrays whose shape is assumed, so
    /// those are read off the way in which the code uses the parameter.
    fn fortran_type(
        &mut self,
        unit: UnitId,
        node: Node<'u>,
        name: &str,
        blocks: &[BasicBlock<'u>],
    ) -> SourceTypeId {
        let declared = self.source_type(unit, node);
        let mut statements = blocks.iter().flat_map(|block| &block.statements);
        let record = statements.find_map(|statement| match &statement.operation {
            Operation::Address(
                ty @ Ty::Record(record),
                Operand { term: Term::Local(base), .. },
                _,
            ) if *base == name => Some((ty, record)),
            _ => None,
        });
        match (record, self.program.source_types[declared].shape.clone()) {
            (_, Shape::Array(element, _)) if node.has_flag("dataLocation") => {
                self.descriptor_type(element, node.list("elements").len() as u64)
            }
            (Some((ty, record)), Shape::Int(_)) if !record.name.is_empty() => {
                self.inferred_type(ty)
            }
            (Some((ty, record)), Shape::Array(..)) if !record.name.is_empty() => {
                let element = self.inferred_type(ty);
                self.intern_type(String::new(), 0, Shape::Array(element, None))
            }
            _ => declared,
        }
    }

    fn passing(
        &self,
        group: &Group<'_, 'u>,
        variable: Option<&Declared<'u>>,
        source_type: SourceTypeId,
    ) -> Passing {
        let layout = &self.module(UnitId(0)).layout;
        let source_type = &self.program.source_types[source_type];
        if let [(index, part)] = group.parts[..]
            && part.ty.scalar() == Some(Type::Pointer)
        {
            let wraps_pointer = matches!(source_type.shape, Shape::Struct(_) | Shape::Union(_))
                && source_type.size == u64::from(layout.pointer_bytes);
            let is_pointer = wraps_pointer || matches!(source_type.shape, Shape::Pointer { .. });
            if !is_pointer || variable.is_some_and(|variable| variable.address == part.name) {
                return Passing::Indirect(index);
            }
        }
        let types = group.parts.iter().map(|(_, part)| part.ty.clone()).collect();
        let together = layout.record("", types, false);
        let mut scalars = Vec::new();
        for (number, &(first, part)) in (0..).zip(&group.parts) {
            // x86-64 passes a struct in words of eight bytes.
            let least = if part.name.ends_with(".coerce1") { 8 } else { 0 };
            let start = layout.part(&together, number).map_or(0, |(offset, _)| offset).max(least);
            let offsets = layout.scalars(&part.ty).into_iter().flatten();
            scalars.extend((first..).zip(offsets.map(|(offset, _)| start.saturating_add(offset))));
        }
        Passing::Direct(scalars)
    }
}
