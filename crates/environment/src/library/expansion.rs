//! Writing a model in place of one call, in a body that the front end is lowering.

use floatproof_program::{
    Builder, FunctionId, GlobalId, NewSite, Op, Program, SiteId, Type, ValueId,
};

use crate::{Additions, Mark};

/// What a model needs of the front end, at the statement that is being lowered.
pub trait Linking {
    /// The program so far, and what the models have added to it.
    fn program(&mut self) -> (&mut Program, &mut Additions);

    /// The function that holds the statement.
    fn function(&self) -> FunctionId;

    /// The statement's next site.
    fn add_site(&mut self, site: NewSite) -> SiteId;

    /// Tells native runs what to do at the statement.
    fn mark(&mut self, mark: Mark);

    /// The library's variable with this name, if any unit declares it.
    fn library_variable(&mut self, name: &str) -> Option<GlobalId>;

    /// Whether any unit names a symbol that begins so.
    fn mentions(&self, prefix: &str) -> bool;
}

/// The place of one call. Its methods give `None` for what is not modelled.
pub struct Expansion<'b, L> {
    /// Where the model's code goes.
    pub code: &'b mut Builder,
    /// The front end.
    pub linker: L,
}

/// A call whose arguments and results are split into scalars.
#[derive(Clone, Copy)]
pub struct Call<'c> {
    /// What it passes.
    pub arguments: &'c [ValueId],
    /// What it expects.
    pub results: &'c [Type],
    /// How the result is used.
    pub uses: Uses,
    /// Whether the first argument is a local that only calls for which
    /// [`super::saves_or_restores_mode`] holds can touch.
    pub is_on_saved_mode: bool,
    /// The argument that [`super::format_argument`] names, if it is a literal.
    pub format: Option<&'c [u8]>,
}

/// How the statements of a function use a value.
#[derive(Clone, Copy, Default)]
pub struct Uses {
    /// As the address of a load or a store.
    pub as_address: bool,
    /// In any other way.
    pub as_value: bool,
}

impl Uses {
    pub(super) fn any(self) -> bool {
        self.as_address || self.as_value
    }
}

impl<L: Linking> Expansion<'_, L> {
    /// Adds an operation on numbers, with its site if it can raise anything.
    pub fn compute(&mut self, op: Op, ty: Type) -> ValueId {
        self.code.compute(op, ty, |site| self.linker.add_site(site))
    }

    /// Lists something that the model takes for granted among the report's assumptions.
    pub(super) fn assume(&mut self, sentence: &'static str) {
        self.linker.program().1.assumptions.insert(sentence);
    }
}
