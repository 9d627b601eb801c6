//! The state of lowering one function, and the values of its operands.

use floatproof_environment::Mark;
use floatproof_environment::library::Uses;
use floatproof_program::{
    BlockId, Body, Builder, Constant, FunctionId, Op, Position, ProbeId, Scalars, Slot, SlotId,
    Type, UnitId, ValueId,
};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::smallvec;

use crate::debug_info::outside_library;
use crate::llvm::{BasicBlock, Header, Layout, Operand, Statement, Term, Ty};
use crate::lower::Linker;
use crate::lower::copies::Origin;
use crate::lower::effects::Locals;
use crate::lower::hierarchy::{Method, is_mark};

/// The state of lowering one function. Methods give `None` for what is not modelled.
pub(super) struct Lowering<'l, 'u> {
    pub linker: &'l mut Linker<'u>,
    pub id: FunctionId,
    pub unit: UnitId,
    pub layout: &'u Layout,
    pub code: Builder,
    pub source: &'l [BasicBlock<'u>],
    /// Each label's index in `source`, and the block that it starts.
    pub labels: FxHashMap<&'u str, (usize, BlockId)>,
    /// The landing pads that runs are followed into.
    pub handlers: FxHashSet<&'u str>,
    pub locals: FxHashMap<&'u str, Scalars>,
    /// The slot that each address of one names.
    pub slots: FxHashMap<ValueId, SlotId>,
    /// The user's call that it serves, if it is a copy of a library function.
    pub origin: Option<Origin>,
    /// Whether it is a library's.
    pub foreign: bool,
    /// Whether its signed arithmetic and its integer divisions are sites.
    pub integer_sites: bool,
    /// The id of its first probe, if it has any.
    pub first_probe: Option<ProbeId>,
    /// The offset of the statement that is being lowered.
    pub statement: usize,
    /// How each local is used, found when first needed.
    pub uses: Option<FxHashMap<&'u str, Uses>>,
    /// Its local variables, found when first needed.
    pub variables: Option<Locals<'u>>,
    /// The locals that hold a virtual function.
    pub methods: FxHashMap<&'u str, Method<'u>>,
    /// The statements that are not modelled, by their results: what to call each, and its position.
    pub given_up: FxHashMap<&'u str, (String, Option<Position>)>,
}

impl<'u> Lowering<'_, 'u> {
    pub fn receive_parameters(&mut self, header: &Header<'u>) {
        for parameter in &header.parameters {
            let Some(types) = self.types(&parameter.ty) else { continue };
            let mut values = self.code.add_parameters(Body::ENTRY, &types);
            if let (Some(ty), &[source]) = (&parameter.by_value, &values[..]) {
                let target = self.new_slot(parameter.name, ty, 1);
                let length = self.size_constant(self.layout.size(ty));
                self.code.effect(Op::Copy { target, source, length });
                values = smallvec![target];
            }
            self.locals.insert(parameter.name, values);
        }
    }

    pub fn size_constant(&mut self, bytes: u64) -> ValueId {
        self.code.int(self.layout.pointer_bytes * 8, bytes.into())
    }

    /// The address of a new local that holds `count` values of a type.
    pub fn new_slot(&mut self, name: &str, ty: &Ty, count: u64) -> ValueId {
        let size = self.layout.size(ty).saturating_mul(count);
        let slot = Slot { name: name.to_owned(), size, source_type: None };
        let fields = self.layout.scalars(ty).filter(|_| count == 1 && is_plain(ty));
        let slot = self.code.draft.add_slot(slot, fields.unwrap_or_default());
        let address = self.code.emit(Op::SlotAddress(slot), Type::Pointer);
        self.slots.insert(address, slot);
        address
    }

    /// Lowers a statement other than a terminator.
    pub fn statement(&mut self, statement: &Statement<'u>) {
        if let Some(name) = statement.result.filter(|_| is_mark(statement)) {
            self.mark(Mark::Skip(1));
            self.locals.insert(name, smallvec![self.code.int(1, 1)]);
            return;
        }
        match (self.operation(&statement.operation, statement.result), statement.result) {
            (Some(values), Some(name)) => drop(self.locals.insert(name, values)),
            (Some(_), None) => {}
            (None, _) => self.give_up(statement),
        }
        if self.synchronises(statement) {
            self.library().synchronise();
        }
    }

    pub fn variables(&mut self) -> &Locals<'u> {
        self.variables.get_or_insert_with(|| Locals::new(self.source))
    }

    /// Whether a statement is an atomic that orders memory between threads. The guard of a local
    /// static orders only the code that it guards.
    fn synchronises(&self, statement: &Statement<'u>) -> bool {
        let starts = ["load atomic", "store atomic", "atomicrmw", "cmpxchg", "fence"];
        let code = statement.code();
        starts.iter().any(|it| code.starts_with(it))
            && [" acquire", " release", " acq_rel", " seq_cst"].iter().any(|it| code.contains(it))
            && !code.contains("@_ZGV")
            && !self.linker.symbols.units[self.unit].is_built_in()
    }

    /// Moves the position on to a statement; one without a location keeps the last.
    pub fn visit(&mut self, statement: &Statement<'u>) {
        self.statement = statement.offset;
        let location = statement.location.and_then(|id| self.linker.module(self.unit).node(id));
        let position = match self.origin {
            Some(origin) => Some(origin.position),
            None => {
                location.and_then(|node| self.linker.position(self.unit, outside_library(node)))
            }
        };
        self.code.position = position.or(self.code.position);
        self.linker.items.user = self.code.position;
    }

    /// The types of a value's scalars.
    pub fn types(&self, ty: &Ty) -> Option<Vec<Type>> {
        Some(self.layout.scalars(ty)?.into_iter().map(|(_, ty)| ty).collect())
    }

    pub fn has_types(&self, values: &[ValueId], types: &[Type]) -> bool {
        values.iter().map(|&value| self.code.ty(value)).eq(types.iter().copied())
    }

    /// The scalars of an operand.
    pub fn values(&mut self, operand: &Operand<'u>) -> Option<Scalars> {
        let types = self.types(&operand.ty)?;
        let values = match &operand.term {
            Term::Zero => self.code.zeros(&types),
            Term::Undefined => {
                types.iter().map(|&ty| self.code.constant(Constant::Undefined(ty))).collect()
            }
            Term::Local(name) => match self.locals.get(name) {
                Some(values) => values.clone(),
                None => self.unsupported_result(name, &types),
            },
            Term::Aggregate(parts) => self.all_values(parts)?.into(),
            Term::Splat(part) => smallvec![self.value(part)?; types.len()],
            Term::Bytes(bytes) => bytes.iter().map(|&byte| self.code.int(8, byte.into())).collect(),
            term => match (self.linker.constant(self.unit, operand), term) {
                (Some(constant), _) => smallvec![self.code.constant(constant)],
                (None, Term::Expression(operation)) => self.operation(operation, None)?,
                (None, _) => return None,
            },
        };
        self.has_types(&values, &types).then_some(values)
    }

    /// The one scalar of an operand.
    pub fn value(&mut self, operand: &Operand<'u>) -> Option<ValueId> {
        if let [value] = self.values(operand)?[..] { Some(value) } else { None }
    }

    /// The scalars of several operands, in order.
    pub fn all_values(&mut self, operands: &[Operand<'u>]) -> Option<Vec<ValueId>> {
        let mut values = Vec::new();
        for operand in operands {
            values.extend(self.values(operand)?);
        }
        Some(values)
    }
}

/// Whether the scalars of a type say what its memory really holds. In unions, byte buffers and the
/// integer words that calling conventions use, they need not.
fn is_plain(ty: &Ty) -> bool {
    match ty {
        Ty::Float(_) => true,
        Ty::Array(_, element) | Ty::Vector(_, element) => is_plain(element),
        Ty::Record(record) if record.name.starts_with("union.") => false,
        Ty::Record(record) => record.fields.iter().all(|(_, field)| {
            is_plain(field) || !record.name.is_empty() && field.scalar().is_some()
        }),
        _ => false,
    }
}
