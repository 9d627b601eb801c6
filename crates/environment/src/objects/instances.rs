//! The statics in which drivers keep objects, and the code that moves an object.

use floatproof_program::{
    Builder, Constant, Global, GlobalId, GlobalRole, IntPredicate, Op, Program, SourceTypeId, Stop,
    Terminator, Type, ValueId,
};

use super::catalogue::Class;
use super::layout::Member;

/// The statics of one instance.
#[derive(Clone, Copy)]
pub(super) struct Statics {
    /// The object.
    pub state: GlobalId,
    /// Whether it has been constructed.
    flag: GlobalId,
    /// In a run, where the object is if its constructor has allocated it. Proofs use a copy.
    pub handle: Option<GlobalId>,
}

impl Statics {
    pub fn add(program: &mut Program, class: &Class, number: usize, has_handle: bool) -> Self {
        let name = match number {
            0 => class.name.clone(),
            _ => format!("{} (object {})", class.name, number + 1),
        };
        let flag = program.plain_type(Type::Int(8));
        let pointer = program.plain_type(Type::Pointer);
        let mut add = |name: String, ty: SourceTypeId| {
            program.globals.push(Global {
                symbol: format!("{name} in {}", class.identity),
                name,
                unit: None,
                role: GlobalRole::Evolving,
                size: Some(program.source_types[ty].size),
                external: false,
                constant: false,
                initial: Some(Vec::new()),
                source_type: Some(ty),
                position: None,
            })
        };
        Self {
            flag: add(format!("{name} (constructed)"), flag),
            handle: has_handle.then(|| add(format!("{name} (address)"), pointer)),
            state: add(name, class.main),
        }
    }

    pub fn address(self, code: &mut Builder) -> ValueId {
        code.constant(Constant::Global(self.state, 0))
    }

    /// Where the object is in a run.
    pub fn address_in_run(self, code: &mut Builder) -> ValueId {
        let Some(handle) = self.handle else { return self.address(code) };
        let handle = code.constant(Constant::Global(handle, 0));
        code.load(handle, Type::Pointer)
    }

    /// Notes that the object is now at an address, in a run.
    pub fn move_to(self, code: &mut Builder, address: ValueId) {
        if let Some(handle) = self.handle {
            let handle = code.constant(Constant::Global(handle, 0));
            code.store(handle, address);
        }
    }

    pub fn set_constructed(self, code: &mut Builder, is_constructed: bool) {
        let flag = code.constant(Constant::Global(self.flag, 0));
        let value = code.int(8, is_constructed.into());
        code.store(flag, value);
    }

    /// Ends the run unless it has been constructed: no caller has one before that.
    pub fn require(self, code: &mut Builder) {
        let flag = code.constant(Constant::Global(self.flag, 0));
        let (value, zero) = (code.load(flag, Type::Int(8)), code.int(8, 0));
        let is_set = code.compare(IntPredicate::NotEqual, value, zero);
        let (constructed, missing) = code.fork(is_set);
        code.draft.body.blocks[missing].terminator = Terminator::Stop(Stop::Exit);
        code.block = constructed;
    }
}

/// Copies some members. Each goes by itself, since a proof loses what it knows of a mixed stretch.
pub(super) fn copy<'m>(
    code: &mut Builder,
    (to, from): (ValueId, ValueId),
    members: impl IntoIterator<Item = &'m Member>,
    pointer_bytes: u8,
) {
    for Member { bytes, scalar, .. } in members {
        let [target, source] = [to, from].map(|base| code.offset(base, bytes.start as i64));
        if let &Some(ty) = scalar {
            let value = code.load(source, ty);
            code.store(target, value);
        } else {
            let length = code.int(8 * pointer_bytes, (bytes.end - bytes.start).into());
            code.effect(Op::Copy { target, source, length });
        }
    }
}
