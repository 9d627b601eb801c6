//! The sites and probes of the statement that is being lowered, and its view of the library.

use floatproof_environment::library::{Expansion, Linking};
use floatproof_environment::{Additions, Mark};
use floatproof_program::{
    FunctionId, GlobalId, IntOp, NewSite, Op, Operation, Position, ProbeId, Program, Scalars,
    SiteId, Type, UnitId, ValueId,
};

use super::Lowering;
use crate::lower::Linker;
use crate::lower::sites::Widening;

/// The linker, at one statement.
pub(super) struct AtStatement<'l, 'u> {
    linker: &'l mut Linker<'u>,
    function: FunctionId,
    /// The function that its sites count as written in.
    owner: FunctionId,
    unit: UnitId,
    offset: usize,
}

impl Linking for AtStatement<'_, '_> {
    fn program(&mut self) -> (&mut Program, &mut Additions) {
        (&mut self.linker.program, &mut self.linker.additions)
    }

    fn function(&self) -> FunctionId {
        self.function
    }

    fn add_site(&mut self, site: NewSite) -> SiteId {
        let Linker { program, symbols, tables, .. } = &mut *self.linker;
        let position = site.position.unwrap_or_else(|| Position {
            file: tables.files.at(&symbols.units[self.unit].recipe.path),
            line: 1,
            column: 0,
        });
        let id = tables.sites.add(program, self.owner, position, site);
        self.mark(Mark::Site(id));
        id
    }

    fn mark(&mut self, mark: Mark) {
        let marks = self.linker.links.marks.entry(self.function).or_default();
        marks.entry(self.offset).or_default().push(mark);
    }

    fn library_variable(&mut self, name: &str) -> Option<GlobalId> {
        self.linker.library_variable(name)
    }

    fn mentions(&self, prefix: &str) -> bool {
        self.linker.symbols.exported.keys().any(|name| name.starts_with(prefix))
    }
}

impl<'u> Lowering<'_, 'u> {
    /// The place at which a model of the library writes its code.
    pub fn library(&mut self) -> Expansion<'_, AtStatement<'_, 'u>> {
        let owner = self.origin.map_or(self.id, |origin| origin.caller);
        let (function, unit, offset) = (self.id, self.unit, self.statement);
        let linker = AtStatement { linker: self.linker, function, owner, unit, offset };
        Expansion { code: &mut self.code, linker }
    }

    pub fn mark(&mut self, mark: Mark) {
        self.library().linker.mark(mark);
    }

    /// Adds an operation on numbers, with its site if it can raise anything.
    pub fn compute(&mut self, op: Op, ty: Type) -> ValueId {
        self.library().compute(op, ty)
    }

    /// Notes a conversion that gets a site later, if its operand may be a signalling NaN.
    pub fn note_widening(&mut self, ty: Type) {
        let Some(position) = self.code.position else { return };
        let owner = self.origin.map_or(self.id, |origin| origin.caller);
        let widenings = self.linker.tables.widenings.entry((self.id, position, ty)).or_default();
        widenings.push(Widening { owner, statement: self.statement });
    }

    /// The next site at the current position.
    pub fn site(&mut self, operation: Operation, ty: Type) -> SiteId {
        let site = self.code.new_site(operation, ty);
        self.library().linker.add_site(site)
    }

    /// The site of integer arithmetic, if those are wanted and it can fail.
    pub fn integer_site(&mut self, op: IntOp, signed: bool, ty: Type) -> Option<SiteId> {
        let fallible = match op {
            IntOp::Add | IntOp::Sub | IntOp::Mul => signed,
            IntOp::Div(_) | IntOp::Rem(_) => true,
            _ => false,
        };
        (fallible && self.integer_sites).then(|| self.site(Operation::Int(op), ty))
    }

    /// A call of [`crate::probes::PROBE_SYMBOL`].
    pub fn probe(&mut self, arguments: &[ValueId]) -> Option<Scalars> {
        let &[index, truth] = arguments else { return None };
        let id = ProbeId(self.first_probe?.0 + u32::try_from(self.code.known_bits(index)?).ok()?);
        self.mark(Mark::Probe(id));
        let truth = (self.code.known_bits(truth) != Some(1)).then_some(truth);
        Some(self.code.effect(Op::Probe(id, truth)))
    }
}
