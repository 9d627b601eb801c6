//! The regions of input memory that each abstract object stands for.

use floatproof_environment::{Region, Regions};
use floatproof_float::Format;
use floatproof_program::{FunctionId, Program, Shape, SourceTypeId, Type};
use smallvec::{SmallVec, smallvec};

use crate::sets::offsets::Offsets;
use crate::sets::pointer::{ObjectId, Origin};
use crate::states::fill::{Fill, float_step};

/// The environment's table, by abstract objects.
#[derive(Clone, Copy)]
pub(crate) struct Declarations<'p> {
    pub program: &'p Program,
    pub regions: &'p Regions<'p>,
}

/// What is declared of one object.
pub(crate) struct Declared<'p> {
    program: &'p Program,
    table: &'p Regions<'p>,
    /// Those that its blocks can lie in; none if nothing is known of them.
    regions: SmallVec<[Region; 2]>,
}

impl<'p> Declarations<'p> {
    fn region(self, origin: Origin, entry: Option<FunctionId>) -> Region {
        match (origin, entry) {
            (Origin::Argument(index), Some(entry)) => self.regions.parameter(entry, index as usize),
            (Origin::Global(global), _) => self.regions.global(global),
            (Origin::Argument(_) | Origin::Stub | Origin::Callback, _) => Region::default(),
        }
    }

    /// All the offsets at which a write at `offsets` of an object may be read back; `ty` is that of
    /// the scalar written, if it is one.
    ///
    /// Offsets in input memory count from the pointer that led there. Two pointers that may alias
    /// can lie any number of elements apart in one array, so what one writes the other finds in
    /// any element.
    pub fn as_seen_by_aliases(
        self,
        id: ObjectId,
        entry: Option<FunctionId>,
        offsets: Offsets,
        ty: Option<Type>,
    ) -> Offsets {
        let ObjectId::Behind(origin, _) = id else { return offsets };
        let may_hold_it = |&element: &SourceTypeId| {
            let leaf = || self.program.repeated_leaf(element, offsets.low, ty);
            ty.is_none() || offsets.single().is_none() || leaf().is_some_and(|it| Some(it.ty) == ty)
        };
        let sizes = self.regions.overlapping_types(self.region(origin, entry)).filter(may_hold_it);
        let sizes = sizes.map(|element| self.program.source_types[element].size as i64);
        sizes.fold(offsets, |all, size| all.plus(Offsets::scaled(i128::MIN, i128::MAX, size)))
    }

    /// `entry` is the function whose arguments are input, if the analysed one is such.
    pub fn of(self, id: ObjectId, entry: Option<FunctionId>) -> Declared<'p> {
        let regions = match id {
            ObjectId::Slot { source_type, .. } => smallvec![Region::declared(source_type)],
            ObjectId::Global(global) => smallvec![self.regions.global(global)],
            ObjectId::Argument(index) => smallvec![self.region(Origin::Argument(index), entry)],
            ObjectId::Behind(origin, depth) => {
                self.regions.at_depth(self.region(origin, entry), depth).into()
            }
            ObjectId::Heap { .. } | ObjectId::Integers | ObjectId::Results => smallvec![],
        };
        Declared { program: self.program, table: self.regions, regions }
    }
}

impl Declared<'_> {
    /// The regions that the object's blocks can lie in.
    pub fn regions(self) -> SmallVec<[Region; 2]> {
        if self.regions.is_empty() { smallvec![Region::default()] } else { self.regions }
    }

    fn known_types(&self) -> impl Iterator<Item = SourceTypeId> {
        self.regions.iter().filter_map(|region| region.source_type)
    }

    /// Whether a read is of a float that none of the object's types has there.
    pub fn is_punned(&self, offsets: Offsets, ty: Type) -> bool {
        let Type::Float(format) = ty else { return false };
        let starts = offsets.into();
        let holds_it = |&region: &Region| self.table.holds_float(region, starts, format);
        !self.regions.is_empty() && !self.regions.iter().any(holds_it)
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
        let first = self.known_types().find_map(|ty| float_at(ty, 0));
        let has_float = |ty: SourceTypeId| {
            (0..size.min(self.program.source_types[ty].size)).any(|at| float_at(ty, at).is_some())
        };
        if self.regions.len() > 1 && self.known_types().any(has_float) {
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
        let pointees = self
            .regions
            .iter()
            .filter_map(|&it| self.table.pointee(it, Some(offsets.low)).source_type);
        pointees
            .map(|ty| &self.program.source_types[ty].shape)
            .any(|it| matches!(it, Shape::Int(_)))
    }

    /// The floats and pointers in `length` bytes from `start`, by their distance from it. There
    /// are none if one fill describes them all.
    pub fn mixed_scalars(&self, start: i64, length: i64) -> Vec<(i64, Type)> {
        let [Region { source_type: Some(ty), .. }] = self.regions[..] else { return Vec::new() };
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
