//! Orders terms by monotonicity: from `a ≤ b` follow `a + c ≤ b + c`, `a − b ≤ 0` and, for positive terms, `a / b ≤ 1`.
//!
//! The rules for arithmetic are those of [`monotone`]; this is the search for their premises. Each
//! claim is about the case that neither side is NaN. An operation whose result is a number has
//! numbers as operands, so the claims can be chained.

use floatproof_float::{BinaryOp, Float, Rounding};
use floatproof_range::{FloatSet, Relation as Cases, compare, monotone};
use rustc_hash::FxHashMap;
use smallvec::{SmallVec, smallvec};

use super::cycles::Fact;
use super::{Cause, Conflict, Domain, Propagator};
use crate::limits::Meter;
use crate::term::{Op, Term, Terms};
use crate::value::Sort;

/// How many pairs of terms one question may look into, which also bounds the depth of recursion.
const FUEL: u32 = 48;
/// How many terms are followed from each side through the known facts.
const REACH: usize = 8;

/// That one term is at most another, or less if `strict`.
#[derive(Clone, Copy, Default)]
struct Proof {
    strict: bool,
    cause: Cause,
}

impl Proof {
    /// `a ≤ b` and then `b ≤ c`.
    fn then(self, next: Proof) -> Proof {
        Proof { strict: self.strict || next.strict, cause: self.cause | next.cause }
    }
}

type Neighbours = FxHashMap<Term, SmallVec<[(Term, Proof); 2]>>;

struct Orderer<'a> {
    propagator: &'a Propagator<'a>,
    terms: &'a Terms,
    above: Neighbours,
    below: Neighbours,
    known: FxHashMap<(Term, Term), Option<Proof>>,
    fuel: u32,
    work: u64,
}

impl Propagator<'_> {
    /// Narrows the comparisons, differences and quotients whose operands are ordered. Says whether there were any.
    pub fn order_operands(&mut self, meter: &mut Meter) -> Result<bool, Conflict> {
        let mut orderer = Orderer::new(self, meter);
        let mut narrowings = Vec::new();
        for term in self.problem.terms.all() {
            narrowings.extend(orderer.narrowing(term).map(|narrowing| (term, narrowing)));
            meter.spend(1 + std::mem::take(&mut orderer.work));
            if meter.limit_reached().is_some() {
                break;
            }
        }
        let mark = self.mark();
        for (term, (allowed, cause)) in narrowings {
            self.restrict(term, &allowed, cause).inspect_err(|_| meter.statistics.monotone += 1)?;
        }
        meter.statistics.monotone += (self.mark() - mark) as u64;
        Ok(self.mark() > mark)
    }
}

/// The first few terms that the facts lead to from `start`, itself included.
fn reach(neighbours: &Neighbours, start: Term) -> SmallVec<[(Term, Proof); REACH]> {
    let mut reached: SmallVec<[(Term, Proof); REACH]> = smallvec![(start, Proof::default())];
    let mut next = 0;
    while let Some(&(term, path)) = reached.get(next) {
        for &(neighbour, step) in neighbours.get(&term).into_iter().flatten().take(REACH) {
            let (proof, has_room) = (path.then(step), reached.len() < REACH);
            match reached.iter_mut().find(|entry| entry.0 == neighbour) {
                Some(known) if proof.strict && !known.1.strict => known.1 = proof,
                None if has_room => reached.push((neighbour, proof)),
                _ => {}
            }
        }
        next += 1;
    }
    reached
}

impl<'a> Orderer<'a> {
    fn new(propagator: &'a Propagator<'a>, meter: &mut Meter) -> Orderer<'a> {
        let terms = &propagator.problem.terms;
        let (mut above, mut below) = (Neighbours::default(), Neighbours::default());
        // The ranges already say all that a comparison with a constant does.
        let varies =
            |term| terms.sort(term).format().is_some() && terms.constant_bits(term).is_none();
        for Fact { low, high, strict, cause } in propagator.order_facts(meter) {
            if varies(low) && varies(high) {
                above.entry(low).or_default().push((high, Proof { strict, cause }));
                below.entry(high).or_default().push((low, Proof { strict, cause }));
            }
        }
        Orderer { propagator, terms, above, below, known: FxHashMap::default(), fuel: 0, work: 0 }
    }

    fn set(&self, term: Term) -> &'a FloatSet {
        self.propagator.domains[term].floats()
    }

    /// The cause of a term's range.
    fn cause(&self, term: Term) -> Cause {
        self.propagator.causes[term]
    }

    fn narrowing(&mut self, term: Term) -> Option<(Domain, Cause)> {
        let &[.., a, b] = self.terms.args(term) else { return None };
        let Sort::Float(format) = self.terms.sort(a) else { return None };
        if self.terms.constant_bits(a).or(self.terms.constant_bits(b)).is_some() {
            return None;
        }
        match self.terms.op(term) {
            Op::Compare(relation) => {
                let (cases, cause) = self.order(a, b)?;
                Some((relation.cases(true).decide(cases).into(), cause))
            }
            Op::Same => {
                let (cases, cause) = self.order(a, b)?;
                let zeros = self.set(a).has_zero() && self.set(b).has_zero();
                let can_match = cases.intersects(Cases::EQUAL | Cases::UNORDERED);
                Some((Domain::truths(cases != Cases::EQUAL || zeros, can_match), cause))
            }
            Op::Arithmetic(BinaryOp::Sub) => {
                let (cases, cause) = self.order(a, b)?;
                Some((monotone::differences(self.set(term), cases).into(), cause))
            }
            Op::Arithmetic(BinaryOp::Div) if let Some(found) = self.strict_quotient(term) => {
                Some(found)
            }
            Op::Arithmetic(BinaryOp::Div) => [(a, b, Cases::LESS), (b, a, Cases::GREATER)]
                .into_iter()
                .find_map(|(small, large, magnitudes)| {
                    let allowed = monotone::quotients(format, magnitudes);
                    self.fuel = FUEL;
                    (!self.set(term).is_subset(&allowed)).then_some(())?;
                    Some((allowed.into(), self.no_larger(small, large)?))
                }),
            _ => None,
        }
    }

    /// Keeps 1 from the quotient of two different numbers that are not negative.
    fn strict_quotient(&mut self, quotient: Term) -> Option<(Domain, Cause)> {
        let &[mode, a, b] = self.terms.args(quotient) else { return None };
        let one = Float::one(self.terms.format(quotient));
        self.set(quotient).contains(one).then_some(())?;
        let signs = self.has_sign(a, false)? | self.has_sign(b, false)?;
        let (cases, cause) = self.order(a, b)?;
        let rounding = self.terms.constant_mode(mode);
        let allowed = monotone::strict_quotients(one.format(), cases, rounding, false)?;
        Some((allowed.into(), signs | cause))
    }

    /// The ways in which two terms can compare, if those are fewer than their ranges allow.
    fn order(&mut self, a: Term, b: Term) -> Option<(Cases, Cause)> {
        let possible = compare::possible(self.set(a), self.set(b));
        let (mut cases, mut cause) = (possible, self.cause(a) | self.cause(b));
        for (low, high, excluded) in [(a, b, Cases::GREATER), (b, a, Cases::LESS)] {
            self.fuel = FUEL;
            if cases.intersects(excluded)
                && let Some(proof) = self.at_most(low, high)
            {
                cases = cases & !if proof.strict { excluded | Cases::EQUAL } else { excluded };
                cause |= proof.cause;
            }
        }
        (cases != possible).then_some((cases, cause))
    }

    /// Tries to show `a ≤ b` for terms of one format.
    fn at_most(&mut self, a: Term, b: Term) -> Option<Proof> {
        if a == b {
            return Some(Proof::default());
        }
        self.work += 6;
        let possible = compare::possible(self.set(a), self.set(b));
        if !possible.intersects(Cases::GREATER) {
            return Some(Proof { strict: false, cause: self.cause(a) | self.cause(b) });
        } else if !possible.intersects(Cases::LESS | Cases::EQUAL) {
            return None;
        } else if let Some(&known) = self.known.get(&(a, b)) {
            return known;
        }
        self.fuel = self.fuel.checked_sub(1)?;
        // The question may come up again while it is open.
        self.known.insert((a, b), None);
        let (ups, downs) = (reach(&self.above, a), reach(&self.below, b));
        self.work += 10 + (ups.len() * downs.len()) as u64;
        let pairs = || ups.iter().flat_map(|&up| downs.iter().map(move |&down| (up, down)));
        let direct =
            pairs().filter(|(up, down)| up.0 == down.0).map(|(up, down)| up.1.then(down.1));
        let proof = direct.max_by_key(|proof| proof.strict).or_else(|| {
            pairs().find_map(|((x, first), (y, last))| {
                Some(first.then(Proof { strict: false, cause: self.by_operands(x, y)? }).then(last))
            })
        });
        self.known.insert((a, b), proof);
        proof
    }

    fn both(&mut self, first: (Term, Term), second: (Term, Term)) -> Option<Cause> {
        Some(self.at_most(first.0, first.1)?.cause | self.at_most(second.0, second.1)?.cause)
    }

    /// Tries to show `a ≤ b` from how they are computed.
    fn by_operands(&mut self, a: Term, b: Term) -> Option<Cause> {
        (self.terms.sort(a) == self.terms.sort(b)).then_some(())?;
        self.in_parallel(a, b)
            .or_else(|| self.under_root(a, b))
            .or_else(|| {
                let (x, y, cause) = self.ends(a)?;
                Some(cause | self.both((x, b), (y, b))?)
            })
            .or_else(|| {
                let (x, y, cause) = self.ends(b)?;
                Some(cause | self.both((a, x), (a, y))?)
            })
    }

    /// One operation in one mode keeps the order of its exact results.
    fn in_parallel(&mut self, a: Term, b: Term) -> Option<Cause> {
        let op = self.terms.op(a);
        match (op, self.terms.args(a), self.terms.args(b)) {
            _ if op != self.terms.op(b) => None,
            (Op::Neg, &[x], &[y]) => Some(self.at_most(y, x)?.cause),
            (Op::Abs, &[x], &[y]) => {
                Some(self.has_sign(x, true)? | self.has_sign(y, true)? | self.at_most(y, x)?.cause)
            }
            (_, [own, ..], [other, ..]) if own != other => None,
            (Op::Sqrt | Op::RoundToIntegral | Op::Convert, &[_, x], &[_, y])
                if self.terms.sort(x) == self.terms.sort(y) =>
            {
                Some(self.at_most(x, y)?.cause)
            }
            (Op::Ite, &[_, x, y], &[_, u, v]) => self.both((x, u), (y, v)),
            (Op::Arithmetic(op), &[_, x, y], &[_, u, v]) => match op {
                BinaryOp::Mul if x == y && u == v => self.no_larger(x, u),
                BinaryOp::Add | BinaryOp::Mul => self
                    .by_slopes(op, [x, y], [u, v])
                    .or_else(|| self.by_slopes(op, [x, y], [v, u])),
                BinaryOp::Sub | BinaryOp::Div => self.by_slopes(op, [x, y], [u, v]),
            },
            _ => None,
        }
    }

    /// Tries to show `x op y ≤ u op v`, by changing one operand at a time.
    fn by_slopes(&mut self, op: BinaryOp, [x, y]: [Term; 2], [u, v]: [Term; 2]) -> Option<Cause> {
        let [first, second] = monotone::slopes(op, self.set(y), self.set(u), self.set(v))?;
        // A slope that may have either sign says nothing, and so rests on nothing.
        let range =
            |term, slope| if monotone::is_open(slope) { Cause::NONE } else { self.cause(term) };
        let ranges = match op {
            BinaryOp::Add | BinaryOp::Sub => Cause::NONE,
            BinaryOp::Mul => range(y, first) | range(u, second),
            BinaryOp::Div => self.cause(y) | self.cause(v) | range(u, second),
        };
        Some(ranges | self.along(x, u, first)? | self.along(y, v, second)?)
    }

    /// Tries to show that a function with this slope is at `a` at most what it is at `b`.
    fn along(&mut self, a: Term, b: Term, slope: Cases) -> Option<Cause> {
        let mut cause = Cause::NONE;
        for (case, low, high) in [(Cases::GREATER, a, b), (Cases::LESS, b, a)] {
            if slope.intersects(case) {
                cause |= self.at_most(low, high)?.cause;
            }
        }
        Some(cause)
    }

    /// A zero has both signs.
    fn has_sign(&self, term: Term, negative: bool) -> Option<Cause> {
        let other = if negative { Cases::GREATER } else { Cases::LESS };
        (!monotone::sign(self.set(term)).intersects(other)).then(|| self.cause(term))
    }

    /// The first user of `term` whose operation is `op` on `term` alone.
    fn user(&self, op: Op, term: Term) -> Option<Term> {
        let fits = |&user: &Term| {
            self.terms.op(user) == op
                && self
                    .terms
                    .args(user)
                    .iter()
                    .all(|&arg| arg == term || self.terms.sort(arg) == Sort::Rounding)
        };
        self.propagator.problem.users(term).iter().copied().take(4 * REACH).find(fits)
    }

    /// Tries to show `|a| ≤ |b|`.
    fn no_larger(&mut self, a: Term, b: Term) -> Option<Cause> {
        if let Some((first, second)) = self.has_sign(a, true).zip(self.has_sign(b, true)) {
            return Some(first | second | self.at_most(b, a)?.cause);
        }
        let magnitude = |term| match self.has_sign(term, false) {
            Some(cause) => Some((term, cause)),
            None => Some((self.user(Op::Abs, term)?, Cause::NONE)),
        };
        magnitude(a)
            .zip(magnitude(b))
            .and_then(|((x, first), (y, second))| Some(first | second | self.at_most(x, y)?.cause))
            .or_else(|| self.both((self.user(Op::Neg, b)?, a), (a, b)))
            .or_else(|| self.under_root(a, b))
    }

    /// Tries to show `|a| ≤ root`, for the square root of a normal number that is at least `a·a`.
    ///
    /// To nearest, the root of a normal `a·a` is exactly `|a|` (Boldo, 2015). A smaller `|a|` is below
    /// the root of the least normal number, which is exact since that is an even power of two.
    fn under_root(&mut self, a: Term, root: Term) -> Option<Cause> {
        let (Op::Sqrt, &[mode, radicand]) = (self.terms.op(root), self.terms.args(root)) else {
            return None;
        };
        let base = if self.terms.op(a) == Op::Abs { self.terms.args(a)[0] } else { a };
        let square = self.user(Op::Arithmetic(BinaryOp::Mul), base)?;
        let nearest = |mode| self.terms.constant_mode(mode) == Some(Rounding::NearestEven);
        let set = self.set(radicand);
        (nearest(mode)
            && nearest(self.terms.args(square)[0])
            && !set.has_zero()
            && !set.has_subnormal())
        .then_some(())?;
        Some(self.cause(radicand) | self.at_most(square, radicand)?.cause)
    }

    /// Two terms between which `term` lies: the branches of a choice, or the operands of a mean.
    ///
    /// Short of overflow, doubling is exact, so a rounded sum lies between its operands' doubles.
    fn ends(&self, term: Term) -> Option<(Term, Term, Cause)> {
        match (self.terms.op(term), self.terms.args(term)) {
            (Op::Ite, &[_, x, y]) => Some((x, y, Cause::NONE)),
            (Op::Arithmetic(BinaryOp::Mul), &[_, sum, factor])
                if self.terms.op(sum) == Op::Arithmetic(BinaryOp::Add) =>
            {
                let (factor, args) = (self.terms.constant_float(factor)?, self.terms.args(sum));
                let halves = factor.to_f64() == 0.5 && factor.lowest_bit() == -1;
                let largest = self.set(sum).abs().max()?;
                (halves && largest.ordinal() < Float::max_finite(factor.format()).ordinal())
                    .then(|| (args[1], args[2], self.cause(sum)))
            }
            _ => None,
        }
    }
}
