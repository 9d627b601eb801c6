//! Models from real roots, after Barr, Vo, Le and Su, "Automatic Detection of Floating-Point
//! Exceptions" (POPL 2013).
//!
//! All variables but one get values, and so, in order, does each call that depends on them. What is
//! left of each condition compares rational functions of that variable, and over the reals its
//! truth changes only at their roots. The floats around and between the roots are then tried with
//! the true, rounded operations. This ignores rounding and most values, so it never refutes
//! anything.

mod polynomial;

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use floatproof_float::{BinaryOp, Float, Format};
use floatproof_solver::{Model, Range, Shape, Solver, Sort, Term, Terms, Value};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

use self::polynomial::Rational;
use crate::valuation::Valuation;

/// A term of a higher degree is given its value, as a call is.
const MOST_DEGREE: usize = 12;
/// How many floats are tried on each side of a root.
const NEIGHBOURS: i128 = 2;
/// How many variables are solved for in turn before all get new values.
const MOVES: usize = 4;

struct Search<'a> {
    terms: &'a Terms,
    conditions: &'a [Term],
    /// What propagation leaves to each term, in the order of the terms.
    ranges: BTreeMap<Term, Range>,
    random: Xoshiro256PlusPlus,
    steps: u64,
}

/// Looks for a model for about `steps`. Also returns the steps that it took.
pub(crate) fn search(
    solver: &mut Solver,
    terms: &Terms,
    conditions: &[Term],
    hint: &Model,
    steps: u64,
) -> (Option<Model>, u64) {
    let (reached, before) = (terms.reachable(conditions), solver.statistics.steps);
    let ranges = solver.ranges(terms, conditions, &reached);
    let spent = solver.statistics.steps - before + 20 * reached.len() as u64;
    let Some(ranges) = ranges else { return (None, spent) };
    let random = Xoshiro256PlusPlus::seed_from_u64(solver.options.seed ^ steps);
    let ranges = reached.into_iter().zip(ranges).collect();
    let mut search = Search { terms, conditions, ranges, random, steps: spent };
    let mut model = search.concretise(Some(hint));
    loop {
        let found = search.descend(model, steps);
        if found.is_some() || search.steps >= steps {
            return (found, search.steps);
        }
        model = search.concretise(None);
    }
}

impl Search<'_> {
    /// A value in its range for each variable: the hint's if that is one, else a random one.
    fn concretise(&mut self, hint: Option<&Model>) -> Model {
        let mut model = Model::default();
        for (&term, range) in self.ranges.iter().filter(|(it, _)| self.terms.name(**it).is_some()) {
            let sort = self.terms.sort(term);
            let given = hint.map(|hint| hint.get(term).unwrap_or(Value::from_bits(sort, 0)));
            let sampled = (0..4).map(|_| sample(&mut self.random, sort, range));
            let mut options = given.into_iter().chain(sampled);
            let value = options.find(|&value| range.contains(value));
            model.extend(value.or(range.bounds().map(|(low, _)| low)).map(|value| (term, value)));
        }
        self.steps += self.ranges.len() as u64;
        model
    }

    /// The first condition that a model breaks, and how many it breaks.
    fn broken(&mut self, valuation: &mut Valuation) -> Option<(Term, usize)> {
        let mut broken = self.conditions.iter().filter(|&&it| !valuation.holds(self.terms, it));
        let found = broken.next().map(|&first| (first, 1 + broken.count()));
        self.steps += valuation.take_steps();
        found
    }

    /// Solves for one variable of a broken condition after another, and keeps the best value of
    /// each.
    fn descend(&mut self, mut model: Model, steps: u64) -> Option<Model> {
        for _ in 0..MOVES {
            let mut valuation = Valuation::new(Rc::new(model.clone()));
            let Some((condition, mut fewest)) = self.broken(&mut valuation) else {
                return Some(model);
            };
            let variables = self.terms.variables(&[condition]).into_iter();
            let floats: Vec<(Term, Format)> =
                variables.filter_map(|it| Some((it, self.terms.sort(it).format()?))).collect();
            if floats.is_empty() {
                return None;
            }
            let (free, format) = floats[self.random.random_range(0..floats.len())];
            let mut trial = model.clone();
            for candidate in self.candidates(free, format, &mut valuation, steps) {
                trial.set(free, Value::Float(candidate));
                match self.broken(&mut Valuation::new(Rc::new(trial.clone()))) {
                    None => return Some(trial),
                    _ if self.steps >= steps => return None,
                    Some((_, count)) if count <= fewest => (model, fewest) = (trial.clone(), count),
                    Some(_) => {}
                }
            }
        }
        None
    }

    /// The values of `free` around and between the points where a condition may change.
    fn candidates(
        &mut self,
        free: Term,
        format: Format,
        valuation: &mut Valuation,
        steps: u64,
    ) -> Vec<Float> {
        let range = self.ranges[&free];
        let ends = range.bounds().into_iter().flat_map(|(low, high)| [low, high]);
        let mut points: BTreeSet<i128> =
            ends.filter_map(Value::float).map(Float::ordinal).collect();
        let mut solved = Vec::new();
        for boundary in self.boundaries(free, valuation).into_iter().rev() {
            for polynomial in [boundary.numerator, boundary.denominator] {
                if self.steps < steps && !solved.contains(&polynomial) {
                    let found = polynomial.roots_and_extrema(format, &mut self.steps);
                    points.extend(found.into_iter().map(Float::ordinal));
                    solved.push(polynomial);
                }
            }
        }
        let between =
            points.iter().zip(points.iter().skip(1)).map(|(low, high)| low.midpoint(*high));
        let around = points
            .iter()
            .flat_map(|point| (-NEIGHBOURS - 1..=NEIGHBOURS).map(move |step| point + step));
        let greatest = Float::max_finite(format);
        let finite = (-greatest).ordinal()..=greatest.ordinal();
        let ordinals: BTreeSet<i128> = around.chain(between).collect();
        (ordinals.range(finite).map(|&ordinal| Float::from_ordinal(format, ordinal)))
            .filter(|&candidate| range.contains(Value::Float(candidate)))
            .collect()
    }

    /// Rational functions of `free` whose signs decide the conditions, the other values being
    /// fixed.
    fn boundaries(&mut self, free: Term, valuation: &mut Valuation) -> Vec<Rational> {
        let (terms, steps) = (self.terms, &mut self.steps);
        // The terms that vary with `free`.
        let mut varying = BTreeMap::from([(free, Rational::variable())]);
        let mut found = Vec::new();
        for &term in self.ranges.keys() {
            let operands = terms.operands(term);
            if !operands.iter().any(|operand| varying.contains_key(operand)) {
                continue;
            }
            let first = operands[0];
            let chosen = terms.sort(first) == Sort::Bool && valuation.holds(terms, first);
            let negative = valuation.value(terms, first).and_then(Value::float);
            let mut of = |operand| {
                let mut fixed =
                    || valuation.value(terms, operand)?.float().filter(|it| it.is_finite());
                varying.get(&operand).cloned().or_else(|| fixed().map(Rational::constant))
            };
            let mut apply =
                |op, a: Option<Rational>, b: Option<Rational>| Some(a?.apply(op, &b?, steps));
            let own = match terms.shape(term) {
                Shape::Arithmetic(op, a, b) => apply(op, of(a), of(b)),
                Shape::Fma(a, b, c) => {
                    let product = apply(BinaryOp::Mul, of(a), of(b));
                    apply(BinaryOp::Add, product, of(c))
                }
                Shape::Magnitude(a) if !negative.is_some_and(Float::is_negative) => of(a),
                Shape::Negated(a) | Shape::Magnitude(a) => of(a).map(|it| it.negated()),
                Shape::Converted(a) => of(a),
                Shape::Choice(_, a, b) => of(if chosen { a } else { b }),
                Shape::Comparison(a, b) => {
                    found.extend(apply(BinaryOp::Sub, of(a), of(b)));
                    if [a, b].iter().any(|&side| matches!(terms.shape(side), Shape::Magnitude(_))) {
                        found.extend(apply(BinaryOp::Add, of(a), of(b)));
                    }
                    continue;
                }
                Shape::Classification(_) | Shape::Other => None,
            };
            if let Some(own) = own.filter(|own| own.degree() <= MOST_DEGREE) {
                varying.insert(term, own);
                continue;
            }
            // A test of a class, or a call: its operands matter where they leave their ranges.
            for (operand, function) in operands.iter().filter_map(|it| varying.get_key_value(it)) {
                let ends = self.ranges[operand].bounds().map(|(low, high)| [low, high]);
                for end in ends.into_iter().flatten().filter_map(Value::float) {
                    let greatest = Float::max_finite(end.format()).with_sign(end.is_negative());
                    let level = Rational::constant(if end.is_finite() { end } else { greatest });
                    found.push(function.apply(BinaryOp::Sub, &level, steps));
                }
                found.push(function.clone());
            }
        }
        found
    }
}

/// A value between the ends of a range, or a plain one.
fn sample(random: &mut impl Rng, sort: Sort, range: &Range) -> Value {
    match (range.bounds(), random.random_bool(0.5)) {
        (Some((Value::Float(low), Value::Float(high))), true) => {
            let ordinal = random.random_range(low.ordinal()..=high.ordinal());
            Value::Float(Float::from_ordinal(low.format(), ordinal))
        }
        (Some((Value::Float(low), _)), false) => {
            let plain = Float::from_f64(f64::from(random.random_range(-40..=40)) / 4.0);
            Value::Float(plain.convert(low.format(), Default::default()).0)
        }
        (Some((low, high)), true) => {
            Value::from_bits(sort, random.random_range(low.bits()..=high.bits()))
        }
        _ => Value::from_bits(sort, random.random_range(-4i128..=12) as u128),
    }
}
