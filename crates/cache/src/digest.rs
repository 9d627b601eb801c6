//! Hashes of code that ignore where it stands in its files.

use std::hash::Hash;

pub use floatproof_frontend::digest;
use floatproof_load::Loaded;
use floatproof_program::{
    Block, Body, Callee, Condition, Constant, Edge, Field, Function, FunctionId, Global, GlobalId,
    Havoc, IdVec, Instruction, Op, Passing, Program, Rules, Shape, Site, SiteId, Slot,
    SourceParameter, SourceType, SourceTypeId, Stop, Terminator, Value,
};
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3Default;

/// What code can refer to.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Item {
    Function(FunctionId),
    Global(GlobalId),
    /// Proofs depend on declared types: they say which bytes of an input are floats.
    Type(SourceTypeId),
}

/// One item with its references taken out, since ids change when other code does.
struct Part {
    own: u128,
    references: Vec<Item>,
}

/// A part of a program, with its items numbered in the order in which they were found.
#[derive(Default)]
pub(crate) struct Hashed {
    pub hash: u128,
    numbers: FxHashMap<Item, usize>,
}

/// The hashed items of a program.
pub struct Digests {
    /// A hash of what gives verdicts their meaning, other than the code.
    pub(crate) rules: u128,
    /// The setup functions, then the entries.
    roots: Vec<FunctionId>,
    types: IdVec<SourceTypeId, Part>,
    functions: IdVec<FunctionId, Part>,
    globals: IdVec<GlobalId, Part>,
}

impl Digests {
    /// Hashes each function, global and declared type.
    pub fn new(loaded: &Loaded) -> Self {
        let program = &loaded.project.program;
        let writer = || Writer { loaded, program, hasher: Xxh3Default::new(), references: vec![] };
        // `Writer` hashes the suppressions with the code that they are about.
        let Rules {
            entries,
            writers,
            accepted,
            setup,
            calls_once,
            kinds,
            suppressed: _,
            non_finite,
            rounding,
            flush_to_zero,
        } = &loaded.rules;
        let arithmetic = (&program.target, program.licence, non_finite, rounding, flush_to_zero);
        let conditions = accepted.iter().map(|&condition| match condition {
            Condition::Separate(id, index) => (0, &program.functions[id].symbol[..], index),
            Condition::SeparateGlobal(id) => (1, &program.globals[id].symbol[..], 0),
            Condition::Owned(id) => (2, &program.globals[id].symbol[..], 0),
            Condition::Stub(id) => (3, id.map_or("", |id| &program.functions[id].symbol), 0),
            Condition::Strict => (4, "", 0),
        });
        let conditions: Vec<_> = conditions.collect();
        Self {
            rules: digest((
                env!("CARGO_PKG_VERSION"),
                kinds,
                arithmetic,
                conditions,
                setup.len(),
                writers.len(),
                calls_once,
                &program.callers.setup.answers.nondets,
            )),
            roots: setup.iter().chain(entries).chain(writers).copied().collect(),
            types: program.source_types.map(|declared| writer().source_type(declared)),
            functions: program.functions.map(|function| writer().function(function)),
            globals: program.globals.ids().map(|id| writer().global(id)).collect(),
        }
    }

    /// A hash of these functions and of all that they can reach.
    pub(crate) fn of(&self, roots: impl IntoIterator<Item = FunctionId>) -> u128 {
        self.after(&Hashed::default(), roots).hash
    }

    /// The same for those and an earlier part together. It takes no time for that part.
    pub(crate) fn after(
        &self,
        earlier: &Hashed,
        roots: impl IntoIterator<Item = FunctionId>,
    ) -> Hashed {
        self.of_items(earlier, roots.into_iter().map(Item::Function))
    }

    /// A hash of the rules and the whole program, with what only unseen code can reach. It is the
    /// same in any checkout.
    pub fn fingerprint(&self) -> u128 {
        let functions = self.roots.iter().copied().chain(self.functions.ids()).map(Item::Function);
        let code = self
            .of_items(&Hashed::default(), functions.chain(self.globals.ids().map(Item::Global)))
            .hash;
        digest((self.rules, self.roots.len(), code))
    }

    fn of_items(&self, earlier: &Hashed, roots: impl Iterator<Item = Item>) -> Hashed {
        let mut hasher = Xxh3Default::new();
        earlier.hash.hash(&mut hasher);
        let (mut order, mut numbers) = (Vec::new(), FxHashMap::default());
        let mut number = |item: Item, order: &mut Vec<Item>| {
            let next = || {
                order.push(item);
                earlier.numbers.len() + order.len()
            };
            *earlier.numbers.get(&item).unwrap_or_else(|| numbers.entry(item).or_insert_with(next))
        };
        roots.for_each(|item| number(item, &mut order).hash(&mut hasher));
        for next in 0.. {
            let part = match order.get(next) {
                Some(&Item::Function(id)) => &self.functions[id],
                Some(&Item::Global(id)) => &self.globals[id],
                Some(&Item::Type(id)) => &self.types[id],
                None => break,
            };
            part.own.hash(&mut hasher);
            part.references.iter().for_each(|&item| number(item, &mut order).hash(&mut hasher));
        }
        Hashed { hash: hasher.digest128(), numbers }
    }
}

/// Hashes one item. The patterns name every field, so that a new one cannot be forgotten.
struct Writer<'a> {
    loaded: &'a Loaded,
    program: &'a Program,
    hasher: Xxh3Default,
    references: Vec<Item>,
}

impl Writer<'_> {
    fn put(&mut self, value: impl Hash) {
        value.hash(&mut self.hasher);
    }

    fn finish(self) -> Part {
        Part { own: self.hasher.digest128(), references: self.references }
    }

    fn global(mut self, id: GlobalId) -> Part {
        let Global {
            name,
            symbol: _,
            unit: _,
            role,
            size,
            external,
            constant,
            initial,
            source_type,
            position: _,
        } = &self.program.globals[id];
        self.put((name, size, external, constant, role, initial.as_ref().map(Vec::len)));
        self.refer_to_type(*source_type);
        for &(offset, constant) in initial.iter().flatten() {
            self.put(offset);
            self.constant(Some(constant));
        }
        self.finish()
    }

    fn function(mut self, function: &Function) -> Part {
        let Function {
            name,
            symbol: _,
            definition,
            unit: _,
            external,
            position: _,
            parameters,
            results,
            source_parameters,
            source_result,
            aliasing,
            body,
        } = function;
        self.put((
            name,
            external,
            parameters,
            results,
            source_parameters.len(),
            definition,
            aliasing,
        ));
        self.refer_to_type(*source_result);
        for SourceParameter { name, source_type, passing } in source_parameters {
            self.put(name);
            self.refer_to_type(Some(*source_type));
            match passing {
                Passing::Direct(parts) => self.put((true, parts)),
                Passing::Indirect(pointer) => self.put((false, pointer)),
            }
        }
        let Body { blocks, values, slots } = body;
        self.put((blocks.len(), values.len(), slots.len()));
        for Slot { name: _, size, source_type } in slots.iter() {
            self.put(size);
            self.refer_to_type(*source_type);
        }
        for Value { ty, constant, name: _ } in values.iter() {
            self.put(ty);
            self.constant(*constant);
        }
        for Block { parameters, instructions, terminator, position: _ } in blocks.iter() {
            self.put((parameters, instructions.len()));
            instructions.iter().for_each(|instruction| self.instruction(instruction));
            self.terminator(terminator);
        }
        self.finish()
    }

    fn refer_to_type(&mut self, id: Option<SourceTypeId>) {
        self.put(id.is_some());
        self.references.extend(id.map(Item::Type));
    }

    fn source_type(mut self, SourceType { name, size, shape }: &SourceType) -> Part {
        self.put((name, size, std::mem::discriminant(shape)));
        match shape {
            &Shape::Pointer { target, read_only, nullable } => {
                self.put((read_only, nullable));
                self.refer_to_type(target);
            }
            &Shape::Array(element, length) => {
                self.put(length);
                self.refer_to_type(Some(element));
            }
            Shape::Struct(fields) | Shape::Union(fields) => {
                for Field { name, source_type, bit_offset, bit_width } in fields {
                    self.put((name, bit_offset, bit_width));
                    self.refer_to_type(Some(*source_type));
                }
            }
            Shape::Bool
            | Shape::Int(_)
            | Shape::Enum(..)
            | Shape::Float(_)
            | Shape::Complex(_)
            | Shape::Function
            | Shape::Opaque => self.put(shape),
        }
        self.finish()
    }

    fn constant(&mut self, constant: Option<Constant>) {
        match constant {
            Some(Constant::Global(id, offset)) => {
                self.references.push(Item::Global(id));
                self.put(Some(Constant::Global(GlobalId(0), offset)));
            }
            Some(Constant::Function(id)) => {
                self.references.push(Item::Function(id));
                self.put(Some(Constant::Function(FunctionId(0))));
            }
            other => self.put(other),
        }
    }

    fn instruction(&mut self, Instruction { op, results, site, position: _ }: &Instruction) {
        match op {
            Op::Call(Callee::Direct(id), arguments) => {
                self.references.push(Item::Function(*id));
                self.put(Op::Call(Callee::Direct(FunctionId(0)), arguments.clone()));
            }
            &Op::Call(Callee::Indirect { pointer, unknown }, ref arguments) => {
                self.references.push(Item::Function(unknown));
                let overrides = self.program.overrides.get(&unknown);
                self.put(overrides.map(|it| it.len()));
                self.references
                    .extend(overrides.into_iter().flatten().copied().map(Item::Function));
                let callee = Callee::Indirect { pointer, unknown: FunctionId(0) };
                self.put(Op::Call(callee, arguments.clone()));
            }
            // It lies in the body of the stub that it names.
            Op::Havoc(havoc) => self.put(Op::Havoc(Havoc { stub: None, ..havoc.clone() })),
            other => self.put(other),
        }
        self.put((results, site.is_some()));
        site.iter().for_each(|&site| self.site(site));
    }

    fn site(&mut self, id: SiteId) {
        let Site { operation, ty, kinds, ends_run, position: _, ordinal: _, function: _ } =
            &self.program.sites[id];
        let fatal = self.loaded.rules.fatal(self.program, id);
        self.put((self.loaded.ids.site_hash(id), operation, ty, kinds, ends_run, fatal));
    }

    fn terminator(&mut self, terminator: &Terminator) {
        self.put((std::mem::discriminant(terminator), terminator.operands()));
        for Edge { target, arguments } in terminator.edges() {
            self.put((target, arguments.len()));
        }
        match terminator {
            Terminator::Switch { cases, .. } => cases.iter().for_each(|(case, _)| self.put(case)),
            Terminator::Stop(stop) => {
                self.put(std::mem::discriminant(stop));
                if let Stop::Assertion(site) = stop {
                    self.site(*site);
                }
            }
            Terminator::Jump(_) | Terminator::Branch { .. } | Terminator::Return(_) => {}
        }
    }
}
