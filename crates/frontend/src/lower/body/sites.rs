//! Which operations are sites, and what each can raise.

use floatproof_float::{BinaryOp, Format, MathFunction};
use floatproof_program::{
    Cast, IntOp, Kind, Kinds, Op, Operation, Position, Site, SiteId, Type, ValueId,
};

use super::Lowering;
use crate::Mark;

fn kinds_of(operation: Operation) -> Kinds {
    use Kind::{DivideByZero, Invalid, Overflow, Subnormal, Underflow};
    Kinds::of(match operation {
        Operation::Float(BinaryOp::Add | BinaryOp::Sub) => &[Overflow, Invalid, Subnormal],
        Operation::Float(BinaryOp::Mul) => &[Overflow, Invalid, Subnormal, Underflow],
        Operation::Float(BinaryOp::Div) => &[Overflow, Invalid, Subnormal, Underflow, DivideByZero],
        Operation::Math(function) => return math_kinds(function),
        Operation::Narrow => &[Overflow, Underflow, Subnormal],
        Operation::ToInteger => &[Kind::Conversion],
        Operation::Int(_) => &[Kind::Integer],
        Operation::Assert => &[Kind::Assert],
    })
}

fn math_kinds(function: MathFunction) -> Kinds {
    use MathFunction as F;
    let (overflow, pole) = (Kinds::from(Kind::Overflow), Kinds::from(Kind::DivideByZero));
    let others = match function {
        F::Acos | F::Acosh | F::Cbrt | F::Cos | F::Sqrt | F::Ilogb => Kinds::NONE,
        F::Lrint | F::Llrint | F::Lround | F::Llround => Kinds::NONE,
        F::Log | F::Log2 | F::Log10 | F::Logb | F::Y0 => pole,
        F::Cosh => overflow,
        F::Asin | F::Asinh | F::Atan | F::Atan2 | F::Erf | F::Erfc => Kinds::TINY,
        F::Sin | F::Tan | F::Tanh | F::J0 | F::J1 | F::Jn => Kinds::TINY,
        F::Fmod | F::Remainder => Kinds::TINY,
        F::Atanh | F::Log1p => Kinds::TINY | pole,
        F::Lgamma | F::Y1 | F::Yn => overflow | pole,
        F::Pow | F::Tgamma => Kinds::TINY | overflow | pole,
        _ => Kinds::TINY | overflow,
    };
    others | Kind::Invalid.into()
}

/// Whether some integer of this many bits rounds beyond a format's range.
fn can_overflow(bits: u8, format: Format) -> bool {
    i32::from(bits) > format.max_exponent()
}

impl Lowering<'_, '_> {
    /// Adds an operation on numbers, with its site if it can raise anything.
    pub fn compute(&mut self, op: Op, ty: Type) -> ValueId {
        let literal = op.operands().iter().all(|&value| self.is_literal(value));
        let site = self.site_operation(&op, ty).map(|operation| self.site(operation, ty, !literal));
        let result = self.code.push(op, &[ty], site)[0];
        if literal {
            self.literals.insert(result);
        }
        result
    }

    pub fn is_literal(&self, value: ValueId) -> bool {
        self.code.draft.body.values[value].constant.is_some() || self.literals.contains(&value)
    }

    fn site_operation(&self, op: &Op, result: Type) -> Option<Operation> {
        match *op {
            Op::Float(op, ..) => Some(Operation::Float(op)),
            Op::Math(function, _) => function.can_raise().then_some(Operation::Math(function)),
            Op::Cast(Cast::FloatToInt(_), _) => Some(Operation::ToInteger),
            Op::Cast(cast, value) => match (cast, self.code.ty(value), result) {
                (Cast::FloatToFloat, Type::Float(from), Type::Float(to)) => !to.includes(from),
                (Cast::IntToFloat(_), Type::Int(bits), Type::Float(to)) => can_overflow(bits, to),
                _ => false,
            }
            .then_some(Operation::Narrow),
            _ => None,
        }
    }

    /// The site of integer arithmetic, if those are wanted and it can fail.
    pub fn integer_site(&mut self, op: IntOp, signed: bool, ty: Type) -> Option<SiteId> {
        let fallible = match op {
            IntOp::Add | IntOp::Sub | IntOp::Mul => signed,
            IntOp::Div(_) | IntOp::Rem(_) => true,
            _ => false,
        };
        (fallible && self.linker.options.integer_sites && !self.foreign)
            .then(|| self.site(Operation::Int(op), ty, true))
    }

    /// The next site at the current position.
    pub fn site(&mut self, operation: Operation, ty: Type, ends_run: bool) -> SiteId {
        self.site_with(operation, kinds_of(operation), ty, ends_run)
    }

    pub fn site_with(
        &mut self,
        operation: Operation,
        kinds: Kinds,
        ty: Type,
        ends_run: bool,
    ) -> SiteId {
        let linker = &mut *self.linker;
        let position = self.code.position.unwrap_or_else(|| Position {
            file: linker.file_at(&linker.units[self.unit].recipe.path),
            line: 1,
            column: 0,
        });
        let owner = self.origin.map_or(self.id, |origin| origin.caller);
        let count = linker.ordinals.entry((owner, position)).or_default();
        let ordinal = std::mem::replace(count, *count + 1);
        let function = linker.program.functions[owner].name.clone();
        let site = Site { position, ordinal, function, operation, ty, kinds, ends_run };
        let sites = &mut linker.program.sites;
        let id = *linker.sites.entry(site).or_insert_with_key(|site| sites.push(site.clone()));
        self.mark(Mark::Site(id));
        id
    }
}
