//! Checking a guess, and making the next one.
//!
//! Suppose that all states before some state lie within the guess. Then that state is the end of one
//! of the steps that were analysed from the guess. Its variables lie within their ranges there, within
//! what subdivision leaves of those, and within the bounds of their recurrence. If that much lies
//! within the guess, then by induction it holds every state.

use std::rc::Rc;

use floatproof_float::Format;
use floatproof_program::Type;
use floatproof_range::{FloatSet, Interval, Piece};

use crate::algebra::facts::Orbit;
use crate::algebra::interval::IntervalExt;
use crate::algebra::system::Allowance;
use crate::domains::AbstractEnv;
use crate::graph::{Graph, NodeId};
use crate::induction::pieces::Problem;
use crate::induction::step::{Dynamics, Step};
use crate::induction::subdivide::farthest;
use crate::relations::evaluate::real_numbers;
use crate::relations::squares::{normalisation, squared_norm};
use crate::sets::set::Set;

/// By how much of itself an end moves on, each time that it has failed. Then it is given up.
const MARGINS: [f64; 10] = [0.001, 0.004, 0.02, 0.1, 0.5, 2.0, 30.0, 1e3, 1e6, 1e12];
/// The failures after which a variable goes to the bounds of its recurrence, if it is linear and
/// if it is not. Until then, a tighter box may yet be found.
const LINEAR_PATIENCE: u32 = 2;
const PATIENCE: u32 = 9;
/// The failures after which an integer is given up.
const INTEGER_PATIENCE: u32 = 2;
/// The cuts for one end of one variable in one step, if it is linear and if it is not.
const LINEAR_CUTS: usize = 12;
const CUTS: usize = 80;
const MOST_ROUNDS: u32 = 32;

/// What is assumed or known of all states.
#[derive(Clone, Debug)]
pub(crate) struct Bounds {
    pub sets: Vec<Set>,
    /// Some floats that are finite, with the sum of their squares.
    pub norms: Vec<(Vec<usize>, Interval)>,
}

/// What holds in every state.
#[derive(Clone)]
pub(crate) struct Invariant {
    pub bounds: Bounds,
    pub orbit: Rc<Orbit>,
}

pub(crate) enum Outcome {
    Holds(Invariant),
    /// There is a new guess.
    Grown,
    GivenUp,
}

/// How often the guess for something has failed.
#[derive(Clone, Copy, Default)]
struct Failures {
    all: u32,
    /// At its lower end and at its upper end.
    ends: [usize; 2],
}

pub(crate) struct Search {
    /// It holds no state at first.
    pub guess: Bounds,
    /// What is known to hold all states.
    ceiling: Vec<Set>,
    failures: Vec<Failures>,
    /// Each vector whose norm has been guessed.
    vectors: Vec<(Vec<usize>, Failures)>,
    rounds: u32,
    /// For the recurrence and for subdivision, so that neither starves the other.
    allowances: [Allowance; 2],
}

impl Bounds {
    pub fn is_empty(&self) -> bool {
        self.sets.iter().any(Set::is_empty)
    }

    /// Notes the norms of variables that have these nodes, as far as those are new.
    pub fn note_norms(&self, graph: &mut Graph, nodes: &[NodeId], first_new: NodeId) {
        for (members, total) in &self.norms {
            let mut nodes: Vec<NodeId> = members.iter().map(|&it| nodes[it]).collect();
            nodes.sort_unstable();
            if nodes[0] >= first_new && nodes.is_sorted_by(|a, b| a < b) && graph.are_leaves(&nodes)
            {
                graph.facts.norms.push((nodes, *total));
            }
        }
    }
}

impl Invariant {
    /// Notes the relations of variables that have these nodes, as far as those are new.
    pub fn note(&self, graph: &mut Graph, nodes: &[NodeId], first_new: NodeId) {
        self.bounds.note_norms(graph, nodes, first_new);
        let variables = nodes.iter().copied().zip(0..).filter(|&(node, variable)| {
            let is_float = matches!(self.bounds.sets[variable], Set::Float(_));
            is_float && node >= first_new && graph.are_leaves(&[node])
        });
        let variables = variables.collect();
        graph.facts.orbits.push((variables, self.orbit.clone()));
    }
}

impl Search {
    /// It spends about `steps` at most, besides the analysis of the code.
    pub fn new(ceiling: Vec<Set>, steps: u64) -> Self {
        let sets = ceiling.iter().map(|it| Set::empty(it.ty())).collect();
        Self {
            guess: Bounds { sets, norms: Vec::new() },
            failures: vec![Failures::default(); ceiling.len()],
            ceiling,
            vectors: Vec::new(),
            rounds: 0,
            allowances: [steps, steps / 3].map(Allowance::of_steps),
        }
    }

    /// Checks the guess against all the steps that start from it, and those that start from nothing.
    /// The nodes that `fixed` knows have one value in all of them.
    pub fn check(&mut self, graph: &mut Graph, steps: &[Step], fixed: &AbstractEnv) -> Outcome {
        let spent =
            |allowances: [Allowance; 2]| allowances.map(Allowance::spent_steps).iter().sum::<u64>();
        let before = spent(self.allowances);
        let outcome = self.round(graph, steps, fixed);
        graph.steps += spent(self.allowances) - before;
        self.rounds += 1;
        match outcome {
            Outcome::Grown if self.rounds >= MOST_ROUNDS => Outcome::GivenUp,
            _ => outcome,
        }
    }

    fn round(&mut self, graph: &mut Graph, steps: &[Step], fixed: &AbstractEnv) -> Outcome {
        let variables = 0..self.ceiling.len();
        let mut next = Vec::from_iter(variables.clone().map(|it| self.reached(graph, steps, it)));
        if self.guess.is_empty() && !next.iter().any(Set::is_empty) {
            self.guess.sets.iter_mut().zip(&next).for_each(|(own, new)| *own = own.join(new));
            return Outcome::Grown;
        }
        let dynamics = Dynamics::of(graph, steps);
        let is_linear =
            Vec::from_iter(variables.clone().map(|it| dynamics.is_linear(graph, steps, it)));
        let patience = |it: usize| if is_linear[it] { LINEAR_PATIENCE } else { PATIENCE };
        let mut wanted = self.failing_floats(&next);
        wanted.retain(|&(it, _)| self.failures[it].all >= patience(it));
        let guess = Vec::from_iter(self.guess.sets.iter().map(real_numbers));
        let problem = Problem { graph, steps, dynamics: &dynamics, fixed, guess: &guess };
        let solved = problem.solve(&wanted, &mut self.allowances[0]);
        for (set, bound) in next.iter_mut().zip(&solved) {
            if let (Set::Float(set), Some(bound)) = (set, bound) {
                *set = set.meet(&floats_in(set.format(), *bound));
            }
        }
        let norms = self.norms(graph, steps);
        for (variable, _) in self.failing_floats(&next) {
            let failures = self.failures[variable].all;
            if solved[variable].is_none()
                && failures <= PATIENCE
                && (!is_linear[variable] || failures >= LINEAR_PATIENCE)
            {
                let cuts = if is_linear[variable] { LINEAR_CUTS } else { CUTS };
                next[variable] = self.subdivided(graph, steps, variable, cuts);
            }
        }

        let holds = |(own, new): (&Set, &Set)| own.includes(new);
        let mut norms_hold = self.guess.norms.iter().zip(&norms);
        let has_failed = !self.guess.sets.iter().zip(&next).all(holds)
            || !norms_hold.all(|((_, own), new)| new.is_some_and(|new| own.includes(new)));
        let proved = self
            .guess
            .norms
            .iter()
            .zip(&norms)
            .filter_map(|(it, new)| Some((it.0.clone(), (*new)?)));
        let bounds = Bounds { norms: proved.collect(), sets: next };
        self.grow(&bounds.sets, &solved, &norms);
        if self.find_vectors(graph, steps) || has_failed {
            return Outcome::Grown;
        }
        let orbit = Orbit {
            recurrence: dynamics.recurrence,
            bounds: bounds.sets.iter().map(real_numbers).collect(),
        };
        Outcome::Holds(Invariant { bounds, orbit: Rc::new(orbit) })
    }

    /// The values that the steps give a variable. One that a step keeps was given earlier.
    fn reached(&self, graph: &Graph, steps: &[Step], variable: usize) -> Set {
        let changing = steps.iter().filter(|step| !step.keeps(variable));
        let sets = changing.map(|step| step.env.set(graph, step.after[variable]));
        let ceiling = &self.ceiling[variable];
        sets.fold(Set::empty(ceiling.ty()), |all, it| all.join(it)).meet(ceiling)
    }

    fn failing_floats(&self, next: &[Set]) -> Vec<(usize, Format)> {
        let failing =
            next.iter().enumerate().filter(|&(it, set)| !self.guess.sets[it].includes(set));
        let format = |set: &Set| if let Type::Float(it) = set.ty() { Some(it) } else { None };
        failing.filter_map(|(it, set)| Some((it, format(set)?))).collect()
    }

    /// As [`Search::reached`], with the parts beyond the guess cut down by subdivision.
    fn subdivided(
        &mut self,
        graph: &mut Graph,
        steps: &[Step],
        variable: usize,
        cuts: usize,
    ) -> Set {
        let reached = *self.reached(graph, steps, variable).float();
        let Some(((low, high), (least, greatest))) =
            self.guess.sets[variable].float().bounds().zip(reached.bounds())
        else {
            return reached.into();
        };
        let mut ends = [low, high];
        for step in steps.iter().filter(|step| !step.keeps(variable)) {
            for (upwards, extreme) in [(false, least), (true, greatest)] {
                let end = &mut ends[usize::from(upwards)];
                let beyond = if upwards { FloatSet::above(*end) } else { FloatSet::below(*end) };
                if beyond.contains(extreme) {
                    let side = (step.after[variable], upwards, *end);
                    *end = farthest(graph, &step.env, side, cuts, &mut self.allowances[1]);
                }
            }
        }
        let within = FloatSet::at_least(ends[0]).meet(&FloatSet::at_most(ends[1]));
        reached.meet(&within).join(&reached.only(&[Piece::Nan])).into()
    }

    /// For each guessed norm, what the steps give it; `None` if a member may not be finite.
    fn norms(&self, graph: &Graph, steps: &[Step]) -> Vec<Option<Interval>> {
        self.guess
            .norms
            .iter()
            .map(|(members, _)| norm_after(graph, steps.iter(), members))
            .collect()
    }

    /// Adds the norms of vectors that some step normalises, and tells whether there are new ones.
    fn find_vectors(&mut self, graph: &Graph, steps: &[Step]) -> bool {
        let known = self.vectors.len();
        for step in steps.iter().filter(|step| step.before.is_some()) {
            let scalings =
                Vec::from_iter(step.after.iter().map(|&it| normalisation(graph, &step.env, it)));
            for scaling in scalings.iter().filter(|it| it.is_some()) {
                let members =
                    Vec::from_iter((0..scalings.len()).filter(|&it| scalings[it] == *scaling));
                let is_within = |other: &Vec<usize>| members.iter().all(|it| other.contains(it));
                if members.len() < 2 || self.vectors.iter().any(|(other, _)| is_within(other)) {
                    continue;
                }
                // The other steps may be far off for lack of this very norm.
                let starts = steps.iter().filter(|it| it.before.is_none());
                self.guess.norms.retain(|(other, _)| !other.iter().all(|it| members.contains(it)));
                self.guess
                    .norms
                    .extend(norm_after(graph, starts, &members).map(|it| (members.clone(), it)));
                self.vectors.push((members, Failures::default()));
            }
        }
        self.vectors.len() > known
    }

    /// Widens the guess wherever it does not hold what is reached from it.
    fn grow(&mut self, next: &[Set], solved: &[Option<Interval>], norms: &[Option<Interval>]) {
        let mut radii = vec![None; next.len()];
        for ((members, old), new) in std::mem::take(&mut self.guess.norms).into_iter().zip(norms) {
            let failures = self.vectors.iter_mut().find(|(it, _)| *it == members);
            let Some(((_, failures), new)) = failures.zip(*new) else { continue };
            let total = widened(old, new, failures, f64::INFINITY);
            members.iter().for_each(|&it| radii[it] = Some(Interval::within(new.sqrt().high)));
            self.guess.norms.push((members, total));
        }
        for (variable, new) in next.iter().enumerate() {
            let (old, failures) = (&self.guess.sets[variable], &mut self.failures[variable]);
            if old.includes(new) {
                continue;
            }
            let mut grown = old.join(new);
            if let (Set::Float(old), Set::Float(all)) = (old, &mut grown) {
                let format = all.format();
                let ends = [old, &*all].map(|it| Interval::of_floats(&it.finite_part()));
                if let [old, Some(new)] = ends {
                    let aim = solved[variable].or(radii[variable]).map_or(new, |it| it.hull(new));
                    let absorbing = 2f64.powi(format.precision() as i32 + 1);
                    *all = all.join(&floats_in(
                        format,
                        widened(old.unwrap_or(aim), aim, failures, absorbing),
                    ));
                }
            } else if failures.all >= INTEGER_PATIENCE {
                grown = Set::any(new.ty());
            }
            failures.all += 1;
            self.guess.sets[variable] = grown.meet(&self.ceiling[variable]);
        }
    }
}

fn floats_in(format: Format, Interval { low, high }: Interval) -> FloatSet {
    FloatSet::from_f64_bounds(format, low, high).finite_part()
}

/// Holds the sum of the squares of some variables after each step that changes one.
fn norm_after<'s>(
    graph: &Graph,
    steps: impl Iterator<Item = &'s Step>,
    members: &[usize],
) -> Option<Interval> {
    let changing = steps.filter(|step| !members.iter().all(|&it| step.keeps(it)));
    let totals = changing.map(|step| {
        squared_norm(graph, &step.env, &Vec::from_iter(members.iter().map(|&it| step.after[it])))
    });
    totals.collect::<Option<Vec<_>>>()?.into_iter().reduce(Interval::hull)
}

/// Holds both, with a margin at each end that has moved. No margin takes an end past zero. A sum
/// stops growing at `absorbing` times its increment, so an end rests there once.
fn widened(old: Interval, new: Interval, failures: &mut Failures, absorbing: f64) -> Interval {
    let upper = |old: f64, new: f64, count: &mut usize| {
        if new <= old {
            return old;
        }
        *count += 1;
        let Some(margin) = MARGINS.get(*count - 1) else { return f64::INFINITY };
        let rest = absorbing * (new - old).log2().ceil().exp2();
        match new * (1.0 + margin) {
            _ if new <= 0.0 => new / (1.0 + margin),
            far if new < rest => far.min(rest),
            far => far,
        }
    };
    let [low, high] = &mut failures.ends;
    Interval::new(-upper(-old.low, -new.low, low), upper(old.high, new.high, high))
}
