//! Giving each source operation one site, however many copies of it are lowered.

use floatproof_program::{FunctionId, NewSite, Position, Program, Site, SiteId, Type};
use rustc_hash::FxHashMap;

/// A conversion to a wider float. It was lowered without a site.
pub(crate) struct Widening {
    /// The function that its site would count as written in.
    pub owner: FunctionId,
    pub statement: usize,
}

/// By function, position and result type.
pub(crate) type Widenings = FxHashMap<(FunctionId, Position, Type), Vec<Widening>>;

/// An index of a program's sites.
#[derive(Default)]
pub(crate) struct Sites {
    ids: FxHashMap<Site, SiteId>,
    /// The number of sites so far at each position of each function.
    ordinals: FxHashMap<(FunctionId, Position), u32>,
}

impl Sites {
    /// The next site at a position of the function that it is written in.
    pub fn add(
        &mut self,
        program: &mut Program,
        owner: FunctionId,
        position: Position,
        new: NewSite,
    ) -> SiteId {
        let count = self.ordinals.entry((owner, position)).or_default();
        let ordinal = std::mem::replace(count, *count + 1);
        let (NewSite { operation, ty, kinds, ends_run, .. }, function) =
            (new, program.functions[owner].name.clone());
        let site = Site { position, ordinal, function, operation, ty, kinds, ends_run };
        *self.ids.entry(site).or_insert_with_key(|site| program.sites.push(site.clone()))
    }
}
