//! Where to branch: a trial point shows which constraint is violated, and that one is split.

use floatproof_float::Float;
use floatproof_range::{FloatSet, Piece};
use rand::Rng;
use smallvec::{SmallVec, smallvec};

use super::{Alternatives, Tree};
use crate::limits::Meter;
use crate::options::Order;
use crate::propagate::{Domain, around};
use crate::search::from_f64;
use crate::term::{Op, Term};

/// A range that reaches further than this is cut by exponent rather than by length.
const VAST: f64 = 1e12;
/// Choices are decided before variables are split, among this many terms under an atom.
const NEAR: usize = 16;
/// With this many Boolean decisions, choices no longer come first. Each can double the tree.
const MAX_CHOICES: usize = 6;

/// The bounds of a set of finite floats that is not vast.
pub(super) fn modest_bounds(set: &FloatSet) -> Option<(f64, f64)> {
    set.f64_bounds().filter(|&(low, high)| {
        set.is_finite()
            && (high - low < VAST || low * high > 0.0 && high / low < 16.0 && low / high < 16.0)
    })
}

/// A member in the middle: by length if the range is modest, and by ordinal otherwise.
fn middle(domain: &Domain) -> u128 {
    domain.nearest(match domain {
        Domain::Float(set) if let Some((low, high)) = modest_bounds(set) => {
            from_f64(set.format(), low.midpoint(high)).bits()
        }
        Domain::Float(set) => set.middle().map_or(0, Float::bits),
        Domain::Bits(set) => set.ranges().next().map_or(0, |(low, high)| low.midpoint(high)),
        Domain::Few(_) => 0,
    })
}

impl Tree<'_> {
    /// Evaluates the assertions at one point of the branch, and gives the first that is false there.
    pub(super) fn probe(&mut self, meter: &mut Meter) -> Option<Term> {
        let (problem, domains) = (self.shared.problem, &self.propagator.domains);
        problem
            .variables
            .iter()
            .for_each(|&variable| self.tape.set(variable, middle(&domains[variable])));
        for &(term, value) in
            self.pruner.relaxation.point.iter().filter(|entry| problem.terms.is_variable(entry.0))
        {
            self.tape.set(
                term,
                domains[term].nearest(from_f64(problem.terms.format(term), value).bits()),
            );
        }
        self.tape.evaluate_all();
        meter.spend(std::mem::take(&mut self.tape.work) + 30 + 8 * problem.variables.len() as u64);
        problem.assertions.iter().copied().find(|&assertion| !self.tape.truth(assertion))
    }

    /// The term to split and its cases. `None` if every variable under the false assertion is fixed.
    pub(super) fn choose(
        &mut self,
        violated: Term,
        meter: &mut Meter,
    ) -> Option<(Term, Alternatives)> {
        let (problem, order) = (self.shared.problem, self.shared.options.order);
        let (culprit, wanted) = self.culprit(violated, meter);
        let domains = &self.propagator.domains;
        if domains[culprit].truth().is_none() {
            return Some((culprit, smallvec![wanted.into(), (!wanted).into()]));
        }
        let is_open = |variable: &Term| domains[*variable].as_singleton().is_none();
        let whole = self.supports.of(&problem.terms, violated, meter);
        whole.iter().copied().find(is_open)?;
        if let Some(condition) = self.open_choice(culprit, meter) {
            let taken = self.tape.truth(condition);
            return Some((condition, smallvec![taken.into(), (!taken).into()]));
        }
        let variable = match order {
            Order::Static => problem.variables.iter().copied().find(is_open),
            Order::Dynamic => problem
                .variables
                .iter()
                .copied()
                .rev()
                .filter(is_open)
                .max_by_key(|&variable| domains[variable].count()),
            Order::Guided => {
                let near = self.supports.of(&problem.terms, culprit, meter);
                let widest = |support: &[Term]| {
                    support
                        .iter()
                        .copied()
                        .filter(is_open)
                        .map(|variable| (self.openness(variable), variable))
                        .rev()
                        .max_by(|a, b| a.0.total_cmp(&b.0))
                };
                widest(&near).or_else(|| widest(&whole)).map(|best| best.1)
            }
        }?;
        let cases = match domains[variable] {
            Domain::Float(set) if order != Order::Guided => by_middle_float(&set),
            _ => self.halves(variable)?,
        };
        Some((variable, cases))
    }

    /// The undecided condition of a choice near the top of `atom`. Once it is decided, the choice equals one of its branches,
    /// which splitting variables never achieves along the border between the two.
    fn open_choice(&self, atom: Term, meter: &mut Meter) -> Option<Term> {
        let (terms, domains) = (&self.shared.problem.terms, &self.propagator.domains);
        let decided = self.frames.iter().filter(|frame| self.is_boolean(frame.term)).count();
        if self.shared.options.order != Order::Guided || decided >= MAX_CHOICES {
            return None;
        }
        let mut queue: SmallVec<[Term; NEAR]> = smallvec![atom];
        for next in 0..NEAR {
            meter.spend(2);
            let term = *queue.get(next)?;
            match (terms.op(term), terms.args(term)) {
                (Op::Ite, &[condition, then, otherwise]) => match domains[condition].truth() {
                    Some(truth) => queue.push(if truth { then } else { otherwise }),
                    None => return Some(condition),
                },
                (_, args) => queue.extend(
                    args.iter().copied().take(4).filter(|&arg| !terms.args(arg).is_empty()),
                ),
            }
        }
        None
    }

    /// Follows the Boolean structure down from a false assertion, to a term that has the wrong value at the trial point,
    /// and that is either an atom or still undecided. Also gives the value that it should have.
    fn culprit(&self, assertion: Term, meter: &mut Meter) -> (Term, bool) {
        let (terms, domains) = (&self.shared.problem.terms, &self.propagator.domains);
        let (mut term, mut wanted) = (assertion, true);
        while domains[term].truth().is_some() {
            let args = terms.args(term);
            meter.spend(args.len() as u64);
            let connects = matches!(terms.op(term), Op::Not | Op::And | Op::Ite | Op::Same)
                && self.is_boolean(args[0]);
            let contradicts = |&&arg: &&Term| domains[arg].truth() == Some(!self.tape.truth(arg));
            let undecided = args.iter().filter(|&&arg| domains[arg].truth().is_none());
            let distance = |arg: Term| self.tape.distance(arg, !self.tape.truth(arg));
            let nearest = || undecided.min_by(|&&a, &&b| distance(a).total_cmp(&distance(b)));
            let Some(&next) =
                connects.then(|| args.iter().find(contradicts).or_else(nearest)).flatten()
            else {
                break;
            };
            (term, wanted) = (next, !self.tape.truth(next));
        }
        (term, wanted)
    }

    /// How much of a variable's range is left, as a fraction. It fades as the variable is split, so that none starves.
    fn openness(&self, variable: Term) -> f64 {
        let fading = (-f64::from(self.splits[variable])).exp2();
        let Domain::Float(set) = &self.propagator.domains[variable] else { return 2.0 * fading };
        let Some((low, high)) = modest_bounds(set) else { return 2.0 + fading };
        let scale = modest_bounds(self.shared.root.domains[variable].floats())
            .map_or(high.max(-low).max(1.0), |(low, high)| high - low);
        let spans_binades = high - low > 0.9 * high.max(-low);
        ((high - low) / scale).max(if spans_binades { fading } else { 0.0 })
    }

    /// Cuts a range in two, and puts first the half that seems likelier to hold a model.
    fn halves(&mut self, variable: Term) -> Option<Alternatives> {
        let domain = self.propagator.domains[variable];
        if let Domain::Float(set) = domain {
            let special = set.only(&[Piece::NegativeInfinity, Piece::PositiveInfinity, Piece::Nan]);
            if !special.is_empty() && special != set {
                return Some(smallvec![set.finite_part().into(), special.into()]);
            }
        }
        let (low, high) = self.halves_by_length(variable).or_else(|| domain.bisect())?;
        let low_first = if self.exhaustive
            || self.random.random_ratio(3, 4) && !self.pruner.relaxation.point.is_empty()
        {
            low.contains(self.tape.bits(variable))
        } else {
            self.random.random()
        };
        Some(if low_first { smallvec![low, high] } else { smallvec![high, low] })
    }

    /// `None` where halving the length would take too long to reach the small magnitudes.
    fn halves_by_length(&self, variable: Term) -> Option<(Domain, Domain)> {
        let domain = &self.propagator.domains[variable];
        let Domain::Float(set) = domain else { return None };
        let (low, high) = modest_bounds(set)?;
        let magnitude = high.max(-low);
        let spans_decades = low * high > 0.0 && high - low > 0.99 * magnitude;
        if self.splits[variable] >= if spans_decades { 2 } else { 12 }
            && high - low > 0.9 * magnitude
        {
            return None;
        }
        let [below, above] = around(set, Float::from_bits(set.format(), middle(domain)));
        let rest =
            set.meet(&FloatSet::from_ordinals(set.format(), below.max()?.ordinal() + 1, i128::MAX));
        (!above.is_empty()).then(|| (below.into(), rest.into()))
    }
}

/// The float that has as many members below it as above, then those below, then those above with NaN.
fn by_middle_float(set: &FloatSet) -> Alternatives {
    let middle = set.middle().expect("the set is not empty");
    [FloatSet::singleton(middle)]
        .into_iter()
        .chain(around(set, middle))
        .filter(|part| !part.is_empty())
        .map(Domain::from)
        .collect()
}
