//! Refutes cycles of comparisons such as `x < y ≤ x`, which interval propagation would narrow by one float at a time.
//!
//! Known facts `a ≤ b` between numbers form a graph. All terms in a strongly connected component
//! are numerically equal, so no strict comparison and no disequality can hold between two of them.

use floatproof_float::{BinaryOp, Rounding};
use floatproof_range::monotone::{against_operand, sign};
use floatproof_range::{FloatSet, Relation as Cases};
use rustc_hash::FxHashMap;

use super::{Cause, Conflict, Propagator};
use crate::limits::Meter;
use crate::term::{Op, Relation, Term};
use crate::value::Sort;

/// A term, and for a bit-vector whether it is read as signed.
type Vertex = (Term, bool);

/// That one number is at most another, or less if `strict`.
pub(super) struct Fact<T> {
    pub low: T,
    pub high: T,
    pub strict: bool,
    pub cause: Cause,
}

#[derive(Default)]
struct Graph {
    numbers: FxHashMap<Vertex, usize>,
    vertices: Vec<Term>,
    edges: Vec<Fact<usize>>,
    unequal: Vec<(usize, usize, Cause)>,
}

impl Propagator<'_> {
    pub fn refute_cycles(&self, meter: &mut Meter) -> Result<(), Conflict> {
        self.graph(meter)
            .contradiction()
            .inspect(|_| meter.statistics.order_cycles += 1)
            .map_or(Ok(()), Err)
    }

    /// Each known `a ≤ b` between numbers.
    pub(super) fn order_facts(
        &self,
        meter: &mut Meter,
    ) -> impl Iterator<Item = Fact<Term>> + use<> {
        let Graph { vertices, edges, .. } = self.graph(meter);
        edges.into_iter().map(move |Fact { low, high, strict, cause }| Fact {
            low: vertices[low],
            high: vertices[high],
            strict,
            cause,
        })
    }

    fn graph(&self, meter: &mut Meter) -> Graph {
        let mut graph = Graph::default();
        self.problem.terms.all().for_each(|term| self.add_facts(term, &mut graph));
        meter.spend(3 * self.problem.terms.len() as u64 + 8 * graph.edges.len() as u64);
        graph
    }

    fn add_facts(&self, term: Term, graph: &mut Graph) {
        let terms = &self.problem.terms;
        let (op, args) = (terms.op(term), terms.args(term));
        let floats = |term: Term| self.domains[term].floats();
        let is_number =
            |&term: &Term| !matches!(terms.sort(term), Sort::Float(_)) || !floats(term).has_nan();
        if args.iter().all(is_number) && is_number(&term) {
            let cause = self.causes[term] | self.cause_of_operands(term);
            let mut relate =
                |a, cases, b, signed| graph.relate((a, signed), cases, (b, signed), cause);
            match (op, args, self.domains[term].truth()) {
                (Op::Compare(relation), &[a, b], Some(truth)) => {
                    relate(a, relation.cases(truth), b, false)
                }
                (Op::BitsLess { signed }, &[a, b], Some(truth)) => {
                    relate(a, Relation::Less.cases(truth), b, signed)
                }
                (Op::Same, &[a, b], Some(truth)) => match terms.sort(a) {
                    Sort::Float(_) if truth || !floats(a).has_zero() || !floats(b).has_zero() => {
                        relate(a, Relation::Equal.cases(truth), b, false)
                    }
                    Sort::Bits(_) => [false, true]
                        .into_iter()
                        .for_each(|signed| relate(a, Relation::Equal.cases(truth), b, signed)),
                    _ => {}
                },
                (Op::Convert, &[_, a], _) if terms.format(term).includes(terms.format(a)) => {
                    relate(term, Cases::EQUAL, a, false)
                }
                (Op::Abs, &[a], _) if !sign(floats(a)).intersects(Cases::LESS) => {
                    relate(a, Cases::EQUAL, term, false)
                }
                (Op::Abs, &[a], _) => relate(a, Cases::LESS | Cases::EQUAL, term, false),
                (Op::Ite, &[condition, a, b], _)
                    if let Some(truth) = self.domains[condition].truth() =>
                {
                    relate(term, Cases::EQUAL, if truth { a } else { b }, false);
                }
                (Op::RoundToIntegral, &[mode, a], _)
                    if let Some(mode) = terms.constant_mode(mode) =>
                {
                    relate(term, rounding_direction(mode, floats(a)), a, false)
                }
                (Op::Arithmetic(op), &[_, a, b], _) => {
                    let direction = |index| {
                        against_operand(op, [floats(a), floats(b)], index).unwrap_or(Cases::ANY)
                    };
                    relate(term, direction(0), a, false);
                    match op {
                        BinaryOp::Add | BinaryOp::Mul => relate(term, direction(1), b, false),
                        // With subnormals, a difference that is not NaN has exactly the sign of the comparison.
                        BinaryOp::Sub => relate(a, sign(floats(term)), b, false),
                        BinaryOp::Div => {}
                    }
                }
                _ => {}
            }
        }
    }
}

/// How the integer that a number rounds to can compare with it.
fn rounding_direction(mode: Rounding, a: &FloatSet) -> Cases {
    Cases::EQUAL
        | match mode {
            Rounding::TowardPositive => Cases::GREATER,
            Rounding::TowardNegative => Cases::LESS,
            Rounding::TowardZero => sign(a).swapped(),
            Rounding::NearestEven | Rounding::NearestAway => Cases::ANY,
        }
}

impl Graph {
    /// Records that two numbers compare in one of these ways.
    fn relate(&mut self, a: Vertex, cases: Cases, b: Vertex, cause: Cause) {
        let [less, equal, greater] =
            [Cases::LESS, Cases::EQUAL, Cases::GREATER].map(|case| cases.intersects(case));
        if less && equal && greater {
            return;
        }
        let [a, b] = [a, b].map(|vertex| {
            *self.numbers.entry(vertex).or_insert_with(|| {
                self.vertices.push(vertex.0);
                self.vertices.len() - 1
            })
        });
        self.edges.extend((!greater).then_some(Fact { low: a, high: b, strict: !equal, cause }));
        self.edges.extend((!less).then_some(Fact { low: b, high: a, strict: !equal, cause }));
        self.unequal.extend((!equal).then_some((a, b, cause)));
    }

    fn contradiction(mut self) -> Option<Conflict> {
        if self.unequal.is_empty() {
            return None;
        }
        let components = self.components();
        let &(vertex, _, cause) =
            self.unequal.iter().find(|&&(a, b, _)| components[a] == components[b])?;
        let inside = self.edges.iter().filter(|edge| {
            components[edge.low] == components[vertex]
                && components[edge.high] == components[vertex]
        });
        Some(inside.fold(cause, |cause, edge| cause | edge.cause))
    }

    /// A representative of each vertex's strongly connected component, by Kosaraju's two searches.
    fn components(&mut self) -> Vec<usize> {
        let count = self.numbers.len();
        self.edges.sort_unstable_by_key(|edge| edge.low);
        let mut next_edge: Vec<usize> =
            (0..count).map(|vertex| self.edges.partition_point(|edge| edge.low < vertex)).collect();
        let (mut seen, mut finished, mut stack) = (vec![false; count], Vec::new(), Vec::new());
        for root in 0..count {
            stack.extend((!std::mem::replace(&mut seen[root], true)).then_some(root));
            while let Some(&vertex) = stack.last() {
                match self.edges.get(next_edge[vertex]) {
                    Some(&Fact { low, high, .. }) if low == vertex => {
                        next_edge[vertex] += 1;
                        stack.extend((!std::mem::replace(&mut seen[high], true)).then_some(high));
                    }
                    _ => finished.extend(stack.pop()),
                }
            }
        }
        self.edges.sort_unstable_by_key(|edge| edge.high);
        let mut components = vec![usize::MAX; count];
        for &root in finished.iter().rev() {
            stack.push(root);
            while let Some(vertex) = stack.pop() {
                if components[vertex] == usize::MAX {
                    components[vertex] = root;
                    let incoming =
                        &self.edges[self.edges.partition_point(|edge| edge.high < vertex)..];
                    stack.extend(
                        incoming.iter().take_while(|edge| edge.high == vertex).map(|edge| edge.low),
                    );
                }
            }
        }
        components
    }
}
