//! Random values for genes: those that numerical code tends to treat specially, and all others.

use floatproof_float::{Float, Format};
use floatproof_program::{Constant, FunctionId, Signedness, interpreter::Scalar};
use rand::{Rng, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;
use rustc_hash::FxHashSet;

use super::scale::{Scale, nearest};
use crate::genome::{Domain, Gene};
use crate::run::InputField;

/// The most numbers of each type in the dictionary.
const MOST_CONSTANTS: usize = 400;

/// How a run's missing genes are generated.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FillMode {
    Random,
    /// Numbers between 0 and 1, and small counts, which pass most checks of validity.
    Small,
    /// Like an earlier gene, so that an array goes on as it began.
    Repeat,
    /// What a sensor or a time step has for long: mostly nothing, or a unit along one axis.
    AtRest,
    Zero,
}

/// Generates and mutates genes.
pub struct Generator {
    pub random: Xoshiro256PlusPlus,
    /// Whether floats have to be ordinary.
    pub ordinary: bool,
    pub fill_mode: FillMode,
    non_finite: bool,
    /// The entries that earlier calls can be made to.
    state_writers: Vec<FunctionId>,
    /// The dictionary: the constants of the code that has run, in the order of meeting them.
    floats: Vec<f64>,
    integers: Vec<i64>,
    in_dictionary: FxHashSet<(bool, u64)>,
}

impl Generator {
    pub fn new(seed: u64, non_finite: bool, state_writers: Vec<FunctionId>) -> Self {
        Self {
            random: Xoshiro256PlusPlus::seed_from_u64(seed),
            ordinary: false,
            fill_mode: FillMode::Random,
            non_finite,
            state_writers,
            floats: Vec::new(),
            integers: Vec::new(),
            in_dictionary: FxHashSet::default(),
        }
    }

    /// A number below `limit`, which must not be 0.
    #[inline]
    pub fn below(&mut self, limit: usize) -> usize {
        ((u128::from(self.random.random::<u64>()) * limit as u128) >> 64) as usize
    }

    #[inline]
    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    #[inline]
    pub fn pick<T: Copy>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())]
    }

    #[inline]
    pub fn sign(&mut self) -> i128 {
        if self.one_in(2) { 1 } else { -1 }
    }

    /// A positive number of up to `bits` bits, each length as likely as any other.
    pub fn spread(&mut self, bits: u32) -> i128 {
        let length = self.below(bits.clamp(1, 126) as usize) as u32;
        (self.random.random::<u128>() >> 1 >> (127 - length) | 1 << length) as i128
    }

    pub fn add_constant(&mut self, constant: Constant) {
        match Scalar::from(constant) {
            Scalar::Float(value) => self.add_float_constant(value),
            value @ Scalar::Int { width: 8.., .. } => {
                let number = value.extended(Signedness::Signed) as i64;
                if self.integers.len() < MOST_CONSTANTS
                    && self.in_dictionary.insert((true, number as u64))
                {
                    self.integers.push(number);
                }
            }
            _ => {}
        }
    }

    pub fn add_float_constant(&mut self, value: Float) {
        let value = value.to_f64();
        if value.is_finite()
            && self.floats.len() < MOST_CONSTANTS
            && self.in_dictionary.insert((false, value.to_bits()))
        {
            self.floats.push(value);
        }
    }

    /// An index that favours the first ones.
    fn early(&mut self, count: usize) -> Option<usize> {
        let limit = self.below(count.max(1)) + 1;
        (count > 0).then(|| self.below(limit))
    }

    pub fn float_constant(&mut self) -> f64 {
        self.early(self.floats.len()).map_or(1.0, |index| self.floats[index])
    }

    fn integer_constant(&mut self) -> i64 {
        self.early(self.integers.len()).map_or(1, |index| self.integers[index])
    }

    /// The nearest float that an input may have.
    #[inline]
    pub fn admit(&self, value: Float) -> u128 {
        if value.is_zero() || value.is_finite() && !self.ordinary {
            return value.to_memory();
        }
        let scale = Scale::new(Domain::Float(value.format()), self.ordinary);
        scale.bits(scale.position(value.to_memory()))
    }

    /// Any value of a domain.
    pub fn any(&mut self, domain: Domain) -> u128 {
        match domain {
            Domain::Float(format) => self.float(format),
            Domain::Int(1, _) => self.below(2) as u128,
            Domain::Int(..) => {
                let scale = Scale::new(domain, false);
                let number = self.integer(&scale);
                // A constant's sign is not known, so a negative one also stands for its bits.
                scale.bits(if number < scale.low { number & scale.high } else { number })
            }
            Domain::Pointer { nullable } => u128::from(!nullable || !self.one_in(8)),
            Domain::Count(most) => match self.one_in(3) {
                true => 0,
                false => self.spread(most.ilog2() + 1).min(most.into()) as u128,
            },
            Domain::Entry => {
                let index = self.below(self.state_writers.len());
                self.state_writers[index].0.into()
            }
        }
    }

    fn integer(&mut self, scale: &Scale) -> i128 {
        let sign = if scale.low < 0 && self.one_in(4) { -1 } else { 1 };
        match self.below(16) {
            0..=4 => sign * self.below(5) as i128,
            5..=7 => sign * self.spread(6),
            8..=9 => sign * self.spread(12),
            10..=11 => sign * self.spread(scale.width()),
            12 => {
                self.pick(&[scale.low, scale.high, scale.low + 1, scale.high - 1, scale.high / 2])
            }
            13 => self.random.random_range(scale.low..=scale.high),
            _ => i128::from(self.integer_constant()) + self.pick(&[0, 0, 1, -1]),
        }
    }

    fn float(&mut self, format: Format) -> u128 {
        let scale = Scale::new(Domain::Float(format), self.ordinary);
        let negative = self.one_in(3);
        let unit: f64 = self.random.random();
        let value = match self.below(if self.ordinary { 17 } else { 24 }) {
            0 => 0.0,
            1..=2 => self.pick(&[1.0, 1.0, 2.0, 0.5, 3.0, 1.5]),
            3 => self.spread(10) as f64,
            4 => self.spread(8) as f64 - 0.5,
            5 => unit,
            6..=7 => (20.0 * unit - 8.0).exp2(),
            8 => unit * self.pick(&[4.0, 30.0, 200.0, 800.0]),
            9 => (60.0 * unit - 30.0).exp2(),
            10 => self.spread(if self.ordinary { 30 } else { 66 }) as f64,
            11..=14 => {
                let constant = nearest(format, self.float_constant());
                let constant = if self.one_in(5) { -constant } else { constant };
                let steps = match self.below(4) {
                    0 | 1 => return self.admit(constant),
                    2 => self.sign(),
                    _ => self.sign() * self.spread(format.precision()),
                };
                return scale.bits(scale.position(constant.to_memory()).saturating_add(steps));
            }
            15 => {
                let whole = nearest(format, self.spread(8) as f64).with_sign(negative);
                let steps = self.sign() * self.spread(format.precision() - 4);
                return scale.bits(scale.position(whole.to_memory()) + steps);
            }
            17 if self.non_finite => {
                let value = if self.one_in(3) {
                    Float::nan(format)
                } else {
                    Float::infinity(format, negative)
                };
                return value.to_memory();
            }
            other => {
                let binade = 1 << format.fraction_bits();
                let one = scale.position(Float::one(format).to_memory());
                let position = match other {
                    18 => self.pick(&[1, binade, scale.high, scale.high, scale.high - binade]),
                    19 => self.spread(format.precision() + 6),
                    20 => scale.high - self.spread(format.precision() + 6),
                    // Where a small power overflows or underflows.
                    21 => {
                        let exponent = self.sign() * (one / self.pick(&[2, 2, 3, 4, 6, 8]));
                        one + exponent + self.sign() * self.spread(format.precision() + 3)
                    }
                    _ => self.random.random_range(1..=scale.high),
                };
                return scale.bits(if negative { -position } else { position });
            }
        };
        self.admit(nearest(format, value).with_sign(negative))
    }

    /// A float for [`FillMode::AtRest`].
    pub fn at_rest(&mut self, format: Format) -> u128 {
        let value = match self.below(10) {
            0..=3 => 0.0,
            4..=5 => self.pick(&[1.0, 1.0, -1.0]),
            6..=7 => self.pick(&[0.001, 0.01, 0.1, 0.5, 10.0, 100.0]),
            8 => self.float_constant(),
            _ => return self.float(format),
        };
        self.admit(nearest(format, value))
    }

    /// One or minus one.
    pub fn unit(&mut self, format: Format) -> u128 {
        let value = self.pick(&[1.0, -1.0]);
        self.admit(nearest(format, value))
    }

    /// A value for a gene that a run lacks.
    pub fn generate(&mut self, domain: Domain, field: InputField, earlier: &[Gene]) -> u128 {
        match (domain, field) {
            // Chains of pointers have to end.
            (Domain::Pointer { .. }, InputField::Object { depth, .. }) => {
                return u128::from(depth < 3 || !self.one_in(2));
            }
            (Domain::Pointer { .. }, _) => return 1,
            (_, InputField::StubWrites(_, argument)) => return u128::from(argument.is_some()),
            (_, InputField::SetsGlobal(_)) => return self.below(2) as u128,
            (Domain::Count(_), _) if !self.one_in(4) => return 0,
            (Domain::Count(_) | Domain::Entry, _) => return self.any(domain),
            _ => {}
        }
        match (self.fill_mode, domain) {
            (FillMode::Zero, _) => 0,
            (FillMode::Repeat, _) => {
                // The same field of an earlier element is a few genes back.
                let mut alike = earlier.iter().rev().take(16).filter(|gene| gene.domain == domain);
                let back = self.pick(&[0, 0, 1, 1, 2, 3]);
                let gene = alike.clone().nth(back).or_else(|| alike.next());
                gene.map_or_else(|| self.any(domain), |gene| gene.bits)
            }
            (FillMode::Small, Domain::Float(format)) => {
                let unit = self.random.random();
                self.admit(nearest(format, unit))
            }
            (FillMode::AtRest, Domain::Float(format)) => self.at_rest(format),
            (FillMode::Small | FillMode::AtRest, _) => {
                Scale::new(domain, false).bits(self.below(5) as i128)
            }
            (FillMode::Random, _) => self.any(domain),
        }
    }
}
