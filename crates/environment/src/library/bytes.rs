//! The stubs that give bytes, as a driver of a bus or of flash memory does. A float that is read
//! from those is any bits, and no finite input.

use floatproof_program::Signedness::Unsigned;
use floatproof_program::{
    Builder, Constant, Function, FunctionId, NondetReason, Op, Passing, Program, Scalars, Shape,
    SourceTypeId, Type, ValueId,
};

use super::expansion::{Expansion, Linking};
use super::spelling::{is_listed, plain_name};

/// The functions of the system whose result leads to bytes.
const MAPPERS: &str = "mmap mmap64 mremap shmat";
/// Those that read into the buffers of a list.
const SCATTERERS: &str = "readv preadv preadv64 preadv2 recvmsg recvmmsg";

fn is_byte(program: &Program, id: SourceTypeId) -> bool {
    let declared = &program.source_types[id];
    declared.size == 1 && matches!(declared.shape, Shape::Int(_) | Shape::Enum(..))
}

/// Adds to the body of a stub that has given these results.
pub(crate) fn allow_for_bytes(
    program: &Program,
    stub: &Function,
    code: &mut Builder,
    results: &mut Scalars,
) {
    let name = plain_name(&stub.symbol);
    if is_listed(SCATTERERS, name) {
        let (other, rest) = code.fork_for_proofs();
        code.block = other;
        code.effect(Op::Unsupported(format!("what `{name}` reads").into()));
        code.jump(rest, &[]);
        code.block = rest;
    }
    let pointee = stub.source_result.and_then(|it| program.source_types[it].pointee());
    let is_data = |id: SourceTypeId| {
        is_byte(program, id) && !program.source_types[id].name.starts_with("char")
    };
    if let [result] = &mut results[..]
        && code.ty(*result) == Type::Pointer
        && (pointee.is_some_and(is_data) || is_listed(MAPPERS, name))
    {
        // No object lies behind such a pointer, so a read gives any bits.
        let elsewhere = code.constant(Constant::Undefined(Type::Pointer));
        let is_other = code.emit(Op::Nondet(NondetReason::OtherBuild), Type::BOOL);
        *result = code.select(is_other, elsewhere, *result);
    }
}

/// The indices of each writable pointer to bytes or to `void` that an integer follows, and of that.
fn buffers(program: &Program, stub: &Function) -> Vec<(usize, usize)> {
    let pairs = stub.source_parameters.windows(2).filter_map(|pair| {
        let (Passing::Direct(buffer), Passing::Direct(length)) =
            (&pair[0].passing, &pair[1].passing)
        else {
            return None;
        };
        let shapes = [0, 1].map(|at| &program.source_types[pair[at].source_type].shape);
        let [&Shape::Pointer { target, read_only: false, .. }, Shape::Int(_)] = shapes else {
            return None;
        };
        target
            .is_none_or(|it| is_byte(program, it))
            .then_some((buffer.first()?.0, length.first()?.0))
    });
    pairs.collect()
}

/// Lets proofs take any bytes to be written to a buffer with a length.
pub(crate) fn fill_buffer(program: &Program, code: &mut Builder, [target, length]: [ValueId; 2]) {
    let width = 8 * program.target.pointer_bytes;
    let Some(length) = code.resize(length, width, Unsigned) else { return };
    let (other, rest) = code.fork_for_proofs();
    code.block = other;
    let fresh = Op::Allocate { size: length, zeroed: false, fallible: false };
    let source = code.emit(fresh, Type::Pointer);
    code.effect(Op::Copy { target, source, length });
    code.jump(rest, &[]);
    code.block = rest;
}

impl<L: Linking> Expansion<'_, L> {
    /// Follows a call of a stub: proofs take it to fill each buffer that it is given with a length.
    /// `guessed` has the indices of the buffers, for a stub whose declaration is not known. An argument
    /// that `is_among_bytes` needs nothing, as no float is declared there.
    pub fn fill_buffers(
        &mut self,
        stub: FunctionId,
        (arguments, guessed): (&[ValueId], &[usize]),
        is_among_bytes: impl Fn(usize) -> bool,
    ) {
        let (program, additions) = self.linker.program();
        let function = &program.functions[stub];
        if additions.pure_stubs.contains(&stub) {
            return;
        }
        let guessed = guessed.iter().filter(|_| function.source_parameters.is_empty());
        for (buffer, length) in
            buffers(program, function).into_iter().chain(guessed.map(|&at| (at, at + 1)))
        {
            if let (Some(&target), Some(&length)) = (arguments.get(buffer), arguments.get(length))
                && (self.code.known_bits(length).is_some() || !is_among_bytes(buffer))
            {
                fill_buffer(program, self.code, [target, length]);
            }
        }
    }
}
