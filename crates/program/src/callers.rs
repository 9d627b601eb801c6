//! What the environment has found out about callers: their objects, and what they can name.

use std::collections::{BTreeMap, BTreeSet};

use crate::{Condition, FunctionId, GlobalId, IdVec, Input, ObjectTypeId, SourceTypeId};

/// How the code is used from outside.
#[derive(Clone, Debug, Default)]
pub struct Callers {
    /// The types whose values come from constructors.
    pub object_types: IdVec<ObjectTypeId, ObjectType>,
    /// The functions that call a constructor or a method as a caller would.
    pub drivers: BTreeMap<FunctionId, Driver>,
    /// The functions that drivers give objects to, each with the highest protection among those.
    pub methods: BTreeMap<FunctionId, Protection>,
    /// The entries that only other code of their own library can name.
    pub restricted: BTreeSet<FunctionId>,
    /// The globals that are inputs like parameters: those that the user's assumptions speak of, and
    /// those that only a caller can give a value.
    pub input_globals: BTreeSet<GlobalId>,
    /// The globals that code of the build may write, though it is not part of the program.
    pub written_elsewhere: BTreeSet<GlobalId>,
    /// How setup runs.
    pub setup: SetupRun,
}

/// What hardware and stubs give to setup in the runs of witnesses. Proofs allow for anything.
#[derive(Clone, Debug, Default)]
pub struct SetupRun {
    /// Its nondeterministic values and the calls of its stubs, in order.
    pub answers: Input,
    /// The first of its functions that does not end with any answers that were found.
    pub endless: Option<FunctionId>,
}

/// A type whose values come from its constructors and change by its methods.
#[derive(Clone, Debug)]
pub struct ObjectType {
    /// How the source spells it.
    pub name: String,
    /// Its declarations, in all units and under all aliases.
    pub declared: BTreeSet<SourceTypeId>,
    /// Who else can write its values.
    pub protection: Protection,
    /// The statics in which drivers keep its objects; none if no constructor is known.
    pub instances: Vec<GlobalId>,
    /// Its constructors, each with the result that means success, if it returns a status.
    pub constructors: Vec<(FunctionId, Option<i128>)>,
    /// Whether its instances take every state that constructors and methods can give an object.
    pub is_tracked: bool,
}

/// Who can write the fields of an object, besides its constructors and methods.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Protection {
    /// Any caller.
    Open,
    /// No caller by name, but perhaps code that floatproof has not seen.
    Private,
    /// Nothing.
    Encapsulated,
}

/// One of the objects that a caller holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Instance {
    /// Its type.
    pub ty: ObjectTypeId,
    /// Its index in [`ObjectType::instances`].
    pub number: usize,
}

/// A function with the name and the parameters of another, which it calls on instances.
#[derive(Clone, Debug)]
pub struct Driver {
    /// The constructor or the method.
    pub target: FunctionId,
    /// The source parameters that get an instance in place of the argument, by their indices.
    pub bound: BTreeMap<usize, Instance>,
    /// The instance that it constructs, and the source parameter through which, if not its result.
    pub made: Option<(Instance, Option<usize>)>,
    /// Whether it may change the instances that it is given.
    pub changes: bool,
    /// Those that it uses up.
    pub consumed: Vec<Instance>,
}

impl SetupRun {
    /// Whether a run of some setup functions is known not to end.
    pub fn is_endless(&self, functions: &[FunctionId]) -> bool {
        self.endless.is_some_and(|it| functions.contains(&it))
    }
}

impl Callers {
    /// The type of the objects that a static holds for drivers.
    pub fn type_of_instance(&self, id: GlobalId) -> Option<&ObjectType> {
        self.object_types.iter().find(|it| it.instances.contains(&id))
    }

    /// The functions that have drivers, with the types of the objects that those give them.
    pub fn driven(&self) -> impl Iterator<Item = (FunctionId, Vec<&ObjectType>)> {
        let methods = self.drivers.values().filter(|it| !it.bound.is_empty());
        let types = |it: &Driver| it.bound.values().map(|it| &self.object_types[it.ty]).collect();
        methods.map(move |driver| (driver.target, types(driver)))
    }

    /// The functions whose drivers make every call of them that callers can, under some conditions.
    pub fn covered(&self, accepted: &BTreeSet<Condition>) -> BTreeSet<FunctionId> {
        let is_owned = |ty: &&ObjectType| {
            ty.protection == Protection::Encapsulated
                || ty.condition().is_some_and(|it| accepted.contains(&it))
        };
        self.driven().filter(|(_, types)| types.iter().all(is_owned)).map(|it| it.0).collect()
    }
}

impl ObjectType {
    /// The condition that only its constructors and methods write it, if a proof could use that.
    pub fn condition(&self) -> Option<Condition> {
        let is_useful = self.is_tracked && self.protection != Protection::Encapsulated;
        self.instances.first().filter(|_| is_useful).map(|&id| Condition::Owned(id))
    }
}
