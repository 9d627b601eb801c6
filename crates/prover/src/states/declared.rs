//! The declared types of objects, which say whether input read from them as a float is finite.

use std::collections::{BTreeMap, BTreeSet};

use floatproof_float::Format;
use floatproof_program::{FunctionId, Program, Shape, SourceTypeId, Starts, Type};

use crate::sets::offsets::Offsets;
use crate::sets::pointer::{DEEPEST, ObjectId, Origin};
use crate::states::fill::{Fill, float_step};

/// The types that the blocks of an object can have; `None` is one that is not known.
type Types = Vec<Option<SourceTypeId>>;

/// For the type of each origin of input memory, the types at each depth behind it but the last.
#[derive(Clone)]
pub(crate) struct Declarations<'p> {
    program: &'p Program,
    behind: BTreeMap<SourceTypeId, Vec<Types>>,
    /// For the same origins, the types that two pointers of one struct lead to, at any depth.
    may_alias: BTreeMap<SourceTypeId, BTreeSet<SourceTypeId>>,
}

/// What is declared of one object.
pub(crate) struct Declared<'p> {
    program: &'p Program,
    types: Types,
}

impl<'p> Declarations<'p> {
    pub fn new(program: &'p Program, roots: impl Iterator<Item = FunctionId>) -> Self {
        let pointees = roots.flat_map(|root| {
            let indices = 0..program.functions[root].parameters.len();
            indices.filter_map(move |index| program.parameter_pointee(root, index))
        });
        let globals = program.globals.ids().filter_map(|id| program.global_type(id));
        let deeper = |types: &Types| {
            let mut found = BTreeSet::new();
            for ty in types {
                match *ty {
                    Some(ty) => program.add_pointees(ty, &mut found),
                    None => found.extend([None]),
                }
            }
            Some(found.into_iter().collect())
        };
        let levels = |ty| std::iter::successors(Some(vec![Some(ty)]), deeper).skip(1);
        let types: BTreeSet<SourceTypeId> = pointees.chain(globals).collect();
        let behind = types.into_iter().map(|ty| (ty, levels(ty).take(DEEPEST.into()).collect()));
        let behind: BTreeMap<SourceTypeId, Vec<Types>> = behind.collect();
        let may_alias = behind.iter().map(|(&origin, levels)| {
            let mut found = BTreeSet::new();
            let holders = levels.iter().flatten().flatten().chain([&origin]);
            holders.for_each(|&ty| program.add_twin_pointees(ty, &mut found));
            (origin, found)
        });
        Self { program, may_alias: may_alias.collect(), behind }
    }

    fn origin_type(&self, origin: Origin, entry: Option<FunctionId>) -> Option<SourceTypeId> {
        match origin {
            Origin::Argument(index) => self.program.parameter_pointee(entry?, index as usize),
            Origin::Global(global) => self.program.global_type(global),
            Origin::Stub | Origin::Callback => None,
        }
    }

    /// All the offsets at which a write at `offsets` of an object may be read back; `ty` is that of
    /// the scalar written, if it is one.
    ///
    /// Offsets in input memory count from the pointer that led there. Two pointers that may alias
    /// can lie any number of elements apart in one array, so what one writes the other finds in
    /// any element.
    pub fn as_seen_by_aliases(
        &self,
        id: ObjectId,
        entry: Option<FunctionId>,
        offsets: Offsets,
        ty: Option<Type>,
    ) -> Offsets {
        let ObjectId::Behind(origin, _) = id else { return offsets };
        let may_alias =
            self.origin_type(origin, entry).and_then(|origin| self.may_alias.get(&origin));
        let may_hold_it = |&&element: &&SourceTypeId| {
            let leaf = || self.program.repeated_leaf(element, offsets.low, ty);
            ty.is_none() || offsets.single().is_none() || leaf().is_some_and(|it| Some(it.ty) == ty)
        };
        let sizes = may_alias.into_iter().flatten().filter(may_hold_it);
        let sizes = sizes.map(|&element| self.program.source_types[element].size as i64);
        sizes.fold(offsets, |all, size| all.plus(Offsets::scaled(i128::MIN, i128::MAX, size)))
    }

    /// `entry` is the function whose arguments are input, if the analysed one is such.
    pub fn of(&self, id: ObjectId, entry: Option<FunctionId>) -> Declared<'p> {
        let program = self.program;
        let of_origin = |origin| self.origin_type(origin, entry);
        let types = match id {
            ObjectId::Slot { source_type, .. } => vec![source_type],
            ObjectId::Global(global) => vec![of_origin(Origin::Global(global))],
            ObjectId::Argument(index) => vec![of_origin(Origin::Argument(index))],
            ObjectId::Behind(origin, depth) => of_origin(origin)
                .and_then(|ty| self.behind.get(&ty)?.get(usize::from(depth)).cloned())
                .unwrap_or_default(),
            ObjectId::Heap { .. } | ObjectId::Integers => Vec::new(),
        };
        Declared { program, types }
    }
}

impl Declared<'_> {
    /// Whether a read is of a float that none of the object's types has there.
    pub fn is_punned(&self, offsets: Offsets, ty: Type) -> bool {
        let Type::Float(format) = ty else { return false };
        let starts = Starts::new(offsets.low.into(), offsets.high.into(), offsets.stride.into());
        let refuses = |ty| !self.program.admits_float(ty, starts, format);
        !self.types.is_empty() && self.types.iter().all(|ty| ty.is_some_and(refuses))
    }

    /// What `size` bytes of input are once they are copied away from their declaration. Where the
    /// object has several types, they are mere bytes only if none of them has a float there.
    pub fn copied_input(&self, offsets: Offsets, size: u64, behind: ObjectId) -> Fill {
        let float_at = |ty, distance: u64| match self
            .program
            .repeated_leaf(ty, offsets.low + distance as i64, None)?
            .ty
        {
            Type::Float(format) => Some(format),
            _ => None,
        };
        let mut known = self.types.iter().flatten();
        let first = known.clone().find_map(|&ty| float_at(ty, 0));
        let has_float = |&ty: &SourceTypeId| {
            (0..size.min(self.program.source_types[ty].size)).any(|at| float_at(ty, at).is_some())
        };
        if self.types.len() > 1 && known.any(has_float) {
            return Fill::Input(behind);
        }
        let format = first.unwrap_or(Format::BINARY32);
        let step = float_step(format);
        let each = Offsets::scaled(0, (size.saturating_sub(1) / step).into(), step as i64);
        if self.is_punned(offsets.plus(each), Type::Float(format)) {
            Fill::Bytes(behind)
        } else {
            first.map_or(Fill::Input(behind), Fill::Floats)
        }
    }

    /// Whether a pointer that is read here may be declared to lead to integers.
    pub fn points_to_integers(&self, offsets: Offsets) -> bool {
        let pointees =
            self.types.iter().flatten().filter_map(|&ty| self.program.pointee_at(ty, offsets.low));
        pointees
            .map(|ty| &self.program.source_types[ty].shape)
            .any(|it| matches!(it, Shape::Int(_)))
    }

    /// The floats and pointers in `length` bytes from `start`, by their distance from it. There
    /// are none if one fill describes them all.
    pub fn mixed_scalars(&self, start: i64, length: i64) -> Vec<(i64, Type)> {
        let [Some(ty)] = self.types[..] else { return Vec::new() };
        let leaves = (0..length)
            .filter_map(|at| Some((at, self.program.repeated_leaf(ty, start + at, None)?.ty)));
        let mut leaves: Vec<(i64, Type)> = leaves.collect();
        let is_uniform = leaves.windows(2).all(|pair| pair[0].1 == pair[1].1);
        leaves.retain(|&(_, ty)| match ty {
            Type::Float(_) => !is_uniform,
            Type::Pointer => true,
            Type::Int(_) => false,
        });
        leaves
    }
}
