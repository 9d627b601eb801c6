//! Random terms over variables that have so few values that every assignment can be tried.

use floatproof_float::{BinaryOp, Float, Format, Rounding};
use floatproof_solver::{BitOp, Class, Model, Sort, Term, Terms, Value};
use rand::seq::IndexedRandom;
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// The most assignments of all the variables together.
const MAX_ASSIGNMENTS: usize = 4096;
const OPERATORS: [BinaryOp; 4] = [BinaryOp::Add, BinaryOp::Sub, BinaryOp::Mul, BinaryOp::Div];

/// What the terms are made of.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Family {
    /// Every operation, on tiny formats and short bit-vectors.
    Mixed,
    /// Arithmetic alone, on small formats.
    Arithmetic,
    /// Arithmetic on the standard formats, with each variable in a window of a few floats.
    Windows,
    /// Every operation on such windows, in formats at the limits of the field widths.
    Extreme,
    /// The same operations on different operands, and the means, quotients and norms that lie between them.
    Twins,
}

pub struct Generator {
    pub terms: Terms,
    pub random: Xoshiro256PlusPlus,
    /// Assertions that keep the variables among their listed values.
    pub windows: Vec<Term>,
    pub pool: Vec<Term>,
    pub variables: Vec<(Term, Vec<Value>)>,
    formats: [Format; 2],
    family: Family,
}

/// `FLOATPROOF_TEST_SCALE=100` makes a hundred times as many.
pub fn seeds(count: u64) -> std::ops::Range<u64> {
    0..count * std::env::var("FLOATPROOF_TEST_SCALE").map_or(1, |text| text.parse().unwrap())
}

fn format(exponent_bits: u32, precision: u32) -> Format {
    Format::new(exponent_bits, precision).unwrap()
}

impl Generator {
    pub fn new(family: Family, seed: u64) -> Generator {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        let choices = match family {
            Family::Mixed => [(2, 2), (2, 3), (3, 2), (3, 3), (2, 5)],
            Family::Arithmetic => [(3, 3), (2, 4), (3, 3), (4, 6), (5, 7)],
            Family::Twins => [(2, 2), (2, 3), (3, 3), (3, 2), (2, 4)],
            Family::Windows => [(5, 11), (8, 24), (8, 24), (11, 53), (11, 53)],
            Family::Extreme => [(2, 126), (5, 123), (15, 64), (15, 113), (28, 3)],
        };
        let formats = [(); 2].map(|()| *choices.choose(&mut random).unwrap());
        let mut generator = Generator {
            terms: Terms::new(),
            random,
            windows: Vec::new(),
            pool: Vec::new(),
            variables: Vec::new(),
            formats: formats.map(|(exponent_bits, precision)| format(exponent_bits, precision)),
            family,
        };
        generator.declare_variables();
        for _ in 0..generator.random.random_range(2..10) {
            let term = match generator.random.random_range(0..4) {
                0..3 if family == Family::Twins => generator.twins(),
                0 if generator.pool.len() < 6 => generator.rearrangement(),
                _ => generator.operation(),
            };
            generator.pool.push(term);
        }
        generator
    }

    /// Every assignment of the variables.
    pub fn assignments(&self) -> impl Iterator<Item = Model> {
        (0..self.assignment_count()).map(|mut number| {
            let digit = |(variable, values): &(Term, Vec<Value>)| {
                let value = values[number % values.len()];
                number /= values.len();
                (*variable, value)
            };
            self.variables.iter().map(digit).collect()
        })
    }

    fn assignment_count(&self) -> usize {
        self.variables.iter().map(|(_, values)| values.len()).product()
    }

    fn declare_variables(&mut self) {
        for attempt in 0..4 {
            let sort = match self.random.random_range(0..8) {
                _ if attempt == 0 => Sort::Float(self.formats[0]),
                0 => Sort::Rounding,
                1 => Sort::Bool,
                2 if self.family == Family::Mixed => Sort::Bits(self.random.random_range(1..6)),
                3 if self.family == Family::Mixed => Sort::Bits(self.formats[0].width()),
                _ => Sort::Float(self.format()),
            };
            let windowed =
                matches!(self.family, Family::Windows | Family::Extreme) && sort.format().is_some();
            let values = if windowed { self.window(sort) } else { all_values(sort) };
            if self.assignment_count() * values.len() > MAX_ASSIGNMENTS {
                continue;
            }
            let variable = self.terms.variable(format!("v{attempt}"), sort);
            if windowed {
                let [low, high] = [0, values.len() - 1].map(|end| self.terms.constant(values[end]));
                self.windows.push(self.terms.less_equal(low, variable));
                self.windows.push(self.terms.less_equal(variable, high));
            }
            self.pool.push(variable);
            self.variables.push((variable, values));
        }
    }

    /// Neighbouring floats. No end is a zero, which would let the other zero in.
    fn window(&mut self, sort: Sort) -> Vec<Value> {
        let format = sort.format().unwrap();
        loop {
            let first = self.float_value(format).ordinal() - self.random.random_range(0..8);
            let last = first + self.random.random_range(3..16);
            let limit = Float::infinity(format, false).ordinal();
            let is_end = |ordinal: i128| {
                (!limit..=limit).contains(&ordinal)
                    && !Float::from_ordinal(format, ordinal).is_zero()
            };
            if is_end(first) && is_end(last) {
                return (first..=last)
                    .map(|ordinal| Value::Float(Float::from_ordinal(format, ordinal)))
                    .collect();
            }
        }
    }

    fn format(&mut self) -> Format {
        self.formats[usize::from(self.random.random_ratio(1, 5))]
    }

    fn float_value(&mut self, format: Format) -> Float {
        let nearest = |value: f64| Float::from_f64(value).convert(format, Rounding::NearestEven).0;
        let magnitude = match self.random.random_range(0..16) {
            0 => Float::zero(format, false),
            1 => Float::min_normal(format),
            2 => Float::max_finite(format),
            3 | 4 => Float::one(format),
            5 | 6 => nearest(2f64.powi(self.random.random_range(-3..4))),
            7..12 => nearest(self.random.random_range(0.0..8.0)),
            _ => Float::from_bits(format, self.random.random_range(0..=format.infinity_bits())),
        };
        magnitude.with_sign(self.random.random_ratio(1, 3))
    }

    /// Mostly a term of the pool, and then mostly a late one.
    fn pick(&mut self, sort: Sort) -> Term {
        let fitting: Vec<Term> =
            self.pool.iter().copied().filter(|&term| self.terms.sort(term) == sort).collect();
        if !fitting.is_empty() && self.random.random_ratio(5, 6) {
            let [a, b] = [(); 2].map(|()| self.random.random_range(0..fitting.len()));
            return fitting[a.max(b)];
        }
        let value = match sort {
            Sort::Float(format) => Value::Float(self.float_value(format)),
            Sort::Rounding if self.random.random() => Value::Rounding(Rounding::NearestEven),
            _ => Value::from_bits(sort, self.random.random::<u128>() % 1000),
        };
        self.terms.constant(value)
    }

    fn float(&mut self) -> Term {
        let format = self.format();
        self.pick(Sort::Float(format))
    }

    fn vector(&mut self) -> Term {
        let sorts = self.pool.iter().map(|&term| self.terms.sort(term));
        let sorts: Vec<Sort> = sorts.filter(|sort| matches!(sort, Sort::Bits(_))).collect();
        let sort = *sorts.choose(&mut self.random).unwrap_or(&Sort::Bits(3));
        self.pick(sort)
    }

    fn like(&mut self, term: Term) -> Term {
        self.pick(self.terms.sort(term))
    }

    fn operation(&mut self) -> Term {
        let (mode, a, to) = (self.pick(Sort::Rounding), self.float(), self.format());
        let (b, c) = (self.like(a), self.like(a));
        let kinds = if matches!(self.family, Family::Mixed | Family::Extreme) { 30 } else { 19 };
        match self.random.random_range(0..kinds) {
            0..10 => {
                self.terms.arithmetic(*OPERATORS.choose(&mut self.random).unwrap(), mode, a, b)
            }
            10 => self.terms.neg(a),
            11 => self.terms.abs(a),
            12 => self.terms.sqrt(mode, a),
            13 => self.terms.fma(mode, a, b, c),
            14 => self.terms.convert(mode, a, self.formats[1]),
            15 => self.terms.convert(mode, a, self.formats[0]),
            16 => {
                let condition = self.comparison(a, b);
                self.terms.ite(condition, a, c)
            }
            17 => {
                let tie = self.pick(Sort::Bool);
                if self.random.random() {
                    self.terms.min(a, b, tie)
                } else {
                    self.terms.max(a, b, tie)
                }
            }
            18 => self.terms.round_to_integral(mode, a),
            19 => self.terms.remainder(a, b),
            20 => {
                let otherwise = self.vector();
                self.terms.float_to_int(mode, a, self.random.random(), otherwise)
            }
            21 => {
                let integer = self.vector();
                self.terms.int_to_float(mode, integer, self.random.random(), to)
            }
            22 => {
                let nan_bits = self.pick(Sort::Bits(self.terms.sort(a).width()));
                self.terms.float_to_bits(a, nan_bits)
            }
            23 => {
                let bits = self.pick(Sort::Bits(to.width()));
                self.terms.bits_to_float(bits, to)
            }
            _ => self.vector_operation(),
        }
    }

    /// Adds the result of one operation to the pool, and returns that of the same on other operands.
    fn twins(&mut self) -> Term {
        let (mode, a) = (self.pick(Sort::Rounding), self.float());
        let [b, c, d] = [(); 3].map(|()| self.like(a));
        let other = if self.random.random() { c } else { d };
        let (kind, op) =
            (self.random.random_range(0..10), *OPERATORS.choose(&mut self.random).unwrap());
        let two = Float::from_f64(2.0)
            .convert(self.terms.sort(a).format().unwrap(), Rounding::NearestEven)
            .0;
        let terms = &mut self.terms;
        let [first, second] = [(a, c), (b, other)].map(|(x, y)| match kind {
            0 => terms.abs(x),
            1 => terms.sqrt(mode, x),
            2 => terms.arithmetic(BinaryOp::Mul, mode, x, x),
            3 => {
                let (sum, two) = (terms.arithmetic(BinaryOp::Add, mode, x, y), terms.float(two));
                terms.arithmetic(BinaryOp::Div, mode, sum, two)
            }
            4 => {
                let [xx, yy] = [x, y].map(|side| terms.arithmetic(BinaryOp::Mul, mode, side, side));
                let sum = terms.arithmetic(BinaryOp::Add, mode, xx, yy);
                let norm = terms.sqrt(mode, sum);
                terms.arithmetic(BinaryOp::Div, mode, x, norm)
            }
            _ => terms.arithmetic(op, mode, x, y),
        });
        self.pool.push(first);
        second
    }

    /// The difference of two terms that are often equal but for rounding.
    fn rearrangement(&mut self) -> Term {
        let (mode, a) = (self.pick(Sort::Rounding), self.float());
        let (b, c) = (self.like(a), self.like(a));
        let [inner, outer] = [(); 2].map(|()| *OPERATORS.choose(&mut self.random).unwrap());
        let mut apply = |op, x, y| self.terms.arithmetic(op, mode, x, y);
        let (ab, ac, bc) = (apply(inner, a, b), apply(outer, a, c), apply(outer, b, c));
        let distributes = matches!(inner, BinaryOp::Add | BinaryOp::Sub);
        let sides = [apply(outer, ab, c), apply(inner, ac, if distributes { bc } else { b })];
        let difference = apply(BinaryOp::Sub, sides[0], sides[1]);
        self.pool.extend(sides);
        difference
    }

    fn vector_operation(&mut self) -> Term {
        let a = self.vector();
        let (b, width) = (self.like(a), self.terms.sort(a).width());
        match self.random.random_range(0..14) {
            0 => self.terms.signed_div(a, b),
            1 => self.terms.signed_mod(a, b),
            2 if width < 8 => self.terms.concat(a, b),
            3 => self.terms.resize(a, self.random.random_range(1..8), self.random.random()),
            4 => {
                let high = self.random.random_range(0..width);
                self.terms.extract(a, high, self.random.random_range(0..=high))
            }
            5 | 6 => {
                let condition = self.atom(None);
                let [then, otherwise] =
                    [(); 2].map(|()| self.terms.bits(width, self.random.random_range(0..3)));
                self.terms.ite(condition, then, otherwise)
            }
            _ => self.terms.bit_op(*BitOp::ALL.choose(&mut self.random).unwrap(), a, b),
        }
    }

    fn comparison(&mut self, a: Term, b: Term) -> Term {
        let (a, b) = if self.random.random() { (a, b) } else { (b, a) };
        match (self.terms.sort(a), self.random.random_range(0..9)) {
            (Sort::Float(_), 0..3) => self.terms.less(a, b),
            (Sort::Float(_), 3..6) => self.terms.less_equal(a, b),
            (Sort::Float(_), 6) => self.terms.float_equal(a, b),
            (Sort::Float(_), 7) => self.terms.is(*Class::ALL.choose(&mut self.random).unwrap(), a),
            (Sort::Bits(_), 0..6) => self.terms.bits_less(a, b, self.random.random()),
            _ => self.terms.equal(a, b),
        }
    }

    /// A comparison of a term with another, or with the value that it has `near`.
    fn atom(&mut self, near: Option<&Model>) -> Term {
        let a = *self.pool.choose(&mut self.random).unwrap();
        let b = match near.filter(|_| self.random.random()) {
            Some(model) => self.terms.constant(self.terms.evaluate(a, model).unwrap()),
            None => self.like(a),
        };
        let atom = self.comparison(a, b);
        if self.random.random_ratio(1, 3) { self.terms.not(atom) } else { atom }
    }

    /// An atom, or a small Boolean combination of atoms.
    pub fn constraint(&mut self, near: &Model) -> Term {
        let [a, b, c] = [(); 3].map(|()| self.atom(Some(near)));
        match self.random.random_range(0..10) {
            0 => self.terms.or(&[a, b]),
            1 => self.terms.or(&[a, b, c]),
            2 => self.terms.ite(a, b, c),
            3 => self.terms.equal(a, b),
            _ => a,
        }
    }
}

pub fn all_values(sort: Sort) -> Vec<Value> {
    let encodings = if sort == Sort::Rounding { 5 } else { 1 << sort.width() };
    (0..encodings)
        .map(|bits| (bits, Value::from_bits(sort, bits)))
        .filter(|(bits, value)| value.bits() == *bits)
        .map(|(_, value)| value)
        .collect()
}
