//! The invariant of static memory, for other engines to start from.

use std::collections::BTreeSet;

use floatproof_environment::{Region, Separation, Surroundings};
use floatproof_program::{Constant, FunctionId, GlobalId, Program, Rules, Type};

use crate::proof::prover::Prover;
use crate::sets::offsets::Offsets;
use crate::sets::pointer::{ObjectId, Target};
use crate::sets::set::Set;
use crate::states::fill::{Access, Fill};
use crate::statics::global_invariant::GlobalInvariant;

/// What static memory can hold whenever an entry is called, after any sequence of calls.
#[derive(Clone)]
pub struct Statics<'p> {
    /// The program.
    pub program: &'p Program,
    /// How it is run.
    pub rules: &'p Rules,
    global_invariant: GlobalInvariant<'p>,
    writers: BTreeSet<FunctionId>,
    /// Whether a global that a stub may be given can hold a pointer to anything, such as an earlier
    /// call's argument.
    pub may_lead_anywhere: bool,
}

/// A global, or all the input memory at some number of pointers from one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StaticLocation(ObjectId);

impl From<GlobalId> for StaticLocation {
    fn from(id: GlobalId) -> Self {
        Self(ObjectId::Global(id))
    }
}

/// What a read of static memory can find.
#[derive(Clone, Debug)]
pub enum Held {
    /// Whatever an input could be. A pointer is null, or leads to an object of its own at this location.
    Input(StaticLocation),
    /// Always this.
    Constant(Constant),
    /// A member of this set.
    Within(Set),
}

impl<'p> Prover<'p> {
    /// A copy of the invariant that the first pass found.
    pub fn statics(&self) -> Statics<'p> {
        let writers = self.roots().iter().filter(|(_, it)| it.writes_statics).map(|(&id, _)| id);
        let invariant = &self.shared.global_invariant;
        let holds_top = |&id| invariant.addresses(ObjectId::Global(id)).pointers().has(Target::Top);
        Statics {
            may_lead_anywhere: invariant.surroundings.escapes.stored.iter().any(holds_top),
            program: self.shared.program,
            rules: self.shared.rules,
            global_invariant: self.shared.global_invariant.clone(),
            writers: writers.collect(),
        }
    }
}

impl<'p> Statics<'p> {
    /// What the invariant allows for.
    pub fn surroundings(&self) -> &Surroundings<'p> {
        &self.global_invariant.surroundings
    }

    /// Whether a global can differ from its initial value.
    pub fn is_mutable(&self, id: GlobalId) -> bool {
        self.global_invariant.is_mutable(ObjectId::Global(id))
    }

    /// The functions at which a run can start and then write static memory.
    pub fn writers(&self) -> &BTreeSet<FunctionId> {
        &self.writers
    }

    /// Whether a stub can write a global without being given its address.
    pub fn is_seen_by_stubs(&self, id: GlobalId) -> bool {
        self.global_invariant.is_seen_by_stubs(ObjectId::Global(id))
    }

    /// The globals that outside code may point to, but does not write.
    pub fn owned_outside(&self) -> impl Iterator<Item = GlobalId> {
        let objects = self.global_invariant.owned_outside();
        objects.filter_map(|id| if let ObjectId::Global(global) = id { Some(global) } else { None })
    }

    /// What keeps a global apart from input memory.
    pub fn separation(&self, id: GlobalId) -> Separation {
        self.global_invariant.separation(ObjectId::Global(id))
    }

    /// Whether an earlier call may have left an infinity or a NaN where input memory is accessed.
    pub fn may_hold_remains(
        &self,
        region: Region,
        separation: Separation,
        access: floatproof_environment::Access,
    ) -> bool {
        let remains = &self.global_invariant.remains;
        let keys = || self.surroundings().regions.touched(region, access).into_iter().flatten();
        !remains.is_empty() && keys().any(|key| remains.may_be_in(key, separation))
    }

    /// Whether the program's own call through a pointer may give a root one as this argument.
    pub fn may_pass_remains(&self, root: FunctionId, index: usize) -> bool {
        self.global_invariant.may_pass_remains(root, index)
    }

    /// Whether a root with the types of a function may give an infinity or a NaN as this result.
    pub fn may_return_remains(&self, like: FunctionId, index: usize) -> bool {
        self.global_invariant.remains.returned_like(self.program, like, index).next().is_some()
    }

    /// Whether a havoc that is not confined may run a root.
    pub fn may_reenter(&self) -> bool {
        self.global_invariant.may_reenter
    }

    /// What lies at a byte offset, or at any if none is given.
    pub fn read(&self, StaticLocation(id): StaticLocation, offset: Option<i64>, ty: Type) -> Held {
        let access = Access {
            offsets: offset.map_or(Offsets::ALL, Offsets::at),
            ty,
            size: ty.bytes(self.program.target.pointer_bytes),
            non_finite: self.rules.non_finite,
        };
        let untouched = (self.global_invariant.object(id))
            .is_none_or(|object| object.read(access, Set::clone) == (Set::empty(ty), true));
        if let (true, Fill::Input(behind)) = (untouched, self.global_invariant.base(id)) {
            return Held::Input(StaticLocation(behind));
        }
        let set = self.global_invariant.read(id, access);
        sole_address(&set).map_or(Held::Within(set), Held::Constant)
    }
}

fn sole_address(set: &Set) -> Option<Constant> {
    let Set::Pointer(pointers) = set else { return None };
    let mut members = pointers.iter();
    let (target, offsets) = members.next().filter(|_| members.next().is_none())?;
    match (target, offsets.single()?) {
        (Target::Null, 0) => Some(Constant::Null),
        (Target::Function(id), 0) => Some(Constant::Function(id)),
        (Target::Object(ObjectId::Global(id)), offset) => Some(Constant::Global(id, offset)),
        _ => None,
    }
}
