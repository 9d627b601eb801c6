//! Input memory: what each part of it holds.
//!
//! If a struct has two pointers to one type, as `std::vector` has, they may mark places in one
//! array. Pointers to that type that are found from the same parameter or global may then overlap,
//! even where the language or the user says that it is separate.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

use floatproof_float::Format;
use floatproof_program::{
    FunctionId, GlobalId, IdVec, Passing, Program, Shape, SourceTypeId, Type,
};

use crate::containers::Containers;
use crate::members::{Member, MemberKey, members};
use crate::{Starts, declared};

/// A class of objects that the same declarations describe.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Region {
    /// The type of its elements, if that is known.
    pub source_type: Option<SourceTypeId>,
    /// The type of the parameter's or global's own memory, if pointers lead here from there.
    root: Option<SourceTypeId>,
    /// Whether its objects are variables, so that nothing lies around them.
    is_whole: bool,
}

impl Region {
    /// Memory that no input pointer leads to, such as a local.
    pub fn declared(source_type: Option<SourceTypeId>) -> Self {
        Self { source_type, root: None, is_whole: source_type.is_some() }
    }

    /// The same memory as part of any object.
    fn in_any_object(self) -> Self {
        Self { is_whole: false, ..self }
    }
}

/// What lies behind the pointers in memory of one type.
struct Behind {
    /// The regions at each of the first [`Regions::LEVELS`] distances.
    levels: Vec<Vec<Region>>,
    /// The types that two pointers of one struct lead to, at any distance.
    overlapping: BTreeSet<SourceTypeId>,
}

/// The regions of one program.
#[derive(Clone)]
pub struct Regions<'p> {
    program: &'p Program,
    behind: Arc<IdVec<SourceTypeId, OnceLock<Behind>>>,
    members: Arc<IdVec<SourceTypeId, OnceLock<Option<Vec<Member>>>>>,
    around: Arc<IdVec<SourceTypeId, OnceLock<Option<Vec<Member>>>>>,
    containers: Arc<OnceLock<Containers>>,
}

impl<'p> Regions<'p> {
    /// How many pointers deep [`Regions::at_depth`] tells regions apart.
    pub const LEVELS: u8 = 3;

    pub(crate) fn new(program: &'p Program) -> Self {
        let types = &program.source_types;
        let (behind, members) = (types.map(|_| OnceLock::new()), types.map(|_| OnceLock::new()));
        let (behind, members) = (Arc::new(behind), Arc::new(members));
        let around = Arc::new(types.map(|_| OnceLock::new()));
        Self { program, behind, members, around, containers: Arc::default() }
    }

    pub(crate) fn pointer_bytes(&self) -> u8 {
        self.program.target.pointer_bytes
    }

    pub(crate) fn any_types_alias(&self) -> bool {
        self.program.licence.any_types_alias
    }

    /// The members of each element of a region, and the size of one, or 0 if there is only one.
    pub(crate) fn members(&self, region: Region) -> Option<(&[Member], i128)> {
        let ty = region.source_type?;
        let found = self.members[ty].get_or_init(|| members(self.program, ty)).as_deref()?;
        let size =
            if self.program.is_open_ended(ty) { 0 } else { self.program.source_types[ty].size };
        // An empty struct says nothing of the object that it is the base of.
        (!found.is_empty()).then_some((found, size.into()))
    }

    /// The other members that code may reach from a pointer into a region; `None` if they may be any.
    pub(crate) fn members_around(&self, region: Region) -> Option<&[Member]> {
        let Some((ty, (own, _))) = region.source_type.zip(self.members(region)) else {
            return Some(&[]);
        };
        if region.is_whole {
            return Some(&[]);
        }
        let containers = || self.containers.get_or_init(|| Containers::of(self.program));
        self.around[ty]
            .get_or_init(|| containers().members_around(self.program, ty, own))
            .as_deref()
    }

    /// Whether the pointer that leads to a region may have been read around the region's root. It
    /// need not have any of the types that the root declares then.
    pub(crate) fn may_be_misdeclared(&self, region: Region) -> bool {
        let around = self.members_around(Region::declared(region.root).in_any_object());
        around.is_none_or(|all| all.iter().any(|it| it.key.ty == Type::Pointer))
    }

    /// Whether a parameter is declared to lead to `void`. Floats that are copied out of such
    /// memory are read from bytes, so they are any bits.
    pub fn leads_to_bytes(&self, function: FunctionId, index: usize) -> bool {
        self.program.functions[function].source_parameters.iter().any(|parameter| {
            let declared = &self.program.source_types[parameter.source_type];
            parameter.passing == Passing::Direct(vec![(index, 0)])
                && matches!(declared.shape, Shape::Pointer { target: None, .. })
                && !declared.name.is_empty()
        })
    }

    /// What the pointer with this index in a function's parameters leads to.
    pub fn parameter(&self, function: FunctionId, index: usize) -> Region {
        Region::declared(declared::parameter_pointee(self.program, function, index)).in_any_object()
    }

    /// The classes of the scalars of some type in a struct that a function returns. A caller may
    /// keep the struct, and pass it back.
    pub fn result_members(
        &self,
        function: FunctionId,
        ty: Type,
    ) -> impl Iterator<Item = MemberKey> {
        let result = self.program.functions[function].source_result;
        let result =
            result.filter(|&it| matches!(self.program.source_types[it].shape, Shape::Struct(_)));
        let all = self.members(Region::declared(result)).map_or(&[][..], |(all, _)| all);
        all.iter().map(|member| member.key).filter(move |key| key.ty == ty)
    }

    /// The classes of the floats behind the pointers that a function may return, or store through
    /// its parameters.
    pub fn floats_given(&self, id: FunctionId) -> Vec<MemberKey> {
        let result = self.program.functions[id].source_result;
        let is_untyped = |it: SourceTypeId| {
            matches!(self.program.source_types[it].shape, Shape::Pointer { target: None, .. })
        };
        if result.is_some_and(is_untyped) {
            return [
                Format::BINARY16,
                Format::BINARY32,
                Format::BINARY64,
                Format::X87,
                Format::BINARY128,
            ]
            .map(|it| MemberKey::untyped(Type::Float(it)))
            .into();
        }
        let holders = self.behind_parameters(id).chain([Region::declared(result)]);
        holders.flat_map(|it| self.floats_behind(it)).collect()
    }

    /// Those that its parameters point to.
    pub fn floats_taken(&self, id: FunctionId) -> Vec<MemberKey> {
        self.floats_in(self.behind_parameters(id))
    }

    /// Those behind the pointers that a region declares.
    pub fn floats_behind(&self, holder: Region) -> Vec<MemberKey> {
        let depths = (0..Self::LEVELS).filter(|_| holder.source_type.is_some());
        self.floats_in(depths.flat_map(|depth| self.at_depth(holder, depth)).copied())
    }

    fn floats_in(&self, regions: impl Iterator<Item = Region>) -> Vec<MemberKey> {
        let members = regions.filter_map(|it| self.members(it)).flat_map(|it| it.0);
        members.map(|it| it.key).filter(|key| matches!(key.ty, Type::Float(_))).collect()
    }

    fn behind_parameters(&self, id: FunctionId) -> impl Iterator<Item = Region> {
        let all = self.program.functions[id].parameters.iter().enumerate();
        all.filter(|it| *it.1 == Type::Pointer).map(move |(at, _)| self.parameter(id, at))
    }

    /// The memory of a global.
    pub fn global(&self, id: GlobalId) -> Region {
        Region::declared(declared::global_type(self.program, id))
    }

    /// What the pointer at an offset in a region leads to; `None` stands for any offset.
    pub fn pointee(&self, holder: Region, offset: Option<i64>) -> Region {
        let place = holder.source_type.zip(offset);
        let is_around = |&(_, at): &(SourceTypeId, i64)| {
            let meets = |it: &Member| {
                it.key.ty == Type::Pointer && it.starts.may_meet(1, Starts::at(at), 1)
            };
            self.members_around(holder).is_some_and(|all| all.iter().any(meets))
        };
        let place = place.filter(|it| !is_around(it));
        let source_type = place.and_then(|(ty, at)| declared::pointee_at(self.program, ty, at));
        Region { source_type, root: holder.root.or(holder.source_type), is_whole: false }
    }

    /// All that `depth + 1` pointers lead to from a parameter's or a global's own memory. The list
    /// is empty if nothing is known of it.
    pub fn at_depth(&self, root: Region, depth: u8) -> &[Region] {
        let levels = root.source_type.and_then(|ty| self.behind(ty).levels.get(usize::from(depth)));
        levels.map_or(&[], Vec::as_slice)
    }

    /// Whether input that is read as a float at each start is finite. It is any bits where the
    /// region is declared to hold something else.
    pub fn holds_float(&self, region: Region, starts: Starts, format: Format) -> bool {
        region.source_type.is_none_or(|ty| declared::admits_float(self.program, ty, starts, format))
    }

    /// The types of the arrays that several pointers may share, among all that is found from a
    /// parameter's or a global's own memory. Such pointers lie any number of elements apart.
    pub fn overlapping_types(&self, root: Region) -> impl Iterator<Item = SourceTypeId> {
        root.source_type.into_iter().flat_map(|ty| &self.behind(ty).overlapping).copied()
    }

    /// Whether an object is of one of the [`Regions::overlapping_types`] of its root.
    pub fn is_paired(&self, region: Region) -> bool {
        let mut shared = self.overlapping_types(Region::declared(region.root));
        shared.any(|ty| region.source_type.is_none_or(|own| own == ty))
    }

    fn behind(&self, root: SourceTypeId) -> &Behind {
        self.behind[root].get_or_init(|| {
            let (mut level, mut levels) = (BTreeSet::from([Some(root)]), Vec::new());
            for _ in 0..Self::LEVELS {
                level = self.pointees(&level);
                let region =
                    |&source_type| Region { source_type, root: Some(root), is_whole: false };
                levels.push(level.iter().map(region).collect());
            }
            let (mut seen, mut overlapping) = (BTreeSet::new(), BTreeSet::new());
            let mut new = BTreeSet::from([Some(root)]);
            while !new.is_empty() {
                for &ty in new.iter().flatten() {
                    declared::add_paired_pointees(self.program, ty, &mut overlapping);
                }
                seen.extend(&new);
                new = &self.pointees(&new) - &seen;
            }
            Behind { levels, overlapping }
        })
    }

    /// What the pointers in memory of these types lead to; `None` is a type that is not known.
    fn pointees(&self, types: &BTreeSet<Option<SourceTypeId>>) -> BTreeSet<Option<SourceTypeId>> {
        let mut found = BTreeSet::new();
        for ty in types {
            match *ty {
                Some(ty) => declared::add_pointees(self.program, ty, &mut found),
                None => found.extend([None]),
            }
        }
        found
    }
}
