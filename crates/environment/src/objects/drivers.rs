//! Choosing the drivers, and the instances that each of them uses.

use std::collections::BTreeMap;

use floatproof_program::{
    Aliasing, Builder, Definition, Driver, Function, FunctionId, IdVec, Instance, NondetReason,
    ObjectType, ObjectTypeId, Op, Program, Stop, Terminator, Type,
};

use super::call::{self, Objects};
use super::catalogue::{Catalogue, Dealings, Making};
use super::encapsulation::{Standing, is_frozen};
use super::instances::{Statics, copy};
use super::layout::Role;
use super::signature::{Form, Given};

/// Adds the object types and their drivers. Returns those, each with whether it is given an object.
pub(super) fn add(
    program: &mut Program,
    catalogue: &Catalogue,
    standings: &IdVec<ObjectTypeId, Standing>,
) -> Vec<(FunctionId, bool)> {
    let functions = catalogue.functions.iter();
    let driven = functions.filter(|&(&id, it)| it.can_be_driven(program, id, catalogue));
    let mut plans: Vec<Driver> =
        driven.filter_map(|(&id, it)| plan(program, catalogue, id, it)).collect();
    let mut objects = Objects { catalogue, standings, statics: IdVec::new() };
    for (ty, class) in catalogue.types.enumerated() {
        let used = plans.iter().flat_map(|it| it.bound.values()).filter(|it| it.ty == ty);
        let count = used.map(|it| it.number + 1).fold(class.has_constructor.into(), usize::max);
        let makers =
            catalogue.functions.iter().filter_map(|(&id, it)| Some((id, it.made.as_ref()?)));
        let makers =
            Vec::from_iter(makers.filter(|(_, made)| made.0 == ty).map(|(id, it)| (id, &it.1)));
        let has_handle = makers
            .iter()
            .any(|it| !matches!(it.1, Making::InPlace(..) | Making::Given(Given::Value(_))));
        let statics = (0..count).map(|number| Statics::add(program, class, number, has_handle));
        let statics: Vec<Statics> = statics.collect();
        let success =
            |making: &Making| if let &Making::InPlace(_, it) = making { it } else { None };
        program.callers.object_types.push(ObjectType {
            name: class.name.clone(),
            declared: class.declared.clone(),
            protection: standings[ty].protection,
            instances: statics.iter().map(|it| it.state).collect(),
            constructors: makers.iter().map(|&(id, making)| (id, success(making))).collect(),
            is_tracked: standings[ty].is_tracked,
        });
        objects.statics.push(statics);
        plans.extend(for_further_instances(&plans, ty, count));
    }
    let mut added = Vec::new();
    for (ty, statics) in objects.statics.enumerated().filter(|it| standings[it.0].is_tracked) {
        for number in 1..statics.len() {
            let uses_it = |it: &&Driver| it.bound.values().any(|&it| it == Instance { ty, number });
            let users = Vec::from_iter(plans.iter().filter(uses_it));
            let Some(like) = users.first().map(|it| &program.functions[it.target]) else {
                continue;
            };
            let is_changed = users.iter().any(|it| it.changes);
            let function = exchange(program, like, &objects, Instance { ty, number }, is_changed);
            added.push((program.functions.push(function), false));
        }
    }
    for driver in plans {
        let body = call::body(program, &objects, &driver);
        let target = &program.functions[driver.target];
        let function =
            Function { definition: Definition::Driver, external: false, body, ..target.clone() };
        let id = program.functions.push(function);
        added.push((id, !driver.bound.is_empty()));
        let protections = driver.bound.values().map(|it| standings[it.ty].protection);
        program.callers.methods.extend(protections.max().map(|it| (driver.target, it)));
        program.callers.drivers.insert(id, driver);
    }
    added
}

/// `None` if the function neither makes or changes an object nor has anything to check.
fn plan(
    program: &Program,
    catalogue: &Catalogue,
    id: FunctionId,
    dealings: &Dealings,
) -> Option<Driver> {
    let function = &program.functions[id];
    let is_rust = function.aliasing == Aliasing::Rust;
    let has_links = |ty: ObjectTypeId| {
        let layout = &catalogue.types[ty].layout;
        layout.has(Role::Link) || layout.has(Role::Mixed)
    };
    let mut counts: BTreeMap<ObjectTypeId, usize> = BTreeMap::new();
    // An object that cannot simply be moved is made beside the one that it is made from.
    if let Some((ty, making, _)) = &dealings.made
        && (!matches!(making, Making::Given(Given::Value(_))) || has_links(*ty) && !is_rust)
    {
        counts.insert(*ty, 1);
    }
    let mut driver = Driver {
        target: id,
        bound: BTreeMap::new(),
        made: dealings.made.as_ref().map(|it| (Instance { ty: it.0, number: 0 }, it.1.parameter())),
        changes: false,
        consumed: Vec::new(),
    };
    for (ty, taken, usage) in &dealings.taken {
        let count = counts.entry(*ty).or_default();
        let instance = Instance { ty: *ty, number: std::mem::replace(count, *count + 1) };
        driver.bound.insert(taken.parameter, instance);
        driver.changes |= !usage.writes.is_empty() && !is_frozen(program, function, taken);
        let is_moved = !matches!(taken.form, Form::Pointer { .. }) && has_links(*ty);
        driver.consumed.extend(is_moved.then_some(instance));
    }
    let is_clone = is_rust && function.name.ends_with("Clone>::clone");
    let has_checks = || !program.reach([id]).sites(program).is_empty();
    (driver.changes || driver.made.is_some() && !is_clone || has_checks()).then_some(driver)
}

/// In runs, the other instances of a type come straight from its constructors.
fn for_further_instances(plans: &[Driver], ty: ObjectTypeId, count: usize) -> Vec<Driver> {
    let is_primary = |it: &&Driver| {
        it.made.is_some_and(|made| made.0.ty == ty) && it.bound.values().all(|it| it.ty != ty)
    };
    let each = |driver: &Driver, number| {
        let made = driver.made.map(|(_, parameter)| (Instance { ty, number }, parameter));
        Driver { made, ..driver.clone() }
    };
    let primary = plans.iter().filter(is_primary);
    primary.flat_map(|driver| (1..count).map(move |number| each(driver, number))).collect()
}

/// A function for proofs alone, by which a further instance takes every state of the first, and
/// gives back its own if drivers change it.
fn exchange(
    program: &Program,
    like: &Function,
    objects: &Objects<'_>,
    Instance { ty, number }: Instance,
    is_changed: bool,
) -> Function {
    let (class, statics) = (&objects.catalogue.types[ty], &objects.statics[ty]);
    let (mut code, pointer_bytes) = (Builder::default(), program.target.pointer_bytes);
    let pairs = [(statics[number], statics[0]), (statics[0], statics[number])];
    for (to, from) in pairs.into_iter().take(1 + usize::from(is_changed)) {
        let is_chosen = code.emit(Op::Nondet(NondetReason::OtherBuild), Type::BOOL);
        let (chosen, next) = code.fork(is_chosen);
        code.block = chosen;
        from.require(&mut code);
        let addresses = (to.address(&mut code), from.address(&mut code));
        let numbers = class.layout.members.iter().filter(|it| it.role != Role::Link);
        copy(&mut code, addresses, numbers, pointer_bytes);
        to.set_constructed(&mut code, true);
        code.terminate(Terminator::Return(Vec::new()));
        code.block = next;
    }
    code.terminate(Terminator::Stop(Stop::Exit));
    let body = code.draft.finish(pointer_bytes);
    Function::driver(format!("(copy of {} {number})", class.name), like, body)
}
