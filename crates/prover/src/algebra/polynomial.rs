//! Polynomials with intervals for coefficients, and with exponents of either sign.
//!
//! One stands for a real number if it equals that number for some member of each coefficient. The
//! members may differ from run to run, which is how they take in relative rounding errors.

use std::collections::BTreeMap;

use floatproof_range::Interval;
use smallvec::{SmallVec, smallvec};

use crate::algebra::interval::{IntervalExt, sum};

/// Higher powers of an atom are not rewritten.
const HIGHEST_POWER: i32 = 4;

/// A product of atoms, in rising order, each with an exponent that is not zero.
pub(crate) type Monomial<A> = SmallVec<[(A, i32); 3]>;

#[derive(Clone, Debug)]
pub(crate) struct Polynomial<A>(BTreeMap<Monomial<A>, Interval>);

/// An atom in terms of others: `atom ^ power = value ± error`.
#[derive(Clone, Debug)]
pub(crate) struct Rewriting<A> {
    pub value: Polynomial<A>,
    /// 1, or 2 if there is no error.
    pub power: i32,
    pub error: f64,
}

/// Holds a monomial, given the ranges of its atoms.
pub(crate) fn range_of<A: Copy>(
    monomial: &[(A, i32)],
    mut range: impl FnMut(A) -> Interval,
) -> Interval {
    monomial.iter().fold(Interval::ONE, |all, &(atom, exponent)| all * range(atom).power(exponent))
}

pub(crate) fn product<A: Copy + Ord>(left: &[(A, i32)], right: &[(A, i32)]) -> Monomial<A> {
    let mut all = Monomial::from_slice(left);
    for &(atom, exponent) in right {
        match all.binary_search_by_key(&atom, |&(known, _)| known) {
            Ok(index) => all[index].1 += exponent,
            Err(index) => all.insert(index, (atom, exponent)),
        }
    }
    all.retain(|(_, exponent)| *exponent != 0);
    all
}

pub(crate) fn exponent_of<A: Copy + Ord>(monomial: &[(A, i32)], atom: A) -> i32 {
    monomial.iter().find(|(own, _)| *own == atom).map_or(0, |&(_, exponent)| exponent)
}

impl<A: Copy + Ord> Polynomial<A> {
    pub fn zero() -> Self {
        Self(BTreeMap::new())
    }

    pub fn constant(value: Interval) -> Self {
        let mut constant = Self::zero();
        constant.add(smallvec![], value);
        constant
    }

    pub fn atom(atom: A) -> Self {
        Self(BTreeMap::from([(smallvec![(atom, 1)], Interval::ONE)]))
    }

    pub fn terms(&self) -> impl ExactSizeIterator<Item = (&Monomial<A>, Interval)> {
        self.0.iter().map(|(monomial, &coefficient)| (monomial, coefficient))
    }

    /// The atom of each factor of each term.
    pub fn atoms(&self) -> impl Iterator<Item = A> {
        self.0.keys().flatten().map(|&(atom, _)| atom)
    }

    pub fn coefficient(&self, monomial: &[(A, i32)]) -> Interval {
        self.0.get(monomial).copied().unwrap_or(Interval::ZERO)
    }

    pub fn add(&mut self, monomial: Monomial<A>, coefficient: Interval) {
        match self.coefficient(&monomial) + coefficient {
            Interval::ZERO => self.0.remove(&monomial),
            total => self.0.insert(monomial, total),
        };
    }

    pub fn without_constant(mut self) -> Self {
        self.0.remove(&[][..]);
        self
    }

    pub fn plus(mut self, other: &Self) -> Self {
        other.terms().for_each(|(monomial, coefficient)| self.add(monomial.clone(), coefficient));
        self
    }

    pub fn scaled(mut self, factor: Interval) -> Self {
        self.0.values_mut().for_each(|coefficient| *coefficient = *coefficient * factor);
        self
    }

    pub fn times(&self, other: &Self) -> Self {
        let mut all = Self::zero();
        for (left, a) in self.terms() {
            other.terms().for_each(|(right, b)| all.add(product(left, right), a * b));
        }
        all
    }

    /// `None` for a negative power of anything but one term, whose atoms must not be zero.
    pub fn power(&self, exponent: i32) -> Option<Self> {
        let mut terms = self.terms();
        if let (Some((monomial, coefficient)), None) = (terms.next(), terms.next()) {
            let monomial = monomial.iter().map(|&(atom, own)| (atom, own * exponent)).collect();
            return Some(Self(BTreeMap::from([(monomial, coefficient.power(exponent))])));
        }
        (exponent > 0).then(|| (1..exponent).fold(self.clone(), |power, _| power.times(self)))
    }

    /// Coefficients that hold those of both.
    pub fn hull(&self, other: &Self) -> Self {
        let monomials = self.0.keys().chain(other.0.keys());
        let hull = |it: &Monomial<A>| self.coefficient(it).hull(other.coefficient(it));
        Self(monomials.map(|it| (it.clone(), hull(it))).collect())
    }

    pub fn derivative(&self, atom: A) -> Self {
        let mut derivative = Self::zero();
        for (monomial, coefficient) in self.terms() {
            let exponent = Interval::point(exponent_of(monomial, atom).into());
            derivative.add(product(monomial, &[(atom, -1)]), coefficient * exponent);
        }
        derivative
    }

    pub fn evaluate(&self, mut range: impl FnMut(A) -> Interval) -> Interval {
        sum(self
            .terms()
            .map(|(monomial, coefficient)| coefficient * range_of(monomial, &mut range)))
    }

    /// The same number, with an atom rewritten in each term that allows it. The absolute error
    /// goes into the constant term.
    pub fn rewritten(
        &self,
        atom: A,
        Rewriting { value, power, error }: &Rewriting<A>,
        range: impl Fn(A) -> Interval,
    ) -> Self {
        let mut all = Self::zero();
        for (monomial, coefficient) in self.terms() {
            let own = exponent_of(monomial, atom);
            let exponent = own / power;
            let fits = own != 0 && own % power == 0 && exponent.abs() <= HIGHEST_POWER;
            let is_allowed = fits && (exponent > 0 || *error == 0.0);
            let Some(replacement) = is_allowed.then(|| value.power(exponent)).flatten() else {
                all.add(monomial.clone(), coefficient);
                continue;
            };
            let rest = product(monomial, &[(atom, -own)]);
            for (part, factor) in replacement.terms() {
                all.add(product(&rest, part), coefficient * factor);
            }
            if *error > 0.0 {
                // The mean value theorem, on the power.
                let error = Interval::within(*error);
                let slope = (range(atom) + error).raised(exponent as u64 - 1)
                    * Interval::point(exponent.into());
                all.add(smallvec![], coefficient * range_of(&rest, &range) * slope * error);
            }
        }
        all
    }

    /// The same number, given that the squares of some distinct atoms add up to `total`. Wherever
    /// each square has the same cofactor, what their coefficients have in common is replaced.
    pub fn with_sum_of_squares(mut self, atoms: &[A], total: Interval) -> Self {
        let with_first = self.0.keys().filter(|it| exponent_of(it, atoms[0]) >= 2);
        let cofactors: Vec<_> = with_first.map(|it| product(it, &[(atoms[0], -2)])).collect();
        for cofactor in cofactors {
            let squares = || atoms.iter().map(|&atom| product(&cofactor, &[(atom, 2)]));
            let all = squares().map(|it| self.coefficient(&it)).reduce(Interval::hull);
            let Some(all) = all.filter(|it| it.mignitude() > 0.0 && it.is_bounded()) else {
                continue;
            };
            let common = Interval::point(all.mignitude().copysign(all.low));
            squares().for_each(|square| self.add(square, -common));
            self.add(cofactor, common * total);
        }
        self
    }
}
