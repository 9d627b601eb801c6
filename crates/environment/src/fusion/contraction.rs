//! How far each compiler of a build may go in fusing.

use floatproof_float::Format;
use floatproof_program::{Function, IdVec, UnitId};
use rustc_hash::FxHashSet;

/// Where a compiler looks for a product to fuse into a sum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum FusionScope {
    /// It does not fuse.
    #[default]
    Nowhere,
    /// In the same expression, as C allows.
    Expression,
    /// Wherever an optimiser can see one: across statements, through memory, and after inlining.
    Optimiser,
}

/// How one unit may be fused.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Contraction {
    scope: FusionScope,
    /// That of the widest format that the processor can fuse.
    precision: u32,
}

impl Contraction {
    /// `widest` is the widest format that the processor has a fused multiply-add for.
    pub fn new(scope: FusionScope, widest: Option<Format>) -> Self {
        let widest = widest.filter(|_| scope != FusionScope::Nowhere);
        widest.map_or(Self::default(), |it| Self { scope, precision: it.precision() })
    }

    /// One that allows all that either does.
    pub fn join(self, other: Self) -> Self {
        Self { scope: self.scope.max(other.scope), precision: self.precision.max(other.precision) }
    }

    pub(super) fn scope_for(self, format: Format) -> FusionScope {
        if format.precision() <= self.precision { self.scope } else { FusionScope::Nowhere }
    }
}

/// How a whole build may be fused.
#[derive(Clone, Debug, Default)]
pub struct Contractions {
    /// `None` if all units are alike, and any function may be inlined into any other.
    units: Option<IdVec<UnitId, Contraction>>,
    greatest: Contraction,
    /// The symbols of the functions that every unit which uses them compiles for itself.
    pub in_any_unit: FxHashSet<String>,
    /// Those of the other functions that may be inlined into another unit.
    pub inlined_anywhere: FxHashSet<String>,
}

impl Contractions {
    /// A build that inlines within its units.
    pub fn new(units: IdVec<UnitId, Contraction>) -> Self {
        let greatest = units.iter().copied().fold(Contraction::default(), Contraction::join);
        Self { units: Some(units), greatest, ..Self::default() }
    }

    /// A build that may fuse anything.
    pub fn everywhere() -> Self {
        let greatest = Contraction::new(FusionScope::Optimiser, Some(Format::BINARY128));
        Self { greatest, ..Self::default() }
    }

    /// Whether any unit may fuse.
    pub fn may_fuse(&self) -> bool {
        self.greatest.scope != FusionScope::Nowhere
    }

    pub(super) fn reach_beyond_expressions(&self) -> bool {
        self.greatest.scope == FusionScope::Optimiser
    }

    pub(super) fn of(&self, function: &Function) -> Contraction {
        let units = self.units.as_ref().filter(|_| !self.in_any_unit.contains(&function.symbol));
        units.map_or(self.greatest, |units| units[function.unit])
    }

    pub(super) fn may_inline(&self, caller: &Function, callee: &Function) -> bool {
        let travels = |it: &Function| {
            self.in_any_unit.contains(&it.symbol) || self.inlined_anywhere.contains(&it.symbol)
        };
        !callee.is_generated()
            && (self.units.is_none()
                || caller.unit == callee.unit
                || travels(caller)
                || travels(callee))
    }
}
