//! The laws that every listed domain obeys, tested on random programs over a small format.
//!
//! Each program is run abstractly and on some concrete inputs. A concrete run is itself an
//! environment, with one value for each node, so soundness is a case of inclusion.

use std::collections::BTreeMap;

use floatproof_float::{BinaryOp, Float, Format, MathFunction, MathLibrary, Rounding};
use floatproof_program::{Constant, Kinds, Rules, Signedness, Type};
use floatproof_range::{FloatSet, Interval, Relation};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use crate::algebra::interval::sum;
use crate::domains::AbstractEnv;
use crate::domains::correspondence::{Link, Links, LoopLeaves, Matching};
use crate::domains::domain::Domain;
use crate::graph::{Definition, Expression, Graph, NodeId};
use crate::operators::operator::Operator;
use crate::relations::expand::rewriting;
use crate::relations::squares::squared_norm;
use crate::sets::set::Set;
use crate::sets::widen::{Thresholds, Widening};

const PROGRAMS: u64 = 1_500;
const RUNS: usize = 24;
const VARIABLES: usize = 3;
/// Widening must end within this many iterations.
const MOST_ITERATIONS: u32 = 40;

#[derive(Clone, Copy)]
enum Operand {
    Variable(usize),
    Number(Float),
}

#[derive(Clone, Copy)]
enum Statement {
    Assign(usize, Operator, [Operand; 2]),
    /// Keeps the runs in which the operands compare so.
    Assume(Relation, [Operand; 2]),
    /// The same for their difference and a number.
    AssumeDifference(Relation, [Operand; 2], Float),
}

/// The value of each float node that a concrete run has computed, constants aside.
type Run = BTreeMap<NodeId, Float>;

/// An abstract state, and some of the runs that it stands for.
#[derive(Clone)]
struct Sample {
    env: AbstractEnv,
    variables: [NodeId; VARIABLES],
    runs: Vec<Run>,
}

struct Laws<D> {
    domain: fn(&AbstractEnv) -> &D,
    graph: Graph,
    random: Xoshiro256PlusPlus,
    format: Format,
}

/// Tests the domain that `domain` picks from an environment.
pub(super) fn check<D: Domain>(domain: fn(&AbstractEnv) -> &D) {
    let mut kept = [0; 2];
    for seed in 0..PROGRAMS {
        let rounding =
            if seed % 2 == 0 { Rounding::NearestEven } else { Rounding::ALL[seed as usize % 5] };
        let mut laws = Laws {
            domain,
            graph: Graph::new(
                &Rules { rounding, ..Rules::default() },
                MathLibrary::Glibc,
                1 + (seed / 2 % 2) as u8,
            ),
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
            format: Format::new(4, 4).unwrap(),
        };
        let (inputs, prefix) = (laws.inputs(), laws.statements());
        let Some(start) = laws.execute(inputs, &prefix) else { continue };
        laws.check_renaming(&start);
        let results = [laws.check_join(&start), laws.check_loop(&start)];
        for (count, result) in kept.iter_mut().zip(results) {
            *count += usize::from(result.is_some_and(|it| !laws.describe(&it.env).is_empty()));
        }
    }
    // Top obeys every law, so the programs must give the domain something to say.
    assert!(
        size_of::<D>() == 0 || kept.iter().all(|&count| count >= 10),
        "too few constraints: {kept:?}"
    );
}

/// Random programs, and running them.
impl<D: Domain> Laws<D> {
    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        *items.choose(&mut self.random).unwrap()
    }

    fn member(&mut self, set: &FloatSet) -> Float {
        set.nth(self.random.random_range(0..set.count())).unwrap()
    }

    fn inputs(&mut self) -> Sample {
        let (mut env, mut runs) = (AbstractEnv::default(), vec![Run::new(); RUNS]);
        let finite = FloatSet::finite(self.format);
        let variables = [(); VARIABLES].map(|()| {
            let ends = [(); 2].map(|()| FloatSet::singleton(self.member(&finite)));
            let (low, high) = ends[0].join(&ends[1]).bounds().unwrap();
            let small = FloatSet::from_f64_bounds(self.format, -8.0, 8.0);
            let set = self.pick(&[
                FloatSet::between(low, high),
                small,
                small,
                finite,
                FloatSet::full(self.format),
            ]);
            let node = env.leaf(&mut self.graph, set.into());
            if set.as_singleton().is_none() {
                runs.iter_mut().for_each(|run| _ = run.insert(node, self.member(&set)));
            }
            node
        });
        Sample { env, variables, runs }
    }

    fn statements(&mut self) -> Vec<Statement> {
        (0..self.random.random_range(1..5)).map(|_| self.statement()).collect()
    }

    fn statement(&mut self) -> Statement {
        use MathFunction::{Fabs, Floor, Sqrt};
        let number = self.member(&FloatSet::from_f64_bounds(self.format, -4.0, 4.0));
        let [target, a, b] = [(); 3].map(|()| self.random.random_range(0..VARIABLES));
        let second =
            self.pick(&[Operand::Variable(b), Operand::Variable(b), Operand::Number(number)]);
        let operands = [Operand::Variable(a), second];
        let [less, equal, greater, unordered] = [(); 4].map(|()| self.random.random());
        let relation =
            self.pick(&[Relation::new(less, equal, greater, unordered), Relation::GREATER]);
        let binary = self.pick(&[BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul, BinaryOp::Div]);
        let unary = self.pick(&[
            Operator::Negate,
            Operator::Math(Fabs),
            Operator::Math(Floor),
            Operator::Math(Sqrt),
        ]);
        match self.random.random_range(0..8) {
            0 | 1 => Statement::Assume(relation, operands),
            2 => Statement::AssumeDifference(relation, operands, number),
            3 => Statement::Assign(target, unary, operands),
            _ => Statement::Assign(target, Operator::Float(binary), operands),
        }
    }

    fn value(&self, run: &Run, node: NodeId) -> Float {
        match self.graph.nodes[node].definition {
            Definition::Constant(set) => self.graph.set(set).float().as_singleton().unwrap(),
            _ => run[&node],
        }
    }

    /// `None` if no run is left, concrete or abstract.
    fn execute(&mut self, mut sample: Sample, statements: &[Statement]) -> Option<Sample> {
        for &statement in statements {
            let outcome = self.step(&mut sample, statement);
            assert!(outcome.is_some() || sample.runs.is_empty(), "a run is called infeasible");
            outcome?;
            self.check_sound(&sample);
        }
        Some(sample)
    }

    fn step(&mut self, sample: &mut Sample, statement: Statement) -> Option<()> {
        let variables = sample.variables;
        let mut node = |operand| match operand {
            Operand::Variable(index) => variables[index],
            Operand::Number(value) => self.graph.constant(Constant::Float(value)),
        };
        match statement {
            Statement::Assign(target, operator, operands) => {
                let operands = operands.map(node);
                sample.variables[target] = self.compute(sample, operator, operands)?;
                Some(())
            }
            Statement::Assume(relation, operands) => {
                let operands = operands.map(node);
                self.assume(sample, relation, operands)
            }
            Statement::AssumeDifference(relation, operands, number) => {
                let (number, operands) = (node(Operand::Number(number)), operands.map(node));
                let difference = self.compute(sample, Operator::Float(BinaryOp::Sub), operands)?;
                self.assume(sample, relation, [difference, number])
            }
        }
    }

    fn compute(
        &mut self,
        sample: &mut Sample,
        operator: Operator,
        operands: [NodeId; 2],
    ) -> Option<NodeId> {
        let arity = if matches!(operator, Operator::Float(_)) { 2 } else { 1 };
        let expression = Expression::new(operator, Type::Float(self.format), &operands[..arity]);
        let (node, effect) = sample.env.compute(&mut self.graph, expression, Kinds::NONE).ok()?;
        for run in &mut sample.runs {
            let [a, b] = operands.map(|operand| self.value(run, operand));
            let result = match operator {
                Operator::Float(op) => op.value(a, b, self.graph.rounding),
                Operator::Math(MathFunction::Fabs) => a.abs(),
                Operator::Math(MathFunction::Floor) => {
                    a.round_to_integral(Rounding::TowardNegative).0
                }
                Operator::Math(MathFunction::Sqrt) => a.sqrt(self.graph.rounding).0,
                _ => -a,
            };
            assert!(effect.all.float().contains(result), "{operator:?} of {a} and {b} is {result}");
            run.extend(self.graph.expression(node).map(|_| (node, result)));
        }
        Some(node)
    }

    fn assume(
        &mut self,
        sample: &mut Sample,
        relation: Relation,
        operands: [NodeId; 2],
    ) -> Option<()> {
        sample.runs.retain(|run| relation.intersects(self.compare(run, operands)));
        let test =
            Expression::new(Operator::Compare(relation, Signedness::Signed), Type::BOOL, &operands);
        let (node, _) = sample.env.compute(&mut self.graph, test, Kinds::NONE).ok()?;
        sample.env.assume(&mut self.graph, node, &Set::truth(true)).ok()?;
        // The runs hold only floats.
        sample.env.retain(&self.graph, |other| other != node);
        Some(())
    }

    fn compare(&self, run: &Run, [left, right]: [NodeId; 2]) -> Relation {
        Relation::of(self.value(run, left).compare(self.value(run, right)))
    }

    /// The environment in which each of these nodes has a set, and nothing else is known.
    fn env_of(&mut self, sets: impl Iterator<Item = (NodeId, FloatSet)>) -> AbstractEnv {
        let mut env = AbstractEnv::default();
        sets.for_each(|(node, set)| env.ranges.put(&mut self.graph, node, set.into()));
        env
    }

    fn point(&mut self, run: &Run) -> AbstractEnv {
        self.env_of(run.iter().map(|(&node, &value)| (node, FloatSet::singleton(value))))
    }
}

/// The laws.
impl<D: Domain> Laws<D> {
    fn includes(
        &self,
        own: &AbstractEnv,
        other: &AbstractEnv,
        image: impl Fn(NodeId) -> NodeId,
    ) -> bool {
        (self.domain)(own).includes((self.domain)(other), &self.graph, other, &image)
    }

    fn describe(&self, env: &AbstractEnv) -> Vec<String> {
        (self.domain)(env).describe(&self.graph, &|node| Some(format!("n{}", node.0)))
    }

    /// A state includes itself and each of its runs, and every answer is true of them.
    fn check_sound(&mut self, Sample { env, variables, runs }: &Sample) {
        assert!(
            self.includes(env, env, |node| node),
            "{:?} does not include itself",
            self.describe(env)
        );
        assert!(self.includes(&AbstractEnv::default(), env, |node| node), "the default is not top");
        for run in runs {
            let point = self.point(run);
            assert!(
                self.includes(env, &point, |node| node),
                "{:?} fails in {run:?}",
                self.describe(env)
            );
        }
        let (domain, graph) = ((self.domain)(env), &self.graph);
        for &node in variables {
            let mut relations = Default::default();
            domain.neighbours(graph, env, node, &mut relations);
            relations.extend(variables.map(|other| {
                (domain.order(graph, env, [node, other], graph.order_depth, Relation::ANY), other)
            }));
            let form = domain.linear_form(graph, env, node);
            for run in runs {
                for &(relation, other) in &relations {
                    assert!(
                        relation.intersects(self.compare(run, [node, other])),
                        "{node:?}, {other:?} in {run:?}"
                    );
                }
                let real = |node| Interval::point(self.value(run, node).to_f64());
                if let Some(form) = form.as_ref().filter(|_| self.value(run, node).is_finite()) {
                    let sum = form
                        .terms
                        .iter()
                        .fold(form.error, |sum, &(weight, term)| sum + weight * real(term));
                    assert!(sum.meet(real(node)).is_some(), "the form of {node:?} in {run:?}");
                }
            }
        }
    }

    /// Renaming keeps the meaning, forgetting loses only constraints, and what prints is a constraint.
    fn check_renaming(&mut self, Sample { env, variables, runs }: &Sample) {
        let nodes = env.ranges.entries().iter().rev();
        let fresh: BTreeMap<NodeId, NodeId> =
            nodes.map(|&(node, _)| (node, self.graph.add(Definition::Leaf))).collect();
        let image = |node| fresh.get(&node).copied().unwrap_or(node);
        let mut renamed = env.clone();
        renamed.rename(&|node| Some(image(node)));
        assert_eq!(self.describe(&renamed).len(), self.describe(env).len());
        for run in runs {
            let point =
                self.point(&run.iter().map(|(&node, &value)| (image(node), value)).collect());
            assert!(self.includes(&renamed, &point, |node| node), "renaming changes the meaning");
        }
        let any = FloatSet::any_bits(self.format);
        let top = self.env_of(fresh.values().map(|&node| (node, any)));
        assert_eq!(self.includes(&renamed, &top, |node| node), self.describe(&renamed).is_empty());

        let mut rest = env.clone();
        rest.retain(&self.graph, |node| node != variables[0]);
        assert!(self.includes(&rest, env, |node| node), "forgetting adds a constraint");
        rest.retain(&self.graph, |_| false);
        assert_eq!(self.describe(&rest), [""; 0], "a constraint outlives its nodes");
    }

    /// The result includes both sides and their runs.
    fn join(
        &mut self,
        left: &Sample,
        right: &Sample,
        leaves: LoopLeaves,
        widening: Option<Widening>,
    ) -> Sample {
        let mut links = Links::new(leaves);
        let variables = std::array::from_fn(|index| {
            links.pair(&mut self.graph, left.variables[index], right.variables[index])
        });
        let env = left.env.join_or_widen(&right.env, &mut self.graph, &links, widening);
        let mut runs = Vec::new();
        let sides: [fn(&Link) -> NodeId; 2] = [|link| link.left, |link| link.right];
        for (sample, side) in [left, right].into_iter().zip(sides) {
            let image =
                |node| links.made.iter().find(|link| link.joined == node).map_or(node, side);
            assert!(
                self.includes(&env, &sample.env, image),
                "{:?} is no upper bound",
                self.describe(&env)
            );
            for run in sample.runs.iter().rev().take(RUNS / 2) {
                let nodes = env.ranges.entries().iter();
                runs.push(nodes.map(|&(node, _)| (node, self.value(run, image(node)))).collect());
            }
        }
        let joined = Sample { env, variables, runs };
        self.check_sound(&joined);
        joined
    }

    fn check_join(&mut self, start: &Sample) -> Option<Sample> {
        let [left, right] = [(); 2].map(|()| {
            let branch = self.statements();
            self.execute(start.clone(), &branch)
        });
        let (left, right, thresholds) = (left?, right?, Thresholds::default());
        // Loops seldom keep a relation until they are widened, so that is tried here too.
        for iteration in [1, Widening::NO_THRESHOLDS] {
            let widening = Widening { thresholds: &thresholds, iteration };
            self.join(&left, &right, LoopLeaves::NONE, Some(widening));
        }
        let (joined, rest) = (self.join(&left, &right, LoopLeaves::NONE, None), self.statements());
        self.execute(joined.clone(), &rest);
        Some(joined)
    }

    /// Widening ends, and where inclusion says that it has, the runs of one more iteration agree.
    fn check_loop(&mut self, start: &Sample) -> Option<Sample> {
        let (body, thresholds) = (self.statements(), Thresholds::default());
        let (mut iterate, mut leaves) = (start.clone(), LoopLeaves::NONE);
        for iteration in 0..MOST_ITERATIONS {
            let next = self.execute(iterate.clone(), &body)?;
            let mut matching = Matching::new(leaves);
            let mut pairs = iterate.variables.into_iter().zip(next.variables);
            if pairs.all(|(own, other)| matching.pair(&self.graph, own, other)) {
                let image = |node| matching.image(node);
                if self.includes(&iterate.env, &next.env, image) {
                    for run in &next.runs {
                        let point = self.point(run);
                        assert!(self.includes(&iterate.env, &point, image), "inclusion is wrong");
                    }
                }
                if iterate.env.includes(&next.env, &self.graph, &image) {
                    return Some(iterate);
                }
            }
            let widening =
                (iteration > 0).then_some(Widening { thresholds: &thresholds, iteration });
            let earlier = std::mem::replace(&mut leaves, LoopLeaves::of_next_join(&self.graph));
            iterate = self.join(&iterate, &next, earlier, widening);
        }
        panic!("widening does not end: {:?}", self.describe(&iterate.env));
    }
}

/// The shapes that random programs seldom have.
impl<D: Domain> Laws<D> {
    fn binary(
        &mut self,
        sample: &mut Sample,
        op: BinaryOp,
        a: NodeId,
        b: NodeId,
    ) -> Option<NodeId> {
        self.compute(sample, Operator::Float(op), [a, b])
    }

    /// A step from the first variable towards the second, and the product of the two distances.
    fn interpolate(&mut self, sample: &mut Sample) -> Option<()> {
        use BinaryOp::{Add, Div, Mul, Sub};
        let [from, to, _] = sample.variables;
        let (op, (low, high)) = self.pick(&[
            (Mul, (0.0, 0.875)),
            (Mul, (0.75, 0.9375)),
            (Mul, (0.875, 1.0)),
            (Mul, (1.0, 1.125)),
            (Div, (1.0, 1.125)),
            (Div, (1.25, 3.0)),
        ]);
        let set = FloatSet::from_f64_bounds(self.format, low, high);
        let weight = sample.env.leaf(&mut self.graph, set.into());
        sample.runs.iter_mut().for_each(|run| _ = run.insert(weight, self.member(&set)));
        let (sum, ends) = self.pick(&[(Add, [to, from]), (Sub, [from, to])]);
        let before = self.binary(sample, Sub, ends[0], ends[1])?;
        let step = self.binary(sample, op, before, weight)?;
        let moved = self.binary(sample, sum, from, step)?;
        let ends = ends.map(|it| if it == from { moved } else { it });
        let after = self.binary(sample, Sub, ends[0], ends[1])?;
        self.binary(sample, Mul, before, after).map(drop)
    }

    /// The first two variables, scaled by a function of their norm. Tells whether theirs is bounded.
    fn normalise(&mut self, sample: &mut Sample) -> Option<bool> {
        use BinaryOp::{Add, Div, Mul, Sub};
        let [x, y, _] = sample.variables;
        let squares = [self.binary(sample, Mul, x, x)?, self.binary(sample, Mul, y, y)?];
        let total = self.binary(sample, Add, squares[0], squares[1])?;
        let one = self.graph.constant(Constant::Float(Float::one(self.format)));
        let root = self.compute(sample, Operator::Math(MathFunction::Sqrt), [total; 2])?;
        let (op, factor) = match self.random.random_range(0..3) {
            0 => (Div, root),
            1 => (Mul, self.binary(sample, Div, one, root)?),
            _ => (Mul, self.binary(sample, Sub, one, total)?),
        };
        let scaled = [self.binary(sample, op, x, factor)?, self.binary(sample, op, y, factor)?];
        let norm = squared_norm(&self.graph, &sample.env, &scaled)?;
        for run in &sample.runs {
            let exact =
                sum(scaled.map(|it| Interval::point(self.value(run, it).to_f64()).power(2)));
            assert!(exact.meet(norm).is_some(), "{exact:?} is outside {norm:?} in {run:?}");
        }
        Some(norm.high < 8.0)
    }

    fn check_rewritings(&self, Sample { env, runs, .. }: &Sample) {
        for &(node, _) in env.ranges.entries() {
            let Some(own) = rewriting(&self.graph, env, node) else { continue };
            for run in runs {
                let real = |node| Interval::point(self.value(run, node).to_f64());
                let value = own.value.evaluate(real) + Interval::new(-own.error, own.error);
                assert!(value.meet(real(node).power(own.power)).is_some(), "{node:?} in {run:?}");
            }
        }
    }
}

#[test]
fn interpolation_norms_and_polynomials_hold_in_every_run() {
    let mut bounded = 0;
    for seed in 0..PROGRAMS {
        let rules = Rules { rounding: Rounding::ALL[seed as usize % 5], ..Rules::default() };
        let mut laws = Laws {
            domain: |env| &env.ranges,
            graph: Graph::new(&rules, MathLibrary::Glibc, 2),
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
            format: Format::new(4, 4).unwrap(),
        };
        laws.graph.relational = true;
        let (inputs, prefix) = (laws.inputs(), laws.statements());
        let Some(mut sample) = laws.execute(inputs, &prefix[..seed as usize % 2]) else { continue };
        let is_feasible = laws.interpolate(&mut sample).is_some();
        assert!(is_feasible || sample.runs.is_empty(), "a run is called infeasible");
        bounded += usize::from(laws.normalise(&mut sample) == Some(true));
        laws.check_rewritings(&sample);
    }
    assert!(bounded >= 10, "only {bounded} norms are bounded");
}
