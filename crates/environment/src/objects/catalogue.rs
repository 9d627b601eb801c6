//! Which types are objects, and which functions construct them and use them.
//!
//! A wrong guess here cannot make a proof false: that takes an encapsulated type, all of whose
//! functions count, or a condition that names the constructors.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use floatproof_program::{Aliasing, FunctionId, IdVec, ObjectTypeId, Program, Shape, SourceTypeId};

use super::freshness;
use super::interface::{Interface, NamedObject, Privacy, is_named_like_constructor};
use super::layout::{Layout, held_types};
use super::signature::{self, Form, Given, Taken};
use super::usage::{Usage, Usages};
use crate::names::{is_constructor, is_destructor};
use crate::{Error, most_similar, name_matches, pattern};

/// A larger struct is plain data.
const MAX_BYTES: u64 = 1 << 20;
/// A function that takes more objects of one type gets no driver.
const MAX_INSTANCES: usize = 4;
/// How many pointers are followed to see whether a value leads to an object.
pub(super) const MAX_POINTERS: u32 = 4;

/// The object types of a program.
#[derive(Default)]
pub(super) struct Catalogue {
    pub types: IdVec<ObjectTypeId, Class>,
    /// The functions that callers can use, and what each has to do with objects.
    pub callable: Vec<FunctionId>,
    pub functions: BTreeMap<FunctionId, Dealings>,
    /// Whether input can lead to an object other than as a parameter of a driver.
    pub has_loose_objects: bool,
}

/// One object type.
pub(super) struct Class {
    pub identity: String,
    pub name: String,
    /// Its declarations, and the one that its instances have.
    pub declared: BTreeSet<SourceTypeId>,
    pub main: SourceTypeId,
    pub privacy: Privacy,
    pub layout: Layout,
    /// The members that methods read and nothing writes, so that callers must set them.
    pub settings: BTreeSet<usize>,
    pub has_constructor: bool,
}

/// The objects that one function takes and makes.
#[derive(Clone, Default)]
pub(super) struct Dealings {
    pub taken: Vec<(ObjectTypeId, Taken, Rc<Usage>)>,
    pub made: Option<(ObjectTypeId, Making, Rc<Usage>)>,
    /// Whether the user leaves it out of the methods.
    pub is_excluded: bool,
}

#[derive(Clone, Debug)]
pub(super) enum Making {
    /// Through a pointer to it, with the result that means success.
    InPlace(Taken, Option<i128>),
    Given(Given),
}

impl Dealings {
    /// Whether a driver can call the function. That of a destructor would be of no use.
    pub fn can_be_driven(&self, program: &Program, id: FunctionId, catalogue: &Catalogue) -> bool {
        let count = |ty| self.taken.iter().filter(|it| it.0 == ty).count();
        let fits = |(ty, taken, usage): &(ObjectTypeId, Taken, Rc<Usage>)| {
            let is_array = matches!(taken.form, Form::Pointer { may_be_array: true, .. });
            catalogue.types[*ty].has_constructor
                && count(*ty) < MAX_INSTANCES
                && !(usage.frees || usage.overruns || usage.strides && is_array)
        };
        let is_made = |it: &(ObjectTypeId, _, _)| catalogue.types[it.0].has_constructor;
        !(self.is_excluded || is_destructor(&program.functions[id].name))
            && self.taken.iter().all(fits)
            && self.made.as_ref().map_or(!self.taken.is_empty(), is_made)
    }
}

/// The functions that take or give one struct, before it is known to be an object.
#[derive(Default)]
struct Users {
    declared: BTreeSet<SourceTypeId>,
    taken: Vec<(FunctionId, Taken)>,
    given: Vec<(FunctionId, Given)>,
}

type Use = (FunctionId, Taken, Rc<Usage>);
type Maker = (FunctionId, Making, Rc<Usage>);

/// The functions that the user names for a type.
struct Names<'n> {
    program: &'n Program,
    object: Option<&'n NamedObject>,
}

impl Names<'_> {
    /// `None` if the user gives no such list.
    fn lists(
        &self,
        list: fn(&NamedObject) -> &Option<Vec<String>>,
        id: FunctionId,
    ) -> Option<bool> {
        let function = &self.program.functions[id];
        let mut patterns = list(self.object?).as_ref()?.iter().flat_map(|it| pattern(it));
        Some(patterns.any(|it| name_matches(&it, &function.name, &function.symbol)))
    }
}

impl Catalogue {
    pub fn new(
        program: &Program,
        interface: &Interface,
        callable: &[FunctionId],
        named: &[NamedObject],
    ) -> Result<Self, Error> {
        let mut catalogue = Self { callable: callable.to_vec(), ..Self::default() };
        for (identity, users) in users(program, interface, callable) {
            let mut object = None;
            for candidate in named {
                let glob = pattern(&candidate.ty)?;
                let mut names = users.declared.iter().map(|&id| plain_name(program, id));
                if names.any(|name| name_matches(&glob, name, name)) {
                    object = Some(candidate);
                }
            }
            catalogue.consider(program, interface, identity, users, Names { program, object })?;
        }
        let all = catalogue.types.iter().flat_map(|class| &class.declared);
        let objects: BTreeSet<SourceTypeId> = all.copied().collect();
        let leads_to_one = |ty| {
            !objects.is_empty() && !held_types(program, ty, MAX_POINTERS).is_disjoint(&objects)
        };
        let has_loose = |&id: &FunctionId| {
            let own = catalogue.functions.get(&id);
            let own = own.filter(|it| it.can_be_driven(program, id, &catalogue));
            let parameters = program.functions[id].source_parameters.iter().enumerate();
            let mut others = parameters.filter(|&(at, _)| !own.is_some_and(|it| it.uses(at)));
            others.any(|(_, it)| leads_to_one(it.source_type))
                && !is_destructor(&program.functions[id].name)
        };
        let mut globals = program.globals.iter().filter_map(|it| it.source_type);
        catalogue.has_loose_objects = callable.iter().any(has_loose) || globals.any(leads_to_one);
        Ok(catalogue)
    }

    /// Adds a struct if it is an object.
    fn consider(
        &mut self,
        program: &Program,
        interface: &Interface,
        identity: String,
        users: Users,
        names: Names<'_>,
    ) -> Result<(), Error> {
        let Some(main) = users.taken.first().map(|it| it.1.ty) else { return Ok(()) };
        let layout = Layout::of(program, interface, main);
        let mut usages = Usages::new(program, &layout);
        let mut uses = Vec::new();
        for (id, taken) in users.taken {
            let usage = match taken.form {
                Form::Pointer { index, .. } => usages.behind(id, index),
                Form::Copy(_) | Form::Scalars(_) => Rc::default(),
            };
            uses.push((id, taken, usage));
        }
        let mut makers = in_place(program, &uses, &layout, &names);
        for (id, given) in users.given {
            let takes_one = uses.iter().any(|it| it.0 == id);
            let usage = match given {
                Given::Pointer if !takes_one => usages.of_result(id),
                _ => Rc::default(),
            };
            let is_likely = matches!(given, Given::Value(_) | Given::Owner)
                || !takes_one
                    && (freshness::allocates(program, id)
                        || is_named_like_constructor(&program.functions[id].name));
            let is_new = makers.iter().all(|it| it.0 != id);
            if is_new && names.lists(|it| &it.constructors, id).unwrap_or(is_likely) {
                makers.push((id, Making::Given(given), usage));
            }
        }
        check_named(program, &names, &makers, &uses)?;
        let is_target = |(id, taken, _): &Use| {
            makers.iter().any(|(own, making, _)| {
                own == id
                    && matches!(making, Making::InPlace(it, _) if it.parameter == taken.parameter)
            })
        };
        let (_, uses): (Vec<Use>, Vec<Use>) = uses.into_iter().partition(is_target);
        let primary = makers.iter().filter(|maker| uses.iter().all(|it| it.0 != maker.0));
        let primary: Vec<&Maker> = primary.collect();
        let privacy = interface.records.get(&main).map_or(Privacy::Public, |it| it.privacy);
        let is_object = match names.object.and_then(|it| it.constructors.as_ref()) {
            Some(constructors) => !constructors.is_empty(),
            None if privacy == Privacy::Public => has_invariant(program, main, &primary, &uses),
            None => true,
        };
        if !is_object {
            return Ok(());
        }
        let usages = || uses.iter().map(|it| &it.2).chain(makers.iter().map(|it| &it.2));
        let written: BTreeSet<usize> = usages().flat_map(|it| &it.writes).copied().collect();
        let read: BTreeSet<usize> = usages().flat_map(|it| &it.reads).copied().collect();
        let settings = if privacy == Privacy::Public { &read - &written } else { BTreeSet::new() };
        let ty = self.types.push(Class {
            identity,
            name: plain_name(program, main).to_owned(),
            declared: users.declared,
            main,
            privacy,
            layout,
            settings,
            has_constructor: !primary.is_empty(),
        });
        for (id, taken, usage) in uses {
            let dealings = self.functions.entry(id).or_default();
            dealings.is_excluded |= names.lists(|it| &it.methods, id) == Some(false)
                && makers.iter().all(|it| it.0 != id);
            dealings.taken.push((ty, taken, usage));
        }
        for (id, making, usage) in makers {
            self.functions.entry(id).or_default().made.get_or_insert((ty, making, usage));
        }
        Ok(())
    }
}

impl Dealings {
    /// Whether a source parameter takes an object, or is where one is made.
    pub fn uses(&self, parameter: usize) -> bool {
        let target = self.made.as_ref().and_then(|it| it.1.parameter());
        target == Some(parameter) || self.taken.iter().any(|it| it.1.parameter == parameter)
    }
}

impl Making {
    /// The source parameter through which it is made.
    pub fn parameter(&self) -> Option<usize> {
        match *self {
            Making::InPlace(Taken { parameter, .. }, _)
            | Making::Given(Given::Stored(parameter, _)) => Some(parameter),
            Making::Given(_) => None,
        }
    }
}

fn plain_name(program: &Program, id: SourceTypeId) -> &str {
    let name = &program.source_types[id].name;
    name.strip_prefix("struct ").unwrap_or(name)
}

/// The users of each struct of the user's own, by its identity.
fn users(
    program: &Program,
    interface: &Interface,
    callable: &[FunctionId],
) -> BTreeMap<String, Users> {
    let identity = |id: SourceTypeId| {
        let declared = &program.source_types[id];
        let record = interface.records.get(&id);
        let is_own =
            (1..=MAX_BYTES).contains(&declared.size) && !record.is_some_and(|it| it.is_library);
        let name = record.map_or(&declared.name, |it| &it.identity);
        (is_own && !name.is_empty()).then(|| name.clone())
    };
    let mut all: BTreeMap<String, Users> = BTreeMap::new();
    for &id in callable {
        let function = &program.functions[id];
        for taken in signature::taken(program, function) {
            if let Some(identity) = identity(taken.ty) {
                all.entry(identity).or_default().taken.push((id, taken));
            }
        }
        if let Some((ty, given)) = signature::given(program, interface, function)
            && let Some(identity) = identity(ty)
        {
            all.entry(identity).or_default().given.push((id, given));
        }
    }
    for id in program.source_types.ids() {
        if matches!(program.source_types[id].shape, Shape::Struct(_))
            && let Some(users) = identity(id).and_then(|it| all.get_mut(&it))
        {
            users.declared.insert(id);
        }
    }
    all
}

/// The constructors that are given a pointer to the object.
fn in_place(program: &Program, uses: &[Use], layout: &Layout, names: &Names<'_>) -> Vec<Maker> {
    let name = |id: FunctionId| program.functions[id].name.as_str();
    let is_declared = |(id, taken, _): &Use| is_constructor(name(*id)) && taken.parameter == 0;
    let has_declared = uses.iter().any(is_declared);
    let is_likely = |it @ (id, taken, usage): &Use| {
        let is_sole = uses.iter().filter(|other| other.0 == *id).count() == 1;
        let is_whole = usage.reads.is_empty() && usage.writes.is_superset(&layout.fields());
        match has_declared {
            true => is_declared(it),
            // Rust has no object before its constructor has run.
            false if program.functions[*id].aliasing == Aliasing::Rust => false,
            false if is_named_like_constructor(name(*id)) => is_sole && !usage.writes.is_empty(),
            // A result is written in full too, but does not come first.
            false => is_sole && is_whole && taken.parameter == 0,
        }
    };
    let is_first = |(id, taken, _): &Use| {
        uses.iter().all(|other| other.0 != *id || other.1.parameter >= taken.parameter)
    };
    let writable = uses.iter().filter(|it| {
        matches!(it.1.form, Form::Pointer { read_only: false, .. }) && !it.2.overruns && !it.2.frees
    });
    let listed = |it: &Use| names.lists(|it| &it.constructors, it.0);
    let candidates: Vec<&Use> = writable
        .filter(|it| listed(it).map_or_else(|| is_likely(it), |is| is && is_first(it)))
        .collect();
    // `reset` beside `init` leaves out what only `init` sets, and so is a method.
    let read: BTreeSet<usize> = uses.iter().flat_map(|it| &it.2.reads).copied().collect();
    let is_partial = |own: &Use| {
        let sets_more = |other: &&Use| {
            let (own, other) = (&own.2.writes & &read, &other.2.writes & &read);
            own.len() < other.len() && own.is_subset(&other)
        };
        !has_declared && listed(own).is_none() && candidates.iter().any(sets_more)
    };
    let whole = candidates.iter().filter(|it| !is_partial(it));
    let making = |&(id, taken, usage): &&Use| {
        let success = signature::success(program, &program.functions[*id]);
        (*id, Making::InPlace(taken.clone(), success), usage.clone())
    };
    whole.map(making).collect()
}

/// Whether a struct that any caller may fill is meant to come from its constructors.
fn has_invariant(program: &Program, main: SourceTypeId, primary: &[&Maker], uses: &[Use]) -> bool {
    let is_number = |&id: &SourceTypeId| {
        !matches!(program.source_types[id].shape, Shape::Int(_) | Shape::Bool | Shape::Enum(..))
            && !matches!(program.source_types[id].shape, Shape::Pointer { .. })
    };
    let is_operand = |(id, taken, _): &Use| {
        !matches!(taken.form, Form::Pointer { .. })
            || uses.iter().filter(|other| other.0 == *id).count() > 1
    };
    // A vector, a quaternion or a matrix may hold any numbers.
    let is_algebraic =
        held_types(program, main, 0).iter().all(is_number) && uses.iter().any(is_operand);
    let has_state = uses.iter().any(|(.., usage)| !usage.reads.is_disjoint(&usage.writes));
    let derives_fields = |(id, making, _): &&Maker| {
        let function = &program.functions[*id];
        let has_arguments = function.source_parameters.len() > making.parameter().iter().len();
        let says_so = is_constructor(&function.name) || is_named_like_constructor(&function.name);
        has_arguments && says_so || matches!(making, Making::Given(Given::Pointer))
    };
    !is_algebraic && !primary.is_empty() && (has_state || primary.iter().any(derives_fields))
}

/// Refuses a name that fits no function of its type.
fn check_named(
    program: &Program,
    names: &Names<'_>,
    makers: &[Maker],
    uses: &[Use],
) -> Result<(), Error> {
    let Some(object) = names.object else { return Ok(()) };
    let makers = Vec::from_iter(makers.iter().map(|it| &program.functions[it.0]));
    let users = Vec::from_iter(uses.iter().map(|it| &program.functions[it.0]));
    for (list, found, what) in
        [(&object.constructors, &makers, "makes"), (&object.methods, &users, "takes")]
    {
        for name in list.iter().flatten() {
            let glob = pattern(name)?;
            if !found.iter().any(|it| name_matches(&glob, &it.name, &it.symbol)) {
                let known = makers.iter().chain(&users).map(|it| it.name.as_str());
                let similar = most_similar(name, known).filter(|it| it != name).map(str::to_owned);
                return Err(Error::Object {
                    ty: object.ty.clone(),
                    name: name.clone(),
                    what,
                    similar,
                });
            }
        }
    }
    Ok(())
}
