//! The syntax tree of statements and operands, which contain each other in constant expressions.

use floatproof_float::Float;

use super::{Lexer, Token, Ty};

/// A value with its type.
#[derive(Clone, Debug)]
pub struct Operand<'a> {
    /// Its type.
    pub ty: Ty,
    /// What it is.
    pub term: Term<'a>,
    /// How its type is written.
    pub type_text: &'a str,
    /// How it is written, without its type and attributes.
    pub text: &'a str,
}

/// What an operand is.
#[derive(Clone, Debug)]
pub enum Term<'a> {
    /// A parameter or the result of a statement.
    Local(&'a str),
    /// The address of a function or a variable.
    Global(&'a str),
    /// An integer, sign-extended.
    Int(i128),
    /// A floating-point number.
    Float(Float),
    /// All bits are zero: `null` or `zeroinitializer`.
    Zero,
    /// `undef` or `poison`.
    Undefined,
    /// The parts of a struct, an array or a vector.
    Aggregate(Vec<Operand<'a>>),
    /// A vector whose elements are all the same.
    Splat(Box<Operand<'a>>),
    /// A string.
    Bytes(Vec<u8>),
    /// A constant expression.
    Expression(Box<Operation<'a>>),
    /// Inline assembly: its text and its constraints.
    Assembly(&'a str, &'a str),
    /// Metadata, or something that is not understood.
    Unknown,
}

/// The operation of a statement or of a constant expression. Labels are given by name.
#[derive(Clone, Debug)]
pub enum Operation<'a> {
    /// Arithmetic or logic: the opcode, whether it has `nsw`, and the operands.
    Binary(&'a str, bool, Operand<'a>, Operand<'a>),
    /// `fneg`
    Negate(Operand<'a>),
    /// `icmp` or `fcmp`, with its predicate.
    Compare(&'a str, Operand<'a>, Operand<'a>),
    /// A conversion: the opcode, the value, the new type and how that is written.
    Cast(&'a str, Operand<'a>, Ty, &'a str),
    /// `select`
    Select(Operand<'a>, Operand<'a>, Operand<'a>),
    /// `freeze`
    Freeze(Operand<'a>),
    /// `phi`: the value for each predecessor.
    Phi(Ty, Vec<(Operand<'a>, &'a str)>),
    /// `alloca`, with the number of elements if it is given.
    Allocate(Ty, Option<Operand<'a>>),
    /// `load`: whether it is atomic, the type, how it is written, the address, and whether it is volatile.
    Load(bool, Ty, &'a str, Operand<'a>, bool),
    /// `store`: the value, the address, and whether it is volatile.
    Store(Operand<'a>, Operand<'a>, bool),
    /// `atomicrmw`: the operation, the address and the operand.
    Update(&'a str, Operand<'a>, Operand<'a>),
    /// `cmpxchg`: whether it is weak, the address, the expected value and the new one.
    Exchange(bool, Operand<'a>, Operand<'a>, Operand<'a>),
    /// `getelementptr`: the element type, the base and the indices.
    Address(Ty, Operand<'a>, Vec<Operand<'a>>),
    /// `extractvalue`, or `extractelement` at a constant index.
    Extract(Operand<'a>, Vec<u64>),
    /// `insertvalue`, or `insertelement` at a constant index.
    Insert(Operand<'a>, Operand<'a>, Vec<u64>),
    /// `shufflevector`
    Shuffle(Operand<'a>, Operand<'a>, Operand<'a>),
    /// `call` or `invoke`.
    Call(Call<'a>),
    /// Debug information: a source variable lies at this address.
    Declare(Term<'a>, NodeId),
    /// Other debug information, or a fence.
    Nothing,
    /// `landingpad`, and whether it has a `catch` clause.
    LandingPad(Ty, bool),
    /// `br` without a condition.
    Jump(&'a str),
    /// `br` with a condition.
    Branch(Operand<'a>, &'a str, &'a str),
    /// `switch`: the value, the default and the cases.
    Switch(Operand<'a>, &'a str, Vec<(i128, &'a str)>),
    /// `ret`
    Return(Option<Operand<'a>>),
    /// `unreachable` or `resume`.
    Leave,
    /// Something that is not understood, by its opcode.
    Unknown(&'a str),
}

/// A `call` or an `invoke`.
#[derive(Clone, Debug)]
pub struct Call<'a> {
    /// The type of the result.
    pub result: Ty,
    /// How that is written.
    pub result_text: &'a str,
    /// What is called.
    pub callee: Operand<'a>,
    /// The arguments, without metadata.
    pub arguments: Vec<Operand<'a>>,
    /// How the attributes of each argument are written.
    pub attributes: Vec<&'a str>,
    /// The arguments that point to a value of which the callee gets a copy, by index.
    pub by_value: Vec<usize>,
    /// For `invoke`, where it returns to and where an exception lands.
    pub labels: Option<(&'a str, &'a str)>,
}

impl<'a> Call<'a> {
    /// The symbol that is called, through any casts.
    pub fn symbol(&self) -> Option<&'a str> {
        self.callee.term.symbol()
    }
}

impl<'a> Term<'a> {
    /// The symbol whose address this is, through any casts.
    pub fn symbol(&self) -> Option<&'a str> {
        match self {
            Term::Global(name) => Some(name),
            Term::Expression(operation) => match &**operation {
                Operation::Cast("bitcast", operand, ..) => operand.term.symbol(),
                _ => None,
            },
            _ => None,
        }
    }
}

/// The number of a metadata node.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NodeId(pub(crate) u32);

impl NodeId {
    pub(super) fn of(token: Token<'_>) -> Option<Self> {
        if let Token::Metadata(number) = token { number.parse().ok().map(Self) } else { None }
    }
}

pub(super) fn debug_attachment(text: &str) -> Option<NodeId> {
    let (_, node) = text.rsplit_once("!dbg ")?;
    NodeId::of(Lexer::new(node).token())
}
