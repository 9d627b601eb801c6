//! What static memory can hold whenever an entry is called, after any sequence of calls.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use floatproof_environment::{Separation, StubWrites, Surroundings};
use floatproof_program::{
    Condition, Constant, Function, FunctionId, GlobalId, Op, Program, Rules, Type,
};

use crate::sets::offsets::Offsets;
use crate::sets::pointer::{ObjectId, Origin, Target};
use crate::sets::set::Set;
use crate::sets::widen::Widening;
use crate::states::bytes;
use crate::states::declared::Declarations;
use crate::states::fill::{Access, Fill};
use crate::states::object::{Cause, Cell, Content, Object, WeakUpdate};
use crate::statics::history::History;
use crate::statics::passed_back;
use crate::statics::variable::Variable;
use crate::statics::writes::{Remains, Writes};
use crate::summary::Exit;

/// Initial values beyond this many in one global are merged.
const MOST_CELLS: usize = 1 << 14;
/// An array with more numbers than this has no variables.
const LONGEST_ARRAY: u64 = 96;

/// What stubs write, and what the pointers that they return lead to.
pub(crate) const STUB_MEMORY: ObjectId = ObjectId::Behind(Origin::Stub, 0);

/// An invariant of static memory. In the first pass it only grows.
#[derive(Clone)]
pub(crate) struct GlobalInvariant<'p> {
    program: &'p Program,
    rules: &'p Rules,
    pub surroundings: Surroundings<'p>,
    objects: BTreeMap<ObjectId, Object<Set>>,
    /// Tighter sets for some numbers, which have been proved since the first pass.
    tightened: BTreeMap<(ObjectId, i64, Type), Set>,
    /// Empty until setup has ended.
    pub history: History,
    pub remains: Remains,
    /// Whether a call through an unknown pointer gives a float. No other code meets what roots return.
    takes_results: bool,
    /// The globals whose address outside code can name or has been given.
    handed_out: BTreeSet<GlobalId>,
    /// The writable objects that those lead to, themselves included.
    outside: BTreeSet<ObjectId>,
    /// Whether a havoc that is not confined may run a root.
    pub may_reenter: bool,
    /// Whether some run may call a stub.
    pub calls_stub: bool,
    /// Whether a stub may call back into code that writes memory.
    pub reentrant: bool,
    /// Whether every writable global may hold any bits.
    pub is_havocked: bool,
    /// Whether setup has ended.
    has_begun: bool,
    /// What a stub may leave in memory.
    stub_fill: Fill,
}

impl<'p> GlobalInvariant<'p> {
    pub fn new(program: &'p Program, rules: &'p Rules) -> Self {
        let surroundings = Surroundings::of(program, rules);
        let objects = program.globals.ids().filter_map(|id| {
            let object = match surroundings.is_input(id) {
                true => initial_beyond_inputs(program, id, &surroundings)?,
                false => initial_object(program, id),
            };
            Some((ObjectId::Global(id), object))
        });
        let stub_fill = match surroundings.stub_writes {
            StubWrites::Input => Fill::Input(STUB_MEMORY),
            StubWrites::AnyNumbers => Fill::Bytes(ObjectId::Behind(Origin::Callback, 0)),
            StubWrites::Anything => Fill::Any,
        };
        let (objects, calls_stub) = (objects.collect(), surroundings.escapes.calls_stub);
        Self {
            program,
            rules,
            handed_out: surroundings.named_outside().collect(),
            may_reenter: surroundings.is_reentrant(),
            surroundings,
            objects,
            tightened: BTreeMap::new(),
            history: History::default(),
            remains: Remains::default(),
            takes_results: takes_results(program),
            outside: BTreeSet::new(),
            calls_stub,
            reentrant: stub_fill != Fill::Input(STUB_MEMORY),
            is_havocked: false,
            has_begun: false,
            stub_fill,
        }
    }

    pub fn declarations(&self) -> Declarations<'_> {
        Declarations { program: self.program, regions: &self.surroundings.regions }
    }

    /// The unknown functions of the calls through pointers that may run a root.
    pub fn calls_of(&self, root: FunctionId) -> impl Iterator<Item = FunctionId> {
        let escapes = &self.surroundings.escapes;
        let all = escapes.unknown_functions(self.program);
        all.filter(move |&unknown| escapes.may_call(self.program, unknown, root))
    }

    /// Whether one of those may give it an infinity or a NaN as this argument.
    pub fn may_pass_remains(&self, root: FunctionId, index: usize) -> bool {
        matches!(self.program.functions[root].parameters[index], Type::Float(_))
            && self.calls_of(root).any(|unknown| self.remains.may_be_passed(unknown, index))
    }

    /// Whether a stub may call back into the program, which then sees static memory as it is.
    pub fn calls_back(&self) -> bool {
        !self.surroundings.escapes.callbacks.is_empty()
    }

    pub fn is_mutable(&self, id: ObjectId) -> bool {
        id != ObjectId::Integers
            && !matches!(id, ObjectId::Global(global) if !self.surroundings.escapes.mutable.contains(&global))
    }

    /// Whether a float or a pointer in a static may be read as volatile.
    pub fn is_volatile(&self, id: ObjectId) -> bool {
        matches!(id, ObjectId::Global(it) if self.surroundings.escapes.volatile.contains(&it))
    }

    /// Whether outside code may write a static object.
    pub fn is_seen_by_stubs(&self, id: ObjectId) -> bool {
        self.is_outside(id) && !self.is_owned(id)
            || id.is_static() && matches!(id, ObjectId::Behind(..))
    }

    /// Whether outside code may hold the address of a writable static object.
    pub fn is_outside(&self, id: ObjectId) -> bool {
        self.outside.contains(&id)
    }

    pub fn has_outside_globals(&self) -> bool {
        !self.outside.is_empty()
    }

    /// The number of globals among those. It only grows, and any run may depend on it.
    pub fn count_outside(&self) -> usize {
        self.outside.iter().filter(|id| matches!(id, ObjectId::Global(_))).count()
    }

    fn is_instance(&self, id: ObjectId) -> bool {
        matches!(id, ObjectId::Global(global) if self.surroundings.is_instance(global))
    }

    /// The globals that an address which was lost track of may be that of, once it has left its run.
    /// An instance whose address a run keeps is not used in proofs.
    fn stored(&self) -> Vec<GlobalId> {
        let all = self.surroundings.escapes.stored.iter().copied();
        all.filter(|&id| !self.surroundings.is_instance(id)).collect()
    }

    fn is_owned(&self, id: ObjectId) -> bool {
        matches!(id, ObjectId::Global(global) if self.surroundings.is_owned(global))
    }

    /// The globals that outside code may point to, but does not write.
    pub fn owned_outside(&self) -> impl Iterator<Item = ObjectId> {
        let owned = self
            .rules
            .accepted
            .range(Condition::Owned(GlobalId(0))..=Condition::Owned(GlobalId(u32::MAX)));
        let globals = owned.filter_map(|it| {
            if let &Condition::Owned(id) = it { Some(ObjectId::Global(id)) } else { None }
        });
        globals.filter(|&id| self.is_outside(id))
    }

    /// What keeps a static object apart from input memory. Any other counts as exclusive.
    pub fn separation(&self, id: ObjectId) -> Separation {
        match id {
            ObjectId::Global(_) if self.is_outside(id) => Separation::Global,
            ObjectId::Behind(Origin::Global(global), _) => {
                self.surroundings.separation_behind(global)
            }
            ObjectId::Behind(Origin::Stub | Origin::Callback, _) => {
                self.surroundings.stub_separation()
            }
            _ => Separation::Exclusive,
        }
    }

    pub fn object(&self, id: ObjectId) -> Option<&Object<Set>> {
        self.objects.get(&id)
    }

    /// What a static object holds where nothing else is known.
    pub fn base(&self, id: ObjectId) -> Fill {
        match id {
            ObjectId::Global(global) if !self.surroundings.is_input(global) => Fill::Zero,
            ObjectId::Integers => Fill::Uninitialised,
            ObjectId::Behind(Origin::Callback, _) => Fill::Bytes(id.behind()),
            _ => Fill::Input(id.behind()),
        }
    }

    /// The numbers in a global that calls may change, unless outside code can, or an interrupt may read
    /// them in the middle of a call. None overlap.
    pub fn variables(&self, global: GlobalId) -> Vec<Variable> {
        let id = ObjectId::Global(global);
        let object =
            self.object(id).filter(|_| !self.is_seen_by_stubs(id) && !self.is_volatile(id));
        let mut places = Vec::new();
        for WeakUpdate { offsets, size, content, .. } in
            object.iter().flat_map(|it| &it.weak_updates)
        {
            if let Content::Scalar(ty @ (Type::Float(_) | Type::Int(_)), _) = *content
                && offsets.count() <= LONGEST_ARRAY
            {
                let starts = (offsets.low..=offsets.high).step_by(offsets.stride.max(1) as usize);
                places.extend(starts.map(|offset| (offset, *size, ty)));
            }
        }
        places.sort_by_key(|&(offset, size, ty)| (offset, matches!(ty, Type::Int(_)), size));
        let (mut end, length) = (0, self.program.globals[global].size.unwrap_or(0) as i64);
        let variables = places.into_iter().filter_map(|(offset, size, ty)| {
            (offset >= end && offset + size as i64 <= length)
                .then(|| end = offset + size as i64)?;
            let access = Access {
                offsets: Offsets::at(offset),
                ty,
                size,
                non_finite: self.rules.non_finite,
            };
            let initial = self.history.initial_values(id, access)?;
            let known = self.read(id, access).join(&initial);
            Some(Variable { global, offset, ty, initial, known })
        });
        variables.collect()
    }

    /// Takes in that a variable lies in a set between any two calls.
    pub fn tighten(&mut self, variable: &Variable, set: Set) {
        let key = (ObjectId::Global(variable.global), variable.offset, variable.ty);
        self.tightened.entry(key).and_modify(|old| *old = old.meet(&set)).or_insert(set);
    }

    pub fn read(&self, id: ObjectId, access: Access) -> Set {
        let found = self.read_written(id, access);
        let tighter =
            access.offsets.single().and_then(|at| self.tightened.get(&(id, at, access.ty)));
        tighter.map(|it| it.meet(&found)).unwrap_or(found)
    }

    fn read_written(&self, id: ObjectId, access: Access) -> Set {
        let holds_input = matches!(self.base(id), Fill::Input(_))
            || self.object(id).is_some_and(|object| object.has_weak_input(access));
        if holds_input && self.declarations().of(id, None).is_punned(access.offsets, access.ty) {
            return Set::any(access.ty);
        }
        if let ObjectId::Global(global) = id
            && !(holds_input || self.is_mutable(id))
            && let Some(found) = bytes::read_constant(&self.program.globals[global], access)
        {
            return found;
        }
        let base = || self.base(id).read(access);
        match self.object(id).map(|object| object.read(access, Set::clone)) {
            Some((found, false)) => found,
            // No driver reads the zeros that an instance starts with.
            Some((found, true)) if self.is_instance(id) && !found.is_empty() => found,
            Some((found, true)) => found.join(&base()),
            None => base(),
        }
    }

    pub fn fill_at(&self, id: ObjectId, offsets: Offsets, size: u64) -> Fill {
        self.object(id).map_or(self.base(id), |object| object.fill_at(offsets, size, self.base(id)))
    }

    /// The addresses that a static object can hold.
    pub fn addresses(&self, id: ObjectId) -> Set {
        let base = self.base(id).addresses();
        self.object(id).map_or(base.clone(), |object| object.addresses(Set::clone).join(&base))
    }

    /// What a stub may do to an object that it can reach.
    pub fn stub_write(&self) -> WeakUpdate {
        WeakUpdate { cause: Cause::Outside, ..WeakUpdate::everywhere(self.stub_fill) }
    }

    /// A root's exit as later calls see it. Outside code could have stored its own pointers in the
    /// statics that it can write, so there the root's arguments are input like any other.
    pub fn as_left(&self, exit: &Exit) -> Exit {
        let mut left = exit.clone();
        for (id, object) in left.writes.iter_mut().filter(|(id, _)| self.is_seen_by_stubs(*id)) {
            let as_input = |(target, offsets)| match target {
                Target::Object(
                    ObjectId::Argument(_) | ObjectId::Behind(Origin::Argument(_), _),
                ) => (Target::Object(id.behind()), Offsets::ZERO),
                _ => (target, offsets),
            };
            let cells = object.cells.iter_mut().map(|cell| &mut cell.content);
            for content in cells.chain(object.weak_updates.iter_mut().map(|it| &mut it.content)) {
                if let Content::Scalar(_, Set::Pointer(pointers)) = content {
                    *pointers = Arc::new(pointers.iter().map(as_input).collect());
                }
            }
        }
        left
    }

    /// Takes in what a setup function is certain to have written.
    pub fn set_up(&mut self, exit: &Exit) {
        if exit.havocked {
            self.absorb(&Writes::havoc(), None);
        }
        for (id, object) in exit.writes.iter().filter(|(id, _)| id.is_static()) {
            // Layer by layer, from the bottom.
            object.filled_cells().for_each(|cell| self.set_up_cell(*id, cell));
            let mut uncertain = Writes::default();
            object.weak_updates.iter().for_each(|update| uncertain.add(*id, update.clone()));
            self.absorb(&uncertain, None);
            object.scalar_cells().for_each(|cell| self.set_up_cell(*id, cell));
        }
    }

    /// Takes what the globals hold now for their initial values. A callback runs between the
    /// writes of one call, so where there is one, they say nothing of each other.
    pub fn end_setup(&mut self) {
        self.has_begun = true;
        let is_followed =
            |id: ObjectId| !self.calls_back() && self.is_mutable(id) && self.base(id) == Fill::Zero;
        let followed = self.objects.iter().filter(|(id, _)| is_followed(**id));
        self.history = History::new(followed.map(|(id, object)| (*id, object.clone())).collect());
    }

    fn set_up_cell(&mut self, id: ObjectId, cell: &Cell<Set>) {
        let cell = cell.map(|set| set.with_top_for(|id| !id.is_static()));
        if self.base(id) == Fill::Zero {
            self.objects.entry(id).or_default().overwrite(cell);
        } else {
            self.write(id, cell.into(), None);
        }
    }

    /// Takes in writes that may have happened, and returns the objects that this changed.
    pub fn absorb(&mut self, writes: &Writes, widening: Option<Widening>) -> BTreeSet<ObjectId> {
        let listed = writes.objects.iter().flat_map(|(id, object)| {
            object.weak_updates.iter().map(|update| (*id, update.clone()))
        });
        let mut weak_updates: Vec<(ObjectId, WeakUpdate)> = listed.collect();
        // No call starts from the numbers that the only one leaves. Its pointers still show what
        // stubs can reach.
        if self.has_begun && self.surroundings.is_single_call() {
            weak_updates.retain(
                |it| !matches!(it.1.content, Content::Scalar(ty, _) if ty != Type::Pointer),
            );
        }
        // Setup may still overwrite what it has havocked.
        if writes.havocked && !self.is_havocked {
            self.is_havocked = self.has_begun;
            weak_updates
                .extend(self.mutable_objects().map(|id| (id, WeakUpdate::everywhere(Fill::Any))));
        }
        self.hand_out(writes);
        let before = self.remains.clone();
        self.remains.absorb(&writes.remains);
        let is_news = self.takes_results && !self.remains.has_same_results(&before);
        let left = is_news.then_some(ObjectId::Results);
        let written = weak_updates
            .into_iter()
            .filter_map(|(id, update)| self.write(id, update, widening).then_some(id));
        written.chain(left).collect()
    }

    fn hand_out(&mut self, writes: &Writes) {
        self.handed_out.extend(&writes.handed_out);
        if writes.hands_out_stored || writes.havocked {
            self.handed_out.extend(self.stored());
        }
    }

    /// Lets outside code write all that it can reach, and returns the objects that this changed.
    pub fn escape(&mut self) -> BTreeSet<ObjectId> {
        let mut pending = Vec::from_iter(self.handed_out.iter().map(|&id| ObjectId::Global(id)));
        let mut seen = BTreeSet::new();
        while let Some(id) = pending.pop() {
            if seen.insert(id) {
                let addresses = self.addresses(id);
                pending.extend(addresses.pointers().objects().map(|(inner, _)| inner));
                // An address that was lost track of has been stored first.
                if addresses.pointers().has(Target::Top) {
                    pending.extend(self.stored().into_iter().map(ObjectId::Global));
                }
            }
        }
        seen.iter().for_each(|&id| self.pass_back(id));
        seen.retain(|&id| self.is_mutable(id));
        let mut changed = &seen - &self.outside;
        let has_callbacks = self.reentrant && self.calls_stub;
        let is_written = !self.surroundings.is_alone();
        for &id in seen.iter().filter(|&&id| is_written && !self.is_owned(id)).collect::<Vec<_>>() {
            // Input memory already holds whatever outside code itself could write.
            let is_input = self.base(id) != Fill::Zero;
            let own = (!is_input).then(|| WeakUpdate::everywhere(Fill::Input(id.behind())));
            for update in own.into_iter().chain(has_callbacks.then(|| self.stub_write())) {
                changed.extend(self.write(id, update, None).then_some(id));
            }
        }
        self.outside = seen;
        changed
    }

    /// Lets callers give a root the address of a global, with the infinities and NaN that it holds.
    fn pass_back(&mut self, id: ObjectId) {
        let (ObjectId::Global(global), table) = (id, &self.surroundings.regions) else { return };
        self.remains.add(passed_back::in_bytes(self.program, table, global));
        if let Some(object) = self.objects.get(&id) {
            self.remains.add(passed_back::in_object(table, global, object));
        }
    }

    /// Any other static object is found only through a pointer in one of these.
    fn mutable_objects(&self) -> impl Iterator<Item = ObjectId> {
        self.surroundings.escapes.mutable.iter().map(|&id| ObjectId::Global(id))
    }

    fn write(&mut self, id: ObjectId, update: WeakUpdate, widening: Option<Widening>) -> bool {
        let is_news = self.history.add_write(id, update.clone(), widening);
        let object = self.objects.entry(id).or_default();
        let before = object.clone();
        object.write_weakly(update, self.rules.non_finite, widening, |old, new| {
            old.join_or_widen(new, widening)
        });
        is_news || *object != before
    }
}

fn takes_results(program: &Program) -> bool {
    program.functions.iter().any(|Function { body, .. }| {
        body.instructions().any(|step| {
            matches!(&step.op, Op::Havoc(havoc) if havoc.stub.is_none())
                && step.results.iter().any(|&id| matches!(body.values[id].ty, Type::Float(_)))
        })
    })
}

fn initial_cells(program: &Program, id: GlobalId) -> impl Iterator<Item = (Constant, Cell<Set>)> {
    program.globals[id].initial.iter().flatten().map(|&(offset, constant)| {
        let size = constant.ty().bytes(program.target.pointer_bytes);
        let content = Content::Scalar(constant.ty(), constant.into());
        (constant, Cell { offset: offset as i64, size, content, written: true })
    })
}

fn initial_object(program: &Program, id: GlobalId) -> Object<Set> {
    let (mut object, mut cells) =
        (Object::default(), initial_cells(program, id).map(|(_, cell)| cell));
    object.cells.extend(cells.by_ref().take(MOST_CELLS));
    for cell in cells {
        object.add_weak_update(cell.into(), None);
    }
    object
}

/// The parts of its initial value that a global may hold besides its values as an input.
fn initial_beyond_inputs(
    program: &Program,
    id: GlobalId,
    surroundings: &Surroundings,
) -> Option<Object<Set>> {
    let mut object = Object::default();
    for (constant, cell) in initial_cells(program, id) {
        if surroundings.is_beyond_inputs(constant) {
            object.add_weak_update(cell.into(), None);
        }
    }
    object.is_written().then_some(object)
}
