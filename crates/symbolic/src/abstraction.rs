//! Cut-point abstractions of a hard query, which may be unsatisfiable on their own.
//!
//! An abstraction replaces some terms by variables, keeps only their ranges on the path, and drops
//! the conditions that it can no longer state. Any model of the query gives one of the abstraction,
//! so an unsatisfiable abstraction refutes the query. Its models mean nothing.

use std::collections::{BTreeMap, VecDeque};

use floatproof_solver::{Shape, Sort, Term, Terms};
use rustc_hash::FxHashMap;

use crate::executor::Executor;
use crate::sets;

/// Which terms an abstraction replaces.
#[derive(Clone, Copy)]
enum Cut {
    /// Those this many operations before the goal: the reason is often local.
    BeforeGoal(u32),
    /// Those this many operations after the inputs, which are often the better ones to split.
    AfterInputs(u32),
}

const CUTS: [Cut; 4] =
    [Cut::BeforeGoal(3), Cut::BeforeGoal(6), Cut::BeforeGoal(12), Cut::AfterInputs(1)];
/// A condition is kept if it takes at most this many operations beyond the abstraction.
const CONDITION_OPERATIONS: u32 = 3;
/// A larger abstraction is no easier than the query.
const MOST_TERMS: usize = 400;

/// The abstractions with one cut, the weakest last. One is tried only after those behind it have
/// proved satisfiable.
pub(crate) type Refinements = Vec<Vec<Term>>;

/// The variable that stands for each term. Reusing it lets paths share the answers about
/// abstractions.
#[derive(Default)]
pub(crate) struct Abstractions(FxHashMap<Term, Term>);

/// 1 for a term that computes a number, and 0 for one that only tests, picks or signs numbers.
fn operations(terms: &Terms, term: Term) -> u32 {
    let free = matches!(terms.shape(term), Shape::Negated(_) | Shape::Magnitude(_));
    u32::from(!free && terms.sort(term) != Sort::Bool && !terms.operands(term).is_empty())
}

impl Abstractions {
    /// Abstractions of whether each of `goals`, the weakest first, can hold on the executor's path.
    pub fn of(
        &mut self,
        executor: &mut Executor,
        goals: &[Term],
        steps: &mut u64,
    ) -> Vec<Refinements> {
        let conditions = executor.state.conditions.clone();
        let others = executor.terms.reachable(&conditions);
        let mut by_cut = vec![Refinements::new(); CUTS.len()];
        for &goal in goals.iter().rev() {
            let (cone, mut known) = (executor.terms.reachable(&[goal]), Vec::new());
            for (cut, refinements) in CUTS.into_iter().zip(&mut by_cut) {
                *steps += 8 * (cone.len() + others.len()) as u64;
                let members = members(&executor.terms, goal, &cone, cut);
                let Some((mut abstraction, images)) = self.rebuild(executor, members) else {
                    continue;
                };
                let wanted = images[&goal];
                abstraction.extend(expressible_conditions(
                    &mut executor.terms,
                    &conditions,
                    &others,
                    images,
                ));
                abstraction.push(wanted);
                if !known.contains(&abstraction) {
                    known.push(abstraction.clone());
                    refinements.push(abstraction);
                }
            }
        }
        by_cut
    }

    /// The ranges of an abstraction's terms, and their images. `None` if it is no simpler than the
    /// query.
    fn rebuild(
        &mut self,
        executor: &mut Executor,
        members: BTreeMap<Term, bool>,
    ) -> Option<(Vec<Term>, FxHashMap<Term, Term>)> {
        if members.len() > MOST_TERMS {
            return None;
        }
        let (mut ranges, mut images, mut simpler) = (Vec::new(), FxHashMap::default(), false);
        for (term, kept) in members {
            let image = match rebuilt(&mut executor.terms, term, &images) {
                Some(image) if kept => image,
                _ => {
                    simpler = true;
                    let sort = executor.terms.sort(term);
                    *self.0.entry(term).or_insert_with(|| executor.terms.variable("cut", sort))
                }
            };
            images.insert(term, image);
            ranges.extend(range_of(executor, term, image));
        }
        simpler.then_some((ranges, images))
    }
}

/// The terms of an abstraction, each with whether it may keep its definition.
fn members(terms: &Terms, goal: Term, cone: &[Term], cut: Cut) -> BTreeMap<Term, bool> {
    let mut heights = FxHashMap::default();
    for &term in cone.iter().filter(|_| matches!(cut, Cut::AfterInputs(_))) {
        let below = terms.operands(term).iter().map(|operand| heights[operand]).max();
        heights.insert(term, below.unwrap_or(0) + operations(terms, term));
    }
    let (mut members, mut pending) = (BTreeMap::new(), VecDeque::from([(goal, 0)]));
    while let Some((term, depth)) = pending.pop_front() {
        if members.contains_key(&term) {
            continue;
        }
        let cost = operations(terms, term);
        let opened = match cut {
            Cut::BeforeGoal(most) => depth + cost <= most,
            Cut::AfterInputs(height) => cost == 0 || heights[&term] != height,
        };
        members.insert(term, opened || matches!(cut, Cut::BeforeGoal(_)));
        for &operand in terms.operands(term).iter().filter(|_| opened) {
            match cost {
                0 => pending.push_front((operand, depth)),
                _ => pending.push_back((operand, depth + 1)),
            }
        }
    }
    members
}

/// A term on the images of its operands, if they all have one.
fn rebuilt(terms: &mut Terms, term: Term, images: &FxHashMap<Term, Term>) -> Option<Term> {
    let image = |&it: &Term| images.get(&it).copied().or(terms.as_constant(it).map(|_| it));
    let operands: Vec<Term> = terms.operands(term).iter().map(image).collect::<Option<_>>()?;
    Some(if operands.is_empty() { term } else { terms.with_operands(term, &operands) })
}

/// That `image` is in the range which the path leaves to `term`.
fn range_of(executor: &mut Executor, term: Term, image: Term) -> Option<Term> {
    let Executor { terms, ranges, .. } = executor;
    let is_input = terms.name(image).is_some();
    match terms.sort(term) {
        _ if !is_input && operations(terms, term) == 0 => None,
        Sort::Float(_) => {
            let set = ranges.floats(terms, term);
            let set = if is_input { set } else { set.without_grain() };
            Some(sets::among_floats(terms, image, &set))
        }
        Sort::Bits(_) => {
            let set = ranges.integers(terms, term);
            Some(sets::among_integers(terms, image, &set))
        }
        Sort::Bool | Sort::Rounding => None,
    }
}

/// The conditions that need no variable outside an abstraction. `reached` holds all their terms, in
/// order.
fn expressible_conditions(
    terms: &mut Terms,
    conditions: &[Term],
    reached: &[Term],
    mut images: FxHashMap<Term, Term>,
) -> Vec<Term> {
    let mut beyond = FxHashMap::default();
    for &term in reached {
        let operands = terms.operands(term);
        let distance = operands.iter().filter_map(|operand| beyond.get(operand)).max();
        let distance = distance.unwrap_or(&0) + operations(terms, term);
        if !operands.is_empty()
            && !images.contains_key(&term)
            && distance <= CONDITION_OPERATIONS
            && let Some(image) = rebuilt(terms, term, &images)
        {
            images.insert(term, image);
            beyond.insert(term, distance);
        }
    }
    conditions.iter().filter_map(|condition| images.get(condition).copied()).collect()
}
