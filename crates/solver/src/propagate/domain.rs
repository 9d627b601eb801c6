//! The set of values that a term may still take.

use floatproof_float::{Float, Rounding};
use floatproof_range::{FloatSet, IntSet};

use crate::term::{Term, TermMap, Terms};
use crate::value::Sort;

pub(crate) type Domains = TermMap<Domain>;

/// A set of truth values or of rounding modes, with one bit for each encoding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Few(u8);

impl Few {
    pub fn members(self) -> impl Iterator<Item = u128> {
        (0..Rounding::ALL.len() as u128).filter(move |&bits| self.0 >> bits & 1 == 1)
    }
}

/// Values go in and out in the encoding of [`Value::bits`](crate::Value::bits).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Domain {
    Few(Few),
    Bits(IntSet),
    Float(FloatSet),
}

impl From<FloatSet> for Domain {
    fn from(set: FloatSet) -> Domain {
        Domain::Float(set)
    }
}

impl From<IntSet> for Domain {
    fn from(set: IntSet) -> Domain {
        Domain::Bits(set)
    }
}

impl From<bool> for Domain {
    fn from(truth: bool) -> Domain {
        Domain::truths(!truth, truth)
    }
}

/// `None` allows both truth values.
impl From<Option<bool>> for Domain {
    fn from(truth: Option<bool>) -> Domain {
        Domain::truths(truth != Some(true), truth != Some(false))
    }
}

impl Domain {
    pub fn full(sort: Sort) -> Domain {
        match sort {
            Sort::Bool => Domain::truths(true, true),
            Sort::Rounding => Domain::Few(Few((1 << Rounding::ALL.len()) - 1)),
            Sort::Bits(width) => IntSet::full(width).into(),
            Sort::Float(format) => FloatSet::full(format).into(),
        }
    }

    /// What is known of a term before any projection: a constant's value, or else nothing.
    pub fn initial(terms: &Terms, term: Term) -> Domain {
        let sort = terms.sort(term);
        terms
            .constant_bits(term)
            .map_or_else(|| Domain::full(sort), |bits| Domain::singleton(sort, bits))
    }

    pub fn empty(sort: Sort) -> Domain {
        match sort {
            Sort::Bool | Sort::Rounding => Domain::Few(Few(0)),
            Sort::Bits(width) => IntSet::empty(width).into(),
            Sort::Float(format) => FloatSet::empty(format).into(),
        }
    }

    pub fn singleton(sort: Sort, bits: u128) -> Domain {
        match sort {
            Sort::Bool | Sort::Rounding => Domain::Few(Few(1 << bits)),
            Sort::Bits(width) => IntSet::singleton(width, bits).into(),
            Sort::Float(format) => {
                FloatSet::singleton(Float::from_bits(format, bits).canonical()).into()
            }
        }
    }

    pub fn truths(can_be_false: bool, can_be_true: bool) -> Domain {
        Domain::Few(Few(u8::from(can_be_false) | u8::from(can_be_true) << 1))
    }

    /// The value of a Boolean, if it has only one left.
    pub fn truth(&self) -> Option<bool> {
        match self {
            Domain::Few(Few(1)) => Some(false),
            Domain::Few(Few(2)) => Some(true),
            _ => None,
        }
    }

    pub fn few(&self) -> Few {
        if let Domain::Few(few) = self {
            *few
        } else {
            unreachable!("the term is a Boolean or a rounding mode")
        }
    }

    pub fn floats(&self) -> &FloatSet {
        if let Domain::Float(set) = self { set } else { unreachable!("the term is a float") }
    }

    pub fn integers(&self) -> &IntSet {
        if let Domain::Bits(set) = self { set } else { unreachable!("the term is a bit-vector") }
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Domain::Few(few) => few.0 == 0,
            Domain::Bits(set) => set.is_empty(),
            Domain::Float(set) => set.is_empty(),
        }
    }

    pub fn as_singleton(&self) -> Option<u128> {
        match self {
            Domain::Few(few) => few.0.is_power_of_two().then(|| few.0.trailing_zeros().into()),
            Domain::Bits(set) => set.as_singleton(),
            Domain::Float(set) => set.as_singleton().map(Float::bits),
        }
    }

    pub fn contains(&self, bits: u128) -> bool {
        match self {
            Domain::Few(few) => few.0 >> bits & 1 == 1,
            Domain::Bits(set) => set.contains(bits),
            Domain::Float(set) => set.contains(Float::from_bits(set.format(), bits).canonical()),
        }
    }

    /// An upper bound on the number of members.
    pub fn count(&self) -> u128 {
        match self {
            Domain::Few(few) => few.0.count_ones().into(),
            Domain::Bits(set) => set.count(),
            Domain::Float(set) => set.count(),
        }
    }

    /// The least and greatest members other than NaN.
    pub fn bounds(&self) -> Option<(u128, u128)> {
        match self {
            Domain::Few(few) => few.members().min().zip(few.members().max()),
            Domain::Bits(set) => set.unsigned_bounds(),
            Domain::Float(set) => set.bounds().map(|(low, high)| (low.bits(), high.bits())),
        }
    }

    /// A subset of `self` that holds the members of both.
    pub fn meet(&self, other: &Domain) -> Domain {
        match self {
            Domain::Few(few) => Domain::Few(Few(few.0 & other.few().0)),
            Domain::Bits(set) => set.meet(other.integers()).into(),
            Domain::Float(set) => set.meet(other.floats()).into(),
        }
    }

    pub fn join(&self, other: &Domain) -> Domain {
        match self {
            Domain::Few(few) => Domain::Few(Few(few.0 | other.few().0)),
            Domain::Bits(set) => set.join(other.integers()).into(),
            Domain::Float(set) => set.join(other.floats()).into(),
        }
    }

    /// The members other than `bits`, as far as the representation can leave one out.
    pub fn without(&self, bits: u128) -> Domain {
        match self {
            Domain::Few(few) => Domain::Few(Few(few.0 & !(1 << bits))),
            Domain::Bits(set) => set.without(bits).into(),
            Domain::Float(set) => match Float::from_bits(set.format(), bits) {
                value if value.is_nan() => set.without_nan().into(),
                value => {
                    let [below, above] = around(set, value);
                    below.join(&above).into()
                }
            },
        }
    }

    /// Two smaller sets that together hold every member; `None` below two members.
    pub fn bisect(&self) -> Option<(Domain, Domain)> {
        match self {
            Domain::Few(few) => {
                let rest = few.0 & few.0.wrapping_sub(1);
                (rest != 0).then_some((Domain::Few(Few(few.0 ^ rest)), Domain::Few(Few(rest))))
            }
            Domain::Bits(set) => set.bisect().map(|(low, high)| (low.into(), high.into())),
            Domain::Float(set) => set.bisect().map(|(low, high)| (low.into(), high.into())),
        }
    }

    /// The member `bits`, or else one near it. The set must not be empty.
    pub fn nearest(&self, bits: u128) -> u128 {
        match self {
            _ if self.contains(bits) => bits,
            Domain::Few(few) => few.members().next().unwrap_or(bits),
            Domain::Bits(set) => set
                .ranges()
                .flat_map(|(low, high)| [low, high])
                .min_by_key(|end| end.abs_diff(bits))
                .unwrap_or(bits),
            Domain::Float(set) => {
                let value = Float::from_bits(set.format(), bits);
                let [below, above] = around(set, value);
                let nearer = below
                    .max()
                    .into_iter()
                    .chain(above.min())
                    .min_by_key(|end| end.ordinal().abs_diff(value.ordinal()));
                nearer.unwrap_or(Float::nan(set.format())).bits()
            }
        }
    }
}

/// The members before and after `value` by ordinal. NaN, if it is a member, goes with the latter.
pub(crate) fn around(set: &FloatSet, value: Float) -> [FloatSet; 2] {
    let format = set.format();
    let below = FloatSet::from_ordinals(format, i128::MIN, value.ordinal().saturating_sub(1));
    let above = FloatSet::from_ordinals(format, value.ordinal().saturating_add(1), i128::MAX)
        .join(&FloatSet::nan(format));
    [set.meet(&below), set.meet(&above)]
}
