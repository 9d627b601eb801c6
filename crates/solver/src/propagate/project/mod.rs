//! Direct and indirect projections of each operation, on top of the set arithmetic of `floatproof_range`.
//!
//! A direct projection holds every result of the operands' members. An indirect one keeps every
//! operand that, with some members of the others, gives a member of the result.

mod direct;
mod indirect;
mod sets;

use floatproof_float::Format;
use floatproof_range::{FloatSet, IntOp, IntSet, compare};

use super::domain::{Domain, Domains};
use crate::term::{Op, Relation, Term, Terms};
use crate::value::Sort;

/// One term, with the current domains of all.
pub(super) struct Projection<'a> {
    terms: &'a Terms,
    domains: &'a Domains,
    op: Op,
    sort: Sort,
    args: &'a [Term],
    result: &'a Domain,
}

fn shifted(set: &IntSet, op: IntOp, distance: u32) -> IntSet {
    set.apply(op, &IntSet::singleton(set.width(), distance.into()))
}

impl<'a> Projection<'a> {
    pub fn new(terms: &'a Terms, domains: &'a Domains, term: Term) -> Projection<'a> {
        let node = terms.node(term);
        Projection {
            terms,
            domains,
            op: node.op,
            sort: node.sort,
            args: &node.args,
            result: &domains[term],
        }
    }

    fn arg(&self, index: usize) -> &Domain {
        &self.domains[self.args[index]]
    }

    fn floats(&self, index: usize) -> &FloatSet {
        self.arg(index).floats()
    }

    fn integers(&self, index: usize) -> &IntSet {
        self.arg(index).integers()
    }

    /// The sets' casts use x87's layout in memory, which is not the encoding that terms use.
    fn casts_x87(&self) -> bool {
        matches!(self.op, Op::FromBits | Op::ToBits) && self.sort.width() == Format::X87.width()
    }

    /// Whether the first operand is a rounding mode.
    fn rounds(&self) -> bool {
        matches!(
            self.op,
            Op::Arithmetic(_)
                | Op::Sqrt
                | Op::Fma
                | Op::RoundToIntegral
                | Op::Convert
                | Op::FromInt { .. }
                | Op::ToInt { .. }
        )
    }

    /// The comparison that decides an `ite`, if it compares one of the branches.
    pub fn guard(&self) -> Option<(Relation, &'a [Term])> {
        let Op::Compare(relation) =
            self.terms.op(*self.args.first().filter(|_| self.op == Op::Ite)?)
        else {
            return None;
        };
        let sides = self.terms.args(self.args[0]);
        sides.iter().any(|side| self.args[1..].contains(side)).then_some((relation, sides))
    }

    /// The values of an `ite`'s branch when that branch is taken. This makes minima, maxima and clamps tight.
    fn branch(&self, taken: bool) -> Domain {
        let branch = self.args[if taken { 1 } else { 2 }];
        let narrowed = |cases, other: Term| {
            compare::narrow_left(cases, self.domains[branch].floats(), self.domains[other].floats())
                .into()
        };
        match self.guard() {
            Some((relation, &[left, right])) if left == branch => {
                narrowed(relation.cases(taken), right)
            }
            Some((relation, &[left, right])) if right == branch => {
                narrowed(relation.cases(taken).swapped(), left)
            }
            _ => self.domains[branch],
        }
    }
}
