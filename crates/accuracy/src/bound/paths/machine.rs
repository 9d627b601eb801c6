//! What all paths of an entry share, and how one of them makes nodes and decisions.

use floatproof_environment::{Separation, Surroundings, Values};
use floatproof_float::Format;
use floatproof_program::interpreter::{Base, Scalar};
use floatproof_program::{
    BlockId, FloatRelations, FunctionId, IdVec, InputObjectId, Program, Rules, Signedness,
    SourceTypeId, Stop, Terminator, Type,
};
use floatproof_range::Interval;
use rustc_hash::FxHashMap;

use super::state::{Cell, Decision, Halt, Question, State, Step, Value};
use crate::binade::{all_digits, power_of_two};
use crate::bound::graph::{Expression, Graph, Lattice, NodeId, Operator, Rounder, Variable};
use crate::bound::guard::{Guard, common, narrow};
use crate::bound::intervals::{hull, is_point};
use crate::bound::obstacle::Obstacle;
use crate::bound::rounding::{Grid, finite};

/// An integer with at most this many values is followed for each, where it has to be known.
const MOST_VALUES: f64 = 256.0;
const ALL: FloatRelations = FloatRelations { greater: true, ..FloatRelations::AT_MOST };

/// A block of memory that the caller supplies.
#[derive(Clone, Copy)]
pub struct InputObject {
    pub element: Option<SourceTypeId>,
    pub is_nullable: bool,
    /// What keeps it apart from other memory, and what does so for all that it leads to.
    pub separation: [Separation; 2],
}

pub struct Machine<'a> {
    pub program: &'a Program,
    pub rules: &'a Rules,
    pub surroundings: &'a Surroundings<'a>,
    pub graph: Graph,
    pub input_objects: IdVec<InputObjectId, InputObject>,
    /// What input memory holds at an offset. All paths agree on it.
    pub input_cells: FxHashMap<(Base, i64, Type), Cell>,
    /// For each function, the blocks from which an assumption can be broken.
    pub before_assumption: FxHashMap<FunctionId, IdVec<BlockId, bool>>,
    pub steps: u64,
    /// The path in progress.
    pub state: State,
}

/// The values of an integer type.
pub fn integers(width: u8, signedness: Signedness) -> Interval {
    let size = |bits: u8| (Interval::point(power_of_two(bits.into())) - Interval::ONE).high;
    match signedness {
        Signedness::Signed => Interval::new(-power_of_two(i32::from(width) - 1), size(width - 1)),
        Signedness::Unsigned => Interval::new(0.0, size(width)),
    }
}

impl Machine<'_> {
    /// Holds both values of a node on this path.
    pub fn hull(&self, id: NodeId) -> Interval {
        match (self.state.hulls.get(&id), self.graph.nodes[id].expression.operator) {
            (Some(&known), _) => known,
            (_, Operator::Variable(variable)) => self.graph.variables[variable].range,
            _ => Interval::WHOLE,
        }
    }

    pub fn node(
        &mut self,
        operator: Operator,
        operands: &[NodeId],
        rounder: Rounder,
    ) -> Step<NodeId> {
        let hull_of = |id: Option<&NodeId>| id.map_or(Interval::WHOLE, |&id| self.hull(id));
        let (first, last) = (operands.first(), operands.last());
        let exact =
            operator.range(hull_of(first), hull_of(last), first == last).ok_or(Halt::End)?;
        let both = hull(exact, rounder.apply(exact, Grid::UNKNOWN, self.rules.rounding).range);
        let id = self.graph.node(Expression { operator, operands: operands.into(), rounder });
        self.state.hulls.insert(id, self.hull(id).meet(both).ok_or(Halt::End)?);
        Ok(id)
    }

    /// A node that does not round.
    pub fn exact(&mut self, operator: Operator, operands: &[NodeId]) -> Step<NodeId> {
        self.node(operator, operands, Rounder::None)
    }

    /// A new number that is the same in both runs.
    pub fn variable(
        &mut self,
        lattice: Lattice,
        range: Interval,
        parameter: Option<usize>,
    ) -> NodeId {
        let operator =
            Operator::Variable(self.graph.variables.push(Variable { lattice, range, parameter }));
        self.graph.node(Expression {
            operator,
            operands: Default::default(),
            rounder: Rounder::None,
        })
    }

    /// Any of some values. A pointer that no caller supplies may be anything.
    pub fn any(&mut self, values: Values, parameter: Option<usize>) -> Value {
        match values {
            Values::Float(format) => {
                Value::Float(self.variable(Lattice::Floats(format), finite(format), parameter))
            }
            Values::Int(width, sign) => Value::Integer(
                self.variable(Lattice::Integers, integers(width, sign), parameter),
                sign,
            ),
            Values::Pointer { .. } => Value::Undefined,
        }
    }

    /// Stands for an integer that is computed in a way that is not followed. If its operands are the
    /// same in both runs then so is it, and any value will do.
    pub fn opaque(&mut self, ty: Type, operands: &[Value]) -> Step<Value> {
        match ty {
            _ if operands.contains(&Value::Undefined) => Ok(Value::Undefined),
            Type::Int(width) if operands.iter().all(|it| it.is_exact(&self.graph)) => {
                let sign = if width == 1 { Signedness::Unsigned } else { Signedness::Signed };
                Ok(self.any(Values::Int(width, sign), None))
            }
            _ => Err(Obstacle::Bits.into()),
        }
    }

    /// The decisions that tell of the instruction in progress.
    fn binding_decisions(&self) -> impl Iterator<Item = &Decision> {
        let (earlier, own) = self.state.decisions.split_at(self.state.earlier_decisions);
        earlier.iter().filter(|it| !it.is_loose && it.question != Question::Choice).chain(own)
    }

    /// The answer to a question that is not a test.
    pub fn ask(&self, question: Question, is_loose: bool) -> Step<bool> {
        let known = self.binding_decisions().find(|it| it.question == question);
        known.map(|it| it.answer).ok_or(Halt::Fork(question, is_loose))
    }

    fn lattices(&self, operands: [NodeId; 2]) -> [Lattice; 2] {
        let nodes = operands.map(|id| &self.graph.nodes[id]);
        nodes.map(|it| if it.is_exact { it.lattice } else { it.lattice.when_exact() })
    }

    /// Whether a guard holds on this path.
    pub fn decide(&mut self, guard: Guard) -> Step<bool> {
        self.steps += self.state.decisions.len() as u64 / 16;
        let operands @ [a, b] = guard.operands;
        let mut possible = if a == b { FloatRelations::EQUAL } else { ALL };
        for earlier in self.binding_decisions().filter_map(|it| it.guard()?.between(operands)) {
            possible = common(possible, earlier).ok_or(Halt::End)?;
        }
        let (ranges, lattices) = (operands.map(|id| self.hull(id)), self.lattices(operands));
        let may_be = |truth| {
            common(possible, guard.when(truth).relations)
                .and_then(|it| narrow(it, ranges, lattices))
                .is_some()
        };
        match (may_be(true), may_be(false)) {
            (true, true) => {
                let is_exact = Value::Test(guard).is_exact(&self.graph);
                Err(Halt::Fork(Question::Test(guard), !is_exact && self.is_before_assumption()))
            }
            (false, false) => Err(Halt::End),
            (truth, _) => Ok(truth),
        }
    }

    /// Whether a node stands in one of some relations to an integer.
    pub fn compares(&mut self, id: NodeId, relations: FloatRelations, other: i128) -> Step<bool> {
        let operands = [id, self.exact(Operator::Integer(other), &[])?];
        self.decide(Guard { relations, operands })
    }

    fn is_before_assumption(&mut self) -> bool {
        let Some(frame) = self.state.frames.last() else { return false };
        let body = &self.program.functions[frame.function].body;
        let blocks = self.before_assumption.entry(frame.function).or_insert_with(|| {
            let is_broken = |&id: &BlockId| {
                matches!(body.blocks[id].terminator, Terminator::Stop(Stop::Assumption))
            };
            let (mut pending, sources) =
                (Vec::from_iter(body.blocks.ids().filter(is_broken)), body.predecessors());
            let mut found = body.blocks.map(|_| false);
            while let Some(id) = pending.pop() {
                if !std::mem::replace(&mut found[id], true) {
                    pending.extend(&sources[id]);
                }
            }
            found
        });
        blocks[frame.block]
    }

    /// Adds a decision to this path.
    pub fn assume(&mut self, decision: Decision) -> Step {
        self.state.decisions.push(decision);
        let Some(Guard { relations, operands }) = decision.guard().filter(|_| !decision.is_loose)
        else {
            return Ok(());
        };
        let narrowed = narrow(relations, operands.map(|id| self.hull(id)), self.lattices(operands));
        for (mut id, mut range) in operands.into_iter().zip(narrowed.ok_or(Halt::End)?) {
            loop {
                self.state.hulls.insert(id, range);
                let Expression { operator, operands, rounder } = &self.graph.nodes[id].expression;
                if !operator.is_invertible() || *rounder != Rounder::None {
                    break;
                }
                id = operands[0];
                range = operator.operand(range, self.hull(id)).ok_or(Halt::End)?;
            }
        }
        Ok(())
    }

    pub fn truth(&mut self, value: &Value) -> Step<bool> {
        match *value {
            Value::Known(truth) => Ok(truth.bits() != 0),
            Value::Test(guard) => self.decide(guard),
            Value::Integer(id, _) => Ok(!self.compares(id, FloatRelations::EQUAL, 0)?),
            Value::Undefined => Err(Obstacle::Undefined.into()),
            Value::Float(_) | Value::Packed(_) => Err(Obstacle::Bits.into()),
        }
    }

    /// The one value that a scalar has on this path, which forks for each.
    pub fn known(&mut self, value: &Value, ty: Type) -> Step<Scalar> {
        match *value {
            Value::Known(scalar) => Ok(scalar),
            Value::Test(guard) => Ok(self.decide(guard)?.into()),
            Value::Integer(id, _) => {
                let range = Lattice::Integers.snap(self.hull(id)).ok_or(Halt::End)?;
                if range.high - range.low >= MOST_VALUES
                    || range.magnitude() > all_digits(Format::BINARY64) / 2.0
                {
                    return Err(Obstacle::Index.into());
                }
                let mut least = range.low as i128;
                while !is_point(range) && !self.compares(id, FloatRelations::AT_MOST, least)? {
                    least += 1;
                }
                Ok(Scalar::from_bits(ty, least as u128))
            }
            Value::Undefined => Err(Obstacle::Undefined.into()),
            Value::Float(_) | Value::Packed(_) => Err(Obstacle::Bits.into()),
        }
    }
}
