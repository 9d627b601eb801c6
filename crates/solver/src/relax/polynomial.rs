//! Polynomials over terms, with negative powers too, whose coefficients are known to lie in intervals.

use std::collections::BTreeMap;

use floatproof_range::Interval;
use smallvec::SmallVec;

use crate::term::Term;

/// A longer polynomial, or one of higher degree, is not worth expanding.
const MAX_MONOMIALS: usize = 16;
const MAX_DEGREE: i32 = 8;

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
