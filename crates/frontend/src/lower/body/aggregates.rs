//! Structs, arrays and vectors that are held in values.

use std::ops::Range;

use floatproof_program::{Cast, Constant, IntOp, Op, Scalars, Type};
use smallvec::smallvec;

use super::Lowering;
use crate::llvm::{Operand, Ty};

impl<'u> Lowering<'_, 'u> {
    /// Which of an aggregate's scalars make up the part at a path of indices.
    fn span(&self, mut ty: &Ty, path: &[u64]) -> Option<Range<usize>> {
        let mut start = 0;
        for &index in path {
            self.types(ty).filter(|_| u16::try_from(index).is_ok())?;
            for earlier in 0..index {
                start += self.types(self.layout.part(ty, earlier)?.1)?.len();
            }
            ty = self.layout.part(ty, index)?.1;
        }
        Some(start..start + self.types(ty)?.len())
    }

    pub fn extract(&mut self, whole: &Operand<'u>, path: &[u64]) -> Option<Scalars> {
        Some(self.values(whole)?.get(self.span(&whole.ty, path)?)?.into())
    }

    pub fn insert(
        &mut self,
        whole: &Operand<'u>,
        part: &Operand<'u>,
        path: &[u64],
    ) -> Option<Scalars> {
        let (mut values, part) = (self.values(whole)?, self.values(part)?);
        let replaced = values.get_mut(self.span(&whole.ty, path)?)?;
        (replaced.len() == part.len()).then(|| replaced.copy_from_slice(&part))?;
        Some(values)
    }

    pub fn shuffle(
        &mut self,
        a: &Operand<'u>,
        b: &Operand<'u>,
        mask: &Operand<'u>,
    ) -> Option<Scalars> {
        let mut lanes = self.values(a)?;
        lanes.extend(self.values(b)?);
        let ty = self.code.ty(*lanes.first()?);
        let picks = self.values(mask)?.into_iter().map(|pick| match self.code.known_bits(pick) {
            Some(index) => lanes.get(usize::try_from(index).ok()?).copied(),
            None => Some(self.code.constant(Constant::Undefined(ty))),
        });
        picks.collect()
    }

    /// `bitcast`. Between different numbers of lanes, the bits go through memory.
    pub fn reinterpret(&mut self, operand: &Operand<'u>, to: &Ty) -> Option<Scalars> {
        let (values, scalars) = (self.values(operand)?, self.layout.scalars(to)?);
        if values.len() == scalars.len() {
            let lanes = values.into_iter().zip(scalars).map(|(value, (_, ty))| {
                if self.code.ty(value) == ty {
                    return value;
                }
                self.compute(Op::Cast(Cast::Reinterpret, value), ty)
            });
            return Some(lanes.collect());
        }
        if let [(_, Type::Int(width))] = scalars[..]
            && values.iter().all(|&lane| self.code.ty(lane) == Type::BOOL)
        {
            let zero = self.code.int(width, 0);
            let mask = values.into_iter().zip(0..).fold(zero, |mask, (lane, index)| {
                let bit = self.code.int(width, 1 << index);
                let bit = self.code.select(lane, bit, zero);
                self.code.arithmetic(IntOp::Or, mask, bit)
            });
            return Some(smallvec![mask]);
        }
        let parts = self.layout.scalars(&operand.ty)?;
        if parts
            .iter()
            .chain(&scalars)
            .any(|&(_, ty)| matches!(ty, Type::Int(bits) if bits % 8 != 0))
        {
            return None;
        }
        let base = self.new_slot("bits", &operand.ty, 1);
        for (value, (offset, _)) in values.into_iter().zip(parts) {
            let address = self.code.offset(base, offset as i64);
            self.code.store(address, value);
        }
        let lanes = scalars.into_iter().map(|(offset, ty)| {
            let address = self.code.offset(base, offset as i64);
            self.code.load(address, ty)
        });
        Some(lanes.collect())
    }
}
