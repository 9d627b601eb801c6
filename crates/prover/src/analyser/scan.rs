//! Loops that go through arrays by a counter, and what they establish.
//!
//! If every iteration that goes on leaves its element within a set, and no later one writes it, then
//! all elements before the counter lie in that set. They are also on one side of a running extremum.
//!
//! A variable that is only ever set to the current element holds its first value, or equals an element
//! at some *witness* index. A later loop over that array is split at that index. That shows that
//! `exp(x[i] - max)` is 1 at least once.

use floatproof_float::MathFunction;
use floatproof_program::{Op, Signedness, Type};
use floatproof_range::{IntOp, Relation};

use super::induction::Induced;
use super::{Analyser, Frame};
use crate::calls::budget::Halt;
use crate::domains::queries::Queries;
use crate::flow::layout::Loop;
use crate::graph::{Graph, NodeId};
use crate::operators::operator::Operator;
use crate::sets::set::Set;
use crate::states::array::{Element, Neighbour, Segment, Witness};
use crate::states::location::Location;
use crate::states::state::{Recent, State};

const MOST_ARRAYS: usize = 4;
/// A fixed node may be computed in the loop by a chain of this many operations.
const DEEPEST_FIXED: u32 = 5;

/// One iteration of a loop whose counter goes up by 1.
struct Scan {
    /// The loop's invariant, and the states after an iteration from it.
    head: State,
    next: Vec<State>,
    /// The join of the states that enter the loop.
    start: State,
    counter: NodeId,
    /// The counter starts at no more than this, and at no less than zero.
    first_index: i128,
    /// A fixed node that the counter is compared with, and how.
    limit: Option<NodeId>,
    sign: Signedness,
    /// The elements at the counter, with their access in each of the next states.
    elements: Vec<(Element, Vec<Option<Recent>>)>,
}

/// A variable that follows the elements of an array, by its index among those of a scan.
struct Extremum {
    location: Location,
    node: NodeId,
    element: usize,
    /// The next states in which it may take the element.
    taking: Vec<usize>,
}

/// An array whose element at the counter stands in a relation to its neighbour.
struct Order {
    end: Element,
    neighbour: Neighbour,
    /// Of the elements and of their neighbours.
    addresses: Set,
}

impl<'a> Analyser<'_, 'a> {
    /// Runs a loop with what it establishes of arrays. False, with nothing done, if there is no such
    /// thing.
    pub(super) fn run_scan(
        &mut self,
        frame: &mut Frame<'a>,
        cycle: &'a Loop,
    ) -> Result<bool, Halt> {
        let is_indexed = |op: &Op| matches!(op, Op::Offset { index: Some(_), .. } | Op::Call(..));
        let blocks = &frame.body.blocks;
        let may_scan =
            cycle.has_block(&|it| blocks[it].instructions.iter().any(|it| is_indexed(&it.op)));
        let start =
            may_scan.then(|| frame.pending[cycle.head].clone().take_joined(&mut self.graph));
        let Some(start) = start.flatten() else {
            return Ok(false);
        };
        let Some(head) = self.widened(frame, cycle, start.clone(), &[])? else { return Ok(false) };
        let scan = self.scan(frame, cycle, start, head)?;
        if !scan.is_some_and(|it| {
            self.extremum(&it).is_some()
                || self.narrows_an_array(&it)
                || !self.orders(&it).is_empty()
        }) {
            return Ok(false);
        }
        let Some(Induced { start, head, .. }) = self.induce(frame, cycle)? else {
            return Ok(false);
        };
        let Some(mut scan) = self.scan(frame, cycle, start, head)? else { return Ok(false) };
        let orders = self.lasting_orders(frame, cycle, &scan)?;
        self.keep_unwritten(frame, cycle, &mut scan)?;
        let extremum = self.extremum(&scan);
        let mut head = scan.head.clone();
        for (index, (element, accesses)) in scan.elements.iter().enumerate() {
            if accesses.iter().all(Option::is_some) {
                let own = extremum.as_ref().filter(|it| it.element == index);
                let bound = own.and_then(|it| Some((self.side(&scan, it)?, it.node)));
                let set = self.joined(&scan, accesses, |it| it.value);
                self.add_segment(&mut head, &scan, (*element, accesses), set, bound);
            }
        }
        orders.iter().for_each(|order| _ = self.add_order(&mut head, &scan, order));
        let cases = extremum.and_then(|it| self.witness_cases(&scan, &head, &it));
        frame.pending[cycle.head].take();
        for head in cases.unwrap_or(vec![head]) {
            self.iterate_from(frame, cycle, head)?;
        }
        Ok(true)
    }

    /// The latest witness whose element a state still knows.
    pub(super) fn witness_in(&self, state: &State) -> Option<Witness> {
        let is_known = |it: &&Witness| state.env.range(&self.graph, it.index).is_some();
        self.witnesses
            .iter()
            .filter(is_known)
            .rfind(|it| state.memory.recent.contains(&it.access))
            .copied()
    }

    /// Runs the iterations of a loop up to and including that at a witness, if it has one. The
    /// states that start the next iteration are left at its head.
    pub(super) fn run_to_witness(
        &mut self,
        frame: &mut Frame<'a>,
        cycle: &'a Loop,
        Witness { index, limit, sign, array, .. }: Witness,
    ) -> Result<(), Halt> {
        let least = |it: &Self, state: &State| it.index_bounds(state, index, sign).map(|it| it.0);
        if frame.pending[cycle.head].iter().all(|state| least(self, state) == Some(1)) {
            self.run_iteration(frame, cycle)?;
        }
        let Some(Induced { start, head, .. }) = self.induce(frame, cycle)? else { return Ok(()) };
        let Some(scan) = self.scan(frame, cycle, start, head)? else { return Ok(()) };
        let Scan { head, counter, first_index, elements, .. } = scan;
        // The counter goes through every value from its first on.
        if least(self, &head).is_none_or(|least| least < first_index)
            || self.witness_in(&head).is_none_or(|it| it.index != index || it.sign != sign)
            || self.set(&head, index).ty() != self.set(&head, counter).ty()
            || elements.iter().all(|(element, _)| element.array != array)
        {
            return Ok(());
        }
        frame.pending[cycle.head].take();
        let (mut before, mut at) = (head.clone(), head);
        let is_known = |it: &NodeId| before.env.range(&self.graph, *it).is_some();
        let bounds = Vec::from_iter([index, limit].into_iter().filter(is_known));
        let is_below =
            |it| self.assume_relation(&mut before, [counter, it], Relation::LESS, sign).is_ok();
        if bounds.into_iter().all(is_below) {
            self.iterate_from(frame, cycle, before)?;
        }
        if self
            .assume_relation(&mut at, [counter, index], Relation::EQUAL, Signedness::Signed)
            .is_ok()
        {
            at.values.iter_mut().filter(|it| it.1 == counter).for_each(|it| it.1 = index);
            frame.pending[cycle.head].add(at, 1, &mut self.graph);
            self.run_iteration(frame, cycle)?;
        }
        Ok(())
    }

    fn scan(
        &mut self,
        frame: &mut Frame<'a>,
        cycle: &'a Loop,
        start: State,
        head: State,
    ) -> Result<Option<Scan>, Halt> {
        let nodes = head.locations().map(|(_, node)| node);
        let changing =
            Vec::from_iter(nodes.filter(|&it| start.env.range(&self.graph, it).is_none()));
        self.graph.mark_as_state(&changing);
        let next =
            self.silently(frame, cycle, |it, frame| it.iterate_from(frame, cycle, head.clone()))?;
        let graph = &self.graph;
        let is_fixed = |node| is_fixed(graph, &start, node, DEEPEST_FIXED);
        let counts = |&(location, node): &(Location, NodeId)| {
            next.iter().all(|state| {
                let sum = state.node_at(location).and_then(|it| graph.expression(it));
                let is_one = |&it: &NodeId| self.index_bounds(state, it, Signedness::Signed) == Some((1, 1));
                sum.is_some_and(|sum| {
                    sum.operator == Operator::Int(IntOp::Add)
                        && matches!(*sum.operands(), [a, b] if a == node && is_one(&b) || b == node && is_one(&a))
                })
            })
        };
        let found = head.locations().filter(counts).find_map(|(location, counter)| {
            let (least, first_index) =
                self.index_bounds(&start, start.node_at(location)?, Signedness::Signed)?;
            let mut elements: Vec<(Element, Vec<Option<Recent>>)> = Vec::new();
            for &access in next.iter().flat_map(|it| &it.memory.recent) {
                if let Some(element) = self.element(access.address, access.ty)
                    && (element.index == counter && access.ty != Type::Pointer)
                    && (elements.len() < MOST_ARRAYS && elements.iter().all(|it| it.0 != element))
                    && is_fixed(element.array.base)
                {
                    let same = |it: &&Recent| (it.address, it.ty) == (access.address, access.ty);
                    let accesses =
                        next.iter().map(|it| it.memory.recent.iter().find(same).copied());
                    elements.push((element, accesses.collect()));
                }
            }
            let state = next.first().filter(|_| least >= 0 && !elements.is_empty())?;
            let test = state.env.ranges.entries().iter().find_map(|&(node, _)| {
                let test = graph.expression(node)?;
                let (Operator::Compare(_, sign), &[a, b]) = (test.operator, test.operands()) else {
                    return None;
                };
                let other = [(a, b), (b, a)].into_iter().find(|it| it.0 == counter)?.1;
                is_fixed(other).then_some((other, sign))
            });
            Some((counter, first_index, test, elements))
        });
        Ok(found.map(|(counter, first_index, test, elements)| {
            let (limit, sign) = (test.map(|it| it.0), test.map_or(Signedness::Signed, |it| it.1));
            Scan { head, next, start, counter, first_index, limit, sign, elements }
        }))
    }

    /// The join of one part of some accesses, each in its own state.
    fn joined(&self, scan: &Scan, accesses: &[Option<Recent>], part: fn(Recent) -> NodeId) -> Set {
        let sets = scan
            .next
            .iter()
            .zip(accesses)
            .filter_map(|(state, it)| Some(self.set(state, part((*it)?))));
        sets.cloned().reduce(|a, b| a.join(&b)).expect("an element is accessed in some state")
    }

    fn narrows_an_array(&self, scan: &Scan) -> bool {
        scan.elements.iter().any(|(element, accesses)| {
            let input = Set::input_number(element.array.ty, false);
            accesses.iter().all(Option::is_some)
                && !self.joined(scan, accesses, |it| it.value).includes(&input)
        })
    }

    fn add_segment(
        &mut self,
        state: &mut State,
        scan: &Scan,
        (end, accesses): (Element, &[Option<Recent>]),
        set: Set,
        bound: Option<(Relation, NodeId)>,
    ) -> Recent {
        let addresses = self.joined(scan, accesses, |it| it.address);
        let sentinel = Recent {
            address: self.leaf(state, addresses),
            ty: end.array.ty,
            value: self.leaf(state, set),
        };
        state.memory.recent.push(sentinel);
        let Scan { first_index: start, sign, limit, .. } = *scan;
        self.segments.push(Segment { end, start, sign, limit, bound, neighbour: None, sentinel });
        sentinel
    }

    /// The arrays whose elements each iteration leaves in order with a neighbour.
    fn orders(&self, scan: &Scan) -> Vec<Order> {
        let order = |(end, accesses): &(Element, Vec<Option<Recent>>)| {
            let (neighbour, others) = self.neighbour_of(&scan.next, (*end, accesses), scan.sign)?;
            let [own, other] = [accesses, &others].map(|it| self.joined(scan, it, |it| it.address));
            Some(Order { end: *end, neighbour, addresses: own.join(&other) })
        };
        scan.elements.iter().filter_map(order).collect()
    }

    fn add_order(&mut self, state: &mut State, scan: &Scan, order: &Order) -> Recent {
        let (end, neighbour, ty) = (order.end, Some(order.neighbour), order.end.array.ty);
        let address = self.leaf(state, order.addresses.clone());
        let sentinel = Recent { address, ty, value: self.leaf(state, Set::any(ty)) };
        state.memory.recent.push(sentinel);
        let Scan { first_index: start, sign, limit, .. } = *scan;
        self.segments.push(Segment { end, start, sign, limit, bound: None, neighbour, sentinel });
        sentinel
    }

    /// Those of them that no iteration may write.
    fn lasting_orders(
        &mut self,
        frame: &mut Frame<'a>,
        cycle: &'a Loop,
        scan: &Scan,
    ) -> Result<Vec<Order>, Halt> {
        let (orders, mut head, known) = (self.orders(scan), scan.head.clone(), self.segments.len());
        if orders.is_empty() {
            return Ok(orders);
        }
        let sentinels = Vec::from_iter(orders.iter().map(|it| self.add_order(&mut head, scan, it)));
        let next = self.silently(frame, cycle, |it, frame| it.iterate_from(frame, cycle, head))?;
        self.segments.truncate(known);
        let is_kept = |it: &Recent| next.iter().all(|state| state.memory.recent.contains(it));
        Ok(orders.into_iter().zip(sentinels).filter(|it| is_kept(&it.1)).map(|it| it.0).collect())
    }

    /// Drops the arrays whose earlier elements an iteration may write.
    fn keep_unwritten(
        &mut self,
        frame: &mut Frame<'a>,
        cycle: &'a Loop,
        scan: &mut Scan,
    ) -> Result<(), Halt> {
        let (mut head, known) = (scan.head.clone(), self.segments.len());
        let sentinels = Vec::from_iter(scan.elements.iter().map(|(element, accesses)| {
            self.add_segment(
                &mut head,
                scan,
                (*element, accesses),
                Set::any(element.array.ty),
                None,
            )
        }));
        let next = self.silently(frame, cycle, |it, frame| it.iterate_from(frame, cycle, head))?;
        self.segments.truncate(known);
        let mut is_kept =
            sentinels.iter().map(|it| next.iter().all(|state| state.memory.recent.contains(it)));
        scan.elements.retain(|_| is_kept.next() == Some(true));
        Ok(())
    }

    /// A float that each iteration keeps, or sets to an element.
    fn extremum(&self, scan: &Scan) -> Option<Extremum> {
        let is_number =
            |state, node| matches!(self.set(state, node), Set::Float(set) if !set.has_nan());
        let mut variables = scan.head.locations().filter(|&(_, node)| is_number(&scan.head, node));
        variables.find_map(|(location, node)| {
            let after: Vec<NodeId> =
                scan.next.iter().map(|it| it.node_at(location)).collect::<Option<_>>()?;
            let taking = Vec::from_iter((0..after.len()).filter(|&it| after[it] != node));
            let takes = |index: usize, value: NodeId| {
                let choice = self.graph.expression(after[index]).filter(|it| {
                    matches!(it.operator, Operator::Math(MathFunction::Fmax | MathFunction::Fmin))
                });
                let chooses = choice.is_some_and(|it| {
                    [[node, value], [value, node]].iter().any(|pair| pair == it.operands())
                });
                after[index] == value || chooses
            };
            let element = scan.elements.iter().position(|(_, accesses)| {
                taking.iter().all(|&index| accesses[index].is_some_and(|it| takes(index, it.value)))
            })?;
            (!taking.is_empty()).then_some(Extremum { location, node, element, taking })
        })
    }

    /// How all the elements so far compare with an extremum, if each is on one side of it or NaN.
    fn side(&self, scan: &Scan, extremum: &Extremum) -> Option<Relation> {
        let accesses = &scan.elements[extremum.element].1;
        let sides = [Relation::LESS, Relation::GREATER].map(|it| it | Relation::EQUAL);
        let found = sides.into_iter().find(|&side| {
            scan.next.iter().zip(accesses).all(|(state, access)| {
                let order = |node, new| state.env.order(&self.graph, node, new, 2);
                access.zip(state.node_at(extremum.location)).is_some_and(|(access, new)| {
                    !order(access.value, new).intersects(!(side | Relation::UNORDERED))
                        && !order(extremum.node, new).intersects(!side)
                })
            })
        });
        found.map(|side| side | Relation::UNORDERED)
    }

    /// The runs of `head` in which an extremum has its first value, and those with a witness.
    fn witness_cases(
        &mut self,
        scan: &Scan,
        head: &State,
        extremum: &Extremum,
    ) -> Option<Vec<State>> {
        let first = scan.start.node_at(extremum.location)?;
        (!head.env.range(&self.graph, first)?.float().has_nan()).then_some(())?;
        let (mut untouched, mut taken) = (head.clone(), head.clone());
        let is_possible = self
            .assume_relation(
                &mut untouched,
                [extremum.node, first],
                Relation::EQUAL,
                Signedness::Signed,
            )
            .is_ok();
        let witness = self.add_witness(&mut taken, scan, extremum)?;
        self.witnesses.push(witness);
        Some(is_possible.then_some(untouched).into_iter().chain([taken]).collect())
    }

    /// Adds an index with all that is known at the iterations that take an element.
    fn add_witness(
        &mut self,
        state: &mut State,
        scan: &Scan,
        extremum: &Extremum,
    ) -> Option<Witness> {
        let taking = || extremum.taking.iter().map(|&it| &scan.next[it]);
        let indices =
            taking().map(|it| self.set(it, scan.counter).clone()).reduce(|a, b| a.join(&b))?;
        let (index, sign) = (self.leaf(state, indices), scan.sign);
        let is_limit = |&limit: &NodeId| {
            scan.next
                .iter()
                .all(|it| self.compares(it, [scan.counter, limit], Relation::LESS, sign))
        };
        // So the counter does not wrap, and no later iteration has the same index.
        let limit = scan.limit.filter(is_limit)?;
        let limit = self.with_index(state, limit, scan.counter, index)?;
        self.assume_relation(state, [index, limit], Relation::LESS, sign).ok()?;
        let mut witness = None;
        for (place, (element, accesses)) in scan.elements.iter().enumerate() {
            let own = accesses
                .iter()
                .enumerate()
                .map(|(at, it)| it.filter(|_| extremum.taking.contains(&at)));
            let own: Vec<Option<Recent>> = own.collect();
            if own.iter().flatten().count() < extremum.taking.len() {
                continue;
            }
            let address =
                self.with_index(state, own.iter().flatten().next()?.address, scan.counter, index)?;
            let set = self.joined(scan, &own, |it| it.value);
            let access = Recent { address, ty: element.array.ty, value: self.leaf(state, set) };
            state.memory.recent.push(access);
            if place == extremum.element {
                let nodes = [access.value, extremum.node];
                self.assume_relation(state, nodes, Relation::EQUAL, Signedness::Signed).ok()?;
                witness = Some(Witness { index, limit, sign, array: element.array, access });
            }
        }
        witness
    }

    /// A node that is computed from the counter and from fixed nodes, for another index.
    fn with_index(
        &mut self,
        state: &mut State,
        node: NodeId,
        counter: NodeId,
        index: NodeId,
    ) -> Option<NodeId> {
        if node == counter {
            return Some(index);
        } else if state.env.range(&self.graph, node).is_some() {
            return Some(node);
        }
        let expression = *self.graph.expression(node)?;
        let operands =
            expression.operands().iter().map(|&it| self.with_index(state, it, counter, index));
        let operands: Vec<NodeId> = operands.collect::<Option<_>>()?;
        self.derive(state, expression.operator, expression.ty, &operands).ok()
    }
}

/// Whether a node has one value throughout a loop that is entered from `start`.
fn is_fixed(graph: &Graph, start: &State, node: NodeId, depth: u32) -> bool {
    start.env.range(graph, node).is_some()
        || graph.expression(node).is_some_and(|it| {
            depth > 0 && it.operands().iter().all(|&it| is_fixed(graph, start, it, depth - 1))
        })
}
