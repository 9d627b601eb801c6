//! The code of one function, in SSA form with block parameters.

use smallvec::{SmallVec, smallvec};

use crate::{BlockId, Constant, IdVec, Op, Position, SiteId, SlotId, SourceTypeId, Type, ValueId};

/// The code of a function. It starts at [`Body::ENTRY`], whose parameters are the function's and
/// which no edge leads to. Every block is reachable, and each use is dominated by its definition.
#[derive(Clone, Debug, Default)]
pub struct Body {
    /// Its basic blocks.
    pub blocks: IdVec<BlockId, Block>,
    /// Constants, block parameters and the results of instructions.
    pub values: IdVec<ValueId, Value>,
    /// The locals that stay in memory. Each call has its own, uninitialised.
    pub slots: IdVec<SlotId, Slot>,
}

impl Body {
    /// The first block.
    pub const ENTRY: BlockId = BlockId(0);

    /// All instructions, block by block.
    pub fn instructions(&self) -> impl Iterator<Item = &Instruction> {
        self.blocks.iter().flat_map(|block| &block.instructions)
    }

    /// The sites of its instructions and failed assertions. A site may come more than once.
    pub fn sites(&self) -> impl Iterator<Item = SiteId> {
        let assertions = self.blocks.iter().filter_map(|block| match block.terminator {
            Terminator::Stop(Stop::Assertion(site)) => Some(site),
            _ => None,
        });
        self.instructions().filter_map(|instruction| instruction.site).chain(assertions)
    }
}

/// What is known of a value without running the code.
#[derive(Clone, Debug)]
pub struct Value {
    /// Its type.
    pub ty: Type,
    /// Its value, if it is a constant. No instruction defines a constant.
    pub constant: Option<Constant>,
    /// The source variable that holds it, if any.
    pub name: Option<Box<str>>,
}

/// A local that stays in memory.
#[derive(Clone, Debug)]
pub struct Slot {
    /// Its name in the source, or the compiler's.
    pub name: String,
    /// Its size in bytes.
    pub size: u64,
    /// Its declared type.
    pub source_type: Option<SourceTypeId>,
}

/// Straight-line code with one way out.
#[derive(Clone, Debug)]
pub struct Block {
    /// The values that each incoming edge supplies, all at once.
    pub parameters: Vec<ValueId>,
    /// Its instructions, in order.
    pub instructions: Vec<Instruction>,
    /// Where control goes next.
    pub terminator: Terminator,
    /// The position of the terminator.
    pub position: Option<Position>,
}

/// One operation and the values that it defines.
#[derive(Clone, Debug)]
pub struct Instruction {
    /// What it does.
    pub op: Op,
    /// What it defines: one value for most operations, any number for a call.
    pub results: SmallVec<[ValueId; 2]>,
    /// The source operation whose exceptions it raises. Without one it raises nothing.
    pub site: Option<SiteId>,
    /// Where it comes from.
    pub position: Option<Position>,
}

/// A jump to a block, with the values of that block's parameters.
#[derive(Clone, Debug)]
pub struct Edge {
    /// The block.
    pub target: BlockId,
    /// One value for each of its parameters.
    pub arguments: Vec<ValueId>,
}

impl Edge {
    /// A jump to a block without parameters.
    pub fn to(target: BlockId) -> Self {
        Self { target, arguments: Vec::new() }
    }
}

/// The end of a block.
#[derive(Clone, Debug)]
pub enum Terminator {
    /// Go on at another block.
    Jump(Edge),
    /// Choose by a truth value.
    Branch {
        /// A value of type [`Type::BOOL`].
        condition: ValueId,
        /// Taken if it is true.
        then: Edge,
        /// Taken if it is false.
        otherwise: Edge,
    },
    /// Choose by an integer.
    Switch {
        /// The integer.
        value: ValueId,
        /// Distinct zero-extended values, each with its edge.
        cases: Vec<(u128, Edge)>,
        /// Taken if no case matches.
        default: Edge,
    },
    /// Return these values.
    Return(Vec<ValueId>),
    /// End the run.
    Stop(Stop),
}

impl Terminator {
    /// The edges that leave the block: `then` before `otherwise`, cases before the default.
    pub fn edges(&self) -> SmallVec<[&Edge; 2]> {
        match self {
            Terminator::Jump(edge) => smallvec![edge],
            Terminator::Branch { then, otherwise, .. } => smallvec![then, otherwise],
            Terminator::Switch { cases, default, .. } => {
                cases.iter().map(|(_, edge)| edge).chain([default]).collect()
            }
            Terminator::Return(_) | Terminator::Stop(_) => smallvec![],
        }
    }

    /// Every value that it reads, the arguments of its edges included.
    pub fn operands(&self) -> Vec<ValueId> {
        let own = match self {
            Terminator::Branch { condition: value, .. } | Terminator::Switch { value, .. } => {
                std::slice::from_ref(value)
            }
            Terminator::Return(values) => values,
            Terminator::Jump(_) | Terminator::Stop(_) => &[],
        };
        let passed = self.edges().into_iter().flat_map(|edge| &edge.arguments);
        own.iter().chain(passed).copied().collect()
    }
}

/// Why a run ends without returning.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// `abort`, `exit`, a trap, or a point that the compiler marks unreachable.
    Exit,
    /// A throw or a panic. The caller may go on, with memory as it is.
    Unwind,
    /// An `assert` failed.
    Assertion(SiteId),
    /// The inputs break one of the user's assumptions, so this is no run at all.
    Assumption,
}
