//! Whether the instance of a type stands for all its objects, and whether callers can change that.

use std::collections::BTreeSet;

use floatproof_program::{
    Aliasing, Body, Callee, Cast, Function, FunctionId, IdVec, ObjectTypeId, Op, Program,
    Protection, Shape, SourceParameter, SourceTypeId,
};

use super::catalogue::{Catalogue, Class, Dealings, MAX_POINTERS, Making};
use super::freshness;
use super::interface::{Interface, Privacy, Scope};
use super::layout::{Role, held_types};
use super::signature::{self, Form, Given, Taken};
use super::usage::{Usage, Usages};
use crate::names::{is_destructor, is_of_library};

/// What proofs may take for granted of a type.
#[derive(Clone, Copy)]
pub(super) struct Standing {
    /// See [`floatproof_program::ObjectType::is_tracked`].
    pub is_tracked: bool,
    pub protection: Protection,
}

pub(super) fn standings(
    program: &Program,
    interface: &Interface,
    catalogue: &Catalogue,
) -> IdVec<ObjectTypeId, Standing> {
    let standing = |ty| {
        let judge = Judge { program, interface, catalogue, ty, class: &catalogue.types[ty] };
        let (is_tracked, scope) = (judge.is_tracked(), interface.sealed.get(&judge.class.identity));
        let protection = match scope {
            Some(scope) if is_tracked && judge.is_encapsulated(scope) => Protection::Encapsulated,
            _ if judge.class.privacy == Privacy::Private => Protection::Private,
            _ => Protection::Open,
        };
        Standing { is_tracked, protection }
    };
    catalogue.types.ids().map(standing).collect()
}

/// Whether the language keeps a function from changing an object, whatever it does with its address.
pub(super) fn is_frozen(program: &Program, function: &Function, taken: &Taken) -> bool {
    let is_cell = |&id: &SourceTypeId| program.source_types[id].name.contains("Cell<");
    function.aliasing == Aliasing::Rust
        && matches!(taken.form, Form::Pointer { read_only: true, .. })
        && !held_types(program, taken.ty, 0).iter().any(is_cell)
}

struct Judge<'a> {
    program: &'a Program,
    interface: &'a Interface,
    catalogue: &'a Catalogue,
    ty: ObjectTypeId,
    class: &'a Class,
}

impl Judge<'_> {
    /// What a function does with the objects of this type that it may change.
    fn usages<'d>(&self, id: FunctionId, dealings: &'d Dealings) -> Vec<&'d Usage> {
        let function = &self.program.functions[id];
        let taken = dealings.taken.iter().filter(|it| it.0 == self.ty);
        let open = taken.filter(|it| !is_frozen(self.program, function, &it.1)).map(|it| &*it.2);
        open.chain(dealings.made.iter().filter(|it| it.0 == self.ty).map(|it| &*it.2)).collect()
    }

    /// A method that finds another object through a stored address would write the one instance
    /// for certain, though the real ones differ. So none may be stored.
    fn is_tracked(&self) -> bool {
        let (program, layout) = (self.program, &self.class.layout);
        let is_followed = |(&id, dealings): (&FunctionId, &Dealings)| {
            let function = &program.functions[id];
            let is_whole = match &dealings.made {
                Some((ty, Making::Given(given), _)) if *ty == self.ty => match given {
                    Given::Value(_) => true,
                    Given::Pointer => {
                        function.aliasing == Aliasing::Rust && self.is_box(function)
                            || freshness::returns_new(program, id, layout.size)
                    }
                    Given::Owner | Given::Stored(..) => false,
                },
                _ => true,
            };
            let keeps_address = self.usages(id, dealings).iter().any(|it| it.captures);
            is_whole && (!keeps_address || is_destructor(&function.name))
        };
        self.class.has_constructor
            && !layout.has(Role::Mixed)
            && !program.is_open_ended(self.class.main)
            && self.catalogue.functions.iter().all(is_followed)
    }

    fn is_box(&self, function: &Function) -> bool {
        let result = function.source_result.map(|it| &self.program.source_types[it].name);
        result.is_some_and(|name| name.starts_with("alloc::boxed::Box<"))
    }

    /// Whether a type may lead to an object. Those of functions show that only in their names.
    fn mentions(&self, id: SourceTypeId) -> bool {
        let (mut held, mut pending) = (BTreeSet::new(), vec![id]);
        while let Some(id) = pending.pop() {
            let new = held_types(self.program, id, MAX_POINTERS)
                .into_iter()
                .filter(|&it| held.insert(it));
            let records = new.filter_map(|it| self.interface.records.get(&it));
            pending.extend(Vec::from_iter(records.flat_map(|it| &it.hidden)));
        }
        held.iter().any(|it| {
            self.class.declared.contains(it)
                || has_word(&self.program.source_types[*it].name, &self.class.name)
        })
    }

    /// Other code can only use the public functions, so it is enough to look at the code that can
    /// name the fields, and at whatever that gives an object to.
    fn is_encapsulated(&self, scope: &Scope) -> bool {
        let program = self.program;
        let inside = program.functions.ids().filter(|&id| scope.holds(&program.functions[id]));
        let inside: BTreeSet<FunctionId> = inside.collect();
        let reach = program.reach(inside.iter().copied());
        let pointed_to =
            Vec::from_iter(program.addresses_taken().into_iter().filter(|id| inside.contains(id)));
        let is_called_through_pointer = pointed_to.iter().any(|&id| self.may_change(id));
        let holds_one = |id: &_| {
            let global = &program.globals[*id];
            global.source_type.is_some_and(|it| self.mentions(it))
        };
        let callable = self.catalogue.callable.iter().filter(|id| inside.contains(id));
        callable.clone().all(|&id| self.is_driven_in_full(id, scope))
            && !callable.chain(&pointed_to).any(|&id| self.may_cast_to_it(id))
            && !is_called_through_pointer
            && !reach.globals.iter().any(holds_one)
            && !reach.functions.iter().any(|&id| self.may_hand_out(id))
    }

    /// Whether a function's parameters or its result let it make or change an object.
    fn may_change(&self, id: FunctionId) -> bool {
        let function = &self.program.functions[id];
        let taken = signature::taken(self.program, function);
        let frozen = taken.iter().filter(|it| is_frozen(self.program, function, it));
        let frozen: Vec<usize> = frozen.map(|it| it.parameter).collect();
        let parameters = function.source_parameters.iter().enumerate();
        let open = parameters.filter(|it| !frozen.contains(&it.0)).map(|it| it.1.source_type);
        !is_destructor(&function.name)
            && open.chain(function.source_result).any(|it| self.mentions(it))
    }

    /// Whether a function may change an object that it is given as `void *`, as its base class or as
    /// a number. Rust cannot without `unsafe`, which leaves no type sealed.
    fn may_cast_to_it(&self, id: FunctionId) -> bool {
        let (program, layout) = (self.program, &self.class.layout);
        let function = &program.functions[id];
        let parts = held_types(program, self.class.main, 0);
        let is_cast = |it: &SourceParameter| {
            let Shape::Pointer { target, read_only: false, .. } =
                program.source_types[it.source_type].shape
            else {
                return false;
            };
            let own_bytes = match target.map(|id| (id, &program.source_types[id])) {
                None => 0,
                Some((id, base))
                    if matches!(base.shape, Shape::Struct(_)) && parts.contains(&id) =>
                {
                    base.size
                }
                Some(_) => return false,
            };
            it.passing.scalars().filter(|_| own_bytes < layout.size).any(|index| {
                let usage = Usages::new(program, layout).behind(id, index);
                usage.captures
                    || layout.within(own_bytes..layout.size).any(|it| usage.writes.contains(&it))
            })
        };
        let mut steps = function.body.instructions();
        function.aliasing != Aliasing::Rust
            && (function.source_parameters.iter().any(is_cast)
                || steps.any(|it| matches!(it.op, Op::Cast(Cast::IntToPointer, _))))
    }

    /// Whether a driver sees all that a function does to objects.
    fn is_driven_in_full(&self, id: FunctionId, scope: &Scope) -> bool {
        let function = &self.program.functions[id];
        if !self.may_change(id) {
            return true;
        }
        let Some(dealings) = self.catalogue.functions.get(&id) else { return false };
        let usages = self.usages(id, dealings);
        let made = dealings.made.as_ref().filter(|it| it.0 == self.ty).map(|it| &it.1);
        let returns_it = matches!(made, Some(Making::Given(Given::Value(_) | Given::Pointer)));
        let returns_itself = usages.iter().any(|it| it.returns_itself())
            && function
                .source_result
                .and_then(|it| self.program.source_types[it].pointee())
                .is_some_and(|it| self.class.declared.contains(&it))
            && freshness::returned(&function.body)
                .iter()
                .all(|value| function.body.blocks[Body::ENTRY].parameters.contains(value));
        let is_own = |at: usize| {
            dealings.taken.iter().any(|it| it.0 == self.ty && it.1.parameter == at)
                || made.is_some_and(|it| it.parameter() == Some(at))
        };
        let mut parameters = function.source_parameters.iter().enumerate();
        let has_other = parameters.any(|(at, it)| !is_own(at) && self.mentions(it.source_type))
            || !(returns_it || returns_itself)
                && function.source_result.is_some_and(|it| self.mentions(it));
        // C has no private fields, so only an object that callers cannot even hold is safe from them.
        let is_held_by_caller = matches!(scope, Scope::File(_))
            && function.aliasing != Aliasing::Rust
            && (made.is_some_and(|it| !matches!(it, Making::Given(Given::Pointer)))
                || dealings
                    .taken
                    .iter()
                    .any(|it| it.0 == self.ty && !matches!(it.1.form, Form::Pointer { .. })));
        // Some calling conventions have a constructor return `this`.
        let may_return = returns_it || returns_itself || function.source_result.is_none();
        let leaks =
            |it: &&Usage| it.lends || it.returns_address() && !(may_return && it.returns_itself());
        let only_ends_it = usages.iter().all(|it| it.writes.is_empty()) && made.is_none();
        !(has_other || is_held_by_caller || usages.iter().any(leaks))
            && (only_ends_it || dealings.can_be_driven(self.program, id, self.catalogue))
    }

    /// Whether a function may give outside code an object that no driver has seen.
    fn may_hand_out(&self, id: FunctionId) -> bool {
        let function = &self.program.functions[id];
        if function.is_stub() {
            let path = self.class.name.split('<').next().unwrap_or_default();
            let own = path.rsplit("::").next().unwrap_or_default();
            return function.symbol.contains(&format!("{}{own}", own.len()))
                || function.source_parameters.iter().any(|it| self.mentions(it.source_type));
        }
        // A library calls back only what the user's code has given it, or has named in a type.
        let mut steps = function.body.instructions();
        !is_of_library(&function.name)
            && steps.any(|it| {
                matches!(it.op, Op::Call(Callee::Indirect { .. }, _) | Op::Unsupported(_))
            })
    }
}

/// Whether a name stands in a text, other than as part of a longer one.
fn has_word(text: &str, name: &str) -> bool {
    let is_letter = |it: char| it.is_alphanumeric() || it == '_';
    text.match_indices(name).any(|(at, _)| {
        let rest = &text[at + name.len()..];
        !text[..at].ends_with(is_letter) && !rest.starts_with(is_letter) && !rest.starts_with("::")
    })
}
