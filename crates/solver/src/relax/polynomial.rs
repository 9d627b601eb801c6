//! Polynomials over terms, with negative powers too, whose coefficients are known to lie in intervals.

use std::collections::BTreeMap;
use std::ops::{Add, Mul, Neg};

use smallvec::SmallVec;

use crate::term::Term;

/// A longer polynomial, or one of higher degree, is not worth expanding.
const MAX_MONOMIALS: usize = 16;
const MAX_DEGREE: i32 = 8;

/// A closed interval of reals. Its operations round outward, and give the whole line on overflow.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Interval {
    pub low: f64,
    pub high: f64,
}

impl Interval {
    pub fn point(value: f64) -> Interval {
        Interval { low: value, high: value }
    }

    /// Holds the exact values of which these are the roundings.
    fn around<const N: usize>(values: [f64; N]) -> Interval {
        if !values.iter().all(|value| value.is_finite()) {
            return Interval { low: f64::NEG_INFINITY, high: f64::INFINITY };
        }
        Interval {
            low: values.into_iter().fold(f64::INFINITY, f64::min).next_down(),
            high: values.into_iter().fold(f64::NEG_INFINITY, f64::max).next_up(),
        }
    }

    pub fn magnitude(self) -> f64 {
        self.low.abs().max(self.high.abs())
    }

    /// The least magnitude of a member.
    pub fn clearance(self) -> f64 {
        self.low.max(-self.high).max(0.0)
    }

    fn reciprocal(self) -> Interval {
        Interval::around(if self.clearance() > 0.0 {
            [1.0 / self.low, 1.0 / self.high]
        } else {
            [f64::NAN; 2]
        })
    }

    fn power(self, exponent: i32) -> Interval {
        let base = if exponent % 2 == 0 {
            Interval { low: self.clearance(), high: self.magnitude() }
        } else {
            self
        };
        let power = (1..exponent.abs()).fold(base, |power, _| power * base);
        if exponent < 0 { power.reciprocal() } else { power }
    }
}

impl Add for Interval {
    type Output = Interval;

    fn add(self, other: Interval) -> Interval {
        Interval::around([self.low + other.low, self.high + other.high])
    }
}

impl Mul for Interval {
    type Output = Interval;

    fn mul(self, other: Interval) -> Interval {
        let (Interval { low: a, high: b }, Interval { low: c, high: d }) = (self, other);
        Interval::around([a * c, a * d, b * c, b * d])
    }
}

impl Neg for Interval {
    type Output = Interval;

    fn neg(self) -> Interval {
        Interval { low: -self.high, high: -self.low }
    }
}

/// Terms with their exponents, none zero, by rising term.
type Monomial = SmallVec<[(Term, i32); 4]>;

#[derive(Clone, Debug)]
pub(super) struct Polynomial(BTreeMap<Monomial, Interval>);

impl Polynomial {
    pub fn constant(value: Interval) -> Polynomial {
        Polynomial([(Monomial::new(), value)].into())
    }

    pub fn atom(term: Term) -> Polynomial {
        Polynomial([([(term, 1)].into_iter().collect(), Interval::point(1.0))].into())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn is_constant(&self) -> bool {
        self.0.keys().all(Monomial::is_empty)
    }

    /// Whether some monomial other than the constant is in both, so that it can cancel.
    pub fn overlaps(&self, other: &Polynomial) -> bool {
        self.0.keys().any(|monomial| !monomial.is_empty() && other.0.contains_key(monomial))
    }

    /// `None` if it is too long.
    fn collect(parts: impl Iterator<Item = (Monomial, Interval)>) -> Option<Polynomial> {
        let mut sum = BTreeMap::new();
        for (monomial, coefficient) in parts {
            sum.entry(monomial)
                .and_modify(|total| *total = *total + coefficient)
                .or_insert(coefficient);
        }
        let degree =
            |monomial: &Monomial| monomial.iter().map(|factor| factor.1.abs()).sum::<i32>();
        (sum.len() <= MAX_MONOMIALS && sum.keys().all(|monomial| degree(monomial) <= MAX_DEGREE))
            .then_some(Polynomial(sum))
    }

    fn parts(&self) -> impl Iterator<Item = (Monomial, Interval)> {
        self.0.iter().map(|(monomial, &coefficient)| (monomial.clone(), coefficient))
    }

    pub fn negated(&self) -> Polynomial {
        Polynomial(self.parts().map(|(monomial, coefficient)| (monomial, -coefficient)).collect())
    }

    pub fn plus(&self, other: &Polynomial) -> Option<Polynomial> {
        Polynomial::collect(self.parts().chain(other.parts()))
    }

    pub fn times(&self, other: &Polynomial) -> Option<Polynomial> {
        (self.len() * other.len() <= 2 * MAX_MONOMIALS).then_some(())?;
        Polynomial::collect(
            self.0
                .iter()
                .flat_map(|(a, &x)| other.0.iter().map(move |(b, &y)| (product(a, b), x * y))),
        )
    }

    /// `None` unless there is only one monomial.
    pub fn reciprocal(&self) -> Option<Polynomial> {
        (self.len() == 1).then_some(())?;
        Polynomial::collect(self.0.iter().map(|(monomial, coefficient)| {
            (
                monomial.iter().map(|&(term, exponent)| (term, -exponent)).collect(),
                coefficient.reciprocal(),
            )
        }))
    }

    /// Holds every value on a box.
    pub fn range(&self, bounds: impl Fn(Term) -> Interval) -> Interval {
        self.0.iter().fold(Interval::point(0.0), |sum, (monomial, &coefficient)| {
            sum + monomial
                .iter()
                .fold(coefficient, |value, &(term, exponent)| value * bounds(term).power(exponent))
        })
    }
}

fn product(a: &Monomial, b: &Monomial) -> Monomial {
    let mut factors = a.clone();
    for &(term, exponent) in b {
        match factors.binary_search_by_key(&term, |factor| factor.0) {
            Ok(position) => factors[position].1 += exponent,
            Err(position) => factors.insert(position, (term, exponent)),
        }
    }
    factors.retain(|factor| factor.1 != 0);
    factors
}
