//! The domain of gaps: one float exceeds another by at least some positive distance.
//!
//! Code often divides by the width of a window whose ends both move: a range that calibrates
//! itself, a bracket, or two limits that are kept apart. Order facts show that the width is not
//! zero, but only a gap shows that the quotient does not overflow.
//!
//! These are the constraints of difference-bound matrices (Miné, 2001), kept only for pairs that
//! the code subtracts. Instead of a closure there is a short search from both ends. A gap speaks of
//! real numbers: rounding enters through the error of each linear form, and sums round down.

use floatproof_float::BinaryOp;
use floatproof_range::monotone::sign;
use floatproof_range::{FloatSet, Interval, Relation};
use smallvec::{SmallVec, smallvec};

use crate::domains::correspondence::{Join, Link};
use crate::domains::domain::Domain;
use crate::domains::queries::Queries;
use crate::graph::{Expression, Graph, NodeId};
use crate::operators::operator::Operator;
use crate::sets::set::Set;
use crate::sets::widen::Widening;

/// The oldest gaps are forgotten beyond this many.
const MOST_GAPS: usize = 6;
/// The most nodes that a search finds from each end.
const MOST_BOUNDS: usize = 6;
/// Up to this iteration, widening halves a gap that has shrunk. Later it drops it.
const LAST_WITH_HALVING: u32 = 4;

/// Both nodes are finite, and `high - low >= least` over the reals.
#[derive(Clone, Copy, Debug)]
struct Gap {
    high: NodeId,
    low: NodeId,
    least: f64,
}

/// Finite nodes on one side of some node, each with a lower bound on its distance from that.
type Bounds = SmallVec<[(NodeId, f64); MOST_BOUNDS]>;

/// The oldest gap comes first.
#[derive(Clone, Debug, Default)]
pub(crate) struct GapDomain(Vec<Gap>);

impl GapDomain {
    fn stored(&self, high: NodeId, low: NodeId) -> Option<f64> {
        self.0.iter().find(|gap| (gap.high, gap.low) == (high, low)).map(|gap| gap.least)
    }

    fn store(&mut self, high: NodeId, low: NodeId, least: f64) {
        self.0.retain(|gap| (gap.high, gap.low) != (high, low));
        if self.0.len() == MOST_GAPS {
            self.0.remove(0);
        }
        self.0.push(Gap { high, low, least });
    }

    /// A positive lower bound on `high - low`, which also says that both are finite.
    fn least(&self, graph: &Graph, env: &impl Queries, high: NodeId, low: NodeId) -> Option<f64> {
        self.stored(high, low).or_else(|| {
            let by_ranges = (env.interval(graph, high)? - env.interval(graph, low)?).low;
            let (below, above) =
                (self.bounds(graph, env, high, true), self.bounds(graph, env, low, false));
            // If `high >= middle + a` and `middle >= low + b`, then `high - low >= a + b`.
            let by_middles = below.iter().filter_map(|&(middle, a)| {
                above.iter().find(|(other, _)| *other == middle).map(|&(_, b)| sum_down(a, b))
            });
            Some(by_middles.fold(by_ranges, f64::max)).filter(|&least| least > 0.0)
        })
    }

    /// The first few nodes that chains of steps lead to from the finite `start`, itself included.
    fn bounds(&self, graph: &Graph, env: &impl Queries, start: NodeId, down: bool) -> Bounds {
        let mut found: Bounds = smallvec![(start, 0.0)];
        for next in 0..MOST_BOUNDS {
            let Some(&(node, distance)) = found.get(next) else { break };
            for (other, step) in self.steps(graph, env, node, down) {
                let (distance, has_room) = (sum_down(distance, step), found.len() < MOST_BOUNDS);
                match found.iter_mut().find(|(known, _)| *known == other) {
                    Some((_, known)) => *known = known.max(distance),
                    None if has_room && env.interval(graph, other).is_some() => {
                        found.push((other, distance))
                    }
                    None => {}
                }
            }
        }
        found
    }

    /// What one gap, order fact or linear form says of the distance from a finite node.
    fn steps(&self, graph: &Graph, env: &impl Queries, node: NodeId, down: bool) -> Bounds {
        let gaps = self.0.iter().filter_map(|gap| {
            let (from, to) = if down { (gap.high, gap.low) } else { (gap.low, gap.high) };
            (from == node).then_some((to, gap.least))
        });
        let wrong_side = if down { Relation::LESS } else { Relation::GREATER };
        let ordered = env
            .neighbours(graph, node)
            .into_iter()
            .filter(|(relation, _)| !relation.intersects(wrong_side));
        let mut steps: Bounds = gaps.chain(ordered.map(|(_, other)| (other, 0.0))).collect();
        let Some(form) = env.linear_form(graph, node) else { return steps };
        // The node is any term of weight 1, plus the rest of the form.
        for (index, &(_, base)) in
            form.terms.iter().enumerate().filter(|(_, term)| term.0 == Interval::ONE)
        {
            let mut others = form.terms.iter().enumerate().filter(|(other, _)| *other != index);
            let rest = others.try_fold(form.error, |rest, (_, &(weight, term))| {
                Some(rest + weight * env.interval(graph, term)?)
            });
            steps.extend(rest.map(|rest| (base, if down { rest.low } else { -rest.high })));
        }
        steps
    }

    /// Stores the gap that the range of `node` shows, if it is a difference that avoids zero.
    fn note_difference(&mut self, graph: &Graph, env: &impl Queries, node: NodeId) -> Option<()> {
        let [left, right] = subtracted(graph.expression(node)?)?;
        let set = env.range(graph, node)?.float();
        let (high, low) = match sign(set) {
            Relation::GREATER => (left, right),
            Relation::LESS => (right, left),
            _ => return None,
        };
        // Rounding is monotone, so the exact difference is above the float below the least result.
        let below = FloatSet::singleton(set.nonzero_magnitudes()?.0.pred());
        let least = Interval::of_floats(&below)?.low;
        let is_news = least > 0.0
            && overlap(graph, env, high, low)
            && self.stored(high, low).is_none_or(|known| known < least);
        // The search is free of this last rounding, which would wear the gap down in a loop.
        is_news.then(|| {
            let found = self.least(graph, env, high, low);
            self.store(high, low, found.map_or(least, |found| found.max(least)));
        })
    }
}

impl Domain for GapDomain {
    fn includes(
        &self,
        other: &Self,
        graph: &Graph,
        env: &impl Queries,
        image: &impl Fn(NodeId) -> NodeId,
    ) -> bool {
        self.0.iter().all(|gap| {
            let found = other.least(graph, env, image(gap.high), image(gap.low));
            found.is_some_and(|least| least >= gap.least)
        })
    }

    /// A gap on either side suggests the pairs to try. Each keeps the lesser of its two gaps.
    fn join(&self, right: &Self, graph: &mut Graph, join: &Join<impl Queries>) -> Self {
        let sides: [fn(&Link) -> NodeId; 2] = [|link| link.left, |link| link.right];
        let (mut joined, mut tried) = (Self::default(), Vec::new());
        for (gap, side) in self.0.iter().chain(&right.0).flat_map(|gap| sides.map(|it| (gap, it))) {
            for (high, low) in images(gap, side, graph, join) {
                if tried.contains(&(high.joined, low.joined)) {
                    continue;
                }
                tried.push((high.joined, low.joined));
                graph.steps += 2;
                if let Some(first) = self.least(graph, join.left, high.left, low.left)
                    && let Some(second) = right.least(graph, join.right, high.right, low.right)
                {
                    joined.store(high.joined, low.joined, first.min(second));
                }
            }
        }
        joined
    }

    fn widen(
        &self,
        right: &Self,
        graph: &mut Graph,
        join: &Join<impl Queries>,
        widening: Widening,
    ) -> Self {
        let mut widened = Self::default();
        for gap in &self.0 {
            for (high, low) in images(gap, |link| link.left, graph, join) {
                graph.steps += 2;
                let least = match right.least(graph, join.right, high.right, low.right) {
                    Some(new) if new >= gap.least => gap.least,
                    Some(new) if widening.iteration <= LAST_WITH_HALVING && new.is_normal() => {
                        new / 2.0
                    }
                    _ => continue,
                };
                widened.store(high.joined, low.joined, least);
            }
        }
        widened
    }

    fn rename(&mut self, image: &impl Fn(NodeId) -> Option<NodeId>) {
        self.0.retain_mut(|gap| {
            image(gap.high).zip(image(gap.low)).map(|nodes| (gap.high, gap.low) = nodes).is_some()
        });
    }

    fn describe(&self, _: &Graph, name: &impl Fn(NodeId) -> Option<String>) -> Vec<String> {
        let describe = |gap: &Gap| {
            Some(format!("{} - {} >= {:?}", name(gap.high)?, name(gap.low)?, gap.least))
        };
        self.0.iter().filter_map(describe).collect()
    }

    fn refine(
        &self,
        graph: &Graph,
        env: &impl Queries,
        expression: &Expression,
        results: &mut Set,
        depth: u8,
    ) {
        let (Some([left, right]), Set::Float(set), 1..) = (subtracted(expression), results, depth)
        else {
            return;
        };
        let signs = sign(set);
        let cases = [
            (Relation::GREATER, Relation::LESS, left, right),
            (Relation::LESS, Relation::GREATER, right, left),
        ];
        for (own, opposite, high, low) in cases {
            // A search is only likely to succeed from a known order or a stored gap.
            if signs.intersects(own)
                && !(signs.intersects(opposite) && self.0.is_empty())
                && overlap(graph, env, high, low)
                && let Some(least) = self.least(graph, env, high, low)
            {
                let exact = Interval::new(least, f64::INFINITY);
                let exact = if own == Relation::GREATER { exact } else { -exact };
                *set = set.meet(&exact.rounded(set.format()));
                return;
            }
        }
    }

    fn assign(&mut self, graph: &Graph, env: &impl Queries, node: NodeId) {
        self.note_difference(graph, env, node);
    }

    fn assume(
        &mut self,
        graph: &Graph,
        env: &impl Queries,
        left: NodeId,
        _: Relation,
        right: NodeId,
    ) {
        // The test has narrowed the ranges of both by now.
        self.note_difference(graph, env, left);
        self.note_difference(graph, env, right);
    }
}

fn sum_down(a: f64, b: f64) -> f64 {
    (Interval::point(a) + Interval::point(b)).low
}

/// The operands of a difference of floats.
fn subtracted(expression: &Expression) -> Option<[NodeId; 2]> {
    let is_difference = expression.operator == Operator::Float(BinaryOp::Sub);
    is_difference.then(|| [expression.operands()[0], expression.operands()[1]])
}

/// Whether two nodes are finite and have ranges that meet, so that those show no gap. The range
/// of a difference from one number says all that a gap would.
fn overlap(graph: &Graph, env: &impl Queries, high: NodeId, low: NodeId) -> bool {
    let varying = |node| env.interval(graph, node).filter(|range| range.low < range.high);
    varying(high).is_some_and(|high| varying(low).is_some_and(|low| high.meet(low).is_some()))
}

/// The pairs of joined nodes that stand for those of `gap` on one `side`.
fn images(
    gap: &Gap,
    side: fn(&Link) -> NodeId,
    graph: &Graph,
    join: &Join<impl Queries>,
) -> Vec<(Link, Link)> {
    let [highs, lows] = [gap.high, gap.low].map(|node| join.images(graph, node, side));
    highs.iter().flat_map(|&high| lows.iter().map(move |&low| (high, low))).collect()
}

#[cfg(test)]
mod tests {
    use floatproof_program::Goal;

    use crate::Prover;

    /// The lines on which the prover cannot rule out an exception.
    fn open_lines(text: &str) -> Vec<u32> {
        let project = floatproof_frontend::from_c(text);
        let (program, rules) = (&project.program, project.rules());
        let (mut prover, entry) =
            (Prover::first_pass(program, &rules, &|| false), rules.entries[0]);
        prover.accept(prover.deepen(entry, &prover.open_goals(entry), 100_000, &|| false));
        let lines = prover.open_goals(entry).into_iter().map(|goal| match goal {
            Goal::Raise(check) => program.sites[check.site].position.line,
            Goal::Pass(..) => unreachable!("there are no probes"),
        });
        let mut lines: Vec<u32> = lines.collect();
        lines.dedup();
        lines
    }

    const CALIBRATE: &str = "void calibrate(float first, const float *in, float *gain, int n) {
        if (!(first > -LIMIT && first < LIMIT)) return;
        float low = first - 0.5f, high = first + 0.5f;
        for (int i = 0; i < n; i++) {
            float x = in[i];
            if (!(x > -LIMIT && x < LIMIT)) continue;
            if (x < low) low = x;
            if (x > high) high = x;
            *gain = 255 / (high - low);
        }
    }";

    #[test]
    fn a_window_that_only_grows_keeps_its_width() {
        assert_eq!(open_lines(&CALIBRATE.replace("LIMIT", "1e6f")), [0u32; 0]);
    }

    #[test]
    fn a_margin_that_rounding_absorbs_is_no_gap() {
        assert_eq!(open_lines(&CALIBRATE.replace("LIMIT", "1e7f")), [9]);
    }

    const TRACK: &str = "void track(const double *in, double *gain, int n) {
        double low = 0, high = 1;
        for (int i = 0; i < n; i++) {
            *gain = 1 / (high - low);
            double a = in[2 * i], b = in[2 * i + 1];
            if (!(a > -100 && a < 100 && b > -100 && b < 100)) continue;
            low = a, high = b;
            if (high - low < LEAST) high = low + 1e-3;
        }
    }";

    #[test]
    fn limits_that_are_kept_apart_stay_so_in_the_next_iteration() {
        assert_eq!(open_lines(&TRACK.replace("LEAST", "1e-3")), [0u32; 0]);
    }

    #[test]
    fn limits_that_are_only_in_order_may_be_too_close() {
        assert_eq!(open_lines(&TRACK.replace("LEAST", "1e-320")), [4]);
    }
}
