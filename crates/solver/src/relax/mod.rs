//! A linear relaxation with rigorous error terms.
//!
//! Each finite float term gets an affine form over the variables, whose error covers both the
//! non-linear part and the rounding. Comparisons become linear rows. The simplex method proposes
//! weights for a sum of rows; that sum is recomputed rigorously, and only it can refute
//! (Neumaier and Shcherbina, "Safe bounds in linear and mixed-integer linear programming", 2004).

mod expansion;
mod polynomial;
mod rounding;
mod simplex;

use floatproof_float::{BinaryOp, Rounding};
use floatproof_range::affine::{ROUNDING_SLACK, upper_bound};
use floatproof_range::{AffineForm, FloatSet, Interval, Relation as Cases};

pub(crate) use self::expansion::Expansion;
use self::rounding::rounding_error;
use crate::limits::Meter;
use crate::propagate::{Cause, Conflict, Domain, Propagator};
use crate::term::{Op, Relation, Term, TermMap, Terms};
use crate::value::{Sort, rounding_of};

/// A longer form is replaced by a symbol of its own, which keeps the cost linear on long sums.
const MAX_SYMBOLS: usize = 48;
/// The most cells of a simplex table.
const MAX_CELLS: usize = 20_000;
/// A symbol's range has width 2. A row narrows it only if that leaves less than this.
const MAX_WIDTH_LEFT: f64 = 1.6;

/// A term that the forms treat as an unknown: `centre + radius·symbol`.
#[derive(Clone, Copy)]
struct Symbol {
    term: Term,
    centre: f64,
    radius: f64,
}

/// What is known of a finite term's value.
#[derive(Clone)]
struct Enclosure {
    form: AffineForm,
    bounds: Interval,
    cause: Cause,
}

/// A form whose value is at most zero in every solution.
struct Row {
    form: AffineForm,
    cause: Cause,
}

pub(crate) struct Relaxation {
    symbols: Vec<Symbol>,
    enclosures: TermMap<Option<Enclosure>>,
    rows: Vec<Row>,
    /// After a run, values of terms at which the linear rows have the most slack.
    pub point: Vec<(Term, f64)>,
}

impl Relaxation {
    pub fn new(terms: &Terms) -> Relaxation {
        Relaxation {
            symbols: Vec::new(),
            enclosures: TermMap::new(terms, |_| None),
            rows: Vec::new(),
            point: Vec::new(),
        }
    }

    /// Narrows the domains, or refutes them. The constraints on what it narrows are left in the queue.
    pub fn run(&mut self, propagator: &mut Propagator, meter: &mut Meter) -> Result<(), Conflict> {
        self.symbols.clear();
        self.rows.clear();
        self.point.clear();
        for term in propagator.problem.terms.all() {
            meter.spend(2);
            match propagator.domains[term] {
                Domain::Float(_) => {
                    self.enclosures[term] = self.enclose(term, propagator)?;
                    meter.spend(
                        self.enclosures[term]
                            .as_ref()
                            .map_or(0, |enclosure| 6 + enclosure.form.coefficients.len() as u64),
                    );
                }
                _ => self.add_rows(term, propagator)?,
            }
        }
        let combined = self.solve(meter);
        self.rows.iter().chain(&combined).try_for_each(|row| self.contract(row, propagator))
    }

    /// The term's form, from its operands' if that says more than its range. `None` unless it is finite.
    fn enclose(
        &mut self,
        term: Term,
        propagator: &mut Propagator,
    ) -> Result<Option<Enclosure>, Conflict> {
        let set = *propagator.domains[term].floats();
        let Some((low, high)) = set
            .f64_bounds()
            .filter(|(low, high)| !set.has_nan() && low.is_finite() && high.is_finite())
        else {
            return Ok(None);
        };
        let own_cause = propagator.causes[term];
        if low == high {
            self.add_definition(term, low, propagator);
            return Ok(Some(Enclosure {
                form: AffineForm::constant(low),
                bounds: Interval::new(low, high),
                cause: own_cause,
            }));
        }
        let radius = upper_bound(high / 2.0 - low / 2.0 + f64::EPSILON * low.abs().max(high.abs()));
        let useful = |form: &AffineForm| {
            form.magnitude().is_finite()
                && form.error < radius
                && form.coefficients.len() <= MAX_SYMBOLS
        };
        let Some(form) = self.derive(term, propagator, low.abs().max(high.abs())).filter(useful)
        else {
            let centre = low.midpoint(high);
            let form = AffineForm {
                centre,
                coefficients: [(self.symbols.len(), radius)].into_iter().collect(),
                error: 0.0,
            };
            self.symbols.push(Symbol { term, centre, radius });
            return Ok(Some(Enclosure {
                form,
                bounds: Interval::new(low, high),
                cause: own_cause,
            }));
        };
        let cause = self.cause_of_form(term, propagator);
        let range = form.range();
        let bounds = Interval::new(range.low.max(low), range.high.min(high));
        if bounds.high - bounds.low < radius {
            propagator.restrict(
                term,
                &FloatSet::from_f64_bounds(set.format(), range.low, range.high).into(),
                cause,
            )?;
        }
        Ok(Some(Enclosure { form, bounds, cause }))
    }

    /// A term whose value is fixed still ties its operands together, as in `(x + y) − x = 0`.
    fn add_definition(&mut self, term: Term, value: f64, propagator: &Propagator) {
        let Some(form) = self.derive(term, propagator, value.abs()) else { return };
        let difference = form.combine(1.0, &AffineForm::constant(value), -1.0);
        if difference.spread() > 0.0 && difference.magnitude().is_finite() {
            let cause = self.cause_of_form(term, propagator);
            self.rows.extend([1.0, -1.0].map(|sign| Row { form: difference.scaled(sign), cause }));
        }
    }

    /// The cause of a term's range, and of all that its derived form rests on.
    fn cause_of_form(&self, term: Term, propagator: &Propagator) -> Cause {
        let of_operand = |&arg: &Term| {
            self.enclosures[arg]
                .as_ref()
                .map_or(propagator.causes[arg], |enclosure| enclosure.cause)
        };
        let operands = propagator.problem.terms.args(term).iter();
        operands.map(of_operand).fold(propagator.causes[term], |all, cause| all | cause)
    }

    /// The form of a finite result of at most this magnitude, from those of its operands.
    fn derive(&self, term: Term, propagator: &Propagator, magnitude: f64) -> Option<AffineForm> {
        let terms = &propagator.problem.terms;
        let args = terms.args(term);
        let form =
            |index: usize| self.enclosures[args[index]].as_ref().map(|enclosure| &enclosure.form);
        let bounds =
            |index: usize| self.enclosures[args[index]].as_ref().map(|enclosure| enclosure.bounds);
        let product =
            || Some(if args[1] == args[2] { form(1)?.squared() } else { form(1)?.times(form(2)?) });
        let mut exact = match terms.op(term) {
            Op::Neg => return Some(form(0)?.scaled(-1.0)),
            Op::Abs => return Some(form(0)?.abs(bounds(0)?)),
            Op::Ite => {
                return form(if propagator.domains[args[0]].truth()? { 1 } else { 2 }).cloned();
            }
            Op::Convert if terms.format(term).includes(terms.format(args[1])) => {
                return form(1).cloned();
            }
            Op::RoundToIntegral => {
                // The middle and the radius of the distance to the integer.
                let (offset, error) = match terms.constant_mode(args[0])? {
                    Rounding::NearestEven | Rounding::NearestAway => (0.0, 0.5),
                    Rounding::TowardPositive => (0.5, 0.5),
                    Rounding::TowardNegative => (-0.5, 0.5),
                    Rounding::TowardZero => (0.0, 1.0),
                };
                return Some(form(1)?.clone().shifted(offset, error));
            }
            Op::Convert => form(1)?.clone(),
            Op::Arithmetic(BinaryOp::Add) => form(1)?.combine(1.0, form(2)?, 1.0),
            Op::Arithmetic(BinaryOp::Sub) => form(1)?.combine(1.0, form(2)?, -1.0),
            Op::Arithmetic(BinaryOp::Mul) => product()?,
            Op::Arithmetic(BinaryOp::Div) => form(1)?.times(&form(2)?.reciprocal(bounds(2)?)?),
            Op::Fma => product()?.combine(1.0, form(3)?, 1.0),
            Op::Sqrt => form(1)?.sqrt(bounds(1)?)?,
            _ => return None,
        };
        let mode = propagator.domains[args[0]].as_singleton().map(rounding_of);
        exact.error = upper_bound(
            exact.error + rounding_error(terms.format(term), mode, magnitude, exact.magnitude())?,
        );
        Some(exact)
    }

    /// Turns a comparison of two finite terms into rows if its value is known, and else tries to decide it.
    fn add_rows(&mut self, term: Term, propagator: &mut Propagator) -> Result<(), Conflict> {
        let terms = &propagator.problem.terms;
        let truth = propagator.domains[term].truth();
        let (relation, a, b) = match (terms.op(term), terms.args(term)) {
            (Op::Compare(relation), &[a, b]) => (relation, a, b),
            (Op::Same, &[a, b])
                if truth != Some(false) && matches!(terms.sort(a), Sort::Float(_)) =>
            {
                (Relation::Equal, a, b)
            }
            _ => return Ok(()),
        };
        let (Some(a), Some(b)) = (&self.enclosures[a], &self.enclosures[b]) else { return Ok(()) };
        let (difference, cause) =
            (a.form.combine(1.0, &b.form, -1.0), a.cause | b.cause | propagator.causes[term]);
        let Interval { low, high } = difference.range();
        if !difference.magnitude().is_finite() {
            return Ok(());
        } else if low > 0.0 || high < 0.0 {
            let holds = relation.cases(true).intersects(if low > 0.0 {
                Cases::GREATER
            } else {
                Cases::LESS
            });
            return propagator.restrict(term, &holds.into(), cause);
        }
        for (excluded, sign) in [(Cases::GREATER, 1.0), (Cases::LESS, -1.0)] {
            if truth.is_some_and(|truth| !relation.cases(truth).intersects(excluded))
                && difference.spread() > 0.0
            {
                self.rows.push(Row { form: difference.scaled(sign), cause });
            }
        }
        Ok(())
    }

    /// Finds the point with the most slack, and returns the weighted sum of the rows that limit it.
    fn solve(&mut self, meter: &mut Meter) -> Option<Row> {
        let mut used: Vec<usize> =
            self.rows.iter().flat_map(|row| &row.form.coefficients).map(|entry| entry.0).collect();
        used.sort_unstable();
        used.dedup();
        let cells = self.rows.len() * used.len();
        if cells == 0 || cells > MAX_CELLS {
            return None;
        }
        let scales: Vec<f64> =
            self.rows.iter().map(|row| 1.0 / upper_bound(row.form.spread())).collect();
        let dense = |(row, scale): (&Row, &f64)| {
            let mut line = vec![0.0; used.len()];
            row.form.coefficients.iter().for_each(|&(symbol, coefficient)| {
                line[used.partition_point(|&other| other < symbol)] = coefficient * scale
            });
            (line, (row.form.centre - row.form.error) * scale)
        };
        let (lines, offsets): (Vec<_>, Vec<_>) = self.rows.iter().zip(&scales).map(dense).unzip();
        let optimum = simplex::minimise_violation(&lines, &offsets);
        meter.spend((optimum.pivots + 4) * (cells as u64 / 16 + self.rows.len() as u64 + 5));
        let value = |(&symbol, position): (&usize, &f64)| {
            let Symbol { term, centre, radius } = self.symbols[symbol];
            (term, centre + radius * position)
        };
        self.point = used.iter().zip(&optimum.point).map(value).collect();
        // Any weights that are not negative give a valid row, however poor the simplex method's arithmetic was.
        let weighted = self
            .rows
            .iter()
            .zip(&scales)
            .zip(&optimum.weights)
            .filter(|(_, weight)| **weight > 0.0);
        let start = Row { form: AffineForm::default(), cause: Cause::NONE };
        Some(weighted.fold(start, |sum, ((row, scale), weight)| Row {
            form: sum.form.combine(1.0, &row.form, scale * weight),
            cause: sum.cause | row.cause,
        }))
    }

    /// Narrows each symbol of a row, supposing that all the others are as favourable as they can be.
    fn contract(&self, row: &Row, propagator: &mut Propagator) -> Result<(), Conflict> {
        if !row.form.magnitude().is_finite() {
            return Ok(());
        }
        let slack = -row.form.range().low;
        if slack < 0.0 {
            return Err(row.cause);
        }
        for &(symbol, coefficient) in &row.form.coefficients {
            // The symbol is within this distance of the end that makes the row least.
            let reach = upper_bound(slack / coefficient.abs());
            if reach < MAX_WIDTH_LEFT {
                let Symbol { term, centre, radius } = self.symbols[symbol];
                let limit = centre + coefficient.signum() * radius * (reach - 1.0);
                let Interval { low, high } =
                    Interval::around(limit, upper_bound(ROUNDING_SLACK * (centre.abs() + radius)));
                let (low, high) = if coefficient > 0.0 {
                    (f64::NEG_INFINITY, high)
                } else {
                    (low, f64::INFINITY)
                };
                if limit.is_finite() {
                    propagator.restrict(
                        term,
                        &FloatSet::from_f64_bounds(
                            propagator.problem.terms.format(term),
                            low,
                            high,
                        )
                        .into(),
                        row.cause,
                    )?;
                }
            }
        }
        Ok(())
    }
}
