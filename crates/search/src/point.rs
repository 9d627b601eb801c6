//! An instrumentation point: where compiled code calls Rust, to have work done or a value observed.

use std::ops::Range;

use floatproof_program::{
    BlockId, Body, Check, Constant, FunctionId, Goal, Instruction, Kind, Kinds, Op, Signedness,
    SiteId, Terminator, Type, define_ids,
};

define_ids! {
    /// An instrumentation point.
    PointId;
}

/// What happens at a point.
#[derive(Clone, Copy, Debug)]
pub enum Subject<'p> {
    Instruction(&'p Instruction),
    /// A branch on a truth value that no comparison gave.
    Branch,
    /// The test for the case of a switch that has this index.
    Case(usize),
    Assertion,
}

/// An instrumentation point.
///
/// What can happen there is numbered by *events*: the kinds of exception at a site, and else
/// false and true.
#[derive(Clone, Debug)]
pub struct Point<'p> {
    pub function: FunctionId,
    pub body: &'p Body,
    pub block: BlockId,
    pub subject: Subject<'p>,
    /// Its site, if any kind is checked there.
    pub site: Option<SiteId>,
    pub checked: Kinds,
    pub fatal: Kinds,
    /// The types of its first two operands.
    pub operands: [Type; 2],
    pub result: Type,
    /// How its integers are read.
    pub signedness: Signedness,
    /// The keys of its two windows.
    pub keys: [Key; 2],
    /// The indices of its fitness functions.
    pub fitness_functions: Range<u32>,
}

impl Point<'_> {
    pub fn op(&self) -> Option<&Op> {
        if let Subject::Instruction(instruction) = self.subject {
            Some(&instruction.op)
        } else {
            None
        }
    }

    /// The constants among its operands.
    pub fn constants(&self) -> impl Iterator<Item = Constant> {
        let case = match (&self.body.blocks[self.block].terminator, self.subject, self.operands[0])
        {
            (Terminator::Switch { cases, .. }, Subject::Case(case), Type::Int(width)) => {
                Some(Constant::Int { width, bits: cases[case].0 })
            }
            _ => None,
        };
        let operands = self.op().into_iter().flat_map(Op::operands);
        operands.filter_map(|id| self.body.values[id].constant).chain(case)
    }

    /// The goal that an event meets; `None` for the outcome of a test.
    pub fn goal(&self, event: u8) -> Option<Goal> {
        match (self.site, self.op()) {
            (Some(site), _) => {
                let kind = Kind::ALL[usize::from(event)];
                self.checked.contains(kind).then_some(Goal::Raise(Check { site, kind }))
            }
            (None, Some(&Op::Probe(probe, truth))) if event == 1 || truth.is_some() => {
                (event < 2).then_some(Goal::Pass(probe, event == 1))
            }
            _ => None,
        }
    }

    /// Its events that meet goals, with those goals.
    pub fn goals(&self) -> impl Iterator<Item = (u8, Goal)> {
        (0..Kind::ALL.len() as u8).filter_map(|event| Some((event, self.goal(event)?)))
    }
}

/// What compiled code compares with a window. It is cheap, and changes when a distance does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    Nothing,
    /// The magnitude of the result.
    Result,
    /// The magnitude of an operand.
    Magnitude(usize),
    /// An operand with its sign.
    Rank(usize),
    /// The truth of a test in the top bit, and below it the gap between its operands.
    Outcome,
}
