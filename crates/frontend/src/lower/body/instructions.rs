//! Arithmetic, conversions and memory.

use floatproof_environment::Mark;
use floatproof_float::{BinaryOp, MathFunction};
use floatproof_program::Signedness::{Signed, Unsigned};
use floatproof_program::{
    Cast, Constant, FloatRelations, IntOp, IntPredicate, Op, Scalars, Type, ValueId,
};
use smallvec::smallvec;

use super::Lowering;
use super::control::CATCHING;
use crate::llvm::{NodeId, Operand, Operation, Term, Ty};
use crate::lower::globals::address_terms;

fn float_op(opcode: &str) -> Option<BinaryOp> {
    Some(match opcode {
        "fadd" => BinaryOp::Add,
        "fsub" => BinaryOp::Sub,
        "fmul" => BinaryOp::Mul,
        "fdiv" => BinaryOp::Div,
        _ => return None,
    })
}

fn int_op(opcode: &str) -> Option<IntOp> {
    Some(match opcode {
        "add" => IntOp::Add,
        "sub" => IntOp::Sub,
        "mul" => IntOp::Mul,
        "sdiv" => IntOp::Div(Signed),
        "udiv" => IntOp::Div(Unsigned),
        "srem" => IntOp::Rem(Signed),
        "urem" => IntOp::Rem(Unsigned),
        "and" => IntOp::And,
        "or" => IntOp::Or,
        "xor" => IntOp::Xor,
        "shl" => IntOp::ShiftLeft,
        "ashr" => IntOp::ShiftRight(Signed),
        "lshr" => IntOp::ShiftRight(Unsigned),
        _ => return None,
    })
}

fn int_comparison(predicate: &str, a: ValueId, b: ValueId) -> Option<Op> {
    let signedness = if predicate.starts_with('s') { Signed } else { Unsigned };
    Some(match (predicate, predicate.get(1..)?) {
        ("eq", _) => Op::IntCompare(IntPredicate::Equal, a, b),
        ("ne", _) => Op::IntCompare(IntPredicate::NotEqual, a, b),
        (_, "lt") => Op::IntCompare(IntPredicate::Less(signedness), a, b),
        (_, "le") => Op::IntCompare(IntPredicate::LessOrEqual(signedness), a, b),
        (_, "gt") => Op::IntCompare(IntPredicate::Less(signedness), b, a),
        (_, "ge") => Op::IntCompare(IntPredicate::LessOrEqual(signedness), b, a),
        _ => return None,
    })
}

/// The relations of one of LLVM's predicates for floats, such as `olt`.
fn relations(predicate: &str) -> Option<FloatRelations> {
    let (less, equal, greater) = match predicate {
        "true" | "ord" => (true, true, true),
        "false" | "uno" => (false, false, false),
        _ => match predicate.get(1..)? {
            "eq" => (false, true, false),
            "ne" => (true, false, true),
            "lt" => (true, false, false),
            "le" => (true, true, false),
            "gt" => (false, false, true),
            "ge" => (false, true, true),
            _ => return None,
        },
    };
    Some(FloatRelations { less, equal, greater, unordered: predicate.starts_with(['u', 't']) })
}

impl<'u> Lowering<'_, 'u> {
    /// The scalars that an operation gives. `result` is the name that they get.
    pub fn operation(
        &mut self,
        operation: &Operation<'u>,
        result: Option<&'u str>,
    ) -> Option<Scalars> {
        match operation {
            Operation::Binary(opcode, signed, a, b) => {
                self.lanes(a, b, |this, a, b| this.binary(opcode, *signed, a, b))
            }
            // A weak symbol that nothing defines has the address null.
            Operation::Compare(_, a, b) if self.may_be_missing(a) || self.may_be_missing(b) => {
                Some(self.unsupported("a test of a weak symbol", &[Type::BOOL]))
            }
            Operation::Compare(predicate, a, b) => {
                self.lanes(a, b, |this, a, b| match this.code.ty(a) {
                    Type::Float(_) => Some(this.code.compare_floats(relations(predicate)?, a, b)),
                    _ => Some(this.code.emit(int_comparison(predicate, a, b)?, Type::BOOL)),
                })
            }
            Operation::Negate(value) => {
                let values = self.values(value)?.into_iter();
                Some(
                    values
                        .map(|value| self.compute(Op::Negate(value), self.code.ty(value)))
                        .collect(),
                )
            }
            Operation::Cast("bitcast", value, to, _) => self.reinterpret(value, to),
            Operation::Cast(opcode, value, to, _) => {
                let lanes = self.values(value)?.into_iter().zip(self.types(to)?);
                lanes.map(|(value, ty)| self.cast(opcode, value, ty)).collect()
            }
            Operation::Select(condition, then, otherwise) => {
                let mut conditions = self.values(condition)?.into_iter().cycle();
                self.lanes(then, otherwise, |this, a, b| {
                    Some(this.code.select(conditions.next()?, a, b))
                })
            }
            Operation::Freeze(value) => self.values(value),
            Operation::Phi(..) => self.locals.get(result?).cloned(),
            Operation::Allocate(ty, count) => self.allocate(result?, ty, count.as_ref()),
            Operation::Load(false, ty, _, address, volatile) => self.load(ty, address, *volatile),
            Operation::Load(true, ty, _, address, volatile) => {
                let held = self.load(ty, address, *volatile)?;
                // The guard of a local static is there to let one thread through.
                if address.term.symbol().is_some_and(|name| name.starts_with("_ZGV")) {
                    return Some(held);
                }
                Some(held.into_iter().map(|value| self.atomic_read(address, value)).collect())
            }
            Operation::Store(value, address, _) => self.store(value, address),
            Operation::Update(opcode, address, operand) => self.update(opcode, address, operand),
            Operation::Exchange(is_weak, address, expected, new) => {
                self.exchange(*is_weak, address, expected, new)
            }
            Operation::Address(element, base, indices) => self.address(element, base, indices),
            Operation::Extract(whole, path) => self.extract(whole, path),
            Operation::Insert(whole, part, path) => self.insert(whole, part, path),
            Operation::Shuffle(a, b, mask) => self.shuffle(a, b, mask),
            Operation::Call(call) => self.call(call, result),
            Operation::Declare(address, variable) => {
                self.declare(address, *variable);
                Some(smallvec![])
            }
            Operation::Nothing => Some(smallvec![]),
            Operation::LandingPad(ty, false) => {
                let types = self.types(ty)?.into_iter();
                Some(types.map(|ty| self.code.constant(Constant::Undefined(ty))).collect())
            }
            Operation::LandingPad(ty, true) => Some(self.unsupported(CATCHING, &self.types(ty)?)),
            _ => None,
        }
    }

    fn may_be_missing(&self, operand: &Operand<'u>) -> bool {
        let placed =
            operand.term.symbol().and_then(|name| self.linker.symbols.resolve(self.unit, name));
        placed.is_some_and(|placed| self.linker.symbols.may_be_missing(placed))
    }

    /// Applies an operation to each pair of scalars in two vectors, or in two scalars.
    fn lanes(
        &mut self,
        a: &Operand<'u>,
        b: &Operand<'u>,
        mut apply: impl FnMut(&mut Self, ValueId, ValueId) -> Option<ValueId>,
    ) -> Option<Scalars> {
        let pairs = self.values(a)?.into_iter().zip(self.values(b)?);
        pairs.map(|(a, b)| apply(self, a, b)).collect()
    }

    fn binary(&mut self, opcode: &str, signed: bool, a: ValueId, b: ValueId) -> Option<ValueId> {
        let ty = self.code.ty(a);
        if let Type::Float(_) = ty {
            let op = match opcode {
                "frem" => Op::Math(MathFunction::Fmod, smallvec![a, b]),
                _ => Op::Float(float_op(opcode)?, a, b),
            };
            let result = self.compute(op, ty);
            let is_soft = self.linker.symbols.units[self.unit].facts.has_soft_doubles;
            return Some(match opcode {
                "fadd" if is_soft => self.library().soft_sum(BinaryOp::Add, [a, b], result),
                "fsub" if is_soft => self.library().soft_sum(BinaryOp::Sub, [a, b], result),
                _ => result,
            });
        }
        let op = int_op(opcode)?;
        let site = self.integer_site(op, signed, ty);
        Some(self.code.push(Op::Int(op, a, b), &[ty], site)[0])
    }

    fn cast(&mut self, opcode: &str, value: ValueId, ty: Type) -> Option<ValueId> {
        let cast = match opcode {
            "addrspacecast" => return Some(value),
            "trunc" => Cast::Truncate,
            "zext" => Cast::Extend(Unsigned),
            "sext" => Cast::Extend(Signed),
            "fptrunc" | "fpext" => Cast::FloatToFloat,
            "fptosi" => Cast::FloatToInt(Signed),
            "fptoui" => Cast::FloatToInt(Unsigned),
            "sitofp" => Cast::IntToFloat(Signed),
            "uitofp" => Cast::IntToFloat(Unsigned),
            "ptrtoint" | "ptrtoaddr" => Cast::PointerToInt,
            "inttoptr" => Cast::IntToPointer,
            _ => return None,
        };
        if opcode == "fpext" {
            self.note_widening(ty);
        }
        Some(self.compute(Op::Cast(cast, value), ty))
    }

    fn allocate(&mut self, name: &str, ty: &Ty, count: Option<&Operand<'u>>) -> Option<Scalars> {
        if matches!(ty, Ty::Unknown) {
            return None;
        }
        // Outside the entry block it may run many times, with a new object each time.
        let once =
            self.source[0].statements.last().is_some_and(|last| self.statement < last.offset);
        let count = match count {
            Some(count) => self.value(count)?,
            None => self.size_constant(1),
        };
        if let Some(count) = self.code.known_bits(count).filter(|_| once) {
            return Some(smallvec![self.new_slot(name, ty, u64::try_from(count).ok()?)]);
        }
        let count = self.code.resize(count, self.layout.pointer_bytes * 8, Unsigned)?;
        let each = self.size_constant(self.layout.size(ty));
        let size = self.code.arithmetic(IntOp::Mul, count, each);
        Some(self.code.push(
            Op::Allocate { size, zeroed: false, fallible: false },
            &[Type::Pointer],
            None,
        ))
    }

    /// Gives a slot or a value the name of its variable.
    fn declare(&mut self, address: &Term<'u>, variable: NodeId) -> Option<()> {
        let Term::Local(name) = address else { return None };
        let address = *self.locals.get(name)?.first()?;
        let variable = self.linker.module(self.unit).node(variable)?;
        let Some(&slot) = self.slots.get(&address) else {
            self.code.draft.body.values[address].name = Some(variable.name().into());
            return Some(());
        };
        let source_type = variable.link("type").map(|ty| self.linker.source_type(self.unit, ty));
        let slot = &mut self.code.draft.body.slots[slot];
        (slot.name, slot.source_type) = (variable.name(), source_type);
        Some(())
    }

    fn load(&mut self, ty: &Ty, address: &Operand<'u>, volatile: bool) -> Option<Scalars> {
        let base = self.value(address)?;
        let fixed = self.code.draft.body.values[base].constant;
        // A device or a handler can write a local only if it has been given its address.
        let volatile = volatile && self.variables().is_shared(address)
            || fixed.is_some_and(|address| self.linker.additions.is_volatile(address));
        let scalars = self.layout.scalars(ty).filter(|scalars| !volatile || scalars.len() == 1)?;
        if volatile {
            self.mark(Mark::Volatile);
        }
        let values = scalars.into_iter().map(|(offset, ty)| {
            let address = self.code.offset(base, offset as i64);
            self.code.emit(Op::Load { address, volatile }, ty)
        });
        Some(values.collect())
    }

    fn store(&mut self, value: &Operand<'u>, address: &Operand<'u>) -> Option<Scalars> {
        let (values, base) = (self.values(value)?, self.value(address)?);
        for (value, (offset, _)) in values.into_iter().zip(self.layout.scalars(&value.ty)?) {
            let address = self.code.offset(base, offset as i64);
            self.code.store(address, value);
        }
        Some(smallvec![])
    }

    /// What an atomic read gives where memory has `held` a value.
    fn atomic_read(&mut self, address: &Operand<'u>, held: ValueId) -> ValueId {
        if self.variables().is_shared(address) { self.library().unless_raced(held) } else { held }
    }

    /// An atomic update is a read and a store.
    fn update(
        &mut self,
        opcode: &str,
        address: &Operand<'u>,
        operand: &Operand<'u>,
    ) -> Option<Scalars> {
        let (place, address, operand) = (address, self.value(address)?, self.value(operand)?);
        let old = self.code.load(address, self.code.ty(operand));
        let old = self.atomic_read(place, old);
        let new = match opcode {
            "xchg" => operand,
            "max" | "min" | "umax" | "umin" => {
                let less = if opcode.starts_with('u') { Unsigned } else { Signed };
                let is_less = self.code.compare(IntPredicate::Less(less), old, operand);
                let (a, b) = if opcode.ends_with("min") { (old, operand) } else { (operand, old) };
                self.code.select(is_less, a, b)
            }
            _ => self.code.arithmetic(int_op(opcode)?, old, operand),
        };
        self.code.store(address, new);
        Some(smallvec![old])
    }

    /// Compare-and-swap: the old value, and whether it was replaced.
    fn exchange(
        &mut self,
        is_weak: bool,
        address: &Operand<'u>,
        expected: &Operand<'u>,
        new: &Operand<'u>,
    ) -> Option<Scalars> {
        let (place, address, expected, new) =
            (address, self.value(address)?, self.value(expected)?, self.value(new)?);
        let old = self.code.load(address, self.code.ty(new));
        let old = self.atomic_read(place, old);
        let mut succeeds = self.code.compare(IntPredicate::Equal, old, expected);
        if is_weak {
            succeeds = self.library().unless_spurious(succeeds);
        }
        let kept = self.code.select(succeeds, new, old);
        self.code.store(address, kept);
        Some(smallvec![old, succeeds])
    }

    fn address(
        &mut self,
        element: &Ty,
        base: &Operand<'u>,
        indices: &[Operand<'u>],
    ) -> Option<Scalars> {
        let (constant, scaled) = address_terms(self.layout, element, indices)?;
        let mut base = self.value(base)?;
        for (index, scale) in scaled {
            let index = Some(self.value(index)?);
            base = self.code.emit(Op::Offset { base, index, scale, constant: 0 }, Type::Pointer);
        }
        Some(smallvec![self.code.offset(base, constant)])
    }
}
