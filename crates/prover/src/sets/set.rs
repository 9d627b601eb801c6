//! Sets of values of any type.

use std::sync::Arc;

use floatproof_float::Float;
use floatproof_program::interpreter::Scalar;
use floatproof_program::{Constant, Type};
use floatproof_range::{FloatSet, IntSet, forward};

use crate::sets::offsets::Offsets;
use crate::sets::pointer::{ObjectId, Pointers, Target};

/// The values that something can have.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Set {
    /// Floating-point numbers.
    Float(FloatSet),
    /// Integers.
    Int(IntSet),
    /// Addresses.
    Pointer(Arc<Pointers>),
}

impl From<FloatSet> for Set {
    fn from(set: FloatSet) -> Self {
        Set::Float(set)
    }
}

impl From<IntSet> for Set {
    fn from(set: IntSet) -> Self {
        Set::Int(set)
    }
}

impl From<Pointers> for Set {
    fn from(set: Pointers) -> Self {
        Set::Pointer(Arc::new(set))
    }
}

impl From<Constant> for Set {
    fn from(constant: Constant) -> Self {
        match constant {
            Constant::Int { width, bits } => IntSet::singleton(width.into(), bits).into(),
            Constant::Float(value) => FloatSet::singleton(value).into(),
            Constant::Null => Pointers::to(Target::Null).into(),
            Constant::Global(id, offset) => {
                Pointers::to(Target::Object(ObjectId::Global(id))).moved(Offsets::at(offset)).into()
            }
            Constant::Function(id) => Pointers::to(Target::Function(id)).into(),
            Constant::Undefined(ty) => Set::undefined(ty),
        }
    }
}

impl Set {
    /// Whether a value of a concrete run is a member. Addresses are not compared.
    pub fn admits(&self, value: Scalar) -> bool {
        match (self, value) {
            (Set::Float(set), Scalar::Float(value)) => set.contains(value),
            (Set::Int(set), Scalar::Int { bits, .. }) => set.contains(bits),
            (Set::Pointer(_), Scalar::Pointer { .. }) => true,
            _ => false,
        }
    }

    pub(crate) fn empty(ty: Type) -> Self {
        match ty {
            Type::Float(format) => FloatSet::empty(format).into(),
            Type::Int(width) => IntSet::empty(width.into()).into(),
            Type::Pointer => Pointers::default().into(),
        }
    }

    pub(crate) fn any(ty: Type) -> Self {
        match ty {
            Type::Float(format) => FloatSet::any_bits(format).into(),
            Type::Int(width) => IntSet::full(width.into()).into(),
            Type::Pointer => Pointers::to(Target::Top).or_null().into(),
        }
    }

    /// Any bits. As a pointer they lead to no object, since pointers in use are assumed valid.
    pub(crate) fn undefined(ty: Type) -> Self {
        match ty {
            Type::Pointer => Pointers::to(Target::Device).or_null().into(),
            _ => Set::any(ty),
        }
    }

    /// What an input can be; a pointer leads to `behind`.
    pub(crate) fn input(ty: Type, non_finite: bool, behind: ObjectId) -> Self {
        match ty {
            Type::Pointer => Pointers::to(Target::Object(behind)).or_null().into(),
            _ => Set::input_number(ty, non_finite),
        }
    }

    /// What an input that is a float or an integer can be.
    pub(crate) fn input_number(ty: Type, non_finite: bool) -> Self {
        match ty {
            Type::Float(format) if non_finite => FloatSet::full(format).into(),
            Type::Float(format) => FloatSet::finite(format).into(),
            _ => Set::any(ty),
        }
    }

    pub(crate) fn zero(ty: Type) -> Self {
        match ty {
            Type::Float(format) => Constant::Float(Float::zero(format, false)).into(),
            Type::Int(width) => Constant::Int { width, bits: 0 }.into(),
            Type::Pointer => Constant::Null.into(),
        }
    }

    pub(crate) fn truth(value: bool) -> Self {
        IntSet::boolean(!value, value).into()
    }

    pub(crate) fn ty(&self) -> Type {
        match self {
            Set::Float(set) => Type::Float(set.format()),
            Set::Int(set) => Type::Int(set.width() as u8),
            Set::Pointer(_) => Type::Pointer,
        }
    }

    pub(crate) fn float(&self) -> &FloatSet {
        let Set::Float(set) = self else { unreachable!("the program is well typed") };
        set
    }

    pub(crate) fn int(&self) -> &IntSet {
        let Set::Int(set) = self else { unreachable!("the program is well typed") };
        set
    }

    pub(crate) fn pointers(&self) -> &Pointers {
        let Set::Pointer(set) = self else { unreachable!("the program is well typed") };
        set
    }

    pub(crate) fn is_empty(&self) -> bool {
        match self {
            Set::Float(set) => set.is_empty(),
            Set::Int(set) => set.is_empty(),
            Set::Pointer(set) => set.is_empty(),
        }
    }

    /// Whether it has a float whose square is not finite. A bound like that is of little use.
    pub(crate) fn is_vast(&self) -> bool {
        let Set::Float(set) = self else { return false };
        let greatest = set.nonzero_magnitudes().map_or(0.0, |(_, high)| high.to_f64());
        !set.is_finite() || greatest.log2() > f64::from(set.format().max_exponent() / 2)
    }

    /// The only member, if it is a number. NaN stands for many bit patterns, so it is none.
    pub fn as_number(&self) -> Option<Constant> {
        match self {
            Set::Float(set) => {
                set.as_singleton().filter(|value| !value.is_nan()).map(Constant::Float)
            }
            Set::Int(set) => {
                set.as_singleton().map(|bits| Constant::Int { width: set.width() as u8, bits })
            }
            Set::Pointer(_) => None,
        }
    }

    /// A set that holds the members of both.
    pub fn join(&self, other: &Self) -> Self {
        match self {
            Set::Float(set) => set.join(other.float()).into(),
            Set::Int(set) => set.join(other.int()).into(),
            Set::Pointer(_) if self == other => self.clone(),
            Set::Pointer(set) => set.join(other.pointers()).into(),
        }
    }

    pub(crate) fn meet(&self, other: &Self) -> Self {
        match self {
            Set::Float(set) => set.meet(other.float()).into(),
            Set::Int(set) => set.meet(other.int()).into(),
            Set::Pointer(set) => set.meet(other.pointers()).into(),
        }
    }

    pub(crate) fn includes(&self, other: &Self) -> bool {
        match self {
            Set::Float(set) => other.float().is_subset(set),
            Set::Int(set) => other.int().is_subset(set),
            Set::Pointer(set) => set.includes(other.pointers()),
        }
    }

    /// The set with its addresses in the objects that are `gone` replaced by top.
    pub(crate) fn with_top_for(&self, gone: impl Fn(ObjectId) -> bool) -> Self {
        let Set::Pointer(set) = self else { return self.clone() };
        let kept = set.iter().map(|(target, offsets)| match target {
            Target::Object(id) if gone(id) => (Target::Top, Offsets::ZERO),
            _ => (target, offsets),
        });
        kept.collect::<Pointers>().into()
    }

    /// The same bytes of memory, read as another type of their size.
    pub(crate) fn reinterpreted(&self, ty: Type) -> Self {
        let converted: Option<Set> = match (self, ty) {
            _ if self.ty() == ty => return self.clone(),
            _ if self.is_empty() => return Set::empty(ty),
            (Set::Float(set), Type::Int(_)) => Some(forward::to_bits(set).into()),
            (Set::Int(set), Type::Float(format)) if set.width() >= format.width() => {
                Some(forward::from_bits(set, format).into())
            }
            _ if *self == Set::zero(self.ty()) => Some(Set::zero(ty)),
            _ => None,
        };
        converted.filter(|set| set.ty() == ty).unwrap_or_else(|| Set::any(ty))
    }
}
