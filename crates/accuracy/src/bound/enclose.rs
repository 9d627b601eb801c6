//! A bound on the error of a tape, over one box of inputs.
//!
//! By the mean value theorem, the error of an entry is exactly its own rounding error plus a slope
//! times the error of each operand, and intervals hold those slopes. So the output's error is a sum
//! over all roundings, each times the sum over its ways to the output of the products of slopes.
//! That is the first-order form of Solovyev and others (2018), but no remainder is left.

use floatproof_float::{Format, MathFunction as F, Rounding};
use floatproof_range::Interval;

use super::functions::{misses_the_cut, only_integer};
use super::graph::{Lattice, Operator, Rounder};
use super::guard::narrow;
use super::intervals::{add_up, hull, mul_up, product, quotient, root, within};
use super::rounding::{Grid, Rounded};
use super::tape::{Constraint, Entry, Side, Source, Tape};
use crate::calculus::{Calculus, derivatives, is_step};

/// What is known of an entry.
#[derive(Clone, Copy, Debug)]
pub struct Enclosure {
    pub computed: Interval,
    pub exact: Interval,
    /// Bounds the magnitude of its error.
    pub error: f64,
    /// Its error is at most `own` from the sum of its operands' errors times these slopes.
    pub slopes: [Interval; 2],
    pub own: f64,
    /// Whether `own` takes in the errors of the operands, which then have no slopes.
    pub is_cut: bool,
    /// What the errors of its operands come to, and what its rounding adds.
    pub inherited: f64,
    pub rounded: Rounded,
    grid: Grid,
}

impl Enclosure {
    fn new(computed: Interval, exact: Interval, error: f64, grid: Grid) -> Self {
        let rounded = Rounded { range: computed, absolute: 0.0, relative: 0.0, subnormals: 0.0 };
        let slopes = [Interval::ZERO; 2];
        Self {
            computed,
            exact,
            error,
            slopes,
            own: error,
            is_cut: true,
            inherited: error,
            rounded,
            grid,
        }
    }

    /// Holds all that lies between its two values.
    pub fn between(&self) -> Interval {
        hull(self.computed, self.exact)
    }

    /// Lets the two ranges and the error narrow each other; `None` if they cannot all hold. The
    /// error of an entry that lacks a side is infinite, and narrows nothing.
    fn reduce(&mut self) -> Option<()> {
        if self.error < f64::INFINITY {
            self.computed = self.computed.meet(self.exact + within(self.error))?;
            self.exact = self.exact.meet(self.computed + within(self.error))?;
        }
        self.error = self.error.min((self.computed - self.exact).magnitude());
        Some(())
    }

    fn side(&mut self, side: Side) -> &mut Interval {
        if side == Side::Computed { &mut self.computed } else { &mut self.exact }
    }
}

/// Evaluates tapes, in buffers that it keeps.
pub struct Encloser {
    pub mode: Rounding,
    /// One for each entry of the last tape.
    pub enclosures: Vec<Enclosure>,
    adjoints: Vec<Interval>,
}

impl Encloser {
    pub fn new(mode: Rounding) -> Self {
        Self { mode, enclosures: Vec::new(), adjoints: Vec::new() }
    }

    /// Bounds the absolute error of the output, and narrows the box by the guards. `None` if no
    /// input in the box takes the tape's paths.
    pub fn bound(&mut self, tape: &Tape, ranges: &mut [Interval]) -> Option<f64> {
        self.enclosures.clear();
        let mut constraints = tape.constraints.iter().peekable();
        for (index, entry) in tape.entries.iter().enumerate() {
            let enclosure = self.enclose(entry, ranges)?;
            self.enclosures.push(enclosure);
            while let Some(it) = constraints.next_if(|it| it.operands.iter().all(|&at| at <= index))
            {
                self.constrain(tape, it)?;
            }
        }
        for (entry, enclosure) in tape.entries.iter().zip(&self.enclosures) {
            if let Source::Variable(index) = entry.source
                && ranges[index] != enclosure.computed
            {
                ranges[index] = entry.lattice.snap(enclosure.computed)?;
            }
        }
        Some(self.first_order_sum(tape).min(self.enclosures[tape.output].error))
    }

    fn enclose(&self, entry: &Entry, ranges: &[Interval]) -> Option<Enclosure> {
        let given = |range| Enclosure::new(range, range, 0.0, Grid::of(entry.lattice, range));
        let twins = entry.twins.map(|indices| indices.map(|it| &self.enclosures[it]));
        let mut enclosure = match (entry.source, twins) {
            (Source::Variable(index), _) => return Some(given(ranges[index])),
            (Source::Constant(range), _) => return Some(given(range)),
            (Source::Operation(operator, operands), _) => {
                self.operation(entry, operator, operands)?
            }
            // If the runs order a and b differently, the computed a less the exact b lies between
            // the errors of the two.
            (Source::Jump { are_compared: true }, Some([a, b])) => {
                Enclosure::new(a.computed, b.exact, a.error.max(b.error), a.grid)
            }
            (Source::Jump { .. }, _) => {
                Enclosure::new(Interval::WHOLE, Interval::WHOLE, f64::INFINITY, Grid::UNKNOWN)
            }
        };
        if let Some([a, b]) = twins {
            enclosure.computed = enclosure.computed.meet(a.computed)?;
            enclosure.exact = enclosure.exact.meet(b.exact)?;
            enclosure.grid = enclosure.grid.meet(a.grid);
        }
        enclosure.reduce()?;
        if enclosure.is_cut {
            enclosure.own = enclosure.error;
        }
        Some(enclosure)
    }

    fn operation(
        &self,
        entry: &Entry,
        operator: Operator,
        [i, j]: [usize; 2],
    ) -> Option<Enclosure> {
        let (a, b) = (&self.enclosures[i], &self.enclosures[j]);
        let mut result =
            Enclosure::new(Interval::WHOLE, Interval::WHOLE, f64::INFINITY, Grid::UNKNOWN);
        let mut unrounded = Interval::WHOLE;
        if entry.has[0] {
            unrounded = operator.range(a.computed, b.computed, i == j)?;
            let grid = Grid::after(operator, [a.grid, b.grid], b.computed);
            result.rounded = entry.rounder.apply(unrounded, grid, self.mode);
            if let (Operator::Add, Rounder::Correct(format)) = (operator, entry.rounder) {
                result.rounded.absolute = result.rounded.absolute.min(self.sum_error(a, b, format));
            }
            result.computed = result.rounded.range;
            let on_lattice = Grid::of(entry.lattice, result.computed);
            // A correct rounding leaves a number as it is, or takes it to a coarser grid.
            let keeps_grid =
                matches!(entry.rounder, Rounder::None | Rounder::Correct(_) | Rounder::Flush(_));
            result.grid = if keeps_grid { grid.meet(on_lattice) } else { on_lattice };
        }
        let are_exact = a.error == 0.0 && b.error == 0.0;
        if entry.has[1] {
            let is_known = entry.has[0] && are_exact;
            result.exact =
                if is_known { unrounded } else { operator.range(a.exact, b.exact, i == j)? };
        }
        if entry.has != [true; 2] {
            return Some(result);
        }
        // The sign of a zero is not among the errors, and decides the side of the cut.
        let may_cross_cut = operator == Operator::Function(F::Atan2)
            && !misses_the_cut(a.between(), b.between())
            && !entry.has_exact_operands;
        let (mut inherited, mut apart) = (0.0, (unrounded - result.exact).magnitude());
        if !are_exact || may_cross_cut {
            result.slopes = slopes(operator, a, b, unrounded, result.exact);
            let [of_a, of_b] = result.slopes.map(Interval::magnitude);
            inherited = add_up(mul_up(of_a, a.error), mul_up(of_b, b.error));
            match operator {
                Operator::Function(F::Fmin | F::Fmax) => {
                    inherited = inherited.min(a.error.max(b.error))
                }
                Operator::Function(F::Sqrt) => {
                    apart = apart.min(root(Interval::point(a.error)).high)
                }
                Operator::Function(it) if is_step(it) => apart = apart.min(add_up(a.error, 2.0)),
                _ if may_cross_cut => inherited = f64::INFINITY,
                _ => {}
            }
        }
        // Slopes let errors cancel later, so they are given up only for a clear gain.
        result.is_cut = apart < inherited / 2.0 || inherited == f64::INFINITY;
        result.inherited = inherited.min(apart);
        result.error = add_up(result.inherited, result.rounded.absolute);
        result.own = result.rounded.absolute;
        Some(result)
    }

    /// The float nearest to a sum of floats is at least as near as either of them.
    fn sum_error(&self, a: &Enclosure, b: &Enclosure, format: Format) -> f64 {
        let limit = |kept: &Enclosure, other: &Enclosure| match other.computed.magnitude() {
            size if kept.grid.fits(format)
                && (self.mode == Rounding::NearestEven || size == 0.0) =>
            {
                size
            }
            _ => f64::INFINITY,
        };
        limit(a, b).min(limit(b, a))
    }

    fn constrain(&mut self, tape: &Tape, constraint: &Constraint) -> Option<()> {
        let &Constraint { side, relations, operands, diverges } = constraint;
        if diverges && operands.iter().all(|&it| self.enclosures[it].error == 0.0) {
            return None;
        }
        let ranges = operands.map(|it| *self.enclosures[it].side(side));
        let lattices = operands.map(|it| tape.entries[it].lattice);
        let lattices =
            if side == Side::Computed { lattices } else { lattices.map(Lattice::when_exact) };
        let narrowed = narrow(relations, ranges, lattices)?;
        for (at, index) in operands.into_iter().enumerate() {
            if narrowed[at] != ranges[at] {
                *self.enclosures[index].side(side) = narrowed[at];
                self.narrow_operands(tape, index)?;
            }
        }
        Some(())
    }

    /// Passes what has been learnt of an entry back through changes of sign.
    fn narrow_operands(&mut self, tape: &Tape, mut index: usize) -> Option<()> {
        loop {
            self.enclosures[index].reduce()?;
            let (entry, result) = (&tape.entries[index], self.enclosures[index]);
            let Source::Operation(operator, [next, _]) = entry.source else { return Some(()) };
            if !operator.is_invertible() {
                return Some(());
            }
            let operand = &mut self.enclosures[next];
            let is_unflushed =
                matches!(entry.rounder, Rounder::Flush(_)) && result.computed.mignitude() > 0.0;
            if entry.has[0] && (entry.rounder == Rounder::None || is_unflushed) {
                operand.computed = operator.operand(result.computed, operand.computed)?;
            }
            if entry.has[1] {
                operand.exact = operator.operand(result.exact, operand.exact)?;
            }
            index = next;
        }
    }

    /// Sums each rounding error times its effect on the output, which reverse-mode differentiation
    /// gives.
    fn first_order_sum(&mut self, tape: &Tape) -> f64 {
        self.adjoints.clear();
        self.adjoints.resize(tape.output + 1, Interval::ZERO);
        self.adjoints[tape.output] = Interval::ONE;
        let mut sum = 0.0;
        for index in (0..=tape.output).rev() {
            let (adjoint, enclosure) = (self.adjoints[index], &self.enclosures[index]);
            if adjoint == Interval::ZERO || enclosure.error == 0.0 {
                continue;
            }
            sum = add_up(sum, mul_up(adjoint.magnitude(), enclosure.own));
            if let (Source::Operation(_, operands), false) =
                (tape.entries[index].source, enclosure.is_cut)
            {
                for (operand, slope) in operands.into_iter().zip(enclosure.slopes) {
                    if self.enclosures[operand].error != 0.0 && slope != Interval::ZERO {
                        self.adjoints[operand] = self.adjoints[operand] + product(adjoint, slope);
                    }
                }
            }
        }
        sum
    }
}

/// Holds numbers `s` and `t` for which the operator on the computed operands, less that on the exact
/// ones, is `s` times the error of `a` plus `t` times that of `b`.
fn slopes(
    operator: Operator,
    a: &Enclosure,
    b: &Enclosure,
    unrounded: Interval,
    exact: Interval,
) -> [Interval; 2] {
    let (zero, one, any) = (Interval::ZERO, Interval::ONE, [Interval::WHOLE; 2]);
    let (x, y) = (a.between(), b.between());
    let function = match operator {
        Operator::Identity => return [one, zero],
        Operator::Negate => return [-one, zero],
        Operator::Add => return [one, one],
        Operator::Mul => return [b.computed, a.exact],
        Operator::Div => return [quotient(one, b.computed), quotient(-exact, b.computed)],
        Operator::Function(function) => function,
        Operator::Variable(_) | Operator::Float(_) | Operator::Integer(_) => return any,
    };
    match function {
        F::Sqrt => [one.over(unrounded + exact), zero],
        F::Fabs if x.low >= 0.0 => [one, zero],
        F::Fabs if x.high <= 0.0 => [-one, zero],
        F::Fabs => [within(1.0), zero],
        F::Fmin | F::Fmax if x.high <= y.low || y.high <= x.low => {
            if (x.high <= y.low) == (function == F::Fmin) { [one, zero] } else { [zero, one] }
        }
        F::Fmin | F::Fmax => [Interval::new(0.0, 1.0); 2],
        F::Hypot if x.mignitude().max(y.mignitude()) == 0.0 => [within(1.0); 2],
        F::Atan2 if !misses_the_cut(x, y) => any,
        // Elsewhere a power has no value between the two operands.
        F::Pow if x.low < 0.0 && only_integer(y).is_none() => any,
        _ => derivatives(function, x, y).unwrap_or(any),
    }
}
