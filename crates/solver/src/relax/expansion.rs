//! Bounds on differences whose non-linear parts cancel, such as `(a·b)·c − a·(b·c)` and `a·b/b − a`.
//!
//! Each term is expanded once into the polynomial that it would equal without rounding. On a box,
//! a forward error analysis then bounds its distance from that polynomial. An affine form would
//! need a small box to see the cancellation, and this does not.

use floatproof_float::BinaryOp;
use floatproof_range::affine::upper_bound;
use floatproof_range::{FloatSet, Interval, Relation as Cases};

use super::polynomial::Polynomial;
use super::rounding::rounding_error;
use crate::limits::Meter;
use crate::propagate::{Cause, Conflict, Propagator};
use crate::term::{Op, Term, TermMap, Terms};
use crate::value::rounding_of;

#[derive(Clone)]
struct Expanded {
    polynomial: Polynomial,
    /// Whether it stands for itself, and its operands play no part.
    is_leaf: bool,
    /// Whether it has a product or a quotient of terms that are not constant.
    is_nonlinear: bool,
}

/// A finite term on the current box.
#[derive(Clone, Copy)]
struct Estimate {
    bounds: Interval,
    /// A bound on the distance from its polynomial, which is defined on the whole box.
    error: f64,
    cause: Cause,
}

pub(crate) struct Expansion {
    /// The sums and comparisons in which something cancels, each with the polynomial of its value or its difference.
    targets: Vec<(Term, Polynomial)>,
    /// The terms under them in order, and whether each is a leaf.
    needed: Vec<(Term, bool)>,
    estimates: TermMap<Option<Estimate>>,
}

/// The float operands of a term that has been expanded.
fn operands(terms: &Terms, term: Term) -> impl Iterator<Item = Term> {
    terms.args(term).iter().copied().filter(|&arg| terms.sort(arg).format().is_some())
}

impl Expansion {
    pub fn new(terms: &Terms, meter: &mut Meter) -> Expansion {
        let mut expanded: TermMap<Option<Expanded>> = TermMap::new(terms, |_| None);
        let mut targets = Vec::new();
        for term in terms.all() {
            let inputs: Vec<&Expanded> =
                operands(terms, term).filter_map(|arg| expanded[arg].as_ref()).collect();
            let (op, has_nonlinear_operand) =
                (terms.op(term), inputs.iter().any(|input| input.is_nonlinear));
            let polynomials: Vec<&Polynomial> =
                inputs.iter().map(|input| &input.polynomial).collect();
            meter.spend(
                4 + 8 * polynomials.iter().map(|polynomial| polynomial.len() as u64).sum::<u64>(),
            );
            let (polynomial, cancels, is_nonlinear_step) = match (op, &polynomials[..]) {
                (Op::Neg, [a]) => (Some(a.negated()), false, false),
                (Op::Convert, [a]) => (Some((*a).clone()), false, false),
                (Op::Arithmetic(BinaryOp::Add), [a, b]) => (a.plus(b), a.overlaps(b), false),
                (Op::Arithmetic(BinaryOp::Sub) | Op::Compare(_), [a, b]) => {
                    (a.plus(&b.negated()), a.overlaps(b), false)
                }
                (Op::Arithmetic(BinaryOp::Mul), [a, b]) => {
                    (a.times(b), false, !a.is_constant() && !b.is_constant())
                }
                (Op::Arithmetic(BinaryOp::Div), [a, b]) => (
                    b.reciprocal().and_then(|reciprocal| a.times(&reciprocal)),
                    true,
                    !b.is_constant(),
                ),
                _ => (None, false, false),
            };
            let is_nonlinear = has_nonlinear_operand || is_nonlinear_step;
            let shrinks = op != Op::Arithmetic(BinaryOp::Div)
                || polynomial.as_ref().is_some_and(Polynomial::is_constant);
            targets.extend(
                polynomial
                    .clone()
                    .filter(|_| cancels && shrinks && is_nonlinear)
                    .map(|polynomial| (term, polynomial)),
            );
            expanded[term] = terms.sort(term).format().map(|_| match polynomial {
                Some(polynomial) => Expanded { polynomial, is_leaf: false, is_nonlinear },
                None => {
                    Expanded { polynomial: leaf(terms, term), is_leaf: true, is_nonlinear: false }
                }
            });
        }
        let mut wanted = TermMap::new(terms, |_| false);
        targets.iter().for_each(|target| wanted[target.0] = true);
        let mut needed = Vec::new();
        for term in terms.all().rev() {
            let is_leaf = expanded[term].as_ref().is_some_and(|own| own.is_leaf);
            if wanted[term] && !is_leaf {
                operands(terms, term).for_each(|arg| wanted[arg] = true);
            }
            needed.extend((wanted[term] && expanded[term].is_some()).then_some((term, is_leaf)));
        }
        needed.reverse();
        Expansion { targets, needed, estimates: TermMap::new(terms, |_| None) }
    }

    /// Narrows the targets. The constraints on those that change are left in the queue.
    pub fn run(&mut self, propagator: &mut Propagator, meter: &mut Meter) -> Result<(), Conflict> {
        let terms = &propagator.problem.terms;
        meter.spend(5 * self.needed.len() as u64);
        for &(term, is_leaf) in &self.needed {
            self.estimates[term] = self.estimate(term, is_leaf, propagator);
        }
        for (term, polynomial) in &self.targets {
            meter.spend(4 * polynomial.len() as u64);
            let Some((error, cause)) = self.distance(terms, *term) else { continue };
            let bounds = |atom: Term| {
                self.estimates[atom].expect("an estimate rests on those of its atoms").bounds
            };
            let Interval { low, high } =
                polynomial.range(bounds) + Interval { low: -error, high: error };
            let allowed = match terms.op(*term) {
                Op::Compare(relation) => relation
                    .cases(true)
                    .decide(Cases::new(low < 0.0, low <= 0.0 && high >= 0.0, high > 0.0, false))
                    .into(),
                _ => FloatSet::from_f64_bounds(terms.format(*term), low, high).into(),
            };
            let domain = &propagator.domains[*term];
            meter.statistics.expansions += u64::from(domain.meet(&allowed) != *domain);
            propagator.restrict(*term, &allowed, cause)?;
        }
        Ok(())
    }

    /// How far a target's value, or the difference that it compares, can be from its polynomial.
    fn distance(&self, terms: &Terms, target: Term) -> Option<(f64, Cause)> {
        if let (Op::Compare(_), &[a, b]) = (terms.op(target), terms.args(target)) {
            let (a, b) = (self.estimates[a]?, self.estimates[b]?);
            return Some((upper_bound(a.error + b.error), a.cause | b.cause));
        }
        self.estimates[target].map(|own| (own.error, own.cause))
    }

    fn estimate(&self, term: Term, is_leaf: bool, propagator: &Propagator) -> Option<Estimate> {
        let (terms, set) = (&propagator.problem.terms, propagator.domains[term].floats());
        let (low, high) = set.f64_bounds().filter(|_| !set.has_nan())?;
        let bounds =
            Some(Interval { low, high }).filter(|bounds| bounds.magnitude().is_finite())?;
        let own = Estimate { bounds, error: 0.0, cause: propagator.causes[term] };
        if is_leaf {
            return Some(own);
        }
        let args = terms.args(term);
        let y = self.estimates[*args.last()?]?;
        let (op, rounds) = (terms.op(term), terms.op(term) != Op::Neg);
        let x = if let Op::Arithmetic(_) = op { self.estimates[args[1]]? } else { y };
        let inherited = match op {
            Op::Arithmetic(BinaryOp::Add | BinaryOp::Sub) => x.error + y.error,
            // With p and q for the polynomials, x·y − p·q = x·(y − q) + q·(x − p).
            Op::Arithmetic(BinaryOp::Mul) => {
                x.bounds.magnitude() * y.error + (y.bounds.magnitude() + y.error) * x.error
            }
            // x/y − p/q = (x − p)/q + (x/y)·(q − y)/q, and |q| is more than half of |y|.
            Op::Arithmetic(BinaryOp::Div) => {
                let mignitude =
                    Some(y.bounds.mignitude()).filter(|&mignitude| mignitude > 2.0 * y.error)?;
                let quotient = upper_bound(x.bounds.magnitude() / mignitude);
                upper_bound(x.error + quotient * y.error) / (mignitude - y.error)
            }
            _ => y.error,
        };
        let (mut error, mut cause) = (inherited, own.cause | x.cause | y.cause);
        if rounds {
            let mode = propagator.domains[args[0]].as_singleton().map(rounding_of);
            error += rounding_error(set.format(), mode, bounds.magnitude(), f64::INFINITY)?;
            cause |= propagator.causes[args[0]];
        }
        Some(Estimate { bounds, error: upper_bound(error), cause })
            .filter(|own| own.error.is_finite())
    }
}

/// A term as an atom, or as a coefficient if it is a constant.
fn leaf(terms: &Terms, term: Term) -> Polynomial {
    match terms.constant_float(term).and_then(|value| FloatSet::singleton(value).f64_bounds()) {
        Some((low, high)) => Polynomial::constant(Interval { low, high }),
        None => Polynomial::atom(term),
    }
}
