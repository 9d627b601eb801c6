//! Variables with static storage, and constants.

use floatproof_program::{Constant, Global, GlobalId, GlobalRole, Type, UnitId};

use super::Linker;
use super::symbols::Placed;
use crate::compile::MACRO_PREFIX;
use crate::debug_info::is_in_library;
use crate::llvm::{Item, Layout, Linkage, Operand, Operation, Term, Ty};
use crate::names::readable_name;

/// The byte offset that constant indices add, and each other index with its stride.
pub(crate) fn address_terms<'o, 'a>(
    layout: &Layout,
    element: &Ty,
    indices: &'o [Operand<'a>],
) -> Option<(i64, Vec<(&'o Operand<'a>, i64)>)> {
    let (mut ty, mut constant, mut scaled) = (element, 0_i64, Vec::new());
    for (depth, index) in indices.iter().enumerate() {
        match (ty, &index.term) {
            _ if depth == 0 => {}
            (Ty::Record(_), &Term::Int(field)) => {
                let (offset, part) = layout.part(ty, u64::try_from(field).ok()?)?;
                (ty, constant) = (part, constant.wrapping_add(offset as i64));
                continue;
            }
            (Ty::Array(_, element) | Ty::Vector(_, element), _) => ty = element,
            _ => return None,
        }
        let stride = layout.size(ty) as i64;
        match index.term {
            Term::Int(0) => {}
            _ if matches!(ty, Ty::Unknown) => return None,
            Term::Int(steps) => constant = constant.wrapping_add(stride.wrapping_mul(steps as i64)),
            _ => scaled.push((index, stride)),
        }
    }
    Some((constant, scaled))
}

/// flang writes the size of a type as the address after one such value at null.
fn size_of_type(layout: &Layout, expression: &Operation<'_>) -> Option<i64> {
    let Operation::Cast("ptrtoint", address, ..) = expression else { return None };
    let Term::Expression(address) = &address.term else { return None };
    let Operation::Address(element, base, indices) = &**address else { return None };
    let (bytes, scaled) = address_terms(layout, element, indices)?;
    (matches!(base.term, Term::Zero) && scaled.is_empty() && bytes >= 0).then_some(bytes)
}

/// Whether a variable is a static of an inline function, or its guard. The linker sees it, but no
/// code except that function's can name it.
fn is_local_static(item: &Item) -> bool {
    item.linkage != Linkage::Declared && ["_ZZ", "_ZGVZ"].iter().any(|it| item.name.starts_with(it))
}

/// Whether the start of a program leaves a section as it finds it, going by its name.
fn keeps_its_bytes(section: &str) -> bool {
    let name = section.to_ascii_lowercase().replace('_', "");
    ["noinit", "uninit", "persistent", "retained"].iter().any(|it| name.contains(it))
}

impl<'u> Linker<'u> {
    pub fn declare_global(&mut self, (unit, item): Placed<'u>) -> GlobalId {
        let module = self.module(unit);
        let variable = module.variable(item);
        let debug =
            variable.as_ref().and_then(|variable| module.node(variable.debug?)?.link("var"));
        let ty = variable.as_ref().map_or(&Ty::Unknown, |variable| &variable.ty);
        let size = Some(module.layout.size(ty));
        let own_type = debug.and_then(|node| Some((unit, node.link("type")?)));
        let global = Global {
            name: readable_name(self.symbols.units[unit], item, debug),
            symbol: item.name.clone(),
            unit: Some(unit),
            role: GlobalRole::Input,
            size: size.filter(|&size| size > 0 || item.linkage != Linkage::Declared),
            // A library's function may hand its static to callers that the program does not hold.
            external: item.linkage != Linkage::Internal
                && (!is_local_static(item) || debug.is_some_and(is_in_library))
                || module.has_external_alias(item),
            constant: variable.as_ref().is_some_and(|variable| variable.constant),
            initial: None,
            source_type: match own_type.or_else(|| self.symbols.declared_type(&item.name)) {
                Some((unit, node)) => Some(self.source_type(unit, node)),
                None => Some(self.inferred_type(ty)),
            },
            position: debug.and_then(|node| self.position(unit, node)),
        };
        self.program.globals.push(global)
    }

    /// Gives a global its initial value. If that is not understood, the global stays an input.
    pub fn initialise(&mut self, id: GlobalId, (unit, item): Placed<'u>) {
        let global = &mut self.program.globals[id];
        // A symbolic macro is an input that nothing can change.
        if let Some(name) = item.name.strip_prefix(MACRO_PREFIX) {
            (global.name, global.constant, global.position) = (name.to_owned(), true, None);
            return;
        }
        let text = self.symbols.module(unit).item_text(item);
        let qualifiers = text.split(" global ").next().filter(|_| !global.constant);
        if qualifiers.is_some_and(|it| it.contains(" thread_local")) {
            self.additions.thread_locals.insert(id);
        }
        let section = text.rsplit_once(", section \"").and_then(|it| it.1.split('"').next());
        if section.is_some_and(keeps_its_bytes) && !global.constant {
            return;
        }
        self.hierarchy.add_table(id, unit, self.symbols.module(unit), item);
        let mut scalars = Vec::new();
        let initial = self.module(unit).variable(item).and_then(|variable| variable.initial);
        if initial.and_then(|value| self.collect_scalars(unit, &value, 0, &mut scalars)).is_some() {
            self.program.globals[id].initial = Some(scalars);
        }
    }

    fn collect_scalars(
        &mut self,
        unit: UnitId,
        value: &Operand<'u>,
        start: u64,
        scalars: &mut Vec<(u64, Constant)>,
    ) -> Option<()> {
        let layout = &self.module(unit).layout;
        match &value.term {
            Term::Zero | Term::Undefined => {}
            Term::Bytes(bytes) => {
                let placed = (start..u64::MAX).zip(bytes).filter(|&(_, &byte)| byte != 0);
                scalars
                    .extend(placed.map(|(offset, &byte)| (offset, Constant::int(8, byte.into()))));
            }
            Term::Aggregate(parts) => {
                for (index, part) in (0..).zip(parts) {
                    let offset = start.checked_add(layout.part(&value.ty, index)?.0)?;
                    self.collect_scalars(unit, part, offset, scalars)?;
                }
            }
            Term::Splat(part) => {
                for (offset, _) in layout.scalars(&value.ty)? {
                    scalars.push((start.checked_add(offset)?, self.constant(unit, part)?));
                }
            }
            _ => scalars.push((start, self.stored(unit, value)?)),
        }
        Some(())
    }

    /// What a scalar leaves in memory, where an address and a number of its size are the same. One that
    /// is not understood may be any bits; the rest of its table, with its addresses, still counts.
    fn stored(&mut self, unit: UnitId, value: &Operand<'u>) -> Option<Constant> {
        let (ty, pointer_bytes) = (value.ty.scalar()?, self.program.target.pointer_bytes);
        let converted = |this: &mut Self| match &value.term {
            Term::Expression(operation) => match &**operation {
                Operation::Cast("inttoptr" | "ptrtoint", inner, ..) => this.stored(unit, inner),
                _ => None,
            },
            _ => None,
        };
        let known = self.constant(unit, value).or_else(|| converted(self));
        Some(
            known
                .filter(|it| it.ty().bytes(pointer_bytes) == ty.bytes(pointer_bytes))
                .unwrap_or(Constant::Undefined(ty)),
        )
    }

    /// The value of a scalar operand, if it is a literal or an address.
    pub fn constant(&mut self, unit: UnitId, value: &Operand<'u>) -> Option<Constant> {
        Some(match (&value.term, value.ty.scalar()?) {
            (&Term::Int(number), Type::Int(width)) => Constant::int(width, number),
            (&Term::Float(number), _) => Constant::Float(number),
            (Term::Zero, ty) => Constant::zero(ty),
            (Term::Undefined, ty) => Constant::Undefined(ty),
            (Term::Global(name), Type::Pointer) => self.address_of(unit, name)?,
            (Term::Expression(operation), Type::Int(width)) => {
                Constant::int(width, size_of_type(&self.module(unit).layout, operation)?.into())
            }
            (Term::Expression(operation), Type::Pointer) => match &**operation {
                Operation::Cast("bitcast" | "addrspacecast", inner, Ty::Pointer, _) => {
                    self.constant(unit, inner).filter(|inner| inner.ty() == Type::Pointer)?
                }
                Operation::Address(element, base, indices) => {
                    let layout = &self.module(unit).layout;
                    let (added, scaled) = address_terms(layout, element, indices)?;
                    match self.constant(unit, base)? {
                        Constant::Global(id, offset) if scaled.is_empty() => {
                            Constant::Global(id, offset.wrapping_add(added))
                        }
                        _ => return None,
                    }
                }
                _ => return None,
            },
            _ => return None,
        })
    }
}
