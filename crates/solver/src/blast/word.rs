//! Integer arithmetic on words of gates. The least significant bit comes first.

use super::circuit::{Circuit, Lit};

pub(super) type Word = Vec<Lit>;

pub(super) fn constant(value: u128, width: usize) -> Word {
    (0..width).map(|bit| Lit::constant(bit < 128 && value >> bit & 1 == 1)).collect()
}

pub(super) fn signed_constant(value: i64, width: usize) -> Word {
    sign_extended(&constant(value as u128, 64), width)
}

/// Cuts `word` to `width` bits, or pads it with zeros.
pub(super) fn resized(word: &[Lit], width: usize) -> Word {
    let mut word = word.to_vec();
    word.resize(width, Lit::FALSE);
    word
}

pub(super) fn sign_extended(word: &[Lit], width: usize) -> Word {
    let mut extended = word.to_vec();
    extended.resize(width, top(word));
    extended
}

/// `word` above `count` zeros.
pub(super) fn padded_below(word: &[Lit], count: usize) -> Word {
    [&vec![Lit::FALSE; count], word].concat()
}

pub(super) fn top(word: &[Lit]) -> Lit {
    word[word.len() - 1]
}

pub(super) fn inverted(word: &[Lit]) -> Word {
    word.iter().map(|&lit| !lit).collect()
}

/// How many bits it takes to write `value`.
pub(super) fn bits_for(value: usize) -> usize {
    (usize::BITS - value.leading_zeros()) as usize
}

impl Circuit {
    pub fn inputs(&mut self, width: usize) -> Word {
        (0..width).map(|_| self.input()).collect()
    }

    pub fn bitwise(
        &mut self,
        a: &[Lit],
        b: &[Lit],
        gate: impl Fn(&mut Circuit, Lit, Lit) -> Lit,
    ) -> Word {
        debug_assert_eq!(a.len(), b.len());
        a.iter().zip(b).map(|(&a, &b)| gate(self, a, b)).collect()
    }

    pub fn choose(&mut self, condition: Lit, then: &[Lit], otherwise: &[Lit]) -> Word {
        self.bitwise(then, otherwise, |circuit, a, b| circuit.select(condition, a, b))
    }

    /// `word` where `keep` holds, and zero otherwise.
    pub fn masked(&mut self, word: &[Lit], keep: Lit) -> Word {
        word.iter().map(|&lit| self.and(lit, keep)).collect()
    }

    pub fn equal(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        let differences = self.bitwise(a, b, Circuit::xor);
        !self.any(&differences)
    }

    pub fn less(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        a.iter().zip(b).fold(Lit::FALSE, |less, (&a, &b)| self.majority(!a, b, less))
    }

    pub fn signed_less(&mut self, a: &[Lit], b: &[Lit]) -> Lit {
        let rest = self.less(&a[..a.len() - 1], &b[..b.len() - 1]);
        self.majority(top(a), !top(b), rest)
    }

    /// The sum and the carry out of it.
    pub fn add_carrying(&mut self, a: &[Lit], b: &[Lit], mut carry: Lit) -> (Word, Lit) {
        debug_assert_eq!(a.len(), b.len());
        let mut sum = Word::with_capacity(a.len());
        for (&a, &b) in a.iter().zip(b) {
            let half = self.xor(a, b);
            sum.push(self.xor(half, carry));
            carry = self.majority(a, b, carry);
        }
        (sum, carry)
    }

    pub fn add(&mut self, a: &[Lit], b: &[Lit]) -> Word {
        self.add_carrying(a, b, Lit::FALSE).0
    }

    pub fn add_constant(&mut self, word: &[Lit], value: i64) -> Word {
        self.add(word, &signed_constant(value, word.len()))
    }

    pub fn increment_if(&mut self, word: &[Lit], condition: Lit) -> Word {
        self.add_carrying(word, &constant(0, word.len()), condition).0
    }

    pub fn subtract(&mut self, a: &[Lit], b: &[Lit]) -> Word {
        self.add_carrying(a, &inverted(b), Lit::TRUE).0
    }

    pub fn invert_if(&mut self, word: &[Lit], condition: Lit) -> Word {
        word.iter().map(|&lit| self.xor(lit, condition)).collect()
    }

    pub fn negate_if(&mut self, word: &[Lit], condition: Lit) -> Word {
        let flipped = self.invert_if(word, condition);
        self.increment_if(&flipped, condition)
    }

    /// The low `width` bits of the product.
    pub fn multiply(&mut self, a: &[Lit], b: &[Lit], width: usize) -> Word {
        // Each zero bit of the multiplier saves a whole row.
        let zeros = |word: &[Lit]| word.iter().filter(|&&lit| lit == Lit::FALSE).count();
        let (a, b) = if zeros(a) > zeros(b) { (b, a) } else { (a, b) };
        let mut product = constant(0, width);
        for (shift, &bit) in b.iter().enumerate().take(width) {
            let end = width.min(shift + a.len() + 1);
            let row = self.masked(&resized(a, end - shift), bit);
            let sum = self.add(&product[shift..end], &row);
            product[shift..end].copy_from_slice(&sum);
        }
        product
    }

    /// Takes `b` from `a` if it fits, and says whether it did.
    pub fn subtract_if_fits(&mut self, a: &[Lit], b: &[Lit]) -> (Word, Lit) {
        let (difference, fits) = self.add_carrying(a, &inverted(&resized(b, a.len())), Lit::TRUE);
        (self.choose(fits, &difference, a), fits)
    }

    /// Long division of `high` followed by `low`, where `high` is below the divisor or zero: the quotient and the remainder.
    /// A zero divisor gives all ones and the dividend, as SMT-LIB asks.
    pub fn divide(&mut self, high: &[Lit], low: &[Lit], divisor: &[Lit]) -> (Word, Word) {
        let mut remainder = resized(high, divisor.len());
        let mut quotient = constant(0, low.len());
        for (digit, &bit) in quotient.iter_mut().zip(low).rev() {
            remainder.insert(0, bit);
            (remainder, *digit) = self.subtract_if_fits(&remainder, divisor);
            remainder.pop();
        }
        (quotient, remainder)
    }

    /// The integer square root of a word of even width, and whether it leaves a remainder.
    pub fn square_root(&mut self, radicand: &[Lit]) -> (Word, Lit) {
        let (mut root, mut remainder) = (Word::new(), Word::new());
        for pair in radicand.chunks(2).rev() {
            let partial = resized(&[pair, &remainder].concat(), root.len() + 3);
            let trial = [&[Lit::TRUE, Lit::FALSE], &root[..]].concat();
            let (rest, fits) = self.subtract_if_fits(&partial, &trial);
            remainder = rest;
            root.insert(0, fits);
        }
        (root, self.any(&remainder))
    }

    /// Shifts towards the low end, bringing in `fill`; also says whether a set bit fell out.
    pub fn shift_right(&mut self, word: &[Lit], amount: &[Lit], fill: Lit) -> (Word, Lit) {
        let width = word.len();
        let (near, far) = amount.split_at(bits_for(width - 1).min(amount.len()));
        let mut stages: Vec<(usize, Lit)> =
            near.iter().enumerate().map(|(bit, &lit)| (1 << bit, lit)).collect();
        stages.push((width, self.any(far)));
        let (mut word, mut lost) = (word.to_vec(), Lit::FALSE);
        for (distance, active) in stages {
            let dropped = self.any(&word[..distance]);
            let dropped = self.and(active, dropped);
            lost = self.or(lost, dropped);
            let mut shifted = word[distance..].to_vec();
            shifted.resize(width, fill);
            word = self.choose(active, &shifted, &word);
        }
        (word, lost)
    }

    /// Shifts towards the low end, and sets the lowest bit if a set bit fell out.
    pub fn shift_right_sticky(&mut self, word: &[Lit], amount: &[Lit]) -> Word {
        let (mut word, lost) = self.shift_right(word, amount, Lit::FALSE);
        word[0] = self.or(word[0], lost);
        word
    }

    pub fn shift_left(&mut self, word: &[Lit], amount: &[Lit]) -> Word {
        let reversed: Word = word.iter().rev().copied().collect();
        self.shift_right(&reversed, amount, Lit::FALSE).0.into_iter().rev().collect()
    }
}
