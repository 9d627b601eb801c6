//! Which inputs may overlap, going by where they come from. `members` then goes by their types.

use std::collections::BTreeSet;

use floatproof_program::{
    Aliasing, Condition, FunctionId, GlobalId, Passing, Program, Shape, SourceTypeId,
};

use crate::members::MemberKey;

/// What is known to keep some memory apart from the rest.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Separation {
    /// Only this call can use it: the language says so, or outside code never sees it.
    Exclusive,
    /// It is a global that outside code can point to.
    Global,
    /// A parameter leads to it, and the user accepts that it is separate.
    ListedParameter,
    /// A global or a stub leads to it, and the user accepts that it is separate.
    ListedStatic,
    /// A global or a stub leads to it.
    OpenStatic,
    /// A parameter leads to it.
    Open,
}

impl Separation {
    /// Whether two different objects may overlap.
    pub fn may_overlap(self, other: Self) -> bool {
        use Separation::{Exclusive, Open, OpenStatic};
        match (self, other) {
            (Exclusive, _) | (_, Exclusive) => false,
            (Open, _) | (_, Open) => true,
            (OpenStatic, it) | (it, OpenStatic) => matches!(it, OpenStatic | Separation::Global),
            _ => false,
        }
    }

    /// Whether such memory may hold, in a scalar of the class `read`, what the code stored in one of
    /// the class `written`. A plain pointer may lead to a member of a struct, unless it is separate.
    pub fn may_inherit(self, written: MemberKey, read: MemberKey) -> bool {
        match self {
            Separation::ListedParameter | Separation::ListedStatic => written.is_like(read),
            _ => written.may_be(read),
        }
    }

    /// That of the memory behind a pointer among a function's parameters. `is_direct` tells what
    /// that pointer itself leads to from what is found through further ones.
    pub(crate) fn of_parameter(
        program: &Program,
        accepted: &BTreeSet<Condition>,
        (function, index): (FunctionId, usize),
        is_direct: bool,
    ) -> Self {
        let mut parameters = program.functions[function].source_parameters.iter();
        let source = parameters.position(|it| it.passing.scalars().any(|own| own == index));
        match &program.functions[function].aliasing {
            Aliasing::Restricted(indices) if is_direct && indices.contains(&index) => {
                Self::Exclusive
            }
            // A component of a derived type may be a pointer, and flang does not declare it.
            Aliasing::Fortran
                if is_direct
                    || source.is_none_or(|it| is_array_of_floats(program, function, it)) =>
            {
                Self::Exclusive
            }
            // A pointer that no parameter names leads to room for the result.
            Aliasing::Rust
                if source.is_none_or(|source| !needs_condition(program, function, source)) =>
            {
                Self::Exclusive
            }
            _ if source.is_some_and(|it| accepted.contains(&Condition::Separate(function, it))) => {
                Self::ListedParameter
            }
            _ => Self::Open,
        }
    }

    /// That of the memory that the input pointers in a global lead to.
    pub(crate) fn behind_global(accepted: &BTreeSet<Condition>, id: GlobalId) -> Self {
        let is_listed = accepted.contains(&Condition::SeparateGlobal(id));
        if is_listed { Self::ListedStatic } else { Self::OpenStatic }
    }
}

/// Whether a source parameter may lead to memory that the language does not keep apart.
pub(crate) fn needs_condition(program: &Program, function: FunctionId, index: usize) -> bool {
    let (id, function) = (function, &program.functions[function]);
    let parameter = &function.source_parameters[index];
    match &function.aliasing {
        Aliasing::Fortran => {
            holds_pointers(program, parameter.source_type)
                && !is_array_of_floats(program, id, index)
        }
        Aliasing::Rust => is_shared_mutable(program, parameter.source_type),
        Aliasing::Restricted(indices) => {
            let is_restricted = parameter.passing.scalars().all(|it| indices.contains(&it));
            let pointee = program.source_types[parameter.source_type].pointee();
            match pointee.filter(|_| is_restricted) {
                Some(pointee) => holds_pointers(program, pointee),
                None => {
                    matches!(parameter.passing, Passing::Indirect(_))
                        || holds_pointers(program, parameter.source_type)
                }
            }
        }
    }
}

/// Whether a dummy argument is the descriptor of an array of floats.
fn is_array_of_floats(program: &Program, function: FunctionId, index: usize) -> bool {
    let (mut found, parameters) = (BTreeSet::new(), &program.functions[function].source_parameters);
    crate::declared::add_pointees(program, parameters[index].source_type, &mut found);
    let is_float = |id: SourceTypeId| {
        matches!(program.source_types[id].shape, Shape::Float(_) | Shape::Complex(_))
    };
    !found.is_empty() && found.iter().all(|it| it.is_some_and(is_float))
}

/// Whether a value of a type may hold the address of data.
pub(crate) fn holds_pointers(program: &Program, id: SourceTypeId) -> bool {
    let mut found = BTreeSet::new();
    crate::declared::add_pointees(program, id, &mut found);
    !found.is_empty()
}

/// Whether a value of a Rust type leads to memory that may be written through two ways at once.
/// `NonNull` and `Unique` are how owners such as `Vec` point, and a shared owner holds a cell.
fn is_shared_mutable(program: &Program, root: SourceTypeId) -> bool {
    let (mut pending, mut seen) = (vec![(root, false)], BTreeSet::new());
    while let Some((id, is_owned)) = pending.pop() {
        if !seen.insert((id, is_owned)) {
            continue;
        }
        let declared = &program.source_types[id];
        let is_named = |name: &str| declared.name.split("::").any(|part| part.starts_with(name));
        if is_named("UnsafeCell<") || declared.name.starts_with('*') && !is_owned {
            return true;
        }
        match &declared.shape {
            &Shape::Pointer { target, .. } => pending.extend(target.map(|it| (it, false))),
            &Shape::Array(element, _) => pending.push((element, false)),
            Shape::Struct(fields) | Shape::Union(fields) => {
                // A slice is a struct around a raw pointer, named for the reference that it is.
                let owns = is_owned || is_named("Unique<") || declared.name.starts_with('&');
                pending.extend(fields.iter().map(|field| (field.source_type, owns)));
            }
            _ => {}
        }
    }
    false
}
