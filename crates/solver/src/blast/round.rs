//! Floats as words of gates: taking them apart, normalising and rounding.

use floatproof_float::{Format, Rounding};

use super::circuit::{Circuit, Lit};
use super::word::{
    Word, bits_for, constant, inverted, padded_below, resized, signed_constant, top,
};
use crate::value::rounding_bits;

/// A float in its IEEE 754 encoding. Where `nan` holds, the other bits mean nothing.
#[derive(Clone)]
pub(super) struct Packed {
    pub format: Format,
    /// The fraction, then the exponent field.
    pub magnitude: Word,
    pub sign: Lit,
    pub nan: Lit,
}

/// A magnitude with unbounded exponent.
#[derive(Clone)]
pub(super) struct Scaled {
    /// The biased exponent of the significand's top bit, in two's complement.
    pub exponent: Word,
    pub significand: Word,
}

/// The mode in which a result is rounded, and what its known range allows us to leave out.
#[derive(Clone, Copy)]
pub(super) struct Rounder<'a> {
    pub mode: &'a [Lit],
    /// No solution has a result as small as the least normal number.
    pub never_tiny: bool,
}

/// The cases in which an operation's result is not a rounded number. Earlier fields win.
#[derive(Clone, Copy)]
pub(super) struct Special {
    pub nan: Lit,
    pub infinite: Lit,
    pub zero: Lit,
}

pub(super) fn precision(format: Format) -> usize {
    format.precision() as usize
}

pub(super) fn bias(format: Format) -> i64 {
    format.max_exponent().into()
}

/// Enough bits for the exponent of a normalised product, and for the difference of two such.
pub(super) fn exponent_width(format: Format) -> usize {
    (format.exponent_bits() as usize + 3).max(bits_for(precision(format)) + 5)
}

impl Packed {
    /// Reads the form in which the encoder keeps every float: the encoding, then the NaN flag.
    pub fn from_word(format: Format, word: &[Lit]) -> Packed {
        let end = word.len() - 2;
        Packed { format, magnitude: word[..end].to_vec(), sign: word[end], nan: word[end + 1] }
    }

    pub fn into_word(mut self) -> Word {
        self.magnitude.extend([self.sign, self.nan]);
        self.magnitude
    }

    pub fn fraction(&self) -> &[Lit] {
        &self.magnitude[..precision(self.format) - 1]
    }

    pub fn field(&self) -> &[Lit] {
        &self.magnitude[precision(self.format) - 1..]
    }

    pub fn with_sign(&self, sign: Lit) -> Packed {
        Packed { sign, ..self.clone() }
    }
}

impl Circuit {
    pub fn decode(&mut self, format: Format, bits: &[Lit]) -> Packed {
        let mut x = Packed {
            format,
            magnitude: bits[..bits.len() - 1].to_vec(),
            sign: top(bits),
            nan: Lit::FALSE,
        };
        let (full, payload) = (self.all(x.field()), self.any(x.fraction()));
        x.nan = self.and(full, payload);
        x
    }

    /// Meaningful unless `x` is NaN.
    pub fn is_infinite(&mut self, x: &Packed) -> Lit {
        self.all(x.field())
    }

    /// Meaningful unless `x` is NaN.
    pub fn is_zero(&mut self, x: &Packed) -> Lit {
        !self.any(&x.magnitude)
    }

    pub fn choose_float(&mut self, condition: Lit, then: Packed, otherwise: Packed) -> Packed {
        let format = then.format;
        Packed::from_word(
            format,
            &self.choose(condition, &then.into_word(), &otherwise.into_word()),
        )
    }

    pub fn is_mode(&mut self, word: &[Lit], mode: Rounding) -> Lit {
        self.equal(word, &constant(rounding_bits(mode), word.len()))
    }

    /// The magnitude of a finite `x`. A subnormal keeps its leading zeros.
    pub fn unpack(&mut self, x: &Packed, exponent_width: usize) -> Scaled {
        let hidden = self.any(x.field());
        let mut exponent = resized(x.field(), exponent_width);
        exponent[0] = self.or(exponent[0], !hidden);
        Scaled { exponent, significand: [x.fraction(), &[hidden]].concat() }
    }

    pub fn unpack_normalised(&mut self, x: &Packed, exponent_width: usize) -> Scaled {
        let scaled = self.unpack(x, exponent_width);
        self.normalise(scaled)
    }

    /// Moves the leading one to the top.
    pub fn normalise(&mut self, mut x: Scaled) -> Scaled {
        let width = x.significand.len();
        let mut shift = constant(0, x.exponent.len());
        for bit in (0..bits_for(width - 1)).rev() {
            shift[bit] = !self.any(&x.significand[width - (1 << bit)..]);
            x.significand = self.shift_left_if(&x.significand, 1 << bit, shift[bit]);
        }
        Scaled { exponent: self.subtract(&x.exponent, &shift), significand: x.significand }
    }

    /// Moves the leading one as far up as a positive exponent allows.
    pub fn normalise_within_range(&mut self, mut x: Scaled) -> Scaled {
        let width = x.significand.len();
        let mut room = self.add_constant(&x.exponent, -1);
        for bit in (0..bits_for(width - 1)).rev() {
            let (leading, fits) =
                (self.any(&x.significand[width - (1 << bit)..]), self.any(&room[bit..]));
            let shift = self.and(!leading, fits);
            x.significand = self.shift_left_if(&x.significand, 1 << bit, shift);
            let taken = resized(&padded_below(&[shift], bit), room.len());
            room = self.subtract(&room, &taken);
        }
        Scaled { exponent: self.add_constant(&room, 1), significand: x.significand }
    }

    /// Normalises a significand that has at most one leading zero.
    pub fn normalise_once(&mut self, x: Scaled) -> Scaled {
        let shift = !top(&x.significand);
        let mut significand = self.shift_left_if(&x.significand, 1, shift);
        significand[x.significand.len() - 1] = Lit::TRUE;
        Scaled { exponent: self.add(&x.exponent, &vec![shift; x.exponent.len()]), significand }
    }

    fn shift_left_if(&mut self, word: &[Lit], distance: usize, condition: Lit) -> Word {
        self.choose(condition, &padded_below(&word[..word.len() - distance], distance), word)
    }

    /// The top `digits` bits of `word`, above a guard bit and a sticky bit.
    pub fn guarded(&mut self, word: &[Lit], digits: usize) -> Word {
        let word = padded_below(word, (digits + 2).saturating_sub(word.len()));
        let (low, high) = word.split_at(word.len() - digits - 1);
        [&[self.any(low)], high].concat()
    }

    /// Whether the mode rounds inexact magnitudes of this sign upward, however small the excess.
    fn rounds_outward(&mut self, mode: &[Lit], sign: Lit) -> Lit {
        let (up, down) = (
            self.is_mode(mode, Rounding::TowardPositive),
            self.is_mode(mode, Rounding::TowardNegative),
        );
        self.select(sign, down, up)
    }

    /// Whether rounding adds one to the digits of a [`guarded`](Self::guarded) word.
    pub fn rounds_up(&mut self, mode: &[Lit], sign: Lit, guarded: &[Lit]) -> Lit {
        let (sticky, guard, odd) = (guarded[0], guarded[1], guarded[2]);
        let (even, away) =
            (self.is_mode(mode, Rounding::NearestEven), self.is_mode(mode, Rounding::NearestAway));
        let outward = self.rounds_outward(mode, sign);
        let (past_tie, inexact) = (self.or(sticky, odd), self.or(sticky, guard));
        let cases =
            [self.all(&[even, guard, past_tie]), self.and(away, guard), self.and(outward, inexact)];
        self.any(&cases)
    }

    /// Rounds a normalised magnitude into `format`.
    pub fn round(
        &mut self,
        format: Format,
        rounder: Rounder,
        sign: Lit,
        x: Scaled,
        special: Special,
    ) -> Packed {
        let mut significand = self.guarded(&x.significand, precision(format));
        let one = signed_constant(1, x.exponent.len());
        let tiny = self.signed_less(&x.exponent, &one);
        if rounder.never_tiny {
            self.require(&[special.nan, special.infinite, special.zero, !tiny]);
        } else {
            let deficit = self.subtract(&one, &x.exponent);
            let deficit = self.masked(&deficit, tiny);
            significand = self.shift_right_sticky(&significand, &deficit);
        }
        self.pack(format, rounder.mode, sign, Scaled { exponent: x.exponent, significand }, special)
    }

    /// Rounds a magnitude whose significand is normalised, or already in place for a subnormal.
    pub fn pack(
        &mut self,
        format: Format,
        mode: &[Lit],
        sign: Lit,
        x: Scaled,
        special: Special,
    ) -> Packed {
        let (digits, field_width) = (precision(format), format.exponent_bits() as usize);
        let guarded = self.guarded(&x.significand, digits);
        let exponent = self.masked(&x.exponent, top(&guarded));
        let (field, excess) = exponent.split_at(field_width);
        // A carry out of the fraction raises the exponent, up to infinity itself.
        let increment = self.rounds_up(mode, sign, &guarded);
        let rounded = self.increment_if(&[&guarded[2..=digits], field].concat(), increment);

        let (full, beyond) = (self.all(field), self.any(excess));
        let overflows = self.or(full, beyond);
        let reaches_infinity = self.rounds_up(mode, sign, &[Lit::TRUE; 3]);
        let infinity = padded_below(&vec![Lit::TRUE; field_width], digits - 1);
        let mut greatest = inverted(&constant(0, infinity.len()));
        greatest[digits - 1] = Lit::FALSE;
        let limit = self.choose(reaches_infinity, &infinity, &greatest);
        let magnitude = self.choose(overflows, &limit, &rounded);
        let magnitude = self.masked(&magnitude, !special.zero);
        Packed {
            format,
            magnitude: self.choose(special.infinite, &infinity, &magnitude),
            sign,
            nan: special.nan,
        }
    }
}
