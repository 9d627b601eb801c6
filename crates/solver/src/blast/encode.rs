//! The circuit of each operation, and of membership in a range.

use floatproof_float::{BinaryOp, Float};
use floatproof_range::FloatSet;

use super::circuit::{Circuit, Lit, Signals};
use super::round::{Packed, Rounder};
use super::word::{Word, constant, resized, sign_extended, top};
use crate::propagate::Domain;
use crate::term::{BitOp, Op, Relation, Term, TermMap, Terms};
use crate::value::{Sort, mask};

/// The encoded value of a term's word.
pub(super) fn read(signals: &Signals, sort: Sort, word: &[Lit]) -> u128 {
    match sort {
        Sort::Float(format) if signals.lit(top(word)) => Float::nan(format).bits(),
        _ => signals.word(&word[..sort.width() as usize]),
    }
}

impl Circuit {
    /// A word that can take every value of the sort.
    pub fn unknown(&mut self, sort: Sort) -> Word {
        let mut word = self.inputs(sort.width() as usize);
        if let Sort::Float(format) = sort {
            let (looks_like_nan, nan) = (self.decode(format, &word).nan, self.input());
            self.require(&[nan, !looks_like_nan]);
            word.push(nan);
        }
        word
    }

    /// The circuit of a term, given the words of its operands and the range of its result.
    pub fn operation(
        &mut self,
        terms: &Terms,
        words: &TermMap<Word>,
        term: Term,
        range: &Domain,
    ) -> Word {
        let (sort, args) = (terms.sort(term), terms.args(term));
        let width = sort.width() as usize;
        let word = |index: usize| &words[args[index]][..];
        let float = |index: usize| Packed::from_word(terms.format(args[index]), word(index));
        match terms.op(term) {
            Op::Constant(bits) if let Sort::Float(format) = sort => {
                self.decode(format, &constant(bits, width)).into_word()
            }
            Op::Constant(bits) => constant(bits, width),
            Op::Variable(_) | Op::Math(_) => self.unknown(sort),
            Op::Not => vec![!word(0)[0]],
            Op::And => vec![self.all(&args.iter().map(|&arg| words[arg][0]).collect::<Word>())],
            Op::Ite => self.choose(word(0)[0], word(1), word(2)),
            Op::Same if matches!(terms.sort(args[0]), Sort::Float(_)) => {
                vec![self.identical(&float(0), &float(1))]
            }
            Op::Same => vec![self.equal(word(0), word(1))],
            Op::Bits(op) => self.bit_op(op, word(0), word(1)),
            Op::BitsLess { signed: true } => vec![self.signed_less(word(0), word(1))],
            Op::BitsLess { signed: false } => vec![self.less(word(0), word(1))],
            Op::Concat => [word(1), word(0)].concat(),
            Op::Extract { low } => resized(&word(0)[low as usize..], width),
            Op::SignExtend => sign_extended(word(0), width),
            Op::Compare(Relation::Less) => vec![self.float_less(&float(0), &float(1))],
            Op::Compare(Relation::LessEqual) => vec![self.float_less_equal(&float(0), &float(1))],
            Op::Compare(Relation::Equal) => vec![self.float_equal(&float(0), &float(1))],
            Op::Is(class) => vec![self.has_class(&float(0), class)],
            Op::ToInt { signed } => self.float_to_integer(word(0), &float(1), signed, word(2)),
            Op::ToBits => self.choose(
                top(word(0)),
                &constant(Float::nan(terms.format(args[0])).bits(), width),
                &word(0)[..width],
            ),
            op => self.float_operation(op, range.floats(), word, float).into_word(),
        }
    }

    fn float_operation<'a>(
        &mut self,
        op: Op,
        range: &FloatSet,
        word: impl Fn(usize) -> &'a [Lit],
        float: impl Fn(usize) -> Packed,
    ) -> Packed {
        let format = range.format();
        let tiny = FloatSet::between(-Float::min_normal(format), Float::min_normal(format));
        let rounder = Rounder { mode: word(0), never_tiny: range.meet(&tiny).is_empty() };
        let negated = |x: Packed| x.with_sign(!x.sign);
        match op {
            Op::Neg => negated(float(0)),
            Op::Abs => float(0).with_sign(Lit::FALSE),
            Op::Arithmetic(BinaryOp::Add) => self.float_add(word(0), &float(1), &float(2)),
            Op::Arithmetic(BinaryOp::Sub) => self.float_add(word(0), &float(1), &negated(float(2))),
            Op::Arithmetic(BinaryOp::Mul) => self.float_multiply(rounder, &float(1), &float(2)),
            Op::Arithmetic(BinaryOp::Div) => self.float_divide(rounder, &float(1), &float(2)),
            Op::Sqrt => self.float_sqrt(rounder, &float(1)),
            Op::Fma => self.float_fma(rounder, &float(1), &float(2), &float(3)),
            // The remainder is exact, so any mode will do.
            Op::Remainder => self.float_remainder(
                Rounder { mode: &[Lit::FALSE; 3], ..rounder },
                &float(0),
                &float(1),
            ),
            Op::RoundToIntegral => self.float_round_to_integral(word(0), &float(1)),
            Op::Convert => self.float_convert(rounder, &float(1), format),
            Op::FromInt { signed } => {
                let sign = if signed { top(word(1)) } else { Lit::FALSE };
                let magnitude = self.negate_if(word(1), sign);
                self.magnitude_to_float(word(0), sign, magnitude, format)
            }
            Op::FromBits => self.decode(format, word(0)),
            _ => unreachable!("the result is not a float"),
        }
    }

    fn bit_op(&mut self, op: BitOp, a: &[Lit], b: &[Lit]) -> Word {
        match op {
            BitOp::Add => self.add(a, b),
            BitOp::Sub => self.subtract(a, b),
            BitOp::Mul => self.multiply(a, b, a.len()),
            BitOp::UnsignedDiv => self.divide(&[], a, b).0,
            BitOp::UnsignedRem => self.divide(&[], a, b).1,
            BitOp::And => self.bitwise(a, b, Circuit::and),
            BitOp::Or => self.bitwise(a, b, Circuit::or),
            BitOp::Xor => self.bitwise(a, b, Circuit::xor),
            BitOp::ShiftLeft => self.shift_left(a, b),
            BitOp::ShiftRight => self.shift_right(a, b, Lit::FALSE).0,
            BitOp::ArithmeticShiftRight => self.shift_right(a, b, top(a)).0,
        }
    }

    fn within(&mut self, word: &[Lit], low: u128, high: u128) -> Lit {
        let (below, above) = (
            self.less(word, &constant(low, word.len())),
            self.less(&constant(high, word.len()), word),
        );
        self.and(!below, !above)
    }

    /// Whether the word lies in one of the domain's intervals, or is NaN where that is a member.
    pub fn lies_in(&mut self, word: &[Lit], domain: &Domain) -> Lit {
        let cases: Word = match domain {
            Domain::Few(few) => {
                few.members().map(|bits| self.equal(word, &constant(bits, word.len()))).collect()
            }
            Domain::Bits(set) => {
                set.ranges().map(|(low, high)| self.within(word, low, high)).collect()
            }
            Domain::Float(set) => {
                return self.float_lies_in(&Packed::from_word(set.format(), word), set, 0);
            }
        };
        self.any(&cases)
    }

    /// As [`Circuit::lies_in`], but blind to the `ignored` lowest bits.
    fn float_lies_in(&mut self, x: &Packed, set: &FloatSet, ignored: u32) -> Lit {
        let [positive, negative] = [false, true].map(|negative| {
            let inside = |(a, b): (Float, Float)| {
                let (a, b) = (a.magnitude() >> ignored, b.magnitude() >> ignored);
                self.within(&x.magnitude[ignored as usize..], a.min(b), a.max(b))
            };
            let cases: Word = set.with_sign(negative).runs().map(inside).collect();
            self.any(&cases)
        });
        let number = self.select(x.sign, negative, positive);
        self.select(x.nan, Lit::constant(set.has_nan()), number)
    }

    /// Demands that the word lie in a range that holds in every solution, and returns it with the bits that this fixes as constants.
    /// Unless the demand is to be `exact`, a float's low fraction bits are left out of it.
    pub fn confine(&mut self, word: &[Lit], range: &Domain, exact: bool) -> Word {
        let (zeros, ones) = match range {
            Domain::Few(_) => range.as_singleton().map_or((0, 0), |bits| (!bits, bits)),
            Domain::Bits(set) => (set.known_zeros(), set.known_ones()),
            Domain::Float(set) => fixed_bits(set),
        };
        let mut word = word.to_vec();
        for (bit, lit) in
            word.iter_mut().enumerate().take(128).filter(|(bit, _)| (zeros | ones) >> bit & 1 == 1)
        {
            self.fix(lit, ones >> bit & 1 == 1);
        }
        if let Domain::Float(set) = range {
            if !set.has_nan() {
                self.fix(&mut word[set.format().width() as usize], false);
            }
            self.confine_float(&Packed::from_word(set.format(), &word), set, exact);
        } else if exact {
            let inside = self.lies_in(&word, range);
            self.require(&[inside]);
        }
        word
    }

    fn fix(&mut self, lit: &mut Lit, value: bool) {
        self.require(&[lit.negated_if(!value)]);
        *lit = Lit::constant(value);
    }

    fn confine_float(&mut self, x: &Packed, set: &FloatSet, exact: bool) {
        let format = set.format();
        if *set != FloatSet::full(format) {
            let inside = self.float_lies_in(
                x,
                set,
                if exact { 0 } else { format.fraction_bits().saturating_sub(3) },
            );
            self.require(&[inside]);
        }
        if set.has_nan() {
            return;
        }
        // The circuits of later operations ask these very questions, and now get constants.
        let (infinite, zero, hidden) = (self.is_infinite(x), self.is_zero(x), self.any(x.field()));
        let facts = [
            (!infinite, !set.has_infinity()),
            (!zero, !set.has_zero()),
            (hidden, !set.has_zero() && !set.has_subnormal()),
        ];
        facts.into_iter().filter(|fact| fact.1).for_each(|fact| self.establish(fact.0));
    }
}

/// The bits that are zero, and those that are one, in the encoding of every member. Nothing is known of a NaN's.
fn fixed_bits(set: &FloatSet) -> (u128, u128) {
    let Some((low, high)) = set.abs().bounds().filter(|_| !set.has_nan()) else { return (0, 0) };
    let sign = set.format().sign_mask();
    let common = !mask(128 - (low.bits() ^ high.bits()).leading_zeros()) & (sign - 1);
    let sign_if_all = |negative: bool| if set.with_sign(!negative).is_empty() { sign } else { 0 };
    (!low.bits() & common | sign_if_all(false), low.bits() & common | sign_if_all(true))
}
