//! Array segments (Cousot, Cousot and Logozzo, 2011): what holds of all the elements from a constant
//! index up to a node.
//!
//! A segment holds in a state for as long as that has its *sentinel*: a remembered access whose
//! address may be that of any of its elements, and whose value has their range. So every write and
//! every join that would forget one element forgets the segment.

use floatproof_program::{Cast, Signedness, Type};
use floatproof_range::Relation;

use super::Analyser;
use crate::domains::domain::Infeasible;
use crate::domains::queries::Queries;
use crate::domains::unsigned_order;
use crate::graph::NodeId;
use crate::operators::forward::signs_agree;
use crate::operators::operator::Operator;
use crate::sets::set::Set;
use crate::states::array::{Array, Element, Segment};
use crate::states::state::{Recent, State};

impl Analyser<'_, '_> {
    pub(super) fn element(&self, mut address: NodeId, ty: Type) -> Option<Element> {
        let mut total = 0i64;
        loop {
            let offset = self.graph.expression(address)?;
            let Operator::Offset { scale, constant } = offset.operator else { return None };
            (address, total) = (offset.operands()[0], total.checked_add(constant)?);
            let Some(&index) = offset.operands().get(1) else { continue };
            let (index, extension) = match self.graph.expression(index).map(|it| (it.operator, it))
            {
                Some((Operator::Cast(Cast::Extend(sign)), it)) => (it.operands()[0], Some(sign)),
                _ => (index, None),
            };
            let array = Array { base: address, scale, constant: total, ty };
            return (scale.unsigned_abs() >= self.size(ty)).then_some(Element {
                array,
                index,
                extension,
            });
        }
    }

    /// The least and the greatest value of an integer.
    pub(super) fn index_bounds(
        &self,
        state: &State,
        node: NodeId,
        sign: Signedness,
    ) -> Option<(i128, i128)> {
        let Set::Int(set) = state.env.range(&self.graph, node)? else { return None };
        match sign {
            Signedness::Signed => set.signed_bounds(),
            Signedness::Unsigned => {
                let (low, high) = set.unsigned_bounds()?;
                Some((low.try_into().ok()?, high.try_into().ok()?))
            }
        }
    }

    /// Whether two integers are certain to stand in one of some relations.
    pub(super) fn compares(
        &self,
        state: &State,
        [left, right]: [NodeId; 2],
        wanted: Relation,
        sign: Signedness,
    ) -> bool {
        let (graph, env) = (&self.graph, &state.env);
        let [a, b] = [left, right].map(|node| self.index_bounds(state, node, sign));
        let Some((a, b)) = a.zip(b) else { return false };
        let possible = Relation::new(a.0 < b.1, a.0 <= b.1 && b.0 <= a.1, a.1 > b.0, false);
        let order = match sign {
            _ if env.set(graph, left).ty() != env.set(graph, right).ty() => Relation::ANY,
            Signedness::Signed => env.order(graph, left, right, graph.order_depth),
            Signedness::Unsigned => unsigned_order(graph, env, left, right, graph.order_depth),
        };
        !(possible & order).intersects(!wanted)
    }

    /// Keeps the runs in which two nodes of one type stand in one of some relations.
    pub(super) fn assume_relation(
        &mut self,
        state: &mut State,
        nodes: [NodeId; 2],
        relation: Relation,
        sign: Signedness,
    ) -> Result<(), Infeasible> {
        let test = self.derive(state, Operator::Compare(relation, sign), Type::BOOL, &nodes)?;
        state.env.assume(&mut self.graph, test, &Set::truth(true))
    }

    /// The segments that hold in a state.
    fn segments_of(&self, state: &State) -> impl Iterator<Item = Segment> {
        self.segments.iter().copied().filter(|it| state.memory.recent.contains(&it.sentinel))
    }

    pub(super) fn lies_in(&self, state: &State, element: Element, segment: &Segment) -> bool {
        let Segment { end, start, sign, limit, .. } = *segment;
        let sets = [element, end].map(|it| state.env.range(&self.graph, it.index));
        let [Some(own), Some(last)] = sets else { return false };
        // An index that is not negative gives the same address however it is widened.
        let is_alike = signs_agree(own, own) && (own.ty() == last.ty() || signs_agree(last, last))
            || (own.ty(), element.extension) == (last.ty(), end.extension);
        let is_below = |other| self.compares(state, [element.index, other], Relation::LESS, sign);
        let is_reached = |limit| self.compares(state, [end.index, limit], !Relation::LESS, sign);
        element.array == end.array
            && is_alike
            && self.index_bounds(state, element.index, sign).is_some_and(|(low, _)| low >= start)
            && (is_below(end.index) || limit.is_some_and(|it| is_below(it) && is_reached(it)))
    }

    /// Narrows a value that has been read by the segments that it lies in.
    pub(super) fn apply_segments(
        &mut self,
        state: &mut State,
        Recent { address, ty, value }: Recent,
    ) -> Result<(), Infeasible> {
        let element = (!self.segments.is_empty()).then(|| self.element(address, ty));
        let Some(element) = element.flatten() else { return Ok(()) };
        for segment in Vec::from_iter(self.segments_of(state)) {
            self.apply_order(state, (element, value), &segment)?;
        }
        let holding = self.segments_of(state).filter(|it| self.lies_in(state, element, it));
        for Segment { bound, sentinel, .. } in Vec::from_iter(holding) {
            let set = self.set(state, sentinel.value).clone();
            state.env.assume(&mut self.graph, value, &set)?;
            if let Some((relation, node)) =
                bound.filter(|it| state.env.range(&self.graph, it.1).is_some())
            {
                self.assume_relation(state, [value, node], relation, Signedness::Signed)?;
            }
        }
        Ok(())
    }

    /// The sentinels of the segments that end just before an address, which a store there spares.
    pub(super) fn spared_by_store(&self, state: &State, address: NodeId, ty: Type) -> Vec<Recent> {
        let spared = self
            .segments_of(state)
            .filter(|it| it.neighbour.is_none() && self.element(address, ty) == Some(it.end));
        spared.map(|it| it.sentinel).collect()
    }
}
