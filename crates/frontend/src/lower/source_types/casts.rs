//! The types that no declaration of a variable names, but that decide what may overlap.

use floatproof_program::{Field, Shape, UnitId};
use rustc_hash::FxHashSet;

use crate::Language;
use crate::debug_info::{tag, underlying};
use crate::llvm::Node;
use crate::lower::Linker;

impl<'u> Linker<'u> {
    /// Adds the types that a subprogram's unit casts to. One may contain what a parameter leads to.
    pub fn add_cast_types(&mut self, unit: UnitId, subprogram: Node<'u>) {
        if self.symbols.units[unit].recipe.language.is_clangs()
            && self.tables.with_casts.insert(unit)
        {
            let retained = subprogram.link("unit").map(|it| it.list("retainedTypes"));
            for node in retained.into_iter().flatten().flatten() {
                let target = underlying(node).filter(|&it| tag(it) == "pointer_type");
                let target = target.and_then(|it| it.link("baseType")).unwrap_or(node);
                let target = underlying(target).filter(|it| it.class == "DICompositeType");
                target.into_iter().for_each(|it| _ = self.source_type(unit, it));
            }
        }
    }

    /// A member without a size that stands for what a struct holds beyond its listed members: a
    /// virtual base, or a cell or a raw pointer in Rust's variants or behind an erased pointer.
    pub(super) fn unlisted_member(&mut self, unit: UnitId, node: Node<'u>) -> Option<Field> {
        let mut elements = node.list("elements").into_iter().flatten();
        let (name, shape) = if self.symbols.units[unit].recipe.language == Language::Rust {
            let hides = node.name().starts_with("PhantomData<")
                || elements.any(|it| tag(it) == "variant_part");
            (hides && leads_to_shared(node))
                .then(|| ("UnsafeCell<()>", Shape::Struct(Vec::new())))?
        } else {
            let is_virtual =
                |it: Node<'_>| tag(it) == "inheritance" && it.has_flag("DIFlagVirtual");
            elements.any(is_virtual).then_some(("", Shape::Opaque))?
        };
        let source_type = self.intern_type(name.to_owned(), 0, shape);
        Some(Field { name: String::new(), source_type, bit_offset: 0, bit_width: None })
    }
}

/// Whether a type of Rust mentions a cell, or a raw pointer other than an owner's or a slice's.
fn leads_to_shared(root: Node<'_>) -> bool {
    let (mut pending, mut seen) = (vec![root], FxHashSet::default());
    while let Some(node) = pending.pop() {
        if !seen.insert(node.id) {
            continue;
        }
        let name = node.name();
        if name.starts_with("UnsafeCell<") || name.starts_with('*') {
            return true;
        }
        let parameters = node.list("templateParams").into_iter().flatten();
        pending.extend(parameters.filter_map(|it| it.link("type")).chain(node.link("baseType")));
        let elements = node.list("elements").into_iter().flatten();
        if name.starts_with('&') {
            pending.extend(elements.filter_map(|it| it.link("baseType")?.link("baseType")));
        } else if !name.starts_with("Unique<") {
            pending.extend(elements);
        }
    }
    false
}
