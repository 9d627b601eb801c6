//! The store of terms. Equal terms are stored once, and every term comes after its operands.

mod builder;
mod evaluate;
mod inspect;
mod print;

use std::ops::{Index, IndexMut};

use floatproof_float::{BinaryOp, Float, Format, MathFunction, MathMode, Rounding};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

pub use self::inspect::Shape;
use crate::value::{Sort, Value, rounding_of};

/// A term of one [`Terms`] store.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u32);

impl Term {
    pub(crate) fn index(self) -> usize {
        self.0 as usize
    }
}

/// An operation on two bit-vectors of one width, with SMT-LIB's meaning.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BitOp {
    /// Wrapping addition.
    Add,
    /// Wrapping subtraction.
    Sub,
    /// Wrapping multiplication.
    Mul,
    /// Unsigned division; all ones for a zero divisor.
    UnsignedDiv,
    /// Unsigned remainder; the dividend for a zero divisor.
    UnsignedRem,
    /// Bitwise and.
    And,
    /// Bitwise or.
    Or,
    /// Bitwise exclusive or.
    Xor,
    /// Shift left; zero from the width on.
    ShiftLeft,
    /// Logical shift right; zero from the width on.
    ShiftRight,
    /// Shift right, copying the sign.
    ArithmeticShiftRight,
}

/// A comparison of two floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Relation {
    Less,
    LessEqual,
    /// The zeros are equal, and NaN equals nothing.
    Equal,
}

/// A property of a float. NaN is neither negative nor positive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Class {
    /// Not a number.
    Nan,
    /// +∞ or −∞.
    Infinite,
    /// +0 or −0.
    Zero,
    /// Finite, with full precision.
    Normal,
    /// Not zero, and below the least normal magnitude.
    Subnormal,
    /// From −∞ to −0.
    Negative,
    /// From +0 to +∞.
    Positive,
}

/// A call of the math library.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct MathCall {
    pub function: MathFunction,
    pub format: Format,
    pub mode: MathMode,
}

/// What a term computes. An operation that rounds takes the rounding mode as its first operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Constant(u128),
    /// Holds the index of its name.
    Variable(usize),
    Not,
    And,
    Ite,
    /// The same value: the zeros differ, and NaN equals itself.
    Same,
    Bits(BitOp),
    BitsLess {
        signed: bool,
    },
    /// The first operand gives the high bits.
    Concat,
    Extract {
        low: u32,
    },
    SignExtend,
    Neg,
    Abs,
    Arithmetic(BinaryOp),
    Sqrt,
    Fma,
    Remainder,
    RoundToIntegral,
    Convert,
    FromInt {
        signed: bool,
    },
    /// The last operand is the result for NaN and for values out of range.
    ToInt {
        signed: bool,
    },
    FromBits,
    /// NaN gives the bits of [`Float::nan`].
    ToBits,
    Compare(Relation),
    Is(Class),
    Math(MathCall),
}

pub(crate) type Operands = SmallVec<[Term; 4]>;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Node {
    pub op: Op,
    pub sort: Sort,
    pub args: Operands,
}

/// Builds and holds terms. It only grows, and a query costs nothing for the terms that it does not reach.
///
/// Operations on constants are folded, but for calls whose result depends on the math library.
///
/// # Panics
///
/// The builders panic on operands of the wrong sort, and on bit-vectors wider than [`Sort::MAX_WIDTH`].
#[derive(Clone, Debug, Default)]
pub struct Terms {
    nodes: Vec<Node>,
    shared: FxHashMap<Node, Term>,
    names: Vec<String>,
}

impl Terms {
    /// An empty store.
    pub fn new() -> Terms {
        Terms::default()
    }

    /// How many terms there are.
    pub fn len(&self) -> usize {
        self.nodes.len()
    }

    /// Whether there are no terms.
    pub fn is_empty(&self) -> bool {
        self.nodes.is_empty()
    }

    /// A new variable, distinct from all others whatever its name.
    pub fn variable(&mut self, name: impl Into<String>, sort: Sort) -> Term {
        self.names.push(name.into());
        self.intern(Op::Variable(self.names.len() - 1), sort, &[])
    }

    /// A constant.
    pub fn constant(&mut self, value: Value) -> Term {
        self.intern(Op::Constant(value.bits()), value.sort(), &[])
    }

    /// The term's sort.
    pub fn sort(&self, term: Term) -> Sort {
        self.node(term).sort
    }

    /// The term's value, if it is a constant.
    pub fn as_constant(&self, term: Term) -> Option<Value> {
        self.constant_bits(term).map(|bits| Value::from_bits(self.sort(term), bits))
    }

    /// The term's name, if it is a variable.
    pub fn name(&self, term: Term) -> Option<&str> {
        if let Op::Variable(index) = self.op(term) { Some(&self.names[index]) } else { None }
    }

    /// The variables that `roots` depend on, oldest first.
    pub fn variables(&self, roots: &[Term]) -> Vec<Term> {
        let mut reached = self.reachable(roots);
        reached.retain(|&term| self.is_variable(term));
        reached
    }

    pub(crate) fn with_capacity(capacity: usize) -> Terms {
        Terms {
            nodes: Vec::with_capacity(capacity),
            shared: FxHashMap::with_capacity_and_hasher(capacity, Default::default()),
            names: Vec::new(),
        }
    }

    pub(crate) fn node(&self, term: Term) -> &Node {
        &self.nodes[term.index()]
    }

    pub(crate) fn op(&self, term: Term) -> Op {
        self.node(term).op
    }

    pub(crate) fn args(&self, term: Term) -> &[Term] {
        &self.node(term).args
    }

    pub(crate) fn all(&self) -> impl DoubleEndedIterator<Item = Term> + use<> {
        (0..self.nodes.len() as u32).map(Term)
    }

    pub(crate) fn is_variable(&self, term: Term) -> bool {
        matches!(self.op(term), Op::Variable(_))
    }

    pub(crate) fn constant_bits(&self, term: Term) -> Option<u128> {
        if let Op::Constant(bits) = self.op(term) { Some(bits) } else { None }
    }

    pub(crate) fn constant_float(&self, term: Term) -> Option<Float> {
        self.as_constant(term)?.float()
    }

    pub(crate) fn constant_mode(&self, term: Term) -> Option<Rounding> {
        self.constant_bits(term).map(rounding_of)
    }

    /// Whether a rounding mode is a constant that treats both signs alike.
    pub(crate) fn rounds_symmetrically(&self, mode: Term) -> bool {
        self.constant_mode(mode).is_some_and(|mode| mode.truncates(false) == mode.truncates(true))
    }

    /// The term for this operation, if the store has it.
    pub(crate) fn find(&self, op: Op, sort: Sort, args: &[Term]) -> Option<Term> {
        self.shared.get(&Node { op, sort, args: args.into() }).copied()
    }

    pub(crate) fn width(&self, term: Term) -> u32 {
        self.sort(term).width()
    }

    pub(crate) fn format(&self, term: Term) -> Format {
        self.sort(term).format().expect("the term is a float")
    }

    /// The terms that `roots` reach, each after its operands.
    pub fn reachable(&self, roots: &[Term]) -> Vec<Term> {
        let mut seen = FxHashSet::default();
        let mut reached: Vec<Term> =
            roots.iter().copied().filter(|&root| seen.insert(root)).collect();
        let mut next = 0;
        while let Some(&term) = reached.get(next) {
            reached.extend(self.args(term).iter().filter(|&&arg| seen.insert(arg)));
            next += 1;
        }
        reached.sort_unstable();
        reached
    }

    /// The term as given, or its value if the operands are constants.
    pub(crate) fn apply(&mut self, op: Op, sort: Sort, args: &[Term]) -> Term {
        let values: Option<SmallVec<[u128; 4]>> =
            args.iter().map(|&arg| self.constant_bits(arg)).collect();
        match values
            .filter(|_| op.is_determined())
            .and_then(|values| self.compute(op, sort, args, &values))
        {
            Some(bits) => self.constant(Value::from_bits(sort, bits)),
            None => self.intern(op, sort, args),
        }
    }

    fn intern(&mut self, op: Op, sort: Sort, args: &[Term]) -> Term {
        assert!((1..=Sort::MAX_WIDTH).contains(&sort.width()), "{sort:?} is not a supported sort");
        *self.shared.entry(Node { op, sort, args: args.into() }).or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            Term(u32::try_from(self.nodes.len() - 1).expect("fewer than 2^32 terms"))
        })
    }
}

impl Op {
    /// Whether the operands fix the result, whichever math library is used.
    pub fn is_determined(self) -> bool {
        !matches!(self, Op::Math(call) if !call.is_determined())
    }
}

impl MathCall {
    /// Whether every math library gives the same result. C fixes only the lowest bits of `remquo`'s
    /// quotient, and not what `ilogb` makes of zero and NaN.
    pub fn is_determined(self) -> bool {
        self.function.is_exact()
            && !matches!(self.function, MathFunction::RemquoQuotient | MathFunction::Ilogb)
    }
}

/// A value for each term of a store.
#[derive(Clone, Debug)]
pub(crate) struct TermMap<T>(Vec<T>);

impl<T> TermMap<T> {
    pub fn new(terms: &Terms, value: impl FnMut(Term) -> T) -> TermMap<T> {
        TermMap(terms.all().map(value).collect())
    }

    /// Adds a value for each term that the store has gained.
    pub fn grow(&mut self, terms: &Terms, value: impl FnMut() -> T) {
        self.0.resize_with(terms.len(), value);
    }
}

impl<T> Index<Term> for TermMap<T> {
    type Output = T;

    fn index(&self, term: Term) -> &T {
        &self.0[term.index()]
    }
}

impl<T> IndexMut<Term> for TermMap<T> {
    fn index_mut(&mut self, term: Term) -> &mut T {
        &mut self.0[term.index()]
    }
}
