//! Source types, from debug information.

mod casts;
mod components;
mod declared;
mod inferred;
mod parameters;
mod records;

use floatproof_float::Format;
use floatproof_program::{Field, Shape, Signedness, SourceType, SourceTypeId, UnitId};

use super::Linker;
use crate::Language;
use crate::debug_info::{MAX_DEPTH, dimensions, is_wrapper, layers, tag, underlying};
use crate::llvm::Node;
use crate::spelling::spell;

impl<'u> Linker<'u> {
    /// The source type that a node of debug information describes.
    pub fn source_type(&mut self, unit: UnitId, node: Node<'u>) -> SourceTypeId {
        let id = self.reserve_type(unit, node);
        while let Some((id, node)) = self.tables.types.pending.pop() {
            if let Some(node) = self.module(unit).node(node).and_then(underlying) {
                self.program.source_types[id].shape = self.shape(unit, node);
                self.note_record(id, unit, node);
            }
        }
        id
    }

    fn reserve_type(&mut self, unit: UnitId, node: Node<'u>) -> SourceTypeId {
        let unqualified = layers(node).find(|&layer| !is_wrapper(layer) || tag(layer) == "typedef");
        let node = unqualified.unwrap_or(node);
        if let Some(&id) = self.tables.types.declared.get(&(unit, node.id)) {
            return id;
        }
        let nameless = tag(node) != "array_type" && node.class == "DICompositeType";
        let name = match nameless && node.name().is_empty() {
            true => String::new(),
            false => spell(Some(node), "", self.symbols.units[unit].recipe.language, 0),
        };
        let size = self.declared_size(node, 0).unwrap_or(0);
        let id = self.program.source_types.push(SourceType { name, size, shape: Shape::Opaque });
        self.tables.types.declared.insert((unit, node.id), id);
        self.tables.types.pending.push((id, node.id));
        id
    }

    pub fn declared_size(&self, node: Node<'_>, depth: usize) -> Option<u64> {
        let node = underlying(node).filter(|_| depth < MAX_DEPTH)?;
        match (node.number::<u64>("size"), tag(node)) {
            (Some(bits), _) => Some(bits / 8),
            (None, "pointer_type" | "reference_type" | "rvalue_reference_type") => {
                Some(self.program.target.pointer_bytes.into())
            }
            (None, "array_type") => {
                let element = self.declared_size(node.link("baseType")?, depth + 1)?;
                dimensions(node).into_iter().try_fold(element, |size, n| size.checked_mul(n?))
            }
            _ => None,
        }
    }

    fn shape(&mut self, unit: UnitId, node: Node<'u>) -> Shape {
        let base = node.link("baseType");
        match (node.class, tag(node)) {
            ("DIBasicType", _) => self.basic_shape(node).unwrap_or(Shape::Opaque),
            ("DISubroutineType", _) => Shape::Function,
            _ if node.has_flag("DIFlagFwdDecl") => Shape::Opaque,
            (_, kind @ ("pointer_type" | "reference_type" | "rvalue_reference_type")) => {
                let target = base.filter(|&base| underlying(base).is_some());
                let name = node.name();
                Shape::Pointer {
                    target: target.map(|target| self.reserve_type(unit, target)),
                    read_only: base.into_iter().flat_map(layers).any(|l| tag(l) == "const_type")
                        || name.starts_with('&') && !name.starts_with("&mut"),
                    nullable: kind == "pointer_type"
                        && !name.starts_with('&')
                        && !node.has_flag("DIFlagObjectPointer"),
                }
            }
            (_, "enumeration_type") => {
                let members = node.list("elements").into_iter().flatten();
                let values = members.filter_map(|one| Some((one.name(), one.number("value")?)));
                match base.and_then(underlying).and_then(|base| self.basic_shape(base)) {
                    Some(Shape::Int(signedness)) => Shape::Enum(signedness, values.collect()),
                    _ => Shape::Enum(Signedness::Signed, values.collect()),
                }
            }
            (_, "array_type") => self.array_shape(unit, node).unwrap_or(Shape::Opaque),
            (_, "structure_type" | "class_type") => Shape::Struct(self.fields(unit, node)),
            (_, "union_type") => Shape::Union(self.fields(unit, node)),
            _ => Shape::Opaque,
        }
    }

    fn basic_shape(&self, node: Node<'_>) -> Option<Shape> {
        let bits: u32 = node.number("size")?;
        let x87 = self.program.target.processor().is_x86() && !node.name().contains("128");
        let format = |bits| match bits {
            16 => Some(Format::BINARY16),
            32 => Some(Format::BINARY32),
            64 => Some(Format::BINARY64),
            80 | 96 | 128 if x87 => Some(Format::X87),
            128 => Some(Format::BINARY128),
            _ => None,
        };
        Some(match node.word("encoding").strip_prefix("DW_ATE_")? {
            "boolean" => Shape::Bool,
            "float" => Shape::Float(format(bits)?),
            "complex_float" => Shape::Complex(format(bits / 2)?),
            "signed" | "signed_char" => Shape::Int(Signedness::Signed),
            _ => Shape::Int(Signedness::Unsigned),
        })
    }

    fn array_shape(&mut self, unit: UnitId, node: Node<'u>) -> Option<Shape> {
        let mut element = self.reserve_type(unit, node.link("baseType")?);
        let mut lengths = dimensions(node);
        if self.symbols.units[unit].recipe.language == Language::Fortran {
            lengths.reverse();
        }
        let Some((&outer, inner)) = lengths.split_first() else {
            return Some(Shape::Array(element, None));
        };
        // Rows whose length varies are seen as one flat array.
        if inner.contains(&None) {
            return Some(Shape::Array(element, None));
        }
        for &length in inner.iter().rev() {
            let size = self.program.source_types[element].size.checked_mul(length?)?;
            element = self.intern_type(String::new(), size, Shape::Array(element, length));
        }
        Some(Shape::Array(element, outer))
    }

    fn fields(&mut self, unit: UnitId, node: Node<'u>) -> Vec<Field> {
        let unlisted = self.unlisted_member(unit, node);
        let members = node.list("elements").into_iter().flatten().filter(|&member| {
            matches!(tag(member), "member" | "inheritance")
                && !member.has_flag("DIFlagStaticMember")
                && !member.has_flag("DIFlagVirtual")
        });
        let fields = members.filter_map(|member| {
            Some(Field {
                name: member.name(),
                source_type: self.reserve_type(unit, member.link("baseType")?),
                bit_offset: member.number("offset").unwrap_or(0),
                bit_width: member.number("size").filter(|_| member.has_flag("DIFlagBitField")),
            })
        });
        unlisted.into_iter().chain(fields).collect()
    }

    fn intern_type(&mut self, name: String, size: u64, shape: Shape) -> SourceTypeId {
        let types = &mut self.program.source_types;
        let entry = self.tables.types.inferred.entry(SourceType { name, size, shape });
        *entry.or_insert_with_key(|ty| types.push(ty.clone()))
    }
}
