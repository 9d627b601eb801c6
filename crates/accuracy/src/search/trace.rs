//! The record of a run's floats: each with its computed value, and an estimate of its exact one.

use floatproof_float::{BinaryOp, Float, MathFunction};
use floatproof_program::Position;
use floatproof_program::interpreter::StackFrame;
use smallvec::SmallVec;

use super::wide::Wide;

/// What made a float.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// It is part of the input.
    Input,
    /// It is a constant, or comes from integers alone without rounding.
    Constant,
    /// An arithmetic operator.
    Binary(BinaryOp),
    /// A function of the math library.
    Math(MathFunction),
    /// A conversion to a float.
    Conversion,
    /// A comparison or a conversion to an integer, which comes out differently in exact arithmetic.
    Decision,
}

/// A float of a run: that of a record, or its negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Term {
    pub index: u32,
    pub is_negated: bool,
}

/// Where and when a run did something.
#[derive(Clone, Copy, Debug, Default)]
pub struct Moment {
    /// The innermost call that has a position.
    pub frame: Option<StackFrame>,
    /// Where the entry was.
    pub in_entry: Option<Position>,
    /// The number of operations that had been evaluated.
    pub time: u64,
}

#[derive(Clone, Debug)]
pub struct Record {
    pub action: Action,
    pub computed: Float,
    pub exact: Wide,
    /// Each with the derivative by it.
    pub operands: SmallVec<[(Term, Wide); 2]>,
    pub moment: Moment,
}

#[derive(Default)]
pub struct Trace {
    pub records: Vec<Record>,
    adjoints: Vec<Wide>,
}

impl Term {
    pub fn signed(self, value: Wide) -> Wide {
        if self.is_negated { -value } else { value }
    }
}

impl Trace {
    pub fn record(&self, term: Term) -> &Record {
        &self.records[term.index as usize]
    }

    pub fn computed(&self, term: Term) -> Float {
        let value = self.record(term).computed;
        if term.is_negated { -value } else { value }
    }

    pub fn exact(&self, term: Term) -> Wide {
        term.signed(self.record(term).exact)
    }

    pub fn error(&self, term: Term) -> Wide {
        Wide::from_float(self.computed(term)) - self.exact(term)
    }

    /// How far a sum of terms moves, to first order, if each input moves by an ulp.
    pub fn sensitivity(&mut self, terms: &[Term]) -> Wide {
        let Some(last) = terms.iter().map(|it| it.index as usize).max() else { return Wide::ZERO };
        self.adjoints.clear();
        self.adjoints.resize(last + 1, Wide::ZERO);
        for term in terms {
            self.adjoints[term.index as usize] =
                self.adjoints[term.index as usize] + term.signed(Wide::ONE);
        }
        let mut sum = Wide::ZERO;
        for (index, record) in self.records[..=last].iter().enumerate().rev() {
            let adjoint = self.adjoints[index];
            if adjoint.is_zero() {
                continue;
            } else if record.action == Action::Input {
                sum = sum + (adjoint * record.exact.ulp(record.computed.format())).abs();
            }
            for &(term, slope) in record.operands.iter().filter(|(_, slope)| !slope.is_zero()) {
                let own = &mut self.adjoints[term.index as usize];
                *own = *own + term.signed(adjoint * slope);
            }
        }
        sum
    }
}
