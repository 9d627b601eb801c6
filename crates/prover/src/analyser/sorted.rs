//! Sorted arrays: segments in which each element stands in one relation to its neighbour.
//!
//! A loop that goes on only while `x[i] > x[i - 1]` establishes that for all `i` before its counter.
//! Two neighbours that are read later are then put into that relation, so their difference is not 0.

use floatproof_program::{Signedness, Type};
use floatproof_range::{IntOp, IntSet, Relation};

use super::Analyser;
use crate::domains::domain::Infeasible;
use crate::domains::queries::Queries;
use crate::graph::NodeId;
use crate::operators::operator::Operator;
use crate::states::array::{Element, Neighbour, Segment};
use crate::states::state::{Recent, State};

/// Elements that lie further apart than this are not compared.
const FARTHEST: i128 = 4;

impl Analyser<'_, '_> {
    /// An integer as another plus a small constant, with no wrapping.
    fn as_sum(&self, state: &State, node: NodeId, sign: Signedness) -> (NodeId, i128) {
        let split = || {
            let sum = self.graph.expression(node)?;
            let constant = |it| {
                let (low, high) = self.index_bounds(state, it, Signedness::Signed)?;
                (low == high && low.abs() <= FARTHEST).then_some(low)
            };
            let (term, constant) = match (sum.operator, sum.operands()) {
                (Operator::Int(IntOp::Sub), &[a, b]) => (a, -constant(b)?),
                (Operator::Int(IntOp::Add), &[a, b]) => {
                    constant(b).map(|it| (a, it)).or_else(|| Some((b, constant(a)?)))?
                }
                _ => return None,
            };
            self.stays_in_type(state, term, constant, sign).then_some((term, constant))
        };
        split().unwrap_or((node, 0))
    }

    fn stays_in_type(&self, state: &State, node: NodeId, added: i128, sign: Signedness) -> bool {
        self.index_bounds(state, node, sign).is_some_and(|(low, high)| {
            let width = self.set(state, node).int().width().min(64);
            let least = if sign == Signedness::Signed { -(1 << (width - 1)) } else { 0 };
            low + added >= least && high + added < least + (1 << width)
        })
    }

    /// An element's index as a node plus a constant.
    fn place(&self, state: &State, element: Element, sign: Signedness) -> (NodeId, i128) {
        // An index that is not widened wraps as the address does, so either reading is right.
        self.as_sum(state, element.index, element.extension.unwrap_or(sign))
    }

    /// The remembered floats beside an element, each with its distance in elements.
    fn beside(&self, state: &State, element: Element, sign: Signedness) -> Vec<(i128, Recent)> {
        let (index, own) = self.place(state, element, sign);
        let floats = state.memory.recent.iter().filter(|it| matches!(it.ty, Type::Float(_)));
        let found = floats.filter_map(|&access| {
            let other = self.element(access.address, access.ty)?;
            let (other_index, constant) = self.place(state, other, sign);
            let is_alike = (other.array, other.extension) == (element.array, element.extension);
            (is_alike && other_index == index && (constant - own).abs() == 1)
                .then_some((constant - own, access))
        });
        found.collect()
    }

    /// How an element compares with one neighbour in all of some states, if that says anything.
    /// Also gives the neighbour's access in each.
    pub(super) fn neighbour_of(
        &self,
        states: &[State],
        (element, accesses): (Element, &[Option<Recent>]),
        sign: Signedness,
    ) -> Option<(Neighbour, Vec<Option<Recent>>)> {
        [-1, 1].into_iter().find_map(|distance| {
            let (mut relation, mut others) = (!Relation::ANY, Vec::new());
            for (state, own) in states.iter().zip(accesses) {
                let mut near = self.beside(state, element, sign).into_iter();
                let (_, other) = near.find(|it| it.0 == distance)?;
                relation = relation | state.env.order(&self.graph, (*own)?.value, other.value, 1);
                others.push(Some(other));
            }
            let ordered = [Relation::LESS, Relation::EQUAL, Relation::GREATER];
            let is_news = !ordered.into_iter().all(|it| relation.intersects(it));
            is_news.then_some((Neighbour { distance, relation }, others))
        })
    }

    /// Relates a value that has been read to its neighbours, if they lie in a sorted segment.
    pub(super) fn apply_order(
        &mut self,
        state: &mut State,
        (element, value): (Element, NodeId),
        segment: &Segment,
    ) -> Result<(), Infeasible> {
        let Some(Neighbour { distance, relation }) = segment.neighbour else { return Ok(()) };
        let (index, constant) = self.place(state, element, segment.sign);
        for (apart, other) in self.beside(state, element, segment.sign) {
            let (constant, pair) = match apart == distance {
                true => (constant, [value, other.value]),
                false => (constant + apart, [other.value, value]),
            };
            if self.lies_shifted_in(state, Element { index, ..element }, constant, segment)? {
                self.assume_relation(state, pair, relation, Signedness::Signed)?;
            }
        }
        Ok(())
    }

    /// Whether the element some places after this one lies in a segment.
    fn lies_shifted_in(
        &mut self,
        state: &mut State,
        element: Element,
        places: i128,
        segment: &Segment,
    ) -> Result<bool, Infeasible> {
        let Segment { end, start, sign, limit, .. } = *segment;
        if places == 0 {
            return Ok(self.lies_in(state, element, segment));
        }
        let is_reached =
            |&it: &NodeId| self.compares(state, [end.index, it], !Relation::LESS, sign);
        let least = self.index_bounds(state, element.index, sign).map(|it| it.0);
        let (Some(limit), Some(least)) = (limit.filter(is_reached), least) else {
            return Ok(false);
        };
        let ty = self.set(state, element.index).ty();
        if element.array != end.array
            || least < 0
            || least + places < start
            || !self.stays_in_type(state, element.index, places, element.extension.unwrap_or(sign))
            || self.set(state, limit).ty() != ty
        {
            return Ok(false);
        }
        // The index plus `places` is below `bound + constant` if the index is below `bound + slack`.
        let (bound, constant) = self.as_sum(state, limit, sign);
        let (slack, mut bounds) = (constant - places, Vec::new());
        if slack >= 0 {
            bounds.push(bound);
        } else if self.stays_in_type(state, bound, slack, sign) {
            let width = self.set(state, bound).int().width();
            for (op, number) in [(IntOp::Add, slack), (IntOp::Sub, -slack)] {
                let number = self.leaf(state, IntSet::signed(width, number, number).into());
                bounds.push(self.derive(state, Operator::Int(op), ty, &[bound, number])?);
            }
        }
        let is_below = |it| self.compares(state, [element.index, it], Relation::LESS, sign);
        Ok(bounds.into_iter().any(is_below))
    }
}
