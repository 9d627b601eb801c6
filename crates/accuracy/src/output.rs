//! The floats that an entry gives its caller, and their names.

use std::collections::VecDeque;

use floatproof_float::Format;
use floatproof_program::interpreter::{Base, Pointer, Run, Scalar};
use floatproof_program::{
    Aliasing, Function, FunctionId, Input, Passing, Program, Selector, Shape, SourceParameter,
    SourceTypeId, Type,
};
use smallvec::SmallVec;

/// Pointers are followed this far.
const MOST_HOPS: usize = 6;

/// Where one float lies when a call has returned. It is the same in every run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Slot {
    /// What it is found from.
    pub root: Root,
    /// The offset of each pointer on the way, and then its own.
    pub offsets: SmallVec<[i64; 2]>,
    /// Its format.
    pub format: Format,
}

/// What a [`Slot`] is found from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Root {
    /// The scalar with this index in the result. An integer may hold the floats of a small struct.
    Returned(usize),
    /// What the pointer with this index among the parameters points to.
    Parameter(usize),
}

/// What a cell of memory holds, as far as outputs go.
pub(crate) enum Content<T> {
    Pointer(Pointer),
    /// A float that the call has stored.
    Float(Format, T),
}

impl Slot {
    pub(crate) fn returned(index: usize, offset: u64, format: Format) -> Self {
        Self { root: Root::Returned(index), offsets: [offset as i64][..].into(), format }
    }

    /// What a run has left there.
    pub(crate) fn read(&self, input: &Input, run: &Run) -> Option<Scalar> {
        let (&last, hops) = self.offsets.split_last()?;
        match self.root {
            Root::Returned(index) => Some(self.part_of(*run.results.last()?.get(index)?)),
            Root::Parameter(index) => {
                let start = Scalar::from(*input.calls.last()?.arguments.get(index)?);
                let follow =
                    |at: Scalar, &offset| run.load(at.pointer().plus(offset), Type::Pointer);
                let holder = hops.iter().try_fold(start, follow)?.pointer();
                run.load(holder.plus(last), Type::Float(self.format))
            }
        }
    }

    /// This float in the scalar of the result that holds it.
    pub(crate) fn part_of(&self, returned: Scalar) -> Scalar {
        Scalar::from_bits(Type::Float(self.format), returned.bits() >> (8 * self.offsets[0]))
    }

    /// Its name in the source, such as `return.x` or `out[3]`.
    pub fn name(&self, program: &Program, entry: FunctionId) -> String {
        self.spelled(program, &program.functions[entry], true)
    }

    /// The name that it shares with the other elements of its arrays, such as `*out` or `s->a[]`.
    /// Those count as one output.
    pub fn output(&self, program: &Program, entry: FunctionId) -> String {
        self.spelled(program, &program.functions[entry], false)
    }

    fn spelled(&self, program: &Program, function: &Function, with_indices: bool) -> String {
        let returned = |offset| ("return".to_owned(), function.source_result, false, offset);
        let (mut name, mut ty, mut is_pointer, mut start) = match self.root {
            Root::Returned(index) => {
                let mut offsets = Type::offsets(&function.results, program.target.pointer_bytes);
                returned(offsets.nth(index).unwrap_or(0) as i64)
            }
            Root::Parameter(index) => match source_parameter(function, index) {
                None => returned(0),
                Some((it, offset)) => {
                    let (mut name, mut ty, mut is_pointer) =
                        (it.name.clone(), Some(it.source_type), false);
                    if let Some(offset) = offset {
                        let mut speller = Speller { program, name: &mut name, with_indices };
                        (ty, is_pointer) = speller.follow(ty, false, offset as i64);
                    }
                    (name, ty, is_pointer, 0)
                }
            },
        };
        let mut speller = Speller { program, name: &mut name, with_indices };
        for (hop, &offset) in (1..).zip(&self.offsets) {
            let offset = offset + std::mem::take(&mut start);
            if hop < self.offsets.len() {
                (ty, is_pointer) = speller.follow(ty, is_pointer, offset);
            } else {
                speller.select(ty, is_pointer, offset, Type::Float(self.format));
            }
        }
        name
    }
}

/// The parameter of the source that a scalar belongs to, and the scalar's offset in it. There is
/// none if it is the parameter's address.
fn source_parameter(function: &Function, index: usize) -> Option<(&SourceParameter, Option<u64>)> {
    function.source_parameters.iter().find_map(|parameter| match &parameter.passing {
        Passing::Direct(parts) => Some((parameter, Some(parts.iter().find(|it| it.0 == index)?.1))),
        &Passing::Indirect(at) => (at == index).then_some((parameter, None)),
    })
}

struct Speller<'a> {
    program: &'a Program,
    name: &'a mut String,
    with_indices: bool,
}

impl Speller<'_> {
    /// Goes to a pointer, and returns the type behind that and whether it is written as one.
    fn follow(
        &mut self,
        ty: Option<SourceTypeId>,
        is_pointer: bool,
        offset: i64,
    ) -> (Option<SourceTypeId>, bool) {
        let pointer = self.select(ty, is_pointer, offset, Type::Pointer);
        match pointer.map(|id| &self.program.source_types[id]) {
            // A reference is written like the value itself.
            Some(it) => (it.pointee(), !it.name.ends_with('&') && !it.name.starts_with('&')),
            None => (None, true),
        }
    }

    /// Goes to the scalar at an offset in memory of a type, and returns its declared type.
    fn select(
        &mut self,
        ty: Option<SourceTypeId>,
        is_pointer: bool,
        offset: i64,
        wanted: Type,
    ) -> Option<SourceTypeId> {
        let program = self.program;
        let sized =
            ty.filter(|&id| program.source_types[id].size > 0 && !program.is_open_ended(id));
        let size = match (sized, ty) {
            (Some(id), _) => program.source_types[id].size as i64,
            (_, Some(id)) if program.is_open_ended(id) => i64::MAX,
            _ => wanted.stride(program.target.pointer_bytes) as i64,
        };
        let (element, within) = (offset.div_euclid(size), offset.rem_euclid(size) as u64);
        let mut steps = String::new();
        let mut spell = |selector| match selector {
            Selector::Field(field) if field.name.is_empty() => {}
            Selector::Field(field) => steps += &format!(".{}", field.name),
            Selector::Index(index) if self.with_indices => steps += &format!("[{index}]"),
            Selector::Index(_) => steps += "[]",
            Selector::Imaginary(is_imaginary) => steps += if is_imaginary { ".im" } else { ".re" },
        };
        let leaf = ty.and_then(|id| program.select_leaf(id, within, Some(wanted), &mut spell));
        let name = &*self.name;
        *self.name = match steps.strip_prefix('.') {
            _ if self.with_indices && element != 0 => format!("{name}[{element}]{steps}"),
            _ if !is_pointer => format!("{name}{steps}"),
            Some(fields) => format!("{name}->{fields}"),
            None if self.with_indices || !steps.is_empty() => format!("{name}[0]{steps}"),
            None => format!("*{name}"),
        };
        leaf?.source_type
    }
}

/// The floats that an entry returns in scalars, by their declared types.
pub(crate) fn returned_slots(program: &Program, entry: FunctionId) -> Vec<Slot> {
    let (function, pointer_bytes) = (&program.functions[entry], program.target.pointer_bytes);
    let starts = Type::offsets(&function.results, pointer_bytes);
    let mut slots = Vec::new();
    for (index, (&ty, start)) in function.results.iter().zip(starts).enumerate() {
        match (ty, function.source_result) {
            (Type::Float(format), _) => slots.push(Slot::returned(index, 0, format)),
            (Type::Int(_), Some(id))
                if !matches!(program.source_types[id].shape, Shape::Union(_)) =>
            {
                for offset in 0..ty.bytes(pointer_bytes) {
                    let leaf = program.leaf_at(id, start + offset, None);
                    if let Some(Type::Float(format)) =
                        leaf.filter(|it| it.offset == start + offset).map(|it| it.ty)
                        && offset + Type::Float(format).bytes(0) <= ty.bytes(0)
                    {
                        slots.push(Slot::returned(index, offset, format));
                    }
                }
            }
            _ => {}
        }
    }
    slots
}

/// Whether the caller sees what a call leaves behind the pointer with this index. It does not see
/// the copy of a value that is passed in memory.
pub(crate) fn is_seen(function: &Function, index: usize) -> bool {
    let is_copy = matches!(source_parameter(function, index), Some((_, None)));
    function.parameters[index] == Type::Pointer
        && (!is_copy || function.aliasing == Aliasing::Fortran)
}

/// The stored floats that the arguments of a call lead to, each by its shortest way. `contents`
/// gives the cells of an object by rising offset. The flag tells whether all pointers were followed.
pub(crate) fn stored_slots<T>(
    function: &Function,
    arguments: impl Iterator<Item = (usize, Pointer)>,
    contents: impl Fn(Base) -> Vec<(i64, Content<T>)>,
) -> (Vec<(Slot, T)>, bool) {
    let seen = arguments.filter(|&(index, _)| is_seen(function, index));
    let mut pending: VecDeque<_> = seen.map(|(index, to)| (index, SmallVec::new(), to)).collect();
    let (mut visited, mut slots, mut is_whole) =
        (rustc_hash::FxHashSet::default(), Vec::new(), true);
    while let Some((index, hops, Pointer { base, offset: start })) = pending.pop_front() {
        if !matches!(base, Base::Input(_) | Base::Heap(_) | Base::Global(_))
            || !visited.insert(base)
        {
            continue;
        }
        for (offset, content) in contents(base) {
            let mut offsets: SmallVec<[i64; 2]> = SmallVec::clone(&hops);
            offsets.push(offset.wrapping_sub(start));
            match content {
                Content::Pointer(to) if hops.len() < MOST_HOPS => {
                    pending.push_back((index, offsets, to))
                }
                Content::Pointer(_) => is_whole = false,
                Content::Float(format, found) => {
                    slots.push((Slot { root: Root::Parameter(index), offsets, format }, found));
                }
            }
        }
    }
    (slots, is_whole)
}
